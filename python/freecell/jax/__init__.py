"""FreeCell as pure functions on JAX arrays, which never leave the device. Needs the `jax` extra."""

from jax import export as _export

from freecell.jax._batches import keys
from freecell.jax._env import Env, State
from freecell.jax._episodes import EpisodeEnv, EpisodeState
from freecell.jax._history import History
from freecell.jax._network import CardNetwork
from freecell.jax._policy import as_policy

__all__ = ["CardNetwork", "Env", "EpisodeEnv", "State", "as_policy", "keys"]

# Pickles name a class by its public module.
CardNetwork.__module__ = Env.__module__ = EpisodeEnv.__module__ = State.__module__ = __name__

# A step from `jax.export` names its states so, in any process that has imported this.
for _state in (State, EpisodeState, History):
    _name = f"{__name__}.{_state.__name__}"
    _export.register_namedtuple_serialization(_state, serialized_name=_name)
