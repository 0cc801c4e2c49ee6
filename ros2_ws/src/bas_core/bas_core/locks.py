"""Locks between processes that need no file, and that a crash cannot leave behind."""

import socket


def try_lock(name: str) -> socket.socket | None:
    """Held until every copy of the result is closed; None if another holds it.

    It is a name in Linux's abstract socket namespace, so it spans users, and containers on the host's network.
    """
    lock = socket.socket(socket.AF_UNIX)
    try:
        lock.bind(f"\0bas-{name}")
    except OSError:
        lock.close()
        return None
    return lock
