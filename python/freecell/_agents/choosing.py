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
    if temperature == 0:
        best: NDArray[np.int64] = _finite(scores, masks).argmax(axis=1).astype(np.int64)
        return best
    sums = np.exp(_logits(scores, masks, temperature)).cumsum(axis=1)
    drawn: NDArray[np.int64] = (sums > draws[:, None] * sums[:, -1:]).argmax(axis=1)
    return drawn.astype(np.int64)


def _finite(scores: Scores, masks: Masks) -> Scores:
    """The scores, with even the worst legal action above every illegal one."""
    return np.where(masks, scores.clip(-_LARGEST, _LARGEST), np.float32(-np.inf))


def _logits(scores: Scores, masks: Masks, temperature: float) -> NDArray[np.float64]:
    """The scores over the temperature, shifted so that the best of each row is 0."""
    logits = _finite(scores, masks).astype(np.float64)
    logits -= logits.max(axis=1, keepdims=True, initial=-_LARGEST)
    with np.errstate(over="ignore"):
        return logits / temperature
