"""Positions from real play, in every layout, come back as themselves or are refused.

`FREECELL_LAYOUT_GAMES` sets the games under each `Rules`, and `pytest -s` prints the counts.
"""

import os
import random
import re
from collections import Counter
from itertools import product

import pytest
from board_texts import (
    aligned,
    as_csv,
    collapsed,
    each_line,
    header_of,
    rows_of,
    top_lines,
    with_tens,
)
from slow_model import Board, name

import freecell as fc

GAMES = int(os.environ.get("FREECELL_LAYOUT_GAMES", "3"))
SIZES = [
    (4, 8, 13),
    (2, 8, 13),
    (8, 10, 13),
    (6, 6, 13),
    (3, 5, 6),
    (4, 4, 4),
    (1, 4, 3),
    (0, 8, 4),
]
RULES = [
    *(fc.Rules(*sizes) for sizes in SIZES),
    *(fc.GAMES[game] for game in ("bakers-game", "forecell", "eight-off", "seahaven-towers")),
    fc.Rules(3, 5, 6, build="suit", supermoves="unlimited", filled_cells=3),
    fc.Rules(6, 8, 3, empty_column="kings", supermoves="off", filled_cells=5),
]


def played(rules):
    """Of each game: the deal, an early position and any other, in a win or in random play."""
    rng = random.Random(repr(rules))
    for seed in range(GAMES):
        game = fc.Game(seed=seed, rules=rules)
        win = fc.solve(game, max_nodes=2000).actions.tolist() if seed % 3 else []
        boards = [Board.of(game)]
        for step in range(len(win) or 30):
            if legal := game.legal_actions().tolist():
                game.play(win[step] if win else rng.choice(legal))
                boards.append(Board.of(game))
        yield from dict.fromkeys([boards[0], rng.choice(boards[:8]), rng.choice(boards)])


def top_row(board, gap):
    homes = [4 * (n - 1) + suit if n else None for suit, n in enumerate(board.foundations)]
    return [gap if card is None else name(card) for card in (*board.cells, *homes)]


def joined(rows):
    return "".join(" ".join(row) + "\n" for row in rows)


# Each has the mark of a gap, and the way to write rows of cards and such marks.
GRIDS = {
    "tight": ("", lambda rows: aligned(rows, "<3")),
    "left": ("", lambda rows: aligned(with_tens(rows), "<4")),
    "right": ("", lambda rows: aligned(with_tens(rows), ">4")),
    "pushed by tens": ("  ", lambda rows: joined([f"{w:2}" for w in r] for r in with_tens(rows))),
    "dashes": ("-", joined),
    "CSV": ("", as_csv),
    "collapsed": ("", lambda rows: collapsed(joined(rows))),
}
BLANK_LINES = [
    lambda text: text,
    lambda text: "\n" + text,
    lambda text: text + "\n",
    lambda text: "\n" + text + "\n\n",
    lambda text: text.replace("\n", "\n\n"),
    lambda text: re.sub(r"(?m)^(F.*\n)(?!F)", r"\1\n", text),
]


def layouts(board):
    """Each layout's name and text, with both labels, with those that are needed, or with none."""
    foundations, cells = top_lines(board).splitlines(keepends=True)
    needed = foundations * (board.cards_home > 0) + cells * (board.free_cells < len(board.cells))
    columns = [list(map(name, column)) for column in board.columns]
    header = [header_of(board)]
    for labels in dict.fromkeys([foundations + cells, needed]):
        yield "columns", labels + joined(columns)
        yield "columns", labels + as_csv(columns)
        for head, start in product(["", joined(header)], [":", "Column {0}:"]):
            yield "marked columns", labels + head + each_line(joined(columns), start + " {1}")
        yield "numbered columns", labels + each_line(joined(columns), "{0}. {1}")
        for style, (gap, write) in GRIDS.items():
            rows = rows_of(board, gap)
            yield f"{style} rows", labels + write(rows)
            yield f"{style} rows under a header", labels + write(header + rows)
            yield f"{style} rows after colons", labels + each_line(write(rows), ": {1}")
    for style, (gap, write) in GRIDS.items():
        top, rows = [top_row(board, gap)], rows_of(board, gap)
        yield f"{style} screen", write(top + rows)
        yield f"{style} screen", write(top + rows).replace("\n", "\n\n", 1)
        yield f"{style} screen with a header", write(top + header + rows)


def squeezed(text):
    return [line.rstrip(" ,-") for line in text.splitlines() if line.strip(" ,-")]


def is_fresh(board, rules):
    dealt = Board.dealt(range(4 * rules.ranks - rules.filled_cells), columns=rules.columns)
    return list(map(len, board.columns)) == list(map(len, dealt.columns))


def excuse(text, board, other, rules):
    """The cases in which a text must give another board, as it is that board's text too."""
    if squeezed(collapsed(text.replace(",", " ").replace("10", "T"))) == squeezed(other.text()):
        return "as str(game)"
    if is_fresh(other, rules) and is_fresh(board, rules):
        return "a tie of fresh deals"
    twins = (squeezed(twin) for _, twin in layouts(other))
    if is_fresh(other, rules) and squeezed(text) in twins:
        return "as a fresh deal"
    return None


def outcome(text, board, rules):
    try:
        read = Board.of(fc.Game(board=text, rules=rules))
    except (fc.InvalidBoard, fc.ParseError):
        return "refused"
    return "read back" if read == board else excuse(text, board, read, rules) or "misread"


@pytest.mark.parametrize("rules", RULES, ids=repr)
def test_played_positions_come_back_as_themselves_or_are_refused(rules):
    counts = Counter()
    for board in played(rules):
        assert outcome(board.text(), board, rules) == "read back"
        for (layout, text), space in product(layouts(board), BLANK_LINES):
            result = outcome(space(text), board, rules)
            assert result != "misread", f"{layout}:\n{space(text)}"
            if layout in ("left rows under a header", "left screen with a header"):
                told = fc.Game(board=space(text), rules=rules, layout=layout.split()[1])
                assert Board.of(told) == board, f"{layout}:\n{space(text)}"
            counts[result] += 1
    print(rules, dict(counts))
    assert counts["read back"] > counts["refused"] > 0


@pytest.mark.parametrize("game", fc.GAMES)
def test_the_bare_rows_of_a_fresh_deal_are_read_in_each_game(game):
    board = Board.of(fc.Game(deal=617, rules=game))
    text = collapsed(top_lines(board) + joined(rows_of(board, "")))
    assert outcome(text, board, game) == "read back"
