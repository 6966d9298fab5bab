"""The whole algorithm from a seed to its deal, for a port to another language.

SplitMix64 mixes the seed, so that neighbouring seeds are unrelated. Its first two outputs start a
PCG generator (`Pcg64Mcg` of the `rand_pcg` crate), which drives a Fisher-Yates shuffle.
"""

from collections.abc import Iterator

import freecell as fc

M64 = 2**64 - 1


def split_mix(seed: int, index: int) -> int:
    z = (seed + index * 0x9E3779B97F4A7C15) & M64
    z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & M64
    z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & M64
    return z ^ (z >> 31)


def pcg(seed: int) -> Iterator[int]:
    state = (split_mix(seed, 1) << 64) | split_mix(seed, 2) | 1
    while True:
        state = state * 0x2360ED051FC65DA44385DF649FCCF645 % 2**128
        word, turn = ((state >> 64) ^ state) & M64, state >> 122
        yield ((word >> turn) | (word << (64 - turn))) & M64


def below(bound: int, words: Iterator[int]) -> int:
    """An exactly uniform number below `bound`, by Lemire's method."""
    while True:
        number, fraction = divmod(next(words) * bound, 1 << 64)
        if fraction >= 2**64 % bound:
            return number


def shuffled_deck(seed: int, ranks: int = 13) -> list[int]:
    deck, words = list(range(4 * ranks)), pcg(seed)
    for last in range(len(deck) - 1, 0, -1):
        other = below(last + 1, words)
        deck[last], deck[other] = deck[other], deck[last]
    return deck


if __name__ == "__main__":
    # The cards go across the columns, one at a time.
    deck = shuffled_deck(7)
    game = fc.Game(seed=7)
    assert game.columns == tuple(tuple(deck[column::8]) for column in range(8))
    print(game)
