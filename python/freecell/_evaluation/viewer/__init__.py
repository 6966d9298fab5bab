"""Recorded games as one HTML page.

The page knows no rules. It gets each game's first position as piles of cards, and for each step
the cards that the engine moved, with the pile that each went to.
"""

import json
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
from numpy.typing import NDArray

from freecell._core import Game, Positions
from freecell._data.ground_truth import winning_actions
from freecell._evaluation import mistakes, summary
from freecell._evaluation.recorded import Recorded
from freecell._render.cards import CELL_LETTERS, FOUNDATION_ORDER, arrivals, piles
from freecell._support.files import File, check_writable, write_whole

# Less than `Report.mistakes` allows, so that one hard position does not hold up the page.
_MAX_NODES = 5_000_000


def write_page(
    file: File, settings: dict[str, Any], won: NDArray[np.bool_], chosen: Recorded, lost: Recorded
) -> None:
    """Shows the `chosen` games, of which `lost` were not won. `won` is for the whole run."""
    path = check_writable("file", file)
    if path.suffix.lower() != ".html":
        raise ValueError(f"a page's name must end in .html, and {path} does not")
    content = _content(settings, won, chosen, lost)
    # With "<" escaped, no name can end the script element.
    data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
    html, style, script = (
        files(__name__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    write_whole(path, Template(html).substitute(style=style, script=script, data=data).encode())


def _content(
    settings: dict[str, Any], won: NDArray[np.bool_], chosen: Recorded, lost: Recorded
) -> dict[str, Any]:
    judged = mistakes.mistakes(lost, settings["autoplay"], _MAX_NODES, None).to_pylist()
    verdicts = {entry["row"]: entry for entry in judged}

    moves, games = _Moves(), []
    for index, actions in enumerate(np.split(chosen.actions, chosen.lengths.cumsum()[:-1])):
        row, game = int(chosen.rows[index]), chosen.deals.game(index, settings["autoplay"])
        key = settings["key"]
        deal = (
            f"board {row // settings.get('repeats', 1)}"
            if key == "board_index"
            else f"{key} {getattr(game, key)}"
        )
        verdict = verdicts.get(row, {"verdict": "won", "step": None})
        shown = verdict | {"row": row, "deal": deal, "start": piles(game)}
        if shown["verdict"] == "still-winnable":
            shown["step"] = len(actions)
        if shown["step"] is not None:
            shown |= _alternatives(game.copy(), actions[: shown["step"]].tolist(), moves)
        shown["steps"] = [moves.play(game, action) for action in actions.tolist()]
        games.append(shown | {"home": sum(game.foundations)})
    return {
        "name": summary.label(settings),
        "about": f"{won.sum():,} of {len(won):,} games won. {summary.game(settings)}",
        "cells": CELL_LETTERS[: chosen.deals.rules.cells],
        "foundations": FOUNDATION_ORDER,
        "moves": list(moves.numbers),
        "games": games,
    }


class _Moves:
    """Each different move is stored once, and games list their numbers. That keeps a page small."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[str, int, tuple[tuple[int, int], ...]], int] = {}

    def play(self, game: Game, action: int) -> int:
        """Plays `action`, and returns the number of its words, its card and its `arrivals`."""
        words, before, count = game.describe(action).removeprefix("move "), piles(game), game.moves
        game.play(action)
        if autoplayed := game.moves - count - 1:
            words += f"; autoplay sends {autoplayed} home"
        move = words, action % 52, arrivals(before, piles(game))
        return self.numbers.setdefault(move, len(self.numbers))


def _alternatives(game: Game, actions: list[int], moves: _Moves) -> dict[str, Any]:
    """The moves that keep a win after `actions`, and which of them only go back."""

    def key(game: Game) -> bytes:
        return bytes(Positions(games=[game], autoplay=game.autoplay).keys()[0])

    seen = {key(game)}
    for action in actions:
        game.play(action)
        seen.add(key(game))
    wins, unknown = winning_actions(game, max_nodes=_MAX_NODES)
    found = []
    for action in np.flatnonzero(wins).tolist():
        found.append({"move": moves.play(game, action), "repeats": key(game) in seen})
        game.undo()
    return {"wins": found, "undecided": int(unknown.sum())}
