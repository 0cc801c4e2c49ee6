"""The learned ray predictor."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus, softsign

from bas_core.signals import SURVEY_SHAPE
from bas_training.settings import Rays


class RayNetwork(nn.Module):
    """(N, *SURVEY_SHAPE) -> (N, columns, rings) the chance that a column's first obstacle is in that ring or nearer.

    It only picks the cell. The range comes from the points in it, so it is as exact as the camera.
    """

    def __init__(self, settings: Rays) -> None:
        super().__init__()
        stack: list[nn.Module] = [nn.Conv2d(SURVEY_SHAPE[0], settings.channels[0], 1), nn.ReLU()]
        for depth, widths in enumerate(pairwise(settings.channels)):
            reach = (max(depth, 1), 2**depth)
            stack += [nn.Conv2d(*widths, 3, padding=reach, dilation=reach), nn.ReLU()]
        last = nn.Conv2d(settings.channels[-1], 1, 1)
        nn.init.constant_(last.get_parameter("bias"), -4.0)  # most cells are empty
        self.layers = nn.Sequential(*stack, last)

    def hazard(self, cells: Tensor) -> Tensor:
        """Minus the log of the chance that there is no obstacle up to and including each ring."""
        return softplus(self.layers(2 * softsign(cells))[:, 0]).cumsum(-1)

    def forward(self, cells: Tensor) -> Tensor:
        return 1 - torch.exp(-self.hazard(cells))
