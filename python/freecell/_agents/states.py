"""What a policy stores in `context.state`, handed on from each row to its children."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell._core import Positions
from freecell._support.errors import WrongType


class States:
    """The state of each row, by its number among the rows of all calls.

    Only the last call's are kept, unless the search `goes_back` to earlier rows.
    """

    def __init__(self, goes_back: bool) -> None:
        self.goes_back, self.is_used, self.rows = goes_back, False, 0
        self.calls: list[Any] = []
        self.first_rows: list[int] = []

    def add(self, state: Any, rows: int) -> None:
        state = _each_array(lambda name, array: _checked(name, array, rows), [state])
        if self.goes_back:
            # The function may write on the same arrays in its next call, so they are copied.
            state = _take(state, np.arange(rows))
        else:
            self.calls, self.first_rows = [], []
        self.calls.append(state)
        self.first_rows.append(self.rows)
        self.rows += rows
        self.is_used |= state is not None

    def of(self, rows: NDArray[np.int64]) -> Any:
        if not self.is_used or not len(rows):
            return None
        calls = np.searchsorted(self.first_rows, rows, side="right") - 1
        pieces = [
            _take(self.calls[call], rows[calls == call] - self.first_rows[call])
            for call in np.unique(calls)
        ]
        if len(pieces) == 1:
            return pieces[0]
        return _take(_each_array(_joined, pieces), calls.argsort(kind="stable").argsort())


def _each_array(
    function: Callable[..., Any], states: Sequence[Any], name: str = "context.state"
) -> Any:
    """A state of the same form, with `function(name, *arrays)` in place of each array."""
    first = states[0]
    if any((state is None) != (first is None) for state in states):
        raise ValueError(f"in a best-first search, {name} must be set in every call, or in none")
    if isinstance(first, Mapping):
        return {
            key: _each_array(function, [state[key] for state in states], f"{name}[{key!r}]")
            for key in first
        }
    if isinstance(first, tuple):
        columns = enumerate(zip(*states, strict=True))
        items = [_each_array(function, column, f"{name}[{i}]") for i, column in columns]
        return first._make(items) if hasattr(first, "_make") else tuple(items)
    return None if first is None else function(name, *states)


def _take(state: Any, rows: NDArray[np.int64]) -> Any:
    return _each_array(lambda _, array: array[rows], [state])


def _joined(_: str, *arrays: Any) -> Any:
    if isinstance(arrays[0], Positions):
        return Positions.concat(arrays)
    if hasattr(arrays[0], "detach"):
        return sys.modules["torch"].cat(arrays)
    if isinstance(arrays[0], np.ndarray):
        return np.concatenate(arrays)
    return arrays[0].__array_namespace__().concat(arrays)


def _checked(name: str, array: Any, rows: int) -> Any:
    shape = (len(array),) if isinstance(array, Positions) else getattr(array, "shape", None)
    if shape is None:
        raise WrongType(
            f"{name} must be an array or a tensor, or a tuple or dict of them, not "
            f"{type(array).__name__}; Python objects go in a NumPy array of dtype object"
        )
    if tuple(shape[:1]) != (rows,):
        raise ValueError(
            f"{name} must have a row for each of the {rows} games along its first axis, "
            f"but has shape {tuple(shape)}"
        )
    # A tensor would otherwise keep the gradients' graph of the whole game.
    return array.detach() if hasattr(array, "detach") else array
