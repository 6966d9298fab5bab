"""Heuristics that are machine code: a `numba.cfunc` or a `scipy.LowLevelCallable`."""

import ctypes
import functools
import sys
from typing import Any

from freecell import _core

_POINTERS = (ctypes.POINTER(ctypes.c_uint8), ctypes.c_void_p)


def is_compiled(source: object) -> bool:
    return _is_cfunc(source) or _is_a(source, "scipy", "LowLevelCallable")


def _is_cfunc(source: object) -> bool:
    return _is_a(source, "numba.core.ccallback", "CFunc")


def _is_a(value: object, module: str, name: str) -> bool:
    """`isinstance`, without importing a module that `value` cannot have come from."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def engine_function(source: Any) -> _core.CompiledFunction:
    """`source` as the engine takes it. A wrong signature is refused."""
    from scipy import LowLevelCallable

    if not isinstance(sys.unraisablehook, _Hook):
        sys.unraisablehook = _Hook()
    callback = LowLevelCallable(source.ctypes) if _is_cfunc(source) else source
    # The capsule holds the function's address, its signature and its `user_data`.
    return _core.CompiledFunction(tuple.__getitem__(callback, 0))


class _Hook:
    """An exception cannot leave a C function, so Numba and ctypes give it to `sys.unraisablehook`.

    This hands those of a heuristic to the engine, and all others on to the hook before it.
    """

    def __init__(self) -> None:
        self._previous = sys.unraisablehook

    def __call__(self, unraisable: Any) -> None:
        if not _core.CompiledFunction.fail(unraisable.exc_value):
            self._previous(unraisable)


def to_plain(source: Any) -> dict[str, Any]:
    """How to make `source` again in another process, where its address means nothing."""
    import cloudpickle

    if _is_cfunc(source):
        options = {"locals": source._compiler.locals, **source._compiler.targetoptions}
        return {"numba": cloudpickle.dumps((source.__wrapped__, options))}
    # ctypes keeps a function's library alive among these objects.
    kept = (getattr(source.function, "_objects", None) or {}).values()
    libraries = [library for library in kept if isinstance(library, ctypes.CDLL)]
    if not libraries or source.user_data is not None:
        raise ValueError(
            "a LowLevelCallable can be pickled only if it is a function of a ctypes.CDLL, without "
            "user_data; for Numba, give the cfunc itself"
        )
    return {"library": libraries[0]._name, "symbol": source.function.__name__}


def from_plain(plain: dict[str, Any]) -> Any:
    if "numba" in plain:
        return _compile(plain["numba"])
    from scipy import LowLevelCallable

    function = ctypes.CDLL(plain["library"])[plain["symbol"]]
    function.restype, function.argtypes = ctypes.c_double, _POINTERS
    return LowLevelCallable(function)


# A worker unpickles the agent for each task, and compiles it for the first alone.
@functools.lru_cache(maxsize=16)
def _compile(pickled: bytes) -> Any:
    import cloudpickle
    import numba

    function, options = cloudpickle.loads(pickled)
    return numba.cfunc("float64(CPointer(uint8), voidptr)", **options)(function)
