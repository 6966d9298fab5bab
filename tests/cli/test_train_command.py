"""`freecell train`, and files of weights as agents."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from doc_blocks import ROOT

import freecell as fc
from freecell._cli import main

TRAIN = "train --steps 3000 --ranks 4 --threads 1"
DEALS = "--seeds 0-9 --ranks 7"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        assert main(line.split()) == code, capsys.readouterr()
        return capsys.readouterr()

    return run


def test_it_writes_the_weights_of_train_value(run):
    assert run(f"{TRAIN} --out first.bin").out.splitlines()[2].split()[0] == "3,000"
    printed = run(f"{TRAIN} --seeds 1,5-6 --rng-seed 3 --start first.bin --out a.bin --json").out
    start = fc.train_value(3000, rules={"ranks": 4})
    mine = fc.train_value(3000, {"ranks": 4}, [1, 5, 6], rng_seed=3, start=start, out="b.bin")
    assert Path("a.bin").read_bytes() == Path("b.bin").read_bytes()
    assert [json.loads(line)["win_rate"] for line in printed.splitlines()] == mine.curve[
        "win_rate"
    ].to_pylist()


def test_without_rules_it_trains_on_the_default_mix(run, monkeypatch):
    asked, trained = [], fc.train_value(1, {"ranks": 1})
    monkeypatch.setitem(
        vars(fc), "train_value", lambda _, rules, **__: asked.append(rules) or trained
    )
    run("train --out a.bin")
    run("train --out a.bin --cells 4")
    assert asked == [None, [fc.Rules()]]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "--out"),
        ("--out absent/a.bin", "no folder"),
        ("--out .", "plain file"),
        ("--out a.bin --steps 0", "steps"),
        ("--out a.bin --start absent.bin", "absent.bin"),
        ("--out a.bin --seeds 9-1", "--seeds"),
        ("--out a.bin --seeds test", "seeds has 100,000 of TEST_SEEDS"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(run, line, cause):
    (said,) = run(f"train --steps 1000000000 {line}", 2).err.splitlines()
    assert (cause in said, os.listdir()) == (True, [])


def test_weights_that_exist_are_never_replaced(run):
    Path("a.bin").write_bytes(b"good")
    assert "exists already" in run("train --steps 1000000000 --start learned --out a.bin", 2).err
    assert Path("a.bin").read_bytes() == b"good"


@pytest.mark.linux
def test_a_terminal_shows_the_win_rate_and_ctrl_c_keeps_the_weights(tmp_path):
    import pexpect

    line = ["-m", "freecell", "train", "--steps", "1000000", "--ranks", "2", "--out", "a.bin"]
    child = pexpect.spawn(
        sys.executable, line, cwd=tmp_path, env={**os.environ, "TERM": "xterm"}, timeout=300
    )
    child.expect(r"Training wins \d+\.\d%")
    while not (tmp_path / "a.bin").exists():
        child.expect("Training")
    child.sendintr()
    assert b"Traceback" not in child.read()
    child.close()
    assert child.exitstatus == 130
    assert (
        fc.evaluate(fc.Heuristic.load(tmp_path / "a.bin"), seeds=[0], rules={"ranks": 2}).win_rate
        == 1
    )


@pytest.mark.parametrize("builtin", ["learned", "baseline"])
def test_a_saved_network_plays_as_its_builtin_whatever_its_name(run, builtin):
    if builtin == "learned":
        fc.Heuristic("learned").save("mine.json")
    else:
        shutil.copy(ROOT / "python/freecell/baseline-v2.npz", "mine.json")
    run(f"compare mine.json {builtin} {DEALS} --record --out runs")
    first, second = fc.Report.load("runs/first"), fc.Report.load("runs/second")
    assert (first.table, first.settings["name"]) == (second.table, "mine")
    Path("mine.json").write_bytes(Path("mine.json").read_bytes()[:-50])
    assert "mine.json" in run(f"evaluate mine.json {DEALS}", 2).err


def test_other_weights_in_the_same_file_do_not_resume_a_run(run):
    for name, code in [("added-v2/network.npz", 0), ("baseline-v1.npz", 2)]:
        shutil.copy(ROOT / "tests/data" / name, "mine.npz")
        said = run(f"evaluate mine.npz {DEALS} --out run", code).err
    assert "weights_hash is" in said
