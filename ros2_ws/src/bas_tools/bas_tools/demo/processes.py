"""Starts a list of nodes as processes, in a ROS domain of their own, and ends them."""

import fcntl
import json
import os
import random
import shutil
import signal
import subprocess
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from bas_bringup.graph import DDS_ENVIRONMENT, NodeSpec
from bas_core.errors import BadInputError
from bas_core.interrupts import on_parents_death
from bas_core.locks import try_graph_lock, try_lock
from bas_tools.demo.shared_memory import is_held, tidied

_DOMAINS = range(20, 101)  # clear of the low ones that people choose by hand
_GRACE_S = 10.0


@contextmanager
def own_domain() -> Iterator[None]:
    """Point this process, and those that it starts, at shared memory and a domain that no other stack has.

    Whatever they leave in shared memory is removed at the end.
    """
    for domain in random.sample(_DOMAINS, len(_DOMAINS)):
        if (vacant := try_graph_lock(domain=domain)) and (lock := try_lock(f"domain-{domain}")):
            vacant.close()
            with lock, tidied():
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
                fcntl.flock(log, fcntl.LOCK_EX)  # held for as long as the node, or any child of it, has the log open
                self.processes[name] = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,  # only the SDK's chatter
                    stderr=log,
                    env=environment,
                    start_new_session=True,  # Ctrl-C reaches them once, through `_end`
                    preexec_fn=partial(on_parents_death, signal.SIGTERM),
                )
        return self

    def why_broken(self) -> str | None:
        """Names a node that is no longer running."""
        for name, process in self.processes.items():
            if (status := process.poll()) is not None:
                last_words = (self._folder / f"{name}.txt").read_text().strip().rpartition("\n")[2]
                killed = status < 0 and not last_words.startswith("guard:")
                return f"{name} ended: {signal.strsignal(-status) if killed else last_words or 'it was told to'}"
        return None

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
            process.send_signal(signal.SIGCONT)
        for process in self.processes.values():
            try:
                process.wait(_GRACE_S)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        deadline = time.monotonic() + _GRACE_S  # the guard outlives a bridge that was killed
        while any(is_held(self._folder / f"{name}.txt") for name in self.processes) and time.monotonic() < deadline:
            time.sleep(0.02)
