//! The options of an environment.

use serde::{Deserialize, Serialize};

use super::PoolWeights;
use crate::observe::{TooTall, View};
use crate::{Autoplay, Deals, Position, Rules};

/// What a step pays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reward {
    /// Cards sent home over the deck size, plus 1 for a win.
    Progress,
    /// 1 for a win.
    Win,
}

/// What an illegal action does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum OnIllegal {
    /// It takes a step that changes nothing.
    Noop,
    /// It is refused with an error.
    Raise,
    /// It ends the episode.
    Terminate,
}

/// The options that all episodes of an environment share.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The rules of the game.
    pub rules: Rules,
    /// How positions are shown.
    pub view: View,
    /// What goes home after the deal and after each step.
    pub autoplay: Autoplay,
    /// What a step pays.
    pub reward: Reward,
    /// Subtracted on every step.
    pub step_penalty: f64,
    /// Subtracted on terminating without a win.
    pub loss_penalty: f64,
    /// What an illegal action does.
    pub on_illegal: OnIllegal,
    /// Whether an action that returns to a position of the episode is illegal.
    pub mask_repeats: bool,
    /// The step at which an episode is truncated.
    pub max_steps: Option<u64>,
    /// The deals to draw from, in place of each episode's own stream of seeds.
    pub pool: Option<Deals>,
    /// How likely each deal of the pool is, if not all alike: see [`Self::set_pool`].
    pub weights: Option<PoolWeights>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rules: Rules::STANDARD,
            view: View::Features,
            autoplay: Autoplay::Safe,
            reward: Reward::Progress,
            step_penalty: 0.0,
            loss_penalty: 0.0,
            on_illegal: OnIllegal::Noop,
            mask_repeats: true,
            max_steps: Some(300),
            pool: None,
            weights: None,
        }
    }
}

/// Why [`Settings`] cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum InvalidSettings {
    #[error("{0} must be a finite number, not {1}")]
    NotFinite(&'static str, f64),
    /// The pool is empty, or has a number that names no deal, which [`Deals::check`] finds.
    #[error("the pool of deals is empty, or has a number that names no deal")]
    EmptyPool,
    #[error("weights need a pool: give seeds, deals or boards")]
    NoPool,
    #[error("weights must have one entry for each of the {expected} deals, not {found}")]
    WeightCount { expected: u128, found: usize },
    #[error("weights[{index}] must be finite and at least 0, not {weight}")]
    Weight { index: usize, weight: f64 },
    #[error("the weights are all 0, so no deal could be drawn")]
    AllZero,
    #[error("the weights are those of another pool")]
    OtherWeights,
    #[error("the board has other rules than the environment")]
    OtherRules,
    #[error(transparent)]
    TooTall(#[from] TooTall),
}

impl Settings {
    /// Checks the penalties and the pool.
    pub fn check(&self) -> Result<(), InvalidSettings> {
        for (name, penalty) in
            [("step_penalty", self.step_penalty), ("loss_penalty", self.loss_penalty)]
        {
            if !penalty.is_finite() {
                return Err(InvalidSettings::NotFinite(name, penalty));
            }
        }
        if self.weights.as_ref().is_some_and(|weights| !weights.fit(self.pool.as_ref())) {
            return Err(InvalidSettings::OtherWeights);
        }
        self.pool.iter().try_for_each(|pool| self.check_pool(pool))
    }

    pub(super) fn check_pool(&self, pool: &Deals) -> Result<(), InvalidSettings> {
        match pool {
            _ if pool.is_empty() || pool.check().is_err() => Err(InvalidSettings::EmptyPool),
            Deals::Boards(boards) => boards.iter().try_for_each(|board| self.check_start(board)),
            _ => Ok(()),
        }
    }

    /// Checks that an episode can start from this position.
    pub fn check_start(&self, start: &Position) -> Result<(), InvalidSettings> {
        if start.rules() != self.rules {
            return Err(InvalidSettings::OtherRules);
        }
        Ok(self.view.check(start)?)
    }
}

#[test]
fn a_pool_is_refused_just_when_one_of_its_numbers_names_no_deal() {
    use crate::{DealNumber, Integers};
    let most = DealNumber::LIMITS.max;
    let passes = |numbers| {
        Settings { pool: Some(Deals::Numbers(numbers)), ..Settings::default() }.check().is_ok()
    };
    for start in [0, 1, 2, most - 1, most, most + 1, u64::MAX] {
        for step in [0, 1, 2, u64::MAX, most, 1 << 63] {
            for len in 1..4 {
                let range = Integers::Range { start, step, len };
                let list: Vec<_> = (0..len as u64).map(|index| range.get(index)).collect();
                let is_valid = list.iter().all(|&number| DealNumber::new(number).is_ok());
                assert_eq!([passes(range), passes(Integers::List(list))], [is_valid; 2]);
            }
        }
    }
    assert!(!passes(Integers::Range { start: 1, step: 1, len: u128::MAX }));
}
