"""Each package.xml against what its package imports and starts."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = {path.parent.name: path.parent for path in sorted(ROOT.glob("ros2_ws/src/*/package.xml"))}
PYTHON_PACKAGES = [name for name, folder in PACKAGES.items() if (folder / "setup.py").exists()]

# Before you add a key here, find it in ros/rosdistro for both Humble and Jazzy.
ROS = {
    *("action_msgs", "builtin_interfaces", "diagnostic_msgs", "geometry_msgs", "nav_msgs", "rcl_interfaces"),
    *("rosgraph_msgs", "sensor_msgs", "std_msgs", "std_srvs", "tf2_msgs", "unique_identifier_msgs"),
    *("visualization_msgs", "ament_index_python", "launch", "launch_ros", "rclpy", "rmw_fastrtps_cpp", "ros2launch"),
    *("rviz2", "ament_cmake", "rosidl_default_generators", "rosidl_default_runtime"),
}
APT = {"numpy": "python3-numpy", "tqdm": "python3-tqdm"}  # ROS brings that numpy anyway; pip puts a newer before it

# By module, the requirement in pyproject.toml that brings it. These have no rosdep key, or one whose Ubuntu 22.04
# package is too old, or a `-pip` key, which would put onnxruntime beside the Orin's onnxruntime-gpu.
PIP_ONLY = {name: name for name in ("imageio", "jinja2", "mcap", "mjbatch", "numba", "onnxruntime", "plotly")} | {
    "PIL": "pillow",
    "bas_training": "bas",
    "matplotlib": "matplotlib",
    "mujoco": "mjbatch",
    "psutil": "psutil",
    "pydantic": "pydantic",
    "threadpoolctl": "threadpoolctl",
    "torch": "torch",
    "rosbags": "rosbags",
    "ruamel": "ruamel.yaml",
    "unitree_legged_sdk": "unitree-legged-sdk",
}
RUN_TIME_ONLY = {"bas_bringup": {"rmw_fastrtps_cpp", "ros2launch", "rviz2"}}


def declared(package):
    manifest = ElementTree.parse(PACKAGES[package] / "package.xml").getroot()
    return {element.text for element in manifest if element.tag.endswith("depend")}


def sources(package):
    return [path.read_text(encoding="utf-8") for path in PACKAGES[package].glob("*/**/*.py")]


def imports(source):
    """Wherever they stand, as statements and their top-level modules."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((f"import {alias.name}", alias.name.split(".")[0]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield ast.unparse(node), node.module.split(".")[0]


def needed(package):
    used = {module for source in sources(package) for _, module in imports(source)}
    if package == "bas_bringup":
        used |= set(re.findall(r'(?:NodeSpec\(\s*|package=)"(\w+)"', "".join(sources(package))))
    used -= {package, *sys.stdlib_module_names, *PIP_ONLY}
    return {APT.get(module, module) for module in used} | RUN_TIME_ONLY.get(package, set())


@pytest.mark.parametrize("package", PYTHON_PACKAGES)
def test_a_package_declares_what_it_uses_and_no_more(package):
    assert declared(package) == needed(package)


def test_the_messages_declare_what_cmake_looks_for():
    found = set(re.findall(r"find_package\((\w+)", (PACKAGES["bas_msgs"] / "CMakeLists.txt").read_text()))
    assert declared("bas_msgs") == found | {"action_msgs", "rosidl_default_runtime"}


def test_rosdep_knows_every_key():
    assert set().union(*map(declared, PACKAGES)) <= {*PACKAGES, *ROS, *APT.values()}


def test_pip_brings_what_rosdep_does_not():
    required = re.findall(r'"([\w.-]+)[\[<=>~"]', (ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    assert set(PIP_ONLY.values()) <= set(required)


def test_colcon_can_order_the_packages():
    graphlib.TopologicalSorter({package: declared(package) for package in PACKAGES}).prepare()


def test_launch_files_need_nothing_from_pip():
    """`ros2` runs on the system's Python, which does not see the virtual environment."""
    files = PACKAGES["bas_bringup"].glob("launch/*.py")
    statements = [line for path in files for line, module in imports(path.read_text("utf-8")) if module not in ROS]
    assert statements
    ros = [line.split()[1] for source in sources("bas_bringup") for line, module in imports(source) if module in ROS]
    preamble = [
        "import sys, unittest.mock",
        f"sys.modules |= dict.fromkeys({ros}, unittest.mock.MagicMock())",
        f"sys.modules |= dict.fromkeys({list(PIP_ONLY)})",  # None makes the import fail
    ]
    subprocess.run([sys.executable, "-c", "\n".join(preamble + statements)], check=True)
