import io
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, redirect_stderr, redirect_stdout
from html.parser import HTMLParser
from pathlib import Path

import imageio.v2 as imageio
import numpy as np
import pytest
from bas_msgs.msg import JointCommand
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import StoragePlugin, Writer

from bas_bringup import SHIPPED_MODELS, graph
from bas_core.errors import BadInputError
from bas_core.locks import try_graph_lock
from bas_core.signals import Mode
from bas_recorder.reader import Bag
from bas_tools.cli import main
from bas_tools.client import Client, ros
from bas_tools.demo.processes import Graph, own_domain
from bas_tools.replay import charts

pytestmark = pytest.mark.xdist_group("replay")
MARKUP = "<img src=x onerror=alert(1)>&amp;{{7*7}}"
SCENE = "goals: [[3.5, 0]]\nobstacles: [{shape: cylinder, at: [1.8, 0.4], radius: 0.3}]"


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    """Of a demo, which leaves a video beside it."""
    folder = tmp_path_factory.mktemp("demo")
    (scene := folder / f"scene{MARKUP}.yaml").write_text(SCENE)
    outputs = ["--record", str(folder / f"bag{MARKUP}"), "--video", str(folder / "run.MP4")]
    assert main(["demo", "--lockstep", "--json", "--scene", str(scene), *outputs]) == 0
    return folder / f"bag{MARKUP}"


@pytest.fixture
def replay(tmp_path):
    def run(bag, *options):
        with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
            assert main(["replay", str(bag), "--out", str(tmp_path / "out"), "--json", *map(str, options)]) == 0
        return json.loads(out.getvalue()) | {"warning": err.getvalue()}

    return run


def convert(bag, folder, storage=StoragePlugin.SQLITE3, namespaces=("",), keep=lambda topic, index: True, order=None):
    """As another program would write it."""
    with AnyReader([bag]) as reader, Writer(folder, version=8, storage_plugin=storage) as writer:
        messages = [message for index, message in enumerate(reader.messages()) if keep(message[0].topic, index)]
        for namespace in namespaces:
            kinds = {it.topic: it.msgtype for it, _, _ in messages}
            outlets = {it: writer.add_connection(namespace + it, kinds[it], typestore=reader.typestore) for it in kinds}
            for connection, time, data in sorted(messages, key=order) if order else messages:
                writer.write(outlets[connection.topic], time, data)
    return folder


def changed_bundle(folder, change):
    path = shutil.copytree(SHIPPED_MODELS, folder) / "manifest.json"
    change(manifest := json.loads(path.read_text()))
    path.write_text(json.dumps(manifest))
    return folder


@pytest.mark.parametrize("options", [[], ["--rebuild-rays"]])
def test_the_same_bundle_gives_the_same_commands_in_every_tick_of_the_run(bag, replay, options):
    figures = replay(bag, *options)
    assert figures["max_command_error"] <= 1e-4 and figures["first_divergence_s"] is None and not figures["cut_off"]
    assert figures["compared_ticks"] >= figures["run_ticks"] - 3 > 100 and figures["rebuilt_rays"] == bool(options)
    assert figures["recorded_bundle"] == figures["replayed_bundle"]
    assert figures["interventions"] == figures["replayed_interventions"]


def test_another_bundle_is_seen_to_differ_and_its_report_overwrites_no_other(bag, replay, tmp_path):
    same = replay(bag)
    timid = changed_bundle(tmp_path / "timid", lambda it: it["shield"].update(slow_above=-1.0, slow_speed=0.3))
    other = replay(bag, "--models", timid)
    assert other["max_command_error"] > 0.05 and other["first_divergence_s"] > 3 and not other["rebuilt_rays"]
    assert other["replayed_bundle"] != other["recorded_bundle"] and other["report"] != same["report"]
    forgetful = changed_bundle(tmp_path / "forgetful", lambda it: it["spec"]["rays"].update(memory_s=0.0))
    other = replay(bag, "--models", forgetful)
    assert other["rebuilt_rays"] and other["max_command_error"] > 0.01


def test_it_needs_no_ros(bag, tmp_path):
    blocked = ["rclpy", "bas_msgs", "std_msgs", "geometry_msgs", "mujoco", "torch"]
    code = f"import sys; sys.modules.update(dict.fromkeys({blocked})); from bas_tools.cli import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", code, "replay", bag, "--out", tmp_path], capture_output=True)
    assert done.returncode == 0 and (tmp_path / "report.html").exists(), done.stderr


@pytest.mark.parametrize("storage", [StoragePlugin.SQLITE3, StoragePlugin.MCAP, "humble"])
def test_bags_of_other_programs_open_under_a_namespace_whatever_the_order_of_arrival(bag, replay, tmp_path, storage):
    rng = np.random.default_rng(0)

    def late(message):
        return message[1] + (message[0].topic != "/robot_state") * rng.uniform(-2e8, 2e8)

    plugin = StoragePlugin.SQLITE3 if storage == "humble" else storage
    other = convert(bag, tmp_path / "other", plugin, ["/lab/go1"], order=late)
    if storage == "humble":  # its bags hold no definitions
        with closing(sqlite3.connect(other / "other.db3")) as database:
            database.execute("DROP TABLE message_definitions")
    figures = replay(other)
    assert figures["max_command_error"] <= 1e-4 and figures["compared_ticks"] == replay(bag)["compared_ticks"]


def test_messages_that_the_recorder_lost_are_not_taken_for_a_difference(bag, replay, tmp_path):
    with AnyReader([bag]) as reader:
        states = [
            (i, reader.deserialize(data, it.msgtype))
            for i, (it, _, data) in enumerate(reader.messages())
            if it.topic == "/robot_state"
        ]
    at = [index for index, state in states if state.mode == Mode.RUN][30]
    holed = convert(bag, tmp_path / "holed", keep=lambda _, index: not at <= index < at + 20)
    figures = replay(holed)
    assert figures["max_command_error"] <= 1e-4 and 20 < figures["compared_ticks"] < figures["run_ticks"] - 40


@pytest.mark.parametrize("suffix", [".mcap", ".db3"])
def test_a_cut_off_bag_gives_what_it_holds_and_says_so(bag, replay, tmp_path, suffix):
    (file,) = (bag if suffix == ".mcap" else convert(bag, tmp_path / "whole")).glob(f"*{suffix}")
    (tmp_path / "cut").mkdir()
    (tmp_path / "cut" / file.name).write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    figures, whole = replay(tmp_path / "cut"), replay(bag)
    assert figures["cut_off"] and "cut off" in figures["warning"] and "cut off" in text_of(figures["report"])
    assert 0.6 * whole["ticks"] < figures["ticks"] < whole["ticks"] and figures["max_command_error"] <= 1e-4


@pytest.mark.parametrize("seed", range(12))
def test_damage_anywhere_gives_the_start_of_the_bag_or_a_clear_error(bag, tmp_path, seed):
    rng, whole = np.random.default_rng(seed), list(Bag(bag).entries(["robot_state"]))
    data = bytearray((bag / "recording_0.mcap").read_bytes())
    at = int(len(data) * rng.random() ** 3)
    data[at : at + 16 if seed % 2 else None] = rng.bytes(16)
    (tmp_path / "bad.mcap").write_bytes(data)
    try:
        got = list((damaged := Bag(tmp_path / "bad.mcap")).entries(["robot_state"]))
    except BadInputError as error:
        assert at < 100_000 and "cut off" in str(error)
    else:
        assert got == whole[: len(got)] and (damaged.damage or len(got) == len(whole))


def test_what_cannot_be_replayed_is_refused_with_the_cause(bag, refusal, replay, tmp_path):
    def why(path):
        return refusal("replay", path, "--out", tmp_path / "out")

    sparse = convert(bag, tmp_path / "sparse", keep=lambda topic, _: topic not in ("/rays", "/joint_command"))
    assert "these topics are missing: /rays, /joint_command" in why(sparse)
    assert "such as sparse" in why(tmp_path) and "No such file" in why(tmp_path / "nothing")
    (tmp_path / "empty.db3").write_text("not a database")
    assert "nothing in it can be read" in why(tmp_path / "empty.db3")
    two = convert(bag, tmp_path / "two", namespaces=["/a", "/b"])
    assert "choose a namespace from /a, /b" in why(two) and not (tmp_path / "out").exists()
    assert replay(two, "--namespace", "b")["max_command_error"] <= 1e-4


def test_a_saved_fault_that_begins_in_mid_run_replays_exactly_through_every_way_of_driving(start, replay, tmp_path):
    rig = start(scene={"obstacles": [{"shape": "cylinder", "at": [7, 0], "radius": 0.4}]}).set_off()
    recorder = rig.recorder()
    rig.wait(2.0)
    rig.steer(0.5, 0.2, 0.5)
    rig.inject("sticks:1/0/0.3", 1.0)
    rig.wait(1.2)
    rig.inject("no-camera")
    rig.wait(1.0)
    (saved,) = (tmp_path / "bags").iterdir()
    assert "was cut off" in replay(saved)["warning"]
    recorder.recorder.close()
    assert replay(saved, "--rebuild-rays")["compared_ticks"] < 10  # the memory is still filling
    figures = replay(saved)
    assert figures["faults"] == ["blind"] and figures["max_command_error"] <= 1e-4 and figures["compared_ticks"] > 130
    assert "the depth images stopped" in text_of(figures["report"]) and not figures["cut_off"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data * (bool(self.tags) and self.tags[-1][0] != "script")


def text_of(report):
    with open(report, encoding="utf-8") as file:
        return Page(file.read()).text


def test_names_with_markup_stay_text_and_the_report_links_to_nothing(bag, replay):
    with open(replay(bag)["report"], encoding="utf-8") as file:
        page = Page(file.read())
    assert f"Replay of bag{MARKUP}" in page.text and f"scene{MARKUP} (simulated)" in page.text
    assert [it for _, attributes in page.tags for key, it in attributes.items() if key in ("src", "href")] == ["data:,"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_draws_both_charts_with_no_network_and_no_console_message(bag, replay, tmp_path):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND", *quiet]
    flags += [f"--user-data-dir={tmp_path}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]
    command = ["chromium", *flags, "--enable-logging=stderr", "--dump-dom", f"file://{replay(bag)['report']}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True)
    assert not [line for line in done.stderr.splitlines() if "CONSOLE" in line and "chrome://" not in line]
    assert all(label in Page(done.stdout).text for label in ("true path", "seen by the camera", "command error, rad"))


def test_a_bag_of_the_first_format_still_opens_and_one_of_a_later_format_is_refused(replay, refusal, tmp_path):
    figures = replay(stored := Path(__file__).with_name("format_1"))
    assert figures["faults"] == ["silent"] and figures["compared_ticks"] > 20 and not figures["cut_off"]
    data = (stored / "recording_0.mcap").read_bytes()
    (tmp_path / "later.mcap").write_bytes(data.replace(b"bas format 1", b"bas format 9"))
    assert "only a later release" in refusal("replay", tmp_path / "later.mcap", "--out", tmp_path)


def test_a_long_line_is_thinned_and_keeps_its_spikes():
    values = np.zeros(1_000_003)
    values[[17, 500_001, 1_000_002]] = 5, -3, 2
    values[18] = np.nan
    kept = charts._kept(values)
    assert len(kept) <= 100_000 and {17, 500_001, 1_000_002} <= set(kept)


def test_the_demos_video_shows_a_robot_that_passes_an_obstacle(bag):
    with imageio.get_reader(bag.with_name("run.MP4")) as video:
        pictures = [picture[40::4, ::4].astype(int) for picture in video.iter_data()]
    orange = [np.argwhere(picture[..., 0] - picture[..., 2] > 60) for picture in (pictures[0], pictures[-1])]
    assert len(pictures) > 50 and all((picture[35:65, 85:115].max(axis=2) < 110).any() for picture in pictures[::10])
    assert orange[0][:, 1].mean() > 100 > orange[1][:, 1].mean()  # from right of the middle to left of it


def test_the_player_gets_the_recorded_commands_from_the_live_nodes_and_keeps_a_bridge_out(bag, tmp_path):
    nodes = graph.composed(graph.with_parameters(graph.from_bag(bag), {"player": {"rate": 0.7}}))
    assert "go1_bridge" not in [node.executable for node in nodes]
    live, recorded, stored = [], [], Bag(bag)
    steered = {it.tick for it in map(stored.decode, stored.entries(["shield"])) if it.goal_id}
    with own_domain(), ros(), closing(Client()) as client:
        client.create_subscription(JointCommand, "joint_command", live.append, 1000)
        client.create_subscription(JointCommand, "recorded/joint_command", recorded.append, 1000)
        with Graph(nodes, tmp_path) as running:
            assert client.wait(lambda: recorded, 120) and not try_graph_lock()
            assert client.wait(running.why_broken, 120) and running.log("player")[-1] == "the bag is at its end"
    then, now = ({it.tick: it.targets for it in commands if not it.trouble.cause} for commands in (recorded, live))
    errors = [np.abs(now[tick] - then[tick]).max() for tick in now.keys() & then.keys() & steered]
    assert len(errors) > 50 and np.percentile(errors, 75) < 1e-4  # a tick that a busy computer loses spoils 50
