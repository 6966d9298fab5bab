"""Heuristics: scores for positions, which guide a search."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._agents import compiled
from freecell._agents.answers import real_numbers
from freecell._support.errors import WrongType
from freecell._support.files import File, check_path, check_writable, write_whole
from freecell._support.options import check_not_negative
from freecell._support.pickling import PicklableValue

task_threads: ContextVar[int | None] = ContextVar("task_threads", default=None)
"""Within an executor's task, its share of the cores: the task's function may call a heuristic."""
# Far more than any network's weights. A longer file is not read to its end.
_MOST_BYTES = 2**26


class Heuristic(PicklableValue):
    """A score for positions, where lower is better.

    Args:
        source: A dict of weights for names in `BOARD_FEATURES`; a built-in's name, `"heineman"`,
            `"tips"`, `"tuned"`, the value network `"learned"`, or `"admissible"`, a lower bound on
            the moves left; a function from `Positions` to one number for each, which is called on
            large batches; a `numba.cfunc` or `scipy.LowLevelCallable` of the form
            `double f(uint8_t *grid, void *user_data)`; or a trained `Heuristic`, to give it another
            `step_cost`. All but a Python function or a capsule run on all cores.
        step_cost: What best-first search adds to a score for each step that leads to the
            position. By default 0, or the built-in's own, which a trained network shares with
            `"learned"`. Diverse search also charges three steps for each lookalike.
    """

    __module__ = "freecell"
    _curve: dict[str, list[float]] | None = None

    def __init__(
        self,
        source: str | Mapping[str, float] | Callable[[_core.Positions], Any] | Any,
        *,
        step_cost: float | None = None,
    ) -> None:
        own_step_cost = 0.0
        self._builtin = source if isinstance(source, str) else None
        self._source: Any = source
        if isinstance(source, str):
            weights = _core.builtin_weights(source)
            own_step_cost = weights.pop("step_cost")
            self._source = weights or source  # One without weights goes by its name.
        elif isinstance(source, _core.ValueNetwork):
            own_step_cost = _core.builtin_weights("learned")["step_cost"]
        elif isinstance(source, Heuristic) and source._is_trained:
            self._source, own_step_cost = source._source, source.step_cost
        elif isinstance(source, Mapping):
            _core.check_weights(dict(source))
            self._source = {name: float(weight) for name, weight in source.items()}
        elif compiled.is_compiled(source):
            compiled.engine_function(source)
        elif not callable(source):
            raise WrongType(
                "a Heuristic takes a dict of weights, a built-in's name or a function, "
                f"not {type(source).__name__}"
            )
        self._step_cost = (
            own_step_cost if step_cost is None else check_not_negative("step_cost", step_cost)
        )

    @classmethod
    def load(cls, file: File) -> "Heuristic":
        """The value network in a file from `save` or `train_value`. Damage is a `ValueError`."""
        with check_path("file", file).open("rb") as opened:
            stored = opened.read(_MOST_BYTES)
        try:
            return cls(_core.ValueNetwork(stored))
        except ValueError as error:
            raise ValueError(f"{file}: {error}") from None

    def save(self, file: File) -> None:
        """Writes the weights of a value network. The file is replaced whole, or not at all."""
        write_whole(check_writable("file", file), self._network().to_bytes())

    @property
    def curve(self) -> Any:
        """From `train_value`, a `pyarrow.Table` of `steps`, `seconds` and `win_rate`; or `None`.

        It has a point at step 0, and about ten more. `win_rate` is that of greedy play on the 500
        seeds from 500,000,000, lost deals included, under the first of the training's rules.
        """
        import pyarrow as pa

        return None if self._curve is None else pa.table(self._curve)

    @property
    def step_cost(self) -> float:
        """What best-first search adds to a score for each step that leads to the position."""
        return self._step_cost

    @property
    def weights(self) -> dict[str, float] | None:
        """A copy of the weights, or `None` if it has none."""
        return dict(self._source) if isinstance(self._source, dict) else None

    @property
    def _is_function(self) -> bool:
        """Whether it is the user's own code, which a run's settings cannot describe."""
        return self._builtin is None and self.weights is None and not self._is_trained

    @property
    def _is_trained(self) -> bool:
        return isinstance(self._source, _core.ValueNetwork)

    def _network(self) -> _core.ValueNetwork:
        if self._builtin == "learned":
            return _core.ValueNetwork.learned()
        if not isinstance(self._source, _core.ValueNetwork):
            raise ValueError(f'{self!r} is no value network, as from train_value or "learned"')
        return self._source

    def __call__(self, positions: _core.Positions) -> NDArray[np.float32]:
        """The score of each position."""
        if isinstance(positions, _core.Game) and not callable(self._source):
            raise WrongType("a Heuristic scores Positions: pass Positions(games=[game])")
        if isinstance(self._source, dict):
            weights = np.array(list(self._source.values()), np.float32)
            return positions.features(list(self._source)) @ weights
        if isinstance(self._source, str | _core.ValueNetwork):
            return _core.builtin_scores(self._source, positions, task_threads.get())
        if compiled.is_compiled(self._source):
            return compiled.engine_function(self._source)(positions)
        return _checked_scores(self._source(positions), len(positions))

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if self._is_trained:
            state["network"] = state["others"].pop("_source").to_bytes()
        if compiled.is_compiled(self._source):
            state["compiled"] = compiled.to_plain(state["others"].pop("_source"))
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "network" in state:
            self._source = _core.ValueNetwork(state["network"])
        if "compiled" in state:
            self._source = compiled.from_plain(state["compiled"])

    def __repr__(self) -> str:
        source = "<trained>" if self._is_trained else repr(self._builtin or self._source)
        return f"Heuristic({source}, step_cost={self._step_cost})"


def _checked_scores(returned: Any, rows: int) -> NDArray[np.float32]:
    scores = real_numbers("heuristic", returned)
    if scores.shape not in ((rows,), (rows, 1)):
        raise ValueError(
            f"the heuristic must return shape ({rows},), a score for each position, "
            f"not {scores.shape}"
        )
    if missing := np.count_nonzero(np.isnan(scores)):
        raise ValueError(f"the heuristic returned NaN for {missing} of {rows} positions")
    return scores.reshape(rows)
