"""From the robot's state to its physics, its velocity and where it is."""

import numpy as np

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.bundle import Network
from bas_core.history import History
from bas_core.observations import Observer
from bas_core.rest import Rest
from bas_core.signals import Estimate, RobotState

LONGEST_GAP_S = 0.1  # between two frames; after a longer one the history starts again


class Estimator:
    def __init__(self, observer: Observer, network: Network, count: int) -> None:
        self._observer, self._network = observer, network
        self.history = History(count, observer.spec.history_steps, observer.frame.size)

    def update(self, frame: Floats, elapsed_s: float = 0.0) -> Estimate:
        """`frame` is this tick's `Observer.for_history`."""
        if elapsed_s > LONGEST_GAP_S:
            self.history.restart(np.arange(len(frame)))
        self.history.push(frame)
        return Estimate(**self._observer.estimate.unpack(self._network(self.history.window)))


class Odometry:
    """Dead reckoning from the estimated velocity and the IMU. `odom` is level, and starts at the robot."""

    def __init__(self, count: int) -> None:
        self.xy = np.zeros((count, 2))
        self.quat = frames.from_yaw(np.zeros(count))
        self._undo_first_yaw: Floats | None = None
        self._velocity: Floats = np.zeros((count, 2))
        self._rest, self._time_s = Rest(count), 0.0

    def update(self, state: RobotState, in_base: Floats | None, elapsed_s: float) -> None:
        """Unless it has a velocity and its legs move, the robot stays put: a bias of 1 cm/s is 6 m in ten minutes."""
        if self._undo_first_yaw is None:
            self._undo_first_yaw = frames.from_yaw(-frames.yaw_of(state.quat))
        self.quat = frames.multiply(self._undo_first_yaw, state.quat)
        self._time_s += elapsed_s
        if in_base is None:  # or where it sets off would depend on how long ago the node started
            self._rest.restart(state.q)
        resting = self._rest.update(state.q, self._time_s)
        velocity = np.zeros(self.xy.shape) if in_base is None else frames.to_world(self.quat, in_base)[:, :2]
        if np.count_nonzero(resting):
            velocity[resting] = 0.0
        self.xy = self.xy + elapsed_s / 2 * (velocity + self._velocity)
        self._velocity = velocity

    def pose(self) -> Floats:
        """(N, 3) x, y and yaw."""
        return frames.planar(self.xy, self.quat)
