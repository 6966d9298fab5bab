"""The solver takes on what a position came with: its autoplay, and an episode's `mask_repeats`."""

import copy
import random

import numpy as np
import pytest
from slow_model import Board

import freecell as fc

AUTOPLAYS = ["off", "safe", "all"]


def masked_env(**options):
    return fc.FreeCellEnv(mask_repeats=True, on_illegal="raise", max_episode_steps=None, **options)


@pytest.mark.parametrize("autoplay", AUTOPLAYS)
def test_hints_are_legal_when_one_move_in_ten_is_random(autoplay):
    env, rng, wins = masked_env(autoplay=autoplay), random.Random(0), 0
    for seed in range(30):
        env.reset(seed=seed)
        while (action := fc.hint(env)) is not None:
            assert action in env.legal_actions()
            # The game shares the episode's plan, and may lead it through earlier positions.
            fc.hint(env.game)
            env.step(rng.choice(env.legal_actions().tolist()) if rng.random() < 0.1 else action)
        wins += env.game.won
    assert wins >= 25


def can_be_won(start, visited, autoplay):
    """Whether the slow model finds a win that keeps out of `visited`."""
    seen, stack = set(visited), [start]
    while stack and not stack[-1].won:
        for child in stack.pop().children().values():
            if (child := child.autoplayed(autoplay)).key() not in seen:
                seen.add(child.key())
                stack.append(child)
    return bool(stack)


@pytest.mark.parametrize("autoplay", AUTOPLAYS)
@pytest.mark.parametrize("switches", [{}, {"build": "suit"}, {"empty_column": "kings"}], ids=str)
def test_verdicts_are_about_the_episode(autoplay, switches):
    rules = {"cells": 2, "columns": 5, "ranks": 7} | switches
    env, rng, lost_to_the_mask = masked_env(autoplay=autoplay, rules=rules), random.Random(0), 0
    for seed in range(60):
        env.reset(seed=seed)
        visited, mode = set(), ["fast", "short", "optimal"][seed % 3]
        while (found := fc.solve(env, mode=mode, beam_width=3)).moves:
            ahead = copy.deepcopy(env)
            for action in found.actions:
                ahead.step(action)
            assert ahead.game.won
            # Keeping the cards from home fills the episode's memory.
            visited.add(Board.of(env.game).key())
            legal = env.legal_actions().tolist()
            env.step(rng.choice([action for action in legal if action >= 52] or legal))
        assert fc.hint(env) is None
        if found.status != fc.solve(env.game).status:
            assert found.status == "unsolvable"
            assert not can_be_won(Board.of(env.game), visited, autoplay)
            lost_to_the_mask += 1
    assert lost_to_the_mask


def test_the_actions_of_solve_many_play_in_a_default_env():
    env = fc.FreeCellEnv()
    for seed, solution in enumerate(fc.solve_many(seeds=range(200))):
        env.reset(seed=seed)
        assert not any(env.step(action)[-1]["illegal"] for action in solution.actions)
        assert env.game.won


def test_a_deal_that_its_autoplay_loses_is_lost_by_every_route():
    env = fc.FreeCellEnv(autoplay="all", deals=[1941])
    envs = fc.FreeCellVectorEnv(1, autoplay="all", deals=[1941])
    env.reset(seed=0)
    envs.reset(seed=0)
    positions = fc.Positions(deals=[1941], autoplay="all")
    games = [envs.game(0), positions[0]]
    assert fc.solve(env).status == fc.solve(env.game).status == "unsolvable"
    assert fc.hint(env.game) is None
    for boards in [positions, envs.positions(), env.game, iter(games)]:
        assert set(fc.solve_many(boards=boards).status) == {"unsolvable"}
    assert not np.any(fc.winning_actions(env.game))
    assert fc.fewest_cells(boards=positions)[0] > 4

    assert fc.solve_many(boards=positions, autoplay="safe").status.tolist() == ["solved"]
    assert fc.solve_many(boards=[str(env.game)]).status.tolist() == ["solved"]
    assert fc.fewest_cells(deals=[1941])[0] <= 4


def test_games_that_differ_in_autoplay_need_one_named():
    boards = [str(fc.Game(seed=0)), fc.Game(seed=1), fc.Game(seed=2, autoplay="all")]
    with pytest.raises(ValueError, match=r"boards\[2\] has autoplay 'all', but boards\[1\] has"):
        fc.solve_many(boards=boards)
    assert set(fc.solve_many(boards=boards, autoplay="off").status) == {"solved"}
