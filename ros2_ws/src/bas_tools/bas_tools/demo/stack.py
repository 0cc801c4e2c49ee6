"""The graph running against the simulated Go1, and a node that watches it."""

import json
import math
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from bas_msgs.msg import Estimate, RobotState, Shield, Verdict
from bas_msgs.srv import Inject
from geometry_msgs.msg import PoseStamped

from bas_bringup.graph import Parameters, composed, in_simulation, with_parameters
from bas_core.arrays import Floats
from bas_core.errors import BadInputError
from bas_core.signals import Mode
from bas_core.validation import plain
from bas_ros import unpack
from bas_ros.captions import captions
from bas_ros.mailbox import Mailbox
from bas_ros.node import QUEUE, giving_way
from bas_sim.scene import Scene
from bas_tools.client import Client, ros
from bas_tools.demo.mishaps import SIGNALS
from bas_tools.demo.processes import Graph, own_domain

PATIENCE_S = 120.0  # the first start compiles the numeric loops
_LISTENERS = ("shield", "sim_go1", "recorder")  # to a goal


class Stack(Client):
    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.graph = graph
        self.state = RobotState()
        self.verdict: Verdict | None = None
        self.verdicts_heard = 0
        self.first_in: dict[int, float] = {}  # when it was first seen in each mode
        self._answered_in_run = 0
        self._goal_poses = self.create_publisher(PoseStamped, "goal_pose", QUEUE)
        self._estimates, self._shields = Mailbox(self, Estimate, "estimate"), Mailbox(self, Shield, "shield")
        self.create_subscription(RobotState, "robot_state", self._on_state, QUEUE)
        self.create_subscription(Verdict, "sim/verdict", self._on_verdict, QUEUE)

    @property
    def takes_goals(self) -> bool:
        """The shield does once it has seen a tick in `run`; the second such state answers for that."""
        listeners = sum(self.graph.process_of(name).poll() is None for name in _LISTENERS)
        return self._answered_in_run >= 2 and self._goal_poses.get_subscription_count() >= listeners

    @property
    def blocked(self) -> bool:
        return bool((shield := self._shields.latest()) and shield.blocked)

    def caption(self) -> str:
        estimate, shield = self._estimates.latest(), self._shields.latest()
        parts = captions(self.state.mode, estimate, shield) if estimate and shield else []
        faults = [f"fault `{fault.cause}`: {fault.detail}" for fault in self.status.faults] if self.status else []
        return "   ".join(parts[:1] + faults if faults else parts)

    def why_faulty(self) -> str | None:
        faults = self.status.faults if self.status else []
        return self.graph.why_broken() or next((f"{fault.cause}: {fault.detail}" for fault in faults), None)

    def await_run(self) -> str | None:
        """Returns why the robot never came to take goals."""
        self.wait(lambda: self.takes_goals or self.why_faulty(), PATIENCE_S)
        return self.why_faulty() or (None if self.takes_goals else "the robot never came to `run`")

    def send_goal(self, xy: Floats, frame: str) -> None:
        goal = PoseStamped()
        goal.header.frame_id = frame
        goal.pose.position.x, goal.pose.position.y = map(float, xy)
        goal.pose.orientation.w = 0.0  # any heading
        self._goal_poses.publish(goal)

    def cause(self, name: str, duration_s: float = math.inf) -> float:
        """The name of a `Mishap`. Returns the wall time at which it took effect."""
        action, _, node = name.partition(":")
        if action in SIGNALS:
            now = time.time()
            self.graph.process_of(node).send_signal(SIGNALS[action])
            return now
        response = self.call("sim/inject", 30.0, Inject, fault=name, duration=duration_s)
        if not (response and response.success):
            raise BadInputError(response.message if response else f"the simulator did not take the fault {name!r}")
        return unpack.seconds(response.stamp)

    def await_rest(self) -> None:
        """Until the robot has stood or been limp for a second, or the simulator has gone quiet."""
        resting = 0
        for _ in range(1000):
            heard = self.verdicts_heard
            if resting == 10 or not (self.verdict and self.wait(lambda: self.verdicts_heard > heard, 5.0)):  # noqa: B023
                return
            standing = self.state.mode == Mode.STAND and self.graph.processes["go1_bridge"].poll() is None
            limp = self.status is not None and self.status.mode == Mode.LIMP
            resting = (resting + 1) * bool(standing or limp or unpack.seconds(self.verdict.damped_at))

    def _on_state(self, state: RobotState) -> None:
        self.state = state
        self.first_in.setdefault(state.mode, time.monotonic())
        self._answered_in_run = (self._answered_in_run + math.isfinite(state.command_latency)) * (
            state.mode == Mode.RUN
        )

    def _on_verdict(self, verdict: Verdict) -> None:
        self.verdict, self.verdicts_heard = verdict, self.verdicts_heard + 1


@contextmanager
def simulated(
    scene: Scene,
    models: Path,
    lockstep: bool = False,
    parameters: dict[str, Parameters] | None = None,
    usual_domain: bool = False,
    compose: bool = True,
    stand_ins: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[Stack]:
    """Unless `parameters` give the recorder other `bags`, the faults that it saves are thrown away."""
    with own_domain(usual_domain), ros(), tempfile.TemporaryDirectory(prefix="bas-demo-") as scratch:
        scene_file = Path(scratch) / "scene.json"
        scene_file.write_text(json.dumps(plain(scene)))
        nodes = in_simulation(str(scene_file), models, scene.max_speed, lockstep)
        nodes = with_parameters(with_parameters(nodes, {"recorder": {"bags": scratch}}), parameters or {})
        with (
            Graph(composed(nodes) if compose else nodes, Path(scratch), stand_ins) as graph,
            giving_way(),
            closing(Stack(graph)) as stack,
        ):
            yield stack
