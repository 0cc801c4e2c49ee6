"""The time from a camera driver's message to a scan, beside a ResNet-18's bare forward pass."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from std_msgs.msg import Header

from bas_core.bundle import Bundle, session
from bas_core.camera import Camera, Mount
from bas_core.depth import RayPredictor, why_blind
from bas_ray_predictor.images import camera_of, decode
from bas_sim import episodes
from bas_sim.camera_topics import as_messages
from bas_sim.depth_camera import DepthCamera, Stereo
from bas_tools.bench import resnet
from bas_training.phases.export import to_onnx

_FRAMES = {"640x360": (640, 360, "32FC1"), "160x90": (160, 90, "32FC1"), "848x480": (848, 480, "16UC1")}
_FRAMES |= {"1920x1080": (1920, 1080, "32FC1")}
_SCENES, _ROUNDS = 8, 20
_LEVEL = np.array([1.0, 0.0, 0.0, 0.0])


def run(models: Path) -> dict[str, float]:
    """Medians, on one thread each. The contenders take turns, so a busy spell slows them all."""
    predictor, baseline = (
        RayPredictor(Bundle(models).network("rays")),
        session(to_onnx(resnet.resnet18(), resnet.SHAPE)),
    )
    picture = np.random.default_rng(0).random((1, *resnet.SHAPE), np.float32)
    jobs = {
        f"rays_{name}_ms": [_frame(predictor, *frame, seed) for seed in range(_SCENES)]
        for name, frame in _FRAMES.items()
    }
    jobs["resnet18_ms"] = [partial(baseline.run, None, {"input": picture})] * _SCENES
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(_ROUNDS):
        for name, calls in jobs.items():
            for call in calls:
                began = time.perf_counter()
                call()
                times[name].append(1000 * (time.perf_counter() - began))
    medians = {name: float(np.median(it)) for name, it in times.items()}
    medians["rays_speedup"] = medians["resnet18_ms"] / medians["rays_640x360_ms"]
    return {name: round(it, 2) for name, it in medians.items()}


def _frame(predictor: RayPredictor, width: int, height: int, encoding: str, seed: int) -> Callable[[], object]:
    camera, stereo = Camera.centred(width, height, math.radians(87)), Stereo(millimetres=encoding == "16UC1")
    sensor = DepthCamera(camera, stereo, episodes.onboard(seed).obstacles)
    depth = sensor.picture(np.array([0.3 * seed, 0.0, 0.3]), _LEVEL, np.random.default_rng(seed))
    info, image = as_messages(depth, camera, Header())

    def see() -> object:
        depth = decode(image)
        return why_blind(depth, predictor.scan(depth, camera_of(image, info, Mount()), np.zeros(2), _LEVEL))

    return see
