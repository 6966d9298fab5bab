"""The position behind an observation of each card's features, and with it the size of its game."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell._agents.wiring import wiring_of
from freecell._core import CARD_FEATURES, REACH_FEATURES, Positions, Rules, as_rules, feature_scales

# The codes of the "cards" observation.
_FIRST_CELL, _HOME, _ABSENT, _NO_CARD = 10, 20, 21, 52


def positions_of(counts: NDArray[Any], rules: Rules | None) -> Positions:
    """The positions of a batch of `"counts"` or `"reach"`, with cells filled in order of cards.

    A row shows the size of its game, but not the switches, which are those of `rules`.
    """

    def column(name: str) -> NDArray[np.int16]:
        return counts[:, :, CARD_FEATURES.index(name)].astype(np.int16)

    in_cell, home, number = column("in_cell"), column("home"), column("column")
    piles = np.select(
        [number > 0, in_cell > 0, home > 0],
        [number - 1, _FIRST_CELL - 1 + in_cell.cumsum(axis=1), _HOME],
        _ABSENT,
    )
    # Heights stop at 20 and the count of covering cards at 12, but together they order any column.
    order = np.argsort(64 * piles + column("height") - column("covering"), axis=1)
    in_order = np.take_along_axis(piles, order, axis=1)
    stacked = (in_order[:, 1:] == in_order[:, :-1]) & (in_order[:, 1:] < _FIRST_CELL)
    under = np.full_like(piles, _NO_CARD)
    np.put_along_axis(under, order[:, 1:], np.where(stacked, order[:, :-1], _NO_CARD), axis=1)
    cards = np.stack([piles, under], axis=2).astype(np.uint8)

    cells = column("free_cells")[:, 0] + in_cell.sum(axis=1)
    columns = column("empty_columns")[:, 0] + column("exposed").sum(axis=1)
    ranks = (piles != _ABSENT).sum(axis=1) // 4
    sizes, group = np.unique([cells, columns, ranks], axis=1, return_inverse=True)
    group = group.ravel()
    switches = wiring_of(rules)
    batches = [
        Positions(
            cards=cards[group == index],
            rules=as_rules(switches | {"cells": size[0], "columns": size[1], "ranks": size[2]}),
            autoplay="off",
        )
        for index, size in enumerate(sizes.T)
    ]
    return Positions.concat(batches)[np.argsort(np.argsort(group, kind="stable"))]


def as_reach(observations: NDArray[Any], rules: Rules | None = None) -> NDArray[Any]:
    """A batch of `"reach"` as it is, or that of the positions in a batch of `"features"`."""
    if observations.shape[2] == len(REACH_FEATURES) or not len(observations):
        return observations
    counts = np.rint(np.nan_to_num(observations).clip(0, 1) * feature_scales()).astype(np.uint8)
    try:
        return positions_of(counts, rules).observe("reach")
    except ValueError as error:
        raise ValueError(
            'a row of "features" shows no position: the baseline takes observations as the env '
            f"gives them, and not normalised ({error})"
        ) from None
