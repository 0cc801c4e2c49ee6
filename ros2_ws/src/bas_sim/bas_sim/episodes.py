"""An episode is a scene with nothing left open. The benchmark's suites each draw one from a seed."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bas_core.arrays import Floats
from bas_core.signals import COM, Parameter
from bas_core.spec import Ranges
from bas_core.validation import parse
from bas_sim import field, obstacles
from bas_sim.conditions import Physics
from bas_sim.paper_course import draw_course, vary_shapes
from bas_sim.rooms import draw_room
from bas_sim.scene import SECONDS_PER_GOAL, Event, Patch, Scene


@dataclass(frozen=True)
class Episode:
    obstacles: Floats  # (slots, 7)
    goals: Floats  # (goals, 2)
    physics: Physics  # of one robot
    start: Floats  # (3,) x, y, yaw
    time_limit_s: float = SECONDS_PER_GOAL
    max_speed: float = np.inf
    patches: tuple[Patch, ...] = ()
    events: tuple[Event, ...] = ()


def paper(seed: int) -> Episode:
    """The protocol of the paper's Table 1."""
    rng = np.random.default_rng(seed)
    cylinders, goal = draw_course(rng)
    return Episode(cylinders, goal[None], Physics.draw(rng, 1, Ranges()), np.zeros(3))


def nominal(seed: int) -> Episode:
    """ABS's protocol: no load, a milder range of friction, and any start heading."""
    rng, physics = np.random.default_rng([seed, 1]), Physics.nominal(1)
    physics.parameters[:, Parameter.FRICTION] = rng.uniform(0.4, 1.1)
    return replace(paper(seed), physics=physics, start=np.array([0.0, 0.0, rng.uniform(-np.pi, np.pi)]))


def onboard(seed: int) -> Episode:
    """As `paper`, with boxes, poles and short walls of any height among the cylinders."""
    episode = paper(seed)
    return replace(episode, obstacles=vary_shapes(np.random.default_rng([seed, 3]), episode.obstacles))


def rooms(seed: int) -> Episode:
    shapes, goal, yaw = draw_room(np.random.default_rng([seed, 7]), seed)
    start = np.array([0.0, 0.0, yaw])
    return replace(paper(seed), obstacles=shapes, goals=goal[None], start=start, time_limit_s=2 * SECONDS_PER_GOAL)


def field_course(seed: int) -> Episode:
    return from_scene(field.course(field.condition(seed)))


def field_sprint(seed: int) -> Episode:
    return from_scene(field.sprint(field.condition(seed)))


SUITES: dict[str, Callable[[int], Episode]] = {
    "paper": paper,
    "nominal": nominal,
    "onboard": onboard,
    "rooms": rooms,
    "field": field_course,
    "sprint": field_sprint,
}
EXACTLY_SENSED = ("paper", "nominal")


def from_scene(scene: Scene, seed: int | None = None) -> Episode:
    """The physics that the scene leaves out is drawn from the paper's ranges, or with no seed is nominal."""
    physics = Physics.nominal(1) if seed is None else Physics.draw(np.random.default_rng(seed), 1, Ranges())
    scene.physics.apply_to(physics)
    physics.slope[:, 0] = scene.slope
    return Episode(
        obstacles=np.array([obstacle.row() for obstacle in scene.obstacles]).reshape(-1, obstacles.COLUMNS),
        goals=np.array(scene.goals),
        physics=physics,
        start=scene.start_pose,
        time_limit_s=scene.time_limit or SECONDS_PER_GOAL * len(scene.goals),
        max_speed=np.inf if scene.max_speed is None else scene.max_speed,
        patches=scene.patches,
        events=scene.events,
    )


def paper_scene(seed: int) -> Scene:
    """The same episode as `paper(seed)`, in the form that the simulated Go1 reads."""
    episode = paper(seed)
    parameters = episode.physics.parameters[0].tolist()
    physics = {
        "payload": parameters[Parameter.PAYLOAD],
        "friction": parameters[Parameter.FRICTION],
        "com": parameters[COM],
        "force": episode.physics.force[0].tolist(),
    }
    cylinders = [
        {"shape": "cylinder", "at": row[:2], "radius": row[obstacles.RADIUS]} for row in episode.obstacles.tolist()
    ]
    return parse(Scene, {"goals": episode.goals.tolist(), "physics": physics, "obstacles": cylinders}, f"seed {seed}")
