"""The dig of `"reach"`: how far each column can be taken apart. `Game.observe` defines it.

A set of cards is two words here, with a bit for each rank in each half: clubs and diamonds, then
spades and hearts. So one bit of both words stands for the two cards of a rank and colour. In
alternating colours they have the same parents, and it is enough to count how many find one.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from freecell.jax._columns import Line
from freecell.jax._planes import CARD, SUIT, at, barrier, by_suit, packed, stored
from freecell.jax._position import PREVIOUS, Position

Cards = list[Array]

_TO_CELL, _TO_PARENT, _TO_HOME = 1, 2, 3


def _set_of(card: Any) -> Cards:
    suit = card & 3
    is_red = (suit == 1) | (suit == 2)
    bit = jnp.uint32(1) << (card >> 2).astype(np.uint32) + np.uint32(16) * is_red
    return [bit * (suit < 2), bit * (suit > 1)]


def _size(cards: Cards) -> Array:
    return (lax.population_count(cards[0]) + lax.population_count(cards[1])).astype(np.int8)


def _meet(first: Cards, second: Cards) -> Array:
    return first[0] & second[0] | first[1] & second[1] != 0


def _children(word: Array, alternates: bool) -> Array:
    return word >> 17 | word << 15 if alternates else word >> 1


def _left_over(loose: Cards, exposed: Cards, alternates: bool) -> Cards:
    """The loose cards that find no parent; in alternating colours, by rank and colour only."""

    def build_down(placed: Array, loose: Array) -> Array:
        # Each round doubles the length of the runs. Two ranks down, the colour is the same again.
        placed |= loose & _children(placed, alternates)
        loose &= _children(loose, alternates)
        for ranks in (2, 4, 8):
            placed |= loose & placed >> ranks
            loose &= loose >> ranks
        return placed

    if not alternates:
        return [loose[i] ^ build_down(loose[i] & exposed[i] >> 1, loose[i]) for i in range(2)]
    one, two = loose[0] | loose[1], loose[0] & loose[1]
    one_parent = _children(exposed[0] | exposed[1], alternates)
    two_parents = _children(exposed[0] & exposed[1], alternates)
    first = build_down(one & one_parent, one)
    second = build_down(two & (two_parents | one_parent & _children(first, alternates)), two)
    return [one ^ first, two ^ second]


def _take_apart(position: Position, line: Line, room: Array) -> list[Array]:
    """For each card: the room when it is uncovered, the least until then, the room after it, and
    its fate plus 4 for each card that has gone home by then."""
    alternates, cards_home = position.rules.build == "alternate", position.cards_home
    in_cell = position.in_play & ~position.in_column
    exposed, in_cells, home_or_loose = (
        [by_suit(word * plane, np.uint32).sum(0, dtype=np.uint32) for word in _set_of(CARD)]
        for plane in (position.exposed, in_cell, in_cell | position.home)
    )
    places = room + _size(in_cells)

    def take_off(above: Cards, own: Cards) -> tuple[Cards, Cards]:
        dug = [above[0] | own[0], above[1] | own[1]]
        return dug, dug

    own = _set_of(line.cards)
    dug = line.scan(take_off, [jnp.zeros_like(exposed[0])] * 2, own, from_top=True)
    home_or_loose = [home_or_loose[0] | dug[0], home_or_loose[1] | dug[1]]
    # The carry clears each suit's unbroken sequence from the ace, which is home.
    loose = [word & word + 0x1_0001 for word in home_or_loose]
    elsewhere = [exposed[0] & ~dug[0], exposed[1] & ~dug[1]]
    cells_after = barrier(_left_over(loose, elsewhere, alternates))
    # A card finds in the cells what the card above it left there.
    cells_before = [
        jnp.where(line.is_top, now, stored(jnp.roll(later, -1, 0)))
        for now, later in zip(in_cells, cells_after, strict=True)
    ]

    kind = [own[0] | own[1]] * 2 if alternates else own
    frees_child = _meet([_children(word, alternates) for word in kind], cells_before)
    uncovered, after = places - _size(cells_before) + frees_child, places - _size(cells_after)
    least = line.scan(lambda low, new: (jnp.minimum(low, new), low), room, after, from_top=True)
    fate = jnp.where(_meet(kind, cells_after), _TO_CELL, _TO_PARENT)
    fate = jnp.where(_meet(own, loose), fate, _TO_HOME)
    sent_home = (_size(home_or_loose) - _size(loose) - cards_home).clip(max=15)
    return line.by_card(packed([uncovered, least, after, fate + 4 * sent_home]))


def _shown(room: Array) -> Array:
    return (room + 8).clip(1, 15)


def dig(position: Position, line: Line) -> dict[str, Array]:
    """The planes of the dig, by name."""
    (empty_columns, free_cells), highest = position.vacancies, position.highest_in_pile
    room_of_column = int(position.rules.empty_column == "any")
    room = free_cells + room_of_column * empty_columns
    uncovered, least, after, both = _take_apart(position, line, room)
    sent_home, fate, least_after = both >> 2, both & 3, jnp.minimum(least, after)
    emptied = (after + room_of_column) * ((position.height == 1) & (least_after >= 0))
    in_column = {
        "dig_room": _shown(uncovered),
        "dig_room_after": _shown(after),
        "dig_fate": fate,
        "column_gain": highest(jnp.maximum(uncovered * (least >= 0), emptied) - room),
        "column_least_room": 15 - highest(15 - _shown(least_after)),
        "column_first_home_room": highest(_shown(least) * (fate == _TO_HOME)),
        "column_cards_home": highest(sent_home * (least_after >= 0)),
    }

    def elsewhere(rooms: Array, relatives: list[Any]) -> Array:
        apart = (at(rooms, card) * (at(position.pile, card) != position.pile) for card in relatives)
        return jnp.maximum(*apart)

    least = _shown(jnp.where(position.in_column, least, room)) * position.in_play
    in_play = {
        "dig_least_room": least,
        "parent_least_room": elsewhere(least * position.in_column, position.parents),
        "child_least_room": elsewhere(least, position.children),
        "previous_least_room": at(least, PREVIOUS),
        "next_home_least_room": at(at(least, 4 * position.foundations + SUIT[:4]), SUIT),
    }
    planes = {name: plane * position.in_column for name, plane in in_column.items()}
    return planes | {name: plane * position.in_play for name, plane in in_play.items()}
