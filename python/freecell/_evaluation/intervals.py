"""95% intervals and an exact test, for win rates and their paired differences."""

import math
from typing import Any

import numpy as np

Z = 1.959963984540054


def wilson_interval(wins: Any, total: Any) -> tuple[Any, Any]:
    """Of numbers or of arrays, which need not be whole."""
    middle = (wins + Z**2 / 2) / (total + Z**2)
    reach = Z * np.sqrt(wins * (total - wins) / total + Z**2 / 4) / (total + Z**2)
    return np.where(wins > 0, middle - reach, 0), np.where(wins < total, middle + reach, 1)


def paired_interval(only_first: float, only_second: float, total: float) -> tuple[float, float]:
    """Tango's score interval for a difference of paired rates.

    Unlike the normal approximation it stays sound when the two seldom or never disagree.
    """
    low = -_upper_limit(only_second, only_first, total)
    return low, _upper_limit(only_first, only_second, total)


def _upper_limit(gains: float, losses: float, total: float) -> float:
    from scipy.optimize import brentq

    def slack(difference: float) -> float:
        """Positive for as long as the score test accepts `difference`."""
        # The likeliest rate of losses, given this difference, is the root of a quadratic.
        b = (2 * total - gains + losses) * difference - gains - losses
        c = -losses * difference * (1 - difference)
        loss_rate = (math.sqrt(max(b * b - 8 * total * c, 0)) - b) / (4 * total)
        variance = total * (2 * loss_rate + difference * (1 - difference))
        return gains - losses - total * difference + Z * math.sqrt(max(variance, 0))

    observed = (gains - losses) / total
    if slack(1) >= 0:
        return 1.0
    # The variance may be 0 at the observed difference, which makes that a second root.
    start = observed + min(0.01 / total, (1 - observed) / 2)
    return float(brentq(slack, start, 1, xtol=1e-15))


def mcnemar_p_value(only_first: float, only_second: float) -> float:
    """The two-sided chance of so uneven a split of the disagreements, if each were a fair coin."""
    from scipy.special import betainc

    fewer, more = sorted((only_first, only_second))
    return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def percent(rate: float, total: int, sign: str = "") -> str:
    """`rate` in percent, with enough places that one deal of `total` shows."""
    return f"{100 * rate:{sign}.{max(len(str(total - 1)) - 2, 1)}f}"
