"""Recorded games: their actions as callers give them, and what replaying them shows."""

import operator
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from freecell import _core
from freecell._agents.answers import on_cpu
from freecell._agents.context import MOST_NODES, NOT_COUNTED, node_counts
from freecell._evaluation.settings import OWN_SEARCH
from freecell._evaluation.tables import Results, Table
from freecell._support.errors import IllegalMove, WrongType
from freecell._support.options import NUM_ACTIONS, Autoplay, check_integer


class Recorded(NamedTuple):
    """Some rows of a report. `actions` has those of all the games, one after another."""

    rows: NDArray[np.int64]
    deals: _core.Deals
    lengths: NDArray[np.int64]
    actions: NDArray[np.int16]

    def cut(self, most: int | NDArray[np.int64]) -> "Recorded":
        """The first `most` steps of each game."""
        starts = self.lengths.cumsum() - self.lengths
        ends = starts + self.lengths.clip(max=most)
        is_kept = np.arange(len(self.actions)) < np.repeat(ends, self.lengths)
        return self._replace(lengths=ends - starts, actions=self.actions[is_kept])


class Transitions(NamedTuple):
    """A row for each step of each game, in the order played, as an environment returns them.

    Attributes:
        observations, masks: What it shows before the action. The masks are booleans.
        actions, rewards, next_observations, terminated, truncated: The step.
        row: The game's row in the report's table.
    """

    observations: NDArray[Any]
    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float64]
    next_observations: NDArray[Any]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]
    row: NDArray[np.int64]


Transitions.__module__ = "freecell"


class Episodes(NamedTuple):
    """What an environment holds and returns after each game's reset, and after each step.

    `starts` has the row of each reset. A step's action is in the row before its results.
    """

    starts: NDArray[np.int64]
    positions: _core.Positions
    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    truncated: NDArray[np.bool_]


def of_table(
    table: Table, rows: NDArray[np.int64], settings: dict[str, Any], boards: _core.Positions | None
) -> Recorded:
    """The games in `table`, which has these `rows` of a run."""
    key, ids = settings["key"], table.column(0).to_numpy()
    named: dict[str, Any] = {f"{key}s": ids} if boards is None else {"boards": boards[ids]}
    deals = _core.Deals(**named, rules=settings["rules"])
    chunks = [chunk.flatten().to_numpy() for chunk in table["actions"].chunks]
    actions = np.concatenate([np.empty(0, np.int16), *chunks])
    return Recorded(rows, deals, table["steps"].to_numpy(), actions)


def env_options(settings: dict[str, Any], /, **given: Any) -> dict[str, Any]:
    """The options of an environment that plays as a run did, but for those given."""
    defaults = {
        "observation": "cards",
        "reward": "progress",
        "step_penalty": 0.0,
        "loss_penalty": 0.0,
        # A heuristic never returns to a position, but games from elsewhere may.
        "mask_repeats": settings.get("mask_repeats", settings["agent"] != "actions"),
        "max_episode_steps": settings.get("max_steps", -1),
    }
    for name in given:
        if name not in defaults:
            raise WrongType(f"unknown option {name!r}; the options are {', '.join(defaults)}")
    return {"rules": dict(settings["rules"]), "autoplay": settings["autoplay"]} | defaults | given


def episodes(games: Recorded, options: dict[str, Any]) -> Episodes:
    """Plays the games in an environment with `options`."""
    settings = _core.Settings(on_illegal="raise", **options)
    return Episodes(*_core.step_through(settings, games))


def transitions(games: Recorded, options: dict[str, Any]) -> Transitions:
    played = episodes(games, options)
    is_step = np.ones(len(played.positions), np.bool_)
    is_step[played.starts] = False
    after = np.flatnonzero(is_step)
    before = after - 1
    return Transitions(
        observations=played.positions[before].observe(options["observation"]),
        masks=played.masks[before],
        actions=played.actions[before],
        rewards=played.rewards[after],
        next_observations=played.positions[after].observe(options["observation"]),
        terminated=played.terminated[after],
        truncated=played.truncated[after],
        row=games.rows[np.searchsorted(played.starts, after) - 1],
    )


def read_actions(actions: Any, deals: _core.Deals) -> Recorded:
    """A list of actions for each of `deals`. Whether they are legal is not checked here."""
    listed = actions.to_pylist() if hasattr(actions, "to_pylist") else on_cpu(actions)
    games = [_game(row, game) for row, game in enumerate(_items("actions", listed))]
    if len(games) != len(deals):
        raise ValueError(
            f"actions must have a list for each of the {len(deals)} deals, not {len(games)}"
        )
    lengths = np.array([len(game) for game in games], np.int64)
    return Recorded(np.arange(len(games), dtype=np.int64), deals, lengths, np.concatenate(games))


def limits_of(max_steps: object, max_nodes: object, has_nodes: bool) -> dict[str, Any]:
    """The settings for the limits that are given with games that are handed in."""
    limits: dict[str, Any] = {}
    if max_steps is not None:
        limits["max_steps"] = check_integer("max_steps", max_steps, 1, sys.maxsize)
    if max_nodes is not None:
        if not has_nodes:
            raise ValueError("max_nodes needs nodes=, the positions expanded for each game")
        limits["search"] = OWN_SEARCH
        limits["max_nodes"] = check_integer("max_nodes", max_nodes, 1, MOST_NODES)
    return limits


def judge(
    games: Recorded, autoplay: Autoplay, nodes: ArrayLike | None, limits: dict[str, Any]
) -> Results:
    """The results of games that were handed in, within `"max_steps"` and `"max_nodes"`."""
    count = len(games.rows)
    spent = np.full(count, NOT_COUNTED) if nodes is None else node_counts("nodes", nodes, count)
    results = _core.check_games(games, autoplay)
    if limits:
        is_over = spent > limits.get("max_nodes", np.inf)
        games = games.cut(np.where(is_over, 0, limits.get("max_steps", games.lengths)))
        results = _core.check_games(games, autoplay)
    cost = {"nodes": spent, "self_reported": np.array(nodes is not None)}
    return results | cost | {"actions": games.actions}


def _items(name: str, value: Any) -> list[Any]:
    is_ordered = not isinstance(value, str | bytes | set | frozenset | dict)
    if not (isinstance(value, Iterable) and is_ordered and getattr(value, "ndim", 1) > 0):
        raise WrongType(f"{name} must be a list, not {type(value).__name__}")
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _game(row: int, game: Any) -> NDArray[np.int16]:
    actions = _items(f"row {row}: the actions of a game", on_cpu(game))
    for step, action in enumerate(actions):
        try:
            index = operator.index(None if isinstance(action, bool | np.bool_) else action)  # type: ignore[arg-type]
        except TypeError:
            found = type(action).__name__
            raise WrongType(
                f"row {row}, step {step}: action must be an integer, not {found}"
            ) from None
        if not 0 <= index < NUM_ACTIONS:
            raise IllegalMove(f"row {row}, step {step}: action must be from 0 to 259, not {index}")
        actions[step] = index
    return np.array(actions, np.int16)
