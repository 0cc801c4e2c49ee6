"""Nodes that share a process."""

import gc

import pytest
import rclpy
from numba.core.dispatcher import Dispatcher
from rclpy.publisher import Publisher
from std_msgs.msg import String

from bas_ros.node import BasNode, Host
from bas_tools.demo.processes import own_domain


@pytest.mark.parametrize(
    ("shared", "order"),
    [
        (True, ["in", "middle", "sent out", "sent middle", "chore"]),
        (False, ["in", "sent middle", "chore", "middle", "sent out"]),
    ],
)
def test_in_one_process_the_answer_leaves_first_and_ros_still_gets_every_message(monkeypatch, shared, order):
    events, publish = [], Publisher.publish
    with own_domain():
        rclpy.init()
        host = Host() if shared else None
        first, second, outside = BasNode("first", host), BasNode("second", host), BasNode("outside")
        try:
            middle, out, heard = first.writer(String, "middle"), second.writer(String, "out"), []

            def on_in(message):
                events.append("in")
                middle(String(data=message.data + "1"))
                first.exchange.afterwards(events.append, "chore")

            first.read(String, "in", on_in)
            second.read(String, "middle", lambda it: events.append("middle") or out(String(data=it.data + "2")))
            for topic in ("middle", "out"):
                outside.read(String, topic, lambda it: heard.append(it.data))
            outside.writer(String, "in")(String(data="0"))
            monkeypatch.setattr(
                Publisher, "publish", lambda to, it: events.append(f"sent {to.topic}") or publish(to, it)
            )
            for node in (first, second, outside) * 20:
                node.spin_once(0.001)
        finally:
            for node in (first, second, outside):
                node.destroy_node()
            rclpy.shutdown()
    assert events == order and sorted(heard) == ["01", "012"]


def test_no_tick_waits_for_the_compiler(start):
    def compiled():
        gc.unfreeze()  # training in this process hides what there was
        loops = (it for it in gc.get_objects() if type(it).__base__ is Dispatcher)
        return {(it.__name__, str(types)) for it in loops if "bas_core" in it.__module__ for types in it.signatures}

    rig = start(scene={"obstacles": [{"shape": "box", "at": [2.5, 0], "size": [0.2, 2]}]})
    before = compiled()
    rig.set_off(0.8)
    rig.tamper["value"] = lambda values: values * 0 + (0.5 if len(values) == 1 else -0.5)
    rig.until(lambda: rig.latest["shield"].recovering)
    rig.tamper.clear()
    rig.steer(0.3, 0.1, 0.5, seconds=0.2)
    assert len(before) > 15 and compiled() == before
