"""Tune one column of the solver's weights with CMA-ES, on seeded deals only.

`hasty`, `thorough`, `kings`, `suit` and `suit_kings` are for the search over macro moves: they
minimise its work, and a little the length of its wins, on the deals of a game that can be won.
`short` minimises the moves of a narrow beam. `steady`, the built-in "tuned" heuristic, minimises
the nodes of a long best-first search, so failures weigh most.
Tuning starts from the column as it stands and rewrites it; build again to use the result.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import cma
import numpy as np
from numpy.typing import NDArray

import freecell as fc
from freecell import _core
from freecell._evaluation.chunks import GamesToPlay
from freecell._evaluation.job import DEFAULTS, Job

SOURCE = Path(__file__).resolve().parents[1] / "src"
FEATURE_TABLE = SOURCE / "heuristic/tuned_weights.txt"
MACRO_TABLE = SOURCE / "solver/macro_search/weights.txt"
FIRST_SEED = 2**40  # far from TEST_SEEDS

BEAM_WIDTH = 20
LOST_MOVES = 100
QUICK_NODES = 100
STEADY_NODES = 3000

# For each column of macro weights: the game, whether its search is hasty, and its expansions.
MACRO_GAMES = {
    "hasty": (fc.Rules(), True, 100),
    "thorough": (fc.Rules(cells=2), False, 500),
    "kings": (fc.GAMES["forecell"], False, 500),
    "suit": (fc.GAMES["bakers-game"], True, 100),
    "suit_kings": (fc.GAMES["seahaven-towers"], True, 100),
}
LOST_WORK = 25  # for each expansion of the budget; one that is made takes about 14
MOVE_WORK = 0.015  # a move more is as bad as this share more work
# How much a macro feature differs between siblings, if not by about 1.
MACRO_SCALES = {
    "cards_home": 3,
    "covering_next": 5,
    "blockers": 4,
    "heads": 2,
    "head_ranks": 12,
    "colour_gap": 2,
    "move_cost": 3,
    "tolerance": 0.4,
    "resume_cost": 0.3,
}
MACRO_SIZE = 130  # the root mean square of the scaled weights, which suits the search's queue

Weights = dict[str, float]
Seeds = NDArray[np.int64]


class Problem(NamedTuple):
    table: Path
    seeds: Seeds
    cost: Callable[[Weights, Seeds], float]
    scales: dict[str, float]
    """Multiplied by these, all weights suit one step size."""
    size: float
    decimals: int


def read_table(path: Path) -> dict[str, Weights]:
    header, *rows = (line.split() for line in path.read_text().splitlines())
    return {name: {row[0]: float(row[i]) for row in rows} for i, name in enumerate(header) if i}


def write_table(path: Path, table: dict[str, Weights], decimals: int) -> None:
    lines = [f"{'feature':20}" + "".join(f"{name:>11}" for name in table)]
    for row in next(iter(table.values())):
        lines.append(f"{row:20}" + "".join(f"{w[row]:11.{decimals}f}" for w in table.values()))
    path.write_text("\n".join(lines) + "\n")


def macro_problem(column: str, seeds: Seeds) -> Problem:
    rules, is_hasty, budget = MACRO_GAMES[column]

    def cost(weights: Weights, seeds: Seeds) -> float:
        deals, whole = (
            _core.Deals(seeds=seeds, rules=rules),
            {k: round(w) for k, w in weights.items()},
        )
        work, moves = np.array(_core.macro_searches(deals, whole, is_hasty, budget)).T
        lost = moves < 0
        work[lost], moves[lost] = LOST_WORK * budget, LOST_MOVES
        return float(np.log(work.mean()) + MOVE_WORK * moves.mean())

    won = (
        fc.solve_many(seeds=seeds, rules=rules, max_nodes=4 * budget, threads=1).status == "solved"
    )
    scales = {name: MACRO_SCALES.get(name, 1) for name in read_table(MACRO_TABLE)[column]}
    return Problem(MACRO_TABLE, seeds[won], cost, scales, MACRO_SIZE, decimals=0)


def search(
    weights: Weights, seeds: Seeds, max_nodes: int, beam_width: int = 0
) -> dict[str, NDArray[Any]]:
    """The results of the solver's beam, or without a width, of plain best-first search."""
    heuristic = fc.Heuristic({name: weights[name] for name in fc.BOARD_FEATURES})
    options = DEFAULTS | {"max_nodes": max_nodes, "beam_width": beam_width or 1}
    job = Job(heuristic, "beam" if beam_width else "best-first", "safe", False, 1, **options)  # type: ignore[arg-type]
    games, cost = GamesToPlay(_core.Deals(seeds=seeds), len(seeds)), weights["step_cost"]
    results = _core.search_deals(heuristic.weights or {}, games, job, cost, as_solver=True)
    return {**results, "lost": results["status"] != _core.STATUSES.index("solved")}


def feature_problem(column: str, seeds: Seeds) -> Problem:
    def moves(weights: Weights, seeds: Seeds) -> float:
        found = search(weights, seeds, 50 * BEAM_WIDTH, BEAM_WIDTH)
        return float(np.where(found["lost"], LOST_MOVES, found["moves"]).mean())

    def nodes(weights: Weights, seeds: Seeds) -> float:
        found = search(weights, seeds, STEADY_NODES)
        return float(np.where(found["lost"], 2 * STEADY_NODES, found["nodes"]).mean())

    if column == "steady":  # failures are rare, so train on deals that are hard for the solver
        seeds = seeds[
            fc.solve_many(seeds=seeds, max_nodes=QUICK_NODES, threads=1).status == "unknown"
        ]
    cost = nodes if column == "steady" else moves
    return Problem(FEATURE_TABLE, seeds, cost, feature_scales(), size=1, decimals=3)


def feature_scales() -> dict[str, float]:
    """How much each board feature differs between siblings."""
    random = np.random.default_rng(0)
    positions = fc.Positions(seeds=range(FIRST_SEED, FIRST_SEED + 300))
    changes = []
    for _ in range(30):
        children, parents, _ = positions.expand()
        changes.append(children.features() - positions.features()[parents])
        positions = children[random.choice(len(children), 300)]
    scales = np.maximum(np.concatenate(changes).std(axis=0, dtype=np.float64), 0.5)
    return dict(zip(fc.BOARD_FEATURES, scales.tolist(), strict=True)) | {"step_cost": 2.0}


def tune(problem: Problem, start: Weights, generations: int, deals: int, step: float) -> Weights:
    scales = np.array(list(problem.scales.values()))

    def normalised(scaled: NDArray[np.float64]) -> NDArray[np.float64]:
        return scaled * float(np.sqrt(len(scaled) / (scaled @ scaled)))

    def named(scaled: NDArray[np.float64]) -> Weights:
        values = problem.size * normalised(scaled) / scales
        weights = dict(zip(problem.scales, values.tolist(), strict=True))
        return {**weights, "step_cost": abs(weights["step_cost"])}

    scaled = normalised(np.array([start[name] for name in problem.scales]) * scales)
    strategy = cma.CMAEvolutionStrategy(scaled, step, {"popsize": 24, "seed": 1, "verbose": -9})
    random = np.random.default_rng(0)
    means = []
    for generation in range(generations):
        seeds = random.choice(problem.seeds, deals)
        candidates = strategy.ask()
        costs = [problem.cost(named(candidate), seeds) for candidate in candidates]
        strategy.tell(candidates, costs)
        means.append(normalised(strategy.mean))
        if generation % 10 == 0:
            print(f"generation {generation}: median cost {np.median(costs):.3f}", flush=True)
    # The costs are noisy, so the average of the last means is better than the last alone.
    tuned = named(np.mean(means[-len(means) // 4 :], axis=0))
    check = random.choice(problem.seeds, 20 * deals)
    print(f"cost {problem.cost(start, check):.3f} before, {problem.cost(tuned, check):.3f} after")
    return tuned


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("column", choices=[*MACRO_GAMES, "short", "steady"])
    parser.add_argument("--start", help="the column to start from")
    parser.add_argument("--generations", type=int, default=100)
    parser.add_argument("--deals", type=int, default=300, help="for each candidate")
    parser.add_argument("--pool", type=int, default=100_000, help="seeds to draw deals from")
    parser.add_argument("--step", type=float, default=0.2)
    options = parser.parse_args()

    make = macro_problem if options.column in MACRO_GAMES else feature_problem
    problem = make(options.column, np.arange(FIRST_SEED, FIRST_SEED + options.pool))
    print(f"{len(problem.seeds):,} training deals")
    start = read_table(problem.table)[options.start or options.column]
    tuned = tune(problem, start, options.generations, options.deals, options.step)
    write_table(
        problem.table, read_table(problem.table) | {options.column: tuned}, problem.decimals
    )


if __name__ == "__main__":
    main()
