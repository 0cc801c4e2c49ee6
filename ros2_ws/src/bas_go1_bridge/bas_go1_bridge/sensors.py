"""A reading, on ROS topics."""

import math
from dataclasses import fields

import numpy as np
from bas_msgs.msg import RobotState
from sensor_msgs.msg import BatteryState, Imu, JointState, Joy

from bas_core import signals
from bas_core.keys import Key
from bas_go1_bridge.channel import SENSED, Tick
from bas_go1_bridge.remote import axes_in, keys_in
from bas_ros import messages
from bas_ros.node import QUEUE, BasNode

_FIELDS = [field.name for field in fields(signals.RobotState)]


class SensorTopics:
    def __init__(self, node: BasNode) -> None:
        self._states = node.create_publisher(RobotState, "robot_state", QUEUE)
        self._state = messages.blank_state()
        # The standard topics repeat parts of it, and are built only for those who listen.
        self._others = [
            (node.create_publisher(JointState, "joint_states", QUEUE), lambda state, _: state.joints),
            (node.create_publisher(Imu, "imu", QUEUE), lambda state, _: state.imu),
            (node.create_publisher(Joy, "remote", QUEUE), _joy),
            (node.create_publisher(BatteryState, "battery", QUEUE), _battery),
        ]

    def publish(self, tick: Tick) -> None:
        state, sensed = self._state, SENSED.unpack(np.frombuffer(tick.sensed, np.float32)[None])
        messages.fill_state(state, signals.RobotState(*(sensed[name] for name in _FIELDS)), tick.stamp_s, tick.number)
        state.mode, state.command_latency = tick.mode, tick.latency_s
        state.joints.effort, state.foot_force = sensed["torque"][0].tolist(), sensed["foot_force"][0]
        acceleration, state.sticks = state.imu.linear_acceleration, sensed["sticks"][0]
        acceleration.x, acceleration.y, acceleration.z = sensed["acceleration"][0].tolist()
        self._states.publish(state)
        for publisher, build in self._others:
            if publisher.get_subscription_count():
                publisher.publish(build(state, tick))


def _joy(state: RobotState, tick: Tick) -> Joy:
    buttons = [int(bool(keys_in(tick.remote) & key.value)) for key in Key]
    return Joy(header=state.header, axes=axes_in(tick.remote), buttons=buttons)


def _battery(state: RobotState, tick: Tick) -> BatteryState:
    unmeasured = dict.fromkeys(("voltage", "temperature", "current", "charge", "capacity", "design_capacity"), math.nan)
    return BatteryState(header=state.header, percentage=tick.charge / 100, present=tick.charge > 0, **unmeasured)
