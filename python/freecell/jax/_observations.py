"""What a state shows: its mask and the five observations, as `Game.observe` defines them."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from freecell import _core
from freecell._support.options import ObservationKind
from freecell.jax._columns import Line
from freecell.jax._dig import dig
from freecell.jax._planes import (
    CARD,
    NO_CARD,
    RANK,
    SUIT,
    any_card,
    at,
    barrier,
    bytes_of,
    packed,
    stored,
    transposed,
    unpacked,
)
from freecell.jax._position import FIRST_CELL, Position
from freecell.jax._rules import movable

GRID_DEPTH, _NO_SLOT = 25, 53
_TARGET_BITS = np.array([[32 | 1], [2], [4], [8], [16]], np.uint8)


def show(position: Position, legal: Array, kind: ObservationKind) -> list[Array]:
    """The cards, observations and masks, and all four planes packed. Each has the games first."""
    # Where no action is legal, a sixth bit puts action 0 in the mask.
    legal = jnp.where(~any_card(legal > 0) & (CARD == 0), 32, legal)
    rows = transposed(stored(packed([position.pile, position.under, position.height, legal])))
    cards = bytes_of(rows, 2)
    legal = stored((rows >> 24).astype(np.uint8))
    mask = stored(legal[:, None] & _TARGET_BITS != 0).reshape(-1, 260)
    if kind == "cards":
        return [cards, cards, mask, rows]
    return [cards, _grid(position) if kind == "grid" else _features(position, kind), mask, rows]


def _grid(position: Position) -> Array:
    rules, games = position.rules, jnp.arange(position.pile.shape[1])
    slots = np.array([rules.cells, 4] + [rules.columns] * GRID_DEPTH)[:, None]
    blank = np.where(np.arange(10) < slots, NO_CARD, _NO_SLOT).astype(np.uint8)
    row = jnp.where(position.in_column, position.height + 1, position.home)
    # Slot 10 is off the grid.
    is_shown = position.in_play | (at(position.foundations, SUIT) == RANK + 1)
    slot = jnp.where(is_shown, jnp.where(position.home, SUIT, position.pile % FIRST_CELL), 10)
    grids = jnp.broadcast_to(blank, (*games.shape, *blank.shape))
    return grids.at[games, row, slot].set(CARD.astype(np.uint8), mode="drop")


def _features(position: Position, kind: ObservationKind) -> Array:
    position = barrier(position)
    line = Line(position)
    scales, named = _core.feature_scales(position.rules), _counts(position, line)
    planes = [
        jnp.minimum(named[name].astype(np.uint8), int(cap)) * (position.rules.ranks > RANK)
        for name, cap in zip(_core.CARD_FEATURES, scales, strict=True)
    ]
    if kind == "reach":
        named = dig(position, line)
        planes += [named[name] for name in _core.REACH_FEATURES[len(planes) :]]
    words = stored([packed(planes[first : first + 4]) for first in range(0, len(planes), 4)])
    # One word at a time stays in the cache.
    words = stored(jnp.stack(stored([transposed(word) for word in words]), -1))
    rows = bytes_of(words, 4).reshape(-1, 52, len(planes))
    return rows * (1 / scales) if kind == "features" else rows


def _counts(position: Position, line: Line) -> dict[str, Any]:
    """The planes of `"counts"` by name, before they are capped."""

    def either(plane: Array, relatives: list[Any]) -> Any:
        return at(plane, relatives[0]) | at(plane, relatives[1])

    in_column, exposed, wait = position.in_column, position.exposed, position.wait
    in_cell = position.in_play & ~in_column
    child_in_cell = either(in_cell, position.children)
    near = [either(exposed, position.parents), either(exposed, position.children), child_in_cell]
    under_wait, *near_under = unpacked(at(packed([wait, *near]), position.under))
    blocks, least_wait, blockers, need = _beneath(position, line)
    planes = {
        "in_cell": in_cell,
        "home": position.home,
        "exposed": exposed,
        "covering": position.covering,
        "height": position.height * in_column,
        "column": (position.pile + 1) * in_column,
        "movable": movable(position) & in_column,
        "rank": RANK,
        "wait": wait,
        "free_cells": position.vacancies[1],
        "empty_columns": position.vacancies[0],
        "cards_home": position.cards_home,
        "child_in_cell": child_in_cell,
        "on_parent": position.on_parent,
        "blocks_lower_rank": blocks > 0,
        "blocks_own_suit": blocks > 1,
        "beneath_least_wait": least_wait,
        "beneath_blockers": blockers,
        "beneath_need": need,
        "under_wait": under_wait,
        "under_can_go_home": (under_wait == 0) & (position.under < NO_CARD),
        "under_parent_exposed": near_under[0],
        "under_child_exposed": near_under[1],
        "under_child_in_cell": near_under[2],
    }
    as_parent = {
        "in_column": in_column,
        "covering": position.covering,
        "least_wait": (12 - position.highest_in_pile(12 - wait)) * in_column,
        "blockers": position.highest_in_pile(blockers + (blocks > 0)),
    }
    for suits, parent in zip(("cd", "hs"), position.parents, strict=True):
        values = unpacked(at(packed(list(as_parent.values())), parent))
        planes |= {f"parent_{suits}_{name}": values[i] for i, name in enumerate(as_parent)}
    return planes


def _beneath(position: Position, line: Line) -> list[Array]:
    """1 for a blocker, or 2 if it blocks its own suit; then the three `beneath_` columns."""
    # These words have a byte for each suit.
    rank, byte = line.cards >> 2, 8 * (line.cards & 3).astype(np.uint32)
    wait = rank - (packed(list(position.foundations)) >> byte).astype(np.int8)

    def climb(beneath: list[Array], card: list[Array]) -> tuple[list[Array], Array]:
        (least_rank, least_by_suit, least_wait, blockers, need), (rank, byte, wait) = beneath, card
        own_least = (least_by_suit >> byte).astype(np.int8)
        blocks = (least_rank < rank).astype(np.int8) + (own_least < rank)
        return [
            jnp.minimum(least_rank, rank),
            least_by_suit - (jnp.maximum(own_least - rank, 0).astype(np.uint32) << byte),
            jnp.minimum(least_wait, wait),
            blockers + (blocks > 0),
            jnp.minimum((need * 3 >> 2) + (np.int16(128) >> wait), 255),
        ], packed([blocks, least_wait, blockers, need])

    king, zero = jnp.full_like(rank[0], 12), jnp.zeros_like(rank[0])
    start = [king, packed([king] * 4), king, zero, zero.astype(np.int16)]
    return line.by_card(line.scan(climb, start, [rank, byte, wait], from_top=False))
