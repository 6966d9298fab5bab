"""`freecell evaluate` and `freecell compare`: folders, plots, weights files and users' code."""

import errno
import json
import os
import sys
from pathlib import Path

import matplotlib
import pytest
from PIL import Image

import freecell as fc
from freecell._cli import main, system

matplotlib.use("Agg")
DEALS = "--seeds 0-9 --ranks 5"
SCORE = "def f(positions):\n    return SIGN * positions.features()[:, 0]\n"


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command as a new process would, without the modules that an earlier one loaded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", False)

    def run(line, code=0):
        try:
            assert main(line.split()) == code, capsys.readouterr()
        finally:
            for path in tmp_path.glob("*.py"):
                sys.modules.pop(path.stem, None)
        return capsys.readouterr()

    return run


def test_a_finished_run_is_printed_and_drawn(run):
    played = run(f"evaluate random {DEALS} --record --repeats 3 --out random --plot one.png")
    assert (played.err, "of 30 games on 10 deals" in played.out) == ("", True)
    assert run("evaluate random") == played
    assert fc.Report.load("random").replay(29).seed == 9
    assert (
        "30 of 30 games were read"
        in run(f"evaluate random {DEALS} --record --repeats 3 --out random").err
    )
    run("compare random random --plot two.png")
    for name in ("one.png", "two.png"):
        with Image.open(name) as image:
            assert image.size == (1000, 400)
    assert "their own deals" in run(f"evaluate ./random {DEALS}", 2).err


@pytest.mark.parametrize(("file", "cause"), [("a.txt", "extension"), ("absent/a.png", "no folder")])
def test_a_plot_that_cannot_be_written_is_refused_before_the_run(run, file, cause):
    assert cause in run(f"evaluate tips {DEALS} --out run --plot {file}", 2).err
    assert not Path("run").exists()


@pytest.mark.parametrize(
    "content",
    [{"blockers": 2, "step_cost": 0.5}, {"source": {"blockers": 2}, "step_cost": 0.5}],
    ids=["flat", "as evolve_heuristic.py writes it"],
)
def test_a_weights_file_may_hold_a_step_cost(run, content):
    Path("mine.json").write_text(json.dumps(content))
    settings = json.loads(run(f"evaluate mine.json {DEALS} --json").out)["settings"]
    assert (settings["weights"], settings["step_cost"]) == ({"blockers": 2}, 0.5)


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("evaluate random --max-nodes 5", "--max-nodes has no effect on random"),
        ("evaluate tips --beam-width 5", "--beam-width has no effect on tips"),
        ("evaluate tips --record", "without --out, --record keeps nothing"),
        ("compare random random --search beam", "--search has no effect on random"),
        ("compare tips random --max-nodes 5 --max-steps 5 --search beam", None),
    ],
)
def test_an_option_without_effect_gets_a_warning(run, line, warning):
    assert run(f"{line} {DEALS}").err == (f"freecell: warning: {warning}\n" if warning else "")


def test_a_python_file_needs_the_name_of_its_agent(run):
    Path("mine.py").write_text(SCORE)
    assert "as in mine.py:policy" in run(f"evaluate mine.py {DEALS}", 2).err


def test_the_hash_is_of_the_code_that_ran(run):
    original, edited = f"SIGN = +1\n{SCORE}", f"SIGN = -1\n{SCORE}"
    Path("mine.py").write_text(original)
    edit = f"__import__('pathlib').Path('mine.py').write_text({edited!r})"
    Path("slow.py").write_text(f"def f(positions):\n    return [{edit}] * len(positions)\n")
    run(f"compare slow.py:f mine.py:f {DEALS} --search greedy --out runs")
    again = f"evaluate mine.py:f {DEALS} --search greedy --out runs/second"
    assert "holds a different run" in run(again, 2).err
    Path("mine.py").write_text(original)
    assert "10 of 10 deals were read" in run(again).err


def test_an_edit_to_an_imported_file_counts_even_within_the_second(run):
    Path("mine.py").write_text(f"from signs import SIGN\n{SCORE}")
    results = []
    for sign in ("+1", "-1"):
        Path("signs.py").write_text(f"SIGN = {sign}\n")
        os.utime("signs.py", (0, 0))
        results.append(
            json.loads(run(f"evaluate mine.py:f {DEALS} --max-nodes 15 --json --out run{sign}").out)
        )
    assert results[0]["settings"]["name"] != results[1]["settings"]["name"]
    assert results[0]["solved"] > results[1]["solved"]


@pytest.mark.linux
def test_no_escape_code_reaches_the_terminal(run):
    Path("a\x1b[2J.json").write_text("{}")
    assert run(f"evaluate a\x1b[2J.json {DEALS} --max-nodes 1").out.startswith(r"a\x1b[2J, best")
    assert r"b\x1b[2J.json" in run(f"evaluate b\x1b[2J.json {DEALS}", 2).err


def test_a_name_labels_the_run_and_an_edit_still_counts(run):
    assert run(f"evaluate tips {DEALS} --name ~/v2").out.startswith("~/v2, best-first")
    both = f"compare tips random {DEALS} --name old"
    assert "(old, best-first) against (new)" in run(f"{both} --name new").out
    assert "once for each agent" in run(both, 2).err
    Path("mine.py").write_text(f"SIGN = +1\n{SCORE}")
    line = f"evaluate mine.py:f {DEALS} --search greedy --out run --name"
    run(f"{line} step-100")
    assert "name is 'step-100@" in run(f"{line} step-200", 2).err
    Path("mine.py").write_text(f"SIGN = -1\n{SCORE}")
    assert "different run" in run(f"{line} step-100", 2).err


def test_a_changed_checkpoint_is_refused(run):
    Path("mine.py").write_text(f"SIGN = int(open('sign').read())\n{SCORE}")
    for sign, code in (("1", 0), ("-1", 2)):
        Path("sign").write_text(sign)
        printed = run(f"evaluate mine.py:f {DEALS} --search greedy --out run", code)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert printed.err.startswith("freecell: the function now plays")


def test_the_json_of_a_comparison_says_where_the_protocols_differ(run):
    def protocol(options):
        return json.loads(run(f"compare {options} {DEALS} --json").out)["protocol"]

    assert protocol("tips random --search greedy") == []
    assert protocol("tips baseline --search beam --beam-width 2") == []
    assert "search: best-first (up to 9 nodes) against none" in protocol(
        "tips random --max-nodes 9"
    )


@pytest.mark.parametrize(
    "line",
    [
        "evaluate tips --seeds 0-1 --seeds=2-3",
        "evaluate tips --seed 0 --game eight-off --game forecell",
        "solve --deal 1 --deal 2",
        "view run --out a.html --out b.html",
    ],
)
def test_a_second_value_for_an_option_is_refused(run, line):
    assert "takes one value, but is given 2" in run(line, 2).err


@pytest.mark.parametrize("line", ["view run --out a.html", "evaluate run --plot a.png"])
def test_a_full_disk_leaves_the_old_page_or_plot(run, line, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run(f"evaluate random {DEALS} --record --out run")
    (file := Path(line.split()[-1])).write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    assert os.strerror(errno.ENOSPC) in run(line, 4).err
    assert (file.read_text(), sorted(os.listdir())) == ("old", [file.name, "run"])


@pytest.fixture
def methods(run):
    """Three runs of each of two methods, as `Runs`."""
    for seed in range(3):
        for name, steps in (("long", 100), ("short", 12)):
            options = {"rng_seed": seed, "max_steps": steps, "out": f"runs/{name}-{seed}"}
            fc.evaluate(fc.Policy("random"), seeds=range(10), rules={"ranks": 5}, **options)
    Path("runs/long-notes.txt").touch()
    return [fc.Runs([f"runs/{name}-{seed}" for seed in range(3)]) for name in ("long", "short")]


def test_a_pattern_is_the_runs_of_a_method(run, methods):
    long, short = methods
    expected = fc.compare(long, short)
    assert run("compare runs/long-* runs/short-[0-2]").out == f"{long}\n\n{short}\n\n{expected}\n"
    found = json.loads(run("compare runs/long-* runs/short-? --json").out)
    assert (found["p_value"], found["first"]["win_rates"]) == (expected.p_value, [*long.win_rates])
    tips = fc.evaluate(fc.Heuristic("tips"), seeds=range(10), rules={"ranks": 5})
    assert (
        str(fc.compare(tips, short)) in run(f"compare tips runs/short-* {DEALS} --plot a.svg").out
    )
    assert Path("a.svg").exists()


def test_patterns_that_are_no_method_say_so(run, methods):
    assert "no folder matches runs/dqn-*" in run("compare runs/long-* runs/dqn-*", 2).err
    assert "only runs/short-1 matches" in run("compare runs/long-* runs/s*1", 2).err.replace(
        "\\", "/"
    )
    assert "in quotes" in run("compare runs/long-0 runs/long-1 runs/long-2", 2).err
    assert "SECOND is missing" in run("compare runs/long-*", 2).err
    Path("runs/long-0").rename("runs/long-[1]")
    assert json.loads(run("compare runs/long-[1] runs/short-0 --json").out)["first"]["count"] == 10


def test_windows_leaves_a_pattern_of_runs_to_compare(run, methods, monkeypatch, capsys):
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    for typed, meant in [
        ("runs/long-* runs/short-*", "runs/long-[0-2] runs/short-[0-2]"),
        ("runs/*-0", "runs/long-0 runs/short-0"),
    ]:
        expected = run(f"compare {meant}")
        monkeypatch.setattr(sys, "argv", ["freecell", "compare", *typed.split()])
        assert (main(), capsys.readouterr()) == (0, expected)


def test_view_writes_the_page_of_the_report(run):
    run(f"evaluate random {DEALS} --record --out run")
    for option, rows in [("", None), ("--rows 7,1-2", [7, 1, 2])]:
        run(f"view run --out games.html {option}")
        fc.Report.load("run").view("expected.html", rows)
        assert Path("games.html").read_bytes() == Path("expected.html").read_bytes()
    run(f"evaluate random {DEALS} --out unrecorded")
    for line, cause in [
        ("unrecorded", "--record"),
        ("run --rows 0-99999999999999", "row"),
        ("run --rows x", "--rows"),
        ("absent", "no run"),
        (".", "a folder within it, such as run"),
    ]:
        assert cause in run(f"view {line} --out other.html", 2).err
    assert not Path("other.html").exists()


def test_a_network_in_a_file_named_random_takes_the_search_of_a_comparison(tmp_path, capsys):
    file = tmp_path / "random.npz"
    file.write_bytes(Path(fc.__file__).with_name("baseline-v2.npz").read_bytes())
    assert main(["compare", str(file), "random", *DEALS.split(), "--search", "beam", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["first"]["settings"]["search"] == "beam"
    assert "search" not in found["second"]["settings"]
