"""Steps a second of `train_value`, on one thread and on two."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

from timing import ratio, take_turns

import freecell as fc

MILLION = 1_000_000


def rate(steps: int, train: Callable[[], object]) -> float:
    start = time.perf_counter()
    train()
    return steps / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=MILLION)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    cases: dict[str, Callable[[], float]] = {
        name: partial(rate, args.steps, partial(fc.train_value, args.steps, threads=threads))
        for name, threads in (("one thread", 1), ("two threads", 2))
    }
    rates = take_turns(cases, args.rounds)
    for name, found in rates.items():
        print(f"{name:<14}{statistics.median(found):>10,.0f} steps a second")
    print(f"two threads are {ratio(rates, 'two threads', 'one thread'):.2f}x one")


if __name__ == "__main__":
    main()
