"""Solutions as text, checked against a plain reader that is built on the slow model."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from doc_blocks import ROOT
from sampled_games import MIXES, sampled_games
from slow_model import CELL, EMPTY_COLUMN, HOME, Board, card_named, is_run, name, with_item

import freecell as fc

DIALECTS = ["standard", "supermove", "fc-solve"]
LETTERS = "abcdefgklm"


def plainly_read(board, text, dialect):
    """The board after a text that is known to be legal."""
    for source, target, count in re.findall(r"(10|\w)(10|\w)(?:v(\w+))?", text):
        if source in LETTERS:
            pile = (board.cells[LETTERS.index(source)],)
        else:
            pile = board.columns[int(source) - 1]
        runs = [pile[-n:] for n in range(1, len(pile) + 1) if is_run(pile[-n:], board.build)]
        if target == "h":
            board = board.after(52 * HOME + pile[-1])
        elif target in LETTERS:
            assert board.cells[LETTERS.index(target)] is None
            _, rest = board.lift(pile[-1])
            board = replace(rest, cells=with_item(rest.cells, LETTERS.index(target), pile[-1]))
        else:
            onto = board.columns[int(target) - 1]
            if onto:
                (run,) = (run for run in runs if board.fits(run[0], onto[-1]))
            else:
                most = {"standard": board.free_cells + 1, "supermove": board.capacity(True)}
                if (board.empty_column, board.supermoves) != ("any", "capacity"):
                    most["standard"] = most["supermove"]
                run = runs[int(count, 16) - 1] if count else runs[: most.get(dialect, 1)][-1]
                assert board.empty_column == "any" or run[0] // 4 == board.ranks - 1
            assert len(run) <= board.capacity(to_empty=not onto)
            board = board.lift(run[0])[1].drop(run, int(target) - 1)
        board = board.autoplayed("off" if dialect == "fc-solve" else "safe")
    return board


def after(game, actions):
    game = game.copy()
    for action in actions:
        game.play(action)
    return game


def wandering_wins(count, mixes=()):
    """Wins that start with random moves, most of them to empty columns."""
    rng = random.Random(0)
    for start in sampled_games(count, mixes=mixes):
        game, actions = start.copy(), []
        for _ in range(rng.randint(0, 12)):
            legal = game.legal_actions().tolist()
            weights = [20 if action // 52 == EMPTY_COLUMN else 1 for action in legal]
            if legal:
                actions += rng.choices(legal, weights)
                game.play(actions[-1])
        solution = fc.solve(game, max_nodes=2000)
        if solution.status == "solved":
            yield start, actions + solution.actions.tolist()


both_kinds = pytest.mark.parametrize("mixes", [(), MIXES], ids=["FreeCell", "every mix"])


@both_kinds
@pytest.mark.parametrize("dialect", DIALECTS)
def test_written_wins_win_for_a_plain_reader_and_for_ours(dialect, mixes):
    wins = list(wandering_wins(300, mixes))
    assert len(wins) > 100
    for game, actions in wins:
        text = fc.write_solution(game, actions, dialect)
        assert plainly_read(Board.of(game), text, dialect).won
        assert after(game, fc.read_solution(game, text, dialect)).won
        assert after(game, fc.read_solution(game, text)).won
        if dialect == "fc-solve":
            assert fc.read_solution(game, text, dialect).tolist() == actions


@both_kinds
@pytest.mark.parametrize("autoplay", ["safe", "all"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_solve_under_autoplay_is_written_out(dialect, autoplay, mixes):
    for game in sampled_games(60, mixes=mixes):
        solution = fc.solve(game, autoplay=autoplay, max_nodes=2000)
        if solution.status == "solved":
            text = fc.write_solution(game, solution.actions, dialect)
            assert plainly_read(Board.of(game), text, dialect).won


def run_of_five(cells, empty, **switches):
    """9S to 5S lie in column 1 on a king, nothing can go home, and columns 5 and up are empty."""
    rest = "5C 6C 7C 8C 9C TC JC QC KC\n5D 6D 7D 8D 9D TD JD QD KD\n9H TH JH QH KH 6S 8S TS JS QS"
    board = f"Foundations: C-4 D-4 H-4 S-3\n4S 5H 7H KS 9S 8H 7S 6H 5S\n{rest}\n" + ":\n" * empty
    return fc.Game(board=board, rules=fc.Rules(cells, 4 + empty, **switches))


@pytest.mark.parametrize(
    ("text", "dialect", "card"),
    [
        ("15", "standard", "6H"),
        ("15", "supermove", "8H"),
        ("15", "fc-solve", "5S"),
        *(("15v3", dialect, "7S") for dialect in DIALECTS),
    ],
)
def test_how_many_cards_go_to_an_empty_column(text, dialect, card):
    actions = fc.read_solution(run_of_five(cells=1, empty=2), text, dialect)
    assert actions[0] == 52 * EMPTY_COLUMN + card_named(card)


@pytest.mark.parametrize(
    ("cells", "card", "dialect", "text"),
    [
        (1, "8H", "standard", "15 16 56"),
        (1, "8H", "supermove", "15"),
        (1, "8H", "fc-solve", "15v4"),
        (2, "6H", "standard", "1a 1b b5 a5"),
        (0, "5S", "supermove", "15v1"),
    ],
)
def test_a_move_is_split_where_it_can_be_and_counted_elsewhere(cells, card, dialect, text):
    game = run_of_five(cells, empty=2)
    written = fc.write_solution(game, [52 * EMPTY_COLUMN + card_named(card)], dialect)
    assert written == text + "\n"


@pytest.mark.parametrize("dialect", ["standard", "supermove"])
@pytest.mark.parametrize(("supermoves", "card"), [("off", "5S"), ("unlimited", "9S")])
def test_an_empty_column_takes_what_the_rule_for_runs_allows(supermoves, card, dialect):
    game = run_of_five(cells=1, empty=2, supermoves=supermoves)
    action = 52 * EMPTY_COLUMN + card_named(card)
    assert fc.read_solution(game, "15", dialect)[0] == action
    assert fc.write_solution(game, [action], dialect) == "15\n"


def test_part_of_an_unlimited_run_is_split_off_or_counted():
    for cells, text in [(2, "1a 1b b5 a5\n"), (0, "15v2\n")]:
        game = run_of_five(cells, empty=1, supermoves="unlimited")
        assert fc.write_solution(game, [52 * EMPTY_COLUMN + card_named("6H")]) == text


@pytest.mark.parametrize("dialect", ["standard", "supermove"])
def test_a_kings_run_goes_whole_or_is_refused_for_its_length(dialect):
    board = "AC 4S 3S 2S\nAD 2C 3C 4C 2D 4D 3D\nAS AH 2H 4H 3H\n:"
    roomy, tight = (
        fc.Game(board=board, rules=fc.Rules(cells, 4, 4, build="suit", empty_column="kings"))
        for cells in (2, 1)
    )
    assert fc.read_solution(roomy, "14", dialect)[0] == 52 * EMPTY_COLUMN + card_named("4S")
    with pytest.raises(fc.IllegalMove, match="the run has 3 cards"):
        fc.read_solution(tight, "14", dialect)
    with pytest.raises(fc.IllegalMove, match="2S does not fit on 3H: columns build down by suit"):
        fc.read_solution(tight, "2S to 3H", dialect)


def test_autoplay_follows_each_move_but_does_not_precede_the_first():
    game = fc.Game(deal=2)
    ace, *_ = (action for action in game.legal_actions() if action < 52)
    assert fc.read_solution(game, "").tolist() == []
    assert fc.read_solution(game, "1h", "standard")[0] == ace
    assert fc.write_solution(game, [ace]) == "1h\n"


def test_slots_are_followed_as_written_and_idle_moves_yield_no_action():
    game = fc.Game(deal=1)
    actions = fc.read_solution(game, "3d dc 3b b2")
    assert after(game, actions).cells == (card_named("2H"), None, None, None)
    assert len(actions) == 3
    with pytest.raises(fc.IllegalMove, match="cell a is empty"):
        fc.read_solution(game, "3d 3b a2")

    ranks_2 = fc.Game(board="2S\n2C AC 2D AD\nAS AH 2H\n:", rules=fc.Rules(0, 4, 2))
    assert fc.read_solution(ranks_2, "14 41", "fc-solve").tolist() == []


def test_an_illegal_move_is_named_with_its_number_place_and_reason():
    with pytest.raises(fc.IllegalMove, match=r"move 3 \(1a at line 3, column 4\).*holds 2H"):
        fc.read_solution(fc.Game(deal=1), "# mine\n3a\n2b 1a 4c")


def test_the_dialect_that_gets_furthest_is_reported():
    game = fc.Game(deal=1)
    moves = fc.write_solution(game, fc.solve(game).actions, "fc-solve").split()
    with pytest.raises(fc.IllegalMove, match=f"move {len(moves)} .*fc-solve"):
        fc.read_solution(game, " ".join([*moves[:-1], "11"]))
    unfinished = after(game, fc.read_solution(game, " ".join(moves[:-1])))
    assert sum(unfinished.foundations) == 51


@pytest.mark.parametrize(
    "save",
    [
        str.upper,
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: "\ufeff#617 A. Player\n" + text.replace(" ", ", "),
        lambda text: "```text\n" + text.replace(" ", "\xa0") + "```",
        lambda text: f"-=-=-=-=-=-=-=-=-=-=-=-\n\n{text}\nThis game is solveable.\n",
    ],
)
def test_ways_to_save_a_solution(save):
    game = fc.Game(deal=617)
    text = fc.write_solution(game, fc.solve(game).actions)
    actions = fc.read_solution(game, save(text))
    assert actions.dtype == np.int64
    assert np.array_equal(actions, fc.read_solution(game, text))
    assert game == fc.Game(deal=617)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3a\n2b 3z", 'line 2, column 4: "3z" is not a move'),
        ("12. 3a", '"12." is not a move'),
        ("Game 12\n3a", "start a remark with #"),
        ("Move: 7a", "-m -snx"),
        ("JS to nowhere", '"temp" or "empty pile"'),
        (" JH      H-0 C-0 D-0 S-0", "-m -snx"),
        ("Move a card from stack 6 to freecell 200", "-m -snx"),
        ("1. 3a\n3. 2b", 'line 2.*"3." is not the number that comes next'),
        ("3a\n2b\xa04c".encode("cp1252"), "line 2, column 3: .*save it as UTF-8"),
        ("3a 2b".encode("utf-32"), "save it as UTF-8"),
        ("3a " * 400_000, "1 MB"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_text_that_is_not_moves(text, message):
    with pytest.raises(fc.ParseError, match=message):
        fc.read_solution(fc.Game(deal=1), text)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/data/inputs/solutions/*")), ids=lambda path: path.name
)
def test_published_forms_win_deal_617(path):
    game = fc.Game(deal=617)
    assert after(game, fc.read_solution(game, path.read_bytes())).won


def test_f_is_the_foundation_only_where_it_is_no_cell():
    for cells, target in [(5, HOME), (6, CELL)]:
        game = fc.Game(deal=2, rules=fc.Rules(cells))
        assert fc.read_solution(game, "1f", "fc-solve")[0] // 52 == target


def test_lines_are_numbered_by_line_or_by_move():
    game = fc.Game(deal=1)
    expected = fc.read_solution(game, "3a 2b 1c").tolist()
    for text in ["1. 3a 2b\n2. 1c", "1: 3a 2b\n\n3: 1c", "0) 3a\n1) 2b\n2) 1c"]:
        assert fc.read_solution(game, text).tolist() == expected


@both_kinds
def test_moves_by_card_give_their_actions(mixes):
    for game, actions in wandering_wins(40, mixes):
        lines, board = [], game.copy()
        for action in actions:
            parent = re.search(r"onto (\w+)", board.describe(action))
            places = ["out", "to temp", "to empty pile"]
            goal = f"to {parent[1]}" if parent else places[action // 52]
            lines.append(f"{name(action % 52)} {goal}")
            board.play(action)
        assert fc.read_solution(game, "\n".join(lines), "fc-solve").tolist() == actions


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("AC out", "AC is covered"),
        ("6S to 6H", "6S does not fit on 6H"),
        ("2H to 3S", "3S, which is not the exposed card"),
        ("2H to empty pile", "no column is empty"),
    ],
)
def test_an_illegal_move_by_card_has_its_reason(text, reason):
    with pytest.raises(fc.IllegalMove, match=f"move 1 .*{reason}"):
        fc.read_solution(fc.Game(deal=1), text)


@both_kinds
def test_counts_that_are_left_out_are_found_if_they_win(mixes):
    counted = 0
    for game, actions in wandering_wins(100, mixes):
        text = fc.write_solution(game, actions, "fc-solve")
        counted += "v" in text
        assert after(game, fc.read_solution(game, re.sub(r"v\w", "", text))).won
    assert counted > 5


def test_bad_arguments():
    game = fc.Game(deal=1)
    with pytest.raises(fc.IllegalMove, match=r"move 2 \(action 0\).*covered"):
        fc.write_solution(game, [52 * CELL + card_named("2H"), 0])
    for call, message in [
        (lambda: fc.write_solution(game, [260]), r"actions\[0\]"),
        (lambda: fc.write_solution(game, "3a"), "actions must be"),
        (lambda: fc.write_solution(game, [], "plain"), "dialect must be one of"),
        (lambda: fc.read_solution(game, ["3a"]), "text must be str or bytes"),
        (lambda: fc.read_solution(1, "3a"), "game must be a Game"),
        (lambda: fc.to_pddl(None), "game must be a Game"),
        (lambda: fc.to_pddl(fc.Game(rules="relaxed-freecell")), "cannot imitate unlimited"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_a_solution_for_the_cells_of_other_programs_is_told_so():
    sample = ROOT / "tests/data/inputs/other-games/eight-off-2-pysol-cells"
    text = sample.with_suffix(".sol").read_bytes()
    theirs = fc.Game(board=sample.with_suffix(".board").read_bytes(), rules="eight-off")
    assert after(theirs, fc.read_solution(theirs, text)).won
    with pytest.raises(fc.IllegalMove, match=r"PySolFC.*cells a, c, e and g"):
        fc.read_solution(fc.Game(deal=2, rules="eight-off"), text)

    seahaven = fc.Game(deal=1, rules="seahaven-towers")
    with pytest.raises(fc.IllegalMove, match="cells b and c"):
        fc.read_solution(seahaven, "1a")
    with pytest.raises(fc.IllegalMove, match=r"already holds 6H$"):
        fc.read_solution(seahaven, "1b")
