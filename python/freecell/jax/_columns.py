"""The columns laid end to end on a line, so that 52 steps run along columns of any lengths."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from freecell.jax._planes import CARD, NO_CARD, at, barrier, highest_at, unpacked
from freecell.jax._position import Position

_IS_STACKED = 64
"""Added to each card that lies on another."""


class Line:
    """Its 52 slots hold each column from the bottom up. Any left over stand alone, with card 0."""

    def __init__(self, position: Position) -> None:
        lengths, height = position.lengths, position.height
        slot = position.of_pile(lengths.cumsum(0, dtype=np.int8) - lengths) + height - 1
        self._slot = barrier(jnp.where(position.in_column, slot, NO_CARD))
        marked = barrier(
            highest_at(CARD, self._slot, jnp.where(height > 1, CARD + _IS_STACKED, CARD))
        )
        self.cards, self.is_bottom = marked & _IS_STACKED - 1, marked < _IS_STACKED
        self.is_top = jnp.roll(self.is_bottom, -1, 0)

    def scan(self, step: Callable[..., Any], start: Any, values: Any, from_top: bool) -> Any:
        """Like `lax.scan` along each column, with the carry `start` at its first card."""

        def visit(carry: Any, slot: tuple[Array, Any]) -> Any:
            is_first, value = slot
            return step(jax.tree.map(partial(jnp.where, is_first), start, carry), value)

        def along(slots: Any, unroll: bool) -> Any:
            return lax.scan(visit, start, slots, reverse=from_top, unroll=unroll)[1]

        # A GPU launches the kernels of a loop anew on each turn. Unrolled, all turns fit in a few,
        # but compile slowly unless `step` leaves to its caller whatever needs no carry.
        rolled, unrolled = partial(along, unroll=False), partial(along, unroll=True)
        slots = barrier((self.is_top if from_top else self.is_bottom, values))
        return barrier(lax.platform_dependent(slots, cpu=rolled, default=unrolled))

    def by_card(self, words: Array) -> list[Array]:
        """The `packed` bytes of each slot as four planes, with 0 outside the columns."""
        return unpacked(barrier(at(words, self._slot)))
