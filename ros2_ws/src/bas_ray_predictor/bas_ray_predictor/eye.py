"""The camera as the node knows it: takes its messages, and gives scans or says what is wrong."""

import zlib
from collections.abc import Callable

import numpy as np
from builtin_interfaces.msg import Time
from sensor_msgs.msg import CameraInfo, Image

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.camera import Camera
from bas_core.depth import RayPredictor, why_blind
from bas_core.faults import Level
from bas_core.freshness import Freshness
from bas_core.signals import Scan
from bas_core.trail import Trail
from bas_ray_predictor.images import UnusableFrameError, camera_of, decode
from bas_ray_predictor.mounting import Mounting
from bas_ros import unpack


class Eye:
    def __init__(self, predictor: RayPredictor, mounting: Mounting, trail: Trail) -> None:
        self._predictor, self._mounting, self._trail = predictor, mounting, trail
        self.info: CameraInfo | None = None
        self.stamp = Time()  # of the newest frame that was used
        self.freshness = Freshness(
            "no depth image has come", "the depth images stopped", "the camera repeats one picture as the robot moves"
        )
        self._doubt: str | None = None  # since the last report
        # Run the compiled loops once now, so that no tick waits for the compiler.
        for kind in (np.uint16, np.float32):
            self.blank = predictor.scan(
                np.zeros((4, 4), kind), Camera.centred(4, 4, 1.0), np.zeros(2), frames.from_yaw(np.zeros(()))
            )

    def take(self, image: Image, pose: Floats, now: float, nose_to_nose: Callable[[], bool]) -> Scan | None:
        """The frame's scan, in odom. `pose` is the robot's now; `bas_core.depth` explains `nose_to_nose`."""
        try:
            depth, scan = self._scan(image)
            if why := why_blind(depth, scan):
                if not nose_to_nose():
                    raise UnusableFrameError(why)
                self._doubt = f"an obstacle is too near for it to measure: {why}"
        except UnusableFrameError as error:
            self._doubt = f"the last depth image was dropped: {error}"
            self.freshness.reject(self._doubt)
            return None
        if not self.freshness.take(
            unpack.seconds(image.header.stamp) if why else zlib.crc32(depth[::5, ::7].tobytes()), pose, now
        ):
            return None
        self.stamp = image.header.stamp
        return scan

    def health(self, now: Time) -> tuple[Level, str]:
        """Unless it is stale."""
        doubt, self._doubt = self._doubt, None
        if self.freshness.repeating:
            return Level.ERROR, "it repeats one picture exactly, as no live camera does; restart its driver"
        if doubt:
            return Level.WARNING, doubt
        age_ms = 1000 * (unpack.seconds(now) - unpack.seconds(self.stamp))
        level = Level.WARNING if self._mounting.assumed else Level.OK
        return level, f"the newest picture is {age_ms:.0f} ms old; the camera is {self._mounting}"

    def _scan(self, image: Image) -> tuple[np.ndarray, Scan]:
        depth = decode(image)
        camera = camera_of(image, self.info, self._mounting.of(image.header.frame_id))
        if why := camera.why_unfit:
            raise UnusableFrameError(f"the camera is {self._mounting}, so {why}")
        taken_at = unpack.seconds(image.header.stamp)
        if (pose := self._trail.at(taken_at)) is None:
            raise UnusableFrameError(self._trail.why_not(taken_at))
        return depth, self._predictor.scan(depth, camera, *pose)
