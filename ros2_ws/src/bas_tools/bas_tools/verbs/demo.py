"""Run the whole ROS 2 graph against a simulated Go1."""

import argparse
from dataclasses import replace
from pathlib import Path

from bas_bringup import SHIPPED_MODELS
from bas_bringup.cameras import CAMERAS
from bas_core.errors import BadInputError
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
    parser.add_argument("--camera", type=str.lower, choices=CAMERAS, default="generic", help="the one to simulate")
    parser.add_argument("--lockstep", action="store_true", help="wait for each tick's command; for a busy computer")
    parser.add_argument(
        "--fault",
        action="append",
        default=[],
        metavar="NAME[@S[+S]]",
        help="cause it so long after the first goal (default: 1 s), for so long; as in no-camera or kill:shield@2",
    )
    parser.add_argument(
        "--record", type=Path, metavar="DIR", help="write a bag, for `bas replay`, into this new folder"
    )
    parser.add_argument("--record-depth", action="store_true", help="put the depth images into it too")
    parser.add_argument(
        "--drive", action="store_true", help="send no goals, and run until Ctrl-C, for `bas goal` and `bas teleop`"
    )
    parser.add_argument("--separate", action="store_true", help="give each node a process of its own")
    parser.add_argument("--view", action="store_true", help="open MuJoCo's viewer")
    parser.add_argument("--video", type=Path, metavar="FILE", help=".mp4, .webm, .gif or .webp; it needs no screen")
    add_run_options(parser)


def run(args: argparse.Namespace) -> int:
    from bas_core.bundle import Bundle
    from bas_sim.episodes import paper_scene
    from bas_sim.scene import load_scene
    from bas_tools.demo.mishaps import Mishap
    from bas_tools.demo.show import show

    scene = load_scene(args.scene) if args.seed is None else paper_scene(args.seed)
    physics = {name: value for name in ("payload", "friction") if (value := getattr(args, name)) is not None}
    max_speed = scene.max_speed if args.max_speed is None else args.max_speed
    scene = replace(scene, physics=replace(scene.physics, **physics), max_speed=max_speed)
    mishaps = [Mishap.parse(text) for text in args.fault]
    bundle = Bundle(args.models, args.provider)
    if args.provider or args.models != SHIPPED_MODELS:  # ours is known to load, and trying takes a while
        bundle.check()
    if any(it.name.endswith(":container") for it in mishaps) and (
        args.separate or any(it.singles_out for it in mishaps)
    ):
        raise BadInputError("there is no container with --separate, or with a --fault for one of the nodes in it")
    if args.record_depth and not args.record:
        raise BadInputError("--record-depth needs --record DIR")
    if args.drive and mishaps:
        raise BadInputError("--fault counts from the demo's own first goal, so it does not go with --drive")
    name = args.scene.stem if args.seed is None else f"paper, seed {args.seed}"
    return 0 if show(scene, name, mishaps, args)["outcome"] in ("reach", "ended") else 1
