//! The arrays that a batch writes into.

use fearless_simd::Simd;

use super::{Episode, Outcome};
use crate::Action;
use crate::observe::table::Scratch;
use crate::observe::{Canvas, View, write_mask_with};

/// A row for each environment. Flags are written as 0 or 1.
#[derive(Debug)]
pub struct Outputs<'a> {
    /// The observations.
    pub observations: Canvas<'a>,
    /// The action masks.
    pub masks: &'a mut [[u8; Action::COUNT]],
    /// The rewards.
    pub rewards: &'a mut [f64],
    /// Whether the step terminated the episode.
    pub terminated: &'a mut [u8],
    /// Whether the step reached the limit.
    pub truncated: &'a mut [u8],
    /// Whether the game is won.
    pub won: &'a mut [u8],
    /// Whether the action was illegal.
    pub illegal: &'a mut [u8],
    /// Whether an episode began.
    pub started: &'a mut [u8],
    /// The seed, deal number or board index of an episode that began, and otherwise 0.
    pub origins: &'a mut [u64],
}

fn take_front<'a, T>(values: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    values.split_off_mut(..count).expect("the lengths were checked")
}

impl Outputs<'_> {
    /// Whether every array has exactly `rows` rows.
    pub(super) fn fit(&self, rows: usize, view: View) -> bool {
        let flags = [&self.terminated, &self.truncated, &self.won, &self.illegal, &self.started];
        self.observations.fits(rows, view)
            && [self.masks.len(), self.rewards.len(), self.origins.len()] == [rows; 3]
            && flags.iter().all(|flags| flags.len() == rows)
    }

    /// Splits off the first `rows` rows.
    pub(super) fn take_front(&mut self, rows: usize) -> Self {
        Self {
            observations: self.observations.take_front(rows),
            masks: take_front(&mut self.masks, rows),
            rewards: take_front(&mut self.rewards, rows),
            terminated: take_front(&mut self.terminated, rows),
            truncated: take_front(&mut self.truncated, rows),
            won: take_front(&mut self.won, rows),
            illegal: take_front(&mut self.illegal, rows),
            started: take_front(&mut self.started, rows),
            origins: take_front(&mut self.origins, rows),
        }
    }

    /// Writes what the rows from `first` on show of their positions.
    #[inline(always)]
    pub(super) fn show(
        &mut self,
        simd: impl Simd,
        first: usize,
        episodes: &[Episode],
        scratch: &mut Scratch,
    ) {
        self.observations.write_within(
            simd,
            first,
            episodes.iter().map(Episode::position),
            scratch,
        );
        let rows = self.masks[first..].iter_mut().zip(&mut self.won[first..]);
        for ((mask, won), episode) in rows.zip(episodes) {
            write_mask_with(simd, &episode.mask(), mask);
            *won = episode.position().is_won().into();
        }
    }

    /// Clears the fields that most steps leave at zero.
    #[inline(always)]
    pub(super) fn clear_events(&mut self) {
        for flags in
            [&mut self.terminated, &mut self.truncated, &mut self.illegal, &mut self.started]
        {
            flags.fill(0);
        }
        self.origins.fill(0);
    }

    /// Records a step, after [`Self::clear_events`].
    #[inline(always)]
    pub(super) fn record_step(&mut self, row: usize, outcome: Outcome) {
        self.rewards[row] = outcome.reward;
        if outcome.terminated | outcome.truncated | outcome.illegal {
            self.terminated[row] = outcome.terminated.into();
            self.truncated[row] = outcome.truncated.into();
            self.illegal[row] = outcome.illegal.into();
        }
    }

    /// Records that an episode began.
    #[inline]
    pub(super) fn record_start(&mut self, row: usize, episode: &Episode) {
        self.illegal[row] = 0;
        self.started[row] = 1;
        self.origins[row] = episode.origin().value().unwrap_or(0);
    }
}
