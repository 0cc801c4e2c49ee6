"""Phase 3: the estimator again, on histories that the whole system writes: standing, running and walking.

Its physics is exact. The shortcuts of the other phases make a payload read 0.2 kg too light.
"""

from dataclasses import replace

import numpy as np

from bas_core.controller import Controller
from bas_core.observations import planar_twist
from bas_core.shield import Shield
from bas_training.checkpoint import Parts
from bas_training.descent import annealed
from bas_training.estimator_trainer import EstimatorTrainer
from bas_training.phases.phase import Phase
from bas_training.tasks.agile import AgileTask
from bas_training.tasks.recovery import draw_twists

_TWIST_INTERVAL_S = 2.0


def finetune_estimator(phase: Phase) -> None:
    settings, finetune = phase.settings, phase.settings.finetune
    networks = phase.networks("agile", "student", "recovery", "value")
    observer, count = networks.observer, settings.each(settings.agile.ppo.robots)
    trainer = EstimatorTrainer(networks.estimator, observer, settings, count)
    parts: Parts = {"estimator": networks.estimator, "optimizer": trainer.optimizer}
    progress, rng = phase.resume(parts)
    task = AgileTask.at_full_difficulty(settings, rng, networks.estimator, exact=True)
    task.racing[count - round(finetune.racing_share * count) :] = True
    shield = Shield(observer, networks.running("value"), settings.shield, count)
    controller = Controller(observer, networks.running("agile"), networks.running("recovery"))
    walk, walkers = np.full((count, 3), np.nan), round(finetune.walking_share * count)

    def iterate() -> tuple[int, dict[str, float]]:
        for _ in range(finetune.horizon):
            task.sense()
            trainer.gather(task, finetune.sample_share)
            changing = task.now_and_then(_TWIST_INTERVAL_S)
            changing = changing[changing < walkers]
            walk[changing] = draw_twists(rng, len(changing), settings.spec)
            goal = replace(task.goal, walk=walk)
            decision = shield.decide(planar_twist(task.state, task.estimate), goal, task.rays, task.estimate)
            task.step(controller.act(task.frame, task.goal, task.rays, task.estimate, decision))
        rate_share = finetune.rate_share * annealed(progress.steps / finetune.steps, 0.0)
        figures = task.statistics() | trainer.fit(rate_share)
        return finetune.horizon * count * settings.workers, figures

    phase.loop(parts, progress, finetune.steps, iterate)
