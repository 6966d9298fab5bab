//! Cards and suits.

mod set;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use set::CardSet;

use crate::{Limits, OutOfRange};

pub(crate) const RANK_LETTERS: &[u8; 13] = b"A23456789TJQK";

/// A suit, in the order that numbers the cards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

impl Suit {
    /// The four suits, in order.
    pub const ALL: [Self; 4] = [Self::Clubs, Self::Diamonds, Self::Hearts, Self::Spades];

    /// `C`, `D`, `H` or `S`.
    pub const fn letter(self) -> char {
        b"CDHS"[self as usize] as char
    }

    /// Whether this is diamonds or hearts.
    pub const fn is_red(self) -> bool {
        matches!(self, Self::Diamonds | Self::Hearts)
    }
}

/// A card, numbered `4 * rank + suit` with ranks A..K as 0..12.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub struct Card(pub(crate) u8);

impl Card {
    /// The number of cards in a full deck.
    pub const COUNT: usize = 52;
    /// Stands for "no card" in arrays of card numbers.
    pub(crate) const NONE: u8 = 52;

    /// The card with this number, if it is below 52.
    #[inline]
    pub const fn new(index: u8) -> Option<Self> {
        if index < Self::NONE { Some(Self(index)) } else { None }
    }

    /// The card of this rank and suit, if the rank is below 13.
    pub const fn of(rank: u8, suit: Suit) -> Option<Self> {
        if rank < 13 { Some(Self(4 * rank + suit as u8)) } else { None }
    }

    /// The card's number.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// 0 for an ace, up to 12 for a king.
    #[inline]
    pub const fn rank(self) -> u8 {
        self.0 / 4
    }

    /// The card's suit.
    #[inline]
    pub const fn suit(self) -> Suit {
        Suit::ALL[self.index() % 4]
    }
}

impl TryFrom<u8> for Card {
    type Error = OutOfRange;

    fn try_from(index: u8) -> Result<Self, OutOfRange> {
        Limits::new("card", 0, 51).check(index).map(|_| Self(index))
    }
}

impl From<Card> for u8 {
    fn from(card: Card) -> u8 {
        card.0
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", RANK_LETTERS[self.rank() as usize] as char, self.suit().letter())
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
