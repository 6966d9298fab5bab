"""`evaluate`: one run, from its arguments to its report."""

import contextlib
import os
import sys
import warnings
from collections.abc import Callable
from typing import Any, SupportsIndex

from freecell import _core
from freecell._agents import Heuristic, Policy, interface
from freecell._evaluation import chunks, executors, recheck, summary
from freecell._evaluation.chunks import GamesToPlay
from freecell._evaluation.folder import Folder
from freecell._evaluation.job import DEFAULTS, Job, search_of
from freecell._evaluation.report import Report
from freecell._evaluation.settings import boards_of, check_name, of_deals, total_rows
from freecell._evaluation.tables import Table, Tally, to_table
from freecell._support.errors import WrongType
from freecell._support.files import check_path
from freecell._support.options import (
    Autoplay,
    Boards,
    Integers,
    RulesLike,
    Search,
    check_flag,
    check_integer,
)
from freecell._support.printing import printable
from freecell._support.progress import progress

_MOST_REPEATS = 100_000


def evaluate(
    agent: Heuristic | Policy,
    *,
    seeds: Integers | None = None,
    deals: Integers | None = None,
    boards: Boards | None = None,
    rules: RulesLike | None = None,
    search: Search | None = None,
    max_nodes: SupportsIndex | None = None,
    beam_width: SupportsIndex | None = None,
    autoplay: Autoplay = "safe",
    max_steps: SupportsIndex | None = None,
    rng_seed: SupportsIndex | None = None,
    record: bool = False,
    repeats: SupportsIndex | None = None,
    threads: SupportsIndex | None = None,
    executor: Any = None,
    chunk_size: SupportsIndex | None = None,
    out: str | os.PathLike[str] | None = None,
    name: str | None = None,
) -> Report:
    """Play each deal with a heuristic or a policy, and report how it did.

    Args:
        agent: A `Heuristic` or a `Policy`.
        seeds, deals, boards: The deals to play. Give exactly one.
        rules: A `Rules`, a name in `GAMES` or a mapping; by default standard FreeCell.
        search: How a `Heuristic` is used: `"best-first"` (the default), `"diverse"`, `"greedy"`,
            `"beam"`, or `"a-star"` for scores that are moves to go. A `Policy` just plays, but one
            that gives scores may take `"best-first"`, `"diverse"`, `"levin"` or `"beam"`.
        max_nodes: The positions that a search may expand for each deal; by default 10,000. For a
            `Policy` with a context and no `search`, it declares that the function searches by
            itself and counts with `context.add_nodes`. It then takes the place of `max_steps`.
        beam_width: The positions that a beam keeps at each depth; by default 64. Each is a node,
            so `max_nodes` must allow about that many for each step of a win.
        autoplay: What goes home after the deal and after each step: `"safe"`, `"off"` or `"all"`.
        max_steps: The decisions that a policy or greedy play may make; by default 300.
        rng_seed: Seeds a policy's draws, together with the deal and the repeat; by default 0.
        record: Whether to keep each game's actions, for `Report.replay` and the like.
        repeats: How often to play each deal.
        threads: The threads for a search: by default all cores, or one in each executor task.
        executor: A `concurrent.futures.Executor` or a Dask `Client` to play the deals on.
        chunk_size: The games in a task and in a part of `out`, and the most that a policy plays
            at once.
        out: A folder to stream the results to. The same call resumes a run that was stopped.
        name: A label for the report. With `out`, a function needs one to be told from others.
    """
    chosen = _core.Deals(seeds=seeds, deals=deals, boards=boards, rules=rules)
    described = of_deals(chosen)
    if repeats is not None:
        most = min(_MOST_REPEATS, sys.maxsize // len(chosen))
        described["repeats"] = check_integer("repeats", repeats, 1, most)
    if check_flag("record", record):
        described["record"] = True
    games = GamesToPlay(chosen, total_rows(described), described.get("repeats", 1))
    if chunk_size is not None:
        chunk_size = check_integer("chunk_size", chunk_size, 1, chunks.MOST_GAMES)
    if executor is not None:
        executors.check_executor(executor)
        threads = 1 if threads is None else threads
    options = {
        "max_nodes": max_nodes,
        "beam_width": beam_width,
        "max_steps": max_steps,
        "rng_seed": rng_seed,
    }
    given = {option: value for option, value in options.items() if value is not None}
    agent = interface.under(agent, chosen.rules)
    if not isinstance(agent, Heuristic | Policy):
        raise WrongType(f"the agent must be a Heuristic or a Policy, not {type(agent).__name__}")
    meant = search_of(agent, search, max_nodes is not None)
    job = Job(agent, meant, autoplay, bool(record), threads, **(DEFAULTS | given))  # type: ignore[arg-type]
    job.check(games)
    check_name(name)
    traits = interface.traits(agent)
    settings = {"name": name or traits.name, "agent": traits.kind}
    settings |= job.settings() | described
    folder = None if out is None else Folder(check_path("out", out, "folder"), settings)
    if folder and traits.is_function and not name:
        raise ValueError("with out=, a function needs name=, so that its run is told from others")
    for option in [option for option in given if option not in settings]:
        warnings.warn(f"{option} has no effect on ({summary.label(settings)})", stacklevel=2)

    kept_boards = boards_of(chosen)
    with folder.claimed(kept_boards) if folder else contextlib.nullcontext():
        played = _play(job, games, settings, executor, chunk_size, folder)
        return Report.__new__(Report)._fill(settings, kept_boards, *played)


def _play(
    job: Job,
    games: GamesToPlay,
    settings: dict[str, Any],
    executor: Any,
    size: int | None,
    folder: Folder | None,
) -> tuple[Tally, list[range], Callable[[range], Table]]:
    """Plays what `folder` lacks. Returns the totals, the parts, and a function that reads one."""
    tally = Tally()
    finished: list[range] = []
    kept: dict[range, Table] = {}
    for rows, table in folder.recover() if folder else ():
        finished.append(rows)
        tally.add(table)
    if folder and finished and interface.traits(job.agent).is_function:
        recheck.check(job, games, folder, finished[0], executor)
    if folder and finished and sys.stderr:
        unit = "deals" if games.repeats == 1 else "games"
        read = f"{tally.statuses.total():,} of {games.count:,} {unit}"
        place = printable(str(folder.path))
        print(f"freecell: {read} were read from {place}, and not played", file=sys.stderr)

    slots, can_grow = executors.capacity(executor)
    budget = summary.budget(settings)[1] or 1
    size = size or chunks.chunk_size(games.count, budget, slots, can_grow)
    missing = chunks.missing_chunks(games.count, finished.copy(), size)
    with (
        progress("Evaluating", games.count) as show_progress,
        contextlib.closing(executors.play_chunks(job, games, missing, executor, slots)) as played,
    ):
        for rows, results in played:
            table = to_table(games[rows], results, "repeats" in settings)
            if folder:
                folder.write(rows, table)
            else:
                kept[rows] = table
            finished.append(rows)
            tally.add(table)
            show_progress(tally.statuses.total())

    finished.sort(key=lambda rows: rows.start)
    return tally, finished, folder.read if folder else kept.__getitem__
