"""The networks' inputs. Training, the benchmark and the nodes all build them here."""

import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Floats, clamp
from bas_core.layout import Layout, Term
from bas_core.motors import safe_range
from bas_core.signals import Estimate, Goal, Rays, RobotState
from bas_core.spec import Spec

_OTHER_LEG = (1, 0, 3, 2)
_OTHER_JOINT = [3 * leg + link for leg in _OTHER_LEG for link in range(3)]
_NEAR_GOAL = 0.5  # m; inside it the direction shrinks to zero, so that it does not spin at the goal


def _joints(name: str, centre: np.ndarray | float, spread: float) -> Term:
    return Term(name, 12, centre, spread, go1.per_joint(-1, 1, 1), _OTHER_JOINT)


def planar_twist(state: RobotState, estimate: Estimate) -> Floats:
    """(N, 3) forward speed, leftward speed and yaw rate."""
    return np.concatenate([estimate.velocity[:, :2], state.gyro[:, 2:]], axis=1)


class Observer:
    """The layouts that a spec implies, and the one way to fill each."""

    def __init__(self, spec: Spec) -> None:
        self.spec = spec
        self._default_pose = np.array(spec.default_pose)
        low, high = spec.ranges.physics_bounds()
        sectors = spec.rays.sectors
        right_to_left = range(sectors - 1, -1, -1)

        body = (
            Term("contacts", 4, 0.5, 1.0, mirror_order=_OTHER_LEG),
            Term("gyro", 3, 0.0, 1.5, (-1, 1, -1)),
            Term("gravity", 3, (0, 0, -1), 0.2, (1, -1, 1)),
            _joints("q", self._default_pose, 0.35),
            _joints("dq", 0.0, 7.0),
            _joints("last_action", 0.0, 2.0),
        )
        goal = (
            Term("goal_direction", 2, 0.0, 0.7, (1, -1)),
            Term("goal_distance", 1, spec.goal_radius / 2, spec.goal_radius / 3),
            Term("speed_limit", 1, spec.top_speed / 2, spec.top_speed / 3),
        )
        heading = (Term("has_heading", 1), Term("heading_error", 1, mirror_sign=-1))
        rays = (
            Term("log2_ranges", sectors, 1.2, 1.5, mirror_order=right_to_left),
            Term("seen", sectors, 0.5, 2.0, mirror_order=right_to_left),
        )
        physics = Term("physics", 5, (low + high) / 2, np.maximum(high - low, 0.01) / 2, (1, 1, -1, 1, 1))
        velocity = Term("velocity", 3, (1, 0, 0), (1.2, 0.6, 0.6), (1, -1, 1))
        twist = Term("twist", 3, 0.0, (1.0, 0.5, 1.5), (1, -1, -1))

        self.action = Layout(_joints("action", 0.0, 1.0))
        self.frame = Layout(*body)
        self.estimate = Layout(physics, velocity)
        self.agile = Layout(*body, *goal, *heading, *rays, physics, velocity)
        self.recovery = Layout(*body, twist)
        self.value = Layout(twist, *goal, *rays, physics)
        whole = Term("frame", self.frame.size)  # which saves taking it apart
        self._joined = [Layout(whole, *it.terms[len(body) :]) for it in (self.agile, self.recovery)]

    def describe(self) -> dict[str, list[tuple[str, int]]]:
        return {name: layout.describe() for name, layout in vars(self).items() if isinstance(layout, Layout)}

    def targets(self, action: Floats) -> Floats:
        """(N, 12) the joint targets that a policy's output stands for."""
        return safe_range(self._default_pose + self.spec.action_scale * action)

    def for_history(self, state: RobotState) -> Floats:
        """(N, frame size) one step of proprioception."""
        # Standing uses other gains than running. Scaled like this, a target means the same torque in every mode.
        targets = state.q + (state.sent_targets - state.q) * (state.sent_kp[:, None] / self.spec.kp)
        return self.frame.pack(
            contacts=state.contacts,
            gyro=state.gyro,
            gravity=frames.gravity_in_body(state.quat),
            q=state.q,
            dq=state.dq,
            last_action=(targets - self._default_pose) / self.spec.action_scale,
        )

    def for_agile(self, frame: Floats, goal: Goal, rays: Rays, estimate: Estimate) -> Floats:
        has_heading = ~np.isnan(goal.heading_error)
        return self._joined[0].pack(
            frame=frame,
            **self._surroundings(goal, rays),
            has_heading=has_heading,
            heading_error=np.where(has_heading, goal.heading_error, 0.0),
            physics=estimate.physics,
            velocity=estimate.velocity,
        )

    def for_recovery(self, frame: Floats, twist: Floats) -> Floats:
        return self._joined[1].pack(frame=frame, twist=twist)

    def for_value(self, twist: Floats, goal: Goal, rays: Rays, estimate: Estimate) -> Floats:
        return self.value.pack(twist=twist, **self._surroundings(goal, rays), physics=estimate.physics)

    def _surroundings(self, goal: Goal, rays: Rays) -> dict[str, np.ndarray]:
        distance = np.hypot(goal.in_base[:, :1], goal.in_base[:, 1:])
        return {
            "goal_direction": goal.in_base / np.maximum(distance, _NEAR_GOAL),
            "goal_distance": np.minimum(distance, self.spec.goal_radius),
            "speed_limit": np.minimum(goal.speed_limit, self.spec.top_speed),
            "log2_ranges": np.log2(clamp(rays.ranges, self.spec.rays.min_range, self.spec.rays.max_range)),
            "seen": rays.seen,
        }
