"""Published solutions by people, from the reference folder."""

import os
import re
from pathlib import Path

import pytest

import freecell as fc

CATALOG = (Path(os.environ["FREECELL_REFERENCE"]) / "human-solutions.txt").read_text()
SOLUTIONS = re.findall(r"^#[^#]*", CATALOG, re.MULTILINE)


def game_of(text):
    header = text.splitlines()[0]
    named = re.search(r"\((\w+) freecells?\)", header)
    cells = int(named[1].replace("zero", "0")) if named else 4
    return fc.Game(deal=int(header[1:].split()[0]), rules=fc.Rules(cells=cells))


def wins(game, actions):
    game = game.copy()
    for action in actions:
        game.play(action)
    return game.won


def test_the_catalog_was_found_whole():
    assert len(SOLUTIONS) == CATALOG.count("#") >= 13
    assert {game_of(text).rules.cells for text in SOLUTIONS} >= {0, 1, 4}


@pytest.mark.parametrize("text", SOLUTIONS, ids=lambda text: text.split()[0])
def test_it_wins_and_so_does_what_we_write_of_it(text):
    game = game_of(text)
    actions = fc.read_solution(game, text)
    assert wins(game, actions)
    assert fc.read_solution(game, text, "standard").tolist() == actions.tolist()
    for dialect in ("standard", "supermove", "fc-solve"):
        assert wins(
            game, fc.read_solution(game, fc.write_solution(game, actions, dialect), dialect)
        )
    assert "v" not in fc.write_solution(game, actions)
