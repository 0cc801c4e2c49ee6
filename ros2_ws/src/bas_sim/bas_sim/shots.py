"""Single depth images with their true rays: familiar ones to train the ray predictor on, strange ones to judge it."""

import math
from dataclasses import dataclass, replace

import numba
import numpy as np

from bas_core import frames, go1
from bas_core.arrays import Floats, Ints
from bas_core.camera import Camera, Mount
from bas_core.depth import HEADROOM
from bas_core.signals import SCAN_COLUMNS
from bas_sim import props
from bas_sim.depth_camera import BLACK, MATT, SHINY, Stereo
from bas_sim.solids import BOX, CENTRE, FLOOR, QUAT, Stage, solid

# Width, height and degrees across: modes of the RealSense D435, the ZED Mini and the ZED 2, and a narrow 4:3 camera.
REAL_CAMERAS = (
    (848, 480, 87),
    (640, 360, 87),
    (672, 376, 87),
    (1280, 720, 85),
    (960, 540, 69),
    (640, 360, 110),
    (640, 480, 58),
)
_SMALL_SIZES = ((160, 90), (160, 90), (212, 120), (240, 180), (320, 180), (424, 240))
BLACK_THING = "black_thing"  # it gives no depth at all
_STEP = 0.1  # m above the floor from which a thing is in the way
_STEEPEST, _WIDE = math.radians(12), 80.0
Rng = np.random.Generator


@dataclass(frozen=True)
class Shot:
    """In the frame of the floor under the robot, which stands at the origin and faces +x."""

    camera: Camera
    stereo: Stereo
    position: Floats  # (3,) of the trunk
    quat: Floats
    level: Floats  # (4,) takes that frame to a level one
    believed_quat: Floats  # the trunk's against the horizon, with the errors of the IMU and the mount
    solids: Floats
    surfaces: Ints  # of each solid
    owners: Ints  # the thing that each is part of, or -1 for the ground
    bases: Floats  # the height of the ground under each
    names: tuple[str, ...]  # of the things
    lid: Floats | None  # a solid that lies flush over a drop, which is thing 0

    def exact(self) -> tuple[Floats, Ints]:
        return Stage(self.solids).render(self.camera, self.position, self.quat)

    def image(self, exact: Floats, which: Ints, rng: Rng) -> np.ndarray:
        return self.stereo.spoil(exact, which, self.surfaces, self.camera, rng)

    def truth(self) -> tuple[Floats, Ints]:
        """(SCAN_COLUMNS,) the range of the nearest part of anything in the way that both lenses see, and its thing."""
        lids = [] if self.lid is None else [self.lid]
        depth, which = Stage(np.vstack([self.solids, *lids])).render(self.camera, self.position, self.quat)
        which[self.stereo.shadows(depth, self.camera)] = -1
        body, upright = frames.matrix(self.quat), frames.multiply(self.level, self.quat)
        view = frames.multiply(frames.from_yaw(-frames.yaw_of(upright) - self.camera.heading), upright)
        eye_z = self.position[2] + body[2] @ self.camera.mount.position
        axes = np.vstack([frames.matrix(view)[:2], body[2]]) @ self.camera.mount.axes
        owners, bases = np.append(self.owners, [0] * len(lids)), np.append(self.bases, [-0.3] * len(lids))
        return _nearest(depth, which, owners.astype(int), bases - eye_z, axes, *self.camera.slopes, self.camera.fov)


def draw(rng: Rng, strange: bool) -> Shot:
    camera = _camera(rng, strange)
    # The trunk pitches up to 15 degrees in a gallop, on a floor that may slope.
    quat = frames.from_rotation_vector(np.clip(rng.normal(0, 0.07, 3), -0.26, 0.26) * (0.7, 1, 0))
    level = _tilt(rng, _STEEPEST * rng.random() * (rng.random() < 0.25))
    position = np.array([0.0, 0.0, go1.TRUNK_HEIGHT + rng.uniform(-0.04, 0.04)])
    believed = frames.multiply(_tilt(rng, math.radians(2.5) * rng.random()), frames.multiply(level, quat))

    terrain, facing, edge = rng.random(), rng.uniform(-0.5, 0.5), rng.uniform(1.2, 3.3)
    ground, lid, ramp = [FLOOR], None, 0.0
    if terrain < 0.15:
        ground, lid = _stairs_down(rng, edge)
        lid = _moved(lid[None], facing)[0]
    elif terrain < 0.3:
        level, believed = np.array([1.0, 0, 0, 0]), frames.multiply(_tilt(rng, math.radians(2) * rng.random()), quat)
        edge, ramp = edge - 0.7, _STEEPEST * min(rng.uniform(0.3, 1.5), 1.0)
        tilt = frames.from_rotation_vector(np.array([0.0, -ramp, 0.0]))
        x, _, z = frames.to_world(tilt, np.array([10, 0, -1]))
        ground.append(solid(BOX, (edge + x, 0, z), (20, _WIDE, 2), tilt))
    parts = [(_moved(np.array(ground), facing), SHINY, -1, 0.0)]
    names = ["stairs_down"] * (lid is not None)

    eye = np.array(camera.mount.position[:2])
    for _ in range(rng.integers(0, 7)):
        prop = rng.choice(props.STRANGE if strange else props.FAMILIAR)  # type: ignore[arg-type]
        bearing, distance = rng.uniform(-0.55, 0.55) * camera.fov + camera.heading, 0.5 + 5.5 * rng.random() ** 1.7
        at = eye + distance * np.array([math.cos(bearing), math.sin(bearing)])
        beyond = at @ (math.cos(facing), math.sin(facing)) - edge
        if (lid is not None and beyond > -0.3) or (ramp and prop in (props.mat, props.wall, props.high_table)):
            continue
        base = math.tan(ramp) * max(beyond, 0.0)
        black = prop in (props.box, props.barrel, props.ball) and rng.random() < 0.15
        pieces = _moved(np.array(prop(rng)), bearing + rng.uniform(-0.9, 0.9), (*at, base))
        parts.append((pieces, BLACK if black else MATT, len(names), base))
        names.append(BLACK_THING if black else prop.__name__)
    if rng.random() < 0.5 and not ramp:  # a room's far wall
        far_wall = solid(BOX, (rng.uniform(3.5, 9.0), 0, 0), (0.1, _WIDE, 12))
        parts.append((_moved(far_wall[None], rng.uniform(-0.5, 0.5)), MATT, len(names), 0.0))
        names.append("wall")
    surfaces, owners, bases = (np.repeat([it[i] for it in parts], [len(it[0]) for it in parts]) for i in (1, 2, 3))
    solids = np.vstack([it[0] for it in parts])
    return Shot(
        camera, Stereo.draw(rng), position, quat, level, believed, solids, surfaces, owners, bases, tuple(names), lid
    )


def _camera(rng: Rng, strange: bool) -> Camera:
    if not strange:
        x, z, roll, pitch = rng.uniform((0.15, 0.02, -0.03, -0.05), (0.3, 0.16, 0.03, 0.25))
        width, height = _SMALL_SIZES[rng.integers(len(_SMALL_SIZES))]
        return Camera.centred(width, height, math.radians(rng.uniform(65, 105)), Mount.at((x, 0.0, z), roll, pitch))
    x, y, z, roll, pitch, yaw = rng.uniform((0.0, -0.08, -0.02, -0.1, -0.08, -0.17), (0.33, 0.08, 0.25, 0.1, 0.3, 0.17))
    width, height, degrees = REAL_CAMERAS[rng.integers(len(REAL_CAMERAS))]
    mount = Mount.at((x, y, z if x > 0.28 else max(z, 0.1)), roll + np.pi * (rng.random() < 0.15), pitch, yaw)
    camera = Camera.centred(width, height, math.radians(degrees), mount)
    return replace(camera, cx=camera.cx + rng.uniform(-0.02, 0.02) * width, cy=camera.cy + rng.uniform(-8, 8))


def _tilt(rng: Rng, angle: float) -> Floats:
    toward = rng.uniform(-np.pi, np.pi)
    return frames.from_rotation_vector(angle * np.array([math.cos(toward), math.sin(toward), 0.0]))


def _stairs_down(rng: Rng, edge: float) -> tuple[list[Floats], Floats]:
    """The ground, from one step to a whole flight, and its lid."""
    rise, steps = rng.uniform(0.15, 0.2), rng.choice((1, 2, 4, 12))
    treads = [(edge + 0.28 * step if step < steps else _WIDE / 2, -rise * step) for step in range(steps + 1)]
    ground = [solid(BOX, (end - _WIDE / 2, 0, z - 1), (_WIDE, _WIDE, 2)) for end, z in treads]
    return ground, solid(BOX, (edge + _WIDE / 2, 0, -0.01), (_WIDE, _WIDE, 0.02))


def _moved(solids: Floats, yaw: float, offset: tuple[float, ...] = (0.0, 0.0, 0.0)) -> Floats:
    turn, moved = frames.from_yaw(np.array(yaw)), solids.copy()
    moved[:, CENTRE] = frames.to_world(turn, solids[:, CENTRE]) + offset
    moved[:, QUAT] = frames.multiply(turn, solids[:, QUAT])
    return moved


@numba.njit(cache=True, fastmath=True)
def _nearest(
    depth: Floats, which: Ints, owners: Ints, bases: Floats, axes: Floats, left: Floats, up: Floats, fov: float
) -> tuple[Floats, Ints]:
    ranges, things = np.full(SCAN_COLUMNS, 1e6), np.full(SCAN_COLUMNS, -1)
    for v in range(len(up)):
        for u in range(len(left)):
            if which[v, u] < 0 or owners[which[v, u]] < 0:
                continue
            height = depth[v, u] * (axes[2, 0] + axes[2, 1] * left[u] + axes[2, 2] * up[v]) - bases[which[v, u]]
            if _STEP < height < HEADROOM:
                x = axes[0, 0] + axes[0, 1] * left[u] + axes[0, 2] * up[v]
                y = axes[1, 0] + axes[1, 1] * left[u] + axes[1, 2] * up[v]
                column = math.floor((math.atan2(y, x) / fov + 0.5) * SCAN_COLUMNS)
                distance = depth[v, u] * math.sqrt(x * x + y * y)
                if 0 <= column < SCAN_COLUMNS and distance < ranges[column]:
                    ranges[column], things[column] = distance, owners[which[v, u]]
    return ranges, things
