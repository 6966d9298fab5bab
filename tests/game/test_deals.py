"""Deals by seed, by number and from a board."""

import json
import random
import runpy

import numpy as np
import pytest
from doc_blocks import ROOT
from sampled_games import EVERY_RULES, sampled_games
from scipy import stats
from slow_model import Board, cards_named, numbered_deck

import freecell as fc

NUMBERED = json.loads((ROOT / "tests/data/deals.json").read_text())
PINNED_FIRST_COLUMNS = {
    0: ("7D 6D 5S 3H QH QC KH", "3S JH JS 2H JC 5C TS"),
    7: ("9C 5C QH 7D 2H 9D JC", "AC TD TS 8C KS AD 5H"),
    2**64 - 1: ("7C AD QH TS TH 3D QC", "6C JS 7S 7D AS 4C 8H"),
}


@pytest.mark.parametrize("number", NUMBERED)
def test_reference_deal(number):
    assert fc.Game(deal=int(number)).columns == tuple(map(cards_named, NUMBERED[number]))


def test_numbered_deals_agree_with_the_model():
    rng = random.Random(0)
    for _ in range(300):
        number, columns = rng.randrange(1, 2**33), rng.randint(4, 10)
        game = fc.Game(deal=number, rules=fc.Rules(columns=columns))
        assert Board.of(game) == Board.dealt(numbered_deck(number), columns=columns)
        assert (game.deal, game.seed) == (number, None)


@pytest.mark.parametrize("seed", PINNED_FIRST_COLUMNS)
def test_pinned_seed(seed):
    assert fc.Game(seed=seed).columns[:2] == tuple(map(cards_named, PINNED_FIRST_COLUMNS[seed]))


def test_the_documented_algorithm_gives_every_deal():
    page = runpy.run_path(ROOT / "examples/shuffle.py", run_name="__main__")
    rng = random.Random(1)
    for rules in EVERY_RULES:
        seed = rng.getrandbits(rng.choice([8, 32, 64]))
        expected = Board.dealt(page["shuffled_deck"](seed, rules.ranks), rules.cells, rules.columns)
        assert Board.of(fc.Game(seed=seed, rules=rules)) == expected


@pytest.fixture(scope="module")
def decks():
    """The cards in dealing order, a row for each of the first 2**20 seeds."""
    rows = 2**16
    envs = fc.FreeCellVectorEnv(rows, observation="grid", autoplay="off", threads=1, copy=False)
    grids = (envs.reset(seed=start)[0] for start in range(0, 2**20, rows))
    decks = np.concatenate([grid[:, 2:9, :8].reshape(rows, -1)[:, :52] for grid in grids])
    assert Board.dealt(decks[-1].tolist()) == Board.of(fc.Game(seed=2**20 - 1))
    return np.asfortranarray(decks)


def test_every_card_is_uniform_over_the_places(decks):
    counts = np.array([np.bincount(place, minlength=52) for place in decks.T])
    assert stats.chisquare(counts, axis=0).pvalue.min() > 1e-3 / 52
    assert stats.chisquare(counts, axis=1).pvalue.min() > 1e-3 / 52


@pytest.mark.parametrize("gap", [1, 2, 2**16])
def test_neighbouring_seeds_are_unrelated(decks, gap):
    for place in decks.T[[0, 1, 25, 50, 51]]:
        pairs = np.bincount(place[gap:].astype(np.int64) * 52 + place[:-gap], minlength=52 * 52)
        assert stats.chisquare(pairs).pvalue > 1e-4
    # Two unrelated decks agree in one place on average, with variance 1.
    agreements = np.count_nonzero(decks[gap:] == decks[:-gap])
    assert abs(agreements - len(decks[gap:])) < 4 * len(decks) ** 0.5


def test_a_board_reads_back():
    for game in sampled_games(300):
        for board in (str(game), str(game).encode()):
            again = fc.Game(board=board, rules=game.rules)
            assert Board.of(again) == Board.of(game)
            assert (again.seed, again.deal, again.moves) == (None, None, 0)


def test_rules_are_never_inferred_from_a_board():
    for rules in (fc.Rules(columns=9), fc.Rules(ranks=12)):
        with pytest.raises(fc.InvalidBoard):
            fc.Game(board=str(fc.Game(seed=1, rules=rules)))


def test_bad_boards_raise_their_own_errors():
    text = str(fc.Game(deal=1))
    with pytest.raises(fc.InvalidBoard, match="JD"):
        fc.Game(board=text.replace("KD", "JD"))
    with pytest.raises(fc.ParseError) as error:
        fc.Game(board=text.replace("KC", "KX"))
    assert error.value.line == 4
    assert error.value.column in (6, 7)


@pytest.mark.parametrize("kind", [np.int8, np.uint16, np.int64, np.uint64])
def test_numpy_integers_name_deals(kind):
    assert fc.Game(seed=kind(7)) == fc.Game(seed=7) != fc.Game(deal=7) == fc.Game(deal=kind(7))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"seed": -1}, "seed must be from 0 to 18446744073709551615"),
        ({"seed": 2**64}, "seed must be from 0"),
        ({"seed": 10**5000}, "seed must be from 0"),
        ({"seed": 1.0}, "seed"),
        ({"seed": "1"}, "seed"),
        ({"deal": 0}, "deal must be from 1 to 8589934591"),
        ({"deal": 2**33}, "deal must be from 1"),
        ({"board": 5}, "board"),
        ({"seed": 1, "deal": 1}, "one of"),
        ({"rules": 4}, "rules"),
    ],
    ids=range(10),
)
def test_bad_deals_are_refused(given, cause):
    with pytest.raises(ValueError, match=cause):
        fc.Game(**given)


def test_a_game_without_a_deal_keeps_its_random_seed():
    first, second = fc.Game(), fc.Game()
    assert first != second
    assert first == fc.Game(seed=first.seed)
