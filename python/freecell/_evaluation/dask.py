"""Tasks on a Dask cluster.

The agent is sent once, as a plugin, which the scheduler hands to every worker, present or future.
So no task depends on another. Tasks that depended on an uploaded agent would all be given to the
worker that holds it, and an adaptive cluster would see no reason to grow.
"""

import contextlib
import uuid
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import distributed

from freecell._evaluation.chunks import GamesToPlay
from freecell._evaluation.parcel import Parcel
from freecell._evaluation.tables import Results


class _Agent(distributed.WorkerPlugin):  # type: ignore[misc]
    def __init__(self, parcel: Parcel) -> None:
        self.parcel = parcel


def _play(plugin: str, games: GamesToPlay) -> Results:
    agent: _Agent = distributed.get_worker().plugins[plugin]
    return agent.parcel.play(games)


def capacity(client: Any) -> tuple[int, bool]:
    """The cluster's slots, and whether it may gain many. Only a local one is known not to."""
    slots, cluster = sum(client.nthreads().values()), client.cluster
    is_fixed = isinstance(cluster, distributed.LocalCluster) and cluster._adaptive is None
    return slots, not (slots and is_fixed)


@contextlib.contextmanager
def submitter(
    client: Any, parcel: Parcel, pending: Iterable[Any]
) -> Iterator[Callable[[list[GamesToPlay]], list[Any]]]:
    """Gives a function that submits chunks. Leaving the context cancels those still `pending`."""
    name, address = f"freecell-{uuid.uuid4().hex}", client.scheduler.address
    parcel.pickled()  # An agent that cannot travel is refused in plain words.
    try:
        client.register_plugin(_Agent(parcel), name=name)
        yield lambda batch: client.map(_play, [name] * len(batch), batch, pure=False)
    except Exception as error:
        if client.status == "running":
            raise
        raise ConnectionError(
            f"the connection to the Dask scheduler at {address} was lost. A run with an `out` "
            "folder keeps its finished parts: to resume it, run the same again on a live cluster"
        ) from error
    finally:
        if client.status == "running":
            client.cancel(list(pending))
            # This fails on a worker that is dying, which must not hide the run's own result.
            with contextlib.suppress(Exception):
                client.unregister_worker_plugin(name)
