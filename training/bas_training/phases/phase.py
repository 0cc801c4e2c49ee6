"""What every phase does around its own work: resume, report, and keep checkpoints."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from bas_core.errors import BadInputError
from bas_core.methods import PHASES
from bas_training import checkpoint
from bas_training.networks import Networks
from bas_training.settings import Settings

_HEADLINES = ("episode/", "value/", "rays/")


@dataclass(frozen=True)
class Phase:
    name: str
    folder: Path
    settings: Settings
    rank: int = 0
    basis: dict[str, checkpoint.Progress] = field(default_factory=dict)  # filled by `networks`

    def checkpoint_of(self, name: str) -> Path:
        return checkpoint.path_in(self.folder, name)

    def read_checkpoints(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name in PHASES if (path := self.checkpoint_of(name)).is_file()}

    def write_checkpoints(self, checkpoints: dict[str, bytes]) -> None:
        for name, content in checkpoints.items():
            self.checkpoint_of(name).parent.mkdir(exist_ok=True)
            self.checkpoint_of(name).write_bytes(content)

    def networks(self, *earlier: str) -> Networks:
        """The networks as these earlier phases left them, of those that the method has."""
        torch.manual_seed(self.settings.seed)  # every worker starts from the same weights
        networks = Networks(self.settings)
        products: dict[str, checkpoint.Parts] = {
            "recovery": {"policy": networks.recovery},
            "agile": {"policy": networks.agile, "estimator": networks.estimator, "encoder": networks.encoder},
            "student": {"policy": networks.agile, "estimator": networks.estimator},
            "value": {"value": networks.value},
            "rays": {"rays": networks.rays},
            "finetune": {"estimator": networks.estimator},
        }
        for name in (it for it in self.settings.parts.phases if it in earlier):
            progress = checkpoint.load(self.checkpoint_of(name), products[name])
            if not progress.steps or (progress.basis and progress.basis != self._basis_steps()):
                raise BadInputError(
                    f"{self.name} needs the phase {name}, which is missing or out of date; use --resume"
                )
            self.basis[name] = progress
        return networks

    def _basis_steps(self) -> dict[str, int]:
        return {name: progress.steps for name, progress in self.basis.items()}

    def resume(self, parts: checkpoint.Parts) -> tuple[checkpoint.Progress, np.random.Generator]:
        """Load this phase's checkpoint, and seed anew so that no episode repeats.

        If an earlier phase has been trained further since, this one starts over.
        """
        path, progress = self.checkpoint_of(self.name), checkpoint.Progress(basis=self._basis_steps())
        if checkpoint.load(path, {}).basis == progress.basis:
            progress = checkpoint.load(path, parts)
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
        if progress.steps >= total:
            return
        gc.freeze()  # or every collection walks all of torch
        if self.rank > 0:
            while progress.steps < total:
                progress.steps += iterate()[0]
            return
        bar = tqdm(desc=self.name, total=total, initial=progress.steps, unit="step", unit_scale=True, mininterval=2)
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
                shown = {name.split("/")[1]: value for name, value in figures.items() if name.startswith(_HEADLINES)}
                bar.set_postfix(shown, refresh=False)
                bar.update(min(steps, total - bar.n))
                if progress.steps >= total or now - saved_at >= self.settings.checkpoint_interval_s:
                    checkpoint.save(self.checkpoint_of(self.name), parts, progress)
                    curves.flush()
                    saved_at = now
