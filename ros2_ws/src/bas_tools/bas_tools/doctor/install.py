"""The checks that need no running stack."""

import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from bas_core.errors import BadInputError
from bas_core.faults import Level

_MODULES = (
    "numba",
    "onnxruntime",
    "rclpy",
    "bas_msgs.msg",
    "diagnostic_msgs.msg",
    "unitree_legged_sdk.robot_interface",
)
_SHARED_MEMORY_MB = 200  # each node takes 17


def check_install() -> tuple[Level, str]:
    """In another process, since a library that was built for another system may crash the one that loads it."""
    loading = subprocess.run([sys.executable, "-c", f"import {', '.join(_MODULES)}"], capture_output=True, text=True)
    if loading.returncode:
        cause = loading.stderr.strip().rpartition("\n")[2] or "a library crashed as it loaded"
        return Level.ERROR, f"{cause}; run `make setup`, and if ROS is installed source it first"
    if {"onnxruntime", "onnxruntime-gpu"} <= {package.name for package in metadata.distributions()}:
        return Level.ERROR, "onnxruntime and onnxruntime-gpu are both installed; uninstall both, and install one"
    if (free_mb := shutil.disk_usage("/dev/shm").free // 10**6) < _SHARED_MEMORY_MB // 4:
        return Level.ERROR, f"/dev/shm has {free_mb} MB free; give it {_SHARED_MEMORY_MB}, or run `fastdds shm clean`"
    return Level.OK, "ROS, the SDK and onnxruntime load"


def check_bundle(folder: Path) -> tuple[Level, str]:
    from bas_core.bundle import Bundle

    try:
        Bundle(folder).check()
    except BadInputError as error:
        return Level.ERROR, str(error)
    return Level.OK, "its files are whole, and belong together"
