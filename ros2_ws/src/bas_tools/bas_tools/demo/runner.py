"""One run of the graph: plays the operator, who sends the scene's goals in turn and watches."""

import math
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from bas_msgs.msg import Verdict

from bas_core import frames
from bas_core.signals import Mode
from bas_ros import unpack
from bas_ros.node import ODOM
from bas_sim.judge import Outcome
from bas_sim.scene import Scene
from bas_tools.demo.mishaps import Mishap
from bas_tools.demo.stack import PATIENCE_S, Stack

_MOST_DRAWN = 300
_MOST_STATELESS = 15  # verdicts in a row, ten to a second, with no robot_state among them


class Run:
    def __init__(self, stack: Stack, scene: Scene, watch: Callable[[list[Verdict]], None] = lambda _: None) -> None:
        """`watch` gets the verdicts so far whenever one is added."""
        self._stack, self._watch = stack, watch
        self._goals = frames.seen_from(scene.start_pose, np.array(scene.goals))
        self._verdicts: list[Verdict] = []
        self._ticks: list[tuple[float, float]] = []  # when each came, and its latency, since the first goal
        self._began = self._verdict_at = math.nan
        self._blocked = False

    def play(self, mishaps: Sequence[Mishap] = ()) -> dict[str, Any]:
        """The figures that `bas demo --json` prints."""
        stack = self._stack
        fault = stack.await_run() or self._follow(sorted(mishaps, key=lambda mishap: mishap.at_s))
        if not fault:
            return {"outcome": Outcome(self._verdicts[-1].outcome).name.lower()} | self._figures()
        stack.await_rest()
        ending: dict[str, Any] = {"outcome": "fault", "fault": stack.why_faulty() or fault}
        if last := stack.verdict:
            self._watch([*self._verdicts, last])
            ending |= {"damped": unpack.seconds(last.damped_at) > 0, "fallen": last.fallen, "hit": last.hit}
        return ending | self._figures()

    def attend(self) -> dict[str, Any]:
        """Only watch, while someone else drives, until Ctrl-C."""
        stack, recent = self._stack, deque[Verdict](maxlen=_MOST_DRAWN)
        with suppress(KeyboardInterrupt):
            if not stack.await_run():
                print(
                    "Ready for `bas goal` and `bas teleop` in another shell. Ctrl-C ends it.",
                    file=sys.stderr,
                    flush=True,
                )
            while not (broken := stack.graph.why_broken()):
                stack.pause(0.1)
                if stack.verdict:
                    recent.append(stack.verdict)
                    self._watch(list(recent))
            return {"outcome": "fault", "fault": broken}
        return {"outcome": "ended"}

    def _follow(self, mishaps: list[Mishap]) -> str | None:
        """Until the run has an outcome, or a fault, which is returned."""
        stack, state, sent, stateless = self._stack, self._stack.state, 0, 0
        self._began = self._verdict_at = time.monotonic()
        stack.send_goal(self._goals[0], ODOM)
        while not self._verdicts or self._verdicts[-1].outcome == Outcome.RUNNING:
            stack.wait(lambda: stack.state is not state or self._has_news(), 0.1)  # noqa: B023
            if fault := stack.why_faulty():
                return fault
            if stack.status and stack.status.mode != Mode.RUN and stack.state.mode != Mode.RUN:
                return f"the robot left `run`: {stack.status.reason}"
            if time.monotonic() - self._verdict_at > PATIENCE_S:
                return "the graph stalled"
            if stack.state is not state:
                state, stateless = stack.state, 0
                self._ticks.append((time.monotonic(), state.command_latency))
            if (verdict := stack.verdict) and self._has_news():
                self._verdicts.append(verdict)
                self._verdict_at = time.monotonic()
                self._blocked |= stack.blocked
                self._watch(self._verdicts)
                if (stateless := stateless + 1) > _MOST_STATELESS:
                    return "the bridge is silent"
                if verdict.goal_index > sent:
                    sent = verdict.goal_index
                    stack.send_goal(self._goals[sent], ODOM)
                while mishaps and mishaps[0].at_s <= verdict.time:
                    mishap = mishaps.pop(0)
                    stack.cause(mishap.name, mishap.duration_s)
        return None

    def _has_news(self) -> bool:
        verdict = self._stack.verdict
        return verdict is not None and (not self._verdicts or verdict.time > self._verdicts[-1].time)

    def _figures(self) -> dict[str, Any]:
        """What was not measured is None."""
        last = self._verdicts[-1] if self._verdicts else Verdict(time_to_goal=math.nan, peak_speed=math.nan)
        times, latencies = np.reshape(self._ticks, (-1, 2)).T
        answered = 1000 * latencies[1:][np.isfinite(latencies[1:])]
        p50, p99 = np.percentile(answered, (50, 99)) if len(answered) else (math.nan, math.nan)
        started = _started_at()
        figures = {
            "time_to_goal": last.time_to_goal,
            "peak_speed": last.peak_speed,
            "tick_hz": len(answered) / np.ptp(times) if len(answered) else math.nan,
            "latency_p50_ms": p50,
            "latency_p99_ms": p99,
            "rising_s": self._stack.first_in.get(Mode.RISING, math.nan) - started,
            "running_s": self._began - started,
            "real_time_factor": last.time / (self._verdict_at - self._began) if self._verdicts else math.nan,
        }
        rounded = {name: None if math.isnan(value) else round(float(value), 3) for name, value in figures.items()}
        return {"blocked": self._blocked} | rounded


def _started_at() -> float:
    """When this process did, on the monotonic clock. Linux gives it in clock ticks since the boot."""
    ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
    return time.monotonic() - (time.clock_gettime(time.CLOCK_BOOTTIME) - ticks / os.sysconf("SC_CLK_TCK"))
