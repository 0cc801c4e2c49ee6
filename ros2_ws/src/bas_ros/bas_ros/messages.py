"""Messages from the signals of `bas_core`, as batches of one robot. `unpack` goes the other way.

A message makes all its parts even when it is given them, so those of a tick are filled in afterwards.
"""

from typing import TypeVar

import numpy as np
from bas_msgs import msg
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Quaternion, Vector3
from std_msgs.msg import Header

from bas_core import go1, signals
from bas_core.arrays import Floats
from bas_core.faults import Trouble
from bas_core.signals import COM, Decision, Parameter
from bas_ros.node import BASE, ODOM

T = TypeVar("T")


def stamp_at(time_s: float) -> Time:
    sec, nanosec = divmod(round(time_s * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def flagged(message: T, trouble: Trouble | None) -> T:
    """A new message of a tick, with the trouble if there is any."""
    if trouble:
        message.trouble.cause, message.trouble.detail = trouble.cause.label, trouble.detail  # type: ignore[attr-defined]
    return message


def vector_message(vector: Floats) -> Vector3:
    return Vector3(x=float(vector[0]), y=float(vector[1]), z=float(vector[2]))


def quaternion_message(quat: Floats) -> Quaternion:
    return Quaternion(w=float(quat[0]), x=float(quat[1]), y=float(quat[2]), z=float(quat[3]))


def blank_state() -> msg.RobotState:
    message = msg.RobotState(header=Header(frame_id=BASE))
    message.joints.header = message.imu.header = message.header
    message.joints.name = go1.JOINT_NAMES
    return message


def fill_state(message: msg.RobotState, state: signals.RobotState, stamp_s: float, tick: int) -> None:
    """Making the message anew would take longer than all the rest."""
    turn, gyro = message.imu.orientation, message.imu.angular_velocity
    message.header.stamp, message.tick = stamp_at(stamp_s), tick
    message.foot_contact = (state.contacts[0] > 0).tolist()
    message.sent_targets, message.sent_kp = state.sent_targets[0].astype(np.float32), state.sent_kp.item()
    message.joints.position, message.joints.velocity = state.q[0].tolist(), state.dq[0].tolist()
    turn.w, turn.x, turn.y, turn.z = state.quat[0].tolist()
    gyro.x, gyro.y, gyro.z = state.gyro[0].tolist()


def estimate_message(estimate: signals.Estimate, xy: Floats, quat: Floats, cause: msg.RobotState) -> msg.Estimate:
    message, physics = msg.Estimate(tick=cause.tick), estimate.physics[0].astype(np.float32)
    message.header.stamp, message.header.frame_id = cause.header.stamp, ODOM
    message.payload, message.friction = physics.item(Parameter.PAYLOAD), physics.item(Parameter.FRICTION)
    message.com_shift, message.velocity = physics[COM], estimate.velocity[0].astype(np.float32)
    place, turn = message.pose.position, message.pose.orientation
    (place.x, place.y), (turn.w, turn.x, turn.y, turn.z) = xy[0].tolist(), quat[0].tolist()
    return message


def scan_message(scan: signals.Scan) -> msg.Scan:
    columns = {name: getattr(scan, name).ravel().tolist() for name in ("ranges", "heights", "clear", "view")}
    return msg.Scan(pose=scan.pose[0], fov=float(scan.fov[0]), **columns)


def rays_message(
    scans: list[signals.Scan], depth_stamp: Time, trouble: Trouble | None, cause: msg.Estimate
) -> msg.Rays:
    """All but the rays, which follow from the scans."""
    message = msg.Rays(tick=cause.tick, depth_stamp=depth_stamp, scans=[scan_message(scan) for scan in scans])
    message.header.stamp, message.header.frame_id = cause.header.stamp, BASE
    return flagged(message, trouble)


def shield_message(goal: signals.Goal, decision: Decision, cause: msg.RobotState) -> msg.Shield:
    message = msg.Shield(
        header=cause.header,
        tick=cause.tick,
        goal_in_base=goal.in_base[0].astype(np.float32),
        end_in_base=goal.end[0].astype(np.float32),
        heading_error=float(goal.heading_error[0]),
        goal_speed_limit=float(goal.speed_limit[0]),
        walk=np.full(3, np.nan, np.float32) if goal.walk is None else goal.walk[0].astype(np.float32),
        speed_limit=float(decision.speed_limit[0]),
        value=float(decision.value[0]),
        recovering=bool(decision.recovering[0]),
        walking=bool(decision.walking[0]),
    )
    message.twist.linear.x, message.twist.linear.y, message.twist.angular.z = decision.twist[0].tolist()
    return message
