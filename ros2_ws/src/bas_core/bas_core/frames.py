"""Rotations and planar poses, batched. Quaternions are (w, x, y, z); a planar pose is (x, y, yaw)."""

import numpy as np

from bas_core.arrays import Floats


def wrap(angle: Floats) -> Floats:
    """The same angle, between -pi and pi."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def multiply(a: Floats, b: Floats) -> Floats:
    """(..., 4) the rotation b followed by a."""
    aw, ax, ay, az = (a[..., i] for i in range(4))
    bw, bx, by, bz = (b[..., i] for i in range(4))
    return np.stack(
        [
            aw * bw - ax * bx - ay * by - az * bz,
            aw * bx + ax * bw + ay * bz - az * by,
            aw * by - ax * bz + ay * bw + az * bx,
            aw * bz + ax * by - ay * bx + az * bw,
        ],
        axis=-1,
    )


def matrix(quat: Floats) -> Floats:
    """(..., 3, 3) takes vectors from the body's frame to the world's."""
    w, x, y, z = (quat[..., i] for i in range(4))
    rows = [
        [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
        [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
        [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
    ]
    return 2 * np.stack([cell for row in rows for cell in row], axis=-1).reshape(*quat.shape[:-1], 3, 3)


def to_world(quat: Floats, vector: Floats) -> Floats:
    """(..., 3) a vector of the body's frame in the world's."""
    return np.einsum("...ij,...j->...i", matrix(quat), vector)


def to_body(quat: Floats, vector: Floats) -> Floats:
    """(..., 3) a vector of the world's frame in the body's."""
    return np.einsum("...ji,...j->...i", matrix(quat), vector)


def gravity_in_body(quat: Floats) -> Floats:
    """(..., 3) the unit vector that points down."""
    w, x, y, z = (quat[..., i] for i in range(4))
    return 2 * np.stack([w * y - x * z, -w * x - y * z, x * x + y * y - 0.5], axis=-1)


def yaw_of(quat: Floats) -> Floats:
    """(...) the direction in which the nose points."""
    w, x, y, z = (quat[..., i] for i in range(4))
    return np.arctan2(2 * (x * y + w * z), 1 - 2 * (y * y + z * z))


def from_rotation_vector(vector: Floats) -> Floats:
    """(..., 4) the rotation about `vector` by its length."""
    half = np.linalg.norm(vector, axis=-1, keepdims=True) / 2
    return np.concatenate([np.cos(half), vector * np.sinc(half / np.pi) / 2], axis=-1)


def from_yaw(yaw: Floats) -> Floats:
    """(..., 4) a rotation about z."""
    return from_rotation_vector(np.asarray(yaw)[..., None] * np.array([0.0, 0.0, 1.0]))


def turn(xy: Floats, angle: Floats) -> Floats:
    """(..., 2) planar vectors turned anticlockwise."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.stack([cos * xy[..., 0] - sin * xy[..., 1], sin * xy[..., 0] + cos * xy[..., 1]], axis=-1)


def seen_from(pose: Floats, xy: Floats) -> Floats:
    """(..., 2) points in the frame of a planar pose."""
    return turn(xy - pose[..., :2], -pose[..., 2])


def placed_at(pose: Floats, xy: Floats) -> Floats:
    """(..., 2) the inverse of `seen_from`."""
    return pose[..., :2] + turn(xy, pose[..., 2])


def planar(position: Floats, quat: Floats) -> Floats:
    """(N, 3) the planar pose under a position and an orientation."""
    return np.column_stack([position[:, :2], yaw_of(quat)])


def relative(frame: Floats, pose: Floats) -> Floats:
    """(N, 3) planar poses in the frame of others. A yaw of NaN stays NaN."""
    return np.column_stack([seen_from(frame, pose[:, :2]), wrap(pose[:, 2] - frame[:, 2])])


def compose(frame: Floats, pose: Floats) -> Floats:
    """(N, 3) the inverse of `relative`."""
    return np.column_stack([placed_at(frame, pose[:, :2]), wrap(frame[:, 2] + pose[:, 2])])
