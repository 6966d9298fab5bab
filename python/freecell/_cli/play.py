"""`freecell play`."""

import contextlib
import importlib
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from freecell import GAMES, BudgetExhausted, Game, IllegalMove, ParseError, Rules, hint, solve
from freecell._cli import options, system
from freecell._cli.selection import Start, select
from freecell._render.cards import RANKS
from freecell._support.options import Autoplay
from freecell._support.printing import printable

_THINKING_SECONDS = 10
_HELP = """\
A move is its source, then its destination: a column's number, a cell's letter, or h for home.
  3a       column 3 to cell a         a5     cell a to column 5        3h   column 3 home
  35       a run from column 3 to 5   35v2   just 2 cards, if column 5 is empty
Several moves may share a line.
  u, undo      take back a move         h, hint      a move on the way to a win
  c, collect   send cards home          w, winnable  can this still be won?
  r, restart   this deal again          n, new [N]   a random deal, or deal number N
  b, board     show the board           q, quit      ?, help"""
_NO_ANSWER = "The solver ran out of time or positions: it is unknown whether this can be won."
_LOST = "This can no longer be won."


def play(
    board: Annotated[
        str | None, typer.Argument(metavar="BOARD", help="A board file, or - for standard input.")
    ] = None,
    seed: options.Seed = None,
    deal: options.Deal = None,
    *,
    layout: options.Layout = None,
    rules: options.Rules,
    autoplay: Annotated[
        Autoplay,
        typer.Option(help="What goes home by itself, at once and after each move."),
    ] = "off",
    max_nodes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most positions for a hint.")
    ] = None,
) -> None:
    """Play in the terminal. Without a deal, draw a random one."""
    chosen = select(rules, [board] if board else None, seed, deal, layout=layout)
    start = chosen.only() if chosen else Start.random(rules)
    _prepare_input(from_terminal=board == "-")
    table = Table(start, autoplay, max_nodes)
    table.show()
    if rules.build == "suit":
        print("Columns are built down by suit.")
    print("Type a move such as 3a, or ? for help.")
    try:
        while table.obey(input("> ")):
            pass
    except EOFError:
        print()
    finally:
        table.say_how_to_return()


def _prepare_input(from_terminal: bool) -> None:
    if from_terminal or sys.stdin is None:
        try:
            os.dup2(os.open("CONIN$" if system.IS_WINDOWS else "/dev/tty", os.O_RDONLY), 0)
        except OSError:
            raise ValueError("standard input is used up, and no terminal gives moves") from None
        sys.stdin = open(0, errors="replace", closefd=False)  # noqa: SIM115
    elif isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        # Loading it gives `input` line editing and history.
        with contextlib.suppress(ImportError):
            importlib.import_module("readline")


class Table:
    """A game, and the commands that a player gives."""

    def __init__(self, start: Start, autoplay: Autoplay, max_nodes: int | None) -> None:
        self.autoplay = autoplay
        self.budget = options.given(max_nodes=max_nodes, timeout=_THINKING_SECONDS)
        self._begin(start)

    def _begin(self, start: Start) -> None:
        self.start, self.game = start, Game(board=start.game, autoplay=self.autoplay)

    def obey(self, line: str) -> bool:
        """Carries out a line, and says whether to go on."""
        words = line.lower().replace(",", " ").split()
        commands: dict[str, Callable[[], None]] = {
            "undo": self.undo,
            "collect": self.collect,
            "hint": self.hint,
            "winnable": self.winnable,
            "restart": self.restart,
            "new": self.new,
            "board": self.show,
        }
        commands |= {name[0]: command for name, command in commands.items()}
        try:
            match words:
                case []:
                    pass
                case ["q" | "quit" | "exit"]:
                    return False
                case ["?" | "help"]:
                    print(_HELP)
                case ["n" | "new", number]:
                    self.new(number)
                case [word] if word in commands:
                    commands[word]()
                case _:
                    self.move(words)
        except KeyboardInterrupt:
            print("\nStopped.")
        except ValueError as error:
            print(f"No: {error}.")
        return True

    def show(self) -> None:
        from freecell._render.text import show

        game = self.game
        print()
        show(game)
        room = _room(game)
        print(f"{self.start} | {_count(game.moves, 'move')}" + ("" if game.won else f" | {room}"))
        if game.won:
            print(f"You won in {_count(game.moves, 'move')}! Type new or quit.")
        elif game.stuck:
            print("There are no moves left. Type undo, restart or new.")

    def move(self, words: list[str]) -> None:
        refusal, before = None, self.game.moves
        for word in words:
            if refusal := self._refusal(word):
                break
            self.game.play(word)
        if self.game.moves > before:
            self.show()
        if refusal:
            print(refusal)

    def _refusal(self, word: str) -> str | None:
        try:
            reason = self.game.why_not(word)
        except ParseError:
            return f"{word[:20]!r} is neither a move nor a command. Type ? for help."
        return reason and f"{word} is blocked: {reason}."

    def undo(self) -> None:
        try:
            self.game.undo()
        except IllegalMove:
            print("There is no move to undo.")
        else:
            self.show()

    def collect(self) -> None:
        if self.game.collect():
            self.show()
        else:
            print("No card can go home.")

    def hint(self) -> None:
        try:
            action = hint(self.game, **self.budget)
        except BudgetExhausted:
            print(_NO_ANSWER)
            return
        if action is None:
            print("The game is won." if self.game.won else _LOST)
        else:
            print(f"Try {self.game.write_move(action)}: {self.game.describe(action)}.")

    def winnable(self) -> None:
        answers = {"solved": "This can still be won.", "unsolvable": _LOST, "unknown": _NO_ANSWER}
        print(
            "The game is won." if self.game.won else answers[solve(self.game, **self.budget).status]
        )

    def restart(self) -> None:
        self._begin(self.start)
        self.show()

    def new(self, number: str | None = None) -> None:
        rules = self.game.rules
        if number is not None and not number.isdecimal():
            raise ValueError(f"{number[:20]!r} is not a deal's number")
        start = Start.numbered("deal", int(number), rules) if number else Start.random(rules)
        self.say_how_to_return()
        self._begin(start)
        self.show()

    def say_how_to_return(self) -> None:
        start = self.start
        words = (
            [str(start.value)] if start.kind == "board" else [f"--{start.kind}", str(start.value)]
        )
        words += ["--layout", start.layout] if start.layout else []
        words += _options_of(self.game.rules)
        if start.value != "-":
            print(f"To play that deal again: freecell play {printable(system.joined(words))}")


def _room(game: Game) -> str:
    """How many cards can move at once."""
    rules, to_empty = game.rules, game.capacity(to_empty=True)
    is_unlimited = rules.supermoves == "unlimited"
    room = f"{'any run' if is_unlimited else _count(game.capacity(), 'card')} can move at once"
    if rules.empty_column == "kings":
        return f"{room}; only rank {RANKS[rules.ranks - 1]} may start a column"
    return f"{room}, {to_empty} to an empty column" if to_empty and not is_unlimited else room


def _options_of(rules: Rules) -> list[str]:
    """The words that name these rules on a command line."""
    for name, named in GAMES.items():
        if rules == named != Rules():
            return ["--game", name]
    words, standard = [], Rules()._arguments()
    for name, value in rules._arguments().items():
        if value != standard.get(name):
            words += [f"--{name.replace('_', '-')}", str(value)]
    return words


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
