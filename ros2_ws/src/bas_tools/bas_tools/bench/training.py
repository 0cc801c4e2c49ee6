"""Each phase of training on all cores, and the share of it that is bare physics."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch.distributed

from bas_sim.robots import Robots
from bas_tools.bench.timing import Figures
from bas_training import checkpoint, team
from bas_training.phases.phase import Phase
from bas_training.run import work, workers_here
from bas_training.run_folder import SHIPPED_RUN, overridden
from bas_training.settings import Settings

_SECONDS = 10.0  # for each phase
_FURTHER = [f"{name}.steps=1e9" for name in ("agile.ppo", "student", "recovery.ppo", "value", "finetune", "rays")]


def run(overrides: Sequence[str]) -> Figures:
    """In a clone it goes on from the shipped run. Without that its robots fall more often, which costs time."""
    settings = overridden(Settings(), [*_FURTHER, "recovery.imitation_share=0", *overrides])
    settings = overridden(settings, [f"workers={workers_here(settings)}"])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if SHIPPED_RUN.is_dir():
            shutil.copytree(SHIPPED_RUN / "checkpoints", folder / "checkpoints")
        team.spawn(partial(_work, folder, settings), settings.workers)
        return {
            key: it for name in settings.parts.phases for key, it in json.loads((folder / name).read_text()).items()
        }


def _work(folder: Path, settings: Settings) -> None:
    for name in settings.parts.phases:
        work(name, folder, settings, _Timed)


class _Timed(Phase):
    def loop(
        self,
        parts: checkpoint.Parts,
        progress: checkpoint.Progress,
        total: int,
        iterate: Callable[[], tuple[int, dict[str, float]]],
    ) -> None:
        if progress.steps >= total:
            return
        physics_s, drive = 0.0, Robots.drive

        def timed_drive(*arguments: Any) -> None:
            nonlocal physics_s
            physics_s -= time.perf_counter()
            drive(*arguments)
            physics_s += time.perf_counter()

        for _ in range(self.settings.value.reuse if self.name == "value" else 1):  # until the work is as it stays
            progress.steps += iterate()[0]
        steps, began = 0, time.perf_counter()
        with patch.object(Robots, "drive", timed_drive):
            while team.from_the_first(lambda: time.perf_counter() - began < _SECONDS):
                steps += iterate()[0]
        seconds = time.perf_counter() - began
        torch.distributed.all_reduce(summed := torch.tensor(physics_s))
        if self.rank == 0:
            figures = {f"train_{self.name}_steps_per_s": steps / seconds}
            if physics_s := summed.item() / self.settings.workers:
                figures[f"train_{self.name}_physics_steps_per_s"] = steps / physics_s
                figures[f"train_{self.name}_of_physics_pct"] = 100 * physics_s / seconds
            (self.folder / self.name).write_text(json.dumps(figures))
            if not self.checkpoint_of(self.name).exists():  # for the phases that build on it
                checkpoint.save(self.checkpoint_of(self.name), parts, progress)
