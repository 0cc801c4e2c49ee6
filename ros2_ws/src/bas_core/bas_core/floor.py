"""Follows the floor outwards through one column of a point cloud."""

import numba

from bas_core.arrays import Floats, Ints, f32, u32
from bas_core.point_cloud import RING_EDGES, RINGS, SOUND

LEVEL, FROM, FROM_Z, FALL = range(4)  # the rows of a profile
_STEEPEST = 0.27  # rise over run: 12 degrees, and the errors of the IMU and the mount
_FEET_BEHIND, _FEET_SLACK = 0.1, 0.06  # m behind the camera that the floor starts, and how unsure its height is there
_SLACK = 0.035  # m that a point of the floor may be off
_SOON = 1.8  # m by which even a floor that falls away comes into view
_BASELINE = 0.5  # m over which the floor's slope is measured


@numba.njit(cache=True, inline="always")
def step_at(distance: float) -> float:
    """m above or below the floor from which something matters. It grows with the camera's noise."""
    return 0.075 + 0.005 * distance * distance


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def follow(starts: Ints, distance: Floats, z: Floats, kind: Ints, feet_z: float, profile: Floats) -> None:
    """Fill the (4, RINGS + 1) `profile` from the column's `starts`.

    LEVEL is the floor's height in each ring. FROM and FROM_Z are the last point of it that was seen up to there,
    and FALL is how steeply it went down then.
    """
    last, last_z, slope, seen = -_FEET_BEHIND, feet_z, 0.0, False
    back, back_ring, back_z = last, 0, last_z
    ceiling = feet_z + _FEET_SLACK + _STEEPEST * _FEET_BEHIND  # plus _STEEPEST * distance: no floor gets above it
    for ring in range(RINGS):
        middle = (RING_EDGES[ring] + RING_EDGES[ring + 1]) / 2
        level, step = last_z + slope * (middle - last), step_at(middle)
        # Until the floor has been seen its slope is unknown. After that, it must not fall at a stroke.
        bottom = last_z - step + (min(slope, 0.0) * (middle - last) if seen else -_STEEPEST * min(middle - last, _SOON))
        lowest = _lowest(z, kind, starts[ring], starts[ring + 1], bottom)
        if lowest < ceiling + _STEEPEST * middle:
            count, total, total_z, risen, sunk = 0, 0.0, 0.0, 0, 0
            for i in range(u32(starts[ring]), u32(starts[ring + 1])):
                flat = (kind[i] == SOUND) & (lowest <= z[i]) & (z[i] < lowest + _SLACK)
                count, total, total_z = count + flat, total + flat * distance[i], total_z + flat * z[i]
                risen += (kind[i] == SOUND) & (lowest + 0.7 * step < z[i]) & (z[i] < lowest + 0.25)
                sunk += (kind[i] == SOUND) & (lowest - 2 * step < z[i]) & (z[i] < lowest)
            # It may be part of a face: one that goes on downwards, or whose foot is hidden or in the next rings.
            floor = sunk < count / 2
            if floor and lowest > level + _SLACK:
                further = _lowest(z, kind, starts[ring + 1], starts[min(ring + 3, RINGS)], bottom)
                floor = risen < 2 and further > lowest - _SLACK
                if floor and not seen and lowest > level + 2 * step:  # or a table top, with rays passing under it
                    floor = (
                        _passing_under(distance, z, kind, starts[ring + 1], starts[RINGS], total_z / total) < count / 2
                    )
            if floor:
                if not seen:
                    run = (RING_EDGES[1 : ring + 1] - last) / (total / count - last)
                    profile[LEVEL, :ring] = last_z + run * (total_z / count - last_z)
                last, last_z, seen = total / count, total_z / count, True
                while back_ring < ring and profile[FROM, back_ring] < last - _BASELINE:
                    back, back_z, back_ring = profile[FROM, back_ring], profile[FROM_Z, back_ring], back_ring + 1
                slope = min(max((last_z - back_z) / max(last - back, _BASELINE), -_STEEPEST), _STEEPEST)
                level, ceiling = last_z, min(ceiling, last_z + 2 * _SLACK - _STEEPEST * last)
        profile[LEVEL, ring], profile[FROM, ring], profile[FROM_Z, ring] = level, last, last_z
        profile[FALL, ring] = min(slope, 0.0)
    profile[:, RINGS] = profile[:, RINGS - 1]


@numba.njit(cache=True, fastmath=True, inline="always")
def _lowest(z: Floats, kind: Ints, start: int, end: int, bottom: float) -> float:
    lowest = f32(1e6)
    for i in range(u32(start), u32(end)):
        lowest = min(lowest, z[i] if (kind[i] == SOUND) & (z[i] > bottom) else f32(1e6))
    return lowest


@numba.njit(cache=True, fastmath=True)
def _passing_under(distance: Floats, z: Floats, kind: Ints, start: int, end: int, slope: float) -> int:
    count = 0
    for i in range(u32(start), u32(end)):
        count += (kind[i] == SOUND) & (z[i] < (slope - 0.03) * distance[i])
    return count
