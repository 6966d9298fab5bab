"""`Game.picture`, `Game.animate` and `freecell solve --gif`."""

import errno
import io
import os

import numpy as np
import pytest
from PIL import Image, ImageSequence
from scipy import ndimage

import freecell as fc
from freecell._cli import main

SMALL = fc.Rules(cells=2, columns=5, ranks=4)
OPTIONS = ["solve", "--cells", "2", "--columns", "5", "--ranks", "4"]


def frames(file):
    with Image.open(file) as animation:
        assert animation.format == "GIF"
        return [frame.convert("RGB") for frame in ImageSequence.Iterator(animation)]


def shows(frame, game):
    """A GIF has few colours, so a frame is close to the picture. Another card is far from it."""
    is_far = np.abs(np.array(frame, int) - np.array(game.picture(), int)).max(axis=2) >= 48
    return not is_far[~ndimage.binary_dilation(ring(frame), iterations=3)].any()


def ring(frame):
    """Where the frame is yellow, which no card or table is."""
    red, green, blue = np.moveaxis(np.array(frame), 2, 0)
    return (red > 220) & (green > 180) & (blue < 90)


def won(autoplay):
    game = fc.Game(seed=3, rules=SMALL, autoplay=autoplay)
    for action in fc.solve(game).actions:
        game.play(action)
    return game


def test_each_frame_shows_the_game_after_one_more_move(tmp_path):
    game = won("off")
    game.animate(tmp_path / "game.gif")
    assert game.won
    last, *earlier = reversed(frames(tmp_path / "game.gif"))
    assert shows(last, game)
    assert len(earlier) == game.moves > 16
    for frame in earlier:
        assert not shows(frame, game)
        game.undo()
        assert shows(frame, game)


@pytest.mark.parametrize("autoplay", ["safe", "all"])
def test_autoplay_sends_cards_home_a_frame_at_a_time(autoplay):
    game, start, file = won(autoplay), fc.Game(seed=3, rules=SMALL, autoplay=autoplay), io.BytesIO()
    game.animate(file)
    shown = frames(file)
    assert len(shown) == 1 + game.moves - start.moves
    assert shows(shown[0], start)
    assert shows(shown[-1], game)


def test_a_game_without_moves_and_a_move_to_a_chosen_slot():
    board = ": AC 3H\n: AD AH AS 3C\n: 2C 2D 3D\n: 2H 2S 3S"
    game = fc.Game(board=board, rules=fc.Rules(2, 4, 3), autoplay="safe")
    game.animate(still := io.BytesIO())
    game.play("1b")
    game.animate(moving := io.BytesIO())
    assert (game.moves, len(frames(still)), len(frames(moving))) == (2, 1, 2)
    assert shows(frames(moving)[-1], game)


def test_a_ring_surrounds_the_cards_that_moved():
    board = ": AC 3H 2S\n: AD AH AS 3C\n: 2C 2D 3D\n: 2H 3S"
    game = fc.Game(board=board, rules=fc.Rules(2, 4, 3))
    game.play("13")
    game.play("1a")
    game.animate(file := io.BytesIO())
    start, *later = frames(file)
    assert not ring(start).any()
    # 2S lands in column 3, at the right and below the slots. 3H lands in cell a, at the top left.
    for frame, (is_low, is_right) in zip(later, [(True, True), (False, False)], strict=True):
        rows, columns = np.nonzero(ring(frame))
        assert (rows.min() > 150, columns.min() > frame.width / 2) == (is_low, is_right)
        assert 100 < np.ptp(rows) < 112
        assert 72 < np.ptp(columns) < 84


def test_another_kind_of_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.gif"):
        fc.Game().animate(tmp_path / "game.mp4")
    assert not list(tmp_path.iterdir())


def test_solve_saves_the_win_that_it_prints(tmp_path, capsys):
    assert main([*OPTIONS, "--seed", "3", "--gif", str(tmp_path / "win.gif")]) == 0
    shown = frames(tmp_path / "win.gif")
    assert f"solved in {len(shown) - 1} moves" in capsys.readouterr().out
    assert shows(shown[0], fc.Game(seed=3, rules=SMALL))
    assert shows(shown[-1], won("off"))


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ("--deals 1-2 --gif win.gif", 2, "one deal, not 2"),
        ("--deal 1 --gif win.png", 2, "must end in .gif"),
        ("--deal 1 --gif nowhere/win.gif", 2, "no folder nowhere"),
        ("--deal 11982 --gif win.gif", 1, "win.gif was not written"),
    ],
)
def test_solve_says_why_it_saves_nothing(arguments, code, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["solve", *arguments.split()]) == code
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["old.gif", "old.png"])
def test_a_full_disk_leaves_the_old_picture_whole(tmp_path, monkeypatch, name):
    def fsync(_):
        raise OSError(errno.ENOSPC, "full")

    (tmp_path / name).write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fsync)
    if name == "old.gif":
        with pytest.raises(OSError, match="full"):
            fc.Game(seed=1).animate(tmp_path / name)
    else:
        assert main(["deal", "1", "--picture", str(tmp_path / name)]) != 0
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
