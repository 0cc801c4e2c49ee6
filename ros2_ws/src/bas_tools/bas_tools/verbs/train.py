"""Train a model bundle."""

import argparse
from pathlib import Path

from bas_core.methods import trained_as
from bas_tools.options import add_method_option, add_settings_option

EXTRA = "train"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the run's folder; new or empty")
    parser.add_argument("--resume", action="store_true", help="go on with the run in DIR from its checkpoints")
    parser.add_argument(
        "--preset",
        type=str.lower,
        help="shipped (default): our bundle's recipe; quick: an hour on two cores; paper: its 11 rays",
    )
    add_method_option(parser, "default: bas")
    parser.add_argument(
        "--phase", type=str.lower, help="only this one: agile, student, recovery, value, finetune, rays or export"
    )
    add_settings_option(parser, "change settings, as in agile.ppo.steps=1e6; DIR/run.json lists them all")


def run(args: argparse.Namespace) -> int:
    from bas_training.presets import changes_of
    from bas_training.run import train

    method = [f"method={trained_as(args.method)}"] if args.method else []
    train(args.out, args.resume, args.phase, [*changes_of(args.preset), *method, *args.set])
    return 0
