//! How an attempt at one deal ended.

use crate::Position;

/// The verdict on one deal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// A win was found.
    Solved,
    /// An exhaustive search proved that there is none.
    Unsolvable,
    /// Play, or a beam, ran out of moves.
    Stuck,
    /// The budget ran out.
    Unknown,
}

impl Status {
    /// The name of each status, in order.
    pub const NAMES: [&str; 4] = ["solved", "unsolvable", "stuck", "unknown"];
}

/// The result of playing or searching one deal.
///
/// Without a win, the counts describe the last position reached that had the most cards home.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// The verdict.
    pub status: Status,
    /// Moves as [`Game::moves`](crate::Game::moves) counts them, autoplayed cards included.
    pub moves: u64,
    /// Decisions made.
    pub steps: u64,
    /// Positions whose moves were considered.
    pub nodes: u64,
    /// Cards on the foundations.
    pub cards_home: u8,
}

impl Record {
    /// Play without a search that has reached `end`. If it could go on, it is [`Status::Unknown`].
    pub(crate) fn of_play(end: &Position, lacks_moves: bool, moves: u64, steps: u64) -> Self {
        let lost = if lacks_moves { Status::Stuck } else { Status::Unknown };
        let status = if end.is_won() { Status::Solved } else { lost };
        Self { status, moves, steps, nodes: steps, cards_home: end.home().len() as u8 }
    }
}
