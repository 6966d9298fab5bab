"""`freecell benchmark`."""

from typing import Annotated, Any

import typer

import freecell
from freecell import _core
from freecell._cli import evaluate, options
from freecell._cli.output import print_json

_ROW = "{:<16}{:>7}{:>9}{:>20}{:>7}{:>14}{:>11}"


def benchmark(
    agent: Annotated[
        str, typer.Argument(metavar="AGENT", help="A heuristic or a policy, as for evaluate.")
    ],
    given: options.Run,
    game: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"all, or one of {', '.join(_core.GAMES)}. Repeatable."),
    ] = None,
    json: options.Json = False,
) -> None:
    """Play FreeCell's five suites, or those of each --game, under their protocol."""
    from freecell._cli.agents import load

    suites = dict.fromkeys(suite for name in game or ["freecell"] for suite in _suites_of(name))
    loaded = load(agent, bool(game))
    with evaluate.playing({"": loaded}, given) as taken:
        for index, suite in enumerate(suites):
            report = freecell.benchmark(loaded.player, [suite], **taken[""])[suite]
            found = {"suite": suite} | evaluate.json_of(report) | _effort(report)
            if json:
                print_json(found)
                continue
            if index == 0:
                print(f"{str(report).splitlines()[0]}; freecell {freecell.__version__}")
                columns = ("games", "won", "95% interval", "moves", "nodes a game", "ms a game")
                print(_ROW.format("suite", *columns))
            print(_row(found), flush=True)


def _suites_of(game: str) -> list[str]:
    if game == "all":
        return [*freecell.SUITES, *freecell.GAME_SUITES]
    rules = _core.as_rules(game)
    others = [name for name, suite in freecell.GAME_SUITES.items() if suite["rules"] == rules]
    return others or list(freecell.SUITES)


def _effort(report: "freecell.Report") -> dict[str, Any]:
    """The mean length of a win; and over all games, the positions expanded for each decision."""
    tally = report._tally
    moves, wins = tally.histogram("moves")
    return {
        "mean_moves": float(moves @ wins / wins.sum()) if len(wins) else None,
        "nodes_per_step": tally.nodes and tally.nodes / max(tally.steps, 1),
    }


def _row(found: dict[str, Any]) -> str:
    low, high = found["interval"]
    row = _ROW.format(
        found["suite"],
        f"{found['count']:,}",
        f"{found['win_rate']:.2%}",
        f"{low:.2%} to {high:.2%}",
        "-" if found["mean_moves"] is None else f"{found['mean_moves']:.1f}",
        "not counted" if found["mean_nodes"] is None else f"{found['mean_nodes']:,.1f}",
        "-" if found["seconds"] is None else f"{1000 * found['seconds'] / found['count']:,.2f}",
    )
    return f"{row} (self-reported nodes)" if found["self_reported"] else row
