"""Prints the table of docs/training.md, and draws its learning curve and the baseline's animation.

Give it the folders that examples/train_ppo.py wrote.
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from PIL import Image
from scipy.stats import binomtest

import freecell as fc

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "examples"))

from train_ppo import Agent, as_policy  # noqa: E402

ANIMATED_DEAL = 1
ANIMATION_WIDTH = 440


def row(name: str, statuses: list[str], steps: list[int]) -> str:
    won = np.array(statuses) == "solved"
    low, high = binomtest(won.sum(), len(won)).proportion_ci(method="wilson")
    median = f"{np.median(np.array(steps)[won]):.0f}" if won.any() else ""
    return (
        f"| {name} | {won.mean():.2%} | {100 * low:.2f} to {100 * high:.2f} "
        f"| {statuses.count('stuck') / len(won):.2%} | {median} |"
    )


def print_table(runs: list[Path], seeds: range) -> None:
    def play(name: str, agent: fc.Policy | fc.Heuristic) -> None:
        greedy = isinstance(agent, fc.Heuristic)
        table = fc.evaluate(agent, seeds=seeds, search="greedy" if greedy else None).table
        print(row(name, table["status"].to_pylist(), table["steps"].to_pylist()), flush=True)

    print("| agent | won | 95% interval | dead ends | median steps in a win |")
    print("|---|---:|---:|---:|---:|")
    play('`Policy("random")`', fc.Policy("random"))
    for name in ("heineman", "tips", "tuned"):
        play(f'`Heuristic("{name}")`, greedy', fc.Heuristic(name))
    for run in runs:
        agent = Agent()
        agent.load_state_dict(torch.load(run / "agent.pt"))
        play(f"Five-minute PPO, seed {run.name.removeprefix('ppo-')}", as_policy(agent))
    play('`Policy("baseline")`', fc.Policy("baseline"))
    solutions = fc.solve_many(seeds=seeds, autoplay="safe")
    print(row("`solve_many`", solutions.status.tolist(), [len(s.actions) for s in solutions]))


def draw_curves(runs: list[Path], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for run in runs:
        seconds, _, win_rate = np.loadtxt(run / "curve.csv", delimiter=",", skiprows=1, ndmin=2).T
        label = f"seed {run.name.removeprefix('ppo-')}"
        axes.plot(seconds / 60, 100 * win_rate, linewidth=1, label=label)
    axes.set(xlabel="minutes", ylabel="last 1,000 training games won (%)", ylim=(0, 100))
    axes.margins(x=0)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(path, dpi=110)


def draw_animation(path: Path) -> None:
    env = fc.FreeCellEnv(mask_repeats=True, render_mode="rgb_array")
    policy = fc.Policy("baseline")
    observation, _ = env.reset(options={"deal": ANIMATED_DEAL})
    pictures, ended = [env.render()], False
    while not ended:
        observation, _, terminated, truncated, _ = env.step(policy(observation, env.action_masks()))
        pictures.append(env.render())
        ended = terminated or truncated
    if not env.game.won:
        raise SystemExit(f"The baseline loses deal {ANIMATED_DEAL}: animate another.")

    frames = [Image.fromarray(picture) for picture in pictures]
    for frame in frames:
        frame.thumbnail((ANIMATION_WIDTH, frame.height), Image.Resampling.LANCZOS)
    # With one palette and no dithering, each frame stores only what moved.
    palette = frames[0].quantize(32, method=Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    milliseconds = [1200, *[350] * (len(rest) - 1), 2000]
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, loop=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--deals", type=int, default=10_000)
    parser.add_argument("--images", type=Path, default=ROOT / "docs" / "images")
    args = parser.parse_args()
    draw_curves(args.runs, args.images / "learning-curve.png")
    draw_animation(args.images / "baseline.gif")
    print_table(args.runs, fc.TEST_SEEDS[: args.deals])


if __name__ == "__main__":
    main()
