//! Sets of choices of parent, kept roughly or exactly.
//!
//! Two twins, the cards of one rank and colour, fit on the same two parents. They lie either
//! straight, with the club or diamond on the club or diamond, or crossed. A choice says which for
//! each pair of twins.

use rustc_hash::FxHashMap;

use crate::{Card, CardSet};

/// The twins of one rank and colour. Pairs that can lie on each other have adjacent numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Pair(u8);

impl Pair {
    const COUNT: u8 = 26;

    #[inline]
    pub fn of(card: Card) -> Self {
        // Looking in a set has no branch, where matching on the suit is mispredicted.
        Self((card.rank() + u8::from(CardSet::RED.contains(card))) % 2 * 13 + card.rank())
    }
}

/// A set of choices, which only the [`ParentSets`] that made it can read.
pub(super) type Set = u64;
pub(super) const EMPTY: Set = 0;

/// Operations on sets of choices. A result may hold more than it should, but never less.
pub(super) trait ParentSets: Default {
    const ALL: Set;

    /// The choices of `set` in which `pair` lies crossed, or else straight.
    fn narrow(&mut self, set: Set, pair: Pair, crossed: bool) -> Set;

    /// The choices of `set`, with `pair` lying either way.
    fn free(&mut self, set: Set, pair: Pair) -> Set;

    fn join(&mut self, one: Set, other: Set) -> Set;

    /// Makes room for one position's moves, unless that takes more than `max_bytes`.
    fn reserve(&mut self, _max_bytes: usize) -> bool {
        true
    }
}

/// Keeps the ways that each pair may lie, as two bits, and forgets which of them go together.
#[derive(Default)]
pub(super) struct Rough;

impl ParentSets for Rough {
    const ALL: Set = (1 << (2 * Pair::COUNT)) - 1;

    #[inline]
    fn narrow(&mut self, set: Set, pair: Pair, crossed: bool) -> Set {
        let bit = |crossed: bool| 1 << (2 * pair.0 + u8::from(crossed));
        if set & bit(crossed) == 0 { EMPTY } else { set & !bit(!crossed) }
    }

    #[inline]
    fn free(&mut self, set: Set, pair: Pair) -> Set {
        set | 0b11 << (2 * pair.0)
    }

    #[inline]
    fn join(&mut self, one: Set, other: Set) -> Set {
        one | other
    }
}

/// A set as what is left of it when `pair` lies straight, and when it lies crossed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Branch {
    pair: Pair,
    sides: [u32; 2],
}

/// Keeps sets exactly, as binary decision diagrams. Equal sets have equal numbers.
pub(super) struct Exact {
    /// The first two stand for no choices and for all.
    branches: Vec<Branch>,
    numbers: FxHashMap<Branch, u32>,
    /// Recent operations, each with its result.
    memo: Box<[(u64, u32)]>,
}

impl Default for Exact {
    fn default() -> Self {
        let end = |number| Branch { pair: Pair(Pair::COUNT), sides: [number; 2] };
        let memo = vec![(0, 0); 1 << Self::MEMO_BITS].into();
        Self { branches: vec![end(0), end(1)], numbers: FxHashMap::default(), memo }
    }
}

impl Exact {
    const MEMO_BITS: u32 = 15;
    /// Growing a larger table would keep a caller who wants to stop waiting.
    const MAX_BRANCHES: usize = 1 << 24;
    /// Far more than the moves of one position add.
    const SPARE: usize = 1 << 14;

    fn bytes(&self) -> usize {
        self.branches.capacity() * size_of::<Branch>()
            + self.numbers.capacity() / 7 * 8 * (size_of::<(Branch, u32)>() + 1)
    }

    fn branch(&mut self, pair: Pair, sides: [u32; 2]) -> u32 {
        if sides[0] == sides[1] {
            return sides[0];
        }
        let branch = Branch { pair, sides };
        *self.numbers.entry(branch).or_insert_with(|| {
            self.branches.push(branch);
            self.branches.len() as u32 - 1
        })
    }

    /// The two sides of `set` for a pair that is not later than its first.
    fn sides(&self, set: u32, pair: Pair) -> [u32; 2] {
        let branch = self.branches[set as usize];
        if branch.pair == pair { branch.sides } else { [set; 2] }
    }

    /// `work`'s result, unless that of `operation` is at hand. No operation is 0.
    fn memoised(&mut self, operation: u64, work: impl FnOnce(&mut Self) -> u32) -> u32 {
        let slot =
            (operation.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::MEMO_BITS)) as usize;
        if self.memo[slot].0 != operation {
            self.memo[slot] = (operation, work(self));
        }
        self.memo[slot].1
    }

    fn union(&mut self, one: u32, other: u32) -> u32 {
        let (one, other) = (one.min(other), one.max(other));
        match one {
            0 => other,
            _ if one == 1 || one == other => one,
            _ => self.memoised(u64::from(one) << 32 | u64::from(other), |sets| {
                let pair = sets.branches[one as usize].pair.min(sets.branches[other as usize].pair);
                let (one, other) = (sets.sides(one, pair), sets.sides(other, pair));
                let sides = [0, 1].map(|side| sets.union(one[side], other[side]));
                sets.branch(pair, sides)
            }),
        }
    }

    /// `set` with `pair` narrowed to one side, or freed.
    fn rewrite(&mut self, set: u32, pair: Pair, crossed: Option<bool>) -> u32 {
        let first = self.branches[set as usize];
        if first.pair >= pair {
            let [when_straight, when_crossed] = self.sides(set, pair);
            return match crossed {
                Some(false) if first.pair == pair && when_crossed == 0 => set,
                Some(true) if first.pair == pair && when_straight == 0 => set,
                Some(false) => self.branch(pair, [when_straight, 0]),
                Some(true) => self.branch(pair, [0, when_crossed]),
                None => self.union(when_straight, when_crossed),
            };
        }
        let change = u64::from(pair.0) << 2 | crossed.map_or(2, u64::from);
        self.memoised(1 << 63 | u64::from(set) << 32 | change, |sets| {
            let sides = first.sides.map(|side| sets.rewrite(side, pair, crossed));
            if sides == first.sides { set } else { sets.branch(first.pair, sides) }
        })
    }
}

impl ParentSets for Exact {
    const ALL: Set = 1;

    fn narrow(&mut self, set: Set, pair: Pair, crossed: bool) -> Set {
        self.rewrite(set as u32, pair, Some(crossed)).into()
    }

    fn free(&mut self, set: Set, pair: Pair) -> Set {
        self.rewrite(set as u32, pair, None).into()
    }

    fn join(&mut self, one: Set, other: Set) -> Set {
        self.union(one as u32, other as u32).into()
    }

    fn reserve(&mut self, max_bytes: usize) -> bool {
        let capacity = self.numbers.capacity().min(self.branches.capacity());
        capacity >= self.branches.len() + Self::SPARE
            || (self.branches.len() < Self::MAX_BRANCHES / 2
                && 3 * self.bytes() <= max_bytes
                && self.numbers.try_reserve(2 * Self::SPARE).is_ok()
                && self
                    .branches
                    .try_reserve_exact(self.numbers.capacity() - self.numbers.len())
                    .is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::random::{Purpose, Random};

    #[test]
    fn exact_sets_are_equal_just_when_their_truth_tables_are() {
        let (mut exact, mut random) = (Exact::default(), Random::new(0, Purpose::Actions));
        let mut sets = vec![(EMPTY, 0u64), (Exact::ALL, u64::MAX)];
        let (mut by_table, mut by_number) = (FxHashMap::default(), FxHashMap::default());
        for _ in 0..20_000 {
            let [one, other] = [0; 2].map(|_| sets[random.below(sets.len() as u64) as usize]);
            let (pair, crossed) = (random.below(6) as u8, random.below(2) == 1);
            let table = |holds: &dyn Fn(u64) -> bool| {
                (0..64).fold(0, |table, choice| table | u64::from(holds(choice)) << choice)
            };
            let made = match random.below(5) {
                0 => (
                    exact.free(one.0, Pair(pair)),
                    table(&|choice| (one.1 >> choice | one.1 >> (choice ^ 1 << pair)) & 1 == 1),
                ),
                1 | 2 => (
                    exact.narrow(one.0, Pair(pair), crossed),
                    one.1 & table(&|choice| (choice >> pair & 1 == 1) == crossed),
                ),
                _ => (exact.join(one.0, other.0), one.1 | other.1),
            };
            assert_eq!(*by_number.entry(made.0).or_insert(made.1), made.1);
            match by_table.insert(made.1, made.0) {
                Some(known) => assert_eq!(known, made.0),
                None => sets.push(made),
            }
        }
        assert!(sets.len() > 1000);
    }
}
