"""`freecell table`."""

import csv
import io
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import freecell
from freecell._support.printing import printable

_STYLES = {"text": "simple", "markdown": "pipe", "latex": "latex_booktabs"}
# What a spreadsheet would read as a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W?\d", re.I
)


def table(
    folders: Annotated[
        list[str],
        typer.Argument(
            metavar="FOLDER",
            help="A benchmark's --out. Or a pattern in quotes, for the runs of one method.",
        ),
    ],
    format: Annotated[
        Literal["text", "markdown", "csv", "latex"], typer.Option(help="LaTeX needs booktabs.")
    ] = "text",
) -> None:
    """Print the percent of each suite that each method won, with its 95% interval."""
    from freecell._cli.sides import is_pattern, matches

    names = [Path(folder).absolute().name for folder in folders]
    methods = {}
    for name, folder in zip(names, folders, strict=True):
        runs = matches(folder) if is_pattern(folder) else [folder]
        methods[name if names.count(name) == 1 else folder] = runs
    print(formatted(freecell.table(methods), format))


def formatted(results: Any, format: str) -> str:
    """What `freecell.table` gave, with a line for each method and a column for each suite."""
    lines: dict[str, dict[str, str]] = {}
    for row in results.to_pylist():
        name, suite = _as_text(row["method"], format), row["suite"]
        line = lines.setdefault(row["method"], {"method": name, "runs": str(row["runs"])})
        rate, low, high = (f"{100 * row[key]:.1f}" for key in ("win_rate", "low", "high"))
        if format == "csv":
            line |= {suite: rate, f"{suite} low": low, f"{suite} high": high}
        else:
            line[suite] = f"{rate} ({low} to {high})"
    columns = list({column: None for line in lines.values() for column in line})
    cells = [[line.get(column, "") for column in columns] for line in lines.values()]
    if format == "csv":
        csv.writer(file := io.StringIO(), lineterminator="\n").writerows([columns, *cells])
        return file.getvalue().removesuffix("\n")

    from tabulate import tabulate

    sides = ["left"] + ["right"] * (len(columns) - 1)
    text: str = tabulate(cells, columns, _STYLES[format], disable_numparse=True, colalign=sides)
    # LaTeX would take these for an argument of the command that ends the line before.
    return re.sub(r"(?m)^ (?=[\[*])", " {}", text) if format == "latex" else text


def _as_text(name: str, format: str) -> str:
    """Tabulate escapes LaTeX, but not Markdown."""
    name = printable(name)
    if format == "markdown":
        return re.sub(r"[\\`*_\[\]<>|~$&]", r"\\\g<0>", name)
    return f"'{name}" if format == "csv" and _NOT_TEXT.match(name) else name
