"""Where PPO's networks learn. Physics and the other, smaller networks stay on the CPU."""

import os

import torch

from bas_core.errors import BadInputError


def learners_device(asked: str) -> torch.device:
    """`asked` is the setting `device`. The ranks of a computer share its GPUs evenly."""
    if asked == "cpu" or (asked == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise BadInputError("device=cuda, but torch finds no GPU; install a CUDA build of it, or --set device=auto")
    return torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")) % torch.cuda.device_count())
