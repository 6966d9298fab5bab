"""The options that the environments share: their types, checks and render modes."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from freecell._core import Game
from freecell._errors import WrongType

ObservationKind = Literal["features", "cards", "grid"]
Autoplay = Literal["safe", "off", "all"]
Reward = Literal["progress", "win"]
OnIllegal = Literal["noop", "raise", "terminate"]
Integers = Iterable[SupportsIndex]
Boards = Iterable[str | bytes]
Frame = str | NDArray[np.uint8] | None

NUM_ACTIONS = 260
MAX_EPISODE_STEPS = 300
RENDER_MODES = ["ansi", "rgb_array", "human"]
DEAL_OPTIONS = ("seed", "deal", "board")


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise WrongType(f"{name} must be True or False, not {type(value).__name__}")
    return bool(value)


def check_render_mode(render_mode: str | None) -> str | None:
    if render_mode is not None and render_mode not in RENDER_MODES:
        raise ValueError(f"render_mode must be None or one of {RENDER_MODES}, not {render_mode!r}")
    return render_mode


def check_reset_options(options: object, known: tuple[str, ...]) -> dict[str, Any]:
    """The options that are given, as a new dict."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise WrongType(f"options must be a dict, not {type(options).__name__}")
    for key in options:
        if key not in known:
            raise ValueError(f"unknown reset option {key!r}; the options are {', '.join(known)}")
    given = {key: value for key, value in options.items() if value is not None}
    if sum(key in given for key in DEAL_OPTIONS) > 1:
        raise ValueError("give only one of seed, deal and board")
    return given


def render(game: Game, mode: str | None) -> Frame:
    if mode == "rgb_array":
        from freecell._picture import draw

        return np.array(draw(game))
    if mode is None:
        return None
    from freecell._text import show, table

    if mode == "ansi":
        return table(game)
    show(game)
    return None
