//! Boards and moves as text.

mod board;
mod moves;

pub use board::{BoardError, read_board};
pub use moves::read_move;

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
