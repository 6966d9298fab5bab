"""What users of Gymnasium's other environments expect of this one."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import data_equivalence

import freecell as fc

ILLEGAL = 259
MAKERS = {
    "make": lambda spec="FreeCell-v1", **options: gymnasium.make(spec, **options),
    "make_vec": lambda spec="FreeCell-v1", **options: gymnasium.make_vec(spec, 3, **options),
}
each_maker = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


def step_illegally(env):
    return env.step(np.full(env.action_space.shape, ILLEGAL)[()])


@pytest.mark.filterwarnings("ignore:.*in a row were illegal")
def test_a_limit_of_none_is_the_registered_one_except_on_the_classes():
    def limit(env):
        env.reset(seed=0)
        return next((step for step in range(1, 400) if np.all(step_illegally(env)[3])), None)

    options = {"max_episode_steps": None, "observation": "cards"}
    with pytest.warns(UserWarning, match="registered 300; -1 is no limit") as caught:
        assert limit(MAKERS["make_vec"](**options)) == 300
    assert caught[0].filename == __file__
    assert limit(MAKERS["make"](**options)) == 300
    assert limit(fc.FreeCellEnv(**options)) is limit(fc.FreeCellVectorEnv(3, **options)) is None


@each_maker
def test_an_env_comes_back_from_its_spec_as_json(make):
    env = make(rules={"cells": 2, "ranks": 9}, observation="grid", deals=[4, 5])
    again = make(EnvSpec.from_json(env.unwrapped.spec.to_json()))
    assert data_equivalence(env.reset(seed=1), again.reset(seed=1), exact=True)
    assert (again.reset()[0].reshape(-1, 27, 10)[:, 0] != 53).sum(axis=1).max() == 2


@each_maker
@pytest.mark.parametrize("pool", [{}, {"seeds": range(10**6)}])
def test_setting_np_random_decides_the_following_deals(make, pool):
    def deals(generator_seed, earlier_seed):
        env = make(**pool)
        if earlier_seed is not None:
            env.reset(seed=earlier_seed)
        env.np_random = np.random.default_rng(generator_seed)
        return np.ravel([env.reset()[1]["seed"] for _ in range(3)]).tolist()

    assert deals(5, None) == deals(5, 1) == deals(5, 2)
    assert len({*deals(5, 1), *deals(6, 1)}) == 2 * len(deals(5, 1))


def test_the_single_env_takes_a_batch_of_one_action():
    env, twin = fc.FreeCellEnv(), fc.FreeCellEnv()
    env.reset(seed=0)
    twin.reset(seed=0)
    for dtype in (np.int64, np.uint16):
        action = env.legal_actions()[:1].astype(dtype)
        assert data_equivalence(env.step(action), twin.step(int(action[0])), exact=True)
    for bad in (np.array([60.0]), np.array([True]), np.array([60, 61]), np.array([[60]])):
        with pytest.raises(TypeError, match="action must be an integer"):
            env.step(bad)


@each_maker
def test_a_long_run_of_illegal_actions_gives_one_warning(make):
    env = make()
    env.reset(seed=0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for step in range(1, 200):
            step_illegally(env)
            assert sum("action_mask" in str(each.message) for each in caught) == (step >= 50)


@pytest.mark.filterwarnings("error")
def test_illegal_actions_among_legal_ones_give_no_warning():
    envs = fc.FreeCellVectorEnv(2, observation="cards")
    envs.reset(seed=0)
    illegal = 0
    for step in range(400):
        actions = envs.sample_actions()
        actions[step // 40 % 2] = ILLEGAL  # Some row is illegal in every step, but none for long.
        illegal += envs.step(actions)[4]["illegal"].sum()
    assert illegal > 350
