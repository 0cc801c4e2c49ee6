"""Options that more than one verb has."""

import argparse
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bas_bringup import SHIPPED_MODELS
from bas_bringup.network import PROFILES, namespace
from bas_core.methods import METHODS
from bas_core.predictors import PREDICTORS
from bas_core.providers import PROVIDER_HELP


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


def add_bundle_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, default=SHIPPED_MODELS, metavar="DIR", help="a bundle (default: ours)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_provider_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--provider", default="", help=PROVIDER_HELP)


def add_settings_option(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--set", action="extend", nargs="+", default=[], metavar="NAME=VALUE", help=meaning)


def add_method_option(parser: argparse.ArgumentParser, default: str) -> None:
    meaning = f"{', '.join(METHODS)}; {default}"
    parser.add_argument("--method", type=str.lower, choices=METHODS, metavar="NAME", help=meaning)


def add_predictor_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--predictor", type=str.lower, choices=PREDICTORS, default=PREDICTORS[0], help=f"default: {PREDICTORS[0]}"
    )


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add_bundle_options(parser)
    add_provider_option(parser)
    parser.add_argument("--max-speed", type=number(float, 0, 100), metavar="V", help="m/s; replaces the scene's limit")


def print_figures(figures: dict[str, Any], as_json: bool) -> None:
    width = max(map(len, figures)) + 2
    lines = (f"{name:<{width}}{'-' if value is None else value}" for name, value in figures.items())
    print(json.dumps(figures) if as_json else "\n".join(lines), flush=True)


def rounded(**figures: Any) -> dict[str, Any]:
    """As plain numbers, to three places."""
    return {name: it if it is None or isinstance(it, int) else round(float(it), 3) for name, it in figures.items()}


def side_by_side(columns: dict[str, dict[str, Any]]) -> str:
    rows = {"": list(columns)} | {key: [it[key] for it in columns.values()] for key in next(iter(columns.values()))}
    return "\n".join(
        f"{key:<24}" + "".join(f"{'-' if cell is None else cell:>11}" for cell in row) for key, row in rows.items()
    )


def add_namespace_option(parser: argparse.ArgumentParser, meaning: str) -> None:
    def convert(text: str) -> str:
        try:
            return namespace(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(f"{text!r}: {error}") from error

    parser.add_argument("--namespace", type=convert, metavar="NAME", help=meaning)


def add_stack_options(parser: argparse.ArgumentParser) -> None:
    """For verbs that talk to a running stack."""
    add_namespace_option(parser, "the stack's, if it has one")
    parser.add_argument(
        "--network", type=str.lower, choices=PROFILES, default="local", help="lan if it runs on another computer"
    )
    parser.add_argument(
        "--timeout", type=number(float, 0.1, 600), default=5.0, metavar="S", help="how long to look for it (default: 5)"
    )


def request_verb(name: str) -> tuple[Callable[[argparse.ArgumentParser], None], Callable[[argparse.Namespace], int]]:
    """`add_arguments` and `run` for one of the supervisor's requests."""

    def run(args: argparse.Namespace) -> int:
        from bas_tools.request import request

        return request(name, args)

    return add_stack_options, run
