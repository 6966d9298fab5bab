"""The observations, decoded or recomputed from what `Game.observe` says of them."""

import re

import numpy as np
import pytest
from sampled_games import EVERY_RULES, MIXES, sampled_games
from slow_model import Board, cards_named, rank, suit

import freecell as fc

FIRST_CELL, HOME, ABSENT = 10, 20, 21
NOTHING, NO_SLOT = 52, 53


def decode_cards(observation, rules):
    places, under = observation.T.tolist()
    columns = []
    for index in range(rules.columns):
        lying_on = {under[card]: card for card in range(52) if places[card] == index}
        column = [NOTHING]
        while column[-1] in lying_on:
            column.append(lying_on[column[-1]])
        columns.append(tuple(column[1:]))
    cells = range(FIRST_CELL, FIRST_CELL + rules.cells)
    assert all(under[card] == NOTHING for card in range(52) if places[card] >= FIRST_CELL)
    return Board(
        tuple(columns),
        tuple(places.index(cell) if cell in places else None for cell in cells),
        tuple(places[s::4].count(HOME) for s in range(4)),
        (52 - places.count(ABSENT)) // 4,
    )


def decode_grid(grid):
    cells = [None if card == NOTHING else card for card in grid[0].tolist() if card != NO_SLOT]
    tops = [card for card in grid[1].tolist() if card != NO_SLOT]
    assert all(top == NOTHING or suit(top) == index for index, top in enumerate(tops))
    foundations = tuple(0 if top == NOTHING else rank(top) + 1 for top in tops)
    columns = [column for column in grid[2:].T.tolist() if set(column) != {NO_SLOT}]
    columns = tuple(tuple(column[: [*column, NOTHING].index(NOTHING)]) for column in columns)
    cards = sum(foundations) + np.count_nonzero(grid[0] < 52) + np.count_nonzero(grid[2:] < 52)
    return Board(columns, tuple(cells), foundations, cards // 4)


def could_outgrow_grid(board):
    return any(h + 1 + rank(card) > 25 for column in board.columns for h, card in enumerate(column))


def test_cards_and_grid_are_lossless():
    fresh = (fc.Game(seed=1, rules=rules) for rules in EVERY_RULES[::7])
    for game in [*sampled_games(400), *fresh]:
        board = Board.of(game)
        assert decode_cards(game.observe("cards"), game.rules) == board
        if could_outgrow_grid(board):
            with pytest.raises(ValueError, match="25 cards"):
                game.observe("grid")
        else:
            assert decode_grid(game.observe("grid")) == board


def tall_board(under_the_king):
    run = cards_named("KS QH JS TH 9S 8H 7S 6H 5S 4H 3S 2H AS")
    rest = [card for card in range(52) if card not in run]
    columns = (
        (*rest[:under_the_king], *run),
        *(tuple(rest[under_the_king + i :: 3]) for i in range(3)),
    )
    return Board(columns, ())


def test_the_grid_holds_25_cards_and_refuses_a_board_that_could_outgrow_it():
    rules = fc.Rules(cells=0, columns=4)
    env = fc.FreeCellEnv(rules=rules, observation="grid", autoplay="off")
    assert decode_grid(env.reset(options={"board": tall_board(12).text()})[0]) == tall_board(12)
    with pytest.raises(ValueError, match="25 cards"):
        env.reset(options={"board": tall_board(13).text()})
    with pytest.raises(ValueError, match="25 cards"):
        fc.FreeCellVectorEnv(2, rules=rules, observation="grid", boards=[tall_board(13).text()])


def twelfths(count):
    return min(count, 12) / 12


def blockers(cards):
    return sum(any(rank(b) < rank(card) for b in cards[:i]) for i, card in enumerate(cards))


def slow_features(board, card):
    """The features of one card that are not 0."""
    exposed = [column[-1] for column in board.columns if column]
    in_cells = [c for c in board.cells if c is not None]
    found = {
        "in_cell": card in in_cells,
        "home": board.is_home(card),
        "exposed": card in exposed,
        "rank": rank(card) / 12,
        "wait": max(board.wait(card), 0) / 12,
        "free_cells": board.free_cells / 10,
        "empty_columns": board.empty_columns / 10,
        "cards_home": board.cards_home / (4 * board.ranks),
        "child_in_cell": any(board.fits(c, card) for c in in_cells),
    }
    for parent in range(4 * board.ranks):
        if board.fits(card, parent) and board.place(parent):
            index, height = board.place(parent)
            column, prefix = board.columns[index], "parent_cd" if suit(parent) < 2 else "parent_hs"
            found[f"{prefix}_in_column"] = 1
            found[f"{prefix}_covering"] = twelfths(len(column) - 1 - height)
            found[f"{prefix}_least_wait"] = min(map(board.wait, column)) / 12
            found[f"{prefix}_blockers"] = twelfths(blockers(column))
    if not board.place(card):
        return found
    index, height = board.place(card)
    column = board.columns[index]
    beneath, lifted, need = column[:height], board.lift(card), 0
    for lower in beneath:
        need = min(need * 3 // 4 + 128 // 2 ** board.wait(lower), 255)
    found |= {
        "covering": twelfths(len(column) - 1 - height),
        "height": min(height + 1, 20) / 20,
        "column": (index + 1) / 10,
        "movable": lifted is not None and len(lifted[0]) <= board.capacity(),
        "blocks_lower_rank": any(rank(c) < rank(card) for c in beneath),
        "blocks_own_suit": any(c < card and suit(c) == suit(card) for c in beneath),
        "beneath_least_wait": min(map(board.wait, beneath), default=12) / 12,
        "beneath_blockers": twelfths(blockers(beneath)),
        "beneath_need": need / 255,
    }
    if beneath:
        under = beneath[-1]
        found |= {
            "on_parent": board.fits(card, under),
            "under_wait": board.wait(under) / 12,
            "under_can_go_home": board.wait(under) == 0,
            "under_parent_exposed": any(board.fits(under, c) for c in exposed),
            "under_child_exposed": any(board.fits(c, under) for c in exposed),
            "under_child_in_cell": any(board.fits(c, under) for c in in_cells),
        }
    return found


def test_features_agree_with_a_slow_computation():
    one_column = Board((tuple(range(52)), (), (), ()), ())
    extremes = [fc.Game(board=b.text(), rules=fc.Rules(0, 4)) for b in (tall_board(12), one_column)]
    won = fc.Game(seed=0, rules=fc.Rules(10, 10, 1))
    won.collect()
    highest = np.zeros(len(fc.CARD_FEATURES))
    for game in [*sampled_games(200, seed=1), *sampled_games(120, mixes=MIXES), *extremes, won]:
        board, expected = Board.of(game), np.zeros((52, len(fc.CARD_FEATURES)))
        for card in range(4 * board.ranks):
            for name, value in slow_features(board, card).items():
                expected[card, fc.CARD_FEATURES.index(name)] = value
        features = game.observe("features")
        wrong = np.argwhere(abs(features - expected) > 1e-6)
        assert [(card, fc.CARD_FEATURES[i]) for card, i in wrong] == [], str(game)
        assert 0 <= features.min() <= features.max() <= 1
        highest = np.maximum(highest, features.max(axis=0))
    assert highest == pytest.approx(1)


@pytest.mark.parametrize("kind", ["features", "counts", "reach", "cards", "grid"])
def test_the_space_is_the_same_under_every_rules_and_holds_every_observation(kind):
    space = fc.FreeCellEnv(observation=kind).observation_space
    assert space.is_bounded()
    for rules in (fc.Rules(0, 4, 1), fc.Rules(10, 10, 13)):
        assert fc.FreeCellEnv(observation=kind, rules=rules).observation_space == space
    for game in sampled_games(200, seed=2):
        if not could_outgrow_grid(Board.of(game)):
            observation = game.observe(kind)
            assert observation.dtype == space.dtype
            assert observation in space


def test_the_docs_list_every_feature_in_order():
    assert re.findall(r"^- (\d+) `(\w+)`", fc.Game.observe.__doc__, re.MULTILINE) == [
        (str(index), name) for index, name in enumerate(fc.REACH_FEATURES)
    ]
