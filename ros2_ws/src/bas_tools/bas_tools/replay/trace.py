"""A replay's numbers, one row a tick, in far less memory than the bag."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.bundle import Bundle
from bas_core.signals import ON_ITS_FEET, Decision, Mode, Parameter, Source
from bas_core.validation import plain
from bas_ros import unpack
from bas_tools.replay.recording import Recording, Table, Tick
from bas_tools.replay.rerun import Answer, Rerun

AGREEMENT = 1e-4  # rad; commands that differ by less are the same
FREE, SLOWED, RECOVERING = range(3)  # what the shield did
_FURTHEST = 4.0  # m; readings beyond it are too noisy to draw
_CELL, _MOST_CELLS, _SCANS_A_MERGE = 0.04, 50_000, 500
_NONE = math.nan


class Sightings:
    """Everywhere that the camera saw an obstacle, on a grid that gets coarser as the ground covered grows."""

    def __init__(self) -> None:
        self._cell, self._points = _CELL, np.zeros(0, complex)
        self._new: list[Floats] = []

    def add(self, pose: Floats, rays: Any) -> None:
        for scan in rays.scans:
            across = ((np.arange(len(scan.ranges)) + 0.5) / len(scan.ranges) - 0.5) * scan.fov + scan.pose[2]
            near = scan.ranges < _FURTHEST
            in_base = complex(*scan.pose[:2]) + scan.ranges[near] * np.exp(1j * across[near])
            self._new.append(complex(*pose[:2]) + in_base * np.exp(1j * pose[2]))
        if len(self._new) >= _SCANS_A_MERGE:
            self.points()

    def points(self) -> Floats:
        """(P, 2) in odom."""
        self._points, self._new = np.concatenate([self._points, *self._new]), []
        self._points = self._points[np.isfinite(self._points)]
        while len(merged := np.unique(np.round(self._points / self._cell))) > _MOST_CELLS:
            self._cell *= 2
        self._points = merged * self._cell
        return np.column_stack([self._points.real, self._points.imag])


@dataclass(frozen=True)
class Trace:
    """NaN stands for what the bag lacks, or the replay could not work out."""

    ticks: dict[str, Floats]
    goals: Floats  # (G, 2) in odom
    sightings: Floats
    rebuilt_rays: bool

    @property
    def late(self) -> np.ndarray:
        """The ticks in `run` that began before the last was answered. They have no latency."""
        return np.isnan(self.ticks["latency_ms"]) & (self.ticks["running"] > 0)


def trace(recording: Recording, bundle: Bundle, rebuild_rays: bool, progress: Callable[[], object]) -> Trace:
    """The memory has no learned part, so the recorded rays stand unless the bundle's sectors are others."""
    rerun, sightings, rays = Rerun(bundle), Sightings(), plain(bundle.spec.rays)
    table = Table(
        *("time_s", "running", "latency_ms", "x", "y", "yaw", "speed", "payload", "friction"),
        *("value", "shield", "limit", "asked"),
        *("new_payload", "new_friction", "new_speed", "new_value", "new_shield", "error"),
    )
    goals, goal_id = [], 0
    for tick in recording.ticks():
        rebuild_rays |= bool(recording.manifest and recording.manifest["spec"]["rays"] != rays)
        rebuild_rays |= bool(tick.rays and len(tick.rays.ranges) != bundle.spec.rays.sectors)
        state, answer = tick.robot_state, rerun.answer(tick, rebuild_rays)
        pose, upright = np.full(3, _NONE), state.mode in ON_ITS_FEET
        if tick.estimate:
            pose = unpack.planar_pose(tick.estimate.pose)[0]
        if tick.rays and upright:
            sightings.add(pose, tick.rays)
        if tick.shield and tick.shield.goal_id not in (0, goal_id) and not tick.shield.trouble.cause:
            goal_id = tick.shield.goal_id
            goals.append(frames.placed_at(pose, tick.shield.end_in_base))
        timing = tick.time_s, state.mode == Mode.RUN, 1000 * state.command_latency
        table.add(*timing, *pose, *([*_recorded(tick), *_replayed(tick, answer)] if upright else [_NONE] * 13))
        progress()
    return Trace(table.columns(), np.reshape(goals, (-1, 2)), sightings.points(), rebuild_rays)


def _recorded(tick: Tick) -> list[float]:
    row = [_NONE] * 7
    if estimate := tick.estimate:
        row[:3] = math.hypot(*estimate.velocity[:2]), estimate.payload, estimate.friction
    if (shield := tick.shield) and not shield.trouble.cause:
        steered = shield.source in (Source.CMD_VEL, Source.STICKS)
        row[3:5] = shield.value, _intervention(tick, unpack.decision(shield))
        row[5:] = (_NONE, math.hypot(*shield.asked_twist[:2])) if steered else (shield.speed_limit, _NONE)
    return row


def _replayed(tick: Tick, answer: Answer) -> list[float]:
    row = [_NONE] * 6
    if estimate := answer.estimate:
        row[:3] = *estimate.physics[0, [Parameter.PAYLOAD, Parameter.FRICTION]], math.hypot(*estimate.velocity[0, :2])
    if answer.decision:
        row[3:5] = answer.decision.value[0], _intervention(tick, answer.decision)
        if answer.targets is not None and tick.joint_command and not tick.joint_command.trouble.cause:
            error = np.abs(answer.targets - tick.joint_command.targets).max()
            row[5] = error if math.isfinite(error) else math.pi  # nonsense must not pass for agreement
    return row


def _intervention(tick: Tick, decision: Decision) -> int:
    if tick.robot_state.mode != Mode.RUN:
        return FREE
    slowed = decision.speed_limit[0] < tick.shield.goal_speed_limit
    return RECOVERING if decision.recovering[0] else SLOWED if slowed else FREE


def spans(mask: np.ndarray) -> np.ndarray:
    """(S, 2) the first and the last index of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2) - (0, 1)
