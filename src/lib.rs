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

mod card;
mod cpu;
mod deal;
pub mod env;
mod game;
mod limits;
mod moves;
pub mod notation;
mod position;
#[cfg(feature = "python")]
mod python;
mod record;
mod rules;
pub mod search;
pub mod stored;
pub mod sweep;
pub mod workers;

pub use card::{Card, CardSet, Suit};
pub use deal::{DealNumber, Deals, Integers, Origin};
pub use game::Game;
pub use limits::{Limits, OutOfRange};
pub use moves::{Action, ActionSet, Move, Refusal, Slot, Target};
pub use position::{Identity, InvalidBoard, Position, Setup};
pub use record::{Record, Status};
pub use rules::{Autoplay, Rules};
