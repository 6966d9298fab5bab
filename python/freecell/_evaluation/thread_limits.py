"""Keeping BLAS, OpenMP and the engine to a task's share of the cores, and no longer than the task.

Some libraries have a limit for each thread, and others one for the whole process. If tasks that
overlap each set and restored the second kind, the first to end would lift the limit of the rest,
and the last would leave it in place for good. So it is held from the first task to the last.
"""

import contextlib
import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from threadpoolctl import ThreadpoolController

from freecell._agents.heuristic import task_threads


class _Process:
    def __init__(self) -> None:
        self.lock, self.tasks, self.held = threading.Lock(), 0, contextlib.ExitStack()

    def hold(self, libraries: Any, threads: int) -> None:
        # threadpoolctl lets only the thread that set a limit restore it, so that is no task's.
        holder = self.held.enter_context(ThreadPoolExecutor(1))
        limit = holder.submit(libraries.limit, limits=threads).result()
        self.held.callback(lambda: holder.submit(limit.restore_original_limits).result())


# By process ID, so that a forked child starts afresh.
_processes: dict[int, _Process] = {}


@contextlib.contextmanager
def limited(threads: int) -> Iterator[None]:
    process = _processes.setdefault(os.getpid(), _Process())
    with process.lock:
        libraries = ThreadpoolController()
        if not process.tasks:
            process.hold(libraries, threads)
        process.tasks += 1
    before = task_threads.set(threads)
    try:
        with libraries.limit(limits=threads):
            yield
    finally:
        task_threads.reset(before)
        with process.lock:
            process.tasks -= 1
            if not process.tasks:
                process.held.close()
