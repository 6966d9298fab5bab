"""Checking reported results from their folder alone. Nothing in the folder is run or unpickled."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._data.suites import GAME_SUITES, SUITES
from freecell._evaluation import summary, tables
from freecell._evaluation.folder import holds_run
from freecell._evaluation.report import Report
from freecell._support.options import MAX_EPISODE_STEPS

ALL_SUITES = {**SUITES, **GAME_SUITES}
_OF_DEALS = ("rules", "key", "count", "fingerprint")


class Audit(NamedTuple):
    """What was found in one run's folder."""

    folder: Path
    faults: list[str]
    report: Report | None = None
    suite: str | None = None
    summary: str = "no sound run"


def audit(folder: Path) -> list[Audit]:
    """Audits every run in or beneath a folder."""
    found = [_audit_run(folder)] if holds_run(folder) else []
    found += _audit_within(folder, {folder.resolve()})
    if not found:
        raise ValueError(f"{folder} holds neither a run nor the runs of a benchmark")
    return found


def _audit_within(folder: Path, above: set[Path]) -> Iterator[Audit]:
    """Runs that lie side by side, and are named after suites, are a benchmark."""
    # A link is followed, unless it leads back up.
    paths = [p for p in sorted(folder.iterdir()) if p.is_dir() and p.resolve() not in above]
    runs = {path.name: _audit_run(path) for path in paths if holds_run(path)}
    if runs.keys() & SUITES:
        missing = ["this suite of the benchmark is missing"]
        runs = {name: runs.get(name, Audit(folder / name, missing)) for name in SUITES} | runs
        _check_one_agent([runs[name] for name in SUITES])
    yield from runs.values()
    for path in paths:
        yield from _audit_within(path, above | {path.resolve()})


def _audit_run(folder: Path) -> Audit:
    try:
        report = Report.load(folder)
        suite, of_suite = suite_and_faults(report, Path(os.path.abspath(folder)).name)
        faults = [
            *_deal_faults(report._settings, report._ids()),
            *_replay_faults(report),
            *of_suite,
        ]
        return Audit(folder, faults, report, suite, str(report))
    except ValueError as error:
        return Audit(folder, [str(error)])
    except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
        return Audit(folder, [f"its settings or columns are not those of a run: {error!r}"])


def suite_and_faults(report: Report, name: str) -> tuple[str | None, list[str]]:
    """The suite that a run is of, if any, and how it breaks the protocol or belies its `name`."""
    ids, faults = report._ids(), []
    suite = _suite_of(report._settings, ids)
    if name in ALL_SUITES and name != suite:
        faults.append(f'its deals and rules are not those of the suite "{name}"')
    return suite, [*faults, *(_protocol_faults(report, ids) if suite else ())]


def _deal_faults(settings: dict[str, Any], ids: NDArray[Any]) -> Iterator[str]:
    key, repeats = settings["key"], settings.get("repeats", 1)
    listed = ids[::repeats]
    if key == "board_index":  # Loading has checked the boards themselves.
        is_named = np.array_equal(listed, np.arange(len(listed)))
    else:
        named: dict[str, Any] = {f"{key}s": listed}
        is_named = _core.Deals(**named).fingerprint() == settings["fingerprint"]
    if not (is_named and np.array_equal(listed.repeat(repeats), ids)):
        yield "its rows are not the deals that its settings name"


def _replay_faults(report: Report) -> Iterator[str]:
    """The first row that is not what its actions give. An illegal action raises."""
    settings = report._settings
    if not settings.get("record"):
        yield "its games were not recorded, so nothing can be replayed: run it with --record"
        return
    effort, limit = summary.budget(settings)
    for rows, table in zip(report._parts, report._tables(), strict=True):
        lengths = table["actions"].combine_chunks().value_lengths().to_numpy().astype(np.int64)
        games = report._recorded(rows)._replace(lengths=lengths)
        replayed = _core.check_games(games, settings["autoplay"])
        # How a game was lost depends on the search and on `mask_repeats`, which no replay shows.
        replayed["solved"] = replayed["status"] == _core.STATUSES.index("solved")
        claimed = {"solved": tables.solved_rows(table)}
        claimed |= {name: table[name].to_numpy() for name in ("steps", "moves", "cards_home")}
        for name, values in claimed.items():
            for index in np.flatnonzero(values != replayed[name]):
                found = f"{values[index]}, but its actions give {replayed[name][index]}"
                yield f"row {rows[index]} has {name} {found}"
                return
        # A function learns that a game is over its budget only from the decision that overran it.
        judged = table.filter(claimed["solved"]) if report._tally.is_self_reported else table
        most = judged[effort].drop_null().to_numpy().max(initial=0)
        if limit is not None and most > limit:
            yield f"a game took {most:,} {effort}, but its limit is {limit:,}"
            return


def _suite_of(settings: dict[str, Any], ids: NDArray[Any]) -> str | None:
    seeds = np.unique(ids) if settings["key"] == "seed" else ()
    for name, suite in ALL_SUITES.items():
        if settings["rules"] == suite["rules"]._arguments() and np.array_equal(
            seeds, suite["seeds"]
        ):
            return name
    return None


def _protocol_faults(report: Report, ids: NDArray[Any]) -> Iterator[str]:
    settings, allowed = report._settings, f"the protocol's is {MAX_EPISODE_STEPS}"
    if settings["autoplay"] != "safe":
        yield f'its autoplay is "{settings["autoplay"]}", but the protocol\'s is "safe"'
    _, tries = np.unique(ids, return_counts=True)
    if tries.min() != tries.max():
        yield f"its deals were tried unequally often, from {tries.min()} to {tries.max()} times"
    # The budget of a search takes the place of the step limit.
    if settings.get("search", "greedy") == "greedy":
        longest = max(report._tally.solved["steps"], default=0)
        if settings.get("max_steps", MAX_EPISODE_STEPS) != MAX_EPISODE_STEPS:
            yield f"its step limit is {settings['max_steps']:,}, but {allowed}"
        elif longest > MAX_EPISODE_STEPS:
            yield f"it has no step limit and a win of {longest:,} steps, but {allowed}"


def _check_one_agent(runs: list[Audit]) -> None:
    settings = [(run, run.report._settings) for run in runs if run.report]
    for run, own in settings[1:]:
        first, theirs = settings[0]
        keys = [key for key in theirs | own if own.get(key) != theirs.get(key)]
        if differing := [key for key in keys if key not in _OF_DEALS]:
            run.faults.append(f"it differs from {first.folder.name} in {', '.join(differing)}")
