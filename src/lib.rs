//! FreeCell for reinforcement learning and search.
//!
//! ```
//! use freecell::{Autoplay, DealNumber, Position, Rules};
//!
//! let mut position = Position::from_number(Rules::STANDARD, DealNumber::new(617)?);
//! let action = position.legal_actions().iter().next().expect("a fresh deal has moves");
//! position.play(action)?;
//! position.collect(Autoplay::Safe);
//! println!("{position}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod env;
mod game;
pub mod heuristic;
pub mod notation;
pub mod observe;
#[cfg(feature = "python")]
mod python;
pub mod search;
pub mod solver;
#[doc(hidden)]
pub mod stored;
mod support;
pub mod train;

pub use game::{
    Action, ActionSet, Autoplay, Build, Card, CardSet, DealNumber, Deals, EmptyColumn, Game,
    Identity, IllegalAction, Integers, InvalidBoard, Move, Origin, Position, Record, Refusal,
    Rules, Setup, Slot, Status, Suit, Supermoves, Target,
};
pub use support::cpu::{UnknownCpu, cpu};
pub use support::limits::{Limits, OutOfRange};
