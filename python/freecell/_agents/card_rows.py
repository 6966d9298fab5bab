"""The inputs of the policy-and-value network, written once for NumPy, PyTorch and JAX.

The network looks at one card at a time, but a move is good or bad for what it uncovers. So this
turns a `"reach"` observation into a row for each card that can move, is exposed or is in a cell,
about 12 of the 52, and lets that row show the cards beneath it too. `"reach"` has 44 features for
each card. Twelve are from the *dig*, which counts the free places, or *room*, that are left as a
column is taken apart.

Take a column of just `KS AH 6C 5D`, where only `5D` can move. It gives one row, of 154 numbers:

| numbers | content |
|---|---|
| 44 | every feature of `5D`, scaled to a few units around 0 |
| 21 each | a summary of `5D`, then of `6C`, of `AH` and of `KS` |
| 21 | zeros, as the column has no fifth card |
| 5 | which of the five targets are legal for `5D` |

The summary of `6C` says how soon it can go home, what it blocks, how deep its parents (the red
sevens), its children (the red fives), `7C` and `5C` are buried, and what the dig finds of it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._agents.arrays import Arrays
from freecell._agents.wiring import wiring_of
from freecell._core import CARD_FEATURES, REACH_FEATURES, Rules, feature_scales

DEPTH = 4
"""The cards beneath a card that its row shows."""

_NO_CARD = 52
_FAR = 0.02
"""A card's nearness is 2 / (1 + the cards on it). It is this for one that is home or does not
exist, and for a parent in a cell."""

_FEATURE = {name: index for index, name in enumerate(REACH_FEATURES)}
_FLAGS = ("on_parent", "child_in_cell", "blocks_own_suit", "blocks_lower_rank")
_DIG_OF_CARD = REACH_FEATURES[len(CARD_FEATURES) : _FEATURE["column_gain"]]

# True for each input that is not from the dig: of the features, the five summaries and the targets.
# The 13 are the first entries in `_summaries`.
_SUMMARY = [True] * 13 + [False] * len(_DIG_OF_CARD)
WITHOUT_DIG = np.array(
    [name in CARD_FEATURES for name in REACH_FEATURES] + _SUMMARY * (1 + DEPTH) + [True] * 5
)
INPUTS = len(WITHOUT_DIG)


def _curve(name: str, scale: float) -> tuple[float, float, float, float]:
    """The centre, knee, gain and offset with which a feature is bent.

    `x / (|x| + knee)` sets 0, 1 and 2 further apart than 10, 11 and 12. A far knee is a line.
    """
    if name not in CARD_FEATURES:
        # A room is shown plus 8, so 7.5 parts the negative ones from the rest.
        return (7.5 if "room" in name else 1.5), 2, 2, 0
    is_count = name.endswith(("height", "cells", "columns", "covering", "wait", "blockers"))
    knee = 2 if is_count else 1000 * scale
    # 0 becomes -0.7, and `scale` 1.3. The number of a card's column means nothing, so it is flat.
    return 0, knee, 0 if name == "column" else 2 + 2 * knee / scale, -0.7


_SCALES = dict(zip(CARD_FEATURES, feature_scales().tolist(), strict=True))
_CURVES = {name: _curve(name, _SCALES.get(name, 1)) for name in REACH_FEATURES}


def _bent(counts: Any, centre: Any, knee: Any, gain: Any, offset: Any) -> Any:
    values = counts - centre
    values = values / (abs(values) + knee)
    values *= gain
    values += offset
    return values


def tables_under(rules: Rules | None) -> list[NDArray[Any]]:
    """The network's two fixed tables, which each library turns into arrays of its own.

    The relatives, (6, 52), are each card's two parents, its two children, and the cards after and
    before it in its suit; 52 stands for none. The curves, (4, 44), are those of the features.
    """
    cards, parents = np.arange(52), _core.parents(wiring_of(rules)).T
    is_child = (parents[:, :, None] == cards).any(0)
    children = np.sort(np.where(is_child, cards[:, None], _NO_CARD), axis=0)[:2]
    relatives = np.vstack([parents, children, cards + 4, cards - 4])
    relatives[(relatives < 0) | (relatives > _NO_CARD)] = _NO_CARD
    return [relatives, np.ascontiguousarray(np.transpose(list(_CURVES.values())), np.float32)]


class Rows(NamedTuple):
    """The rows of a batch, in the order of positions and then of cards."""

    inputs: Any
    position: Any
    place: Any
    """52 times the position, plus the card."""
    shown: Any
    """With static shapes, whether each row counts. Otherwise None, as they all do."""


def card_rows(reach: Any, masks: Any, tables: Sequence[Any], arrays: Arrays) -> Rows:
    """The rows of `"reach"` observations with their boolean masks.

    `tables` are from `tables_under`. All must be arrays of the library of `arrays`.
    """
    xp, (relatives, curves) = arrays.xp, tables
    names = ("in_cell", "home", "exposed", "height", "column", "covering", "wait", "rank")
    features = {
        name: arrays.cast(reach[:, :, _FEATURE[name]], xp.float32)
        for name in (*names, *_FLAGS, *_DIG_OF_CARD)
    }
    legal = masks.reshape(-1, 5, 52)
    in_cell = features["in_cell"] != 0
    in_play = in_cell | (features["height"] >= 1)
    # The mask of a finished episode has action 0, even if that card is home.
    shown = (in_play & (in_cell | (features["exposed"] != 0) | legal.any(1))).reshape(-1)
    place = arrays.pick(shown)
    position = place // 52

    # Of all the features, only `cards_home` grows with the deck. It is scaled to one of 52 cards.
    deck = arrays.cast(in_play | (features["home"] != 0), xp.float32).sum(1).clip(1)
    scales = xp.where(arrays.arange(len(_FEATURE)) == _FEATURE["cards_home"], 52 / deck[:, None], 1)
    own = arrays.cast(arrays.take(reach.reshape(-1, len(_FEATURE)), place), xp.float32)

    stacks = arrays.take(_summaries(features, relatives, arrays), _stacks(features, place, arrays))
    parts = [
        _bent(own * arrays.take(scales, position), *(curves[row] for row in range(4))),
        stacks.reshape(-1, len(_SUMMARY) * (1 + DEPTH)),
        arrays.cast(legal[position, :, place % 52], xp.float32),
    ]
    return Rows(xp.concatenate(parts, 1), position, place, shown[place] if arrays.static else None)


def _summaries(features: dict[str, Any], relatives: Any, arrays: Arrays) -> Any:
    """A row of zeros, which stands for no card, and then the summary of every card in the batch."""
    xp = arrays.xp
    in_column, wait = features["height"] >= 1, features["wait"]

    def of_relatives(nearness: Any, rows: range) -> list[Any]:
        padded = xp.concatenate([nearness, xp.full_like(nearness[:, :1], _FAR)], 1)
        return [padded[:, relatives[row]] for row in rows]

    # How near each card is to being built on, and to being moved.
    as_parent = xp.where(in_column, 2 / (1 + features["covering"]), _FAR)
    to_move = xp.where(features["in_cell"] != 0, 2, as_parent)
    parents = of_relatives(as_parent, range(2))
    *children, after, before = of_relatives(to_move, range(2, 6))
    summary = [
        arrays.cast(in_column, xp.float32),
        *(2 / (1 + wait), wait / 6, features["rank"] / 6),
        *(features[name] for name in _FLAGS),
        *(xp.maximum(*parents), xp.minimum(*parents), xp.maximum(*children), after, before),
        *(_bent(features[name], *_CURVES[name]) for name in _DIG_OF_CARD),
    ]
    zero = arrays.cast(arrays.arange(1), xp.float32)
    table = xp.concatenate([piece for part in summary for piece in (zero, part.reshape(-1))])
    return table.reshape(len(summary), -1).T


def _stacks(features: dict[str, Any], place: Any, arrays: Arrays) -> Any:
    """For each place in turn, the rows of `_summaries` with its card and with those beneath it."""
    # The cards are laid out on a line: column after column, each from the bottom up and after
    # `DEPTH` blank slots. The cards beneath one are then in the slots just before its own.
    # Column 0 takes the cards that are in no column. Columns stop at 10 and heights at 20, and
    # clipping keeps an observation of nonsense out of the slots of the others in its batch.
    size, levels = features["height"].shape[0], DEPTH + 21
    slots = arrays.cast(features["column"] * levels + features["height"], place.dtype)
    slots = (slots + DEPTH).clip(DEPTH, 11 * levels - 1)
    slots = (slots + arrays.arange(size)[:, None] * 11 * levels).reshape(-1)
    line = arrays.put(arrays.arange(52 * size) + 1, slots, size * 11 * levels)
    beneath = line[slots[place][:, None] - 1 - arrays.arange(DEPTH)]
    return arrays.xp.concatenate([place[:, None] + 1, beneath], 1).reshape(-1)
