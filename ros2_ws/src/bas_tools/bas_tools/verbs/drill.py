"""Measure the safety rules, the gait, adaptation and the ray predictor in simulation."""

import argparse
import importlib
import json
import sys
from pathlib import Path
from typing import Any

from bas_tools.options import add_bundle_options, number, print_figures, side_by_side

EXTRA = "sim"
_TABLES = {  # drills that have no options of their own
    "drop": "how fast the payload's estimate follows when 8 kg fall off in mid-run",
    "gait": "torques, action rate and foot lift at three speeds",
    "limits": "how well speed limits are kept, and whether lower ones are as safe",
    "margins": "how far from an obstacle the shield steps in, by load and floor",
    "stand": "creep and trembling over a minute of standing",
}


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
    tables = [drills.add_parser(name, help=meaning) for name, meaning in _TABLES.items()]
    for drill in (braking, steering, rays, *tables):
        drill.add_argument("--episodes", type=number(int, 1, 100_000), default=1000, metavar="N", help="default: 1000")
        drill.add_argument("--seed", type=number(int, 0, 2**32), default=0, metavar="N", help="of the first episode")
    soak = drills.add_parser("soak", help="a long run of goals in the real graph")
    soak.add_argument("--minutes", type=number(float, 0.1, 1440), default=30.0, metavar="M", help="default: 30")
    soak.add_argument("--record", type=Path, metavar="DIR", help="write a bag into this new folder")
    for drill in (reactions, braking, steering, rays, soak, *tables):
        add_bundle_options(drill)


def run(args: argparse.Namespace) -> int:
    from bas_core.bundle import Bundle

    Bundle(args.models).check()
    if args.drill == "reactions":
        return _reactions(args)
    if args.drill == "soak":
        from bas_tools.drills import soak

        figures = soak.run(args.models, args.minutes, args.record, sys.stderr.isatty())
        print_figures(figures, args.json)
        return int(bool(figures.get("fault")))
    own = [getattr(args, name) for name in ("speed", "wall", "mujoco") if name in args]
    seeds = range(args.seed, args.seed + args.episodes)
    figures = importlib.import_module(f"bas_tools.drills.{args.drill}").run(
        args.models, *own, seeds, sys.stderr.isatty()
    )
    if args.drill in ("braking", "steering") or args.json:
        print_figures(figures, args.json)
    else:
        print(side_by_side(figures))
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
