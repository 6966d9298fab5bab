//! The nodes that wait for their turn.

/// Scores that differ only in this many low bits count as equal.
const GRAIN_BITS: u32 = 4;
/// The first and the last also take all scores beyond them.
const BUCKETS: usize = 1 << 11;

/// A queue of indices by lowest score, and then newest first. Each score has a list of its own, so
/// that adding an index takes no comparison: most are never taken out again.
#[derive(Default)]
pub(super) struct Queue {
    /// For each score, the number of its newest entry. Entries count from 1.
    newest: Vec<u16>,
    /// Each has an index, and the number of the entry before it in its list.
    entries: Vec<(u16, u16)>,
    /// All lists before this one are empty.
    first: usize,
}

impl Queue {
    pub fn clear(&mut self) {
        self.newest.clear();
        self.newest.resize(BUCKETS, 0);
        self.entries.clear();
        self.first = BUCKETS;
    }

    #[inline(always)]
    pub fn push(&mut self, score: i32, index: usize) {
        let middle = BUCKETS as i32 / 2;
        let bucket = ((score >> GRAIN_BITS).clamp(-middle, middle - 1) + middle) as usize;
        self.entries.push((index as u16, self.newest[bucket]));
        self.newest[bucket] = self.entries.len() as u16;
        self.first = self.first.min(bucket);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<usize> {
        self.first += self.newest[self.first..].iter().position(|&entry| entry > 0)?;
        let (index, older) = self.entries[usize::from(self.newest[self.first]) - 1];
        self.newest[self.first] = older;
        Some(index.into())
    }
}
