"""The nodes and their parameters, as plain data. The launch file and `bas demo` both start this list."""

import socket
from dataclasses import dataclass, field, replace
from pathlib import Path

from bas_bringup import SHIPPED_MODELS

ROBOT_ADDRESS = "192.168.123.10"
CAUTIOUS_SPEED = 1.0  # m/s; the default on a real robot
NO_SPEED_LIMIT = 100.0

# Keeps ROS traffic on this computer. Whatever talks to the stack needs the same.
DDS_ENVIRONMENT = {
    "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
    "FASTRTPS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_name("shared_memory.xml")),
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",  # any other range adds transports to the profile's
    "ROS_LOCALHOST_ONLY": "",
}

Parameters = dict[str, str | int | float | bool]


@dataclass(frozen=True)
class NodeSpec:
    package: str
    executable: str
    parameters: Parameters
    remappings: dict[str, str] = field(default_factory=dict)


def on_robot(
    models: Path = SHIPPED_MODELS,
    max_speed: float | None = None,
    address: str = ROBOT_ADDRESS,
    camera_topics: dict[str, str] | None = None,
) -> list[NodeSpec]:
    """It starts limp, and stays so until asked."""
    speed = CAUTIOUS_SPEED if max_speed is None else max_speed
    return _stack(models, speed, {"robot_address": address}, camera_topics or {})


def in_simulation(
    scene: str, models: Path = SHIPPED_MODELS, max_speed: float | None = None, lockstep: bool = False
) -> list[NodeSpec]:
    """It arms itself, with nobody at the remote. It has ports of its own, so that several can run side by side."""
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as other:
        one.bind(("127.0.0.1", 0))
        other.bind(("127.0.0.1", 0))
        port, local_port = one.getsockname()[1], other.getsockname()[1]
    link: Parameters = {"robot_address": "127.0.0.1", "robot_port": port, "local_port": local_port}
    speed = NO_SPEED_LIMIT if max_speed is None else max_speed
    return [
        *_stack(models, speed, link | {"auto_arm": True, "deadman": False, "lockstep": lockstep}, {}),
        NodeSpec("bas_sim", "sim_go1", {"scene": scene, "port": port, "lockstep": lockstep}),
    ]


def with_parameters(nodes: list[NodeSpec], changes: dict[str, Parameters]) -> list[NodeSpec]:
    """`changes` is by executable."""
    return [replace(node, parameters=node.parameters | changes.get(node.executable, {})) for node in nodes]


def _stack(models: Path, max_speed: float, bridge: Parameters, camera_topics: dict[str, str]) -> list[NodeSpec]:
    bundle: Parameters = {"models": str(models.resolve())}
    return [
        NodeSpec("bas_go1_bridge", "go1_bridge", bundle | bridge),
        NodeSpec("bas_estimator", "estimator", bundle),
        NodeSpec("bas_ray_predictor", "ray_predictor", bundle, camera_topics),
        NodeSpec("bas_controller", "shield", bundle | {"max_speed": float(max_speed)}),
        NodeSpec("bas_controller", "controller", bundle),
    ]
