"""One agent on several suites, and the table of several such benchmarks."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from freecell._agents import Heuristic, Policy, interface
from freecell._data.suites import SUITES
from freecell._evaluation.audit import ALL_SUITES, suite_and_faults
from freecell._evaluation.folder import holds_run
from freecell._evaluation.report import Report
from freecell._evaluation.run import evaluate
from freecell._evaluation.runs import Runs
from freecell._evaluation.tables import Table
from freecell._support.errors import WrongType
from freecell._support.files import File, check_path

Benchmark = Mapping[str, Report] | File
_FIXED = ("seeds", "deals", "boards", "rules", "autoplay", "max_steps")


def benchmark(
    agent: Heuristic | Policy,
    suites: Iterable[str] | None = None,
    out: File | None = None,
    **options: Any,
) -> dict[str, Report]:
    """Play suites under their protocol, and give the report of each by its name.

    Args:
        suites: Names from `SUITES` and `GAME_SUITES`; by default the five of `SUITES`.
        out: A folder, in which each suite's run has a folder of its name. The same call resumes.
        options: Those of `evaluate`, apart from the deals, `rules`, `autoplay` and `max_steps`.
    """
    if isinstance(suites, str) or not isinstance(suites, Iterable | None):
        raise WrongType(f"suites must be a list of names, not {type(suites).__name__}")
    chosen = {name: _suite(name) for name in (SUITES if suites is None else suites)}
    if fixed := [option for option in _FIXED if option in options]:
        raise ValueError(f"a benchmark's protocol fixes {fixed[0]}; to choose it, call evaluate")
    for suite in chosen.values():
        interface.under(agent, suite["rules"])  # A miswired network is refused before any work.
    folder = None if out is None else check_path("out", out, "folder")
    return {
        name: evaluate(agent, **suite, out=folder and folder / name, **options)
        for name, suite in chosen.items()
    }


def _suite(name: object) -> Mapping[str, Any]:
    if not isinstance(name, str) or name not in ALL_SUITES:
        raise ValueError(f"there is no suite {name!r}; the suites are {', '.join(ALL_SUITES)}")
    return ALL_SUITES[name]


def table(methods: Mapping[str, Benchmark | Iterable[Benchmark]]) -> Table:
    """A `pyarrow.Table` with a row for each method and suite.

    Each method has what `benchmark` returned or its folder, or a list of those from several
    training seeds. The columns are `method`, `suite`, `runs`, `win_rate`, the 95% interval `low`
    and `high`, and a game's mean `nodes` and `seconds`, which are null where they are not known.
    Several runs have the interval of `Runs`. A run that did not keep its protocol is refused.
    """
    import pyarrow as pa

    if not isinstance(methods, Mapping) or not all(isinstance(name, str) for name in methods):
        raise WrongType("table takes a dict from each method's name to its benchmarks")
    rows = []
    for method, given in methods.items():
        is_one = isinstance(given, Mapping | str) or not isinstance(given, Iterable)
        runs = [_reports(method, each) for each in ([given] if is_one else given)]  # type: ignore[union-attr]
        if not runs or any(run.keys() != runs[0].keys() for run in runs):
            raise ValueError(f"{method!r} needs one or more runs, all with the same suites")
        for suite in runs[0]:
            rows.append({"method": method, "suite": suite} | _row([run[suite] for run in runs]))
    numbers = dict.fromkeys(("win_rate", "low", "high", "nodes", "seconds"), "double")
    types = {"method": "string", "suite": "string", "runs": "int64"} | numbers
    return pa.Table.from_pylist(rows, pa.schema(types))


def _reports(method: str, given: object) -> Mapping[str, Report]:
    if isinstance(given, str | os.PathLike):
        folder = check_path("a benchmark", given, "folder")
        given = {
            name: Report.load(folder / name) for name in ALL_SUITES if holds_run(folder / name)
        }
        if not given:
            raise ValueError(f"{folder} holds no benchmark: no run in it is named after a suite")
    if not isinstance(given, Mapping) or not all(isinstance(r, Report) for r in given.values()):
        raise WrongType(f"{method!r} must have a dict from suites to reports, or its folder")
    for name, report in given.items():
        _suite(name)
        if faults := suite_and_faults(report, name)[1]:
            raise ValueError(f"{method!r} has no result for {name}: {faults[0]}")
    return given


def _row(reports: list[Report]) -> dict[str, Any]:
    def mean(values: list[Any]) -> float | None:
        return None if None in values else sum(values) / len(values)

    result = Runs(reports) if len(reports) > 1 else reports[0]
    return {
        "runs": len(reports),
        "win_rate": result.win_rate,
        "low": result.interval[0],
        "high": result.interval[1],
        "nodes": mean([report._mean_nodes for report in reports]),
        "seconds": mean([report.seconds and report.seconds / len(report) for report in reports]),
    }
