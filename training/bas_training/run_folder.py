"""The folder of one training run: its settings, and the record of how it was made."""

import fcntl
import json
import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic.dataclasses import dataclass

from bas_core.errors import BadInputError, unknown
from bas_core.files import write_whole
from bas_core.spec import STRICT
from bas_core.validation import parse, plain
from bas_training.device import learners_device
from bas_training.settings import Settings

RECORD = "run.json"
SHIPPED_RUN = Path(__file__).parents[1] / "shipped"  # only in a clone


@dataclass(frozen=True, config=STRICT)
class Start:
    """One call of `bas train` on the run."""

    phases: list[str]
    overrides: list[str]
    commit: str
    workers: int


@dataclass(frozen=True, config=STRICT)
class Record:
    settings: Settings
    starts: list[Start]


def read_record(folder: Path) -> Record:
    try:
        return parse(Record, json.loads((folder / RECORD).read_bytes()), folder / RECORD)
    except (OSError, ValueError) as error:
        raise BadInputError(f"{folder / RECORD}: no run to resume here ({error})") from error


@contextmanager
def claim(
    folder: Path, resume: bool, only: str | None, overrides: Sequence[str], workers: Callable[[Settings], int]
) -> Iterator[Settings]:
    """Hold the folder against other runs, and record this start in it. Gives its settings, with `workers` filled in."""
    path = folder / RECORD
    if resume:
        earlier = read_record(folder)
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInputError(f"{folder}: already in use; add --resume to go on with that run, or choose another --out")
    else:
        earlier = Record(Settings(), [])
    settings = overridden(earlier.settings, overrides)
    if resume and _architecture(settings) != _architecture(earlier.settings):
        raise BadInputError("the method, `spec` and the networks' sizes cannot change in a run that has begun")
    working = overridden(settings, [f"workers={workers(settings)}"])
    learners_device(settings.device)
    record = Record(
        settings, [*earlier.starts, Start(chosen_phases(settings, only), list(overrides), commit(), working.workers)]
    )

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInputError(f"{folder}: {error.strerror}; choose another --out") from error
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise BadInputError(f"{folder}: another `bas train` is working in it") from error
        write_whole(path, f"{json.dumps(plain(record), indent=1)}\n".encode())
        yield working
    finally:
        os.close(lock)


def chosen_phases(settings: Settings, only: str | None) -> list[str]:
    phases = [*settings.parts.phases, "export"]
    if only is not None and only not in phases:
        raise BadInputError(f"--phase: {settings.method} has no phase {only}, only {', '.join(phases)}")
    return [only] if only else phases


def overridden(settings: Settings, overrides: Sequence[str]) -> Settings:
    """Apply texts such as `agile.ppo.steps=1e6`. Values are JSON, or bare words."""
    data = plain(settings)
    for override in overrides:
        name, _, text = override.partition("=")
        node: Any = data
        for key in name.strip().split("."):
            if not isinstance(node, dict):
                raise BadInputError(f"--set {override}: the setting before {key!r} has no parts")
            if key not in node:
                raise BadInputError(f"--set {override}: {unknown('setting', key, node)}")
            parent, node = node, node[key]
        try:
            parent[key] = text.strip().lower() if isinstance(node, str) else json.loads(text)
        except ValueError as error:
            raise BadInputError(f"--set {override}: write NAME=VALUE, with a number or a [list]") from error
    return parse(Settings, data, "--set")


def _architecture(settings: Settings) -> tuple[Any, ...]:
    policies = [(ppo.actor, ppo.critic) for ppo in (settings.agile.ppo, settings.recovery.ppo)]
    estimator = settings.estimator
    others = estimator.patch_steps, estimator.encoder, estimator.head, settings.value.hidden, settings.rays.channels
    return settings.method, settings.spec, policies, others


def commit() -> str:
    """Of the code that is training, if it runs from a checkout."""
    source = Path(__file__).parents[2]
    if not (source / ".git").exists():
        return "unknown"
    describe = ["git", "-C", str(source), "describe", "--always", "--dirty", "--abbrev=12"]
    return subprocess.run(describe, capture_output=True, text=True, check=False).stdout.strip() or "unknown"
