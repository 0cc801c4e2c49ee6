"""Measure the safety rules and the ray predictor in simulation."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from bas_tools.options import add_bundle_options, number, print_figures, side_by_side

EXTRA = "sim"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    drills = parser.add_subparsers(required=True, metavar="DRILL", dest="drill")
    reactions = drills.add_parser("reactions", help="each fault's reaction time in the real graph, beside its limit")
    reactions.add_argument("events", nargs="*", type=str.lower, metavar="EVENT", help="default: all")
    reactions.add_argument("--repeats", type=number(int, 1, 100), default=1, metavar="N", help="default: 1")
    braking = drills.add_parser("braking", help="falls and stopping distance when the commands stop")
    braking.add_argument("--speed", type=number(float, 0.2, 4), metavar="V", help="m/s (default: full speed)")
    steering = drills.add_parser("steering", help="how well cmd_vel is followed, and whether silence stops it")
    steering.add_argument("--wall", action="store_true", help="instead, drive at full speed straight at a wall")
    rays = drills.add_parser("rays", help="the ray predictors' errors on cameras and shapes that are new to them")
    rays.add_argument("--mujoco", action="store_true", help="take the pictures with MuJoCo's renderer; it needs OpenGL")
    for drill in (braking, steering, rays):
        drill.add_argument("--episodes", type=number(int, 1, 100_000), default=1000, metavar="N", help="default: 1000")
        drill.add_argument("--seed", type=number(int, 0, 2**32), default=0, metavar="N", help="of the first episode")
    soak = drills.add_parser("soak", help="a long run of goals in the real graph")
    soak.add_argument("--minutes", type=number(float, 0.1, 1440), default=30.0, metavar="M", help="default: 30")
    soak.add_argument("--record", type=Path, metavar="DIR", help="write a bag into this new folder")
    for drill in (reactions, braking, steering, rays, soak):
        add_bundle_options(drill)


def run(args: argparse.Namespace) -> int:
    from bas_core.bundle import Bundle

    Bundle(args.models).check()
    if args.drill == "reactions":
        return _reactions(args)
    if args.drill == "rays":
        return _rays(args)
    if args.drill == "braking":
        from bas_tools.drills import braking

        figures = braking.run(args.models, args.speed, range(args.seed, args.seed + args.episodes), sys.stderr.isatty())
    elif args.drill == "steering":
        from bas_tools.drills import steering

        figures = steering.run(args.models, args.wall, range(args.seed, args.seed + args.episodes), sys.stderr.isatty())
    else:
        from bas_tools.drills import soak

        figures = soak.run(args.models, args.minutes, args.record, sys.stderr.isatty())
    print_figures(figures, args.json)
    return int(bool(figures.get("fault")))


def _rays(args: argparse.Namespace) -> int:
    from bas_tools.drills import rays

    figures = rays.run(args.models, args.mujoco, range(args.seed, args.seed + args.episodes), sys.stderr.isatty())
    print(json.dumps(figures) if args.json else side_by_side(figures))
    return 0


def _reactions(args: argparse.Namespace) -> int:
    from bas_core.errors import BadInputError, unknown
    from bas_tools.drills import reactions

    events = [case.event.lower() for case in reactions.CASES]
    for event in set(args.events) - set(events):
        raise BadInputError(unknown("event", event, events))
    rows: list[dict[str, Any]] = []
    for row in reactions.run(args.models, args.repeats, args.events):
        for line in [] if args.json else [row.keys()] * (not rows) + [row.values()]:
            event, *cells = ("-" if cell is None else cell for cell in line)
            print(f"{event:<24}" + "".join(f"{cell:>11}" for cell in cells), flush=True)
        rows.append(row)
    if args.json:
        print(json.dumps({"reactions": rows}))
    return int(any(row["worst_ms"] is None or row["worst_ms"] > row["limit_ms"] or row["falls"] for row in rows))
