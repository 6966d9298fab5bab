"""The environments' render modes."""

import numpy as np
from numpy.typing import NDArray

from freecell._core import Game

Frame = str | NDArray[np.uint8] | None

RENDER_MODES: list[str] = ["ansi", "rgb_array", "human"]


def check_render_mode(render_mode: str | None) -> str | None:
    if render_mode is not None and render_mode not in RENDER_MODES:
        raise ValueError(f"render_mode must be None or one of {RENDER_MODES}, not {render_mode!r}")
    return render_mode


def render(game: Game, mode: str | None) -> Frame:
    if mode == "rgb_array":
        from freecell._render.picture import draw

        return np.array(draw(game))
    if mode is None:
        return None
    from freecell._render.text import show, table

    if mode == "ansi":
        return table(game)
    show(game)
    return None
