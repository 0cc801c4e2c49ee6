"""Times contenders in turns, so that a busy spell slows them all."""

import importlib.util
import time
from collections.abc import Callable, Mapping, Sequence

import numpy as np

Job = Callable[[], object]
Figures = dict[str, float]


def has_torch() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "onnxscript", "rsl_rl"))


def in_turns(jobs: Mapping[str, Sequence[Job]], rounds: int) -> Figures:
    """The median ms of each contender's calls."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, calls in jobs.items():
            for call in calls:
                began = time.perf_counter()
                call()
                times[name].append(1000 * (time.perf_counter() - began))
    return {name: float(np.median(it)) for name, it in times.items()}


def products(*shapes: tuple[int, int, int]) -> Job:
    """Matrix products of these rows, inputs and outputs, and nothing else."""
    operands = [[np.ones(it, np.float32) for it in ((n, k), (k, m), (n, m))] for n, k, m in shapes]
    return lambda: [np.dot(*it) for it in operands]
