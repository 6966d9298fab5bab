"""`freecell verify`."""

import re
import sys
from typing import Annotated, Any

import typer

import freecell
from freecell import Game, IllegalMove, ParseError, Rules
from freecell._cli import options
from freecell._cli.output import ExitCode, print_json
from freecell._cli.selection import Start, file_name, read_file, select
from freecell._core import decode, read_solution, written_moves

# A few seconds, so that a rare hard position does not hold up the answer about the text.
_MAX_NODES = 2_000_000
# The line that `solve` writes above a solution.
_HEADING = re.compile(r"#\s?(deal|seed)\s([0-9]{1,30})(?::|[ \t\r]*$)", re.MULTILINE)
_CHANCES = {
    "thrown": "move {move_number} ({move}) threw the game away",
    "lost-deal": "it could not be won from the start",
    "still-winnable": "it can still be won",
    "unknown": "the solver needs more than --max-nodes {max_nodes} to judge it",
}


def verify(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE",
            help="A solution, after its board if nothing else names one; - is standard input.",
        ),
    ],
    seed: options.Seed = None,
    deal: options.Deal = None,
    *,
    layout: options.Layout = None,
    rules: options.Rules,
    dialect: Annotated[
        options.Dialect | None, typer.Option(help="By default, the first in which it wins.")
    ] = None,
    max_nodes: Annotated[
        int, typer.Option(metavar="N", min=1, help="The solver's budget for each position.")
    ] = _MAX_NODES,
    json: options.Json = False,
) -> ExitCode:
    """Replay a solution, and name its first illegal move, or the move that lost the game."""
    *boards, path = files
    if len(boards) > 1:
        raise ValueError(f"give a solution and at most one board, not {len(files)} files")
    if files == ["-", "-"]:
        raise ValueError("standard input can be read only once")
    chosen = select(rules, boards, seed, deal, layout=layout)
    text = read_file(path)
    start = _start(chosen.only() if chosen else None, text, file_name(path), rules)
    try:
        result = _replay(start.game, text, dialect, max_nodes)
    except ParseError as error:
        raise ValueError(f"{file_name(path)}: {error}") from None
    except IllegalMove as error:
        result = {"status": "illegal", "message": str(error)}
    if json:
        print_json(start.record | result)
    else:
        print(f"{start}: {result['message']}")
    return ExitCode.DONE if result["status"] == "won" else ExitCode.NO_WIN


def _start(given: Start | None, text: bytes, name: str, rules: Rules) -> Start:
    """The deal that was given, or else the one that heads the solution."""
    headings = _HEADING.findall(decode(text))
    if given is not None:
        if given.kind != "board" and headings and headings[0] != (given.kind, str(given.value)):
            print(f"Note: {name} says that it solves", *headings[0], file=sys.stderr)
        return given
    if len(set(headings)) > 1:
        raise ValueError(f"{name} names {len(set(headings)):,} deals: verify one at a time")
    if not headings:
        raise ValueError(
            f'give --deal, --seed or a board file, or start {name} with a line such as "# deal 617"'
        )
    kind, number = headings[0]
    return Start.numbered(kind, int(number), rules)


def _replay(
    start: Game, text: bytes, dialect: options.Dialect | None, max_nodes: int
) -> dict[str, Any]:
    actions = read_solution(start, text, dialect).tolist()
    name, written = written_moves(start, text, dialect)
    game = start.copy()
    for action in actions:
        game.play(action)
    home, deck = sum(game.foundations), 4 * game.rules.ranks
    outcome = "won" if game.won else f"legal but unfinished, with {home} of {deck} cards home"
    result: dict[str, Any] = {
        "status": "won" if game.won else "unfinished",
        "message": f"{outcome} after {game.moves} moves, read in the {name} dialect",
        "dialect": name,
        "moves": game.moves,
        "cards_home": home,
        "actions": actions,
    }
    if not game.won:
        report = freecell.Report.from_actions([actions], boards=start, autoplay="off")
        (found,) = report.mistakes(max_nodes=max_nodes).to_pylist()
        result |= {key: found[key] for key in ("verdict", "step")}
        result["move_number"] = result["move"] = None
        if found["step"] is not None:
            number = sum(before <= found["step"] for _, before in written)
            result["move_number"], result["move"] = number, written[number - 1][0]
        result["message"] += "; " + _CHANCES[found["verdict"]].format(**result, max_nodes=max_nodes)
    return result
