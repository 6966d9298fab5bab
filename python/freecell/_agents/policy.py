"""Policies: players that choose actions from observations."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freecell import _core
from freecell._agents import baseline
from freecell._agents.answers import on_cpu, real_numbers
from freecell._agents.baseline import Floats, Masks
from freecell._agents.wrapping import refuse_bare_network
from freecell._support.errors import WrongType
from freecell._support.options import (
    NUM_ACTIONS,
    ObservationKind,
    RulesLike,
    check_flag,
    check_not_negative,
)
from freecell._support.pickling import Attributes, PicklableValue


class Policy(PicklableValue):
    """A player that chooses actions from observations.

    Args:
        source: `"random"`, the trained `"baseline"`, or a function of a batch of observations and
            their boolean masks. It returns a legal action for each row, or scores of shape
            `(rows, 260)`, where higher is better. Scores are taken as logits, not probabilities.
        observation: What the function is shown, as in an environment.
        mask_repeats: Whether `evaluate` masks actions that return to an earlier position.
        temperature: At 0 the best-scored legal action is played. Otherwise one is drawn from the
            softmax of the scores over this.
        context: Whether the function takes a third argument, with each row's `positions`,
            `steps` and `random`, and a `state` that is kept from call to call.
        rules: For the baseline: the game that it plays, whose switches no observation shows.
            `evaluate` gives it the run's. It refuses a mask with a move that this game lacks.
    """

    __module__ = "freecell"
    _rules: _core.Rules | None = None

    def __init__(
        self,
        source: str | Callable[..., Any],
        *,
        observation: ObservationKind = "features",
        mask_repeats: bool = True,
        temperature: float = 0.0,
        context: bool = False,
        rules: RulesLike | None = None,
    ) -> None:
        self._source = source
        self._builtin = source if isinstance(source, str) else None
        self._shape = _core.Game(seed=0).observe(observation).shape
        self._observation = observation
        self._mask_repeats = check_flag("mask_repeats", mask_repeats)
        self._temperature = check_not_negative("temperature", temperature)
        self._context = check_flag("context", context)
        refuse_bare_network(source)
        if isinstance(source, str):
            self._check_builtin(source)
        elif not callable(source):
            raise WrongType(
                f"a Policy takes a built-in's name or a function, not {type(source).__name__}"
            )
        if rules is not None:
            if self._builtin != "baseline":
                raise ValueError(
                    'rules= is for "baseline"; give a network its rules when you make it'
                )
            self._rules = _core.as_rules(rules)

    def _check_builtin(self, name: str) -> None:
        if name not in ("random", "baseline"):
            raise ValueError(f'the built-in policies are "random" and "baseline", not {name!r}')
        if name == "baseline" and self._observation not in ("features", "reach"):
            raise ValueError(
                f'the baseline needs observation="features" or "reach", not {self._observation!r}'
            )
        if self._context:
            raise ValueError(f"context=True is for a function, not for {name!r}")

    @staticmethod
    def _from_version_1(attributes: Attributes) -> Attributes:
        function = attributes.pop("_act")
        source = attributes["_builtin"] or function
        return attributes | {"_source": source, "_temperature": 0.0, "_context": False}

    def __call__(self, observation: ArrayLike, mask: ArrayLike, context: Any = None) -> Any:
        """The action for one observation and mask, or an array of actions for a batch of them.

        `context` is passed on to a function that takes one.
        """
        observations, masks, is_one = self._batch(observation, mask)
        draws = np.random.default_rng().random(len(masks))
        actions = self._act(observations, masks, context, draws)
        return int(actions[0]) if is_one else actions

    def scores(self, observation: ArrayLike, mask: ArrayLike, context: Any = None) -> Floats:
        """A score for each action, in the shape of `mask`, and minus infinity outside it."""
        observations, masks, is_one = self._batch(observation, mask)
        scores = _checked_scores(self._ask(observations, masks, context), masks)
        return scores[0] if is_one else scores

    def value(self, observation: ArrayLike, mask: ArrayLike) -> NDArray[np.float32]:
        """How good a built-in policy takes each position to be. Higher is better."""
        if self._builtin != "baseline":
            raise ValueError(f"{self!r} has no values")
        observations, masks, is_one = self._batch(observation, mask)
        values = baseline.scores_and_values(observations, masks, self._rules)[1]
        return values[0] if is_one else values

    def _batch(self, observation: ArrayLike, mask: ArrayLike) -> tuple[NDArray[Any], Masks, bool]:
        """The arguments as a batch, and whether they were given as a single row."""
        observations, masks = np.asarray(on_cpu(observation)), np.asarray(on_cpu(mask), np.bool_)
        if masks.ndim not in (1, 2) or masks.shape[-1] != NUM_ACTIONS:
            raise ValueError(f"mask must have shape (260,) or (rows, 260), not {masks.shape}")
        expected = (*masks.shape[:-1], *self._shape)
        is_reach = observations.shape == (*masks.shape[:-1], 52, len(_core.REACH_FEATURES))
        takes_it = self._builtin == "random" or (self._builtin == "baseline" and is_reach)
        if observations.shape != expected and not takes_it:
            raise ValueError(
                f"the policy takes the {self._observation!r} observation, of shape {expected}, "
                f"not {observations.shape}"
            )
        if masks.ndim == 1:
            return observations[np.newaxis], masks[np.newaxis], True
        return observations, masks, False

    def _ask(self, observations: NDArray[Any], masks: Masks, context: Any) -> Any:
        if self._builtin == "baseline":
            return baseline.scores_and_values(observations, masks, self._rules)[0]
        if isinstance(self._source, str):
            return np.zeros(masks.shape)
        if self._context and context is None:
            raise ValueError("the policy takes a context: pass one, or play it with evaluate")
        # The function gets its own masks, so that it may write on them.
        arguments = (observations, masks.copy(), *([context] if self._context else []))
        returned = self._source(*arguments)
        if isinstance(returned, tuple) and returned and getattr(returned[0], "ndim", 0) > 1:
            raise WrongType(
                "the policy returned a tuple that starts with its scores: return the scores "
                "alone, and keep any recurrent state in context.state"
            )
        return on_cpu(returned)

    def _act(
        self, observations: NDArray[Any], masks: Masks, context: Any, draws: NDArray[np.float64]
    ) -> NDArray[np.int64]:
        returned = self._ask(observations, masks, context)
        temperature = 1.0 if self._builtin == "random" else self._temperature
        if temperature or _has_rows(returned):
            flags = np.ascontiguousarray(masks).view(np.uint8)
            return _core.choose(_checked_scores(returned, masks), flags, temperature, draws)
        try:
            return _core.action_batch(returned, len(masks))
        except ValueError as error:
            raise type(error)(f"the policy returned bad actions: {error}") from None

    def __repr__(self) -> str:
        temperature = f", temperature={self._temperature}" if self._temperature else ""
        rules = f", rules={self._rules!r}" if self._rules else ""
        context = ", context=True" * self._context
        return (
            f"Policy({self._source!r}, observation={self._observation!r}, "
            f"mask_repeats={self._mask_repeats}{temperature}{context}{rules})"
        )


def _has_rows(returned: Any) -> bool:
    if isinstance(returned, list | tuple):
        return len(returned) > 0 and np.ndim(returned[0]) > 0
    return bool(np.ndim(returned) > 1)


def _checked_scores(returned: Any, masks: Masks) -> Floats:
    scores = real_numbers("policy", returned)
    if scores.shape == masks.shape[:1]:
        raise ValueError(
            "the policy returns actions, but a temperature, a search and Policy.scores need "
            f"scores of shape {masks.shape}"
        )
    if scores.shape != masks.shape:
        raise ValueError(
            f"the policy must return actions of shape {masks.shape[:1]} or scores of shape "
            f"{masks.shape}, not {scores.shape}"
        )
    scores[~masks] = -np.inf
    if missing := np.count_nonzero(np.isnan(scores)):
        raise ValueError(f"the policy returned NaN for {missing} legal actions")
    return scores
