"""The signals of `bas_core`, as batches of one robot, from live messages or a bag's. It runs without ROS."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from bas_core import frames, signals
from bas_core.arrays import Floats
from bas_core.faults import Cause, Response, Trouble

if TYPE_CHECKING:
    from bas_msgs import msg
    from builtin_interfaces.msg import Time
    from geometry_msgs.msg import Point, Pose, Quaternion, Twist, Vector3


def vector(message: Point | Vector3) -> Floats:
    """(3,)"""
    return np.array([message.x, message.y, message.z])


def twist(message: Twist) -> Floats:
    """(1, 3) forward, left and yaw rate."""
    return np.array([[message.linear.x, message.linear.y, message.angular.z]])


def seconds(stamp: Time) -> float:
    return stamp.sec + stamp.nanosec * 1e-9


def trouble(message: msg.Trouble) -> Trouble | None:
    """A node can make the robot brake, and no more."""
    if not message.cause:
        return None
    cause = Cause.__members__.get(message.cause.upper(), Cause.IMPOSSIBLE)
    return Trouble(cause if cause.response in (Response.BRAKE, Response.REFUSE) else Cause.IMPOSSIBLE, message.detail)


def quaternion(message: Quaternion) -> Floats:
    """(4,)"""
    return np.array([message.w, message.x, message.y, message.z])


def planar_pose(message: Pose) -> Floats:
    return frames.planar(np.array([[message.position.x, message.position.y]]), quaternion(message.orientation)[None])


def state(message: msg.RobotState) -> signals.RobotState:
    return signals.RobotState(
        quat=quaternion(message.imu.orientation)[None],
        gyro=vector(message.imu.angular_velocity)[None],
        q=np.array([message.joints.position]),
        dq=np.array([message.joints.velocity]),
        contacts=np.array([message.foot_contact]),
        sent_targets=np.array([message.sent_targets]),
        sent_kp=np.array([message.sent_kp]),
    )


def estimate(message: msg.Estimate) -> signals.Estimate:
    physics = np.array([[message.payload, *message.com_shift.tolist(), message.friction]], float)
    return signals.Estimate(physics, np.array([message.velocity]))


def rays(message: msg.Rays) -> signals.Rays:
    return signals.Rays(np.array([message.ranges]), np.array([message.seen]))


def scans(message: msg.Rays) -> list[signals.Scan]:
    """Their poses are in base_link."""
    rows = [
        [np.array([part], float) for part in (it.pose, it.fov, it.ranges, it.heights, it.clear, it.view)]
        for it in message.scans
    ]
    return [signals.Scan(*row[:-1], row[-1].reshape(1, -1, 4)) for row in rows]  # type: ignore[call-arg, arg-type]


def goal(message: msg.Shield) -> signals.Goal:
    parts = (message.goal_in_base, message.heading_error, message.goal_speed_limit, message.walk, message.end_in_base)
    return signals.Goal(*(np.array([part], float) for part in parts))


def decision(message: msg.Shield) -> signals.Decision:
    parts = (message.value, message.speed_limit, message.recovering, message.walking)
    value, speed_limit, recovering, walking = (np.array([part]) for part in parts)
    return signals.Decision(value, speed_limit, recovering, walking, twist(message.twist))
