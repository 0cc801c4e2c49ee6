"""The keys of Unitree's remote: the bits of the word at byte 2 of its 40 (unitree_legged_sdk, joystick.h)."""

from enum import IntFlag


class Key(IntFlag):
    R1, L1, START, SELECT, R2, L2, F1, F2, A, B, X, Y, UP, RIGHT, DOWN, LEFT = (1 << bit for bit in range(16))
