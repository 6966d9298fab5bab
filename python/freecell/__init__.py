"""FreeCell for reinforcement learning and search."""

import importlib as _importlib
import types as _types
import typing as _typing

import gymnasium as _gymnasium

from freecell import _old_modules
from freecell._support import startup as _startup  # noqa: F401

# isort: split
from freecell._core import (
    BOARD_FEATURES,
    CARD_FEATURES,
    REACH_FEATURES,
    Game,
    Positions,
    Rules,
    __version__,
    feature_scales,
    read_solution,
    to_pddl,
    write_solution,
)
from freecell._core import GAMES as _GAMES
from freecell._data.ground_truth import fewest_cells, winning_actions
from freecell._data.solver import Solution, Solutions, hint, solve, solve_many
from freecell._envs.single import FreeCellEnv, env_without_step_limit
from freecell._envs.vector import FreeCellVectorEnv, vector_env_with_step_limit
from freecell._render import game_methods as _game_methods
from freecell._support.errors import (
    BudgetExhausted,
    IllegalMove,
    InvalidBoard,
    ParseError,
    ResetNeeded,
    WrongType,
)
from freecell._support.options import MAX_EPISODE_STEPS as _MAX_EPISODE_STEPS

if _typing.TYPE_CHECKING:
    from freecell._agents import Heuristic, Policy, train_value
    from freecell._data.demonstrations import Demonstrations, demonstrations
    from freecell._data.suites import GAME_SUITES, SUITES
    from freecell._data.symmetry import SuitSymmetry, suit_symmetries
    from freecell._evaluation import Comparison, Report, Runs, Transitions, compare, evaluate
    from freecell._evaluation.benchmarks import benchmark, table

__all__ = [
    "BOARD_FEATURES",
    "CARD_FEATURES",
    "GAMES",
    "GAME_SUITES",
    "REACH_FEATURES",
    "SUITES",
    "TEST_SEEDS",
    "BudgetExhausted",
    "Comparison",
    "Demonstrations",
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
    "ResetNeeded",
    "Rules",
    "Runs",
    "Solution",
    "Solutions",
    "SuitSymmetry",
    "Transitions",
    "WrongType",
    "__version__",
    "benchmark",
    "compare",
    "demonstrations",
    "env_without_step_limit",
    "evaluate",
    "feature_scales",
    "fewest_cells",
    "hint",
    "read_solution",
    "solve",
    "solve_many",
    "suit_symmetries",
    "table",
    "to_pddl",
    "train_value",
    "vector_env_with_step_limit",
    "winning_actions",
    "write_solution",
]

GAMES = _types.MappingProxyType(dict(_GAMES))
"""The rules of each named game. A name is taken wherever `rules=` is."""

TEST_SEEDS = range(10**9, 10**9 + 100_000)
"""Seeds for reporting results. Train and tune on others."""

_old_modules.install()
_game_methods.install()
for _id, _options in {"FreeCell-v0": {}, "FreeCell-v1": {"mask_repeats": True}}.items():
    _gymnasium.register(
        _id,
        entry_point="freecell:env_without_step_limit",
        vector_entry_point="freecell:vector_env_with_step_limit",
        max_episode_steps=_MAX_EPISODE_STEPS,
        kwargs=_options,
    )
_gymnasium.register(
    "FreeCellText-v0",
    entry_point="freecell.text:FreeCellTextEnv",
    max_episode_steps=_MAX_EPISODE_STEPS,
)

_LAZY = {
    **dict.fromkeys(("Heuristic", "Policy", "train_value"), "_agents"),
    **dict.fromkeys(("Comparison", "Report", "Runs", "Transitions"), "_evaluation"),
    **dict.fromkeys(("compare", "evaluate"), "_evaluation"),
    **dict.fromkeys(("benchmark", "table"), "_evaluation.benchmarks"),
    **dict.fromkeys(("Demonstrations", "demonstrations"), "_data.demonstrations"),
    **dict.fromkeys(("GAME_SUITES", "SUITES"), "_data.suites"),
    **dict.fromkeys(("SuitSymmetry", "suit_symmetries"), "_data.symmetry"),
}

if not _typing.TYPE_CHECKING:

    def __getattr__(name):
        if name not in _LAZY:
            raise AttributeError(f"module 'freecell' has no attribute {name!r}")
        return getattr(_importlib.import_module(f"freecell.{_LAZY[name]}"), name)

    def __dir__():
        return __all__
