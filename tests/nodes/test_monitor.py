import numpy as np
import pytest
from nav_msgs.msg import Path
from sensor_msgs.msg import PointCloud2
from visualization_msgs.msg import Marker, MarkerArray

from bas_core import go1
from bas_monitor.node import MonitorNode
from bas_ros import unpack
from bas_ros.transforms import Transforms


def test_what_rviz_draws_is_where_the_simulator_has_it(start):
    rig = start(scene={"obstacles": [{"shape": "cylinder", "at": [4, 1.2], "radius": 0.3}], "physics": {"payload": 6}})
    rig.add(MonitorNode, 0.05, "draw")
    markers, paths = rig.record("markers", MarkerArray), rig.record("path", Path)
    clouds, tree = rig.record("obstacles", PointCloud2), Transforms(rig.listener, ["tf", "tf_static"])
    rig.arm().goal(6, 0, "odom")
    rig.until(lambda: rig.robots.position[0, 0] > 2)
    drawn = {marker.ns: marker for marker in markers[-1].markers}
    assert unpack.vector(drawn["goal"].pose.position) == pytest.approx((6, 0, 0), abs=0.1)
    ends = np.array([unpack.vector(point)[:2] for point in drawn["rays"].points[1::2]])
    assert len(ends) == 28 and np.linalg.norm(ends - (4, 1.2), axis=1).min() == pytest.approx(0.3, abs=0.15)
    policy, _, value, payload, friction = drawn["estimates"].text.split("\n")
    assert (policy, value[:7], friction[:8]) == ("agile", "value -", "friction")
    assert float(payload.split()[1]) == pytest.approx(6, abs=2)
    points = np.frombuffer(clouds[-1].data, "<f4").reshape(-1, 3)
    assert len(points) and np.abs(np.linalg.norm(points[:, :2] - (4, 1.2), axis=1) - 0.3).max() < 0.25
    assert 0.8 < paths[-1].poses[-1].pose.position.x < 2.1 and abs(paths[-1].poses[0].pose.position.x) < 0.1

    rig.request("stop")
    rig.wait(2.0)
    assert markers[-1].markers[1].action == Marker.DELETE and markers[-1].markers[3].text.startswith("stand")
    origin, robots = np.array([1.0, 0, 0, 0]), rig.robots
    trunk = tree.express("base_link", "odom", np.zeros(3), origin)[0]
    feet = [tree.express(f"{leg}_foot", "odom", np.zeros(3), origin)[0] - trunk for leg in go1.LEGS]
    np.testing.assert_allclose(feet, robots.feet[0] - robots.position[0], atol=0.01)
