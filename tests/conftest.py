import os

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # otherwise a number of the wrong type is sent as garbage

from contextlib import ExitStack

import pytest

from bas_tools.cli import main

pytest.register_assert_rewrite("rig")

TINY = [
    *(f"{policy}.ppo.{setting}" for policy in ("agile", "recovery") for setting in ("robots=16", "steps=1536")),
    "value.steps=3072",
    "finetune.steps=1536",
    "rays.steps=16",
    "workers=2",
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes all that need the tiny run, so that it is trained once."""
    for item in items:
        if "tiny_run" in item.fixturenames and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("trained"))


@pytest.fixture(scope="session")
def tiny_run(tmp_path_factory):
    """A whole `bas train`, too short to learn anything. Tests must not change it."""
    folder = tmp_path_factory.mktemp("training") / "run"
    assert main(["train", "--out", str(folder), "--set", *TINY]) == 0
    return folder


@pytest.fixture
def refusal(capfd):
    """Runs `bas`, checks that it exits 2 with one line, and returns that line."""

    def run(*arguments):
        assert main([str(argument) for argument in arguments]) == 2
        (line,) = capfd.readouterr().err.splitlines()
        return line

    return run


@pytest.fixture(scope="session", autouse=True)
def ros_home(tmp_path_factory):
    """Logs and saved faults go there."""
    os.environ["ROS_HOME"] = str(folder := tmp_path_factory.mktemp("ros"))
    return folder


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Starts a rig, with a limp robot. Takes a scene's keys under `scene`, and any node's parameters."""
    from rig import started

    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(started(monkeypatch, tmp_path, **options))


@pytest.fixture
def running(start):
    """A rig whose robot has just passed 1.5 m/s."""
    return start().set_off()
