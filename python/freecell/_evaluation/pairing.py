"""What reports must share to be set side by side, and where they may differ."""

import hashlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell._evaluation.report import Report

_MATTERS = ("autoplay", "step limit", "mask_repeats", "search")


def list_the_same_deals(reports: Sequence[Report]) -> bool:
    return len({report._settings["fingerprint"] for report in reports}) == 1


def check_deals(reports: Sequence[Report]) -> None:
    """Refuses what the settings show to be different deals."""
    causes = {
        "key": "one is by {} and the other by {}",
        "rules": "one has the rules {} and the other {}",
    }
    # A list of tries has its own length and order, so `by_deal` must judge it.
    if all(report._outcomes.deals == report._settings["count"] for report in reports):
        causes["count"] = "one has {:,} and the other {:,}"
        causes["fingerprint"] = "they have as many, but not the same ones in the same order"
    for key, cause in causes.items():
        for report in reports:
            if (first := reports[0]._settings[key]) != (other := report._settings[key]):
                raise _different(cause.format(first, other))


def by_deal(reports: Sequence[Report]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The wins and the games, each with a row for each report and a column for each deal."""
    # Release 0.1.0 kept no boards, but another report with the same list may have them.
    boards = {r._settings["fingerprint"]: r._boards for r in reports if r._boards is not None}
    wins, games, first = [], [], None
    for report in reports:
        names, won = report._ids(), report._won()
        if (listed := boards.get(report._settings["fingerprint"])) is not None:
            names = listed.keys()[names]
        elif report._settings["key"] == "board_index" and not list_the_same_deals(reports):
            raise _different("they list other boards, and one did not keep its own")
        deals, deal_of = np.unique(names, return_inverse=True)
        first = deals if first is None else first
        if not np.array_equal(first, deals):
            shared = len(np.intersect1d(first, deals))
            raise _different(f"of {len(first):,} and {len(deals):,}, they share {shared:,}")
        wins.append(np.bincount(deal_of[won], minlength=len(deals)))
        games.append(np.bincount(deal_of))
    return np.array(wins, np.int64), np.array(games, np.int64)


def _different(cause: str) -> ValueError:
    return ValueError(f"the reports are on different deals: {cause}")


def check_distinct(reports: Sequence[Report]) -> None:
    """Refuses one trained agent twice, which would pass for evidence that training has no luck."""
    marks = [(_network(report._settings), _games_digest(report)) for report in reports]
    for first, second in itertools.combinations(range(len(reports)), 2):
        (network, games), (other_network, other_games) = marks[first], marks[second]
        if network and other_network:
            is_same, cause = network == other_network, "have the same weights"
        else:
            is_same, cause = games == other_games, "played every game alike"
        # A network with a search and without one is two agents.
        if is_same and not protocol_differences([reports[first]], [reports[second]]):
            raise ValueError(
                f"one run is given twice: ({reports[first]._label}) and ({reports[second]._label}) "
                f"{cause}. Train each run with a seed of its own, since rng_seed is 0 by default, "
                "and give each folder once"
            )


def _network(settings: dict[str, Any]) -> str | None:
    """What names the weights of a trained agent, if they are known."""
    builtin = settings.get("builtin")
    return settings.get("weights_hash") or (builtin if builtin == "baseline" else None)


def _games_digest(report: Report) -> bytes:
    # Two programs that won nothing may both hand in empty games, and are told apart by name.
    digest, steps = hashlib.sha256(), 0
    for table in report._tables():
        counts = np.column_stack([table[name] for name in ("steps", "moves", "cards_home")])
        digest.update(counts.tobytes())
        steps += counts[:, 0].sum()
    return digest.digest() if steps else ascii(report._settings["name"]).encode()


def check_one_protocol(reports: Sequence[Report]) -> None:
    for matter in _MATTERS:
        if len(values := _values(matter, reports)) > 1:
            raise ValueError(
                f"the runs differ in {matter}: {' against '.join(values)}. Play all the runs of a "
                "method with the same options"
            )


def protocol_differences(first: Sequence[Report], second: Sequence[Report]) -> tuple[str, ...]:
    """Such as "autoplay: safe against off", for each matter that is known of both sides."""
    found = []
    for matter in _MATTERS:
        one, other = (" or ".join(_values(matter, side)) for side in (first, second))
        if one and other and one != other:
            found.append(f"{matter}: {one} against {other}")
    return tuple(found)


def _values(matter: str, reports: Sequence[Report]) -> list[str]:
    return sorted({_protocol(report._settings).get(matter, "") for report in reports} - {""})


def _protocol(settings: dict[str, Any]) -> dict[str, str]:
    limit = f"{settings['max_steps']:,}" if "max_steps" in settings else "none"
    known = {"autoplay": settings["autoplay"], "step limit": limit}
    if "max_nodes" in settings:
        width = f" of {settings['beam_width']:,}" if "beam_width" in settings else ""
        known["search"] = f"{settings['search']}{width} (up to {settings['max_nodes']:,} nodes)"
    if settings["agent"] == "actions":
        return known
    # Greedy play is no search, as in the suites' protocol. A heuristic never returns to a position.
    return {"search": "none", "mask_repeats": str(settings.get("mask_repeats", True))} | known
