"""Removes what Fast DDS leaves in /dev/shm: a killed node's 16 MB segment, and ports that nobody closed last."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_FOLDER = Path("/dev/shm")


@contextmanager
def tidied() -> Iterator[None]:
    """It touches only what was made since it began, and what no process holds."""
    before = _names()
    try:
        yield
    finally:
        for name in _names() - before:
            locks = [_FOLDER / f"{name}_el", _FOLDER / f"{name}_sl"]
            if not any(map(_is_held, locks)):
                for path in (_FOLDER / name, _FOLDER / f"sem.{name}_mutex", *locks):
                    with suppress(OSError):
                        path.unlink()


def _names() -> set[str]:
    """A segment counts once it has its lock file: until then another program may still be making it."""
    paths = [*_FOLDER.glob("*fastrtps_port*"), *_FOLDER.glob("fastrtps_*_el")]
    return {"_".join(path.name.removeprefix("sem.").split("_")[:2]) for path in paths}


def _is_held(lock: Path) -> bool:
    try:
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False
