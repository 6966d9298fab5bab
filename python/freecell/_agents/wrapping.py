"""The messages for a framework's network that is not wrapped as a `Policy`, or does not fit one."""

from fnmatch import fnmatchcase
from typing import Any

from numpy.typing import NDArray

from freecell._support.errors import WrongType

_WRAPPERS = {
    "stable_baselines3.*": "freecell.sb3.as_policy(model)",
    "torch.nn.*": "freecell.torch.as_policy(module)",
    "freecell.jax": "freecell.jax.as_policy(functools.partial(network.apply, params))",
}


def refuse_bare_network(given: object) -> None:
    """Tells a network by the modules of its classes, so that no framework is imported."""
    for modules, wrapper in _WRAPPERS.items():
        if any(fnmatchcase(kind.__module__, modules) for kind in type(given).__mro__):
            raise WrongType(
                "a Policy gives its function NumPy arrays of observations and masks, which a "
                f"{type(given).__name__} does not play from: wrap it with {wrapper}"
            )


def misfit(network: object, observations: NDArray[Any], error: Exception) -> ValueError:
    """The error for a network that failed on what `as_policy` gave it."""
    return ValueError(
        f"{network!r} was given (obs, mask), with obs of shape {observations.shape} and dtype "
        f'{observations.dtype}, and failed: {error}\nas_policy shows "reach" unless it is given '
        'another, such as observation="features". Wrap a network that takes no mask in one that '
        "takes both, and passes on obs."
    )
