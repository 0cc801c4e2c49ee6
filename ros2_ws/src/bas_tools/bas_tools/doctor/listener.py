"""The checks of a running stack."""

from contextlib import closing

from bas_msgs.msg import Rays, RobotState
from diagnostic_msgs.msg import DiagnosticArray

from bas_core.faults import Level
from bas_ros import messages
from bas_ros.diagnostics import PREFIX
from bas_ros.node import QUEUE
from bas_tools.client import Client, ros
from bas_tools.doctor import sensors
from bas_tools.request import no_bridge

_STATES = 100
Checks = dict[str, tuple[Level, str]]


def check_stack(namespace: str, timeout_s: float) -> Checks:
    """Those that could be made."""
    checks: Checks = {}
    states: list[RobotState] = []
    rays: list[Rays] = []

    def on_diagnostics(array: DiagnosticArray) -> None:
        ours = [status for status in array.status if status.name.startswith(PREFIX)]
        heard = {status.name.removeprefix(PREFIX): (Level(status.level[0]), status.message) for status in ours}
        if "supervisor" in heard:
            checks.clear()
            checks.update(heard)

    with ros(), closing(Client(namespace)) as client:
        client.create_subscription(DiagnosticArray, "diagnostics", on_diagnostics, QUEUE)
        client.create_subscription(RobotState, "robot_state", states.append, QUEUE)
        client.create_subscription(Rays, "rays", rays.append, QUEUE)
        if not client.wait(lambda: checks, timeout_s):
            return {"link": (Level.ERROR, no_bridge(namespace))}
        client.wait(lambda: len(states) >= _STATES or checks["link"][0] != Level.OK, 2 + timeout_s)
    if len(states) >= _STATES:
        checks["IMU"], checks["joints"] = sensors.check_imu(states), sensors.check_joints(states)
        checks["foot sensors"], checks["camera"] = sensors.check_feet(states), _check_camera(rays)
    return checks


def _check_camera(rays: list[Rays]) -> tuple[Level, str]:
    if not rays:
        return Level.ERROR, "no rays come; see that the estimator and the ray predictor are running"
    if trouble := next(filter(None, (messages.trouble(message.trouble) for message in reversed(rays))), None):
        return Level.ERROR, str(trouble)
    age_s = max(messages.seconds(it.header.stamp) - messages.seconds(it.depth_stamp) for it in rays)
    return Level.OK, f"the newest picture is at most {1000 * age_s:.0f} ms old"
