"""The moves: which are legal, what they do, and autoplay."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from freecell._support.options import Autoplay
from freecell.jax._planes import CARD, NO_CARD, RANK, SUIT, at, packed, stored, unpacked
from freecell.jax._position import HOME, Position


def capacity(position: Position, to_empty: bool) -> Array:
    """The most cards that one move can carry."""
    rules, (empty_columns, free_cells) = position.rules, position.vacancies
    if rules.supermoves != "capacity":
        most = jnp.full_like(free_cells, 1 if rules.supermoves == "off" else rules.ranks)
    elif rules.empty_column == "kings":
        most = free_cells + 1
    else:
        doubled = (free_cells + 1).astype(np.int16) << empty_columns >> int(to_empty)
        most = doubled.clip(max=rules.ranks).astype(np.int8)
    return most * (empty_columns > 0) if to_empty else most


def movable(position: Position, to_empty: bool = False) -> Any:
    """The cards in cells, and those that head a run within the capacity."""
    run_starts = position.highest_in_pile(position.height * ~position.on_parent)
    heads_run = position.in_play & (position.height >= run_starts)
    return heads_run & (position.covering < capacity(position, to_empty))


def legal_actions(position: Position) -> Any:
    """A plane with a bit for each target that the card can go to."""
    rules, (_, free_cells) = position.rules, position.vacancies
    to_home = position.in_play & (position.covering == 0) & (position.wait == 0)
    to_cell = position.exposed & (free_cells > 0)
    is_at_bottom = position.in_column & (position.height == 1)
    to_empty = movable(position, to_empty=True) & ~is_at_bottom
    if rules.empty_column == "kings":
        to_empty &= rules.ranks - 1 == RANK
    to_parents = [movable(position) & at(position.exposed, parent) for parent in position.parents]
    targets = [to_home, to_cell, to_empty, *to_parents]
    return stored(sum(cards.astype(np.int8) << target for target, cards in enumerate(targets)))


def play(position: Position, legal: Array, action: Array) -> tuple[Position, Array]:
    """The position after an action, and whether that is in `legal`. If not, nothing moves."""
    target, card = (part.astype(np.int8) for part in jnp.divmod(action[None], 52))
    is_legal = (action >= 0) & (action < 260) & (at(legal, card) >> target & 1 == 1)
    pile, height = at(position.pile, card), at(position.height, card)
    run = is_legal & (position.pile == pile) & (position.height >= height)

    low, high = (jnp.asarray(parent[:, 0])[card] for parent in position.parents)
    parent = jnp.where(target == 3, low, jnp.where(target == 4, high, NO_CARD))
    vacant = jnp.split(
        jnp.where(position.lengths == 0, position.piles, HOME), [position.rules.columns]
    )
    first_empty, first_free = (piles.min(0, initial=HOME) for piles in vacant)
    destination = at(position.pile, parent)
    slots: list[Any] = [HOME, first_free, first_empty]
    for index, slot in enumerate(slots):
        destination = jnp.where(target == index, slot, destination)
    rise = at(position.height, parent) + (target != 0) - height

    run, parent, destination, rise = stored((run, parent, destination, rise))
    pile = jnp.where(run, destination, position.pile)
    under = jnp.where(run & (card == CARD), parent, position.under)
    return Position.of(position.rules, pile, under, position.height + run * rise), is_legal[0]


def collect(autoplay: Autoplay, *positions: Position) -> list[Position]:
    """The positions after autoplay. They share one loop, as each of its turns waits for a GPU."""
    if autoplay == "off":
        return list(positions)
    places = stored([packed([position.pile, position.height]) for position in positions])

    def send_home(carry: tuple[list[Any], Any]) -> tuple[list[Any], Any]:
        batches = zip(positions, places, carry[0], strict=True)
        rounds = [_round(autoplay, position, place, *tops) for position, place, tops in batches]
        return [tops for tops, _ in rounds], sum(went for _, went in rounds) > 0

    start = [(position.foundations, position.lengths) for position in positions]
    is_busy = jnp.ones_like(positions[0].pile, bool, ())
    tops, _ = lax.while_loop(lambda carry: carry[1], send_home, (start, is_busy))
    return [_with_home(position, *top) for position, top in zip(positions, tops, strict=True)]


def _round(
    autoplay: Autoplay, position: Position, places: Array, ranks: Array, lengths: Array
) -> Any:
    """Tries the next card of each suit. Gives the foundations and lengths, and 1 if any went."""
    rules = position.rules
    pile, height, *_ = unpacked(at(places, 4 * ranks + SUIT[:4]))
    may_go = ranks < rules.ranks
    if autoplay == "safe" and rules.build == "alternate":
        black, red = jnp.minimum(ranks[0], ranks[3]), jnp.minimum(ranks[1], ranks[2])
        may_go &= ranks <= jnp.stack([red, black, black, red]).clip(min=1)
    pile, height = stored((jnp.where(may_go, pile, HOME), height))
    # By suit and pile: whether that suit's card is on top of that pile.
    goes = (pile[:, None] == position.piles) & (height[:, None] == lengths)
    goes = stored(goes.astype(np.int8))
    return (ranks + goes.max(1), lengths - goes.max(0)), goes.max()


def _with_home(position: Position, foundations: Array, lengths: Array) -> Position:
    home = at(foundations, SUIT) > RANK
    pile, under = jnp.where(home, HOME, position.pile), jnp.where(home, NO_CARD, position.under)
    return Position(position.rules, pile, under, position.height * ~home, lengths)


def is_won(position: Position) -> Any:
    return position.cards_home == 4 * position.rules.ranks
