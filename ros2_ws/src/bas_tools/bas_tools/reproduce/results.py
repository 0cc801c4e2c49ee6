"""One small file for each row: all that the tables and figures are made from."""

import json
from pathlib import Path
from typing import Any

from pydantic.dataclasses import dataclass

from bas_core.errors import BadInputError
from bas_core.files import write_whole
from bas_core.spec import STRICT
from bas_core.validation import parse, plain
from bas_tools.reproduce.rows import ROWS

FORMAT_VERSION = 1


@dataclass(frozen=True, config=STRICT)
class Result:
    format_version: int
    method: str
    seed: int
    commit: str  # of the code that scored it; `training` has those that trained it
    figures: dict[str, Any]  # of `bas eval`, and of the probes
    curves: dict[str, Any]  # of the probes
    sha256: dict[str, str]  # these two as in the bundle's manifest
    training: dict[str, Any]


Results = dict[str, Result]


def load(folder: Path) -> Results:
    results = {}
    for name in ROWS:
        if (path := folder / "results" / f"{name}.json").exists():
            try:
                data = json.loads(path.read_bytes())
            except (OSError, ValueError) as error:
                raise BadInputError(f"{path}: cannot be read ({error}); delete it to score that row again") from error
            if isinstance(data, dict) and (version := data.get("format_version")) != FORMAT_VERSION:
                raise BadInputError(f"{path}: format_version is {version!r}, and this release reads {FORMAT_VERSION}")
            results[name] = parse(Result, data, path)
    return results


def save(folder: Path, name: str, result: Result) -> None:
    """A line for each key."""
    (folder / "results").mkdir(exist_ok=True)
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in plain(result).items())
    write_whole(folder / "results" / f"{name}.json", ("{\n" + ",\n".join(lines) + "\n}\n").encode())
