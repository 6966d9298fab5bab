"""The native vector env and the project's network for Stable-Baselines3. Needs the `sb3` extra."""

# The manual imports this with stand-ins for the frameworks, which `|` does not take.
from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from types import MappingProxyType
from typing import Any, SupportsIndex, cast, get_args

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from freecell._agents.policy import Policy
from freecell._agents.recovery import positions_of
from freecell._core import Game, Rules
from freecell._envs import reset_arguments
from freecell._envs.vector import FreeCellVectorEnv
from freecell._render import frames
from freecell._support.errors import WrongType
from freecell._support.options import ObservationKind, RulesLike

try:
    import torch
    from sb3_contrib.common.maskable.distributions import MaskableDistribution
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.base_class import BaseAlgorithm
    from stable_baselines3.common.running_mean_std import RunningMeanStd
    from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
    from stable_baselines3.common.vec_env import VecNormalize
    from stable_baselines3.common.vec_env.base_vec_env import (
        VecEnv,
        VecEnvIndices,
        VecEnvObs,
        VecEnvStepReturn,
    )

    from freecell.torch import CardNetwork, _rules_of, _weights_of
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"freecell.sb3 needs the sb3 extra, or `pip install sb3-contrib`: {error}", name=error.name
    ) from error

__all__ = ["CardPolicy", "FreeCellVecEnv", "as_policy"]

_ROW_METHODS = ("action_masks", "legal_actions", "render")


class FreeCellVecEnv(VecEnv):
    """What `DummyVecEnv` over `FreeCellEnv`s would return, stepped in one native call.

    It takes the options of `FreeCellVectorEnv`, except `autoreset_mode` and `copy`.
    """

    def __init__(self, num_envs: SupportsIndex = 1, **options: Any) -> None:
        for name in ("autoreset_mode", "copy"):
            if name in options:
                raise ValueError(f"{name} is fixed by Stable-Baselines3's VecEnv, so leave it out")
        self._envs = FreeCellVectorEnv(num_envs, autoreset_mode=AutoresetMode.DISABLED, **options)
        self._actions: NDArray[Any] | None = None
        super().__init__(
            self._envs.num_envs, self._envs.single_observation_space, self._envs.single_action_space
        )
        self.metadata["render_fps"] = self._envs.metadata["render_fps"]

    def reset(self) -> VecEnvObs:
        """Start every row, with the seeds and options last given to `seed` and `set_options`."""
        if len(self._options) != self.num_envs:
            raise ValueError(
                f"options must have one entry for each of the {self.num_envs} rows, "
                f"not {len(self._options)}"
            )
        starts = [
            reset_arguments.check_reset_options(row, reset_arguments.DEAL_OPTIONS)
            for row in self._options
        ]
        # A native reset takes one kind of option, and the first reset must take in every row.
        observations: VecEnvObs | None = None
        if any(start.keys() != starts[0].keys() for start in starts) or not starts[0]:
            observations = self._restart(np.ones(self.num_envs, np.bool_), self._seeds)
        for key in reset_arguments.DEAL_OPTIONS:
            if named := [start[key] for start in starts if key in start]:
                chosen = np.array([key in start for start in starts])
                values = [start.get(key, named[0]) for start in starts]
                observations = self._restart(chosen, self._seeds, **{key: values})
        self._reset_seeds()
        self._reset_options()
        assert observations is not None
        return observations

    def _restart(self, chosen: NDArray[np.bool_], seeds: Any = None, **start: Any) -> VecEnvObs:
        observations, info = self._envs.reset(seed=seeds, options={"reset_mask": chosen, **start})
        keys = [key for key in info if not key.startswith("_")]
        for row in np.flatnonzero(chosen).tolist():
            self.reset_infos[row] = {key: info[key][row].copy() for key in keys}
        return cast(VecEnvObs, observations)

    def step_async(self, actions: NDArray[Any]) -> None:
        """Keep the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Step every row, and restart those whose episode ends."""
        observations, rewards, terminated, truncated, info = self._envs.step(self._actions)
        infos = [
            {"action_mask": mask, "is_success": won, "illegal": illegal, "TimeLimit.truncated": cut}
            for mask, won, illegal, cut in zip(
                info["action_mask"],
                info["is_success"].tolist(),
                info["illegal"].tolist(),
                (truncated & ~terminated).tolist(),
                strict=True,
            )
        ]
        ended = terminated | truncated
        if ended.any():
            for row in np.flatnonzero(ended).tolist():
                infos[row]["terminal_observation"] = _row(observations, row)
            observations = self._restart(ended)
        return observations, rewards.astype(np.float32), ended, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """Every row's action mask, as booleans."""
        return self._envs.action_masks()

    def set_pool(self, **pool: Any) -> None:
        """Set the pool that all rows draw their later deals from: see `FreeCellEnv.set_pool`."""
        self._envs.set_pool(**pool)

    def close(self) -> None:
        """Free the environments."""
        self._envs.close()

    def get_images(self) -> list[Any]:
        """A picture of each row."""
        return [frames.render(self._envs.game(row), "rgb_array") for row in self._rows(None)]

    def has_attr(self, attr_name: str) -> bool:
        """Whether the environments have this attribute or method."""
        return hasattr(self._envs, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Each row's `game`, spaces or method, or an attribute that all rows share."""
        rows = self._rows(indices)
        if attr_name == "game":
            return [self._envs.game(row) for row in rows]
        if attr_name in _ROW_METHODS:
            return [partial(self._call_row, attr_name, row) for row in rows]
        if attr_name in ("observation_space", "action_space"):
            attr_name = f"single_{attr_name}"
        return [getattr(self._envs, attr_name)] * len(rows)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Refused: the options are fixed when the environments are made."""
        raise ValueError(f"cannot set {attr_name!r}: make a new FreeCellVecEnv with that option")

    def env_method(
        self,
        method_name: str,
        *method_args: Any,
        indices: VecEnvIndices = None,
        **method_kwargs: Any,
    ) -> list[Any]:
        """Call `action_masks`, `legal_actions` or `render` for each row, or `set_pool` for all."""
        rows = self._rows(indices)
        if method_name == "set_pool":
            if len(set(rows)) < self.num_envs:
                raise ValueError("the rows share one pool, so set_pool takes no indices")
            self.set_pool(*method_args, **method_kwargs)
            return [None] * len(rows)
        if method_name not in _ROW_METHODS:
            raise ValueError(
                f"env_method can call {', '.join(_ROW_METHODS)} or set_pool, not {method_name!r}"
            )
        if method_args or method_kwargs:
            raise ValueError(f"{method_name} takes no arguments")
        if method_name == "action_masks":
            return list(self._envs.action_masks()[rows])
        if method_name == "legal_actions":
            return [self._envs.legal_actions(row) for row in rows]
        return [frames.render(self._envs.game(row), self.render_mode) for row in rows]

    def _call_row(self, method_name: str, row: int) -> Any:
        return self.env_method(method_name, indices=row)[0]

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        """False for each row: use `VecMonitor` and the other `VecEnv` wrappers."""
        return [False] * len(self._rows(indices))

    def _rows(self, indices: VecEnvIndices) -> list[int]:
        rows = range(self._envs.num_envs)
        try:
            return [rows[index] for index in self._get_indices(indices)]
        except IndexError:
            raise ValueError(f"indices must be below {len(rows)}, not {indices}") from None


def _row(observations: Any, row: int) -> Any:
    if isinstance(observations, dict):
        return {key: values[row].copy() for key, values in observations.items()}
    return observations[row].copy()


class CardPolicy(MaskableActorCriticPolicy):
    """`freecell.torch.CardNetwork` as a policy for `MaskablePPO`, on `observation="reach"`.

    Its `policy_kwargs` are the network's `width`, `blocks` and `rules`, and SB3's
    `optimizer_class` and `optimizer_kwargs`. The network is its attribute `network`.
    """

    def __init__(
        self,
        observation_space: gymnasium.Space[Any],
        action_space: gymnasium.Space[Any],
        lr_schedule: Schedule,
        width: int = 64,
        blocks: int = 1,
        optimizer_class: type[torch.optim.Optimizer] = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
        rules: RulesLike | None = None,
    ) -> None:
        if _kind(observation_space) != "reach":
            raise ValueError(
                'CardPolicy needs an env with observation="reach" and no mask_in_observation'
            )
        self._size: dict[str, Any] = {"width": width, "blocks": blocks, "rules": rules}
        super().__init__(
            observation_space,
            action_space,
            lr_schedule,
            optimizer_class=optimizer_class,
            optimizer_kwargs=optimizer_kwargs,
        )

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = CardNetwork(**self._size)
        options = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **options)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        names = ("observation_space", "action_space", "optimizer_class", "optimizer_kwargs")
        own = {name: getattr(self, name) for name in names}
        return own | self._size | {"lr_schedule": self._dummy_schedule}

    def _run(self, obs: PyTorchObs, masks: Any) -> tuple[MaskableDistribution, torch.Tensor]:
        assert isinstance(obs, torch.Tensor)
        if masks is None:
            # SB3 asks for some values without a mask, which is one of the network's inputs.
            masks = positions_of(obs.numpy(force=True), self.network._rules).action_mask()
            masks[:, 0] |= ~masks.any(axis=1)
        logits, values = self.network(obs, torch.as_tensor(masks).reshape(len(obs), -1))
        # SB3 masks with this number, which keeps the entropy's gradient finite.
        return self.action_dist.proba_distribution(logits.clamp(min=-1e8)), values[:, None]

    def forward(
        self, obs: torch.Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Actions, values and the actions' log-probabilities."""
        distribution, values = self._run(obs, action_masks)
        actions = distribution.get_actions(deterministic=deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: torch.Tensor, actions: torch.Tensor, action_masks: Any = None
    ) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor | None]:
        """Values, the log-probabilities of these actions, and entropies."""
        distribution, values = self._run(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: PyTorchObs, action_masks: Any = None) -> MaskableDistribution:
        """The distribution over the masked actions, by default the legal ones."""
        return self._run(obs, action_masks)[0]

    def predict_values(self, obs: PyTorchObs) -> torch.Tensor:
        """The value of each observation."""
        return self._run(obs, None)[1]


def _kind(space: gymnasium.Space[Any]) -> str | None:
    game = Game(seed=0)
    shown = {kind: game.observe(kind) for kind in get_args(ObservationKind)}
    kinds: dict[object, str] = {(array.shape, array.dtype): kind for kind, array in shown.items()}
    return kinds.get((space.shape, space.dtype))


class _Logits:
    """A policy's logits as a function of arrays. Unlike a closure, it can be pickled."""

    # Release 0.2.0 pickled no statistics.
    statistics: Mapping[str, RunningMeanStd] = MappingProxyType({})

    def __init__(self, policy: MaskableActorCriticPolicy, wrapper: VecNormalize | None) -> None:
        self.policy = policy
        # The wrapper itself is not kept, as it cannot be pickled again once it was unpickled.
        if wrapper is not None and wrapper.norm_obs:
            found = wrapper.obs_rms
            self.statistics = found if isinstance(found, dict) else {"observation": found}
            self.epsilon, self.limit = wrapper.epsilon, wrapper.clip_obs

    @torch.no_grad()
    def __call__(self, observations: Any, masks: NDArray[np.bool_]) -> Any:
        shown = {"observation": observations, "action_mask": masks.astype(np.int8)}
        for key, seen in self.statistics.items():
            scaled = (shown[key] - seen.mean) / np.sqrt(seen.var + self.epsilon)
            shown[key] = scaled.clip(-self.limit, self.limit).astype(np.float32)
        takes_dict = isinstance(self.policy.observation_space, gymnasium.spaces.Dict)
        obs, _ = self.policy.obs_to_tensor(shown if takes_dict else shown["observation"])
        self.policy.set_training_mode(False)
        found: Any = self.policy.get_distribution(obs, masks)
        return found.distribution.logits

    def _freecell_weights(self) -> list[NDArray[Any]] | None:
        arrays = _weights_of(self.policy)
        moments = [part for seen in self.statistics.values() for part in (seen.mean, seen.var)]
        return arrays and arrays + moments

    @property
    def _freecell_rules(self) -> Rules | None:
        return _rules_of(self.policy)

    def __repr__(self) -> str:
        return type(self.policy).__name__


def _was_normalised(model: BaseAlgorithm) -> bool:
    """A saved model has its last observation, which only normalising makes negative."""
    last: Any = model._last_obs
    if last is None:
        # Loading with an env drops that, but keeps the raw one that a `VecNormalize` left.
        return model._last_original_obs is not None
    return bool(((last["observation"] if isinstance(last, dict) else last) < 0).any())


def as_policy(model: BaseAlgorithm, **options: Any) -> Policy:
    """A `Policy` whose scores are the log-probabilities of a `MaskablePPO` model.

    `options` are those of `Policy`. The observation is found from the model's space, and is
    normalised if the model's env has a `VecNormalize`. A model that has lost its own is refused.
    """
    policy = getattr(model, "policy", None)
    policy = getattr(policy, "_orig_mod", policy)  # `torch.compile` wraps it.
    if not isinstance(policy, MaskableActorCriticPolicy):
        raise WrongType(f"as_policy takes a MaskablePPO model, not {type(model).__name__}")
    space = policy.observation_space
    kind = _kind(
        space.get("observation", space) if isinstance(space, gymnasium.spaces.Dict) else space
    )
    if kind is None:
        raise ValueError(f"the model's observation space is none of the env's: {space}")
    options.setdefault("observation", kind)
    wrapper = model.get_vec_normalize_env()
    if wrapper is None and _was_normalised(model):
        raise ValueError(
            "the model was trained under a VecNormalize, whose statistics it lacks now: "
            "load it with env=VecNormalize.load(file, envs)"
        )
    return Policy(_Logits(policy, wrapper), **options)
