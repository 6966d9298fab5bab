"""What only version 3 can hold opens from its stored sample, under tests/data/added-v3."""

import pickle

import numpy as np
import pytest
from doc_blocks import ROOT

import freecell as fc

FOLDER = ROOT / "tests/data/added-v3"


def stored(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def test_a_trained_heuristic_gives_the_scores_that_it_gave():
    mine = stored("trained_heuristic")
    assert mine(fc.Positions(deals=[1, 2, 3])) == pytest.approx([18.426903, 17.438635, 17.136301])
    assert mine.curve["steps"].to_pylist() == [3000]


def test_the_baseline_keeps_its_rules():
    positions = fc.Positions(deals=[1, 2, 3], rules="eight-off")
    batch = positions.observe("features"), positions.action_mask()
    expected = fc.Policy("baseline", rules="eight-off").scores(*batch)
    assert np.array_equal(stored("baseline_policy").scores(*batch), expected)


def test_a_run_keeps_its_switches():
    for report in (fc.Report.load(FOLDER / "run"), stored("report")):
        games = [report.replay(row) for row in range(3)]
        assert [(game.deal, game.moves) for game in games] == [(1, 96), (2, 87), (3, 78)]
        assert all(game.won and game.rules == fc.GAMES["eight-off"] for game in games)


def test_games_positions_and_environments_keep_their_switches():
    switches = {"build": "suit", "empty_column": "kings", "supermoves": "off", "filled_cells": 2}
    rules = fc.Rules(3, 6, 7, **switches)
    game = fc.Game(seed=5, rules=rules, autoplay="safe")
    game.play(game.legal_actions()[0])
    assert stored("switched_rules") == stored("switched_deals").rules == rules
    assert stored("switched_game") == stored("switched_env").game == game
    assert stored("switched_vector_env").game(0) == game
    assert list(stored("switched_positions")) == [game, fc.Game(seed=5, autoplay="safe")]
