"""Trains and scores the rows that have no result yet."""

import filecmp
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from bas_core.bundle import MANIFEST
from bas_core.errors import BadInputError
from bas_core.files import write_whole
from bas_core.methods import PHASES
from bas_core.validation import parse
from bas_tools.benchmark import report, runner
from bas_tools.benchmark.rollout import Trial
from bas_tools.reproduce import probes, results
from bas_tools.reproduce.rows import COMMON, ROWS, Row
from bas_training import checkpoint
from bas_training.phases.export import BUNDLE
from bas_training.run import train, workers_here
from bas_training.run_folder import RECORD, SHIPPED_RUN, claim, commit, overridden, read_record
from bas_training.settings import Settings

# Robot-steps, pictures or episodes a second on two cores. The estimate of the time left starts from these.
_PACE = {"agile": 21e3, "student": 22e3, "recovery": 2e4, "value": 30e3, "finetune": 8e3, "rays": 250, "episodes": 28}


class Study:
    def __init__(self, folder: Path, names: Sequence[str], overrides: Sequence[str], episodes: int) -> None:
        self._folder, self._overrides, self._episodes = folder, list(overrides), episodes
        if varied := [it for it in overrides if it.partition("=")[0].strip() in ("method", "seed")]:
            raise BadInputError(f"--set {varied[0]}: the rows differ in that")
        self._settings = {name: overridden(Settings(), self._changes(row)) for name, row in ROWS.items()}
        self.results = results.load(folder)
        self._left = [ROWS[name] for name in names if name not in self.results]
        if self._left and (others := [name for name, row in ROWS.items() if not self._comparable(row)]):
            raise BadInputError(f"{folder}: {others[0]} has other settings or episodes; use those, or another --out")

    def _comparable(self, row: Row) -> bool:
        """What there is of that row was made as new ones would be."""
        found = [read_record(self._run(row)).settings] if (self._run(row) / RECORD).exists() else []
        if result := self.results.get(row.name):
            found.append(parse(Settings, result.training["settings"], row.name))
        same_episodes = not result or result.figures["episodes"] == self._episodes
        return same_episodes and all(it.in_effect() == self._settings[row.name].in_effect() for it in found)

    def go_on(self) -> Iterator[None]:
        """Yields after each new result."""
        left, expected_s, taken_s = self._left, 0.0, 0.0
        for index, row in enumerate(left):
            began, costs = time.monotonic(), self._costs(left[index:])
            estimate = tqdm.format_interval(sum(costs) * (taken_s / expected_s if expected_s else 1))
            print(f"[{index + 1}/{len(left)}] {row.name}; about {estimate} left in all", file=sys.stderr, flush=True)
            self._train(row)
            self.results[row.name] = self._score(row)
            results.save(self._folder, row.name, self.results[row.name])
            expected_s, taken_s = expected_s + costs[0], taken_s + time.monotonic() - began
            yield

    def _changes(self, row: Row) -> list[str]:
        return [*row.changes, *self._overrides]

    def _run(self, row: Row) -> Path:
        return self._folder / "runs" / row.run

    def _finished(self, row: Row) -> bool:
        return (self._run(row) / BUNDLE / MANIFEST).exists()

    def _checkpoint(self, row: Row, phase: str) -> Path:
        """The row's own, unless only another run has done that work. A clone's shipped run counts as one."""
        others = [self._run(it) for it in ROWS.values() if row.same_in(phase, it) and self._finished(it)]
        if phase in COMMON:
            others += [SHIPPED_RUN] * self._fits_shipped(phase)
        elif phase != "agile":  # a run that was stopped and resumed has a policy of its own
            policy = self._checkpoint(row, "agile")
            others = [run for run in others if filecmp.cmp(checkpoint.path_in(run, "agile"), policy, shallow=False)]
        paths = [checkpoint.path_in(run, phase) for run in (self._run(row), *others)]
        return next((path for path in paths if path.exists()), paths[0])

    def _fits_shipped(self, phase: str) -> bool:
        return not any(it.strip().startswith((f"{phase}.", "spec.", "gait.")) for it in self._overrides)

    def _costs(self, rows: Sequence[Row]) -> list[float]:
        """Seconds for each, if they are done in this order."""
        costs = []
        for index, row in enumerate(rows):
            settings, seconds = self._settings[row.name], self._episodes / _PACE["episodes"]
            for phase in settings.parts.phases:
                if not any(row.same_in(phase, earlier) for earlier in rows[:index]):
                    done = checkpoint.load(self._checkpoint(row, phase), {}).steps
                    seconds += max(settings.steps_of(phase) - done, 0) / _PACE[phase]
            costs.append(seconds)
        return costs

    def _train(self, row: Row) -> None:
        run = self._run(row)
        if self._finished(row):
            return
        with claim(run, (run / RECORD).exists(), None, self._changes(row), workers_here):
            (run / "checkpoints").mkdir(exist_ok=True)
            for phase in PHASES:
                if (source := self._checkpoint(row, phase)).exists() and run not in source.parents:
                    write_whole(checkpoint.path_in(run, phase), source.read_bytes())
        train(run, resume=True)

    def _score(self, row: Row) -> results.Result:
        trial = Trial(self._run(row) / BUNDLE, "paper", row.method)
        episodes, manifest = runner.run(trial, range(self._episodes), sys.stderr.isatty()), trial.open()[0].manifest
        probed, curves = probes.of(row, trial.models, self._episodes)
        return results.Result(
            format_version=results.FORMAT_VERSION,
            method=row.method,
            seed=self._settings[row.name].seed,
            commit=commit(),
            figures=report.summarise(episodes) | probed,
            curves=curves,
            sha256=manifest.sha256,
            training=manifest.training,
        )
