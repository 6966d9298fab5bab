"""`FreeCellText-v0`."""

import copy
import pickle
import random
import subprocess
import sys

import gymnasium
import pytest
from doc_blocks import ROOT
from gymnasium.utils.env_checker import check_env
from text_players import game_shown, listed_moves

import freecell as fc
from freecell import text


def make(**options):
    return gymnasium.make("freecell:FreeCellText-v0", **options)


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    check_env(make().unwrapped, skip_render_check=True)


def test_every_listed_move_does_what_it_says_under_all_rules():
    rng, positions, counted = random.Random(0), 0, 0
    for cells in range(11):
        for columns in range(4, 11):
            rules = fc.Rules(cells, columns, rng.randint(4, 13))
            env = text.FreeCellTextEnv(rules=rules)
            for seed in range(3):
                prompt, info = env.reset(seed=seed)
                for _ in range(20):
                    game, listed = env.game, listed_moves(prompt)
                    if not listed:
                        break
                    assert tuple(listed.values()) == info["legal_moves"]
                    for action in game.legal_actions():
                        by_action, by_text = game.copy(), game.copy()
                        move = listed[game.describe(action)]
                        by_action.play(action)
                        by_text.play(move)
                        assert by_text == by_action
                        counted += "v" in move
                    move = rng.choice(info["legal_moves"])
                    game.play(move)
                    prompt, _, _, _, info = env.step(f"Move: {move}")
                    assert env.game == game
                    positions += 1
                assert game_shown(prompt) == env.game
                assert prompt in env.observation_space
    assert positions > 3000
    assert counted > 100


@pytest.mark.parametrize("rules", [fc.Rules(), fc.Rules(0, 10, 7), fc.Rules(10, 4)], ids=str)
def test_copying_listed_moves_along_the_solvers_plan_wins_with_the_rewards_of_freecell_v0(rules):
    env, twin = make(rules=rules, max_episode_steps=-1), fc.FreeCellEnv(rules=rules)
    plans = fc.solve_many(seeds=range(12), rules=rules, autoplay="safe", mode="short", beam_width=5)
    won = [seed for seed in range(12) if plans[seed].status == "solved"]
    games = []
    for seed in won:
        prompt, info = env.reset(seed=seed)
        twin.reset(seed=seed)
        for action in plans[seed].actions:
            move = listed_moves(prompt)[twin.game.describe(action)]
            prompt, reward, terminated, truncated, info = env.step(f"Move: {move}")
            assert (reward, terminated, truncated) == pytest.approx(twin.step(action)[1:4])
        assert info["is_success"]
        assert "You have won" in prompt
        games.append(info["actions"])
    assert fc.Report.from_actions(games, seeds=won, rules=rules).win_rate == 1
    assert len(won) >= 10


def test_only_the_first_prompt_teaches_and_echoing_it_is_no_move():
    env = make(rules={"cells": 2}, list_moves=False)
    first, info = env.reset(options={"deal": 617})
    for lesson in ["(empty cells + 1) x 2^(empty columns)", "Autoplay", "the cells (a b)", "Move:"]:
        assert lesson in first
    assert info["deal"] == 617
    assert env.step(first)[4]["illegal"]
    later = env.step("Move: 8b")[0]
    assert later.startswith("You played 8b (move QH from column 8 to cell b).")
    assert len(later) < 400
    assert "Legal moves" not in first + later


def test_illegal_replies_get_the_reason_and_end_the_episode_only_in_a_row():
    env, game = make(), fc.Game(deal=1)
    env.reset(options={"deal": 1})
    prompt, reward, terminated, _, info = env.step("Move: 12")
    assert game.why_not("12") in prompt
    assert (reward, terminated, info["illegal"], info["move"]) == (0, False, True, None)
    assert not info["unreadable"]
    assert env.unwrapped.game == game
    steps = [env.step(reply) for reply in ["ü", "1a", "", "Move: 9a", "Move: 2a"]]
    assert [step[2] for step in steps] == [False, False, False, False, True]
    assert all(step[0] in env.observation_space for step in steps)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step("2b")


def test_named_slots_are_used_and_a_change_of_slots_is_no_action():
    env = make(max_episode_steps=3)
    env.reset(options={"deal": 1})
    *_, truncated, info = [env.step(move) for move in ["1d", "db", "2c"]][-1]
    assert truncated
    assert [card is not None for card in env.unwrapped.game.cells] == [False, True, True, False]
    replay = fc.Report.from_actions([info["actions"]], deals=[1]).replay(0)
    assert len(info["actions"]) == 2
    assert replay.columns == env.unwrapped.game.columns


def test_autoplay_is_reported():
    env = make()
    env.reset(options={"deal": 1})
    env.step("6a")
    assert "with autoplay: AC AS 2C." in env.step("6b")[0]


def test_a_game_without_moves_ends():
    env = make(rules={"ranks": 1})
    assert env.reset(seed=0)[1]["legal_moves"] == ()
    assert env.step("")[1:3] == (1, True)
    env = make(rules={"cells": 1, "columns": 4})
    _, info = env.reset(seed=0)
    while info["legal_moves"]:
        prompt, _, terminated, _, info = env.step(info["legal_moves"][0])
    assert (terminated, info["is_success"]) == (True, False)
    assert "No move is left" in prompt


def test_deals_are_those_of_freecell_v0():
    for pool in [{}, {"deals": range(1, 100)}]:
        env, twin = text.FreeCellTextEnv(**pool), fc.FreeCellEnv(**pool)
        for seed in [7, None, None]:
            env.reset(seed=seed)
            twin.reset(seed=seed)
            assert env.game == twin.game


@pytest.mark.parametrize("copies", [True, False])
def test_an_async_vector_env_gives_the_prompts_of_a_sync_one(copies):
    def prompts(mode):
        envs = gymnasium.make_vec("freecell:FreeCellText-v0", 2, mode, {"copy": copies})
        seen = [list(envs.reset(seed=1)[0]), list(envs.step(["Move: 1a", "No idea."])[0])]
        envs.close()
        return seen

    assert prompts("async") == prompts("sync")


def test_copies_go_on_alike():
    env = text.FreeCellTextEnv(max_illegal=2)
    env.reset(seed=1)
    env.step("1a")
    env.step("")
    stored = pickle.dumps(env)
    assert b"freecell.text._" not in stored
    copies = [pickle.loads(stored), copy.deepcopy(env)]
    expected = [env.step(""), env.reset()]
    assert expected[0][2]
    assert all([each.step(""), each.reset()] == expected for each in copies)


def test_bad_options_are_refused():
    for options in [{"max_illegal": 0}, {"list_moves": "no"}, {"render_mode": "text"}]:
        with pytest.raises(ValueError, match=next(iter(options))):
            text.FreeCellTextEnv(**options)
    with pytest.raises(gymnasium.error.ResetNeeded):
        text.FreeCellTextEnv().step("1a")


def test_importing_loads_no_framework():
    code = (
        "import sys, freecell; assert 'freecell.text' not in sys.modules; import freecell.text; "
        "assert not {'inspect_ai', 'trl', 'verifiers', 'torch', 'pyarrow'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_stored_environment_goes_on():
    # It was pickled with max_illegal=2, after reset(seed=1), "1b" and an empty reply.
    env = pickle.loads((ROOT / "tests/data/text-env-v2.pickle").read_bytes())
    game, twin = fc.Game(seed=1, autoplay="safe"), fc.FreeCellEnv()
    action = game.read_move("1b")
    game.play("1b")
    assert env.game == game
    _, _, terminated, _, info = env.step("")
    assert (terminated, info["actions"]) == (True, (action,))
    twin.reset(seed=1)
    assert env.reset()[1]["seed"] == twin.reset()[1]["seed"]
