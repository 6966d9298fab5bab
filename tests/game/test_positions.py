"""`Positions` and the board features, against the slow model."""

import copy
import pickle
import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from sampled_games import sampled_games
from slow_model import Board, fits, is_red, rank, suit

import freecell as fc


def slow_features(board):
    columns = [column for column in board.columns if column]
    in_cells = [card for card in board.cells if card is not None]
    exposed = [column[-1] for column in columns]
    stacked = [(card, column[:i]) for column in columns for i, card in enumerate(column)]
    touching = [(upper, lower) for column in columns for lower, upper in pairwise(column)]
    blockers = [(c, beneath) for c, beneath in stacked if any(rank(b) < rank(c) for b in beneath)]
    well_placed = [upper for upper, lower in touching if fits(upper, lower)]
    runs = [sum(card not in well_placed for card in column) for column in columns]
    under_one = [column[-2] for column in columns if len(column) > 1]
    space, homes = board.free_cells + board.empty_columns, board.foundations

    def covering(is_marked):
        return sum(is_marked(lower) for _, beneath in stacked for lower in beneath)

    def can_build(card):
        return any(fits(card, parent) for parent in exposed)

    covering_next = covering(lambda card: board.wait(card) == 0)
    return {
        "cards_left": 4 * board.ranks - board.cards_home,
        "covering_next": covering_next,
        "covering_second": covering(lambda card: board.wait(card) == 1),
        "covering_lowest": covering(lambda card: rank(card) <= min(homes) + 1),
        "ace_two_depth": covering(lambda card: rank(card) <= 1),
        "heineman": covering_next * (1 if space else 2),
        "blockers": len(blockers),
        "suit_blockers": sum(
            any(suit(b) == suit(c) and b < c for b in beneath) for c, beneath in stacked
        ),
        "blocking_runs": sum(not fits(card, beneath[-1]) for card, beneath in blockers),
        "unsorted_columns": sum(count > 1 for count in runs),
        "tangled_columns": sum(count > 2 for count in runs),
        "buried_parents": sum(fits(c, b) for c, beneath in stacked for b in beneath[:-1]),
        "well_placed": len(well_placed),
        "well_placed_ranks": sum(map(rank, well_placed)),
        "same_colour": sum(is_red(upper) == is_red(lower) for upper, lower in touching),
        "on_lower_card": sum(rank(upper) > rank(lower) for upper, lower in touching),
        "bottom_ranks": sum(rank(column[0]) for column in columns),
        "bottom_kings": sum(rank(column[0]) == 12 for column in columns),
        "cell_ranks": sum(map(rank, in_cells)),
        "cell_kings": sum(rank(card) == 12 for card in in_cells),
        "free_cells": board.free_cells,
        "empty_columns": board.empty_columns,
        "capacity": board.capacity(),
        "no_space": space == 0,
        "space_up_to_three": min(space, 3),
        "foundation_spread": max(homes) - min(homes),
        "colour_gap": abs(homes[1] + homes[2] - homes[0] - homes[3]),
        "can_go_home": sum(board.wait(card) == 0 for card in exposed + in_cells),
        "can_build": sum(can_build(card) for card in exposed if card not in well_placed),
        "can_leave_cell": sum(map(can_build, in_cells)),
        "can_build_next": sum(can_build(card) for card in under_one if card not in well_placed),
        "can_leave_cell_next": sum(any(fits(c, parent) for parent in under_one) for c in in_cells),
    }


def assert_holds(positions, boards, rules):
    games = [fc.Game(board=board.text(), rules=rules) for board in boards]
    assert len(positions) == len(games)
    assert positions.observe("cards").tolist() == [g.observe("cards").tolist() for g in games]
    assert positions.won.tolist() == [board.won for board in boards]
    assert positions.stuck.tolist() == [game.stuck for game in games]


def test_board_features_agree_with_a_slow_computation():
    highest = np.zeros(len(fc.BOARD_FEATURES))
    for game in sampled_games(400, seed=6):
        features = fc.Positions(games=[game], autoplay="off").features()
        assert features.dtype == np.float32
        assert dict(zip(fc.BOARD_FEATURES, features[0], strict=True)) == slow_features(
            Board.of(game)
        )
        highest = np.maximum(highest, features[0])
    assert highest.all()


def test_features_that_a_search_keeps_up_equal_those_from_scratch():
    def checking(positions):
        assert np.array_equal(
            positions.features(), pickle.loads(pickle.dumps(positions)).features()
        )
        sizes.append(len(positions))
        return fc.Heuristic("tips")(positions)

    sizes = []
    fc.evaluate(fc.Heuristic(checking), seeds=range(20), max_nodes=100)
    assert sum(sizes) > 5000


def test_features_by_name():
    positions = fc.Positions(seeds=range(5))
    columns = [fc.BOARD_FEATURES.index(name) for name in ("heineman", "cards_left")]
    chosen = positions.features(["heineman", "cards_left"])
    assert np.array_equal(chosen, positions.features()[:, columns])
    with pytest.raises(ValueError, match="free_cells"):
        positions.features(["freecells"])


def test_the_docs_list_every_board_feature_in_order():
    listed = re.findall(r"^- `(\w+)`", fc.Positions.features.__doc__, re.MULTILINE)
    assert tuple(listed) == fc.BOARD_FEATURES


@pytest.mark.parametrize("autoplay", ["off", "safe", "all"])
def test_expand_and_play_agree_with_the_model(autoplay):
    by_rules = defaultdict(list)
    for game in sampled_games(40, seed=7):
        by_rules[game.rules].append(game)
    for rules, games in by_rules.items():
        positions = fc.Positions(games=games, autoplay=autoplay)
        boards = [Board.of(game).autoplayed(autoplay) for game in games]
        assert_holds(positions, boards, rules)
        moves = [(i, *move) for i, board in enumerate(boards) for move in board.children().items()]
        children, parents, actions = positions.expand()
        assert list(zip(parents, actions, strict=True)) == [move[:2] for move in moves]
        assert np.argwhere(positions.action_mask()).tolist() == [list(move[:2]) for move in moves]
        expected = [child.autoplayed(autoplay) for _, _, child in moves]
        assert_holds(children, expected, rules)
        assert_holds(positions[parents].play(actions), expected, rules)
        assert_holds(positions, boards, rules)


@pytest.mark.parametrize("kind", ["features", "counts", "reach", "cards", "grid"])
def test_observations_are_those_of_a_game(kind):
    observations = fc.Positions(deals=[1, 617], autoplay="off").observe(kind)
    assert np.array_equal(observations, [fc.Game(deal=n).observe(kind) for n in (1, 617)])


def test_keys_are_equal_just_for_the_same_position_in_any_order():
    rules = fc.Rules(2, 5, 4)
    positions = fc.Positions(seeds=[3], rules=rules, autoplay="off")
    boards = [Board.of(fc.Game(seed=3, rules=rules))]
    for _ in range(4):
        positions = positions.expand()[0]
        boards = [child for board in boards for child in board.children().values()]
    keys, expected = positions.keys().tolist(), [board.key() for board in boards]
    pairs = set(zip(keys, expected, strict=True))
    assert len(pairs) == len(set(keys)) == len(set(expected)) < len(set(boards))


@pytest.mark.parametrize(
    "index",
    [slice(1, None, 2), slice(None, None, -1), [3, 3, -4], [], np.arange(4) > 1],
    ids=str,
)
def test_indexing_is_numpys(index):
    positions = fc.Positions(seeds=range(4))
    expected = positions.observe("cards")[index]
    assert np.array_equal(positions[index].observe("cards"), expected)


def test_an_integer_index_gives_a_game():
    positions = fc.Positions(seeds=range(4), autoplay="off")
    assert list(positions) == [fc.Game(seed=seed) for seed in range(4)]
    assert positions[-1] == positions[np.int8(3)] == fc.Game(seed=3)


@pytest.mark.parametrize("index", [4, -5, [0, 4], np.array([True, False])], ids=str)
def test_an_index_out_of_range_is_refused(index):
    with pytest.raises(IndexError):
        fc.Positions(seeds=range(4))[index]


def test_concat():
    parts = [fc.Positions(seeds=seeds) for seeds in ([0, 1], [], [2])]
    assert fc.Positions.concat(parts).to_bytes() == fc.Positions(seeds=range(3)).to_bytes()
    with pytest.raises(ValueError, match="autoplay"):
        fc.Positions.concat([parts[0], fc.Positions(seeds=[0], autoplay="off")])


@pytest.mark.parametrize(
    "duplicate",
    [
        lambda positions: fc.Positions.from_bytes(positions.to_bytes()),
        lambda positions: pickle.loads(pickle.dumps(positions)),
        lambda positions: fc.Positions.from_bytes(memoryview(bytearray(positions.to_bytes()))),
        copy.deepcopy,
    ],
)
def test_bytes_keep_positions_rules_and_autoplay(duplicate):
    positions = fc.Positions(seeds=range(9), rules=fc.Rules(3, 6, 7), autoplay="all").expand()[0]
    again = duplicate(positions)
    assert np.array_equal(again.observe("grid"), positions.observe("grid"))
    assert np.array_equal(again.expand()[0].observe("grid"), positions.expand()[0].observe("grid"))


def test_damaged_bytes_never_give_a_position():
    stored = fc.Positions(seeds=range(2)).to_bytes()
    for index in range(len(stored)):
        flipped = stored[:index] + bytes([stored[index] ^ 1]) + stored[index + 1 :]
        for damaged in (stored[:index], flipped):
            with pytest.raises(ValueError, match=r"stored|bytes"):
                fc.Positions.from_bytes(damaged)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [([58, 259], "row 1"), ([58, 260], "row 1"), ([58], "shape"), ([58.0, 58.0], "integer")],
)
def test_play_refuses_a_batch_with_a_bad_action(actions, cause):
    with pytest.raises(ValueError, match=cause):
        fc.Positions(deals=[1, 1]).play(actions)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "one of"),
        ({"seeds": [1], "games": [fc.Game(seed=1)]}, "one of"),
        ({"games": [fc.Game(seed=1)], "rules": fc.Rules(cells=1)}, "rules"),
        ({"games": [1]}, r"games\[0\].*Game"),
        ({"seeds": [1], "autoplay": "on"}, "autoplay"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        fc.Positions(**arguments)
