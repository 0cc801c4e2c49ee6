"""The rays drawn over their depth image."""

import numpy as np
from PIL import Image, ImageDraw

from bas_core import go1
from bas_core.arrays import Floats
from bas_core.camera import Camera
from bas_core.point_cloud import REACH

_WIDTH = 960
_NO_READING, _CLEAR, _OBSTACLE, _HORIZON = (40, 30, 70), (40, 200, 90), (255, 50, 40), (60, 160, 255)
_POST = 0.3  # m; the height of an obstacle's mark
_RAYS_A_LABEL = 3


def overlay(depth: np.ndarray, camera: Camera, angles: Floats, ranges: Floats, hits: np.ndarray) -> Image.Image:
    """Each ray lies on a level floor, and ends in a post if it hit something. `ranges` is NaN where unknown.

    With the right height and pitch, the posts stand at the obstacles' feet and the blue line is the horizon.
    """
    metres = depth if depth.dtype.kind == "f" else depth / 1000
    read = np.abs(metres) > 0
    grey = 235 - 190 * np.sqrt(np.clip(np.where(read, metres, 0) / (1.5 * REACH), 0, 1))
    scale = _WIDTH / camera.width
    picture = Image.fromarray(np.where(read[..., None], grey[..., None], _NO_READING).astype(np.uint8))
    picture = picture.resize((_WIDTH, max(round(scale * camera.height), 1)), Image.Resampling.NEAREST)
    draw, height = ImageDraw.Draw(picture), go1.TRUNK_HEIGHT + camera.mount.position[2]

    def pixel(angle: float, distance: float, above: float = 0.0) -> tuple[float, float]:
        ahead, left, up = (
            np.array([distance * np.cos(angle), distance * np.sin(angle), above - height]) @ camera.mount.axes
        )
        u, v = camera.cx - camera.fx * left / max(ahead, 1e-2), camera.cy - camera.fy * up / max(ahead, 1e-2)
        return scale * (u + 0.5), scale * (v + 0.5)

    draw.line([pixel(angle, 1e4) for angle in angles[[0, -1]]], _HORIZON)
    unlabelled = 0
    for index in np.flatnonzero(~np.isnan(ranges)).tolist():
        angle, distance = angles[index], ranges[index]
        draw.line([pixel(angle, min(distance, 0.3)), pixel(angle, distance)], _CLEAR)
        if hits[index]:
            draw.line([pixel(angle, distance), top := pixel(angle, distance, _POST)], _OBSTACLE, 3)
            if index >= unlabelled:
                unlabelled = index + _RAYS_A_LABEL
                draw.text(
                    top, f"{distance:.2f}", "white", anchor="mb", font_size=14, stroke_width=2, stroke_fill="black"
                )
    return picture
