"""The stack's topics -> what rviz draws. Nothing waits for this node."""

import json
import math
import time
from collections import deque
from functools import lru_cache
from xml.etree.ElementTree import ParseError

from bas_msgs.msg import Bundle, Estimate, Rays, RobotState, Shield
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from bas_core.arrays import Floats
from bas_core.errors import BadInputError
from bas_core.spec import RaySpec
from bas_monitor.links import Links
from bas_monitor.markers import markers
from bas_ros import unpack
from bas_ros.mailbox import Mailbox
from bas_ros.node import LATEST, QUEUE, BasNode, Host, giving_way, run

_PERIOD_S, _TURNS_A_DRAWING, _TURNS_A_PATH = 0.05, 2, 10
_STEP, _STEPS = 0.1, 500  # m between the path's poses, and how many it keeps


class MonitorNode(BasNode):
    def __init__(self, host: Host | None = None) -> None:
        super().__init__("monitor", host)
        urdf = self.parameter("robot_description", "", "The URDF, as `python -m bas_bringup.urdf` prints it")
        try:
            self._links = Links(urdf)
        except ParseError as error:
            raise BadInputError(f"robot_description is no URDF: {error}") from error
        self.create_publisher(String, "robot_description", LATEST).publish(String(data=urdf))
        self.create_publisher(TFMessage, "tf_static", LATEST).publish(self._links.fixed)
        self._tf = self.create_publisher(TFMessage, "tf", QUEUE)
        self._markers = self.create_publisher(MarkerArray, "markers", QUEUE)
        self._paths = self.create_publisher(Path, "path", QUEUE)
        kinds = {"robot_state": RobotState, "estimate": Estimate, "rays": Rays, "shield": Shield}
        self._states, self._estimates, self._rays, self._shields = (Mailbox(self, kinds[name], name) for name in kinds)
        self._bundles = Mailbox(self, Bundle, "bundle", LATEST)
        self._path: deque[PoseStamped] = deque(maxlen=_STEPS)
        self._tick = self._turns = 0

    def work(self) -> None:
        while not self.interrupted:
            time.sleep(_PERIOD_S)
            self.draw()
            if self._turns % _TURNS_A_DRAWING == 0:
                self.spin_once(0)

    def draw(self) -> None:
        self._turns += 1
        if not (state := self._states.latest()) or state.tick == self._tick:
            return
        self._tick = state.tick
        self._tf.publish(self._links.at(state.joints))
        if self._turns % _TURNS_A_DRAWING or not (estimate := self._estimates.latest()):
            return
        here = unpack.vector(estimate.pose.position)
        if not self._path or math.dist(here, unpack.vector(self._path[-1].pose.position)) > _STEP:
            self._path.append(PoseStamped(header=estimate.header, pose=estimate.pose))
        if self._turns % _TURNS_A_PATH == 0 and self._paths.get_subscription_count():
            self._paths.publish(Path(header=estimate.header, poses=list(self._path)))
        if (
            self._markers.get_subscription_count()
            and (rays := self._rays.latest())
            and (bundle := self._bundles.latest())
        ):
            shield = self._shields.latest() or Shield()
            self._markers.publish(markers(state.mode, estimate, rays, shield, _bearings(bundle.manifest)))


@lru_cache(maxsize=1)
def _bearings(manifest: str) -> Floats:
    edges = RaySpec(**json.loads(manifest)["spec"]["rays"]).edges
    return (edges[:-1] + edges[1:]) / 2


def main() -> int:
    with giving_way():
        return run(MonitorNode)
