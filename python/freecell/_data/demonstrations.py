"""The solver's solutions as arrays to learn from."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from freecell import _core
from freecell._data.solver import solve_many
from freecell._support.options import Autoplay, Boards, Integers, ObservationKind, RulesLike


class Demonstrations(NamedTuple):
    """A row for each action of each solved deal, in the order asked and played.

    Attributes:
        observations: What the environment shows before the action.
        masks: Its action mask then, as booleans.
        actions: The solver's action.
        moves_to_go: The actions left to the win, this one included. Autoplay is not counted.
        deal_index: The deal's place among those asked for.
    """

    observations: NDArray[Any]
    masks: NDArray[np.bool_]
    actions: NDArray[np.int64]
    moves_to_go: NDArray[np.int64]
    deal_index: NDArray[np.int64]


Demonstrations.__module__ = "freecell"


def demonstrations(
    *,
    seeds: Integers | None = None,
    deals: Integers | None = None,
    boards: Boards | None = None,
    rules: RulesLike | None = None,
    observation: ObservationKind = "features",
    autoplay: Autoplay = "safe",
    mask_repeats: bool = True,
    **solver_options: Any,
) -> Demonstrations:
    """Solve deals, and record the solutions as an environment with these options shows them.

    `solver_options` go to `solve_many`: `mode="short"` gives better play to imitate. A deal that
    is not solved has no rows.
    """
    given: dict[str, Any] = {
        name: list(values) if isinstance(values, Iterator) else values
        for name, values in (("seeds", seeds), ("deals", deals), ("boards", boards))
    }
    listed = _core.Deals(**given, rules=rules)
    # This refuses bad options before the solver spends any time.
    settings = _core.Settings(
        rules=listed.rules,
        observation=observation,
        autoplay=autoplay,
        mask_repeats=mask_repeats,
        reward="win",
        step_penalty=0,
        loss_penalty=0,
        on_illegal="raise",
    )
    solutions = solve_many(**given, rules=rules, autoplay=autoplay, **solver_options)
    starts, ends = solutions._spans.T
    actions, lengths = solutions._actions.astype(np.int16), ends - starts
    rows = np.arange(len(lengths), dtype=np.int64)
    firsts, positions, masks, *_ = _core.step_through(settings, (rows, listed, lengths, actions))
    # No action follows a game's last position.
    acted = np.delete(np.arange(len(positions)), firsts + lengths)
    return Demonstrations(
        observations=positions[acted].observe(observation),
        masks=masks[acted],
        actions=actions.astype(np.int64),
        moves_to_go=np.repeat(ends, lengths) - np.arange(len(actions)),
        deal_index=np.repeat(rows, lengths),
    )
