"""All that an evaluation needs of an agent, so that only this folder reads its private members.

A function may show more of itself, as those of `as_policy` do. Its `_freecell_weights()` gives the
arrays that it computes with, and its `_freecell_rules` is the game that its network is wired for.
Either may be `None`. Its `_freecell_under(rules)` gives the function that is to play those rules.
"""

import copy
import hashlib
import inspect
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from freecell import _core
from freecell._agents import compiled
from freecell._agents.heuristic import Heuristic
from freecell._agents.policy import Policy
from freecell._agents.wiring import wiring_of
from freecell._agents.wrapping import refuse_bare_network

Agent = Heuristic | Policy


class Traits(NamedTuple):
    kind: str
    name: str
    """What a report calls it, unless it is told otherwise."""
    is_function: bool
    """Whether it is the user's own code, which a run's settings cannot describe."""
    always_draws: bool = False
    """Whether it takes random numbers in a search too."""
    samples: bool = False
    """Whether its actions are drawn by their scores, unless a search chooses them."""
    has_context: bool = False
    """Whether it has the positions, and so can search by itself."""


def traits(agent: Agent) -> Traits:
    if isinstance(agent, Heuristic):
        name = agent._builtin or ("trained" if agent._is_trained else "heuristic")
        return Traits("heuristic", name, agent._is_function)
    always_draws = agent._builtin == "random" or agent._context
    name, samples = agent._builtin or "policy", agent._temperature > 0
    return Traits("policy", name, not agent._builtin, always_draws, samples, agent._context)


def settings(agent: Agent) -> dict[str, Any]:
    """What tells it from other agents, as JSON values."""
    found: dict[str, Any] = {"builtin": agent._builtin}
    if isinstance(agent, Policy):
        found |= playout_options(agent)
        found |= {"observation": agent._observation, "temperature": agent._temperature}
        if (rules := _wired_for(agent)) is not None:
            found["wiring"] = wiring_of(rules)
    else:
        found["weights"] = agent.weights
    if (arrays := _weights(agent._source)) is not None:
        digest = hashlib.sha256()
        for array in map(np.asarray, arrays):
            digest.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
        found["weights_hash"] = digest.hexdigest()[:16]
    return found


def _weights(source: object) -> Iterable[ArrayLike] | None:
    if isinstance(source, _core.ValueNetwork):
        return [np.frombuffer(source.to_bytes(), np.uint8)]
    hook = _hook(source, "_freecell_weights")
    return hook() if hook else None


def _hook(source: object, name: str) -> Any:
    # A mock or a remote function answers to any name, so `getattr` alone will not do.
    return getattr(source, name) if inspect.getattr_static(source, name, None) else None


def _wired_for(policy: Policy) -> _core.Rules | None:
    return policy._rules or _hook(policy._source, "_freecell_rules")


def under(agent: Agent, rules: _core.Rules) -> Agent:
    """The agent that plays these rules. The baseline is told them; another network must know."""
    refuse_bare_network(agent)
    if not isinstance(agent, Policy):
        return agent
    agent = copy.copy(agent)
    if agent._builtin == "baseline":
        agent._rules = rules
    elif rewired := _hook(agent._source, "_freecell_under"):
        agent._source = rewired(rules)
    if (own := _wired_for(agent)) is not None and wiring_of(own) != wiring_of(rules):
        raise ValueError(
            f"the network is wired for {own!r}, but would play {rules!r}: name its game, or "
            "rewire it with rules= when you make it or open it with pretrained"
        )
    return agent


def scorer(heuristic: Heuristic) -> Any:
    """What `_core.search_deals` takes for it."""
    if compiled.is_compiled(source := heuristic._source):
        return compiled.engine_function(source)
    return heuristic if callable(source) else source


def playout_options(policy: Policy) -> dict[str, Any]:
    """What a `_core.Playout` must know of it."""
    # The baseline would only turn "features" back into this, which takes a fifth of its time.
    observation = "reach" if policy._builtin == "baseline" else policy._observation
    return {"observation": observation, "mask_repeats": policy._mask_repeats}
