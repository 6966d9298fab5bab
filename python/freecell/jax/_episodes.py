"""`EpisodeEnv`: the game with a step limit, autoreset and `mask_repeats`."""

from typing import NamedTuple, SupportsIndex

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from freecell import _core
from freecell._support.options import (
    MAX_EPISODE_STEPS,
    Autoplay,
    Integers,
    ObservationKind,
    Reward,
    RulesLike,
    check_flag,
    check_integer,
)
from freecell.jax._batches import actions_for, batched, seed_of, words_of
from freecell.jax._dealing import deal, draw_seed
from freecell.jax._history import History
from freecell.jax._observations import show
from freecell.jax._planes import any_card, stored, transposed, unpacked
from freecell.jax._position import Position
from freecell.jax._rules import collect, is_won, legal_actions, play

_MOST_STEPS, _MOST_STEPS_REMEMBERED = 2**31 - 1, 100_000


class EpisodeState(NamedTuple):
    """The fields of `State`, and more.

    Attributes:
        terminated, truncated, won: bool, of the step that led here.
        steps: int32: the decisions so far in the episode that `cards` shows.
        seed: uint32 (2,): that episode's deal, high word first.
        final_cards: The position after the step and before any autoreset.
        memory: The env's own: its packed planes, its stream of seeds and its history.
    """

    cards: Array
    observation: Array
    legal_action_mask: Array
    reward: Array
    terminated: Array
    truncated: Array
    won: Array
    steps: Array
    seed: Array
    final_cards: Array
    memory: tuple[Array, Array, History | None]


class EpisodeEnv:
    """`FreeCellVectorEnv` under `SAME_STEP` as pure functions. Its defaults are the protocol.

    It takes that env's options. Both methods also take batches, with any leading axes.

    Args:
        autoreset: With `False`, an ended state steps to itself with no reward.
        seeds: A pool to draw every deal from, uniformly.
    """

    def __init__(
        self,
        rules: RulesLike | None = None,
        autoplay: Autoplay = "safe",
        observation: ObservationKind = "reach",
        reward: Reward = "progress",
        step_penalty: float = 0.0,
        loss_penalty: float = 0.0,
        mask_repeats: bool = True,
        max_episode_steps: SupportsIndex | None = MAX_EPISODE_STEPS,
        autoreset: bool = True,
        seeds: Integers | None = None,
    ) -> None:
        if not (seeds is None or isinstance(seeds, range)):
            seeds = _core.Deals(seeds=seeds).ids()
        # The engine checks the options that it shares.
        _core.Settings(
            rules=rules,
            observation=observation,
            autoplay=autoplay,
            reward=reward,
            step_penalty=step_penalty,
            loss_penalty=loss_penalty,
            on_illegal="noop",
            mask_repeats=mask_repeats,
            max_episode_steps=max_episode_steps,
            seeds=seeds,
            deals=None,
            boards=None,
        )
        self._rules, self._autoplay = _core.as_rules(rules), autoplay
        self._observation, self._mask_repeats = observation, mask_repeats
        self._autoreset = check_flag("autoreset", autoreset)
        self._pool = seeds if seeds is None or isinstance(seeds, range) else words_of(seeds)

        limit = -1 if max_episode_steps is None else max_episode_steps
        self._limit = check_integer("max_episode_steps", limit, -1, _MOST_STEPS)
        if mask_repeats and not 0 < self._limit <= _MOST_STEPS_REMEMBERED:
            raise ValueError(
                "mask_repeats keeps a position for each step, so it needs a max_episode_steps of "
                f"at most {_MOST_STEPS_REMEMBERED:,}, not {max_episode_steps}"
            )
        # By ending (none, lost, won) and cards sent home. The engine adds these in float64.
        progress = np.arange(53) / (4 * self._rules.ranks) * (reward == "progress")
        endings = np.array([[0], [-float(loss_penalty)], [1]])
        self._rewards = (progress - float(step_penalty) + endings).astype(np.float32)

    def init(self, key: Array) -> EpisodeState:
        """A first episode: without a pool, the deal of the key's seed. The key fixes all deals."""
        return self._init(*seed_of(key))

    def step(self, state: EpisodeState, action: ArrayLike) -> EpisodeState:
        """The next state. An illegal action takes a step that changes nothing."""
        # Leaving out the floats keeps a gradient from ever reaching the game.
        state = state._replace(observation=None, reward=None)  # type: ignore[arg-type]
        return self._step(actions_for(state.cards, action), state)

    @batched
    def _init(self, high: Array, low: Array) -> EpisodeState:
        seed = stream = jnp.stack([high, low], 1)
        if self._pool is not None:
            seed, stream = draw_seed(stream, self._pool)
        (position,) = collect(self._autoplay, deal(self._rules, seed))
        *shown, rows = show(position, legal_actions(position), self._observation)
        reward, no, steps = (jnp.zeros_like(low, kind) for kind in (np.float32, bool, np.int32))
        memory = rows, stream, History.empty(steps, self._limit) if self._mask_repeats else None
        return EpisodeState._make([*shown, reward, no, no, no, steps, seed, shown[0], memory])

    @batched
    def _step(self, actions: Array, state: EpisodeState) -> EpisodeState:
        rows, stream, history = state.memory
        *planes, legal = unpacked(transposed(stored(rows)))
        before = Position.of(self._rules, *planes)
        is_running = ~(state.terminated | state.truncated) | self._autoreset
        position, moved = play(before, legal * is_running, actions)
        # Every game is dealt anew, since a compiled program cannot single some out.
        next_seed, next_stream = draw_seed(stream, self._pool)
        dealt = [deal(self._rules, next_seed)] if self._autoreset else []
        position, *fresh = collect(self._autoplay, position, *dealt)
        legal = legal_actions(position)
        if history:
            history = history.after(before, position, moved)
            legal &= ~history.repeats(position)

        steps, seed, final_cards = (
            state.steps + is_running,
            state.seed,
            show(position, legal, "cards")[0],
        )
        terminated, won = ~any_card(legal > 0), is_won(position)
        truncated = (steps >= self._limit) & (self._limit > 0)
        sent_home = position.cards_home - before.cards_home
        reward = jnp.asarray(self._rewards)[terminated.astype(int) + won, sent_home]
        outcome = jnp.where(is_running, reward, 0), terminated, truncated, won

        if self._autoreset:
            ended = terminated | truncated
            position = jax.tree.map(lambda *both: jnp.where(ended, *both), *fresh, position)
            legal = jnp.where(ended, legal_actions(position), legal)
            seed = jnp.where(ended[:, None], next_seed, seed)
            stream = jnp.where(ended[:, None], next_stream, stream)
            steps *= ~ended
            history = history and History(history.positions, history.length * ~ended)

        *shown, rows = show(position, legal, self._observation)
        memory = rows, stream, history
        return EpisodeState._make([*shown, *outcome, steps, seed, final_cards, memory])
