"""`Policy("baseline")`: the forward pass of `freecell.torch.CardNetwork`, in NumPy."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell._agents import network, weights
from freecell._agents.arrays import Arrays
from freecell._agents.card_rows import tables_under
from freecell._agents.recovery import as_reach
from freecell._agents.wiring import check_rows
from freecell._core import Rules

Floats = NDArray[np.float32]
Masks = NDArray[np.bool_]

# Enough for efficient matrix products, and few enough to stay in cache.
_POSITIONS_AT_ONCE = 128

_shipped = functools.cache(weights.shipped)
_tables = functools.cache(tables_under)


def scores_and_values(
    observations: NDArray[Any],
    masks: Masks,
    rules: Rules | None = None,
    parameters: weights.Weights | None = None,
) -> tuple[Floats, Floats]:
    """What a network, by default the shipped one, makes of a batch of `"reach"` or `"features"`."""
    reach = as_reach(observations, rules)
    check_rows(reach, masks, rules)
    scores, values = np.empty(masks.shape, np.float32), np.empty(len(masks), np.float32)
    for first in range(0, len(masks), _POSITIONS_AT_ONCE):
        some = slice(first, first + _POSITIONS_AT_ONCE)
        scores[some], values[some] = forward(
            parameters or _shipped().parameters, reach[some], masks[some], rules
        )
    return scores, values


def forward(
    parameters: weights.Weights, reach: NDArray[Any], masks: Masks, rules: Rules | None = None
) -> tuple[Floats, Floats]:
    """Logits, which are minus infinity outside the mask, and values."""
    return network.forward(parameters, reach, masks, _tables(rules), Arrays())
