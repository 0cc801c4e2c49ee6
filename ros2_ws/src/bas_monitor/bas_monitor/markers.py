"""The rays, the goal and what the stack is doing, drawn level in odom."""

import math

import numpy as np
from bas_msgs.msg import Estimate, Rays, Shield
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from bas_core import frames
from bas_core.arrays import Floats
from bas_ros import messages, unpack
from bas_ros.captions import captions, driver

_GREEN, _AMBER, _RED, _BLUE, _GREY, _WHITE = (
    ColorRGBA(r=r, g=g, b=b, a=0.9)
    for r, g, b in [
        (0.2, 0.8, 0.3),
        (1.0, 0.7, 0.1),
        (1.0, 0.2, 0.2),
        (0.2, 0.6, 1.0),
        (0.5, 0.5, 0.5),
        (1.0, 1.0, 1.0),
    ]
)
_DRIVERS = {"agile": _GREEN, "walking": _BLUE, "slowed": _AMBER, "recovery": _RED}
_NEAR = 1.0  # m; a shorter ray is red, and an unseen one is drawn no longer
_FLOOR = -0.29  # m; odom is at the height of the trunk


def markers(mode: int, estimate: Estimate, rays: Rays, shield: Shield, bearings: Floats) -> MarkerArray:
    """`bearings` are the middles of the rays' sectors."""
    pose = unpack.planar_pose(estimate.pose)[0]

    def marker(name: str, kind: int, xy: Floats, z: float, size: tuple[float, ...], colour: ColorRGBA) -> Marker:
        made = Marker(header=estimate.header, ns=name, type=kind, color=colour)
        made.pose.position, made.scale = _point(xy, z), Vector3(x=size[0], y=size[1], z=size[2])
        return made

    fan = marker("rays", Marker.LINE_LIST, np.zeros(2), 0.0, (0.01, 0.0, 0.0), _GREEN)
    for bearing, length, seen in zip(bearings, rays.ranges, rays.seen, strict=False):
        end = frames.placed_at(pose, frames.turn(np.array([length if seen else min(length, _NEAR), 0.0]), bearing))
        fan.points += [_point(pose, 0.0), _point(end, 0.0)]
        fan.colors += [_RED if length < _NEAR else _GREEN if seen else _GREY] * 2

    place, has_heading = frames.placed_at(pose, shield.end_in_base), not math.isnan(shield.heading_error)
    kind, size = (Marker.ARROW, (0.6, 0.1, 0.1)) if has_heading else (Marker.SPHERE, (0.3, 0.3, 0.3))
    goal = marker("goal", kind, place, 0.0, size, _BLUE)
    goal.pose.orientation = messages.quaternion_message(frames.from_yaw(pose[2] + np.nan_to_num(shield.heading_error)))
    goal.action = Marker.DELETE if shield.source == Shield.NOBODY else Marker.ADD

    disc = marker("policy", Marker.CYLINDER, pose, _FLOOR, (0.9, 0.9, 0.01), _DRIVERS.get(driver(mode, shield), _GREY))
    text = marker("estimates", Marker.TEXT_VIEW_FACING, pose, 0.8, (0.04, 0.0, 0.14), _WHITE)
    text.text = "\n".join(captions(mode, estimate, shield))
    return MarkerArray(markers=[fan, goal, disc, text])


def _point(xy: Floats, z: float) -> Point:
    return Point(x=float(xy[0]), y=float(xy[1]), z=z)
