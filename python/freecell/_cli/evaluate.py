"""`freecell evaluate` and `freecell compare`."""

import contextlib
import importlib
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import freecell
from freecell._cli import options
from freecell._cli.output import print_json, warn, writing
from freecell._cli.selection import Selection, required
from freecell._support.files import check_writable, write_whole

if TYPE_CHECKING:
    from freecell._cli.agents import Agent
    from freecell._cli.sides import Side

_CONNECT_SECONDS = 5
_AGENTS = (
    "heineman, tips, tuned, learned, admissible, random, baseline, a file of weights, "
    "or module:function; or the folder of a finished run."
)


_PATTERN = "Or a pattern in quotes, such as 'runs/ppo-*', for the runs of one method."
_Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the results to an image.")]


def evaluate(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=_AGENTS)],
    chosen: options.Deals,
    names_game: options.NamesGame,
    run: options.Run,
    protocol: options.Protocol,
    plot: _Plot = None,
    json: options.Json = False,
) -> None:
    """Report the win rate of a heuristic or a policy, or print a finished run."""
    from freecell._cli.sides import side

    draw = _plotter(plot)
    # With deals to play, a built-in's name is the built-in, even if a folder has it too.
    found = side(agent, names_game, prefers_agent=chosen is not None)
    (report,) = _results({"": found}, chosen, run | protocol)
    if json:
        print_json(json_of(report))
    else:
        print(report)
    draw([report])


def compare(
    *,
    first: Annotated[str, typer.Argument(metavar="FIRST", help=f"{_AGENTS} {_PATTERN}")],
    second: Annotated[
        str | None, typer.Argument(metavar="SECOND", help="Another of these.")
    ] = None,
    chosen: options.Deals,
    names_game: options.NamesGame,
    run: options.Run,
    protocol: options.Protocol,
    plot: _Plot = None,
    json: options.Json = False,
) -> None:
    """Compare two heuristics, policies or finished runs, deal by deal."""
    from freecell._cli.sides import sides

    draw = _plotter(plot)
    # Both are loaded before either runs, so that a mistake in the second costs no time.
    both = dict(zip(("first", "second"), sides(first, second, names_game), strict=True))
    reports = _results(both, chosen, run | protocol)
    comparison = freecell.compare(*reports)
    if json:
        fields = ("difference", "interval", "p_value", "only_first", "only_second")
        records = {label: json_of(report) for label, report in zip(both, reports, strict=True)}
        found = {field: getattr(comparison, field) for field in fields}
        print_json(records | found | {"protocol": comparison._protocol_differences})
    else:
        print(*reports, comparison, sep="\n\n")
    draw(reports)


def _results(
    sides: "Mapping[str, Side]", chosen: Selection | None, given: dict[str, Any]
) -> list[Any]:
    """A `Report` or a `Runs` for each side. Those that are agents are played."""
    from freecell._cli.agents import Agent

    agents = {label: side for label, side in sides.items() if isinstance(side, Agent)}
    if chosen and not agents:
        raise ValueError("finished runs have their own deals, so name none")
    deals = required(chosen).arguments() if agents else {}
    with playing(agents, given, is_alone=len(sides) == 1) as taken:
        played = {k: freecell.evaluate(agents[k].player, **deals, **taken[k]) for k in agents}
    return [played.get(label, side) for label, side in sides.items()]


@contextlib.contextmanager
def playing(
    agents: "Mapping[str, Agent]", given: dict[str, Any], is_alone: bool = True
) -> Iterator[dict[str, dict[str, Any]]]:
    """Gives each agent's options for `evaluate`. Its label names a folder within `--out`."""
    taken = {label: _options_of(agent, given, is_alone) for label, agent in agents.items()}
    own_names = [agent.name for agent in agents.values()]
    names = given.get("name", own_names)
    if agents and len(names) != len(agents):
        raise ValueError("give --name once for each agent that is played, or not at all")
    for option in given:
        if not any(option in own for own in taken.values()):
            flag, whom = f"--{option.replace('_', '-')}", " or ".join(dict.fromkeys(own_names))
            warn(f"{flag} has no effect on {whom or 'a finished run'}")
    if agents and "record" in given and "out" not in given:
        warn("without --out, --record keeps nothing")

    with _connected(given.get("scheduler") if agents else None) as client, writing():
        for (label, own), name in zip(taken.items(), names, strict=False):
            own.pop("scheduler", None)
            own |= {"name": name, "executor": client}
            if "out" in own:
                own["out"] /= label
                if source_hash := agents[label].source_hash:  # So edited code cannot resume a run.
                    own["name"] += f"@{source_hash}"
        yield taken


def _options_of(agent: "Agent", given: dict[str, Any], is_alone: bool) -> dict[str, Any]:
    """Those of the options that bear on an agent."""
    from freecell._agents.interface import traits
    from freecell._evaluation.job import DEFAULTS, search_of, used_options

    own = dict(given)
    # In a comparison, a search that a policy cannot take is for the other side.
    is_for_heuristics = own.get("search") in ("greedy", "a-star")
    cannot_search = is_for_heuristics or traits(agent.player).name == "random"
    if isinstance(agent.player, freecell.Policy) and cannot_search and not is_alone:
        own.pop("search", None)
    search = search_of(agent.player, own.get("search"), "max_nodes" in own)
    unused = set(DEFAULTS) - set(used_options(agent.player, search))
    return {name: value for name, value in own.items() if name not in unused}


def _plotter(file: Path | None) -> "Callable[[Sequence[Any]], None]":
    """A function that draws reports to `file`. What could stop it is found now, before the run."""
    if file is None:
        return lambda _: None
    try:
        from matplotlib import pyplot
        from matplotlib.backend_bases import FigureCanvasBase
    except ImportError:
        raise ValueError("--plot needs Matplotlib: install freecell's `plot` extra") from None
    if (kind := file.suffix[1:].lower()) not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(
            f"--plot takes a file with an extension such as .png, .svg or .pdf, not {file}"
        )
    with writing():
        path = check_writable("--plot", file)

    def draw(reports: "Sequence[Any]") -> None:
        # A Runs can draw a Report beside it, but not the other way round.
        first, *others = sorted(reports, key=lambda one: isinstance(one, freecell.Report))
        figure, image = first.plot(*others), io.BytesIO()
        figure.savefig(image, format=kind)
        pyplot.close(figure)
        with writing():
            write_whole(path, image.getvalue())

    return draw


def json_of(report: "freecell.Report | freecell.Runs") -> dict[str, Any]:
    if isinstance(report, freecell.Runs):
        rates = {"win_rates": report.win_rates.tolist(), "win_rate": report.win_rate}
        return {"runs": len(report), **rates, "interval": report.interval}
    return {
        "count": len(report),
        **report.counts,
        "win_rate": report.win_rate,
        "interval": report.interval,
        "mean_nodes": report._mean_nodes,
        "self_reported": report._tally.is_self_reported,
        "seconds": report.seconds,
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
