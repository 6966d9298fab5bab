"""Text whose blanks or top row may mislead is read rightly, or refused.

`FREECELL_DOUBT_GAMES` sets the solved deals of each game, and `pytest -s` prints the counts.
"""

import functools
import os
from collections import Counter

import pytest
from board_texts import aligned, as_csv, collapsed, each_line, header_of, rows_of, top_lines
from doc_blocks import ROOT
from slow_model import Board, name

import freecell as fc
from freecell._render.text import table

pytestmark = pytest.mark.filterwarnings("error")

GAMES = int(os.environ.get("FREECELL_DOUBT_GAMES", "2"))
INPUTS = ROOT / "tests/data/inputs"


@functools.cache
def positions(rules, count=GAMES):
    """Every position of some wins, up to the last card."""
    games = []
    for seed in range(count):
        game = fc.Game(seed=seed, rules=rules)
        for action in fc.solve(game, max_nodes=20_000).actions:
            games.append(game.copy())
            game.play(action)
    assert games
    return games


def labelled(board, rows, width="<3"):
    return top_lines(board) + aligned(rows, width)


def headed(board, width, gap=""):
    return labelled(board, [header_of(board), *rows_of(board, gap)], width)


def bare_columns(board):
    return aligned([map(name, column) for column in board.columns], "<3")


def screen(board, gap, homes_first=False):
    tops = [4 * (n - 1) + suit if n else None for suit, n in enumerate(board.foundations)]
    top = [*tops, *board.cells] if homes_first else [*board.cells, *tops]
    return [[gap if card is None else name(card) for card in top], *rows_of(board, gap)]


def unindented(text):
    return "".join(line.lstrip() + "\n" for line in text.splitlines())


def widened(text):
    return text.replace("T", "10")


DAMAGED = {
    "lost indents": [
        lambda b: unindented(labelled(b, rows_of(b, ""))),
        lambda b: unindented(headed(b, ">4")),
        lambda b: top_lines(b) + unindented(as_csv(rows_of(b, ""), delimiter="\t")),
        lambda b: unindented(aligned(screen(b, ""), "<3")),
        lambda b: aligned(screen(b, ""), "<4").strip(),
    ],
    "a blank line": [
        lambda b: top_lines(b) + "\n" + bare_columns(b).rstrip(),
    ],
    "foundations first": [
        lambda b: aligned(screen(b, "", True), "<3"),
        lambda b: aligned(screen(b, "", True), "<3").replace("\n", "\n\n", 1),
        lambda b: aligned(screen(b, "-", True), "<3"),
        lambda b: as_csv(screen(b, "", True)),
    ],
    "widened tens": [
        *(lambda b, w=width: widened(headed(b, w)) for width in ["<3", ">4", "<5"]),
        lambda b: widened(labelled(b, rows_of(b, ""), "<4")),
        lambda b: widened(aligned(screen(b, ""), "<4")),
    ],
}


def shape(game):
    return list(map(len, game.columns)), [cell is None for cell in game.cells]


def outcome(text, game, layout=None):
    try:
        read = fc.Game(board=text, rules=game.rules, layout=layout)
    except (fc.InvalidBoard, fc.ParseError):
        return "refused"
    if str(read) == str(game):
        return "right"
    # Nothing can tell a text without labels from the deal that it shows just as well.
    is_deal = shape(read) == shape(fc.Game(seed=0, rules=game.rules))
    return "as a fresh deal" if is_deal and "Freecells" not in text else "misread"


@pytest.mark.parametrize("damage", DAMAGED)
def test_no_damaged_text_is_read_as_another_board(damage):
    counts = Counter()
    for game in (game for rules in fc.GAMES for game in positions(rules)):
        board = Board.of(game)
        for write in DAMAGED[damage]:
            result = outcome(write(board), game)
            assert result != "misread", f"{game.rules}\n{write(board)}\n{game}"
            counts[result] += 1
    print(damage, counts.total(), dict(counts))
    assert counts["refused"] > 10 * counts["as a fresh deal"]


def test_a_first_move_that_leaves_the_shape_of_a_deal_is_not_taken_for_one():
    games = (fc.Game(seed=seed) for seed in range(200))
    game = next(game for game in games if not game.why_not("15"))
    game.play("15")
    with pytest.raises(fc.InvalidBoard, match="line 9 may have lost its indent"):
        fc.Game(board=unindented(labelled(Board.of(game), rows_of(Board.of(game), ""))))


def test_gaps_in_the_last_row_are_not_closed_when_tens_put_the_rows_out_of_line():
    rows = """\
7H  9D  AD  7D  AC  5C  4C  3C
QC  AS  10C  3H  KD  KH  6H  2C
8H  2H  9H  9S  AH  6S  JH  4S
4D  JC  2S  QS  10H  10S  QH  4H
5S  6D  3S  6C  8C  8S  7C  JS
8D  QD  5D  5H  KS  3D  2D  10D
7S      KC  JD              9C
"""
    for layout in [None, "rows"]:
        with pytest.raises(fc.InvalidBoard, match='"-"'):
            fc.Game(board=rows, layout=layout)


def as_pysol_exports(board):
    """A label for the foundations only if they have a card, and then a line for each column."""
    tops = zip("CDHS", board.foundations, strict=True)
    homes = "".join(f" {suit}-{'A23456789TJQK'[count - 1]}" for suit, count in tops if count)
    cells = "".join(" -" if card is None else f" {name(card)}" for card in board.cells)
    return f"Founds:{homes}\n" * bool(homes) + f"FC:{cells}\n" + bare_columns(board)


@pytest.mark.parametrize("rules", fc.GAMES)
def test_what_pysol_exports_is_never_misread_and_always_read_as_columns(rules):
    counts = Counter()
    for game in positions(rules):
        text = as_pysol_exports(Board.of(game))
        counts[outcome(text, game)] += 1
        assert outcome(text, game, "columns") == "right", text
    print(rules, counts.total(), dict(counts))
    assert counts["right"] + counts["refused"] == counts.total()


def test_four_in_five_of_pysols_exports_need_no_option():
    games = positions("freecell", 150)[::5]
    results = Counter(outcome(as_pysol_exports(Board.of(game)), game) for game in games)
    assert results["right"] >= 0.8 * len(games)


@pytest.mark.parametrize(
    ("sample", "layout", "doubt"),
    [
        ("rows-lost-indents", "rows", 'line 9 may have lost its indent.*gap with "-"'),
        ("rows-tens-widened", "rows", 'line 7 is out of line.*10.*gap with "-"'),
        ("columns-after-blank-line", "columns", 'a blank line.*write ":"'),
        ("screen-foundations-left", "screen", 'line 1 .*top row.*either order.*"Foundations:"'),
    ],
)
def test_the_error_names_the_doubt_and_both_ways_out(sample, layout, doubt):
    text = (INPUTS / f"spacing/{sample}.txt").read_bytes()
    with pytest.raises(fc.InvalidBoard, match=f"{doubt}.*layout="):
        fc.Game(board=text)
    right = (INPUTS / f"spacing/{sample}.right.txt").read_text()
    assert str(fc.Game(board=right)) == right != str(fc.Game(board=text, layout=layout))


@pytest.mark.parametrize("rules", fc.GAMES)
def test_our_own_text_and_text_that_follows_the_advice_are_read(rules):
    for game in positions(rules):
        board = Board.of(game)
        for text, layouts in [
            (str(game), [None, "columns"]),
            (table(game), [None, "rows", "screen"]),
            (collapsed(widened(headed(board, "<4", "-"))), [None, "rows"]),
            (unindented(labelled(board, rows_of(board, "-"))), ["rows"]),
            (top_lines(board) + "\n" + each_line(bare_columns(board), ": {1}"), ["columns"]),
        ]:
            for layout in layouts:
                assert outcome(text, game, layout) == "right", f"{layout}\n{text}"


@pytest.mark.parametrize(
    ("layout", "write"),
    [
        ("columns", lambda b: top_lines(b) + bare_columns(b)),
        ("rows", lambda b: labelled(b, rows_of(b, ""))),
        ("rows", lambda b: top_lines(b) + as_csv(rows_of(b, ""))),
        ("screen", lambda b: aligned(screen(b, ""), "<3")),
    ],
)
def test_a_layout_settles_what_is_otherwise_refused(layout, write):
    refused = 0
    for game in (game for rules in fc.GAMES for game in positions(rules)):
        # Without a header, rows take their measure from the first two columns.
        if layout == "columns" or all(game.columns[:2]):
            text = write(Board.of(game))
            refused += outcome(text, game, None) == "refused"
            assert outcome(text, game, layout) == "right", text
    assert refused > 0


def test_a_layout_is_obeyed():
    rules = fc.Rules(columns=4, ranks=4)
    game = fc.Game(seed=1, rules=rules)
    text = bare_columns(Board.of(game))
    assert fc.Game(board=text, rules=rules, layout="columns").columns == game.columns
    across = tuple(zip(*game.columns, strict=True))
    assert fc.Game(board=text, rules=rules, layout="rows").columns == across


def test_rows_that_show_no_gap_are_set_from_the_left():
    text = (INPUTS / "never-misread/rows-with-gaps-only-at-right.txt").read_text()
    game = fc.Game(board=text, layout="rows")
    assert list(map(len, game.columns)) == [12] * 4 + [1] * 4


def test_a_layout_needs_a_known_name_and_text():
    with pytest.raises(ValueError, match="'rows', 'columns', 'screen', not 'grid'"):
        fc.Game(board=str(fc.Game(deal=1)), layout="grid")
    for start in [{}, {"deal": 1}, {"board": fc.Game(deal=1)}]:
        with pytest.raises(ValueError, match="only with a board that is text"):
            fc.Game(**start, layout="rows")


@pytest.mark.parametrize(
    "read",
    [
        lambda text: fc.Positions(boards=[text]),
        lambda text: fc.solve_many(boards=[text], max_nodes=1),
        lambda text: fc.FreeCellEnv().reset(options={"board": text}),
    ],
    ids=["Positions", "solve_many", "reset"],
)
def test_all_that_takes_a_board_as_text_refuses_a_doubt(read):
    with pytest.raises(fc.InvalidBoard, match="indent"):
        read((INPUTS / "spacing/rows-lost-indents.txt").read_text())
