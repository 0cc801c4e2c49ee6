"""The nodes and their parameters, as plain data. The launch files and `bas demo` start these lists."""

import socket
from dataclasses import dataclass, field, replace
from pathlib import Path

from bas_bringup import SHIPPED_MODELS
from bas_bringup.urdf import urdf

ROBOT_ADDRESS = "192.168.123.10"
CAUTIOUS_SPEED = 1.0  # m/s; the default on a real robot
NO_SPEED_LIMIT = 100.0
CONTAINED = ("estimator", "ray_predictor", "shield", "controller")  # the nodes of the program `container`

Parameters = dict[str, str | int | float | bool]


@dataclass(frozen=True)
class NodeSpec:
    package: str
    executable: str
    parameters: Parameters
    remappings: dict[str, str] = field(default_factory=dict)
    vital: bool = True  # the stack ends when it does
    arguments: tuple[str, ...] = ()


def on_robot(
    models: Path = SHIPPED_MODELS,
    max_speed: float | None = None,
    address: str = ROBOT_ADDRESS,
    topics: dict[str, str] | None = None,
) -> list[NodeSpec]:
    """It starts limp, and stays so until asked."""
    speed = CAUTIOUS_SPEED if max_speed is None else max_speed
    return _stack(models, speed, {"robot_address": address}, topics or {})


def in_simulation(
    scene: str,
    models: Path = SHIPPED_MODELS,
    max_speed: float | None = None,
    lockstep: bool = False,
    camera: str = "generic",
) -> list[NodeSpec]:
    """It arms itself, with nobody at the remote. It has ports of its own, so that several can run side by side.

    Its camera keeps to the `generic` topics whichever it plays, so that a real one beside it is never mixed in.
    """
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as other:
        one.bind(("127.0.0.1", 0))
        other.bind(("127.0.0.1", 0))
        port, local_port = one.getsockname()[1], other.getsockname()[1]
    link: Parameters = {"robot_address": "127.0.0.1", "robot_port": port, "local_port": local_port}
    speed = NO_SPEED_LIMIT if max_speed is None else max_speed
    return [
        *_stack(models, speed, link | {"auto_arm": True, "deadman": False, "lockstep": lockstep}, {}),
        NodeSpec("bas_sim", "sim_go1", {"scene": scene, "port": port, "lockstep": lockstep, "camera": camera}),
    ]


def from_bag(bag: Path, models: Path = SHIPPED_MODELS) -> list[NodeSpec]:
    """A player takes the place of the bridge, so nothing can reach a robot."""
    nodes = [NodeSpec("bas_recorder", "player", {"bag": str(bag.resolve())}), *_thinkers(models, {})]
    return with_parameters(nodes, {"ray_predictor": {"replay": True}, "shield": {"replay": True}})


def rviz(remappings: dict[str, str] | None = None) -> NodeSpec:
    """Each namespace has a tf tree of its own, as with Nav2."""
    remappings = {"/tf": "tf", "/tf_static": "tf_static"} | (remappings or {})
    return NodeSpec("rviz2", "rviz2", {}, remappings, False, ("-d", str(Path(__file__).with_name("bas.rviz"))))


def with_parameters(nodes: list[NodeSpec], changes: dict[str, Parameters]) -> list[NodeSpec]:
    """`changes` is by executable."""
    return [replace(node, parameters=node.parameters | changes.get(node.executable, {})) for node in nodes]


def on_provider(providers: str) -> dict[str, Parameters]:
    """Changes for `with_parameters`. The bridge's brake stays on the CPU, so that it shares no fault with a GPU."""
    return {name: {"provider": providers} for name in CONTAINED}


def composed(nodes: list[NodeSpec]) -> list[NodeSpec]:
    """With the four that answer a tick in one process. A parameter that two of them have is the same for both."""
    inside = [node for node in nodes if node.executable in CONTAINED]
    parameters = {name: value for node in inside for name, value in node.parameters.items()}
    remappings = {name: value for node in inside for name, value in node.remappings.items()}
    first, *others = (node for node in with_parameters(nodes, {"player": {"composed": True}}) if node not in inside)
    return [first, NodeSpec("bas_bringup", "container", parameters, remappings), *others]


def _stack(models: Path, max_speed: float, bridge: Parameters, topics: dict[str, str]) -> list[NodeSpec]:
    nodes = [
        NodeSpec("bas_go1_bridge", "go1_bridge", {"models": str(models.resolve())} | bridge),
        *_thinkers(models, topics),
        NodeSpec("bas_recorder", "recorder", {}, topics, vital=False),
    ]
    return with_parameters(nodes, {"shield": {"max_speed": float(max_speed)}})


def _thinkers(models: Path, topics: dict[str, str]) -> list[NodeSpec]:
    bundle: Parameters = {"models": str(models.resolve())}
    return [
        NodeSpec("bas_estimator", "estimator", bundle),
        NodeSpec("bas_ray_predictor", "ray_predictor", bundle, topics),
        NodeSpec("bas_controller", "shield", bundle),
        NodeSpec("bas_controller", "controller", bundle),
        NodeSpec("bas_monitor", "monitor", {"robot_description": urdf()}, vital=False),
    ]
