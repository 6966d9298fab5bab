"""A JAX function as a `Policy`."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._agents.policy import Policy
from freecell._agents.wrapping import misfit
from freecell._support.errors import WrongType
from freecell._support.options import NUM_ACTIONS, ObservationKind
from freecell.jax._network import CardNetwork

_SIZES = (16, 64, 256, 1024)


def as_policy(fn: Callable[..., Any], **options: Any) -> Policy:
    """A `Policy` whose scores are the logits of `fn(obs, mask)`.

    `fn` returns logits `(n, 260)`, or a tuple that starts with them. It gets batches of only four
    sizes, so a jitted one compiles at most four times. `options` are those of `Policy` but
    `context`; `observation` is `"reach"` unless it is given.
    """
    if not callable(fn):
        raise WrongType(f"as_policy takes a function of obs and mask, not {type(fn).__name__}")
    if options.get("context"):
        raise ValueError("as_policy pads its batches, so it cannot pass on a context")
    return Policy(_Scores(fn, options.setdefault("observation", "reach")), **options)


@dataclass(repr=False)
class _Scores:
    fn: Callable[..., Any]
    observation: ObservationKind

    def __call__(self, observations: NDArray[Any], masks: NDArray[Any]) -> NDArray[Any]:
        parts = [np.empty((0, NUM_ACTIONS), np.float32)]
        for first in range(0, len(masks), _SIZES[-1]):
            count = min(len(masks) - first, _SIZES[-1])
            # The padding repeats real rows, which `fn` can be trusted to take.
            rows = first + np.arange(next(size for size in _SIZES if size >= count)) % count
            parts.append(np.asarray(self._logits(observations[rows], masks[rows]))[:count])
        return np.concatenate(parts[1:] or parts)

    def _logits(self, observations: Any, masks: Any) -> Any:
        try:
            output = self.fn(jnp.asarray(observations), jnp.asarray(masks))
        except (TypeError, ValueError) as error:
            raise misfit(self, observations, error) from error
        return output[0] if isinstance(output, tuple) else output

    def _freecell_weights(self) -> list[NDArray[Any]] | None:
        example = _core.Positions(seeds=range(_SIZES[0]))
        try:
            # JAX would remember the trace of any function that it has seen, with old weights.
            trace = jax.make_jaxpr(lambda *batch: self._logits(*batch))
            return list(_constants(trace(example.observe(self.observation), example.action_mask())))
        except Exception:  # Not all that can be called can be traced.
            return None

    @property
    def _freecell_rules(self) -> _core.Rules | None:
        """Those of a `CardNetwork` whose `apply` is `fn`, or which `fn` names."""
        fn = inspect.unwrap(self.fn)
        fn = fn.func if isinstance(fn, functools.partial) else fn
        named = [getattr(fn, "__self__", None)]
        if inspect.isfunction(fn):
            variables = inspect.getclosurevars(fn)
            named += [*variables.nonlocals.values(), *variables.globals.values()]
        return next((value._rules for value in named if isinstance(value, CardNetwork)), None)

    def __repr__(self) -> str:
        return getattr(self.fn, "__name__", "JAX function")


def _constants(program: Any) -> Iterator[NDArray[Any]]:
    """The arrays that a traced program, or one inside it, has closed over."""
    arrays = list(getattr(program, "consts", ()))
    for equation in program.eqns:
        arrays += [variable.val for variable in equation.invars if hasattr(variable, "val")]
        for inner in jax.tree.leaves(equation.params):
            if hasattr(inner, "eqns"):
                yield from _constants(inner)
    yield from map(np.asarray, arrays)
