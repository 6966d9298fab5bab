"""Play the built-in agents on the five suites, and print their table for docs/suites.md."""

import argparse
from typing import Any

import freecell as fc
from freecell._cli.table import formatted

GREEDY: dict[str, Any] = {"search": "greedy"}
BEST_FIRST: dict[str, Any] = {"max_nodes": 1000}
AGENTS: dict[str, tuple[fc.Heuristic | fc.Policy, dict[str, Any]]] = {
    "random": (fc.Policy("random"), {}),
    **{
        f"{name} --search greedy": (fc.Heuristic(name), GREEDY)
        for name in ("heineman", "tips", "tuned", "admissible", "learned")
    },
    "baseline": (fc.Policy("baseline"), {}),
    **{
        f"{name} --max-nodes 1000": (fc.Heuristic(name), BEST_FIRST)
        for name in ("heineman", "tips", "tuned", "learned")
    },
    "baseline --search beam --beam-width 16": (
        fc.Policy("baseline"),
        {"search": "beam", "beam_width": 16},
    ),
    "learned --search beam --beam-width 32": (
        fc.Heuristic("learned"),
        {"search": "beam", "beam_width": 32},
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", metavar="AGENT", nargs="*", help="only the rows of these")
    parser.add_argument("--out", default="runs/built-in", help="where the runs are kept")
    args = parser.parse_args()
    benchmarks = {
        label: fc.benchmark(agent, out=f"{args.out}/{label.replace(' ', '')}", **options)
        for label, (agent, options) in AGENTS.items()
        if not args.agents or label.split()[0] in args.agents
    }
    if not benchmarks:
        parser.error(f"there is no row for {', '.join(args.agents)}")
    print(formatted(fc.table(benchmarks), "markdown"))


if __name__ == "__main__":
    main()
