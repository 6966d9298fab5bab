"""Evaluation under the switches of the rules."""

import itertools
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import freecell as fc
from freecell._agents import baseline
from freecell._cli import main

MIXES = [
    fc.Rules(2, 5, 5, build=build, empty_column=empty, supermoves=runs, filled_cells=index % 3)
    for index, (build, empty, runs) in enumerate(
        itertools.product(("alternate", "suit"), ("any", "kings"), ("capacity", "off", "unlimited"))
    )
]
STANDARD = {"cells": 4, "columns": 8, "ranks": 13}


def test_the_games_are_read_only():
    assert (len(fc.GAMES), fc.GAMES["freecell"]) == (6, fc.Rules())
    assert fc.GAME_SUITES.keys() == fc.GAMES.keys() - {"freecell"}
    with pytest.raises(TypeError):
        fc.GAMES["mine"] = fc.Rules()


@pytest.mark.parametrize("rules", MIXES, ids=repr)
@pytest.mark.parametrize("key", ["seeds", "boards"])
def test_a_run_keeps_its_rules_in_its_folder_and_its_pickle(rules, key, tmp_path):
    games = [fc.Game(seed=seed, rules=rules, autoplay="safe") for seed in range(8)]
    deals = {"seeds": range(8), "rules": rules} if key == "seeds" else {"boards": games}
    agent = fc.Heuristic("tuned") if key == "seeds" else fc.Policy("random")
    played = fc.evaluate(agent, **deals, record=True, out=tmp_path)
    for game, row in zip(games, played.table.to_pylist(), strict=True):
        for action in row["actions"]:
            game.play(action)
        assert game.won == (row["status"] == "solved")
    for report in (played, fc.Report.load(tmp_path), pickle.loads(pickle.dumps(played))):
        assert fc.Rules(**report.settings["rules"]) == rules
        assert [report.replay(row) for row in range(8)] == games
        assert len(report.transitions().actions) == sum(report.table["steps"].to_pylist())
    assert main(["audit", str(tmp_path)]) == 0
    record = json.loads((tmp_path / "_run.json").read_text())
    version = 4
    assert record["format_version"] == played.__getstate__()["version"] == version


def test_a_switch_is_named_only_where_it_is_not_the_default(tmp_path):
    def run(rules, **options):
        return fc.evaluate(fc.Policy("random"), seeds=[0], rules=rules, max_steps=1, **options)

    standard, forecell = run("freecell"), run("forecell", out=tmp_path)
    assert standard.settings["rules"] == STANDARD
    assert forecell.settings["rules"] == STANDARD | {"empty_column": "kings", "filled_cells": 4}
    assert "13 ranks, autoplay safe" in str(standard)
    assert "13 ranks, empty column kings, 4 filled cells, autoplay safe" in str(forecell)
    with pytest.raises(ValueError, match="kings"):
        fc.compare(standard, forecell)
    with pytest.raises(ValueError, match="different run: rules is"):
        run(None, out=tmp_path)


def test_the_baseline_is_told_the_rules():
    rules = fc.GAMES["bakers-game"]
    positions = fc.Positions(seeds=range(20), rules=rules)
    batch = positions.observe("features"), positions.action_mask()
    told = fc.Policy("baseline", rules="bakers-game")
    scores, values = baseline.scores_and_values(*batch, rules)
    for policy in (told, pickle.loads(pickle.dumps(told))):
        assert np.array_equal(policy.scores(*batch), scores)
        assert np.array_equal(policy.value(*batch), values)
    assert "build=" in repr(told)
    with pytest.raises(ValueError, match="rules= is for"):
        fc.Policy("random", rules=rules)


@pytest.mark.parametrize(("given", "played"), [(None, "eight-off"), ("eight-off", "freecell")])
def test_evaluate_gives_the_baseline_the_rules_of_the_run(given, played):
    def table(policy, **options):
        deals = {"seeds": range(6), "rules": played, "max_steps": 25, "record": True}
        return fc.evaluate(policy, **deals, **options).table

    policy = fc.Policy("baseline", rules=given, temperature=0.5)
    expected = table(fc.Policy(fc.Policy("baseline", rules=played).scores, temperature=0.5))
    with ThreadPoolExecutor(1) as pool:
        assert table(policy) == expected == table(policy, executor=pool, chunk_size=6)
    with pytest.raises(ValueError, match="cannot explain"):
        table(fc.Policy(policy.scores))


def test_a_network_with_other_switches_is_refused():
    def network(observations, masks):
        return masks.argmax(axis=1)

    network._freecell_rules = fc.GAMES["bakers-game"]
    with pytest.raises(ValueError, match=r"wired for.*suit"):
        fc.evaluate(fc.Policy(network), seeds=[0], max_steps=1)
    rules = {"build": "suit", "cells": 1, "filled_cells": 1}
    for policy in (fc.Policy(network), fc.Policy("baseline")):
        settings = fc.evaluate(policy, seeds=[0], max_steps=1, rules=rules).settings
        assert settings["wiring"] == {
            "build": "suit",
            "empty_column": "any",
            "supermoves": "capacity",
        }
