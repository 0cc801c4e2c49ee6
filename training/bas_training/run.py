"""A training run: its phases in order, on every rank of a team."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
import torch.distributed

from bas_core.errors import BadInputError, unknown
from bas_training import team
from bas_training.phases.agile import train_agile
from bas_training.phases.export import export
from bas_training.phases.finetune import finetune_estimator
from bas_training.phases.phase import Phase
from bas_training.phases.rays import train_rays
from bas_training.phases.recovery import train_recovery
from bas_training.phases.student import train_student
from bas_training.phases.value import train_value
from bas_training.run_folder import chosen_phases, claim
from bas_training.settings import Settings

PHASES: dict[str, Callable[[Phase], None]] = {
    "agile": train_agile,
    "student": train_student,
    "recovery": train_recovery,
    "value": train_value,
    "finetune": finetune_estimator,
    "rays": train_rays,
    "export": export,
}
_FEWEST_ROBOTS = 32  # for a worker that was not asked for by number


def train(folder: Path, resume: bool = False, only: str | None = None, overrides: Sequence[str] = ()) -> None:
    if only is not None and only not in PHASES:
        raise BadInputError(f"--phase: {unknown('phase', only, PHASES)}")
    with ExitStack() as held:

        def begin(workers: Callable[[Settings], int]) -> Settings:
            return held.enter_context(claim(folder, resume, only, overrides, workers))

        if team.under_torchrun():
            size = int(os.environ["WORLD_SIZE"])
            team.run_as_rank(lambda: work(only, folder, team.from_the_first(lambda: begin(lambda _: size))))
        else:
            settings = begin(workers_here)
            team.spawn(partial(work, only, folder, settings), settings.workers)


def workers_here(settings: Settings) -> int:
    robots = min(settings.agile.ppo.robots, settings.recovery.ppo.robots)
    return settings.workers or max(min(len(os.sched_getaffinity(0)), robots // _FEWEST_ROBOTS), 1)


def work(only: str | None, folder: Path, settings: Settings, kind: type[Phase] = Phase) -> None:
    """Only rank 0 touches the run's folder. The others get copies of its checkpoints, so they need no shared disk."""
    rank = torch.distributed.get_rank()
    torch.distributed.all_reduce(gpus := torch.tensor(int(torch.cuda.is_available())))
    if gpus < settings.workers:  # the two kinds of device tie their gradients at different steps, so they do not mix
        if settings.device == "cuda":
            raise BadInputError("device=cuda, but not every computer has a GPU; --set device=auto")
        settings = replace(settings, device="cpu")
    with tempfile.TemporaryDirectory() as copy:
        for name in chosen_phases(settings, only):
            phase = kind(name, folder, settings, rank)
            checkpoints = team.from_the_first(phase.read_checkpoints)
            if rank > 0:
                (phase := replace(phase, folder=Path(copy))).write_checkpoints(checkpoints)
            try:
                PHASES[name](phase)
            except BadInputError as error:
                raise BadInputError(str(error).replace(copy, str(folder))) from error
