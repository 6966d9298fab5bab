"""A policy playing a batch of games, all in step."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._agents.context import NOT_COUNTED, Context
from freecell._agents.policy import Policy
from freecell._agents.states import States

# A function's own draws are independent of those that choose among its scores.
_SAMPLING, _FUNCTION = range(2)


def play(
    policy: Policy, playout: _core.Playout, count: int, search: str | None, max_nodes: int | None
) -> dict[str, NDArray[Any]]:
    """Plays all `count` games to their ends, and returns their results.

    In a `search`, a game has a row for each position that is expanded. A decision that takes a game
    past `max_nodes` ends it, and is not played.
    """
    if policy._builtin == "random":
        playout.play_randomly()
    context, state, temperature = None, None, policy._temperature or 1
    cost, states = _Cost(count), States(goes_back=search not in (None, "beam"))
    while rows := len(playout):
        observations, masks = playout.observe()
        if policy._context:
            context = Context(playout.positions(), playout.steps(), playout.draws(_FUNCTION), state)
        if search:
            answer: Any = policy.scores(observations, masks, context)
        else:
            answer = policy._act(observations, masks, context, playout.draws(_SAMPLING))
        if context:
            cost.charge(playout, context, max_nodes)
        parents = playout.branch(answer, temperature) if search else playout.step(answer)
        if context:
            states.add(context.state, rows)
            state = states.of(parents)
    return {**playout.results(), **(cost.results() if policy._context else {})}


class _Cost:
    """The nodes of each game of a function with a context: its rows, and what it has added."""

    def __init__(self, games: int) -> None:
        self.nodes = np.zeros(games, np.int64)
        self.has_read = self.has_added = False

    def charge(self, playout: _core.Playout, context: Context, max_nodes: int | None) -> None:
        """Counts one call, and stops the games that are over the budget."""
        games, added = playout.games(), context._added
        self.has_read |= context._has_read
        self.has_added |= added is not None
        np.add.at(self.nodes, games, 1 if added is None else 1 + added)
        is_over = self.nodes[games] > (np.inf if max_nodes is None else max_nodes)
        for game in np.unique(games[is_over]).tolist():
            playout.stop(game)

    def results(self) -> dict[str, NDArray[Any]]:
        is_known = self.has_added or not self.has_read
        return {
            "nodes": self.nodes if is_known else np.full_like(self.nodes, NOT_COUNTED),
            "self_reported": np.full(len(self.nodes), self.has_added),
        }
