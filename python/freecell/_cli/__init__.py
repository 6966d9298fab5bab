"""The `freecell` command."""

import errno
import io
import os
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from freecell import _core
from freecell._cli import (
    benchmark,
    deal,
    evaluate,
    play,
    puzzles,
    results,
    solve,
    system,
    table,
    train,
    verify,
)
from freecell._cli.binding import Command, bind
from freecell._cli.output import ExitCode, warn
from freecell._support.printing import printable

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (
    deal.deal,
    solve.solve,
    verify.verify,
    train.train,
    evaluate.evaluate,
    evaluate.compare,
    benchmark.benchmark,
    table.table,
    results.audit,
    results.view,
    play.play,
    puzzles.puzzles,
):
    app.command(cls=Command)(bind(_command))

# Typer does not export this class, which is Click's in some releases and its own in others.
_UsageError: type[typer.BadParameter] = typer.BadParameter.__mro__[1]


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    cpu: Annotated[
        bool, typer.Option("--cpu", help="Print the vector code in use: avx2, neon or portable.")
    ] = False,
) -> None:
    """Deal, solve and play FreeCell, and train and evaluate players.

    Exit codes: 0 done or solved, 1 unsolvable, no win or a failed audit, 2 bad input, 3 unknown,
    4 failed.
    """
    if version or cpu:
        print(f"freecell {_core.__version__}" if version else _core.cpu())
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command and returns its exit code."""
    if sys.stdout is None:
        return _complain("standard output is closed", ExitCode.FAILED)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        code = _run(system.arguments() if arguments is None else list(arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return ExitCode.INTERRUPTED
    except _UsageError as error:
        return _complain(error.format_message(), ExitCode.BAD_INPUT)
    except ValueError as error:
        return _complain(str(error), ExitCode.BAD_INPUT)
    except OSError as error:
        if error.filename is not None:
            return _complain(f"{error.filename}: {error.strerror}", ExitCode.BAD_INPUT)
        _discard_output()
        if isinstance(error, BrokenPipeError) or (
            system.IS_WINDOWS and error.errno == errno.EINVAL
        ):
            return ExitCode.CLOSED_PIPE
        return _complain(str(error), ExitCode.FAILED)
    except Exception as error:
        # Most often it is the user's own function that failed, so say where.
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
        return _complain(cause, ExitCode.FAILED)
    return code


def _run(arguments: list[str]) -> int:
    # Typer's own `main` would turn a closed pipe into exit code 1, which here means unsolvable.
    command = typer.main.get_command(app)
    try:
        with command.make_context("freecell", arguments) as context, warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn(str(message))
            return int(command.invoke(context) or ExitCode.DONE)
    except typer.Exit as done:
        return done.exit_code


def _complain(message: str, code: ExitCode) -> int:
    print("freecell:", *map(printable, message.splitlines()), file=sys.stderr)
    return code


def _discard_output() -> None:
    """Keeps Python from failing once more, as it exits, on output that cannot be written."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
