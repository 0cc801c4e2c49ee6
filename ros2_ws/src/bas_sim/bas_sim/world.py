"""A robot on a floor among obstacles, with its motors and sensors, as one MuJoCo model."""

import ctypes
from pathlib import Path

import mujoco

from bas_core import go1
from bas_sim.robot_model import go1_from_file, own_go1

FULL_TIMESTEP_S = 0.002
RESTING_TIMESTEP_S = 0.005  # for a robot that stands, before its episode or at its goal
FAST_TIMESTEP_S = 0.02 / 3
FALL_BODIES = ("trunk", *(f"{leg}_hip" for leg in go1.LEGS))

_OBJECT = mujoco.mjtObj
_ANY_CONTACT = (1, 0, 1)  # a contact sensor's settings: report "found", unreduced, for one contact

# MuJoCo's Python binding times every stage of every step, which costs a few percent, and has no switch for it.
ctypes.c_void_p.in_dll(ctypes.CDLL(mujoco._structs.__file__), "mjcb_time").value = None


def fast_world() -> mujoco.MjModel:
    """For training: only the feet collide, and only with the floor."""
    spec = _furnish(own_go1(feet_only=True))
    spec.option.timestep = FAST_TIMESTEP_S
    for geom in spec.geoms:  # named pairs need no search
        geom.name, geom.contype, geom.conaffinity = geom.name or geom.parent.name, 0, 0
        if geom.name != "floor":
            spec.add_pair(geomname1="floor", geomname2=geom.name)
    # With four contacts at most, a few Gauss-Seidel sweeps come about as close to a 2 ms step as
    # Newton's method does, at half its cost.
    spec.option.solver = mujoco.mjtSolver.mjSOL_PGS
    spec.option.iterations = 4
    spec.option.tolerance = 1e-3
    for unused in ("SPRING", "DAMPER", "ACTUATION", "EQUALITY", "FRICTIONLOSS"):
        spec.option.disableflags |= getattr(mujoco.mjtDisableBit, f"mjDSBL_{unused}").value
    return spec.compile()


def full_world(obstacle_slots: int, robot_file: Path | None = None) -> mujoco.MjModel:
    """For scoring: every shape collides, and sensors tell what touched an obstacle or the floor."""
    spec = _furnish(go1_from_file(robot_file) if robot_file else own_go1())
    spec.option.timestep = FULL_TIMESTEP_S

    group = spec.worldbody.add_body(name="obstacles")
    for slot in range(obstacle_slots):
        name = f"obstacle_{slot}"
        group.add_body(name=name, pos=(0, 0, -10)).add_geom(
            name=name, size=(1, 1, 1), conaffinity=-1, rgba=(0.85, 0.45, 0.2, 1)
        )
    touches = [("hit", _OBJECT.mjOBJ_XBODY, "trunk", _OBJECT.mjOBJ_XBODY, "obstacles")]
    for name, joint in zip(FALL_BODIES, (None, *go1.JOINT_NAMES[::3]), strict=True):
        body = spec.joint(joint).parent.name if joint else name
        touches.append((f"fall_{name}", _OBJECT.mjOBJ_BODY, body, _OBJECT.mjOBJ_GEOM, "floor"))
    for name, kind, first, other_kind, other in touches:
        spec.add_sensor(
            name=name,
            type=mujoco.mjtSensor.mjSENS_CONTACT,
            objtype=kind,
            objname=first,
            reftype=other_kind,
            refname=other,
            intprm=_ANY_CONTACT,
        )
    return spec.compile()


def _furnish(spec: mujoco.MjSpec) -> mujoco.MjSpec:
    """Add the floor, the rotors and the foot sensors. The four foot sensors come first."""
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_EULER
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 10
    # The mid-phase's bounding boxes are compiled in, and obstacles change size afterwards.
    spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_MIDPHASE | mujoco.mjtDisableBit.mjDSBL_ISLAND
    for geom in spec.geoms:
        geom.priority = 1  # so that the robot's own friction and softness are those in effect
    spec.worldbody.add_geom(
        name="floor",
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        size=(0, 0, 1),
        conaffinity=-1,
        rgba=(0.4, 0.45, 0.5, 1),
    )
    for name, inertia in zip(go1.JOINT_NAMES, go1.ROTOR_INERTIA, strict=True):
        spec.joint(name).armature = spec.joint(name).armature or inertia
    for leg in go1.LEGS:
        site = spec.joint(f"{leg}_calf_joint").parent.add_site(
            name=f"{leg}_sole", pos=(0, 0, -go1.LINK_LENGTH), size=(2 * go1.FOOT_RADIUS,) * 3, group=5
        )
        spec.add_sensor(
            name=site.name, type=mujoco.mjtSensor.mjSENS_TOUCH, objtype=_OBJECT.mjOBJ_SITE, objname=site.name
        )
    return spec
