"""The figures of `Report.plot` and `Runs.plot`."""

import textwrap
from typing import Any, NamedTuple, cast

import numpy as np

from freecell._evaluation.tables import Table, Tally

try:
    from matplotlib import pyplot, ticker
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
except ImportError as error:
    raise ImportError("plots need Matplotlib: pip install matplotlib") from error


class Curves(NamedTuple):
    """What is drawn of one report."""

    label: str
    curve: Table | None
    budget: int | None
    tally: Tally


def plot(reports: list[Curves], panel: Axes | None) -> Figure:
    # The colours come round again after ten.
    styles: list[dict[str, Any]] = [
        {"color": f"C{index}", "linestyle": ("-", "--", ":")[index // 10 % 3]}
        for index in range(len(reports))
    ]
    handles, blanks = [Line2D([], [], **style) for style in styles], ["-"] * len(reports)
    if panel is None:
        figure, (panel, lengths) = pyplot.subplots(1, 2, figsize=(10, 4), layout="constrained")
        _plot_lengths(lengths, reports, styles)
        columns = min(len(reports), max(120 // max(len(r.label) + 8 for r in reports), 1))
        legend = figure.legend(
            handles, blanks, loc="outside lower center", ncols=columns, frameon=False
        )
    else:
        legend = panel.legend(handles, blanks, fontsize="small", frameon=False)
    _plot_curves(panel, reports, styles)
    # A legend leaves out labels that start with an underscore, and reads `$` as mathematics.
    for text, report in zip(legend.get_texts(), reports, strict=True):
        text.set(text=report.label, parse_math=False, usetex=False)
    return cast(Figure, panel.figure.figure)


def _plot_curves(axes: Axes, reports: list[Curves], styles: list[dict[str, Any]]) -> None:
    # A report without a win starts with the others, so that it does not stretch the axis to 1.
    first = min((n for r in reports if r.curve for n in r.tally.solved["nodes"]), default=1)
    for report, style in zip(reports, styles, strict=True):
        if report.curve is None:
            continue
        # The line rises from nothing, and goes on to the end of its budget.
        spent = report.curve["nodes"].to_numpy().clip(min=max(first, 1))
        nodes = [spent[0], *spent, max(spent[-1], report.budget or 1)]
        rates, low, high = (
            np.array([0, *values, values[-1]])
            for values in (report.curve[name].to_numpy() for name in ("win_rate", "low", "high"))
        )
        axes.step(nodes, rates, where="post", label=report.label, **style)
        axes.fill_between(nodes, low, high, step="post", color=style["color"], alpha=0.2, lw=0)
    if not axes.lines:
        axes.text(0.5, 0.5, "not counted", ha="center", transform=axes.transAxes)
    axes.set(title="Won within a budget", xlabel="nodes a game", ylabel="share of games")
    _finish(axes)


def _plot_lengths(axes: Axes, reports: list[Curves], styles: list[dict[str, Any]]) -> None:
    for report, style in zip(reports, styles, strict=True):
        moves, counts = report.tally.histogram("moves")
        if len(moves):
            shares = np.array([0, *counts]).cumsum() / counts.sum()
            axes.step([moves[0], *moves], shares, where="post", **style)
    axes.set(title="Won within a length", ylabel="share of wins")
    axes.set(xlabel="moves, autoplayed cards included")
    _finish(axes)


def _finish(axes: Axes) -> None:
    if axes.dataLim.x1 > 10 * axes.dataLim.x0 > 0:
        axes.set_xscale("log")
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    axes.set_ylim(0, 1.02)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)


class Spread(NamedTuple):
    """What is drawn of one method's runs, or of one fixed agent."""

    label: str
    rates: list[float]
    mean: float
    interval: tuple[float, float]


def plot_spreads(rows: list[Spread]) -> Figure:
    figure, axes = pyplot.subplots(figsize=(8, 1.3 + 0.6 * len(rows)), layout="constrained")
    for index, row in enumerate(rows):
        colour = f"C{index}"
        axes.hlines(index, *row.interval, color=colour, linewidth=2)
        axes.plot(row.mean, index, "D", color=colour)
        if len(row.rates) > 1:  # Each run has its own height, so that equal rates all show.
            heights = index + np.linspace(0.15, 0.4, len(row.rates))
            axes.scatter(row.rates, heights, s=20, facecolors="none", edgecolors=colour)
    labels = [textwrap.fill(row.label, 36) for row in rows]
    axes.set_yticks(range(len(rows)), labels, parse_math=False, usetex=False)
    axes.set(ylim=(len(rows) - 0.4, -0.4), xlabel="win rate: mean, 95% interval and each run")
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", alpha=0.3)
    return figure
