"""`solve`, `solve_many` and `hint`."""

import collections
import os
import pickle
import random
import sys

import gymnasium
import numpy as np
import pexpect
import pytest
from replay import assert_wins
from sampled_games import sampled_games
from slow_model import Board

import freecell as fc

IMPOSSIBLE = [11982, 146692, 186216, 455889, 495505, 512118, 517776, 781948]


def breadth_first(game, autoplay):
    start = Board.of(game).autoplayed(autoplay)
    seen, queue = {start.key()}, collections.deque([start])
    while queue:
        board = queue.popleft()
        if board.won:
            return True
        for child in board.children().values():
            child = child.autoplayed(autoplay)
            if child.key() not in seen:
                seen.add(child.key())
                queue.append(child)
    return False


@pytest.mark.parametrize("autoplay", ["off", "safe", "all"])
def test_verdicts_agree_with_breadth_first_search_on_small_decks(autoplay):
    verdicts = collections.Counter()
    for cells, ranks, count in [(0, 3, 6), (0, 4, 25), (0, 5, 25), (1, 6, 4)]:
        if autoplay == "off" and ranks > 4:
            continue
        for seed in range(count):
            game = fc.Game(seed=seed, rules=fc.Rules(cells, 4, ranks))
            solution = fc.solve(game, autoplay=autoplay)
            verdicts[solution.status] += 1
            if breadth_first(game, autoplay):
                assert_wins(game, solution, autoplay)
            else:
                assert solution.status == "unsolvable"
    assert min(verdicts["solved"], verdicts["unsolvable"]) >= 5


@pytest.mark.parametrize("mode", ["fast", "short"])
@pytest.mark.parametrize("autoplay", ["off", "safe", "all"])
def test_solutions_win_from_any_position_under_any_rules(mode, autoplay):
    solved = 0
    for game in sampled_games(100):
        before = game.copy()
        solution = fc.solve(game, mode=mode, autoplay=autoplay, beam_width=20, max_nodes=20_000)
        assert game == before
        assert solution.nodes <= 20_000
        if solution.status == "solved":
            assert_wins(game, solution, autoplay)
            solved += 1
        else:
            assert (len(solution.actions), solution.moves) == (0, 0)
    assert solved > 70


def test_macro_moves_win_nearly_every_standard_deal_in_a_few_expansions():
    found = fc.solve_many(deals=range(1, 2001), max_nodes=100)
    assert np.mean(found.status == "solved") > 0.98
    assert found.nodes.mean() < 20
    assert found.moves[found.status == "solved"].mean() < 103


@pytest.mark.parametrize("autoplay", ["off", "safe", "all"])
@pytest.mark.parametrize("rules", [*fc.GAMES, {"cells": 1}, {"supermoves": "off"}], ids=str)
def test_no_win_repeats_a_position(rules, autoplay):
    env = fc.FreeCellEnv(rules=rules, autoplay=autoplay, on_illegal="raise", max_episode_steps=None)
    found = fc.solve_many(seeds=range(150), rules=rules, autoplay=autoplay, max_nodes=20_000)
    assert "solved" in found.status
    for seed in np.flatnonzero(found.status == "solved"):
        env.reset(seed=int(seed))
        for action in found[seed].actions:
            env.step(action)
        assert (env.game.won, env.game.moves) == (True, found.moves[seed])


def test_the_whole_deck_may_lie_in_one_column():
    cards = [f"{rank}{suit}" for rank in "KQJT98765432A" for suit in "CDHS"]
    cards[-5], cards[-1] = cards[-1], cards[-5]
    game = fc.Game(
        board=": " + " ".join(cards) + "\n:" * 9, rules=fc.Rules(10, 10), layout="columns"
    )
    assert_wins(game, fc.solve(game))


def test_the_published_impossible_deals_are_proved():
    assert fc.solve_many(deals=IMPOSSIBLE).status.tolist() == ["unsolvable"] * 8


@pytest.mark.parametrize("deal", [254076, 1941, 98714, 1001874])
def test_hard_deals_are_solved(deal):
    assert_wins(fc.Game(deal=deal), fc.solve(fc.Game(deal=deal)))


@pytest.mark.parametrize("deal", [1941, 98714])
def test_sending_everything_home_loses_the_published_deals(deal):
    assert fc.solve(fc.Game(deal=deal), autoplay="all").status == "unsolvable"


@pytest.mark.parametrize("budget", [{"max_nodes": 1000}, {"max_memory": 2**20}, {"timeout": 0}])
def test_a_spent_budget_gives_unknown_and_no_hint(budget):
    game = fc.Game(deal=11982)
    assert fc.solve(game, **budget).status == "unknown"
    with pytest.raises(fc.BudgetExhausted):
        fc.hint(game, **budget)
    assert fc.hint(game) is None


def test_a_wider_beam_gives_shorter_solutions():
    seeds = range(30)
    fast = fc.solve_many(seeds=seeds).moves
    narrow, wide = (fc.solve_many(seeds=seeds, mode="short", beam_width=w).moves for w in (5, 200))
    assert (narrow <= fast).all()
    assert wide.mean() < narrow.mean() < fast.mean()


def test_solve_many_equals_solve_for_any_threads_and_order():
    rules, seeds = fc.Rules(cells=2), list(range(60))
    expected = [fc.solve(fc.Game(seed=seed, rules=rules), autoplay="safe") for seed in seeds]
    assert {solution.status for solution in expected} == {"solved", "unsolvable"}
    for threads in (1, 3):
        assert list(fc.solve_many(seeds=seeds, rules=rules, threads=threads)) == expected
    assert list(fc.solve_many(seeds=range(59, -1, -1), rules=rules)) == expected[::-1]


def test_solutions_are_a_sequence():
    solutions = fc.solve_many(boards=[str(fc.Game(deal=deal)) for deal in (1, 11982, 2)])
    assert solutions.status.tolist() == ["solved", "unsolvable", "solved"]
    assert solutions[-1] == solutions[np.int64(2)] == fc.solve(fc.Game(deal=2), autoplay="safe")
    assert list(solutions[::-2]) == [solutions[2], solutions[0]]
    assert list(pickle.loads(pickle.dumps(solutions))) == list(solutions)
    assert len(fc.solve_many(seeds=[])) == 0
    with pytest.raises(IndexError):
        solutions[3]


@pytest.mark.parametrize("autoplay", ["off", "safe", "all"])
def test_an_env_is_solved_under_its_own_autoplay(autoplay):
    env = gymnasium.make("FreeCell-v0", autoplay=autoplay, on_illegal="raise")
    env.reset(seed=3)
    env.step(env.unwrapped.legal_actions()[0])
    for action in fc.solve(env).actions:
        *_, info = env.step(action)
    assert info["is_success"]
    assert fc.hint(env) is None


def test_hints_win_without_a_repeat_even_after_detours():
    rng = random.Random(0)
    for seed in range(20):
        game = fc.Game(seed=seed)
        for _ in range(6):
            game.play(fc.hint(game))
            if len(legal := game.legal_actions()):
                game.play(rng.choice(legal.tolist()))
                if fc.hint(game) is None:
                    game.undo()
        seen = set()
        while (action := fc.hint(game)) is not None:
            assert Board.of(game).key() not in seen
            seen.add(Board.of(game).key())
            game = game.copy()
            game.play(action)
        assert game.won


@pytest.mark.parametrize("autoplay", ["off", "safe", "all"])
@pytest.mark.parametrize("asked", [lambda env: env, lambda env: env.game], ids=["env", "game"])
def test_hints_win_an_episode(autoplay, asked):
    env = fc.FreeCellEnv(autoplay=autoplay, on_illegal="raise", mask_repeats=True)
    for seed in range(3):
        env.reset(seed=seed)
        while (action := fc.hint(asked(env))) is not None:
            env.step(action)
        assert env.game.won


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "quick"}, "mode must be one of 'fast', 'short'"),
        ({"autoplay": True}, "autoplay must be one of"),
        ({"max_nodes": 0}, "max_nodes must be from 1"),
        ({"max_nodes": 1e6}, "max_nodes must be an integer"),
        ({"max_memory": 100}, "max_memory must be from 1048576"),
        ({"beam_width": 10**7}, "beam_width must be from 1 to 1000000"),
        ({"timeout": float("nan")}, "timeout must be 0 or more"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        fc.solve(fc.Game(seed=0), **options)
    with pytest.raises(ValueError, match=message):
        fc.solve_many(seeds=[0], **options)


def test_only_a_game_or_env_is_solved():
    with pytest.raises(TypeError, match="must be a Game or a FreeCellEnv, not int"):
        fc.solve(617)
    with pytest.raises(ValueError, match="autoplay is 'safe'"):
        fc.solve(fc.FreeCellEnv(), autoplay="off")


@pytest.mark.linux
def test_progress_shows_on_a_terminal_only(capfd):
    fc.solve_many(seeds=range(8000), threads=1)
    assert capfd.readouterr() == ("", "")
    code = "import freecell; freecell.solve_many(seeds=range(10**6), threads=1)"
    terminal = pexpect.spawn(
        sys.executable, ["-c", code], env={**os.environ, "TERM": "xterm"}, timeout=120
    )
    terminal.expect(r"Solving.*/1000000")
    terminal.close(force=True)
