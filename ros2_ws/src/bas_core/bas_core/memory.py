"""What the camera has seen all around the robot, as points in odom, and the rays that follow from it."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numba
import numpy as np

from bas_core import frames
from bas_core.arrays import Bools, Floats, Ints
from bas_core.bearing import bearing_of
from bas_core.signals import ON_ITS_FEET, Rays, Scan
from bas_core.spec import RaySpec

_X, _Y, _CONFIRMED_AT, _HEIGHT, _DOUBTS, _SEEN_ONCE = range(6)  # of a point; its height is as in Scan
_RIM = (0.035, 0.04)  # rad plus m; so near the side of the view, a point may truly be outside it
_GLIMPSE_DOUBTS = 3  # and that must see past one that a single frame showed, and that has sunk out of view
_MOST_BLIND = 0.55  # m; the longest minimum range of a depth camera
_KEPT_NEAR = 1.0  # m within which a point is the last to make way
_IN_VIEW = 0.03  # m
_MOST_DOUBTS = 8  # frames in a row that must see through a point there
_SAME_POINT = (0.04, 0.03)  # a reading confirms a point within this many metres, plus this share of its range
_PROBE = 1.0  # m; a sector counts as seen if the floor this far along it was
_CELL, _CELLS = 0.3, 64  # the grid of when the floor was last seen; it wraps around, far behind the robot
_SEEN_RANGE = 2.4  # m; floor further off will be seen again before it matters
_CLOSE = 0.9  # m; an obstacle this near may go on, out of sight, into the robot's way
_PAST = 0.1  # m beyond it
_TRUNK = (0.2, 0.08)  # m to its ends and sides, with a margin; where it is, nothing else is
_BEARINGS = 1440  # entries in the table from bearing to sector


class ObstacleMemory:
    def __init__(self, spec: RaySpec, count: int, capacity: int = 384, spacing: float = 0.025) -> None:
        """Beyond `capacity` points a robot, the oldest makes way. They lie about `spacing` m apart, or more."""
        self.spec, self._spacing = spec, spacing
        self._points = np.zeros((count, capacity, 6))
        self._used = np.zeros(count, np.int64)
        self._seen_at = np.full((count, _CELLS, _CELLS), -np.inf, np.float32)
        self._middles = spec.middles
        bearings = (np.arange(_BEARINGS + 1) + 0.5) * 2 * np.pi / _BEARINGS - np.pi
        sector = np.searchsorted(spec.edges, np.minimum(bearings, np.pi)) - 1
        self._sector_of = np.where(sector < spec.sectors, sector, -1)

    def forget(self, ids: Ints) -> None:
        self._used[ids] = 0
        self._seen_at[ids] = -np.inf

    def add(self, scan: Scan, time_s: float, ids: Ints | None = None) -> None:
        """Take in one frame for each robot in `ids` (default: all). Times count from a recent zero."""
        ids = np.arange(len(self._used)) if ids is None else ids
        if self.spec.memory_s == 0:
            self.forget(ids)
        _add(self._points, self._used, self._seen_at, ids, time_s, self._spacing, *vars(scan).values())

    def take(self, mode: int, scans_in_base: Iterable[Scan], pose: Floats, time_s: float) -> None:
        """One robot's tick. From the floor, the floor can pass for an obstacle, and a limp robot may be carried off."""
        if mode not in ON_ITS_FEET:
            self.forget(np.zeros(1, int))
        for scan in scans_in_base:
            self.add(replace(scan, pose=frames.compose(pose, scan.pose)), time_s)

    def tick(self, mode: int, scans_in_base: Iterable[Scan], pose: Floats, time_s: float) -> Rays:
        self.take(mode, scans_in_base, pose, time_s)
        return self.rays(pose, time_s)

    def points(self, robot: int, since_s: float = -math.inf) -> Floats:
        """(P, 2) in odom: those confirmed since then."""
        mine = self._points[robot, : self._used[robot]]
        return np.ascontiguousarray(mine[mine[:, _CONFIRMED_AT] >= since_s, :2])

    def rays(self, pose: Floats, time_s: float) -> Rays:
        """The rays from (N, 3) poses in odom."""
        spec = self.spec
        oldest = time_s - spec.memory_s if spec.memory_s else -1e9
        ranges = np.full((len(pose), spec.sectors), spec.max_range)
        _nearest(self._points, self._used, pose, self._sector_of, oldest, spec.keep_within, ranges)
        seen = _look_round(self._seen_at, pose, self._middles, oldest, ranges)
        return Rays(ranges, seen)


@numba.njit(cache=True, inline="always")
def _cell(coordinate: float) -> int:
    return math.floor(coordinate * (1 / _CELL)) & (_CELLS - 1)


@numba.njit(cache=True)
def _add(
    points: Floats,
    used: Ints,
    seen_at: Floats,
    ids: Ints,
    now: float,
    spacing: float,
    pose: Floats,
    fov: Floats,
    ranges: Floats,
    heights: Floats,
    clear: Floats,
    view: Floats,
) -> None:
    columns, capacity = ranges.shape[1], points.shape[1]
    known = np.empty(columns, np.bool_)
    for row, i in enumerate(ids):
        x, y, yaw = pose[row]
        mine, width = points[i], fov[row] / columns
        count = _compare(
            mine, used[i], now, spacing, known, pose[row], fov[row], ranges[row], heights[row], clear[row], view[row]
        )
        dx, dy = math.cos(yaw + (width - fov[row]) / 2), math.sin(yaw + (width - fov[row]) / 2)
        cos, sin = math.cos(width), math.sin(width)
        for column in range(columns):
            reading = ranges[row, column]
            if math.isfinite(reading) and not known[column]:
                slot = count
                if count == capacity:
                    slot = _stalest(mine, x, y)
                # Until another frame confirms it, it may be a speck of glare, so the same view can clear it again.
                height = max(heights[row, column], view[row, column, 0] * reading + _IN_VIEW)
                mine[slot] = x + reading * dx, y + reading * dy, now, height, 0.0, 1.0
                count = min(count + 1, capacity)
                _cover(known, ranges[row], column, width, spacing)
            if column % 3 == 1:
                for step in range(1, int(min(clear[row, column], _SEEN_RANGE) / _CELL) + 1):
                    seen_at[i, _cell(x + step * _CELL * dx), _cell(y + step * _CELL * dy)] = now
            dx, dy = cos * dx - sin * dy, sin * dx + cos * dy
        used[i] = count


@numba.njit(cache=True)
def _compare(
    points: Floats,
    count: int,
    now: float,
    spacing: float,
    known: Bools,
    pose: Floats,
    fov: float,
    ranges: Floats,
    heights: Floats,
    clear: Floats,
    view: Floats,
) -> int:
    """Drop the points that a frame sees through, and mark the columns that confirm one. Returns how many are left.

    A low box or the edge of a stair sinks out of view as the robot comes near, and a rail gets too near to
    measure while the floor shows under it. Neither is seen through.
    """
    known[:] = False
    cos, sin = math.cos(pose[2]), math.sin(pose[2])
    for p in range(count - 1, -1, -1):
        dx, dy = points[p, _X] - pose[0], points[p, _Y] - pose[1]
        bearing = bearing_of(cos * dx + sin * dy, cos * dy - sin * dx)
        if not abs(bearing) < fov / 2:
            continue
        column, distance = min(int((bearing / fov + 0.5) * len(ranges)), len(ranges) - 1), math.sqrt(dx * dx + dy * dy)
        tolerance, height = _SAME_POINT[0] + _SAME_POINT[1] * distance, points[p, _HEIGHT]
        if abs(ranges[column] - distance) <= tolerance:
            points[p, _CONFIRMED_AT], points[p, _HEIGHT], points[p, _DOUBTS] = now, heights[column], 0.0
            points[p, _SEEN_ONCE] = 0.0
            _cover(known, ranges, column, fov / len(ranges), spacing)
            continue
        low = 2 * (distance < _MOST_BLIND)
        in_view = view[column, low] < height / (distance + 1e-9) < view[column, low + 1]
        if distance + tolerance < clear[column] and (in_view or points[p, _SEEN_ONCE]):
            points[p, _DOUBTS] += 1
            inside = (fov / 2 - abs(bearing) - _RIM[0]) * distance > _RIM[1]
            if points[p, _DOUBTS] >= (_MOST_DOUBTS if not inside else 1 if in_view else _GLIMPSE_DOUBTS):
                count -= 1
                points[p] = points[count]
    return count


@numba.njit(cache=True, fastmath=True)
def _stalest(points: Floats, x: float, y: float) -> int:
    slot, oldest = 0, 1e30
    for p in range(len(points)):
        near = (points[p, _X] - x) ** 2 + (points[p, _Y] - y) ** 2 < _KEPT_NEAR**2
        confirmed_at = points[p, _CONFIRMED_AT] + 1e9 * near
        if confirmed_at < oldest:
            slot, oldest = p, confirmed_at
    return slot


@numba.njit(cache=True, inline="always")
def _cover(known: Bools, ranges: Floats, column: int, width: float, spacing: float) -> None:
    """Mark a column that has a point, and those beside it whose readings are within `spacing` of its own."""
    beside = int(spacing / (width * ranges[column] + 1e-3))
    for other in range(max(column - beside, 0), min(column + beside + 1, len(ranges))):
        known[other] |= abs(ranges[other] - ranges[column]) <= spacing


@numba.njit(cache=True, fastmath=True)
def _nearest(
    points: Floats,
    used: Ints,
    pose: Floats,
    sector_of: Ints,
    oldest: float,
    keep_within: float,
    ranges: Floats,
) -> None:
    for i in range(len(pose)):
        cos, sin, mine = math.cos(pose[i, 2]), math.sin(pose[i, 2]), points[i]
        for p in range(used[i] - 1, -1, -1):
            dx, dy = mine[p, _X] - pose[i, 0], mine[p, _Y] - pose[i, 1]
            distance = math.sqrt(dx * dx + dy * dy)
            ahead, left = cos * dx + sin * dy, cos * dy - sin * dx
            aged = mine[p, _CONFIRMED_AT] < oldest and distance > keep_within
            if aged or (abs(ahead) < _TRUNK[0] and abs(left) < _TRUNK[1]):
                used[i] -= 1
                mine[p] = mine[used[i]]
                continue
            bearing = bearing_of(ahead, left)
            sector = sector_of[min(max(int((bearing + math.pi) * (_BEARINGS / (2 * math.pi))), 0), _BEARINGS)]
            if sector >= 0:
                ranges[i, sector] = min(ranges[i, sector], distance)


@numba.njit(cache=True)
def _look_round(seen_at: Floats, pose: Floats, middles: Floats, oldest: float, ranges: Floats) -> Bools:
    """Which sectors have been seen. A close obstacle beside the robot is carried forwards through those that have not.

    Rounding a corner, the camera on the nose is past the wall behind it before it turns that way. But where it saw
    that the wall ends, as at a doorway, nothing is carried, or the robot would shy into the other post.
    """
    seen, directions = np.empty(ranges.shape, np.bool_), np.exp(1j * middles)
    for i in range(len(pose)):
        here, heading = complex(pose[i, 0], pose[i, 1]), complex(math.cos(pose[i, 2]), math.sin(pose[i, 2]))
        for side in (1, -1):
            carried = np.inf
            for s in range(len(middles)):
                s = s if side > 0 else len(middles) - 1 - s
                if middles[s] * side > 0:
                    break
                way = heading * directions[s]
                seen[i, s] = ranges[i, s] < _PROBE or _last_seen(seen_at[i], here + _PROBE * way) >= oldest
                if seen[i, s]:
                    carried = ranges[i, s] if ranges[i, s] < _CLOSE else np.inf
                elif carried < np.inf and _last_seen(seen_at[i], here + (carried + _PAST) * way) < oldest:
                    ranges[i, s] = min(ranges[i, s], carried)
    return seen


@numba.njit(cache=True, inline="always")
def _last_seen(seen_at: Floats, place: complex) -> float:
    return seen_at[_cell(place.real), _cell(place.imag)]
