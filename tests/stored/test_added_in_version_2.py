"""What only version 2 can hold opens from its stored sample, under tests/data/added-v2."""

import pickle

import numpy as np
from doc_blocks import ROOT
from gymnasium.utils.env_checker import data_equivalence

import freecell as fc
from freecell._agents import baseline, weights

FOLDER = ROOT / "tests/data/added-v2"


def weighted_envs():
    envs = fc.FreeCellVectorEnv(
        2, observation="reach", rules={"cells": 3}, max_episode_steps=4, mask_repeats=False
    )
    envs.set_pool(deals=[5, 99, 7], weights=[0, 1, 3])
    envs.reset(seed=1)
    return envs


def stored(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def test_an_env_keeps_a_new_observation_and_the_weights_of_its_pool():
    old, new, deals = stored("weighted_envs"), weighted_envs(), set()
    for _ in range(100):
        steps = [envs.step(envs.sample_actions()) for envs in (old, new)]
        assert data_equivalence(*steps, exact=True)
        info = steps[0][-1]
        deals.update(info["deal"][info["_deal"]] if "deal" in info else ())
    assert deals == {99, 7}


def test_a_heuristic_without_weights_goes_by_its_name():
    positions = fc.Positions(seeds=range(5))
    assert np.array_equal(stored("admissible")(positions), fc.Heuristic("admissible")(positions))


def test_weights_give_the_scores_that_they_gave():
    """The network is `CardNetwork(width=4)`, and the outputs are PyTorch's."""
    positions, expected = fc.Positions(deals=range(1, 6)), np.load(FOLDER / "network-outputs.npz")
    network = weights.read(FOLDER / "network.npz").parameters
    scores, values = baseline.forward(network, positions.observe("reach"), positions.action_mask())
    np.testing.assert_allclose(scores, expected["scores"], atol=1e-4)
    np.testing.assert_allclose(values, expected["values"], atol=1e-4)
