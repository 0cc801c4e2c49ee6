"""The simulated Go1, the SDK and every node in one process, stepped 2 ms at a time on a clock of our own."""

import json
import math
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import rclpy
from bas_msgs import msg
from bas_msgs.action import GoTo
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped, Twist, Vector3
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.publisher import Publisher

from bas_bringup.graph import in_simulation
from bas_controller.controller_node import ControllerNode
from bas_controller.shield_node import ShieldNode
from bas_core import frames
from bas_core.bundle import Bundle
from bas_core.interrupts import Interrupts
from bas_core.signals import Mode
from bas_estimator.node import EstimatorNode
from bas_go1_bridge.channel import Channel, Reply, Request
from bas_go1_bridge.driver import Driver
from bas_go1_bridge.node import BridgeNode
from bas_ray_predictor.node import RayPredictorNode
from bas_recorder.node import RecorderNode
from bas_ros import messages
from bas_ros.node import BasNode
from bas_sim import wire
from bas_sim.node import SimulatedGo1
from bas_tools.demo.processes import own_domain

STEP_S = 0.002
NODES = {
    "estimator": EstimatorNode,
    "ray predictor": RayPredictorNode,
    "shield": ShieldNode,
    "controller": ControllerNode,
}


@dataclass
class Packet:
    """A command as the robot received it."""

    time: float
    motors: np.ndarray
    brake_targets: np.ndarray  # what the bridge's recovery policy had last asked for

    @property
    def damped(self):
        return not self.motors["kp"].any() and (self.motors["kd"] == 3 * 16).all()

    @property
    def braking(self):
        """Most joints, since the torque limit may move some targets."""
        return not self.damped and np.isclose(self.motors["q"], self.brake_targets, atol=1e-5).sum() >= 6

    @property
    def standing(self):
        return (self.motors["kp"] == 90 * 32).all()


def _pose(x, y, yaw, frame):
    goal = PoseStamped()
    goal.header.frame_id, goal.pose.position.x, goal.pose.position.y = frame, float(x), float(y)
    goal.pose.orientation = messages.quaternion_message(np.zeros(4) if yaw is None else frames.from_yaw(np.array(yaw)))
    return goal


class Rig:
    def __init__(self, patch):
        self.now, self.wall_offset, self.packets = 0.0, 1.8e9, []
        self.tamper = {}  # by network: a function of its output
        self._brake_targets, self._replies, self._published = np.full(12, np.nan), [], []
        patch.setattr(BasNode, "stamp", lambda _: messages.stamp_at(self.now + self.wall_offset))
        patch.setattr(RecorderNode, "steady_ns", lambda _: round(self.now * 1e9))
        patch.setattr("time.time_ns", lambda: 0)  # so that the recorder takes every message as just sent
        for flag, value in {"_signalled": False, "insisted": False, "_ctrl_c_at": math.inf}.items():
            patch.setattr(Interrupts, flag, value)
        load, publish = Bundle.network, Publisher.publish
        patch.setattr(Publisher, "publish", lambda out, it: publish(out, it) or self._published.append(out.topic_name))
        patch.setattr(Bundle, "network", lambda bundle, name: self._tap(bundle, load(bundle, name), name))

        self.sim, self.nodes = SimulatedGo1(), {name: make() for name, make in NODES.items()}
        self.robots, self.inject = self.sim.arena.robots, self.sim.faults.start
        self._to_node, self._to_driver = Channel.pair()
        self._bridge = BridgeNode(self._to_driver)
        self.driver = Driver(
            self._to_node.receive(0), self._to_node, lambda: self.now, lambda: self.now + self.wall_offset
        )
        self.supervisor = self.driver.supervisor
        self._bridge.open()

        self.listener, self.diagnostics, self.latest = rclpy.create_node("listener"), {}, {}
        self.listener.create_subscription(DiagnosticArray, "diagnostics", self._on_diagnostics, 10)
        self._goals = self.listener.create_publisher(PoseStamped, "goal_pose", 10)
        self._velocities = self.listener.create_publisher(Twist, "cmd_vel", 10)
        self._action, self._counts, self.chores = None, None, []
        self.frozen = set()  # of nodes
        self.everyone = (self.sim, self._bridge, self.listener, *self.nodes.values())
        for topic, kind in {"estimate": msg.Estimate, "shield": msg.Shield}.items():
            self.listener.create_subscription(kind, topic, lambda it, key=topic: self.latest.update({key: it}), 10)

    def _tap(self, bundle, network, name):
        bridges = hasattr(self, "_bridge")  # the controller, which also stands with that policy, was made before

        def run(batch):
            output = self.tamper.get(name, lambda output: output)(network(batch))
            if name == "recovery" and bridges and not batch[:, bundle.observer.recovery["twist"]].any():
                self._brake_targets = bundle.observer.targets(output)[0]
            return output

        return run

    def _on_diagnostics(self, array):
        self.diagnostics |= {status.name.removeprefix("bas: "): status for status in array.status}

    def record(self, topic, kind):
        heard = []
        self.listener.create_subscription(kind, topic, heard.append, 10)
        return heard

    def _deliver(self):
        """Within one process DDS delivers as it publishes, so there is nothing to wait for."""
        while (message := self._to_driver.receive(0)) is not None:
            self._replies.append(message) if isinstance(message, Reply) else self._bridge.relay(message)
        while self._published:
            for node, subscription in self._subscriptions(self._published.pop(0)):
                take = subscription.handle.take_message
                while node not in self.frozen and (taken := take(subscription.msg_type, False)):
                    subscription.callback(taken[0])

    def _subscriptions(self, topic):
        """Without the mailboxes, which their owners read."""
        counts = [len(node._subscriptions) for node in self.everyone]
        if counts != self._counts:
            self._counts, self._readers = counts, defaultdict(list)
            for node in self.everyone:
                for it in node.subscriptions:
                    self._readers[it.topic_name] += [(node, it)] * it.callback_group.can_execute(it)
        return self._readers[topic]

    def add(self, make, period_s, method):
        """A node that keeps its own time."""
        self.everyone += (node := make(),)
        self.chores.append((round(period_s / STEP_S), getattr(node, method)))
        return node

    def recorder(self):
        return self.add(RecorderNode, 0.1, "poll")

    def go_to(self, x, y=0.0, yaw=None, frame="odom", **more):
        """The action's goal handle, with its `result` to come and the `feedback` so far."""
        if not self._action:
            self._action, executor = ActionClient(self.listener, GoTo, "go_to"), SingleThreadedExecutor()
            executor.add_node(self.listener)
            self.chores += [(1, lambda: executor.spin_once(0)), (1, lambda: self.nodes["shield"].spin_once(0))]
            self.until(self._action.server_is_ready)
        feedback = []
        goal = GoTo.Goal(pose=_pose(x, y, yaw, frame), **more)
        sent = self._action.send_goal_async(goal, lambda it: feedback.append(it.feedback))
        self.until(sent.done)
        handle = sent.result()
        handle.result, handle.feedback = handle.get_result_async(), feedback
        return handle

    def outcome(self, handle, seconds=10.0):
        self.until(handle.result.done, seconds)
        return handle.result.result().result

    def steer(self, forward, left=0.0, turn=0.0, seconds=1.0):
        """At 20 Hz. Returns the mean of the true twist."""
        twist = Twist(linear=Vector3(x=float(forward), y=float(left)), angular=Vector3(z=float(turn)))
        moved = np.zeros(3)
        for _ in range(round(seconds / 0.05)):
            self._velocities.publish(twist)
            before = self.robots.pose()
            self.wait(0.05)
            moved += frames.relative(before, self.robots.pose())[0]
        return moved / seconds

    def step(self, bridge_alive=True):
        self.now = round(self.now + STEP_S, 6)
        while (packet := self.sim.listen(0)) is not None:
            if packet:
                self.packets.append(Packet(self.now, wire.decode_command(packet), self._brake_targets))
        self.sim.step(self.now)
        if bridge_alive:
            self.driver.exchange()
        self._deliver()
        while bridge_alive and self.driver.serve(0):
            self.driver.exchange()
        for steps, chore in self.chores:
            if self.sim.firmware.steps % steps == 0:
                chore()

    def wait(self, seconds):
        for _ in range(round(seconds / STEP_S)):
            self.step()

    def until(self, done, seconds=6.0):
        """Returns how long it took."""
        began = self.now
        while not done():
            assert self.now - began < seconds, f"still {self.supervisor.mode.name}: {self.supervisor.reason}"
            self.step()
        return self.now - began

    def request(self, name):
        """Returns the refusal."""
        self._to_driver.send(Request(name))
        self.until(lambda: self._replies)
        return self._replies.pop().refusal

    def press(self, keys, seconds=0.4):
        self.inject(f"keys:{keys}")
        self.wait(seconds)

    def stand(self):
        self.until(lambda: self.request("stand") is None)
        self.until(lambda: self.supervisor.mode == Mode.STAND)

    def goal(self, x, y=0.0, frame="base_link"):
        self._goals.publish(_pose(x, y, None, frame))

    def arm(self):
        if self.supervisor.mode == Mode.LIMP:
            self.stand()
        assert self.request("run") is None
        self.wait(0.05)
        return self

    def set_off(self, speed=1.5):
        self.arm().goal(50)
        self.until(lambda: self.speed > speed)
        self.robots.touched[:] = False
        self.packets.clear()
        return self

    @property
    def speed(self):
        return np.linalg.norm(self.robots.velocity[0, :2])

    @property
    def faults(self):
        return [cause.label for cause in self.supervisor.faults]

    @property
    def level(self):
        return frames.gravity_in_body(self.robots.quat)[0, 2] < -math.cos(math.radians(15))

    def damps_within(self, seconds):
        self.until(lambda: self.packets and self.packets[-1].damped, seconds + 1e-6)
        self.packets.clear()
        self.wait(0.3)
        assert self.packets and all(packet.damped for packet in self.packets)

    def brakes_within(self, seconds):
        """And then stands still on its feet, having never been let go."""
        self.until(lambda: self.supervisor.mode == Mode.BRAKING and self.packets[-1].braking, seconds + 1e-6)
        first = len(self.packets)
        self.until(lambda: self.packets[-1].standing)
        self.wait(0.3)
        assert all(packet.braking or packet.standing for packet in self.packets[first:])
        assert self.speed < 0.1 and self.level and not self.robots.fallen[0]
        assert all(np.isfinite(packet.motors["q"]).all() for packet in self.packets)

    def lies_down_within(self, seconds):
        """It is damped only once it is at rest and close to the floor, and it comes down slowly."""
        began = self.now
        while not (self.packets and self.packets[-1].damped):
            assert self.now - began < seconds
            assert self.supervisor.mode == Mode.BRAKING or self.now - began < 0.05 or self.robots.velocity[0, 2] > -0.5
            self.step()
        assert self.speed < 0.1 and self.robots.position[0, 2] < 0.15
        self.damps_within(0)
        assert self.level


@contextmanager
def started(patch, folder, scene=None, **parameters):
    (folder / "scene.json").write_text(json.dumps({"goals": [[1, 0]]} | (scene or {})))
    for node in in_simulation(str(folder / "scene.json"), max_speed=2.0):
        parameters = node.parameters | {"auto_arm": False, "bags": str(folder / "bags")} | parameters
    (folder / "parameters.yaml").write_text(json.dumps({"/**": {"ros__parameters": parameters}}))
    with own_domain():
        rclpy.init(args=["--ros-args", "--params-file", str(folder / "parameters.yaml"), "--log-level", "fatal"])
        rig = None
        try:
            yield (rig := Rig(patch))
        finally:
            for node in rig.everyone if rig else ():
                node.destroy_node()
            rclpy.shutdown()
