"""`freecell.jax.Env` against the engine, and both envs under JAX's transformations."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium
import jax
import jax.experimental
import jax.numpy as jnp
import numpy as np
import pytest
from doc_blocks import ROOT
from jax.extend.random import define_prng_impl
from slow_model import Board

import freecell as fc
from freecell.jax import Env, EpisodeEnv, State, keys

ROWS, STEPS = 24, 40
SMALL = {"cells": 1, "columns": 5, "ranks": 5}
# Tests share these, and keep to `ROWS` rows, so that each compiles once.
ENVS = {
    "cards": Env(rules=SMALL, observation="cards"),
    "reach": Env(autoplay="all"),
    "grid": Env(autoplay="off", observation="grid"),
}
OPTIONS = {"cards": {"rules": SMALL}, "reach": {"autoplay": "all"}, "grid": {"autoplay": "off"}}


def assert_same(first, second):
    jax.tree.map(np.testing.assert_array_equal, first, second)


@pytest.mark.parametrize("kind", ENVS)
def test_every_step_is_that_of_the_gymnasium_env(kind):
    rng, episodes, wins = np.random.default_rng(0), [], 0
    for seed in range(ROWS):
        reference = gymnasium.make("FreeCell-v0", observation=kind, **OPTIONS[kind])
        observation, info = reference.reset(seed=seed)
        terminated, steps = False, []
        for _ in range(STEPS):
            # One action in ten is drawn without the mask, and so are all after the end.
            action, reward = rng.integers(260), 0.0
            if not terminated:
                if rng.random() > 0.1:
                    action = rng.choice(np.flatnonzero(info["action_mask"])[:3])
                observation, reward, terminated, _, info = reference.step(action)
            steps.append((action, observation, info["action_mask"], np.float32(reward), terminated))
        episodes.append(steps)
        wins += info["is_success"]

    # The cards of a deal before autoplay, which a step applies first.
    dealt = fc.Positions(seeds=range(ROWS), rules=OPTIONS[kind].get("rules"), autoplay="off")
    state = State(dealt.observe("cards"), None, None, None, None)
    for steps in zip(*episodes, strict=True):
        actions, *expected = map(np.array, zip(*steps, strict=True))
        state = ENVS[kind].step(state, actions)
        assert_same(list(state[1:]), expected)
        assert state.observation.dtype == expected[0].dtype
    assert kind != "cards" or 0 < wins < state.terminated.sum()


def test_a_key_is_a_seed():
    def dealt(seed):
        return fc.Game(seed=seed, rules=SMALL, autoplay="safe").observe("cards")

    env = ENVS["cards"]
    assert_same(env.init(keys([2**64 - 2**32 + 5])[0]).cards, dealt(2**64 - 2**32 + 5))
    for key in (jax.random.key(7), jax.random.PRNGKey(7), jax.random.key(7, impl="rbg")):
        state = env.init(key)
        assert_same(state.observation, dealt(7))
        assert (state.reward, state.terminated) == (0, False)
    short = define_prng_impl(
        key_shape=(1,),
        seed=lambda seed: jnp.uint32([seed]),
        split=None,
        random_bits=None,
        fold_in=None,
        tag="short",
    )
    with pytest.raises(ValueError, match="short key has 32"):
        env.init(jax.random.key(7, impl=short))


def test_what_release_2_pickled_plays_on():
    env, state = pickle.loads((ROOT / "tests/data/jax-env-v2.pickle").read_bytes())
    assert type(state) is State
    assert_same(env.init(jax.random.key(7)), state)
    assert b"freecell.jax._" not in pickle.dumps((env, state))


def test_any_nesting_of_jit_vmap_and_scan_gives_the_same():
    env = ENVS["cards"]

    def advance(state, _=None):
        return env.step(state, state.legal_action_mask.argmax(-1)), None

    def play(key):
        return jax.lax.scan(advance, env.init(key), length=5)[0]

    expected = env.init(keys(range(ROWS)))
    for _ in range(5):
        expected, _ = advance(expected)
    nested = jax.vmap(jax.jit(jax.vmap(play, 1)))(
        keys(range(ROWS)).reshape(2, 3, 4).transpose(0, 2, 1)
    )
    assert_same(jax.tree.map(lambda x: x.reshape(ROWS, *x.shape[3:]), nested), expected)
    assert jax.eval_shape(play, keys([])).legal_action_mask.shape == (0, 260)


def test_one_state_under_many_actions_moves_only_for_the_legal():
    env, actions = ENVS["cards"], jnp.arange(-14_000, 14_000)
    state = env.init(jax.random.key(0))
    stepped = jax.vmap(env.step, in_axes=(None, 0))(state, actions)
    moved = (stepped.cards != state.cards).any((1, 2))
    legal = fc.Game(seed=0, rules=SMALL, autoplay="safe").legal_actions()
    assert actions[moved].tolist() == legal.tolist()
    assert not stepped.reward[~moved].any()


def is_shown(cards, kind):
    try:
        fc.Positions(cards=cards[None], rules=OPTIONS[kind].get("rules")).observe(kind)
    except ValueError:
        return False
    return True


@pytest.mark.parametrize("kind", ["cards", "grid"])
def test_just_what_the_engine_refuses_is_marked(kind):
    rng, rules, marks = np.random.default_rng(0), OPTIONS[kind].get("rules"), []
    games = fc.FreeCellVectorEnv(ROWS, rules=rules, observation="cards")
    games.reset(seed=0)
    for _ in range(300):
        cards = games.step(games.sample_actions())[0].copy()
        for row in cards:
            # Small changes, which leave some positions and make rings, forks and crossed columns.
            first, second = rng.integers(22 if rules else 52, size=2)
            change, field = rng.integers(4), rng.integers(2)
            if change == 0:
                row[first, field] = rng.integers([22, 53, 256][rng.integers(3)])
            elif change == 1:
                row[[first, second], field] = row[[second, first], field]
            elif change == 2:
                row[first] = row[second, 0], second
            else:
                row[first] = rng.integers(22), 52
        state = ENVS[kind].step(State(cards, None, None, None, None), np.full(ROWS, -1))
        marked = np.isnan(state.reward)
        assert marked.tolist() == [not is_shown(row, kind) for row in cards]
        cards, observation, mask, _, terminated = (np.asarray(field)[marked] for field in state)
        assert not cards.any()
        assert not observation.any()
        assert terminated.all()
        assert (mask == (np.arange(260) == 0)).all()
        marks += marked.tolist()
    assert 0.5 < np.mean(marks) < 0.98


def test_a_column_of_the_whole_deck_has_its_reach_but_no_grid():
    rng = np.random.default_rng(0)
    columns = [(tuple(rng.permutation(52).tolist()), *[()] * 7) for _ in range(ROWS)]
    towers = fc.Positions(boards=[Board(c, (None,) * 4).text() for c in columns], autoplay="all")
    state, actions = State(towers.observe("cards"), None, None, None, None), np.full(ROWS, -1)
    assert_same(ENVS["reach"].step(state, actions).observation, towers.observe("reach"))
    assert np.isnan(ENVS["grid"].step(state, actions).reward).all()
    with pytest.raises(ValueError, match="25 cards"):
        ENVS["grid"].from_cards(state.cards)


def test_what_is_no_position_raises_unless_it_is_traced_or_closed_over():
    env = ENVS["cards"]
    cards = jnp.asarray(fc.Positions(seeds=[0, 1], rules=SMALL).observe("cards"), int)
    cards = cards.at[1, 19, 0].add(256)
    with pytest.raises(fc.InvalidBoard, match=r"cards\[1\].*5S"):
        env.from_cards(cards)
    state = jax.jit(lambda: env.from_cards(cards))()
    assert np.isnan(state.reward).tolist() == state.terminated.tolist() == [False, True]
    assert_same(state.cards[0], cards[0])
    one = cards[0]
    assert jax.eval_shape(lambda: env.from_cards(one)).cards.shape == (52, 2)
    assert jax.eval_shape(env.from_cards, cards).cards.shape == (2, 52, 2)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Env(observation="pixels"), "observation must be one of"),
        (lambda: Env(autoplay="on"), "autoplay must be one of"),
        (lambda: Env(rules={"cells": 11}), "cells"),
        (lambda: Env().from_cards(np.zeros(104, np.uint8)), "shape"),
        (lambda: jax.jit(Env().from_cards)(np.zeros((52, 2))), "cards must be integers"),
        (lambda: Env().step(State(np.zeros((52, 2)), *[0] * 4), 58.0), "action must be integers"),
        (lambda: keys([2**64]), "seed"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


@pytest.mark.parametrize("x64", [False, True])
def test_all_exports_for_a_gpu_without_a_call_to_the_host(x64):
    env = EpisodeEnv()

    def both(key, action):
        state = env.step(env.init(key), action)
        return state[:-1], ENVS["cards"].step(state, action)[:]

    enable_x64 = jax.enable_x64 if hasattr(jax, "enable_x64") else jax.experimental.enable_x64
    with enable_x64(x64), jax.numpy_dtype_promotion("strict"):
        exported = jax.export.export(jax.jit(both), platforms=["cuda"])(keys([0, 1]), 58)
    assert "custom_call" not in exported.mlir_module()
    types = [str(output.dtype) for output in exported.out_avals]
    state = ["uint8", "uint8", "bool", "float32", "bool"]
    assert types == [*state, "bool", "bool", "int32", "uint32", "uint8", *state]


@pytest.mark.parametrize("env", [Env(observation="cards"), EpisodeEnv(SMALL, observation="grid")])
def test_an_exported_step_plays_any_number_of_games_in_another_process(env, tmp_path):
    state = env.init(keys(range(ROWS)))
    arguments = state, state.legal_action_mask.argmax(1)
    shapes = jax.export.symbolic_args_specs(arguments, "games, ...")
    (tmp_path / "step").write_bytes(jax.export.export(jax.jit(env.step))(*shapes).serialize())
    (tmp_path / "arguments").write_bytes(pickle.dumps(jax.device_get(arguments)))
    program = """
import pathlib, pickle, sys, jax, freecell.jax
step = jax.export.deserialize(pathlib.Path("step").read_bytes())
state = step.call(*pickle.loads(pathlib.Path("arguments").read_bytes()))
sys.stdout.buffer.write(pickle.dumps(jax.device_get(state)))
"""
    output = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path)
    assert_same(pickle.loads(output), env.step(*arguments))


def test_an_action_past_32_bits_is_not_played_as_its_low_half():
    env = ENVS["cards"]
    state = env.init(keys(range(ROWS)))
    legal = np.array(state.legal_action_mask.argmax(1), np.int64)
    assert (env.step(state, legal).cards != state.cards).any((1, 2)).all()
    for actions in (
        legal + 2**32,
        legal - 2**32,
        legal.astype(np.uint64) + 2**63,
        legal[0] + 2**32,
    ):
        assert_same(env.step(state, actions).cards, state.cards)


def test_two_devices_give_the_gradients_of_one():
    flags = {"JAX_PLATFORMS": "cpu", "XLA_FLAGS": "--xla_force_host_platform_device_count=2"}
    script = Path(__file__).with_name("jax_on_two_devices.py")
    subprocess.run([sys.executable, script], env=os.environ | flags, check=True)
