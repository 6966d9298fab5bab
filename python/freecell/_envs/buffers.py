"""Buffers that are safe to write again."""

import math
import weakref
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_CACHE_LINE = 64
# The C allocator reuses smaller blocks by itself.
_WORTH_RECYCLING = 2**24


def reusable(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An aligned array whose memory cannot be resized or freed while any view of it lives."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.frombuffer(bytearray(size + _CACHE_LINE), np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def recycled(
    shape: tuple[int, ...], dtype: DTypeLike, spare: deque[NDArray[np.uint8]]
) -> NDArray[Any]:
    """A new array, whose memory goes to `spare` once nothing refers to it, to be used again.

    The system clears each fresh page, which would take a third of a large batch's step.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _WORTH_RECYCLING:
        return np.empty(shape, dtype)
    memory = spare.pop() if spare else np.empty(size, np.uint8)
    # Every view of the result refers to this array, because its own base is no array.
    owner = np.frombuffer(memory.data, dtype)
    weakref.finalize(owner, spare.append, memory)
    return owner.reshape(shape)
