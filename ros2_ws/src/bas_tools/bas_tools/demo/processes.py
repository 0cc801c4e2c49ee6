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
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import psutil

from bas_bringup.graph import NodeSpec
from bas_bringup.network import environment
from bas_core.errors import BadInputError
from bas_core.interrupts import on_parents_death
from bas_core.locks import GRAPH_TAKEN, try_graph_lock, try_lock, usual_domain
from bas_tools.demo.shared_memory import is_held, tidied

_DOMAINS = range(20, 101)  # clear of the low ones that people choose by hand
_GRACE_S = 10.0


@contextmanager
def own_domain(usual: bool = False) -> Iterator[None]:
    """Point this process, and those that it starts, at shared memory and a domain that no other stack has.

    It is a random one, or the `usual` one of this shell. Whatever they leave in shared memory is removed at the end.
    """
    for domain in [usual_domain()] if usual else random.sample(_DOMAINS, len(_DOMAINS)):
        if (vacant := try_graph_lock(domain=domain)) and (lock := try_lock(f"domain-{domain}")):
            vacant.close()
            with lock, tidied():
                os.environ.update(environment(), ROS_DOMAIN_ID=str(domain))
                yield
            return
    raise BadInputError(GRAPH_TAKEN if usual else "too many demos are running; end one")


class Graph(ExitStack):
    """Each node writes its output to a log in `folder`."""

    def __init__(
        self, nodes: Sequence[NodeSpec], folder: Path, stand_ins: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        """`stand_ins` are commands to run in place of some executables."""
        super().__init__()
        self._nodes, self._folder, self._stand_ins = nodes, folder, stand_ins or {}
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._last_logs: dict[str, list[str]] = {}

    def __enter__(self) -> "Graph":
        commands = {node.executable: self._command(node) for node in self._nodes}
        self.callback(self._end)
        variables = os.environ | {
            "OPENBLAS_NUM_THREADS": "1",
            "MUJOCO_GL": "disabled",
            "ROS_LOG_DIR": str(self._folder),
        }
        variables["RCUTILS_CONSOLE_OUTPUT_FORMAT"] = "{message}"
        for name, command in commands.items():
            with (self._folder / f"{name}.txt").open("w") as log:
                fcntl.flock(log, fcntl.LOCK_EX)  # held for as long as the node, or any child of it, has the log open
                self.processes[name] = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,  # only the SDK's chatter
                    stderr=log,
                    env=variables,
                    start_new_session=True,  # Ctrl-C reaches them once, through `_end`
                    preexec_fn=partial(on_parents_death, signal.SIGTERM),
                )
        return self

    def process_of(self, node: str) -> subprocess.Popen[bytes]:
        return self.processes.get(node) or self.processes["container"]

    def family(self, *nodes: str) -> list[psutil.Process]:
        """The processes that these nodes run in, and their children."""
        heads = map(psutil.Process, {self.process_of(node).pid for node in nodes})
        return [it for head in heads for it in (head, *head.children())]

    def why_broken(self) -> str | None:
        """Names a vital node that is no longer running."""
        for name in (node.executable for node in self._nodes if node.vital):
            if (status := self.processes[name].poll()) is not None:
                last_words = "".join(self.log(name)[-1:])
                killed = status < 0 and not last_words.startswith("guard:")
                return f"{name} ended: {signal.strsignal(-status) if killed else last_words or 'it was told to'}"
        return None

    def log(self, name: str) -> list[str]:
        """It can still be read when the graph has ended."""
        if name in self._last_logs:
            return self._last_logs[name]
        return (self._folder / f"{name}.txt").read_text(errors="replace").strip().splitlines()

    def _command(self, node: NodeSpec) -> list[str]:
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        places = [sysconfig.get_path("scripts"), *(f"{prefix}/lib/{node.package}" for prefix in prefixes)]
        if not (program := shutil.which(node.executable, path=os.pathsep.join(places))):
            raise BadInputError(f"the node {node.executable} is not installed; run `make setup`")
        parameters = self._folder / f"{node.executable}.yaml"
        parameters.write_text(json.dumps({"/**": {"ros__parameters": node.parameters}}, ensure_ascii=False))
        return [*self._stand_ins.get(node.executable, [program]), "--ros-args", "--params-file", str(parameters)]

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
        self._last_logs = {name: self.log(name) for name in self.processes}
