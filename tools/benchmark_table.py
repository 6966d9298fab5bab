"""Play the built-in agents, print the tables of docs/suites.md, and draw its figure."""

import argparse
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from tabulate import tabulate

import freecell as fc
from freecell._cli.table import formatted

FIGURE = Path(__file__).parent.parent / "docs/images/search.png"
HARD_SUITES = ["tight", "two-cells", "one-cell"]
HEURISTICS = ["admissible", "heineman", "tips", "tuned", "learned"]
# The strongest come first, as their curves do.
SEARCHES = [
    ("learned", "diverse"),
    ("baseline", "diverse"),
    ("learned", "best-first"),
    ("tuned", "diverse"),
    ("baseline", "best-first"),
    ("tuned", "best-first"),
    ("baseline", "levin"),
    ("tips", "best-first"),
    ("heineman", "best-first"),
    ("admissible", "best-first"),
]
Benchmarks = dict[str, dict[str, fc.Report]]


def play(name: str, search: str | None, out: Path, **options: Any) -> dict[str, fc.Report]:
    agent = fc.Heuristic(name) if name in HEURISTICS else fc.Policy(name)
    return fc.benchmark(agent, out=out / f"{name}-{search}", search=search, threads=1, **options)


def search_table(benchmarks: Benchmarks) -> str:
    """The percent won of each suite, and the mean time of a game over all of them."""
    rows = []
    for label, reports in benchmarks.items():
        seconds = sum(report.seconds or 0 for report in reports.values())
        milliseconds = 1000 * seconds / sum(map(len, reports.values()))
        rows.append([label, *(100 * report.win_rate for report in reports.values()), milliseconds])
    return str(tabulate(rows, ["agent", *HARD_SUITES, "ms a game"], "pipe", floatfmt=".1f"))


def draw(benchmarks: Benchmarks) -> None:
    figure, panels = plt.subplots(1, 3, figsize=(11, 4.6), sharey=True, layout="constrained")
    for suite, panel in zip(HARD_SUITES, panels, strict=True):
        first, *others = (reports[suite] for reports in benchmarks.values())
        first.plot(*others, axes=panel)
        panel.get_legend().remove()
        panel.set(title=suite, xlim=(30, 1000))
        panel.set_xticks([30, 100, 300, 1000])
        panel.label_outer()
    lines, labels = panels[0].get_legend_handles_labels()
    figure.legend(lines, labels, loc="outside lower center", ncols=6, frameon=False)
    figure.savefig(FIGURE, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/built-in"), help="keeps the runs")
    out = parser.parse_args().out
    plain = {
        name: play(name, "greedy" if name in HEURISTICS else None, out)
        for name in ["random", *HEURISTICS, "baseline"]
    }
    print(formatted(fc.table(plain), "markdown"), end="\n\n")
    searched = {
        f"{name}, {search}": play(name, search, out, suites=HARD_SUITES, max_nodes=1000)
        for name, search in SEARCHES
    }
    print(search_table(searched))
    draw(searched | {"random": plain["random"]})


if __name__ == "__main__":
    main()
