"""`FreeCellVectorEnv`, against `SyncVectorEnv` over the single environment."""

import copy
import gc
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.vector.utils import batch_space
from scipy import stats

import freecell as fc

ROWS = 6
SMALL = fc.Rules(cells=1, columns=5, ranks=4)


def assert_same(actual, expected, path="result"):
    assert type(actual) is type(expected), path
    if isinstance(expected, dict):
        assert actual.keys() == expected.keys(), path
        for key in expected:
            assert_same(actual[key], expected[key], f"{path}[{key!r}]")
    elif isinstance(expected, np.ndarray) and expected.dtype != object:
        assert actual.dtype == expected.dtype, path
        assert np.array_equal(actual, expected), path
    elif expected is not None:
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_same(*pair, f"{path}[{index}]")


def native_and_sync(mode, copy=True, **options):
    return (
        fc.FreeCellVectorEnv(ROWS, autoreset_mode=mode, copy=copy, **options),
        SyncVectorEnv([lambda: fc.FreeCellEnv(**options)] * ROWS, autoreset_mode=mode),
    )


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "options",
    [
        {"max_episode_steps": 15},
        {"rules": SMALL, "observation": "cards", "mask_in_observation": True, "copy": False},
        {"rules": SMALL, "observation": "grid", "mask_repeats": True, "autoplay": "off"},
        {"rules": fc.Rules(0, 4, 2), "reward": "win", "step_penalty": 0.1, "loss_penalty": 2},
        {"deals": range(1, 9), "on_illegal": "terminate", "autoplay": "all"},
        {"seeds": [2**64 - 1, 3], "max_episode_steps": 1},
        {"boards": [str(fc.Game(seed=n, rules=SMALL)) for n in range(3)], "rules": SMALL},
    ],
    ids=["standard", "reused", "repeats", "over at reset", "deals", "seeds", "boards"],
)
def test_it_returns_what_sync_vector_env_does(mode, options):
    native, sync = native_and_sync(mode, **options)
    assert native.autoreset_mode is native.metadata["autoreset_mode"] is mode
    for space in ("observation", "single_observation", "action", "single_action"):
        assert getattr(native, f"{space}_space") == getattr(sync, f"{space}_space")
    assert_same(native.reset(seed=7), sync.reset(seed=7))
    rng, episodes = np.random.default_rng(0), 0
    for step in range(80):
        actions = np.where(rng.random(ROWS) < 0.9, native.sample_actions(), rng.integers(260))
        result = native.step(actions)
        assert_same(result, sync.step(actions))
        ended = result[2] | result[3]
        episodes += ended.sum()
        if (mode is AutoresetMode.DISABLED and ended.any()) or step % 20 == 19:
            chosen = ended | (np.arange(ROWS) == step % ROWS)
            given = [{"seed": step if step % 3 else None, "options": {"reset_mask": chosen}}] * 2
            assert_same(native.reset(**given[0]), sync.reset(**copy.deepcopy(given[1])))
        assert np.array_equal(native.action_masks(), sync.call("action_masks"))
        row = step % ROWS
        assert native.game(row) == sync.envs[row].game
        assert np.array_equal(native.legal_actions(row), sync.envs[row].legal_actions())
    assert episodes >= 3


@pytest.mark.parametrize("seed", [[5, 5, 2**64 - 1, 0, 9, 1], [None, 4, None, None, 2, None]])
def test_a_list_of_seeds(seed):
    native, sync = native_and_sync(AutoresetMode.NEXT_STEP)
    assert_same(native.reset(seed=0), sync.reset(seed=0))
    assert_same(native.reset(seed=seed), sync.reset(seed=seed))


@pytest.mark.parametrize(
    ("key", "values"),
    [("deal", np.array([617, 1, 2])), ("seed", range(3)), ("board", [str(fc.Game(deal=1))] * 3)],
)
def test_reset_options_give_a_deal_for_each_row(key, values):
    envs = gymnasium.make_vec("freecell:FreeCell-v1", 3, autoplay="off")
    assert type(envs) is fc.FreeCellVectorEnv
    _, info = envs.reset(options={key: values})
    assert [envs.game(i) for i in range(3)] == [fc.Game(**{key: value}) for value in values]
    assert key == "board" or info[key].tolist() == list(values)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("observation", ["features", "counts", "reach", "cards", "grid"])
def test_results_do_not_depend_on_threads(observation, mode):
    options = {"observation": observation, "autoreset_mode": mode, "max_episode_steps": 7}
    one, many = (fc.FreeCellVectorEnv(1201, threads=threads, **options) for threads in (1, 3))
    assert_same(many.reset(seed=1), one.reset(seed=1))
    for _ in range(10):
        assert_same(many.step(many.sample_actions()), one.step(one.sample_actions()))


def test_sampled_actions_are_uniform_over_the_legal_ones_and_leave_the_deals_alone():
    envs, idle = (fc.FreeCellVectorEnv(2000, observation="cards") for _ in range(2))
    for each in (envs, idle):
        each.reset(seed=0, options={"deal": 617})
    actions, counts = np.unique([envs.sample_actions() for _ in range(5)], return_counts=True)
    assert actions.tolist() == envs.legal_actions(0).tolist()
    assert stats.chisquare(counts).pvalue > 1e-3
    assert_same(envs.reset(), idle.reset())


def test_a_step_that_only_autoresets_ignores_its_action():
    envs = fc.FreeCellVectorEnv(2, on_illegal="raise", max_episode_steps=1, step_penalty=1)
    envs.reset(seed=0)
    envs.step(envs.sample_actions())
    _, rewards, terminated, truncated, info = envs.step([259, 259])
    assert not np.any([rewards, terminated, truncated, info["illegal"]])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_returned_arrays_are_never_overwritten(mode):
    envs = fc.FreeCellVectorEnv(3, autoreset_mode=mode, max_episode_steps=3)
    results = [envs.reset(seed=0)]
    kept = copy.deepcopy(results)
    for _ in range(10):
        results.append(envs.step(envs.sample_actions()))
        kept.append(copy.deepcopy(results[-1]))
    assert_same(results, kept)


def test_reused_buffers_survive_what_callers_do_to_them():
    envs, fresh = (fc.FreeCellVectorEnv(4, copy=flag) for flag in (False, True))
    first, info = envs.reset(seed=0)
    fresh.reset(seed=0)
    for array in (first, info["action_mask"]):
        with pytest.raises(ValueError, match="resize"):
            array.resize(10**6, refcheck=False)
        array.fill(1)
        array.flags.writeable = False
    result = envs.step(envs.sample_actions())
    expected = fresh.step(fresh.sample_actions())
    assert_same(result, expected)
    assert np.shares_memory(first, result[0])
    envs.close()
    del envs
    gc.collect()
    assert_same(result, expected)


@pytest.mark.parametrize("reuse", [False, True])
@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))]
)
def test_a_copy_keeps_rules_positions_and_streams(duplicate, reuse):
    envs = fc.FreeCellVectorEnv(8, rules=SMALL, mask_repeats=True, copy=not reuse)
    envs.reset(seed=3)
    for _ in range(5):
        envs.step(envs.sample_actions())
    twin = duplicate(envs)
    for _ in range(30):
        assert_same(twin.step(twin.sample_actions()), envs.step(envs.sample_actions()))


class Tensor:
    """Like a CPU tensor, it is an array only by `__array__`."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        tuple,
        Tensor,
        lambda actions: actions.astype(np.uint8),
        lambda actions: actions.astype(np.uint64),
        lambda actions: actions.astype(">i4"),
        lambda actions: actions.astype(">i8"),
        lambda actions: actions.repeat(2)[::2],
        lambda actions: np.frombuffer(actions.tobytes(), np.int64),
        lambda actions: np.frombuffer(b"." + actions.tobytes(), np.int64, offset=1),
    ],
)
def test_actions_in_any_integer_form(convert):
    envs, twin = (fc.FreeCellVectorEnv(3) for _ in range(2))
    for each in (envs, twin):
        each.reset(seed=0, options={"deal": 1})
    actions = np.array([58, 61, 72])
    assert_same(envs.step(convert(actions)), twin.step(actions))


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([58, 260, 58], "row 1"),
        ([58, 58, -1], "row 2"),
        ([58, 2**16 + 58, 58], "row 1"),
        ([58, 2**70, 58], "row 1"),
        (np.array([58, 58, 2**63], np.uint64), "row 2"),
        ([58, 58, 259], "row 2: action 259 is illegal"),
        ([58, 58.0, 58], "row 1"),
        ([58, True, 58], "row 1"),
        ([58, None, 58], "row 1"),
        ([58, [58, 58], 58], "row 1"),
        (np.full(3, 58.0), "integer"),
        (["58"] * 3, "integer"),
        ([58, 58], r"shape \(3,\)"),
        ([[58]] * 3, r"shape \(3,\)"),
        (58, r"shape \(3,\)"),
    ],
)
def test_a_batch_with_one_bad_action_is_refused_whole(actions, cause):
    envs = fc.FreeCellVectorEnv(3, on_illegal="raise")
    envs.reset(options={"deal": 1})
    before = pickle.dumps(envs)
    with pytest.raises(ValueError, match=cause):
        envs.step(actions)
    assert pickle.dumps(envs) == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seed": -1}, "seed"),
        ({"seed": 2**64 - 2}, "seed"),
        ({"seed": [1, 2]}, "3 rows"),
        ({"seed": [1, 2, -3]}, "row 2"),
        ({"options": {"deal": [1, 0, 1]}}, "row 1"),
        ({"options": {"deal": [1, None, 1]}}, "every row"),
        ({"options": {"seed": range(2**64)}}, "3 rows"),
        ({"options": {"reset_mask": [1, 0, 1]}}, "reset_mask"),
        ({"options": {"deals": [1, 2, 3]}}, "unknown reset option"),
    ],
)
def test_a_refused_reset_changes_nothing(arguments, cause):
    envs = fc.FreeCellVectorEnv(3)
    envs.reset(seed=0)
    before = pickle.dumps(envs)
    with pytest.raises(ValueError, match=cause):
        envs.reset(**arguments)
    assert pickle.dumps(envs) == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("num_envs", 0),
        ("num_envs", 10**12),
        ("num_envs", 2.0),
        ("threads", 0),
        ("threads", 1025),
        ("autoreset_mode", "never"),
        ("copy", "no"),
    ],
)
def test_bad_options_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        fc.FreeCellVectorEnv(**{name: value})


def test_calls_out_of_turn():
    envs = fc.FreeCellVectorEnv(2, autoreset_mode=AutoresetMode.DISABLED, max_episode_steps=1)
    for call in (lambda: envs.step([0, 0]), envs.sample_actions, envs.action_masks):
        with pytest.raises(gymnasium.error.ResetNeeded):
            call()
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="index must be from 0 to 1"):
        envs.game(2)
    envs.step([0, 0])
    with pytest.raises(gymnasium.error.ResetNeeded, match="row 0"):
        envs.step([0, 0])
    envs.close()
    with pytest.raises(gymnasium.error.ClosedEnvironmentError):
        envs.step([0, 0])
    assert fc.FreeCellVectorEnv.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP


def test_the_batched_space_works_as_gymnasiums_does():
    envs = fc.FreeCellVectorEnv(3, observation="cards", mask_in_observation=True)
    assert envs.observation_space == batch_space(envs.single_observation_space, 3)
    assert envs.observation_space.sample() in envs.observation_space
    assert envs.reset(seed=0)[0] in envs.observation_space


def test_it_works_under_gymnasiums_vector_wrappers():
    envs = gymnasium.make_vec("freecell:FreeCell-v1", 4, max_episode_steps=2)
    wrappers = gymnasium.wrappers.vector
    envs = wrappers.RecordEpisodeStatistics(wrappers.FlattenObservation(envs))
    assert envs.reset(seed=0)[0].shape == (4, 52 * len(fc.CARD_FEATURES))
    envs.step(envs.unwrapped.sample_actions())
    assert envs.step(envs.unwrapped.sample_actions())[4]["episode"]["l"].tolist() == [2] * 4


def test_a_large_observation_is_reused_only_once_nothing_refers_to_it():
    envs = fc.FreeCellVectorEnv(3000)
    first = envs.reset(seed=0)[0]
    kept, expected, address = first[5:7, 3].T, first[5:7, 3].T.copy(), first.ctypes.data
    del first

    def addresses():
        return {envs.step(envs.sample_actions())[0].ctypes.data for _ in range(4)}

    assert address not in addresses()
    assert np.array_equal(kept, expected)
    del kept
    assert addresses() == {address}
