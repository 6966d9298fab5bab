"""Results as Arrow tables, and running totals of them that stay small."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._evaluation.job import Results

Table = Any
"""A `pyarrow.Table`. pyarrow has no type stubs, and is imported only when it is used."""


def to_table(deals: _core.Deals, results: Results) -> Table:
    import pyarrow as pa

    ids = deals.ids()
    columns = {
        deals.kind: ids if deals.kind == "seed" else ids.view(np.int64),
        "status": pa.array(_core.STATUSES).take(results["status"]),
    }
    counts = {name: results[name] for name in ("moves", "steps", "nodes", "cards_home")}
    return pa.table(columns | counts)


def solved_rows(table: Table) -> NDArray[np.bool_]:
    import pyarrow.compute as pc

    solved: NDArray[np.bool_] = pc.equal(table["status"], "solved").to_numpy()
    return solved


class Tally:
    """What a summary and the plots need, in memory that does not grow with the deals."""

    def __init__(self) -> None:
        self.statuses = Counter(dict.fromkeys(_core.STATUSES, 0))
        self.cards_home = 0
        # For each column, how many solved deals have each value.
        self.solved: dict[str, Counter[int]] = {
            name: Counter() for name in ("moves", "steps", "nodes")
        }

    def add(self, table: Table) -> None:
        for entry in table["status"].value_counts().to_pylist():
            self.statuses[entry["values"]] += entry["counts"]
        self.cards_home += int(table["cards_home"].to_numpy().sum(dtype=np.int64))
        solved = solved_rows(table)
        for name, histogram in self.solved.items():
            values, counts = np.unique(table[name].to_numpy()[solved], return_counts=True)
            histogram.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))

    def histogram(self, name: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A column's values among the solved deals, ascending, and how many have each."""
        pairs = np.array(sorted(self.solved[name].items()), np.int64).reshape(-1, 2)
        return pairs[:, 0], pairs[:, 1]
