"""What the solver proves about every action of a position, and about how hard a deal is."""

from collections.abc import Iterable
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._core import MAX_NODES, Game, Positions
from freecell._data.solver import shared_autoplay, with_autoplay
from freecell._support.errors import WrongType
from freecell._support.options import Boards, Integers, RulesLike
from freecell._support.progress import progress


def winning_actions(
    positions: Positions | Game | Iterable[Game],
    *,
    max_nodes: SupportsIndex = MAX_NODES,
    threads: SupportsIndex | None = None,
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which actions keep a win, under the positions' own autoplay; by default on all cores.

    Args:
        positions: A `Positions`, a `Game`, or games that have the same autoplay.
        max_nodes: The solver's budget for each action. The position itself may use all of theirs.

    Returns:
        `wins` and `unknown`, each of shape `(n, 260)`. A legal action that is in neither is proved
        to lose. A row never depends on `threads`, or on the other rows.
    """
    batch = positions if isinstance(positions, Positions) else _batch_of(positions)
    with progress("Labelling", len(batch)) as report:
        return _core.winning_actions(batch, (max_nodes, threads, report))


def fewest_cells(
    *,
    seeds: Integers | None = None,
    deals: Integers | None = None,
    boards: Boards | None = None,
    rules: RulesLike | None = None,
    max_nodes: SupportsIndex = MAX_NODES,
    threads: SupportsIndex | None = None,
) -> NDArray[np.int64]:
    """The fewest cells, 0 to 10, that win each of `seeds`, `deals` or `boards`.

    It is -1 if ten do not win, and -2 if a solve ran out of `max_nodes`. The number of cells
    in `rules` does not count. The answer is at least `filled_cells`, and the cells a board fills.
    Games and positions are judged under their own autoplay.
    """
    boards, autoplay = with_autoplay(boards)
    listed = _core.Deals(seeds=seeds, deals=deals, boards=boards, rules=rules)
    with progress("Solving", len(listed)) as report:
        return _core.fewest_cells(listed, autoplay, (max_nodes, threads, report))


def _batch_of(given: Game | Iterable[Game]) -> Positions:
    games = list(given) if isinstance(given, Iterable) else [given]
    for row, game in enumerate(games):
        if not isinstance(game, Game):
            found = type(given).__name__ if game is given else f"{type(game).__name__} in row {row}"
            raise WrongType(f"positions must be a Positions, a Game or games, not {found}")
    return Positions(games=games, autoplay=shared_autoplay("positions", games))
