import os

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # otherwise a number of the wrong type is sent as garbage

import pytest

from bas_tools.cli import main

TINY = [
    *(f"{policy}.ppo.{setting}" for policy in ("agile", "recovery") for setting in ("robots=16", "steps=1536")),
    "value.steps=3072",
    "finetune.steps=1536",
]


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
