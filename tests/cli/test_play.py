"""`freecell play`, through a real pseudo-terminal."""

import os
import re
import shlex
import sys
from contextlib import contextmanager

import pexpect
import pytest

import freecell as fc

pytestmark = pytest.mark.linux

ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class Terminal:
    def __init__(self, child):
        self.child = child
        self._await_prompt()

    def _await_prompt(self):
        self.child.expect(r"\n(\x1b\[[0-9;?]*[a-zA-Z]|\r)*> ")
        self.raw = self.child.before
        self.screen = ESCAPES.sub("", self.raw)
        return self.screen

    def type(self, line):
        self.child.sendline(line)
        return self._await_prompt()

    def finish(self):
        rest = self.child.read()
        self.child.close()
        assert "Traceback" not in rest
        return self.child.exitstatus, rest


@contextmanager
def play(arguments, **variables):
    env = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    env |= {"TERM": "xterm-256color", "PYTHONIOENCODING": "utf-8", **variables}
    line = f"exec {shlex.quote(sys.executable)} -m freecell play {arguments}"
    # The limit only ends a hang.
    child = pexpect.spawn("sh", ["-c", line], env=env, encoding="utf-8", timeout=300)
    child.delaybeforesend = None
    try:
        yield Terminal(child)
    finally:
        child.close(force=True)


def test_moves_refusals_undo_restart_and_new():
    with play("--deal 1") as terminal:
        assert "J♦" in terminal.screen
        assert COLOUR.search(terminal.raw)
        assert "deal 1 | 0 moves | 5 cards can move at once" in terminal.screen
        assert "no move to undo" in terminal.type("undo")
        assert "1 move | 4 cards" in terminal.type("3a")
        assert "cell a already holds 2H" in terminal.type("1a")
        assert "neither a move nor a command" in terminal.type("xyzzy")
        assert "No card can go home" in terminal.type("collect")
        screen = terminal.type("6B 6c 11 6d")
        assert "3 moves" in screen
        assert "11 is blocked" in screen
        assert "6 moves" in terminal.type("c")
        assert "3 moves" in terminal.type("u")
        assert "can still be won" in terminal.type("winnable")
        assert "0 moves" in terminal.type("restart")
        assert "undo" in terminal.type("?")
        assert "deal must be" in terminal.type("new 0")
        screen = terminal.type("new 11982")
        assert "freecell play --deal 1\r" in screen
        assert "can no longer be won" in terminal.type("w")
        screen = terminal.type("hint")
        assert "can no longer be won" in screen
        assert "no moves left" not in screen

        seed = re.search(r"seed (\d+)", terminal.type("new"))[1]
        first_row = [column[0] for column in fc.Game(seed=int(seed)).columns]
        names = ("A23456789TJQK"[card // 4] + "♣♦♥♠"[card % 4] for card in first_row)
        assert "   ".join(names) in terminal.screen
        terminal.child.sendline("quit")
        code, rest = terminal.finish()
        assert code == 0
        assert f"freecell play --seed {seed}" in rest


def test_hints_lead_to_a_win_without_colour_or_unicode():
    arguments = "--seed 3 --cells 2 --ranks 8"
    with play(arguments, NO_COLOR="1", PYTHONIOENCODING="ascii") as terminal:
        for _ in range(100):
            assert terminal.raw.isascii()
            assert not COLOUR.search(terminal.raw)
            if "You won" in terminal.screen:
                break
            terminal.type(re.search(r"Try (\w+):", terminal.type("h"))[1])
        assert "You won" in terminal.screen
        assert "no moves left" not in terminal.screen
        terminal.child.sendeof()
        code, rest = terminal.finish()
        assert code == 0
        assert f"freecell play {arguments}" in rest


def test_no_moves_left_on_a_board_from_standard_input(tmp_path):
    board = tmp_path / "board.txt"
    board.write_text("AC 2C 3D\nAD 2D 3H\nAH 2H 2S 3C\n3S AS\n")
    with play(f"- --cells 0 --columns 4 --ranks 3 < {shlex.quote(str(board))}") as terminal:
        assert "no moves left" not in terminal.screen
        terminal.type("4h")
        assert "no moves left" in terminal.screen
        assert "no moves left" not in terminal.type("undo")


def test_the_solver_is_asked_under_the_autoplay_in_force():
    with play("--deal 1941 --autoplay all") as terminal:
        assert "no longer be won" in terminal.type("winnable")
        assert "no longer be won" in terminal.type("hint")


def test_autoplay_is_undone_with_its_move_and_a_small_budget_says_unknown():
    with play("--deal 1 --autoplay safe --max-nodes 1") as terminal:
        assert "unknown" in terminal.type("hint")
        assert "unknown" in terminal.type("winnable")
        assert "5 moves" in terminal.type("6a 6b")
        assert "1 move " in terminal.type("undo")
        terminal.child.sendintr()
        code, rest = terminal.finish()
        assert code == 130
        assert "freecell play --deal 1" in rest
