"""A report as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from freecell._evaluation.intervals import percent
from freecell._evaluation.settings import OWN_SEARCH
from freecell._evaluation.tables import Tally
from freecell._support.printing import printable


def label(settings: dict[str, Any]) -> str:
    """The agent's name, and how it was used."""
    words = [printable(settings["name"])]
    if (search := settings.get("search")) == "beam":
        words.append(f"beam of {settings['beam_width']:,}")
    elif search:
        words.append("own search" if search == OWN_SEARCH else search)
    if temperature := settings.get("temperature"):
        words.append(f"temperature {temperature:g}")
    return ", ".join(words)


def told_apart(labels: Sequence[str], settings: Sequence[dict[str, Any]]) -> list[str]:
    """`labels`, where equal ones also name the settings in which they differ, or else a number."""
    flat = [each | each["rules"] for each in settings]
    found = []
    for text, own in zip(labels, flat, strict=True):
        twins = [each for other, each in zip(labels, flat, strict=True) if other == text]
        keys = [key for key in own if any(twin.get(key) != own[key] for twin in twins)]
        shown = [
            key for key in keys if key != "fingerprint" and isinstance(own[key], int | float | str)
        ]
        found.append(printable(", ".join([text, *(f"{key} {own[key]}" for key in shown)])))
    return [
        f"{text} ({found[: index + 1].count(text)})" if found.count(text) > 1 else text
        for index, text in enumerate(found)
    ]


def budget(settings: dict[str, Any]) -> tuple[str, int | None]:
    """The column that measures effort, and its limit. Games played elsewhere have none."""
    effort = "nodes" if "max_nodes" in settings else "steps"
    return effort, settings.get(f"max_{effort}")


def game(settings: dict[str, Any]) -> str:
    """The rules, and how they were played."""
    words = [
        f"{value} {name}" if isinstance(value, int) else f"{name} {value}"
        for name, value in settings["rules"].items()
    ]
    words.append(f"autoplay {settings['autoplay']}")
    repeats = ["mask_repeats"] if settings.get("mask_repeats") else []
    return printable(", ".join([*(word.replace("_", " ") for word in words), *repeats]))


def summary(
    settings: dict[str, Any], tally: Tally, deals: int, interval: tuple[float, float]
) -> str:
    games, solved = tally.statuses.total(), tally.statuses["solved"]
    effort, limit = budget(settings)
    played = f"{games:,} deals" if games == deals else f"{games:,} games on {deals:,} deals"
    rate, low, high = (percent(share, games) for share in (solved / games, *interval))
    lines = {
        "solved": f"{solved:,} of {played}: {rate}% (95% interval {low}% to {high}%)",
        "not solved": ", ".join(
            f"{count:,} {status}" for status, count in tally.statuses.items() if status != "solved"
        ),
        "cards home": f"mean {tally.cards_home / games:.1f}",
    }
    unit = "deals" if games == deals else "games"
    for name in ("moves", effort, "nodes") if tally.is_self_reported else ("moves", effort):
        if tally.solved[name]:
            lines[name] = f"{_spread(tally, name)} (solved {unit})"
    if tally.nodes is None:
        lines["nodes"] = "not counted"
    elif tally.is_self_reported:
        lines["nodes"] = f"{lines.get('nodes', 'no wins')}, self-reported"
    lines["game"] = f"{game(settings)}; freecell {settings['version']}"
    heading = label(settings) + ("" if limit is None else f", up to {limit:,} {effort} a deal")
    return "\n".join([heading, *(f"  {name:<12}{text}" for name, text in lines.items())])


def _spread(tally: Tally, column: str) -> str:
    values, counts = tally.histogram(column)
    middle_places = [(counts.sum() - 1) // 2, counts.sum() // 2]
    median = values[np.searchsorted(counts.cumsum(), middle_places, "right")].mean()
    mean = np.average(values, weights=counts)
    return f"mean {mean:,.1f}, median {f'{median:,.1f}'.removesuffix('.0')}, most {values[-1]:,}"
