"""The Go1 as a MuJoCo body tree: ours, built from `bas_core.go1`, or one from a user's file."""

from pathlib import Path

import mujoco
import numpy as np

from bas_core import go1
from bas_core.errors import BadInputError

_GEOM = mujoco.mjtGeom
_DOWN = (0.0, 0.0, -go1.LINK_LENGTH)


def own_go1(feet_only: bool = False) -> mujoco.MjSpec:
    """With `feet_only` there are no other shapes, which makes a step about a quarter cheaper."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    trunk = _add_link(spec.worldbody, "trunk", "trunk", (0.0, 0.0, 0.0), np.ones(3))
    trunk.add_freejoint()
    if not feet_only:
        trunk.add_geom(type=_GEOM.mjGEOM_BOX, size=go1.TRUNK_HALF_SIZE)
        trunk.add_geom(size=(go1.HEAD_RADIUS, 0, 0), pos=(go1.NOSE_X - go1.HEAD_RADIUS, 0, 0))

    for leg, front, left in zip(go1.LEGS, go1.FRONT, go1.LEFT, strict=True):
        outward = left * go1.THIGH_OFFSET
        capsules = (
            (go1.HIP_RADIUS, (0, 0.2 * outward, 0), (0, 0.6 * outward, 0)),
            (go1.THIGH_RADIUS, (0, 0, 0), _DOWN),
            (go1.CALF_RADIUS, (0, 0, 0), (0, 0, 2 * go1.FOOT_RADIUS - go1.LINK_LENGTH)),
        )
        body = trunk
        for link, (mount, flip), (radius, start, end) in zip(
            go1.LINKS, go1.leg_mounts(front, left), capsules, strict=True
        ):
            body = _add_link(body, f"{leg}_{link}", link, mount, flip)
            index = go1.JOINT_NAMES.index(f"{leg}_{link}_joint")
            limits = (go1.JOINT_LOW[index], go1.JOINT_HIGH[index])
            body.add_joint(name=go1.JOINT_NAMES[index], axis=go1.JOINT_AXES[link], range=limits)
            if not feet_only:
                body.add_geom(type=_GEOM.mjGEOM_CAPSULE, size=(radius, 0, 0), fromto=(*start, *end))
        body.add_geom(size=(go1.FOOT_RADIUS, 0, 0), pos=_DOWN)
    return spec


def _add_link(
    parent: mujoco.MjsBody, name: str, link: str, mount: tuple[float, float, float], flip: np.ndarray
) -> mujoco.MjsBody:
    return parent.add_body(
        name=name,
        pos=mount,
        mass=go1.MASS[link],
        ipos=flip * go1.CENTRE_OF_MASS[link],
        inertia=go1.INERTIA[link],
        explicitinertial=True,
    )


def go1_from_file(path: Path) -> mujoco.MjSpec:
    """The robot in an MJCF file, without the floor, motors and sensors that the file may bring."""
    if not path.is_file():
        raise BadInputError(f"{path}: no such file")
    if path.suffix != ".xml":
        raise BadInputError(f"{path}: not a usable MJCF model: MuJoCo reads them only from files that end in .xml")
    try:
        spec = mujoco.MjSpec.from_file(str(path))
        spec.compile()
    except ValueError as error:
        raise BadInputError(f"{path}: not a usable MJCF model: {' '.join(str(error).split())}") from error
    trunk = spec.body("trunk")
    if trunk is None:
        raise BadInputError(f"{path}: no body is named 'trunk'")
    if missing := [name for name in go1.JOINT_NAMES if spec.joint(name) is None]:
        raise BadInputError(f"{path}: joints are missing: {', '.join(missing)}")

    others = [body for body in spec.worldbody.bodies if body.name != "trunk"]
    if len(others) == len(spec.worldbody.bodies):
        raise BadInputError(f"{path}: 'trunk' must be a child of the world body")
    for element in (*spec.keys, *spec.sensors, *spec.actuators, *spec.pairs, *spec.worldbody.geoms, *others):
        spec.delete(element)
    if not trunk.joints:
        trunk.add_freejoint()
    return spec
