"""Digests of all that `FreeCell-v0` returns, under many settings.

`python released_env.py > FILE` writes them. Release 0.1.0 wrote tests/data/env-digests.json, which
never changes. Only values, types and shapes are hashed, and the actions come from Python's own
generator, so the digests do not depend on the release of NumPy or Gymnasium.
"""

import hashlib
import itertools
import json
import random

import gymnasium
import numpy as np

import freecell as fc

RULES = {
    "standard": fc.Rules(),
    "no-cells": fc.Rules(cells=0, columns=10, ranks=13),
    "small": fc.Rules(cells=3, columns=5, ranks=5),
    "tall": fc.Rules(cells=10, columns=4, ranks=13),
}
BOARDS = [str(fc.Game(deal=number)) for number in (1, 617, 11982)]
OPTIONS = {
    "default": {},
    "mask-in-observation": {"mask_in_observation": True, "observation": "cards"},
    "win-reward": {"reward": "win", "rules": RULES["small"]},
    "penalties": {"step_penalty": 0.01, "loss_penalty": 0.7, "rules": fc.Rules(cells=1)},
    "illegal-ends": {"on_illegal": "terminate", "loss_penalty": 1.5},
    "illegal-raises": {"on_illegal": "raise"},
    "short-episodes": {"max_episode_steps": 7},
    "repeats": {"mask_repeats": True},
    "repeats-small": {"mask_repeats": True, "rules": RULES["small"], "autoplay": "off"},
    "repeats-long": {
        "mask_repeats": True,
        "rules": fc.Rules(cells=10, columns=10),
        "autoplay": "off",
        "observation": "cards",
        "max_episode_steps": 5000,
    },
    "seed-list": {"seeds": [3, 2**63, 3, 99], "max_episode_steps": 9},
    "seed-range": {"seeds": range(10, 10**12, 7), "max_episode_steps": 9},
    "deal-list": {"deals": [1, 11982, 2**32], "max_episode_steps": 9},
    "deal-range": {"deals": range(1, 32001), "max_episode_steps": 9},
    "board-list": {"boards": BOARDS, "max_episode_steps": 9},
} | {
    f"{name}-{kind}-{autoplay}": {"rules": rules, "observation": kind, "autoplay": autoplay}
    for (name, rules), kind, autoplay in itertools.product(
        RULES.items(), ("features", "cards", "grid"), ("safe", "off", "all")
    )
}
ROWS = 5
CASES = [
    f"{mode}/{name}"
    for mode in ("single", "NEXT_STEP", "SAME_STEP", "DISABLED")
    for name in OPTIONS
    if mode in ("single", "NEXT_STEP") or not name.startswith(tuple(RULES))
]


def plain(value):
    """A value as nested lists and bytes, which keep its types and shapes."""
    if isinstance(value, dict):
        return [(key, plain(value[key])) for key in sorted(value)]
    if isinstance(value, tuple) or getattr(value, "dtype", None) == np.dtype(object):
        return [plain(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        content = hashlib.sha256(value.tobytes()).hexdigest()
        return type(value) is np.ndarray, value.dtype.name, value.shape, content
    return value


def choose(draws, mask, name):
    """Mostly a legal action. The long episodes shun the foundations, so that they last."""
    legal = np.flatnonzero(mask).tolist()
    if name == "repeats-long":
        legal = [action for action in legal if action >= 52] or legal
    elif name != "illegal-raises" and draws.random() < 0.05:
        legal = []
    choices = legal or range(260)
    return choices[int(draws.random() * len(choices))]


def starts(name):
    """The arguments of each reset in turn, and the steps to take after it."""
    yield {"seed": 12345}, 1200 if name == "repeats-long" else 80
    yield {}, 10
    yield {"seed": 2**64 - ROWS}, 10
    yield {"options": {"seed": 77}}, 10
    if "rules" not in OPTIONS[name]:
        yield {"options": {"deal": 617}}, 10
        yield {"seed": 1, "options": {"board": BOARDS[0]}}, 10
    yield {}, 10


def single(name, draws, task, options):
    env = gymnasium.make(task, disable_env_checker=True, **options)
    for arguments, steps in starts(name):
        yield (result := env.reset(**arguments))
        for _ in range(steps):
            yield (result := env.step(choose(draws, result[-1]["action_mask"], name)))
            if result[2] or result[3]:
                yield (result := env.reset())


def vector(name, draws, task, options, mode):
    envs = gymnasium.make_vec(task, ROWS, autoreset_mode=mode, **options)
    each_row = {"seed": [5, 4, 3, 2, 1], "options": {"seed": range(ROWS)}}
    for arguments, steps in [*starts(name), (each_row, 10)]:
        yield envs.reset(**arguments)
        for _ in range(steps):
            yield envs.sample_actions()
            actions = [choose(draws, mask, name) for mask in envs.action_masks()]
            yield (result := envs.step(actions))
            if mode == "DISABLED" and (ended := result[2] | result[3]).any():
                yield envs.reset(options={"reset_mask": ended})


def digest(case, task="FreeCell-v0", options=None):
    mode, name = case.split("/")
    draws, hashed = random.Random(0), hashlib.sha256()
    given = (name, draws, task, OPTIONS[name] if options is None else options)
    for result in single(*given) if mode == "single" else vector(*given, mode):
        hashed.update(repr(plain(result)).encode())
    return hashed.hexdigest()[:16]


if __name__ == "__main__":
    print(json.dumps({case: digest(case) for case in CASES}, indent=0))
