//! Rough counts of how often a search has met positions like a new one.
//!
//! A hard deal is won through a narrow gap, and meanwhile its cards can be shuffled about in
//! millions of ways. Putting off positions that resemble many others finds the gap far sooner.

use crate::game::position::Bitboards;

const MOST_COUNTERS: usize = 1 << 19;
/// What each doubling of its lookalikes adds to a position's priority.
const COST_OF_DOUBLING: usize = 3;

/// Counters indexed by hash. A collision changes only the order of a search.
pub(super) struct Lookalikes {
    counters: Vec<u16>,
    most: usize,
}

impl Lookalikes {
    pub fn new(max_bytes: usize) -> Self {
        Self { counters: vec![0], most: (max_bytes / size_of::<u16>()).min(MOST_COUNTERS) }
    }

    /// Makes room for this many positions, within the limit. Doubling keeps every hash's count.
    pub fn reserve(&mut self, positions: usize) {
        while 2 * self.counters.len() <= self.most.min(16 * positions) {
            self.counters.extend_from_within(..);
        }
    }

    /// Counts a position, and returns what to add to its priority.
    #[inline(always)]
    pub fn enter(&mut self, bits: &Bitboards) -> usize {
        // Only a move that cannot be taken back changes the stage.
        let stage =
            Bitboards { on_low: bits.returnable(), home: bits.home, ..Bitboards::default() };
        let mut doublings = 0;
        for likeness in [bits.outline(), stage] {
            let index = likeness.key().digest() & (self.counters.len() - 1);
            let count = &mut self.counters[index];
            *count = count.saturating_add(1);
            doublings += count.ilog2() as usize;
        }
        COST_OF_DOUBLING * doublings
    }
}
