"""FreeCell for reinforcement learning and search."""

import gymnasium as _gymnasium

from freecell._core import CARD_FEATURES, Game, Rules, __version__
from freecell._env import FreeCellEnv
from freecell._errors import IllegalMove, InvalidBoard, ParseError
from freecell._options import MAX_EPISODE_STEPS as _MAX_EPISODE_STEPS
from freecell._vector_env import FreeCellVectorEnv

__all__ = [
    "CARD_FEATURES",
    "TEST_SEEDS",
    "FreeCellEnv",
    "FreeCellVectorEnv",
    "Game",
    "IllegalMove",
    "InvalidBoard",
    "ParseError",
    "Rules",
    "__version__",
]

TEST_SEEDS = range(10**9, 10**9 + 100_000)
"""Seeds for reporting results. Train and tune on others."""

_gymnasium.register(
    "FreeCell-v0",
    entry_point="freecell._env:without_step_limit",
    vector_entry_point="freecell:FreeCellVectorEnv",
    max_episode_steps=_MAX_EPISODE_STEPS,
)
