"""The launch files' arguments, and the nodes that follow from them. It needs no `launch`."""

import difflib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bas_bringup import SHIPPED_MODELS, graph
from bas_bringup.cameras import CAMERAS, camera_topics
from bas_bringup.network import PROFILES, namespace
from bas_core.errors import BadInputError, unknown
from bas_core.predictors import PREDICTORS
from bas_core.providers import PROVIDER_HELP, choose

DEFAULT = "default"  # the node's own value holds
Values = Mapping[str, Any]


def _one_of(choices: Collection[str], text: str) -> str:
    if text.lower() not in choices:
        raise ValueError(f"give {' or '.join(choices)}")
    return text.lower()


def _boolean(text: str) -> bool:
    """A misspelt value must not start the real robot, or turn the dead-man key off."""
    return _one_of(("true", "false"), text) == "true"


def _path(text: str) -> str:
    """A shell leaves the ~ after := as it is."""
    return str(Path(text).expanduser())


def _providers(text: str) -> str:
    choose(text)
    return text


@dataclass(frozen=True)
class Argument:
    description: str
    default: str | None = DEFAULT  # None if it must be given
    parse: Callable[[str], Any] = str
    node: str = ""  # whose parameter of the same name it sets


_MODELS = Argument("The folder of the model bundle", DEFAULT, _path)
_PROVIDER = Argument(PROVIDER_HELP, parse=_providers)
_COMPOSE = Argument("false gives each node a process of its own", "true", _boolean)
RVIZ = {
    "namespace": Argument("Of every node, topic and tf", "/", namespace),
    "network": Argument("local: this computer only. lan: others too", "local", lambda text: _one_of(PROFILES, text)),
}
GO1 = RVIZ | {
    "sim": Argument("Simulate the Go1", "false", _boolean),
    "rviz": Argument("Start rviz", "false", _boolean),
    "models": _MODELS,
    "provider": _PROVIDER,
    "compose": _COMPOSE,
    "max_speed": Argument(f"m/s; {graph.CAUTIOUS_SPEED} on a robot, and no limit in simulation", DEFAULT, float),
    "robot_address": Argument("The real robot's IPv4 address", graph.ROBOT_ADDRESS),
    "camera": Argument(
        "Its driver's topics; in simulation, which to play", "generic", lambda text: _one_of(CAMERAS, text)
    ),
    "depth_topic": Argument("The real camera's depth images, in place of the preset's"),
    "camera_info_topic": Argument("Their camera_info, if it is not beside them"),
    **{
        f"camera_{name}": Argument(f"The mount, in {unit}, in place of tf's", parse=float, node="ray_predictor")
        for name, unit in (dict.fromkeys("xyz", "m") | dict.fromkeys(("roll", "pitch", "yaw"), "rad")).items()
    },
    "headroom": Argument("m above the floor that the robot and its load need", parse=float, node="ray_predictor"),
    "predictor": Argument("Of the rays", parse=lambda text: _one_of(PREDICTORS, text), node="ray_predictor"),
    "scene": Argument("The simulator's: a scene file, or an example's name", "slalom-loaded", _path),
    "faults": Argument("Simulated faults in force from the start, between commas", node="sim_go1"),
    "auto_arm": Argument("In simulation only: false leaves the robot limp", parse=_boolean, node="go1_bridge"),
    "deadman": Argument("Run only while R1 is held; true on a robot", parse=_boolean, node="go1_bridge"),
    "deadman_timeout": Argument("s for which R1 counts after the remote last changed", parse=float, node="go1_bridge"),
    "min_battery": Argument("Percent below which the robot lies down", parse=int, node="go1_bridge"),
    "max_motor_temperature": Argument("°C at which the robot lies down", parse=int, node="go1_bridge"),
    "max_goal_distance": Argument("m beyond which a goal is refused", parse=float, node="shield"),
    "cmd_vel_timeout": Argument("s of silence after which cmd_vel is zero", parse=float, node="shield"),
    "odometry_topic": Argument("Outside odometry of base_link to follow", node="estimator"),
    "record": Argument("Record the whole run", parse=_boolean, node="recorder"),
    "record_depth": Argument("Record the whole run, with its depth images", parse=_boolean, node="recorder"),
    "bags": Argument("The folder for recordings and saved faults", parse=_path, node="recorder"),
}
REPLAY = {
    "bag": Argument("The bag's folder", None, _path),
    "bag_namespace": Argument("Which robot, if the bag holds several", parse=namespace, node="player"),
    "rate": Argument("Times real time", parse=float, node="player"),
    "delay": Argument("s to wait before playing", parse=float, node="player"),
    "models": _MODELS,
    "provider": _PROVIDER,
    "compose": _COMPOSE,
    "rviz": Argument("Start rviz", "true", _boolean),
    "namespace": Argument("Of every node, topic and tf; not the robot's", "/replay", namespace),
}


def read(arguments: Mapping[str, Argument], given: Mapping[str, str], typed: Collection[str] = ()) -> Values:
    """Each one's value, or None for DEFAULT. `typed` are the names on the command line.

    `ros2 launch` takes any name, so `simm:=true` would start the real robot. One far from ours may be a parent file's.
    """
    for name in set(typed) - set(arguments):
        if difflib.get_close_matches(name.lower(), arguments, cutoff=0.85) or name.lower().startswith("simul"):
            raise BadInputError(unknown("launch argument", name, arguments))
    values = {}
    for name, argument in arguments.items():
        text = given.get(name, argument.default or "").strip()
        try:
            values[name] = None if text == argument.default == DEFAULT else argument.parse(text)
        except ValueError as error:
            raise BadInputError(f"{name}:={text}: {error}") from error
    return values


def go1_nodes(values: Values) -> list[graph.NodeSpec]:
    models = Path(values["models"] or SHIPPED_MODELS)
    if values["sim"]:
        nodes = graph.in_simulation(values["scene"], models, values["max_speed"], camera=values["camera"])
        return _finish(nodes, GO1, values, {})
    camera = camera_topics(values["camera"], values["depth_topic"], values["camera_info_topic"])
    return _finish(graph.on_robot(models, values["max_speed"], values["robot_address"], camera), GO1, values, camera)


def replay_nodes(values: Values) -> list[graph.NodeSpec]:
    return _finish(graph.from_bag(Path(values["bag"]), Path(values["models"] or SHIPPED_MODELS)), REPLAY, values, {})


def _finish(
    nodes: list[graph.NodeSpec], arguments: Mapping[str, Argument], values: Values, camera: dict[str, str]
) -> list[graph.NodeSpec]:
    for name, argument in arguments.items():
        if argument.node and values[name] is not None:
            nodes = graph.with_parameters(nodes, {argument.node: {name: values[name]}})
    if values["provider"]:
        nodes = graph.with_parameters(nodes, graph.on_provider(values["provider"]))
    return (graph.composed(nodes) if values["compose"] else nodes) + [graph.rviz(camera)] * values["rviz"]
