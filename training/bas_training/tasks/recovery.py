"""Take over at any speed and in any pose, and track a twist, knowing nothing of the physics."""

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats, Ints
from bas_core.layout import Layout
from bas_core.observations import Observer
from bas_training.settings import Settings
from bas_training.tasks import recovery_rewards
from bas_training.tasks.task import HIDDEN_TERMS, Step, Task

_EPISODE_S = 4.0
_TWIST_INTERVAL_S = 1.5
_STOP_SHARE = 0.22
_RESPAWN_SHARE = 0.6  # the others go on, some of them into long stands


class RecoveryTask(Task):
    def __init__(self, settings: Settings, count: int, rng: np.random.Generator, steps_done: int = 0) -> None:
        super().__init__(settings, count, rng, steps_done)
        self._twist = np.zeros((count, 3))
        self._time_left = rng.uniform(0, _EPISODE_S, count)
        self._take_over(np.arange(count))

    @staticmethod
    def layouts(observer: Observer) -> tuple[Layout, Layout]:
        return observer.recovery, Layout(*observer.recovery.terms, *observer.estimate.terms, *HIDDEN_TERMS)

    def observe(self) -> tuple[Floats, Floats]:
        robots = self.robots
        actor = self.observer.for_recovery(self.observer.for_history(robots.sense()), self._twist)
        return actor, self.critic_layout.pack(
            **self.actor_layout.unpack(actor),
            physics=robots.physics.parameters,
            velocity=robots.velocity_in_base(),
            **self.hidden(),
        )

    def step(self, action: Floats) -> Step:
        self.move(action)
        motion = self.motion
        tracking = recovery_rewards.Tracking(
            speed_error=np.linalg.norm(motion.velocity_in_base[:, :2] - self._twist[:, :2], axis=1),
            turn_error=np.abs(motion.angular_velocity[:, 2] - self._twist[:, 2]),
            fallen=motion.fallen(),
        )
        motion.resting = ~self._twist.any(axis=1) & (tracking.speed_error < 0.5)
        reward = self.reward(recovery_rewards, vars(self.settings.recovery.weights), tracking)

        self._time_left -= self.settings.spec.tick_s
        timed_out = (self._time_left <= 0) & ~tracking.fallen
        ended = timed_out | tracking.fallen
        self.note("episode/fell", tracking.fallen[ended])
        self._time_left[ended] = _EPISODE_S
        if len(fresh := np.flatnonzero(tracking.fallen | timed_out & (self.rng.random(self.count) < _RESPAWN_SHARE))):
            self._take_over(fresh)
        changing = self.now_and_then(_TWIST_INTERVAL_S)
        self._draw_twist(changing[self._twist[changing].any(axis=1) | (self.rng.random(len(changing)) < 0.7)])
        return Step(reward, tracking.fallen, timed_out)

    def _take_over(self, ids: Ints) -> None:
        """Start in mid-stride, as after the agile policy."""
        rng, robots, count = self.rng, self.robots, len(ids)
        hardness = 0.2 + 0.8 * self.ramp(self.settings.recovery.ppo.steps // 3 + 1)
        self.respawn(ids, disorder=0.6 * hardness)
        top = self.settings.recovery.entry_speed
        velocity = hardness * rng.uniform((-0.5, -0.7), (top, 0.7), (count, 2))
        robots.velocity[ids, :2] = frames.turn(velocity, frames.yaw_of(robots.quat[ids]))
        robots.angular_velocity[ids] = hardness * rng.uniform(-1, 1, (count, 3)) * (1, 1, 2)
        self._draw_twist(ids)

    def _draw_twist(self, ids: Ints) -> None:
        rng, count = self.rng, len(ids)
        twist = rng.uniform(-1, 1, (count, 3)) * self.settings.spec.max_twist
        self._twist[ids] = twist * (rng.random((count, 3)) < 0.8) * (rng.random((count, 1)) > _STOP_SHARE)
