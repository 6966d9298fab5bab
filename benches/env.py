"""Steps a second from Python, against Gymnasium's CartPole and a plain fill of the outputs.

Actions are random and legal. Every option but the threads and `copy` has its default.
Only `step` is timed.
"""

import argparse
import multiprocessing
import statistics
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import gymnasium
import numpy as np
from timing import ratio, resident_bytes, take_turns

import freecell as fc

ROWS = 4096
ROUND_SECONDS = 0.15
Case = Callable[[], float]


def stepping(step: Callable[[Any], object], sample: Callable[[], Any], rows: int) -> Case:
    def run() -> float:
        spent, steps = 0.0, 0
        while spent < ROUND_SECONDS:
            actions = sample()
            start = time.perf_counter()
            step(actions)
            spent += time.perf_counter() - start
            steps += rows
        return steps / spent

    return run


def freecell(rows: int = ROWS, threads: int | None = 1, copy: bool = False, **options: Any) -> Case:
    envs = fc.FreeCellVectorEnv(rows, threads=threads, copy=copy, **options)
    envs.reset(seed=0)
    for _ in range(min(600, 3_000_000 // rows)):  # until the rows are at all stages of an episode
        envs.step(envs.sample_actions())
    return stepping(envs.step, envs.sample_actions, rows)


def cartpole() -> Case:
    envs = gymnasium.make_vec("CartPole-v1", ROWS, vectorization_mode="vector_entry_point")
    envs.reset(seed=0)
    random = np.random.default_rng(0)
    return stepping(envs.step, lambda: random.integers(2, size=ROWS), ROWS)


def fill(observation: Any) -> Case:
    """A `memset` of every array that a step returns."""
    envs = fc.FreeCellVectorEnv(ROWS, observation=observation)
    envs.reset(seed=0)
    *arrays, info = envs.step(envs.sample_actions())
    outputs = [*arrays, *info.values(), np.zeros(ROWS, np.uint64)]
    memory = [np.zeros(np.asarray(array).nbytes, np.uint8) for array in outputs]
    return stepping(lambda _: [array.fill(1) for array in memory], lambda: None, ROWS)  # type: ignore[func-returns-value]


def single(name: str) -> Case:
    env = gymnasium.make(name)
    random = np.random.default_rng(0)
    _, info = env.reset(seed=0)

    def run() -> float:
        nonlocal info
        spent, steps = 0.0, 10_000
        for draw in random.random(steps):
            legal = np.flatnonzero(info.get("action_mask", (1, 1)))
            action = int(legal[int(draw * len(legal))])
            start = time.perf_counter()
            _, _, terminated, truncated, info = env.step(action)
            spent += time.perf_counter() - start
            if terminated or truncated:
                _, info = env.reset()
        return steps / spent

    return run


def one_thread(rounds: int) -> None:
    cases = {"CartPole": cartpole()}
    for kind in ("cards", "grid", "counts", "reach", "features"):
        cases[kind] = freecell(observation=kind)
        cases[f"{kind}, copy=True"] = freecell(observation=kind, copy=True)
        cases[f"{kind}, with repeats"] = freecell(observation=kind, mask_repeats=False)
        cases[f"fill {kind}"] = fill(kind)
    rates = take_turns(cases, rounds)
    print(f"{ROWS:,} envs, one thread    M steps/s  x CartPole  x fill")
    for name, rate in rates.items():
        peer = "fill " + name.split(",")[0]
        to_fill = f"{ratio(rates, name, peer):7.2f}" if peer in rates else ""
        millions = statistics.median(rate) / 1e6
        print(f"  {name:24}{millions:8.2f} {ratio(rates, name, 'CartPole'):11.2f} {to_fill}")


def headline(rounds: int) -> None:
    """The default environment and the fastest setting, on all cores."""
    cases = {
        "CartPole": cartpole(),
        "defaults": freecell(threads=None, copy=True),
        "fastest": freecell(threads=None, copy=False, observation="cards", mask_repeats=False),
    }
    rates = take_turns(cases, rounds)
    for name, rate in rates.items():
        to_peer = ratio(rates, name, "CartPole")
        print(f"{name}: {statistics.median(rate) / 1e6:.2f} M steps/s, {to_peer:.2f} x CartPole")


def resets(rounds: int) -> None:
    envs = fc.FreeCellVectorEnv(ROWS, observation="cards", threads=1, copy=False)
    envs.reset(seed=0)
    for _ in range(20):
        envs.step(envs.sample_actions())
    starts = {"seed": range(ROWS), "board": envs.positions()}
    cases = {
        key: stepping(lambda options: envs.reset(options=options), {key: value}.copy, ROWS)
        for key, value in starts.items()
    }
    rates = take_turns(cases | {"fill": fill("cards")}, rounds)
    print(
        f"a reset of every row from Positions: {statistics.median(rates['board']) / 1e6:.2f} M/s, "
        f"{ratio(rates, 'seed', 'board'):.2f} x the time from seeds, "
        f"{ratio(rates, 'board', 'fill'):.2f} x fill"
    )


def one_env(rounds: int) -> None:
    rates = take_turns({name: single(name) for name in ("FreeCell-v1", "CartPole-v1")}, rounds)
    rate = statistics.median(rates["FreeCell-v1"])
    print(f"one env: {rate:,.0f} steps/s, {ratio(rates, *rates):.2f} x CartPole")


def serve(pipe: Connection, rows: int, observation: str) -> None:
    case = freecell(rows, observation=observation)
    while pipe.recv():
        pipe.send(case())


def against_two_processes(rows: int, kind: str, rounds: int) -> str:
    """Two threads on one batch, against two processes with half of it each."""
    context = multiprocessing.get_context("spawn")
    pipes = [context.Pipe() for _ in range(2)]
    for _, far_end in pipes:
        context.Process(target=serve, args=(far_end, rows // 2, kind), daemon=True).start()

    def processes(keep_going: bool = True) -> float:
        for pipe, _ in pipes:
            pipe.send(keep_going)
        return sum(pipe.recv() for pipe, _ in pipes) if keep_going else 0.0

    cases = {
        "one": freecell(rows, 1, observation=kind),
        "two": freecell(rows, 2, observation=kind),
        "processes": processes,
    }
    rates = take_turns(cases, rounds)
    processes(keep_going=False)
    millions = statistics.median(rates["two"]) / 1e6
    to_one, to_processes = ratio(rates, "two", "one"), ratio(rates, "two", "processes")
    return f"{millions:8.2f} {to_one:13.2f} {to_processes:16.2f}"


def two_threads(rounds: int) -> None:
    print("two threads              M steps/s  x one thread  x two processes")
    for kind, rows in [("cards", ROWS), ("cards", 16 * ROWS), ("features", ROWS)]:
        print(f"  {kind + f', {rows:,} envs':24}{against_two_processes(rows, kind, rounds)}")
    for kind in ("cards", "features"):
        ratios = []
        for rows in (8, 64, 128, 256, 1024, 2048):
            cases = {str(threads): freecell(rows, threads, observation=kind) for threads in (2, 1)}
            ratios.append(f"{rows}: {ratio(take_turns(cases, rounds // 2), '2', '1'):.2f}")
        print(f"  {kind}, x one thread by envs: {', '.join(ratios)}")


def memory(_rounds: int) -> None:
    rows = 1_000_000
    before = resident_bytes()
    envs = fc.FreeCellVectorEnv(rows, observation="cards", copy=False)
    envs.reset(seed=0)
    for _ in range(20):
        observations, *_, info = envs.step(envs.sample_actions())
    outputs = observations.nbytes + info["action_mask"].nbytes
    print(f"a million envs: {(resident_bytes() - before - outputs) / rows:.0f} bytes each")


def main() -> None:
    in_order = (memory, headline, one_thread, resets, one_env, two_threads)
    sections = {section.__name__: section for section in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=sections)
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    for name, section in sections.items():
        if arguments.only in (None, name):
            section(arguments.rounds)


if __name__ == "__main__":
    main()
