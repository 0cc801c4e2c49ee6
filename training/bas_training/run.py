"""A training run: its phases in order, each on as many single-threaded processes as it can use."""

import multiprocessing
import os
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
import torch.distributed
import torch.multiprocessing

from bas_core.errors import BadInputError, unknown
from bas_training.phases.agile import train_agile
from bas_training.phases.export import export
from bas_training.phases.finetune import finetune_estimator
from bas_training.phases.phase import Phase
from bas_training.phases.rays import train_rays
from bas_training.phases.recovery import train_recovery
from bas_training.phases.value import train_value
from bas_training.run_folder import claim
from bas_training.settings import Settings

PHASES: dict[str, Callable[[Phase], None]] = {
    "agile": train_agile,
    "recovery": train_recovery,
    "value": train_value,
    "finetune": finetune_estimator,
    "rays": train_rays,
    "export": export,
}

_WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "GLOO_SOCKET_IFNAME": "lo",
    # Otherwise glibc hands each minibatch's memory back to the kernel, and page faults cost a tenth of the time.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


def train(folder: Path, resume: bool = False, only: str | None = None, overrides: Sequence[str] = ()) -> None:
    if only is not None and only not in PHASES:
        raise BadInputError(f"--phase: {unknown('phase', only, PHASES)}")
    names = [only] if only else list(PHASES)
    with claim(folder, resume, names, overrides) as record, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(_WORKER_ENVIRONMENT)
        arguments = (names, folder, record.settings, Path(scratch))
        try:
            torch.multiprocessing.spawn(_work, arguments, record.settings.workers)
        except (
            torch.multiprocessing.ProcessRaisedException,
            torch.multiprocessing.ProcessExitedException,
        ) as error:
            if (refusal := Path(scratch) / "refusal").exists():
                raise BadInputError(refusal.read_text()) from error
            raise


def _work(rank: int, names: list[str], folder: Path, settings: Settings, scratch: Path) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    torch.set_flush_denormal(True)
    torch.distributed.init_process_group("gloo", (scratch / "meeting").as_uri(), rank=rank, world_size=settings.workers)
    try:
        for name in names:
            PHASES[name](Phase(name, folder, settings, rank))
            torch.distributed.barrier()  # the next phase reads this one's checkpoint
    except BadInputError as error:
        with (scratch / "refusal").open("a") as refusal:
            refusal.write(str(error) if rank == 0 else "")
        torch.distributed.barrier()
        raise
    finally:
        torch.distributed.destroy_process_group()


def _end_with_parent() -> None:
    """A killed run must leave no worker behind to write over the checkpoints of its successor."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
