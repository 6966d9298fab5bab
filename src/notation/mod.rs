//! Boards, moves and solutions as text.

mod board;
mod cards;
mod encoding;
mod moves;
mod pddl;
mod solution;
mod words;

pub use board::{BoardError, Layout, read_board};
pub use moves::{read_move, write_action};
pub use pddl::{NoPddlProblem, PDDL_DOMAIN, pddl_problem};
pub use solution::{Dialect, SolutionError, WrittenSolution, read_solution, write_solution};
#[cfg(feature = "python")]
pub(crate) use {encoding::decode, moves::write_move};

/// Text that could not be read, and where. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ParseError {
    /// What is wrong.
    pub message: String,
    /// The line of the fault.
    pub line: usize,
    /// The character in that line where it starts.
    pub column: usize,
}

impl ParseError {
    /// A fault of the text as a whole.
    fn at_start(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: 1, column: 1 }
    }
}

/// The start of `text` in quotes, fit for a one-line message.
fn quoted(text: &str) -> String {
    const SHOWN: usize = 20;
    let mut shown: String = text.chars().take(SHOWN).collect();
    if shown.len() < text.len() {
        shown.push_str("...");
    }
    format!("{shown:?}")
}
