"""The shipped baseline, which needs only NumPy."""

import errno
from importlib import resources

import numpy as np
import pytest
from doc_blocks import ROOT
from sampled_games import MIXES, sampled_games

import freecell as fc
from freecell._agents import baseline, recovery, weights, wiring

WEIGHTS = resources.files("freecell") / "baseline-v2.npz"
BASELINE, ON_REACH = fc.Policy("baseline"), fc.Policy("baseline", observation="reach")


def batch(games, kind="features"):
    return np.stack([g.observe(kind) for g in games]), np.stack([g.action_mask() for g in games])


def test_it_wins_nineteen_test_deals_in_twenty():
    assert fc.evaluate(ON_REACH, seeds=fc.TEST_SEEDS[:500]).win_rate >= 0.95


def test_it_plays_the_same_games_from_features_and_its_report_names_them():
    deals = {"seeds": range(8), "record": True}
    report = fc.evaluate(BASELINE, **deals)
    assert report.table == fc.evaluate(fc.Policy(BASELINE.scores), **deals).table
    assert report.settings["observation"] == "features"


def test_its_value_foresees_its_losses():
    deals = {"seeds": range(200), "rules": fc.Rules(cells=2)}
    starts = fc.Positions(**deals)
    values = ON_REACH.value(starts.observe("reach"), starts.action_mask())
    won = np.array(fc.evaluate(ON_REACH, **deals).table["status"]) == "solved"
    assert values.dtype == np.float32
    assert (values[won, None] > values[~won]).mean() > 0.65


def test_the_weights_are_under_two_megabytes():
    assert len(WEIGHTS.read_bytes()) < 2_000_000


def test_it_plays_legally_under_any_rules_and_leaves_its_input_alone():
    games = [game for game in sampled_games(300) if len(game.legal_actions())]
    observations, masks = batch(games)
    observations.flags.writeable = masks.flags.writeable = False
    actions = BASELINE(observations, masks)
    assert masks[np.arange(len(games)), actions].all()
    np.testing.assert_array_equal(actions, ON_REACH(*batch(games, "reach")))


def tall_game():
    """A run from a queen to a two on thirteen other cards: taller than `"features"` can show."""
    run = [rank + "HS"[index % 2] for index, rank in enumerate("QJT98765432")]
    rest = [rank + suit for rank in "A23456789TJQK" for suit in "CDHS" if rank + suit not in run]
    columns = [rest[-13:] + run, rest[:10], rest[10:20], rest[20:-13]]
    return fc.Game(board="\n".join(map(" ".join, columns)), rules=fc.Rules(columns=4))


def test_features_give_back_the_position_under_mixed_rules():
    games = [*sampled_games(300, seed=2), tall_game()]
    assert len({game.rules for game in games}) > 5
    np.testing.assert_array_equal(recovery.as_reach(batch(games)[0]), batch(games, "reach")[0])


@pytest.mark.parametrize("value", [0, 1, -3, np.nan, np.inf])
@pytest.mark.parametrize("kind", ["features", "reach"])
def test_a_row_that_shows_no_position_is_refused(kind, value):
    observations, masks = batch([fc.Game(seed=seed) for seed in range(9)], kind)
    observations = observations.astype(np.float32)
    observations[2] = value
    with pytest.raises(ValueError, match="shows no position"):
        fc.Policy("baseline", observation=kind)(observations, masks)


@pytest.mark.parametrize("kind", ["features", "reach"])
@pytest.mark.parametrize(("wired", "played"), [(None, "eight-off"), ("bakers-game", None)])
def test_the_rows_of_another_game_are_refused(kind, wired, played):
    positions = fc.Positions(seeds=range(20), rules=played)
    rows = positions.observe(kind), positions.action_mask()
    fc.Policy("baseline", observation=kind, rules=played)(*rows)
    with pytest.raises(ValueError, match=r"cannot explain.*rules="):
        fc.Policy("baseline", observation=kind, rules=wired)(*rows)


@pytest.mark.parametrize("switches", MIXES, ids=str)
def test_the_rows_of_its_own_game_are_never_refused(switches):
    positions = fc.Positions(games=list(sampled_games(100, mixes=[switches])), autoplay="off")
    wiring.check_rows(positions.observe("reach"), positions.action_mask(), fc.Rules(**switches))


def test_scores_depend_on_neither_the_batch_nor_the_order_of_columns():
    games = list(sampled_games(40, seed=1))
    for game, together in zip(games, BASELINE.scores(*batch(games)), strict=True):
        lines = str(game).splitlines()
        head, columns = lines[: -game.rules.columns], lines[-game.rules.columns :]
        mirrored = fc.Game(board="\n".join(head + columns[::-1]), rules=game.rules)
        np.testing.assert_allclose(BASELINE.scores(*batch([mirrored]))[0], together, atol=1e-3)


def test_it_answers_for_a_finished_episode_and_for_no_rows():
    env = fc.FreeCellEnv(rules=fc.Rules(ranks=1))
    observation, info = env.reset(seed=0)
    assert BASELINE(observation, info["action_mask"]) == 0
    assert BASELINE(np.zeros((0, 52, 32)), np.zeros((0, 260))).shape == (0,)


def test_weights_of_version_1_give_the_scores_that_they_gave():
    """The scores are from release 0.1.0, for the legal actions of these positions in turn."""
    stored = np.load(ROOT / "tests/data/baseline-v1-scores.npz")
    positions = fc.Positions.from_bytes(stored["positions"].tobytes())
    masks, old = positions.action_mask(), weights.read(ROOT / "tests/data/baseline-v1.npz")
    scores, values = baseline.forward(old.parameters, positions.observe("reach"), masks)
    np.testing.assert_allclose(scores[masks], stored["scores"], atol=1e-3)
    assert not values.any()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 4}, "format version 4"),
        ({"features": fc.REACH_FEATURES[::-1]}, "other card features"),
    ],
)
def test_weights_from_another_release_are_refused(change, cause, tmp_path):
    with np.load(WEIGHTS) as stored:
        np.savez(tmp_path / "changed.npz", **{**stored, **change})
    with pytest.raises(ValueError, match=cause):
        weights.read(tmp_path / "changed.npz")


@pytest.mark.parametrize("value", [np.nan, -np.inf, 70_000])
def test_weights_that_are_not_finite_in_half_precision_leave_the_old_file(value, tmp_path):
    parameters, file = weights.shipped().parameters, tmp_path / "a.npz"
    weights.write(parameters, fc.Rules(), file)
    before = file.read_bytes()
    parameters["second.bias"][3] = value
    with pytest.raises(ValueError, match=r"second\.bias is not finite"):
        weights.write(parameters, fc.Rules(), file)
    assert file.read_bytes() == before


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = tmp_path / "a.npz"
    file.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="No space"):
        weights.write(weights.shipped().parameters, fc.Rules(), file)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
