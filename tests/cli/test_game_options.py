"""`--game` and the switches, on every command that takes rules."""

import io
import json
import shutil
import sys
from pathlib import Path

import pytest
from doc_blocks import ROOT

import freecell as fc
from freecell._cli import main

SWITCHES = "--build suit --empty-column kings --supermoves off --filled-cells 1"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line, code=0, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        assert main(line.split()) == code, capsys.readouterr()
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("options", "rules"),
    [
        *((f"--game {name}", rules) for name, rules in fc.GAMES.items()),
        ("--cells 4 --game eight-off --build alternate", fc.GAMES["forecell"]),
        ("--game forecell --filled-cells 0 --empty-column any", fc.Rules()),
        (
            f"--ranks 5 {SWITCHES}",
            fc.Rules(ranks=5, build="suit", empty_column="kings", supermoves="off", filled_cells=1),
        ),
    ],
)
def test_the_options_name_the_rules_and_play_names_them_again(run, options, rules):
    assert run(f"deal --deal 1 {options}") == str(fc.Game(deal=1, rules=rules))
    Path("board.json").write_text(written := run(f"deal --deal 1 {options} --json"))
    assert fc.Rules(**json.loads(written)["rules"]) == rules
    assert run(f"deal board.json {options}") == str(fc.Game(deal=1, rules=rules))
    again = run(f"play --deal 1 {options}").rpartition("freecell play")[2]
    assert run(f"deal {again} --json") == written
    found = json.loads(run(f"evaluate random --deal 1 --max-steps 1 {options} --json"))
    assert fc.Rules(**found["settings"]["rules"]) == rules


@pytest.mark.parametrize("game", ["eight-off", "seahaven-towers", "forecell"])
def test_a_solution_is_of_its_game(run, game):
    Path("moves.txt").write_text(
        run(f"solve --seed {fc.GAME_SUITES[game]['seeds'][0]} --game {game}")
    )
    assert "won" in run(f"verify moves.txt --game {game}")
    assert main(["verify", "moves.txt"]) != 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--game klondike", "bakers-game"),
        ("--build colour", "suit"),
        ("--supermoves 3", "unlimited"),
        ("--game eight-off --cells 2", "filled"),
    ],
)
@pytest.mark.parametrize("command", ["deal", "train --out a.bin"])
def test_bad_rules_get_one_line(run, command, options, cause):
    (line,) = run(f"{command} {options}", 2).splitlines()
    assert cause in line


def test_play_tells_the_rules_at_hand(run):
    shown = run("play --deal 1 --game eight-off")
    assert "5 cards can move at once; only rank K may start a column" in shown
    assert "by suit" in shown
    assert shown.endswith("freecell play --deal 1 --game eight-off\n")
    shown = run("play --deal 1 --game relaxed-freecell")
    assert "any run can move at once\n" in shown
    assert "by suit" not in shown


def test_train_mixes_its_games(run):
    run("train --steps 3000 --game forecell --game bakers-game --ranks 4 --out a.bin")
    mix = [{"ranks": 4, "empty_column": "kings", "filled_cells": 4}, {"ranks": 4, "build": "suit"}]
    fc.train_value(3000, mix, out="b.bin")
    assert Path("a.bin").read_bytes() == Path("b.bin").read_bytes()


def test_a_saved_card_network_is_told_the_rules_as_the_baseline_is(run):
    shutil.copy(ROOT / "python/freecell/baseline-v2.npz", "mine.npz")
    run("compare mine.npz baseline --seeds 0-5 --game eight-off --max-steps 25 --record --out runs")
    assert fc.Report.load("runs/first").table == fc.Report.load("runs/second").table


def test_a_saved_card_network_keeps_its_wiring_unless_a_game_is_named(run):
    shutil.copy(ROOT / "tests/data/added-v4/network.npz", "mine.npz")
    command = "evaluate mine.npz --seeds 0-1 --max-steps 2"
    assert "wired for" in run(f"{command} --cells 3", 2)
    for game, build in [("eight-off", "suit"), ("freecell", "alternate")]:
        run(f"{command} --game {game} --out {game}")
        assert fc.Report.load(game).settings["wiring"]["build"] == build


def test_a_benchmark_of_a_game_plays_its_suite_and_passes_its_audit(run):
    _, header, row = run(
        "benchmark tips --max-nodes 3 --game seahaven-towers --record --out runs"
    ).splitlines()
    assert (row.split()[:2], len(row)) == (["seahaven-towers", "1,000"], len(header))
    report = fc.evaluate(
        fc.Heuristic("tips"), **fc.GAME_SUITES["seahaven-towers"], max_nodes=3, record=True
    )
    assert fc.Report.load("runs/seahaven-towers").table == report.table
    assert 'the suite "seahaven-towers" was kept' in run("audit runs")
    assert "bakers-game" in run("benchmark tips --game klondike", 2)
