//! What the searches under a policy share.
//!
//! A heuristic scores positions, but a policy scores actions. So here each action has a cost, which
//! comes from its score beside the others of its position, and a line of play costs their sum.

use std::collections::TryReserveError;

use super::Row;
use crate::heuristic::scorer::{FromScratch, Scorer};
use crate::{Action, ActionSet, Position, Record};

/// What a policy thinks of each action in one position. Higher is better, and none is NaN.
pub type Scores = [f32; Action::COUNT];

/// A search on each of many deals, all in step. Show the policy [`Self::rows`], and pass its scores
/// to [`Self::branch`], until no row is left.
pub trait PolicySearch: Send + Sync {
    /// The positions that are to be scored, in the order of their deals.
    fn rows(&self) -> Box<dyn ExactSizeIterator<Item = Row<'_>> + '_>;

    /// Ends a deal's search as it stands. The next [`Self::branch`] passes over its rows.
    fn stop(&mut self, deal: usize);

    /// Takes every search one step further, with the scores divided by `temperature`. Returns the
    /// parent of each new row, as its number among all the rows that there have been.
    /// After an error the searches must not be used again.
    ///
    /// # Panics
    /// If `scores` has too few rows.
    fn branch(
        &mut self,
        scores: &[Scores],
        temperature: f64,
    ) -> Result<Vec<usize>, TryReserveError>;

    /// How each deal stands, and the actions that lead to the position which that describes.
    fn outcomes(&self) -> Vec<(Record, Vec<Action>)>;
}

/// Plays moves and finds those that win. The scores come later, from the policy. The step cost
/// serves only to price lookalikes, and did best on the validation seeds.
pub(super) fn unscored() -> impl Scorer<Memo = ()> {
    FromScratch::new(|_: &Position| 0.0, 0.125)
}

/// The costs of the actions in one position.
pub(super) struct Costs<'a> {
    scores: &'a Scores,
    temperature: f64,
    best: f64,
    /// The cost of the best action.
    least: f64,
}

/// Infinite scores would make NaN of a difference.
fn finite(scores: &Scores, action: Action) -> f64 {
    scores[usize::from(action.index())].clamp(f32::MIN, f32::MAX).into()
}

impl<'a> Costs<'a> {
    /// An action costs what its score lacks to the best one among `actions`.
    pub fn regrets(scores: &'a Scores, actions: ActionSet, temperature: f64) -> Self {
        let best = actions.iter().map(|action| finite(scores, action)).fold(f64::MIN, f64::max);
        Self { scores, temperature, best, least: 0.0 }
    }

    /// An action costs minus the logarithm of its probability under the softmax over `actions`.
    pub fn surprises(scores: &'a Scores, actions: ActionSet, temperature: f64) -> Self {
        let regrets = Self::regrets(scores, actions, temperature);
        let sum: f64 = actions.iter().map(|action| (-regrets.of(action)).exp()).sum();
        Self { least: sum.ln(), ..regrets }
    }

    pub fn of(&self, action: Action) -> f64 {
        self.least + (self.best - finite(self.scores, action)) / self.temperature
    }
}

/// The first of the best `actions`. With a temperature above 0, it is instead the one at `draw`
/// along the running sum of their softmax.
pub fn choose(scores: &Scores, actions: ActionSet, temperature: f64, draw: f64) -> Option<Action> {
    let regrets = Costs::regrets(scores, actions, temperature);
    if temperature == 0.0 {
        return actions.iter().find(|&action| finite(scores, action) == regrets.best);
    }
    let weight = |action| (-regrets.of(action)).exp();
    let (point, mut sum) = (draw * actions.iter().map(weight).sum::<f64>(), 0.0);
    actions.iter().find(|&action| {
        sum += weight(action);
        sum > point
    })
}
