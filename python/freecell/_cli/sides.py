"""What `evaluate` and `compare` are given: an agent to play, a finished run, or several."""

import contextlib
import glob
import os

from freecell._cli.agents import Agent, load
from freecell._evaluation import Report, Runs

Side = Agent | Report | Runs


def side(name: str, names_game: bool, prefers_agent: bool = False) -> Agent | Report:
    if not os.path.isdir(name):
        return load(name, names_game)
    if prefers_agent and name.isidentifier():
        with contextlib.suppress(ValueError):
            return load(name, names_game)
    return Report.load(name)


def sides(first: str, second: str | None, names_game: bool) -> list[Side]:
    """The two sides of a comparison. A pattern stands for the runs of one method."""
    if second is not None:
        return [
            Runs(matches(name)) if is_pattern(name) else side(name, names_game)
            for name in (first, second)
        ]
    # On Windows, `compare runs/*` must mean what a shell makes of it elsewhere.
    if not is_pattern(first) or len(folders := _folders(first)) != 2:
        raise ValueError("compare takes two sides, but SECOND is missing")
    return [Report.load(folder) for folder in folders]


def is_pattern(name: str) -> bool:
    is_there = any(map(os.path.exists, (name, name.rpartition(":")[0])))
    return not is_there and not set("*?[").isdisjoint(name)


def _folders(pattern: str) -> list[str]:
    return sorted(filter(os.path.isdir, glob.glob(pattern)))


def matches(pattern: str) -> list[str]:
    """The folders of one method's runs."""
    folders = _folders(pattern)
    if not folders:
        raise ValueError(f"no folder matches {pattern}")
    if len(folders) == 1:
        raise ValueError(
            f"only {folders[0]} matches {pattern}, and one run is no evidence about a method; "
            "for that run alone, give its folder"
        )
    return folders
