from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("rig")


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
