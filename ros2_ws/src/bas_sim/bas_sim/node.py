"""The simulated Go1: Unitree's UDP protocol on loopback, a depth camera, and the truth on `sim/verdict`."""

import select
import socket
import time
from pathlib import Path

import numpy as np
from bas_msgs.msg import Verdict
from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from bas_core import go1
from bas_core.depth import Camera
from bas_core.errors import BadInputError
from bas_ros import messages
from bas_ros.node import QUEUE, WAKE_S, BasNode, run
from bas_sim import depth_camera
from bas_sim.arena import Arena
from bas_sim.episodes import from_scene
from bas_sim.firmware import Firmware
from bas_sim.judge import Judge
from bas_sim.scene import load_scene
from bas_sim.world import FULL_TIMESTEP_S

_STEPS_A_TICK, _TICKS_A_VERDICT = 10, 5
_MOST_BEHIND_S = 0.02  # after a longer stall the simulation loses the time rather than racing through it


class SimulatedGo1(BasNode):
    def __init__(self) -> None:
        super().__init__("sim_go1")
        scene = load_scene(Path(self.parameter("scene", "slalom-loaded", "A scene file, or an example's name")))
        self._lockstep = self.parameter("lockstep", False, "Step once for each command, not in real time")
        self._frame_period_s = 1 / self.parameter("camera_rate", 30.0, "Frames a second", (1.0, 100.0))
        fov = np.radians(self.parameter("camera_fov", 87.0, "The width of the view in degrees", (30.0, 140.0)))
        port = self.parameter("port", 8007, "The UDP port on 127.0.0.1", (1024, 65535))

        self._rng, self._camera = np.random.default_rng(0), Camera.centred(*depth_camera.IMAGE_SIZE, fov)
        self._arena = Arena([from_scene(scene)], go1.LYING_POSE, self._rng)
        self._firmware = Firmware(self._arena.robots)
        self._judge: Judge | None = None
        self._frame_due_s = 0.0
        self._images = self.create_publisher(Image, "depth/image", qos_profile_sensor_data)
        self._infos = self.create_publisher(CameraInfo, "depth/camera_info", qos_profile_sensor_data)
        self._verdicts = self.create_publisher(Verdict, "sim/verdict", QUEUE)
        self.create_subscription(PoseStamped, "goal_pose", self._on_goal, QUEUE)
        self._step()  # compiles what it needs before anything waits on it

        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.bind(("127.0.0.1", port))
        except OSError as error:
            raise BadInputError(f"port {port}: {error.strerror}") from error

    def work(self) -> None:
        peer, due = None, time.monotonic()
        while not self.interrupted:
            # In lockstep wait for one command; in real time take all that come until the next step is due.
            obeyed = False
            while not (obeyed and self._lockstep):
                wait_s = WAKE_S if self._lockstep else max(due - time.monotonic(), 0)
                if not select.select([self._socket], [], [], wait_s)[0]:
                    break
                packet, sender = self._socket.recvfrom(2048)
                if obeyed := self._firmware.obey(packet):
                    peer = sender
            if obeyed or not self._lockstep:
                due = max(due + FULL_TIMESTEP_S, time.monotonic() - _MOST_BEHIND_S)
                state = self._step()
                if peer:
                    self._socket.sendto(state, peer)

    def _step(self) -> bytes:
        state, firmware = self._firmware.step(), self._firmware
        if firmware.time_s >= self._frame_due_s:
            self._frame_due_s += self._frame_period_s
            self._publish_depth()
        if firmware.steps % _STEPS_A_TICK == 0:
            if self._judge:
                self._judge.update(_STEPS_A_TICK * FULL_TIMESTEP_S)
            else:
                self.spin_once(0)
            self._arena.update_physics(self._judge.time_s if self._judge else -1.0)
        if self._judge and firmware.steps % (_STEPS_A_TICK * _TICKS_A_VERDICT) == 0:
            self._publish_verdict(self._judge)
        return state

    def _on_goal(self, _: PoseStamped) -> None:
        self._judge = Judge(self._arena)

    def _publish_depth(self) -> None:
        robots, camera = self._arena.robots, self._camera
        stamp = messages.stamp_at(self._firmware.time_s) if self._lockstep else self.get_clock().now().to_msg()
        exact = depth_camera.render(camera, self._arena.obstacles[0], robots.position[0], robots.quat[0])
        shape = {
            "header": Header(stamp=stamp, frame_id="camera_optical"),
            "width": camera.width,
            "height": camera.height,
        }
        self._infos.publish(
            CameraInfo(**shape, k=[camera.fx, 0.0, camera.cx, 0.0, camera.fy, camera.cy, 0.0, 0.0, 1.0])
        )
        image = Image(**shape, encoding="32FC1", step=4 * camera.width)
        image.data.frombytes(depth_camera.spoil(exact, self._rng).astype("<f4").tobytes())
        self._images.publish(image)

    def _publish_verdict(self, judge: Judge) -> None:
        self._verdicts.publish(
            Verdict(
                outcome=int(judge.outcome[0]),
                goal_index=int(judge.goal_index[0]),
                time=judge.time_s,
                time_to_goal=float(judge.time_to_goal[0]),
                speed=float(judge.speed[0]),
                peak_speed=float(judge.peak_speed[0]),
                pose=self._arena.robots.pose()[0],
            )
        )


def main() -> int:
    return run(SimulatedGo1)
