"""The truth, as an outside odometry source would publish it on `sim/odom`."""

import numpy as np
from nav_msgs.msg import Odometry

from bas_ros import messages
from bas_ros.node import BASE, QUEUE, BasNode
from bas_sim.faults import Faults
from bas_sim.robots import Robots


class OdometryTopic:
    def __init__(self, node: BasNode, robots: Robots, faults: Faults) -> None:
        self._node, self._robots, self._faults = node, robots, faults
        self._publisher = node.create_publisher(Odometry, "sim/odom", QUEUE)
        self._message, self._offset = Odometry(child_frame_id=BASE), np.zeros(3)
        self._message.header.frame_id = "world"

    def publish(self) -> None:
        self._offset[0] += self._faults.take("odometry-jump")
        if "no-odometry" in self._faults or not self._publisher.get_subscription_count():
            return
        self._message.header.stamp, pose = self._node.stamp(), self._message.pose.pose
        if "frozen-odometry" not in self._faults:
            pose.position.x, pose.position.y, pose.position.z = (self._robots.position[0] + self._offset).tolist()
            pose.orientation = messages.quaternion_message(self._robots.quat[0])
        self._publisher.publish(self._message)
