"""Stable-Baselines3's MaskablePPO on the native VecEnv, with the project's network.

python examples/train_sb3.py
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

import freecell as fc
from freecell.sb3 import CardPolicy, FreeCellVecEnv, as_policy


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--game", choices=fc.GAMES, default="freecell")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--test-deals", type=int, default=1000)
    parser.add_argument("--out", type=Path, help="by default runs/sb3-GAME-SEED.zip")
    args = parser.parse_args()

    file = args.out or Path(f"runs/sb3-{args.game}-{args.seed}.zip")
    file.parent.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(args.threads)
    rules = fc.GAMES[args.game]
    # No `loss_penalty`: SB3 does not count running out of steps as a loss, so agents would stall.
    envs = VecMonitor(FreeCellVecEnv(256, rules=rules, observation="reach", threads=1))
    model = MaskablePPO(
        CardPolicy,
        envs,
        n_steps=16,
        batch_size=256,
        n_epochs=1,
        learning_rate=lambda left: 2e-3 * left,
        gae_lambda=0.8,
        ent_coef=0.01,
        policy_kwargs={"rules": rules},
        seed=args.seed,
        device="cpu",
        verbose=1,
    )
    # SB3 gives row i the seed `seed + i`, so runs with nearby seeds would share their deals.
    envs.seed(int(np.random.default_rng(np.random.SeedSequence(args.seed)).integers(2**32, 2**62)))
    model.learn(args.steps, log_interval=10)
    model.save(file)

    seeds = fc.TEST_SEEDS[: args.test_deals]
    for name, policy in (("random", fc.Policy("random")), ("MaskablePPO", as_policy(model))):
        print(f"{name}: {fc.evaluate(policy, seeds=seeds, rules=rules).win_rate:.1%} won")


if __name__ == "__main__":
    main()
