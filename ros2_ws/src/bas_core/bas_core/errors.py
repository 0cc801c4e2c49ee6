"""The error that users are meant to read."""

import difflib
from collections.abc import Iterable


class BadInputError(Exception):
    """Something that the user supplied is wrong. The message is one line: the cause, and the remedy."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and which one comes nearest."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1, cutoff=0.0)[0]
    return f"unknown {kind} {name!r}; did you mean {nearest!r}? (known: {', '.join(choices)})"
