"""Time the stack, the benchmark and training, beside the published design."""

import argparse
import sys

from bas_core.errors import BadInputError, unknown
from bas_tools.options import add_bundle_options, add_provider_option, add_settings_option, print_figures

EXTRA = "sim"
PARTS = ("tick", "rays", "graph", "startup", "episodes", "training")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("parts", nargs="*", type=str.lower, metavar="PART", help=f"default: all of {', '.join(PARTS)}")
    add_settings_option(parser, "for the part `training`, as with `bas train`")
    add_bundle_options(parser)
    add_provider_option(parser)


def run(args: argparse.Namespace) -> int:
    from importlib import import_module

    from threadpoolctl import threadpool_limits

    from bas_core.bundle import Bundle
    from bas_tools.bench.timing import has_torch

    for part in set(args.parts) - set(PARTS):
        raise BadInputError(unknown("part", part, PARTS))
    bundle = Bundle(args.models, args.provider)
    bundle.check()
    parts = [part for part in PARTS if part in (args.parts or PARTS)]
    if not has_torch():
        if "training" in args.parts:
            raise BadInputError(
                'training needs torch; run `make setup`, or `pip install ".[train]"`, in a clone of BAS'
            )
        parts = [part for part in parts if part != "training"]
        print("Without torch, neither training nor the published design is timed.", file=sys.stderr)

    options = ["--models", str(args.models), "--provider", args.provider]
    arguments = {
        "tick": [bundle],
        "rays": [bundle],
        "graph": [bundle, args.provider],
        "training": [args.set],
    }
    figures: dict[str, float] = {}
    for part in parts:
        module = import_module(f"bas_tools.bench.{part}")
        with threadpool_limits(1):
            new = {name: float(f"{it:.3g}") for name, it in module.run(*arguments.get(part, [options])).items()}
        if set(bundle.providers.values()) != {"cpu"}:  # the published design is timed on the CPU
            new = {name: it for name, it in new.items() if "speedup" not in name}
        if not args.json:
            print(f"{chr(10) * bool(figures)}== {part}")
            print_figures({name: f"{it:g}" for name, it in new.items()}, as_json=False)
        figures |= new
    if args.json:
        print_figures(figures, as_json=True)
    return 0
