"""`freecell audit`, on honest folders and on ones that are wrong in each way that it checks."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pytest
from doc_blocks import ROOT

import freecell as fc
from freecell._cli import main
from freecell._evaluation.folder import Folder

TIGHT = fc.SUITES["tight"]
SMALL = {"seeds": range(20), "rules": fc.Rules(cells=1, columns=5, ranks=6), "record": True}


@pytest.fixture
def audit(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def audit(code, folder="run", *options):
        capsys.readouterr()
        assert main(["audit", str(folder), *options]) == code, capsys.readouterr()
        return "".join(capsys.readouterr())

    return audit


def greedy(**options):
    return fc.evaluate(fc.Heuristic("tuned"), search="greedy", **{"record": True} | options)


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        (fc.Heuristic("tips"), {"max_nodes": 25, "chunk_size": 7}),
        (fc.Heuristic("tips"), {"search": "a-star", "max_nodes": 25, "autoplay": "off"}),
        (fc.Heuristic("tips"), {"search": "beam", "beam_width": 3, "max_nodes": 50}),
        (fc.Heuristic("tips"), {"search": "greedy", "max_steps": 9, "seeds": [5, 2**64 - 1, 5]}),
        (fc.Policy("random"), {"repeats": 3, "max_steps": 30, "seeds": None, "deals": [9, 1, 4]}),
        (fc.Policy("baseline"), {"search": "beam", "beam_width": 4, "max_nodes": 30}),
    ],
)
def test_an_honest_run_passes(audit, agent, options):
    fc.evaluate(agent, out="run", **SMALL | options)
    said = audit(0)
    assert "no protocol was checked" in said.splitlines()[2]
    assert "cannot know what the agent was trained on" in said


def test_the_folders_of_earlier_releases(audit):
    assert "every game replays" in audit(0, ROOT / "tests/data/run-v2")
    assert "not recorded" in audit(1, ROOT / "tests/data/run-v1")


def won(row):
    return row["status"] == "solved"


@pytest.mark.parametrize(
    ("is_chosen", "change", "fault"),
    [
        (lambda row: not won(row), lambda row: {"status": "solved"}, "has solved True, but"),
        (won, lambda row: {"moves": row["moves"] - 1}, "has moves"),
        (won, lambda row: {"steps": row["steps"] - 1}, "has steps"),
        (won, lambda row: {"cards_home": 3}, "has cards_home 3, but its actions give 24"),
        (won, lambda row: {"actions": row["actions"][:-1]}, "its actions give False"),
        (won, lambda row: {"actions": row["actions"][::-1]}, "is illegal"),
        (won, lambda row: {"actions": [-1]}, "action"),
        (won, lambda row: {"actions": None}, "FAILED"),
    ],
)
def test_a_row_that_its_actions_do_not_give_fails(audit, is_chosen, change, fault):
    report = greedy(**SMALL)
    rows = report.table.to_pylist()
    row = next(filter(is_chosen, rows))
    row |= change(row)
    Folder(Path("run"), report.settings).save(pa.Table.from_pylist(rows, report.table.schema), None)
    assert fault in audit(1)


def test_settings_that_are_not_those_of_the_rows_fail(audit):
    report = greedy(**SMALL)
    for index, (change, fault) in enumerate(
        [
            ({"fingerprint": "20 from 1 by 1"}, "not the deals that its settings name"),
            ({"max_steps": 5}, "but its limit is 5"),
            ({"autoplay": "off"}, "row 0"),
            ({"max_steps": "many"}, "not those of a run"),
            ({"name": None}, "not those of a run"),
        ]
    ):
        Folder(Path(f"run{index}"), report.settings | change).save(report.table, None)
        assert fault in audit(1, f"run{index}")


def test_a_damaged_or_unfinished_run_fails_and_no_run_is_bad_input(audit):
    greedy(**SMALL, out="run", chunk_size=10)
    part = min(Path("run").glob("*.parquet"))
    part.write_bytes(part.read_bytes()[:-1])
    assert "is damaged" in audit(1)
    part.unlink()
    assert "unfinished" in audit(1)
    Path("empty").mkdir()
    assert "holds neither" in audit(2, "empty")
    assert "absent" in audit(2, "absent")


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({}, None),
        ({"seeds": TIGHT["seeds"][::-1], "repeats": 2}, None),
        ({"record": False}, "not recorded"),
        ({"autoplay": "all"}, 'its autoplay is "all"'),
        ({"max_steps": 1000}, "its step limit is 1,000"),
        ({"seeds": TIGHT["seeds"] + TIGHT["seeds"][:1]}, "unequally often, from 1 to 2 times"),
    ],
)
def test_a_suite_has_its_protocol(audit, options, fault):
    greedy(**TIGHT | options, out="run")
    assert (fault or 'the protocol of the suite "tight" was kept') in audit(1 if fault else 0)


def test_games_from_elsewhere_must_keep_the_step_limit(audit):
    game, actions = fc.Game(seed=TIGHT["seeds"][0], autoplay="safe"), []
    for action in fc.solve(game).actions.tolist():
        # Dawdle: move a card to a cell and back, wherever the game allows it.
        for away in game.legal_actions().tolist():
            moved = game.copy()
            moved.play(away)
            for back in moved.legal_actions().tolist():
                returned = moved.copy()
                returned.play(back)
                if returned == game and len(actions) < 300:
                    actions += [away, back] * 150
        game.play(action)
        actions.append(action)
    games = [actions] + [[]] * 499
    fc.Report.from_actions(games, **TIGHT).save("run")
    assert f"a win of {len(actions)} steps" in audit(1)
    fc.Report.from_actions(games, **TIGHT, max_steps=300).save("cut")
    assert "0 of 500 deals" in audit(0, "cut")


def test_every_run_beneath_a_folder_is_checked(audit):
    for out in ("run/a", "run/a/inner", "run/deep/er/b"):
        greedy(**SMALL, out=out)
    greedy(**SMALL | {"record": False}, out="run/deep/unrecorded")
    found = [json.loads(line) for line in audit(1, "run", "--json").splitlines()]
    passed = {Path(each["folder"]).name: each["passed"] for each in found}
    assert passed == {"a": True, "inner": True, "b": True, "unrecorded": False}
    assert audit(0, "run/a").count("every game replays") == 2


@pytest.mark.linux
def test_a_link_is_followed_but_not_in_circles(audit):
    greedy(**SMALL, out="elsewhere")
    Path("run").mkdir()
    Path("run/link").symlink_to("../elsewhere")
    Path("run/back").symlink_to("../run")
    assert audit(0).count("every game replays") == 1


@pytest.mark.parametrize("name", ["tight", "eight-off"])
def test_a_folder_with_a_suites_name_must_hold_that_suite(audit, name, monkeypatch):
    greedy(**SMALL, out=name)
    assert f'not those of the suite "{name}"' in audit(1, name)
    monkeypatch.chdir(name)
    assert f'not those of the suite "{name}"' in audit(1, ".")


def test_a_benchmark_needs_all_its_suites_by_one_agent(audit):
    assert main(["benchmark", "heineman", "--max-nodes", "2", "--record", "--out", "run"]) == 0
    found = [json.loads(line) for line in audit(0, "run", "--json").splitlines()]
    assert [(each["suite"], each["passed"]) for each in found] == [(s, True) for s in fc.SUITES]
    shutil.rmtree("run/standard")
    shutil.rmtree("run/one-cell")
    assert audit(1).count("is missing") == 2
    greedy(seeds=fc.SUITES["one-cell"]["seeds"], max_steps=1, out="run/one-cell")
    said = audit(1)
    assert 'not those of the suite "one-cell"' in said
    assert "it differs from tight in name, builtin, weights, search" in said
