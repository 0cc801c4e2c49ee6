"""Run the whole ROS 2 graph against a simulated Go1."""

import argparse
import json
import os
import sys
from dataclasses import replace
from pathlib import Path

from bas_tools.options import add_run_options, number

EXTRA = "sim"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--scene", type=Path, default=Path("slalom-loaded"), metavar="FILE", help="default: slalom-loaded"
    )
    source.add_argument("--seed", type=number(int, 0, 2**32), metavar="N", help="that episode of the `paper` suite")
    parser.add_argument("--payload", type=number(float, -4, 30), metavar="KG", help="replaces the scene's")
    parser.add_argument("--friction", type=number(float, 0.01, 5), metavar="MU", help="replaces the scene's")
    parser.add_argument("--lockstep", action="store_true", help="wait for each tick's command; for a busy computer")
    parser.add_argument(
        "--fault",
        action="append",
        default=[],
        metavar="NAME[@S[+S]]",
        help="cause it so long after the first goal (default: 1 s), for so long; as in no-camera or kill:shield@2",
    )
    add_run_options(parser)


def run(args: argparse.Namespace) -> int:
    from bas_core.bundle import Bundle
    from bas_sim.episodes import paper_scene
    from bas_sim.scene import load_scene
    from bas_tools.demo.mishaps import Mishap
    from bas_tools.demo.picture import Display
    from bas_tools.demo.runner import Run
    from bas_tools.demo.stack import simulated

    scene = load_scene(args.scene) if args.seed is None else paper_scene(args.seed)
    physics = {name: value for name in ("payload", "friction") if (value := getattr(args, name)) is not None}
    max_speed = scene.max_speed if args.max_speed is None else args.max_speed
    scene = replace(scene, physics=replace(scene.physics, **physics), max_speed=max_speed)
    mishaps = [Mishap.parse(text) for text in args.fault]
    Bundle(args.models)

    with simulated(scene, args.models, args.lockstep) as stack:
        if args.json:
            figures = Run(stack, scene).play(mishaps)
            print(json.dumps(figures), flush=True)
        else:
            print(f"Starting five nodes and a simulated Go1, with ROS_DOMAIN_ID={os.environ['ROS_DOMAIN_ID']}.")
            print("The first start compiles, and takes longer.", flush=True)
            display = Display(scene, live=sys.stdout.isatty())
            figures = Run(stack, scene, display.update).play(mishaps)
            display.finish(figures)
    return 0 if figures["outcome"] == "reach" else 1
