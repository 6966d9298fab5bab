"""What the viewer's page holds. tests/external/evaluation/test_viewer.py opens it in a browser."""

import json
import re

import pytest

import freecell as fc

RULES = fc.Rules(cells=1, columns=5, ranks=5)


def content(report, path, rows=None):
    report.view(path, rows)
    return json.loads(re.search('application/json">(.*?)</script>', path.read_text("utf-8"))[1])


@pytest.fixture(scope="module")
def report():
    return fc.evaluate(fc.Policy("random"), seeds=range(150), rules=RULES, record=True)


def test_a_page_has_100_games_with_the_losses_first_or_the_rows_asked_for(report, tmp_path):
    won = [status == "solved" for status in report.table["status"].to_pylist()]
    games = content(report, tmp_path / "games.html")["games"]
    assert [game["row"] for game in games] == sorted(range(150), key=won.__getitem__)[:100]
    lost = report.mistakes()["verdict"].to_pylist()
    assert [game["verdict"] for game in games] == lost + ["won"] * (100 - len(lost))
    games = content(report, tmp_path / "games.html", iter([7, -1, 7]))["games"]
    assert [game["deal"] for game in games] == ["seed 7", "seed 149", "seed 7"]
    assert len(content(report, tmp_path / "games.html", [won.index(True)])["games"]) == 1


def test_100_games_of_the_most_steps_stay_under_3_mb(tmp_path):
    rules = fc.Rules(cells=10, columns=10)
    long = fc.evaluate(
        fc.Policy("random"), seeds=range(100), rules=rules, autoplay="off", record=True
    )
    assert long.table["steps"].to_numpy().mean() > 250
    long.view(tmp_path / "games.html")
    assert (tmp_path / "games.html").stat().st_size < 3e6


@pytest.mark.parametrize(
    ("file", "rows", "cause"),
    [
        ("games.html", [], "rows is empty"),
        ("games.html", 3, "rows must be a list"),
        ("games.html", [150], "row must be from"),
        ("nowhere/games.html", None, "no folder"),
        (".", None, "must be a plain file"),
        (None, None, "file must be the path"),
    ],
)
def test_a_refusal_writes_nothing(report, file, rows, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=cause):
        report.view(file, rows)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["_run.json", "mine.bin", "html"])
def test_a_page_replaces_no_other_kind_of_file(report, name, tmp_path):
    (tmp_path / name).write_text("kept")
    with pytest.raises(ValueError, match=r"must end in \.html"):
        report.view(tmp_path / name, [0])
    assert (tmp_path / name).read_text() == "kept"


def test_games_must_have_been_recorded(tmp_path):
    with pytest.raises(ValueError, match="record=True"):
        fc.evaluate(fc.Policy("random"), seeds=[1]).view(tmp_path / "games.html")


def test_a_board_goes_by_its_index_and_may_be_over_at_once(tmp_path):
    boards = [fc.Game(seed=seed, rules=fc.Rules(ranks=2)) for seed in range(2)]
    report = fc.evaluate(fc.Policy("random"), boards=boards, repeats=2, record=True)
    games = content(report, tmp_path / "games.html")["games"]
    assert [(game["deal"], game["steps"]) for game in games] == [
        (f"board {index}", []) for index in (0, 0, 1, 1)
    ]
