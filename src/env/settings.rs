//! The options of an environment.

use serde::{Deserialize, Serialize};

use super::{Observation, TooTall};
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The rules of the game.
    pub rules: Rules,
    /// How positions are shown.
    pub observation: Observation,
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
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rules: Rules::STANDARD,
            observation: Observation::Features,
            autoplay: Autoplay::Safe,
            reward: Reward::Progress,
            step_penalty: 0.0,
            loss_penalty: 0.0,
            on_illegal: OnIllegal::Noop,
            mask_repeats: false,
            max_steps: Some(300),
            pool: None,
        }
    }
}

/// Why [`Settings`] cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum InvalidSettings {
    #[error("{0} must be a finite number, not {1}")]
    NotFinite(&'static str, f64),
    #[error("the pool of deals is empty")]
    EmptyPool,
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
        match &self.pool {
            Some(pool) if pool.is_empty() => Err(InvalidSettings::EmptyPool),
            Some(Deals::Boards(boards)) => {
                boards.iter().try_for_each(|board| self.check_start(board))
            }
            _ => Ok(()),
        }
    }

    /// Checks that an episode can start from `position`.
    pub fn check_start(&self, position: &Position) -> Result<(), InvalidSettings> {
        if position.rules() != self.rules {
            return Err(InvalidSettings::OtherRules);
        }
        Ok(self.observation.check(position)?)
    }
}
