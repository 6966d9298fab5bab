"""A lock file that dies with its process, so that a killed run never blocks its own resumption."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator
from pathlib import Path

# The system's locks tell processes apart, but not threads.
_holders: dict[tuple[int, Path], object] = {}


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    busy = ValueError(f"{path.parent} is in use by a run that is still going")
    key, claim = (os.getpid(), path), object()
    if _holders.setdefault(key, claim) is not claim:
        raise busy
    try:
        with path.open("ab") as file:
            try:
                _lock(file.fileno())
            except OSError as error:
                # Any other error means a file system without locks, as some clusters have.
                if error.errno in (errno.EACCES, errno.EAGAIN):
                    raise busy from None
            yield
    finally:
        del _holders[key]


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        # Unlike `flock`, this is not inherited by forked workers, which may outlive the run.
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
