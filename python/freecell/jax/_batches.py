"""The arguments of the envs: keys, actions, and any leading axes or `vmap` as one flat batch."""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from freecell import _core
from freecell._support.errors import WrongType
from freecell._support.options import Integers

Result = TypeVar("Result")


def batched(method: Callable[..., Result]) -> Callable[..., Result]:
    """Compiles a method of one flat batch for the leading axes that its first argument has."""

    def flattened(self: Any, *arguments: Any) -> Any:
        batch = arguments[0].shape
        size, axes = math.prod(batch), len(batch)
        flat = jax.tree.map(lambda x: x.reshape(size, *x.shape[axes:]), arguments)
        if size == 0:  # XLA cannot look anything up in an empty array.
            flat = jax.tree.map(lambda x: jnp.zeros((1, *x.shape[1:]), x.dtype), flat)
        with jax.numpy_dtype_promotion("standard"), jax.numpy_rank_promotion("allow"):
            results = method(self, *flat)
        return jax.tree.map(lambda x: x[:size].reshape(*batch, *x.shape[1:]), results)

    def compiled(self: Any, *arguments: Any) -> Any:
        @jax.custom_batching.custom_vmap
        def call(*arguments: Any) -> Any:
            run = functools.partial(flattened, self)
            # JAX's types cannot follow an explicit sharding through the transposes, but XLA can.
            for sharding in (jax.typeof(x).sharding for x in jax.tree.leaves(arguments)):
                if any(spec := sharding.spec[: arguments[0].ndim]):
                    along_batch = sharding.update(spec=spec)
                    return jax.sharding.auto_axes(run, out_sharding=along_batch)(*arguments)
            return run(*arguments)

        # Left to itself, `vmap` would put its axis before the cards, which is much slower.
        @call.def_vmap
        def with_one_more_axis(size: int, is_mapped: Any, *arguments: Any) -> Any:
            def mapped(array: Array, has_axis: bool) -> Array:
                return array if has_axis else jnp.broadcast_to(array, (size, *array.shape))

            results = call(*jax.tree.map(mapped, list(arguments), list(is_mapped)))
            return results, jax.tree.map(lambda _: True, results)

        return call(*arguments)

    return jax.jit(compiled, static_argnums=0)


def integers(name: str, values: ArrayLike) -> Array:
    array = jnp.asarray(values)
    if not jnp.issubdtype(array.dtype, jnp.integer):
        raise WrongType(f"{name} must be integers, not {array.dtype}")
    return array


def actions_for(cards: Array, action: ArrayLike) -> Array:
    """An action for each position, in the widest type that JAX has."""
    if isinstance(action, np.ndarray | np.integer) and action.dtype.kind in "iu":
        # Without x64, JAX would keep only the low 32 bits, which may be a legal action.
        action = np.where(action == action.astype(np.int32), action.astype(np.int32), -1)
    return jnp.broadcast_to(integers("action", action).astype(int), cards.shape[:-2])


def seed_of(key: Array) -> tuple[Array, Array]:
    """The high and the low word."""
    words = jax.random.key_data(key)
    if words.shape[-1] < 2:
        kind = jax.random.key_impl(key)
        raise ValueError(f'a seed has 64 bits, but a {kind} key has 32: use impl="threefry2x32"')
    return words[..., -2], words[..., -1]


def words_of(seeds: Integers) -> Any:
    """Each seed's high and low word, in NumPy."""
    return _core.Deals(seeds=seeds).ids().astype(">u8").view(">u4").reshape(-1, 2).astype("=u4")


def keys(seeds: Integers) -> Array:
    """A key for each seed, with all 64 bits. Without x64, `jax.random.key` keeps only 32."""
    key: Array = jax.random.wrap_key_data(words_of(seeds), impl="threefry2x32")
    return key
