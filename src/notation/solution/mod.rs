//! Solutions in standard notation, and the dialects that settle what it leaves unsaid.

mod read;
mod steps;
mod write;

pub use read::{SolutionError, WrittenSolution, read_solution};
pub use write::write_solution;

use crate::{Autoplay, EmptyColumn, Move, Position, Slot};

/// Which cards go home unwritten, and how many go to an empty column when no count is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Safe autoplay after each move; an empty column takes the run, up to the capacity that
    /// the rules give without other empty columns: in FreeCell, free cells + 1.
    Standard,
    /// The same autoplay; an empty column takes the run, up to the full capacity.
    Supermove,
    /// Freecell Solver's `-m -snx`: no autoplay, and an empty column takes one card.
    FcSolve,
}

impl Dialect {
    /// The dialects, in the order in which reading tries them.
    pub const ALL: [Self; 3] = [Self::Standard, Self::Supermove, Self::FcSolve];

    /// `"standard"`, `"supermove"` or `"fc-solve"`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Standard => "standard",
            Self::Supermove => "supermove",
            Self::FcSolve => "fc-solve",
        }
    }

    fn autoplay(self) -> Autoplay {
        if self == Self::FcSolve { Autoplay::Off } else { Autoplay::Safe }
    }

    /// How many cards a move without a count takes, if it goes to an empty column.
    fn implied_count(self, position: &Position, written: Move) -> Option<u8> {
        let is_to_empty =
            matches!(written.to, Slot::Column(_)) && position.top_of(written.to).is_none();
        let top = position.top_of(written.from).filter(|_| is_to_empty)?;
        let rules = position.rules();
        let most = match self {
            Self::FcSolve => 1,
            // Only a king can go there, and no part of its run, so a refusal must be of the whole.
            _ if rules.empty_column() == EmptyColumn::Kings => rules.ranks().into(),
            Self::Standard => rules.capacity(position.free_cells(), 0),
            Self::Supermove => position.capacity(true),
        };
        Some(position.run_from(top).take(most as usize).count() as u8)
    }
}
