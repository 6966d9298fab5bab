"""An agent with its options: all that a worker needs to play a chunk of games."""

import operator
import time
from dataclasses import dataclass, field, replace
from typing import Any, SupportsIndex

import numpy as np

from freecell import _core
from freecell._agents import Heuristic, Policy, interface, playing
from freecell._agents.context import NOT_COUNTED
from freecell._evaluation.chunks import GamesToPlay, missing_chunks
from freecell._evaluation.settings import OWN_SEARCH
from freecell._evaluation.tables import Results
from freecell._support.options import MAX_EPISODE_STEPS, Autoplay

DEFAULTS = {"max_nodes": 10_000, "beam_width": 64, "max_steps": MAX_EPISODE_STEPS, "rng_seed": 0}
# The positions that a policy sees at once: 27 MB of "features".
_POLICY_BATCH = 4096
# The nodes that the best-first searches of one batch may hold together: about 500 MB.
_HELD_NODES = 2**19


def search_of(agent: Heuristic | Policy, search: str | None, has_max_nodes: bool) -> str | None:
    """The search that is meant. A budget for a policy with a context declares one of its own."""
    if search is None and isinstance(agent, Heuristic):
        return "best-first"
    if search is None and has_max_nodes and interface.traits(agent).has_context:
        return OWN_SEARCH
    return search


def used_options(agent: Heuristic | Policy, search: str | None) -> tuple[str, ...]:
    """Those of `DEFAULTS` that bear on the results of a search that `search_of` gave."""
    traits = interface.traits(agent)
    draws = traits.always_draws or (traits.samples and not search)
    limit = "max_steps" if search in (None, "greedy") else "max_nodes"
    return (limit,) + ("beam_width",) * (search == "beam") + ("rng_seed",) * draws


@dataclass(frozen=True)
class Job:
    agent: Heuristic | Policy
    search: str | None
    """As `search_of` gives it."""
    autoplay: Autoplay
    record: bool
    threads: SupportsIndex | None
    max_nodes: SupportsIndex
    beam_width: SupportsIndex
    max_steps: SupportsIndex
    rng_seed: SupportsIndex
    version: str = field(default_factory=lambda: _core.__version__)

    def check(self, games: GamesToPlay) -> None:
        """Refuses bad options before any work is done, also those that this agent ignores."""
        if isinstance(self.agent, Heuristic):
            if self.search == "diverse" and not self.agent.step_cost:
                raise ValueError(
                    "diverse search charges three steps for each lookalike, so the heuristic needs "
                    "a step_cost: give it one, or use best-first search"
                )
            self._search(self.agent, games[range(0)])
            return
        if self.search and interface.traits(self.agent).name == "random":
            raise ValueError(f'"random" takes no search, but got search={self.search!r}')
        if self.search == OWN_SEARCH and not interface.traits(self.agent).has_context:
            raise ValueError(f"search={OWN_SEARCH!r} is for a Policy with context=True")
        if self.search == "greedy":
            raise ValueError('search="greedy" is for a Heuristic: a Policy plays with no search')
        self._playout(self.agent, games[range(0)])

    @property
    def runs_python(self) -> bool:
        return interface.traits(self.agent).is_function or isinstance(self.agent, Policy)

    @property
    def _search_of_policy(self) -> str | None:
        """The search that the engine makes with a policy's scores, if any."""
        return None if self.search == OWN_SEARCH else self.search

    def settings(self) -> dict[str, Any]:
        """The options that bear on the results, and no others, as JSON values."""
        found: dict[str, Any] = {"version": self.version} | interface.settings(self.agent)
        if self.search:
            found["search"] = self.search
        if isinstance(self.agent, Heuristic) and self.search in ("best-first", "diverse"):
            found["step_cost"] = self.agent.step_cost
        found["autoplay"] = self.autoplay
        used = used_options(self.agent, self.search)
        return found | {name: operator.index(getattr(self, name)) for name in used}

    def play(self, games: GamesToPlay) -> Results:
        if self.version != _core.__version__:
            raise ValueError(
                f"this worker has freecell {_core.__version__}, but the run uses {self.version}"
            )
        start = time.perf_counter()
        if isinstance(self.agent, Heuristic):
            results = self._search(self.agent, games)
        else:
            results = self._play_in_batches(self.agent, games)
        return results | {"seconds": np.array(time.perf_counter() - start)}

    def _play_in_batches(self, policy: Policy, games: GamesToPlay) -> Results:
        size = _POLICY_BATCH
        if self.search == "beam":
            size //= operator.index(self.beam_width)
        elif self._search_of_policy:
            size = min(size, _HELD_NODES // operator.index(self.max_nodes))
        batches = [
            self._play_policy(policy, games[rows])
            for rows in missing_chunks(games.count, (), max(size, 1))
        ]
        return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}

    def _search(self, heuristic: Heuristic, games: GamesToPlay) -> Results:
        return _core.search_deals(interface.scorer(heuristic), games, self, heuristic.step_cost)

    def _playout(self, policy: Policy, games: GamesToPlay) -> _core.Playout:
        options = interface.playout_options(policy)
        return _core.Playout(games, self, self._search_of_policy, **options)

    def _play_policy(self, policy: Policy, games: GamesToPlay) -> Results:
        # Each step is a node, so a budget of nodes also bounds the steps.
        job = replace(self, max_steps=self.max_nodes) if self.search == OWN_SEARCH else self
        playout = job._playout(policy, games)
        budget = operator.index(self.max_nodes) if self.search else None
        results = playing.play(policy, playout, games.count, self._search_of_policy, budget)
        if self.search == OWN_SEARCH and NOT_COUNTED in results["nodes"]:
            raise ValueError(
                "max_nodes needs a count of the nodes, but the function read context.positions "
                "and never called context.add_nodes"
            )
        return results
