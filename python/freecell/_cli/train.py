"""`freecell train`."""

from pathlib import Path
from typing import Annotated

import typer

import freecell
from freecell._cli import options
from freecell._cli.output import print_json, writing
from freecell._cli.selection import select
from freecell._support.files import check_new
from freecell._support.printing import printable


def train(
    *,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="A new file for the weights, kept up to date.")
    ],
    steps: Annotated[int, typer.Option(metavar="N", help="The moves to learn from.")] = 1_000_000,
    rules: options.Mix,
    seeds: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="A pool of deals to train on, such as 0-999."),
    ] = None,
    rng_seed: Annotated[int, typer.Option(metavar="N", help="Seeds the training.")] = 0,
    start: Annotated[
        str | None, typer.Option(metavar="FILE", help="Go on from these weights, or from learned.")
    ] = None,
    threads: options.Threads = None,
    json: options.Json = False,
) -> None:
    """Train a value network. Without rules, on the mix that made the built-in one."""
    pool = select(freecell.Rules(), None, None, None, seeds)
    given = options.given(seeds=pool and pool.arguments()["seeds"], threads=threads)
    if start is not None:
        given["start"] = start if start == "learned" else freecell.Heuristic.load(start)
    check_new("--out", out)
    with writing():
        trained = freecell.train_value(steps, rules, rng_seed=rng_seed, out=out, **given)
    points = trained.curve.to_pylist()
    if json:
        for point in points:
            print_json(point)
        return
    print(f"{'steps':>15}{'seconds':>10}{'won':>8}")
    for point in points:
        print("{steps:>15,}{seconds:>10.1f}{win_rate:>8.1%}".format(**point))
    print(f"The weights are in {printable(str(out))}.")
