"""A policy playing a batch of games, all in step."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._agents import choosing
from freecell._agents.context import NOT_COUNTED, Context, take_rows
from freecell._agents.policy import Policy

# A function's own draws are independent of those that choose among its scores.
_SAMPLING, _FUNCTION = range(2)


def play(
    policy: Policy, playout: _core.Playout, count: int, is_beam: bool, max_nodes: int | None
) -> dict[str, NDArray[Any]]:
    """Plays all `count` games to their ends, and returns their results.

    In a beam, a game has a row for each of its positions. A decision that takes a game past
    `max_nodes` ends it, and is not played.
    """
    if policy._builtin == "random":
        playout.play_randomly()
    context = state = None
    cost = _Cost(count)
    for step in itertools.count():
        if not (rows := len(playout)):
            break
        observations, masks = playout.observe()
        if policy._context:
            steps = np.full(rows, step, np.int64)
            context = Context(playout.positions(), steps, playout.draws(_FUNCTION), state)
        if is_beam:
            scores = policy.scores(observations, masks, context)
        else:
            actions = policy._act(observations, masks, context, playout.draws(_SAMPLING))
        going_on = cost.charge(playout, context, max_nodes) if context else np.arange(rows)
        if is_beam:
            parents = playout.branch(choosing.surprise(scores, masks, policy._temperature or 1))
        else:
            parents = going_on[playout.step(actions[going_on])]
        if context:
            state = take_rows(context.state, parents, rows)
    return {**playout.results(), **(cost.results() if policy._context else {})}


class _Cost:
    """The nodes of each game of a function with a context: its rows, and what it has added."""

    def __init__(self, games: int) -> None:
        self.nodes = np.zeros(games, np.int64)
        self.has_read = self.has_added = False

    def charge(
        self, playout: _core.Playout, context: Context, max_nodes: int | None
    ) -> NDArray[np.intp]:
        """Counts one call, stops the games that are over the budget, and gives the others' rows."""
        games, added = playout.games(), context._added
        self.has_read |= context._has_read
        self.has_added |= added is not None
        np.add.at(self.nodes, games, 1 if added is None else 1 + added)
        is_over = self.nodes[games] > (np.inf if max_nodes is None else max_nodes)
        for game in np.unique(games[is_over]).tolist():
            playout.stop(game)
        return np.flatnonzero(~is_over)

    def results(self) -> dict[str, NDArray[Any]]:
        is_known = self.has_added or not self.has_read
        return {
            "nodes": self.nodes if is_known else np.full_like(self.nodes, NOT_COUNTED),
            "self_reported": np.full(len(self.nodes), self.has_added),
        }
