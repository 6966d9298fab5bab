"""The deals that a command line names."""

import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from freecell import TEST_SEEDS, Game, Rules
from freecell._cli.output import warn
from freecell._core import decode
from freecell._support.printing import printable

# The parsers refuse more than 1 MB, so an endless input is read only until that is plain.
_ENOUGH_BYTES = 2**20
_MOST_JSON_BYTES = 100_000_000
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
        """The board in a file, or one for each line of JSON Lines."""
        if path.lower().removeprefix("ms").isdecimal() and not Path(path).exists():
            raise ValueError(f"there is no file {path}; for the numbered deal, give --deal {path}")
        if Path(path).is_dir() and path != "-":
            raise ValueError(f"{path}: a folder is no board; a pattern of runs goes in quotes")
        data = read_file(path)
        if len(data) > _MOST_JSON_BYTES:
            raise ValueError(f"{file_name(path)}: JSON Lines are over the limit of 100 MB")
        texts: Sequence[tuple[int | None, str | bytes]] = _json_lines(data) or [(None, data)]
        for line, text in texts:
            try:
                with warnings.catch_warnings(record=True) as doubts:
                    warnings.simplefilter("always")
                    game = Game(board=text, rules=rules, layout=layout)
            except ValueError as error:
                # Within one line of the file, the parser's own line number would mislead.
                cause = str(error).removeprefix("line 1, ") if line else error
                raise ValueError(f"{file_name(path, line)}: {cause}") from None
            for doubt in doubts:
                warn(f"{file_name(path, line)}: {doubt.message}. It was read as:")
                print(game, file=sys.stderr)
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
        yield from self.boards
        for number in chain.from_iterable(self.spans):
            yield Start.numbered(self.kind, number, self.rules)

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
    """As much of a file as can be used. Only JSON Lines may be long."""
    if path == "-" and not sys.stdin:
        return b""
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        start = file.read(_ENOUGH_BYTES)
        is_cut = len(start) == _ENOUGH_BYTES and _json_lines(start)
        return start + file.read(_MOST_JSON_BYTES) if is_cut else start


def _json_lines(data: bytes) -> list[tuple[int, str]]:
    """The numbered lines of JSON Lines, without comments and code fences; of other text, none."""
    numbered = enumerate(re.split(r"\r{0,2}\n|\r", decode(data)), 1)
    lines = [(number, line) for number, line in numbered if line.strip()[:1] not in "#`"]
    start = "".join(line.strip() + "\n" for _, line in lines[:2])
    return lines if re.match(r'\{ *".*\}\n\{', start) else []


def file_name(path: str, line: int | None = None) -> str:
    name = "standard input" if path == "-" else printable(path)
    return f"{name}, line {line}" if line else name
