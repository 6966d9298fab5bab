"""The methods of `Game` that draw. The engine imports no Python, so they are added from here."""

from os import PathLike
from typing import IO, TYPE_CHECKING

from freecell._core import Game

if TYPE_CHECKING:
    from PIL.Image import Image


def picture(self: Game) -> "Image":
    """The position as a Pillow image, whose size depends only on the rules."""
    from freecell._render.picture import draw

    return draw(self)


def animate(self: Game, file: str | PathLike[str] | IO[bytes]) -> None:
    """Save the game so far as a GIF, to a path that ends in `.gif` or to a binary file.

    It begins as far back as `undo` goes, and has a frame for each move, whose cards are ringed.
    """
    from freecell._render.animation import save

    save(self, file)


def _repr_png_(self: Game) -> bytes | None:
    return picture(self)._repr_png_()


def install() -> None:
    for method in (picture, animate, _repr_png_):
        setattr(Game, method.__name__, method)
