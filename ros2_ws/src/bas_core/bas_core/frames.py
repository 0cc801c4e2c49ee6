"""Rotations and planar poses, batched. Quaternions are (w, x, y, z); a planar pose is (x, y, yaw)."""

import math
from typing import Any

import numpy as np

from bas_core.arrays import Floats

# One coordinate of a batch. Of a single robot it is a plain float, on which the same formula is ten times faster.
_Part = Any


def wrap(angle: Floats) -> Floats:
    """The same angle, between -pi and pi."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def multiply(a: Floats, b: Floats) -> Floats:
    """(..., 4) the rotation b followed by a."""
    (aw, ax, ay, az), (bw, bx, by, bz) = _parts(a), _parts(b)
    return _join(
        max(a.ndim, b.ndim),
        aw * bw - ax * bx - ay * by - az * bz,
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
    )


def matrix(quat: Floats) -> Floats:
    """(..., 3, 3) takes vectors from the body's frame to the world's."""
    w, x, y, z = _parts(quat)
    cells = (
        *(0.5 - y * y - z * z, x * y - w * z, x * z + w * y),
        *(x * y + w * z, 0.5 - x * x - z * z, y * z - w * x),
        *(x * z - w * y, y * z + w * x, 0.5 - x * x - y * y),
    )
    return 2 * _join(quat.ndim, *cells).reshape(*quat.shape[:-1], 3, 3)


def to_world(quat: Floats, vector: Floats) -> Floats:
    """(..., 3) a vector of the body's frame in the world's."""
    return _rotate(quat, vector, 1.0)


def to_body(quat: Floats, vector: Floats) -> Floats:
    """(..., 3) a vector of the world's frame in the body's."""
    return _rotate(quat, vector, -1.0)


def gravity_in_body(quat: Floats) -> Floats:
    """(..., 3) the unit vector that points down."""
    w, x, y, z = _parts(quat)
    return _join(quat.ndim, 2 * (w * y - x * z), -2 * (w * x + y * z), 2 * (x * x + y * y) - 1)


def yaw_of(quat: Floats) -> Floats:
    """(...) the direction in which the nose points."""
    return np.reshape(_yaw(quat), quat.shape[:-1])


def from_rotation_vector(vector: Floats) -> Floats:
    """(..., 4) the rotation about `vector` by its length."""
    x, y, z = _parts(vector)
    angle = (x * x + y * y + z * z + 1e-30) ** 0.5
    cos, sin = _cos_sin(angle / 2)
    return _join(vector.ndim, cos, x * sin / angle, y * sin / angle, z * sin / angle)


def from_yaw(yaw: Floats) -> Floats:
    """(..., 4) a rotation about z."""
    cos, sin = _cos_sin(_plain(yaw) / 2)
    return _join(yaw.ndim + 1, cos, 0 * cos, 0 * cos, sin)


def turn(xy: Floats, angle: Floats) -> Floats:
    """(..., 2) planar vectors turned anticlockwise."""
    x, y = _parts(xy)
    return _join(max(xy.ndim, angle.ndim + 1), *_turn(x, y, _plain(angle)))


def seen_from(pose: Floats, xy: Floats) -> Floats:
    """(..., 2) points in the frame of a planar pose."""
    (x0, y0, yaw), (x, y) = _parts(pose), _parts(xy)
    return _join(max(pose.ndim, xy.ndim), *_turn(x - x0, y - y0, -yaw))


def placed_at(pose: Floats, xy: Floats) -> Floats:
    """(..., 2) the inverse of `seen_from`."""
    (x0, y0, yaw), (x, y) = _parts(pose), _parts(xy)
    x, y = _turn(x, y, yaw)
    return _join(max(pose.ndim, xy.ndim), x0 + x, y0 + y)


def planar(position: Floats, quat: Floats) -> Floats:
    """(N, 3) the planar pose under a position and an orientation."""
    return _join(2, *_parts(position)[:2], _yaw(quat))


def relative(frame: Floats, pose: Floats) -> Floats:
    """(N, 3) planar poses in the frame of others. A yaw of NaN stays NaN."""
    (x0, y0, yaw0), (x, y, yaw) = _parts(frame), _parts(pose)
    return _join(2, *_turn(x - x0, y - y0, -yaw0), wrap(yaw - yaw0))


def compose(frame: Floats, pose: Floats) -> Floats:
    """(N, 3) the inverse of `relative`."""
    (x0, y0, yaw0), (x, y, yaw) = _parts(frame), _parts(pose)
    x, y = _turn(x, y, yaw0)
    return _join(2, x0 + x, y0 + y, wrap(yaw0 + yaw))


def _rotate(quat: Floats, vector: Floats, way: float) -> Floats:
    (w, x, y, z), (a, b, c) = _parts(quat), _parts(vector)
    w, u, v, t = way * w, 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    turned = a + w * u + y * t - z * v, b + w * v + z * u - x * t, c + w * t + x * v - y * u
    return _join(max(quat.ndim, vector.ndim), *turned)


def _yaw(quat: Floats) -> _Part:
    w, x, y, z = _parts(quat)
    return (math.atan2 if type(w) is float else np.arctan2)(2 * (x * y + w * z), 1 - 2 * (y * y + z * z))


def _turn(x: _Part, y: _Part, angle: _Part) -> tuple[_Part, _Part]:
    cos, sin = _cos_sin(angle)
    return cos * x - sin * y, sin * x + cos * y


def _cos_sin(angle: _Part) -> tuple[_Part, _Part]:
    functions = math if type(angle) is float and math.isfinite(angle) else np
    return functions.cos(angle), functions.sin(angle)


def _plain(values: Floats) -> _Part:
    return float(values.item()) if values.size == 1 else values


def _parts(vectors: Floats) -> list[_Part]:
    width = vectors.shape[-1]
    return vectors.ravel().tolist() if vectors.size == width else [vectors[..., i] for i in range(width)]


def _join(axes: int, *parts: _Part) -> Floats:
    if not isinstance(parts[0], np.ndarray):
        return np.array(parts, float, ndmin=axes)
    joined = np.empty((*(1,) * (axes - 1 - parts[0].ndim), *parts[0].shape, len(parts)))
    for i, part in enumerate(parts):
        joined[..., i] = part
    return joined
