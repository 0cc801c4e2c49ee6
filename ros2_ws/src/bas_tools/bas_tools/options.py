"""Options that more than one verb has."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path

from bas_bringup import SHIPPED_MODELS


def number(kind: type[int] | type[float], low: float, high: float = math.inf) -> Callable[[str], float]:
    """An argparse type for a finite number within bounds."""

    def convert(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not (low <= value <= high and math.isfinite(value) and kind(value) == value):
            bounds = f"from {low} to {high}" if math.isfinite(high) else f"of {low} or more"
            raise argparse.ArgumentTypeError(f"{text!r} is not a {'whole ' * (kind is int)}number {bounds}")
        return kind(value)

    return convert


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, default=SHIPPED_MODELS, metavar="DIR", help="a bundle (default: ours)")
    parser.add_argument("--max-speed", type=number(float, 0, 100), metavar="V", help="m/s; replaces the scene's limit")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
