"""Run to a goal among obstacles, within a speed limit, then turn to its heading and stand."""

import sys

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats, Ints
from bas_core.layout import Layout, Term
from bas_core.observations import Observer
from bas_core.signals import Estimate, Goal, Rays
from bas_sim import obstacles
from bas_training.fusion import Fusion
from bas_training.networks import EstimatorNetwork
from bas_training.settings import Settings
from bas_training.streaming_estimator import StreamingEstimator
from bas_training.tasks import agile_rewards, courses
from bas_training.tasks.motion import SPHERE_RADII
from bas_training.tasks.senses import Senses
from bas_training.tasks.task import HIDDEN_TERMS, Step, Task

_EPISODE_S = 8.0
_MARGIN = 0.015  # m; nearer than this counts as touching, since spheres only approximate the robot
_STEERED_SHARE = 0.1  # episodes whose goal moves with the robot, as a velocity command's does
_LIMITS, _LIMIT_INTERVAL_S = (0.28, 3.4), 15.0  # m/s, drawn evenly in their logarithm: low ones are hardest to keep
_LONG_STAND_SHARE = 0.025
_FAR_AHEAD = np.array([30.0, 0.0])
_CARRY_ON_SHARE = 0.6  # robots that start their next episode as they are, history included


class AgileTask(Task):
    def __init__(
        self,
        settings: Settings,
        count: int,
        rng: np.random.Generator,
        estimator: EstimatorNetwork,
        steps_done: int = 0,
        exact: bool = False,
        fusion: Fusion | None = None,
    ) -> None:
        """Without a `fusion`, the policy is told the estimate alone."""
        super().__init__(settings, count, rng, steps_done, exact)
        self._fusion, self.crash_weight, self._crashes, self._episodes = fusion, settings.agile.weights.crash, 0, 0
        self.estimator = StreamingEstimator(estimator, self.observer, count)
        self.respawned: Ints = np.arange(count)  # in the last step
        self._senses = Senses(settings.spec, count, rng)
        self._courses = courses.Courses(rng, count, settings.world.retry_share)
        self._obstacles = np.zeros((count, courses.SLOTS, obstacles.COLUMNS))
        self._target = np.zeros((count, 3))  # x, y, heading or NaN; in the base frame if steered
        self._steered, self.racing = np.zeros((2, count), bool)  # those that race get an open floor and a far goal
        self._speed_limit, self._time_left, self._rest_left, self._peak_speed, self._clearance = np.zeros((5, count))
        self.respawn(self.respawned, disorder=0.3)
        self._begin(self.respawned)
        self._time_left *= rng.random(count)

    @staticmethod
    def layouts(observer: Observer) -> tuple[Layout, Layout]:
        """The critic gets the true physics, and true ranges all around."""
        extra = (Term("clearance", 1, 0.4, 0.3), Term("steered", 1), *HIDDEN_TERMS)
        return observer.agile, Layout(*(term for term in observer.agile.terms if term.name != "seen"), *extra)

    @classmethod
    def at_full_difficulty(
        cls,
        settings: Settings,
        rng: np.random.Generator,
        estimator: EstimatorNetwork,
        exact: bool = False,
        fusion: Fusion | None = None,
    ) -> "AgileTask":
        """One worker's robots, with every curriculum at its end."""
        return cls(settings, settings.each(settings.agile.ppo.robots), rng, estimator, sys.maxsize, exact, fusion)

    def sense(self) -> None:
        """Set `state`, `frame`, `goal`, `rays`, `estimate` and `truth` for this tick. `observe` calls it."""
        robots, progress = self.robots, self.ramp(self.settings.agile.ppo.steps)
        self._pose, self.state = robots.pose(), robots.sense()
        self.frame, self.goal = self.observer.for_history(self.state), self._goal(self._pose)
        self.rays = self._senses.rays(self._obstacles, self._pose)
        self.truth = Estimate(robots.physics.parameters.copy(), robots.velocity_in_base())
        guess = self.estimator.update(self.frame)
        self.estimate = self._fusion(self.truth, guess, progress) if self._fusion else guess

    def observe(self) -> tuple[Floats, Floats]:
        self.sense()
        observer, frame, rays = self.observer, self.frame, self.settings.spec.rays
        true_ranges = obstacles.nearest_in_sectors(self._obstacles, self._pose, rays.edges, rays.max_range)
        known = observer.agile.unpack(
            observer.for_agile(frame, self.goal, Rays(true_ranges, self.rays.seen), self.truth)
        )
        del known["seen"]
        critic = self.critic_layout.pack(
            **known, clearance=np.minimum(self._clearance, 1.0), steered=self._steered, **self.hidden()
        )
        return observer.for_agile(frame, self.goal, self.rays, self.estimate), critic

    def step(self, action: Floats) -> Step:
        self.move(action)
        motion, agile, pose = self.motion, self.settings.agile, self.robots.pose()
        self._clearance = (obstacles.clearance(self._obstacles, motion.spheres()) - SPHERE_RADII).min(axis=1)
        fell = motion.fallen()
        run = agile_rewards.Run(
            goal=self._goal(pose),
            cruise_speed=1 + (agile.cruise_speed - 1) * self.ramp(agile.obstacle_ramp_steps),
            velocity=frames.turn(motion.velocity[:, :2], -pose[:, 2]),
            yaw_rate=motion.angular_velocity[:, 2],
            clearance=self._clearance.copy(),
            crashed=fell | (self._clearance < _MARGIN),
        )
        motion.resting = run.resting
        fear = self.ramp(agile.crash_ramp_steps)
        weights = vars(agile.weights) | {"crash": fear * self.crash_weight, "speeding": fear * agile.weights.speeding}
        reward = self.reward(agile_rewards, weights, run, 0.15 + 0.85 * self.ramp(self.settings.world.gait_ramp_steps))

        tick_s = self.settings.spec.tick_s
        crawling = (self._speed_limit > 0) & (self._speed_limit < 1) & ~self._steered  # needs longer to meet obstacles
        self._time_left -= tick_s * ~run.resting * np.where(crawling, 0.6, 1.0)
        self._rest_left -= tick_s * run.resting
        self._peak_speed = np.maximum(self._peak_speed, run.speed)
        timed_out = ((self._time_left <= 0) | (self._rest_left <= 0)) & ~run.crashed
        ended = timed_out | run.crashed
        self._crashes, self._episodes = self._crashes + int(run.crashed.sum()), self._episodes + int(ended.sum())
        unlimited = ended & np.isinf(self._speed_limit)
        self.note("episode/fell", fell[unlimited])
        self.note("episode/crashed", run.crashed[unlimited])
        self.note("episode/reached", (self._rest_left <= 0)[unlimited])
        self.note("episode/peak_speed", self._peak_speed[unlimited & timed_out])

        afresh = run.crashed | (run.speed > 0.8) | (self.rng.random(self.count) > _CARRY_ON_SHARE)
        self.respawned = np.flatnonzero(ended & afresh)
        if len(self.respawned):
            self.estimator.restart(self.respawned)
            luck, length = self.rng.random((2, len(self.respawned)))
            steps = self.settings.spec.history_steps
            self.stand_left[self.respawned] = (luck < agile.stand_share) * steps * np.minimum(0.3 + length, 1.0)
            self.respawn(self.respawned, disorder=0.3)
        if ended.any():
            self._courses.note_crashes(np.flatnonzero(run.crashed & ~fell & ~self._steered))
            self._begin(np.flatnonzero(ended))
        changing = self.now_and_then(_LIMIT_INTERVAL_S)
        self._draw_speed_limit(changing[~self._steered[changing]])
        return Step(reward, run.crashed, timed_out)

    def take_endings(self) -> tuple[int, int]:
        """The crashes, and all episodes that have ended, since the last call."""
        endings, self._crashes, self._episodes = (self._crashes, self._episodes), 0, 0
        return endings

    def _goal(self, pose: Floats) -> Goal:
        return Goal.toward(self._target, pose * ~self._steered[:, None], self._speed_limit.copy())

    def _begin(self, ids: Ints) -> None:
        """Lay a new course around each of these robots, wherever it is."""
        rng, count, poses = self.rng, len(ids), self.robots.pose()[ids]
        density = self.ramp(self.settings.agile.obstacle_ramp_steps)
        shapes, goals, headings = self._courses.draw(ids, density)
        origins = poses - headings[:, None] * (0, 0, 1)
        shapes[..., :2] = frames.placed_at(origins[:, None], shapes[..., :2])
        shapes[..., obstacles.YAW] += origins[:, 2:]
        heading = np.where(rng.random(count) < 0.2, rng.uniform(-np.pi, np.pi, count), np.nan)
        self._obstacles[ids], self._target[ids] = (
            shapes,
            np.column_stack([frames.placed_at(origins, goals), heading]),
        )
        self._draw_speed_limit(ids)
        self._time_left[ids], self._peak_speed[ids], self._clearance[ids] = _EPISODE_S, 0.0, 0.3
        self._rest_left[ids] = rng.uniform(0.2, 0.9, count) * np.where(rng.random(count) < _LONG_STAND_SHARE, 20, 1)
        self._senses.restart(ids, poses)

        self._steered[ids] = rng.random(count) < _STEERED_SHARE
        for i in ids[self._steered[ids]]:
            bearing = rng.uniform(-np.pi, np.pi) * rng.choice((0.1, 1.0))
            turn = rng.uniform(-0.8, 0.8) * (rng.random() < 0.6)
            self._target[i] = (*frames.turn(np.array([rng.uniform(0.8, 1.4), 0.0]), np.array(bearing)), turn)
            self._speed_limit[i] = max(rng.uniform(-0.3, 2.2 if abs(bearing) < 0.5 else 1.0), 0.0)
            self._time_left[i] = _EPISODE_S / 2
            self._obstacles[i] *= rng.random() < 0.5

        racers = ids[self.racing[ids]]
        self._target[racers] = np.column_stack([frames.placed_at(poses[self.racing[ids]], _FAR_AHEAD), racers * np.nan])
        self._obstacles[racers], self._steered[racers], self._speed_limit[racers] = 0.0, False, np.inf
        self._time_left[racers] = _EPISODE_S / 2

    def _draw_speed_limit(self, ids: Ints) -> None:
        kind, limit = (
            self.rng.random(len(ids)),
            np.exp(self.rng.uniform(np.log(_LIMITS[0]), np.log(_LIMITS[1]), len(ids))),
        )
        self._speed_limit[ids] = np.select([kind < 0.07, kind < 0.3], [0.0, limit], np.inf)
