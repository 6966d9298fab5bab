//! Moves, named by card ([`Action`]) or by slot ([`Move`]), and why one is refused.

mod action;
mod positional;
mod refusal;

pub use action::{Action, ActionSet, Target};
pub use positional::{Move, Slot};
pub use refusal::Refusal;
