"""FreeCell for reinforcement learning and search."""

import importlib as _importlib
import typing as _typing

import gymnasium as _gymnasium

from freecell._core import (
    BOARD_FEATURES,
    CARD_FEATURES,
    Game,
    Positions,
    Rules,
    __version__,
    read_solution,
    to_pddl,
    write_solution,
)
from freecell._env import FreeCellEnv
from freecell._errors import BudgetExhausted, IllegalMove, InvalidBoard, ParseError
from freecell._options import MAX_EPISODE_STEPS as _MAX_EPISODE_STEPS
from freecell._solver import Solution, Solutions, hint, solve, solve_many
from freecell._vector_env import FreeCellVectorEnv

if _typing.TYPE_CHECKING:
    from freecell._demonstrations import demonstrations
    from freecell._evaluation import Heuristic, Policy, Report, compare, evaluate
    from freecell._symmetry import suit_symmetries

__all__ = [
    "BOARD_FEATURES",
    "CARD_FEATURES",
    "TEST_SEEDS",
    "BudgetExhausted",
    "FreeCellEnv",
    "FreeCellVectorEnv",
    "Game",
    "Heuristic",
    "IllegalMove",
    "InvalidBoard",
    "ParseError",
    "Policy",
    "Positions",
    "Report",
    "Rules",
    "Solution",
    "Solutions",
    "__version__",
    "compare",
    "demonstrations",
    "evaluate",
    "hint",
    "read_solution",
    "solve",
    "solve_many",
    "suit_symmetries",
    "to_pddl",
    "write_solution",
]

TEST_SEEDS = range(10**9, 10**9 + 100_000)
"""Seeds for reporting results. Train and tune on others."""

_gymnasium.register(
    "FreeCell-v0",
    entry_point="freecell._env:without_step_limit",
    vector_entry_point="freecell:FreeCellVectorEnv",
    max_episode_steps=_MAX_EPISODE_STEPS,
)

_LAZY = {
    **dict.fromkeys(("Heuristic", "Policy", "Report", "compare", "evaluate"), "_evaluation"),
    "demonstrations": "_demonstrations",
    "suit_symmetries": "_symmetry",
}

if not _typing.TYPE_CHECKING:

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module 'freecell' has no attribute {name!r}")
        return getattr(_importlib.import_module(f"freecell.{_LAZY[name]}"), name)

    def __dir__():
        return __all__
