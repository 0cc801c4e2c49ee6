"""The paper's Figures 3, 4 and 6, and the value's calibration, from whatever results there are."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from bas_tools.reproduce.results import Results

_DASHED: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1}


def draw(results: Results, folder: Path) -> None:
    plots = {
        "figure-3": ("loads", _payloads),
        "figure-4": ("map", _map),
        "figure-6": ("drop", _changes),
        "calibration": ("calibration", _calibration),
    }
    for name, (curve, plot) in plots.items():
        if having := {row: result for row, result in results.items() if curve in result.curves}:
            plot(figure := Figure((9, 3), layout="constrained"), having)
            figure.savefig(folder / f"{name}.png", dpi=100, metadata={"Software": None})


def _payloads(figure: Figure, results: Results) -> None:
    axes, truth = figure.subplots(), np.zeros((2, 0))
    longest_s = np.ceil(max(run["time"][-1] for it in results.values() for run in it.curves["loads"]))
    for name, result in results.items():
        runs = [
            [np.add(run["time"], index * longest_s), run["true"], run["estimate"]]
            for index, run in enumerate(result.curves["loads"])
        ]
        line = np.hstack([np.pad(run, ((0, 0), (0, 1)), constant_values=np.nan) for run in runs])
        axes.plot(line[0], line[2], linewidth=1, label=name)
        truth = max(truth, line[:2], key=np.size)
    axes.plot(*truth, label="true", **_DASHED)
    axes.set(xlabel="s; each load is a new run", ylabel="payload, kg")
    figure.legend(loc="outside right upper")


def _map(figure: Figure, results: Results) -> None:
    row, data = next((row, it.curves["map"]) for row, it in results.items())
    panels = figure.subplots(1, len(data["values"]), sharey=True)
    for axes, (load, values) in zip(panels, data["values"].items(), strict=True):
        mesh = axes.pcolormesh(data["x"], data["y"], values, cmap="coolwarm", vmin=-1, vmax=1)
        for x, y, radius in data["pillars"]:
            axes.add_patch(Circle((x, y), radius, color="dimgrey"))
        axes.set(title=f"{row}, {load}", xlabel="x, m", aspect="equal")
    panels[0].set(ylabel="y, m")
    figure.colorbar(mesh, ax=panels, label="value", shrink=0.7)


def _changes(figure: Figure, results: Results) -> None:
    for axes, (curve, label) in zip(
        figure.subplots(1, 2), (("drop", "payload, kg"), ("soap", "friction")), strict=True
    ):
        run = results["bas"].curves[curve]
        axes.plot(run["time"], run["estimate"], label="estimate")
        axes.plot(run["time"], run["true"], label="true", **_DASHED)
        axes.set(xlabel="s", ylabel=label)
        axes.legend()


def _calibration(figure: Figure, results: Results) -> None:
    axes = figure.subplots()
    for name, result in results.items():
        curve = result.curves["calibration"]
        axes.plot(curve["value"], 100 * np.array(curve["collided"]), marker="o", label=name)
    axes.plot((-1, 1), (0, 100), label="a perfect value", **_DASHED)
    axes.set(xlabel="value", ylabel="states that end in a collision, %")
    figure.legend(loc="outside right upper")
