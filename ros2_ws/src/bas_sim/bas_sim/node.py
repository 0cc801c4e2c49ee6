"""The simulated Go1: Unitree's UDP protocol on loopback, a depth camera, and the truth under `sim/`."""

import math
import select
import socket
import time
from collections import deque
from pathlib import Path

import numpy as np
from bas_msgs.msg import Shield, Verdict
from bas_msgs.srv import Inject
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped

from bas_core import frames, go1
from bas_core.errors import BadInputError
from bas_ros import messages
from bas_ros.mailbox import Mailbox
from bas_ros.node import QUEUE, WAKE_S, BasNode, Host, run
from bas_sim.arena import Arena
from bas_sim.cable import Cable
from bas_sim.camera_topics import CameraTopics
from bas_sim.episodes import from_scene
from bas_sim.faults import ON_THE_CABLE, Faults, parse_fault
from bas_sim.firmware import Firmware
from bas_sim.judge import Judge
from bas_sim.odometry_topic import OdometryTopic
from bas_sim.scene import load_scene
from bas_sim.truth_topics import TruthTopics
from bas_sim.world import FULL_TIMESTEP_S

_STEPS_A_TICK, _TICKS_A_TRUTH, _TICKS_A_VERDICT = 10, 2, 5
_MOST_BEHIND_S = 0.02  # after a longer stall the simulation loses the time rather than racing through it
_GENTLE_SPEED, _OVERTURNED = 0.5, -0.7  # m/s; and the upward part of gravity at 45 degrees
_LINGER_S = 4.5  # told to end, it stays while the bridge lays the robot down


class SimulatedGo1(BasNode):
    def __init__(self, host: Host | None = None) -> None:
        super().__init__("sim_go1", host)
        source = Path(self.parameter("scene", "slalom-loaded", "A scene file, or an example's name"))
        scene, name = load_scene(source), self.parameter("scene_name", "", "For reports; empty for the file's")
        self._truth = TruthTopics(self, scene, name or source.stem)
        self._lockstep = self.parameter("lockstep", False, "Step once for each command, not in real time")
        port = self.parameter("port", 8007, "The UDP port on 127.0.0.1", (1024, 65535))
        self.faults, rng = Faults(), np.random.default_rng(0)
        for name in self.parameter("faults", "", "Those in force from the start, between commas").split(","):
            if name.strip():
                self._start(name, math.inf)

        self.arena = Arena([from_scene(scene)], go1.CROUCHED_POSE, rng)
        self.firmware, self._cable = Firmware(self.arena.robots, self.faults), Cable(self.faults, rng)
        self.camera = CameraTopics(self, self.arena, self.faults)
        self._odometry = OdometryTopic(self, self.arena.robots, self.faults)
        self._judge: Judge | None = None
        self._peer: tuple[str, int] | None = None
        self._damped_at, self._fallen = Time(), False
        self._speeds: deque[float] = deque(maxlen=5)
        self._verdicts = self.create_publisher(Verdict, "sim/verdict", QUEUE)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, QUEUE)
        self._shield = Mailbox(self, Shield, "shield")
        self.create_service(Inject, "sim/inject", self._on_inject)
        self.step(0.0)  # compiles what it needs before anything waits on it

        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(("127.0.0.1", port))
        except OSError as error:
            raise BadInputError(f"port {port}: {error.strerror}") from error

    def stamp(self) -> Time:
        return messages.stamp_at(self.firmware.time_s) if self._lockstep else super().stamp()

    def work(self) -> None:
        due, deadline = time.monotonic(), math.inf
        while not self.interrupted or (self.firmware.told_stiff and time.monotonic() < deadline):
            if self.interrupted:
                deadline = min(deadline, time.monotonic() + _LINGER_S)
            if not self._lockstep:
                while self.listen(max(due - time.monotonic(), 0)) is not None:
                    pass
                # The robot's clock keeps real time even where the physics has lost some.
                self.step(due)
                due = max(due + FULL_TIMESTEP_S, time.monotonic() - _MOST_BEHIND_S)
            elif self.listen(WAKE_S):
                self.step(self.firmware.time_s + FULL_TIMESTEP_S)
            else:
                self._publish_verdict()
            if self.firmware.steps % _STEPS_A_TICK == 0:
                self.spin_once(0)

    def listen(self, wait_s: float) -> bytes | None:
        """Take one packet. Returns it, or nothing if the robot did not get it whole; None if none came."""
        if not select.select([self._socket], [], [], wait_s)[0]:
            return None
        packet, sender = self._socket.recvfrom(2048)
        was_stiff = self.firmware.told_stiff
        if "unplugged" in self.faults or not self.firmware.obey(packet):
            return b""
        self._peer = sender
        if self.firmware.told_stiff != was_stiff:
            self._damped_at = self.stamp() if was_stiff else Time()
        return packet

    def step(self, clock_s: float) -> None:
        firmware = self.firmware
        for packet in self._cable.carry(firmware.step(clock_s)):
            if self._peer:
                self._socket.sendto(packet, self._peer)
        self.camera.update(firmware.time_s)
        self.faults.age(FULL_TIMESTEP_S)
        if firmware.steps % _STEPS_A_TICK == 0:
            self._odometry.publish()
            if not self._judge and (shield := self._shield.latest()) and shield.source != Shield.NOBODY:
                self._judge = Judge(self.arena)
            if self._judge:
                self._judge.update(_STEPS_A_TICK * FULL_TIMESTEP_S)
                self._watch_for_a_fall()
            self.arena.update_physics(self._judge.time_s if self._judge else -1.0)
        if firmware.steps % (_STEPS_A_TICK * _TICKS_A_TRUTH) == 0:
            self._truth.publish(self.arena)
        if firmware.steps % (_STEPS_A_TICK * _TICKS_A_VERDICT) == 0:
            self._publish_verdict()

    def _watch_for_a_fall(self) -> None:
        """Lying down touches the floor too, but slowly and upright."""
        robots = self.arena.robots
        self._speeds.append(float(np.linalg.norm(robots.velocity[0])))
        if robots.fallen[0]:
            overturned = frames.gravity_in_body(robots.quat)[0, 2] > _OVERTURNED
            self._fallen |= bool(overturned or max(self._speeds) > _GENTLE_SPEED)

    def _start(self, name: str, duration_s: float) -> None:
        if self._lockstep and parse_fault(name) in ON_THE_CABLE:
            raise BadInputError(f"the fault {name!r} needs real time: in lockstep the robot's packets are the clock")
        self.faults.start(name, duration_s)

    def _on_inject(self, request: Inject.Request, response: Inject.Response) -> Inject.Response:
        try:
            self._start(request.fault, request.duration if request.duration > 0 else math.inf)
            response.success, response.stamp = True, self.stamp()
        except BadInputError as error:
            response.message = str(error)
        return response

    def _on_goal(self, _: PoseStamped) -> None:
        self._judge = self._judge or Judge(self.arena)

    def _publish_verdict(self) -> None:
        if not (judge := self._judge):
            return
        robots = self.arena.robots
        self._verdicts.publish(
            Verdict(
                outcome=int(judge.outcome[0]),
                goal_index=int(judge.goal_index[0]),
                time=judge.time_s,
                time_to_goal=float(judge.time_to_goal[0]),
                speed=float(np.linalg.norm(robots.velocity[0, :2])),
                peak_speed=float(judge.peak_speed[0]),
                pose=robots.pose()[0],
                hit=bool(robots.hit[0]),
                fallen=self._fallen,
                damped_at=self._damped_at,
            )
        )


def main() -> int:
    return run(SimulatedGo1)
