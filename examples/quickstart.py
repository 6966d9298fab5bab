"""From random play to a trained agent: step a batch, train, evaluate, and draw the results."""

import argparse
import time
from pathlib import Path

import gymnasium
import numpy as np
from matplotlib.figure import Figure

import freecell as fc

NUM_ENVS = 4096
STEPS = 1000


def play_at_random() -> None:
    envs = gymnasium.make_vec("freecell:FreeCell-v1", NUM_ENVS, observation="cards", copy=False)
    assert isinstance(envs, fc.FreeCellVectorEnv)
    # Row i gets seed + i, so runs with nearby seeds would share deals: derive the base seed.
    envs.reset(seed=int(np.random.SeedSequence(0).generate_state(1, np.uint64)[0] >> np.uint64(1)))

    episodes = wins = 0
    start = time.perf_counter()
    for _ in range(STEPS):
        _, _, terminated, truncated, info = envs.step(envs.sample_actions())
        episodes += int(np.count_nonzero(terminated | truncated))
        wins += int(np.count_nonzero(info["is_success"]))
    seconds = time.perf_counter() - start

    print(f"{NUM_ENVS:,} environments played {episodes:,} episodes at random and won {wins:,}.")
    print(f"{NUM_ENVS * STEPS / seconds / 1e6:.1f} million steps a second, sampling included.")


def draw_curve(agent: fc.Heuristic, file: Path) -> None:
    curve = agent.curve.to_pydict()
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(np.divide(curve["steps"], 1e6), np.multiply(curve["win_rate"], 100), marker="o")
    axes.set(xlabel="million steps", ylabel="validation deals won (%)", ylim=(0, 100))
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3)
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000, help="of training")
    parser.add_argument("--out", type=Path, default=Path("runs/quickstart"))
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)

    print(f"Seed 7 always deals this board:\n\n{fc.Game(seed=7)}")
    play_at_random()

    print(f"\nTraining a value network for {args.steps:,} steps ...", flush=True)
    agent = fc.train_value(args.steps)
    agent.save(args.out / "agent.bin")
    print(f"That took {agent.curve['seconds'][-1].as_py():.0f} seconds.\n")
    draw_curve(agent, args.out / "curve.png")

    report = fc.evaluate(agent, seeds=fc.TEST_SEEDS[:1000], search="greedy", record=True)
    print(report)
    report.replay(report.table["status"].to_pylist().index("solved")).animate(args.out / "win.gif")
    print(f"\nThe weights, the learning curve and an animation of a win are in {args.out}.")


if __name__ == "__main__":
    main()
