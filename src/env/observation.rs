//! Positions and masks as arrays.

use serde::{Deserialize, Serialize};

use super::features::{self, CARD_FEATURES, padded};
use crate::cpu::{self, Isa, Kernel};
use crate::position::{FIRST_CELL, HOME};
use crate::{Action, ActionSet, Card, Position, Rules};

/// The tallest column that a deal can reach: 13 dealt, then a queen down to an ace on a king.
const GRID_DEPTH: usize = 25;
const GRID_WIDTH: usize = 10;
/// The cells and the foundations lie above the columns.
const GRID_HEADER: usize = 2;
const GRID_SIZE: usize = (GRID_HEADER + GRID_DEPTH) * GRID_WIDTH;
const GRID_NO_SLOT: u8 = Card::NONE + 1;

/// A way to show a position as a two-dimensional array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Observation {
    /// For each card, the floats named in [`CARD_FEATURES`].
    Features,
    /// For each card, a byte for where it is and a byte for what it lies on.
    Cards,
    /// The table as it is laid out, in bytes.
    Grid,
}

/// A board that could outgrow the grid observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the \"grid\" observation holds columns of {GRID_DEPTH} cards, but a run built on {card} could reach {height}"
)]
pub struct TooTall {
    card: Card,
    height: usize,
}

impl Observation {
    /// The rows and columns of the array, under any rules.
    pub const fn shape(self) -> [usize; 2] {
        match self {
            Self::Features => [Card::COUNT, CARD_FEATURES.len()],
            Self::Cards => [Card::COUNT, 2],
            Self::Grid => [GRID_HEADER + GRID_DEPTH, GRID_WIDTH],
        }
    }

    /// The number of values in the array.
    pub const fn size(self) -> usize {
        self.shape()[0] * self.shape()[1]
    }

    /// Checks that `position`, and all that can follow it, can be shown.
    pub fn check(self, position: &Position) -> Result<(), TooTall> {
        if self == Self::Grid {
            for card in (position.rules().deck() - position.home()).iter() {
                let height = usize::from(position.levels()[card.index()] + 1 + card.rank());
                if height > GRID_DEPTH {
                    return Err(TooTall { card, height });
                }
            }
        }
        Ok(())
    }
}

/// Room for a whole number of observations of one kind, one after another.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum Observations<'a> {
    Features(&'a mut [f32]),
    Cards(&'a mut [u8]),
    Grid(&'a mut [u8]),
}

impl Observations<'_> {
    /// The kind of observation.
    pub fn kind(&self) -> Observation {
        match self {
            Self::Features(_) => Observation::Features,
            Self::Cards(_) => Observation::Cards,
            Self::Grid(_) => Observation::Grid,
        }
    }

    pub(super) fn values(&self) -> usize {
        match self {
            Self::Features(values) => values.len(),
            Self::Cards(values) | Self::Grid(values) => values.len(),
        }
    }

    /// Splits off the first `rows` observations.
    pub(super) fn take_front(&mut self, rows: usize) -> Self {
        let size = rows * self.kind().size();
        match self {
            Self::Features(values) => Self::Features(super::outputs::take_front(values, size)),
            Self::Cards(values) => Self::Cards(super::outputs::take_front(values, size)),
            Self::Grid(values) => Self::Grid(super::outputs::take_front(values, size)),
        }
    }

    /// Shows `position` as observation number `row`.
    ///
    /// # Panics
    /// If [`Observation::check`] refuses the position.
    pub fn write(&mut self, row: usize, position: &Position) {
        struct Write<'a, 'b>(&'a mut Observations<'b>, usize, &'a Position);

        impl Kernel for Write<'_, '_> {
            type Output = ();

            #[inline(always)]
            fn run(self, isa: impl Isa) {
                self.0.write_with(isa, self.1, std::iter::once(self.2));
            }
        }

        cpu::dispatch(Write(self, row, position));
    }

    /// Shows `positions`, which have the same rules, as the observations from number `first` on.
    #[inline(always)]
    pub(super) fn write_with<'p>(
        &mut self,
        isa: impl Isa,
        first: usize,
        positions: impl Iterator<Item = &'p Position>,
    ) {
        match self {
            Self::Features(values) => {
                let mut scratch = features::Scratch::EMPTY;
                for (out, position) in values.as_chunks_mut().0[first..].iter_mut().zip(positions) {
                    features::write(isa, position, &mut scratch, out);
                }
            }
            Self::Cards(values) => {
                for (out, position) in values.as_chunks_mut().0[first..].iter_mut().zip(positions) {
                    write_cards(isa, position, out);
                }
            }
            Self::Grid(values) => {
                let mut blank = None;
                for (out, position) in values.as_chunks_mut().0[first..].iter_mut().zip(positions) {
                    *out = *blank.get_or_insert_with(|| blank_grid(position.rules()));
                    fill_grid(position, out);
                }
            }
        }
    }
}

#[inline(always)]
fn write_cards(isa: impl Isa, position: &Position, out: &mut [u8; 2 * Card::COUNT]) {
    // Two overlapping blocks of 32 cards vectorise whole; one block of 52 leaves a scalar tail.
    for first in [0, Card::COUNT - 32] {
        let block = |values: &[u8; Card::COUNT]| *values[first..].first_chunk().expect("32 cards");
        let pairs = isa.interleave(block(position.piles()), block(position.supports()));
        out[2 * first..][..64].copy_from_slice(&pairs);
    }
}

/// The grid with no cards on it.
#[inline(always)]
fn blank_grid(rules: Rules) -> [u8; GRID_SIZE] {
    let row = |slots: u8| -> [u8; GRID_WIDTH] {
        std::array::from_fn(|slot| if (slot as u8) < slots { Card::NONE } else { GRID_NO_SLOT })
    };
    let mut grid = [0; GRID_SIZE];
    let rows = grid.as_chunks_mut().0;
    rows.fill(row(rules.columns()));
    (rows[0], rows[1]) = (row(rules.cells()), row(4));
    grid
}

/// Puts the cards on a blank grid.
#[inline(always)]
fn fill_grid(position: &Position, out: &mut [u8; GRID_SIZE]) {
    use std::hint::select_unpredictable as select;
    // The places are found in a loop of their own, which vectorises.
    let (piles, levels) = (padded(position.piles(), 0), padded(position.levels(), 0));
    let mut places = [0; 64];
    for (card, place) in (0..64u16).zip(&mut places) {
        let (pile, level) =
            (u16::from(piles[usize::from(card)]), u16::from(levels[usize::from(card)]));
        let in_column = (GRID_HEADER as u16 + level) * GRID_WIDTH as u16 + pile;
        let above = select(
            pile < HOME.into(),
            pile.wrapping_sub(FIRST_CELL.into()),
            GRID_WIDTH as u16 + card % 4,
        );
        *place = select(pile < FIRST_CELL.into(), in_column, above);
    }
    // Cards come in rising rank, so the last one written to a foundation is its top.
    for (card, &place) in places[..position.rules().deck_size() as usize].iter().enumerate() {
        out[usize::from(place)] = card as u8;
    }
}

/// Writes 1 for each action in the set, and 0 for the rest.
pub fn write_mask(actions: &ActionSet, out: &mut [u8; Action::COUNT]) {
    write_mask_with(cpu::Portable, actions, out);
}

#[inline(always)]
pub(super) fn write_mask_with(isa: impl Isa, actions: &ActionSet, out: &mut [u8; Action::COUNT]) {
    let [a, b, c, d, e] = actions.0.map(|cards| cards.0);
    let (blocks, tail) = out.as_chunks_mut::<64>();
    isa.spread(a | b << 52, &mut blocks[0]);
    isa.spread(b >> 12 | c << 40, &mut blocks[1]);
    isa.spread(c >> 24 | d << 28, &mut blocks[2]);
    isa.spread(d >> 36 | e << 16, &mut blocks[3]);
    // The last four actions put a king on a card, which is never legal.
    tail.fill(0);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::env::{Episode, Settings};

    struct Show<'a>(&'a Position);

    impl Kernel for Show<'_> {
        type Output = (Vec<f32>, [u8; Action::COUNT], [u8; 2 * Card::COUNT]);

        #[inline(always)]
        fn run(self, isa: impl Isa) -> Self::Output {
            let (mut features, mut mask) =
                (vec![-1.0; Observation::Features.size()], [9; Action::COUNT]);
            Observations::Features(&mut features).write_with(isa, 0, std::iter::once(self.0));
            write_mask_with(isa, &self.0.legal_actions(), &mut mask);
            let mut cards = [99; _];
            write_cards(isa, self.0, &mut cards);
            (features, mask, cards)
        }
    }

    #[test]
    fn every_instruction_set_writes_the_same() {
        let settings = Settings::default();
        let mut episode = Episode::new(&settings, 0);
        for _ in 0..2000 {
            let action = episode.sample_action().index().into();
            if episode.step(&settings, action).is_err() {
                episode.reset(&settings, None, None);
            }
            let outputs = cpu::under_each(|| Show(episode.position()));
            assert!(outputs.iter().all(|output| *output == outputs[0]));
            let ones =
                (0..Action::COUNT as u16).filter(|&index| outputs[0].1[usize::from(index)] != 0);
            assert!(ones.eq(episode.legal_actions().iter().map(Action::index)));
        }
    }
}
