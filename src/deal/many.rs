//! Lists of deals.

use serde::{Deserialize, Serialize};

use super::random::Random;
use crate::{DealNumber, Origin, Position, Rules};

/// Seeds or deal numbers. A range is never expanded in memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Integers {
    /// `start + i * step` for each `i` below `len`, in wrapping arithmetic.
    #[allow(missing_docs)]
    Range { start: u64, step: u64, len: u128 },
    /// Any values, in order.
    List(Vec<u64>),
}

impl Integers {
    fn len(&self) -> u128 {
        match self {
            Self::Range { len, .. } => *len,
            Self::List(values) => values.len() as u128,
        }
    }

    fn get(&self, index: u64) -> u64 {
        match self {
            Self::Range { start, step, .. } => start.wrapping_add(index.wrapping_mul(*step)),
            Self::List(values) => values[index as usize],
        }
    }
}

impl From<std::ops::Range<u64>> for Integers {
    fn from(range: std::ops::Range<u64>) -> Self {
        Self::Range {
            start: range.start,
            step: 1,
            len: range.end.saturating_sub(range.start).into(),
        }
    }
}

/// Starting positions, in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Deals {
    /// Seeded shuffles.
    Seeds(Integers),
    /// Numbered deals, each within [`DealNumber::LIMITS`].
    Numbers(Integers),
    /// Given boards.
    Boards(Vec<Position>),
}

impl Deals {
    /// The number of deals: at most 2^64.
    pub fn len(&self) -> u128 {
        match self {
            Self::Seeds(values) | Self::Numbers(values) => values.len(),
            Self::Boards(boards) => boards.len() as u128,
        }
    }

    /// Whether there are no deals.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The deal at `index`. Boards keep their own rules.
    ///
    /// # Panics
    /// If `index` is past the end of a list, or the entry is no deal number.
    pub fn get(&self, rules: Rules, index: u64) -> (Position, Origin) {
        match self {
            Self::Seeds(seeds) => {
                let seed = seeds.get(index);
                (Position::from_seed(rules, seed), Origin::Seed(seed))
            }
            Self::Numbers(numbers) => {
                let number = DealNumber::new(numbers.get(index)).expect("a deal number");
                (Position::from_number(rules, number), Origin::Number(number))
            }
            Self::Boards(boards) => (boards[index as usize], Origin::BoardIndex(index)),
        }
    }

    /// A uniform draw from deals that are not empty.
    pub(crate) fn draw(&self, rules: Rules, random: &mut Random) -> (Position, Origin) {
        let index = match u64::try_from(self.len()) {
            Ok(len) => random.below(len),
            Err(_) => random.next(),
        };
        self.get(rules, index)
    }
}
