"""`train_value`: from its arguments to a trained heuristic. The training itself is the engine's."""

import contextlib
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal, SupportsIndex

import numpy as np

from freecell import TEST_SEEDS, _core
from freecell._agents.heuristic import Heuristic, task_threads
from freecell._support.errors import WrongType
from freecell._support.files import File, check_new
from freecell._support.options import Integers, RulesLike, check_integer
from freecell._support.progress import progress

_MOST_STEPS = 10**12


def train_value(
    steps: SupportsIndex = 1_000_000,
    rules: RulesLike | Iterable[RulesLike] | None = None,
    seeds: Integers | None = None,
    rng_seed: SupportsIndex = 0,
    start: Heuristic | Literal["learned"] | None = None,
    threads: SupportsIndex | None = None,
    out: File | None = None,
) -> Heuristic:
    """Train a value network like `"learned"` by self-play. Its `curve` shows how that went.

    Args:
        steps: The decisions to play and learn from, up to 10**12. The learning rate falls to zero
            over them. Fewer than 10,000 may change no weight, since those are whole numbers.
        rules: The game, or a list of games to mix. By default, the mix that made `"learned"`:
            45% of its games have four cells, 30% three, 15% two, 5% one, and 5% random sizes.
        seeds: A pool to draw the deals from, evenly. By default they come from 2**40 up.
            It may hold none of `TEST_SEEDS`.
        rng_seed: Seeds the first weights, the deals and the exploration.
        start: A trained `Heuristic`, or `"learned"`, to go on from.
        threads: By default all cores. The weights are the same for any number.
        out: A new file for the weights, which is kept up to date as training goes. After Ctrl-C,
            go on with `start=Heuristic.load(out)` and another `out`.
    """
    total = check_integer("steps", steps, 1, _MOST_STEPS)
    first_weights = None if start is None else _weights_of(start)
    path = None if out is None else check_new("out", out)
    pool = None if seeds is None else _checked_pool(seeds)
    curve: dict[str, list[float]] = {"steps": [], "seconds": [], "win_rate": []}

    def add_point(done: int, seconds: float, win_rate: float, network: _core.ValueNetwork) -> None:
        for column, value in zip(curve.values(), (done, seconds, win_rate), strict=True):
            column.append(value)
        if path and 0 < done < total:
            # Windows cannot replace a file that a reader has open. The next point tries again.
            with contextlib.suppress(PermissionError):
                Heuristic(network).save(path)

    def note() -> str:
        return f"wins {curve['win_rate'][-1]:.1%}" if curve["win_rate"] else ""

    with progress("Training", total, note) as show_progress:
        network = _core.train_value(
            steps=total,
            rules=[rules] if isinstance(rules, _core.Rules | str | Mapping) else rules,
            seeds=pool,
            rng_seed=rng_seed,
            start=first_weights,
            threads=task_threads.get() if threads is None else threads,
            progress=show_progress,
            point=add_point,
        )
    trained = Heuristic(network)
    trained._curve = curve
    if path:
        _save_result(trained, path)
    return trained


def _save_result(trained: Heuristic, path: Path) -> None:
    try:
        trained.save(path)
    except PermissionError as error:
        beside = path.with_stem(f"{path.stem}-{uuid.uuid4().hex[:8]}")
        trained.save(beside)
        message = f"{path} could not be replaced, so the final weights are in {beside}"
        raise PermissionError(error.errno, message) from error


def _weights_of(start: object) -> _core.ValueNetwork:
    if isinstance(start, Heuristic):
        return start._network()
    if isinstance(start, str) and start == "learned":
        return _core.ValueNetwork.learned()
    raise WrongType(
        f'start must be "learned" or a trained Heuristic, as from Heuristic.load, not {start!r}'
    )


def _checked_pool(seeds: Integers) -> Integers:
    pool = _core.Deals(seeds=seeds)
    if isinstance(seeds, range):  # It may be too long to list.
        count = sum(seed in seeds for seed in TEST_SEEDS)
    else:
        seeds = ids = pool.ids()
        count = len(np.unique(ids[(ids >= TEST_SEEDS.start) & (ids < TEST_SEEDS.stop)]))
    if count:
        raise ValueError(
            f"seeds has {count:,} of TEST_SEEDS, which results are reported on; train on others, "
            f"such as those below {TEST_SEEDS.start:,}"
        )
    return seeds
