"""The paper's trials on a real robot, rebuilt: a course and a sprint in each of four conditions."""

import math
from dataclasses import replace
from functools import cache

from bas_sim.scene import EXAMPLES, Patch, Scene, load_scene

CONDITIONS = ("plain", "5 kg", "slope", "slippery")
SPRINT_M = 2.4
_SOAP = Patch(at=(-48.0, 0.0), size=(100.0, 100.0), friction=0.25)  # up to x = 2


def condition(seed: int) -> str:
    return CONDITIONS[seed % len(CONDITIONS)]


@cache
def course(condition: str) -> Scene:
    plain = load_scene(EXAMPLES / "field-course.yaml")
    return {
        "plain": plain,
        "5 kg": replace(plain, physics=replace(plain.physics, payload=5.0)),
        "slope": replace(plain, physics=replace(plain.physics, friction=0.45), slope=math.radians(10)),
        "slippery": replace(plain, physics=replace(plain.physics, friction=1.0), patches=(_SOAP,)),
    }[condition]


@cache
def sprint(condition: str) -> Scene:
    return replace(course(condition), goals=((6.0, 0.0),), obstacles=(), time_limit=None)
