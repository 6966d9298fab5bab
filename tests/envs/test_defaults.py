"""The plain way of joining the parts is the right one."""

import copy
import multiprocessing
import pickle

import gymnasium
import numpy as np
import pytest

import freecell as fc


@pytest.mark.parametrize(
    "make", [fc.FreeCellVectorEnv, lambda rows: gymnasium.make_vec("freecell:FreeCell-v1", rows)]
)
def test_the_baseline_wins_in_a_default_env_what_it_wins_in_evaluate(make):
    policy, envs = fc.Policy("baseline"), make(16)
    observations, info = envs.reset(seed=0)
    won, is_first = np.zeros(16, bool), np.ones(16, bool)
    while is_first.any():
        observations, _, terminated, truncated, info = envs.step(
            policy(observations, info["action_mask"])
        )
        won |= is_first & info["is_success"]
        is_first &= ~(terminated | truncated)
    statuses = fc.evaluate(policy, seeds=range(16)).table["status"].to_pylist()
    assert won.tolist() == [status == "solved" for status in statuses]


def test_demonstrations_show_the_masks_of_a_default_env():
    shown, env = fc.demonstrations(seeds=[5]), fc.FreeCellEnv()
    env.reset(seed=5)
    for mask, action in zip(shown.masks, shown.actions, strict=True):
        assert mask.tolist() == env.action_masks().tolist()
        env.step(action)


@pytest.mark.parametrize("make", [fc.FreeCellEnv, lambda: fc.FreeCellVectorEnv(4)])
def test_copies_of_an_env_that_was_never_reset_get_deals_of_their_own(make):
    env = make()
    copies = [copy.copy(env), copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env]
    seeds = np.ravel([each.reset()[1]["seed"] for each in copies])
    assert len(set(seeds.tolist())) == len(seeds)


@pytest.mark.linux
@pytest.mark.filterwarnings("ignore:.*multi-threaded")
def test_forks_of_an_env_that_was_never_reset_get_deals_of_their_own():
    envs, context = fc.FreeCellVectorEnv(4), multiprocessing.get_context("fork")
    found = context.SimpleQueue()
    for _ in range(2):
        child = context.Process(target=lambda: found.put(envs.reset()[1]["seed"].tolist()))
        child.start()
        child.join()
    assert len({*found.get(), *found.get()}) == 8
