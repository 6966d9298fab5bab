"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from freecell import _core
from freecell._agents.wiring import wiring_of
from freecell._cli import selection
from freecell._cli.binding import Group
from freecell._cli.selection import Selection, select
from freecell._support.options import Autoplay, Search

Dialect = Literal["standard", "supermove", "fc-solve"]


def deal_number(text: str) -> int:
    """A deal's number, also as PySol and Freecell Solver name Microsoft's deals."""
    try:
        return int(text.lower().removeprefix("ms"))
    except ValueError:
        raise typer.BadParameter(f"{text[:20]!r} is not a deal's number") from None


def _number(text: str, **options: Any) -> Any:
    return typer.Option(metavar="N", help=text, **options)


Seed = Annotated[int | None, _number("The deal that this seed shuffles.")]
Deal = Annotated[
    int | None,
    _number("A Microsoft or FreeCell Pro deal number: 617 or ms617.", parser=deal_number),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, an object a line.")]
MaxNodes = Annotated[int | None, _number("The most positions to expand for a deal.")]
Threads = Annotated[int | None, _number("Threads. By default, all cores.")]
Layout = Annotated[
    selection.Layout | None,
    typer.Option(help="What a board's lines are. By default, as they look."),
]

_GAMES = ", ".join(_core.GAMES)
Game = Annotated[str | None, typer.Option(metavar="NAME", help=f"One of {_GAMES}.")]


def _changes(
    cells: Annotated[int | None, _number("Cells, from 0 to 10; standard is 4.")] = None,
    columns: Annotated[int | None, _number("Columns, from 4 to 10; standard is 8.")] = None,
    ranks: Annotated[int | None, _number("Ranks in a suit, from 1 to 13.")] = None,
    build: Annotated[
        str | None, typer.Option(metavar="alternate|suit", help="What a card may be put on.")
    ] = None,
    empty_column: Annotated[
        str | None, typer.Option(metavar="any|kings", help="What may start an empty column.")
    ] = None,
    supermoves: Annotated[
        str | None,
        typer.Option(metavar="capacity|off|unlimited", help="How many cards may move at once."),
    ] = None,
    filled_cells: Annotated[int | None, _number("Cells that the deal fills.")] = None,
) -> dict[str, Any]:
    return given(**locals())


_Changes = Annotated[dict[str, Any], Group(_changes)]


def _rules(*, game: Game = None, changes: _Changes) -> _core.Rules:
    return _core.Rules(**_core.as_rules(game)._arguments() | changes)


def _names_game(*, game: Game = None, changes: _Changes) -> bool:
    return game is not None or not changes.keys().isdisjoint(wiring_of(None))


def _mix(
    *,
    game: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help=f"One of {_GAMES}. Repeat it to mix.")
    ] = None,
    changes: _Changes,
) -> list[_core.Rules] | None:
    games = [_rules(game=name, changes=changes) for name in game or ()]
    return games or ([_rules(changes=changes)] if changes else None)


Rules = Annotated[_core.Rules, Group(_rules)]
NamesGame = Annotated[bool, Group(_names_game)]
Mix = Annotated[list[_core.Rules] | None, Group(_mix)]


def _deals(
    *,
    boards: Annotated[
        list[str] | None,
        typer.Argument(metavar="BOARD", help="Board files, or - for standard input."),
    ] = None,
    seed: Seed = None,
    deal: Deal = None,
    seeds: Annotated[
        str | None, typer.Option(metavar="RANGE", help="Many seeds: 0-999, 1,5,10-20 or test.")
    ] = None,
    deals: Annotated[
        str | None, typer.Option(metavar="RANGE", help="Many deals, such as 1-32000.")
    ] = None,
    layout: Layout = None,
    rules: Rules,
) -> Selection | None:
    return select(rules, boards, seed, deal, seeds, deals, layout)


Deals = Annotated[Selection | None, Group(_deals)]


def _run(
    search: Annotated[
        Search | None,
        typer.Option(
            help="By default a heuristic is used in best-first search, and a policy just plays."
        ),
    ] = None,
    max_nodes: MaxNodes = None,
    beam_width: Annotated[int | None, _number("The positions in a beam.")] = None,
    rng_seed: Annotated[int | None, _number("Seeds a policy's draws.")] = None,
    record: Annotated[
        bool, typer.Option("--record", help="Keep each game's actions in --out.")
    ] = False,
    repeats: Annotated[int | None, _number("Play each deal this often.")] = None,
    threads: Threads = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Keep the results here. The same command resumes."),
    ] = None,
    name: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="The agent's name in reports and in --out."),
    ] = None,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler."),
    ] = None,
) -> dict[str, Any]:
    return given(**locals() | {"record": record or None, "name": name or None})


def _protocol(
    autoplay: Annotated[
        Autoplay | None, typer.Option(help="What goes home by itself. By default, safe.")
    ] = None,
    max_steps: Annotated[
        int | None, _number("The most decisions of a policy or greedy play.")
    ] = None,
) -> dict[str, Any]:
    return given(autoplay=autoplay, max_steps=max_steps)


# The options of `evaluate` that are set: those that a benchmark leaves free, and those it fixes.
Run = Annotated[dict[str, Any], Group(_run)]
Protocol = Annotated[dict[str, Any], Group(_protocol)]


def given(**options: object) -> dict[str, Any]:
    """The options that are set. The others keep the library's defaults."""
    return {name: value for name, value in options.items() if value is not None}
