"""What is evaluated: heuristics that guide a search, and policies that choose actions."""

import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freecell import _arrays, _core, _options
from freecell._errors import WrongType
from freecell._pickling import PicklableValue


class Heuristic(PicklableValue):
    """A score for positions, where lower is better.

    Args:
        source: A dict of weights for names in `BOARD_FEATURES`; a built-in set of weights,
            `"heineman"`, `"tips"` or `"tuned"`; or a function from `Positions` to one number
            for each. Weights run wholly in Rust. A function is called on large batches.
        step_cost: What best-first search adds to a score for each step that leads to the
            position. By default 0, or the built-in's own.
    """

    __module__ = "freecell"

    def __init__(
        self,
        source: str | Mapping[str, float] | Callable[[_core.Positions], ArrayLike],
        *,
        step_cost: float | None = None,
    ) -> None:
        own_step_cost = 0.0
        self._builtin = source if isinstance(source, str) else None
        self._source: dict[str, float] | Callable[[_core.Positions], ArrayLike]
        if isinstance(source, str):
            self._source = _core.builtin_weights(source)
            own_step_cost = self._source.pop("step_cost")
        elif isinstance(source, Mapping):
            _core.check_weights(dict(source))
            self._source = {name: float(weight) for name, weight in source.items()}
        elif callable(source):
            self._source = source
        else:
            raise WrongType(
                "a Heuristic takes a dict of weights, a built-in's name or a function, "
                f"not {type(source).__name__}"
            )
        self._step_cost = own_step_cost if step_cost is None else _checked_step_cost(step_cost)

    @property
    def step_cost(self) -> float:
        """What best-first search adds to a score for each step that leads to the position."""
        return self._step_cost

    @property
    def weights(self) -> dict[str, float] | None:
        """A copy of the weights, or `None` for a function."""
        return dict(self._source) if isinstance(self._source, dict) else None

    def __call__(self, positions: _core.Positions) -> NDArray[np.float32]:
        """The score of each position."""
        if isinstance(self._source, dict):
            weights = np.array(list(self._source.values()), np.float32)
            return positions.features(list(self._source)) @ weights
        return _checked_scores(self._source(positions), len(positions))

    def __repr__(self) -> str:
        return f"Heuristic({self._builtin or self._source!r}, step_cost={self._step_cost})"


def _checked_step_cost(value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise WrongType(f"step_cost must be a number, not {type(value).__name__}")
    if not 0 <= float(value) < math.inf:
        raise ValueError(f"step_cost must be finite and at least 0, not {value}")
    return float(value)


def _checked_scores(returned: ArrayLike, rows: int) -> NDArray[np.float32]:
    scores = np.asarray(returned)
    if scores.dtype.kind not in "fiub":
        found = scores.dtype if scores.ndim else type(returned).__name__
        raise WrongType(f"the heuristic must return an array of real numbers, not {found}")
    if scores.shape != (rows,):
        raise ValueError(
            f"the heuristic must return shape ({rows},), a score for each position, "
            f"not {scores.shape}"
        )
    scores = scores.astype(np.float32)  # a copy, so contiguous and aligned
    if missing := np.count_nonzero(np.isnan(scores)):
        raise ValueError(f"the heuristic returned NaN for {missing} of {rows} positions")
    return scores


class Policy(PicklableValue):
    """A player that chooses actions from observations, without search.

    Args:
        source: `"random"`, the trained `"baseline"`, or a function from a batch of observations
            and their boolean action masks to a legal action for each.
        observation: What the function is shown: `"features"`, `"cards"` or `"grid"`.
        mask_repeats: Whether `evaluate` masks actions that return to an earlier position.
    """

    __module__ = "freecell"

    def __init__(
        self,
        source: str | Callable[[NDArray[Any], NDArray[np.bool_]], ArrayLike],
        *,
        observation: _options.ObservationKind = "features",
        mask_repeats: bool = True,
    ) -> None:
        if isinstance(source, str):
            if source not in _BUILTIN_POLICIES:
                raise ValueError(
                    f'the built-in policies are "random" and "baseline", not {source!r}'
                )
        elif not callable(source):
            raise WrongType(
                f"a Policy takes a built-in's name or a function, not {type(source).__name__}"
            )
        self._builtin = source if isinstance(source, str) else None
        self._act = _BUILTIN_POLICIES[source] if isinstance(source, str) else source
        self._shape = _core.Game(seed=0).observe(observation).shape
        if self._builtin == "baseline" and observation != "features":
            raise ValueError(f'the baseline needs observation="features", not {observation!r}')
        self._observation = observation
        self._mask_repeats = _options.check_flag("mask_repeats", mask_repeats)

    def __call__(self, observation: ArrayLike, mask: ArrayLike) -> Any:
        """The action for one observation and mask, or an array of actions for a batch of them."""
        observations, masks = np.asarray(observation), np.asarray(mask, np.bool_)
        if masks.ndim not in (1, 2) or masks.shape[-1] != _options.NUM_ACTIONS:
            raise ValueError(f"mask must have shape (260,) or (rows, 260), not {masks.shape}")
        expected = (*masks.shape[:-1], *self._shape)
        if self._builtin != "random" and observations.shape != expected:
            raise ValueError(
                f"the policy takes the {self._observation!r} observation, of shape {expected}, "
                f"not {observations.shape}"
            )
        if masks.ndim == 1:
            return int(self(observations[np.newaxis], masks[np.newaxis])[0])
        actions = self._act(observations, masks)
        try:
            return _arrays.action_batch(actions, len(masks))
        except ValueError as error:
            raise type(error)(f"the policy returned bad actions: {error}") from None

    def __repr__(self) -> str:
        return (
            f"Policy({self._builtin or self._act!r}, observation={self._observation!r}, "
            f"mask_repeats={self._mask_repeats})"
        )


def _act_randomly(_observations: NDArray[Any], masks: NDArray[np.bool_]) -> ArrayLike:
    draws = np.where(masks, np.random.default_rng().random(masks.shape), -1)
    actions: NDArray[np.intp] = draws.argmax(axis=1)
    return actions


def _act_as_baseline(observations: NDArray[Any], masks: NDArray[np.bool_]) -> ArrayLike:
    from freecell._baseline import act

    return act(observations, masks)


_BUILTIN_POLICIES = {"random": _act_randomly, "baseline": _act_as_baseline}
