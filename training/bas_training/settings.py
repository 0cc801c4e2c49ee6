"""Everything that decides a training run. `bas train --set agile.ppo.steps=1e6` changes any of it.

Every count is over all workers together, so their number changes what is learned only as far as their equal shares
must be rounded.
"""

from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic.dataclasses import dataclass

from bas_core.bundle import ShieldSettings
from bas_core.errors import unknown
from bas_core.methods import METHODS, Method, trained_as
from bas_core.spec import STRICT, Share, Spec

FIRST_TRAINING_SEED = 1_000_000  # lower seeds are for evaluation
Widths = Annotated[tuple[PositiveInt, ...], Field(min_length=1)]


@dataclass(frozen=True, config=STRICT)
class Ppo:
    steps: PositiveInt = 124_000_000  # robot-steps
    robots: PositiveInt = 1024
    horizon: PositiveInt = 24
    epochs: PositiveInt = 2
    minibatches: PositiveInt = 8
    actor: Widths = (256, 128, 128)
    critic: Widths = (256, 128, 64)
    learning_rate: PositiveFloat = 8e-4
    entropy: NonNegativeFloat = 0.003
    anneal_from: Annotated[float, Field(ge=0, lt=1)] = 0.35  # progress from which both of those fade
    initial_std: PositiveFloat = 0.8
    gamma: Share = 0.99
    gae_lambda: Share = 0.95
    l2: NonNegativeFloat = 1e-5
    weight_clip: PositiveFloat = 1.0


@dataclass(frozen=True, config=STRICT)
class GaitWeights:
    """One for each function in `tasks/gait_rewards.py`."""

    torque: float = -1.2e-4
    action_rate: float = -0.015
    rocking: float = -0.03
    bouncing: float = -0.7
    tilt: float = -4.0
    crouching: float = -5.0
    splay: float = -0.4
    out_of_range: float = -0.5
    low_knees: float = -20.0
    crossed_legs: float = -6.0
    dragging: float = -0.05
    air_time: float = 3.0
    low_steps: float = -15.0
    off_trot: float = -0.06
    fidgeting: float = -0.022
    lifted_at_rest: float = -0.12
    pose_at_rest: float = -0.1


@dataclass(frozen=True, config=STRICT)
class World:
    """How hard the world is, beyond `spec.ranges`. An interval is the mean time between two events."""

    max_slope_deg: Annotated[float, Field(ge=0, le=30)] = 12.0
    slope_share: Share = 0.25
    slippery_share: Share = 0.25  # of the floors, drawn again from the lowest quarter of the friction's range
    strong_share: Share = 0.5  # of the robots with flawed motors, which err upward: or sound ones would read too light
    retry_share: Share = 0.2  # of the courses, taken from those on which a robot has crashed
    push_speed: NonNegativeFloat = 0.5  # m/s
    push_interval_s: PositiveFloat = 8.0
    physics_interval_s: PositiveFloat = 20.0
    gait_ramp_steps: PositiveInt = 12_000_000  # the agile task's gait weights grow over these


@dataclass(frozen=True, config=STRICT)
class AgileWeights:
    """One for each function in `tasks/agile_rewards.py`."""

    alive: float = 1.0
    progress: float = 2.8
    at_goal: float = 1.0
    speeding: float = -14.0
    turning: float = -0.5
    looking_away: float = -0.3
    moving_blind: float = -0.5
    stalling: float = -1.2
    close_shave: float = -1.2
    crash: float = -300.0


@dataclass(frozen=True, config=STRICT)
class Agile:
    ppo: Ppo = Ppo()
    weights: AgileWeights = AgileWeights()
    cruise_speed: PositiveFloat = 4.2  # m/s; going faster earns nothing
    obstacle_ramp_steps: PositiveInt = 8_000_000  # the cruise speed grows over these too
    crash_ramp_steps: PositiveInt = 24_000_000  # one that fears crashes and speeding from the start never sets off
    stand_share: Share = 0.5  # of new robots, which first stand as the bridge makes them, up to a full history
    fusion_rate: NonNegativeFloat = 2.0  # the estimate's share of the policy's input is min(rate * progress, 1)


@dataclass(frozen=True, config=STRICT)
class Lagrangian:
    """For the methods that have one."""

    crash_budget: Share = 0.05  # of training's episodes, which are harder than the benchmark's
    rate: PositiveFloat = 3.0  # the multiplier's rise in an iteration in which all crash, in units of weights.crash


@dataclass(frozen=True, config=STRICT)
class Student:
    """For the methods that have one."""

    steps: PositiveInt = 4_000_000
    horizon: PositiveInt = 24
    sample_share: Annotated[float, Field(gt=0, le=1)] = 0.3
    policy_learning_rate: PositiveFloat = 1e-4  # where it copies actions


@dataclass(frozen=True, config=STRICT)
class RecoveryWeights:
    """One for each function in `tasks/recovery_rewards.py`."""

    alive: float = 3.0
    speed_tracking: float = 1.5
    turn_tracking: float = 1.0
    stepping: float = 1.2
    speed_error: float = -2.2
    turn_error: float = -0.6
    fall: float = -100.0


@dataclass(frozen=True, config=STRICT)
class Recovery:
    ppo: Ppo = Ppo(
        steps=30_000_000,
        actor=(192, 96, 64),
        critic=(128, 64, 64),
        learning_rate=6e-4,
        entropy=0.004,
        anneal_from=0.6,
        initial_std=0.45,
        gamma=0.98,
    )
    imitation_share: Share = 0.027  # of its steps, at the start, in which it copies the agile policy
    weights: RecoveryWeights = RecoveryWeights()
    entry_speed: PositiveFloat = 2.5  # m/s, the most at which a robot is thrown in


@dataclass(frozen=True, config=STRICT)
class Estimator:
    patch_steps: PositiveInt = 5  # the history is encoded in patches of this many steps
    encoder: Widths = (192, 96)
    head: Widths = (96,)
    learning_rate: PositiveFloat = 1.5e-3
    l2: NonNegativeFloat = 1e-6
    velocity_weight: PositiveFloat = 25.0  # of its loss against that of the physics; odometry adds its errors up
    sample_share: Annotated[float, Field(gt=0, le=1)] = 0.06  # of the agile phase's steps that it learns from
    reward_share: Annotated[float, Field(gt=0, le=1)] = 0.25  # the same, for a baseline's latent that reward shapes
    minibatch: PositiveInt = 512


@dataclass(frozen=True, config=STRICT)
class Value:
    steps: PositiveInt = 12_000_000
    horizon: PositiveInt = 96  # ticks in a rollout
    replay: PositiveInt = 70  # rollouts that are kept
    reuse: PositiveInt = 5  # of those, how many are learned from after each new one
    minibatch: PositiveInt = 4096
    hidden: Widths = (128, 64)
    learning_rate: PositiveFloat = 1.5e-3
    weight_decay: NonNegativeFloat = 0.02
    gamma: Share = 0.999999
    td_lambda: Share = 0.95
    ramp_steps: PositiveInt = 10  # before a crash, over which the danger rises
    takeover_interval_s: PositiveFloat = 2.5
    tailwind_interval_s: PositiveFloat = 2.5
    tailwind: NonNegativeFloat = 4.0  # m/s², for up to 0.4 s


@dataclass(frozen=True, config=STRICT)
class Finetune:
    steps: PositiveInt = 6_000_000
    walking_share: Share = 0.3  # of the robots, which follow random twists as for cmd_vel
    racing_share: Share = 0.25  # and which run flat out on an open floor, as no course lets them
    horizon: PositiveInt = 48
    sample_share: Annotated[float, Field(gt=0, le=1)] = 0.3
    rate_share: PositiveFloat = 0.4  # of estimator.learning_rate


@dataclass(frozen=True, config=STRICT)
class Rays:
    steps: PositiveInt = 70_000  # pictures
    minibatch: PositiveInt = 16
    replay: PositiveInt = 4000  # pictures that are kept
    reuse: PositiveInt = 2  # minibatches that it learns from for each new one
    channels: Widths = (16, 8, 8, 8)
    learning_rate: PositiveFloat = 6e-3
    near_weight: PositiveFloat = 2.0  # of a column with an obstacle close by


@dataclass(frozen=True, config=STRICT)
class Settings:
    method: str = "bas"  # see bas_core/methods.py
    seed: Annotated[int, Field(ge=FIRST_TRAINING_SEED, lt=2**32)] = FIRST_TRAINING_SEED
    workers: NonNegativeInt = 0  # single-threaded processes; 0 is one for each core. `torchrun` decides for itself
    device: Literal["auto", "cpu", "cuda"] = "auto"  # of PPO's networks; auto is CUDA if every rank has it
    checkpoint_interval_s: NonNegativeFloat = 30.0
    spec: Spec = Spec()
    world: World = World()
    gait: GaitWeights = GaitWeights()
    agile: Agile = Agile()
    lagrangian: Lagrangian = Lagrangian()
    student: Student = Student()
    recovery: Recovery = Recovery()
    estimator: Estimator = Estimator()
    value: Value = Value()
    finetune: Finetune = Finetune()
    rays: Rays = Rays()
    shield: ShieldSettings = ShieldSettings()

    def __post_init__(self) -> None:
        if self.method not in (trained := {trained_as(name) for name in METHODS}):
            raise ValueError(unknown("method", self.method, sorted(trained)))
        if any(width % 2 for it in (self.agile.ppo, self.recovery.ppo) for width in (*it.actor, *it.critic)):
            raise ValueError("the widths of ppo.actor and ppo.critic must be even: half are the others' mirror image")
        if any(width % 2 for width in self.value.hidden):
            raise ValueError("the widths of value.hidden must be even: half are the others' mirror image")
        patches, rest = divmod(self.spec.history_steps, self.estimator.patch_steps)
        if rest or patches < 2:
            raise ValueError("spec.history_steps must be two or more times estimator.patch_steps")
        for ppo in (self.agile.ppo, self.recovery.ppo):
            if self.each(ppo.robots) * ppo.horizon < ppo.minibatches or ppo.robots < self.workers:
                raise ValueError(f"ppo.robots is too few for {self.workers or 1} workers to fill ppo.minibatches")

    @property
    def parts(self) -> Method:
        return METHODS[self.method]

    def in_effect(self) -> "Settings":
        """With the defaults in place of what the method does not read."""
        return replace(
            self,
            lagrangian=self.lagrangian if self.parts.lagrangian else Lagrangian(),
            student=self.student if "student" in self.parts.phases else Student(),
        )

    def steps_of(self, phase: str) -> int:
        part = getattr(self, phase)
        return getattr(part, "ppo", part).steps

    def each(self, count: int) -> int:
        """One worker's share."""
        return max(count // max(self.workers, 1), 1)
