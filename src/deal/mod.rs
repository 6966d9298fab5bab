//! Deals, by seed and by number.

mod many;
pub(crate) mod random;

use serde::{Deserialize, Serialize};

pub use many::{Deals, Integers};

use crate::{Card, Limits, OutOfRange, Position, Rules};
use random::{Purpose, Random};

/// The number of a Microsoft or FreeCell Pro deal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct DealNumber(u64);

impl DealNumber {
    /// The numbers that name a deal.
    pub const LIMITS: Limits = Limits::new("deal", 1, (1 << 33) - 1);

    /// Checks `number` against [`Self::LIMITS`].
    pub fn new(number: u64) -> Result<Self, OutOfRange> {
        Self::LIMITS.check(number).map(Self)
    }
}

impl TryFrom<u64> for DealNumber {
    type Error = OutOfRange;

    fn try_from(number: u64) -> Result<Self, OutOfRange> {
        Self::new(number)
    }
}

impl From<DealNumber> for u64 {
    fn from(number: DealNumber) -> u64 {
        number.0
    }
}

/// What brings a starting position back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// A seeded shuffle.
    Seed(u64),
    /// A numbered deal.
    Number(DealNumber),
    /// The board at this index of a list.
    BoardIndex(u64),
    /// A board given by itself.
    Board,
}

impl Origin {
    /// The seed, number or index.
    pub fn value(self) -> Option<u64> {
        match self {
            Self::Seed(value) | Self::BoardIndex(value) => Some(value),
            Self::Number(number) => Some(number.0),
            Self::Board => None,
        }
    }
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Seed(seed) => write!(f, "seed {seed}"),
            Self::Number(DealNumber(number)) => write!(f, "deal {number}"),
            Self::BoardIndex(index) => write!(f, "board {index}"),
            Self::Board => f.write_str("a given board"),
        }
    }
}

fn sorted_deck() -> [Card; Card::COUNT] {
    std::array::from_fn(|index| Card(index as u8))
}

impl Position {
    /// The uniformly shuffled deal of `seed`. It never changes between releases.
    pub fn from_seed(rules: Rules, seed: u64) -> Self {
        let mut random = Random::new(seed, Purpose::Shuffle);
        let deck = &mut sorted_deck()[..rules.deck_size() as usize];
        for last in (1..deck.len()).rev() {
            deck.swap(last, random.below(last as u64 + 1) as usize);
        }
        Self::dealt(rules, deck)
    }

    /// The Microsoft or FreeCell Pro deal of this number.
    pub fn from_number(rules: Rules, DealNumber(number): DealNumber) -> Self {
        let (mask, high_bit, offset) = match number >> 31 {
            0 => (0x7fff, 0, 0),
            1 => (0x7fff, 0x8000, 0),
            _ => (0xffff, 0, 1),
        };
        // Only the low 32 bits of the state ever reach the output.
        let mut state = number as u32;
        let deck = &mut sorted_deck()[..rules.deck_size() as usize];
        for last in (0..deck.len()).rev() {
            state = state.wrapping_mul(214_013).wrapping_add(2_531_011);
            let draw = (state >> 16 & mask | high_bit) + offset;
            deck.swap(last, (draw % (last as u32 + 1)) as usize);
        }
        deck.reverse();
        Self::dealt(rules, deck)
    }
}
