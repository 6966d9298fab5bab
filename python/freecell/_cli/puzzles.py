"""`freecell puzzles`."""

from typing import Annotated, Literal

import typer

from freecell._cli.output import print_json


def puzzles(
    split: Annotated[
        Literal["test", "train"],
        typer.Option(help="The fixed test puzzles, or others to train on."),
    ],
    level: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="A level from 1 to 10; may be repeated. By default, all."),
    ] = None,
    count: Annotated[int, typer.Option(metavar="N", help="Puzzles of each level.")] = 200,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="Chooses the training puzzles.")
    ] = None,
) -> None:
    """Print puzzles for language models, as JSON Lines."""
    from freecell.text._puzzles import LEVELS, generate

    # Every level is checked before the first line is printed.
    for stream in [generate(each, count, split, seed) for each in level or LEVELS]:
        for puzzle in stream:
            print_json(puzzle)
