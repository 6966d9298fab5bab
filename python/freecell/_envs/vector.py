"""The native Gymnasium vector environment."""

import threading
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import ArrayLike, NDArray

from freecell import _core
from freecell._core import Game, Positions
from freecell._envs import reset_arguments, spaces
from freecell._envs.buffers import recycled, reusable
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
from freecell._support.pickling import Attributes, PicklableEnv

_Arrays = tuple[NDArray[Any], NDArray[Any], NDArray[np.float64], NDArray[Any], NDArray[np.uint64]]
_Step = tuple[Any, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], dict[str, Any]]

# The engine writes five rows of flags. Three more hold the `_key` masks of `info`.
_TERMINATED, _TRUNCATED, _WON, _ILLEGAL, _STARTED, _KEY_MASKS = range(6)
_FLAG_ROWS = _KEY_MASKS + 3
# Gymnasium's `np_random_seed` for a generator that was assigned.
_SET_BY_USER = -1


class FreeCellVectorEnv(PicklableEnv, VectorEnv[Any, Any, Any]):
    """Many FreeCell environments, stepped in one native call with the GIL released.

    It takes the options of `FreeCellEnv`, and returns what `SyncVectorEnv` over those would.

    Args:
        num_envs: The number of environments, up to 2**24.
        threads: The most threads to use, up to 1,024; by default all cores. Results never
            depend on it.
        autoreset_mode: One of Gymnasium's three, or its name.
        copy: With `False`, each call writes observations and masks into the same arrays. Those
            stay valid for as long as they are held, even after `close`.
    """

    __module__ = "freecell"
    metadata = {  # noqa: RUF012
        "render_modes": frames.RENDER_MODES,
        "render_fps": 4,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }
    _ENGINE = ("_batch", _core.Batch)
    _REBUILT = (
        "action_space",
        "single_action_space",
        "observation_space",
        "single_observation_space",
        "_buffers",
        "_spare",
        "_lock",
    )

    def __init__(
        self,
        num_envs: SupportsIndex = 1,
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
        threads: SupportsIndex | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
    ) -> None:
        settings = _core.Settings(**locals())  # The engine picks out its options by name.
        self.render_mode = frames.check_render_mode(render_mode)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self.copy = check_flag("copy", copy)
        self._with_mask = check_flag("mask_in_observation", mask_in_observation)
        self._observation = observation
        self._shape = settings.observation_shape
        self._batch: _core.Batch | None = _core.Batch(
            settings, num_envs, self.autoreset_mode is AutoresetMode.NEXT_STEP, threads
        )
        self.num_envs = len(self._batch)
        self._origin_key = self._batch.origin_key
        self._rebuild()

    @staticmethod
    def _from_version_1(attributes: Attributes) -> Attributes:
        attributes["_batch"] = attributes.pop("_native")
        return attributes

    def _rebuild(self) -> None:
        self.single_action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)
        self.action_space = gymnasium.spaces.MultiDiscrete(np.full(self.num_envs, NUM_ACTIONS))
        form = (self._observation, self._shape, self._with_mask)
        self.single_observation_space = spaces.observation_space(*form)
        self.observation_space = spaces.observation_space(*form, self.num_envs)
        self._buffers: tuple[NDArray[Any], NDArray[Any]] | None = None
        self._spare: deque[NDArray[np.uint8]] = deque(maxlen=1)
        self._lock = threading.Lock()

    def _claim(self) -> _core.Batch:
        """The engine's batch, for this thread alone until it releases the lock.

        This never waits: after a fork, the thread that holds the lock may not exist.
        """
        if self._batch is None:
            raise gymnasium.error.ClosedEnvironmentError("the environment has been closed")
        batch = self._batch
        if not self._lock.acquire(False):
            raise RuntimeError("the environment is in use by another thread; give each its own")
        return batch

    @contextmanager
    def _claimed(self) -> Iterator[_core.Batch]:
        batch = self._claim()
        try:
            yield batch
        finally:
            self._lock.release()

    def _outputs(self) -> _Arrays:
        rows = self.num_envs
        if self._buffers is None:
            dtype = np.float32 if self._observation == "features" else np.uint8
            try:
                shape = (rows, *self._shape)
                observations = (
                    recycled(shape, dtype, self._spare) if self.copy else reusable(shape, dtype)
                )
                masks = (np.empty if self.copy else reusable)((rows, NUM_ACTIONS), np.uint8)
            except MemoryError:
                raise MemoryError(f"there is not enough memory for num_envs={rows}") from None
            if not self.copy:
                self._buffers = (observations, masks)
        else:
            observations, masks = self._buffers
        flags = np.empty((_FLAG_ROWS, rows), np.uint8)
        return observations, masks, np.empty(rows), flags, np.empty(rows, np.uint64)

    def reset(
        self,
        *,
        seed: SupportsIndex | Sequence[SupportsIndex | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode in every row, or in those of `options["reset_mask"]`.

        Row `i` gets `seed + i`, or entry `i` of a list. `options` may name an exact `"seed"`,
        `"deal"` or `"board"`: one for each row, or one for all. A board is a `Game` or text, and
        a `Positions` gives one for each row.
        """
        rows = self.num_envs
        given = reset_arguments.check_reset_options(
            options, (*reset_arguments.DEAL_OPTIONS, "reset_mask")
        )
        chosen = reset_arguments.reset_mask(given.pop("reset_mask", None), rows)
        starts = {
            key: reset_arguments.per_row(f"options[{key!r}]", value, rows)
            for key, value in given.items()
        }
        base = None
        streams: Any = seed
        if reset_arguments.is_listed(seed):
            streams = reset_arguments.per_row("seed", seed, rows)
        elif seed is not None:
            base = reset_arguments.base_seed(seed, rows)
            streams = range(base, base + rows)
        with self._claimed() as batch:
            # Entropy is drawn this late so that copies of a new environment get different deals.
            if not batch.started and self._np_random_seed != _SET_BY_USER:
                _seed_rows(batch, np.random.default_rng())
            arrays = self._outputs()
            batch.reset(arrays, chosen.view(np.uint8), streams, **starts)
        super().reset(seed=base)
        origin_key = next(iter(starts), self._origin_key)
        info = self._info(arrays, None if origin_key == "board" else origin_key)
        return self._present(arrays), info if chosen.all() else _only_rows(info, chosen)

    def step(self, actions: Any) -> _Step:
        """Play an action in each row. A batch with one bad action is refused whole."""
        actions = _core.action_batch(actions, self.num_envs)
        batch = self._claim()  # not `_claimed`, whose overhead a small batch would feel
        try:
            arrays = self._outputs()
            batch.step(arrays, actions)
            flags = arrays[3].view(np.bool_)
            terminated, truncated = flags[_TERMINATED], flags[_TRUNCATED]
            if self.autoreset_mode is AutoresetMode.SAME_STEP:
                info = self._restart(batch, arrays, terminated | truncated)
            else:
                info = self._info(arrays, self._origin_key)
        finally:
            self._lock.release()
        return self._present(arrays), arrays[2], terminated, truncated, info

    def _restart(
        self, batch: _core.Batch, arrays: _Arrays, ended: NDArray[np.bool_]
    ) -> dict[str, Any]:
        """Resets the rows that ended, and returns an `info` that also has their last step."""
        info = self._info(arrays, None)
        rows = np.flatnonzero(ended)
        if not len(rows):
            return info
        final_info = _only_rows(info, ended)
        final_obs = np.full(self.num_envs, None, object)
        for row in rows.tolist():
            final_obs[row] = self._observation_of(arrays[0][row].copy(), arrays[1][row].copy())
        batch.restart_ended(arrays)
        return {
            "final_obs": final_obs,
            "_final_obs": ended,
            "final_info": final_info,
            "_final_info": ended.copy(),
            **self._info(arrays, self._origin_key),
        }

    def _info(self, arrays: _Arrays, origin_key: str | None) -> dict[str, Any]:
        flags = arrays[3].view(np.bool_)
        flags[_KEY_MASKS:] = True
        info = {
            "action_mask": arrays[1].view(np.int8),
            "_action_mask": flags[_KEY_MASKS],
            "is_success": flags[_WON],
            "_is_success": flags[_KEY_MASKS + 1],
            "illegal": flags[_ILLEGAL],
            "_illegal": flags[_KEY_MASKS + 2],
        }
        started = flags[_STARTED]
        if origin_key is not None and np.count_nonzero(started):
            info[origin_key] = arrays[4] if origin_key == "seed" else arrays[4].view(np.int64)
            info["_" + origin_key] = started
        return info

    def _observation_of(self, board: NDArray[Any], mask: NDArray[Any]) -> Any:
        if self._with_mask:
            return {"observation": board, "action_mask": mask.view(np.int8)}
        return board

    def _present(self, arrays: _Arrays) -> Any:
        if self.render_mode == "human":
            self.render()
        # A view, so that a caller who reshapes or freezes it leaves a reused buffer as it is.
        return self._observation_of(arrays[0] if self.copy else arrays[0].view(), arrays[1])

    def set_pool(
        self,
        *,
        seeds: Integers | None = None,
        deals: Integers | None = None,
        boards: Boards | None = None,
        weights: ArrayLike | None = None,
    ) -> None:
        """Set the pool that later resets and autoresets draw from: see `FreeCellEnv.set_pool`."""
        with self._claimed() as batch:
            batch.set_pool((seeds, deals, boards, weights))
            self._origin_key = batch.origin_key

    @property
    def np_random(self) -> np.random.Generator:
        """Gymnasium's generator. Setting it decides the following deals, and `sample_actions`."""
        return super().np_random

    @np_random.setter
    def np_random(self, value: np.random.Generator) -> None:
        if self._batch is not None and isinstance(value, np.random.Generator):
            with self._claimed() as batch:
                _seed_rows(batch, value)
        self._np_random, self._np_random_seed = value, _SET_BY_USER

    @property
    def spec(self) -> EnvSpec | None:
        """What `gymnasium.make_vec` made this from."""
        return vars(self).get("spec")

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        # A spec that release 0.1.0 stored names this class itself, whose defaults are not v0's.
        is_default_v0 = spec and spec.id == "FreeCell-v0" and "mask_repeats" not in spec.kwargs
        if is_default_v0 and self._batch and not self._batch.started:
            self._batch.allow_repeats()
        vars(self)["spec"] = spec

    def positions(self) -> Positions:
        """A copy of every row's position, with the environment's autoplay."""
        with self._claimed() as batch:
            return batch.positions()

    def sample_actions(self) -> NDArray[np.int64]:
        """An action for each row, uniform over its mask. `reset(seed=...)` fixes the draws."""
        with self._claimed() as batch:
            return batch.sample_actions()

    def action_masks(self) -> NDArray[np.bool_]:
        """Every row's action mask, as booleans."""
        with self._claimed() as batch:
            return batch.action_masks()

    def legal_actions(self, index: SupportsIndex) -> NDArray[np.int64]:
        """The legal actions of one row, ascending. Empty once there are none."""
        with self._claimed() as batch:
            return batch.legal_actions(index)

    def game(self, index: SupportsIndex) -> Game:
        """A copy of one row's position, autoplay and move count, with no history to undo."""
        with self._claimed() as batch:
            return batch.game(index)

    def render(self) -> tuple[Any, ...]:
        """A frame for each row: see `FreeCellEnv.render`."""
        return tuple(frames.render(self.game(i), self.render_mode) for i in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        """Free the environments, their threads and their buffers."""
        self._batch = None
        self._buffers = None
        self._spare = deque(maxlen=0)


def vector_env_with_step_limit(num_envs: SupportsIndex = 1, **options: Any) -> FreeCellVectorEnv:
    """The entry point for `gymnasium.make_vec`, where a limit of `None` is the registered one.

    The defaults are those of `FreeCell-v0`, whose stored specs do not name `mask_repeats`.
    """
    if options.get("max_episode_steps", MAX_EPISODE_STEPS) is None:
        warnings.warn(
            f"max_episode_steps=None means the registered {MAX_EPISODE_STEPS}; -1 is no limit",
            stacklevel=3,
        )
        options["max_episode_steps"] = MAX_EPISODE_STEPS
    options.setdefault("mask_repeats", False)
    return FreeCellVectorEnv(num_envs, **options)


def _seed_rows(batch: _core.Batch, random: np.random.Generator) -> None:
    batch.seed(random.integers(2**63, size=len(batch)).view(np.uint64))


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    for known in AutoresetMode:
        if mode in (known, known.value, known.name):
            return known
    names = ", ".join(known.name for known in AutoresetMode)
    raise ValueError(f"autoreset_mode must be one of Gymnasium's {names}, not {mode!r}")


def _only_rows(info: dict[str, Any], chosen: NDArray[np.bool_]) -> dict[str, Any]:
    """A copy of `info` with the other rows zeroed, as Gymnasium leaves rows that gave none."""
    rows = np.flatnonzero(chosen)
    kept = {key: np.zeros(values.shape, values.dtype) for key, values in info.items()}
    for key, values in info.items():
        kept[key][rows] = values[rows]
    return kept
