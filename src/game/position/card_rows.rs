//! Reading a position back from its `"cards"` observation.
//!
//! A row has two bytes for each card: its pile, and the card that it lies on. Any bytes may come,
//! so nothing in them is trusted. The piles are stacked afresh from the table upwards, by asking
//! which card claims to lie on the last one, and the row is valid if the result reads the same.
//!
//! Say that 5H and 8C both claim to lie on KS. Only one of them is stacked there. The other is
//! never reached and stays home, where the row does not have it, so the row is refused. The same
//! happens to cards that lie on each other in a ring, as no path from the table leads to them.

use std::hint::select_unpredictable as select;

use super::{ABSENT, FIRST_CELL, HOME, InvalidBoard, Position, slot_of_pile};
use crate::{Card, CardSet, Rules, Slot};

type CardRow = [[u8; 2]; Card::COUNT];

/// Card numbers end below this, so `FLOOR + pile` can stand for the bare table under a pile.
const FLOOR: u8 = 64;

/// What lies on an exposed card, and on itself. No card's number has this bit.
const END: u8 = 128;

/// A byte for each card. A loop over 52 leaves a scalar tail, so there are two that overlap.
#[inline(always)]
fn per_card(value: impl Fn(usize) -> u8) -> [u8; Card::COUNT] {
    const SECOND: usize = Card::COUNT - 32;
    let (mut low, mut high) = ([0; 32], [0; 32]);
    for card in 0..32 {
        (low[card], high[card]) = (value(card), value(SECOND + card));
    }
    let mut values = [0; Card::COUNT];
    values[SECOND..].copy_from_slice(&high);
    values[..32].copy_from_slice(&low);
    values
}

#[inline(always)]
fn unzip(pairs: &CardRow) -> ([u8; Card::COUNT], [u8; Card::COUNT]) {
    let word = |card: usize| u16::from_le_bytes(pairs[card]);
    (per_card(|card| word(card) as u8), per_card(|card| (word(card) >> 8) as u8))
}

impl Position {
    /// The position whose `"cards"` observation is `row`, with every card in the same slot.
    ///
    /// ```
    /// use freecell::observe::{Canvas, View};
    /// use freecell::{Position, Rules};
    ///
    /// let position = Position::from_seed(Rules::STANDARD, 7);
    /// let mut row = [[0; 2]; 52];
    /// Canvas::bytes(View::Cards, row.as_flattened_mut()).write([&position]);
    /// assert_eq!(Position::from_cards(Rules::STANDARD, &row), Ok(position));
    /// ```
    ///
    /// # Errors
    /// Names a card that is at fault, if no position under `rules` has this observation.
    #[inline(always)]
    pub fn from_cards(rules: Rules, row: &[[u8; 2]; Card::COUNT]) -> Result<Self, InvalidBoard> {
        let (pile, beneath) = unzip(row);
        let rests_on = per_card(|card| {
            let floor = FLOOR | (pile[card] % FLOOR);
            if beneath[card] < Card::NONE { beneath[card] } else { floor }
        });
        let mut above = [END; 256];
        for (card, &support) in (0..).zip(&rests_on) {
            above[usize::from(support)] = card;
        }

        let mut position = Self::finished(rules);
        let places = position.climb(&above);
        (position.pile, position.level) =
            unzip(places.first_chunk().expect("a place for each card"));
        position.beneath = per_card(|card| {
            let is_in_column = position.pile[card] < FIRST_CELL;
            if is_in_column { beneath[card].min(Card::NONE) } else { Card::NONE }
        });
        let uncovered = CardSet::where_at_least(above.first_chunk().expect("each card"), END);
        for card in (uncovered - CardSet::where_at_least(&position.pile, HOME)).iter() {
            let [pile, level] = places[card.index()];
            position.top[usize::from(pile)] = card.0;
            position.height[usize::from(pile)] = level + 1;
        }
        position.derive_bits();

        let reads_the_same = position.pile == pile && position.beneath == beneath;
        let strangers = CardSet::ALL - position.bits.home - rules.deck();
        if reads_the_same && (strangers | position.home_early()).is_empty() {
            Ok(position)
        } else {
            Err(position.fault(row))
        }
    }

    /// The pile and level at which a climb from the floor of this empty table finds each card.
    /// A card that is not found stays home, or absent.
    ///
    /// All columns climb in step, so that the processor overlaps their look-ups and has one loop's
    /// end to guess. A column that has ended keeps writing to the unused place of `END`.
    #[inline(always)]
    fn climb(&self, above: &[u8; 256]) -> [[u8; 2]; 256] {
        let mut places = [[HOME, 0]; 256];
        places[self.rules.deck_size() as usize..Card::COUNT].fill([ABSENT, 0]);
        let first =
            |pile: u8| select(self.vacant >> pile & 1 == 1, above[usize::from(FLOOR + pile)], END);
        for cell in FIRST_CELL..FIRST_CELL + self.rules.cells() {
            places[usize::from(first(cell))] = [cell, 0];
        }
        let mut cards = [0usize; FIRST_CELL as usize];
        for (column, card) in (0..).zip(&mut cards) {
            *card = first(column).into();
        }
        // Each card rests on one thing, so no climb meets a card twice, and every climb ends.
        for level in 0..Card::COUNT as u16 {
            let mut all_ended = usize::from(END);
            for (column, card) in (0..).zip(&mut cards) {
                places[*card] = (level << 8 | column).to_le_bytes();
                *card = above[*card].into();
                all_ended &= *card;
            }
            if all_ended != 0 {
                break;
            }
        }
        places
    }

    /// The cards that are home although the card below them in their suit is not.
    #[inline]
    fn home_early(&self) -> CardSet {
        (CardSet::ALL - self.bits.home).successors() & self.home()
    }

    /// Why `row` is refused, given what could be stacked from it.
    #[cold]
    fn fault(&self, row: &CardRow) -> InvalidBoard {
        let own = CardSet::ALL.iter().find_map(|card| self.fault_of(card, row));
        own.unwrap_or_else(|| {
            // Each card agrees with its neighbours, so those that were not reached form rings.
            let unreached = self.home().iter().find(|card| row[card.index()][0] != HOME);
            let early = || self.home_early().first().map(InvalidBoard::HomeEarly);
            unreached.map(InvalidBoard::InRing).or_else(early).expect("a refused row has a fault")
        })
    }

    /// What is wrong with the bytes of `card`, by themselves or beside those of one other card.
    fn fault_of(&self, card: Card, row: &CardRow) -> Option<InvalidBoard> {
        let [pile, beneath] = row[card.index()];
        let (slot, is_in_deck) = (slot_of_pile(pile), self.rules.deck().contains(card));
        let is_apart = |other: &Card| pile >= FIRST_CELL || row[other.index()][0] != pile;
        let is_rival = |other: &Card| *other != card && row[other.index()] == [pile, beneath];
        Some(if pile > ABSENT || beneath > Card::NONE {
            InvalidBoard::CodeOutOfRange(card)
        } else if is_in_deck && pile == ABSENT {
            InvalidBoard::Missing(CardSet::of(card))
        } else if !is_in_deck && pile != ABSENT {
            InvalidBoard::NotInDeck { card, slot, ranks: self.rules.ranks() }
        } else if !self.has_slot(slot) {
            InvalidBoard::NoSuchSlot { card, slot }
        } else if let Some(beneath) = Card::new(beneath).filter(is_apart) {
            InvalidBoard::Apart { card, beneath }
        } else {
            let other = CardSet::ALL.iter().find(is_rival).filter(|_| slot != Slot::Foundation)?;
            InvalidBoard::SamePlace { card, other, slot }
        })
    }
}
