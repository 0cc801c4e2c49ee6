"""For baselines whose policy has learned from the truth: a new estimator, which has only the history to go by."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss

from bas_core.arrays import Floats
from bas_training.checkpoint import Parts
from bas_training.descent import annealed
from bas_training.estimator_trainer import EstimatorTrainer
from bas_training.fusion import Fusion
from bas_training.networks import Networks, as_function, with_term
from bas_training.phases.phase import Phase
from bas_training.symmetry import keep_tied, tie_mlp
from bas_training.tasks.agile import AgileTask


def train_student(phase: Phase) -> None:
    settings, student, way = phase.settings, phase.settings.student, phase.settings.parts.student
    teacher, pupil = phase.networks("agile"), Networks(settings)
    observer, count = pupil.observer, settings.each(settings.agile.ppo.robots)
    ties = tie_mlp(pupil.agile, observer.agile, observer.action)
    pupil.agile.load_state_dict(teacher.agile.state_dict())
    lessons: list[tuple[Floats, Floats]] = []  # each tick's inputs to the pupil, and the teacher's actions
    inputs = wanted = torch.zeros(0)

    def action_error(guess: Tensor, _: Tensor, rows: Tensor) -> Tensor:
        return mse_loss(pupil.agile(with_term(inputs[rows], observer.agile, "physics", guess)), wanted[rows])

    def latent_error(guess: Tensor, truth: Tensor, rows: Tensor) -> Tensor:
        return trainer.absolute_error(guess, teacher.encoder(truth).detach(), rows)

    trainer: EstimatorTrainer = EstimatorTrainer(
        pupil.estimator, observer, settings, count, action_error if way == "copies" else latent_error
    )
    trainer.optimizer.add_param_group({"params": list(pupil.agile.parameters()), "weight_decay": 0.0})
    keep_tied(trainer.optimizer, ties)
    parts: Parts = {"policy": pupil.agile, "estimator": pupil.estimator, "optimizer": trainer.optimizer}
    progress, rng = phase.resume(parts)
    fusion = Fusion(settings, as_function(teacher.encoder)) if way == "watches" else None
    task = AgileTask.at_full_difficulty(settings, rng, pupil.estimator, fusion=fusion)
    drive, advise = pupil.running("agile"), teacher.running("agile")

    def iterate() -> tuple[int, dict[str, float]]:
        nonlocal inputs, wanted
        for _ in range(student.horizon):
            task.sense()
            trainer.gather(task, student.sample_share)
            observation = observer.for_agile(task.frame, task.goal, task.rays, task.estimate)
            if way == "copies":
                lessons.append((observation, advise(observer.for_agile(task.frame, task.goal, task.rays, task.truth))))
            task.step(drive(observation))
        if lessons:
            inputs, wanted = (torch.from_numpy(np.concatenate(part)) for part in zip(*lessons, strict=True))
            lessons.clear()
        rate_share = annealed(progress.steps / student.steps, settings.agile.ppo.anneal_from)
        trainer.optimizer.param_groups[1]["lr"] = rate_share * student.policy_learning_rate
        return student.horizon * count * settings.workers, task.statistics() | trainer.fit(rate_share)

    phase.loop(parts, progress, student.steps, iterate)
