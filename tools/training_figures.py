"""Prints the table of docs/training.md, and draws its learning curve and the baseline's animation.

Give it the folders that examples/train_ppo.py wrote.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import freecell as fc
from freecell.torch import CardNetwork, as_policy

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
ANIMATED_DEAL = 1


def seed_of(run: Path) -> str:
    return f"seed {run.name.rpartition('-')[2]}"


def print_table(runs: list[Path], deals: int) -> None:
    print("| run | steps | " + " | ".join(f'`"{name}"`' for name in fc.SUITES) + " |")
    print("|---|" + "---:|" * (1 + len(fc.SUITES)))
    for run in runs:
        policy = as_policy(CardNetwork.pretrained(run / "agent.npz"))
        rates = [
            fc.evaluate(policy, seeds=suite["seeds"][:deals], rules=suite["rules"]).win_rate
            for suite in fc.SUITES.values()
        ]
        won = " | ".join(f"{rate:.1%}" for rate in rates)
        print(f"| {seed_of(run)} | {curve(run)[1, -1] / 1e6:.1f} million | {won} |", flush=True)


def curve(run: Path) -> NDArray[np.float64]:
    """Seconds, steps and win rates."""
    return np.loadtxt(run / "curve.csv", delimiter=",", skiprows=1, ndmin=2).T


def draw_curves(runs: list[Path], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for run in runs:
        _, steps, win_rate = curve(run)
        axes.plot(steps / 1e6, 100 * win_rate, linewidth=1, label=seed_of(run))
    axes.set(xlabel="million steps", ylabel="last 1,000 training games won (%)", ylim=(0, 100))
    axes.margins(x=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)


def draw_animation(path: Path) -> None:
    game = fc.evaluate(fc.Policy("baseline"), deals=[ANIMATED_DEAL], record=True).replay(0)
    if not game.won:
        raise SystemExit(f"The baseline loses deal {ANIMATED_DEAL}: animate another.")
    game.animate(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--deals", type=int, default=10_000, help="the most of each suite")
    parser.add_argument("--images", type=Path, default=IMAGES)
    args = parser.parse_args()
    draw_curves(args.runs, args.images / "learning-curve.png")
    draw_animation(args.images / "baseline.gif")
    print_table(args.runs, args.deals)


if __name__ == "__main__":
    main()
