"""Statistics in which the deal is the unit of evidence.

Games of one deal are not independent: a deal that is listed four times and won says no more than
one that is listed once. So each deal is reduced to a weight, the times that it is listed, and the
share of its games that were won. These are turned into the number of independent games that would
carry as much evidence, and the intervals and the test for independent games are applied to that.

For example, 100 deals played 8 times each count as 100 games if every deal is always won or always
lost, and as nearly 800 if all deals are alike and luck decides. With one game a deal, the results
are exactly Wilson's, Tango's and McNemar's.

A few deals can look alike by chance. So, as in Agresti and Coull's interval, the spread among deals
is measured as if about four more had been seen, each with the most extreme result possible.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freecell._evaluation import intervals
from freecell._evaluation.tables import Table, solved_rows

_Integers = NDArray[np.int64]
_EXTRA_DEALS = intervals.Z**2
_LISTINGS_AT_ONCE = 4096


class Outcomes(NamedTuple):
    """A column for each kind of deal: how many there are, how often each is listed, and its wins.

    `wins` has a row for each report.
    """

    counts: _Integers
    listings: _Integers
    wins: _Integers

    @property
    def deals(self) -> int:
        return int(self.counts.sum())

    def weights(self) -> NDArray[np.float64]:
        """The listings, scaled so that over all deals they sum to Kish's effective sample size."""
        listings = self.listings.astype(np.float64)
        weights: NDArray[np.float64] = listings * (self.counts @ listings)
        return weights / (self.counts @ listings**2)


def wins_by_listing(tables: Iterable[Table], repeats: int) -> Iterator[_Integers]:
    """The wins of each entry in the list of deals, in blocks whose size ignores the tables'."""
    waiting, size = np.empty(0, np.bool_), _LISTINGS_AT_ONCE * repeats
    for table in tables:
        waiting = np.concatenate([waiting, solved_rows(table)])
        while len(waiting) >= size:
            yield waiting[:size].reshape(-1, repeats).sum(axis=1)
            waiting = waiting[size:]
    if len(waiting):
        yield waiting.reshape(-1, repeats).sum(axis=1)


def outcomes(reports: Sequence[Iterable[_Integers]], deal_of: _Integers | None) -> Outcomes:
    """Groups the blocks of `wins_by_listing`. `deal_of` numbers the deals, if some recur."""
    blocks: Iterable[list[_Integers]]
    if deal_of is None:
        blocks = ([np.ones_like(wins[0]), *wins] for wins in zip(*reports, strict=True))
    else:
        wins = (np.bincount(deal_of, np.concatenate(list(report))) for report in reports)
        blocks = [[np.bincount(deal_of), *(column.astype(np.int64) for column in wins)]]
    kinds: Counter[tuple[int, ...]] = Counter()
    for columns in blocks:
        sizes = [column.max() + 1 for column in columns]
        codes, counts = np.unique(np.ravel_multi_index(columns, sizes), return_counts=True)
        found = zip(*(column.tolist() for column in np.unravel_index(codes, sizes)), strict=True)
        kinds.update(dict(zip(found, counts.tolist(), strict=True)))
    table = np.array([(count, *kind) for kind, count in sorted(kinds.items())], np.int64).T
    return Outcomes(table[0], table[1], table[2:])


def rate_interval(found: Outcomes, repeats: int) -> tuple[float, float]:
    """The 95% interval of one report's win rate."""
    shares, weights = found.wins[0] / (found.listings * repeats), found.counts * found.weights()
    rate, luck = (weights @ values / weights.sum() for values in (shares, shares * (1 - shares)))
    low, high = rate_intervals(found, repeats, rate, luck)
    return float(low), float(high)


def rate_intervals(found: Outcomes, repeats: int, rates: Any, luck: Any) -> tuple[Any, Any]:
    """The intervals of win `rates` on these deals.

    Of a single game's variance, `luck` is that within a deal, which repeats average out.
    """
    deals = found.counts @ found.weights()
    within = luck * deals / (deals + _EXTRA_DEALS)
    padded = (rates * deals + _EXTRA_DEALS / 2) / (deals + _EXTRA_DEALS)
    games = deals / (1 - within / (padded * (1 - padded)))
    games = np.floor(np.minimum(games, int(found.counts @ found.listings) * repeats).round(6))
    return intervals.wilson_interval((rates * games).round(6), games)


def luck_of_wins(deals: _Integers, tries: _Integers) -> NDArray[np.float64]:
    """The `luck` of `rate_intervals` as wins come in, at each of `deals` in turn.

    A deal with w wins in n tries adds w (1 - w / n), so its k-th win adds 1 - (2k - 1) / n.
    """
    order = np.argsort(deals, kind="stable")
    earlier = np.empty_like(deals)
    earlier[order] = np.arange(len(deals)) - np.searchsorted(deals[order], deals[order])
    luck: NDArray[np.float64] = (1 - (2 * earlier + 1) / tries[deals]).cumsum() / tries.sum()
    return luck


class Paired(NamedTuple):
    difference: float
    interval: tuple[float, float]
    p_value: float
    is_exact: bool
    only_first: int
    only_second: int


def paired(found: Outcomes, repeats: Sequence[int | _Integers]) -> Paired:
    """The difference of two reports' win rates. `repeats` may also be given for each column."""
    first, second = (
        wins / (found.listings * n) for wins, n in zip(found.wins, repeats, strict=True)
    )
    counts, weights = found.counts, found.weights()
    leads = weights * (first - second)
    gains, losses = counts @ leads.clip(min=0), counts @ (-leads).clip(min=0)
    # This many whole disagreements would have the variance that the leads have.
    scale = (gains + losses + _EXTRA_DEALS) / (counts @ leads**2 + _EXTRA_DEALS)
    gains, losses, total = (float(scale * value) for value in (gains, losses, counts @ weights))
    # Whole numbers, so that equal rates differ by exactly 0.
    lead = counts * (found.wins[0] * repeats[1] - found.wins[1] * repeats[0])
    games = np.broadcast_to(repeats[0] * repeats[1], lead.shape)
    ahead = sum(Fraction(int(lead[games == n].sum()), n) for n in np.unique(games).tolist())
    return Paired(
        float(ahead / int(counts @ found.listings)),
        intervals.paired_interval(gains, losses, total),
        intervals.mcnemar_p_value(gains, losses),
        bool(np.isin(leads, (-1, 0, 1)).all()),
        int(counts[leads > 0].sum()),
        int(counts[leads < 0].sum()),
    )


def pass_at(k: int, found: Outcomes, repeats: int) -> float:
    """The unbiased estimate of the chance that any of `k` games of a deal is won."""
    kinds = zip((found.listings * repeats).tolist(), found.wins[0].tolist(), strict=True)
    chances = [1 - math.comb(games - wins, k) / math.comb(games, k) for games, wins in kinds]
    return float(np.average(chances, weights=found.counts))
