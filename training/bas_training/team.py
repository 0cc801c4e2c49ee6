"""The ranks of a run, one single-threaded process each, whether `bas train` or `torchrun` started them."""

import multiprocessing
import os
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import threadpoolctl
import torch
import torch.distributed
import torch.multiprocessing

from bas_core.allocator import keep_freed_memory
from bas_core.errors import BadInputError

T = TypeVar("T")


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def run_as_rank(work: Callable[[], None], meeting: str = "env://", rank: int = -1, size: int = -1) -> None:
    """By default, in the team that `torchrun` has set up."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    threadpoolctl.threadpool_limits(1)
    keep_freed_memory()
    torch.distributed.init_process_group("gloo", meeting, rank=rank, world_size=size)
    try:
        work()
    finally:
        torch.distributed.destroy_process_group()


def spawn(work: Callable[[], None], size: int) -> None:
    """A team on this computer. It meets through a file, and talks on loopback."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            torch.multiprocessing.spawn(_spawned, (work, size, Path(scratch)), size)
        except torch.multiprocessing.ProcessExitedException as error:
            if (refusal := Path(scratch) / "refusal").exists():
                raise BadInputError(refusal.read_text()) from error
            raise


def from_the_first(make: Callable[[], T]) -> T:
    """What `make` gives on rank 0, on every rank. So is its refusal."""
    parcel: list[Any] = [None]
    if torch.distributed.get_rank() == 0:
        try:
            parcel = [make()]
        except BadInputError as error:
            parcel = [error]
    torch.distributed.broadcast_object_list(parcel)
    if isinstance(parcel[0], BadInputError):
        raise parcel[0]
    return parcel[0]


def _spawned(rank: int, work: Callable[[], None], size: int, scratch: Path) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.update(GLOO_SOCKET_IFNAME="lo", LOCAL_RANK=str(rank))
    try:
        run_as_rank(work, (scratch / "meeting").as_uri(), rank, size)
    except BadInputError as error:
        (own := scratch / str(rank)).write_text(str(error))
        own.replace(scratch / "refusal")
        sys.exit(2)


def _end_with_parent() -> None:
    """A killed run must leave no worker behind to write over the checkpoints of its successor."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
