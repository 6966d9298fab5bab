"""The deals that a command line names."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from freecell import TEST_SEEDS, Game, ParseError, Rules
from freecell._core import decode
from freecell._support.printing import printable

_MOST_BYTES = 100_000_000
_JSON_OBJECT = re.compile(r'\{\s*"')
# An array's punctuation, comments and code fences.
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\]]+|[#`].*)*")
_MOST_LISTED = 10**7
_SPAN = re.compile(r"(0|[1-9][0-9_]{0,30})(?:-(0|[1-9][0-9_]{0,30}))?")

Kind = Literal["seed", "deal", "board"]
Layout = Literal["rows", "columns", "screen"]


@dataclass(frozen=True)
class Start:
    """One deal: its seed, its number or its file and perhaps line, and a game at its start."""

    kind: Kind
    value: int | str
    game: Game
    line: int | None = None
    layout: Layout | None = None

    def __str__(self) -> str:
        if self.kind == "board":
            return file_name(str(self.value), self.line)
        return f"{self.kind} {self.value}"

    @property
    def record(self) -> dict[str, Any]:
        return {self.kind: self.value} | ({"line": self.line} if self.line else {})

    @classmethod
    def numbered(cls, kind: Kind, number: int, rules: Rules) -> "Start":
        game = Game(seed=number, rules=rules) if kind == "seed" else Game(deal=number, rules=rules)
        return cls(kind, number, game)

    @classmethod
    def random(cls, rules: Rules) -> "Start":
        game = Game(rules=rules)
        assert game.seed is not None
        return cls("seed", game.seed, game)

    @classmethod
    def from_file(cls, path: str, rules: Rules, layout: Layout | None) -> Iterator["Start"]:
        """The board in a file, or one for each object of JSON Lines or a JSON array."""
        if path.lower().removeprefix("ms").isdecimal() and not Path(path).exists():
            raise ValueError(f"there is no file {path}; for the numbered deal, give --deal {path}")
        if Path(path).is_dir() and path != "-":
            raise ValueError(f"{path}: a folder is no board; a pattern of runs goes in quotes")
        data = read_file(path)
        for line, text in _json_objects(decode(data), path) or [(None, data)]:
            try:
                game = Game(board=text, rules=rules, layout=layout)
            except ValueError as error:
                # The parser counts lines from the start of the object, which would mislead.
                cause = error.args[0] if line and isinstance(error, ParseError) else error
                raise ValueError(f"{file_name(path, line)}: {cause}") from None
            yield cls("board", path, game, line, layout)


@dataclass(frozen=True)
class Selection:
    """Ranges of seeds or of numbers, or else boards."""

    kind: Kind
    rules: Rules
    spans: Sequence[range] = ()
    boards: Sequence[Start] = ()

    @property
    def count(self) -> int:
        return len(self.boards) + sum(span.stop - span.start for span in self.spans)

    def __iter__(self) -> Iterator[Start]:
        return map(self.start, chain[Start | int](self.boards, *self.spans))

    def start(self, item: Start | int) -> Start:
        """The deal for one of `boards`, or for a number in `spans`."""
        return Start.numbered(self.kind, item, self.rules) if isinstance(item, int) else item

    def only(self) -> Start:
        """The deal of a command that takes one."""
        if self.count > 1:
            raise ValueError(f"this command takes one board, but the file has {self.count:,}")
        return next(iter(self))

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments that name these deals to the library."""
        values: Sequence[int | Game]
        if self.boards:
            values = [start.game for start in self.boards]
        elif len(self.spans) == 1:
            values = self.spans[0]
        elif self.count <= _MOST_LISTED:
            values = list(chain.from_iterable(self.spans))
        else:
            raise ValueError(f"more than {_MOST_LISTED:,} deals must be given as one range")
        return {f"{self.kind}s": values, "rules": self.rules}


def select(
    rules: Rules,
    files: Sequence[str] | None,
    seed: int | None,
    deal: int | None,
    seeds: str | None = None,
    deals: str | None = None,
    layout: Layout | None = None,
) -> Selection | None:
    """The deals named by at most one of the arguments, all of them checked."""
    named = {
        "a board": files or None,
        "--seed": seed,
        "--deal": deal,
        "--seeds": seeds,
        "--deals": deals,
    }
    used = [name for name, value in named.items() if value is not None]
    if len(used) > 1:
        raise ValueError(f"give only one of {' and '.join(used)}")
    if layout and not files:
        raise ValueError("give --layout only with a board file")
    if not used:
        return None
    if files:
        if files.count("-") > 1:
            raise ValueError("standard input can be read only once")
        boards = [start for path in files for start in Start.from_file(path, rules, layout)]
        return Selection("board", rules, boards=boards)
    kind: Kind = "seed" if used[0].startswith("--seed") else "deal"
    value = named[used[0]]
    spans = [range(value, value + 1)] if isinstance(value, int) else spans_of(used[0], str(value))
    for span in spans:
        for end in (span.start, span.stop - 1):
            Start.numbered(kind, end, rules)
    return Selection(kind, rules, spans)


def required(selection: Selection | None) -> Selection:
    if selection is None:
        raise ValueError(
            "give --deal, --seed, --deals, --seeds or a board file (- for standard input)"
        )
    return selection


def spans_of(option: str, text: str) -> list[range]:
    if (option, text) == ("--seeds", "test"):
        return [TEST_SEEDS]
    spans = []
    numbers = re.sub(r"(?i)\bms(?=[0-9])", "", text) if option == "--deals" else text
    for part in numbers.split(","):
        # A leading zero is refused, so 1-32,000 is not taken for a range and a number.
        if not (match := _SPAN.fullmatch(part.strip())):
            raise ValueError(f"{option} takes numbers and ranges, as in 1,5,10-32000, not {text!r}")
        first, last = (int(end.replace("_", "")) for end in (match[1], match[2] or match[1]))
        if last < first:
            raise ValueError(f"{option}: the range {part} ends before it starts")
        spans.append(range(first, last + 1))
    return spans


def read_file(path: str) -> bytes:
    if path == "-" and not sys.stdin:
        return b""
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ValueError(f"{file_name(path)} is over the limit of 1 MB, or 100 MB for many boards")
    return data


def _json_objects(text: str, path: str) -> Sequence[tuple[int | None, str | bytes]]:
    """Each JSON object of a text that has several, with the line on which it starts."""
    text = re.sub(r"\r{1,2}\n|\r", "\n", text)
    first = _JSON_OBJECT.search(text)
    objects, line, counted = list[tuple[int, str]](), 1, 0
    start = first.start() if first else len(text)
    while start < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            end = json.JSONDecoder().raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            if not objects or (len(objects) == 1 and text[start] != "{"):
                return []  # The reader of one board says what is wrong.
            raise ValueError(f"{file_name(path, line)}: this is no whole JSON object") from None
        objects.append((line, text[start:end]))
        start = between.end() if (between := _BETWEEN_OBJECTS.match(text, end)) else end
    return objects if len(objects) > 1 else []


def file_name(path: str, line: int | None = None) -> str:
    name = "standard input" if path == "-" else printable(path)
    return f"{name}, line {line}" if line else name
