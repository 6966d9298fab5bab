"""How the commands come by their deals: numbers, JSON Lines, and a solution's heading."""

import io
import json
from pathlib import Path

import pytest

import freecell as fc
from freecell._cli import main, selection


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        assert main(line.split()) == code
        printed = capsys.readouterr()
        return printed.err + printed.out

    return run


def test_microsoft_deals_as_pysol_names_them(run):
    assert run("deal --deal ms617") == run("deal --deal MS617") == str(fc.Game(deal=617))
    assert run("deal --deals ms1-ms3,ms9") == run("deal --deals 1-3,9")
    assert "--deal ms617" in run("deal ms617", 2)
    assert "--seeds takes" in run("deal --seeds ms1", 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_are_many_boards(run, encoding):
    lines = run("deal --deals 1-3 --json --ranks 5").replace("\n", "\r\n\r\n")
    Path("deals.jsonl").write_bytes(f"{lines}# the end".encode(encoding))
    solved = run("solve deals.jsonl --json --ranks 5").splitlines()
    expected = run("solve --deals 1-3 --json --ranks 5").splitlines()
    for line, found, wanted in zip([1, 3, 5], solved, expected, strict=True):
        assert json.loads(found)["line"] == line
        assert json.loads(found)["solution"] == json.loads(wanted)["solution"]
    assert "deals.jsonl, line 1: the board has ranks=5" in run("solve deals.jsonl", 2)
    for command in ["play deals.jsonl", "verify deals.jsonl deals.jsonl"]:
        assert "takes one board, but the file has 3" in run(f"{command} --ranks 5", 2)


def test_one_line_of_json_is_one_board(run):
    Path("deal.json").write_text(run("deal --seed 7 --json --cells 2"))
    assert run("deal deal.json --cells 2") == run("deal --seed 7 --cells 2")


def test_json_lines_may_pass_the_limit_of_one_board(run, monkeypatch):
    Path("long.jsonl").write_text((run("deal --deal 1 --json") + "\n".rjust(500_000)) * 4 + "{")
    assert "long.jsonl, line 9: this is no whole JSON object" in run("deal long.jsonl", 2)
    monkeypatch.setattr(selection, "_MOST_BYTES", 1_500_000)
    assert "over the limit" in run("deal long.jsonl", 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["deal 617", "seed 7"])
def test_verify_takes_the_deal_from_the_heading(run, name, encoding):
    Path("win.txt").write_text(run(f"solve --{name}"), encoding, newline="\r\n")
    assert run("verify win.txt").startswith(f"{name}: won")
    assert f"says that it solves {name}\ndeal 1: move" in run("verify win.txt --deal 1", 1)


def test_verify_needs_one_heading(run):
    Path("none.txt").write_text("3a")
    Path("two.txt").write_text(run("solve --deals 1-2"))
    assert '"# deal 617"' in run("verify none.txt", 2)
    assert "names 2 deals" in run("verify two.txt", 2)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("deal {}", 0),
        ("solve {}", 0),
        ("verify {} none.txt", 1),
        ("evaluate tips {}", 0),
        ("compare tips tuned {}", 0),
        ("play {}", 0),
    ],
)
def test_commands_take_a_layout(run, monkeypatch, command, code):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    Path("none.txt").touch()
    Path("rows.txt").write_text("Foundations: C-J D-J H-J S-J\nKC KD KH KS QC QD QH\nQS\n")
    assert "ambiguous" in run(command.format("rows.txt"), 2)
    printed = run(command.format("rows.txt --layout rows"), code)
    assert "warning" not in printed
    assert ("play rows.txt --layout rows" in printed) == command.startswith("play")
    assert "--layout only with a board" in run(command.format("--deal 1 --layout rows"), 2)


def test_a_deal_with_one_cell_is_not_solved_with_four(run):
    Path("deal.txt").write_text(run("deal --deal 1 --cells 1"))
    assert "--cells 1" in run("solve deal.txt", 2)
    assert "unsolvable" in run("solve deal.txt --cells 1", 1)


@pytest.mark.parametrize("indent", ["as saved", None, 2])
def test_a_json_array_is_many_boards(run, indent):
    text = (Path(__file__).parents[1] / "data/inputs/other-games/boards-array.json").read_text()
    boards = json.loads(text)
    Path("all.json").write_text(text if indent == "as saved" else json.dumps(boards, indent=indent))
    printed = run("deal all.json --json --game seahaven-towers").splitlines()
    assert [json.loads(line)["columns"] for line in printed] == [it["columns"] for it in boards]
    Path("all.json").write_text(text[:-50])
    assert "line 3: this is no whole JSON object" in run("deal all.json --game seahaven-towers", 2)


@pytest.mark.parametrize("game", fc.GAMES)
@pytest.mark.parametrize("form", ["", "--rows", "--json"])
def test_what_deal_prints_reads_back(run, game, form):
    Path("deal.txt").write_text(run(f"deal --deal 617 --game {game} {form}"))
    assert run(f"deal deal.txt --game {game}") == str(fc.Game(deal=617, rules=game))


@pytest.mark.parametrize("level", [1, 2, 3, 5])
def test_the_solution_of_a_puzzle_wins(run, level):
    for puzzle in map(
        json.loads, run(f"puzzles --split test --level {level} --count 12").splitlines()
    ):
        Path("win.txt").write_text(puzzle["solution"])
        rules = " ".join(f"--{name} {size}" for name, size in puzzle["rules"].items())
        assert ": won after" in run(f"verify win.txt --seed {puzzle['seed']} {rules}")
