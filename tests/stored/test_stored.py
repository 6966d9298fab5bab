"""What a release stored opens in every later one, and damage never gives a wrong value."""

import io
import pickle
import pickletools
import subprocess
import sys
import zlib

import gymnasium
import numpy as np
import pytest
from doc_blocks import ROOT
from gymnasium.utils.env_checker import data_equivalence
from replay import assert_wins
from stored_samples import SAMPLES

import freecell as fc

FOLDER = ROOT / "tests/data/stored-v1"


class Unpickler(pickle.Unpickler):
    """Lets NumPy 1 read the plain arrays that NumPy 2 pickled."""

    def find_class(self, module, name):
        if np.__version__.startswith("1."):
            module = module.replace("numpy._core", "numpy.core")
        return super().find_class(module, name)


@pytest.fixture(params=[*sorted(path.name for path in FOLDER.parent.glob("stored-v*")), "now"])
def stored(request):
    """Opens a sample by name: as each format version stored it, and as it is stored now."""

    def load(name):
        if request.param == "now":
            return pickle.loads(pickle.dumps(SAMPLES[name]()))
        with (FOLDER.parent / request.param / f"{name}.pickle").open("rb") as file:
            return Unpickler(file).load()

    return load


def test_rules(stored):
    assert stored("rules") == fc.Rules(3, 9, 11)


def test_a_game_keeps_its_deal_and_history(stored):
    game = stored("game")
    assert (game, game.moves, game.deal) == (SAMPLES["game"](), 4, 617)
    for _ in range(4):
        game.undo()
    assert game == fc.Game(deal=617)


def test_an_env_goes_on_as_it_would_have(stored):
    old, new = stored("env"), SAMPLES["env"]()
    assert old.np_random.random() == new.np_random.random()
    assert old.action_space.sample() == new.action_space.sample()
    for _ in range(500):
        action = new.legal_actions()[-1]
        step = old.step(action)
        assert data_equivalence(step, new.step(action), exact=True)
        if step[2]:
            assert data_equivalence(old.reset(), new.reset(), exact=True)


@pytest.mark.parametrize("name", ["made_env", "board_pool_env", "range_pool_env"])
def test_an_env_keeps_its_wrappers_and_pool(stored, name):
    old, new = stored(name), SAMPLES[name]()
    assert str(old) == str(new)
    for _ in range(50):
        action = new.unwrapped.legal_actions()[-1]
        step = old.step(action)
        assert data_equivalence(step, new.step(action), exact=True)
        if step[2] or step[3]:
            assert data_equivalence(old.reset(), new.reset(), exact=True)


def test_an_env_that_was_never_reset(stored):
    old, new = stored("fresh_env"), SAMPLES["fresh_env"]()
    assert data_equivalence(old.reset(seed=1), new.reset(seed=1), exact=True)
    assert old.render() == new.render()


def test_a_spec_still_makes_the_envs_that_it_made(stored):
    for spec in (stored("spec"), stored("made_env").spec):
        pairs = [
            (gymnasium.make(spec), fc.FreeCellEnv(mask_repeats=False)),
            (gymnasium.make_vec(spec), fc.FreeCellVectorEnv(mask_repeats=False)),
        ]
        for old, new in pairs:
            assert data_equivalence(old.reset(seed=1), new.reset(seed=1), exact=True)
            for _ in range(8):
                action = 259 - np.argmax(new.action_masks()[..., ::-1], axis=-1)
                assert data_equivalence(old.step(action), new.step(action), exact=True)


def test_a_closed_vector_env_stays_closed(stored):
    with pytest.raises(gymnasium.error.ClosedEnvironmentError):
        stored("closed_vector_env").reset()


@pytest.mark.parametrize("name", ["vector_env", "made_vector_env", "same_step_vector_env"])
def test_a_vector_env_goes_on_as_it_would_have(stored, name):
    old, new = stored(name), SAMPLES[name]()
    for _ in range(50):
        steps = [envs.step(envs.sample_actions()) for envs in (old, new)]
        assert data_equivalence(*steps, exact=True)


def test_positions(stored):
    expected = SAMPLES["positions"]()
    packed = fc.Positions.from_bytes((FOLDER / "positions.bin").read_bytes())
    for positions in (stored("positions"), packed):
        assert list(positions) == list(expected)
        assert list(positions.expand()[0]) == list(expected.expand()[0])


def test_solutions(stored):
    assert_wins(fc.Game(deal=1), stored("solution"))
    solutions = stored("solutions")
    assert solutions.status.tolist() == ["solved", "unsolvable", "solved"]
    assert_wins(fc.Game(deal=2), solutions[2])


@pytest.mark.parametrize("name", ["heuristic", "builtin_heuristic", "policy", "baseline_policy"])
def test_agents_play_as_they_did(stored, name):
    old, new = (fc.evaluate(agent, seeds=range(5)) for agent in (stored(name), SAMPLES[name]()))
    assert (old.table, old.settings) == (new.table, new.settings)


@pytest.mark.parametrize("name", ["function_heuristic", "function_policy"])
def test_agents_keep_their_functions(stored, name):
    assert repr(stored(name)) == repr(SAMPLES[name]())


def test_a_comparison(stored):
    old, new = stored("comparison"), SAMPLES["comparison"]()
    assert (repr(old), old.only_first, old.only_second) == (
        repr(new),
        new.only_first,
        new.only_second,
    )
    assert old.interval == pytest.approx(new.interval)


def test_a_symmetry(stored):
    old, new = stored("symmetry"), SAMPLES["symmetry"]()
    assert old == new
    assert old.mask(np.arange(260)).tolist() == new.mask(np.arange(260)).tolist()


def test_demonstrations(stored):
    """The solver's wins may change, so the stored one is played, and not found again."""
    old = stored("demonstrations")
    env = fc.FreeCellEnv(rules=fc.Rules(2, 4, 4), observation="cards", mask_repeats=False)
    observation, _ = env.reset(seed=1)
    for row, action in enumerate(old.actions):
        assert np.array_equal(old.observations[row], observation)
        assert np.array_equal(old.masks[row], env.action_masks())
        assert (old.moves_to_go[row], old.deal_index[row]) == (len(old.actions) - row, 0)
        observation, *_ = env.step(action)
    assert env.game.won


@pytest.mark.parametrize("name", ["wrong_type", "reset_needed", "parse_error"])
def test_errors(stored, name):
    assert type(stored(name)) is type(SAMPLES[name]())


def test_a_report_of_a_policy(stored):
    old, new = stored("policy_report"), SAMPLES["policy_report"]()
    assert old.table.to_pylist() == new.table.to_pylist()


def test_a_report(stored):
    report = stored("report")
    assert report.table["deal"].to_pylist() == [1, 11982, 2]
    assert report.table["status"].to_pylist() == ["solved", "unsolvable", "solved"]
    assert (report.win_rate, report.settings["name"]) == (2 / 3, "tuned")
    assert fc.compare(report, SAMPLES["report"]()).difference == 0


@pytest.mark.parametrize("name", SAMPLES)
def test_a_truncated_pickle_is_an_error(name):
    whole = (FOLDER / f"{name}.pickle").read_bytes()
    for length in range(0, len(whole), 7 + len(whole) // 100):
        with pytest.raises((pickle.UnpicklingError, EOFError)):
            Unpickler(io.BytesIO(whole[:length])).load()


def test_truncated_or_changed_bytes_are_refused():
    whole = (FOLDER / "positions.bin").read_bytes()
    for index in range(len(whole)):
        with pytest.raises(ValueError, match="truncated or damaged"):
            fc.Positions.from_bytes(whole[:index])
        with pytest.raises(ValueError, match=r"damaged|not a stored batch of positions"):
            fc.Positions.from_bytes(whole[:index] + bytes([whole[index] ^ 1]) + whole[index + 1 :])


def test_a_later_version_asks_for_an_upgrade():
    whole = (FOLDER / "positions.bin").read_bytes()
    later = whole[:4] + b"\x63" + whole[5:-4]
    with pytest.raises(ValueError, match=r"format version 99.*upgrade"):
        fc.Positions.from_bytes(later + zlib.crc32(later).to_bytes(4, "little"))


@pytest.mark.parametrize("name", ["heuristic", "env", "report"])
def test_a_later_pickle_asks_for_an_upgrade(name):
    value = SAMPLES[name]()
    with pytest.raises(ValueError, match=r"format version 99.*upgrade"):
        value.__setstate__(value.__getstate__() | {"version": 99})


@pytest.mark.parametrize("name", SAMPLES)
def test_a_new_pickle_names_nothing_private(name):
    # In protocol 3 a class is one opcode, which holds its module and its name.
    opcodes = list(pickletools.genops(pickle.dumps(SAMPLES[name](), protocol=3)))
    assert not [text for _, text, _ in opcodes if isinstance(text, str) and "freecell._" in text]
    named = [text.split() for opcode, text, _ in opcodes if opcode.name == "GLOBAL"]
    assert {name for module, name in named if module == "freecell"} <= set(fc.__all__)


def test_an_old_module_is_found_before_freecell_is_imported():
    code = "from freecell._evaluation.agents import _act_randomly"
    subprocess.run([sys.executable, "-c", code], check=True)
