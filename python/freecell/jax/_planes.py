"""Planes: arrays of shape (52, games), with a value for each card of each game.

The games come last, because XLA vectorises along the last axis. An array with a value for each
game then also broadcasts against a plane as it is, and so does a column with one for each card.
"""

import functools
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

NO_CARD = 52
CARD: Any = np.arange(52, dtype=np.int8)[:, None]
RANK, SUIT = CARD // 4, CARD % 4


def barrier(arrays: Any) -> Any:
    """The same arrays, computed once and on their own, where XLA would fuse them into each use."""
    return lax.optimization_barrier(arrays)  # type: ignore[no-untyped-call]


def stored(arrays: Any) -> Any:
    """A `barrier` on the CPU alone. On a GPU each would cost the launch of a kernel.

    On a CPU, one look-up or transpose in a fused loop keeps all of it from being vectorised.
    Without this a step takes several times as long.
    """
    return lax.platform_dependent(arrays, cpu=barrier, default=lambda same: same)


def at(plane: Array, cards: Any) -> Any:
    """The values of `cards`, which are (n, games), or a NumPy column. `NO_CARD` has 0."""
    if isinstance(cards, np.ndarray):
        values = stored(plane)[cards[:, 0].clip(max=51)]
    else:
        rows = stored(jnp.minimum(cards.astype(np.uint8), 51))
        values = jnp.take_along_axis(stored(plane), rows, 0, mode="promise_in_bounds")
    return stored(values) * (cards < NO_CARD)


def by_suit(plane: Array, dtype: Any = np.int8) -> Any:
    """The sum over each suit: (4, games)."""
    return stored(stored(plane.astype(dtype)).reshape(13, 4, -1).sum(0, dtype=dtype))


def highest_at(slots: Any, slot: Array, values: Array) -> Any:
    """For each of `slots`, a column, the highest value among the cards whose `slot` it is, or 0."""

    def chained(slot: Array, values: Array) -> Array:
        # A CPU fuses a chain of maxima, where a reduction would first store all 52 terms.
        ranks = zip(
            *(barrier(plane).reshape(13, 4, 1, -1) for plane in (slot, values)), strict=True
        )
        terms = (jnp.where(own == slots, value, 0) for own, value in ranks)
        return jnp.max(barrier(functools.reduce(jnp.maximum, terms)), 0)

    def reduced(slot: Array, values: Array) -> Array:
        return jnp.where(slot[:, None] == slots, values[:, None], 0).max(0)

    return lax.platform_dependent(slot, values, cpu=chained, default=reduced)


def any_card(plane: Array) -> Any:
    """`plane.any(0)`, for which XLA has no quick loop."""
    return by_suit(plane).max(0) > 0


def packed(planes: Sequence[Any]) -> Any:
    """Up to four planes of bytes as one of words, so that they are moved at once."""
    return sum(plane.astype(np.uint8).astype(np.uint32) << 8 * i for i, plane in enumerate(planes))


def unpacked(words: Array) -> list[Array]:
    return [(words >> 8 * byte).astype(np.int8) for byte in range(4)]


def bytes_of(words: Array, count: int) -> Array:
    """The low bytes, on a new last axis. JAX 0.7 cannot export a bitcast for any batch size."""
    return (words[..., None] >> 8 * jnp.arange(count, dtype=words.dtype)).astype(np.uint8)


def transposed(array: Array) -> Any:
    # By way of one axis, or XLA would only note a new layout and leave the work to each use.
    return stored(array.T.ravel()).reshape(array.shape[::-1])
