"""Plain data into checked dataclasses, with errors that a person can act on."""

import dataclasses
import typing
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from bas_core.errors import BadInputError, unknown

T = TypeVar("T")


def parse(kind: type[T], data: Any, source: object) -> T:
    """Build `kind` from `data`, or say in one line what in `source` is wrong."""
    try:
        return TypeAdapter(kind).validate_python(data)
    except ValidationError as error:
        # A misspelt key also makes a required one go missing; the misspelling is the cause.
        first = min(error.errors(), key=lambda e: e["type"] != "unexpected_keyword_argument")
        path, message = first["loc"], first["msg"].removeprefix("Value error, ")
        if first["type"] == "unexpected_keyword_argument":
            path, message = path[:-1], unknown("key", path[-1], _keys(kind, path[:-1]))
        elif first["type"] == "dataclass_type":
            message = "expected keys with values"
        elif first["type"] == "tuple_type":
            message = f"expected a list, not {first['input']!r:.40}"
        elif isinstance(first["input"], str | int | float):
            message += f", not {first['input']!r:.40}"
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
        raise BadInputError(": ".join(filter(None, (str(source), where, message)))) from error


def plain(value: Any) -> Any:
    """The inverse of `parse`: what JSON can hold."""
    return TypeAdapter(type(value)).dump_python(value, mode="json")


def _keys(kind: Any, path: tuple[int | str, ...]) -> list[str]:
    """The fields of the dataclass that `path` leads to."""
    if not dataclasses.is_dataclass(kind):
        return [key for argument in typing.get_args(kind) for key in _keys(argument, path)]
    fields = {field.name: field.type for field in dataclasses.fields(kind)}
    for index, part in enumerate(path):
        if part in fields:
            return _keys(fields[str(part)], path[index + 1 :])
    return list(fields)
