"""One value of each kind that users store. `python stored_samples.py FOLDER` pickles them.

A new format version gets a new folder under tests/data; the old folders never change.
"""

import pickle
import sys
from pathlib import Path

import gymnasium
import numpy as np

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


def first_cell_score(grid, _):
    """The sample of a Numba heuristic names this function, so it opens under any Python."""
    return 1.0 / (grid[0] - 52)


def played(env):
    env.reset(seed=3)
    for _ in range(5):
        env.step(env.unwrapped.legal_actions()[-1])
    return env


def played_rows(envs):
    envs.reset(seed=3)
    for _ in range(12):
        envs.step(envs.sample_actions())
    return envs


def closed_vector_env():
    envs = fc.FreeCellVectorEnv(2)
    envs.close()
    return envs


def raised(call):
    try:
        call()
    except ValueError as error:
        return error
    raise AssertionError("nothing was raised")


def comparison():
    reports = (
        fc.evaluate(fc.Heuristic(name), deals=range(1, 41), max_nodes=150)
        for name in ("tuned", "heineman")
    )
    return fc.compare(*reports)


SHORT = {"max_episode_steps": 9, "observation": "cards", "mask_repeats": False}
BOARDS = [str(fc.Game(deal=number)) for number in (1, 617)]
SAMPLES = {
    "rules": lambda: RULES,
    "game": game,
    "env": env,
    "vector_env": vector_env,
    "positions": lambda: fc.Positions(games=[game(), fc.Game(seed=1, rules=RULES)], autoplay="all"),
    "solution": lambda: fc.solve(fc.Game(deal=1)),
    "solutions": lambda: fc.solve_many(deals=[1, 11982, 2], autoplay="off"),
    "heuristic": lambda: fc.Heuristic({"blockers": 2.0, "free_cells": -1.0}, step_cost=0.5),
    "policy": lambda: fc.Policy("random", mask_repeats=False),
    "report": lambda: fc.evaluate(fc.Heuristic("tuned"), deals=[1, 11982, 2], max_nodes=10**5),
    "made_env": lambda: played(gymnasium.make("FreeCell-v0", max_episode_steps=9)),
    "spec": lambda: gymnasium.spec("FreeCell-v0"),
    "fresh_env": lambda: fc.FreeCellEnv(
        mask_in_observation=True, mask_repeats=False, render_mode="ansi"
    ),
    "board_pool_env": lambda: played(fc.FreeCellEnv(boards=BOARDS, **SHORT)),
    "range_pool_env": lambda: played(fc.FreeCellEnv(seeds=range(5, 10**12, 3), **SHORT)),
    "made_vector_env": lambda: played_rows(
        gymnasium.make_vec("FreeCell-v0", 2, deals=range(1, 32001), copy=False, **SHORT)
    ),
    "same_step_vector_env": lambda: played_rows(
        fc.FreeCellVectorEnv(2, boards=BOARDS, autoreset_mode="SAME_STEP", threads=1, **SHORT)
    ),
    "closed_vector_env": closed_vector_env,
    "baseline_policy": lambda: fc.Policy("baseline"),
    "function_policy": lambda: fc.Policy(np.add, observation="grid"),
    "builtin_heuristic": lambda: fc.Heuristic("tuned"),
    "function_heuristic": lambda: fc.Heuristic(len, step_cost=2),
    "policy_report": lambda: fc.evaluate(fc.Policy("random"), seeds=[4, 5, 4]),
    "comparison": comparison,
    "symmetry": lambda: fc.suit_symmetries()[3],
    "demonstrations": lambda: fc.demonstrations(
        seeds=[1], rules=fc.Rules(2, 4, 4), observation="cards", mask_repeats=False
    ),
    "wrong_type": lambda: raised(lambda: fc.Policy(3)),
    "reset_needed": lambda: raised(lambda: fc.FreeCellEnv().step(0)),
    "parse_error": lambda: raised(lambda: fc.Game(board="what")),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, make in SAMPLES.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(make(), protocol=4))
    (folder / "positions.bin").write_bytes(SAMPLES["positions"]().to_bytes())
