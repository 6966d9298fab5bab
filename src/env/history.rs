//! The positions that an episode could still return to, for `mask_repeats`.

use serde::{Deserialize, Serialize};

use crate::position::{Bitboards, KeySet};
use crate::{ActionSet, Autoplay, CardSet, Position, Target, cpu};

/// A move cannot be taken back if it goes home, or lifts a card from a card that it does not fit.
/// No position before such a move can come again, so only those since the last one are kept.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct History {
    seen: KeySet,
    /// The cards home and the [`returnable`] cards of every position in `seen`.
    stage: [CardSet; 2],
}

/// The cards that could be put back where they lie.
#[inline(always)]
fn returnable(bits: &Bitboards) -> CardSet {
    bits.well_placed() | bits.in_cell | bits.bottom
}

impl History {
    pub fn clear(&mut self) {
        // Thousands of these share the cache, so none keeps a table that it no longer needs.
        if self.seen.bytes() > 1024 {
            self.seen = KeySet::default();
        }
        self.seen.clear();
    }

    /// Adds `position`, and takes from `legal` the actions that lead to a position seen.
    ///
    /// Autoplay need not be followed: no position seen has a card due, and none has more home.
    #[inline(never)]
    pub fn visit(&mut self, position: &Position, legal: &mut ActionSet) {
        cpu::accelerated(
            #[inline(always)]
            || {
                let bits = position.bits();
                let stage = [bits.home, returnable(bits)];
                let is_new_stage = std::mem::replace(&mut self.stage, stage) != stage;
                if is_new_stage {
                    self.clear();
                }
                self.seen.prefetch(bits.key());
                // The tables of a large batch are not in the cache: ask for every slot first.
                let mut suspects =
                    ActionSet(legal.0.map(|cards| cards & returnable(bits).when(!is_new_stage)));
                suspects.0[Target::Foundation as usize] = CardSet::EMPTY;
                let key_after =
                    |action| bits.after(action, Autoplay::Off, position.supports()).key();
                suspects.iter().for_each(|action| self.seen.prefetch(key_after(action)));
                self.seen.insert(bits.key());
                for action in
                    suspects.iter().filter(|&action| self.seen.contains(key_after(action)))
                {
                    legal.remove(action);
                }
            },
        );
    }
}
