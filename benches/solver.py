"""The solver against Freecell Solver (Debian's `freecell-solver-bin`): one thread, CPU time."""

import argparse
import multiprocessing
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from timing import cpu_seconds, ratio, take_turns

import freecell as fc

IMPOSSIBLE = [11982, 146692, 186216, 455889, 495505, 512118, 517776, 781948]
OTHER_RULES: list[tuple[str | dict[str, int], int]] = [
    ({"cells": 3}, 32000),
    ({"cells": 2}, 4000),
    ({"cells": 1}, 4000),
    *((name, 4000) for name in fc.GAMES if name != "freecell"),
]
MOVE = re.compile(r"\b[1-8a-d][1-8a-dh](?:v\w)?\b")


def fc_solve(deal: int, *options: str) -> str:
    command = ["fc-solve", *options, "-"]
    board = str(fc.Game(deal=deal))
    return subprocess.run(command, input=board, capture_output=True, text=True, check=False).stdout


def first_32000() -> None:
    """Takes turns on blocks of 4,000 deals, so that both sides meet the same noise."""
    ours = theirs = 0.0
    for start in range(1, 32001, 4000):
        deals = range(start, start + 4000)
        peer = ["freecell-solver-range-parallel-solve", str(start), str(deals[-1]), "4000"]
        ours += cpu_seconds(lambda: fc.solve_many(deals=deals, threads=1))  # noqa: B023
        theirs += cpu_seconds(
            lambda: subprocess.run([*peer, "-l", "lg"], capture_output=True, check=True)  # noqa: B023
        )
    rates = f"{32000 / ours:,.0f} deals/s against {32000 / theirs:,.0f}"
    print(f"deals 1 to 32,000: {rates}, {theirs / ours:.2f}x")


def other_rules() -> None:
    for rules, count in OTHER_RULES:
        deals = range(1, count + 1)
        seconds = cpu_seconds(lambda: fc.solve_many(deals=deals, rules=rules, threads=1))  # noqa: B023
        print(f"{rules}, deals 1 to {count:,}: {count / seconds:,.0f} deals/s")


def impossible(rounds: int) -> None:
    def ours() -> None:
        assert set(fc.solve_many(deals=IMPOSSIBLE, threads=1).status) == {"unsolvable"}

    def theirs() -> None:
        assert all("could not solve" in fc_solve(deal, "-l", "fg") for deal in IMPOSSIBLE)

    cases = {"ours": lambda: cpu_seconds(ours), "peer": lambda: cpu_seconds(theirs)}
    times = take_turns(cases, rounds)
    seconds = " s against ".join(f"{statistics.median(each):.3f}" for each in times.values())
    print(f"eight impossible deals: {seconds} s, {ratio(times, 'peer', 'ours'):.1f}x")


def short(last_deal: int, peer_every: int) -> None:
    ours: list[int] = []
    theirs: list[int] = []

    def peer(deal: int) -> None:
        output = fc_solve(deal, "-l", "ve", "-m", "-snx")
        theirs.append(len(MOVE.findall(output.partition("This game is solveable")[0])))

    def solve(deal: int) -> None:
        ours.append(fc.solve(fc.Game(deal=deal), mode="short").moves)

    our_time = their_time = 0.0
    for deal in range(1, last_deal + 1):
        our_time += cpu_seconds(lambda: solve(deal))  # noqa: B023
        if deal % peer_every == 0:
            their_time += cpu_seconds(lambda: peer(deal))  # noqa: B023
    for name, moves, seconds in [("short", ours, our_time), ("fc-solve -l ve", theirs, their_time)]:
        each = f"{statistics.mean(moves):.2f} moves in {seconds / len(moves):.3f} s a deal"
        print(f"{name}, {len(moves):,} of deals 1 to {last_deal:,}: {each}")
    print(f"short: {their_time / len(theirs) / (our_time / len(ours)):.1f}x")


def solve_block(threads: int) -> None:
    fc.solve_many(deals=[*range(1, 8001)] * threads, threads=threads)


def two_threads(rounds: int) -> None:
    def wall_seconds(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        cases = {
            "threads": lambda: wall_seconds(lambda: solve_block(2)),
            "processes": lambda: wall_seconds(lambda: list(pool.map(solve_block, [1, 1]))),
        }
        times = take_turns(cases, rounds)
    print(f"two threads: {ratio(times, 'processes', 'threads'):.2f}x two processes")


def main() -> None:
    sections: dict[str, Callable[[], None]] = {
        "first_32000": first_32000,
        "other_rules": other_rules,
        "impossible": lambda: impossible(options.rounds),
        "short": lambda: short(options.short_deals, options.peer_every),
        "two_threads": lambda: two_threads(options.rounds),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=sections)
    parser.add_argument("--rounds", type=int, default=5, help="for impossible and two_threads")
    parser.add_argument("--short-deals", type=int, default=1000)
    parser.add_argument("--peer-every", type=int, default=1, help="run -l ve on 1 deal in N")
    options = parser.parse_args()
    for name, section in sections.items():
        if options.only in (None, name):
            section()


if __name__ == "__main__":
    main()
