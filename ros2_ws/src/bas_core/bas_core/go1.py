"""The Unitree Go1's figures. Every model of the robot is generated from this file.

Sources: [D] Unitree's go1_description; [S] unitree_legged_sdk 3.8.6; [A] our own approximation.
None was measured on a physical robot. Vectors are in the body's own frame: x forward, y left, z up.
"""

import numpy as np

LEGS = ("FR", "FL", "RR", "RL")  # the order on the wire [S]
LINKS = ("hip", "thigh", "calf")
JOINT_NAMES = tuple(f"{leg}_{link}_joint" for leg in LEGS for link in LINKS)
FRONT = np.array([1.0, 1.0, -1.0, -1.0])  # per leg: +1 front, -1 rear
LEFT = np.array([-1.0, 1.0, -1.0, 1.0])  # per leg: +1 left, -1 right


def per_joint(hip: float, thigh: float, calf: float) -> np.ndarray:
    """(12,) one value for each kind of joint, repeated over the legs."""
    return np.tile([hip, thigh, calf], len(LEGS))


# Geometry, m [D]
HIP_X, HIP_Y = 0.1881, 0.04675
THIGH_OFFSET = 0.08  # further out than the hip
LINK_LENGTH = 0.213  # thigh and calf alike
FOOT_RADIUS = 0.023
NOSE_X = 0.28


def leg_mounts(front: float, left: float) -> list[tuple[tuple[float, float, float], np.ndarray]]:
    """For each of LINKS: where its joint sits on the link before, and the signs that mirror the front left one."""
    mounts = ((front * HIP_X, left * HIP_Y, 0.0), (0.0, left * THIGH_OFFSET, 0.0), (0.0, 0.0, -LINK_LENGTH))
    flips = ((front, left, 1.0), (1.0, left, 1.0), (1.0, left, 1.0))
    return list(zip(mounts, map(np.array, flips), strict=True))


# Collision shapes, m [A], sized to enclose the parts
TRUNK_HALF_SIZE = (0.19, 0.07, 0.055)
HEAD_RADIUS = 0.055
HIP_RADIUS = 0.046
THIGH_RADIUS = 0.02
CALF_RADIUS = 0.012

# kg; the centre of mass in m; the inertia about it in kg m², for the front left leg [D, rounded]
MASS = {"trunk": 5.204, "hip": 0.68, "thigh": 1.009, "calf": 0.196}
CENTRE_OF_MASS = {
    "trunk": (0.0223, 0.0, 0.0),
    "hip": (-0.005, -0.008, 0.0),
    "thigh": (-0.003, -0.019, -0.03),
    "calf": (0.004, 0.0, -0.146),
}
INERTIA = {
    "trunk": (0.0168, 0.0630, 0.0717),
    "hip": (0.0004, 0.0007, 0.0005),
    "thigh": (0.0047, 0.0046, 0.0008),
    "calf": (0.0015, 0.0015, 0.00004),
}

# Joints, rad
JOINT_AXES = {"hip": (1.0, 0.0, 0.0), "thigh": (0.0, 1.0, 0.0), "calf": (0.0, 1.0, 0.0)}
JOINT_LOW, JOINT_HIGH = per_joint(-0.863, -0.686, -2.818), per_joint(0.863, 4.501, -0.888)  # [D]
TARGET_LOW, TARGET_HIGH = per_joint(-0.863, -0.663, -2.721), per_joint(0.863, 2.966, -0.888)  # [D] and [S]
STANDING_POSE = per_joint(0.0, 0.8, -1.5)  # the policies' default
# How the bridge stands, with no policy to balance it: feet further apart, since in the pose above 12 kg carried
# high and off centre tip the robot over. [A]
BRACED_POSE = np.column_stack([0.12 * LEFT, np.where(FRONT > 0, 0.72, 0.95), np.full(4, -1.55)]).ravel()
# Folded over the same footprints. [A]
CROUCHED_POSE = np.column_stack([0.35 * LEFT, np.where(FRONT > 0, 1.2, 1.75), np.full(4, -2.7)]).ravel()
LYING_POSE = per_joint(0.0, 1.25, -2.72)  # [A]

# Motors
RATED_TORQUE = per_joint(23.7, 23.7, 35.55)  # N m [D]
NO_LOAD_SPEED = per_joint(30.1, 30.1, 20.06)  # rad/s [D]
FULL_TORQUE_SPEED_SHARE = 0.5  # above this share of the no-load speed, torque falls linearly to zero [A]
ROTOR_INERTIA = per_joint(0.004, 0.004, 0.009)  # kg m², at the joint [A]
MAX_JOINT_FRICTION = per_joint(0.3, 0.3, 1.0)  # N m, the most that public models of the Go1 use

# Gains, N m/rad and N m s/rad. The wire carries whole multiples of the steps [S].
KP_STEP, KD_STEP = 1 / 32, 1 / 16
DAMPING_KD = 3.0  # with Kp 0, Unitree's damping mode [S]
STAND_KP, STAND_KD = 90.0, 2.5  # stiff enough to hold 12 kg upright [A]

# Where a depth camera sits by default: on the nose, looking ahead [A]
CAMERA_POSITION = (0.27, 0.0, 0.08)
TRUNK_HEIGHT = 0.29  # m above the floor as it stands and runs, give or take 0.04 [A]
