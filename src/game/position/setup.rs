//! A board as plain lists, and the checks that turn it into a position.

use serde::{Deserialize, Serialize, Serializer};

use super::{FIRST_CELL, Position};
use crate::{Card, CardSet, Rules, Slot, Suit};

/// A board that may or may not be valid. Convert it to a [`Position`] to find out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The rules that the board must fit.
    pub rules: Rules,
    /// Each column's cards, exposed card last.
    pub columns: Vec<Vec<Card>>,
    /// Each cell's card. Cells left out at the end are free.
    pub cells: Vec<Option<Card>>,
    /// The number of cards on each foundation, in suit order.
    pub foundations: [u8; 4],
}

/// Why a [`Setup`], or a `"cards"` observation, is no position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum InvalidBoard {
    #[error("the board has {found} columns, but the rules have {expected}")]
    ColumnCount { found: usize, expected: u8 },
    #[error("the board uses {found} cells, but the rules have {expected}")]
    CellCount { found: usize, expected: u8 },
    #[error("the {} foundation has {count} cards, but the rules have {ranks} ranks", suit.letter())]
    FoundationTooHigh { suit: Suit, count: u8, ranks: u8 },
    #[error("{card} in {slot} is not in a deck of {ranks} ranks")]
    NotInDeck { card: Card, slot: Slot, ranks: u8 },
    #[error("{card} appears twice: in {first} and in {second}")]
    Twice { card: Card, first: Slot, second: Slot },
    #[error("missing from the board: {}", list(*.0))]
    Missing(CardSet),
    #[error("the entry of {0} is out of range: a place is 0 to 21, and what it lies on 0 to 52")]
    CodeOutOfRange(Card),
    #[error("{card} is in {slot}, which these rules do not have")]
    NoSuchSlot { card: Card, slot: Slot },
    #[error("{card} lies on {beneath}, but they are not in one column")]
    Apart { card: Card, beneath: Card },
    #[error("{card} and {other} have the same place in {slot}")]
    SamePlace { card: Card, other: Card, slot: Slot },
    #[error("{0} lies in a ring of cards, which has no bottom")]
    InRing(Card),
    #[error("{0} is home before a lower card of its suit")]
    HomeEarly(Card),
}

fn list(cards: CardSet) -> String {
    cards.iter().map(|card| card.to_string()).collect::<Vec<_>>().join(" ")
}

impl TryFrom<Setup> for Position {
    type Error = InvalidBoard;

    fn try_from(setup: Setup) -> Result<Self, InvalidBoard> {
        let Setup { rules, columns, cells, foundations } = setup;
        let ranks = rules.ranks();
        if columns.len() != usize::from(rules.columns()) {
            return Err(InvalidBoard::ColumnCount {
                found: columns.len(),
                expected: rules.columns(),
            });
        }
        let cells_used = cells.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        if cells_used > usize::from(rules.cells()) {
            return Err(InvalidBoard::CellCount { found: cells_used, expected: rules.cells() });
        }
        let mut placed = CardSet::EMPTY;
        for (suit, count) in Suit::ALL.into_iter().zip(foundations) {
            if count > ranks {
                return Err(InvalidBoard::FoundationTooHigh { suit, count, ranks });
            }
            placed |= CardSet::of_suit(suit) & CardSet::below_rank(count);
        }

        let mut position = Self::finished(rules);
        let in_columns = (0..)
            .zip(&columns)
            .flat_map(|(pile, cards)| cards.iter().map(move |&card| (card, pile)));
        let in_cells = (FIRST_CELL..)
            .zip(&cells[..cells_used])
            .filter_map(|(pile, &card)| Some((card?, pile)));
        for (card, pile) in in_columns.chain(in_cells) {
            let slot = super::slot_of_pile(pile);
            let first =
                position.slot_of(card).ok_or(InvalidBoard::NotInDeck { card, slot, ranks })?;
            if placed.contains(card) {
                return Err(InvalidBoard::Twice { card, first, second: slot });
            }
            placed |= CardSet::of(card);
            position.lay(card, pile);
        }
        if placed != rules.deck() {
            return Err(InvalidBoard::Missing(rules.deck() - placed));
        }
        position.derive_bits();
        Ok(position)
    }
}

/// A [`Setup`] that owns nothing, with the same `serde` shape.
#[derive(Serialize)]
#[serde(rename = "Setup")]
struct BorrowedSetup<'a> {
    rules: Rules,
    columns: &'a [&'a [Card]],
    cells: &'a [Option<Card>],
    foundations: [u8; 4],
}

impl Position {
    /// Shows `view` the position as lists, without allocating: batches hold millions.
    fn with_setup<R>(&self, view: impl FnOnce(BorrowedSetup) -> R) -> R {
        const SLOTS: usize = FIRST_CELL as usize;
        let mut piles = [[Card(0); Card::COUNT]; SLOTS];
        for card in (self.rules.deck() - self.home() - self.bits.in_cell).iter() {
            piles[usize::from(self.pile[card.index()])][usize::from(self.level[card.index()])] =
                card;
        }
        let columns: [_; SLOTS] = std::array::from_fn(|i| &piles[i][..self.height[i].into()]);
        let cells: [_; SLOTS] = std::array::from_fn(|i| Card::new(self.top[SLOTS + i]));
        view(BorrowedSetup {
            rules: self.rules,
            columns: &columns[..self.rules.columns().into()],
            cells: &cells[..self.rules.cells().into()],
            foundations: self.foundations(),
        })
    }
}

impl Serialize for Position {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.with_setup(|setup| setup.serialize(serializer))
    }
}

impl From<Position> for Setup {
    fn from(position: Position) -> Self {
        position.with_setup(|BorrowedSetup { rules, columns, cells, foundations }| Self {
            rules,
            columns: columns.iter().map(|cards| cards.to_vec()).collect(),
            cells: cells.to_vec(),
            foundations,
        })
    }
}
