"""Playing a run's chunks, here or on an executor."""

import contextlib
import itertools
import queue
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from typing import Any

from freecell._evaluation.chunks import GamesToPlay
from freecell._evaluation.job import Job
from freecell._evaluation.parcel import Parcel
from freecell._evaluation.tables import Results
from freecell._support.errors import WrongType

_MOST_PENDING = 4096
# Dask's scheduler cannot keep up with thousands of separate submissions.
_DASK_BATCH = 512
# Without a timeout, a wait cannot be interrupted on Windows.
_WAIT_SECONDS = 0.2

_Task = Future[Results]


def check_executor(executor: Any) -> None:
    if isinstance(executor, type) or not callable(getattr(executor, "submit", None)):
        raise WrongType(
            f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}"
        )


def _is_dask(executor: Any) -> bool:
    return hasattr(executor, "get_executor")


def capacity(executor: Any) -> tuple[int | None, bool]:
    """The tasks that an executor is known to run at once, and whether that may be many more."""
    if executor is None:
        return None, False
    if _is_dask(executor):
        from freecell._evaluation import dask

        return dask.capacity(executor)
    # The standard library's pools have no public size.
    workers = getattr(executor, "_max_workers", None)
    return (workers, False) if workers else (1, True)


def play_chunks(
    job: Job, games: GamesToPlay, chunks: Iterator[range], executor: Any, slots: int | None
) -> Generator[tuple[range, Results]]:
    """Each chunk with its results, as it finishes. Closing this cancels the rest."""
    if executor is None:
        for rows in chunks:
            yield rows, job.play(games[rows])
        return
    most_pending = max(_MOST_PENDING, 2 * (slots or 0))
    at_once = _DASK_BATCH if _is_dask(executor) else 1
    pending: dict[_Task, range] = {}
    finished: queue.SimpleQueue[_Task] = queue.SimpleQueue()

    def take_finished() -> Iterator[tuple[range, Results]]:
        done: list[_Task] = []
        while not done or not finished.empty():
            with contextlib.suppress(queue.Empty):
                done.append(finished.get(timeout=_WAIT_SECONDS))
        # Failures come last, so that the chunks that finished beside them are kept.
        for task in sorted(done, key=lambda one: one.cancelled() or one.exception() is not None):
            results = task.result()
            yield pending.pop(task), results

    with _submitter(executor, Parcel(job), pending) as submit:
        while batch := list(itertools.islice(chunks, at_once)):
            for task, rows in zip(submit([games[rows] for rows in batch]), batch, strict=True):
                pending[task] = rows
                task.add_done_callback(finished.put)
            while not finished.empty() or len(pending) >= most_pending:
                yield from take_finished()
        while pending:
            yield from take_finished()


@contextlib.contextmanager
def _submitter(
    executor: Any, parcel: Parcel, pending: dict[_Task, range]
) -> Iterator[Callable[[list[GamesToPlay]], list[_Task]]]:
    if _is_dask(executor):
        from freecell._evaluation import dask

        with dask.submitter(executor, parcel, pending) as submit:
            yield submit
        return
    try:
        yield lambda batch: [executor.submit(Parcel.play, parcel, games) for games in batch]
    finally:
        for task in pending:
            task.cancel()
