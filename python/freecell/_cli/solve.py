"""`freecell solve`."""

import contextlib
import io
import sys
import time
from collections.abc import Generator, Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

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

_Batch = list[tuple[Start, Solution]]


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
    counts = dict.fromkeys(("solved", "unsolvable", "unknown"), 0)
    batches = _with_progress(_solved_batches(chosen, budget), chosen.count, summary)
    with contextlib.closing(batches):
        for batch in batches:
            for start, solution in batch:
                counts[solution.status] += 1
                if not (summary and solution.status == "solved"):
                    _print(start, solution, mode, dialect, json, spaced=chosen.count > 1)
                if gif is not None:
                    _save_gif(gif, start, solution)
            sys.stdout.flush()

    if json and summary:
        print_json({"count": chosen.count, **counts})
    elif not json and (summary or chosen.count > 1):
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


def _with_progress(
    batches: Iterator[_Batch], total: int, summary: bool
) -> Generator[_Batch, None, None]:
    """Shows a bar, and takes it away before anything is printed on the same terminal."""
    done, shares_terminal = 0, sys.stdout.isatty()
    while done < total:
        with progress("Solving", total) as report:
            for batch in batches:
                done += len(batch)
                prints = not summary or any(solution.status != "solved" for _, solution in batch)
                if prints and shares_terminal:
                    break
                report(done)
                yield batch
            else:
                return
        yield batch


def _solved_batches(chosen: Selection, budget: dict[str, Any]) -> Iterator[_Batch]:
    """Solves a batch at a time, so that results come early and memory stays flat."""
    starts, size = iter(chosen), _FIRST_BATCH
    while batch := list(islice(starts, size)):
        values = [start.game if start.kind == "board" else start.value for start in batch]
        arguments = {f"{chosen.kind}s": values, "rules": chosen.rules, **budget}
        began = time.monotonic()
        # The solver would draw a bar of its own for each batch.
        with contextlib.redirect_stderr(io.StringIO()):
            solutions = solve_many(**arguments, autoplay="off")
        if time.monotonic() - began < _BATCH_SECONDS:
            size = min(2 * size, _LARGEST_BATCH)
        yield list(zip(batch, solutions, strict=True))


def _print(
    start: Start, solution: Solution, mode: Mode, dialect: options.Dialect, json: bool, spaced: bool
) -> None:
    solved = solution.status == "solved"
    text = write_solution(start.game, solution.actions, dialect) if solved else None
    if json:
        found = {"moves": solution.moves if solved else None, "nodes": solution.nodes}
        found["lower_bound"] = solution.lower_bound
        written = {"dialect": dialect, "solution": text, "actions": solution.actions.tolist()}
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
