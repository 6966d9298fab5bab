"""The dig of the "reach" observation, recomputed from what `Game.observe` says of it."""

import numpy as np
import pytest
from sampled_games import MIXES, sampled_games
from slow_model import Board, cards_named, is_red, rank, suit

import freecell as fc

TO_CELL, TO_PARENT, TO_HOME = 1, 2, 3
COUNTS = len(fc.CARD_FEATURES)


def shown(room):
    return min(max(room + 8, 1), 15)


def starting_room(board):
    return board.free_cells + board.empty_columns * (board.empty_column == "any")


def kind(board, card):
    return card if board.build == "suit" else (rank(card), is_red(card))


def put_away(board, loose, parents):
    """The loose cards that go home, and those that need a cell."""
    home, foundations = [], list(board.foundations)
    for card in sorted(loose):
        if rank(card) == foundations[suit(card)]:
            foundations[suit(card)] += 1
            home.append(card)
    in_cells, parents = [], list(parents)
    for card in sorted(set(loose) - set(home), reverse=True):
        parent = next((parent for parent in parents if board.fits(card, parent)), None)
        if parent is None:
            in_cells.append(card)
        else:
            parents[parents.index(parent)] = card
    return home, in_cells


def dig(board, column):
    """The values of each card of a column, that depend on no other column's dig."""
    parents = [other[-1] for other in board.columns if other and other != column]
    loose = [card for card in board.cells if card is not None]
    in_cells = list(loose)
    start = room = least = starting_room(board)
    found, best, first_home, cards_home = {}, start, 0, 0
    for card in reversed(column):
        uncovered = room + any(board.fits(child, card) for child in in_cells)
        loose.append(card)
        home, in_cells = put_away(board, loose, parents)
        room = start + len(board.cells) - board.free_cells - len(in_cells)
        needs_cell = any(kind(board, c) == kind(board, card) for c in in_cells)
        found[card] = {
            "dig_room": shown(uncovered),
            "dig_least_room": shown(least),
            "dig_room_after": shown(room),
            "dig_fate": TO_HOME if card in home else TO_CELL if needs_cell else TO_PARENT,
        }
        if card in home and not first_home:
            first_home = shown(least)
        if least >= 0:
            best = max(best, uncovered)
        least = min(least, room)
        if least >= 0:
            cards_home = len(home)
    if least >= 0:
        best = max(best, room + (board.empty_column == "any"))
    of_column = {
        "column_gain": best - start,
        "column_least_room": shown(least),
        "column_first_home_room": first_home,
        "column_cards_home": min(cards_home, 15),
    }
    return {card: values | of_column for card, values in found.items()}


def slow_dig(board):
    """The columns after the counts."""
    found = {}
    for column in board.columns:
        found |= dig(board, column)
    in_columns = list(found)
    for card in set(board.cells) - {None}:
        found[card] = {"dig_least_room": shown(starting_room(board))}

    def least_room(cards):
        return max((found[card]["dig_least_room"] for card in cards if card in found), default=0)

    expected = np.zeros((52, len(fc.REACH_FEATURES)), np.uint8)
    for card, values in found.items():
        own = next((column for column in board.columns if card in column), ())
        relatives = {
            "parent_least_room": [c for c in in_columns if board.fits(card, c) and c not in own],
            "child_least_room": [c for c in found if board.fits(c, card) and c not in own],
            "previous_least_room": [card - 4],
            "next_home_least_room": [4 * board.foundations[suit(card)] + suit(card)],
        }
        for name, value in (values | {k: least_room(v) for k, v in relatives.items()}).items():
            expected[card, fc.REACH_FEATURES.index(name)] = value
    return expected[:, COUNTS:]


def extreme_games():
    two_runs = cards_named(
        "KS QH JS TH 9S 8H 7S 6H 5S 4H 3S 2H KC QD JC TD 9C 8D 7C 6D 5C 4D 3C 2D"
    )
    kings = cards_named("KD KH")
    rest = tuple(card for card in range(52) if card not in (*two_runs, *kings))
    boards = [
        Board((tuple(range(52)), (), (), ()), ()),
        Board((tuple(reversed(range(52))), *[()] * 9), (None,) * 10),
        Board((rest, two_runs[:1], two_runs[12:13], (*kings, *two_runs[1:12], *two_runs[13:])), ()),
    ]
    for board in boards:
        yield fc.Game(board=board.text(), rules=fc.Rules(len(board.cells), len(board.columns)))


def test_the_dig_agrees_with_a_slow_computation():
    highest = 0
    for game in [*sampled_games(400, seed=3), *sampled_games(360, mixes=MIXES), *extreme_games()]:
        reach = game.observe("reach")
        assert np.array_equal(reach[:, :COUNTS], game.observe("counts"))
        wrong = np.argwhere(reach[:, COUNTS:] != slow_dig(Board.of(game)))
        assert [(card, fc.REACH_FEATURES[COUNTS + i]) for card, i in wrong] == [], str(game)
        highest = np.maximum(highest, reach[:, COUNTS:].max(axis=0))
    assert (highest >= 3).all()


@pytest.mark.parametrize("rules", [None, fc.Rules(0, 4, 1), fc.Rules(10, 10, 9)])
def test_counts_over_their_scales_are_the_features(rules):
    envs = fc.FreeCellVectorEnv(20, rules=rules or fc.Rules(), observation="counts")
    counts, info = envs.reset(seed=0)
    random = np.random.default_rng(0)
    for _ in range(40):
        features = np.stack([envs.game(row).observe("features") for row in range(20)])
        scaled = counts / fc.feature_scales(rules)
        assert (counts.dtype, scaled.dtype) == (np.uint8, np.float32)
        np.testing.assert_allclose(scaled, features, rtol=2e-7)
        counts, *_, info = envs.step((random.random((20, 260)) * info["action_mask"]).argmax(1))
