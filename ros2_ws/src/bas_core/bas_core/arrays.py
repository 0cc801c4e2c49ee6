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
