//! Sets of cards as bitboards.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use serde::{Deserialize, Serialize};

use super::{Card, Suit};

const CLUBS: u64 = 0x1_1111_1111_1111;
const DIAMONDS: u64 = CLUBS << 1;
const HEARTS: u64 = CLUBS << 2;
const SPADES: u64 = CLUBS << 3;

/// A set of cards: bit `i` is card `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "u64")]
pub struct CardSet(pub(crate) u64);

impl From<u64> for CardSet {
    /// Ignores the bits that name no card.
    fn from(bits: u64) -> Self {
        Self(bits) & Self::ALL
    }
}

/// The top bit of each byte. As one instruction, it saves a sixth of reading a `"cards"` row.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn top_bits(bytes: [u8; 16]) -> u16 {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: every x86-64 processor has SSE2, and the unaligned load reads the 16 bytes given.
    unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u16 }
}

#[cfg(not(target_arch = "x86_64"))]
use portable_top_bits as top_bits;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn portable_top_bits(bytes: [u8; 16]) -> u16 {
    // The product gathers the top bit of each of eight bytes into the top byte.
    let gather = |eight: u64| (eight & 0x8080_8080_8080_8080).wrapping_mul(0x0002_0408_1020_4081);
    let both = u128::from_le_bytes(bytes);
    (gather(both as u64) >> 56 | gather((both >> 64) as u64) >> 56 << 8) as u16
}

impl CardSet {
    /// No cards.
    pub const EMPTY: Self = Self(0);
    /// All 52 cards.
    pub const ALL: Self = Self::below_rank(13);
    /// The diamonds and the hearts.
    pub(crate) const RED: Self = Self(DIAMONDS | HEARTS);

    /// The set of one card.
    #[inline]
    pub const fn of(card: Card) -> Self {
        Self(1 << card.0)
    }

    /// The set of the card with this number, or the empty set for [`Card::NONE`].
    #[inline]
    pub(crate) const fn of_index(index: u8) -> Self {
        Self((1 << index) & Self::ALL.0)
    }

    /// The cards of the lowest `rank` ranks; `rank` is at most 13.
    #[inline]
    pub(crate) const fn below_rank(rank: u8) -> Self {
        Self((1 << (4 * rank)) - 1)
    }

    /// The cards of one suit.
    #[inline]
    pub const fn of_suit(suit: Suit) -> Self {
        Self(CLUBS << suit as u8)
    }

    /// The cards whose entries in two per-card arrays are equal.
    #[inline(always)]
    pub(crate) fn matching(one: &[u8; Card::COUNT], other: &[u8; Card::COUNT]) -> Self {
        Self::where_true(|card| one[card] == other[card])
    }

    /// The cards whose entry in a per-card array is at least `bound`.
    #[inline(always)]
    pub(crate) fn where_at_least(values: &[u8; Card::COUNT], bound: u8) -> Self {
        Self::where_true(|card| values[card] >= bound)
    }

    #[inline(always)]
    fn where_true(test: impl Fn(usize) -> bool) -> Self {
        let mut set = 0;
        // The last block overlaps the one before, so that each is a whole vector.
        for first in [0, 16, 32, Card::COUNT - 16] {
            let mut flags = [0; 16];
            for (card, flag) in (first..).zip(&mut flags) {
                *flag = if test(card) { u8::MAX } else { 0 };
            }
            set |= u64::from(top_bits(flags)) << first;
        }
        Self(set)
    }

    /// The number of cards in the set.
    #[inline]
    pub const fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether the set has no cards.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether `card` is in the set.
    #[inline]
    pub const fn contains(self, card: Card) -> bool {
        self.0 >> card.0 & 1 != 0
    }

    /// The lowest card in the set.
    #[inline]
    pub const fn first(self) -> Option<Card> {
        if self.0 == 0 { None } else { Some(Card(self.0.trailing_zeros() as u8)) }
    }

    /// The cards, lowest first.
    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = Card> {
        std::iter::from_fn(move || {
            let card = self.first()?;
            self.0 &= self.0 - 1;
            Some(card)
        })
    }

    /// This set if `condition` holds, else the empty set, without a branch.
    #[inline]
    pub(crate) fn when(self, condition: bool) -> Self {
        Self(std::hint::select_unpredictable(condition, self.0, 0))
    }

    /// The other card of each card's rank and colour.
    #[inline]
    pub(crate) const fn twins(self) -> Self {
        let set = self.0;
        Self((set & CLUBS) << 3 | (set & SPADES) >> 3 | (set & DIAMONDS) << 1 | (set & HEARTS) >> 1)
    }

    /// The next higher card of each card's suit.
    #[inline]
    pub(crate) const fn successors(self) -> Self {
        Self(self.0 << 4 & Self::ALL.0)
    }
}

impl BitOr for CardSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for CardSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for CardSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for CardSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_bits_are_gathered_alike_everywhere() {
        for bits in 0..=u16::MAX {
            let bytes = std::array::from_fn(|byte| 0x7f + (bits >> byte & 1) as u8);
            assert_eq!([top_bits(bytes), portable_top_bits(bytes)], [bits; 2]);
        }
    }
}
