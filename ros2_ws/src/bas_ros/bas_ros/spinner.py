"""Waits for the messages of a process's nodes at a fraction of the executor's cost.

rclpy's executor builds its wait set anew, in Python, for every message, which takes longer than a tick's own work.
So subscriptions are served from one wait set that is kept, and the executor is called only for all the rest.
"""

import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

_BUSY_S = 0.05  # for which the executor has it all after a request, since one step leads to the next
_CHORES_S = 0.25  # between its turns otherwise, for events, tasks and the services that every node has
_STANDARD = ("rcl_interfaces", "type_description_interfaces")


class _Executor(SingleThreadedExecutor):
    changed = True

    def wake(self) -> None:
        """A node calls it whenever it gains or loses an entity."""
        self.changed = True
        super().wake()


class Spinner:
    def __init__(self) -> None:
        self._executor = _Executor()
        self._wait_set: Any = None
        self._busy_until = self._chores_at = 0.0

    def add(self, node: Node) -> None:
        self._executor.add_node(node)
        self._executor.changed = True

    def remove(self, node: Node) -> None:
        self._executor.remove_node(node)
        self._executor.changed = True
        if not self._executor.get_nodes():
            self._executor.shutdown()
            if self._wait_set:
                self._wait_set.destroy_when_not_in_use()

    def wake(self) -> None:
        """A task has something to do."""
        self._busy_until = time.monotonic() + _BUSY_S

    def spin_once(self, wait_s: float) -> None:
        if (now := time.monotonic()) < self._busy_until:
            self._executor.spin_once(min(wait_s, _BUSY_S))
            return
        if now >= self._chores_at:
            self._chores_at = now + _CHORES_S
            self._executor.spin_once(0)
            wait_s = 0.0
        if self._executor.changed:
            self._prepare()
        wait_set = self._wait_set
        wait_set.clear_entities()
        places = [wait_set.add_subscription(it.handle) for it in self._subscriptions]
        for service in self._services:
            wait_set.add_service(service.handle)
        for client in self._clients:
            wait_set.add_client(client.handle)
        for action in self._actions:
            action.add_to_wait_set(wait_set)
        wait_set.wait(round(wait_s * 1e9))
        for place, it in zip(places, self._subscriptions, strict=True):
            if wait_set.is_ready("subscription", place) and (taken := it.handle.take_message(it.msg_type, it.raw)):
                it.callback(taken[0])
        asked = wait_set.get_ready_entities("service") or wait_set.get_ready_entities("client")
        if asked or any(action.is_ready(wait_set) for action in self._actions):
            self.wake()

    def _prepare(self) -> None:
        self._executor.changed, nodes = False, self._executor.get_nodes()
        self._subscriptions = [it for node in nodes for it in node.subscriptions if it.callback_group.can_execute(it)]
        services = [it for node in nodes for it in node.services]
        self._services = [it for it in services if not it.srv_type.__module__.startswith(_STANDARD)]
        self._clients = [it for node in nodes for it in node.clients]
        self._actions = [it for node in nodes for it in node.waitables if not it.get_num_entities().num_events]
        # In the order that WaitSet takes them. The one guard condition is only room: an empty set is an error.
        sizes = {"subscriptions": len(self._subscriptions), "guard_conditions": 1, "timers": 0}
        sizes |= {"clients": len(self._clients), "services": len(self._services), "events": 0}
        extra = [it.get_num_entities() for it in self._actions]
        totals = [size + sum(getattr(it, f"num_{kind}") for it in extra) for kind, size in sizes.items()]
        self._wait_set = rclpy_implementation.WaitSet(*totals, self._executor.context.handle)
