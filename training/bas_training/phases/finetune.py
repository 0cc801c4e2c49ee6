"""Phase 3: the estimator again, on histories that the whole system writes: standing, agile and recovering."""

from bas_core.controller import Controller
from bas_core.observations import planar_twist
from bas_core.shield import Shield
from bas_training.checkpoint import Parts
from bas_training.descent import annealed
from bas_training.estimator_trainer import EstimatorTrainer
from bas_training.networks import as_function
from bas_training.phases.phase import Phase
from bas_training.tasks.agile import AgileTask


def finetune_estimator(phase: Phase) -> None:
    settings, finetune = phase.settings, phase.settings.finetune
    networks = phase.networks("agile", "recovery", "value")
    observer, count = networks.observer, settings.agile.ppo.robots // settings.workers
    trainer = EstimatorTrainer(networks.estimator, observer, settings.estimator, count)
    parts: Parts = {"estimator": networks.estimator, "optimizer": trainer.optimizer}
    progress, rng = phase.resume(parts)
    task = AgileTask.at_full_difficulty(settings, rng, networks.estimator)
    shield = Shield(observer, as_function(networks.value), settings.shield, count)
    controller = Controller(observer, as_function(networks.agile), as_function(networks.recovery))

    def iterate() -> tuple[int, dict[str, float]]:
        for _ in range(finetune.horizon):
            task.sense()
            trainer.gather(task, finetune.sample_share)
            decision = shield.decide(planar_twist(task.state, task.estimate), task.goal, task.rays, task.estimate)
            task.step(controller.act(task.frame, task.goal, task.rays, task.estimate, decision))
        rate_share = finetune.rate_share * annealed(progress.steps / finetune.steps, 0.0)
        figures = task.statistics() | trainer.fit(rate_share, settings.workers)
        return finetune.horizon * count * settings.workers, figures

    phase.loop(parts, progress, finetune.steps, iterate)
