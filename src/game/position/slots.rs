//! Moves between named slots, as written solutions give them, and moves in words.

use crate::{Action, Card, Move, Position, Refusal, Slot, Target};

impl Position {
    /// The slots and count of `action`, if it is legal.
    pub fn locate(&self, action: Action) -> Result<Move, Refusal> {
        self.check(action)?;
        Ok(Move {
            from: self.slot_of(action.card).expect("a card that can move is in play"),
            to: self.destination(action),
            count: Some(self.cards_covering(action.card) + 1),
        })
    }

    /// The card and target of a move, if it is legal.
    ///
    /// Cell to cell, and a whole column to an empty one, are legal here although they change
    /// nothing. Their result is no legal action.
    pub fn resolve(&self, written: Move) -> Result<Action, Refusal> {
        let Move { from, to, count } = written;
        if let Some(slot) = [from, to].into_iter().find(|&slot| !self.has_slot(slot)) {
            return Err(Refusal::NoSuchSlot(slot));
        }
        if from == Slot::Foundation {
            return Err(Refusal::FromFoundation);
        }
        if from == to {
            return Err(Refusal::SameSlot(from));
        }
        let top = self.top_of(from).ok_or(Refusal::EmptySlot(from))?;
        let counted = |count: u8| {
            let card = count.checked_sub(1).and_then(|depth| self.pile_from(top).nth(depth.into()));
            card.ok_or(Refusal::BadCount { from, count })
        };
        let named = count.map(counted).transpose()?;
        let action = match (to, self.top_of(to)) {
            (Slot::Foundation, _) => Action::home(named.unwrap_or(top)),
            (Slot::Cell(_), Some(card)) => return Err(Refusal::CellTaken { cell: to, card }),
            (Slot::Cell(_), None) => Action { card: named.unwrap_or(top), target: Target::Cell },
            (Slot::Column(_), None) => {
                // A run that is headed by the only rank allowed there is meant, however long it is.
                let may_start = |&card: &Card| self.rules.starters().contains(card);
                let carried = self.run_from(top).take(self.capacity(true) as usize);
                let longest = carried.last().filter(may_start);
                let card = named.or(longest).or_else(|| self.run_from(top).find(may_start));
                Action { card: card.unwrap_or(top), target: Target::EmptyColumn }
            }
            (Slot::Column(_), Some(parent)) => self.build_on(parent, top, named)?,
        };
        match self.check(action) {
            Ok(()) | Err(Refusal::ChangesNothing(_)) => Ok(action),
            Err(refusal) => Err(refusal),
        }
    }

    /// The legal action that a move stands for, whichever free cell or empty column it names.
    pub fn action_of(&self, written: Move) -> Result<Action, Refusal> {
        let action = self.resolve(written)?;
        self.check(action).map(|()| action)
    }

    /// Plays a move into the very slot that it names, and returns its card and target.
    pub fn play_move(&mut self, written: Move) -> Result<Action, Refusal> {
        let action = self.resolve(written)?;
        self.apply_into(action, written.to);
        Ok(action)
    }

    /// The action that puts `named`, or else a card of the run ending at `top`, on `parent`.
    fn build_on(&self, parent: Card, top: Card, named: Option<Card>) -> Result<Action, Refusal> {
        let build = self.rules.build();
        let fitting = || self.run_from(top).find(|&card| build.fits(card, parent));
        let card = named.or_else(fitting).unwrap_or(top);
        build.action_onto(card, parent).ok_or(Refusal::DoesNotFit { card, parent, build })
    }

    /// A legal action in words, or what an illegal one asks for.
    pub fn describe(&self, action: Action) -> String {
        match self.locate(action) {
            Ok(located) => self.describe_legal(action, located),
            Err(_) => {
                let place = match (action.target, self.rules.build().landing(action)) {
                    (_, Some(parent)) => format!("onto {parent}"),
                    (Target::Foundation, _) => "to the foundation".into(),
                    (Target::Cell, _) => "to a free cell".into(),
                    (Target::EmptyColumn, _) => "to an empty column".into(),
                    _ => "onto a higher card".into(),
                };
                format!("move {} {place}", action.card)
            }
        }
    }

    /// A legal move in words, or what an illegal one asks for.
    pub fn describe_move(&self, written: Move) -> String {
        match self.resolve(written) {
            Ok(action) => self.describe_legal(action, written),
            Err(_) => format!("move from {} to {}", written.from, written.to),
        }
    }

    fn describe_legal(&self, action: Action, Move { from, to, .. }: Move) -> String {
        let cards = match self.cards_covering(action.card) {
            0 => action.card.to_string(),
            1 => format!("{} and the card on it", action.card),
            count => format!("{} and the {count} cards on it", action.card),
        };
        match (self.rules.build().landing(action), to) {
            (Some(parent), _) => format!("move {cards} from {from} onto {parent} in {to}"),
            (None, Slot::Column(_)) => format!("move {cards} from {from} to empty {to}"),
            (None, _) => format!("move {cards} from {from} to {to}"),
        }
    }
}
