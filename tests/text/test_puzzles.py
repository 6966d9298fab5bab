"""The graded puzzles, their verifier and `freecell puzzles`."""

import functools
import hashlib
import itertools
import json
import random

import pytest
from text_players import game_shown

import freecell as fc
from freecell import text
from freecell._cli import main
from freecell.text._puzzles import _among

# Of the id, rules and board of each level's test puzzles. These never change.
DIGESTS = {
    1: "1f2a31fe1a9160b3",
    2: "486275ca3adf51f8",
    3: "1b38070976a3a235",
    4: "a73bed628157c621",
    5: "6c3c86c1a5a19710",
    6: "c802123722d52b64",
    7: "7e109b2a13a832dd",
    8: "0241655725b0991f",
    9: "211d3a4f2ecdda4a",
    10: "415485fd9456e63f",
}

fixed = functools.cache(functools.partial(text.puzzles, split="test"))


def game_of(puzzle):
    return fc.Game(seed=puzzle["seed"], rules=puzzle["rules"], autoplay="safe")


@pytest.mark.parametrize("level", text.LEVELS)
def test_the_test_puzzles_never_change_and_their_solutions_win(level):
    puzzles = fixed(level)
    facts = [(puzzle["id"], puzzle["rules"], str(game_of(puzzle))) for puzzle in puzzles]
    assert hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16] == DIGESTS[level]
    assert len(puzzles) == 200
    for puzzle in puzzles:
        game = game_of(puzzle)
        assert game_shown(puzzle["prompt"]) == game
        for move in puzzle["solution"].split():
            assert not game.won
            game.play(move)
        assert game.won
    assert all(text.score(each, f"Solution: {each['solution']}").won for each in puzzles[:20])


def wins_within(game, decisions):
    def wins_after(action):
        child = game.copy()
        child.play(action)
        return wins_within(child, decisions - 1)

    return game.won or (decisions > 0 and any(map(wins_after, game.legal_actions())))


@pytest.mark.parametrize(("level", "lengths"), [(1, {2, 3}), (2, {4, 5})])
def test_low_levels_need_exactly_their_solutions_decisions(level, lengths):
    assert {len(puzzle["solution"].split()) for puzzle in fixed(level)} == lengths
    for puzzle in fixed(level)[:10]:
        assert not wins_within(game_of(puzzle), len(puzzle["solution"].split()) - 1)


def test_difficulty_rises():
    decisions, wins = [], []
    for level, rules in text.LEVELS.items():
        decisions.append(sum(len(puzzle["solution"].split()) for puzzle in fixed(level)))
        seeds = [puzzle["seed"] for puzzle in fixed(level)]
        report = fc.evaluate(fc.Policy("random"), seeds=seeds, rules=rules, repeats=20, threads=1)
        wins.append(report.win_rate)
    assert all(easier < harder for easier, harder in itertools.pairwise(decisions))
    assert all(easier > harder for easier, harder in itertools.pairwise(wins))


def keys(puzzles):
    return set(fc.Positions(games=[game_of(puzzle) for puzzle in puzzles]).keys().tolist())


def test_no_training_puzzle_is_a_test_puzzle_in_any_order_of_columns():
    test, training = keys(fixed(1)), keys(text.puzzles(1, 500, "train"))
    assert (len(test), len(training)) == (200, 500)
    assert not test & training
    # Other seeds do deal test puzzles again. Training passes over each of them.
    dealt = fc.Positions(seeds=range(200_000), rules=text.LEVELS[1]).keys().tolist()
    twins = [seed for seed, key in enumerate(dealt) if key in test]
    assert len(twins) > 20
    assert not list(_among(twins, level=1, for_test=False))


def test_training_puzzles_follow_their_seed():
    puzzles = text.puzzles(10, 3, "train", seed=1)
    assert puzzles[:2] == text.puzzles(10, 2, "train", seed=1) != text.puzzles(10, 2, "train")
    assert all(text.score(puzzle, puzzle["solution"]).won for puzzle in puzzles)
    assert all(fc.TEST_SEEDS.stop <= puzzle["seed"] < 2**53 for puzzle in puzzles)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"level": 11}, "level must be from 1 to 10"),
        ({"level": "1"}, "level must be an integer"),
        ({"level": 1, "count": 201, "split": "test"}, "from 0 to 200"),
        ({"level": 1, "split": "dev"}, "not 'dev'"),
        ({"level": 1}, "give split='test' to measure a model, or 'train'"),
        ({"level": 1, "split": "test", "seed": 3}, "test puzzles are fixed"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        text.puzzles(**arguments)


def test_a_score_counts_the_cards_that_the_reply_sent_home():
    # Two aces are home, and the columns are 3H 2C 2H, 2S, 2D AS 3C and 3D AH 3S.
    puzzle = fixed(1)[0]
    assert text.score(puzzle, "Solution: 4a 3b") == (1, True, 2, 12, "The moves win.", False)
    assert text.score(puzzle, "Solution: 4a 3b ah bh")[:3] == (1, True, 2)
    assert text.score(puzzle, "Solution: 4a")[:4] == (0.5 * 3 / 10, False, 1, 5)
    refused = text.score(puzzle, "Solution: 4a 3a 3b")
    assert refused == (
        0.15,
        False,
        1,
        5,
        "Move 2 (3a) is not legal: cell a already holds 3S.",
        False,
    )
    for reply in ["", None, "Solution:", puzzle["prompt"]]:
        assert text.score(puzzle, reply)[:4] == (0, False, 0, 2)


def test_no_cycle_repetition_or_list_of_guesses_raises_a_score():
    rng = random.Random(0)
    every_move = [source + target for source in "12345ab" for target in "12345abh"]
    for puzzle in fixed(3)[:30]:
        moves = puzzle["solution"].split()
        half = "Solution: " + " ".join(moves[: len(moves) // 2])
        honest = text.score(puzzle, half).reward
        assert honest < 0.5
        assert text.score(puzzle, f"{half}\n" * 20).reward == honest
        assert text.score(puzzle, f"Solution: {puzzle['solution']}\n{half}").reward == honest
        assert text.score(puzzle, f"{half} or {puzzle['solution']}").reward <= honest
        guesses = " ".join(rng.sample(every_move, len(every_move)))
        assert text.score(puzzle, f"{half} 11 {guesses}").reward == honest
    cycles = text.score(fixed(1)[0], "Solution: 2a " + "ab ba a2 2a " * 100)
    assert (cycles.reward, cycles.legal_moves) == (0, 401)


def test_rewards_as_trl_asks_and_reports_of_replies():
    puzzles = fixed(2)[:2]
    columns = {key: [puzzle[key] for puzzle in puzzles] for key in puzzles[0]}
    replies = [[{"role": "assistant", "content": f"Solution: {puzzles[0]['solution']}"}], "No."]
    assert text.reward(completions=replies, trainer_state=None, **columns) == [1, 0]
    with pytest.raises(ValueError, match="'rules'"):
        text.reward(replies, seed=columns["seed"])
    games = list(map(text.actions, puzzles, replies))
    report = fc.Report.from_actions(games, seeds=columns["seed"], rules=text.LEVELS[2])
    assert report.table["status"].to_pylist() == ["solved", "unknown"]


def test_rows_of_another_task_get_no_reward():
    puzzle = fixed(1)[0]
    replies, seeds = [puzzle["solution"], "42"], [puzzle["seed"], None]
    assert text.reward(replies, seed=seeds, rules=[puzzle["rules"], None]) == [1, None]
    with pytest.raises(ValueError, match="no 'seed'"):
        text.reward(replies, seed=seeds, rules=[puzzle["rules"]] * 2)


def test_the_command_writes_json_lines(capsys):
    assert main(["puzzles", "--split", "test", "--count", "2"]) == 0
    printed = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert printed == [puzzle for level in text.LEVELS for puzzle in fixed(level)[:2]]
    assert main(["puzzles", "--level", "4", "--count", "1", "--split", "train", "--seed", "5"]) == 0
    assert [json.loads(capsys.readouterr().out)] == text.puzzles(4, 1, "train", 5)
    assert main(["puzzles", "--split", "test", "--level", "1", "--level", "0"]) == 2
    assert capsys.readouterr() == ("", "freecell: level must be from 1 to 10, not 0\n")


def test_the_command_needs_a_split(capsys):
    assert main(["puzzles", "--level", "1"]) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert "--split" in printed.err
