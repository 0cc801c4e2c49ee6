"""The model bundle: ONNX files that were trained together, and a manifest of all that they assume."""

import hashlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat
from pydantic.dataclasses import dataclass

from bas_core.arrays import Floats
from bas_core.errors import BadInputError
from bas_core.files import write_whole
from bas_core.observations import Observer
from bas_core.providers import NETWORKS, PROVIDERS, choose
from bas_core.signals import SURVEY_SHAPE
from bas_core.spec import STRICT, Spec
from bas_core.validation import parse, plain

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_WARM_UPS = 2  # the first run plans the memory, and the second allocates it

Risk = Annotated[float, Field(ge=-1, le=1)]  # a reach-avoid value
Network = Callable[[Floats], Floats]


@dataclass(frozen=True, config=STRICT)
class ShieldSettings:
    slow_above: Risk = -0.78  # above this value, the agile policy must slow down
    slow_per_kg: NonNegativeFloat = 0.08  # a crash's chance counts so much more for each kg, as its energy does
    slow_speed: PositiveFloat = 1.8  # to this many m/s
    slow_for_s: NonNegativeFloat = 0.5  # until the value has been lower for so long
    threshold: Risk = 0.0  # above this value, the recovery policy takes over
    hysteresis: NonNegativeFloat = 0.1  # and hands back this far below it
    caution: NonNegativeFloat = 1.0  # m of progress that the twist search gives up for one unit of value
    blocked_after_s: PositiveFloat = 4.0


@dataclass(frozen=True, config=STRICT)
class Manifest:
    format_version: int
    spec: Spec
    shield: ShieldSettings
    layouts: dict[str, list[tuple[str, int]]]
    sha256: dict[str, str]
    training: dict[str, Any]  # how it was made: settings, seed, commit and cost
    method: str = "bas"  # that it was trained as

    @property
    def identity(self) -> str:
        """Short, and the same exactly when two bundles act the same."""
        acting = json.dumps([self.sha256, plain(self.spec), plain(self.shield)], sort_keys=True)
        return hashlib.sha256(acting.encode()).hexdigest()[:12]


class Bundle:
    def __init__(self, folder: Path, providers: str = "", any_method: bool = False) -> None:
        """Refuses a folder that is incomplete, or whose files do not belong together. See `providers.choose`."""
        self.providers = choose(providers)
        path = folder / MANIFEST
        try:
            data = json.loads(path.read_bytes())
        except OSError as error:
            raise BadInputError(f"{path}: {error.strerror}; give a folder that `bas train` exported") from error
        except ValueError as error:
            raise BadInputError(f"{path}: not valid JSON: {error}") from error
        if isinstance(data, dict) and (version := data.get("format_version")) != FORMAT_VERSION:
            raise BadInputError(f"{path}: format_version is {version!r}, and this release reads {FORMAT_VERSION}")
        self.folder, self.manifest = folder, parse(Manifest, data, path)
        if self.manifest.method != "bas" and not any_method:  # its estimate may be no physics, and its value untrained
            raise BadInputError(f"{path}: trained as the baseline {self.manifest.method}, which only `bas eval` runs")
        self.spec, self.observer = self.manifest.spec, Observer(self.manifest.spec)
        if self.manifest.layouts != self.observer.describe():
            raise BadInputError(f"{path}: its observation layouts are not those that its spec gives; export it again")
        for name in NETWORKS:
            self._read(name)

    def _read(self, name: str) -> bytes:
        path = self.folder / f"{name}.onnx"
        if not path.is_file():
            raise BadInputError(f"{path}: missing; copy the whole bundle again")
        model = path.read_bytes()
        if hashlib.sha256(model).hexdigest() != self.manifest.sha256.get(path.name):
            raise BadInputError(f"{path}: damaged, or not trained with the rest of the bundle; copy all of it again")
        return model

    def network(self, name: str) -> Network:
        """One of NETWORKS, loaded and warmed up."""
        opened, shape = session(self._read(name), self.providers[name]), input_shape(self.observer, name)
        if tuple(opened.get_inputs()[0].shape[1:]) != shape:
            raise BadInputError(f"{self.folder / name}.onnx: its input is not what {MANIFEST} says; export it again")
        outputs = ["output"]

        def run(batch: Floats) -> Floats:
            return opened.run(outputs, {"input": np.ascontiguousarray(batch, np.float32)})[0]

        for _ in range(_WARM_UPS):
            run(np.zeros((1, *shape)))
        return run

    def check(self) -> None:
        """Refuses what only loading the networks shows."""
        for name in NETWORKS:
            self.network(name)


def session(model: bytes, provider: str = "cpu") -> "InferenceSession":
    """On one thread that does not spin, and never on another provider than the one asked for."""
    import onnxruntime

    wanted = PROVIDERS[provider]
    if wanted[0] not in onnxruntime.get_available_providers():
        raise BadInputError(f"the provider {provider} is missing; install an onnxruntime-gpu that has it, or use cpu")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    remedy = "check the GPU's driver and libraries, or use cpu" if provider != "cpu" else "export the bundle again"
    try:
        opened = onnxruntime.InferenceSession(model, options, providers=list(wanted), enable_fallback=False)
    except Exception as error:  # its own errors share no other base
        raise BadInputError(f"the provider {provider} could not load a network; {remedy}: {error}") from error
    if opened.get_providers()[0] != wanted[0]:  # where a library is missing, it only logs that
        raise BadInputError(f"the provider {provider} did not start; {remedy}")
    opened.disable_fallback()
    return opened


def input_shape(observer: Observer, network: str) -> tuple[int, ...]:
    """For one robot."""
    if network == "rays":
        return SURVEY_SHAPE
    if network == "estimator":
        return observer.spec.history_steps, observer.frame.size
    return (getattr(observer, network).size,)


def write_bundle(
    folder: Path,
    models: Mapping[str, bytes],
    spec: Spec,
    shield: ShieldSettings,
    training: dict[str, Any],
    method: str,
) -> None:
    folder.mkdir(exist_ok=True)
    for name in NETWORKS:
        (folder / f"{name}.onnx").write_bytes(models[name])
    hashes = {f"{name}.onnx": hashlib.sha256(models[name]).hexdigest() for name in NETWORKS}
    manifest = Manifest(FORMAT_VERSION, spec, shield, Observer(spec).describe(), hashes, training, method)
    write_whole(folder / MANIFEST, f"{json.dumps(plain(manifest), indent=1)}\n".encode())
