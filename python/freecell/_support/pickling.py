"""Versioned pickles of plain values, which other releases of NumPy and Gymnasium also read.

A pickle names only public classes, so private code is free to move. A class whose attributes have
changed since version 1 overrides `_from_version_1`, which turns those of then into those of now.
"""

import copy
from typing import Any, TypeVar

import numpy as np

VERSION = 4
"""The format version of pickles and run folders."""

Attributes = dict[str, Any]
_Env = TypeVar("_Env", bound="PicklableEnv")


def check_version(name: str, found: object) -> None:
    if found not in range(1, VERSION + 1):
        raise ValueError(
            f"{name} has format version {found}, but this release reads versions up to "
            f"{VERSION}; upgrade freecell"
        )


class _Versioned:
    @staticmethod
    def _from_version_1(attributes: Attributes) -> Attributes:
        return attributes

    def _restore(self, version: int, attributes: Attributes) -> None:
        vars(self).update(self._from_version_1(attributes) if version == 1 else attributes)


class PicklableValue(_Versioned):
    """Pickles its attributes, with arrays as bytes."""

    def __getstate__(self) -> dict[str, Any]:
        arrays = {
            name: (value.tobytes(), value.dtype.str, value.shape)
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray)
        }
        others = {name: value for name, value in vars(self).items() if name not in arrays}
        return {"version": VERSION, "arrays": arrays, "others": others}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(f"the stored {type(self).__name__}", state["version"])
        arrays = {
            name: np.frombuffer(data, dtype).reshape(shape).copy()
            for name, (data, dtype, shape) in state["arrays"].items()
        }
        self._restore(state["version"], state["others"] | arrays)


class PicklableEnv(_Versioned):
    """Pickles an environment without its spaces and buffers, which `_rebuild` makes again."""

    _ENGINE: tuple[str, Any]
    """The attribute that holds the engine's state, which is stored as bytes, and its class."""
    _REBUILT: tuple[str, ...] = ()
    _GENERATORS = ("", "action_space", "single_action_space")

    def _rebuild(self) -> None:
        raise NotImplementedError

    def _generator_owners(self) -> dict[str, Any]:
        return {name: vars(self).get(name) if name else self for name in self._GENERATORS}

    def __getstate__(self) -> dict[str, Any]:
        left_out = (*self._REBUILT, self._ENGINE[0], "_np_random")
        engine = vars(self)[self._ENGINE[0]]
        return {
            "version": VERSION,
            "engine": None if engine is None else engine.__reduce__()[1][0],
            "attributes": {key: value for key, value in vars(self).items() if key not in left_out},
            "generators": {
                name: owner.np_random.bit_generator.state
                for name, owner in self._generator_owners().items()
                if getattr(owner, "_np_random", None) is not None
            },
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version("the stored environment", state["version"])
        self._restore(state["version"], state["attributes"])
        if state["version"] > 1:  # Version 1 has the engine's object among the attributes.
            name, kind = self._ENGINE
            vars(self)[name] = None if state["engine"] is None else kind._restore(state["engine"])
        self._rebuild()
        owners = self._generator_owners()
        for name, stored in state["generators"].items():
            bits = getattr(np.random, stored["bit_generator"])()
            bits.state = stored
            owners[name]._np_random = np.random.Generator(bits)

    def __copy__(self: _Env) -> _Env:
        # A shallow copy would share the engine's state, and step with the original.
        return copy.deepcopy(self)
