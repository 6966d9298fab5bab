"""Batches of actions as callers give them, and buffers that are safe to write again."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from freecell._errors import WrongType

_INT64 = np.dtype(np.int64)
_CACHE_LINE = 64


def action_batch(actions: Any, rows: int) -> NDArray[np.int64]:
    """`actions` as a contiguous int64 array with one entry a row."""
    try:
        array = np.asarray(actions)
    except ValueError:  # a ragged list
        array = np.asarray(actions, dtype=object)
    if array.shape != (rows,):
        raise ValueError(f"actions must have shape ({rows},), one for each row, not {array.shape}")
    if array.dtype is _INT64 and array.flags.carray and type(actions) is np.ndarray:
        return array
    is_listed = isinstance(actions, list | tuple)
    if (
        array.dtype.kind not in "iu"
        or (array.dtype.kind == "u" and array.max(initial=0) >= 2**63)
        or (is_listed and not {bool, np.bool_}.isdisjoint(map(type, actions)))
    ):
        items = actions if is_listed else array
        return np.array([_action(row, item) for row, item in enumerate(items)], np.int64)
    return np.require(array, np.int64, ["C", "A"])


def _action(row: int, item: Any) -> int:
    if isinstance(item, bool | np.bool_) or not hasattr(item, "__index__") or np.ndim(item):
        raise WrongType(f"row {row}: action must be an integer, not {type(item).__name__}")
    index = operator.index(item)
    if abs(index) >= 2**63:
        raise ValueError(f"row {row}: action must be from 0 to 259, not {index}")
    return index


def reusable(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An aligned array whose memory cannot be resized or freed while any view of it lives."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.frombuffer(bytearray(size + _CACHE_LINE), np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)
