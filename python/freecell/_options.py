"""What the single and the vector environment share: options, spaces, rendering and pickling."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, Literal, SupportsIndex, TypeVar

import numpy as np
from gymnasium import Space, spaces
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


def check_version(name: str, found: int, known: int) -> None:
    if found != known:
        raise ValueError(
            f"the stored {name} has format version {found}, but this release reads version "
            f"{known}; upgrade freecell"
        )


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


def observation_space(
    kind: ObservationKind, shape: tuple[int, int], with_mask: bool, rows: int | None = None
) -> Space[Any]:
    """The space of one observation, or of `rows` of them."""
    board: spaces.Box[Any]
    if kind == "features":
        board = spaces.Box(0, 1, shape, np.float32)
    else:
        high = np.full(shape, (21, 52) if kind == "cards" else 53, np.uint8)
        board = spaces.Box(0, high, shape, np.uint8)
    if not with_mask:
        return _batched(board, rows)
    mask = spaces.Box(0, 1, (NUM_ACTIONS,), np.int8)
    return spaces.Dict({"observation": _batched(board, rows), "action_mask": _batched(mask, rows)})


def _batched(box: spaces.Box, rows: int | None) -> spaces.Box:
    """Like Gymnasium's `batch_space`, whose bounds would take more memory than the observations."""
    if rows is not None:
        box._shape = (rows, *box.shape)
        for bound in ("low", "high", "bounded_below", "bounded_above"):
            setattr(box, bound, np.broadcast_to(getattr(box, bound), box.shape))
    return box


_Env = TypeVar("_Env", bound="Picklable")


class Picklable:
    """Pickles an environment as plain values, which other releases of NumPy and Gymnasium read.

    Spaces and buffers are left out, and `_rebuild` makes them again.
    """

    _STATE_VERSION = 1
    _REBUILT: tuple[str, ...] = ()
    _GENERATORS = ("", "action_space", "single_action_space")

    def _rebuild(self) -> None:
        raise NotImplementedError

    def _generator_owners(self) -> dict[str, Any]:
        return {name: vars(self).get(name) if name else self for name in self._GENERATORS}

    def __getstate__(self) -> dict[str, Any]:
        left_out = (*self._REBUILT, "_np_random")
        return {
            "version": self._STATE_VERSION,
            "attributes": {key: value for key, value in vars(self).items() if key not in left_out},
            "generators": {
                name: owner.np_random.bit_generator.state
                for name, owner in self._generator_owners().items()
                if getattr(owner, "_np_random", None) is not None
            },
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version("environment", state["version"], self._STATE_VERSION)
        vars(self).update(state["attributes"])
        self._rebuild()
        owners = self._generator_owners()
        for name, stored in state["generators"].items():
            bits = getattr(np.random, stored["bit_generator"])()
            bits.state = stored
            owners[name]._np_random = np.random.Generator(bits)

    def __copy__(self: _Env) -> _Env:
        # A shallow copy would share the native state, and step with the original.
        return copy.deepcopy(self)
