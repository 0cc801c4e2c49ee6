"""A scene: a start, goals, obstacles and physics. docs/benchmark.md describes its file."""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, model_validator
from pydantic.dataclasses import dataclass
from ruamel.yaml import YAML, YAMLError

from bas_core import frames
from bas_core.arrays import Floats
from bas_core.errors import BadInputError
from bas_core.signals import COM, Parameter
from bas_core.spec import STRICT
from bas_core.validation import parse
from bas_sim import conditions, obstacles

EXAMPLES = Path(__file__).with_name("scenes")
MAX_FILE_BYTES = 100_000
SECONDS_PER_GOAL = 9.0
_BODY_CIRCLES = np.array([(0.13, 0.0), (-0.05, 0.0), (-0.2, 0.0)])  # with this radius they cover a standing robot
_BODY_RADIUS = 0.17


def _between(low: float, high: float) -> Any:
    return Field(strict=True, ge=low, le=high)


Number = Annotated[float, _between(-1000, 1000)]
Positive = Annotated[float, Field(strict=True, gt=0, le=1000)]
Friction = Annotated[float, _between(0.01, 5)]
Shift = Annotated[float, _between(-0.3, 0.3)]
Force = Annotated[float, _between(-200, 200)]
Point = tuple[Number, Number]
_LIST = Field(max_length=256)


def _lower(text: Any) -> Any:
    return text.strip().lower() if isinstance(text, str) else text


class _Typed:
    """A mapping as people type it: its keys in any letter case, and a key left empty as good as absent."""

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        keys = [_lower(str(key)) for key in data]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise ValueError(f"the key {repeated[0]!r} is repeated")
        entries = zip(keys, data.values(), strict=True)
        return {key: value for key, value in entries if value is not None or key not in cls.__match_args__}  # type: ignore[attr-defined]


@dataclass(frozen=True, config=STRICT)
class Start(_Typed):
    at: Point = (0.0, 0.0)
    yaw: Number = 0.0


@dataclass(frozen=True, config=STRICT)
class Physics(_Typed):
    payload: Annotated[float, _between(-4, 30)] | None = None
    friction: Friction | None = None
    com: tuple[Shift, Shift, Shift] | None = None
    force: tuple[Force, Force] | None = None

    def apply_to(self, physics: conditions.Physics) -> None:
        """Overwrite what this gives, and leave the rest."""
        columns: tuple[int | slice, ...] = (Parameter.PAYLOAD, Parameter.FRICTION, COM)
        for column, value in zip(columns, (self.payload, self.friction, self.com), strict=True):
            if value is not None:
                physics.parameters[:, column] = value
        if self.force is not None:
            physics.force[:] = self.force


@dataclass(frozen=True, config=STRICT, kw_only=True)
class Event(Physics):
    time: Annotated[float, _between(0, 3600)]


@dataclass(frozen=True, config=STRICT)
class Patch(_Typed):
    at: Point
    size: tuple[Positive, Positive]
    friction: Friction


@dataclass(frozen=True, config=STRICT)
class Obstacle(_Typed):
    shape: Annotated[Literal["cylinder", "box"], BeforeValidator(_lower)]
    at: Point
    radius: Positive | None = None
    size: tuple[Positive, Positive] | None = None
    yaw: Number = 0.0
    height: Positive = 1.0

    def __post_init__(self) -> None:
        needed, other = ("radius", "size") if self.shape == "cylinder" else ("size", "radius")
        if getattr(self, needed) is None or getattr(self, other) is not None:
            raise ValueError(f"a {self.shape} needs a {needed}, and takes no {other}")

    def row(self) -> Floats:
        if self.size:
            return obstacles.box(self.at, self.size, self.yaw, self.height)
        return obstacles.cylinder(self.at, self.radius or 0.0, self.height)


@dataclass(frozen=True, config=STRICT)
class Scene(_Typed):
    goals: Annotated[tuple[Point, ...], _LIST]
    start: Start = Start()
    time_limit: Annotated[float, Field(strict=True, gt=0, le=3600)] | None = None
    max_speed: Annotated[float, _between(0, 100)] | None = None
    slope: Annotated[float, _between(-0.6, 0.6)] = 0.0
    physics: Physics = Physics()
    patches: Annotated[tuple[Patch, ...], _LIST] = ()
    obstacles: Annotated[tuple[Obstacle, ...], _LIST] = ()
    events: Annotated[tuple[Event, ...], _LIST] = ()

    def __post_init__(self) -> None:
        if not self.goals:
            raise ValueError("goals: give at least one, as in [[6, 0]]")
        body = frames.placed_at(self.start_pose, _BODY_CIRCLES)[None]
        for index, obstacle in enumerate(self.obstacles):
            if obstacles.clearance_once(obstacle.row()[None, None], body).min() < _BODY_RADIUS:
                raise ValueError(f"the robot would start inside obstacles[{index}]; move it, or `start`")

    @property
    def start_pose(self) -> Floats:
        return np.array([*self.start.at, self.start.yaw])


def load_scene(path: Path) -> Scene:
    """`path` may also be the name of an example."""
    examples = {example.stem: example for example in EXAMPLES.glob("*.yaml")}
    path = path if path.exists() else examples.get(str(path), path)
    try:
        with path.open("rb") as file:
            text = file.read(MAX_FILE_BYTES + 1)
        if len(text) > MAX_FILE_BYTES:
            raise BadInputError(f"{path}: a scene may have {MAX_FILE_BYTES} bytes at most")
        data = YAML(typ="safe", pure=True).load(text)
    except OSError as error:
        raise BadInputError(
            f"{path}: {error.strerror}; give a file, or one of {', '.join(sorted(examples))}"
        ) from error
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"line {mark.line + 1}: {error.problem:.100}" if mark else " ".join(str(error).split())  # type: ignore[union-attr]
        raise BadInputError(f"{path}: not valid YAML: {cause}") from error
    return parse(Scene, data, path)
