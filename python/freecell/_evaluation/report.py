"""The results of a run."""

import copy
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freecell import _core
from freecell._core import MAX_NODES
from freecell._evaluation import evidence, mistakes, recorded, summary, tables, viewer
from freecell._evaluation.chunks import GamesToPlay
from freecell._evaluation.folder import Folder
from freecell._evaluation.recorded import Recorded, Transitions
from freecell._evaluation.settings import (
    boards_of,
    check_name,
    could_search,
    is_plain_range,
    of_deals,
    total_rows,
)
from freecell._evaluation.tables import Table, Tally
from freecell._support.errors import WrongType
from freecell._support.files import File, check_path
from freecell._support.options import (
    Autoplay,
    Boards,
    Integers,
    ObservationKind,
    Reward,
    RulesLike,
    check_integer,
)
from freecell._support.pickling import VERSION, check_version

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GAMES_ON_A_PAGE = 100


class Report:
    """What `evaluate` found. `print` gives a summary, and `len` the number of games.

    With `out=`, the rows stay on disk until `table` is read.
    """

    __module__ = "freecell"

    def __init__(self) -> None:
        raise TypeError("a Report comes from evaluate, Report.load or Report.from_actions")

    def _fill(
        self,
        settings: dict[str, Any],
        boards: _core.Positions | None,
        tally: Tally,
        parts: list[range],
        read: Callable[[range], Table],
    ) -> "Report":
        self._settings, self._boards, self._tally, self._parts = settings, boards, tally, parts
        self._read = functools.lru_cache(maxsize=1)(read)
        # Before format version 4 no time was kept, and a cost that was not known had the steps.
        if tally.seconds is None and not tally.is_self_reported and could_search(settings):
            tally.nodes = None
        self._repeats: int = settings.get("repeats", 1)
        deal_of = self._deal_of()
        if deal_of is None and self._repeats == 1:  # The tally has all that there is to know.
            solved = tally.statuses["solved"]
            counts = np.array([len(self) - solved, solved])
            self._outcomes = evidence.Outcomes(counts, np.array([1, 1]), np.array([[0, 1]]))
        else:
            self._outcomes = evidence.outcomes([self._wins_by_listing()], deal_of)
        return self

    def _fill_with_table(
        self, settings: dict[str, Any], boards: _core.Positions | None, table: Table
    ) -> "Report":
        tally = Tally()
        tally.add(table)
        return self._fill(settings, boards, tally, [range(len(table))], lambda _: table)

    @classmethod
    def load(cls, folder: File) -> "Report":
        """The report of a finished run, from the folder that was its `out`, or from `save`."""
        run, tally = Folder.existing(folder), Tally()
        parts, total = run.parts(), total_rows(run.settings)
        if [0, *(rows.stop for rows in parts)] != [*(rows.start for rows in parts), total]:
            raise ValueError(
                f"the run in {folder} is unfinished, with {sum(map(len, parts)):,} of {total:,} "
                "games; call evaluate again with the same arguments to finish it"
            )
        for rows in parts:
            tally.add(run.read(rows))
        return cls.__new__(cls)._fill(run.settings, run.boards(), tally, parts, run.read)

    def save(self, folder: File) -> None:
        """Writes the report as a run's folder, which `Report.load` and the commands read.

        A folder that holds other results is refused.
        """
        Folder(check_path("folder", folder, "folder"), self._settings).save(
            self.table, self._boards
        )

    @classmethod
    def from_actions(
        cls,
        actions: Any,
        *,
        seeds: Integers | None = None,
        deals: Integers | None = None,
        boards: Boards | None = None,
        rules: RulesLike | None = None,
        autoplay: Autoplay = "safe",
        max_steps: SupportsIndex | None = None,
        nodes: ArrayLike | None = None,
        max_nodes: SupportsIndex | None = None,
        name: str | None = None,
    ) -> "Report":
        """The report of games that were played elsewhere, each replayed and checked.

        `actions` has a list of actions for each of `seeds`, `deals` or `boards`. A deal may be
        listed once for each try at it. An illegal action raises `IllegalMove`, naming its row and
        step. A game that stops with moves left is `"unknown"`, as is one that is longer than
        `max_steps`, which is cut there.

        `nodes` has the positions that were expanded for each game, its steps included. Without it
        their cost is not known. `max_nodes` declares a search with that budget. A game that cost
        more is `"unknown"`, and keeps no step, since none is known to be within the budget.
        """
        check_name(name)
        limit = recorded.limits_of(max_steps, max_nodes, nodes is not None)
        chosen = _core.Deals(seeds=seeds, deals=deals, boards=boards, rules=rules)
        settings = {"name": name or "actions", "agent": "actions", "version": _core.__version__}
        described = settings | {"autoplay": autoplay, **limit, **of_deals(chosen), "record": True}
        games = recorded.read_actions(actions, chosen)
        results = recorded.judge(games, autoplay, nodes, limit)
        table = tables.to_table(GamesToPlay(chosen, len(chosen)), results)
        return cls.__new__(cls)._fill_with_table(described, boards_of(chosen), table)

    def __getstate__(self) -> dict[str, Any]:
        """The settings and all rows, so that the pickle does not need the run's folder."""
        import pyarrow as pa

        rows = pa.BufferOutputStream()
        with pa.ipc.new_stream(rows, self.table.schema) as writer:
            writer.write_table(self.table)
        return {
            "version": VERSION,
            "settings": self._settings,
            "boards": self._boards,
            "rows": rows.getvalue().to_pybytes(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        import pyarrow as pa

        check_version("the stored report", state["version"])
        table = pa.ipc.open_stream(state["rows"]).read_all()
        if state["version"] == 1:
            self._fill_with_table(state["settings"], None, tables.from_version_1(table))
        else:
            self._fill_with_table(state["settings"], state["boards"], table)

    @functools.cached_property
    def table(self) -> Table:
        """A `pyarrow.Table` with a row for each game, in the order asked.

        Its columns are `seed`, `deal` or `board_index`; `repeat`, with `repeats=`; `status`,
        `moves`, `steps`, `nodes` and `cards_home`; and `actions`, with `record=True`. The nodes
        are null where they were not counted.
        """
        import pyarrow as pa

        whole = pa.concat_tables(self._tables())
        return tables.with_cost(whole, self.seconds, self._tally.is_self_reported)

    @property
    def settings(self) -> dict[str, Any]:
        """All that decided the results, with the run's `"name"` and freecell's `"version"`."""
        return copy.deepcopy(self._settings)

    @property
    def counts(self) -> dict[str, int]:
        """The number of games with each status."""
        return dict(self._tally.statuses)

    @property
    def win_rate(self) -> float:
        """The share of the games that were solved."""
        return self.counts["solved"] / len(self)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of `win_rate`: Wilson's, widened where a deal is played repeatedly."""
        return evidence.rate_interval(self._outcomes, self._repeats)

    @property
    def seconds(self) -> float | None:
        """The time spent playing, summed over the run's tasks, or `None` if it is not known."""
        return self._tally.seconds

    def curve(self) -> Table:
        """A `pyarrow.Table` of the share of games won within each budget where that changes.

        Its columns are `nodes`, `win_rate`, and the 95% interval `low` and `high`. Its last row
        has the report's own `win_rate` and `interval`.
        """
        import pyarrow as pa

        if self._tally.nodes is None:
            raise ValueError(
                f"the nodes of ({self._label}) were not counted: a function declares them with "
                "context.add_nodes, and from_actions takes nodes="
            )
        nodes, counts = self._tally.histogram("nodes")
        wins, luck = counts.cumsum(), np.zeros(1)
        if not len(nodes):
            nodes = wins = np.zeros(1, np.int64)
        elif len(self) > self._outcomes.deals:
            deal_of, won = self._deal_of(), self._won()
            listed = np.arange(self._settings["count"]) if deal_of is None else deal_of
            deals = listed.repeat(self._repeats)
            spent = np.concatenate([np.array(table["nodes"]) for table in self._tables()])
            in_turn = deals[won][np.argsort(spent[won])]
            luck = evidence.luck_of_wins(in_turn, np.bincount(deals))[wins - 1]
        rates = wins / len(self)
        low, high = evidence.rate_intervals(self._outcomes, self._repeats, rates, luck)
        return pa.table({"nodes": nodes, "win_rate": rates, "low": low, "high": high})

    def pass_at(self, k: SupportsIndex) -> float:
        """The share of deals that at least one of `k` tries would win, estimated without bias.

        `k` is at most `repeats`; after `from_actions`, the fewest times that a deal is listed.
        """
        found = self._outcomes
        if self._settings["agent"] != "actions" and found.listings.max() > 1:
            # `evaluate` gives a deal the same draws wherever it is listed: those are no new tries.
            found = evidence.outcomes([self._wins_by_listing()], None)
        tries = int(found.listings.min()) * self._repeats
        k = check_integer(f"k, with {tries} repeats of a deal,", k, 1, tries)
        return evidence.pass_at(k, found, self._repeats)

    def replay(self, row: SupportsIndex, step: SupportsIndex | None = None) -> _core.Game:
        """The game of a row after `step` decisions, by default at its end.

        It has the run's autoplay, and each step can be undone.
        """
        games = self._recorded([row])
        game, actions = games.deals.game(0, self._settings["autoplay"]), games.actions
        if step is not None:
            actions = actions[: check_integer("step", step, 0, len(actions))]
        for action in actions:
            game.play(action)
        return game

    def transitions(
        self,
        observation: ObservationKind = "cards",
        reward: Reward = "progress",
        *,
        rows: Integers | None = None,
        **options: Any,
    ) -> Transitions:
        """Every step of the recorded games, as an environment with these options returns them.

        Args:
            rows: The rows of the table to take; by default all.
            options: The environment's `step_penalty`, `loss_penalty`, `mask_repeats` and
                `max_episode_steps`. The last two default to the run's own, as its rules and
                autoplay do. For games from elsewhere, `mask_repeats` is off unless it is given.
        """
        options = recorded.env_options(
            self._settings, observation=observation, reward=reward, **options
        )
        return recorded.transitions(self._recorded(rows), options)

    def mistakes(
        self, *, max_nodes: SupportsIndex = MAX_NODES, threads: SupportsIndex | None = None
    ) -> Table:
        """A `pyarrow.Table` of the recorded games that were not won, judged by the solver.

        `row` is the game's row in `table`. `verdict` is `"thrown"`, `"lost-deal"`,
        `"still-winnable"`, or `"unknown"` if a solve ran out of `max_nodes`. A game that was thrown
        could be won before `step`, counted from 0, and is proved lost after its `action`.
        """
        games = self._recorded(np.flatnonzero(~self._won()))
        return mistakes.mistakes(games, self._settings["autoplay"], max_nodes, threads)

    def view(self, file: File, rows: Integers | None = None) -> None:
        """Writes recorded games as one HTML file, in which to step through them.

        Its name must end in `.html`. By default it has up to 100 games, losses first.
        """
        won = self._won()
        if rows is None:
            rows = np.argsort(won, kind="stable")[:_GAMES_ON_A_PAGE]
        elif not isinstance(rows, Iterable):
            raise WrongType(f"rows must be a list of rows, not {type(rows).__name__}")
        chosen = self._recorded(rows)
        if not len(chosen.rows):
            raise ValueError("rows is empty, so there is no game to show")
        lost = self._recorded(chosen.rows[~won[chosen.rows]])
        viewer.write_page(file, self._settings, won, chosen, lost)

    def plot(self, *others: "Report", axes: "Axes | None" = None) -> "Figure":
        """A Matplotlib figure of `curve` with its band, and of the lengths of the wins.

        Other reports are drawn with it. One whose nodes were not counted has only its lengths.
        With `axes`, the curves alone are drawn there, as one panel of a figure of your own.
        """
        from freecell._evaluation.plots import Curves, plot

        for other in others:
            if not isinstance(other, Report):
                raise WrongType(f"plot takes other reports, not {type(other).__name__}")
        reports, drawn = (self, *others), []
        labels = summary.told_apart([r._label for r in reports], [r._settings for r in reports])
        for report, label in zip(reports, labels, strict=True):
            curve = None if report._tally.nodes is None and axes is None else report.curve()
            budget = summary.budget(report._settings)[1]
            drawn.append(Curves(label, curve, budget, report._tally))
        return plot(drawn, axes)

    def __len__(self) -> int:
        return total_rows(self._settings)

    def __repr__(self) -> str:
        return summary.summary(self._settings, self._tally, self._outcomes.deals, self.interval)

    @property
    def _label(self) -> str:
        return summary.label(self._settings)

    @property
    def _mean_nodes(self) -> float | None:
        return None if self._tally.nodes is None else self._tally.nodes / len(self)

    def _tables(self) -> Iterator[Table]:
        return map(self._read, self._parts)

    def _ids(self) -> NDArray[Any]:
        """Each game's seed, deal or board index."""
        return np.concatenate([np.array(table.column(0)) for table in self._tables()])

    def _won(self) -> NDArray[np.bool_]:
        return np.concatenate([tables.solved_rows(table) for table in self._tables()])

    def _wins_by_listing(self) -> Iterator[NDArray[np.int64]]:
        return evidence.wins_by_listing(self._tables(), self._repeats)

    def _deal_of(self) -> NDArray[np.int64] | None:
        """For each entry in the list of deals, a number that equal deals share, if any recurs."""
        if is_plain_range(self._settings):
            return None
        names: NDArray[Any]
        if self._boards is not None:
            names = self._boards.keys()
        else:
            parts, step = zip(self._parts, self._tables(), strict=True), self._repeats
            firsts = (
                table.column(0).to_numpy()[-rows.start % step :: step] for rows, table in parts
            )
            names = np.concatenate([ids.copy() for ids in firsts])
        distinct, deal_of = np.unique(names, return_inverse=True)
        return deal_of.astype(np.int64) if len(distinct) < len(names) else None

    def _recorded(self, rows: Integers | None = None) -> Recorded:
        """The deals and actions of some rows, in the order given."""
        import pyarrow as pa

        if not self._settings.get("record"):
            raise ValueError(
                "the run did not keep its games: evaluate with record=True, or --record"
            )
        if rows is None:
            chosen, table = np.arange(len(self), dtype=np.int64), self.table
        else:
            chosen = np.array([self._row(row) for row in rows], np.int64)
            ascending, places = np.unique(chosen, return_inverse=True)
            found = np.searchsorted([part.stop for part in self._parts], ascending, "right")
            pieces = [
                self._read(self._parts[index]).take(
                    ascending[found == index] - self._parts[index].start
                )
                for index in np.unique(found).tolist() or [0]
            ]
            table = pa.concat_tables(pieces).take(places)
        return recorded.of_table(table, chosen, self._settings, self._boards)

    def _row(self, row: SupportsIndex) -> int:
        return check_integer("row", row, -len(self), len(self) - 1) % len(self)
