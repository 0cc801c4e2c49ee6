"""How soon the `bas` command answers, timed from outside as its users see it."""

import json
import statistics
import subprocess
import sys
from pathlib import Path

from bas_core.errors import BadInputError
from bas_tools.bench.timing import Figures, in_turns

_BAS = [sys.executable, "-c", "import sys; from bas_tools.cli import program; sys.exit(program())"]
_DEMOS = 3


def bas(*arguments: str | Path) -> str:
    done = subprocess.run([*_BAS, *arguments], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or not done.stdout:
        raise BadInputError(f"`bas {arguments[0]}` failed: {done.stderr.strip()}")
    return done.stdout


def run(options: list[str]) -> Figures:
    figures = {"help_s": in_turns({"help": [lambda: bas("--help")]}, 9)["help"] / 1000}
    demos = [json.loads(bas("demo", "--json", *options)) for _ in range(_DEMOS)]
    if faults := [demo["fault"] for demo in demos if demo["outcome"] == "fault"]:
        raise BadInputError(f"the demo did not run, so it cannot be timed; are the cores idle? {faults[0]}")
    return figures | {
        f"demo_{key}": statistics.median(demo[key] for demo in demos) for key in ("rising_s", "running_s")
    }
