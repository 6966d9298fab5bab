"""The few operations of the policy-and-value network that each array library spells its own way."""

from typing import Any

import numpy as np


class Arrays:
    """NumPy's operations. PyTorch and JAX each have a subclass.

    Code that takes one of these never assigns to part of an array, which JAX does not allow.
    """

    xp: Any = np
    """The module with `where`, `stack`, `concatenate` and the like."""

    static = False
    """Whether shapes must not depend on the data, as under a compiler."""

    def arange(self, stop: Any) -> Any:
        return self.xp.arange(stop)

    def cast(self, array: Any, dtype: Any) -> Any:
        return array.astype(dtype)

    def relu(self, array: Any) -> Any:
        """May overwrite its argument."""
        # NumPy vectorises this, but not a maximum with one number.
        return array.clip(0, np.inf, out=array)

    def pick(self, flags: Any) -> Any:
        """The indices of the true flags. With static shapes, false ones may come too, each once."""
        return self.arange(flags.shape[0]) if self.static else self.xp.where(flags)[0]

    def take(self, table: Any, indices: Any) -> Any:
        """The rows of a table at these indices, which have one axis."""
        return table.take(indices, axis=0)

    def put(self, values: Any, indices: Any, count: Any) -> Any:
        """`count` rows of zeros, with `values` at `indices`. A repeated index may get anything."""
        table = np.zeros((count, *values.shape[1:]), values.dtype)
        table[indices] = values
        return table

    def sum_by(self, rows: Any, group: Any, count: Any) -> Any:
        """The sum of the rows in each of `count` groups. `group` is sorted."""
        # A sum over a padded block is several times quicker than `np.add.reduceat`.
        order = np.arange(len(group)) - np.searchsorted(group, group)
        padded = np.zeros((order.max(initial=0) + 1, count, rows.shape[1]), rows.dtype)
        padded[order, group] = rows
        return padded.sum(axis=0)
