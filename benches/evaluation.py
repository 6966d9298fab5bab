"""The speed and memory of `evaluate`, against plain Python and against a NumPy heuristic."""

import argparse
import multiprocessing
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import plain_search
from timing import ratio, take_turns

import freecell as fc


def check_peer() -> None:
    """The comparison is fair only if the peer makes the same moves and gives the same scores."""
    positions, heuristic = fc.Positions(seeds=[0]), fc.Heuristic(plain_search.WEIGHTS)
    states = [plain_search.deal(fc.Game(seed=0).columns)]
    for _ in range(4):
        positions = positions.expand()[0]
        states = [child for state in states for child in plain_search.children(state)]
        assert sorted(map(plain_search.score, states)) == sorted(heuristic(positions).tolist())


def in_plain_python() -> float:
    starts = [plain_search.deal(fc.Game(seed=seed).columns) for seed in range(4)]
    start = time.process_time()
    nodes = sum(plain_search.best_first(state, 1000) for state in starts)
    return nodes / (time.process_time() - start)


def searching(agent: fc.Heuristic | fc.Policy, deals: int, **options: Any) -> Callable[[], float]:
    def run() -> float:
        start = time.process_time()
        report = fc.evaluate(agent, seeds=range(deals), threads=1, **options)
        return float(report.table["nodes"].to_numpy().sum() / (time.process_time() - start))

    return run


def in_numpy(native: fc.Heuristic) -> fc.Heuristic:
    weights = native.weights or {}
    vector = np.array([weights.get(name, 0) for name in fc.BOARD_FEATURES], np.float32)
    return fc.Heuristic(lambda positions: positions.features() @ vector, step_cost=native.step_cost)


def search_speed(rounds: int) -> None:
    check_peer()
    tips, tuned = fc.Heuristic(plain_search.WEIGHTS), fc.Heuristic("tuned")
    rates = take_turns(
        {
            "tips, plain Python": in_plain_python,
            "tips, native": searching(tips, 300),
            "tips, NumPy": searching(in_numpy(tips), 300),
            "tuned, native": searching(tuned, 3000),
            "tuned, NumPy": searching(in_numpy(tuned), 3000),
            "learned": searching(fc.Heuristic("learned"), 300),
            "tuned, diverse": searching(tuned, 3000, search="diverse"),
        },
        rounds,
    )
    print("Best-first search on one thread, positions expanded a CPU second")
    for name, results in rates.items():
        print(f"  {name:<20}{statistics.median(results):>12,.0f}")
    print(f"  native is {ratio(rates, 'tips, native', 'tips, plain Python'):.0f}x plain Python")
    print(f"  learned is {ratio(rates, 'learned', 'tips, plain Python'):.0f}x plain Python")
    for name in ("tips", "tuned"):
        print(f"  {name}: NumPy costs {ratio(rates, f'{name}, native', f'{name}, NumPy'):.1f}x")


def policy_speed(rounds: int) -> None:
    """The searches themselves, under a policy that costs next to nothing, and then the baseline."""
    liking = np.random.default_rng(0).normal(size=260).astype(np.float32)
    free = fc.Policy(lambda _, masks: np.broadcast_to(liking, masks.shape), observation="cards")
    cases = {
        search: searching(free, 200, search=search, max_nodes=1000)
        for search in ("beam", "best-first", "diverse", "levin")
    }
    cases["the baseline"] = searching(
        fc.Policy("baseline"), 200, search="best-first", max_nodes=200
    )
    rates = take_turns(cases, rounds)
    print("Search under a policy on one thread, nodes a CPU second")
    for name, results in rates.items():
        print(f"  {name:<20}{statistics.median(results):>12,.0f}{ratio(rates, name, 'beam'):6.2f}x")


def play_greedily(deals: int, stream: bool) -> tuple[float, float]:
    """The seconds taken, and this process's peak memory in MB (as Linux counts it)."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        out = folder if stream else None
        fc.evaluate(fc.Heuristic("tuned"), seeds=range(deals), search="greedy", out=out)
        seconds = time.perf_counter() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def scaling(deals: int) -> None:
    print("Greedy play on all cores, each run in a fresh process")
    for count, stream in [(deals, False), (deals, True), (10 * deals, True)]:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds, memory = fresh.submit(play_greedily, count, stream).result()
        where = "with out=" if stream else "in memory"
        print(f"  {count:>12,} deals {where}: {seconds:6.1f} s, {memory:4.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["search", "policies", "scaling"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--deals", type=int, default=1_000_000, help="the smaller greedy run")
    args = parser.parse_args()
    # Scaling goes first: a child process inherits its parent's peak memory.
    if args.only in (None, "scaling"):
        scaling(args.deals)
    if args.only in (None, "search"):
        search_speed(args.rounds)
    if args.only in (None, "policies"):
        policy_speed(args.rounds)


if __name__ == "__main__":
    main()
