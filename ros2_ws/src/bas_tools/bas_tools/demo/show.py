"""One run of `bas demo`, with all that watches it."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Any

from bas_msgs.msg import Truth

from bas_bringup.graph import Parameters, on_provider
from bas_core.signals import Mode
from bas_recorder.folders import default_home, empty_folder
from bas_ros.node import QUEUE
from bas_sim.scene import Scene
from bas_tools.demo.mishaps import Mishap
from bas_tools.demo.picture import Display
from bas_tools.demo.runner import Run
from bas_tools.demo.stack import simulated
from bas_tools.options import print_figures


def show(scene: Scene, name: str, mishaps: Sequence[Mishap], args: argparse.Namespace) -> dict[str, Any]:
    recorder: Parameters = {"bags": str(default_home())}
    if args.record:
        recorder |= {"record": True, "record_depth": args.record_depth, "output": str(empty_folder(args.record))}
    parameters: dict[str, Parameters] = {"recorder": recorder, "sim_go1": {"scene_name": name, "camera": args.camera}}
    parameters |= on_provider(args.provider)
    display, video, viewer = Display(scene, live=sys.stdout.isatty() and not args.json), None, None
    if args.video:
        from bas_tools.demo.video import Video

        video = Video(args.video, scene)

    def on_truth(truth: Truth) -> None:
        if viewer:
            viewer.show(truth)
        if video and (stack.verdict or stack.state.mode == Mode.RUN):
            video.add(truth, stack.caption())

    with ExitStack() as opened:
        if args.view:
            from bas_tools.demo.viewer import Viewer

            viewer = opened.enter_context(closing(Viewer(scene)))
        compose = not (args.separate or any(mishap.singles_out for mishap in mishaps))
        stack = opened.enter_context(simulated(scene, args.models, args.lockstep, parameters, args.drive, compose))
        if video or viewer:
            stack.create_subscription(Truth, "sim/truth", on_truth, 5 * QUEUE)
        if not args.json:
            print(f"Starting the stack and a simulated Go1, with ROS_DOMAIN_ID={os.environ['ROS_DOMAIN_ID']}.")
            print("The first start compiles, and takes longer.", flush=True)
        run = Run(stack, scene, lambda verdicts: display.update(verdicts, stack.caption()))
        figures = run.attend() if args.drive else run.play(mishaps)
        if not args.json:
            display.finish()
        print_figures(figures, args.json)
    for line in stack.graph.log("recorder"):
        print(f"recorder: {line}", file=sys.stderr)
    if video:
        video.write()
    return figures
