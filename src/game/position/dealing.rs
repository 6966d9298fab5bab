//! Deals, by seed and by number.

use crate::support::cpu;
use crate::support::random::{Purpose, Random};
use crate::{Card, DealNumber, Position, Rules};

#[inline(always)]
fn sorted_deck() -> [Card; Card::COUNT] {
    std::array::from_fn(|index| Card(index as u8))
}

impl Position {
    /// The uniformly shuffled deal of `seed`. It never changes between releases, and
    /// `examples/shuffle.py` has the whole algorithm.
    pub fn from_seed(rules: Rules, seed: u64) -> Self {
        cpu::accelerated(
            #[inline(always)]
            || {
                let mut random = Random::new(seed, Purpose::Shuffle);
                let deck = &mut sorted_deck()[..rules.deck_size() as usize];
                for last in (1..deck.len()).rev() {
                    deck.swap(last, random.below(last as u64 + 1) as usize);
                }
                Self::dealt(rules, deck)
            },
        )
    }

    /// The Microsoft or FreeCell Pro deal of this number.
    ///
    /// A linear congruential generator picks each card from the rest of the sorted deck, whose last
    /// card then takes its place. FreeCell Pro alters the draws of numbers from 2^31 up. Other
    /// rules use the same draws for their smaller deck.
    pub fn from_number(rules: Rules, number: DealNumber) -> Self {
        let number = u64::from(number);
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
