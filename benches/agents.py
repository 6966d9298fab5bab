"""A compiled heuristic against the same weights and on two threads, and the cost of `record=True`.

Needs the `numba` extra.
"""

import argparse
import functools
import multiprocessing
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numba
from timing import ratio, take_turns

import freecell as fc

WEIGHTS = {"cards_left": 1, "blockers": 2, "free_cells": -1}


@numba.cfunc("float64(CPointer(uint8), voidptr)")  # type: ignore[untyped-decorator]
def blocked(pointer: Any, _: Any) -> float:
    """`WEIGHTS`, as in docs/heuristics.md."""
    grid = numba.carray(pointer, (27, 10))
    score = 0
    for slot in range(10):
        card = grid[0, slot]  # a cell: 52 is empty, and 53 is not in the game
        score += (card < 52) - (card == 52)
        lowest, row = 13, 2
        while row < 27 and grid[row, slot] < 52:
            rank = grid[row, slot] >> 2
            score += 1 + 2 * (rank > lowest)
            lowest = min(lowest, rank)
            row += 1
    return score


def search(kind: str, seeds: range, threads: int = 1) -> Any:
    source = {"compiled": blocked, "weights": WEIGHTS}[kind]
    return fc.evaluate(fc.Heuristic(source, step_cost=0.5), seeds=seeds, threads=threads).table


def nodes(kind: str, seeds: range, threads: int = 1) -> int:
    return int(search(kind, seeds, threads)["nodes"].to_numpy().sum())


def compiled_speed(deals: int, rounds: int) -> None:
    def alone(kind: str) -> float:
        start = time.process_time()
        return nodes(kind, range(deals)) / (time.process_time() - start)

    def threads() -> float:
        start = time.perf_counter()
        return nodes("compiled", range(2 * deals), 2) / (time.perf_counter() - start)

    def processes() -> float:
        # Both have the same deals, so neither waits for the other.
        start = time.perf_counter()
        return sum(pool.map(nodes, ["compiled"] * 2, [range(deals)] * 2)) / (
            time.perf_counter() - start
        )

    assert search("compiled", range(50)) == search("weights", range(50))
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        cases = {kind: functools.partial(alone, kind) for kind in ("weights", "compiled")}
        rates = take_turns({**cases, "two threads": threads, "two processes": processes}, rounds)
    print("Best-first search, positions expanded a second")
    for name, results in rates.items():
        print(f"  {name:<16}{statistics.median(results):>12,.0f}")
    print(f"  compiled is {ratio(rates, 'compiled', 'weights'):.2f}x the weights")
    print(f"  two threads are {ratio(rates, 'two threads', 'two processes'):.2f}x two processes")


def recording_cost(deals: int, rounds: int) -> None:
    def play(record: bool, stream: bool) -> float:
        options: dict[str, Any] = {"seeds": range(deals), "search": "greedy", "threads": 1}
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            fc.evaluate(
                fc.Heuristic("tuned"), **options, record=record, out=folder if stream else None
            )
            return time.process_time() - start

    print("Greedy play on one thread, CPU time with record=True")
    for stream in (False, True):
        cases = {str(record): functools.partial(play, record, stream) for record in (False, True)}
        times = take_turns(dict(cases), rounds)
        print(f"  {'with out=' if stream else 'in memory':<16}{ratio(times, 'True', 'False'):.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--deals", type=int, default=300, help="for a search; greedy play gets 4x")
    args = parser.parse_args()
    compiled_speed(args.deals, args.rounds)
    # The difference is small beside the machine's drift, so it takes many short rounds.
    recording_cost(4 * args.deals, 5 * args.rounds)


if __name__ == "__main__":
    main()
