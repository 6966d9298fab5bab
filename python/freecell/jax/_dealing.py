"""From a seed to a deal, as examples/shuffle.py gives it, and the streams of seeds.

JAX has no 64-bit integers unless x64 is on. So a number is a list of 16-bit *limbs*, lowest first,
each held in a uint32 array, where the product of two fits.
"""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from freecell import _core
from freecell.jax._planes import CARD, NO_CARD, barrier, highest_at, stored
from freecell.jax._position import ABSENT, FIRST_CELL, Position

Limbs = list[Any]

_GOLDEN_GAMMA = 0x9E3779B97F4A7C15
_PCG_MULTIPLIER = 0x2360ED051FC65DA44385DF649FCCF645


def _constant(numbers: Any, size: int = 4) -> Limbs:
    numbers = np.array(numbers, object)
    return [np.array(numbers >> 16 * limb & 0xFFFF, np.uint32) for limb in range(size)]


def _words(limbs: Limbs) -> Array:
    return jnp.stack(stored([limbs[2] | limbs[3] << 16, limbs[0] | limbs[1] << 16]), -1)


def _multiply_add(first: Limbs, second: Limbs, total: Limbs) -> Limbs:
    """`first * second + total`, in as many limbs as `total` has."""
    total, second = list(total), second + [0] * len(total)
    for shift, limb in enumerate(first):
        carry = 0
        for index in range(shift, len(total)):
            value = limb * second[index - shift] + total[index] + carry
            total[index], carry = value & 0xFFFF, value >> 16
    return total


def _shift_right(limbs: Limbs, bits: Any) -> Limbs:
    """The low 64 bits of five limbs, after a shift by at most 16."""
    return [(limbs[index] | limbs[index + 1] << 16) >> bits & 0xFFFF for index in range(4)]


def _split_mix(seeds: Array, first: int) -> list[Limbs]:
    """Two outputs of SplitMix64 in a row."""

    def xor_shift(number: Limbs, bits: int) -> Limbs:
        shifted = _shift_right([*number[1:], 0, 0], bits - 16)
        return [a ^ b for a, b in zip(number, shifted, strict=True)]

    high, low = stored(tuple(seeds.T))
    number = [low & 0xFFFF, low >> 16, high & 0xFFFF, high >> 16]
    number = _multiply_add(_constant([[first], [first + 1]]), _constant(_GOLDEN_GAMMA), number)
    for bits, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        number = _multiply_add(xor_shift(number, bits), _constant(factor), [0] * 4)
    number = stored(xor_shift(number, 31))
    return [[limb[output] for limb in number] for output in range(2)]


def _below(bound: Any, word: Limbs) -> Limbs:
    """Lemire's method without its rejection, which fewer than one deal in 10^16 needs."""
    return _multiply_add(word, _constant(bound), [0] * 8)[4:]


def _draws(seeds: Array, count: int) -> Limbs:
    """The first outputs of PCG. Its state is only multiplied, so powers give all at once."""
    high, low = _split_mix(seeds, 1)
    powers = [[pow(_PCG_MULTIPLIER, draw + 1, 2**128)] for draw in range(count)]
    state = _multiply_add([low[0] | 1, *low[1:], *high], _constant(powers, 8), [0] * 8)
    word, turn = [a ^ b for a, b in zip(state[:4], state[4:], strict=True)], state[7] >> 10
    for limbs in (1, 2):
        turns = (turn & 16 * limbs) > 0
        word = [jnp.where(turns, word[(index + limbs) % 4], word[index]) for index in range(4)]
    return _shift_right([*word, word[0]], turn & 15)


def deal(rules: _core.Rules, seeds: Array) -> Position:
    """The deals of seeds that are two words each: (games, 2)."""
    deck = 4 * rules.ranks
    lasts = np.arange(deck - 1, 0, -1, dtype=np.int8)[:, None]
    others = barrier(_below(lasts + 1, _draws(seeds, deck - 1))[0].astype(np.int8))

    def swap(place: Array, pair: Any) -> tuple[Array, None]:
        last, other = pair
        return jnp.where(place == last, other, jnp.where(place == other, last, place)), None

    # Each card's place is followed through the swaps, which needs no indexing.
    place = barrier(
        lax.scan(swap, CARD + jnp.zeros_like(others[0]), (lasts, others), unroll=True)[0]
    )
    under = highest_at(stored(place - rules.columns), place, CARD + jnp.zeros_like(place))

    in_columns = deck - rules.filled_cells
    level, column = jnp.divmod(place, rules.columns)
    in_column, in_deck = place < in_columns, place < deck
    return Position.of(
        rules,
        jnp.where(in_column, column, jnp.where(in_deck, place - in_columns + FIRST_CELL, ABSENT)),
        jnp.where(in_column & (level > 0), under, NO_CARD),
        jnp.where(in_column, level + 1, in_deck),
    )


def draw_seed(stream: Array, pool: Any) -> tuple[Array, Array]:
    """A seed from a range, an array of words, or 2^32 to 2^63 - 1; and the stream after it."""
    # A key is both a stream and a seed, whose deal takes the outputs 1 and 2.
    word, following = _split_mix(stream, 3)
    pool = range(2**32, 2**63) if pool is None else pool
    if isinstance(pool, range):
        size = (pool[-1] - pool[0]) // pool.step + 1
        index = word if size == 2**64 else _below(size, word)
        seed = _words(_multiply_add(index, _constant(pool.step), _constant(pool.start)))
    else:
        seed = jnp.asarray(pool)[_words(_below(len(pool), word))[:, 1]]
    return seed, _words(following)
