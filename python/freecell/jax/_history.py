"""`mask_repeats`: the positions that an episode could return to.

A move changes what one card lies on and nothing else, if a cell and the table count as things to
lie on. So an action repeats just when an earlier position differs from the present one in that
card alone: if one differs only in having 7H in a cell, then "7H to a cell" is masked.

A card that goes home, or leaves a card that it does not fit, can never go back. The history starts
afresh after such a move, so a position needs only two bits a card: which of the targets 1 to 4
would put it where it is.
"""

import functools
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from freecell.jax._planes import NO_CARD, RANK, SUIT, any_card, at, by_suit
from freecell.jax._position import Position

_AT_ONCE, _ALL_AT_ONCE_UP_TO = 8, 1000
_SHIFT = 2 * RANK.astype(np.uint32)
_LOW_BITS = 0x5555_5555


class History(NamedTuple):
    """Each game has `length` positions, with a word for each suit."""

    positions: Array
    length: Array

    @classmethod
    def empty(cls, zeros: Array, limit: int) -> "History":
        shape = (zeros.shape[0], limit + -limit % _AT_ONCE, 4)
        return cls(jnp.zeros_like(zeros, np.uint32, shape), zeros)

    def after(self, before: Position, now: Position, moved: Array) -> "History":
        """The history once a step has led from `before` to `now`."""
        games = jnp.arange(moved.size)
        positions = self.positions.at[games, self.length].set(_words(before).T, mode="drop")
        left_misfit = (before.under != now.under) & (before.under < NO_CARD) & ~before.on_parent
        is_final = any_card(left_misfit | (before.home != now.home))
        return History(positions, jnp.where(is_final, 0, self.length + moved))

    def repeats(self, position: Position) -> Any:
        """The actions that would return to a position of the history, as in `legal_actions`."""
        now, targets = _words(position), np.arange(4, dtype=np.uint32)[:, None, None] * _LOW_BITS

        def moves_back(first: Any, count: int) -> Any:
            """For each of these positions and each target, the card that would lead there."""
            past = lax.dynamic_slice_in_dim(self.positions, first, count, 1).transpose(1, 2, 0)
            changed = _differing(past, now)
            is_kept = first + np.arange(count)[:, None] < self.length
            is_one_move = is_kept & (lax.population_count(changed).sum(1) == 1)
            return (changed * is_one_move[:, None])[:, None] & ~_differing(past[:, None], targets)

        def compare(block: Array, found: Array) -> Array:
            return functools.reduce(jnp.bitwise_or, moves_back(block * _AT_ONCE, _AT_ONCE), found)

        def in_blocks() -> Any:
            blocks = (self.length.max() + _AT_ONCE - 1) // _AT_ONCE
            return lax.fori_loop(0, blocks, compare, jnp.zeros_like(now, shape=(4, *now.shape)))

        def at_once() -> Any:
            # A GPU reads a short history whole, rather than wait on each turn of a loop.
            limit = self.positions.shape[1]
            if limit > _ALL_AT_ONCE_UP_TO:
                return in_blocks()
            return jnp.bitwise_or.reduce(moves_back(0, limit), axis=0)

        found = lax.platform_dependent(cpu=in_blocks, default=at_once)
        bits = sum((at(found[i], SUIT) >> _SHIFT & 1) << 1 + i for i in range(4))
        return jnp.astype(bits, np.int8)


def _words(position: Position) -> Any:
    on_high = (position.under == position.parents[1]).astype(np.uint32)
    target = jnp.where(position.on_parent, 2 + on_high, position.in_column)
    return by_suit(target << _SHIFT, np.uint32)


def _differing(first: Array, second: Any) -> Any:
    """The low bit of each card whose two bits differ."""
    bits = first ^ second
    return (bits | bits >> 1) & _LOW_BITS
