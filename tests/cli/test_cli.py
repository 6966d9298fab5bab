"""The `freecell` command, apart from `play`."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

import pexpect
import pytest
from doc_blocks import ROOT
from PIL import Image
from slow_model import Board, numbered_deck

import freecell as fc
from freecell._cli import main

BOARDS = ROOT / "tests/data/boards"
MIDGAME = BOARDS / "midgame" / "clean.txt"
COMMAND = [sys.executable, "-m", "freecell"]
Result = namedtuple("Result", "code out err")


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def run(line, *more, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return Result(main([*line.split(), *map(str, more)]), *capsys.readouterr())

    return run


def records(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_help_and_version(run):
    assert run("--version") == (0, f"freecell {fc.__version__}\n", "")
    for command in ("deal", "solve", "verify", "evaluate", "compare", "play"):
        assert command in run("").out
        result = run(f"{command} --help")
        assert result.code == 0
        assert all(option in result.out for option in ("--seed", "--deal", "--cells", "--ranks"))


def test_deal_prints_the_board(run):
    assert run("deal --deal 617") == (0, Board.dealt(numbered_deck(617)).text(), "")
    assert run("deal", BOARDS / "fresh" / "utf-16.txt") == run("deal --deal 617")
    assert run("deal -", stdin=run("deal --rows", MIDGAME).out).out == MIDGAME.read_text()
    small = fc.Game(seed=2**64 - 1, rules=fc.Rules(1, 5, 3))
    assert run(f"deal --seed {2**64 - 1} --cells 1 --columns 5 --ranks 3").out == str(small)


def test_a_random_deal_names_its_seed(run):
    drawn = run("deal")
    assert run("deal --seed", drawn.err.split()[-1]).out == drawn.out


def test_deal_as_json(run):
    (record,) = records(run("deal --json", MIDGAME))
    assert record["cells"] == [None, None, "6S", "7H"]
    assert record["foundations"] == {"C": 2, "D": 0, "H": 1, "S": 2}
    assert record["columns"][4:6] == [["9D", "7C", "6D", "KD", "QC"], []]
    assert [each["deal"] for each in records(run("deal --json --deals 9,2-4"))] == [9, 2, 3, 4]


def test_deal_as_a_picture(run):
    assert run("deal --deal 1 --picture one.png") == (0, "", "")
    with Image.open("one.png") as saved:
        assert saved.tobytes() == Image.open(io.BytesIO(fc.Game(deal=1)._repr_png_())).tobytes()


@pytest.mark.parametrize("dialect", ["standard", "supermove", "fc-solve"])
def test_what_solve_prints_verifies(run, dialect):
    solved = run(f"solve --dialect {dialect}", MIDGAME)
    assert (solved.code, solved.err) == (0, "")
    verified = run(f"verify --dialect {dialect}", MIDGAME, "-", stdin=solved.out)
    assert verified.code == 0
    assert "won after" in verified.out


def test_short_solutions_are_shorter(run):
    fast, short = (records(run(f"solve --deal 1 --json --mode {m}"))[0] for m in ("fast", "short"))
    assert len(short["actions"]) == short["moves"] < fast["moves"]


def test_exit_codes_tell_the_outcomes_apart(run):
    assert run("solve --deal 11982") == (1, "# deal 11982: unsolvable\n", "")
    unknown = run("solve --deal 11982 --max-nodes 10")
    assert unknown.code == 3
    assert "unknown" in unknown.out


def test_solve_many(run):
    result = run("solve --seeds 0-199 --cells 1 --ranks 6 --columns 4 --json")
    expected = fc.solve_many(seeds=range(200), rules=fc.Rules(1, 4, 6)).status.tolist()
    assert [(each["seed"], each["status"]) for each in records(result)] == [*enumerate(expected)]
    assert (result.code, result.err) == (1, "")
    totals = "# deal 11982: unsolvable\n# 4 solved, 1 unsolvable, 0 unknown\n"
    assert run("solve --deals 11980-11984 --summary").out == totals
    assert records(run("solve --summary --json", MIDGAME, MIDGAME)) == [
        {"count": 2, "solved": 2, "unsolvable": 0, "unknown": 0}
    ]


def test_verify_names_the_first_illegal_move(run):
    result = run("verify - --deal 1", stdin="3a 2b\n1a 11")
    assert result.code == 1
    assert "move 3 (1a at line 2, column 1)" in result.out
    assert "cell a already holds 2H" in result.out


def test_verify_tells_unfinished_from_won_and_names_the_dialect(run):
    moves = run("solve --deal 1 --dialect fc-solve").out
    (won,) = records(run("verify - --deal 1 --json", stdin=moves))
    assert (won["status"], won["dialect"], won["cards_home"]) == ("won", "fc-solve", 52)
    result = run("verify - --deal 1 --json", stdin="3a")
    assert (result.code, records(result)[0]["status"]) == (1, "unfinished")


SMALL = "--seeds 0-39 --ranks 7 --cells 1 --columns 5"


def expected_wins(agent, **options):
    report = fc.evaluate(agent, seeds=range(40), rules=fc.Rules(1, 5, 7), **options)
    return report.counts["solved"]


def test_evaluate_built_ins_and_weights(run):
    Path("mine.json").write_text('{"free_cells": -1}', encoding="utf-16")
    for name, agent in [
        ("heineman", fc.Heuristic("heineman")),
        ("mine.json", fc.Heuristic({"free_cells": -1})),
    ]:
        (record,) = records(run(f"evaluate {name} {SMALL} --search greedy --json"))
        assert record["solved"] == expected_wins(agent, search="greedy")
    wins = expected_wins(fc.Policy("random"), rng_seed=5)
    assert f"{wins} of 40 deals" in run(f"evaluate random {SMALL} --rng-seed 5").out


def test_evaluate_a_function_and_resume(run):
    source = Path("cli_scores.py")
    source.write_text(
        "def score(positions):\n    return -positions.features(['free_cells'])[:, 0]\n"
    )
    line = f"evaluate cli_scores:score {SMALL} --max-nodes 30 --json --out run"
    first = run(line)
    assert records(first)[0]["solved"] == expected_wins(
        fc.Heuristic({"free_cells": -1}), max_nodes=30
    )
    written = {path: path.stat().st_mtime_ns for path in Path("run").glob("*.parquet")}
    assert run(line)[:2] == first[:2]
    assert {path: path.stat().st_mtime_ns for path in written} == written != {}

    source.write_text(source.read_text().replace("-positions", "positions"))
    assert "holds a different run" in run(line).err


def test_a_function_that_fails_is_located(run):
    Path("cli_broken.py").write_text("def score(positions):\n    return 1 / 0\n")
    result = run("evaluate cli_broken.py:score --deal 1")
    assert (result.code, result.err.count("\n")) == (4, 1)
    assert "ZeroDivisionError" in result.err
    assert "cli_broken.py, line 2" in result.err


def test_compare_agents_and_finished_runs(run):
    (record,) = records(run(f"compare heineman random {SMALL} --search beam --out runs --json"))
    first, second = record["first"]["solved"], record["second"]["solved"]
    assert first == expected_wins(fc.Heuristic("heineman"), search="beam")
    assert record["difference"] == pytest.approx((first - second) / 40)
    assert records(run("compare runs/first runs/second --json")) == [record]
    assert "difference" in run("compare runs/first runs/second").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("shuffle", "No such command"),
        ("deal --colour", "No such option"),
        ("deal --deal one", "--deal"),
        ("deal --deal 0", "deal must be"),
        ("deal --deals 5-9999999999999", "deal must be"),
        ("deal --deals 1-32,000", "numbers and ranges"),
        ("deal --deals 9-3", "ends before it starts"),
        ("deal --deal 1 --seed 1", "only one of --seed and --deal"),
        ("deal --cells 11", "cells must be"),
        ("deal 617", "--deal 617"),
        ("deal absent.txt", "absent.txt: No such file"),
        ("deal .", ".: "),
        ("deal -", "standard input: line 1, column 1: the board is empty"),
        ("deal bad.txt", 'bad.txt: line 1, column 4: "7X" is not a card'),
        ("deal --deal 1 --picture one.txt", "extension"),
        ("deal --deal 1 --picture absent/one.png", "there is no folder"),
        ("deal --deals 1-2 --picture one.png", "one deal"),
        ("solve", "give --deal"),
        ("solve --deal 1 --dialect plain", "fc-solve"),
        ("solve --deal 1 --timeout -1", "timeout"),
        ("verify --deal 1", "Missing argument"),
        ("verify - -", "only once"),
        ("verify bad.txt --deal 1", 'bad.txt: line 1, column 4: "7X" is not a move'),
        ("evaluate best --deal 1", "heineman"),
        ("evaluate bad.txt --deal 1", "must be a saved network, or JSON"),
        ("evaluate absent:score --deal 1", "cannot import absent"),
        ("evaluate math:absent --deal 1", "math has no 'absent'"),
        ("evaluate random --deal 1 --search beam", "takes no search"),
        ("evaluate tips --deals 1-99999999,5", "one range"),
        ("compare tips . --deal 1", "holds no run"),
        ("compare tips heineman", "give --deal"),
    ],
)
def test_a_mistake_gets_one_line(run, line, message):
    Path("bad.txt").write_text("7D 7X 8H\n")
    result = run(line)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_a_closed_pipe_ends_an_endless_range_quietly():
    line = [*COMMAND, "solve", "--seeds", f"0-{2**64 - 1}", "--ranks", "3"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"# seed 0: solved")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_deal_loads_no_heavy_package():
    heavy = {"PIL", "matplotlib", "pyarrow", "scipy"}
    script = (
        "import sys; from freecell._cli import main; main(['deal', '--deal', '1']); "
        f"sys.exit(sorted({heavy} & set(sys.modules)) or None)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)


@pytest.mark.linux
def test_progress_shows_on_a_terminal_and_an_interrupt_ends_it():
    line = [*COMMAND, "solve", "--seeds", "0-999999999", "--summary", "--threads", "1"]
    child = pexpect.spawn(line[0], line[1:], env={**os.environ, "TERM": "xterm"}, timeout=300)
    child.expect("Solving")
    child.sendintr()
    rest = child.read()
    child.close()
    assert b"Traceback" not in rest
    assert child.exitstatus == 130


def test_the_commands_in_the_manual_succeed(run):
    page = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    lines = [line.split("#")[0] for line in blocks.splitlines()]
    assert lines
    for line in lines:
        # More puzzles would take a minute, and show nothing more of the command.
        pipeline, _, target = re.sub(r"--count \d+", "--count 20", line).partition(" > ")
        output = ""
        for program, *arguments in map(shlex.split, pipeline.split(" | ")):
            if program == "echo":
                output = arguments[0]
                continue
            code, output, _ = run("", *arguments, stdin=output)
            assert code == (1 if "11980-11984" in line else 0), line
        if target:
            Path(target).write_text(output)


@pytest.mark.linux
def test_an_escape_code_in_the_name_of_a_board_file_does_not_reach_the_terminal(tmp_path, capsys):
    path = tmp_path / "red\x1b[31m.txt"
    path.write_text(str(fc.Game(deal=1)))
    assert main(["solve", str(path)]) == 0
    printed = capsys.readouterr().out
    assert "31m.txt: solved" in printed
    assert "\x1b" not in printed
