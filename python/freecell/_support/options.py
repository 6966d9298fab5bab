"""The options that many calls share: their types and defaults."""

import math
import numbers
import operator
from collections.abc import Iterable, Mapping
from typing import Literal, SupportsIndex

import numpy as np

from freecell._core import Game, Positions, Rules
from freecell._support.errors import WrongType

ObservationKind = Literal["features", "counts", "reach", "cards", "grid"]
Autoplay = Literal["safe", "off", "all"]
Search = Literal["best-first", "greedy", "diverse", "levin", "beam", "a-star"]
Reward = Literal["progress", "win"]
OnIllegal = Literal["noop", "raise", "terminate"]
Integers = Iterable[SupportsIndex]
Boards = Positions | Game | Iterable[Game | str | bytes]
RulesLike = Rules | str | Mapping[str, SupportsIndex | str]

NUM_ACTIONS = 260
MAX_EPISODE_STEPS = 300


def check_flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise WrongType(f"{name} must be True or False, not {type(value).__name__}")
    return bool(value)


def check_not_negative(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise WrongType(f"{name} must be a number, not {type(value).__name__}")
    if not 0 <= float(value) < math.inf:
        raise ValueError(f"{name} must be finite and at least 0, not {value}")
    return float(value)


def check_integer(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, bool | np.bool_) or not isinstance(value, SupportsIndex):
        raise WrongType(f"{name} must be an integer, not {type(value).__name__}")
    if not least <= (number := operator.index(value)) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number
