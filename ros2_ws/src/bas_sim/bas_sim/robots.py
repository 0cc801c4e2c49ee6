"""A batch of simulated Go1s: drive them, and read their sensors or the truth.

The world's frame is the floor's. A slope tilts gravity, and the IMU with it.
"""

from dataclasses import dataclass

import mujoco
import numpy as np
from mjbatch import Batch

from bas_core import frames, go1
from bas_core.arrays import Bools, Floats, Ints
from bas_core.motors import limit_torque
from bas_core.signals import COM, Parameter, RobotState
from bas_sim import actuators
from bas_sim.conditions import Columns, Flaws, Physics
from bas_sim.world import RESTING_TIMESTEP_S

GRAVITY = 9.81
CONTACT_FORCE = 3.0  # N
_PAYLOAD_INERTIA = np.array([0.0039, 0.0064, 0.0079])  # m² (per kg) of a 25 x 18 x 12 cm box
# Half-widths of the uniform sensor noise, and the chance that a foot sensor is wrong for a tick.
_NOISE = {"tilt": 0.04, "gyro": 0.2, "q": 0.01, "dq": 1.5, "contact": 0.08}


@dataclass(frozen=True)
class Snapshot(Columns):
    """Robots in mid-stride."""

    state: Floats  # MuJoCo's own
    commands: Floats


class Robots:
    def __init__(self, model: mujoco.MjModel, count: int, rng: np.random.Generator, threads: int = 1) -> None:
        self.model, self.count, self.rng = model, count, rng
        self.batch = Batch(model, count, threads)
        self.physics, self.flaws = Physics.nominal(count), Flaws.none(count)
        self.torque = np.zeros((count, 12))
        self.touched = np.zeros((count, model.nsensor - 4), bool)  # the world's contact sensors, latched

        self._qpos, self._qvel = self.batch.bind("qpos"), self.batch.bind("qvel")
        self._applied, self._sensors = self.batch.bind("qfrc_applied"), self.batch.bind("sensordata")
        self._sites, self._bodies = self.batch.bind("site_xpos"), self.batch.bind("xpos")
        self._trunk = model.body("trunk").id
        self._soles = [model.site(f"{leg}_sole").id for leg in go1.LEGS]
        joints = [model.joint(name) for name in go1.JOINT_NAMES]
        self._q_index = np.array([joint.qposadr[0] for joint in joints])
        self._dq_index = np.array([joint.dofadr[0] for joint in joints])
        self._thighs, self._calves = ([joint.bodyid[0] for joint in joints[link::3]] for link in (1, 2))
        self._calf_geoms = [np.flatnonzero(model.geom_bodyid == calf) for calf in self._calves]
        self._commands, self._earlier_commands = np.zeros((2, count, 4, 12))
        self._yaw_error, self._rested, self._step_s = np.zeros(count), False, model.opt.timestep
        self._floor_tilt = np.tile([1.0, 0.0, 0.0, 0.0], (count, 1))

        # Views of the true state. The angular velocity is in the base frame, the rest in the world's.
        self.position, self.quat = self._qpos[:, :3], self._qpos[:, 3:7]
        self.velocity, self.angular_velocity = self._qvel[:, :3], self._qvel[:, 3:6]
        self.foot_force, self._touches = self._sensors[:, :4], self._sensors[:, 4:]
        self.gravity = self.batch.expand("gravity")
        self.set_physics(np.arange(count), self.physics)

    @property
    def q(self) -> Floats:
        return self._qpos[:, self._q_index]

    @property
    def dq(self) -> Floats:
        return self._qvel[:, self._dq_index]

    @property
    def feet(self) -> Floats:
        """(N, 4, 3) the centres of the feet."""
        return self._sites[:, self._soles]

    @property
    def hips(self) -> Floats:
        """(N, 4, 3) where the thighs begin."""
        return self._bodies[:, self._thighs]

    @property
    def knees(self) -> Floats:
        return self._bodies[:, self._calves]

    @property
    def hit(self) -> Bools:
        """(N,) has touched an obstacle."""
        return self.touched[:, 0]

    @property
    def fallen(self) -> Bools:
        """(N,) has touched the floor with its trunk or a hip."""
        return np.logical_or.reduce(self.touched[:, 1:], axis=1)

    def pose(self) -> Floats:
        """(N, 3) x, y and yaw."""
        return frames.planar(self.position, self.quat)

    def velocity_in_base(self) -> Floats:
        return frames.to_body(self.quat, self.velocity)

    def set_physics(self, ids: Ints, physics: Physics) -> None:
        """Takes effect at once, in mid-run too. `ids` must be sorted."""
        self.physics.assign(ids, physics)
        model, trunk, expand = self.model, self._trunk, self.batch.expand
        payload = physics.parameters[:, Parameter.PAYLOAD]
        # A model may list the trunk's principal axes in any order.
        payload_inertia = frames.matrix(model.body_iquat[trunk]).T ** 2 @ _PAYLOAD_INERTIA
        expand("body_mass")[ids, trunk] = model.body_mass[trunk] + payload
        expand("body_inertia")[ids, trunk] = model.body_inertia[trunk] + payload[:, None] * payload_inertia
        expand("body_ipos")[ids, trunk] = model.body_ipos[trunk] + physics.parameters[:, COM]
        friction = expand("pair_friction")[..., :2] if model.npair else expand("geom_friction")[..., :1]
        friction[ids] = physics.parameters[:, Parameter.FRICTION, None, None]
        self.batch.bind("xfrc_applied")[ids, trunk, :2] = physics.force
        tilt = np.column_stack([physics.slope[:, 1], -physics.slope[:, 0], np.zeros(len(ids))])
        self._floor_tilt[ids] = frames.from_rotation_vector(tilt)
        self.gravity[ids] = GRAVITY * frames.gravity_in_body(self._floor_tilt[ids])
        self.batch.set_const(ids)

    def set_foot_friction(self, friction: Floats) -> None:
        """(N, 4) the friction under each foot, where the floor has patches."""
        for leg, geoms in enumerate(self._calf_geoms):
            self.batch.expand("geom_friction")[:, geoms, 0] = friction[:, leg, None]

    def place(self, ids: Ints, pose: Floats, q: Floats, tilt: Floats | None = None) -> None:
        """Put robots at rest at a planar pose with their lowest foot on the floor, their motors holding `q`."""
        quat = frames.from_yaw(pose[:, 2])
        self._qpos[ids, :3] = np.column_stack([pose[:, :2], np.ones(len(ids))])
        self._qpos[ids, 3:7] = quat if tilt is None else frames.multiply(quat, frames.from_rotation_vector(tilt))
        self._qpos[ids[:, None], self._q_index] = q
        self._qvel[ids] = self._applied[ids] = self.batch.bind("qacc_warmstart")[ids] = 0.0
        self.batch.forward(ids)
        self._qpos[ids, 2] -= self.feet[ids, :, 2].min(axis=1) - go1.FOOT_RADIUS
        self.batch.forward(ids)
        self.touched[ids] = False
        self._commands[ids] = np.array([0.0, go1.STAND_KP, go1.STAND_KD, 0.0])[:, None]
        self._commands[ids, actuators.TARGET] = q

    def snapshot(self, ids: Ints) -> tuple[Snapshot, Physics]:
        return Snapshot(self.batch.bind("state")[ids], self._commands[ids]), self.physics.rows(ids)

    def restore(self, ids: Ints, snapshot: Snapshot, physics: Physics) -> None:
        self.batch.bind("state")[ids], self._commands[ids] = snapshot.state, snapshot.commands
        self.set_physics(ids, physics)
        self.batch.forward(ids)

    def drive(
        self,
        duration_s: float,
        targets: Floats,
        kp: Floats | float,
        kd: Floats | float,
        feed_forward: Floats | float = 0.0,
        active: Bools | None = None,
        resting: Bools | None = None,
    ) -> None:
        """Hold one motor command, whose parts broadcast to (N, 12), for a while. The `resting` take longer steps."""
        self._commands, self._earlier_commands = self._earlier_commands, self._commands
        for row, value in enumerate((targets, kp, kd, feed_forward)):
            self._commands[:, row] = value
        flaws, steps = self.flaws, round(duration_s / self._step_s)
        self._yaw_error += flaws.yaw_drift * duration_s
        moves = np.full(self.count, steps)
        if resting is not None or self._rested:
            moves[resting if resting is not None else []] = round(duration_s / RESTING_TIMESTEP_S)
            self.batch.expand("timestep")[:], self._rested = duration_s / moves, resting is not None
        if active is not None:
            moves *= active
        for step in range(steps):
            moving = actuators.apply_torques(
                self._commands,
                self._earlier_commands,
                step,
                moves,
                float(duration_s),
                flaws.delay_s,
                flaws.strength,
                flaws.joint_friction,
                flaws.joint_offset,
                self._qpos,
                self._qvel,
                self._q_index,
                self._dq_index,
                self.torque,
                self._applied,
            )
            self.batch.step(moving)
            if self.touched.size:
                np.logical_or(self.touched, self._touches, out=self.touched)

    def imu_quat(self) -> Floats:
        """(N, 4) the true orientation against the horizon, not the floor."""
        return frames.multiply(self._floor_tilt, self.quat)

    def sense(self) -> RobotState:
        """What the bridge would report now."""
        flaws, noisy = self.flaws, self.flaws.noise.any()

        def noise(name: str, size: int) -> Floats:
            if not noisy:
                return np.zeros((1, size))
            return self.rng.uniform(-_NOISE[name], _NOISE[name], (self.count, size)) * flaws.noise[:, None]

        q, dq = self.q + flaws.joint_offset + noise("q", 12), self.dq + noise("dq", 12)
        wrong = self.rng.random((self.count, 4)) < _NOISE["contact"] * flaws.noise[:, None]
        contacts = (self.foot_force > CONTACT_FORCE) ^ wrong
        targets, kp, kd = (self._commands[:, row] for row in (actuators.TARGET, actuators.KP, actuators.KD))
        drifted = frames.multiply(frames.from_yaw(self._yaw_error), self.imu_quat())
        return RobotState(
            quat=frames.multiply(drifted, frames.from_rotation_vector(noise("tilt", 3) * (1, 1, 0))),
            gyro=self.angular_velocity + noise("gyro", 3),
            q=q,
            dq=dq,
            contacts=np.where(np.isnan(flaws.foot_stuck), contacts, flaws.foot_stuck > 0),
            sent_targets=limit_torque(targets, q, dq, kp, kd),
            sent_kp=kp[:, 0].copy(),
        )
