"""Whether a position can be won, and how."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, SupportsIndex, overload

import gymnasium
import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._core import MAX_NODES, Game, Positions
from freecell._support.errors import WrongType
from freecell._support.options import Autoplay, Boards, Integers, RulesLike
from freecell._support.pickling import Attributes, PicklableValue
from freecell._support.progress import progress

Mode = Literal["fast", "short", "optimal"]

_MAX_MEMORY = 2**32
_BEAM_WIDTH = 2000
_HINT_BEAM_WIDTH = 100


@dataclass(frozen=True, eq=False)
class Solution(PicklableValue):
    """The solver's answer for one position.

    Attributes:
        status: `"solved"`; `"unsolvable"`, which is a proof; or `"unknown"`, when the budget ran
            out.
        actions: The actions that win under the autoplay asked for; empty without a win.
        moves: The length of that win as `Game.moves` counts it, autoplayed cards included.
        nodes: The positions expanded.
        lower_bound: No win has fewer moves than this, so a win with as many is a shortest.
            It is 0 for `"unsolvable"`, and `==` ignores it.
    """

    __module__ = "freecell"

    status: str
    actions: NDArray[np.int64]
    moves: int
    nodes: int
    lower_bound: int = 0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Solution):
            return NotImplemented
        counts = (self.status, self.moves, self.nodes) == (other.status, other.moves, other.nodes)
        return counts and np.array_equal(self.actions, other.actions)

    @staticmethod
    def _from_version_1(attributes: Attributes) -> Attributes:
        return attributes | {"lower_bound": 0}


@dataclass(frozen=True, eq=False, repr=False)
class Solutions(PicklableValue, Sequence[Solution]):
    """The answers of `solve_many`: a sequence of `Solution`s, in the order asked.

    Attributes:
        status, moves, lower_bound, nodes: That attribute of every solution, as an array.
    """

    __module__ = "freecell"

    status: NDArray[np.str_]
    moves: NDArray[np.int64]
    nodes: NDArray[np.int64]
    _spans: NDArray[np.int64]
    _actions: NDArray[np.uint16]
    lower_bound: NDArray[np.int64]
    _kind: str
    """What names a deal: `"seed"`, `"deal"` or `"board_index"`."""
    _ids: NDArray[np.uint64] | None

    @staticmethod
    def _from_version_1(attributes: Attributes) -> Attributes:
        zeros = np.zeros_like(attributes["moves"])
        return attributes | {"lower_bound": zeros, "_kind": "deal", "_ids": None}

    @property
    def table(self) -> Any:
        """A `pyarrow.Table`: the deal, `status`, `moves`, `lower_bound`, `nodes` and `actions`.

        The first column is `seed`, `deal` or `board_index`, as in `Report.table`.
        """
        import pyarrow as pa

        id_type = pa.uint64() if self._kind == "seed" else pa.int64()
        ids = pa.nulls(len(self)) if self._ids is None else pa.array(self._ids)
        starts, lengths = self._spans[:, 0], self._spans[:, 1] - self._spans[:, 0]
        offsets = np.append(0, lengths.cumsum())
        # A slice shares the actions of the whole, and may take their rows in any order.
        places = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
        return pa.table(
            {
                self._kind: ids.cast(id_type),
                "status": pa.array(self.status, pa.string()),
                "moves": self.moves,
                "lower_bound": self.lower_bound,
                "nodes": self.nodes,
                "actions": pa.ListArray.from_arrays(
                    pa.array(offsets, pa.int32()),
                    self._actions[places].astype(np.int16),
                    pa.list_(pa.field("element", pa.int16())),
                ),
            }
        )

    def __len__(self) -> int:
        return len(self.status)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Solution: ...
    @overload
    def __getitem__(self, index: slice) -> "Solutions": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Solution | Solutions":
        if isinstance(index, slice):
            columns = ("status", "moves", "lower_bound", "nodes", "_spans", "_ids")
            whole = {name: getattr(self, name) for name in columns}
            parts = {name: array[index] for name, array in whole.items() if array is not None}
            return replace(self, **parts)
        row = operator.index(index)
        start, end = self._spans[row]
        actions = self._actions[start:end].astype(np.int64)
        counts = (int(column[row]) for column in (self.moves, self.nodes, self.lower_bound))
        return Solution(str(self.status[row]), actions, *counts)

    def __repr__(self) -> str:
        names = ("solved", "unsolvable", "unknown")
        counts = (f"{np.count_nonzero(self.status == name):,} {name}" for name in names)
        return f"<Solutions: {', '.join(counts)}>"


def solve(
    game: Game | gymnasium.Env[Any, Any],
    *,
    mode: Mode = "fast",
    autoplay: Autoplay | None = None,
    max_nodes: SupportsIndex = MAX_NODES,
    timeout: float | None = None,
    beam_width: SupportsIndex = _BEAM_WIDTH,
    max_memory: SupportsIndex = _MAX_MEMORY,
) -> Solution:
    """Find a win from the position of a game or an environment, or prove that there is none.

    In an environment with `mask_repeats`, the win keeps out of the episode's earlier positions, and
    the verdict is about the episode. Give `env.game` to ask about the position alone.

    Args:
        mode: `"fast"` takes any win; `"short"` looks for one with few moves; `"optimal"` goes
            on until its win is proved shortest, or returns its best when a budget runs out.
        autoplay: What goes home before the first action and after each. By default that of the
            game or the environment.
        max_nodes: The most positions to expand.
        timeout: The most seconds to take. An easy deal is solved before it is first checked.
        beam_width: For `"short"`, up to 1,000,000: time grows in proportion to it, and solutions
            get shorter. `"optimal"` starts from that solution.
        max_memory: The most bytes to hold in search tables. Most deals use under 1 MB, and a rare
            one with few cells takes gigabytes.
    """
    game, episode, autoplay = _position(game, autoplay)
    solver = _core.Solver(mode, autoplay, max_nodes, timeout, beam_width, max_memory)
    status, actions, moves, nodes, lower_bound = solver.solve(game, episode)
    return Solution(_core.STATUSES[status], actions, moves, nodes, lower_bound)


def solve_many(
    *,
    seeds: Integers | None = None,
    deals: Integers | None = None,
    boards: Boards | None = None,
    rules: RulesLike | None = None,
    mode: Mode = "fast",
    autoplay: Autoplay | None = None,
    max_nodes: SupportsIndex = MAX_NODES,
    timeout: float | None = None,
    beam_width: SupportsIndex = _BEAM_WIDTH,
    max_memory: SupportsIndex = _MAX_MEMORY,
    threads: SupportsIndex | None = None,
) -> Solutions:
    """`solve` for each of `seeds`, `deals` or `boards`, by default on all cores.

    `autoplay` is by default that of the games or positions in `boards`, and otherwise `"safe"`, so
    that the actions play in a default environment. The budgets apply to each deal. Without a
    `timeout`, the results never depend on `threads`.
    """
    if autoplay is None:
        boards, autoplay = with_autoplay(boards)
    solver = _core.Solver(mode, autoplay, max_nodes, timeout, beam_width, max_memory)
    listed = _core.Deals(seeds=seeds, deals=deals, boards=boards, rules=rules)
    with progress("Solving", len(listed)) as report:
        status, moves, nodes, bounds, ends, actions = solver.solve_many(listed, threads, report)
    spans = np.stack([ends - np.diff(ends, prepend=0), ends], axis=1)
    statuses = np.array(_core.STATUSES)[status]
    return Solutions(statuses, moves, nodes, spans, actions, bounds, listed.kind, listed.ids())


def hint(
    game: Game | gymnasium.Env[Any, Any],
    *,
    max_nodes: SupportsIndex = MAX_NODES,
    timeout: float | None = None,
    max_memory: SupportsIndex = _MAX_MEMORY,
) -> int | None:
    """An action on the way to a win, or `None` if the game is won or proved lost.

    The plan stays with the game or episode, so following hints never goes round in a circle.
    An environment's hints are legal under its `mask_repeats`, as in `solve`.
    Raises `BudgetExhausted` if the budget, as in `solve`, runs out first.
    """
    game, episode, autoplay = _position(game, None)
    solver = _core.Solver("short", autoplay, max_nodes, timeout, _HINT_BEAM_WIDTH, max_memory)
    return solver.hint(game, episode)


def with_autoplay(boards: Boards | None) -> tuple[Boards | None, Autoplay]:
    """`boards`, to be read again, and the autoplay that its games share, or else `"safe"`."""
    if isinstance(boards, Game):
        return boards, boards.autoplay
    if isinstance(boards, Positions):
        return boards, boards[0].autoplay if len(boards) else "safe"
    if not isinstance(boards, Iterable) or isinstance(boards, str | bytes | bytearray):
        return boards, "safe"
    listed = list(boards)
    return listed, shared_autoplay("boards", listed)


def shared_autoplay(name: str, boards: Sequence[object]) -> Autoplay:
    """The one autoplay of the games among `boards`, or `"safe"` if there are none."""
    games = ((row, board) for row, board in enumerate(boards) if isinstance(board, Game))
    shared, first = None, 0
    for row, game in games:
        if shared is None:
            shared, first = game.autoplay, row
        elif game.autoplay != shared:
            raise ValueError(
                f"{name}[{row}] has autoplay {game.autoplay!r}, but {name}[{first}] has {shared!r}"
            )
    return shared or "safe"


def _position(
    source: object, autoplay: Autoplay | None
) -> tuple[Game, _core.Episode | None, Autoplay]:
    if isinstance(source, Game):
        return source, None, source.autoplay if autoplay is None else autoplay
    episode = getattr(getattr(source, "unwrapped", None), "_episode", None)
    if not isinstance(episode, _core.Episode):
        raise WrongType(f"game must be a Game or a FreeCellEnv, not {type(source).__name__}")
    own = episode.autoplay
    if autoplay not in (None, own):
        raise ValueError(f"the environment's autoplay is {own!r}; leave out autoplay={autoplay!r}")
    return episode.game(), episode, own
