"""From a policy's scores to its actions. No row's result depends on the other rows."""

import numpy as np
from numpy.typing import NDArray

_LARGEST = np.finfo(np.float32).max

Scores = NDArray[np.float32]
Masks = NDArray[np.bool_]


def choose(
    scores: Scores, masks: Masks, temperature: float, draws: NDArray[np.float64]
) -> NDArray[np.int64]:
    """The best action in each mask, or the one at `draws` along the softmax's running sum."""
    values, actions = _packed(scores, masks)
    if temperature == 0:
        places = values.argmax(axis=1)
    else:
        values -= values.max(axis=1, keepdims=True, initial=-_LARGEST)
        with np.errstate(over="ignore"):
            sums = np.exp(values / temperature).cumsum(axis=1)
        places = (sums > draws[:, None] * sums[:, -1:]).argmax(axis=1)
    chosen: NDArray[np.int64] = actions[np.arange(len(masks)), places]
    return chosen


def _packed(scores: Scores, masks: Masks) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The few legal actions of each row, moved to its front, with their scores made finite."""
    legal = np.flatnonzero(masks)
    rows, own_actions = np.divmod(legal, masks.shape[1])
    counts = np.bincount(rows, minlength=len(masks))
    is_used = np.arange(counts.max(initial=1)) < counts[:, None]
    values, actions = np.full(is_used.shape, -np.inf), np.zeros(is_used.shape, np.int64)
    values[is_used], actions[is_used] = scores.take(legal).clip(-_LARGEST, _LARGEST), own_actions
    return values, actions
