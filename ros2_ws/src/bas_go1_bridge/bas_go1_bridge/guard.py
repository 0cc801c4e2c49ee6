"""The bridge's end of the guard process."""

import contextlib
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from bas_go1_bridge import guard_main
from bas_go1_bridge.link import Link
from bas_go1_bridge.packets import DAMPING

PATIENCE_S = 0.15


class Guard:
    def __init__(self, link: Link, patience_s: float = PATIENCE_S) -> None:
        """Returns once the guard is watching. It inherits the link's lock, so no new bridge starts while it damps."""
        self._beats, theirs = socket.socketpair()
        script, polls = Path(guard_main.__file__), round(patience_s / guard_main.POLL_S)
        orders = (os.getpid(), theirs.fileno(), link.socket.fileno(), *link.robot, polls, link.encode(DAMPING).hex())
        with theirs:
            # Neither its process group nor its command line is the bridge's, so that what hits one misses the other.
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", script.name],
                cwd=script.parent,
                stdin=subprocess.PIPE,
                pass_fds=(theirs.fileno(), link.socket.fileno(), link.lock.fileno()),
                start_new_session=True,
            )
        assert self._process.stdin
        with self._process.stdin as pipe:
            pipe.write(" ".join(map(str, orders)).encode())
        self._beats.send(guard_main.LIMP)
        self._beats.recv(1)
        self._beats.setblocking(False)
        self._most_unanswered, self._unanswered = 7 * polls, 0
        self._stiff, self._beaten_at = False, time.monotonic()

    def beat(self, stiff: bool) -> bool:
        """Call it before each command. False once the guard is dead or frozen."""
        now = time.monotonic()
        if stiff != self._stiff or now - self._beaten_at >= guard_main.POLL_S:
            self._stiff, self._beaten_at, self._unanswered = stiff, now, self._unanswered + 1
            try:
                with contextlib.suppress(BlockingIOError):
                    self._beats.send(guard_main.STIFF if stiff else guard_main.LIMP)
                    self._unanswered *= not self._beats.recv(4096)
            except OSError:
                self._unanswered = self._most_unanswered
        return self._unanswered < self._most_unanswered

    def close(self) -> None:
        """The guard takes that for the bridge's death, and damps the robot as it then would."""
        self._beats.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1.0)
        self._process.kill()
        self._process.wait()
