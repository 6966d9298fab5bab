"""Statistics of runs that all play the same deals, where training and deals are both luck.

The input is a matrix of the share of games won, with a row for each run and a column for each
deal. Its mean varies for two reasons. Other deals would give other column means: their spread
measures that, and includes the luck of single games. Other training seeds would give other row
means: their spread measures that, once the luck of single games is taken out, so as not to count
it twice. A few runs measure their part badly, so Student's t stands in for the normal distribution.

Near 100% the runs' rates are skewed: most are close together and a few are far below, so a handful
of runs often looks too good and too alike. Their probits are not skewed. So each interval is joined
with a t interval of the probits, and a test gives the larger p of the two.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from freecell._evaluation.evidence import Paired
from freecell._evaluation.intervals import Z, wilson_interval

Floats = NDArray[np.float64]


def rate_interval(shares: Floats, weights: Floats, rate: float) -> tuple[float, float]:
    """The 95% interval of a method's win `rate`. The deals' `weights` sum to 1.

    It is Wilson's, for as many independent games as would have the same variance. So it stays
    within 0 and 1, and keeps a width where every game is won.
    """
    from scipy.special import ndtr, stdtrit

    # As in `evidence`, about four more deals are imagined: half always won, and half never.
    deals, means = 1 / (weights @ weights), shares.mean(axis=0)
    padded = (rate * deals + Z**2 / 2) / (deals + Z**2)
    within = weights @ (means * (1 - means)) * deals / (deals + Z**2)
    of_deals = (padded * (1 - padded) - within) / deals
    (of_training,), freedom = _training([shares], weights, float(of_deals))
    games = padded * (1 - padded) / (of_deals + of_training) * (Z / stdtrit(freedom, 0.975)) ** 2
    low, high = wilson_interval(rate * games, games)
    (centre,), (variance,), freedom = _probits([shares], weights)
    far_low, far_high = ndtr(centre + stdtrit(freedom, (0.025, 0.975)) * math.sqrt(variance))
    return float(np.clip(min(low, far_low), 0, rate)), float(np.clip(max(high, far_high), rate, 1))


def paired(first: Floats, second: Floats) -> Paired:
    """The difference of two win rates, its 95% interval and p. A fixed agent is a single row."""
    from scipy.optimize import brentq
    from scipy.special import ndtr, stdtr, stdtrit

    leads, deals = first.mean(axis=0) - second.mean(axis=0), first.shape[1]
    rates = np.array([first.mean(), second.mean()])
    # One more disagreement is imagined, as by Agresti and Min, in case there was none by chance.
    of_deals = (leads.var() + 1 / deals) / deals
    weights = np.full(deals, 1 / deals)
    of_training, freedom = _training([first, second], weights, of_deals)
    blame = of_training / (of_deals + of_training.sum()) * (1, -1)

    def error(shift: float) -> float:
        """The standard error if the true difference is the measured one plus `shift`.

        Runs spread less near 0 and 100%, so runs that were lucky also look too alike. Each side's
        spread is therefore scaled to the rate that it would have then, as in Wilson's interval.
        """
        moved = (rates + blame * shift).clip(0, 1)
        scales = moved * (1 - moved) / (rates * (1 - rates)).clip(min=1e-300)
        return math.sqrt(of_deals + of_training @ scales)

    def reach(sign: int) -> float:
        def slack(distance: float) -> float:
            return float(stdtrit(freedom, 0.975) * error(sign * distance) - distance)

        room = 1 - sign * difference
        return room if slack(room) >= 0 else float(brentq(slack, 0, room))

    difference = float(rates[0] - rates[1])
    p_value = 2 * float(stdtr(freedom, -abs(difference) / error(-difference)))
    low, high = difference - reach(-1), difference + reach(1)

    centres, variances, degrees = _probits([first, second], weights)
    spread = math.sqrt(variances.sum())
    p_value = max(p_value, 2 * float(stdtr(degrees, -abs(centres[0] - centres[1]) / spread)))
    # Each side moves by its share of the variance, so an end is 0 just where p is 0.05.
    shifts = stdtrit(degrees, 0.975) * variances / spread * (1, -1)
    far_low, far_high = (float(ndtr(centres + sign * shifts) @ (1, -1)) for sign in (-1, 1))
    interval = min(low, far_low), max(high, far_high)
    ahead, behind = (int(np.count_nonzero(sign * leads > 1e-12)) for sign in (1, -1))
    return Paired(difference, interval, p_value, False, ahead, behind)


def _probits(sides: Sequence[Floats], weights: Floats) -> tuple[Floats, Floats, float]:
    """The probit of each side's win rate, its variance, and the degrees of freedom in all.

    If the runs' probits are normal, with mean m and variance v, then that of the method's rate is
    m / sqrt(1 + v). Both m and v are estimates, and each adds to its variance.
    """
    from scipy.special import ndtri

    deals, found = 1 / (weights @ weights), []
    for shares in sides:
        probits = ndtri((shares @ weights * deals + 0.5) / (deals + 1))
        freedom = max(len(shares) - 1, 1)
        spread = max(probits.var() * len(shares) / freedom, 1e-30)
        centre, part = probits.mean() / math.sqrt(1 + spread), spread / (1 + spread)
        found.append((centre, part / len(shares) + (centre * part) ** 2 / (2 * freedom), freedom))
    centres, variances, freedoms = np.array(found).T
    return centres, variances, float(variances.sum() ** 2 / (variances**2 / freedoms).sum())


def _training(sides: Sequence[Floats], weights: Floats, of_deals: float) -> tuple[Floats, float]:
    """The variance that training adds to each side's mean, and the degrees of freedom in all."""
    added, total, doubt = np.zeros(len(sides)), of_deals, of_deals**2 / max(len(weights) - 1, 1)
    for side, shares in enumerate(sides):
        if (runs := len(shares)) > 1:
            rates = shares @ weights
            of_games = float((shares - rates[:, None]).var(axis=0, ddof=1) @ weights**2 / runs)
            of_rates = max(float(rates.var(ddof=1)) / runs, of_games)
            added[side] = of_rates - of_games
            # Satterthwaite's formula, with the runs' spread doubled. Otherwise runs that are alike
            # by chance would both shrink the variance and raise the degrees of freedom.
            total += 2 * of_rates - of_games
            doubt += (2 * of_rates) ** 2 / (runs - 1)
    return added, total**2 / doubt
