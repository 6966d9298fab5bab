"""Train on each game and on the mix of all, and print what each agent wins of every game."""

import argparse

import freecell as fc
from freecell._cli.table import formatted

SUITES = ["standard", *fc.GAME_SUITES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3_000_000, help="for each agent")
    steps = parser.parse_args().steps

    heuristics = {f"trained on {game}": fc.train_value(steps, game) for game in fc.GAMES}
    heuristics["trained on all"] = fc.train_value(steps, list(fc.GAMES))
    heuristics |= {name: fc.Heuristic(name) for name in ("learned", "tuned")}
    benchmarks = {
        label: fc.benchmark(agent, SUITES, search="greedy") for label, agent in heuristics.items()
    }
    benchmarks["baseline"] = fc.benchmark(fc.Policy("baseline"), SUITES)
    print(formatted(fc.table(benchmarks), "markdown"))


if __name__ == "__main__":
    main()
