"""The verifier: plays the solution in a reply, and scores the position that it reaches."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from freecell._core import Game
from freecell._support.errors import WrongType
from freecell.text._playing import try_move
from freecell.text._replies import Unreadable, read_moves

# Short of a win, a reply earns this much times the share of the table's cards that it sends home.
_PARTIAL_CREDIT = 0.5


class Score(NamedTuple):
    """How a reply to a puzzle did.

    Attributes:
        reward: 1 for a win. Otherwise half the share of the puzzle's cards that went home.
        won: Whether the moves won.
        legal_moves: The moves played, which end at a win or before the first illegal one.
        cards_home: The cards on the foundations after them.
        message: The outcome in words, which can be shown to the model.
        unreadable: Whether the reply gave no answer, so that no move was tried.
    """

    reward: float
    won: bool
    legal_moves: int
    cards_home: int
    message: str
    unreadable: bool = False


Score.__module__ = "freecell.text"


def score(puzzle: Mapping[str, Any], reply: object) -> Score:
    """Play the moves after a reply's last `Solution:`, from the puzzle's `seed` and `rules`."""
    return _check(puzzle, reply)[0]


def actions(puzzle: Mapping[str, Any], reply: object) -> list[int]:
    """The actions of the moves that `score` plays, for `Report.from_actions`."""
    return _check(puzzle, reply)[1]


def reward(completions: Sequence[object], **columns: Any) -> list[float | None]:
    """The reward of each completion, as TRL asks for it, from the columns `seed` and `rules`.

    A row in which both are `None` belongs to another task. It gets `None`, which TRL skips.
    """
    for name in ("seed", "rules"):
        if name not in columns or len(columns[name]) != len(completions):
            raise ValueError(f"reward needs the puzzles' column {name!r}, one for each completion")
    rows = zip(columns["seed"], columns["rules"], completions, strict=True)
    return [
        None
        if seed is None and rules is None
        else score({"seed": seed, "rules": rules}, reply).reward
        for seed, rules, reply in rows
    ]


def _check(puzzle: Mapping[str, Any], reply: object) -> tuple[Score, list[int]]:
    if not isinstance(puzzle, Mapping):
        raise WrongType(f"puzzle must be a dict from puzzles(), not {type(puzzle).__name__}")
    for name in ("seed", "rules"):
        if puzzle.get(name) is None:
            raise ValueError(f"the puzzle has no {name!r}")
    game = Game(seed=puzzle["seed"], rules=puzzle["rules"], autoplay="safe")
    deck, dealt_home = 4 * game.rules.ranks, sum(game.foundations)
    if game.won:
        raise ValueError(f"seed {game.seed} is no puzzle under these rules: autoplay wins it")

    try:
        moves = read_moves(reply, "Solution")
    except Unreadable as why:
        return Score(0.0, False, 0, dealt_home, f"The solution cannot be read. {why}", True), []
    taken: list[int] = []
    played, message = 0, "The moves are legal, but do not win."
    for move in moves:
        if reason := try_move(game, move, taken):
            message = f"Move {played + 1} ({move}) is not legal: {reason}."
            break
        played += 1
        if game.won:
            return Score(1.0, True, played, deck, "The moves win."), taken
    home = sum(game.foundations)
    credit = _PARTIAL_CREDIT * (home - dealt_home) / (deck - dealt_home)
    return Score(credit, False, played, home, message), taken
