//! Exact, compact names for positions, and a table of them.

use super::Bitboards;
use crate::CardSet;

/// Identifies a position exactly, up to the order of columns and cells, among the descendants
/// of any one position.
///
/// Three bits a card say whether it is home, in a cell, at the bottom, on either parent, or none
/// of these. In that last case it has not left the card that it lay on in the common ancestor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(pub [CardSet; 3]);

impl Bitboards {
    #[inline(always)]
    pub fn key(&self) -> Key {
        Key([
            self.on_low | self.in_cell,
            self.on_high | self.in_cell | self.bottom,
            self.home | self.bottom,
        ])
    }
}

impl Key {
    #[inline(always)]
    pub fn digest(self) -> usize {
        #[inline(always)]
        fn fold(a: u64, b: u64) -> u64 {
            let product = u128::from(a) * u128::from(b);
            product as u64 ^ (product >> 64) as u64
        }
        let [a, b, c] = self.0;
        let pair = fold(a.0 ^ 0x9e37_79b9_7f4a_7c15, b.0 ^ 0xbf58_476d_1ce4_e5b9);
        fold(pair ^ c.0, 0x94d0_49bb_1331_11eb) as usize
    }
}

/// A key's first word has twelve spare bits. In a [`KeyMap`] they hold a generation.
const GENERATION: u64 = 1 << 52;
const MIN_SLOTS: usize = 16;

/// A hash table that compares whole keys.
///
/// Unlike the standard one it inlines into a vectorised kernel, can be prefetched, and is cleared
/// in constant time: a slot is in use only if it carries the current generation.
#[derive(Clone, Debug)]
pub(crate) struct KeyMap<V> {
    /// A power of two of them, probed linearly.
    slots: Vec<([u64; 3], V)>,
    len: usize,
    generation: u64,
}

pub(crate) type KeySet = KeyMap<()>;

impl<V: Copy + Default> Default for KeyMap<V> {
    fn default() -> Self {
        Self { slots: vec![Default::default(); MIN_SLOTS], len: 0, generation: GENERATION }
    }
}

impl<V: Copy + Default> KeyMap<V> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.slots.as_slice())
    }

    /// How many more keys fit before the table must grow.
    #[inline]
    pub fn spare(&self) -> usize {
        // Small tables stay sparse for speed, and large ones fill further to save memory.
        let slots = self.slots.len();
        (if slots <= 1 << 16 { slots / 2 } else { slots / 4 * 3 }) - self.len
    }

    pub fn clear(&mut self) {
        // A table that one large search left behind would scatter small ones over cold memory.
        if self.slots.len() > 16 * self.len.max(256) {
            self.slots = vec![Default::default(); 2048];
        }
        self.len = 0;
        self.generation = self.generation.wrapping_add(GENERATION);
        if self.generation == 0 {
            self.slots.fill(Default::default());
            self.generation = GENERATION;
        }
    }

    #[inline(always)]
    fn stamped(&self, Key([a, b, c]): Key) -> [u64; 3] {
        [a.0 | self.generation, b.0, c.0]
    }

    /// The slot that has `key`, or else the free slot where it belongs.
    #[inline(always)]
    fn find(&self, key: Key) -> Result<usize, usize> {
        let ([a, b, c], mask) = (self.stamped(key), self.slots.len() - 1);
        let mut index = key.digest() & mask;
        loop {
            let (slot, _) = &self.slots[index];
            if slot[0] ^ a >= GENERATION {
                return Err(index);
            }
            if (slot[0] ^ a) | (slot[1] ^ b) | (slot[2] ^ c) == 0 {
                return Ok(index);
            }
            index = (index + 1) & mask;
        }
    }

    #[inline(always)]
    pub fn contains(&self, key: Key) -> bool {
        self.find(key).is_ok()
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<V> {
        self.find(key).ok().map(|index| self.slots[index].1)
    }

    /// The value of `key`, which starts as the default, and whether the key is new.
    #[inline(always)]
    pub fn entry(&mut self, key: Key) -> (&mut V, bool) {
        if self.spare() == 0 {
            self.move_into(Vec::new(), &mut || false);
        }
        match self.find(key) {
            Ok(index) => (&mut self.slots[index].1, false),
            Err(index) => {
                self.slots[index] = (self.stamped(key), V::default());
                self.len += 1;
                (&mut self.slots[index].1, true)
            }
        }
    }

    /// Adds `key`, and says whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, key: Key) -> bool {
        self.entry(key).1
    }

    /// Starts loading the memory that looking up `key` will need.
    #[inline]
    pub fn prefetch(&self, key: Key) {
        crate::support::cpu::prefetch(&self.slots[key.digest() & (self.slots.len() - 1)]);
    }

    /// Doubles the table, unless there is no memory for that, or `stop` returns true: the
    /// largest tables take seconds.
    pub fn try_grow(&mut self, stop: &mut dyn FnMut() -> bool) -> bool {
        let mut slots = Vec::new();
        slots.try_reserve_exact(2 * self.slots.len()).is_ok() && self.move_into(slots, stop)
    }

    #[cold]
    fn move_into(&mut self, mut slots: Vec<([u64; 3], V)>, stop: &mut dyn FnMut() -> bool) -> bool {
        const STRETCH: usize = 1 << 18;
        let size = 2 * self.slots.len();
        while slots.len() < size {
            if stop() {
                return false;
            }
            slots.resize(size.min(slots.len() + STRETCH), Default::default());
        }
        let mut grown = Self { slots, len: 0, generation: GENERATION };
        for (index, (key, value)) in self.entries().enumerate() {
            if index % STRETCH == 0 && stop() {
                return false;
            }
            *grown.entry(key).0 = value;
        }
        *self = grown;
        true
    }

    /// Makes room for `more` keys, or says that there is no memory for them.
    pub fn reserve(&mut self, more: usize) -> bool {
        while self.spare() < more {
            if !self.try_grow(&mut || false) {
                return false;
            }
        }
        true
    }

    pub fn entries(&self) -> impl Iterator<Item = (Key, V)> {
        let in_use = self.slots.iter().filter(|(slot, _)| slot[0] ^ self.generation < GENERATION);
        in_use.map(|&(slot, value)| (Key(slot.map(CardSet::from)), value))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::support::random::{Purpose, Random};

    #[test]
    fn agrees_with_the_standard_set_through_growth_and_many_generations() {
        let (mut set, mut random) = (KeySet::default(), Random::new(0, Purpose::Actions));
        for generation in 0..9000 {
            let mut expected = HashSet::new();
            for _ in 0..if generation % 3000 == 7 { 20_000 } else { 5 } {
                let words = [0; 3].map(|_| random.below(if expected.len() < 5 { 2 } else { 30 }));
                assert_eq!(set.insert(Key(words.map(CardSet::from))), expected.insert(words));
            }
            assert_eq!(set.entries().count(), expected.len());
            set.clear();
        }
    }
}
