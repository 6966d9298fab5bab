"""The policy-and-value network in JAX. Its inputs and layers are those of `freecell._agents`."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from freecell import _core
from freecell._agents import network, weights
from freecell._agents.arrays import Arrays
from freecell._agents.card_rows import INPUTS, card_rows, tables_under
from freecell._support.files import File
from freecell._support.options import NUM_ACTIONS, RulesLike, check_integer
from freecell.jax._planes import stored

Params = dict[str, Array]

_REACH_SHAPE = (52, len(_core.REACH_FEATURES))


@dataclass
class _Arrays(Arrays):
    rows: int
    """How many to compute, which must be at least as many as count."""
    xp, static = jnp, True

    def relu(self, array: Any) -> Any:
        return jax.nn.relu(array)

    def pick(self, flags: Any) -> Any:
        # The true flags first, as from a stable sort, which would take much longer.
        counts, indices = flags.cumsum(), jnp.arange(flags.size)
        order = jnp.where(flags, counts - 1, counts[-1] + indices - counts)
        return self.put(indices, order, self.rows)

    def take(self, table: Any, indices: Any) -> Any:
        return stored(stored(table).take(indices, axis=0, mode="clip"))

    def cast(self, array: Any, dtype: Any) -> Any:
        return stored(array.astype(dtype))

    def put(self, values: Any, indices: Any, count: Any) -> Any:
        table = jnp.zeros((count, *values.shape[1:]), values.dtype)
        return table.at[indices].add(values, mode="drop")

    def sum_by(self, rows: Any, group: Any, count: Any) -> Any:
        return self.put(rows, group, count)


class CardNetwork:
    """Logits and a value from the `"reach"` observation: `freecell.torch.CardNetwork` in JAX.

    Args:
        width: The units of each layer.
        blocks: How often the rows take in the sum of their position's rows.
        rules: The game that it plays, which wires each card to its parents.
    """

    def __init__(self, width: int = 64, blocks: int = 1, rules: RulesLike | None = None) -> None:
        self._width = check_integer("width", width, 1, 2**16)
        self._blocks = check_integer("blocks", blocks, 1, 2**10)
        self._rules = _core.as_rules(rules)

    @classmethod
    def pretrained(
        cls, file: File | None = None, rules: RulesLike | None = None
    ) -> tuple["CardNetwork", Params]:
        """The network and parameters of `Policy("baseline")`, or those in a file from `save`.

        `rules` take the place of those that the file holds.
        """
        arrays, stored_rules = weights.shipped() if file is None else weights.read(file)
        rules = stored_rules if rules is None else rules
        params = {name: jnp.asarray(array) for name, array in arrays.items()}
        return cls(len(params["first.weight"]), weights.blocks(params), rules), params

    def save(self, params: Params, file: File) -> None:
        """Writes the file of `freecell.torch.CardNetwork.save`, which either network opens."""
        self._check(params)
        weights.write(
            {name: np.asarray(array) for name, array in params.items()}, self._rules, file
        )

    def init(self, key: Array) -> Params:
        """Fresh parameters, with PyTorch's names, shapes and distribution."""
        shapes, params = self._shapes(), {}
        for name, its_key in zip(shapes, jax.random.split(key, len(shapes)), strict=True):
            inputs = shapes[name.replace("bias", "weight")][1]
            # An untrained network plays almost uniformly.
            bound = inputs**-0.5 * (0.01 if name == "policy.weight" else 1)
            params[name] = jax.random.uniform(its_key, shapes[name], np.float32, -bound, bound)
        return params

    @partial(jax.jit, static_argnums=0)
    def apply(self, params: Params, obs: ArrayLike, mask: ArrayLike) -> tuple[Array, Array]:
        """Logits `(..., 260)`, which are minus infinity outside the mask, and values `(...)`."""
        self._check(params)
        batch = np.shape(obs)[:-2]
        if (np.shape(obs)[-2:], np.shape(mask)) != (_REACH_SHAPE, (*batch, NUM_ACTIONS)):
            raise ValueError(
                'CardNetwork takes "reach" observations of shape (..., 52, 44) and masks of shape '
                f"(..., 260), not {np.shape(obs)} and {np.shape(mask)}"
            )
        size = math.prod(batch)
        reach = jnp.reshape(obs, (size, *_REACH_SHAPE))
        masks = jnp.reshape(mask, (size, NUM_ACTIONS)).astype(bool)
        # By default GPUs and TPUs round the factors of a product, which changes many games.
        with jax.default_matmul_precision("highest"), jax.numpy_rank_promotion("allow"):
            logits, values = self._outputs(params, reach, masks)
        return logits.reshape(*batch, NUM_ACTIONS), values.reshape(batch)

    def _outputs(self, params: Params, reach: Array, masks: Array) -> Any:
        size, tables = masks.shape[0], [jnp.asarray(t) for t in tables_under(self._rules)]
        # Laid out inputs first, the widest layer's gradient takes half the time on a CPU.
        params = params | {"first.weight": stored(params["first.weight"].T).T}

        def forward(rows: int, params: Params) -> Any:
            return network.forward(params, reach, masks, tables, _Arrays(rows))

        # A position needs about a row for each column and cell, and 52 at the very most.
        usual = (self._rules.columns + self._rules.cells + 1) * size + 64
        if jax.export.is_symbolic_dim(size) or usual >= 26 * size:
            return forward(52 * size, params)
        overflows = card_rows(reach, masks, tables, _Arrays(usual + 1)).shown[-1]
        # Under `shard_map` this makes them each device's own. Otherwise the gradients would be
        # summed inside the branches, and devices in different ones would wait for ever.
        params = {name: x + jnp.zeros_like(overflows, x.dtype) for name, x in params.items()}
        # The checkpoint keeps a gradient from setting memory aside for the rare case.
        all_rows = jax.checkpoint(partial(forward, 52 * size))
        return jax.lax.cond(overflows, all_rows, partial(forward, usual), params)

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        width = self._width
        parts = [
            f"{part}.{i}" for part in ("own", "pooled", "context") for i in range(self._blocks)
        ]
        layers: dict[str, tuple[int, ...]]
        layers = dict.fromkeys(["second", *parts, "value.0"], (width, width))
        layers |= {"first": (width, INPUTS), "policy": (6, width), "value.2": (1, width)}
        biases = {f"{name}.bias": shape[:1] for name, shape in layers.items() if "own" not in name}
        return {f"{name}.weight": shape for name, shape in layers.items()} | biases

    def _check(self, params: Params) -> None:
        if jax.tree.map(np.shape, params) != self._shapes():
            raise ValueError(f"params are not those of a {self!r}")

    def __repr__(self) -> str:
        return f"CardNetwork(width={self._width}, blocks={self._blocks})"
