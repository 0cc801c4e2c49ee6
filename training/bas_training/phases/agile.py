"""Phase 1: the agile policy together with the estimator."""

import torch

from bas_core.observations import Observer
from bas_training.checkpoint import Parts
from bas_training.descent import annealed
from bas_training.device import learners_device
from bas_training.estimator_trainer import EstimatorTrainer
from bas_training.learner import Learner
from bas_training.networks import EstimatorNetwork
from bas_training.phases.phase import Phase
from bas_training.tasks.agile import AgileTask


def train_agile(phase: Phase) -> None:
    settings, ppo = phase.settings, phase.settings.agile.ppo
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
    trainer = EstimatorTrainer(EstimatorNetwork(observer, settings.estimator), observer, settings, count)
    parts: Parts = learner.parts | {"estimator": trainer.network, "estimator_optimizer": trainer.optimizer}
    progress, rng = phase.resume(parts)
    task = AgileTask(settings, count, rng, trainer.network, progress.steps)
    learner.attach(task)

    def iterate() -> tuple[int, dict[str, float]]:
        steps, figures = learner.iterate(lambda: trainer.gather(task, settings.estimator.sample_share))
        return steps, figures | trainer.fit(annealed(task.ramp(ppo.steps), ppo.anneal_from))

    phase.loop(parts, progress, ppo.steps, iterate)
