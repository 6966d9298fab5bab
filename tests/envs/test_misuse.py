"""Odd inputs, calls out of order, and tampering with reused buffers."""

import contextlib
import gc

import gymnasium
import numpy as np
import pytest

import freecell as fc

ROWS = 6


@pytest.fixture
def envs():
    envs = fc.FreeCellVectorEnv(ROWS, observation="cards", copy=False)
    envs.reset(seed=0)
    return envs


def boards(envs):
    return [str(envs.game(row)) for row in range(ROWS)]


def read_only(actions):
    actions.flags.writeable = False
    return actions


def unaligned(actions):
    return np.frombuffer(b"\0" + actions.tobytes(), np.int64, offset=1)


FORMS = {
    **{
        kind: lambda a, kind=kind: a.astype(kind)
        for kind in ["i1", "u1", "i2", "u2", "i4", "u4", "u8", ">i8", "O"]
    },
    "list": np.ndarray.tolist,
    "tuple of scalars": tuple,
    "strided": lambda a: np.repeat(a, 2)[::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "read-only": read_only,
    "unaligned": unaligned,
}


@pytest.mark.parametrize("form", FORMS)
def test_actions_in_any_integer_form_are_played(envs, form):
    games = [envs.game(row) for row in range(ROWS)]
    actions = np.array([game.legal_actions()[0] for game in games])
    envs.step(FORMS[form](actions.copy()))
    for game, action in zip(games, actions, strict=True):
        game.play(action)
        game.collect(safe=True)
    assert boards(envs) == list(map(str, games))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda a: a.astype(float), "row 0: action must be an integer"),
        (lambda a: a > 0, "row 0: action must be an integer"),
        (lambda a: [*a[:-1], None], "row 5: action must be an integer"),
        (lambda a: [*a[:-1], -1], "row 5: action must be from 0 to 259, not -1"),
        (lambda a: [*a[:-1], 2**16 + 60], "row 5: action must be from 0 to 259"),
        (lambda a: [*a[:-1], 10**30], "row 5: action must be from 0 to 259"),
        (lambda a: a[:, None], r"shape \(6,\)"),
        (lambda a: a[1:], r"shape \(6,\)"),
        (lambda a: a[0], r"shape \(6,\)"),
    ],
)
def test_bad_actions_are_named_and_move_nothing(envs, spoil, message):
    before = boards(envs)
    with pytest.raises(ValueError, match=message):
        envs.step(spoil(envs.sample_actions()))
    assert boards(envs) == before


def test_steps_out_of_order_are_clear_errors():
    env = fc.FreeCellEnv(max_episode_steps=1)
    envs = fc.FreeCellVectorEnv(2, max_episode_steps=1, autoreset_mode="DISABLED")
    for each, action in [(env, 0), (envs, [0, 0])]:
        with pytest.raises(gymnasium.error.ResetNeeded, match="not been reset"):
            each.step(action)
        each.reset(seed=0)
        each.step(action)
        with pytest.raises(gymnasium.error.ResetNeeded, match="has ended"):
            each.step(action)
        each.close()
        each.close()
    for call in (envs.reset, envs.sample_actions, lambda: envs.step([0, 0])):
        with pytest.raises(gymnasium.error.ClosedEnvironmentError):
            call()


def test_a_misspelt_option_is_named():
    with pytest.raises(TypeError, match="mask_repeat"):
        gymnasium.make("FreeCell-v1", mask_repeat=True)
    with pytest.raises(ValueError, match="observation must be one of 'features', 'cards', 'grid'"):
        gymnasium.make_vec("FreeCell-v1", 2, observation="card")
    with pytest.raises(ValueError, match="unknown reset option 'deals'"):
        fc.FreeCellEnv().reset(options={"deals": 1})


def test_reused_buffers_cannot_be_freed_from_under_the_env(envs):
    observations, *_, info = envs.step(envs.sample_actions())
    for array in (observations, info["action_mask"]):
        while isinstance(array, np.ndarray):
            with pytest.raises(ValueError, match="does not own its data"):
                array.resize(1, refcheck=False)
            array = array.base
        with pytest.raises(BufferError):
            getattr(array, "obj", array).clear()
    observations.flags.writeable = False
    with contextlib.suppress(ValueError):
        observations.resize(observations.size)
    fresh = envs.step(envs.sample_actions())[0]
    expected = [envs.game(row).observe("cards") for row in range(ROWS)]
    assert np.shares_memory(fresh, observations)
    envs.close()
    gc.collect()
    np.testing.assert_array_equal(fresh, expected)


@pytest.mark.parametrize("mask_repeats", [False, True])
def test_positions_hold_all_their_cards_after_many_steps(mask_repeats):
    envs = fc.FreeCellVectorEnv(256, observation="cards", mask_repeats=mask_repeats, copy=False)
    envs.reset(seed=0)
    for _ in range(2000):
        envs.step(envs.sample_actions())
    for row in range(256):
        game = envs.game(row)
        assert fc.Game(board=str(game)) == game
