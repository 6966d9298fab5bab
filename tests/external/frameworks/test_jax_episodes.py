"""`freecell.jax.EpisodeEnv` against the Rust engine, bit for bit.

Each set of options is compiled anew, which takes longer than its steps, so there are few.
"""

import pickle

import jax
import numpy as np
import pytest

import freecell as fc
from freecell.jax import EpisodeEnv, keys

ROWS, STEPS = 400, 250
PROTOCOL = {"observation": "reach", "mask_repeats": True, "max_episode_steps": 300}
_sizes = np.random.default_rng(0)


def random_rules(**switches):
    cells, columns, ranks = _sizes.integers([0, 4, 4], [11, 11, 14]).tolist()
    return fc.Rules(cells, columns, ranks, filled_cells=_sizes.integers(cells + 1), **switches)


CASES = [
    {"rules": "freecell"},
    {"rules": "bakers-game", "max_episode_steps": 90, "loss_penalty": 0.3, "step_penalty": 0.01},
    {"rules": "forecell", "autoplay": "off"},
    {"rules": "eight-off", "observation": "features", "reward": "win"},
    {"rules": "seahaven-towers", "observation": "grid", "mask_repeats": False},
    {"rules": "relaxed-freecell", "observation": "cards", "autoplay": "all"},
    {"rules": random_rules(supermoves="off"), "observation": "counts", "autoplay": "off"},
    {"rules": random_rules(build="suit", empty_column="kings", supermoves="unlimited")},
    {"rules": random_rules(), "observation": "grid", "seeds": range(2**64 - 1, 0, -(2**61))},
    # Most of these deals are won or lost at once.
    {"rules": fc.Rules(0, 4, 2), "observation": "cards", "loss_penalty": 1, "seeds": range(200)},
]


def seeds_of(state):
    return np.asarray(state.seed).astype(">u4").view(">u8")[..., 0].astype(np.uint64)


def assert_same(actual, expected):
    assert actual.dtype == expected.dtype
    if not np.array_equal(actual, expected):
        np.testing.assert_array_equal(actual, expected)


def choose(rng, masks, lines, step):
    """Solver lines in the first rows, while they last. Other rows play at random: every third
    puts off going home, which makes long histories, and one action in 20 ignores the mask."""
    scores = masks * (1 + rng.random(masks.shape, np.float32))
    scores[::3, :52] /= 4
    actions = np.where(rng.random(ROWS) < 0.05, rng.integers(260, size=ROWS), scores.argmax(1))
    for row, line in enumerate(lines):
        if step < len(line):
            actions[row] = line[step]
    return actions


@pytest.mark.parametrize("options", CASES, ids=str)
def test_100_000_steps_are_those_of_the_vector_env(options):
    check_against_the_engine(options)


def test_the_code_for_accelerators_gives_the_same(monkeypatch):
    def as_on_a_gpu(*arguments, cpu, default):
        return default(*arguments)

    monkeypatch.setattr(jax.lax, "platform_dependent", as_on_a_gpu)
    check_against_the_engine({"rules": "freecell"})


def check_against_the_engine(options):
    rng, env = np.random.default_rng(0), EpisodeEnv(**options)
    engine = fc.FreeCellVectorEnv(ROWS, autoreset_mode="DISABLED", **PROTOCOL | options)
    first = [0, 2**32 - 1, 2**32, 2**64 - 1, *rng.integers(2**64, size=ROWS - 4, dtype=np.uint64)]
    # A step does not read the observation, so this spares compiling it twice.
    state = jax.jit(lambda keys: env.init(keys)._replace(observation=None))(keys(first))
    observation, _ = engine.reset(options={"seed": seeds_of(state)})
    state = state._replace(observation=observation)
    assert "seeds" in options or seeds_of(state).tolist() == first
    assert not (state.terminated | state.truncated | state.won).any()
    assert_same(state.final_cards, state.cards)

    autoplay = options.get("autoplay", "safe")
    solved = fc.solve_many(boards=engine.positions()[:60], autoplay=autoplay, max_nodes=3000)
    lines = [solution.actions for solution in solved]
    steps, wins, later_seeds = np.zeros(ROWS, np.int32), 0, []
    for step in range(STEPS):
        assert_same(state.legal_action_mask, engine.action_masks())
        actions = choose(rng, engine.action_masks(), lines, step)
        before, state = seeds_of(state), env.step(state, actions)
        observation, reward, terminated, truncated, info = engine.step(actions)
        assert_same(state.final_cards, engine.positions().observe("cards"))
        assert_same(state.reward, reward.astype(np.float32))
        assert_same(state.terminated, terminated)
        assert_same(state.truncated, truncated)
        assert_same(state.won, info["is_success"])

        ended, seeds = terminated | truncated, seeds_of(state)
        if ended.any():
            observation, _ = engine.reset(options={"seed": seeds, "reset_mask": ended})
        steps = (steps + 1) * ~ended
        assert_same(state.steps, steps)
        assert_same(seeds[~ended], before[~ended])
        assert_same(state.cards, engine.positions().observe("cards"))
        assert_same(state.observation, observation)
        wins += info["is_success"].sum()
        later_seeds += seeds[ended].tolist()

    assert wins >= 10
    if "seeds" in options:
        assert set(later_seeds) == set(options["seeds"])
    else:
        assert len(set(later_seeds)) == len(later_seeds)
        assert 2**32 <= min(later_seeds) < 2**62 < max(later_seeds) < 2**63


def test_without_autoreset_an_ended_state_steps_to_itself():
    pool = [3, 2**64 - 2, 2**40, 11, 12, 13, 14, 15]
    options = {"rules": fc.Rules(0, 4, 4), "observation": "cards", "max_episode_steps": 2}
    env = EpisodeEnv(**options, step_penalty=0.5, autoreset=False, seeds=iter(pool))
    env = pickle.loads(pickle.dumps(env))
    states = [env.init(keys(range(800)))]
    drawn, counts = np.unique(seeds_of(states[0]), return_counts=True)
    assert drawn.tolist() == sorted(pool)
    assert counts.min() > 70

    for _ in range(3):
        states.append(env.step(states[-1], states[-1].legal_action_mask.argmax(1)))
    ended, after = states[2:]
    assert (ended.terminated | ended.truncated).all()
    assert set(ended.steps.tolist()) == {1, 2}
    assert ended.reward.any()
    assert not after.reward.any()
    for name in set(after._fields) - {"reward", "memory"}:
        assert_same(getattr(after, name), getattr(ended, name))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"max_episode_steps": None}, "mask_repeats .* needs a max_episode_steps"),
        ({"max_episode_steps": -1}, "mask_repeats .* needs a max_episode_steps"),
        ({"max_episode_steps": 10**6}, "at most 100,000"),
        ({"max_episode_steps": 0}, "max_episode_steps"),
        ({"max_episode_steps": 2**31, "mask_repeats": False}, "max_episode_steps"),
        ({"reward": "cards"}, "reward must be one of"),
        ({"loss_penalty": float("nan")}, "loss_penalty"),
        ({"autoreset": "no"}, "autoreset must be True or False"),
        ({"seeds": []}, "empty"),
        ({"seeds": [-1]}, "seed"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        EpisodeEnv(**options)
