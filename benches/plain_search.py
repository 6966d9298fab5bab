"""The peer for `evaluation.py`: best-first search in plain Python, as one might write it oneself.

It has the engine's moves and safe autoplay, and the weights of the `"tips"` heuristic.
"""

import heapq
from collections.abc import Iterator
from itertools import pairwise

Columns = tuple[tuple[int, ...], ...]
# The columns and the cards in cells, both sorted, and the cards home in each suit.
State = tuple[Columns, tuple[int, ...], tuple[int, ...]]

CELLS = 4
WEIGHTS = {
    "cards_left": 2.0,
    "ace_two_depth": 1.0,
    "free_cells": -2.0,
    "empty_columns": -4.0,
    "same_colour": 1.0,
}
RED = [card % 4 in (1, 2) for card in range(52)]


def fits(card: int, parent: int) -> bool:
    return parent // 4 == card // 4 + 1 and RED[card] != RED[parent]


def score(state: State) -> float:
    columns, cells, home = state
    depth = clumps = 0
    for column in columns:
        depth += sum(above for above, card in enumerate(reversed(column)) if card < 8)
        clumps += sum(RED[lower] == RED[upper] for lower, upper in pairwise(column))
    return (
        WEIGHTS["cards_left"] * (52 - sum(home))
        + WEIGHTS["ace_two_depth"] * depth
        + WEIGHTS["free_cells"] * (CELLS - len(cells))
        + WEIGHTS["empty_columns"] * columns.count(())
        + WEIGHTS["same_colour"] * clumps
    )


def settle(columns: list[tuple[int, ...]], cells: tuple[int, ...], home: list[int]) -> State:
    """Sends safe cards home, and sorts what is left."""

    def goes_home(card: int) -> bool:
        rank, suit = divmod(card, 4)
        if home[suit] != rank:
            return False
        if rank > 1 and rank > (min(home[0], home[3]) if RED[card] else min(home[1], home[2])):
            return False
        home[suit] += 1
        return True

    before = -1
    while before != (before := sum(home)):
        cells = tuple(card for card in cells if not goes_home(card))
        for index, column in enumerate(columns):
            if column and goes_home(column[-1]):
                columns[index] = column[:-1]
    return tuple(sorted(columns)), tuple(sorted(cells)), tuple(home)


def lifts(state: State) -> Iterator[tuple[tuple[int, ...], Columns, tuple[int, ...]]]:
    """Each card or run that can be picked up, with the columns and cells that it leaves."""
    columns, cells, _ = state
    for index, card in enumerate(cells):
        yield (card,), columns, cells[:index] + cells[index + 1 :]
    for index, column in enumerate(columns):
        for cut in reversed(range(len(column))):
            yield column[cut:], (*columns[:index], column[:cut], *columns[index + 1 :]), cells
            if not fits(column[cut], column[cut - 1]):
                break


def children(state: State) -> Iterator[State]:
    columns, cells, home = state
    capacity = (CELLS - len(cells) + 1) << columns.count(())
    for run, rest, held in lifts(state):
        head = run[0]
        if len(run) == 1 and home[head % 4] == head // 4:
            yield settle(list(rest), held, [n + (suit == head % 4) for suit, n in enumerate(home)])
        if len(run) == 1 and len(held) == len(cells) < CELLS:
            yield settle(list(rest), (*held, head), list(home))
        for index, column in enumerate(columns):
            if column:
                allowed = fits(head, column[-1]) and len(run) <= capacity
            else:  # sorting puts the empty columns first
                allowed = index == 0 and len(run) <= capacity // 2 and run not in columns
            if allowed:
                yield settle([*rest[:index], column + run, *rest[index + 1 :]], held, list(home))


def deal(columns: Columns) -> State:
    return settle(list(columns), (), [0] * 4)


def best_first(start: State, max_nodes: int) -> int:
    """Searches until a win, and returns the number of positions expanded."""
    queue, seen, nodes = [(0.0, 0, start)], {start}, 0
    while queue and nodes < max_nodes:
        state = heapq.heappop(queue)[2]
        if sum(state[2]) == 52:
            break
        nodes += 1
        for child in children(state):
            if child not in seen:
                seen.add(child)
                heapq.heappush(queue, (score(child), -nodes, child))
    return nodes
