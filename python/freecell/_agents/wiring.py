"""The part of the rules that a network must be told, because no observation shows it."""

from typing import Any

from numpy.typing import NDArray

from freecell import _core
from freecell._core import CARD_FEATURES
from freecell._support.options import RulesLike


def wiring_of(rules: RulesLike | None) -> dict[str, Any]:
    """The switches that bear on moves. A network plays games of any size, however dealt."""
    chosen = _core.as_rules(rules)
    return {name: getattr(chosen, name) for name in ("build", "empty_column", "supermoves")}


def check_rows(reach: NDArray[Any], masks: NDArray[Any], rules: _core.Rules | None) -> None:
    """Refuses a row that shows no position, or whose mask has a move that `rules` lack there."""
    in_cell, home, column, exposed, movable = (
        reach[:, :, CARD_FEATURES.index(name)]
        for name in ("in_cell", "home", "column", "exposed", "movable")
    )
    places = in_cell + home + (column > 0)
    is_position = (places == (places > 0)).all(1) & places[:, :4].all(1)
    if not is_position.all():
        raise ValueError(
            f"row {is_position.argmin()} shows no position: the baseline takes observations as "
            "the env gives them, and not normalised"
        )
    # The last two targets put a card on one of its parents. A parent of 52 does not exist.
    parents = _core.parents(wiring_of(rules)).T
    has_parent = (exposed > 0)[:, parents.clip(max=51)] & (parents < 52)
    legal = masks.reshape(-1, 5, 52)
    unexplained = (legal[:, 3:] > has_parent).any(1) | (legal.any(1) > in_cell + movable)
    # The mask of a finished episode has action 0, wherever that card is.
    unexplained[:, 0] &= legal[:, 1:, 0].any(1)
    if unexplained.any():
        raise ValueError(
            f"the mask of row {unexplained.any(1).argmax()} has a move that the baseline's wiring, "
            f'{wiring_of(rules)}, cannot explain: name the game in Policy("baseline", rules=...)'
        )
