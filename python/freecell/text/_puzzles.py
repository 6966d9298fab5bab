"""Graded puzzles: the deals of a level's rules that can be won in a certain number of decisions.

The test puzzles never change, so nothing here may choose them by what a solver happens to find.
They are the first of `TEST_SEEDS` that pass three tests, each of which is a fact about the deal:

1. Its form is new, and is one of those kept for testing. The form of a position is the same in
   any order of columns and under any renaming of suits, and a hash of it keeps a quarter of all
   forms. Training draws from the others, so the two cannot meet, however small the deck.
2. Its fewest decisions are within the level's limits, by a complete search.
3. It can be won. A deal is passed over only on a proof that it cannot.
"""

import hashlib
import itertools
import random
from collections.abc import Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np

from freecell import TEST_SEEDS
from freecell._core import Game, Positions, Rules
from freecell._data.solver import solve
from freecell._data.symmetry import suit_symmetries
from freecell._support.errors import BudgetExhausted
from freecell._support.options import check_integer
from freecell.text import _prompts


class _Level(NamedTuple):
    """The rules of a level, and the limits on the decisions of its shortest wins."""

    rules: Rules
    fewest: int = 2
    most: int | None = None


_LEVELS = {
    1: _Level(Rules(cells=4, columns=4, ranks=3), fewest=2, most=3),
    2: _Level(Rules(cells=2, columns=4, ranks=4), fewest=4, most=5),
    3: _Level(Rules(cells=2, columns=5, ranks=5), fewest=6),
    4: _Level(Rules(cells=3, columns=5, ranks=6)),
    5: _Level(Rules(cells=2, columns=6, ranks=7)),
    6: _Level(Rules(cells=3, columns=6, ranks=8)),
    7: _Level(Rules(cells=3, columns=7, ranks=10)),
    8: _Level(Rules(cells=2, columns=8, ranks=11)),
    9: _Level(Rules(cells=4, columns=8, ranks=13)),
    10: _Level(Rules(cells=2, columns=8, ranks=13)),
}

LEVELS: Mapping[int, Rules] = MappingProxyType({n: level.rules for n, level in _LEVELS.items()})
"""The rules of each level, from 1 to 10."""

TEST_PUZZLES = 200
# Level 1, the smallest, has about 300,000 forms for training.
_MOST_TRAINING_PUZZLES = 100_000
# Their bounds: above `TEST_SEEDS`, and exact in any reader of JSON.
_TRAINING_SEEDS = (2**32, 2**53)
_TRAINING_NODES = 1_000_000
_BEAM_WIDTH = 50
_RENAMINGS = [bytes(each.cards.tolist()).ljust(256) for each in suit_symmetries()]


def puzzles(
    level: SupportsIndex,
    count: SupportsIndex = TEST_PUZZLES,
    split: Literal["test", "train"] | None = None,
    seed: SupportsIndex | None = None,
) -> list[dict[str, Any]]:
    """The first `count` puzzles of a level, each a dict of JSON values.

    The keys are `id`, `level`, `seed`, `rules`, `prompt` and `solution`. The position is that of
    `Game(seed=seed, rules=rules, autoplay="safe")`.

    Args:
        level: From 1, with 12 cards, to 10, the whole deck with two cells.
        count: At most 200 test puzzles, or 100,000 for training.
        split: Required. `"test"` puzzles never change, and no `"train"` puzzle is one of them.
        seed: Chooses the training puzzles; by default 0.
    """
    return list(generate(level, count, split, seed))


def generate(
    level: SupportsIndex, count: SupportsIndex, split: str | None, seed: SupportsIndex | None
) -> Iterator[dict[str, Any]]:
    """`puzzles`, one at a time."""
    level = check_integer("level", level, 1, len(_LEVELS))
    seeds: Iterable[int]
    if split == "test":
        if seed is not None:
            raise ValueError("the test puzzles are fixed: give a seed only with the split 'train'")
        seeds, most = TEST_SEEDS, TEST_PUZZLES
    elif split == "train":
        rng = random.Random(check_integer("seed", 0 if seed is None else seed, 0, 2**64 - 1))
        seeds = (rng.randrange(*_TRAINING_SEEDS) for _ in itertools.count())
        most = _MOST_TRAINING_PUZZLES
    else:
        raise ValueError(f"give split='test' to measure a model, or 'train', and not {split!r}")
    count = check_integer(f"count of {split} puzzles", count, 0, most)
    return itertools.islice(_among(seeds, level, for_test=split == "test"), count)


def _among(seeds: Iterable[int], level: int, for_test: bool) -> Iterator[dict[str, Any]]:
    rules = LEVELS[level]
    seen = set()
    for seed in seeds:
        game = Game(seed=seed, rules=rules, autoplay="safe")
        form = _form(game)
        if form in seen or (hashlib.sha256(form).digest()[0] < 64) != for_test:
            continue
        seen.add(form)
        if actions := _solution(game, _LEVELS[level], for_test):
            yield {
                "id": f"level{level}-{seed}",
                "level": level,
                "seed": seed,
                "rules": {"cells": rules.cells, "columns": rules.columns, "ranks": rules.ranks},
                "prompt": _prompts.for_puzzle(game),
                "solution": _written(game, actions),
            }


def _form(game: Game) -> bytes:
    """What a deal shares with just those that differ in the order of columns or names of suits."""
    columns = [bytes(column) for column in game.columns]
    return min(
        b"\xff".join(sorted(column.translate(renaming) for column in columns))
        for renaming in _RENAMINGS
    )


def _solution(game: Game, level: _Level, for_test: bool) -> list[int] | None:
    """A short win, if the game belongs to the level."""
    shortest = _shortest_win(game, level.most or level.fewest - 1)
    if shortest is not None:
        return shortest if len(shortest) >= level.fewest else None
    if level.most:
        return None
    nodes = 2**40 if for_test else _TRAINING_NODES
    found = solve(game, mode="short", beam_width=_BEAM_WIDTH, max_nodes=nodes)
    if for_test and found.status == "unknown":
        raise BudgetExhausted(f"the solver ran out of memory on seed {game.seed}")
    return list(map(int, found.actions))


def _shortest_win(game: Game, most: int) -> list[int] | None:
    """A win in the fewest decisions, if `most` are enough, by breadth-first search."""
    layer = Positions(games=[game], autoplay="safe")
    paths = np.empty((1, 0), np.int64)
    while not layer.won.any():
        if paths.shape[1] == most or not len(layer):
            return None
        distinct = np.unique(layer.keys(), return_index=True)[1]
        layer, parents, actions = layer[distinct].expand()
        paths = np.column_stack([paths[distinct[parents]], actions])
    return list(map(int, paths[layer.won.argmax()]))


def _written(game: Game, actions: list[int]) -> str:
    game, moves = game.copy(), []
    for action in actions:
        moves.append(game.write_move(action))
        game.play(action)
    return " ".join(moves)
