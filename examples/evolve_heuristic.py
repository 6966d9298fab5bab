"""Evolve the weights of a heuristic with CMA-ES, then report on deals 1 to 32,000.

Needs the `tune` extra. Training sees only seeded shuffles, never a numbered deal.
"""

import argparse
import json
from pathlib import Path

import cma
import numpy as np
from numpy.typing import NDArray

import freecell as fc

MAX_NODES = 10_000
FIRST_TRAINING_SEED = 2**40

Integers = NDArray[np.int64]


def feature_scales(rng: np.random.Generator) -> NDArray[np.float64]:
    """How much a move changes each feature, so that a step in any weight matters about as much."""
    positions = fc.Positions(seeds=range(FIRST_TRAINING_SEED, FIRST_TRAINING_SEED + 200))
    changes = []
    for _ in range(40):
        children, parents, _ = positions.expand()
        changes.append(children.features() - positions.features()[parents])
        scores = fc.Heuristic("tips")(children) + rng.gumbel(size=len(children))
        by_parent = np.lexsort((scores, parents))
        positions = children[by_parent[np.unique(parents, return_index=True)[1]]]
    scales: NDArray[np.float64] = np.concatenate(changes).std(axis=0, dtype=np.float64)
    return scales


def nodes(
    heuristic: fc.Heuristic, seeds: Integers, max_nodes: int, threads: int | None
) -> Integers:
    table = fc.evaluate(heuristic, seeds=seeds, max_nodes=max_nodes, threads=threads).table
    return np.asarray(table["nodes"])


def evolve(generations: int, deals: int, seed: int, threads: int | None) -> fc.Heuristic:
    rng = np.random.default_rng(seed)
    scales = feature_scales(rng)

    def heuristic(genes: NDArray[np.float64]) -> fc.Heuristic:
        """A gene for each feature, then one for the cost of a step. Only their ratios matter."""
        *weights, step_cost = (genes / np.linalg.norm(genes) / [*scales, 1]).round(4).tolist()
        named = dict(zip(fc.BOARD_FEATURES, weights, strict=True))
        return fc.Heuristic(named, step_cost=abs(step_cost))

    def hard_seeds(rivals: list[fc.Heuristic], threshold: int) -> Integers:
        """Fresh deals, each hard for a rival. Easy ones would say little about the last 0.1%."""
        hard = np.empty(0, np.int64)
        while len(hard) < deals:
            seeds = rng.integers(FIRST_TRAINING_SEED, 2**63, 2 * deals)
            spent = nodes(rivals[rng.integers(len(rivals))], seeds, threshold, threads)
            hard = np.append(hard, seeds[spent == threshold])
        return hard[:deals]

    tips = fc.Heuristic("tips").weights or {}
    start = np.append([tips.get(name, 0.0) for name in fc.BOARD_FEATURES] * scales, 1.0)
    options = {"popsize": 24, "seed": int(rng.integers(1, 2**31)), "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(start / np.linalg.norm(start), 0.15, options)
    means = []
    # As the heuristics improve, so does the budget, and with it what counts as hard.
    for generation, budget in enumerate(np.geomspace(500, MAX_NODES, generations).astype(int), 1):
        candidates = strategy.ask()
        rivals = [heuristic(genes) for genes in candidates]
        seeds = hard_seeds(rivals, budget // 12)
        costs = [nodes(rival, seeds, budget, threads).mean() for rival in rivals]
        strategy.tell(candidates, costs)
        means.append(strategy.mean / np.linalg.norm(strategy.mean))
        if generation % 10 == 0:
            summary = f"{np.median(costs):,.0f} of {budget:,} nodes a hard deal"
            print(f"generation {generation}: {summary}", flush=True)
    # Costs are noisy, so the average of the last few means is better than the last alone.
    return heuristic(np.mean(means[-len(means) // 8 :], axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=100)
    parser.add_argument("--deals", type=int, default=100, help="hard deals in a generation")
    parser.add_argument("--last-deal", type=int, default=32_000, help="where the report ends")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--save", type=Path, help="a JSON file for the arguments of fc.Heuristic")
    args = parser.parse_args()

    evolved = evolve(args.generations, args.deals, args.seed, args.threads)
    print(evolved)
    if args.save:
        arguments = {"source": evolved.weights, "step_cost": evolved.step_cost}
        args.save.write_text(json.dumps(arguments, indent=2) + "\n")
    deals = range(1, args.last_deal + 1)
    print(
        fc.evaluate(evolved, deals=deals, max_nodes=MAX_NODES, threads=args.threads, name="evolved")
    )


if __name__ == "__main__":
    main()
