"""Phase 1: the agile policy together with the estimator, or with what a baseline has in its place."""

import numpy as np
import torch
from torch import Tensor

from bas_core.observations import Observer
from bas_training.checkpoint import Parts
from bas_training.descent import annealed, descend
from bas_training.device import learners_device
from bas_training.estimator_trainer import EstimatorTrainer, PhysicsLoss
from bas_training.fusion import Fusion
from bas_training.lagrangian import Multiplier
from bas_training.learner import Learner
from bas_training.networks import EstimatorNetwork, PhysicsEncoder, as_function
from bas_training.phases.phase import Phase
from bas_training.settings import Settings
from bas_training.symmetry import keep_tied
from bas_training.tasks.agile import AgileTask


class _FromHistory:
    """The estimator learns beside the policy: its velocity from the truth, and the rest as the method says."""

    def __init__(self, settings: Settings, learner: Learner, estimator: EstimatorNetwork) -> None:
        told, count = settings.parts.told, settings.each(settings.agile.ppo.robots)
        losses: dict[str, PhysicsLoss] = {
            "history": lambda guess, _, rows: learner.surrogate(rows, "physics", guess) + estimator.straying(guess),
            "nothing": lambda *_: torch.zeros(()),
        }
        self._trainer = EstimatorTrainer(estimator, Observer(settings.spec), settings, count, losses.get(told))
        self._share = settings.estimator.reward_share if told == "history" else settings.estimator.sample_share
        self.parts: Parts = {"estimator_optimizer": self._trainer.optimizer}
        if told != "physics":
            estimator.silence_physics()

    def gather(self, task: AgileTask) -> None:
        self._trainer.gather(task, self._share)

    def fit(self, rate_share: float) -> dict[str, float]:
        return self._trainer.fit(rate_share)


class _FromTruth:
    """RMA's teacher: the encoder of the true physics learns from the policy's reward."""

    def __init__(self, settings: Settings, learner: Learner, encoder: PhysicsEncoder) -> None:
        self._settings, self._learner, self._encoder = settings, learner, encoder
        self._optimizer = torch.optim.Adam(encoder.parameters(), fused=True)
        keep_tied(self._optimizer, encoder.ties)
        self._truths: list[Tensor] = []
        self.parts: Parts = {"encoder": encoder, "encoder_optimizer": self._optimizer}

    def gather(self, task: AgileTask) -> None:
        self._truths.append(torch.from_numpy(task.truth.physics.astype(np.float32)))

    def fit(self, rate_share: float) -> dict[str, float]:
        settings, truths, self._truths = self._settings, torch.cat(self._truths), []
        self._optimizer.param_groups[0]["lr"] = rate_share * settings.agile.ppo.learning_rate
        chosen = torch.randperm(len(truths))[: max(round(settings.estimator.reward_share * len(truths)), 1)]
        for rows in chosen.chunk(settings.agile.ppo.minibatches):
            loss = self._learner.surrogate(rows, "physics", self._encoder(truths[rows]))
            descend(self._optimizer, loss, settings.workers)
        return {}


def train_agile(phase: Phase) -> None:
    settings, ppo, method = phase.settings, phase.settings.agile.ppo, phase.settings.parts
    count, observer = settings.each(ppo.robots), Observer(settings.spec)
    torch.manual_seed(settings.seed)  # every worker starts from the same weights
    learner = Learner(
        AgileTask.layouts(observer),
        observer.action,
        ppo,
        phase.rank,
        settings.workers,
        learners_device(settings.device),
    )
    estimator, encoder = EstimatorNetwork(observer, settings.estimator), PhysicsEncoder(observer, method)
    beside = (
        _FromTruth(settings, learner, encoder)
        if method.told == "latent"
        else _FromHistory(settings, learner, estimator)
    )
    multiplier = Multiplier(settings.lagrangian, settings.workers)
    parts: Parts = learner.parts | beside.parts | {"estimator": estimator}
    if method.lagrangian:
        parts["multiplier"] = multiplier
    progress, rng = phase.resume(parts)
    task = AgileTask(settings, count, rng, estimator, progress.steps, fusion=Fusion(settings, as_function(encoder)))
    learner.attach(task)

    def iterate() -> tuple[int, dict[str, float]]:
        if method.lagrangian:
            multiplier.update(*task.take_endings(), task.ramp(settings.agile.crash_ramp_steps))
            task.crash_weight = -float(multiplier.price)
        learner.collect(lambda: beside.gather(task))
        fitted = beside.fit(annealed(task.ramp(ppo.steps), ppo.anneal_from))  # before the policy moves on
        steps, figures = learner.update()
        return steps, figures | fitted | {"ppo/crash_weight": task.crash_weight}

    phase.loop(parts, progress, ppo.steps, iterate)
