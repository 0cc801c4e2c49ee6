"""Train a model bundle."""

import argparse
from pathlib import Path

from bas_tools.options import add_settings_option

EXTRA = "train"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the run's folder; new or empty")
    parser.add_argument("--resume", action="store_true", help="go on with the run in DIR from its checkpoints")
    parser.add_argument(
        "--preset", type=str.lower, help="shipped (default): our bundle's recipe; quick: an hour on two cores"
    )
    parser.add_argument(
        "--phase", type=str.lower, help="only this one: agile, recovery, value, finetune, rays or export"
    )
    add_settings_option(parser, "change settings, as in agile.ppo.steps=1e6; DIR/run.json lists them all")


def run(args: argparse.Namespace) -> int:
    from bas_training.presets import changes_of
    from bas_training.run import train

    train(args.out, args.resume, args.phase, [*changes_of(args.preset), *args.set])
    return 0
