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
    #[inline(never)]
    pub fn visit(&mut self, position: &Position, autoplay: Autoplay, legal: &mut ActionSet) {
        cpu::accelerated(
            #[inline(always)]
            || {
                let bits = position.bits();
                let stage = [bits.home, returnable(bits)];
                let is_new_stage = std::mem::replace(&mut self.stage, stage) != stage;
                if is_new_stage {
                    self.clear();
                }
                self.seen.insert(bits.key());
                if is_new_stage {
                    return;
                }
                let mut suspects = *legal;
                suspects.0.iter_mut().for_each(|cards| *cards = *cards & returnable(bits));
                suspects.0[Target::Foundation as usize] = CardSet::EMPTY;
                for action in suspects.iter() {
                    if self.seen.contains(bits.after(action, autoplay, position.supports()).key()) {
                        legal.remove(action);
                    }
                }
            },
        );
    }
}
