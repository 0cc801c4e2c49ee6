"""What each launch would start. It is only data: nothing is started."""

from pathlib import Path

import pytest

from bas_bringup import arguments, network
from bas_bringup.arguments import GO1, REPLAY, read
from bas_core.errors import BadInputError


def planned(compose="false", **given):
    given |= {"compose": compose} if compose else {}
    return {node.executable: node for node in arguments.go1_nodes(read(GO1, given, given))}


def test_by_default_it_is_the_real_robot_with_the_black_box_and_no_more():
    nodes = planned()
    assert nodes["go1_bridge"].parameters["robot_address"] == "192.168.123.10" and nodes["recorder"].parameters == {}
    assert {name for name, node in nodes.items() if not node.vital} == {"recorder", "monitor"}
    assert not {"rviz2", "sim_go1"} & set(nodes) and read(GO1, {})["network"] == "local"


def test_each_argument_reaches_its_node_as_people_type_it():
    nodes = planned(sim="TRUE", rviz="True", record=" true", bags="~/bags", max_speed="5e-1", min_battery="20")
    assert nodes["go1_bridge"].parameters["robot_address"] == "127.0.0.1" and not nodes["rviz2"].vital
    assert nodes["recorder"].parameters == {"record": True, "bags": f"{Path.home()}/bags"}
    assert (nodes["shield"].parameters["max_speed"], nodes["go1_bridge"].parameters["min_battery"]) == (0.5, 20)
    nodes = planned(depth_topic="/zed/depth", rviz="true")
    assert {nodes[name].remappings["depth/image"] for name in ("ray_predictor", "recorder", "rviz2")} == {"/zed/depth"}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("sim", "ture", "give true or false"),
        ("sim", "", "give true or false"),
        ("deadman", "0", "give true or false"),
        ("simm", "true", "did you mean 'sim'"),
        ("Sim", "true", "did you mean 'sim'"),
        ("simulation", "true", "unknown launch argument"),
        ("max_sped", "0.5", "did you mean 'max_speed'"),
        ("max_speed", "0,5", "max_speed:=0,5"),
        ("network", "wifi", "local or lan"),
        ("namespace", "go 1", "no ROS namespace"),
    ],
)
def test_a_slip_stops_the_launch(name, text, said):
    with pytest.raises(BadInputError, match=said):
        planned(**{name: text})


def test_a_parent_launch_files_own_arguments_are_left_alone():
    assert planned(use_sim_time="false", map="office.yaml").keys() == planned().keys()


def test_a_replay_has_no_bridge_and_keeps_apart_from_the_robots_stack():
    values = read(REPLAY, {"bag": "run"})
    assert {node.package for node in arguments.replay_nodes(values)}.isdisjoint({"bas_go1_bridge", "bas_sim"})
    assert values["namespace"] != read(GO1, {})["namespace"] and "network" not in values


def test_only_the_lan_profile_has_a_transport_that_opens_sockets():
    local, lan = (
        Path(network.environment(it)["FASTRTPS_DEFAULT_PROFILES_FILE"]).read_text() for it in ("local", "lan")
    )
    assert "UDP" not in local and "<useBuiltinTransports>false" in local and "<type>UDPv4" in lan


@pytest.mark.parametrize(
    ("given", "depth", "info"),
    [
        ({"camera": "ZED"}, "/zed/zed_node/depth/depth_registered", "/zed/zed_node/depth/camera_info"),
        ({"camera": "realsense"}, "/camera/camera/depth/image_rect_raw", "/camera/camera/depth/camera_info"),
        ({"camera": "zed", "depth_topic": "/front/depth/raw"}, "/front/depth/raw", "/front/depth/camera_info"),
        ({"depth_topic": "raw", "camera_info_topic": "/lens"}, "raw", "/lens"),
    ],
)
def test_a_camera_preset_gives_its_drivers_topics(given, depth, info):
    node = planned(camera_pitch="1e-1", **given)["ray_predictor"]
    assert node.remappings == {"depth/image": depth, "depth/camera_info": info}
    assert node.parameters["camera_pitch"] == 0.1


def test_by_default_the_four_nodes_of_a_tick_share_a_process_with_all_their_settings():
    nodes = planned(compose="True", camera="zed", max_speed="0.5", headroom="0.7", provider="rays=cuda")
    assert (
        list(nodes) == ["go1_bridge", "container", "monitor", "recorder"]
        and planned(compose=None).keys() == nodes.keys()
    )
    inside = nodes["container"].parameters
    assert (inside["max_speed"], inside["headroom"], inside["provider"]) == (0.5, 0.7, "rays=cuda")
    assert nodes["container"].vital and nodes["container"].remappings["depth/image"].startswith("/zed/")
    assert "provider" not in nodes["go1_bridge"].parameters
