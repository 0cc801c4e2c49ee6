"""A phase's state on disk: one safetensors file, which runs no code when it is loaded."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save as serialise

from bas_core.errors import BadInputError
from bas_core.files import write_whole

FORMAT_VERSION = 1
Parts = dict[str, torch.nn.Module | torch.optim.Optimizer]


@dataclass
class Progress:
    steps: int = 0
    seconds: float = 0.0
    basis: dict[str, int] = field(default_factory=dict)  # the steps of the phases that it was trained on top of


def path_in(run: Path, phase: str) -> Path:
    return run / "checkpoints" / f"{phase}.safetensors"


def save(path: Path, parts: Parts, progress: Progress) -> None:
    tensors: dict[str, torch.Tensor] = {}
    for name, part in parts.items():
        state = part.state_dict()
        if isinstance(part, torch.optim.Optimizer):
            state = {f"{index}.{key}": value for index, slot in state["state"].items() for key, value in slot.items()}
        tensors |= {f"{name}/{key}": value.cpu().contiguous() for key, value in state.items()}
    path.parent.mkdir(exist_ok=True)
    metadata = {"format_version": str(FORMAT_VERSION), "progress": json.dumps(asdict(progress))}
    write_whole(path, serialise(tensors, metadata))


def load(path: Path, parts: Parts) -> Progress:
    """Fill `parts` from the file. Without a file they stay as they are, at no progress."""
    if not path.exists():
        return Progress()
    try:
        with safe_open(path, "pt") as file:
            metadata, keys = file.metadata() or {}, file.keys()
            if metadata.get("format_version") != str(FORMAT_VERSION):
                raise BadInputError(f"{path}: not a checkpoint of format {FORMAT_VERSION}, which this release reads")
            for name, part in parts.items():
                _fill(part, {k.partition("/")[2]: file.get_tensor(k) for k in keys if k.startswith(f"{name}/")})
            return Progress(**json.loads(metadata["progress"]))
    except SafetensorError as error:
        raise BadInputError(f"{path}: damaged ({error}); delete it to train that phase again") from error
    except RuntimeError as error:
        raise BadInputError(f"{path}: its networks have other sizes than the settings ask for") from error


def _fill(part: torch.nn.Module | torch.optim.Optimizer, tensors: dict[str, torch.Tensor]) -> None:
    if isinstance(part, torch.nn.Module):
        part.load_state_dict(tensors)
        return
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, value in tensors.items():
        index, _, name = key.partition(".")
        state.setdefault(int(index), {})[name] = value
    part.load_state_dict(part.state_dict() | {"state": state})
