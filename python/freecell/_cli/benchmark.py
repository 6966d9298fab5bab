"""`freecell benchmark`."""

from typing import Annotated, Any

import typer

import freecell
from freecell import _core
from freecell._cli import evaluate, options
from freecell._cli.output import print_json

_ROW = "{}{:>7}{:>9}{:>20}{:>7}{:>14}"


def benchmark(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="A heuristic or a policy, as for evaluate.")
    ],
    given: options.Run,
    game: options.Game = None,
    json: options.Json = False,
) -> None:
    """Play the five suites, or that of --game, with safe autoplay and 300 steps."""
    from freecell._cli.agents import load

    suites = freecell.SUITES
    if game is not None and (rules := _core.as_rules(game)) != freecell.Rules():
        suites = {name: one for name, one in freecell.GAME_SUITES.items() if one["rules"] == rules}
    player = load(agent, game is not None)
    width = max(12, *(len(name) + 1 for name in suites))
    runs = {name: (player, suite) for name, suite in suites.items()}
    for index, (name, report) in enumerate(evaluate.play(runs, given)):
        found = {"suite": name} | evaluate.json_of(report) | _effort(report)
        if json:
            print_json(found)
            continue
        if index == 0:
            heading = str(report).partition("\n")[0]
            print(f"{heading}; freecell {freecell.__version__}")
            print(
                _ROW.format(
                    "suite".ljust(width), "games", "won", "95% interval", "moves", "nodes a step"
                )
            )
        print(_row(found, width), flush=True)


def _effort(report: "freecell.Report") -> dict[str, Any]:
    """The mean length of a win; and over all games, the positions expanded for each decision."""
    from freecell._evaluation.tables import solved_rows

    table = report.table
    moves, nodes, steps = (table[name].to_numpy() for name in ("moves", "nodes", "steps"))
    won = solved_rows(table)
    return {
        "mean_moves": float(moves[won].mean()) if won.any() else None,
        "nodes_per_step": float(nodes.sum() / max(steps.sum(), 1)),
    }


def _row(found: dict[str, Any], width: int) -> str:
    low, high = found["interval"]
    return _ROW.format(
        found["suite"].ljust(width),
        f"{found['count']:,}",
        f"{found['win_rate']:.2%}",
        f"{low:.2%} to {high:.2%}",
        "-" if found["mean_moves"] is None else f"{found['mean_moves']:.1f}",
        f"{found['nodes_per_step']:,.1f}",
    )
