"""Time the ray predictor beside the paper's ResNet-18."""

import argparse

from bas_tools.options import add_bundle_options, print_figures

EXTRA = "sim,train"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_bundle_options(parser)


def run(args: argparse.Namespace) -> int:
    from bas_tools.bench import rays

    print_figures(rays.run(args.models), args.json)
    return 0
