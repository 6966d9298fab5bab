"""Results as Arrow tables, and running totals of them that stay small."""

import json
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._agents.context import NOT_COUNTED
from freecell._evaluation.chunks import GamesToPlay

Table = Any
"""A `pyarrow.Table`. pyarrow has no type stubs, and is imported only when it is used."""
Results = dict[str, NDArray[Any]]
"""The engine's columns. `"actions"`, if it is there, has those of all games one after another.

`"seconds"`, for all games together, and `"self_reported"` become the table's cost.
"""

COUNTS = ("moves", "steps", "nodes", "cards_home")
# What no row says is in the table's metadata. The seconds are for a game, so they hold for a slice.
_COST = b"freecell.cost"


def to_table(games: GamesToPlay, results: Results, with_repeat: bool = False) -> Table:
    import pyarrow as pa

    kind, (ids, repeats) = games.deals.kind, games.ids_and_repeats()
    columns: dict[str, Any] = {kind: ids if kind == "seed" else ids.view(np.int64)}
    if with_repeat:
        columns["repeat"] = repeats
    columns["status"] = pa.array(_core.STATUSES).take(results["status"])
    columns |= {name: results[name] for name in COUNTS}
    columns["nodes"] = pa.array(results["nodes"], mask=results["nodes"] == NOT_COUNTED)
    if "actions" in results:
        offsets = pa.array(np.append(0, results["steps"].cumsum()), pa.int32())
        # Parquet gives a list's items this name, so a table equals itself after a round trip.
        kind = pa.list_(pa.field("element", pa.int16()))
        columns["actions"] = pa.ListArray.from_arrays(offsets, results["actions"], kind)
    seconds = float(results["seconds"]) if "seconds" in results else None
    return with_cost(pa.table(columns), seconds, bool(np.any(results.get("self_reported", False))))


def with_cost(table: Table, seconds: float | None, is_self_reported: bool) -> Table:
    each = None if seconds is None else seconds / len(table)
    cost = {"seconds_a_game": each, "self_reported": is_self_reported}
    return table.replace_schema_metadata({_COST: json.dumps(cost)})


def from_version_1(table: Table) -> Table:
    """Version 1 stored `cards_home` unsigned, which wraps around in a subtraction."""
    index = table.column_names.index("cards_home")
    return table.set_column(index, "cards_home", table["cards_home"].cast("int64"))


def solved_rows(table: Table) -> NDArray[np.bool_]:
    import pyarrow.compute as pc

    solved: NDArray[np.bool_] = pc.equal(table["status"], "solved").to_numpy()
    return solved


class Tally:
    """What a summary and the plots need, in memory that does not grow with the games."""

    def __init__(self) -> None:
        self.statuses = Counter(dict.fromkeys(_core.STATUSES, 0))
        self.cards_home = self.steps = 0
        # These two are `None` unless they are known for every game.
        self.nodes: int | None = 0
        self.seconds: float | None = 0.0
        self.is_self_reported = False
        # For each column, how many solved games have each value.
        self.solved: dict[str, Counter[int]] = {
            name: Counter() for name in ("moves", "steps", "nodes")
        }

    def add(self, table: Table) -> None:
        for entry in table["status"].value_counts().to_pylist():
            self.statuses[entry["values"]] += entry["counts"]
        self.cards_home += int(table["cards_home"].to_numpy().sum())
        self.steps += int(table["steps"].to_numpy().sum())
        cost = json.loads((table.schema.metadata or {}).get(_COST, "{}"))
        self.is_self_reported |= cost.get("self_reported", False)
        if self.seconds is not None:
            each = cost.get("seconds_a_game")
            self.seconds = None if each is None else self.seconds + each * len(table)
        if self.nodes is not None:
            nodes = table["nodes"]
            self.nodes = None if nodes.null_count else self.nodes + int(nodes.to_numpy().sum())
        solved = solved_rows(table)
        for name, histogram in self.solved.items():
            found = table[name].filter(solved).drop_null().to_numpy()
            values, counts = np.unique(found, return_counts=True)
            histogram.update(dict(zip(values.tolist(), counts.tolist(), strict=True)))

    def histogram(self, name: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A column's values among the solved games, ascending, and how many have each."""
        pairs = np.array(sorted(self.solved[name].items()), np.int64).reshape(-1, 2)
        return pairs[:, 0], pairs[:, 1]
