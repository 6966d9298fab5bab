"""The command when a write fails, and under imitations of what Windows does differently."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import freecell as fc
from freecell import _cli
from freecell._cli import system

EVALUATE = ["evaluate", "tips", "--seeds", "0-3", "--max-nodes", "9"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def failing(number, *name):
    def fail(*_, **__):
        raise OSError(number, os.strerror(number), *name)

    return fail


@pytest.mark.parametrize("command", [EVALUATE, ["compare", "heineman", *EVALUATE[1:]]])
@pytest.mark.parametrize(
    ("owner", "call", "number"), [(os, "fsync", errno.ENOSPC), (Path, "mkdir", errno.EACCES)]
)
def test_a_failed_write_under_out_is_a_failure(command, owner, call, number, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        patch.setattr(owner, call, failing(number, "run"))
        assert _cli.main([*command, "--out", "run"]) == 4
    assert os.strerror(number) in capsys.readouterr().err
    assert _cli.main([*command, "--out", "run"]) == 0


def test_a_folder_is_no_name_for_a_plot(capsys):
    os.mkdir("taken.svg")
    assert _cli.main([*EVALUATE, "--plot", "taken.svg"]) == 2
    assert "taken.svg" in capsys.readouterr().err


def test_a_gif_that_cannot_be_written_is_a_failure(capsys, monkeypatch):
    def fsync(_):
        raise OSError(errno.ENOSPC, "No space left")

    solve = ["solve", "--seed", "0", "--ranks", "1", "--gif"]
    os.mkdir("taken.gif")
    assert _cli.main([*solve, "taken.gif"]) == 2
    assert "taken.gif" in capsys.readouterr().err
    monkeypatch.setattr(os, "fsync", fsync)
    assert _cli.main([*solve, "new.gif"]) == 4
    assert "No space left" in capsys.readouterr().err


@pytest.mark.parametrize(("is_windows", "code"), [(True, 141), (False, 4)])
def test_windows_calls_a_closed_pipe_an_invalid_argument(is_windows, code, monkeypatch, capsys):
    closed = io.StringIO()
    closed.write = failing(errno.EINVAL)
    with monkeypatch.context() as patch:
        patch.setattr(system, "IS_WINDOWS", is_windows)
        patch.setattr(sys, "stdout", closed)
        assert _cli.main(["solve", "--deal", "1"]) == code
    assert (capsys.readouterr().err == "") == is_windows


def test_wildcards_are_expanded_on_windows_only(monkeypatch, capsys):
    def solved(is_windows, *words):
        monkeypatch.setattr(system, "IS_WINDOWS", is_windows)
        monkeypatch.setattr(sys, "argv", ["freecell", "solve", *words])
        code, lines = _cli.main(), capsys.readouterr().out.splitlines()
        return code or [line[2:].partition(":")[0] for line in lines if ": solved" in line]

    for name in ("b2.txt", "b1.txt", "b[1].txt", "c.text"):
        Path(name).write_text(str(fc.Game(deal=1)))
    assert solved(True, "c.text", "b?.txt") == ["c.text", "b1.txt", "b2.txt"]
    assert solved(True, "b[1].*") == solved(True, "b[1].txt") == ["b[1].txt"]
    assert solved(True, "*.none") == solved(False, "*.txt") == 2


OLD_CONSOLE = """
import sys, types, rich.console, freecell
from freecell._render.text import show

class Term:
    def __init__(self, file):
        self.write_text = file.write

    def write_styled(self, text, style):
        self.write_text(f"<{text}>")

calls = types.SimpleNamespace(LegacyWindowsTerm=Term, WindowsCoordinates=tuple)
sys.modules["rich._win32_console"] = calls
rich.console.WINDOWS = True
rich.console.Console.is_terminal = True
show(freecell.Game(deal=1))
"""


def test_an_old_windows_console_is_coloured_without_escape_codes():
    command = [sys.executable, "-X", "utf8", "-c", OLD_CONSOLE]
    shown = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    assert "\x1b" not in shown
    assert "< J♦ > < 2♦ >" in shown


@pytest.fixture
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    os.mkdir("home")
    Path("home/board.txt").write_text(str(fc.Game(deal=1)))
    Path("home/moves.txt").write_text(
        fc.write_solution(fc.Game(deal=1), fc.solve(fc.Game(deal=1)).actions)
    )
    Path("home/weights.json").write_text('{"blockers": 1}')
    Path("home/at_home.py").write_text("weights = {'blockers': 1}")
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    return tmp_path / "home"


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("deal ~/board.txt --picture ~/a.png", ["a.png"]),
        ("solve --seed 0 --ranks 1 --gif=~/a.gif", ["a.gif"]),
        ("verify ~/board.txt ~/moves.txt", []),
        ("play ~/board.txt", []),
        ("evaluate ~/weights.json ~/board.txt --out ~/run --plot ~/a.svg", ["run", "a.svg"]),
        ("compare ~/weights.json ~/at_home.py:weights --seed 0 --out=~", ["first", "second"]),
    ],
)
def test_a_tilde_is_the_home_folder_in_every_path(line, written, home):
    assert _cli.main(line.split()) == 0
    assert all((home / name).exists() for name in written)
    assert os.listdir() == ["home"]


@pytest.mark.parametrize(
    ("is_windows", "name", "typed"),
    [
        (False, "my board.txt", "'my board.txt'"),
        (True, "my board.txt", '"my board.txt"'),
        (True, "a&b's.txt", '"a&b\'s.txt"'),
        (True, "bräde-1.txt", "bräde-1.txt"),
    ],
)
def test_play_quotes_its_command_for_the_system(is_windows, name, typed, monkeypatch, capsys):
    Path(name).write_text(str(fc.Game(deal=1, rules=fc.Rules(cells=3))))
    monkeypatch.setattr(system, "IS_WINDOWS", is_windows)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    assert _cli.main(["play", name, "--cells", "3"]) == 0
    assert capsys.readouterr().out.endswith(f"freecell play {typed} --cells 3\n")


def test_a_path_of_windows_needs_no_quotes(monkeypatch):
    monkeypatch.setattr(system, "IS_WINDOWS", True)
    assert system.joined([r"C:\boards\1.txt"]) == r"C:\boards\1.txt"


def test_the_vector_code_is_named_and_an_unknown_one_gets_one_line():
    def run(cpu, *words):
        environment = os.environ | {"FREECELL_CPU": cpu}
        done = subprocess.run(
            [sys.executable, *words], env=environment, capture_output=True, text=True
        )
        return done.returncode, (done.stdout + done.stderr).splitlines()

    assert run("portable", "-m", "freecell", "--cpu") == (0, ["portable"])
    # As the installed command starts.
    os.mkdir("bin")
    Path("bin/freecell").write_text("from freecell._cli import main")
    for command in (["-m", "freecell", "solve", "--deal", "1"], ["bin/freecell", "--cpu"]):
        code, (line,) = run("sse9", *command)
        assert (code, line.startswith("freecell: "), "sse9" in line) == (2, True, True)
    code, lines = run("sse9", "-c", "import freecell", "freecell")
    assert (code, lines[-1].startswith("ValueError")) == (1, True)
