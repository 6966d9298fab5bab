"""Cutting a run into chunks."""

from collections.abc import Iterable, Iterator

MOST_DEALS = 50_000


def chunk_size(total: int, budget: int, on_executor: bool) -> int:
    """The deals in a chunk, where each may take up to `budget` nodes or steps.

    A chunk is the unit of progress and of what a crash loses, so there should be many. It should
    also fill all threads and a function's batches. The clock has no say, so that a function whose
    answers depend on its batches gives the same results in every run.
    """
    least = min(max(50_000_000 // budget, 256), 4096)
    most = min(max(500_000_000 // budget, least), MOST_DEALS)
    if on_executor:
        return min(max(total // 256, least // 16), most)
    return min(max(total // 100, least), most)


def missing_chunks(total: int, finished: Iterable[range], size: int) -> Iterator[range]:
    """Chunks of the rows that `finished`, which is in order, leaves out."""
    start = 0
    for done in [*finished, range(total, total)]:
        for first in range(start, done.start, size):
            yield range(first, min(first + size, done.start))
        start = done.stop
