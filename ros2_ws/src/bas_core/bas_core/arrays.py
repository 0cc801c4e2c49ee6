"""Array types. Unless a docstring says otherwise, the first axis counts robots."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# Casts that keep a compiled loop in single precision, and its indices free of the check for a negative one.
f32: Any = np.float32
i32: Any = np.int32
u32: Any = np.uint32


def doubles(values: Floats) -> Floats:
    """For a compiled loop: given another precision or layout, numba would stop in mid-run to compile it anew."""
    return np.ascontiguousarray(values, np.float64)


def clamp(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """`np.clip`, which on one robot's numbers spends three times as long on its arguments."""
    return np.minimum(np.maximum(values, low), high)
