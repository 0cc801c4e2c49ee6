"""robot_state, estimate, rays and shield -> joint_command."""

import numpy as np
from bas_msgs.msg import Estimate, JointCommand, Rays, RobotState, Shield

from bas_core.controller import Controller
from bas_ros import messages
from bas_ros.node import QUEUE, BasNode, run
from bas_ros.ticks import on_each_tick


class ControllerNode(BasNode):
    def __init__(self) -> None:
        super().__init__("controller")
        bundle = self.load_bundle()
        self._observer = bundle.observer
        self._controller = Controller(bundle.observer, bundle.network("agile"), bundle.network("recovery"))
        self._commands = self.create_publisher(JointCommand, "joint_command", QUEUE)
        topics = {"robot_state": RobotState, "estimate": Estimate, "rays": Rays, "shield": Shield}
        on_each_tick(self, topics, self._on_tick)

    def _on_tick(self, state: RobotState, estimate: Estimate, rays: Rays, shield: Shield) -> None:
        action = self._controller.act(
            self._observer.for_history(messages.state(state)),
            messages.goal(shield),
            messages.rays(rays),
            messages.estimate(estimate),
            messages.decision(shield),
        )
        targets = self._observer.targets(action)[0].astype(np.float32)
        self._commands.publish(JointCommand(header=state.header, tick=state.tick, targets=targets))


def main() -> int:
    return run(ControllerNode)
