"""`FreeCellEnv`, against the slow model and Gymnasium's conventions."""

import copy
import pickle
import random
import warnings
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from slow_model import Board, Episode

import freecell as fc

ID = "freecell:FreeCell-v1"
ILLEGAL = 259  # a king onto a card


@pytest.mark.parametrize("observation", ["features", "counts", "reach", "cards", "grid"])
@pytest.mark.parametrize("with_mask", [False, True])
def test_check_env_passes_without_a_warning(observation, with_mask):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        env = gymnasium.make(ID, observation=observation, mask_in_observation=with_mask)
        check_env(env.unwrapped)


def check_shows(env, model, observation, info):
    game = env.game
    assert Board.of(game) == model.board
    assert np.array_equal(observation["observation"], game.observe("cards"))
    for mask in (observation["action_mask"], info["action_mask"], env.action_masks()):
        assert np.flatnonzero(mask).tolist() == model.mask()
    assert env.legal_actions().tolist() == model.legal
    assert info["is_success"] == model.board.won


@pytest.mark.parametrize("mask_repeats", [False, True])
@pytest.mark.parametrize("autoplay", ["safe", "off", "all"])
def test_episodes_agree_with_the_model(autoplay, mask_repeats):
    rng, endings = random.Random(0), Counter()
    for seed in range(40):
        rules = fc.Rules(rng.randint(0, 3), rng.randint(4, 7), rng.choice([2, 3, 4, 5, 6, 13]))
        options = {
            "autoplay": autoplay,
            "mask_repeats": mask_repeats,
            "reward": rng.choice(["progress", "win"]),
            "step_penalty": rng.choice([0.0, 0.01]),
            "loss_penalty": rng.choice([0.0, 0.5]),
            "on_illegal": rng.choice(["noop", "noop", "terminate"]),
            "max_episode_steps": rng.choice([5, 40]),
        }
        env = fc.FreeCellEnv(rules=rules, observation="cards", mask_in_observation=True, **options)
        env.reset(seed=seed)  # what an earlier episode saw must not count as a repeat
        env.step(env.action_masks().argmax())
        model = Episode(Board.of(fc.Game(seed=seed, rules=rules)), **options)
        check_shows(env, model, *env.reset(seed=seed))
        terminated = truncated = False
        while not (terminated or truncated):
            action = rng.choice(model.mask()) if rng.random() < 0.95 else rng.randrange(260)
            observation, reward, terminated, truncated, info = env.step(action)
            assert (pytest.approx(reward), terminated, truncated, info["illegal"]) == model.step(
                action
            )
            check_shows(env, model, observation, info)
        endings["won" if model.board.won else "lost" if terminated else "truncated"] += 1
    assert len(endings) == 3


def test_mask_repeats_removes_moves_that_the_rules_allow():
    env, rng, removed = fc.FreeCellEnv(mask_repeats=True, on_illegal="raise"), random.Random(0), 0
    for seed in range(20):
        env.reset(seed=seed)
        model = Episode(Board.of(fc.Game(seed=seed)), mask_repeats=True)
        while model.legal and model.steps < 40:
            assert env.legal_actions().tolist() == model.legal
            for action in set(env.game.legal_actions().tolist()) - set(model.legal):
                removed += 1
                with pytest.raises(fc.IllegalMove, match="earlier position"):
                    env.step(action)
            action = rng.choice(model.legal)
            assert env.step(action)[2] == model.step(action)[1]
    assert removed > 20


def test_no_cycle_of_moves_earns_reward():
    env = fc.FreeCellEnv(observation="cards", autoplay="off", mask_repeats=False)
    rng, cycles = random.Random(0), 0
    for seed in range(20):
        env.reset(seed=seed)
        earned, earned_at, ended = 0.0, {}, False
        while not ended:
            key = Board.of(env.game).key()
            cycles += key in earned_at
            assert earned_at.setdefault(key, earned) == earned
            _, reward, terminated, truncated, _ = env.step(rng.choice(list(env.legal_actions())))
            earned, ended = earned + reward, terminated or truncated
    assert cycles > 100


def test_types_of_what_a_step_returns():
    env = fc.FreeCellEnv(mask_in_observation=True)
    observation, info = env.reset(seed=2**64 - 1)
    assert type(info["seed"]) is np.uint64
    assert set(info) == {"action_mask", "is_success", "illegal", "seed"}
    assert info["action_mask"].dtype == observation["action_mask"].dtype == np.int8
    assert env.action_masks().dtype == np.bool_
    _, *scalars, info = env.step(env.action_space.sample(info["action_mask"]))
    assert list(map(type, scalars)) == [float, bool, bool]
    assert set(info) == {"action_mask", "is_success", "illegal"}


def test_game_is_a_copy_that_counts_autoplayed_cards():
    env = fc.FreeCellEnv()
    env.reset(options={"deal": 2})
    game = fc.Game(deal=2)
    assert game.collect(safe=True) == env.game.moves > 0
    env.game.play("1a")
    assert env.game == game


def test_the_stream_of_deals_is_fixed_by_the_seed_and_reproducible_from_info():
    def stream(seed):
        env = fc.FreeCellEnv(autoplay="off")
        env.reset(seed=seed)
        seeds = [int(env.reset()[1]["seed"]) for _ in range(200)]
        assert env.game == fc.Game(seed=seeds[-1])
        return seeds

    assert stream(7) == stream(np.uint8(7))
    seeds = stream(7) + stream(8) + stream(None) + stream(None)
    assert len(set(seeds)) == 800
    assert 2**32 <= min(seeds) <= max(seeds) < 2**63


@pytest.mark.parametrize("start", [{"seed": 5}, {"deal": 617}, {"board": str(fc.Game(deal=3))}])
@pytest.mark.parametrize("pool", [None, [1, 2]])
def test_reset_options_give_exactly_that_deal(start, pool):
    env = fc.FreeCellEnv(autoplay="off", deals=pool)
    _, info = env.reset(seed=1, options=start)
    assert env.game == fc.Game(**start)
    assert all(info[key] == value for key, value in start.items() if key != "board")


@pytest.mark.parametrize(
    ("option", "key", "pool"),
    [
        ("seeds", "seed", range(2**64 - 1, 0, -(2**62))),
        ("seeds", "seed", np.array([5, 9, 2**63, 0], np.uint64)),
        ("deals", "deal", [617, 1, 2**33 - 1, 4]),
        ("boards", "board_index", [str(fc.Game(deal=n)) for n in (1, 2, 3, 4)]),
    ],
)
def test_a_pool_is_drawn_from_uniformly(option, key, pool):
    def draws(seed):
        env = fc.FreeCellEnv(autoplay="off", observation="cards", **{option: pool})
        drawn = [int(env.reset(seed=None if i else seed)[1][key]) for i in range(800)]
        start = {"board": pool[drawn[-1]]} if option == "boards" else {key: drawn[-1]}
        assert env.game == fc.Game(**start)
        return drawn

    assert draws(1) == draws(1) != draws(2)
    counts = Counter(draws(1))
    assert set(counts) == set(range(4) if option == "boards" else map(int, pool))
    assert all(150 < count < 250 for count in counts.values())


def test_a_range_is_never_expanded():
    env = fc.FreeCellEnv(seeds=range(2**64))
    assert len(pickle.dumps(env)) < 10_000
    assert env.reset(seed=0)[1]["seed"] != env.reset()[1]["seed"]


def stuck_deal(rules):
    games = (fc.Game(seed=seed, rules=rules) for seed in range(1000))
    return next(game.seed for game in games if game.stuck)


@pytest.mark.parametrize("on_illegal", ["noop", "raise", "terminate"])
@pytest.mark.parametrize("won", [False, True])
def test_an_episode_can_be_over_at_reset(won, on_illegal):
    rules = fc.Rules(ranks=1) if won else fc.Rules(cells=0, columns=4)
    env = fc.FreeCellEnv(rules=rules, on_illegal=on_illegal, loss_penalty=0.25)
    seed = 0 if won else stuck_deal(rules)
    _, info = env.reset(seed=seed)
    assert (info["seed"], np.flatnonzero(info["action_mask"]).tolist()) == (seed, [0])
    assert len(env.legal_actions()) == 0
    _, reward, terminated, truncated, info = env.step(ILLEGAL)
    assert (reward, terminated, truncated) == (1 if won else -0.25, True, False)
    assert (info["illegal"], info["is_success"]) == (False, won)


def batch_of(make):
    return lambda **options: gymnasium.make_vec(ID, 2, vectorization_mode=make, **options)


WAYS_TO_MAKE = {
    "class": fc.FreeCellEnv,
    "make": lambda **options: gymnasium.make(ID, **options),
    "spec": lambda **options: gymnasium.make(gymnasium.make(ID, **options).spec),
    "vector class": lambda **options: fc.FreeCellVectorEnv(2, **options),
    "make_vec": batch_of(None),
    "make_vec from a spec": lambda **options: gymnasium.make_vec(batch_of(None)(**options).spec),
    "sync": batch_of("sync"),
    "async": batch_of("async"),
}


@pytest.mark.filterwarnings("ignore:.*in a row were illegal")
@pytest.mark.parametrize("limit", [None, 20, 1000, -1])
@pytest.mark.parametrize("way", WAYS_TO_MAKE)
def test_max_episode_steps(way, limit):
    options = {} if limit is None else {"max_episode_steps": limit}
    env = WAYS_TO_MAKE[way](observation="cards", **options)
    env.reset(seed=0)
    action = np.full(env.action_space.shape, ILLEGAL)[()]
    steps = next((n for n in range(1, 1100) if np.all(env.step(action)[3])), -1)
    env.close()
    assert steps == (limit or 300)


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]
)
def test_a_copy_keeps_rules_position_history_and_stream(duplicate):
    env = fc.FreeCellEnv(rules=fc.Rules(3, 7, 9), mask_repeats=True, max_episode_steps=25)
    env.reset(seed=3)
    for _ in range(4):
        env.step(env.legal_actions()[-1])
    twin = duplicate(env)
    for _ in range(200):
        action = env.legal_actions()[-1]
        result = env.step(action)
        assert data_equivalence(result, twin.step(action), exact=True)
        if result[2] or result[3]:
            assert data_equivalence(env.reset(), twin.reset(), exact=True)


def test_returned_arrays_are_never_overwritten():
    env = fc.FreeCellEnv(mask_in_observation=True)
    results = [env.reset(seed=1), env.step(env.legal_actions()[0])]
    kept = copy.deepcopy(results)
    env.step(env.legal_actions()[0])
    env.reset()
    assert data_equivalence(tuple(results), tuple(kept), exact=True)


def test_a_step_needs_a_running_episode():
    env = fc.FreeCellEnv(max_episode_steps=1)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    env.step(0)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


@pytest.mark.parametrize("action", [-1, 260, 2**16 + 58, 2**70, 58.0, "58", None, ILLEGAL])
def test_a_refused_step_changes_nothing(action):
    env = fc.FreeCellEnv(on_illegal="raise", max_episode_steps=2)
    env.reset(options={"deal": 1})
    with pytest.raises(ValueError, match="action"):
        env.step(action)
    assert env.game == fc.Game(deal=1)
    assert not env.step(np.array(58))[3]


@pytest.mark.parametrize(
    "arguments",
    [
        {"seed": -1},
        {"seed": 2**64},
        {"seed": 1.5},
        {"seed": 1, "options": {"deal": 0}},
        {"options": {"dael": 1}},
        {"options": {"deal": 1, "seed": 1}},
        {"options": {"board": "no cards"}},
        {"options": 617},
    ],
)
def test_a_refused_reset_changes_nothing(arguments):
    env = fc.FreeCellEnv()
    env.reset(seed=4)
    twin = copy.deepcopy(env)
    with pytest.raises(ValueError, match=r"seed|deal|board|option|line"):
        env.reset(**arguments)
    assert env.game == twin.game
    assert env.reset()[1]["seed"] == twin.reset()[1]["seed"]


@pytest.mark.parametrize("make", [fc.FreeCellEnv, fc.FreeCellVectorEnv])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rules", (4, 8, 13)),
        ("observation", "pixels"),
        ("mask_in_observation", "no"),
        ("autoplay", True),
        ("reward", "dense"),
        ("step_penalty", float("nan")),
        ("loss_penalty", "1"),
        ("on_illegal", "ignore"),
        ("mask_repeats", "no"),
        ("max_episode_steps", 0),
        ("max_episode_steps", -2),
        ("seeds", 5),
        ("seeds", [1, -1]),
        ("boards", str(fc.Game(deal=1))),
        ("render_mode", "png"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_options_are_named(make, name, value):
    with pytest.raises(ValueError, match=name):
        make(**{name: value})


@pytest.mark.parametrize(("pool", "cause"), [([], "empty"), (range(5), "deal must be from 1")])
def test_a_bad_pool_is_refused_at_once(pool, cause):
    with pytest.raises(ValueError, match=cause):
        fc.FreeCellEnv(deals=pool)
