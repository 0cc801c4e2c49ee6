"""The time from a camera driver's message to a scan, beside a ResNet-18's bare forward pass."""

import math
from functools import partial
from itertools import pairwise

import numpy as np
from std_msgs.msg import Header

from bas_core.bundle import Bundle, session
from bas_core.camera import Camera, Mount
from bas_core.depth import RayPredictor, why_blind
from bas_core.signals import SURVEY_SHAPE
from bas_ray_predictor.images import camera_of, decode
from bas_sim import episodes
from bas_sim.camera_topics import as_messages
from bas_sim.depth_camera import DepthCamera, Stereo
from bas_tools.bench.timing import Figures, Job, has_torch, in_turns, products

_FRAMES = {"640x360": (640, 360, "32FC1"), "160x90": (160, 90, "32FC1"), "848x480": (848, 480, "16UC1")}
_FRAMES |= {"1920x1080": (1920, 1080, "32FC1")}
_SCENES, _ROUNDS = 8, 20
_LEVEL = np.array([1.0, 0.0, 0.0, 0.0])


def run(bundle: Bundle) -> Figures:
    network = bundle.network("rays")
    predictor = RayPredictor(network)
    jobs = {
        f"rays_{name}_ms": [_frame(predictor, *frame, seed) for seed in range(_SCENES)]
        for name, frame in _FRAMES.items()
    }
    others: dict[str, Job] = {"rays_network_ms": partial(network, np.zeros((1, *SURVEY_SHAPE), np.float32))}
    if settings := bundle.manifest.training.get("settings"):
        (features, *grid), widths = SURVEY_SHAPE, settings["rays"]["channels"]
        layers = [
            (features, widths[0]),
            *((9 * inputs, outputs) for inputs, outputs in pairwise(widths)),
            (widths[-1], 1),
        ]
        others["rays_matmul_ms"] = products(*((math.prod(grid), *layer) for layer in layers))
    if has_torch():
        others |= _resnets()
    figures = in_turns(jobs | {name: [job] * _SCENES for name, job in others.items()}, _ROUNDS)
    if has_torch():
        figures["rays_speedup"] = figures["resnet18_ms"] / figures["rays_640x360_ms"]
        figures["rays_speedup_over_onnx"] = figures["resnet18_onnx_ms"] / figures["rays_640x360_ms"]
    return figures


def _resnets() -> dict[str, Job]:
    """In torch, as published; and exported as ours is, which is faster."""
    import torch

    from bas_tools.bench import published
    from bas_training.phases.export import to_onnx

    torch.set_num_threads(1)
    resnet, picture = published.resnet18().eval(), torch.rand(1, *published.PICTURE)
    exported = session(to_onnx(resnet, published.PICTURE))
    return {
        "resnet18_ms": torch.inference_mode()(lambda: resnet(picture)),
        "resnet18_onnx_ms": partial(exported.run, None, {"input": picture.numpy()}),
    }


def _frame(predictor: RayPredictor, width: int, height: int, encoding: str, seed: int) -> Job:
    camera, stereo = Camera.centred(width, height, math.radians(87)), Stereo(millimetres=encoding == "16UC1")
    sensor = DepthCamera(camera, stereo, episodes.onboard(seed).obstacles)
    depth = sensor.picture(np.array([0.3 * seed, 0.0, 0.3]), _LEVEL, np.random.default_rng(seed))
    info, image = as_messages(depth, camera, Header())

    def see() -> object:
        depth = decode(image)
        return why_blind(depth, predictor.scan(depth, camera_of(image, info, Mount()), np.zeros(2), _LEVEL))

    return see
