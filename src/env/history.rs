//! The positions that an episode could still return to, for `mask_repeats`.
//!
//! A move cannot be taken back if it goes home, or lifts a card from a card that it does not fit.
//! No position before such a move can come again, so only the "stage" since the last one is kept:
//! on average under three positions. That holds under any rules. Some forbid further moves back, as
//! when only kings start columns, and then a stage merely keeps positions that cannot come again.
//!
//! Within a stage a move changes where one card rests, and nothing else. So the repeats are found
//! without making any child, as the kept positions that differ from this one in exactly one card.
//! If one differs only in having the 7♥ in a cell, then "7♥ to a cell" is masked.

use crate::game::position::{Bitboards, Key, KeySet};
use crate::support::cpu;
use crate::{ActionSet, CardSet, Position, Target};

/// A position within its stage. A card that can be put back is in both sets if it is in a cell, in
/// the first or the second alone if it lies on its low or high parent, and in neither at the bottom.
type Resting = [CardSet; 2];

/// The positions compared at once, one to each vector lane.
const LANES: usize = 4;
/// The blocks that are scanned. A table takes any later positions, to keep a step's cost bounded.
const BLOCKS: usize = 15;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Block([[u64; LANES]; 2]);

#[derive(Clone, Debug, Default)]
#[repr(C)]
pub(crate) struct History {
    /// The cards home and the returnable cards of every position kept.
    stage: [CardSet; 2],
    /// The number of positions in `blocks`.
    len: usize,
    overflow: Option<Box<KeySet>>,
    blocks: [Block; BLOCKS],
}

#[inline]
fn table_key([first, second]: Resting) -> Key {
    Key([first, second, CardSet::EMPTY])
}

impl History {
    #[inline]
    pub fn clear(&mut self) {
        (self.len, self.overflow) = (0, None);
    }

    /// Starts loading what [`Self::visit`] nearly always reads: the counts and the first block.
    #[inline]
    pub fn prefetch(&self) {
        cpu::prefetch(std::ptr::from_ref(self).cast::<[Block; 2]>());
    }

    /// Adds `position`, and takes from `legal` the actions that lead to a position seen.
    ///
    /// Autoplay need not be followed: no position seen has a card due, and none has more home.
    #[inline(always)]
    pub fn visit(&mut self, position: &Position, legal: &mut ActionSet) {
        let bits @ &Bitboards { in_cell, on_low, on_high, .. } = position.bits();
        let (Key([stage @ .., _]), now) = (bits.stage(), [on_low | in_cell, on_high | in_cell]);
        // Whether the stage goes on cannot be predicted, so the usual case has no branch on it.
        let [home_before, returnable_before] = std::mem::replace(&mut self.stage, stage);
        let changes = (home_before.0 ^ stage[0].0) | (returnable_before.0 ^ stage[1].0);
        self.len = std::hint::select_unpredictable(changes == 0, self.len, 0);
        let mut repeats = [[0; LANES]; 4];
        for (Block([firsts, seconds]), start) in self.blocks.iter().zip((0..).step_by(LANES)) {
            for lane in 0..LANES {
                let (first, second) = (firsts[lane], seconds[lane]);
                let differing = (first ^ now[0].0) | (second ^ now[1].0);
                let is_one_card = differing & differing.wrapping_sub(1) == 0;
                let is_kept = ((start + lane) as i64) < self.len as i64;
                let card = differing & u64::from(is_one_card & is_kept).wrapping_neg();
                repeats[0][lane] |= card & first & second;
                repeats[1][lane] |= card & !first & !second;
                repeats[2][lane] |= card & first & !second;
                repeats[3][lane] |= card & !first & second;
            }
            if start + LANES >= self.len {
                break;
            }
        }
        for (movers, [a, b, c, d]) in legal.0[Target::Cell as usize..].iter_mut().zip(repeats) {
            *movers = *movers - CardSet(a | b | c | d);
        }
        match &self.overflow {
            Some(table) if self.len > 0 => *legal = without_those_in(table, now, stage[1], *legal),
            Some(_) => self.clear(),
            None => {}
        }
        self.add(now);
    }

    #[inline(always)]
    fn add(&mut self, resting: Resting) {
        let Some(block) = self.blocks.get_mut(self.len / LANES) else {
            return add_to(self.overflow.get_or_insert_default(), resting);
        };
        let lane = self.len % LANES;
        [block.0[0][lane], block.0[1][lane]] = resting.map(|cards| cards.0);
        self.len += 1;
    }

    /// The stage, and the key of each position kept.
    pub fn to_keys(&self) -> ([CardSet; 2], impl Iterator<Item = Key>) {
        let [home, returnable] = self.stage;
        let scanned = (0..self.len)
            .map(|index| self.blocks[index / LANES].0.map(|lanes| CardSet(lanes[index % LANES])));
        let later = self.overflow.iter().flat_map(|table| table.entries());
        let all = scanned.chain(later.map(|(Key([first, second, _]), ())| [first, second]));
        let keys = all.map(move |[first, second]| {
            let bottom = returnable - (first | second);
            Key([first, second | bottom, home | bottom])
        });
        (self.stage, keys)
    }

    /// The history that [`Self::to_keys`] described.
    pub fn from_keys(stage: [CardSet; 2], keys: impl Iterator<Item = Key>) -> Self {
        let mut history = Self { stage, ..Self::default() };
        keys.for_each(|Key([first, second, third])| history.add([first, second - third]));
        history
    }
}

#[cold]
fn add_to(table: &mut KeySet, resting: Resting) {
    table.insert(table_key(resting));
}

/// `legal` without the moves of `returnable` cards that lead from `now` to a position in `table`.
#[cold]
fn without_those_in(
    table: &KeySet,
    now: Resting,
    returnable: CardSet,
    mut legal: ActionSet,
) -> ActionSet {
    for action in legal.iter().filter(|action| action.target != Target::Foundation) {
        let card = CardSet::of(action.card);
        let in_set = |parent| card.when(action.target == Target::Cell || action.target == parent);
        let after = [
            (now[0] - card) | in_set(Target::LowParent),
            (now[1] - card) | in_set(Target::HighParent),
        ];
        if returnable.contains(action.card) && table.contains(table_key(after)) {
            legal.remove(action);
        }
    }
    legal
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::support::random::{Purpose, Random};
    use crate::{Autoplay, Rules};

    #[test]
    fn masks_agree_with_a_set_of_all_positions_through_long_stages_and_storage() {
        let (mut random, mut longest) = (Random::new(0, Purpose::Actions), 0);
        for seed in 0..120_u64 {
            let autoplay = [Autoplay::Off, Autoplay::Safe, Autoplay::All][seed as usize % 3];
            let rules = Rules::new(2 + seed as u8 % 4, 10 - seed as u8 % 2, 3 + seed as u8 % 7);
            let mut position =
                Position::from_seed(rules.unwrap().mix(seed.saturating_sub(59) as usize), seed);
            let (mut history, mut seen) = (History::default(), HashSet::new());
            position.collect(autoplay);
            for step in 0..300 {
                let after = |action| {
                    let mut child = position;
                    child.apply(action);
                    child.collect(autoplay);
                    child
                };
                let (all, mut legal) = (position.legal_actions(), position.legal_actions());
                history.visit(&position, &mut legal);
                seen.insert(position.identity());
                let new = all.iter().filter(|&action| !seen.contains(&after(action).identity()));
                assert!(legal.iter().eq(new), "seed {seed}, step {step}");
                if step % 50 == 49 {
                    let (stage, keys) = history.to_keys();
                    let keys: Vec<_> = keys.collect();
                    assert!(keys.contains(&position.bits().key()));
                    longest = longest.max(keys.len());
                    history = History::from_keys(stage, keys.into_iter());
                }
                // Going home only when nothing else is left makes the stages long.
                let homeward = legal.cards(Target::Foundation).len();
                let choice = match legal.len() - homeward {
                    0 => 0,
                    others => homeward + random.below(others.into()) as u32,
                };
                let Some(action) = legal.nth(choice) else { break };
                position = after(action);
            }
        }
        assert!(longest > 2 * BLOCKS * LANES, "{longest}");
    }
}
