"""What a stereo camera makes of an exact picture."""

from dataclasses import dataclass
from functools import cache

import numba
import numpy as np

from bas_core.arrays import Bools, Floats, Ints, f32, i32, u32
from bas_core.camera import Camera
from bas_sim.solids import Stage, on_the_floor

IMAGE_SIZE = (160, 90)  # of the simulated camera, unless it plays a real one
MATT, SHINY, BLACK = range(3)  # surfaces: a floor can glare, and a black thing gives no depth
_LUCK = 2**17  # random numbers of each kind that are drawn once, and read from a new place for every row
_EDGE = 1.15  # the ratio of two neighbours' depths from which a pixel can fly between them


@dataclass(frozen=True)
class Stereo:
    near: float = 0.15  # m of depth that it can measure
    far: float = 10.0
    noise: float = 0.004  # its standard deviation in m, per m² of depth; half of its variance comes in blotches
    holes: float = 0.02  # share of the pixels; as many again go in blotches
    flying: float = 0.3  # share of the pixels at an edge that land between its two sides
    baseline: float = 0.05  # m between its lenses
    glare: float = 0.0  # patches of it in a picture, on average
    rim: float = 0.0  # share of the width, at the left, that its driver leaves empty
    millimetres: bool = False  # with 0 for whatever it cannot measure

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Stereo":
        low, high = (0.1, 6.0, 0.002, 0.0, 0.0, 0.04, -0.5, -0.4), (0.3, 12.0, 0.008, 0.05, 0.7, 0.07, 1.5, 0.15)
        return cls(*np.maximum(rng.uniform(low, high), 0.0).tolist(), millimetres=bool(rng.integers(2)))  # type: ignore[misc]

    def spoil(self, exact: Floats, which: Ints, surfaces: Ints, camera: Camera, rng: np.random.Generator) -> np.ndarray:
        """An image as `RayPredictor.scan` takes it. `surfaces` has an entry for each solid."""
        seed, depth = int(rng.integers(2**31)), exact.copy()
        if (surfaces == BLACK).any():
            depth[np.append(surfaces, MATT)[which] == BLACK] = np.nan
        for _ in range(rng.poisson(self.glare)):
            patch = rng.uniform((0, 0.3, 0.02, 0.02, 0, 2.5), (1, 1, 0.16, 0.12, 1, 6))
            _glare(depth, which, surfaces == SHINY, patch, _luck()[1], seed)
        shadows = self.shadows(exact, camera)
        _spoil(depth, exact, shadows, self.near, self.far, self.noise, self.holes, self.flying, *_luck(), seed)
        return _in_millimetres(depth) if self.millimetres else depth

    def shadows(self, exact: Floats, camera: Camera) -> Bools:
        """What the right lens cannot see, and so has no depth: the left rim, and a strip left of what is near."""
        shadows = _shadows(exact, f32(camera.fx * self.baseline), f32(self.near))
        shadows[:, : round(self.rim * camera.width)] = True
        return shadows


class DepthCamera:
    """One that a robot carries among (slots, 7) upright obstacles."""

    def __init__(self, camera: Camera, stereo: Stereo, obstacles: Floats) -> None:
        self.camera, self.stereo = camera, stereo
        self.show(on_the_floor(obstacles))

    def show(self, solids: Floats) -> None:
        """The first is the floor."""
        self._stage, self._surfaces = Stage(solids), np.where(np.arange(len(solids)), MATT, SHINY)

    def picture(self, position: Floats, quat: Floats, rng: np.random.Generator) -> np.ndarray:
        """For a trunk at this pose."""
        return self.stereo.spoil(*self._stage.render(self.camera, position, quat), self._surfaces, self.camera, rng)


@cache
def _luck() -> tuple[Floats, Floats]:
    rng = np.random.default_rng(0)
    return rng.standard_normal(2 * _LUCK, np.float32), rng.random(2 * _LUCK, np.float32)


@numba.njit(cache=True, inline="always")
def _place(seed: int, row: int, use: int) -> int:
    return ((seed + 7919 * row + 104729 * use) * 2654435761 >> 11) % _LUCK


@numba.njit(cache=True)
def _glare(depth: Floats, which: Ints, shiny: Bools, patch: Floats, uniform: Floats, seed: int) -> None:
    """An ellipse of floor that gives no depth, or that of a reflection beneath it, or specks at any depth."""
    height, width = depth.shape
    middle_u, middle_v, half_u, half_v, kind, further = patch
    for v in range(int(max(middle_v - half_v, 0) * height), int(min(middle_v + half_v, 1) * height)):
        luck = uniform[_place(seed, v, 0) :]
        for u in range(int(max(middle_u - half_u, 0) * width), int(min(middle_u + half_u, 1) * width)):
            inside = ((u / width - middle_u) / half_u) ** 2 + ((v / height - middle_v) / half_v) ** 2 < 1
            if inside and which[v, u] >= 0 and shiny[which[v, u]]:
                if kind < 0.35:
                    depth[v, u] *= further
                else:
                    depth[v, u] *= 0.4 + 15 * luck[u] if kind < 0.6 and luck[u] < 0.1 else np.nan


@numba.njit(cache=True, fastmath=True, error_model="numpy")
def _shadows(exact: Floats, disparity: float, near: float) -> Bools:
    shadows = np.empty(exact.shape, np.bool_)
    for v in range(len(exact)):
        leftmost = f32(1e6)
        for u in range(exact.shape[1] - 1, -1, -1):
            depth = exact[v, u32(u)]
            on_the_right = f32(u) - disparity / max(depth, near)
            shadows[v, u32(u)] = ((on_the_right < 0) | (on_the_right > leftmost)) & (depth > near)
            leftmost = min(leftmost, on_the_right)
    return shadows


@numba.njit(cache=True, error_model="numpy")
def _spoil(
    depth: Floats,
    exact: Floats,
    shadows: Bools,
    near: float,
    far: float,
    noise: float,
    holes: float,
    flying: float,
    normal: Floats,
    uniform: Floats,
    seed: int,
) -> None:
    height, width = depth.shape
    blotch, nan, inf = max(width // 50, 2), f32(np.nan), f32(np.inf)
    wobble, gone = np.empty(width, np.float32), np.empty(width, np.bool_)
    near, far, noise, holes = f32(near), f32(far), f32(noise * 0.5**0.5), f32(holes)
    for v in range(height):
        if v % blotch == 0:
            for u in range(0, width, blotch):
                wobble[u : u + blotch] = normal[_place(seed, v, 1) + u]
                gone[u : u + blotch] = uniform[_place(seed, v, 2) + u] < holes
        row, true, below = depth[v], exact[v], exact[min(v + 1, height - 1)]
        grain, luck, mix = normal[_place(seed, v, 3) :], uniform[_place(seed, v, 4) :], uniform[_place(seed, v, 5) :]
        for u in range(width):
            nearest = min(true[u32(max(u - 1, 0))], true[u32(min(u + 1, width - 1))], below[u])
            if true[u] > _EDGE * nearest and luck[u] > 1 - flying and nearest < far:
                row[u] = nearest + mix[u] * (min(row[u], far) - nearest)
            elif shadows[v, u]:
                row[u] = nan
        for u in range(width):
            reading = row[u] * (f32(1) + noise * min(row[u], far) * (grain[u] + wobble[u]))
            reading = inf if row[u] > far else -inf if row[u] < near else reading
            row[u] = nan if gone[u] | (luck[u] < holes) else reading


@numba.njit(cache=True)
def _in_millimetres(depth: Floats) -> np.ndarray:
    pixels, flat = np.empty(depth.size, np.uint16), depth.ravel()
    for i in range(len(flat)):
        pixels[i] = i32(flat[i] * f32(1000) + f32(0.5) if 0 < flat[i] < 65 else f32(0))
    return pixels.reshape(depth.shape)
