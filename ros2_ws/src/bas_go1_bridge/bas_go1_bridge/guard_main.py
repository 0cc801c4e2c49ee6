"""The guard process: when the bridge dies or freezes, it ends the bridge and damps the robot.

It runs by itself on the standard library alone, so that it shares no fault with the bridge.
"""

import contextlib
import os
import select
import signal
import socket
import sys
import time

STIFF, LIMP = b"s", b"l"
POLL_S = 0.01
_PACKETS, _PERIOD_S = 125, 0.002


def watch(beats: socket.socket, polls: int) -> bool:
    """Until the bridge is gone (False), or silent for so many polls with the robot stiff (True).

    It counts polls, not seconds, so that a pause of the whole computer is not held against the bridge.
    """
    missed, stiff = 0, False
    while missed < polls:
        if not select.select([beats], [], [], POLL_S if stiff else None)[0]:
            missed += 1
            continue
        try:
            if not (heard := beats.recv(4096)):
                return False
            beats.send(LIMP)
        except OSError:
            return False
        missed, stiff = 0, heard.endswith(STIFF)
    return True


def main(bridge: str, beats: str, link: str, address: str, port: str, polls: str, damping: str) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)  # whatever ends the stack, the guard goes last
    # The bridge's own socket: a robot may listen to only one address and port.
    robot, packet = socket.socket(fileno=int(link)), bytes.fromhex(damping)
    if frozen := watch(socket.socket(fileno=int(beats)), int(polls)):
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(bridge), signal.SIGKILL)
    for _ in range(_PACKETS):
        with contextlib.suppress(OSError):
            robot.sendto(packet, (address, int(port)))
        time.sleep(_PERIOD_S)
    if frozen:
        print("guard: the bridge froze, so it was ended and the robot damped", file=sys.stderr)


if __name__ == "__main__":
    main(*input().split())
