"""`benchmark` and `table`, as functions and as commands, on the first deals of each suite."""

import csv
import json
import re
import shutil

import numpy as np
import pyarrow as pa
import pytest
from doc_blocks import ROOT

import freecell as fc
from freecell._cli import main
from freecell._cli.table import formatted
from freecell._evaluation.audit import ALL_SUITES


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name, suite in ALL_SUITES.items():
        monkeypatch.setitem(ALL_SUITES, name, {**suite, "seeds": suite["seeds"][:20]})

    def run(line, code=0, command="benchmark"):
        assert main([command, *line.split()]) == code
        return capsys.readouterr()

    return run


def test_the_table_and_the_json_are_those_of_evaluate(run):
    records = map(json.loads, run("tuned --max-nodes 200 --json").out.splitlines())
    heading, _, *rows = run("tuned --max-nodes 200").out.splitlines()
    assert heading == f"tuned, best-first, up to 200 nodes a deal; freecell {fc.__version__}"
    for name, record, row in zip(fc.SUITES, records, rows, strict=True):
        report = fc.evaluate(fc.Heuristic("tuned"), **ALL_SUITES[name], max_nodes=200)
        games = report.table.to_pylist()
        wins = [game["moves"] for game in games if game["status"] == "solved"]
        effort = sum(game["nodes"] for game in games) / sum(game["steps"] for game in games)
        assert (record["suite"], record["solved"], record["count"]) == (name, len(wins), 20)
        assert record["settings"] == report.settings
        assert record["mean_moves"] == (pytest.approx(np.mean(wins)) if wins else None)
        assert record["nodes_per_step"] == pytest.approx(effort)
        rate, low, high = (f"{share:.2%}" for share in (report.win_rate, *report.interval))
        assert row.split()[:6] == [name, "20", rate, low, "to", high]
        assert row.split()[7] == f"{np.mean([game['nodes'] for game in games]):.1f}"


def test_it_resumes_with_out_and_refuses_another_agent(run):
    whole = run("random --out runs").out
    assert whole.splitlines()[-1].split()[6] == "-"
    shutil.rmtree("runs/one-cell")
    resumed = run("random --out runs")
    # Only the time of the suite that was played again may differ.
    assert resumed.out.split()[:-1] == whole.split()[:-1]
    assert resumed.err.count("were read from") == 4
    assert len(fc.Report.load("runs/one-cell")) == 20
    assert "random" in run("tips --out runs", code=2).err


def test_the_protocol_is_no_option_and_an_idle_option_is_named_once(run):
    assert "No such option" in run("random --max-steps 1000", code=2).err
    assert run("random --max-nodes 5").err.count("--max-nodes has no effect on random\n") == 1


@pytest.mark.parametrize(
    ("games", "suites"),
    [
        ("--game eight-off --game freecell --game eight-off", ["eight-off", *fc.SUITES]),
        ("--game all", [*fc.SUITES, *fc.GAME_SUITES]),
    ],
)
def test_every_game_that_is_named_is_played(run, games, suites):
    records = map(json.loads, run(f"tips --max-nodes 2 --json {games}").out.splitlines())
    assert [record["suite"] for record in records] == suites


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"suites": ["tight", "loose"]}, "no suite 'loose'; the suites are standard"),
        ({"suites": "tight"}, "a list of names"),
        ({"max_steps": 1000}, "protocol fixes max_steps"),
        ({"seeds": [1]}, "protocol fixes seeds"),
    ],
)
def test_a_bad_benchmark_is_refused_before_any_work(options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        fc.benchmark(fc.Policy("random"), out=tmp_path / "run", **options)
    assert not list(tmp_path.iterdir())


HARD = ["two-cells", "eight-off"]


def weighted(blockers, out=None, suites=HARD):
    """A benchmark of one run of a method."""
    agent = fc.Heuristic({"cards_left": 1, "blockers": blockers, "free_cells": -1})
    return fc.benchmark(agent, suites, out, max_nodes=300)


def test_a_table_has_the_numbers_of_reports_and_of_runs(run):
    tuned = fc.benchmark(fc.Heuristic("tuned"), max_nodes=200)
    assert list(tuned) == list(fc.SUITES)
    seeds = [weighted(blockers, f"runs/{blockers}") for blockers in (1, 2, 3)]
    handed_in = {"tight": fc.Report.from_actions([[]] * 20, **ALL_SUITES["tight"])}
    table = fc.table({"tuned": tuned, "mine": [seeds[0], "runs/2", "runs/3"], "none": handed_in})
    rows = {(row.pop("method"), row.pop("suite")): row for row in table.to_pylist()}
    expected = {("tuned", name): [report] for name, report in tuned.items()}
    expected |= {("mine", name): [seed[name] for seed in seeds] for name in HARD}
    assert list(rows) == [*expected, ("none", "tight")]
    for key, reports in expected.items():
        result = fc.Runs(reports) if len(reports) > 1 else reports[0]
        nodes = np.mean([report.table["nodes"].to_pylist() for report in reports])
        seconds = np.mean([report.seconds for report in reports]) / 20
        assert list(rows[key]) == ["runs", "win_rate", "low", "high", "nodes", "seconds"]
        assert list(rows[key].values()) == pytest.approx(
            [len(reports), result.win_rate, *result.interval, nodes, seconds]
        )
    assert (rows["none", "tight"]["nodes"], rows["none", "tight"]["seconds"]) == (None, None)


def test_a_table_refuses_what_is_no_result_of_its_suite(run):
    one, tight = weighted(1), ALL_SUITES["tight"]
    for given, cause in [
        ([one, weighted(1)], "given twice"),
        ([one, weighted(2, suites=HARD[:1])], "all with the same suites"),
        ([], "one or more runs"),
        ({"tight": one["two-cells"]}, 'not those of the suite "tight"'),
        ({"mine": one["two-cells"]}, "no suite 'mine'"),
        ({"tight": fc.evaluate(fc.Policy("random"), **tight, max_steps=9)}, "step limit is 9"),
        (one["two-cells"], "a dict from suites to reports"),
        ("absent", "holds no benchmark"),
    ]:
        with pytest.raises(ValueError, match=cause):
            fc.table({"mine": given})


def test_the_command_has_a_row_for_each_method_and_a_column_for_each_suite(run):
    weighted(1, "runs/one", HARD[:1])
    for blockers in (2, 3):
        weighted(blockers, f"runs/w-{blockers}")
    rows = fc.table({"one": "runs/one", "w-*": ["runs/w-2", "runs/w-3"]}).to_pylist()
    numbers = [[f"{100 * row[key]:.1f}" for key in ("win_rate", "low", "high")] for row in rows]
    one, *both = ("{} ({} to {})".format(*each) for each in numbers)

    def lines(options):
        return run(f"runs/one/ runs/w-* {options}", command="table").out.splitlines()

    heading, _, *text = (re.split("  +", line) for line in lines(""))
    assert (heading, text) == (["method", "runs", *HARD], [["one", "1", one], ["w-*", "2", *both]])
    cells = [cell.strip() for cell in lines("--format markdown")[-1].split("|")[1:-1]]
    assert cells == [r"w-\*", "2", *both]
    cells = [cell.strip(" \\") for cell in lines("--format latex")[-3].split("&")]
    assert cells == ["w-*", "2", *both]
    heading, *cells = csv.reader(lines("--format csv"))
    assert heading[2:5] == ["two-cells", "two-cells low", "two-cells high"]
    assert cells == [["one", "1", *numbers[0], "", "", ""], ["w-*", "2", *numbers[1], *numbers[2]]]
    weighted(2, "other/one")
    assert "other/one " in run("runs/one other/one", command="table").out
    assert "only runs" in run("runs/o*", 2, "table").err


@pytest.mark.parametrize(
    ("name", "format", "shown"),
    [
        ("=1+1", "csv", "'=1+1,"),
        ("1e-3", "csv", "'1e-3,"),
        ("mar-1", "csv", "'mar-1,"),
        ('a,"b', "csv", '"a,""b",'),
        ("1e-3", "text", "1e-3 "),
        ("a\x1b[2J\n", "text", r"a\x1b[2J\n "),
        ("<b>|_x_", "markdown", r"| \<b\>\|\_x\_ "),
        ("[5%]_&", "latex", r" {}[5\%]\_\& "),
    ],
)
def test_a_name_stays_text_in_every_format(name, format, shown):
    row = {"method": name, "suite": "tight", "runs": 1, "win_rate": 0.5, "low": 0, "high": 1}
    assert f"\n{shown}" in formatted(pa.Table.from_pylist([row]), format)


def test_a_row_of_the_docs_is_current():
    page = (ROOT / "docs/suites.md").read_text(encoding="utf-8")
    (row,) = re.findall(r"^\| `tuned` \|.*", page, re.MULTILINE)
    for name, rate in zip(fc.SUITES, re.findall(r"(\S+) \(", row), strict=True):
        if name != "standard":
            report = fc.evaluate(fc.Heuristic("tuned"), **fc.SUITES[name], search="greedy")
            assert f"{100 * report.win_rate:.1f}" == rate
