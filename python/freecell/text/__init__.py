"""FreeCell for language models: a text environment, graded puzzles and a verifier."""

from freecell.text._env import FreeCellTextEnv, read_move
from freecell.text._prompts import show
from freecell.text._puzzles import LEVELS, puzzles
from freecell.text._scoring import Score, actions, reward, score

__all__ = [
    "LEVELS",
    "FreeCellTextEnv",
    "Score",
    "actions",
    "puzzles",
    "read_move",
    "reward",
    "score",
    "show",
]
