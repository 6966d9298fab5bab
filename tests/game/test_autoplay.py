"""A `Game` with autoplay, against the slow model and the environment."""

import copy
import pickle
import random

import pytest
from doc_blocks import ROOT
from sampled_games import sampled_games
from slow_model import Board

import freecell as fc


@pytest.mark.parametrize("autoplay", ["off", "safe", "all"])
def test_a_move_and_its_autoplay_are_one_undo_step(autoplay):
    rng = random.Random(0)
    for start in sampled_games(40, seed=1):
        game = fc.Game(board=start, autoplay=autoplay)
        board = Board.of(start).autoplayed(autoplay)
        moves, history = board.cards_home - Board.of(start).cards_home, []
        assert (Board.of(game), game.moves, game.autoplay) == (board, moves, autoplay)
        while len(history) < 12 and (children := board.children()):
            history.append((board, moves))
            action = rng.choice(list(children))
            game.play(rng.choice([action, game.write_move(action)]))
            board = children[action].autoplayed(autoplay)
            moves += 1 + board.cards_home - children[action].cards_home
            assert (Board.of(game), game.moves) == (board, moves)
        while history:
            game.undo()
            assert (Board.of(game), game.moves) == history.pop()
        with pytest.raises(fc.IllegalMove):
            game.undo()


def test_equality_ignores_autoplay_and_other_games_have_none():
    game = fc.Game(deal=1, autoplay="all")
    assert game == fc.Game(deal=1)
    for other in (fc.Game(), fc.Game(board=game)):
        assert other.autoplay == "off"
    with pytest.raises(ValueError, match="autoplay must be one of"):
        fc.Game(autoplay=True)


@pytest.mark.parametrize(
    "duplicate", [fc.Game.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_keeps_autoplay(duplicate):
    game = fc.Game(deal=1, autoplay="safe")
    game.play("6a")
    twin = duplicate(game)
    twin.play("6b")
    assert (twin.autoplay, twin.moves, game.moves) == ("safe", 5, 1)


def test_a_stored_game_keeps_autoplay():
    game = pickle.loads((ROOT / "tests/data/game-with-autoplay-v2.pickle").read_bytes())
    assert (game.deal, game.autoplay, game.moves) == (1, "safe", 5)
    game.undo()
    assert game.moves == 1


@pytest.mark.parametrize("autoplay", ["safe", "all"])
def test_the_solver_and_hints_follow_the_games_autoplay(autoplay):
    game = fc.Game(deal=617, autoplay=autoplay)
    solution = fc.solve(game)
    assert solution == fc.solve(fc.Game(deal=617), autoplay=autoplay)
    assert len(fc.solve(game, autoplay="off").actions) >= 52
    hinted = game.copy()
    for action in solution.actions:
        game.play(action)
    assert (game.won, game.moves) == (True, solution.moves)
    while (action := fc.hint(hinted)) is not None:
        hinted.play(action)
    assert hinted.won


def test_a_replay_has_its_deal_and_can_be_undone():
    actions = fc.solve(fc.Game(deal=617), autoplay="safe").actions
    report = fc.Report.from_actions([[], actions], deals=[1, 617])
    game = report.replay(1)
    assert (game.won, game.deal, game.autoplay) == (True, 617, "safe")
    for _ in actions:
        game.undo()
    assert game == fc.Game(deal=617, autoplay="safe")
    with pytest.raises(fc.IllegalMove, match="step 1: action 259"):
        fc.Report.from_actions([[actions[0], 259]], deals=[617])
    with pytest.raises(ValueError, match="row must be from -2 to 1"):
        report.replay(2)


@pytest.mark.parametrize("autoplay", ["off", "safe", "all"])
def test_a_game_has_the_autoplay_of_where_it_came_from(autoplay):
    env, envs = fc.FreeCellEnv(autoplay=autoplay), fc.FreeCellVectorEnv(autoplay=autoplay)
    env.reset(seed=3)
    envs.reset(seed=3)
    games = [env.game, envs.game(0), envs.positions()[0]]
    games += fc.Positions(seeds=[3], autoplay=autoplay)
    assert [game.autoplay for game in games] == [autoplay] * 4
    for action in fc.solve(env).actions:
        env.step(action)
        for game in games:
            game.play(action)
        assert games == [env.game] * 4
