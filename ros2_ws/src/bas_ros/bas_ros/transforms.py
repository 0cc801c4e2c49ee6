"""Poses from one frame of the tf tree into another."""

import struct
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage

from bas_core import frames
from bas_core.arrays import Floats
from bas_ros import unpack
from bas_ros.mailbox import Mailbox

_KEPT = 200  # messages. Our own push one out within 3 s, so a transform whose source has stopped is not used.
_CONJUGATE = np.array([1.0, -1.0, -1.0, -1.0])


class Transforms:
    """They are seldom needed, so the messages stay serialised until then."""

    def __init__(self, node: Node, topics: Sequence[str]) -> None:
        moving = QoSProfile(depth=_KEPT, reliability=ReliabilityPolicy.BEST_EFFORT)
        fixed = QoSProfile(depth=_KEPT, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._sources: list[tuple[Mailbox, deque[bytes]]] = [
            (Mailbox(node, TFMessage, topic, fixed if topic.endswith("static") else moving), deque(maxlen=_KEPT))
            for topic in topics
        ]

    def refresh(self) -> bool:
        """Whether any have come since the last call."""
        news = False
        for mailbox, kept in self._sources:
            for data, _ in mailbox.drain():
                kept.append(data)
                news = True
        return news

    def express(self, frame: str, target: str, position: Floats, quat: Floats) -> tuple[Floats, Floats] | None:
        """A pose of `frame` in `target`, by the newest transforms; None if they do not connect the two."""
        self.refresh()
        link_above = cache(self._link_above)
        root, position, quat = _to_root(link_above, frame, position, quat)
        target_root, origin, turn = _to_root(link_above, target, np.zeros(3), np.array([1.0, 0.0, 0.0, 0.0]))
        if root is None or root != target_root:
            return None
        return frames.to_body(turn, position - origin), frames.multiply(turn * _CONJUGATE, quat)

    def _link_above(self, frame: str) -> TransformStamped | None:
        # As CDR holds a whole string, with its length in front.
        name, old_name = (struct.pack("<I", len(it) + 1) + it + b"\0" for it in (frame.encode(), f"/{frame}".encode()))
        mentions = (data for _, kept in self._sources for data in reversed(kept) if name in data or old_name in data)
        links = (link for data in mentions for link in deserialize_message(data, TFMessage).transforms)
        return next((link for link in links if link.child_frame_id.lstrip("/") == frame), None)


def _to_root(
    link_above: Callable[[str], TransformStamped | None], frame: str, position: Floats, quat: Floats
) -> tuple[str | None, Floats, Floats]:
    """The root's name is None if the frames form a loop."""
    passed = set()
    while link := link_above(frame):
        if frame in passed:
            return None, position, quat
        passed.add(frame)
        turn = unpack.quaternion(link.transform.rotation)
        turn /= np.linalg.norm(turn) or np.nan
        position = unpack.vector(link.transform.translation) + frames.to_world(turn, position)
        frame, quat = link.header.frame_id.lstrip("/"), frames.multiply(turn, quat)
    return frame, position, quat
