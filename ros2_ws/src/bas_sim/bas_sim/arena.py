"""Episodes side by side in the full collision model, one robot in each."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

import mujoco
import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.signals import Parameter
from bas_sim.conditions import Physics
from bas_sim.episodes import Episode
from bas_sim.obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT, RADIUS, YAW
from bas_sim.robots import Robots
from bas_sim.world import full_world


class Arena:
    """The episodes must have the same number of obstacles."""

    def __init__(
        self, episodes: Sequence[Episode], q: Floats, rng: np.random.Generator, robot_file: Path | None = None
    ) -> None:
        self.episodes, self.starts = episodes, np.array([episode.start for episode in episodes])
        self.obstacles = np.array([episode.obstacles for episode in episodes])
        self.robots = Robots(full_world(self.obstacles.shape[1], robot_file), len(episodes), rng)
        self._build_obstacles()
        everyone = np.arange(len(episodes))
        self.robots.set_physics(everyone, Physics.join([episode.physics for episode in episodes]))
        self.robots.place(everyone, self.starts, q)
        events = [(event, i) for i, episode in enumerate(episodes) for event in episode.events]
        self._events = deque(sorted(events, key=lambda pair: pair[0].time))
        self._foot_friction: Floats | None = None

    def update_physics(self, time_s: float) -> None:
        """Apply the events that are due, and the patches under the feet. Call it every tick."""
        robots = self.robots
        while self._events and self._events[0][0].time <= time_s + 1e-9:
            event, i = self._events.popleft()
            physics = robots.physics.rows(np.array([i]))
            event.apply_to(physics)
            robots.set_physics(np.array([i]), physics)
        if any(episode.patches for episode in self.episodes):
            friction, feet = (
                np.repeat(robots.physics.parameters[:, [Parameter.FRICTION]], 4, axis=1),
                robots.feet,
            )
            for i, episode in enumerate(self.episodes):
                for patch in episode.patches:
                    on_it = (2 * np.abs(feet[i, :, :2] - patch.at) <= patch.size).all(axis=1)
                    friction[i, on_it] = patch.friction
            robots.set_foot_friction(friction)
            self._foot_friction = friction

    def true_physics(self) -> Floats:
        """(N, 5), with the friction that the feet stand on."""
        parameters = self.robots.physics.parameters.copy()
        if self._foot_friction is not None:
            parameters[:, Parameter.FRICTION] = self._foot_friction.mean(axis=1)
        return parameters

    def _build_obstacles(self) -> None:
        model, expand = self.robots.model, self.robots.batch.expand
        for slot, shape in enumerate(self.obstacles.transpose(1, 2, 0)):
            body, geom = model.body(f"obstacle_{slot}").id, model.geom(f"obstacle_{slot}").id
            is_round, half_height = shape[RADIUS] > 0, shape[HEIGHT] / 2
            extent = np.column_stack([*(shape[[HALF_LENGTH, HALF_WIDTH]] + shape[RADIUS]), half_height])
            expand("body_pos")[:, body] = np.column_stack([*shape[:2], half_height])
            expand("body_quat")[:, body] = frames.from_yaw(shape[YAW])
            expand("geom_type")[:, geom] = np.where(is_round, mujoco.mjtGeom.mjGEOM_CYLINDER, mujoco.mjtGeom.mjGEOM_BOX)
            expand("geom_size")[:, geom] = np.where(is_round[:, None], extent[:, [0, 2, 2]], extent)
            expand("geom_rbound")[:, geom] = np.linalg.norm(extent, axis=1)
            expand("geom_aabb")[:, geom, 3:] = extent
