"""One value of each kind that users store. `python tests/stored_samples.py FOLDER` pickles them.

A new format version gets a new folder under tests/data; the old folders never change.
"""

import pickle
import sys
from pathlib import Path

import gymnasium

import freecell as fc

RULES = fc.Rules(cells=3, columns=9, ranks=11)


def game():
    game = fc.Game(deal=617)
    for move in ("83", "53", "6a", "6b"):
        game.play(move)
    return game


def env():
    env = gymnasium.make(
        "FreeCell-v0", rules=RULES, mask_repeats=True, step_penalty=0.25, deals=[5, 99, 7]
    ).unwrapped
    env.reset(seed=1)
    env.action_space.seed(2)
    for _ in range(5):
        env.step(env.legal_actions()[-1])
    return env


def vector_env():
    envs = fc.FreeCellVectorEnv(3, observation="grid", mask_repeats=True, max_episode_steps=9)
    envs.reset(seed=2**63)
    for _ in range(14):
        envs.step(envs.sample_actions())
    return envs


SAMPLES = {
    "rules": lambda: RULES,
    "game": game,
    "env": env,
    "vector_env": vector_env,
    "positions": lambda: fc.Positions(games=[game(), fc.Game(seed=1, rules=RULES)], autoplay="all"),
    "solution": lambda: fc.solve(fc.Game(deal=1)),
    "solutions": lambda: fc.solve_many(deals=[1, 11982, 2]),
    "heuristic": lambda: fc.Heuristic({"blockers": 2.0, "free_cells": -1.0}, step_cost=0.5),
    "policy": lambda: fc.Policy("random", mask_repeats=False),
    "report": lambda: fc.evaluate(fc.Heuristic("tuned"), deals=[1, 11982, 2], max_nodes=10**5),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, make in SAMPLES.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(make(), protocol=4))
    (folder / "positions.bin").write_bytes(SAMPLES["positions"]().to_bytes())
