"""Score a model bundle on the benchmark."""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from bas_tools.options import add_method_option, add_predictor_option, add_run_options, number

EXTRA = "sim"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--suite", type=str.lower, choices=("paper", "nominal", "onboard", "rooms", "field"), help="default: paper"
    )
    source.add_argument("--scene", type=Path, metavar="FILE", help="a scene, sensed as a real robot would")
    parser.add_argument("--episodes", type=number(int, 1, 1_000_000), default=1000, metavar="N", help="default: 1000")
    parser.add_argument("--seed", type=number(int, 0, 2**32), default=0, metavar="N", help="of the first episode")
    add_method_option(parser, "default: the bundle's own")
    parser.add_argument("--robot-model", type=Path, metavar="FILE", help="an MJCF of a Go1 to use in place of ours")
    add_predictor_option(parser)
    add_run_options(parser)


def run(args: argparse.Namespace) -> int:
    from bas_sim.scene import load_scene
    from bas_sim.world import full_world
    from bas_tools.benchmark import report, runner
    from bas_tools.benchmark.rollout import Trial

    # Refuse bad input now, not from inside a worker.
    source = load_scene(args.scene) if args.scene else args.suite or "paper"
    trial = Trial(args.models, source, args.method, args.max_speed, args.robot_model, args.predictor, args.provider)
    trial.open()[0].check()
    full_world(0, args.robot_model)

    seeds, show_progress = range(args.seed, args.seed + args.episodes), sys.stderr.isatty()
    results = runner.run(trial, seeds, show_progress)
    if source == "field":
        sprints = runner.run(replace(trial, source="sprint"), seeds, show_progress)
        figures = report.summarise_field(results, sprints, seeds)
    else:
        figures = report.summarise(results)
    print(json.dumps(figures) if args.json else report.table(figures))
    return 0
