"""The Go1 as a URDF, from the figures in `bas_core.go1`. `python -m bas_bringup.urdf` prints it."""

import math
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike

from bas_core import go1

_DOWN = (0.0, 0.0, -go1.LINK_LENGTH)


def urdf() -> str:
    robot = Element("robot", name="go1")
    trunk = _link(robot, "base_link", "trunk", np.ones(3))
    _shape(trunk, "box", (0, 0, 0), size=2 * np.array(go1.TRUNK_HALF_SIZE))
    _shape(trunk, "sphere", (go1.NOSE_X - go1.HEAD_RADIUS, 0, 0), radius=go1.HEAD_RADIUS)
    for leg, front, left in zip(go1.LEGS, go1.FRONT, go1.LEFT, strict=True):
        parent = "base_link"
        for kind, (mount, flip) in zip(go1.LINKS, go1.leg_mounts(front, left), strict=True):
            name = f"{leg}_{kind}"
            link, index = _link(robot, name, kind, flip), go1.JOINT_NAMES.index(f"{name}_joint")
            if kind == "hip":
                middle = (0, left * go1.THIGH_OFFSET / 2, 0)
                _shape(link, "cylinder", middle, math.pi / 2, radius=go1.HIP_RADIUS, length=go1.THIGH_OFFSET)
            else:
                radius = go1.THIGH_RADIUS if kind == "thigh" else go1.CALF_RADIUS
                _shape(link, "cylinder", np.array(_DOWN) / 2, radius=radius, length=go1.LINK_LENGTH)
            joint = _joint(robot, "revolute", parent, name, mount)
            _add(joint, "axis", xyz=go1.JOINT_AXES[kind])
            limits = {"lower": go1.JOINT_LOW, "upper": go1.JOINT_HIGH}
            limits |= {"effort": go1.RATED_TORQUE, "velocity": go1.NO_LOAD_SPEED}
            _add(joint, "limit", **{key: values[index] for key, values in limits.items()})
            parent = name
        _shape(SubElement(robot, "link", name=f"{leg}_foot"), "sphere", (0, 0, 0), radius=go1.FOOT_RADIUS)
        _joint(robot, "fixed", parent, f"{leg}_foot", _DOWN)
    indent(robot)
    return tostring(robot, "unicode")


def _add(parent: Element, tag: str, **numbers: ArrayLike) -> Element:
    return SubElement(parent, tag, {key: " ".join(f"{x:.6g}" for x in np.ravel(it)) for key, it in numbers.items()})


def _link(robot: Element, name: str, kind: str, flip: np.ndarray) -> Element:
    link = SubElement(robot, "link", name=name)
    inertial, (xx, yy, zz) = SubElement(link, "inertial"), go1.INERTIA[kind]
    _add(inertial, "origin", xyz=flip * go1.CENTRE_OF_MASS[kind])
    _add(inertial, "mass", value=go1.MASS[kind])
    _add(inertial, "inertia", ixx=xx, iyy=yy, izz=zz, ixy=0, ixz=0, iyz=0)
    return link


def _shape(link: Element, kind: str, at: ArrayLike, roll: float = 0.0, **size: ArrayLike) -> None:
    for use in ("visual", "collision"):
        element = SubElement(link, use)
        _add(element, "origin", xyz=at, rpy=(roll, 0, 0))
        _add(SubElement(element, "geometry"), kind, **size)


def _joint(robot: Element, kind: str, parent: str, child: str, at: ArrayLike) -> Element:
    joint = SubElement(robot, "joint", name=f"{child}_joint", type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    _add(joint, "origin", xyz=at)
    return joint


if __name__ == "__main__":
    print(urdf())
