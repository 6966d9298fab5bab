"""NumPy-style indices for `Positions`."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def rows(index: Any, length: int) -> int | NDArray[np.int64]:
    """One row, or the rows chosen by a slice, by integers or by a boolean for each row."""
    if isinstance(index, slice):
        return np.arange(*index.indices(length), dtype=np.int64)
    array = np.asarray(index)
    if array.dtype == np.bool_ and array.ndim == 1:
        if len(array) != length:
            raise IndexError(f"{len(array)} booleans cannot index {length} positions")
        return np.flatnonzero(array).astype(np.int64)
    if array.shape == (0,):
        return np.zeros(0, np.int64)
    if array.dtype.kind not in "iu" or array.ndim > 1 or array.max() >= 2**63:
        raise IndexError(
            f"an index must be an integer below {length}, a slice, or integers or booleans"
        )
    return operator.index(array) if array.ndim == 0 else array.astype(np.int64, copy=False)
