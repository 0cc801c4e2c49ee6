"""The shortest way round known obstacles, on a grid. Where nothing is known, the way is taken to be free."""

import heapq
import math

import numba
import numpy as np

from bas_core.arrays import Floats

_CELL, _CELLS = 0.125, 128
_AHEAD = 2.0  # m toward the goal by which the grid's middle is moved, at most
_TOO_NARROW, _TIGHT, _ROOMY = 0.24, 0.3, 0.8  # m from the middle of the trunk to an obstacle
_CROWDING, _SQUEEZING = 2.5, 4.0  # what a metre costs more at the first of those, and more again below the second
_THERE = 0.4  # m from the goal
_TURNING, _TURNING_WITHIN = 0.8, 1.0  # what a metre straight backwards costs more, within so many m of the robot
_IN_SIGHT = 0.33  # m of room along a straight line to a waypoint
_LEAST_LEAD, _MOST_LEAD = 0.6, 4.0  # m to a waypoint
_NARROW, _SOON = 0.55, 1.6  # m of room, and m along the way
_STEPS = np.array([(di, dj) for di in range(-2, 3) for dj in range(-2, 3) if math.gcd(di, dj) == 1])
_LENGTHS = np.linalg.norm(_STEPS, axis=1)


@numba.njit(cache=True)
def route(points: Floats, pose: Floats, goal: Floats) -> tuple[Floats, float, bool, float]:
    """`points` are (P, 2) obstacles. Returns a (2,) waypoint, the length of the whole way, whether it leads to the
    goal, and the rad by which the robot must yet turn to fit through a narrow place just ahead.

    A way that does not, ends where the robot can stand nearest to the goal.
    """
    offset = goal - pose[:2]
    middle = pose[:2] + offset * min(0.5, _AHEAD / max(math.hypot(offset[0], offset[1]), 1e-9))
    corner = (np.floor(middle / _CELL) - _CELLS // 2) * _CELL
    room = _room((points - corner) / _CELL)
    start, target = (pose[:2] - corner) / _CELL, (goal - corner) / _CELL
    path, found = _search(room, start, pose[2], target)
    lead, length, at, askew = path[0], 0.0, start, 0.0
    for step in range(1, len(path)):
        length += math.hypot(path[step, 0] - at[0], path[step, 1] - at[1]) * _CELL
        at = path[step]
        if length < _LEAST_LEAD or (length < _MOST_LEAD and _in_sight(room, start, at)):
            lead = at
        if length < _SOON and room[int(at[0]), int(at[1])] < _NARROW:
            dx, dy = path[min(step + 2, len(path) - 1)] - path[max(step - 1, 0)]
            askew = max(askew, abs((math.atan2(dy, dx) - pose[2] + math.pi) % (2 * math.pi) - math.pi))
    rest = math.hypot(target[0] - at[0], target[1] - at[1]) * _CELL
    return corner + lead * _CELL, length + rest, found, askew


@numba.njit(cache=True, fastmath=True)
def _room(points: Floats) -> Floats:
    """m from each cell to the nearest of the points, which are in cells; _ROOMY at most."""
    reach = _ROOMY / _CELL
    squares = np.full((_CELLS, _CELLS), reach * reach, np.float32)
    for x, y in points:
        if -reach < x < _CELLS + reach and -reach < y < _CELLS + reach:
            for i in range(max(math.ceil(x - reach), 0), min(int(x + reach) + 1, _CELLS)):
                for j in range(max(math.ceil(y - reach), 0), min(int(y + reach) + 1, _CELLS)):
                    squares[i, j] = min(squares[i, j], (i - x) ** 2 + (j - y) ** 2)
    return np.sqrt(squares) * np.float32(_CELL)


@numba.njit(cache=True, fastmath=True)
def _search(room: Floats, start: Floats, yaw: float, target: Floats) -> tuple[Floats, bool]:
    """A*, in cells. A target beyond the grid is reached by leaving it."""
    cost, parent = np.full(room.shape, np.float32(1e9)), np.full(room.shape, -1, np.int32)
    done, beyond = np.zeros(room.shape, np.bool_), not (target.min() > 2 and target.max() < _CELLS - 3)
    i, j = round(start[0]), round(start[1])
    cost[i, j], queue, cos, sin = 0.0, [(0.0, i * _CELLS + j)], math.cos(yaw), math.sin(yaw)
    end, nearest, found = i * _CELLS + j, 1e9, False
    while queue and not found:
        cell = heapq.heappop(queue)[1]
        i, j = divmod(cell, _CELLS)
        if done[i, j]:
            continue
        done[i, j], left = True, math.sqrt((target[0] - i) ** 2 + (target[1] - j) ** 2)
        at_the_rim = min(i, j) < 2 or max(i, j) > _CELLS - 3
        found = left * _CELL < _THERE or (beyond and at_the_rim)
        if found or (room[i, j] > 0.99 * _ROOMY and left + 0.2 * cost[i, j] < nearest):
            end, nearest = cell, left + 0.2 * cost[i, j]
        if at_the_rim:
            continue
        turning = _TURNING / 2 * ((i - start[0]) ** 2 + (j - start[1]) ** 2 < (_TURNING_WITHIN / _CELL) ** 2)
        for step in range(len(_STEPS)):
            di, dj = _STEPS[step, 0], _STEPS[step, 1]
            space, length = room[i + di, j + dj], _LENGTHS[step]
            # A robot that is already too near may move away, by steps too short to pass through a wall.
            if done[i + di, j + dj] or (min(space, room[i, j]) < _TOO_NARROW and (space <= room[i, j] or length > 1)):
                continue
            crowding = _CROWDING * ((_ROOMY - space) / (_ROOMY - _TOO_NARROW)) ** 2 + _SQUEEZING * (space < _TIGHT)
            total = cost[i, j] + length * (1 + crowding + turning) - turning * (cos * di + sin * dj)
            if total < cost[i + di, j + dj]:
                cost[i + di, j + dj], parent[i + di, j + dj] = total, cell
                guess = math.sqrt((target[0] - i - di) ** 2 + (target[1] - j - dj) ** 2)
                heapq.heappush(queue, (total + guess, cell + di * _CELLS + dj))
    cells = [end]
    while parent.flat[cells[-1]] >= 0:
        cells.append(np.int64(parent.flat[cells[-1]]))
    backwards = np.array(cells)[::-1]
    return np.column_stack((backwards // _CELLS, backwards % _CELLS)).astype(np.float64), found


@numba.njit(cache=True, fastmath=True)
def _in_sight(room: Floats, start: Floats, end: Floats) -> bool:
    count = int(math.hypot(end[0] - start[0], end[1] - start[1])) + 1
    for step in range(3, count):
        i, j = start[0] + (end[0] - start[0]) * step / count, start[1] + (end[1] - start[1]) * step / count
        if room[round(i), round(j)] < _IN_SIGHT:
            return False
    return True
