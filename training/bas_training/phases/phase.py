"""What every phase does around its own work: resume, report, and keep checkpoints."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from bas_training import checkpoint
from bas_training.settings import Settings

_HEADLINES = ("episode/", "value/")


@dataclass(frozen=True)
class Phase:
    name: str
    folder: Path
    settings: Settings
    rank: int = 0

    def checkpoint_of(self, name: str) -> Path:
        return self.folder / "checkpoints" / f"{name}.safetensors"

    def resume(self, parts: checkpoint.Parts) -> tuple[checkpoint.Progress, np.random.Generator]:
        """Load this phase's checkpoint, if any, and seed anew so that no episode repeats."""
        progress = checkpoint.load(self.checkpoint_of(self.name), parts)
        rng = np.random.default_rng([self.settings.seed, self.rank, progress.steps, *self.name.encode()])
        torch.manual_seed(int(rng.integers(2**63)))
        return progress, rng

    def loop(
        self,
        parts: checkpoint.Parts,
        progress: checkpoint.Progress,
        total: int,
        iterate: Callable[[], tuple[int, dict[str, float]]],
    ) -> None:
        """Call `iterate`, which returns its robot-steps and its figures, until `total` steps are done."""
        if self.rank > 0:
            while progress.steps < total:
                progress.steps += iterate()[0]
            return
        bar = tqdm(
            desc=self.name, total=total, initial=progress.steps, unit="step", unit_scale=True, mininterval=2
        )
        with bar, SummaryWriter(self.folder / "curves" / self.name, purge_step=progress.steps + 1) as curves:
            saved_at = time.monotonic()
            while progress.steps < total:
                began = time.monotonic()
                steps, figures = iterate()
                now = time.monotonic()
                progress.steps += steps
                progress.seconds += now - began
                for name, value in (figures | {"speed/steps_per_s": steps / (now - began)}).items():
                    curves.add_scalar(name, value, progress.steps)
                shown = {
                    name.split("/")[1]: value
                    for name, value in figures.items()
                    if name.startswith(_HEADLINES)
                }
                bar.set_postfix(shown, refresh=False)
                bar.update(min(steps, total - bar.n))
                if progress.steps >= total or now - saved_at >= self.settings.checkpoint_interval_s:
                    checkpoint.save(self.checkpoint_of(self.name), parts, progress)
                    curves.flush()
                    saved_at = now
