"""`freecell audit` and `freecell view`, which read the folders of finished runs."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import freecell
from freecell._cli import options
from freecell._cli.evaluate import json_of
from freecell._cli.output import ExitCode, print_json, writing
from freecell._cli.selection import spans_of
from freecell._support.printing import printable

_UNKNOWABLE = (
    "An audit cannot know what the agent was trained on, whether a function or another program "
    "searched, or how much a search did."
)


def audit(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A run, or a folder with runs beneath it.")
    ],
    json: options.Json = False,
) -> ExitCode:
    """Replay every game of a run, and check that it kept the protocol of its suite."""
    from freecell._evaluation import audit

    runs = audit.audit(folder)
    for path, faults, report, suite, summary in runs:
        if json:
            found = {"folder": str(path), "passed": not faults, "faults": faults, "suite": suite}
            print_json(found | (json_of(report) if report else {}))
            continue
        lines = [f"FAILED: {fault}" for fault in faults] or [
            "passed: every game replays to its row"
        ]
        if report and not suite:
            lines.insert(0, "the deals and rules are no suite's, so no protocol was checked")
        elif not faults:
            lines.append(f'passed: the protocol of the suite "{suite}" was kept')
        if report and report._tally.nodes is None:
            lines.append("its nodes were not counted")
        elif report and report._tally.is_self_reported:
            lines.append("its nodes are self-reported")
        heading, *solved = summary.splitlines()[:2]
        lines = [f"{path}: {heading}", *solved, *(f"  {line}" for line in lines)]
        print(*map(printable, lines), sep="\n")
    if not json:
        print(_UNKNOWABLE)
    return ExitCode.NO_WIN if any(run.faults for run in runs) else ExitCode.DONE


def view(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The folder of a run with --record.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page, whose name ends in .html.")],
    rows: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="Such as 0-9,42. By default up to 100, losses first."),
    ] = None,
) -> None:
    """Write the games of a run as one HTML file, in which to step through them."""
    chosen = None if rows is None else chain.from_iterable(spans_of("--rows", rows))
    report = freecell.Report.load(folder)
    with writing():
        report.view(out, chosen)
