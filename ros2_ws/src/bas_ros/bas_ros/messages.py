"""Messages from the signals of `bas_core`, as batches of one robot. `unpack` goes the other way."""

import numpy as np
from bas_msgs import msg
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Twist, Vector3
from std_msgs.msg import Header

from bas_core import go1, signals
from bas_core.arrays import Floats
from bas_core.faults import Trouble
from bas_core.signals import COM, Decision, Parameter
from bas_ros.node import BASE, ODOM


def stamp_at(time_s: float) -> Time:
    sec, nanosec = divmod(round(time_s * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def trouble_message(trouble: Trouble | None) -> msg.Trouble:
    return msg.Trouble(cause=trouble.cause.label, detail=trouble.detail) if trouble else msg.Trouble()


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
    physics = estimate.physics[0].astype(np.float32)
    return msg.Estimate(
        header=Header(stamp=cause.header.stamp, frame_id=ODOM),
        tick=cause.tick,
        payload=float(physics[Parameter.PAYLOAD]),
        com_shift=physics[COM],
        friction=float(physics[Parameter.FRICTION]),
        velocity=estimate.velocity[0].astype(np.float32),
        pose=Pose(position=Point(x=float(xy[0, 0]), y=float(xy[0, 1])), orientation=quaternion_message(quat[0])),
    )


def scan_message(scan: signals.Scan) -> msg.Scan:
    columns = {name: getattr(scan, name).ravel().tolist() for name in ("ranges", "heights", "clear", "view")}
    return msg.Scan(pose=scan.pose[0], fov=float(scan.fov[0]), **columns)


def rays_message(
    scans: list[signals.Scan], depth_stamp: Time, trouble: Trouble | None, cause: msg.Estimate
) -> msg.Rays:
    """All but the rays, which follow from the scans."""
    return msg.Rays(
        header=Header(stamp=cause.header.stamp, frame_id=BASE),
        tick=cause.tick,
        trouble=trouble_message(trouble),
        depth_stamp=depth_stamp,
        scans=[scan_message(scan) for scan in scans],
    )


def shield_message(goal: signals.Goal, decision: Decision, cause: msg.RobotState) -> msg.Shield:
    forward, left, turn = decision.twist[0].tolist()
    return msg.Shield(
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
        twist=Twist(linear=Vector3(x=forward, y=left), angular=Vector3(z=turn)),
    )
