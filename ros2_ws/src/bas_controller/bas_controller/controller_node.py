"""robot_state, estimate, rays and shield -> joint_command."""

import json

import numpy as np
from bas_msgs.msg import Bundle, Estimate, JointCommand, Rays, RobotState, Shield

from bas_core import plausible
from bas_core.controller import Controller
from bas_core.faults import Cause, Trouble
from bas_core.validation import plain
from bas_ros import messages, unpack
from bas_ros.node import LATEST, BasNode, Host, run
from bas_ros.ticks import on_each_tick

_SENDERS = ("bridge", "estimator", "ray predictor", "shield")  # of the topics; each waits for those before it


class ControllerNode(BasNode):
    def __init__(self, host: Host | None = None) -> None:
        super().__init__("controller", host)
        bundle = self.load_bundle()
        self._observer, self._spec = bundle.observer, bundle.spec
        self._controller = Controller(bundle.observer, bundle.network("agile"), bundle.network("recovery"))
        self._write = self.writer(JointCommand, "joint_command")
        identity = Bundle(identity=bundle.manifest.identity, manifest=json.dumps(plain(bundle.manifest)))
        self.create_publisher(Bundle, "bundle", LATEST).publish(identity)
        topics = {"robot_state": RobotState, "estimate": Estimate, "rays": Rays, "shield": Shield}
        on_each_tick(self, topics, self._on_tick, self._on_overdue)

    def _on_tick(self, state: RobotState, estimate: Estimate, rays: Rays, shield: Shield) -> None:
        """Every tick is answered, with targets or with the reason why there are none."""
        command = JointCommand(header=state.header, tick=state.tick)
        goal, decision = unpack.goal(shield), unpack.decision(shield)
        if not (trouble := unpack.trouble(shield.trouble) or plausible.check_decision(goal, decision, self._spec)):
            frame = self._observer.for_history(unpack.state(state))
            action = self._controller.act(frame, goal, unpack.rays(rays), unpack.estimate(estimate), decision)
            trouble = plausible.check_action(action)
            command.targets = self._observer.targets(action)[0].astype(np.float32)
        self._write(messages.flagged(command, trouble))

    def _on_overdue(self, state: RobotState, missing: int) -> None:
        trouble = Trouble(Cause.SILENT, f"the {_SENDERS[missing]} is silent")
        self._write(messages.flagged(JointCommand(header=state.header, tick=state.tick), trouble))


def main() -> int:
    return run(ControllerNode)
