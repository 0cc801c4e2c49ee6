"""Removes what Fast DDS leaves in /dev/shm: a killed node's 16 MB segment, and ports that nobody closed last."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_FOLDER = Path("/dev/shm")


@contextmanager
def tidied() -> Iterator[None]:
    """It touches only what was made since it began, and what no process holds."""
    before = _files()
    try:
        yield
    finally:
        for name in {"_".join(path.name.removeprefix("sem.").split("_")[:2]) for path in _files() - before}:
            locks = [_FOLDER / f"{name}_el", _FOLDER / f"{name}_sl"]
            if not any(map(is_held, locks)):
                for path in (_FOLDER / name, _FOLDER / f"sem.{name}_mutex", *locks):
                    with suppress(OSError):
                        path.unlink()


def _files() -> set[Path]:
    """A segment counts once it has its lock file: until then another program may still be making it."""
    return {*_FOLDER.glob("*fastrtps_port*"), *_FOLDER.glob("fastrtps_*_el")}


def is_held(lock: Path) -> bool:
    try:
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return False
