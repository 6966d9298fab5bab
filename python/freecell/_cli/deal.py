"""`freecell deal`."""

import io
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from freecell import Game
from freecell._cli import options
from freecell._cli.output import print_json
from freecell._cli.selection import Selection, Start
from freecell._render.cards import SUITS, card_name
from freecell._support.files import check_writable, write_whole


def deal(
    chosen: options.Deals,
    rules: options.Rules,
    json: options.Json = False,
    rows: Annotated[bool, typer.Option("--rows", help="Print rows, as on a screen.")] = False,
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a picture, such as deal.png.")
    ] = None,
) -> None:
    """Print a board, or save its picture. Without a deal, draw a random one."""
    if json + rows + (picture is not None) > 1:
        raise ValueError("give only one of --json, --rows and --picture")
    if chosen is None:
        drawn = Start.random(rules)
        chosen = Selection("seed", rules, boards=[drawn])
        if not json:
            # Freecell Solver reads no comments, so the seed cannot go with the board.
            print(f"# {drawn}", file=sys.stderr)
    if picture is not None and chosen.count > 1:
        raise ValueError(f"--picture takes one deal, not {chosen.count:,}")

    for start in chosen:
        if picture is not None:
            _save_picture(start.game, picture)
        elif json:
            print_json(start.record | _record(start.game))
        elif chosen.count > 1:
            print(f"# {start}\n{_text(start.game, rows)}")
        else:
            print(_text(start.game, rows), end="")


def _text(game: Game, rows: bool) -> str:
    if not rows:
        return str(game)
    from freecell._render.text import table

    return table(game)


def _record(game: Game) -> dict[str, Any]:
    return {
        "rules": game.rules._arguments(),
        "columns": [[card_name(card) for card in column] for column in game.columns],
        "cells": [None if card is None else card_name(card) for card in game.cells],
        "foundations": dict(zip(SUITS, game.foundations, strict=True)),
    }


def _save_picture(game: Game, path: Path) -> None:
    from PIL import Image

    from freecell._render.picture import draw

    if (kind := Image.registered_extensions().get(path.suffix.lower())) not in Image.SAVE:
        raise ValueError(f"{path}: give the picture an extension such as .png, .jpg or .pdf")
    draw(game).save(file := io.BytesIO(), kind)
    write_whole(check_writable("--picture", path), file.getvalue())
