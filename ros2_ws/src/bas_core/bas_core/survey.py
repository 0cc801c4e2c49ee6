"""What a depth image shows in each cell of bearing and range, measured from the floor. It is alike for every camera."""

import math
from enum import IntEnum
from typing import NamedTuple

import numba
import numpy as np

from bas_core.arrays import Floats, Ints
from bas_core.floor import FALL, FROM, FROM_Z, LEVEL, follow, step_at
from bas_core.point_cloud import (
    LOWEST_SLOPE,
    RING_EDGES,
    RINGS,
    SLOPE_BINS,
    SLOPE_STEP,
    STRAY,
    TOO_CLOSE,
    TOO_FAR,
    PointCloud,
    ring_of,
    slope_bin,
)
from bas_core.signals import SCAN_COLUMNS, SURVEY_SHAPE


class Feature(IntEnum):
    """The first eight count points, in units of as many as make an obstacle."""

    FLOOR = 0
    BUMP = 1  # less than a step above it
    LOW = 2
    HIGH = 3  # up to the headroom
    OVERHEAD = 4
    BENEATH = 5  # the floor
    STRAYS = 6  # at the height of LOW and HIGH
    THROUGH = 7  # rays that went through where the floor should be, and not on under a floor as reflections do
    BOTTOM = 8  # m above the floor, of LOW and HIGH
    TOP = 9
    READ_LOW = 10  # share of the pixels that hold a reading, of those that pass just above the floor here
    READ_LEVEL = 11  # and of those at the horizon
    RISE = 12  # m from the feet up to the floor
    GAP = 13  # m since the floor was last seen
    RANGE = 14
    SPACING = 15  # cm between points


_SMALLEST, _FEWEST, _MOST = 1.5e-4, 2.0, 6.0  # m² of an obstacle, and the points that this may come to
_KNEE = 0.25  # m
VOID_WITHIN = 2.5  # m; further off, +inf or no reading may only be the end of the camera's range
NOWHERE = 1e6  # the range of an empty cell with no floor before it, or at the rim: that is unknown, and no obstacle
_RIM = 3  # columns that the picture's side, or a band with no readings along it, cuts through as the trunk tilts
_LEAST_READ = 0.1
_DEEPER = 0.1  # m of a low thing that must be in view, or it could pass for the floor
_WATCHED = -0.12  # the slope at which a tall thing is looked for: when it has gone, the floor shows there
_BREAK = 3  # bins of slope in a row without a reading
_MIDDLES = (RING_EDGES[:-1] + RING_EDGES[1:]) / 2


class Survey(NamedTuple):
    cells: Floats  # SURVEY_SHAPE
    ranges: Floats  # (SCAN_COLUMNS, RINGS) of an obstacle, if that cell is the first to hold one
    heights: Floats  # and as in Scan
    clear: Floats  # (SCAN_COLUMNS,) m up to which no gap in the readings could hide an obstacle
    view: Floats  # (SCAN_COLUMNS, 4) as in Scan


def survey(cloud: PointCloud, feet_z: float, headroom: float) -> Survey:
    """`feet_z` is about how far above the camera the feet stand."""
    return Survey(*_survey(*cloud, feet_z, headroom))


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _survey(
    starts: Ints,
    distance: Floats,
    z: Floats,
    kind: Ints,
    pixels: Ints,
    solid_angle: float,
    feet_z: float,
    headroom: float,
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    cells, clear, view = np.zeros(SURVEY_SHAPE, np.float32), np.zeros(SCAN_COLUMNS), np.zeros((SCAN_COLUMNS, 4))
    ranges, heights = np.empty(SURVEY_SHAPE[1:]), np.empty(SURVEY_SHAPE[1:])
    weight = 1 / np.clip(_SMALLEST / (solid_angle * _MIDDLES**2), _FEWEST, _MOST)
    profile, mine, moments = np.empty((4, RINGS + 1)), np.empty((SURVEY_SHAPE[0], RINGS)), np.empty((RINGS + 1, 4))
    right, left = 0, SCAN_COLUMNS - 1
    while right < left and 20 * pixels[right, 1].sum() < pixels[right, 0].sum():
        right += 1
    while right < left and 20 * pixels[left, 1].sum() < pixels[left, 0].sum():
        left -= 1
    for column in range(SCAN_COLUMNS):
        own = starts[column * (RINGS + 1) :]
        follow(own, distance, z, kind, feet_z, profile)
        mine[:], moments[:] = 0.0, 0.0
        _count(own, distance, z, kind, profile, headroom, mine, moments)
        _place(mine, moments, profile, not right + _RIM <= column <= left - _RIM, ranges[column], heights[column])
        clear[column] = _look(pixels[column], profile, mine, view[column])
        for ring in range(RINGS):
            mine[Feature.RISE.value, ring] = profile[LEVEL, ring] - feet_z
            mine[Feature.GAP.value, ring] = _MIDDLES[ring] - profile[FROM, ring]
            mine[Feature.RANGE.value, ring] = _MIDDLES[ring]
            mine[Feature.SPACING.value, ring] = 100 * _MIDDLES[ring] * math.sqrt(solid_angle)
        for feature in range(SURVEY_SHAPE[0]):
            for ring in range(RINGS):
                cells[feature, column, ring] = mine[feature, ring] * (weight[ring] if feature < 8 else 1.0)
    return cells, ranges, heights, clear, view


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _count(
    starts: Ints,
    distance: Floats,
    z: Floats,
    kind: Ints,
    profile: Floats,
    headroom: float,
    cells: Floats,
    moments: Floats,
) -> None:
    """`moments` gets each ring's obstacle points: their number, and their ranges' sum and sum of squares; and the
    range of its furthest floor."""
    for ring in range(RINGS + 1):
        level, step = profile[LEVEL, ring], step_at(RING_EDGES[ring])
        last, last_z, fall = profile[FROM, ring], profile[FROM_Z, ring], profile[FALL, ring]
        bottom, top = headroom, 0.0
        for i in range(np.uint32(starts[ring]), np.uint32(starts[ring + 1])):
            height, away = z[i] - level, distance[i]
            if z[i] < last_z + fall * (away - last) - step and kind[i] != STRAY:
                slope, before = z[i] / away, max(ring - 2, 0)
                if ring < RINGS:
                    cells[Feature.BENEATH.value, ring] += 1
                if slope * profile[FROM, before] > profile[FROM_Z, before] - 0.015 and slope < fall - 0.01:
                    crossing = max((profile[FROM_Z, before] - fall * profile[FROM, before]) / (slope - fall), 0.0)
                    if crossing < (VOID_WITHIN if kind[i] == TOO_FAR else RING_EDGES[-2]):
                        cells[Feature.THROUGH.value, ring_of(crossing)] += 1
            elif ring == RINGS:
                continue
            elif height < step / 2:
                cells[Feature.FLOOR.value, ring] += 1
                moments[ring, 3] = max(moments[ring, 3], away)
            elif height < step:
                cells[Feature.BUMP.value, ring] += 1
            elif height > headroom and kind[i] != TOO_CLOSE:
                cells[Feature.OVERHEAD.value, ring] += 1
            elif kind[i] == STRAY:
                cells[Feature.STRAYS.value, ring] += 1
            else:
                cells[Feature.LOW.value if height < _KNEE else Feature.HIGH.value, ring] += 1
                moments[ring, 0] += 1
                moments[ring, 1] += away
                moments[ring, 2] += away * away
                bottom, top = min(bottom, height), max(top, height)
        if moments[ring, 0]:
            cells[Feature.BOTTOM.value, ring], cells[Feature.TOP.value, ring] = bottom, top


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _place(cells: Floats, moments: Floats, profile: Floats, at_rim: bool, ranges: Floats, heights: Floats) -> None:
    """The nearest of many noisy points would be too near, so a range is a little short of their mean."""
    floor_end = 0.0
    for ring in range(RINGS):
        level, floor_end = profile[LEVEL, ring], max(floor_end, moments[ring, 3])
        at = ring
        if moments[ring, 0] == 0:  # the network may be a ring off
            at = ring + 1 if moments[ring + 1, 0] > 0 else max(ring - 1, 0)
        count, total, squares = moments[at, 0], moments[at, 1], moments[at, 2]
        if count == 0 or (
            at > ring and cells[Feature.THROUGH.value, ring] > 0
        ):  # a drop, or something that gives no depth
            ranges[ring] = floor_end if floor_end > _MIDDLES[max(ring - 2, 0)] else RING_EDGES[ring]
            heights[ring] = level - _DEEPER / 2
            if (floor_end == 0 or at_rim) and cells[Feature.THROUGH.value, ring : ring + 2].sum() == 0:
                ranges[ring] = NOWHERE
            continue
        bottom, top = cells[Feature.BOTTOM.value, at], cells[Feature.TOP.value, at]
        for further in range(at + 1, min(at + 3, RINGS)):
            more = moments[further, 0]
            if more:
                top = max(top, cells[Feature.TOP.value, further])
                if more > count and moments[further, 1] / more - total / count < 0.03 + 0.025 * _MIDDLES[at] ** 2:
                    count, total, squares = count + more, total + moments[further, 1], squares + moments[further, 2]
        mean = total / count
        ranges[ring] = mean - 0.6 * math.sqrt(max(squares / count - mean * mean, 0.0))
        lowest = bottom if bottom > _KNEE else 0.0
        heights[ring] = max(min(level + top - _DEEPER, _WATCHED * min(mean, 1.0)), level + lowest)


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _look(pixels: Ints, profile: Floats, cells: Floats, view: Floats) -> float:
    """Fills in what the gaps in the readings say, and returns how far the column is free of them."""
    all_looked, all_read, all_answered = np.empty((3, SLOPE_BINS), np.int32)
    lowest, highest, looked, read, answered = SLOPE_BINS, -1, 0, 0, 0
    for slope in range(SLOPE_BINS):
        answers = pixels[1, slope] + pixels[2, slope]
        if pixels[0, slope] + answers:
            lowest, highest = min(lowest, slope), slope
        looked, read, answered = looked + pixels[0, slope] + answers, read + pixels[1, slope], answered + answers
        all_looked[slope], all_read[slope], all_answered[slope] = looked, read, answered
    view[0], view[1] = LOWEST_SLOPE + SLOPE_STEP * (lowest + 1), LOWEST_SLOPE + SLOPE_STEP * highest
    view[2], view[3] = _read_up_to(all_answered, -1), _read_up_to(all_answered, 1)
    clear, hidden = 0.0, False
    cells[Feature.READ_LEVEL.value] = _share(all_looked, all_read, -0.03, 0.05)
    for ring in range(RINGS):
        level, middle = profile[LEVEL, ring], _MIDDLES[ring]
        share = _share(all_looked, all_read, (level + 0.02) / middle, (level + _KNEE) / middle)
        cells[Feature.READ_LOW.value, ring] = share
        if cells[Feature.FLOOR.value, ring] or share > _LEAST_READ:
            clear = clear if hidden else RING_EDGES[ring + 1]
        elif share >= 0 and middle > 0.4:  # nearer, the legs may be in the way
            hidden = True
    return clear


@numba.njit(cache=True)
def _read_up_to(all_read: Ints, way: int) -> float:
    """The slope at which the readings break off, going down or up from _WATCHED."""
    slope = slope_bin(_WATCHED)
    while _BREAK <= slope < SLOPE_BINS - _BREAK and all_read[slope + way * _BREAK] != all_read[slope]:
        slope += way
    return LOWEST_SLOPE + SLOPE_STEP * (slope + 1 - way)


@numba.njit(cache=True, fastmath=True, inline="always")
def _share(all_looked: Ints, all_read: Ints, low: float, high: float) -> float:
    """Of the pixels between two slopes, those that hold a reading; -1 if there are none."""
    start, end = max(slope_bin(low) - 1, 0), slope_bin(high)
    looked = all_looked[end] - all_looked[start]
    return (all_read[end] - all_read[start]) / looked if looked else -1.0
