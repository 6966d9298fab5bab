"""95% intervals and an exact test, for win rates and their paired differences."""

import math

_Z = 1.959963984540054


def wilson_interval(wins: int, total: int) -> tuple[float, float]:
    centre = wins + _Z**2 / 2
    spread = _Z * math.sqrt(wins * (total - wins) / total + _Z**2 / 4)
    low, high = ((centre + sign * spread) / (total + _Z**2) for sign in (-1, 1))
    return 0.0 if wins == 0 else low, 1.0 if wins == total else high


def paired_interval(only_first: int, only_second: int, total: int) -> tuple[float, float]:
    """Tango's score interval for a difference of paired rates.

    Unlike the normal approximation it stays sound when the two seldom or never disagree.
    """
    low = -_upper_limit(only_second, only_first, total)
    return low, _upper_limit(only_first, only_second, total)


def _upper_limit(gains: int, losses: int, total: int) -> float:
    def is_plausible(difference: float) -> bool:
        # The likeliest rate of losses, given this difference, is the root of a quadratic.
        b = (2 * total - gains + losses) * difference - gains - losses
        c = -losses * difference * (1 - difference)
        loss_rate = (math.sqrt(max(b * b - 8 * total * c, 0)) - b) / (4 * total)
        variance = total * (2 * loss_rate + difference * (1 - difference))
        return (gains - losses - total * difference) ** 2 <= _Z**2 * variance

    low, high = (gains - losses) / total, 1.0
    for _ in range(64):
        middle = (low + high) / 2
        low, high = (middle, high) if is_plausible(middle) else (low, middle)
    return low


def mcnemar_p_value(only_first: int, only_second: int) -> float:
    """The two-sided chance of so uneven a split of the disagreements, if each were a fair coin."""
    from scipy.special import betainc

    fewer, more = sorted((only_first, only_second))
    return 1.0 if fewer == more else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def percent(rate: float, total: int, sign: str = "") -> str:
    """`rate` in percent, with enough places that one deal of `total` shows."""
    return f"{100 * rate:{sign}.{max(len(str(total - 1)) - 2, 1)}f}"
