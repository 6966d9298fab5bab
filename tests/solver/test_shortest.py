"""Shortest wins: `mode="optimal"`, `lower_bound`, A*, and the table of solutions."""

import functools
import heapq
import itertools
import pickle
from pathlib import Path

import numpy as np
import pytest
from replay import assert_wins
from sampled_games import sampled_games
from slow_model import Board, fits, rank, suit

import freecell as fc

AUTOPLAYS = ["off", "safe", "all"]
MODES = ["fast", "short", "optimal"]
ADMISSIBLE = fc.Heuristic("admissible")


def fewest_moves(game, autoplay):
    """By Dijkstra's search on the slow model, over the moves that send no card home."""
    start, order = Board.of(game), itertools.count()
    seen, queue = set(), [(0, 0, 0, start.autoplayed(autoplay))]
    while queue:
        detours, _, _, board = heapq.heappop(queue)
        if board.won:
            return detours + board.cards_home - start.cards_home
        if board.key() not in seen:
            seen.add(board.key())
            for action, child in board.children().items():
                child = child.autoplayed(autoplay)
                heapq.heappush(
                    queue, (detours + (action >= 52), -child.cards_home, next(order), child)
                )
    return None


@functools.cache
def small_games(autoplay):
    """Games, each with its fewest moves or `None`."""
    sizes = [(0, 4, 3), (1, 4, 3), (0, 5, 4)]
    if autoplay != "off":
        sizes = [(0, 4, 4), (0, 5, 5), (1, 4, 4), (2, 4, 4), (10, 5, 3)]
    games = [fc.Game(seed=seed, rules=fc.Rules(*size)) for size in sizes for seed in range(4)]
    return [(game, fewest_moves(game, autoplay)) for game in games]


@pytest.mark.parametrize("autoplay", AUTOPLAYS)
def test_lengths_equal_those_of_a_plain_search_and_no_bound_exceeds_them(autoplay):
    assert sum(fewest is not None for _, fewest in small_games(autoplay)) >= 10
    for game, fewest in small_games(autoplay):
        found = [fc.solve(game, mode=mode, autoplay=autoplay, beam_width=1) for mode in MODES]
        if fewest is None:
            assert {(each.status, each.lower_bound) for each in found} == {("unsolvable", 0)}
            continue
        assert_wins(game, found[-1], autoplay)
        assert found[-1].moves == found[-1].lower_bound == fewest
        assert all(4 * game.rules.ranks <= each.lower_bound <= fewest for each in found)


def inconsistent(positions):
    """Never too high, but 0 for half of all positions, so that A* meets cheaper routes late."""
    coin = positions.features(["well_placed_ranks", "cell_ranks", "bottom_ranks"]).sum(axis=1) % 2
    return coin * ADMISSIBLE(positions)


@pytest.mark.parametrize(
    ("source", "autoplay"),
    [*itertools.product(["admissible", {"cards_left": 1}], AUTOPLAYS), (inconsistent, "all")],
)
def test_a_star_finds_the_same_lengths_and_their_paths(source, autoplay):
    options = {"search": "a-star", "autoplay": autoplay, "max_nodes": 10**6, "record": True}
    for game, fewest in small_games(autoplay):
        report = fc.evaluate(fc.Heuristic(source), boards=[game], **options)
        (row,) = report.table.to_pylist()
        assert row["status"] == ("unsolvable" if fewest is None else "solved")
        if fewest is not None:
            assert report.replay(0).won
            assert row["moves"] == report.replay(0).moves == fewest


@pytest.mark.parametrize("autoplay", AUTOPLAYS)
def test_a_star_and_the_solver_agree_on_larger_decks(autoplay):
    deals = {"seeds": range(40), "rules": fc.Rules(2, 6, 7), "autoplay": autoplay}
    searched = fc.evaluate(ADMISSIBLE, **deals, search="a-star", max_nodes=10**6).table
    solved = fc.solve_many(**deals, mode="optimal", beam_width=1)
    assert searched["status"].to_pylist() == solved.status.tolist()
    won = solved.status == "solved"
    assert np.array_equal(searched["moves"].to_numpy()[won], solved.moves[won])


def bound_by_definition(board):
    runs = []
    for column in board.columns:
        heads = [i for i, card in enumerate(column) if i == 0 or not fits(card, column[i - 1])]
        runs += [(column[a:b], column[:a]) for a, b in itertools.pairwise([*heads, None])]
    holders = {
        run: {
            other
            for other, beneath in runs
            if any(suit(a) == suit(b) and rank(a) <= rank(b) for a in beneath for b in run)
        }
        for run, _ in runs
    }

    def has_cycle(left):
        while free := {run for run in left if not holders[run] & left}:
            left = left - free
        return bool(left)

    others = {run for run in holders if run not in holders[run]}
    subsets = (
        taken for size in itertools.count() for taken in itertools.combinations(others, size)
    )
    smallest = next(taken for taken in subsets if not has_cycle(others - {*taken}))
    return 4 * board.ranks - board.cards_home + len(runs) - len(others) + len(smallest)


def test_the_bound_is_the_cards_left_and_the_fewest_runs_that_break_all_cycles():
    games = [*sampled_games(60), *(fc.Game(seed=n, rules=fc.Rules(ranks=7)) for n in range(30))]
    # Children follow their parent, so that what is remembered between positions is used.
    for action in games[-1].legal_actions():
        games.append(games[89].copy())
        games[-1].play(action)
    games = [game for game in games if sum(map(len, game.columns)) <= 28]
    expected = [bound_by_definition(Board.of(game)) for game in games]
    positions = fc.Positions(games=games, autoplay="off")
    assert pickle.loads(pickle.dumps(ADMISSIBLE))(positions).tolist() == expected


@pytest.mark.parametrize(("deal", "moves"), [(2, 73), (3, 70)])
def test_known_deals_are_proved(deal, moves):
    solution = fc.solve(fc.Game(deal=deal), mode="optimal", beam_width=100)
    assert_wins(fc.Game(deal=deal), solution)
    assert solution.moves == solution.lower_bound == moves


def test_a_larger_budget_closes_the_gap_from_both_sides():
    game, budgets = fc.Game(deal=1), [1, 3000, 30_000, 200_000]
    found = [fc.solve(game, mode="optimal", beam_width=10, max_nodes=n) for n in budgets]
    assert [each.status for each in found] == ["unknown", "solved", "solved", "solved"]
    assert [each.nodes for each in found] == budgets
    assert 52 < found[0].lower_bound < found[1].lower_bound < found[3].lower_bound <= 81
    assert found[1].moves > found[3].moves >= 81
    assert_wins(game, found[3])


def test_a_timeout_returns_the_best_so_far():
    solution = fc.solve(fc.Game(deal=1), mode="optimal", timeout=0)
    assert_wins(fc.Game(deal=1), solution)
    assert solution.lower_bound < 81 <= solution.moves


def test_little_memory_costs_only_time():
    options = {"mode": "optimal", "beam_width": 1, "max_nodes": 10**6}
    ample, tight = (fc.solve(fc.Game(deal=1027), **options, max_memory=2**n) for n in (30, 20))
    assert tight.moves == tight.lower_bound == ample.moves
    assert tight.nodes > ample.nodes


def test_any_position_under_any_rules_gets_a_win_and_bounds_that_agree():
    proved = 0
    for game in sampled_games(60):
        options = {"mode": "optimal", "beam_width": 5, "max_nodes": 10_000}
        found = {autoplay: fc.solve(game, autoplay=autoplay, **options) for autoplay in AUTOPLAYS}
        for autoplay, solution in found.items():
            if solution.status == "solved":
                assert_wins(game, solution, autoplay)
                assert max(found["off"].lower_bound, solution.lower_bound) <= solution.moves
                proved += solution.lower_bound == solution.moves
    assert proved > 100


@pytest.mark.parametrize("mode", MODES)
def test_the_table_has_a_row_for_each_solution_of_any_slice(mode):
    seeds, rules = [2**64 - 1, *range(7)], fc.Rules(1, 4, 5)
    solutions = fc.solve_many(seeds=seeds, rules=rules, mode=mode, autoplay="off")
    assert {"solved", "unsolvable"} == set(solutions.status)
    rows = []
    for seed in seeds:
        each = fc.solve(fc.Game(seed=seed, rules=rules), mode=mode)
        counts = {"moves": each.moves, "lower_bound": each.lower_bound, "nodes": each.nodes}
        rows += [{"seed": seed, "status": each.status, **counts, "actions": each.actions.tolist()}]
    assert [each.lower_bound for each in solutions] == [row["lower_bound"] for row in rows]
    for part in (slice(None), slice(6, None, -2), slice(0)):
        table = pickle.loads(pickle.dumps(solutions[part])).table
        assert (table.to_pylist(), table.column_names) == (rows[part], [*rows[0]])


def test_the_table_names_deals_as_they_were_given():
    assert fc.solve_many(deals=[9, 2]).table["deal"].to_pylist() == [9, 2]
    assert fc.solve_many(boards=[fc.Game(seed=5)] * 2).table["board_index"].to_pylist() == [0, 1]


def test_solutions_of_the_first_release_have_no_bound_and_no_deals():
    def stored(name):
        return pickle.loads((Path(__file__).parents[1] / "data/stored-v1" / name).read_bytes())

    solution, solutions = stored("solution.pickle"), stored("solutions.pickle")
    built = fc.Solution(solution.status, solution.actions, solution.moves, solution.nodes)
    assert built == solution
    assert built.lower_bound == solution.lower_bound == solutions[0].lower_bound == 0
    assert solutions[1:].table.select(["deal", "status", "lower_bound"]).to_pydict() == {
        "deal": [None, None],
        "status": ["unsolvable", "solved"],
        "lower_bound": [0, 0],
    }
