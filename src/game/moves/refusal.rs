//! Why a move is illegal.

use crate::{Build, Card, Slot};

/// The reason that a move cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("{0} is not in this deck")]
    NotInDeck(Card),
    #[error("{0} is home, and foundations give nothing back")]
    AlreadyHome(Card),
    #[error("{card} is covered by {by}")]
    Covered { card: Card, by: Card },
    #[error("{card} cannot go home before {next}")]
    NotNext { card: Card, next: Card },
    #[error("no cell is free")]
    NoFreeCell,
    #[error("no column is empty")]
    NoEmptyColumn,
    #[error("moving {0} there would change nothing")]
    ChangesNothing(Card),
    #[error("the cards on {card} are not a run down {}", in_words(*build, "in its suit"))]
    NotARun { card: Card, build: Build },
    #[error("{0} has the highest rank, so it fits on no card")]
    NoParent(Card),
    #[error("{card} cannot go onto {parent}, which is not the exposed card of a column")]
    ParentNotExposed { card: Card, parent: Card },
    #[error(
        "the run has {length} cards, but (free cells + 1) x 2^(empty columns{}) is ({free_cells} + 1) x {} = {}",
        if *to_empty { " besides the destination" } else { "" },
        1u32 << spare_columns,
        (free_cells + 1) << spare_columns
    )]
    OverCapacity { length: u32, free_cells: u32, spare_columns: u32, to_empty: bool },
    #[error("these rules have no {0}")]
    NoSuchSlot(Slot),
    #[error("foundations give nothing back")]
    FromFoundation,
    #[error("the move starts and ends at {0}")]
    SameSlot(Slot),
    #[error("{0} is empty")]
    EmptySlot(Slot),
    #[error("{count} cards cannot be taken from {from}")]
    BadCount { from: Slot, count: u8 },
    #[error("{cell} already holds {card}")]
    CellTaken { cell: Slot, card: Card },
    #[error("{card} does not fit on {parent}: columns build down {}", in_words(*build, "by suit"))]
    DoesNotFit { card: Card, parent: Card, build: Build },
    #[error("it returns to an earlier position of this episode")]
    Repeats,
    #[error("there is no move to undo")]
    NothingToUndo,
    #[error("columns build down by suit, so {0} fits on no card of those suits")]
    OtherSuits(Card),
    #[error("only a card of the highest rank may start an empty column, and {0} is not one")]
    NotAKing(Card),
    #[error("the run has {length} cards, but a move carries only one")]
    OneCardAMove { length: u32 },
    #[error("the run has {length} cards, but free cells + 1 is {free_cells} + 1 = {}", free_cells + 1)]
    OverCells { length: u32, free_cells: u32 },
}

fn in_words(build: Build, by_suit: &str) -> &str {
    if build == Build::Suit { by_suit } else { "in alternating colours" }
}
