"""A batch of positions, and how one is read from its `"cards"` observation."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from freecell import _core
from freecell.jax._planes import (
    CARD,
    NO_CARD,
    RANK,
    SUIT,
    any_card,
    at,
    by_suit,
    highest_at,
    packed,
    stored,
    transposed,
    unpacked,
)

FIRST_CELL, HOME, ABSENT = 10, 20, 21
PREVIOUS = np.where(RANK > 0, CARD - 4, NO_CARD)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Position:
    """`pile` and `under` are the int8 planes of the `"cards"` observation."""

    rules: _core.Rules = field(metadata={"static": True})
    pile: Array
    under: Array
    height: Array
    """From 1 at the bottom of a column. It is 1 in a cell, and 0 for a card that is not in play."""
    lengths: Array
    """The number of cards in each of `piles`."""

    @classmethod
    def of(cls, rules: _core.Rules, pile: Array, under: Array, height: Array) -> "Position":
        draft = cls(rules, pile, under, height, height)
        return replace(draft, lengths=draft.highest(height))

    @cached_property
    def piles(self) -> Any:
        """The codes of the columns, then of the cells, that these rules have."""
        cells = range(FIRST_CELL, FIRST_CELL + self.rules.cells)
        return np.array([*range(self.rules.columns), *cells], np.int8)[:, None]

    def highest(self, plane: Array) -> Any:
        """The highest value in each of `piles`, and at least 0."""
        return highest_at(self.piles, self.pile, plane)

    def of_pile(self, values: Array) -> Any:
        """For each card in play, the value of its pile."""
        plane = jnp.zeros_like(self.pile)
        for index, pile in enumerate(self.piles):
            plane = jnp.where(self.pile == pile, values[index], plane)
        return stored(plane)

    def highest_in_pile(self, plane: Array) -> Any:
        return self.of_pile(self.highest(plane))

    @cached_property
    def parents(self) -> list[Any]:
        """Each card's parent of suit C or D, and of H or S."""
        return np.hsplit(_core.parents(self.rules).astype(np.int8), 2)

    @cached_property
    def children(self) -> list[Any]:
        fits = (self.parents[0] == CARD.T) | (self.parents[1] == CARD.T)
        return [
            np.where(fits & suits, CARD, NO_CARD).min(0)[:, None] for suits in (SUIT < 2, SUIT > 1)
        ]

    @cached_property
    def in_column(self) -> Array:
        return self.pile < FIRST_CELL

    @cached_property
    def in_play(self) -> Array:
        return self.pile < HOME

    @cached_property
    def home(self) -> Array:
        return self.pile == HOME

    @cached_property
    def foundations(self) -> Any:
        return by_suit(self.home)

    @cached_property
    def cards_home(self) -> Any:
        return self.foundations.sum(0, dtype=np.int8)

    @cached_property
    def wait(self) -> Any:
        return (RANK - at(self.foundations, SUIT)) * self.in_play

    @cached_property
    def covering(self) -> Any:
        return self.of_pile(self.lengths) - self.height

    @cached_property
    def exposed(self) -> Any:
        return self.in_column & (self.covering == 0)

    @cached_property
    def on_parent(self) -> Any:
        low, high = self.parents
        return (self.under < NO_CARD) & ((self.under == low) | (self.under == high))

    @cached_property
    def vacancies(self) -> list[Array]:
        """The number of empty columns, and of free cells."""
        vacant = jnp.split(self.lengths == 0, [self.rules.columns])
        return [slots.sum(0, dtype=np.int8) for slots in vacant]


def read(rules: _core.Rules, cards: Array) -> tuple[Position, Array]:
    """The positions of `"cards"` observations, and whether each is one."""
    codes = cards.astype(np.uint8)
    codes = jnp.where(codes.astype(cards.dtype) == cards, codes, 255)
    pairs = stored(codes[..., 0] | codes[..., 1].astype(np.uint16) << 8)

    def follow(links: Array) -> Any:
        # With the games still first, a game's look-ups stay within two lines of the cache.
        cards = stored(jnp.minimum(links >> 8, 51))
        return stored(jnp.take_along_axis(links, cards, 1, mode="promise_in_bounds"))

    def goes_on(links: Array) -> Array:
        return (links >> 8 < NO_CARD) & (links & 0xFF <= 52)

    # A link's high byte is a card further down, and its low byte the distance to that. Each round
    # doubles it, until it gets to the table. In a ring of cards it passes 52 instead.
    links = lax.while_loop(
        lambda links: goes_on(links).astype(np.int8).max() > 0,
        lambda links: jnp.where(goes_on(links), follow(links) + (links & 0xFF), links),
        pairs & 0xFF00 | 1,
    )
    rows = stored(packed([pairs, pairs >> 8, links, follow(pairs)]))
    pile, under, height, pile_of_under = unpacked(transposed(rows))
    position = Position.of(rules, pile, under, height * (pile < HOME))

    is_stacked = position.in_column & (under.astype(np.uint8) < NO_CARD) & (pile_of_under == pile)
    is_wrong = (
        ((under != NO_CARD) & ~is_stacked)
        | (height.astype(np.uint8) > 52)
        | (position.home & at(position.in_play, PREVIOUS))
        | ((pile == ABSENT) != (rules.ranks <= RANK))
    )
    # A pile is shorter than its number of cards if two share a place, or if it does not exist.
    is_whole = position.lengths.sum(0, dtype=np.int8) + position.cards_home == 4 * rules.ranks
    return position, is_whole & ~any_card(is_wrong)
