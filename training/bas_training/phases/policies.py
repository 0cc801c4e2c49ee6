"""Phase 1: the agile policy together with the estimator, and, apart, the recovery policy."""

import torch

from bas_core.observations import Observer
from bas_training.estimator_trainer import EstimatorTrainer
from bas_training.learner import Learner, annealed
from bas_training.networks import EstimatorNetwork
from bas_training.phases.phase import Phase
from bas_training.settings import Ppo
from bas_training.tasks.agile import AgileTask
from bas_training.tasks.recovery import RecoveryTask
from bas_training.tasks.task import Task


def _learner(phase: Phase, task: type[Task], ppo: Ppo) -> Learner:
    torch.manual_seed(phase.settings.seed)  # every worker starts from the same weights
    observer = Observer(phase.settings.spec)
    return Learner(task.layouts(observer), observer.action, ppo, phase.rank, phase.settings.workers)


def train_recovery(phase: Phase) -> None:
    settings, ppo = phase.settings, phase.settings.recovery.ppo
    learner = _learner(phase, RecoveryTask, ppo)
    progress, rng = phase.resume(learner.parts)
    learner.attach(RecoveryTask(settings, ppo.robots // settings.workers, rng, progress.steps))
    phase.loop(learner.parts, progress, ppo.steps, learner.iterate)


def train_agile(phase: Phase) -> None:
    settings, ppo = phase.settings, phase.settings.agile.ppo
    count, observer = ppo.robots // settings.workers, Observer(settings.spec)
    learner = _learner(phase, AgileTask, ppo)
    trainer = EstimatorTrainer(EstimatorNetwork(observer, settings.estimator), observer, settings.estimator, count)
    parts = learner.parts | {"estimator": trainer.network, "estimator_optimizer": trainer.optimizer}
    progress, rng = phase.resume(parts)
    task = AgileTask(settings, count, rng, trainer.network, progress.steps)
    learner.attach(task)

    def iterate() -> tuple[int, dict[str, float]]:
        steps, figures = learner.iterate(lambda: trainer.gather(task, settings.estimator.sample_share))
        return steps, figures | trainer.fit(annealed(task.ramp(ppo.steps), ppo.anneal_from), settings.workers)

    phase.loop(parts, progress, ppo.steps, iterate)
