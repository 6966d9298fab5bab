"""Cutting the games of a run into chunks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from freecell._core import Deals

MOST_GAMES = 50_000
# Enough for a thousand slots to have two each.
_TASKS_FOR_A_CLUSTER = 2048


@dataclass(frozen=True)
class GamesToPlay:
    """Each deal `repeats` times in a row: `count` of those games, after the first `skip`."""

    deals: Deals
    count: int
    repeats: int = 1
    skip: int = 0

    def __getitem__(self, rows: range) -> "GamesToPlay":
        """Those games, with no more deals than they need."""
        first, skip = divmod(self.skip + rows.start, self.repeats)
        last = (self.skip + rows.stop - 1) // self.repeats
        return GamesToPlay(self.deals.slice(first, last + 1), len(rows), self.repeats, skip)

    def ids_and_repeats(self) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
        """For each game, the seed, number or index of its deal, and which try it is."""
        deals, repeats = np.divmod(self.skip + np.arange(self.count, dtype=np.int64), self.repeats)
        return self.deals.ids()[deals], repeats


def chunk_size(total: int, budget: int, slots: int | None = None, can_grow: bool = False) -> int:
    """The games in a chunk, where each may take up to `budget` nodes or steps.

    A chunk is the unit of progress and of what a crash loses, so there should be many. It should
    also fill all threads and a function's batches. The clock has no say, so that a function whose
    answers depend on its batches gives the same results in every run.

    An executor runs `slots` chunks at once. If it `can_grow`, it needs work for many more.
    """
    least = min(max(50_000_000 // budget, 256), 4096)
    most = min(max(500_000_000 // budget, least), MOST_GAMES)
    if slots is None:
        return min(max(total // 100, least), most)
    size = max(total // _TASKS_FOR_A_CLUSTER, 16) if can_grow else max(total // 256, least // 16)
    return max(min(size, most, total // (4 * max(slots, 1))), 1)


def missing_chunks(total: int, finished: Iterable[range], size: int) -> Iterator[range]:
    """Chunks of the rows that `finished`, which is in order, leaves out."""
    start = 0
    for done in [*finished, range(total, total)]:
        for first in range(start, done.start, size):
            yield range(first, min(first + size, done.start))
        start = done.stop
