"""Boards as people write them: each form gives the same position, or an error that says why not."""

import json
import random
import re

import pytest
from board_texts import (
    aligned,
    as_csv,
    collapsed,
    each_line,
    header_of,
    markdown,
    rows_of,
    top_lines,
    with_tens,
)
from doc_blocks import ROOT
from sampled_games import EVERY_RULES, sampled_games
from slow_model import CELL, Board, card_named, name, numbered_deck

import freecell as fc
from freecell._render.text import table

SAMPLES = ROOT / "tests/data/boards"
PUBLISHED = ROOT / "tests/data/inputs"
FRESH = (SAMPLES / "fresh" / "clean.txt").read_text()
ROWS = (SAMPLES / "fresh" / "rows.txt").read_text()
MIDGAME = (SAMPLES / "midgame" / "clean.txt").read_text()
SYMBOLS = str.maketrans("CDHS", "♣♦♥♠")


def read(text, rules=None, layout=None):
    return Board.of(fc.Game(board=text, rules=rules, layout=layout))


def each_card(text, spell):
    return "".join(" ".join(map(spell, line.split())) + "\n" for line in text.splitlines())


def samples(pattern):
    paths = sorted([*SAMPLES.glob(pattern), *PUBLISHED.glob(pattern)])
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


@samples("fresh/*")
def test_fresh_samples_are_deal_617(path):
    assert read(path.read_bytes()) == Board.dealt(numbered_deck(617))


@samples("midgame/*")
def test_midgame_samples_are_the_clean_one(path):
    assert read(path.read_bytes()).text() == path.with_name("clean.txt").read_text()


@samples("never-misread/colon-rows*")
@pytest.mark.parametrize("ending", ["", ":\n"])
def test_rows_after_colons_are_rows_if_no_game_has_such_columns(path, ending):
    assert read(path.read_text() + ending) == read(FRESH)


def test_a_screen_with_one_card_in_its_top_row():
    text = (PUBLISHED / "never-misread/screen-top-row-one-cell.txt").read_text()
    with pytest.raises(fc.InvalidBoard, match="line 1 could be a top row"):
        read(text)
    assert read(text, layout="screen") == read(FRESH).after(52 * CELL + card_named("JD"))


def test_the_advice_for_rows_without_gaps_leads_to_their_board():
    text = (PUBLISHED / "never-misread/rows-with-gaps-only-at-right.txt").read_text()
    with pytest.raises(fc.InvalidBoard, match='above the rows and "-" in each gap'):
        read(text)
    rows = [(line.split() + ["-"] * 8)[:8] for line in text.splitlines()]
    board = read(aligned([range(1, 9), *rows], "<3"))
    assert list(map(len, board.columns)) == [12] * 4 + [1] * 4


REFUSED = {
    "card-missing-QH.txt": (fc.InvalidBoard, "missing.*QH$"),
    "card-twice-AD.txt": (fc.InvalidBoard, "AD appears twice.*lines 2 and 7"),
    "empty.txt": (fc.ParseError, "empty"),
    "five-cards-in-four-cells.txt": (
        fc.InvalidBoard,
        "have 4 cells, but the board marks 5.*--cells 5",
    ),
    "flat-list-is-ambiguous.txt": (fc.InvalidBoard, "flat list.*ambiguous.*line per column"),
    "not-a-card-line-3.txt": (fc.ParseError, 'line 3, column 4: "7X" is not a card'),
    "only-seven-columns.txt": (fc.InvalidBoard, 'only 7 of 8 columns.*write ":"'),
}


@samples("refused/*")
def test_refused_samples_name_their_fault(path):
    error, message = REFUSED[path.name]
    with pytest.raises(error, match=message):
        read(path.read_bytes())


ENCODINGS = ["utf-8-sig", "utf-16", "cp1252"]
SAVED = {
    **{code: lambda text, code=code: f"Donne réussie\n{text}".encode(code) for code in ENCODINGS},
    "utf-16-be with mark": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    **{
        repr(end): lambda text, end=end: text.replace("\n", end)
        for end in ["\r", "\r\r\n", "\u2028"]
    },
    "no final newline": str.rstrip,
    "DOS end of file": lambda text: text + "\x1a",
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "zero-width spaces": lambda text: text.replace("H", "\u200bH\u200e"),
    "en dashes": lambda text: text.replace("-", "–"),
    "full width": lambda text: text.translate({code: code + 0xFEE0 for code in range(33, 127)}),
    "colour codes": lambda text: text.replace("KH", "\x1b[1;31mKH\x1b[0m"),
    "HTML": lambda text: "<pre>" + text.replace(" KH", '&nbsp;<span class="red">K&hearts;</span>'),
    "Markdown": lambda text: "```text\n" + text.replace("KH", "**KH**") + "```\n",
    "quoted mail": lambda text: each_line(text, "> {1}"),
    "indented": lambda text: "\n" + each_line(text, "    {1}") + "    ",
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "comments": lambda text: "# from a friend\n" + each_line(text, "{1} # line {0}"),
    "titles": lambda text: (
        "FreeCell Pro #617\nFreeCell: game 617\nSaved as a draft\n617\n=====\n" + text
    ),
    "footer": lambda text: text + "\nPosted on 3 May\n",
    "semicolons": lambda text: "sep=;\n" + text.replace(" ", ";") + ";;;;\n",
    "tabs": lambda text: text.replace(" ", "\t"),
    "quoted fields": lambda text: each_line(text.replace(" ", '", "'), '"{1}",'),
    "lower case": str.lower,
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("text", [FRESH, ROWS, MIDGAME], ids=["columns", "rows", "midgame"])
def test_ways_to_save_a_file(text, save):
    assert read(save(text)) == read(text)


SPELLED = {
    "ones and tens": lambda text: text.replace("A", "1").replace("T", "10"),
    "suit first": lambda text: each_card(text, lambda card: card[::-1].replace("T", "10")),
    "emoji suits": lambda text: each_card(text, lambda card: card.translate(SYMBOLS) + "\ufe0f"),
    "white suits": lambda text: text.translate(str.maketrans("CDHS", "♧♢♡♤")),
    "space before the suit": lambda text: each_card(text, lambda c: " ".join(c.translate(SYMBOLS))),
    "no separators": lambda text: text.replace(" ", ""),
    "numbered lines": lambda text: each_line(text, "{0}. {1}"),
    "bullets": lambda text: each_line(text, "• {1}"),
    "JSON": lambda text: "[\n" + each_line(text.replace(" ", '", "'), '  ["{1}"],') + "]\n",
    "spreadsheet text": lambda text: each_card(text, '="{}"'.format).replace(" ", ","),
}


@pytest.mark.parametrize("spell", SPELLED.values(), ids=SPELLED)
@pytest.mark.parametrize("text", [FRESH, ROWS], ids=["columns", "rows"])
def test_ways_to_write_cards_and_lines(text, spell):
    assert read(spell(text)) == read(FRESH)


@pytest.mark.parametrize(
    "cells",
    [
        "Freecell: * * 6S 7H",
        "FC: - - 6S 7H",
        "Free cells: _ _ 6S 7H",
        "**Freecells:** - - 6S 7H",
        "Freecells:          6S  7H",
        "Freecells:,,,6S,7H,,,",
        "Freecells\t\t\t6S\t7H",
        "Freecells: [] [] [6S] [7H]",
    ],
)
def test_cells_keep_their_letters(cells):
    assert read(MIDGAME.replace("Freecells: - - 6S 7H", cells)).text() == MIDGAME


def test_cells_without_gaps_fill_from_the_first():
    assert read(MIDGAME.replace("- - 6S 7H", "6S 7H")).cells[2:] == (None, None)


def test_a_card_in_words_is_in_the_first_cell_whatever_its_length():
    for card in range(52):
        rank, suit = name(card)[0], ["Clubs", "Diamonds", "Hearts", "Spades"][card % 4]
        text = f"Freecells: {rank} of {suit}\n" + each_line(
            FRESH.replace(name(card), ""), "C{0}: {1}"
        )
        assert read(text).cells == (card, None, None, None)


@pytest.mark.parametrize(
    "line", ["Foundation: 2C AH 2S", "Found: ♣-2 ♥-1 ♠-2", "decks: s2 ha c2 d0", "Deck: 2S AH - 2C"]
)
def test_foundations_in_any_order_and_place(line):
    assert read(MIDGAME.split("\n", 1)[1] + line).text() == MIDGAME


def test_numbers_from_zero_need_no_ace_in_sight():
    def from_zero(card):
        return f"{card[0][1]}{card_named(card[0]) // 4}"

    text = (PUBLISHED / "midgame/clean.txt").read_text()
    assert read(re.sub(r"\b[2-9TJQK][CDHS]\b", from_zero, text)).text() == text


RECORD = json.loads((PUBLISHED / "midgame/board.json").read_text())


def as_json(**changes):
    return json.dumps(RECORD | changes)


@pytest.mark.parametrize(
    "text",
    [
        *(as_json().replace("cascades", key) for key in ["columns", "tableau", "tableau piles"]),
        *(as_json().replace("free_cells", key) for key in ["cells", "freecells"]),
        as_json(foundations=[4.0, 2, 1, 2]),
        as_json(foundations=["2S", "AH", "D-2", "4♣"]),
        as_json(foundations={"clubs": "4", "diamonds": ["AD", "2D"], "♥": "A", "S": "2S"}),
        as_json(
            free_cells=[["4H"], "5H", "KS", "7S"],
            rules={"cells": "4", "ranks": 13.0, "build": "Alternate"},
            note="{}",
        ),
        f"A board:\n```json\n{as_json()}\n```".encode("utf-16"),
    ],
    ids=lambda text: "",
)
def test_forms_of_json(text):
    assert read(text).text() == (PUBLISHED / "midgame/clean.txt").read_text()


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("build", "suit", '--build suit, or Rules(build="suit")'),
        ("empty_column", "kings", '--empty-column kings, or Rules(empty_column="kings")'),
        ("supermoves", "off", '--supermoves off, or Rules(supermoves="off")'),
        ("supermoves", "unlimited", '--supermoves unlimited, or Rules(supermoves="unlimited")'),
        ("filled_cells", 2, "--filled-cells 2, or Rules(filled_cells=2)"),
    ],
)
def test_a_switch_that_json_names_must_be_the_one_given(name, value, advice):
    text, rules = as_json(rules={name: value}), fc.Rules(**{name: value})
    usual = as_json(rules={name: getattr(fc.Rules(), name)})
    silent = as_json(rules={name: None})
    assert fc.Game(board=text, rules=rules) == fc.Game(board=silent, rules=rules)
    assert str(fc.Game(board=usual)) == str(fc.Game(board=text, rules=rules))
    with pytest.raises(fc.InvalidBoard, match=re.escape(advice)):
        fc.Game(board=text)
    with pytest.raises(fc.InvalidBoard, match=name):
        fc.Game(board=usual, rules=rules)


def test_lines_of_cards_in_other_json_are_still_lines():
    lines = each_line(FRESH.replace(" ", '", "'), '["{1}"],').rstrip(",\n")
    assert read('{"board": [\n' + lines + "\n]}") == read(FRESH)


def test_a_won_board_needs_no_columns():
    assert fc.Game(board="Foundations: C-K D-13 H-K S-K").won


CLEAR_FORMS = {
    "colons": lambda board: board.text().split("\n", 2)[2],
    "named columns": lambda board: each_line(
        board.text().split("\n", 2)[2].replace(":", ""), "Column {0}:{1}"
    ),
    "rows with dashes": lambda b: as_csv([header_of(b), *rows_of(b, "-")], delimiter=" "),
    "CSV rows": lambda board: as_csv([header_of(board), *rows_of(board, "")]),
    "indexed CSV rows": lambda b: as_csv(
        [["", *header_of(b)], *([n, *row] for n, row in enumerate(rows_of(b, "")))], quoting=1
    ),
    "Markdown table": markdown,
}


@pytest.mark.parametrize("write", CLEAR_FORMS.values(), ids=CLEAR_FORMS)
def test_clear_forms_of_any_position(write):
    for game in sampled_games(150):
        board = Board.of(game)
        assert read(top_lines(board) + write(board), game.rules) == board


@pytest.mark.parametrize("width", ["<3", "<4", ">4"])
def test_rows_that_line_up_with_a_header_are_read_as_they_stand(width):
    for game in sampled_games(150):
        board = Board.of(game)
        rows = rows_of(board, "") if width == "<3" else with_tens(rows_of(board, ""))
        text = top_lines(board) + aligned([header_of(board), *rows], width)
        assert read(text, game.rules, "rows") == board


def test_what_we_print_reads_back():
    for game in sampled_games(150, seed=1):
        assert fc.Game(board=str(game), rules=game.rules) == game
        assert fc.Game(board=table(game), rules=game.rules) == game
        assert fc.Game(board=table(game).replace(" ", "\xa0"), rules=game.rules) == game


def played_games(count):
    rng = random.Random(0)
    for seed in range(count):
        game = fc.Game(seed=seed)
        actions = fc.solve(game).actions
        for action in actions[: rng.randrange(len(actions) * 3 // 4)]:
            game.play(action)
        yield game


def test_bare_columns_of_played_games_are_columns():
    for game in played_games(200):
        heights = [len(column) for column in game.columns if column]
        # Lines that get no longer down the page may be rows too, and a first blank line spacing.
        if game.columns[0] and heights != sorted(heights, reverse=True):
            assert fc.Game(board=str(game).replace("\n:", "\n")) == game


def test_two_blank_lines_are_empty_columns():
    game = fc.Game(board="Foundations: C-K D-Q H-Q S-Q\nFC:\nKD\nKS\n\n\nKH\n\n\n\n")
    assert list(map(len, game.columns)) == [1, 1, 0, 0, 1, 0, 0, 0]


@pytest.mark.parametrize("width", ["<3", "<8"])
def test_eight_rows_of_four_columns_are_not_taken_for_columns(width):
    columns = [
        (50, 44, 41, 39, 33, 28, 26, 23),
        (49, 47, 42, 36, 34, 31, 25, 20),
        (48, 46, 40, 38, 32, 29, 24, 21),
        (43, 37, 35, 30, 27, 22),
    ]
    board = Board((*columns, (), (), (), ()), (45, 51, None, None), (5, 5, 5, 5), 13)
    assert read(board.text()) == board
    with pytest.raises(fc.InvalidBoard, match="columns or rows"):
        read(top_lines(board) + aligned(rows_of(board, ""), width))


def test_fresh_deals_under_every_size_by_columns_and_by_rows():
    for rules in (rules for rules in EVERY_RULES if rules.cells == 4):
        board = Board.of(fc.Game(seed=1, rules=rules))
        columns = [list(map(name, column)) for column in board.columns]
        rows = [[word for word in row if word] for row in rows_of(board, "")]
        assert read(aligned(columns, "<3"), rules) == board
        assert read(" ".join(header_of(board)) + "\n" + aligned(rows, "<3"), rules) == board
        if list(map(len, rows)) != list(map(len, columns)):
            assert read(aligned(rows, "<3"), rules) == board


@pytest.mark.parametrize("separator", [" ", ","])
def test_the_columns_of_a_fresh_deal_are_columns_even_under_a_header(separator):
    assert read(("1 2 3 4 5 6 7 8\n" + FRESH).replace(" ", separator)) == read(FRESH)


def test_a_gap_in_the_last_row_is_not_a_fresh_deal():
    game = fc.Game(board=ROWS.replace("JD KS KC 4H", "JD KS KC       4H"), layout="rows")
    assert [len(column) for column in game.columns] == [7, 7, 7, 6, 6, 7, 6, 6]


def test_tens_that_push_a_row_along_make_no_gap():
    text = ROWS.translate(str.maketrans("TJ", "JT")).replace("KS", "##").replace("TS", "KS")
    text = text.replace("##", "TS").replace("KC", "##").replace("TC", "KC").replace("##", "TC")
    assert text.endswith("TD TS TC 4H\n")
    assert read(text.replace("TD TS TC", "10D 10S 10C")) == read(text)


TEN_COLUMNS = str(fc.Game(seed=1, rules=fc.Rules(columns=10))).replace("\n:", "\n")
FAULTS = {
    "only text": ("hello there", 'line 1, column 1: "hello" is not a card'),
    "only comments": ("# nothing\n\n", "empty"),
    "typo in the first line": (FRESH.replace("7D", "7X"), 'line 1, column 1: "7X"'),
    "lost suit": (FRESH.replace("5C", "5"), 'line 3, column 1: "5" is not a card'),
    "text between columns": (FRESH.replace("5S", "see below\n5S"), 'line 5, column 1: "see"'),
    "place after a glyph": ("🃇 🃁 🃕 🂬\n", 'line 1, column 7: "🂬" is not a card'),
    "unknown label": (MIDGAME.replace("Freecells", "Reserve"), 'line 2.*"Reserve"'),
    "typo in a cell": (MIDGAME.replace("6S 7H", "6S 7X"), 'line 2, column 19: "7X"'),
    "foundations as counts": (MIDGAME.replace("C-2 D-0 H-A S-2", "2 0 1 2"), "line 1.*H-5"),
    "foundation twice": (MIDGAME.replace("D-0", "C-0"), "line 1.*C foundation.*twice"),
    "card both home and in play": (MIDGAME.replace("D-0", "D-A"), "AD.*twice.*lines 1 and 6"),
    "two boards": (MIDGAME * 2, "line 11.*repeats the label of line 1"),
    "row too short": (ROWS.replace(" QH", ""), "missing from the board: QH"),
    "row too long": (ROWS + "QH\n", "QH appears twice"),
    "a card a line": (FRESH.replace(" ", "\n"), "flat list"),
    "other rules": (TEN_COLUMNS, "10 columns, but the rules have 8.*--columns 10"),
    "small deck": (str(fc.Game(seed=1, rules=fc.Rules(ranks=5))), r"--ranks 5, or Rules\(ranks=5"),
    "several decks": (
        (PUBLISHED / "never-misread/many-boards-one-per-line.txt").read_text(),
        "holds several decks",
    ),
    "screen without its gaps": (
        collapsed((PUBLISHED / "midgame/screen-with-top-row.txt").read_text()),
        "line 1 could be a top row",
    ),
    "both readings reached": (
        "Foundations: C-J D-J H-J S-J\nFC:\nKC KD KH KS\nQC QD QH QS" + "\n" * 7,
        "columns or rows",
    ),
    "broken foundation": ("F1: AH 3H\n" + FRESH, "line 1.*runs up from the ace"),
    "JSON of other rules": (
        as_json(rules={"cells": 5}),
        "cells=5, but the rules have 4.*--cells",
    ),
    "JSON with a list as a size": (as_json(rules={"cells": [4]}), "has cells=.*the rules have 4"),
    "JSON of a small deck": ('{"columns": ["AS", "AC", "AD", "AH", [], [], [], []]}', "--ranks 1"),
    "JSON cut short": ("\n" + as_json()[:50], "line 2, column 50: the JSON is no board: EOF"),
    "JSON after accents": ('é {"é": x}', "line 1, column 9: .*expected value"),
    "JSON with a typo": (as_json().replace("TD", "TX"), 'JSON.*"TX" is not a card'),
    "JSON without columns": (as_json().replace("cascades", "piles"), "missing field `columns`"),
    "JSON with both names": (as_json(columns=[]), "duplicate field `columns`"),
    "JSON of rows": (as_json(cascades=[[None, "7D"]]), "gap before a card"),
    "JSON Lines": (f"{as_json()}\n{as_json()}\n", "several JSON objects"),
    "too many blank lines": (MIDGAME.replace("\n:\n", "\n\n\n"), "only 7 of 8 columns"),
    "header backwards": ("8 7 6 5 4 3 2 1\n" + ROWS, "line 1.*out of order"),
    "lines out of order": (each_line(FRESH, "{0}: {1}").replace("1:", "9:"), "out of order"),
    "cards above the header": ("AS 2S\n1 2 3 4 5 6 7 8\n" + ROWS, "line 2.*Freecells:"),
    "floating card": (
        "1 2 3 4 5 6 7 8\nFC: 7D\n" + ROWS.replace("7D", "-"),
        "line 4, column 1: TD is below a gap in column 1",
    ),
    "JSON on one line": (json.dumps([line.split() for line in FRESH.splitlines()]), "flat list"),
    "workbook": (b"PK\x03\x04\x14\x00", "save it as UTF-8 text or CSV"),
    "picture": (fc.Game(deal=1)._repr_png_(), "not plain text"),
    **{
        code: (FRESH.encode(code), "save it as UTF-8")
        for code in ["utf-16-le", "utf-16-be", "utf-32"]
    },
    "no-break spaces in Windows-1252": (
        FRESH.replace("AD ", "AD\xa0").encode("cp1252"),
        "line 2, column 3: .*save it as UTF-8",
    ),
    "over 1 MB": (FRESH.ljust(1_000_001), "1 MB"),
}


@pytest.mark.parametrize(("text", "message"), FAULTS.values(), ids=FAULTS)
def test_faults_are_named(text, message):
    with pytest.raises((fc.ParseError, fc.InvalidBoard), match=message):
        read(text)


def test_exactly_1_mb_is_read():
    assert read(FRESH.ljust(1_000_000)) == read(FRESH)


OTHER_GAMES = PUBLISHED / "other-games"


@pytest.mark.parametrize(
    ("sample", "rules", "advice"),
    [
        ("eight-off-no-rules", None, "marks 8.*--game.*--cells 8"),
        ("seahaven-no-rules", None, "10 columns.*--game.*--columns 10"),
        ("seahaven-patsolve", None, 'put "Freecells:" before it'),
        ("seahaven-patsolve", "seahaven-towers", 'put "Freecells:" before it'),
    ],
)
def test_a_board_of_another_game_gets_the_advice_that_fits(sample, rules, advice):
    with pytest.raises(fc.InvalidBoard, match=advice) as caught:
        read((OTHER_GAMES / f"{sample}.txt").read_bytes(), rules)
    assert "rows" not in str(caught.value)


@pytest.mark.parametrize("cells", [1, 2, 3, 5, 10])
@pytest.mark.parametrize("write", [str, table], ids=["columns", "rows"])
def test_our_own_board_with_other_cells_is_refused(write, cells):
    with pytest.raises(fc.InvalidBoard, match=rf"--cells {cells}, or Rules\(cells={cells}\)"):
        read(write(fc.Game(deal=1, rules=fc.Rules(cells=cells))))


def test_json_and_drawings_show_their_number_of_cells_too():
    full = fc.Game(deal=1, rules=fc.Rules(cells=1))
    full.play("1a")
    for text in [table(full), as_json(free_cells=[*RECORD["free_cells"], None])]:
        with pytest.raises(fc.InvalidBoard, match="--cells"):
            read(text)


@pytest.mark.parametrize("word", ["", "none", "(empty)"])
def test_a_line_of_cells_may_say_that_all_are_free(word):
    assert read(f"Freecells: {word}\n{FRESH}") == read(FRESH)
