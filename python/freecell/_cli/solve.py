"""`freecell solve`."""

import contextlib
import io
import sys
import time
from collections.abc import Generator, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from freecell import Solution, solve_many
from freecell._cli import options
from freecell._cli.output import ExitCode, print_json, writing
from freecell._cli.selection import Selection, Start, required
from freecell._core import write_solution
from freecell._data.solver import Mode
from freecell._support.progress import progress

_FIRST_BATCH, _LARGEST_BATCH = 32, 2**15
_BATCH_SECONDS = 1.0

# The number of deals that were tried, and those to show, which include all that are not won.
_Batch = tuple[int, list[tuple[Start, Solution]]]


def solve(
    deals: options.Deals,
    mode: Annotated[
        Mode, typer.Option(help="Any win, one with few moves, or a shortest.")
    ] = "fast",
    dialect: Annotated[options.Dialect, typer.Option(help="How to write the moves.")] = "standard",
    max_nodes: options.MaxNodes = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The most time for a deal.")
    ] = None,
    threads: options.Threads = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="Print only the unsolved deals and the totals.")
    ] = False,
    json: options.Json = False,
    gif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also save the win as an animation.")
    ] = None,
) -> ExitCode:
    """Solve one deal or many, or prove that there is no win."""
    chosen = required(deals)
    if gif is not None:
        _check_gif(gif, chosen.count)
    budget = options.given(mode=mode, max_nodes=max_nodes, timeout=timeout, threads=threads)
    counts, is_many = dict.fromkeys(("solved", "unsolvable", "unknown"), 0), chosen.count > 1
    solved = _solved_batches(chosen, budget, shows_wins=not summary or gif is not None)
    with contextlib.closing(_with_progress(solved, chosen.count)) as batches:
        for tried, shown in batches:
            counts["solved"] += tried - len(shown)
            for start, solution in shown:
                counts[solution.status] += 1
                if not (summary and solution.status == "solved"):
                    _print(start, solution, mode, dialect, json, spaced=is_many)
                if gif is not None:
                    _save_gif(gif, start, solution)
            sys.stdout.flush()

    if json and summary:
        print_json({"count": chosen.count, **counts})
    elif not json and (summary or is_many):
        print("#", ", ".join(f"{count:,} {status}" for status, count in counts.items()))
    if counts["unknown"]:
        return ExitCode.UNKNOWN
    return ExitCode.NO_WIN if counts["unsolvable"] else ExitCode.DONE


def _check_gif(path: Path, deals: int) -> None:
    """Refuses what it can before the solver spends any time."""
    from freecell._render.animation import check_name

    if deals > 1:
        raise ValueError(f"--gif takes one deal, not {deals:,}")
    check_name(path)
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}")


def _save_gif(path: Path, start: Start, solution: Solution) -> None:
    if solution.status != "solved":
        print(f"There is no win to show, so {path} was not written.", file=sys.stderr)
        return
    game = start.game.copy()
    for action in solution.actions:
        game.play(action)
    with writing():
        game.animate(path)


def _with_progress(batches: Iterator[_Batch], total: int) -> Generator[_Batch, None, None]:
    """Shows a bar, and takes it away before anything is printed on the same terminal."""
    done, shares_terminal = 0, sys.stdout.isatty()
    while done < total:
        with progress("Solving", total) as report:
            for batch in batches:
                tried, shown = batch
                done += tried
                if shown and shares_terminal:
                    break
                report(done)
                yield batch
            else:
                return
        yield batch


def _solved_batches(
    chosen: Selection, budget: dict[str, Any], shows_wins: bool
) -> Iterator[_Batch]:
    """Solves a batch at a time, so that results come early and memory stays flat."""
    waiting, size = chain[Any](chosen.boards, *chosen.spans), _FIRST_BATCH
    while batch := list(islice(waiting, size)):
        values = [start.game for start in batch] if chosen.boards else batch
        arguments = {f"{chosen.kind}s": values, "rules": chosen.rules, **budget}
        began = time.monotonic()
        # The solver would draw a bar of its own for each batch.
        with contextlib.redirect_stderr(io.StringIO()):
            solutions = solve_many(**arguments, autoplay="off")
        if time.monotonic() - began < _BATCH_SECONDS:
            size = min(2 * size, _LARGEST_BATCH)
        rows = np.flatnonzero(shows_wins | (solutions.status != "solved")).tolist()
        yield len(batch), [(chosen.start(batch[row]), solutions[row]) for row in rows]


def _print(
    start: Start, solution: Solution, mode: Mode, dialect: options.Dialect, json: bool, spaced: bool
) -> None:
    solved, actions = solution.status == "solved", solution.actions.tolist()
    text = write_solution(start.game, actions, dialect) if solved else None
    if json:
        found = {"moves": solution.moves if solved else None, "nodes": solution.nodes}
        found["lower_bound"] = solution.lower_bound
        written = {"dialect": dialect, "solution": text, "actions": actions}
        print_json({**start.record, "status": solution.status, **found, **written})
    elif solved:
        length = f"{solution.moves} moves"
        if mode == "optimal":
            is_proved = solution.lower_bound == solution.moves
            length += " (the fewest)" if is_proved else f" (no win is under {solution.lower_bound})"
        print(f"# {start}: solved in {length}, {dialect} dialect")
        print(text, end="\n" if spaced else "")
    elif solution.status == "unsolvable":
        print(f"# {start}: unsolvable")
    else:
        print(f"# {start}: unknown, as the budget ran out after {solution.nodes:,} positions")
