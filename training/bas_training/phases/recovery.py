"""The recovery policy: it first copies the agile policy's gait, and then learns by PPO."""

import numpy as np
import torch
from torch.nn.functional import mse_loss

from bas_core.arrays import Floats
from bas_core.signals import Estimate, Goal, Rays
from bas_sim.conditions import Physics
from bas_sim.robots import Snapshot
from bas_training.descent import descend
from bas_training.device import learners_device
from bas_training.learner import Learner
from bas_training.networks import Networks, as_function
from bas_training.phases.phase import Phase
from bas_training.settings import Settings
from bas_training.tasks.agile import AgileTask
from bas_training.tasks.agile_rewards import TURN_GAIN
from bas_training.tasks.recovery import RecoveryTask

_GOAL_AHEAD = 1.2  # m; near enough that the agile policy minds the goal's heading
_MINIBATCH = 512
_STRIDE_TICKS = 250


def _as_the_agile_policy_would(networks: Networks, task: RecoveryTask, observation: Floats) -> Floats:
    """Its actions on an empty floor, with each twist put as a goal that moves along."""
    observer, parts = task.observer, task.observer.recovery.unpack(observation)
    twist, shape = parts.pop("twist"), (task.count, observer.spec.rays.sectors)
    speed = np.linalg.norm(twist[:, :2], axis=1)
    goal = Goal(_GOAL_AHEAD * twist[:, :2] / (speed[:, None] + 1e-6), twist[:, 2] / TURN_GAIN, speed)
    rays = Rays(np.full(shape, np.inf), np.ones(shape, bool))
    physics = task.robots.physics.parameters
    if not task.settings.parts.explicit:  # the middle of a latent's range
        physics = np.broadcast_to(task.settings.spec.ranges.physics_bounds().mean(axis=0), physics.shape)
    truth = Estimate(physics, task.robots.velocity_in_base())
    return as_function(networks.agile)(observer.for_agile(observer.frame.pack(**parts), goal, rays, truth))


def _strides(settings: Settings, networks: Networks, rng: np.random.Generator) -> tuple[Snapshot, Physics]:
    """States from a few seconds of the agile policy's running, the faster the likelier."""
    task, taken = AgileTask.at_full_difficulty(settings, rng, networks.estimator), []
    for _ in range(_STRIDE_TICKS):
        task.step(as_function(networks.agile)(task.observe()[0]))
        speed = np.linalg.norm(task.robots.velocity, axis=1) + 0.2
        taken.append(task.robots.snapshot(rng.choice(task.count, task.count // 5 + 1, p=speed / speed.sum())))
    return Snapshot.join([state for state, _ in taken]), Physics.join([physics for _, physics in taken])


def train_recovery(phase: Phase) -> None:
    """From nothing, a policy that is not told its velocity takes many millions of steps to set off."""
    settings, ppo = phase.settings, phase.settings.recovery.ppo
    networks = phase.networks("agile", "student")
    phase.basis.clear()  # it only starts from that policy, and stays good when that is trained further
    device = learners_device(settings.device)
    learner = Learner(
        RecoveryTask.layouts(networks.observer), networks.observer.action, ppo, phase.rank, settings.workers, device
    )
    progress, rng = phase.resume(learner.parts)
    if progress.steps >= ppo.steps:
        return
    task = RecoveryTask(settings, settings.each(ppo.robots), rng, _strides(settings, networks, rng), progress.steps)

    def imitate() -> tuple[int, dict[str, float]]:
        """The pupil drives, so that it is corrected in the states that it really gets into."""
        lessons = []
        for _ in range(ppo.horizon):
            observation = task.observe()[0]
            lessons.append((observation, _as_the_agile_policy_would(networks, task, observation)))
            task.step(as_function(learner.policy)(observation) + rng.normal(0, ppo.initial_std, (task.count, 12)))
        inputs, wanted = (torch.from_numpy(np.concatenate(part)).to(device) for part in zip(*lessons, strict=True))
        for rows in torch.randperm(len(inputs)).split(settings.each(_MINIBATCH)):
            loss = mse_loss(learner.policy(inputs[rows]), wanted[rows])
            descend(learner.optimizer, loss, settings.workers)
        task.steps_done += (steps := ppo.horizon * task.count * settings.workers)
        return steps, task.statistics() | {"imitation/loss": loss.item()}

    phase.loop(learner.parts, progress, round(settings.recovery.imitation_share * ppo.steps), imitate)
    learner.attach(task)
    phase.loop(learner.parts, progress, ppo.steps, learner.iterate)
