"""What the paper's figures and its theory need of a bundle, beyond the benchmark."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bas_core.arrays import Floats
from bas_core.bundle import Bundle
from bas_core.memory import ObstacleMemory
from bas_core.signals import Estimate, Goal, Parameter, Scan
from bas_sim import conditions, obstacles
from bas_sim.judge import Outcome
from bas_sim.scene import Event, Patch, Physics, Scene
from bas_tools.benchmark.batches import in_batches
from bas_tools.benchmark.rollout import Rollout, Trial
from bas_tools.benchmark.sensing import PAPER_FOV
from bas_tools.reproduce.rows import TABLE_2, THEORY, Row

PARAMETERS = [it.name.lower() for it in Parameter]
_LOADS, _RUN_S, _EVERY = (4.0, 11.0, -1.0, 8.0, 1.0), 8.0, 5  # kg, each for so long; and ticks between two samples
_MAP_LOADS, _MAP_SPEED, _MAP_GOAL = (0, 6, 12), 3.0, (7.0, 0.0, np.nan)
_MAP_X, _MAP_Y = np.linspace(-1, 5, 49), np.linspace(-2, 2, 33)
_MAP_PILLARS, _MAP_RADIUS = ((2.4, 0.9), (2.8, -1.0), (4.0, 0.0)), 0.4
_MOST_EPISODES, _NUDGE = 1000, 0.05  # of half a parameter's range
_VALUE_EDGES = (-1, -0.98, -0.95, -0.9, -0.8, -0.6, -0.3, 0, 0.4, 0.8, 1)


def of(row: Row, models: Path, episodes: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """More figures, and curves."""
    figures: dict[str, Any] = {}
    curves: dict[str, Any] = {}
    if row.name in TABLE_2:
        curves["loads"] = [_follow(models, Parameter.PAYLOAD, load) for load in _LOADS]
    if row.name == "bas":
        curves["drop"] = _follow(models, Parameter.PAYLOAD, 8.0, events=(Event(time=_RUN_S / 2, payload=0.0),))
        curves["soap"] = _follow(models, Parameter.FRICTION, 0.0, patches=(Patch((11.0, 0.0), (8.0, 20.0), 0.3),))
    if row.name in THEORY:
        figures, curves["map"] = value_map(Bundle(models))
        slopes, curves["calibration"] = theory(models, range(min(episodes, _MOST_EPISODES)))
        figures |= slopes
    return figures, curves


def _follow(models: Path, parameter: Parameter, payload: float, **changes: Any) -> dict[str, list[float]]:
    """One robot's estimate on an open floor, at full speed."""
    physics = Physics(payload=payload, friction=1.0, com=(0.0, 0.0, 0.0), force=(0.0, 0.0))
    scene = Scene(goals=((100.0, 0.0),), time_limit=_RUN_S, physics=physics, **changes)
    rollout = Rollout(Trial(models, scene), range(1), onboard=False)
    ticks = [
        (rollout.judge.time_s, rollout.arena.true_physics()[0, parameter], it.estimate.physics[0, parameter])
        for it in rollout
    ]
    return dict(zip(("time", "true", "estimate"), np.array(ticks)[::_EVERY].T.round(2).tolist(), strict=True))


def value_map(bundle: Bundle) -> tuple[dict[str, float], dict[str, Any]]:
    """The value of a robot that runs along x at each place among three pillars, for each load."""
    x, y = np.meshgrid(_MAP_X, _MAP_Y)
    count, spec, value = x.size, bundle.spec, bundle.network("value")
    pose, fov = np.column_stack([x.ravel(), y.ravel(), np.zeros(count)]), np.full(count, PAPER_FOV)
    shapes = np.tile([obstacles.cylinder(at, _MAP_RADIUS, 1.0) for at in _MAP_PILLARS], (count, 1, 1))
    memory, free = ObstacleMemory(spec.rays, count), obstacles.clearance(shapes, pose[:, None])[:, 0] > 0
    memory.add(Scan.of_ranges(pose, fov, obstacles.exact_scan(shapes, pose, fov, spec.rays.max_range)), 0.0)
    rays, goal = memory.rays(pose, 0.0), Goal.toward(np.tile(_MAP_GOAL, (count, 1)), pose, np.full(count, np.inf))
    twist, physics = np.tile([_MAP_SPEED, 0.0, 0.0], (count, 1)), conditions.Physics.nominal(count).parameters
    figures, layers = {}, {}
    for load in _MAP_LOADS:
        physics[:, Parameter.PAYLOAD] = load
        values = value(bundle.observer.for_value(twist, goal, rays, Estimate(physics, twist)))[:, 0].astype(float)
        figures[f"danger_pct_{load}kg"] = 100 * float((values[free] > 0).mean())
        layers[f"{load} kg"] = values.reshape(x.shape).round(2).tolist()
    pillars = [[*at, _MAP_RADIUS] for at in _MAP_PILLARS]
    return figures, {"x": _MAP_X.tolist(), "y": _MAP_Y.tolist(), "pillars": pillars, "values": layers}


def theory(models: Path, seeds: range) -> tuple[dict[str, float], dict[str, list[float]]]:
    """How steeply the value depends on each parameter, and how often states of each value end in a collision."""
    states = np.concatenate(in_batches(partial(_states, models), seeds, False))
    value, collided, slopes = states[:, 0], states[:, 1], states[:, 2:]
    figures = {"slope_mean": float(slopes.mean())}
    for name, column in zip(PARAMETERS, slopes.T, strict=True):
        figures |= {f"slope_{name}": float(column.mean()), f"slope_{name}_p999": float(np.percentile(column, 99.9))}
    counts, values, collisions = (np.histogram(value, _VALUE_EDGES, weights=it)[0] for it in (None, value, collided))
    filled = counts > 0
    curve = {"states": counts[filled], "value": values[filled] / counts[filled]}
    curve["collided"] = collisions[filled] / counts[filled]
    return figures, {name: it.round(4).tolist() for name, it in curve.items()}


def _states(models: Path, seeds: range) -> Floats:
    """(states, 7) with the shield off: the value, whether the episode ends in a collision, and each |dV/de|."""
    rollout = Rollout(Trial(models, "paper", "bas-agile"), seeds)
    observer, value = rollout.bundle.observer, rollout.bundle.network("value")
    nudges = np.zeros((len(Parameter), 1, observer.value.size))
    nudges[:, 0, observer.value["physics"]] = np.diag(_NUDGE * np.ptp(rollout.spec.ranges.physics_bounds(), axis=0) / 2)
    robots, rows = [], []
    for tick, it in enumerate(rollout):
        if tick % _EVERY == 0 and len(ids := np.flatnonzero(rollout.judge.running & ~rollout.resting)):
            inputs = observer.for_value(it.twist, it.goal, it.rays, it.estimate)[ids]
            slopes = [np.abs(value(inputs + nudge) - value(inputs - nudge)) / (2 * _NUDGE) for nudge in nudges]
            robots.append(ids)
            rows.append(np.column_stack([it.decision.value[ids], *slopes]))
    collided = rollout.judge.outcome[np.concatenate(robots)] == Outcome.COLLISION
    return np.insert(np.concatenate(rows).astype(float), 1, collided, axis=1)
