"""The reach-avoid shield: how fast the agile policy may drive, and what to do when it may not drive at all."""

import math

import numba
import numpy as np

from bas_core.arrays import Bools, Floats, Ints, doubles
from bas_core.bundle import Network, ShieldSettings
from bas_core.observations import Observer
from bas_core.signals import Decision, Estimate, Goal, Parameter, Rays

_GRID = (8, 3, 9)  # candidate forward speeds, sideways speeds and yaw rates
CANDIDATES = math.prod(_GRID)
_LOOK_AHEAD_S = 0.3


@numba.njit(cache=True, inline="always")
def weighed(value: Floats, payload: Floats, per_kg: float) -> Floats:
    """What is held against `slow_above`: the value, its distance from safety stretched by the load. Also for arrays."""
    return np.minimum((value + 1) * (1 + per_kg * np.maximum(payload, 0.0)) - 1, 1.0)


class Shield:
    def __init__(self, observer: Observer, value: Network, settings: ShieldSettings, count: int) -> None:
        self._observer, self._value = observer, value
        self._recovering, self._since_risk_s = np.zeros(count, bool), np.full(count, np.inf)
        self._no_walk, self._safe = np.full((count, 3), np.nan), float(settings.threshold - settings.hysteresis)
        rule = (settings.threshold, self._safe, settings.slow_above, settings.slow_speed, settings.slow_for_s)
        self._rule, self._caution = (
            np.array([*rule, settings.slow_per_kg, observer.spec.tick_s]),
            float(settings.caution),
        )
        forward, sideways, turn = observer.spec.max_twist
        axes = (
            np.linspace(-forward * 0.4, forward, _GRID[0]),  # backwards is blind, so it is slow
            np.linspace(-sideways, sideways, _GRID[1]),
            np.linspace(-turn, turn, _GRID[2]) * 2 / 3,
        )
        self._candidates = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
        self._arcs = _LOOK_AHEAD_S * np.exp(0.5j * _LOOK_AHEAD_S * self._candidates[:, 2])  # from velocity to travel
        self._inputs = np.zeros((CANDIDATES, observer.value.size), np.float32)
        self._twist_at = observer.value["twist"].start
        # Run it all once now, so that no tick waits for the compiler, or for a provider that meets a new size.
        _judge(np.zeros(0), np.zeros(0), np.zeros(0), self._no_walk, self._recovering, self._since_risk_s, self._rule)
        self._search(self._inputs[0], 0j, 1.0, np.zeros(3))

    def decide(self, twist: Floats, goal: Goal, rays: Rays, estimate: Estimate) -> Decision:
        """`twist` is how each robot moves now."""
        observation = self._observer.for_value(twist, goal, rays, estimate)
        value, walk = self._value(observation)[:, 0], self._no_walk if goal.walk is None else doubles(goal.walk)
        payload, limit = doubles(estimate.physics[:, Parameter.PAYLOAD]), doubles(goal.speed_limit)
        speed_limit, walking, command, searching = _judge(
            doubles(value), payload, limit, walk, self._recovering, self._since_risk_s, self._rule
        )
        for i in searching.tolist():
            self._search(observation[i], complex(*goal.in_base[i].tolist()), float(goal.speed_limit[i]), command[i])
        return Decision(value, speed_limit, self._recovering.copy(), walking, command)

    def _search(self, observation: Floats, goal: complex, speed_limit: float, command: Floats) -> None:
        _propose(observation, self._candidates, speed_limit, self._twist_at, self._inputs)
        values = doubles(self._value(self._inputs))
        _choose(self._inputs, self._twist_at, self._arcs, values, goal, self._safe, self._caution, command)


@numba.njit(cache=True)
def _judge(
    value: Floats,
    payload: Floats,
    goal_limit: Floats,
    walk: Floats,
    recovering: Bools,
    since_risk_s: Floats,
    rule: Floats,
) -> tuple[Floats, Bools, Floats, Ints]:
    """Updates `recovering` and `since_risk_s`. It is written so that a value of NaN is not safe."""
    threshold, safe, slow_above, slow_speed, slow_for_s, per_kg, tick_s = rule
    speed_limit, walking, command = goal_limit.copy(), np.zeros(len(value), np.bool_), np.zeros((len(value), 3))
    searching, count = np.empty(len(value), np.int64), 0
    for i in range(len(value)):
        recovering[i] = not value[i] <= (safe if recovering[i] else threshold)
        since_risk_s[i] = since_risk_s[i] + tick_s if weighed(value[i], payload[i], per_kg) <= slow_above else 0.0
        if since_risk_s[i] < slow_for_s and speed_limit[i] > slow_speed:
            speed_limit[i] = slow_speed
        searching[count], count = i, count + (recovering[i] and goal_limit[i] > 0)
        walking[i] = not (recovering[i] or math.isnan(walk[i, 0] + walk[i, 1] + walk[i, 2]))
        if walking[i]:
            command[i, 0], command[i, 1], command[i, 2] = _no_faster(walk[i], speed_limit[i])
    return speed_limit, walking, command, searching[:count]


@numba.njit(cache=True)
def _propose(observation: Floats, candidates: Floats, speed_limit: float, at: int, inputs: Floats) -> None:
    for row in range(len(candidates)):
        for column in range(len(observation)):
            inputs[row, column] = observation[column]
        inputs[row, at], inputs[row, at + 1], inputs[row, at + 2] = _no_faster(candidates[row], speed_limit)


@numba.njit(cache=True)
def _choose(
    inputs: Floats, at: int, arcs: np.ndarray, values: Floats, goal: complex, safe: float, caution: float, best: Floats
) -> None:
    """`best` gets the safe twist that ends nearest the goal, and stays a stop if there is none."""
    lowest = math.inf
    for row in range(len(inputs)):
        if values[row, 0] <= safe:
            forward, left, turn = inputs[row, at], inputs[row, at + 1], inputs[row, at + 2]
            miss = goal - (forward + 1j * left) * arcs[row]
            cost = math.sqrt(miss.real**2 + miss.imag**2) + caution * values[row, 0]
            if cost < lowest:
                lowest = cost
                best[0], best[1], best[2] = forward, left, turn


@numba.njit(cache=True, inline="always")
def _no_faster(twist: Floats, speed_limit: float) -> tuple[float, float, float]:
    share = min(speed_limit / max(math.sqrt(twist[0] ** 2 + twist[1] ** 2), 1e-6), 1.0)
    return share * twist[0], share * twist[1], twist[2]
