"""Recorded games: `record`, `replay`, `transitions` and `from_actions`."""

import pickle

import numpy as np
import pyarrow.parquet as pq
import pytest
from slow_model import Board, Episode

import freecell as fc

RULES = fc.Rules(cells=1, columns=5, ranks=6)
ORDER = np.random.default_rng(0).permutation(260) / 100
SCORING = fc.Policy(lambda _, masks: masks * ORDER, observation="cards", temperature=1)
RUNS = {
    "best-first": (fc.Heuristic("tips"), {"max_nodes": 25}),
    "greedy": (fc.Heuristic("tips"), {"search": "greedy", "max_steps": 18}),
    "beam": (fc.Heuristic("tips"), {"search": "beam", "beam_width": 3, "max_nodes": 50}),
    "function": (fc.Heuristic(lambda p: p.features()[:, 0]), {"max_nodes": 40}),
    "random": (fc.Policy("random"), {"max_steps": 30}),
    "repeating": (fc.Policy("random", mask_repeats=False), {"max_steps": 30}),
    "sampling": (SCORING, {"max_steps": 25, "repeats": 2}),
    "policy-beam": (SCORING, {"search": "beam", "beam_width": 4, "max_nodes": 100}),
}


def run(name, **more):
    agent, options = RUNS[name]
    deals = {"seeds": range(30), "rules": RULES, "record": True, "name": name}
    return fc.evaluate(agent, **options | deals | more)


@pytest.mark.parametrize("autoplay", ["safe", "off"])
@pytest.mark.parametrize("name", RUNS)
def test_every_recorded_game_replays_to_its_row(name, autoplay):
    report = run(name, autoplay=autoplay)
    assert report.table.drop_columns("actions") == run(name, autoplay=autoplay, record=False).table
    assert report.counts["solved"] < len(report)
    for index, row in enumerate(report.table.to_pylist()):
        start = Board.of(fc.Game(seed=row["seed"], rules=RULES)).autoplayed(autoplay)
        episode, game = Episode(start, autoplay), report.replay(index)
        for action in row["actions"]:
            assert action in episode.legal
            episode.step(action)
        assert Board.of(game).key() == episode.board.key()
        assert (game.won, game.moves) == (row["status"] == "solved", row["moves"])
        assert (game.seed, game.autoplay) == (row["seed"], autoplay)
        assert episode.board.cards_home == row["cards_home"]
        for _ in range(row["steps"]):
            game.undo()
        assert Board.of(game).key() == start.key()


@pytest.mark.parametrize(
    ("name", "options", "implied"),
    [
        ("best-first", {}, {"observation": "cards", "max_episode_steps": -1}),
        ("greedy", {"observation": "grid", "reward": "win"}, {"max_episode_steps": 18}),
        ("beam", {"observation": "features", "mask_repeats": True, "max_episode_steps": 6}, {}),
        (
            "sampling",
            {"step_penalty": 0.01, "loss_penalty": 2},
            {"observation": "cards", "mask_repeats": True, "max_episode_steps": 25},
        ),
    ],
)
def test_transitions_are_what_an_env_returns(name, options, implied):
    report, expected = run(name, chunk_size=7), []
    env = fc.FreeCellEnv(rules=RULES, on_illegal="raise", **options, **implied)
    for index, row in enumerate(report.table.to_pylist()):
        observation, _ = env.reset(seed=row["seed"])
        for action in row["actions"]:
            mask = env.action_masks()
            after, reward, terminated, truncated, _ = env.step(action)
            expected.append(
                (observation, mask, action, reward, after, terminated, truncated, index)
            )
            observation = after
            if truncated:
                break
    found = report.transitions(**options)
    for array, column in zip(found, zip(*expected, strict=True), strict=True):
        np.testing.assert_array_equal(array, np.array(column), strict=True)
    assert found.terminated.any() or found.truncated.any()
    some = report.transitions(**options, rows=[20, 3, -1])
    places = np.concatenate([np.flatnonzero(found.row == row) for row in (20, 3, len(report) - 1)])
    for array, whole in zip(some, found, strict=True):
        np.testing.assert_array_equal(array, whole[places])
    assert len(report.transitions(rows=[]).actions) == 0


@pytest.mark.parametrize("key", ["seeds", "deals", "boards"])
def test_games_outlive_the_run_in_its_folder_and_its_pickle(key, tmp_path):
    deals = [fc.Game(seed=n, rules=RULES) if key == "boards" else n for n in range(1, 12)]
    options = {"seeds": None, key: deals, "chunk_size": 4}
    report = run("sampling", **options)
    run("sampling", **options, out=tmp_path)
    assert pq.read_table(tmp_path) == report.table
    for again in (fc.Report.load(tmp_path), pickle.loads(pickle.dumps(report))):
        assert [again.replay(row) for row in (21, 0, -9)] == [
            report.replay(row) for row in (21, 0, 13)
        ]
        assert again.table == report.table


def test_what_cannot_be_replayed_is_refused():
    report = run("repeating")
    for call, cause in [
        (lambda: run("random", record=False).replay(0), "record=True"),
        (lambda: report.replay(30), "row must be from -30 to 29"),
        (
            lambda: report.transitions(mask_repeats=True),
            r"row \d+, step \d+: action \d+ is illegal",
        ),
        (lambda: report.transitions(autoplay="off"), "unknown option 'autoplay'"),
        (lambda: report.transitions("pixels"), "observation"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize("autoplay", ["safe", "all"])
def test_from_actions_gives_the_table_of_the_run(autoplay):
    played = run("repeating", autoplay=autoplay)
    assert sum(map(bool, played.counts.values())) == 3
    lists = played.table["actions"].to_pylist()
    for actions in (lists, played.table["actions"], (np.array(game, np.int64) for game in lists)):
        options = {"rules": RULES, "autoplay": autoplay, "nodes": played.table["nodes"]}
        report = fc.Report.from_actions(actions, seeds=range(30), **options)
        assert report.table == played.table
    assert fc.compare(report, played).difference == 0
    assert report.replay(5) == played.replay(5)
    np.testing.assert_array_equal(report.transitions().masks, played.transitions().masks)
    assert str(report).startswith("actions\n  solved")


@pytest.mark.parametrize(
    ("second", "error", "cause"),
    [
        ([0], fc.IllegalMove, "row 1, step 0: action 0 is illegal"),
        ([75, 75], fc.IllegalMove, "row 1, step 1: action 75 is illegal"),
        ([75, -1], fc.IllegalMove, "row 1, step 1: action must be from 0 to 259, not -1"),
        ([2**70], fc.IllegalMove, "row 1, step 0"),
        ([75.0], TypeError, "row 1, step 0: action must be an integer, not float"),
        ([True], TypeError, "row 1, step 0"),
        ("3a", TypeError, "row 1: the actions of a game must be a list, not str"),
        (75, TypeError, "row 1"),
    ],
)
def test_from_actions_names_the_row_and_step_of_a_bad_action(second, error, cause):
    with pytest.raises(error, match=cause):
        fc.Report.from_actions([[], second], deals=[2, 1])


def test_from_actions_needs_a_game_for_each_deal():
    with pytest.raises(ValueError, match="each of the 2 deals, not 1"):
        fc.Report.from_actions([[]], deals=[2, 1])


def test_a_game_is_replayed_to_any_step():
    report = run("greedy")
    actions = report.table["actions"][3].as_py()
    game = fc.Game(seed=3, rules=RULES, autoplay="safe")
    for step, action in enumerate(actions):
        assert (report.replay(3, step), report.replay(3, step).moves) == (game, game.moves)
        game.play(action)
    assert report.replay(3, step=len(actions)) == report.replay(3) == game
    for step in (-1, len(actions) + 1, 0.5, True):
        with pytest.raises(ValueError, match="step must be"):
            report.replay(3, step)


def test_games_that_are_cut_are_those_that_the_limit_would_have_stopped():
    whole, limited = run("greedy", max_steps=300), run("greedy", max_steps=12)
    games = {"actions": whole.table["actions"], "seeds": range(30), "rules": RULES}
    cut = fc.Report.from_actions(**games, max_steps=12)
    assert 0 < cut.win_rate == limited.win_rate < whole.win_rate
    columns = ["actions", "steps", "moves", "cards_home"]
    assert cut.table.select(columns) == limited.table.select(columns)
    assert (cut.settings["max_steps"], "up to 12 steps" in str(cut)) == (12, True)
    assert "max_steps" not in fc.Report.from_actions(**games).settings
    for limit in (0, 1.5, "3"):
        with pytest.raises(ValueError, match="max_steps must be"):
            fc.Report.from_actions(**games, max_steps=limit)
