"""Starts a list of nodes as processes, in a ROS domain of their own, and ends them."""

import ctypes
import fcntl
import json
import os
import random
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bas_bringup.graph import DDS_ENVIRONMENT, NodeSpec
from bas_core.errors import BadInputError

_DOMAINS = range(20, 101)  # clear of the low ones that people choose by hand
_PR_SET_PDEATHSIG = 1
_GRACE_S = 10.0


@contextmanager
def own_domain() -> Iterator[None]:
    """Point this process, and those that it starts, at shared memory and a domain that no other demo has."""
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        with (Path(tempfile.gettempdir()) / f"bas-domain-{os.getuid()}-{domain}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            os.environ.update(DDS_ENVIRONMENT, ROS_DOMAIN_ID=str(domain))
            yield
            return
    raise BadInputError("too many demos are running; end one")


class Graph(ExitStack):
    """Each node writes its output to a log in `folder`."""

    def __init__(self, nodes: Sequence[NodeSpec], folder: Path) -> None:
        super().__init__()
        self._nodes, self._folder = nodes, folder
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "Graph":
        commands = {node.executable: self._command(node) for node in self._nodes}
        self.callback(self._end)
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "ROS_LOG_DIR": str(self._folder)}
        for name, command in commands.items():
            with (self._folder / f"{name}.txt").open("w") as log:
                self.processes[name] = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=environment,
                    start_new_session=True,  # Ctrl-C reaches them once, through `_end`
                    preexec_fn=_end_with_parent,
                )
        return self

    def ended(self) -> str | None:
        """The name of a node that is no longer running."""
        return next((name for name, process in self.processes.items() if process.poll() is not None), None)

    def last_words(self, name: str) -> str:
        return (self._folder / f"{name}.txt").read_text().strip().rpartition("\n")[2]

    def _command(self, node: NodeSpec) -> list[str]:
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        places = [sysconfig.get_path("scripts"), *(f"{prefix}/lib/{node.package}" for prefix in prefixes)]
        if not (program := shutil.which(node.executable, path=os.pathsep.join(places))):
            raise BadInputError(f"the node {node.executable} is not installed; run `make setup`")
        parameters = self._folder / f"{node.executable}.yaml"
        parameters.write_text(json.dumps({"/**": {"ros__parameters": node.parameters}}, ensure_ascii=False))
        return [program, "--ros-args", "--params-file", str(parameters)]

    def _end(self) -> None:
        for process in self.processes.values():
            process.terminate()
        for process in self.processes.values():
            try:
                process.wait(_GRACE_S)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
