"""`freecell evaluate` and `freecell compare`."""

import contextlib
import importlib
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import freecell
from freecell._cli import options
from freecell._cli.output import print_json
from freecell._cli.selection import Selection, required, select

if TYPE_CHECKING:
    from freecell._cli.agents import Agent

_CONNECT_SECONDS = 5
_AGENTS = "heineman, tips, tuned, random, baseline, a JSON file of weights, or module:function"


class Search(str, Enum):
    BEST_FIRST = "best-first"
    GREEDY = "greedy"
    BEAM = "beam"


_Search = Annotated[
    Search | None, typer.Option(help="How a heuristic is used. By default, best-first.")
]
_BeamWidth = Annotated[int | None, typer.Option(metavar="N", help="The positions in a beam.")]
_Autoplay = Annotated[options.Autoplay, typer.Option(help="What goes home by itself.")]
_MaxSteps = Annotated[
    int | None, typer.Option(metavar="N", help="The most decisions of a policy or greedy play.")
]
_RngSeed = Annotated[int | None, typer.Option(metavar="N", help="Seeds the random policy.")]
_Out = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="Keep the results here. The same command resumes."),
]
_Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]


def evaluate(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=f"{_AGENTS}.")],
    boards: options.Boards = None,
    seed: options.Seed = None,
    deal: options.Deal = None,
    seeds: options.Seeds = None,
    deals: options.Deals = None,
    cells: options.Cells = 4,
    columns: options.Columns = 8,
    ranks: options.Ranks = 13,
    search: _Search = None,
    max_nodes: options.MaxNodes = None,
    beam_width: _BeamWidth = None,
    autoplay: _Autoplay = options.Autoplay.SAFE,
    max_steps: _MaxSteps = None,
    rng_seed: _RngSeed = None,
    threads: options.Threads = None,
    out: _Out = None,
    scheduler: _Scheduler = None,
    json: options.Json = False,
) -> None:
    """Report the win rate of a heuristic or a policy."""
    from freecell._cli.agents import load

    rules = freecell.Rules(cells, columns, ranks)
    chosen = required(select(rules, boards, seed, deal, seeds, deals))
    settings = options.given(
        search=search,
        max_nodes=max_nodes,
        beam_width=beam_width,
        autoplay=autoplay,
        max_steps=max_steps,
        rng_seed=rng_seed,
        threads=threads,
    )
    loaded = load(agent)
    with _connected(scheduler) as client:
        report = _run(loaded, chosen, out, executor=client, **settings)
    if json:
        print_json(_record(report))
    else:
        print(report)


def compare(
    first: Annotated[
        str, typer.Argument(metavar="FIRST", help=f"{_AGENTS}; or the folder of a finished run.")
    ],
    second: Annotated[str, typer.Argument(metavar="SECOND", help="Another of these.")],
    boards: options.Boards = None,
    seed: options.Seed = None,
    deal: options.Deal = None,
    seeds: options.Seeds = None,
    deals: options.Deals = None,
    cells: options.Cells = 4,
    columns: options.Columns = 8,
    ranks: options.Ranks = 13,
    search: _Search = None,
    max_nodes: options.MaxNodes = None,
    beam_width: _BeamWidth = None,
    autoplay: _Autoplay = options.Autoplay.SAFE,
    max_steps: _MaxSteps = None,
    rng_seed: _RngSeed = None,
    threads: options.Threads = None,
    out: _Out = None,
    scheduler: _Scheduler = None,
    json: options.Json = False,
) -> None:
    """Compare two heuristics, policies or finished runs, deal by deal."""
    from freecell._cli.agents import load

    chosen = select(freecell.Rules(cells, columns, ranks), boards, seed, deal, seeds, deals)
    settings = options.given(
        max_nodes=max_nodes,
        beam_width=beam_width,
        autoplay=autoplay,
        max_steps=max_steps,
        rng_seed=rng_seed,
        threads=threads,
    )
    # Both are loaded before either runs, so that a mistake in the second costs no time.
    sides = {
        label: freecell.Report.load(name) if Path(name).is_dir() else load(name)
        for label, name in (("first", first), ("second", second))
    }
    if chosen and all(isinstance(side, freecell.Report) for side in sides.values()):
        raise ValueError("finished runs are compared on their own deals, so name none")
    reports = {}
    with _connected(scheduler) as client:
        for label, side in sides.items():
            if isinstance(side, freecell.Report):
                reports[label] = side
                continue
            method = options.given(
                search=search if isinstance(side.player, freecell.Heuristic) else None
            )
            folder = out / label if out else None
            reports[label] = _run(
                side, required(chosen), folder, executor=client, **settings, **method
            )
    comparison = freecell.compare(*reports.values())
    if json:
        fields = ("difference", "interval", "p_value", "only_first", "only_second")
        records = {label: _record(report) for label, report in reports.items()}
        print_json(records | {field: getattr(comparison, field) for field in fields})
    else:
        print(*reports.values(), comparison, sep="\n\n")


def _run(agent: "Agent", chosen: Selection, out: Path | None, **settings: Any) -> "freecell.Report":
    name = agent.stored_name if out else agent.name
    return freecell.evaluate(agent.player, **chosen.arguments(), out=out, name=name, **settings)


def _record(report: "freecell.Report") -> dict[str, Any]:
    return {
        "count": len(report),
        **report.counts,
        "win_rate": report.win_rate,
        "interval": report.interval,
        "settings": report.settings,
    }


@contextlib.contextmanager
def _connected(scheduler: str | None) -> Iterator[Any]:
    if scheduler is None:
        yield None
        return
    try:
        distributed = importlib.import_module("distributed")
    except ImportError:
        raise ValueError("--scheduler needs Dask: install freecell's `dask` extra") from None
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        yield client
