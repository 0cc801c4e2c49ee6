"""Spreads episodes over the cores."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from bas_core.allocator import keep_freed_memory

_CHUNK = 100  # episodes in one batch; fixed, so that results do not depend on the number of cores
T = TypeVar("T")


def in_batches(run_batch: Callable[[range], T], seeds: range, show_progress: bool) -> list[T]:
    chunks = [seeds[start : start + _CHUNK] for start in range(0, len(seeds), _CHUNK)]
    workers = min(len(os.sched_getaffinity(0)), len(chunks))
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare)
    parts = []
    try:
        with tqdm(total=len(seeds), unit="episode", disable=not show_progress, leave=False) as bar:
            for chunk, part in zip(chunks, (pool.map if workers > 1 else map)(run_batch, chunks), strict=True):
                parts.append(part)
                bar.update(len(chunk))
    finally:
        pool.shutdown(cancel_futures=True)
    return parts


def _prepare() -> None:
    threadpool_limits(1)
    keep_freed_memory()
