"""One method, trained several times."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from freecell._evaluation import crossed, pairing, summary
from freecell._evaluation.intervals import percent
from freecell._evaluation.report import Report
from freecell._support.errors import WrongType
from freecell._support.pickling import VERSION, check_version

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Runs:
    """The reports of one method, trained several times and played on the same deals.

    `print` gives a summary, and `len` the number of runs.

    Args:
        reports: At least two reports, or their folders: one for each training seed. They must
            share a protocol, and no network or folder may be given twice.
    """

    __module__ = "freecell"

    def __init__(self, reports: Iterable[Report | str | os.PathLike[str]]) -> None:
        if isinstance(reports, str | bytes) or not isinstance(reports, Iterable):
            raise WrongType(
                f"Runs takes a list of reports or folders, not {type(reports).__name__}"
            )
        self._reports = tuple(map(_report, reports))
        if len(self) < 2:
            raise ValueError(f"Runs needs at least two reports, not {len(self)}")
        pairing.check_deals(self._reports)
        self._measure()
        pairing.check_one_protocol(self._reports)
        pairing.check_distinct(self._reports)

    def _measure(self) -> None:
        wins, games = pairing.by_deal(self._reports)
        # As in a report's win rate, a deal weighs as much as its share of the games.
        weights = (games / games.sum(axis=1, keepdims=True)).mean(axis=0)
        self._interval = crossed.rate_interval(wins / games, weights, self.win_rate)
        self._deals = len(weights)

    def __getstate__(self) -> dict[str, Any]:
        return {"version": VERSION, "reports": self._reports}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version("the stored Runs", state["version"])
        self._reports = state["reports"]
        self._measure()

    @property
    def win_rates(self) -> NDArray[np.float64]:
        """Each run's win rate, in the order given."""
        return np.array([report.win_rate for report in self._reports])

    @property
    def win_rate(self) -> float:
        """The mean of `win_rates`."""
        return float(self.win_rates.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the method's win rate, over other training seeds and other deals."""
        return self._interval

    def plot(self, *others: "Runs | Report") -> "Figure":
        """A Matplotlib figure of each run's win rate, beside their mean and its interval.

        Other runs, and the reports of fixed agents, get a row each.
        """
        from freecell._evaluation.plots import Spread, plot_spreads

        sides, rows = (self, *others), []
        reports = [reports_of("plot", side) for side in sides]
        labels = summary.told_apart([s._label for s in sides], [r[0]._settings for r in reports])
        for side, runs, label in zip(sides, reports, labels, strict=True):
            rows.append(Spread(label, [run.win_rate for run in runs], side.win_rate, side.interval))
        return plot_spreads(rows)

    def __len__(self) -> int:
        return len(self._reports)

    def __repr__(self) -> str:
        rate, low, high, *each = (
            f"{percent(rate, self._deals)}%"
            for rate in (self.win_rate, *self.interval, *self.win_rates)
        )
        return (
            f"{self._label}, on {self._deals:,} deals\n"
            f"  solved      {rate} (95% interval {low} to {high}, over training seeds and deals)\n"
            f"  each run    {', '.join(each)}"
        )

    @property
    def _label(self) -> str:
        """Runs named "ppo-1" and "ppo-2" are "2 runs of ppo-*"."""
        names = [report._settings["name"] for report in self._reports]
        name = names[0]
        while not all(other.startswith(name) for other in names):
            name = name[:-1]
        if len(set(names)) > 1:
            name = f"{name}*" if name else f"{names[0]} and others"
        return f"{len(self)} runs of {summary.label(self._reports[0]._settings | {'name': name})}"


def _report(given: object) -> Report:
    if not isinstance(given, Report | str | os.PathLike):
        raise WrongType(f"Runs takes reports or their folders, not {type(given).__name__}")
    return given if isinstance(given, Report) else Report.load(given)


def reports_of(caller: str, side: object) -> tuple[Report, ...]:
    if not isinstance(side, Report | Runs):
        raise WrongType(f"{caller} takes reports or Runs, not {type(side).__name__}")
    return (side,) if isinstance(side, Report) else side._reports
