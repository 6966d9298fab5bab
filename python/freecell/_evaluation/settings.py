"""The part of a run's settings that says which games it holds."""

import re
from typing import Any

from freecell import _core
from freecell._support.errors import WrongType

OWN_SEARCH = "own"
"""The `"search"` of an agent that searches by itself, and declares its nodes."""
_RANGE = re.compile(r"(\d+) from \d+ by -?(\d+)")


def check_name(name: object) -> None:
    if name is not None and not isinstance(name, str):
        raise WrongType(f"name must be a str, not {type(name).__name__}")


def of_deals(deals: _core.Deals) -> dict[str, Any]:
    if not len(deals):
        raise ValueError("there are no deals to evaluate")
    return {
        "rules": deals.rules._arguments(),
        "key": deals.kind,
        "count": len(deals),
        "fingerprint": deals.fingerprint(),
    }


def boards_of(deals: _core.Deals) -> _core.Positions | None:
    """What a report must keep, beside its table, to bring each deal back."""
    return _core.starting_positions(deals) if deals.kind == "board_index" else None


def could_search(settings: dict[str, Any]) -> bool:
    """Whether the games were handed in, or played by a function that is seen to have a context."""
    is_function = settings["agent"] == "policy" and not settings["builtin"]
    # Without a temperature, only a context draws random numbers.
    has_context = is_function and "rng_seed" in settings and not settings.get("temperature")
    return bool(settings["agent"] == "actions" or has_context)


def total_rows(settings: dict[str, Any]) -> int:
    return int(settings["count"] * settings.get("repeats", 1))


def is_plain_range(settings: dict[str, Any]) -> bool:
    """Whether the deals are a range of seeds or numbers, in which none recurs."""
    match = _RANGE.fullmatch(settings["fingerprint"])
    return match is not None and 0 < int(match[2]) * (int(match[1]) - 1) < 2**64
