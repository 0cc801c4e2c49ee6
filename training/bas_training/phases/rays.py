"""The ray predictor, on rendered depth with a stereo camera's faults. It depends on no other phase."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from bas_core.arrays import Floats
from bas_core.depth import look
from bas_core.point_cloud import RING_EDGES, RINGS
from bas_core.signals import SCAN_COLUMNS, SURVEY_SHAPE
from bas_sim import shots
from bas_training.checkpoint import Parts
from bas_training.descent import annealed, descend
from bas_training.phases.phase import Phase

_NEAR = 2.5  # m within which a miss weighs more


def example(rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A survey's cells and the true ranges. Half are mirrored, as by a camera that hangs upside down."""
    shot = shots.draw(rng, strange=False)
    cells = look(shot.image(*shot.exact(), rng), shot.camera, shot.believed_quat)[0].cells
    way = rng.choice((-1, 1))
    return cells[:, ::way], shot.truth()[0][::way]


def surprise(hazard: Tensor, ranges: Floats) -> Tensor:
    """(N, columns) minus the log of the chance given to the rings that noise may have put the true range in."""
    slack = 0.03 + 0.012 * np.minimum(ranges, RING_EDGES[-1]) ** 2
    first, last = (np.maximum(np.searchsorted(RING_EDGES, ranges + side * slack) - 1, 0) for side in (-1, 1))
    passed = pad(pad(hazard, (1, 0)), (0, 1), value=1e4)  # before each ring; and nothing gets past the last but one
    before, after = (
        passed.gather(-1, torch.from_numpy(np.minimum(it, RINGS + 1))[..., None]) for it in (first, last + 1)
    )
    return (before - torch.log(1e-6 - torch.expm1(before - after)))[..., 0]


def train_rays(phase: Phase) -> None:
    settings, rays, network = phase.settings, phase.settings.rays, phase.networks().rays
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    parts: Parts = {"rays": network, "optimizer": optimizer}
    progress, rng = phase.resume(parts)
    kept, minibatch = settings.each(rays.replay), settings.each(rays.minibatch)
    cells, ranges, made = np.empty((kept, *SURVEY_SHAPE), np.float16), np.empty((kept, SCAN_COLUMNS)), 0

    def iterate() -> tuple[int, dict[str, float]]:
        nonlocal made
        for _ in range(minibatch):
            cells[made % kept], ranges[made % kept] = example(rng)
            made += 1
        optimizer.param_groups[0]["lr"] = rays.learning_rate * annealed(progress.steps / rays.steps, 0.3)
        for rows in rng.integers(min(made, kept), size=(rays.reuse, minibatch)):
            batch = torch.from_numpy(cells[rows]).to(torch.float32, memory_format=torch.channels_last)
            weight = torch.from_numpy(np.where(ranges[rows] < _NEAR, rays.near_weight, 1.0))
            loss = (weight * surprise(network.hazard(batch), ranges[rows])).mean()
            descend(optimizer, loss, settings.workers)
        return minibatch * settings.workers, {"rays/loss": loss.item()}

    phase.loop(parts, progress, rays.steps, iterate)
