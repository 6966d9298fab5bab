//! The columns side by side, so that a pass along one is a pass along eight, a vector lane each.

use std::ops::Range;

use super::plane::{Plane, padded, per_card};
use crate::game::position::FIRST_CELL;
use crate::support::cpu::Isa;
use crate::{Card, Position};

pub(super) const LANES: usize = 8;
/// More than the most columns. The last one takes the cards that are in no column.
pub(super) const COLUMNS: usize = 2 * LANES;
const DEPTHS: usize = 64;

/// A card as the passes need it, or a vacant place below a column's first card.
#[derive(Clone, Copy)]
pub(super) struct Place(u32);

impl Place {
    const ALL: [Self; 64] = {
        let mut all = [Self(u32::from_le_bytes([64, 0, 0, 63])); 64];
        let mut card = 0;
        while card < Card::COUNT {
            let (rank, suit) = (card as u8 / 4, card % 4);
            let bit = rank + [0, 16, 48, 32][suit];
            all[card] = Self(u32::from_le_bytes([bit, 8 * suit as u8, 0, rank]));
            card += 1;
        }
        all
    };

    /// The card with this number, or a vacant place for [`Card::NONE`].
    #[inline(always)]
    pub fn of(card: u8) -> Self {
        Self::ALL[usize::from(card % 64)]
    }

    /// The card as a set of two words. In each word the low half has a black suit and the high
    /// half a red one, with a bit for each rank.
    #[inline(always)]
    pub fn set(self) -> [u32; 2] {
        let bit = self.0 & 255;
        [1u32.unbounded_shl(bit), 1u32.unbounded_shl(bit.wrapping_sub(32))]
    }

    /// The card's rank. That of a vacant place is far above a king's.
    #[inline(always)]
    pub fn rank(self) -> u32 {
        self.0 >> 24
    }

    /// Where the card's suit begins in a word that has a byte for each suit.
    #[inline(always)]
    pub fn suit_shift(self) -> u32 {
        self.0 >> 8 & 31
    }
}

/// The cards by depth and column, with the exposed ones at depth 0. Many positions use it in turn.
#[repr(align(64))]
pub(crate) struct Table {
    places: [[Place; COLUMNS]; DEPTHS],
    /// What the last pass found at each place.
    found: [[u32; COLUMNS]; DEPTHS],
    /// For each card, its place, always below `DEPTHS * COLUMNS`. Relying on that, and not masking
    /// each one where it is used, makes `"counts"` 4% faster to write.
    index: [u16; 64],
    /// For each card, how many lie on top of it.
    pub covering: Plane,
    /// For each card, its column, or the last of [`COLUMNS`].
    pub column: Plane,
    /// For each card, a byte of ones if it is in a column.
    pub inside: Plane,
    depth: usize,
}

impl Table {
    pub const EMPTY: Self = Self {
        places: [[Place(0); COLUMNS]; DEPTHS],
        found: [[0; COLUMNS]; DEPTHS],
        index: [0; 64],
        covering: [0; 64],
        column: [0; 64],
        inside: [0; 64],
        depth: 0,
    };

    /// Sets the planes alone.
    #[inline(always)]
    pub fn measure(&mut self, isa: impl Isa, position: &Position) {
        let (piles, levels) = (padded(position.piles(), u8::MAX), padded(position.levels(), 0));
        self.inside = per_card!(card => u8::from(piles[card] < FIRST_CELL).wrapping_neg());
        self.column = per_card!(card => (piles[card] | !self.inside[card]) % COLUMNS as u8);
        let heights = position.heights().first_chunk().expect("there are more piles than columns");
        let height = self.of_column(isa, heights);
        self.covering = per_card!(card => height[card].saturating_sub(levels[card] + 1));
        self.depth = 1 + usize::from(self.covering.iter().copied().fold(0, u8::max));
    }

    /// Lays out the position that was measured.
    #[inline(always)]
    pub fn lay_out(&mut self) {
        self.index = per_card!(card => u16::from(self.covering[card] % DEPTHS as u8) * COLUMNS as u16
            + u16::from(self.column[card] % COLUMNS as u8));
        self.places[..self.depth].fill([Place::of(Card::NONE); COLUMNS]);
        let places = self.places.as_flattened_mut();
        // Indices are read thirteen at a time: where speculative store bypass is switched off, as
        // in some virtual machines, a load waits for the addresses of all earlier stores.
        for (&indices, some) in
            self.index.as_chunks::<13>().0.iter().zip(Place::ALL.as_chunks::<13>().0)
        {
            for (index, &place) in indices.into_iter().zip(some) {
                // SAFETY: every index is within the table.
                *unsafe { places.get_unchecked_mut(usize::from(index)) } = place;
            }
        }
    }

    /// The height of the tallest column, and at least 1.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// For each card, the value of its column, or 0 if it is in none.
    #[inline(always)]
    pub fn of_column(&self, isa: impl Isa, values: &[u8; COLUMNS]) -> Plane {
        let found = isa.look_up(values, &self.column);
        per_card!(card => found[card] & self.inside[card])
    }

    /// The one or two batches of eight columns.
    #[inline(always)]
    pub(super) fn batches(position: &Position) -> Range<usize> {
        0..1 + usize::from(usize::from(position.rules().columns()) > LANES)
    }

    /// The places of eight columns from the top down, each with room for what a pass finds.
    #[inline(always)]
    pub(super) fn depths(
        &mut self,
        batch: usize,
    ) -> impl DoubleEndedIterator<Item = (&[Place; LANES], &mut [u32; LANES])> {
        let depths = self.places[..self.depth].iter().zip(&mut self.found);
        depths.map(move |(places, found)| {
            (&places.as_chunks().0[batch % 2], &mut found.as_chunks_mut().0[batch % 2])
        })
    }

    /// The four bytes that the last pass found for each card, or 0 if it is in no column.
    #[inline(always)]
    pub(super) fn found(&self, isa: impl Isa) -> [Plane; 4] {
        let mut words = [0; 64];
        for (word, &index) in words[..Card::COUNT].iter_mut().zip(&self.index) {
            // SAFETY: every index is within the table.
            *word = *unsafe { self.found.as_flattened().get_unchecked(usize::from(index)) };
        }
        let mut planes = isa.bytes_of(&words);
        for plane in &mut planes {
            *plane = per_card!(card => plane[card] & self.inside[card]);
        }
        planes
    }
}
