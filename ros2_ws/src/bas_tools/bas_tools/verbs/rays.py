"""Print the rays for one saved depth image, to check a camera and its mount."""

import argparse
import json
import math
import sys
from pathlib import Path

from bas_core.errors import BadInputError
from bas_tools.options import add_bundle_options, add_predictor_option, number

EXTRA = "sim"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("image", type=Path, metavar="IMAGE", help=".npy in metres, or a 16-bit PNG in millimetres")
    for name, bounds, default, unit, meaning in (
        ("--hfov", (20, 150), 87, "DEG", "the width of the view"),
        ("--height", (0.1, 2), 0.37, "M", "of the camera above the floor"),
        ("--pitch", (-60, 60), 0, "DEG", "by which it looks down"),
    ):
        parser.add_argument(
            name, type=number(float, *bounds), default=default, metavar=unit, help=f"{meaning} (default: {default})"
        )
    parser.add_argument("--draw", type=Path, metavar="FILE", help="draw the rays over the image, into a new PNG")
    add_predictor_option(parser)
    add_bundle_options(parser)


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from bas_core import go1
    from bas_core.bundle import Bundle
    from bas_core.camera import Camera, Mount
    from bas_core.depth import RayPredictor, why_blind, why_not_metres
    from bas_tools.rays.files import load_depth
    from bas_tools.rays.overlay import overlay

    depth = load_depth(args.image)
    if why := why_not_metres(depth):
        raise BadInputError(f"{args.image}: {why}")
    mount = Mount.at((go1.CAMERA_POSITION[0], 0.0, args.height - go1.TRUNK_HEIGHT), pitch=math.radians(args.pitch))
    camera = Camera.centred(depth.shape[1], depth.shape[0], math.radians(args.hfov), mount)
    predictor = RayPredictor(Bundle(args.models).network("rays"), args.predictor)
    scan = predictor.scan(depth, camera, np.zeros(2), np.array([1.0, 0.0, 0.0, 0.0]))
    angles, hits, clear = scan.bearings[0], np.isfinite(scan.ranges[0]), scan.clear[0]
    ranges = np.where(hits, scan.ranges[0], np.where(clear > 0, clear, np.nan))
    if args.draw:
        picture = overlay(depth, camera, angles, ranges, hits)
        try:
            with args.draw.open("xb") as file:
                picture.save(file, "PNG")
        except OSError as error:
            raise BadInputError(f"{args.draw}: {error.strerror}; choose another --draw") from error
    if why := camera.why_unfit or why_blind(depth, scan):
        print(f"bas: the robot would not run by this picture: {why}", file=sys.stderr)
    known = [None if math.isnan(it) else round(it, 3) for it in ranges.tolist()]
    if args.json:
        print(json.dumps({"angles": angles.round(5).tolist(), "ranges": known, "hits": hits.tolist()}))
        return 0
    print("degrees left       m")
    for angle, distance, hit in reversed(list(zip(angles, known, hits, strict=True))):
        found = "      -  unknown" if distance is None else f"{distance:7.2f}  {'obstacle' if hit else 'clear so far'}"
        print(f"{math.degrees(angle):12.1f} {found}")
    return 0
