"""What the agile policy is told of the physics and its velocity while it learns: the truth, the estimate, or a mix."""

from bas_core.bundle import Network
from bas_core.signals import Estimate
from bas_training.settings import Settings


class Fusion:
    def __init__(self, settings: Settings, encoder: Network) -> None:
        """`encoder` turns the true physics into what a teacher is told."""
        self._method, self._rate, self._encoder = settings.parts, settings.agile.fusion_rate, encoder

    def __call__(self, truth: Estimate, guess: Estimate, progress: float) -> Estimate:
        share = {"ramp": min(self._rate * progress, 1.0), "truth": 0.0, "estimate": 1.0}[self._method.fusion]
        velocity = (1 - share) * truth.velocity + share * guess.velocity
        if self._method.told in ("history", "nothing"):  # of which there is no truth
            return Estimate(guess.physics, velocity)
        return Estimate((1 - share) * self._encoder(truth.physics) + share * guess.physics, velocity)
