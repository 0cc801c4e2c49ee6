"""The run seen from above, in characters."""

import shutil

import numpy as np
from bas_msgs.msg import Verdict

from bas_core.arrays import Floats
from bas_sim import obstacles
from bas_sim.episodes import Episode, from_scene
from bas_sim.scene import Scene

_COLUMNS, _ROWS = 76, 19
_BORDER = 0.8  # m


class Picture:
    def __init__(self, episode: Episode) -> None:
        points = np.vstack([episode.start[:2], episode.goals, episode.obstacles[:, :2]])
        low, high = points.min(axis=0) - _BORDER, points.max(axis=0) + _BORDER
        shape = np.array([1.0, -2.0])  # a character is twice as high as wide, and rows count downwards
        self._cell = shape * ((high - low) / np.abs(shape) / (_COLUMNS, _ROWS)).max()
        self._corner = np.array([low[0], high[1]])
        columns, rows = np.ceil((high - low) / np.abs(self._cell)).astype(int)
        centres = self._corner + (np.stack(np.meshgrid(range(columns), range(rows)), axis=-1) + 0.5) * self._cell
        gap = obstacles.clearance_once(episode.obstacles[None], centres.reshape(1, -1, 2)).reshape(rows, columns)
        self._floor = np.where(gap < self._cell[0] / 2, "#", " ")
        self._goals = episode.goals

    def draw(self, path: Floats) -> str:
        """`path` is (P, 2); the robot is at its end."""
        canvas = self._floor.copy()
        for points, mark in ((path, "."), (self._goals, "X"), (path[-1:], "@")):
            column, row = np.floor((points - self._corner) / self._cell).astype(int).T
            shown = (row >= 0) & (row < canvas.shape[0]) & (column >= 0) & (column < canvas.shape[1])
            canvas[row[shown], column[shown]] = mark
        edge = f"+{'-' * canvas.shape[1]}+"
        return "\n".join([edge, *(f"|{''.join(row)}|" for row in canvas), edge])


class Display:
    """With `live` it redraws the picture in place as the robot runs; without, it draws it once at the end."""

    def __init__(self, scene: Scene, live: bool) -> None:
        self._picture, self._live = Picture(from_scene(scene)), live
        self._verdicts: list[Verdict] = []
        self._lines, self._caption = 0, ""

    def update(self, verdicts: list[Verdict], caption: str) -> None:
        self._verdicts, self._caption = verdicts, caption
        if self._live:
            self._show()

    def finish(self) -> None:
        if self._verdicts:
            self._show()

    def _show(self) -> None:
        lines = self._picture.draw(np.array([verdict.pose[:2] for verdict in self._verdicts])).splitlines()
        lines += ["@ Go1   X goal   # obstacle", f"{self._verdicts[-1].time:4.1f} s   {self._caption}"]
        if self._live:  # a line that wrapped would throw the count off
            lines = [line[: shutil.get_terminal_size().columns - 1] + "\033[K" for line in lines]
        print(f"\033[{self._lines}F" * bool(self._lines) + "\n".join(lines), flush=True)
        self._lines = len(lines)
