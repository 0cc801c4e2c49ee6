"""One run of the graph, from starting its nodes to its outcome."""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import rclpy
from bas_msgs.msg import Verdict
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from bas_bringup.graph import in_simulation
from bas_core.validation import plain
from bas_sim.judge import Outcome
from bas_sim.scene import Scene
from bas_tools.demo.operator import Operator
from bas_tools.demo.processes import Graph, own_domain

_PATIENCE_S = 120.0  # the first start compiles the numeric loops


def run_demo(
    scene: Scene,
    models: Path,
    lockstep: bool = False,
    watch: Callable[[list[Verdict]], None] = lambda _: None,
) -> dict[str, Any]:
    """The figures that `bas demo --json` prints. `watch` gets the verdicts so far whenever one is added."""
    with own_domain(), tempfile.TemporaryDirectory(prefix="bas-demo-") as scratch:
        scene_file = Path(scratch) / "scene.json"
        scene_file.write_text(json.dumps(plain(scene)))
        with Graph(in_simulation(str(scene_file), models, scene.max_speed, lockstep), Path(scratch)) as graph:
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
            operator = Operator(scene)
            try:
                fault = _follow(operator, graph, watch)
                ending = {"outcome": "fault", "fault": fault} if fault else {"outcome": operator.outcome.name.lower()}
                return ending | operator.figures()
            finally:
                operator.destroy_node()
                rclpy.shutdown()


def _follow(operator: Operator, graph: Graph, watch: Callable[[list[Verdict]], None]) -> str | None:
    """Until the run has an outcome, or a fault, which is returned."""
    executor, shown = SingleThreadedExecutor(), 0
    executor.add_node(operator)
    while operator.outcome == Outcome.RUNNING:
        if name := graph.ended():
            return f"{name} ended: {graph.last_words(name)}"
        if operator.went_limp:
            return f"the robot went {graph.last_words('go1_bridge').partition(']: ')[2]}"
        if time.monotonic() - operator.heard_at > _PATIENCE_S:
            return "the graph stalled"
        executor.spin_once(0.1)
        if len(operator.verdicts) > shown:
            shown = len(operator.verdicts)
            watch(operator.verdicts)
    return None
