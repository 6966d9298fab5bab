"""What a policy with `context=True` is given beside its observations and masks."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freecell._agents.answers import on_cpu
from freecell._core import Positions
from freecell._support.errors import WrongType

# More than any search makes, and few enough that sums of them fit in 64 bits.
MOST_NODES = 10**12
NOT_COUNTED = -1
"""Stands in an array of results for a cost that is not known."""


class Context:
    """Each attribute has a row for each row of the observations.

    Attributes:
        steps: The decisions made so far.
        random: A float in [0, 1), fixed by `rng_seed`, the deal, the repeat and the step.
        state: `None` at first, and then whatever the policy stored here at its last call.
    """

    __slots__ = ("_added", "_has_read", "_positions", "random", "state", "steps")

    def __init__(
        self,
        positions: Positions,
        steps: NDArray[np.int64],
        random: NDArray[np.float64],
        state: Any,
    ) -> None:
        self._positions, self.steps, self.random, self.state = positions, steps, random, state
        self._has_read = False
        self._added: NDArray[np.int64] | None = None

    @property
    def positions(self) -> Positions:
        """The positions, with the run's autoplay.

        A function that has them can search, so its cost is unknown unless it calls `add_nodes`.
        """
        self._has_read = True
        return self._positions

    def add_nodes(self, counts: ArrayLike) -> None:
        """Declares the positions that the function expanded to decide, beside each row's own.

        `counts` has a number for each row, or is one number for all. It may be 0.
        """
        added = node_counts("counts", counts, len(self._positions))
        self._added = added if self._added is None else self._added + added


def node_counts(name: str, given: ArrayLike, rows: int) -> NDArray[np.int64]:
    counts = np.asarray(on_cpu(given))
    if counts.dtype.kind not in "iu":
        raise WrongType(f"{name} must be integers, not {counts.dtype}")
    if counts.shape not in ((), (rows,)):
        raise ValueError(f"{name} must be one number, or {rows} of them, not shape {counts.shape}")
    if counts.min() < 0 or counts.max() > MOST_NODES:
        raise ValueError(f"{name} must be from 0 to {MOST_NODES:,}")
    return np.full(rows, counts, np.int64)
