"""`bas eval` on all cores, start-up included."""

import os
import time

from bas_tools.bench.startup import bas
from bas_tools.bench.timing import Figures

_EPISODES_A_CORE = {"paper": 300, "onboard": 100}


def run(options: list[str]) -> Figures:
    figures = {}
    for suite, each in _EPISODES_A_CORE.items():
        count, began = each * len(os.sched_getaffinity(0)), time.monotonic()
        bas("eval", "--suite", suite, "--episodes", str(count), *options)
        figures[f"{suite}_episodes_per_s"] = count / (time.monotonic() - began)
    return figures
