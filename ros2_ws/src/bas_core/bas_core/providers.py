"""Where ONNX Runtime runs each network."""

from bas_core.errors import BadInputError, unknown

NETWORKS = ("agile", "recovery", "estimator", "value", "rays")
# What each name asks for, best first. TensorRT leaves the operators that it lacks to CUDA.
PROVIDERS = {
    "cpu": ("CPUExecutionProvider",),
    "cuda": ("CUDAExecutionProvider",),
    "tensorrt": ("TensorrtExecutionProvider", "CUDAExecutionProvider"),
}
PROVIDER_HELP = "cpu, cuda or tensorrt; or by network, as rays=cuda"
# Even the largest takes one core a fraction of a millisecond (`bas bench`). A GPU could save little of that, and on
# the robot it would make every tick queue behind the camera's depth.
DEFAULTS = dict.fromkeys(NETWORKS, "cpu")


def choose(text: str) -> dict[str, str]:
    """A provider for each network, from `cuda`, `rays=cuda,value=cpu` or `cuda,agile=cpu`; or the defaults."""
    chosen = dict(DEFAULTS)
    parts = [part.strip().rpartition("=") for part in text.lower().split(",") if part.strip()]
    for network, _, provider in sorted(parts, key=lambda part: bool(part[1])):
        network, provider = network.strip(), provider.strip()
        if provider not in PROVIDERS:
            raise BadInputError(unknown("provider", provider, PROVIDERS))
        if network and network not in NETWORKS:
            raise BadInputError(f"provider: {unknown('network', network, NETWORKS)}")
        chosen |= dict.fromkeys([network] if network else NETWORKS, provider)
    return chosen
