//! Finding the reason that an action is illegal.

use crate::{Action, CardSet, Position, Refusal, Slot, Supermoves, Target};

impl Position {
    /// Whether `action` is legal, and if not, why.
    #[inline(always)]
    pub fn check(&self, action: Action) -> Result<(), Refusal> {
        if self.legal_actions().contains(action) { Ok(()) } else { Err(self.explain(action)) }
    }

    /// The reason behind an action's absence from the legal set, which alone decides legality.
    fn explain(&self, action: Action) -> Refusal {
        let (card, build) = (action.card, self.rules.build());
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
            _ if to_empty && !self.rules.starters().contains(card) => Refusal::NotAKing(card),
            _ if !self.run_from(top).any(|member| member == card) => {
                Refusal::NotARun { card, build }
            }
            _ => self.explain_run(action, to_empty),
        }
    }

    /// Why a true run cannot go to a column.
    fn explain_run(&self, action: Action, to_empty: bool) -> Refusal {
        let card = action.card;
        let length = u32::from(self.cards_covering(card)) + 1;
        let free_cells = self.free_cells();
        match self.rules.build().landing(action) {
            _ if !to_empty && card.rank() + 1 == self.rules.ranks() => Refusal::NoParent(card),
            None if !to_empty => Refusal::OtherSuits(card),
            Some(parent) if !self.bits().exposed.contains(parent) => {
                Refusal::ParentNotExposed { card, parent }
            }
            _ if length <= self.capacity(to_empty) => Refusal::ChangesNothing(card),
            _ if self.rules.supermoves() == Supermoves::Off => Refusal::OneCardAMove { length },
            _ if !self.rules.columns_double_capacity() => Refusal::OverCells { length, free_cells },
            _ => Refusal::OverCapacity {
                length,
                free_cells,
                spare_columns: self.empty_columns() - u32::from(to_empty),
                to_empty,
            },
        }
    }
}
