"""The stack, on a real Go1 or with `sim:=true` on a simulated one."""

import signal
from pathlib import Path

from launch.actions import DeclareLaunchArgument, EmitEvent, LogInfo, OpaqueFunction, SetEnvironmentVariable, Shutdown
from launch.events import matches_action
from launch.events.process import SignalProcess
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from bas_bringup import SHIPPED_MODELS, graph
from bas_core.locks import GRAPH_TAKEN, try_graph_lock
from launch import Action, LaunchContext, LaunchDescription

ARGUMENTS = {
    "models": (str(SHIPPED_MODELS), "The folder of the model bundle"),
    "max_speed": (
        "default",
        f"m/s. The default is {graph.CAUTIOUS_SPEED} on a robot, and no limit in simulation",
    ),
    "scene": ("slalom-loaded", "The simulator's obstacles and physics: a scene file, or an example's name"),
    "robot_address": (graph.ROBOT_ADDRESS, "The real robot's IPv4 address"),
    "depth_topic": ("depth/image", "The real camera's depth images"),
    "camera_info_topic": ("depth/camera_info", "Their camera_info"),
}
# Each sets the parameter of its name on one node. Left at "default", the node's own holds.
PARAMETERS = {
    "deadman": ("go1_bridge", bool, "Run only while R1 is held; true on a robot, false in simulation"),
    "deadman_timeout": ("go1_bridge", float, "s of motion for which R1 counts after the remote last changed"),
    "min_battery": ("go1_bridge", int, "Percent below which the robot lies down"),
    "max_motor_temperature": ("go1_bridge", int, "°C at which the robot lies down"),
    "auto_arm": ("go1_bridge", bool, "In simulation only: false leaves the robot limp, as a real one starts"),
    "max_goal_distance": ("shield", float, "m beyond which a goal is refused"),
    "odometry_topic": ("estimator", str, "Outside odometry of base_link to follow"),
    "faults": ("sim_go1", str, "Simulated faults in force from the start, between commas"),
}
BOOLEANS = ["true", "false", "True", "False"]


def nodes(context: LaunchContext) -> list[Action]:
    if not (vacant := try_graph_lock()):  # before any node starts, and speaks into the other stack
        raise RuntimeError(GRAPH_TAKEN)
    vacant.close()
    given = context.launch_configurations
    models, max_speed = (
        Path(given["models"]),
        None if given["max_speed"] == "default" else float(given["max_speed"]),
    )
    if given["sim"].lower() == "true":
        specs = graph.in_simulation(given["scene"], models, max_speed)
    else:
        topics = {"depth/image": given["depth_topic"], "depth/camera_info": given["camera_info_topic"]}
        specs = graph.on_robot(models, max_speed, given["robot_address"], topics)
    for name, (executable, kind, _) in PARAMETERS.items():
        if (text := given[name]) != "default":
            value = text.lower() == "true" if kind is bool else kind(text)
            specs = graph.with_parameters(specs, {executable: {name: value}})
    # The stack ends with the bridge, and the bridge with any node. It is told by SIGTERM: a shutdown sends SIGINT,
    # after which the operator's first Ctrl-C would count as the second, and drop a robot that is still braking.
    bridge = _node(specs[0], Shutdown(reason="the bridge ended"))
    end_bridge = EmitEvent(event=SignalProcess(signal_number=signal.SIGTERM, process_matcher=matches_action(bridge)))
    return [bridge, *(_node(spec, end_bridge) for spec in specs[1:])]


def _node(spec: graph.NodeSpec, on_exit: Action) -> Node:
    return Node(
        package=spec.package,
        executable=spec.executable,
        parameters=[{name: ParameterValue(value, value_type=type(value)) for name, value in spec.parameters.items()}],
        remappings=list(spec.remappings.items()),
        output="screen",
        on_exit=on_exit,
    )


def generate_launch_description() -> LaunchDescription:
    exports = " ".join(f"{name}={value}" for name, value in graph.DDS_ENVIRONMENT.items())
    return LaunchDescription(
        [
            # A misspelt value must not start the real robot, or turn the dead-man key off.
            DeclareLaunchArgument("sim", default_value="false", choices=BOOLEANS, description="Simulate the Go1"),
            *(
                DeclareLaunchArgument(
                    name,
                    default_value="default",
                    description=text,
                    choices=["default", *BOOLEANS] if kind is bool else None,
                )
                for name, (_, kind, text) in PARAMETERS.items()
            ),
            *(
                DeclareLaunchArgument(name, default_value=value, description=text)
                for name, (value, text) in ARGUMENTS.items()
            ),
            *(SetEnvironmentVariable(name, value) for name, value in graph.DDS_ENVIRONMENT.items()),
            LogInfo(msg=f"To reach the stack from another shell: export {exports}"),
            OpaqueFunction(function=nodes),
        ]
    )
