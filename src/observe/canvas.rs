//! Writing observations into a caller's array.

use fearless_simd::{prelude::*, u8x32};

use super::table::{Scratch, Table};
use super::transpose::transpose;
use super::{View, card_features, grid, reach};
use crate::support::cpu::{self, dispatch};
use crate::{Card, Position};

/// Room for a whole number of observations in one view, one after another.
#[derive(Debug)]
pub struct Canvas<'a> {
    view: View,
    /// The view uses one of these two, and the other is empty.
    floats: &'a mut [f32],
    bytes: &'a mut [u8],
}

impl<'a> Canvas<'a> {
    /// Room for [`View::Features`].
    pub fn floats(floats: &'a mut [f32]) -> Self {
        Self { view: View::Features, floats, bytes: &mut [] }
    }

    /// Room for any other view.
    ///
    /// # Panics
    /// If the view is [`View::Features`].
    pub fn bytes(view: View, bytes: &'a mut [u8]) -> Self {
        assert!(view != View::Features, "the features are floats");
        Self { view, floats: &mut [], bytes }
    }

    /// Whether this is room for exactly `rows` observations in `view`.
    pub(crate) fn fits(&self, rows: usize, view: View) -> bool {
        self.view == view && self.floats.len() + self.bytes.len() == rows * view.size()
    }

    /// Splits off the first `rows` observations.
    pub(crate) fn take_front(&mut self, rows: usize) -> Self {
        let size = ..rows * self.view.size();
        Self {
            view: self.view,
            floats: self.floats.split_off_mut(size).unwrap_or_default(),
            bytes: self.bytes.split_off_mut(size).unwrap_or_default(),
        }
    }

    /// Shows `positions` as the first observations.
    ///
    /// # Panics
    /// If [`View::check`] refuses one of them.
    pub fn write<'p>(&mut self, positions: impl IntoIterator<Item = &'p Position>) {
        self.write_using(0, &mut positions.into_iter(), &mut { Scratch::NEW });
    }

    fn write_using(
        &mut self,
        first: usize,
        positions: &mut dyn Iterator<Item = &Position>,
        scratch: &mut Scratch,
    ) {
        dispatch!(simd => self.write_with(simd, first, positions, scratch));
    }

    #[inline(always)]
    fn write_with<'p, S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        positions: impl Iterator<Item = &'p Position>,
        scratch: &mut Scratch,
    ) {
        match self.view {
            View::Features | View::Counts | View::Reach => {
                for (row, position) in (first..).zip(positions) {
                    self.write_features(simd, row, position, scratch);
                }
            }
            View::Cards => self.write_cards(simd, first, positions),
            View::Grid => {
                let (mut rules, mut blank) = (None, [0; _]);
                for (out, position) in rows(self.bytes)[first..].iter_mut().zip(positions) {
                    if rules.replace(position.rules()) != Some(position.rules()) {
                        blank = grid::blank(position.rules());
                    }
                    *out = blank;
                    grid::fill(position, out);
                }
            }
        }
    }

    /// [`Self::write`] within a kernel. Only the shortest view is compiled into that.
    #[inline(always)]
    pub(crate) fn write_within<'p>(
        &mut self,
        simd: impl Simd,
        first: usize,
        positions: impl Iterator<Item = &'p Position>,
        scratch: &mut Scratch,
    ) {
        match self.view {
            View::Cards => self.write_cards(simd, first, positions),
            _ => self.write_using(first, &mut { positions }, scratch),
        }
    }

    /// For each card, its pile and the card that it lies on.
    #[inline(always)]
    fn write_cards<'p, S: Simd>(
        &mut self,
        simd: S,
        first: usize,
        positions: impl Iterator<Item = &'p Position>,
    ) {
        let rows: &mut [[u8; 2 * Card::COUNT]] = rows(self.bytes);
        for (out, position) in rows[first..].iter_mut().zip(positions) {
            // The two blocks overlap, so that each is a whole vector.
            for start in [0, Card::COUNT - 32] {
                let block = |values: &[u8]| u8x32::from_slice(simd, &values[start..][..32]);
                let (low, high) = block(position.piles()).interleave(block(position.supports()));
                low.combine(high).store_slice(&mut out[2 * start..][..64]);
            }
        }
    }

    /// Writes one observation in a view that has features for each card.
    #[inline(always)]
    fn write_features<S: Simd>(
        &mut self,
        simd: S,
        row: usize,
        position: &Position,
        scratch: &mut Scratch,
    ) {
        let deck_size = position.rules().deck_size() as usize;
        let mut table = Table::new(simd, position, scratch);
        let [front, back] = card_features::planes(simd, position, &mut table);
        if self.view == View::Reach {
            let out = fetching_next(rows(rows::<_, { reach::WIDTH }>(self.bytes)), row);
            let last = reach::last_planes(simd, position, &mut table, &back);
            for (planes, first) in [(&front, 0), (&back, 16), (&last, reach::WIDTH - 16)] {
                transpose(simd, planes, first, out);
            }
            return out[deck_size..].fill([0; _]);
        }
        let mut counts = None;
        let out = match self.view {
            View::Counts => fetching_next(rows(rows(self.bytes)), row),
            _ => counts.insert([[0; _]; _]),
        };
        for (planes, first) in [(&front, 0), (&back, 16)] {
            transpose(simd, planes, first, out);
        }
        out[deck_size..].fill([0; _]);
        if let Some(counts) = &counts {
            card_features::scale(simd, position.rules(), counts, &mut rows(rows(self.floats))[row]);
        }
    }
}

fn rows<T, const SIZE: usize>(values: &mut [T]) -> &mut [[T; SIZE]] {
    values.as_chunks_mut().0
}

/// One of `all`. A large batch outgrows the cache, so the next is asked for meanwhile.
#[inline(always)]
fn fetching_next<T>(all: &mut [T], row: usize) -> &mut T {
    if let Some(next) = all.get(row + 1) {
        cpu::prefetch(next);
    }
    &mut all[row]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::observe::write_mask_with;
    use crate::support::cpu::Path;
    use crate::support::random::{Purpose, Random};
    use crate::{Action, Autoplay, Rules};

    fn show(path: Path, view: View, position: &Position) -> (Vec<f32>, Vec<u8>, Vec<u8>) {
        let (mut floats, mut bytes) = (vec![-1.0; view.size()], vec![99; view.size()]);
        let mut canvas = Canvas { view, floats: &mut floats, bytes: &mut bytes };
        let mut mask = [9; Action::COUNT];
        dispatch!(path, simd => {
            canvas.write_with(simd, 0, std::iter::once(position), &mut { Scratch::NEW });
            write_mask_with(simd, &position.legal_actions(), &mut mask);
        });
        (floats, bytes, mask.into())
    }

    #[test]
    fn every_instruction_set_writes_the_same() {
        let mut random = Random::new(0, Purpose::Actions);
        for seed in 0..40 {
            let rules =
                Rules::new(4 + seed as u8 % 5, 8 - seed as u8 % 3, 13).unwrap().mix(seed as usize);
            let mut position = Position::from_seed(rules, seed);
            for _ in 0..50 {
                let legal = position.legal_actions();
                for &(_, view) in View::NAMED {
                    let outputs: Vec<_> =
                        Path::all().map(|(_, path)| show(path, view, &position)).collect();
                    assert!(outputs.iter().all(|output| *output == outputs[0]));
                    let ones = (0..).zip(&outputs[0].2).filter(|&(_, &entry)| entry != 0);
                    assert!(ones.map(|(index, _)| index).eq(legal.iter().map(Action::index)));
                }
                let choice = random.below(legal.len().max(1).into());
                let Some(action) = legal.nth(choice as u32) else { break };
                position.apply(action);
                position.collect(Autoplay::Safe);
            }
        }
    }
}
