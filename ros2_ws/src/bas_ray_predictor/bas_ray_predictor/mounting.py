"""Where the camera sits: by the parameters if any is set, else by tf, else on the nose."""

import math

import numpy as np

from bas_core import go1
from bas_core.camera import Mount
from bas_ray_predictor.images import UnusableFrameError
from bas_ros.node import BASE, BasNode
from bas_ros.transforms import Transforms

_FURTHEST = 1.0  # m from the middle of the trunk
_ANGLES = {
    "roll": "rad that its left side is raised; pi if it hangs upside down",
    "pitch": "rad that it looks down",
    "yaw": "rad that it looks to the left",
}


class Mounting:
    def __init__(self, node: BasNode) -> None:
        position = tuple(
            node.parameter(f"camera_{axis}", default, "m from the middle of the trunk", (-_FURTHEST, _FURTHEST))
            for axis, default in zip("xyz", go1.CAMERA_POSITION, strict=True)
        )
        angles = [node.parameter(f"camera_{name}", 0.0, text, (-3.2, 3.2)) for name, text in _ANGLES.items()]
        self._mount = Mount.at(position, *angles)
        self._frame: str | None = None
        self._source, self.assumed, self._transforms = "the parameters", False, None
        if not any(node.was_given(f"camera_{name}") for name in (*"xyz", *_ANGLES)):
            # A driver outside our namespace writes its links to the common topic.
            outside = not node.resolve_topic_name("depth/image").startswith(node.get_namespace().rstrip("/") + "/")
            self._transforms = Transforms(node, ["tf_static"] + ["/tf_static"] * outside)

    def of(self, frame: str) -> Mount:
        """`frame` is the image's."""
        if self._transforms and (self._transforms.refresh() or frame != self._frame):
            pose = self._transforms.express(frame.lstrip("/"), BASE, np.zeros(3), np.array([1.0, 0.0, 0.0, 0.0]))
            self._mount, self._frame = Mount.of_optical_frame(*pose) if pose else Mount(), frame
            self._source, self.assumed = f"tf's {frame!r:.60}", not pose
            if self.assumed:
                self._source = f"assumption: link {frame!r:.60} to {BASE} in tf_static, or set camera_x and the rest"
        if not (math.hypot(*self._mount.position) < 2 * _FURTHEST and math.isfinite(sum(self._mount.quat))):
            raise UnusableFrameError(f"by {self._source} the camera is not on the robot")
        return self._mount

    def __str__(self) -> str:
        return f"{self._mount}, by {self._source}"
