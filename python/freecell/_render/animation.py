"""A game so far, as a GIF."""

import io
from functools import cache
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import IO

from PIL import Image

from freecell._core import Game
from freecell._render.cards import arrivals, piles
from freecell._render.picture import draw
from freecell._support.errors import IllegalMove
from freecell._support.files import check_writable, write_whole

# How long each frame stays, in milliseconds.
_FIRST, _AFTER_MOVE, _AFTER_HOME, _LAST = 1500, 600, 200, 2500
_COLOURS = 64


def check_name(path: str | PathLike[str]) -> None:
    if Path(path).suffix.lower() != ".gif":
        raise ValueError(f"{path}: an animation is a GIF, so its name must end in .gif")


def save(game: Game, file: str | PathLike[str] | IO[bytes]) -> None:
    if isinstance(file, str | PathLike):
        check_name(file)
        write_whole(check_writable("file", file), _gif(game))
    else:
        file.write(_gif(game))


def _gif(game: Game) -> bytes:
    shown = positions(game)
    pauses = [_FIRST] + [
        _AFTER_MOVE if before.foundations == after.foundations else _AFTER_HOME
        for before, after in pairwise(shown)
    ]
    moved = [{}, *(dict(arrivals(*pair)) for pair in pairwise(map(piles, shown)))]
    # With one palette and no dithering, each frame stores only what moved.
    frames = (
        each.quantize(palette=_palette(), dither=Image.Dither.NONE)
        for each in map(draw, shown, moved)
    )
    file = io.BytesIO()
    next(frames).save(
        file, "GIF", save_all=True, append_images=frames, duration=[*pauses[:-1], _LAST], loop=0
    )
    return file.getvalue()


def positions(game: Game) -> list[Game]:
    """The game before its first move and after each, with cards going home one at a time."""
    game, backwards = game.copy(), []
    while True:
        after, moves = Game(board=game), game.moves
        backwards.append(after)
        try:
            game.undo()
        except IllegalMove:
            return backwards[::-1]
        if moves - game.moves > 1:
            backwards += reversed(_between(game, after))


def _between(before: Game, after: Game) -> list[Game]:
    """The positions inside one undo step, which is a move and the cards that then went home.

    There are none if the move went to another slot than an action would choose.
    """
    home = {
        4 * rank + suit for suit, count in enumerate(after.foundations) for rank in range(count)
    }
    for first in before.legal_actions().tolist():
        game, action = Game(board=before), first
        passed: list[Game] = []
        while action is not None:
            game.play(action)
            if game == after:
                return passed
            passed.append(Game(board=game))
            # A card's number is also the action that sends it home.
            action = min(home.intersection(game.legal_actions().tolist()), default=None)
    return []


@cache
def _palette() -> Image.Image:
    """A fresh deal with some rings shows every colour that any frame has."""
    return draw(Game(seed=0), range(8)).quantize(_COLOURS, Image.Quantize.MAXCOVERAGE)
