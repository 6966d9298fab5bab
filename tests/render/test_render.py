"""The board as a picture and as text."""

import io

import gymnasium
import numpy as np
import pytest
from PIL import Image, ImageChops

import freecell as fc
from freecell._render.picture import draw
from freecell._render.text import table

RULES = [
    fc.Rules(),
    fc.Rules(0, 4, 1),
    fc.Rules(10, 4, 13),
    fc.Rules(1, 9, 5),
    fc.Rules(10, 10, 13),
]
SMALL = fc.Rules(cells=2, columns=4, ranks=2)


def small(board):
    return fc.Game(board=board, rules=SMALL)


@pytest.mark.parametrize("rules", RULES, ids=repr)
def test_frames_of_a_game_have_one_even_size_and_differ(rules):
    game, rng = fc.Game(seed=1, rules=rules), np.random.default_rng(0)
    last = draw(game)
    assert last.mode == "RGB"
    assert last.width % 2 == last.height % 2 == 0
    for _ in range(10):
        if game.won or game.stuck:
            break
        game.play(rng.choice(game.legal_actions()))
        frame = draw(game)
        assert frame.size == last.size
        assert frame.tobytes() != last.tobytes()
        last = frame


def test_the_tallest_column_stays_on_the_table():
    cards = " ".join(rank + suit for rank in "A23456789TJQK" for suit in "CDHS")
    frame = np.array(draw(fc.Game(board=cards + "\n" + ":\n" * 7)))
    assert (frame[-10:] == frame[0, 0]).all()


def test_foundations_are_drawn_spades_hearts_diamonds_clubs():
    columns = "2C\n2D\n2H\n2S\n"
    all_home = small("Foundations: C-A D-A H-A S-A\n" + columns)
    lefts = []
    for suit in "SHDC":
        others = " ".join(f"{other}-A" for other in "CDHS" if other != suit)
        one_out = small(f"Foundations: {others}\n" + columns.replace("2C", f"2C A{suit}"))
        top_row = (0, 0, draw(all_home).width, 140)
        difference = ImageChops.difference(draw(all_home), draw(one_out)).crop(top_row)
        lefts.append(difference.getbbox()[0])
    assert lefts == sorted(set(lefts))


def test_every_card_looks_different():
    cards = [rank + suit for rank in "A23456789TJQK" for suit in "CDHS"]
    first_cells = set()
    for card in cards:
        rest = " ".join(other for other in cards if other != card)
        game = fc.Game(board=f"Freecells: {card}\n{rest}\n" + ":\n" * 7)
        first_cells.add(draw(game).crop((0, 0, 100, 56)).tobytes())
    assert len(first_cells) == 52


def test_notebooks_get_the_same_picture_as_a_png():
    game = fc.Game(deal=617)
    image = Image.open(io.BytesIO(game._repr_png_()))
    assert image.format == "PNG"
    assert image.tobytes() == draw(game).tobytes()


def test_text_names_the_slots():
    game = small("Foundations: S-2 D-A\nFreecells: - 2H\n: AH 2C AC\n:\n: 2D\n:\n")
    assert table(game) == (
        "  a    b       h    h    h    h\n"
        "[  ]  2H      2S  [ H]  AD  [ C]\n"
        "\n"
        "  1    2    3    4\n"
        " AH  [  ]  2D  [  ]\n"
        " 2C\n"
        " AC\n"
    )


def test_render_modes(capsys, monkeypatch):
    def frame(mode):
        env = gymnasium.make("freecell:FreeCell-v1", render_mode=mode, autoplay="off")
        env.reset(options={"deal": 617})
        return env.render()

    monkeypatch.delenv("FORCE_COLOR", raising=False)
    game = fc.Game(deal=617)
    assert frame("ansi") == table(game)
    assert np.array_equal(frame("rgb_array"), np.array(draw(game)))
    assert frame("human") is None
    assert table(game) in capsys.readouterr().out
