"""Running the estimator during rollouts."""

import torch

from bas_core.arrays import Floats, Ints
from bas_core.history import History
from bas_core.observations import Observer
from bas_core.signals import Estimate
from bas_training.networks import EstimatorNetwork


class StreamingEstimator:
    """Gives what the network gives on the whole history, for a tenth of the work."""

    def __init__(self, network: EstimatorNetwork, observer: Observer, count: int) -> None:
        self.network, self._layout = network, observer.estimate
        self.history = History(count, observer.spec.history_steps, observer.frame.size)
        self._patches = History(count, observer.spec.history_steps, network.features)

    def restart(self, ids: Ints) -> None:
        self.history.restart(ids)
        self._patches.restart(ids)

    @torch.no_grad()
    def update(self, frame: Floats) -> Estimate:
        stride = self.network.patch_steps
        self.history.push(frame)
        self._patches.push(self.network.encode(torch.from_numpy(self.history.window[:, -stride:]))[:, 0].numpy())
        patches = torch.from_numpy(self._patches.window[:, stride - 1 :: stride])
        return Estimate(**self._layout.unpack(self.network.decode(patches).numpy()))
