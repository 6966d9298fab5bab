//! The rules: cards, moves, positions, deals, and games with their replay.

pub(crate) mod card;
mod deal_list;
mod deals;
mod moves;
mod origin;
pub(crate) mod position;
mod record;
mod replay;
mod rules;
mod undoable;

pub use card::{Card, CardSet, Suit};
pub use deal_list::DealsWithRules;
pub use deals::{Deals, Integers};
pub use moves::{Action, ActionSet, Move, Refusal, Slot, Target};
pub use origin::{DealNumber, Origin};
pub use position::{Identity, InvalidBoard, Position, Setup};
pub use record::{Record, Status};
pub use replay::IllegalAction;
pub(crate) use replay::{Mover, replay, spell_out};
pub use rules::{Autoplay, Build, EmptyColumn, Rules, Supermoves};
pub use undoable::Game;
