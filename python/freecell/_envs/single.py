"""The single Gymnasium environment."""

import operator
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from freecell import _core
from freecell._core import Game
from freecell._envs import reset_arguments, spaces
from freecell._render import frames
from freecell._support.options import (
    MAX_EPISODE_STEPS,
    NUM_ACTIONS,
    Autoplay,
    Boards,
    Integers,
    ObservationKind,
    OnIllegal,
    Reward,
    RulesLike,
    check_flag,
)
from freecell._support.pickling import PicklableEnv


class FreeCellEnv(PicklableEnv, gymnasium.Env[Any, Any]):
    """FreeCell as a Gymnasium environment, with 260 actions under any `Rules`.

    Args:
        rules: A `Rules`, a name in `GAMES` or a mapping; by default standard FreeCell. With a
            name or a mapping, `env.spec.to_json()` works.
        observation: `"features"`, `"counts"`, `"reach"`, `"cards"` or `"grid"`.
        mask_in_observation: Whether observations are `{"observation", "action_mask"}`.
        autoplay: What goes home after the deal and after each step: `"safe"`, `"off"` or `"all"`.
        reward: `"progress"` pays cards sent home over the deck size, plus 1 for a win; `"win"`
            pays 1 for a win.
        step_penalty: Subtracted on every step.
        loss_penalty: Subtracted on terminating without a win.
        on_illegal: `"noop"` takes a step that changes nothing, as checkers that ignore the mask
            need. `"terminate"` ends the episode, and `"raise"` raises `IllegalMove`.
        mask_repeats: Whether an action that returns to a position of this episode is illegal.
            Without it, an agent may go round in circles until the step limit.
        max_episode_steps: The step at which an episode is truncated; -1 for no limit. `None` is
            no limit here, but the registered 300 for `gymnasium.make` and `make_vec`.
        seeds, deals, boards: A pool to draw deals from, uniformly until `set_pool` gives weights.
        render_mode: `None`, `"ansi"`, `"rgb_array"` or `"human"`.
    """

    __module__ = "freecell"
    metadata = {"render_modes": frames.RENDER_MODES, "render_fps": 4}  # noqa: RUF012
    _ENGINE = ("_episode", _core.Episode)
    _REBUILT = ("action_space", "observation_space")

    def __init__(
        self,
        *,
        rules: RulesLike | None = None,
        observation: ObservationKind = "features",
        mask_in_observation: bool = False,
        autoplay: Autoplay = "safe",
        reward: Reward = "progress",
        step_penalty: float = 0.0,
        loss_penalty: float = 0.0,
        on_illegal: OnIllegal = "noop",
        mask_repeats: bool = True,
        max_episode_steps: SupportsIndex | None = MAX_EPISODE_STEPS,
        seeds: Integers | None = None,
        deals: Integers | None = None,
        boards: Boards | None = None,
        render_mode: str | None = None,
    ) -> None:
        settings = _core.Settings(**locals())  # The engine picks out its options by name.
        self.render_mode = frames.check_render_mode(render_mode)
        self._episode = _core.Episode(settings)
        self._observation = observation
        self._shape = settings.observation_shape
        self._with_mask = check_flag("mask_in_observation", mask_in_observation)
        self._rebuild()

    def _rebuild(self) -> None:
        self.action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)
        self.observation_space = spaces.observation_space(
            self._observation, self._shape, self._with_mask
        )

    def reset(
        self, *, seed: SupportsIndex | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode.

        `seed` gives the deal of `Game(seed=seed)`, or seeds the draws from a pool, and fixes
        every later deal. `options` may name an exact `"seed"`, `"deal"` or `"board"`.
        """
        start = reset_arguments.check_reset_options(options, reset_arguments.DEAL_OPTIONS)
        if seed is None and not self._episode.started:
            self._episode.seed(int(self.np_random.integers(2**63)))
        observation, info = self._episode.reset(seed, **start)
        super().reset(seed=None if seed is None else operator.index(seed))
        return self._present(observation, info), info

    def step(
        self, action: SupportsIndex | NDArray[Any]
    ) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Play one action, then autoplay."""
        result = self._episode.step(action)
        if self._with_mask or self.render_mode == "human":
            return (self._present(result[0], result[4]), *result[1:])
        return result

    def _present(self, observation: NDArray[Any], info: dict[str, Any]) -> Any:
        if self.render_mode == "human":
            self.render()
        if self._with_mask:
            return {"observation": observation, "action_mask": info["action_mask"].copy()}
        return observation

    def set_pool(
        self,
        *,
        seeds: Integers | None = None,
        deals: Integers | None = None,
        boards: Boards | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        """Draw the deals of later resets from this pool, in proportion to `weights` if given.

        `weights` alone apply to the present pool. With no argument, there is no pool any more.
        Weights are finite, not negative and not all 0. Episodes under way go on.
        """
        self._episode.set_pool((seeds, deals, boards, weights))

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's generator. Setting it decides the following deals."""
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        # The first reset does this itself.
        if self._episode.started and isinstance(value, np.random.Generator):
            self._episode.seed(int(value.integers(2**63)))
        self._np_random, self._np_random_seed = value, -1  # Gymnasium's mark for "assigned".

    def legal_actions(self) -> NDArray[np.int64]:
        """The legal actions, ascending. Empty once there are none."""
        return self._episode.legal_actions()

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask of `info["action_mask"]`, as booleans."""
        return self._episode.action_masks()

    @property
    def game(self) -> Game:
        """A copy of the position, autoplay and move count, with no history to undo."""
        return self._episode.game()

    def render(self) -> Any:
        """The board as text (`"ansi"`), as an RGB array, or printed to the terminal (`"human"`)."""
        return frames.render(self.game, self.render_mode)


def env_without_step_limit(**options: Any) -> FreeCellEnv:
    """The entry point for `gymnasium.make`, which applies the limit with its own wrapper.

    The defaults are those of `FreeCell-v0`, whose stored specs do not name `mask_repeats`.
    """
    defaults: dict[str, Any] = {"max_episode_steps": -1, "mask_repeats": False}
    return FreeCellEnv(**defaults | options)


# `gymnasium.make` reads the render modes from the entry point.
env_without_step_limit.metadata = FreeCellEnv.metadata  # type: ignore[attr-defined]
