"""`Env`: a game whose whole state is its cards."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from freecell import _core
from freecell._support.options import Autoplay, ObservationKind, RulesLike
from freecell.jax._batches import actions_for, batched, integers, seed_of
from freecell.jax._dealing import deal
from freecell.jax._observations import GRID_DEPTH, show
from freecell.jax._planes import RANK, any_card
from freecell.jax._position import Position, read
from freecell.jax._rules import collect, is_won, legal_actions, play

_CARDS_SHAPE = (52, 2)
_NO_ACTION = -1


class State(NamedTuple):
    """One game, or a batch of them along the leading axes.

    Attributes:
        cards: The position as a `"cards"` observation: uint8 (52, 2).
        observation: The position in the environment's `observation`.
        legal_action_mask: bool (260,). An ended state has action 0 alone.
        reward: float32: what the step to this state paid, as in `FreeCell-v1`.
        terminated: bool: the game is won, or no action is legal.
    """

    cards: jax.Array
    observation: jax.Array
    legal_action_mask: jax.Array
    reward: jax.Array
    terminated: jax.Array


class Env:
    """`FreeCell-v1` without a step limit, autoreset or `mask_repeats`, as pure functions.

    Every method also takes batches as they are, with any leading axes.

    Args:
        rules: The game; by default the standard one.
        autoplay: What goes home at the start and after each step.
        observation: Any observation of `FreeCell-v1`.
    """

    def __init__(
        self,
        *,
        rules: RulesLike | None = None,
        autoplay: Autoplay = "safe",
        observation: ObservationKind = "reach",
    ) -> None:
        game = _core.Game(seed=0, rules=rules, autoplay=autoplay)
        game.observe(observation)
        self._rules, self._autoplay, self._observation = game.rules, autoplay, observation

    def init(self, key: jax.Array) -> State:
        """A fresh deal. The key's 64 bits are its seed, so `jax.random.key(7)` deals seed 7.

        Of a longer key, the last two words count. A deal that is over at once is `terminated`.
        """
        return self._init(*seed_of(key))

    def from_cards(self, cards: ArrayLike) -> State:
        """The state of a `"cards"` observation, after autoplay.

        What is no position raises `InvalidBoard`. Traced code cannot raise, so there it gives an
        ended state whose reward is NaN and whose cards and observation are zero.
        """
        if np.shape(cards)[-2:] != _CARDS_SHAPE:
            raise ValueError(f"cards must have shape (..., 52, 2), not {np.shape(cards)}")
        # Under `jit`, a copy is traced even if the array itself is only closed over.
        cards = jnp.copy(cards) if isinstance(cards, jax.Array) else np.asarray(cards)
        if not isinstance(cards, jax.core.Tracer):
            rows = np.reshape(cards, (-1, *_CARDS_SHAPE))
            positions = _core.Positions(cards=rows, rules=self._rules, autoplay="off")
            positions.observe(self._observation)
        cards = integers("cards", cards)
        return self._step(actions_for(cards, _NO_ACTION), cards)

    def step(self, state: State, action: ArrayLike) -> State:
        """The next state. An ended state, or an illegal action, steps to itself with no reward."""
        return self._step(actions_for(state.cards, action), state.cards)

    @batched
    def _init(self, high: jax.Array, low: jax.Array) -> State:
        (position,) = collect(self._autoplay, deal(self._rules, jnp.stack([high, low], 1)))
        return self._state(position, jnp.zeros_like(low, np.float32), np.ones(1, bool))

    @batched
    def _step(self, actions: jax.Array, cards: jax.Array) -> State:
        before, is_valid = read(self._rules, cards)
        if self._observation == "grid":
            is_valid &= ~any_card(before.height + RANK > GRID_DEPTH)
        (before,) = collect(self._autoplay, before)
        position, moved = play(before, legal_actions(before), actions)
        (position,) = collect(self._autoplay, position)
        # A table, because the engine divides and adds in float64.
        rewards = jnp.asarray(np.arange(53) / (4 * self._rules.ranks) + [[0], [1]], np.float32)
        wins = (moved & is_won(position)).astype(int)
        reward = rewards[wins, position.cards_home - before.cards_home]
        return self._state(position, jnp.where(is_valid, reward, np.nan), is_valid)

    def _state(self, position: Position, reward: jax.Array, is_valid: Any) -> State:
        legal = legal_actions(position) * is_valid
        cards, observation, mask, _ = show(position, legal, self._observation)
        kept = is_valid[:, None, None]
        return State(cards * kept, observation * kept, mask, reward, ~any_card(legal > 0))
