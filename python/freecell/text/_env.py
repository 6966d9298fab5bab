"""The Gymnasium environment whose observations are prompts and whose actions are replies."""

import operator
import string
from typing import Any, SupportsIndex

import gymnasium

from freecell._core import Game
from freecell._envs.single import FreeCellEnv
from freecell._render import frames
from freecell._render.cards import card_name
from freecell._support.errors import ResetNeeded
from freecell._support.options import Boards, Integers, RulesLike, check_flag, check_integer
from freecell._support.pickling import PicklableEnv
from freecell.text import _prompts
from freecell.text._playing import try_move
from freecell.text._replies import Unreadable, read_moves
from freecell.text._spaces import Prompts

_LONGEST_PROMPT = 2**15
_LONGEST_SAMPLED_REPLY = 2**12


def read_move(reply: object) -> str | None:
    """The move that the environment reads in a reply, such as `"3a"`, or `None` for no answer."""
    try:
        return read_moves(reply, "Move")[0]
    except Unreadable:
        return None


class FreeCellTextEnv(PicklableEnv, gymnasium.Env[str, Any]):
    """FreeCell as a conversation, under safe autoplay. `gymnasium.make` adds a step limit.

    `info` has `legal_moves` and the `move` that was played, both as written moves, the episode's
    `actions` so far, `is_success`, and `illegal`, which is also true of a reply that is
    `unreadable`. On reset it has the `seed`, `deal` or `board_index` too.

    Args:
        rules: A `Rules`, a mapping of its fields or a game's name; by default standard FreeCell.
        list_moves: Whether prompts list the legal moves.
        max_illegal: The illegal or unreadable replies in a row that end an episode.
        seeds, deals, boards: A pool to draw deals from, uniformly and with replacement.
        render_mode: `None`, `"ansi"`, `"rgb_array"` or `"human"`.
    """

    __module__ = "freecell.text"
    metadata = FreeCellEnv.metadata
    _ENGINE = ("_game", Game)
    _REBUILT = ("action_space", "observation_space")

    def __init__(
        self,
        *,
        rules: RulesLike | None = None,
        list_moves: bool = True,
        max_illegal: SupportsIndex = 3,
        seeds: Integers | None = None,
        deals: Integers | None = None,
        boards: Boards | None = None,
        render_mode: str | None = None,
    ) -> None:
        # It only deals. Its steps would take the first free cell, and not the one that is named.
        self._dealer = FreeCellEnv(rules=rules, seeds=seeds, deals=deals, boards=boards)
        self._list_moves = check_flag("list_moves", list_moves)
        self._max_illegal = check_integer("max_illegal", max_illegal, 1, 2**63 - 1)
        self.render_mode = frames.check_render_mode(render_mode)
        self._game: Game | None = None
        self._actions: list[int] = []
        self._illegal_in_a_row = 0
        self._ended = False
        self._rebuild()

    def _rebuild(self) -> None:
        self.observation_space = Prompts(_LONGEST_PROMPT, charset=string.printable)
        self.action_space = gymnasium.spaces.Text(
            _LONGEST_SAMPLED_REPLY, min_length=0, charset=string.printable
        )

    def reset(
        self, *, seed: SupportsIndex | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Start an episode on the deal that `FreeCellEnv.reset` would, and teach the rules."""
        _, dealt = self._dealer.reset(seed=seed, options=options)
        super().reset(seed=None if seed is None else operator.index(seed))
        game = self._game = Game(board=self._dealer.game, autoplay="safe")
        self._actions, self._illegal_in_a_row, self._ended = [], 0, False
        origin = {key: int(dealt[key]) for key in ("seed", "deal", "board_index") if key in dealt}
        prompt, info = self._present(_prompts.for_play(game.rules, self._max_illegal))
        return prompt, info | origin

    def step(self, action: object) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Play the move of a reply: a string, a chat message or a list of them."""
        game = self._started()
        if self._ended:
            raise ResetNeeded("the episode has ended; call reset")
        move, home = None, game.foundations
        news, illegal, unreadable = "The game was over at the deal.", False, False
        if not (game.won or game.stuck):
            try:
                move = read_moves(action, "Move")[0]
                news, illegal = self._play(game, move)
            except Unreadable as why:
                news = f"Your reply does not give exactly one move, such as 14. {why}"
                illegal = unreadable = True
        self._illegal_in_a_row = self._illegal_in_a_row + 1 if illegal else 0
        tries = self._max_illegal - self._illegal_in_a_row
        self._ended = game.won or game.stuck or not tries

        if game.won:
            news += " You have won."
        elif self._ended:
            news += f" No {'move' if tries else 'try'} is left, so you have lost."
        elif illegal:
            news += f" Nothing has changed. Tries left: {tries}.\n"
            news += f"{_prompts.HOW_TO_ANSWER}\n{_prompts.ANSWER_LINE}"
        prompt, info = self._present(news, None if illegal else move, illegal, unreadable)
        reward = (sum(game.foundations) - sum(home)) / (4 * game.rules.ranks) + game.won
        return prompt, reward, self._ended, False, info

    def _play(self, game: Game, move: str) -> tuple[str, bool]:
        """What the model is told of its move, and whether that was illegal."""
        words, home, moves = game.describe(move), game.foundations, game.moves
        if reason := try_move(game, move, self._actions):
            return f"{move} is not legal: {reason}.", True
        news = f"You played {move} ({words})."
        if game.moves > moves + 1:
            spans = enumerate(zip(home, game.foundations, strict=True))
            sent = sorted(4 * rank + suit for suit, span in spans for rank in range(*span))
            news += f" New on the foundations, with autoplay: {' '.join(map(card_name, sent))}."
        return news, False

    def _present(
        self, news: str, move: str | None = None, illegal: bool = False, unreadable: bool = False
    ) -> tuple[str, dict[str, Any]]:
        game = self._started()
        if self.render_mode == "human":
            self.render()
        return f"{news}\n\n{_prompts.show(game, self._list_moves and not self._ended)}", {
            "legal_moves": tuple(map(game.write_move, game.legal_actions())),
            "is_success": game.won,
            "illegal": illegal,
            "unreadable": unreadable,
            "move": move,
            "actions": tuple(self._actions),
        }

    def _started(self) -> Game:
        if self._game is None:
            raise ResetNeeded("the episode has not begun; call reset")
        return self._game

    @property
    def game(self) -> Game:
        """A copy of the game, with safe autoplay and its history."""
        return self._started().copy()

    def render(self) -> Any:
        """The board as text (`"ansi"`), as an RGB array, or printed to the terminal (`"human"`)."""
        return frames.render(self._started(), self.render_mode)
