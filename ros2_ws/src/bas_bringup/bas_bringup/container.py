"""The `container` program: the four nodes that answer a tick, in one process."""

from bas_controller.controller_node import ControllerNode
from bas_controller.shield_node import ShieldNode
from bas_estimator.node import EstimatorNode
from bas_ray_predictor.node import RayPredictorNode
from bas_ros.node import run


def main() -> int:
    return run(EstimatorNode, RayPredictorNode, ShieldNode, ControllerNode)
