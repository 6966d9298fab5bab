"""Two agents or methods, compared deal by deal."""

from dataclasses import dataclass

import numpy as np

from freecell._evaluation import crossed, evidence, pairing
from freecell._evaluation.intervals import percent
from freecell._evaluation.report import Report
from freecell._evaluation.runs import Runs, reports_of
from freecell._support.printing import printable


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. `print` gives a summary."""

    __module__ = "freecell"

    difference: float
    """The first win rate minus the second."""
    interval: tuple[float, float]
    """The 95% interval of `difference`."""
    p_value: float
    """The two-sided test of whether the win rates differ."""
    only_first: int
    """The deals that the first solved and the second did not; with several games, more often."""
    only_second: int
    """The same for the second."""
    _heading: str
    _total: int
    _is_exact: bool = True
    _has_runs: bool = False
    _protocol_differences: tuple[str, ...] = ()
    _self_reported: tuple[str, ...] = ()

    def __repr__(self) -> str:
        difference, low, high = (
            percent(rate, self._total, "+") for rate in (self.difference, *self.interval)
        )
        p_value = f"= {self.p_value:.2g}" if self.p_value > 1e-300 else "< 1e-300"
        more, test = (
            ("alone", "exact test ") if self._is_exact else ("more often on", "paired test")
        )
        lines = [
            f"{printable(self._heading)}, on {self._total:,} deals",
            f"difference  {difference} percentage points (95% interval {low} to {high})",
            f"solved by   the first {more} {self.only_first:,}, "
            f"the second {more} {self.only_second:,}",
            f"{test} p {p_value}{', over training seeds and deals' * self._has_runs}",
            *(f"protocol    differs in {printable(each)}" for each in self._protocol_differences),
            *(f"nodes       self-reported by the {side}" for side in self._self_reported),
        ]
        return "\n  ".join(lines)


def compare(first: Report | Runs, second: Report | Runs) -> Comparison:
    """The paired difference of two win rates, with its interval and a test.

    A `Report` stands for one fixed agent, and `Runs` for the method that trained them. Both sides
    must be on the same deals and under the same rules. Their tries at each deal may differ.
    With `Runs`, no run may be on both sides.
    """
    sides = reports_of("compare", first), reports_of("compare", second)
    reports = [*sides[0], *sides[1]]
    pairing.check_deals(reports)
    if has_runs := len(reports) > 2:
        wins, games = pairing.by_deal(reports)
        pairing.check_distinct(reports)
        paired = crossed.paired(*np.split(wins / games, [len(sides[0])]))
    elif pairing.list_the_same_deals(reports):
        deal_of = reports[0 if reports[0]._boards is not None else 1]._deal_of()
        found = evidence.outcomes([report._wins_by_listing() for report in reports], deal_of)
        paired = evidence.paired(found, [report._repeats for report in reports])
    else:
        wins, games = pairing.by_deal(reports)
        once = np.ones_like(wins[0])
        paired = evidence.paired(evidence.Outcomes(once, once, wins), list(games))
    return Comparison(
        paired.difference,
        paired.interval,
        paired.p_value,
        paired.only_first,
        paired.only_second,
        f"({first._label}) against ({second._label})",
        min(report._outcomes.deals for report in reports),
        paired.is_exact,
        has_runs,
        pairing.protocol_differences(*sides),
        tuple(
            name
            for name, side in zip(("first", "second"), sides, strict=True)
            if any(report._tally.is_self_reported for report in side)
        ),
    )
