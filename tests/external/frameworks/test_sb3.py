"""Stable-Baselines3, on the plain env, on its own vector envs and on the native adapter."""

import functools
import pickle

import gymnasium
import numpy as np
import pytest
from doc_blocks import ROOT
from gymnasium.utils.env_checker import data_equivalence
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

import freecell as fc
from freecell.sb3 import FreeCellVecEnv

make = functools.partial(gymnasium.make, "freecell:FreeCell-v1")
SMALL = fc.Rules(cells=1, columns=4, ranks=5)


def pair(rows, **options):
    theirs = DummyVecEnv([functools.partial(fc.FreeCellEnv, **options)] * rows)
    return FreeCellVecEnv(rows, **options), theirs


@pytest.mark.filterwarnings("ignore:.*unconventional shape")
def test_sb3s_checker_accepts_the_env():
    check_env(fc.FreeCellEnv())


@pytest.mark.parametrize(
    "options",
    [{}, {"mask_in_observation": True, "observation": "grid"}, {"deals": range(1, 50)}],
    ids=str,
)
def test_the_adapter_returns_what_dummy_vec_env_does(options):
    ours, theirs = pair(6, rules=SMALL, max_episode_steps=7, **options)
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert ours.seed(3) == theirs.seed(3)
    np.testing.assert_equal(ours.reset(), theirs.reset())
    rng, endings, ours_all, theirs_all = np.random.default_rng(0), set(), [], []
    for _ in range(150):
        masks = np.stack(theirs.env_method("action_masks"))
        np.testing.assert_array_equal(np.stack(ours.env_method("action_masks")), masks, strict=True)
        np.testing.assert_array_equal(ours.action_masks(), masks)
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)
        actions = (rng.random(masks.shape) + masks * (rng.random() < 0.9)).argmax(1)
        ours_all.append(ours.step(actions))
        theirs_all.append(theirs.step(actions))
        _, rewards, dones, infos = ours_all[-1]
        assert (rewards.dtype, dones.dtype) == (np.float32, np.bool_)
        ended = [info for info in infos if "terminal_observation" in info]
        endings |= {(info["is_success"], info["TimeLimit.truncated"]) for info in ended}
    # Compared last, so that a reused buffer would show.
    np.testing.assert_equal(ours_all, theirs_all)
    assert endings == {(True, False), (False, False), (False, True)}


@pytest.mark.parametrize(
    "options",
    [{"deal": 617}, [{"deal": 1}, {}, {"seed": 5}, {"board": str(fc.Game(deal=2))}]],
    ids=["shared", "mixed"],
)
def test_reset_options_apply_once(options):
    ours, theirs = pair(4)
    for envs in (ours, theirs):
        envs.seed(1)
        envs.set_options(options)
    for _ in range(2):
        np.testing.assert_equal(ours.reset(), theirs.reset())
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)


def test_set_pool_reaches_all_rows_also_through_a_wrapper():
    ours, theirs = pair(3, max_episode_steps=1)
    theirs.env_method("set_pool", deals=[7])
    ours.env_method("set_pool", deals=[7])
    np.testing.assert_equal(ours.reset(), theirs.reset())
    VecMonitor(ours).set_pool(deals=[5, 9], weights=[0, 1])
    ours.step(ours.action_masks().argmax(1))
    assert [info["deal"] for info in ours.reset_infos] == [9, 9, 9]
    with pytest.raises(ValueError, match="share one pool"):
        ours.env_method("set_pool", deals=[1], indices=0)


def test_attributes_methods_and_pictures_go_by_row():
    ours, theirs = pair(3, render_mode="rgb_array")
    for envs in (ours, theirs):
        envs.seed(1)
        envs.reset()
    for name in ("game", "render_mode", "action_space"):
        assert ours.get_attr(name, [2, 0]) == theirs.get_attr(name, [2, 0])
    for name in ("legal_actions", "render"):
        np.testing.assert_equal(
            ours.env_method(name, indices=1), theirs.env_method(name, indices=1)
        )
    for name in ("action_masks", "legal_actions", "render"):
        np.testing.assert_equal(
            *([call() for call in envs.get_attr(name, [2, 0])] for envs in (ours, theirs))
        )
    np.testing.assert_array_equal(ours.render(), theirs.render())
    assert ours.has_attr("action_masks")
    assert not ours.has_attr("lives")


def test_the_adapter_refuses_what_it_cannot_do():
    envs = FreeCellVecEnv(2)
    with pytest.raises(ValueError, match="autoreset_mode is fixed"):
        FreeCellVecEnv(2, autoreset_mode="NEXT_STEP")
    with pytest.raises(ValueError, match="cannot set 'rules'"):
        envs.set_attr("rules", SMALL)
    with pytest.raises(ValueError, match="not 'step'"):
        envs.env_method("step", 0)
    with pytest.raises(ValueError, match="indices must be below 2"):
        envs.get_attr("game", [2])
    envs.set_options([{"deal": 1}])
    with pytest.raises(ValueError, match="each of the 2 rows"):
        envs.reset()


class Watcher(BaseCallback):
    illegal = episodes = 0

    def _on_step(self):
        self.illegal += sum(info["illegal"] for info in self.locals["infos"])
        self.episodes += self.locals["dones"].sum()
        return True


LIMIT = {"max_episode_steps": 10}
BUILDERS = {
    "plain": lambda: make(**LIMIT),
    "subprocess": lambda: SubprocVecEnv([functools.partial(make, **LIMIT)] * 2),
    "native": lambda: VecMonitor(FreeCellVecEnv(4, **LIMIT)),
}


@pytest.mark.filterwarnings("ignore:Evaluation environment is not wrapped")
@pytest.mark.parametrize("kind", BUILDERS)
def test_maskable_ppo_trains_and_plays_only_legal_actions(kind):
    envs, watcher = BUILDERS[kind](), Watcher()
    try:
        model = MaskablePPO("MlpPolicy", envs, n_steps=32, batch_size=32, n_epochs=1, seed=0)
        before = model.policy.parameters_to_vector()
        model.learn(128, callback=watcher)
        _, lengths = evaluate_policy(model, model.get_env(), 4, return_episode_rewards=True)
    finally:
        envs.close()
    assert (watcher.illegal, len(lengths)) == (0, 4)
    assert watcher.episodes >= 12
    assert (model.policy.parameters_to_vector() != before).any()


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_vec_env_goes_on_as_it_would_have(version):
    old = pickle.loads((ROOT / f"tests/data/stored-v{version}/sb3_env.pickle").read_bytes())
    new = FreeCellVecEnv(2, observation="cards", mask_repeats=False)
    new.seed(3)
    new.reset()
    for _ in range(5):
        new.step(new.action_masks().argmax(1))
    for _ in range(400):
        steps = [envs.step(envs.action_masks().argmax(1)) for envs in (old, new)]
        assert data_equivalence(steps[0][:3], steps[1][:3], exact=True)
