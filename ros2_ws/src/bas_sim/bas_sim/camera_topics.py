"""The simulated depth camera, as a driver publishes it."""

import math
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import Transform, TransformStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from bas_core.camera import Camera, Mount
from bas_core.errors import BadInputError, unknown
from bas_ros import messages
from bas_ros.node import BASE, LATEST, BasNode
from bas_sim.arena import Arena
from bas_sim.depth_camera import IMAGE_SIZE, DepthCamera, Stereo
from bas_sim.faults import Faults


@dataclass(frozen=True)
class _Model:
    camera: Camera
    stereo: Stereo
    rate_hz: float
    frame: str


_MODELS = {
    "generic": _Model(Camera.centred(*IMAGE_SIZE, math.radians(87)), Stereo(), 30.0, "camera_optical"),
    "zed": _Model(
        Camera.centred(640, 360, math.radians(85), Mount.at((0.25, 0.03, 0.12))),
        Stereo(near=0.1, baseline=0.063, glare=0.3),
        15.0,
        "zed_left_camera_frame_optical",
    ),
    "realsense": _Model(
        Camera.centred(848, 480, math.radians(87), Mount.at((0.28, 0.02, 0.08), pitch=math.radians(10))),
        Stereo(near=0.2, glare=0.3, millimetres=True),
        30.0,
        "camera_depth_optical_frame",
    ),
}


class CameraTopics:
    def __init__(self, node: BasNode, arena: Arena, faults: Faults) -> None:
        self._node, self._robots, self._faults = node, arena.robots, faults
        if (name := node.parameter("camera", "generic", f"Which one it plays: {', '.join(_MODELS)}")) not in _MODELS:
            raise BadInputError(unknown("camera", name, _MODELS))
        self._model = model = _MODELS[name]
        self.sensor = DepthCamera(model.camera, model.stereo, arena.obstacles[0])
        self._due_s, self._depth = 0.0, np.zeros(0)
        self.images = node.create_publisher(Image, "depth/image", qos_profile_sensor_data)
        self.infos = node.create_publisher(CameraInfo, "depth/camera_info", qos_profile_sensor_data)
        mount = model.camera.mount
        translation, rotation = np.array(mount.position), mount.optical_quat
        link = Transform(
            translation=messages.vector_message(translation), rotation=messages.quaternion_message(rotation)
        )
        self._static = node.create_publisher(TFMessage, "tf_static", LATEST)
        stamped = TransformStamped(header=Header(frame_id=BASE), child_frame_id=model.frame, transform=link)
        self._static.publish(TFMessage(transforms=[stamped]))

    def update(self, time_s: float) -> None:
        if time_s < self._due_s:
            return
        self._due_s += 1 / self._model.rate_hz
        robots, camera, stamp = self._robots, self.sensor.camera, self._node.stamp()
        if not (self._depth.size and "frozen-camera" in self._faults):
            self._depth = self.sensor.picture(robots.position[0], robots.quat[0], robots.rng)
            if "blank-camera" in self._faults:
                self._depth[:] = 0 if self.sensor.stereo.millimetres else np.nan
        if "no-camera" in self._faults:
            return
        info, image = as_messages(self._depth, camera, Header(stamp=stamp, frame_id=self._model.frame))
        self.infos.publish(info)
        self.images.publish(image)


def as_messages(depth: np.ndarray, camera: Camera, header: Header) -> tuple[CameraInfo, Image]:
    shape = {"header": header, "width": camera.width, "height": camera.height}
    image = Image(**shape, encoding="32FC1" if depth.dtype.kind == "f" else "16UC1", step=depth.strides[0])
    image.data.frombytes(depth.tobytes())
    return CameraInfo(**shape, k=[camera.fx, 0.0, camera.cx, 0.0, camera.fy, camera.cy, 0.0, 0.0, 1.0]), image
