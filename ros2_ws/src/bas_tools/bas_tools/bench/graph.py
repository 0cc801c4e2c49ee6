"""The real processes in real time: start-up, latency, CPU and memory, beside nodes that do nothing."""

import sys
import time

import numpy as np
import psutil

from bas_bringup.graph import CONTAINED, on_provider
from bas_core.bundle import Bundle
from bas_core.errors import BadInputError
from bas_ros.node import ODOM
from bas_sim.scene import Obstacle, Scene
from bas_tools.bench.timing import Figures
from bas_tools.demo.stack import PATIENCE_S, Stack, simulated

_SECONDS, _GOAL = 12.0, (60.0, 0.0)
_SCENE = Scene(
    goals=(_GOAL,),
    time_limit=60.0,
    max_speed=2.0,
    obstacles=tuple(Obstacle("cylinder", (3.0 * i, 0.8 * (-1) ** i), radius=0.3) for i in range(1, 10)),
)
_EMPTY = [sys.executable, "-m", "bas_tools.bench.empty"]
_STAND_INS = {name: [*_EMPTY, name] for name in CONTAINED} | {"container": [*_EMPTY, *CONTAINED]}


def run(bundle: Bundle, providers: str) -> Figures:
    figures: Figures = {}
    for prefix, compose in {"": True, "separate_": False}.items():
        with simulated(_SCENE, bundle.folder, parameters=on_provider(providers), compose=compose) as stack:
            _expect(stack.await_run())
            stack.send_goal(np.array(_GOAL), ODOM)
            figures |= {f"{prefix}{name}": it for name, it in _watch(stack).items()}
        limp = {"go1_bridge": {"auto_arm": False}}
        with simulated(_SCENE, bundle.folder, parameters=limp, compose=compose, stand_ins=_STAND_INS) as stack:  # type: ignore[arg-type]
            stack.wait(lambda: stack.state.command_latency > 0 or stack.why_faulty(), PATIENCE_S)
            figures |= {f"{prefix}empty_{name}": it for name, it in _watch(stack).items()}
    return figures


def _expect(fault: str | None) -> None:
    if fault:
        raise BadInputError(f"the graph did not run, so it cannot be timed; are the cores idle? {fault}")


def _watch(stack: Stack) -> Figures:
    """CPU and memory are of the five nodes: the bridge's three processes, and the four others' one or four."""
    stack.pause(1.0)
    _expect(stack.why_faulty())
    processes = stack.graph.family("go1_bridge", *CONTAINED)
    before, began = sum(sum(it.cpu_times()[:2]) for it in processes), time.monotonic()
    latencies: dict[int, float] = {}
    stack.wait(lambda: latencies.update({stack.state.tick: stack.state.command_latency}), _SECONDS)
    _expect(stack.why_faulty())
    cores = (sum(sum(it.cpu_times()[:2]) for it in processes) - before) / (time.monotonic() - began)
    # A tick that was not answered before the next took at least that long.
    p50, p99 = np.percentile(1000 * np.nan_to_num(list(latencies.values()), nan=0.02), (50, 99))
    rss, pss = np.sum([(it.rss, it.pss) for it in map(psutil.Process.memory_full_info, processes)], axis=0) / 1e6
    return {"latency_p50_ms": p50, "latency_p99_ms": p99, "nodes_cores": cores, "nodes_mb": rss, "nodes_pss_mb": pss}
