"""The ray predictor: from a depth image to the nearest obstacle in each column of the view."""

import math
from collections.abc import Callable

import numba
import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Bools, Floats
from bas_core.camera import Camera
from bas_core.point_cloud import RING_EDGES, RINGS, point_cloud
from bas_core.predictors import PREDICTORS
from bas_core.signals import SCAN_COLUMNS, Rays, Scan
from bas_core.spec import RaySpec
from bas_core.survey import NOWHERE, VOID_WITHIN, Feature, Survey, survey

HEADROOM = 0.6  # m above the floor under which the robot does not fit
_UNTRAINED_RINGS = 5  # training puts nothing so near the lens, so there geometry always counts
_DROPS_WITHIN = 4.0  # m; further off, too few rows of the picture show the floor
_MOST_INVALID = 0.92  # of the pixels; an open sky is half of them, and far more when the nose is up
_MOST_UNKNOWN, _KNOWN_FROM = 0.5, 2.0  # of the view's width; and the m that a column with no obstacle must be clear
_VERY_NEAR, _NEARER = 0.45, 0.8  # m, and a share of that range
_NO_METRES = 30.0
_NOSE_TO_NOSE, _AHEAD = 0.65, 0.39  # m from the middle of the trunk, in a sector within so many rad of the nose


class RayPredictor:
    def __init__(
        self, network: Callable[[Floats], Floats], predictor: str = PREDICTORS[0], headroom: float = HEADROOM
    ) -> None:
        """`network` gives, for a survey's cells, the chance that a column's first obstacle is in each or nearer."""
        self._network, self._predictor, self._headroom = network, predictor, headroom

    def scan(self, depth: np.ndarray, camera: Camera, xy: Floats, quat: Floats) -> Scan:
        """One robot's. `xy` and `quat` are the trunk's pose in odom when the picture was taken.

        `depth` is (height, width) along the optical axis. Floats are metres: -inf too close, +inf too far, and NaN or
        0 no reading. Integers are millimetres, with 0 and 65535 for no reading.
        """
        seen, (x, y, yaw) = look(depth, camera, quat, self._headroom)
        ranges, heights = np.full((1, SCAN_COLUMNS), np.inf), np.zeros((1, SCAN_COLUMNS))
        blocked = by_geometry(seen.cells)
        if self._predictor == "learned":
            blocked[:, _UNTRAINED_RINGS:] = False
        _bring_nearer(blocked, seen.ranges, seen.heights, ranges[0], heights[0])
        if self._predictor != "geometric":
            chances = self._network(seen.cells[None])[0]
            seen.clear[np.isnan(chances[:, -1])] = 0.0
            _bring_nearer(chances >= 0.5, seen.ranges, seen.heights, ranges[0], heights[0])
        _continue_too_near(seen.clear, ranges[0], heights[0])
        clear = np.minimum(ranges, seen.clear)
        pose = np.array([[xy[0] + x, xy[1] + y, yaw]])
        return Scan(pose, np.array([camera.fov]), ranges, heights, clear, seen.view[None])


def why_blind(depth: np.ndarray, scan: Scan) -> str | None:
    """Why a robot must not run by this picture."""
    readings, looked = _sample(depth)
    if (invalid := 1 - len(readings) / looked) > _MOST_INVALID:
        return f"{invalid:.0%} of it holds no reading"
    if why := _why_not_metres(readings):
        return why
    if np.count_nonzero(np.isinf(scan.ranges) & (scan.clear < _KNOWN_FROM)) > _MOST_UNKNOWN * SCAN_COLUMNS:
        return "most of it shows neither obstacles nor floor"
    return None


def nose_to_nose(rays: Rays, spec: RaySpec) -> Bools:
    """(N,) so near a known obstacle that the camera may see nothing for that reason alone. Then it may turn away."""
    return rays.ranges[:, (spec.edges[:-1] < _AHEAD) & (spec.edges[1:] > -_AHEAD)].min(axis=1) < _NOSE_TO_NOSE


def why_not_metres(depth: np.ndarray) -> str | None:
    return _why_not_metres(_sample(depth)[0])


def _why_not_metres(readings: np.ndarray) -> str | None:
    if readings.dtype.kind == "f" and np.count_nonzero(readings > _NO_METRES) > 0.8 * len(readings):
        return f"its median reading is {np.median(readings):.0f}, but floats must be metres"
    return None


def _sample(depth: np.ndarray) -> tuple[np.ndarray, int]:
    """The readings among some of the pixels, and the number of those pixels."""
    sample = depth[:: len(depth) // 24 + 1, :: depth.shape[1] // 32 + 1].ravel()
    return sample[(sample > 0) & (sample < 65535)], len(sample)


def look(
    depth: np.ndarray, camera: Camera, quat: Floats, headroom: float = HEADROOM
) -> tuple[Survey, tuple[float, float, float]]:
    """The survey; and the camera's x and y from the trunk, and the view's heading, in the frame that `quat` is in."""
    body = frames.matrix(quat)
    (x, y, z), yaw = body @ camera.mount.position, math.atan2(body[1, 0], body[0, 0]) + camera.heading
    cos, sin = math.cos(yaw), math.sin(yaw)
    tilt = np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]]) @ body
    return survey(point_cloud(depth, camera, tilt), -go1.TRUNK_HEIGHT - z, headroom), (x, y, yaw)


@numba.njit(cache=True)
def by_geometry(cells: Floats) -> Bools:
    """(SCAN_COLUMNS, RINGS) the cells in which something stands, or the floor ends."""
    blocked, floor = np.zeros((SCAN_COLUMNS, RINGS), np.bool_), cells[Feature.FLOOR.value]
    solid, through = cells[Feature.LOW.value] + cells[Feature.HIGH.value], cells[Feature.THROUGH.value]
    read_low, read_level = cells[Feature.READ_LOW.value], cells[Feature.READ_LEVEL.value]
    for column in range(SCAN_COLUMNS):
        for ring in range(RINGS):
            here, before, after = (column, ring), (column, max(ring - 1, 0)), (column, min(ring + 1, RINGS - 1))
            stands = solid[here] > 0 and solid[here] + solid[after] > 0.99
            drops = through[here] > 0 and through[here] + through[after] > 0.99 and floor[after] == 0
            # No reading from there up to the horizon: a black wall, or stairs whose foot is out of range.
            ends = floor[before] > 0 and floor[here] == 0 and 0 <= read_low[after] < 0.1 and read_level[here] == 0
            near = RING_EDGES[ring]
            blocked[here] = stands or (drops and near < _DROPS_WITHIN) or (ends and near < VOID_WITHIN)
    return blocked


@numba.njit(cache=True)
def _bring_nearer(blocked: Bools, places: Floats, levels: Floats, ranges: Floats, heights: Floats) -> None:
    """Put each column's first blocked cell into `ranges` and `heights`, unless they hold something nearer."""
    for column in range(SCAN_COLUMNS):
        ring = blocked[column].argmax()
        if blocked[column, ring] and places[column, ring] < min(ranges[column], NOWHERE):
            ranges[column], heights[column] = places[column, ring], levels[column, ring]


@numba.njit(cache=True)
def _continue_too_near(clear: Floats, ranges: Floats, heights: Floats) -> None:
    """Columns with no readings beside something very near are taken to be more of it, too near to measure."""
    measured = ranges.copy()
    for start, way in ((0, 1), (SCAN_COLUMNS - 1, -1)):
        carried, height = np.inf, 0.0
        for column in range(start, start + way * SCAN_COLUMNS, way):
            if clear[column] > 0 or measured[column] < np.inf:
                carried, height = measured[column], heights[column]
            elif carried < _VERY_NEAR and _NEARER * carried < ranges[column]:
                ranges[column], heights[column] = _NEARER * carried, height
