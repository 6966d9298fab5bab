//! Why a move is illegal.

use crate::{Action, Card, CardSet, Position, Slot, Target};

/// The reason that a move cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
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
    #[error("the cards on {0} are not a run down in alternating colours")]
    NotARun(Card),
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
    #[error("{card} does not fit on {parent}: columns build down in alternating colours")]
    DoesNotFit { card: Card, parent: Card },
    #[error("it returns to an earlier position of this episode")]
    Repeats,
    #[error("there is no move to undo")]
    NothingToUndo,
}

impl Position {
    /// Whether `action` is legal, and if not, why.
    pub fn check(&self, action: Action) -> Result<(), Refusal> {
        if self.legal_actions().contains(action) { Ok(()) } else { Err(self.explain(action)) }
    }

    /// The reason behind an action's absence from the legal set, which alone decides legality.
    fn explain(&self, action: Action) -> Refusal {
        let card = action.card;
        let top = match self.slot_of(card) {
            None => return Refusal::NotInDeck(card),
            Some(Slot::Foundation) => return Refusal::AlreadyHome(card),
            Some(slot) => self.top_of(slot).unwrap_or(card),
        };
        let to_empty = action.target == Target::EmptyColumn;
        match action.target {
            Target::Foundation | Target::Cell if top != card => Refusal::Covered { card, by: top },
            Target::Foundation => {
                let next = self.bits().wanted() & CardSet::of_suit(card.suit());
                Refusal::NotNext { card, next: next.first().unwrap_or(card) }
            }
            Target::Cell if self.free_cells() == 0 => Refusal::NoFreeCell,
            Target::Cell => Refusal::ChangesNothing(card),
            _ if to_empty && self.empty_columns() == 0 => Refusal::NoEmptyColumn,
            _ if !self.run_from(top).any(|member| member == card) => Refusal::NotARun(card),
            _ => self.explain_run(action, to_empty),
        }
    }

    /// Why a true run cannot go to a column.
    fn explain_run(&self, action: Action, to_empty: bool) -> Refusal {
        let card = action.card;
        let length = u32::from(self.cards_covering(card)) + 1;
        match action.parent().filter(|&parent| self.rules().deck().contains(parent)) {
            None if !to_empty => Refusal::NoParent(card),
            Some(parent) if !self.bits().exposed.contains(parent) => {
                Refusal::ParentNotExposed { card, parent }
            }
            _ if length <= self.capacity(to_empty) => Refusal::ChangesNothing(card),
            _ => Refusal::OverCapacity {
                length,
                free_cells: self.free_cells(),
                spare_columns: self.empty_columns() - u32::from(to_empty),
                to_empty,
            },
        }
    }
}
