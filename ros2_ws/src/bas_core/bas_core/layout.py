"""A network's input as named terms, so that nothing indexes it by number."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bas_core.arrays import Floats, Ints


@dataclass(frozen=True)
class Term:
    """`size` numbers in their own units. The networks normalise them: (x - centre) / spread."""

    name: str
    size: int
    centre: ArrayLike = 0.0
    spread: ArrayLike = 1.0
    # In the robot's left-right mirror image the term is x[mirror_order] * mirror_sign.
    mirror_sign: ArrayLike = 1.0
    mirror_order: Sequence[int] | None = None


class Layout:
    def __init__(self, *terms: Term) -> None:
        self.terms = terms
        ends = np.cumsum([term.size for term in terms]).tolist()
        self.size: int = ends[-1]
        self._slices = {term.name: slice(end - term.size, end) for term, end in zip(terms, ends, strict=True)}
        self._views = [(name, (..., where)) for name, where in self._slices.items()]

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def pack(self, **parts: np.ndarray) -> Floats:
        """(N, size) float32 from one (N, term size) or (N,) array for each term."""
        if parts.keys() != self._slices.keys():
            raise KeyError(f"terms missing or unknown: {sorted(parts.keys() ^ self._slices.keys())}")
        columns = [part if (part := parts[name]).ndim == 2 else part[:, None] for name in self._slices]
        if (packed := np.concatenate(columns, axis=1, dtype=np.float32)).shape[1] != self.size:
            raise ValueError(f"the terms have the shapes {[part.shape for part in columns]}, not {self.describe()}")
        return packed

    def unpack(self, packed: Floats) -> dict[str, np.ndarray]:
        """A (..., term size) view for each term."""
        return {name: packed[where] for name, where in self._views}

    def gather(self, attribute: str) -> Floats:
        """(size,) float32: `centre`, `spread` or `mirror_sign` of every column."""
        columns = [np.broadcast_to(getattr(term, attribute), term.size) for term in self.terms]
        return np.concatenate(columns).astype(np.float32)

    def mirror_order(self) -> Ints:
        """(size,) the column that each column takes its value from in the mirror image."""
        return np.concatenate(
            [self[term.name].start + np.array(term.mirror_order or range(term.size)) for term in self.terms]
        )

    def describe(self) -> list[tuple[str, int]]:
        return [(term.name, term.size) for term in self.terms]
