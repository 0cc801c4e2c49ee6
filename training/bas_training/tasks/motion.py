"""What the robots' bodies did in one tick: the truth that rewards and falls are judged on."""

import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Bools, Floats, Ints
from bas_sim.robots import CONTACT_FORCE, Robots

# Spheres that cover the robot: three on the trunk, then each leg's hip, mid-thigh, knee and foot.
_TRUNK_X = np.array([go1.NOSE_X - go1.HEAD_RADIUS, 0.09, -0.11])
SPHERE_RADII = np.array([go1.HEAD_RADIUS, 0.09, 0.09, *np.repeat([0.04, 0.03, 0.025, 0.025], 4)])


class Motion:
    def __init__(self, robots: Robots) -> None:
        self._robots, count = robots, robots.count
        self.feet: Floats = np.zeros((count, 4, 3))
        self.action = np.zeros((count, 12), np.float32)
        self.air_time, self.step_height = np.zeros((2, count, 4))  # the height is that of its latest swing
        self.resting = np.zeros(count, bool)  # the task sets it: the robot should be standing still

    def restart(self, ids: Ints) -> None:
        self.feet[ids], self.action[ids], self.air_time[ids] = self._robots.feet[ids], 0.0, 0.0

    def update(self, action: Floats, excess: Floats, tick_s: float) -> None:
        """`excess` is how far, in rad, the action's targets lay outside the safe range."""
        robots = self._robots
        self.action_change, self.action, self.excess = action - self.action, action.copy(), excess
        self.rotation = frames.matrix(robots.quat)
        self.position, self.velocity = robots.position.copy(), robots.velocity.copy()
        self.velocity_in_base = np.einsum("nji,nj->ni", self.rotation, self.velocity)
        self.angular_velocity = robots.angular_velocity.copy()
        self.q, self.dq, self.torque = robots.q, robots.dq, robots.torque
        self.hips, self.knees = robots.hips, robots.knees
        feet = robots.feet
        self.foot_velocity, self.feet = (feet - self.feet) / tick_s, feet
        self.contacts = robots.foot_force > CONTACT_FORCE
        self.step_height = np.maximum(self.step_height * (self.air_time > 0), feet[..., 2] - go1.FOOT_RADIUS)
        self.landed_after = self.air_time * self.contacts
        self.air_time = (self.air_time + tick_s) * ~self.contacts

    def spheres(self) -> Floats:
        """(N, 19, 3) centres, in the order of SPHERE_RADII."""
        trunk = self.position[:, None] + _TRUNK_X[:, None] * self.rotation[:, None, :, 0]
        return np.concatenate([trunk, self.hips, (self.hips + self.knees) / 2, self.knees, self.feet], axis=1)

    def fallen(self) -> Bools:
        """Stricter than the benchmark: only feet collide here, so a knee could sink through the floor."""
        sunk = (self.hips[..., 2].min(1) < 0.09) | (self.knees[..., 2].min(1) < 0.0)
        return sunk | (self.rotation[:, 2, 2] < 0.5)
