//! Proofs that a position is lost, by a search over [`Family`]s.
//!
//! Most positions of a large lost deal differ only in which parent some cards lie on, so there
//! are ten to a thousand times fewer families. A first search keeps their members roughly: it is
//! quick and misses no win, but may find one that is not real. After a win, a second search keeps
//! them exactly.
//!
//! Say that play reaches a family in two ways: with the red sevens and the black fours both lying
//! straight, or both crossed. The rough search remembers only that each pair may lie either way,
//! so it also plays on from "sevens straight, fours crossed", which never arose. If even that
//! cannot win, the deal is lost. If it can, the exact search, which keeps just the two real
//! members, decides.

use super::agenda::Agenda;
use super::exhaustive::priority;
use super::family::Family;
use super::parent_sets::{Exact, ParentSets, Rough, Set};
use crate::game::position::{Bitboards, KeyMap};
use crate::search::best_first::MAX_CHILDREN;
use crate::{Build, Position, Rules, Status, Supermoves};

/// How many expansions pass between two calls of `stop`. An exact one can take 20 microseconds.
const POLL_NODES: u64 = 256;
/// Marks the members of a family that is on the agenda. No [`Set`] uses this bit.
const QUEUED: Set = 1 << 63;

/// Never lower after a move, so that most of a family's members have arrived when its turn comes.
#[inline]
fn progress(bits: &Bitboards) -> usize {
    ((bits.home | bits.returnable()).len() + bits.home.len()) as usize
}

/// One search. A family is expanded again whenever it has gained members.
struct Pass<C> {
    root: Position,
    sets: C,
    order: fn(&Bitboards) -> usize,
    /// The members reached so far of each family.
    seen: KeyMap<Set>,
    agenda: Agenda<Family>,
    max_bytes: usize,
}

impl<C: ParentSets> Pass<C> {
    fn new(root: Position, order: fn(&Bitboards) -> usize, max_bytes: usize) -> Self {
        let (mut sets, mut seen) = (C::default(), KeyMap::default());
        let family = Family::of(&root, &mut sets);
        *seen.entry(family.outline().key()).0 = family.members | QUEUED;
        Self { root, sets, order, seen, agenda: Agenda::of(family), max_bytes }
    }

    /// Expands families until `nodes` reaches `end`, or returns how the search ended.
    fn run(&mut self, nodes: &mut u64, end: u64, stop: &mut dyn FnMut() -> bool) -> Option<Status> {
        crate::support::cpu::accelerated(
            #[inline(always)]
            || {
                let mut children = Vec::with_capacity(MAX_CHILDREN);
                while *nodes < end {
                    if !self.reserve(stop) {
                        return Some(Status::Unknown);
                    }
                    let Some(family) = self.agenda.pop() else { return Some(Status::Unsolvable) };
                    *nodes += 1;
                    if let Some(ended) = self.expand(family, &mut children) {
                        return Some(ended);
                    }
                }
                None
            },
        )
    }

    /// Makes room for one expansion. The table, the agenda and the choices get a share each.
    #[inline(always)]
    fn reserve(&mut self, stop: &mut dyn FnMut() -> bool) -> bool {
        while self.seen.spare() <= MAX_CHILDREN {
            if 3 * self.seen.bytes() > self.max_bytes / 2 || !self.seen.try_grow(stop) {
                return false;
            }
        }
        self.sets.reserve(self.max_bytes / 8 * 3)
    }

    #[inline(always)]
    fn expand(&mut self, mut family: Family, children: &mut Vec<Family>) -> Option<Status> {
        let (members, _) = self.seen.entry(family.outline().key());
        *members &= !QUEUED;
        family.members = *members;
        family.add_children(&self.root, &mut self.sets, children);
        for child in children.iter() {
            self.seen.prefetch(child.outline().key());
        }
        for child in children.drain(..) {
            let outline = child.outline();
            if outline.is_won() {
                return Some(Status::Solved);
            }
            let (members, _) = self.seen.entry(outline.key());
            let (known, is_queued) = (*members & !QUEUED, *members & QUEUED != 0);
            let joined = self.sets.join(known, child.members);
            if joined != known {
                *members = joined | QUEUED;
                if !is_queued
                    && !self.agenda.try_push((self.order)(&outline), child, self.max_bytes / 8)
                {
                    return Some(Status::Unknown);
                }
            }
        }
        None
    }
}

enum Stage {
    Rough(Pass<Rough>),
    Exact(Pass<Exact>),
    GivenUp,
}

pub struct Refutation {
    stage: Stage,
    /// The families expanded.
    pub nodes: u64,
}

impl Refutation {
    /// Whether families can prove anything under `rules`. By suit, no card has a choice of parents.
    pub fn serves(rules: Rules) -> bool {
        rules.build() == Build::Alternate && rules.supermoves() != Supermoves::Unlimited
    }

    /// A search from `root`, which is not won. Where families do not serve, it has given up.
    pub fn new(root: Position, max_bytes: usize) -> Self {
        let pass = Self::serves(root.rules()).then(|| Pass::new(root, priority, max_bytes));
        Self { stage: pass.map_or(Stage::GivenUp, Stage::Rough), nodes: 0 }
    }

    /// Whether it has found no win yet. Nearly every lost deal is proved without one.
    pub fn is_hopeful(&self) -> bool {
        matches!(self.stage, Stage::Rough(_))
    }

    /// Whether it has found a real win, or run out of memory.
    pub fn has_given_up(&self) -> bool {
        matches!(self.stage, Stage::GivenUp)
    }

    /// Expands up to `nodes` more families, pausing at a win. Says if that proves that no
    /// autoplay leaves a win.
    pub fn resume(&mut self, nodes: u64, stop: &mut dyn FnMut() -> bool) -> bool {
        let end = self.nodes.saturating_add(nodes);
        while self.nodes < end && !stop() {
            let pause = end.min(self.nodes + POLL_NODES);
            let ended = match &mut self.stage {
                Stage::Rough(pass) => pass.run(&mut self.nodes, pause, stop),
                Stage::Exact(pass) => pass.run(&mut self.nodes, pause, stop),
                Stage::GivenUp => break,
            };
            self.stage = match (ended, &self.stage) {
                (None, _) => continue,
                (Some(Status::Unsolvable), _) => return true,
                (Some(Status::Solved), Stage::Rough(pass)) => {
                    Stage::Exact(Pass::new(pass.root, progress, pass.max_bytes))
                }
                _ => Stage::GivenUp,
            };
            break;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::super::exhaustive::Exhaustive;
    use super::*;
    use crate::support::random::{Purpose, Random};
    use crate::{Autoplay, Rules};

    fn proves<C: ParentSets>(root: Position) -> bool {
        let ended = Pass::<C>::new(root, priority, usize::MAX).run(&mut 0, u64::MAX, &mut || false);
        ended == Some(Status::Unsolvable)
    }

    #[test]
    fn the_exact_search_proves_all_that_is_lost_and_the_rough_one_nothing_else() {
        let mut random = Random::new(0, Purpose::Actions);
        let (mut won, mut lost, mut proved_roughly) = (0, 0, 0);
        for seed in 0..6000 {
            let (cells, columns, ranks) =
                [(0, 6, 7), (1, 4, 6), (1, 5, 8), (2, 4, 8)][seed as usize % 4];
            let rules = Rules::new(cells, columns, ranks).unwrap().mix(seed as usize / 4 % 4 * 2);
            assert!(Refutation::serves(rules));
            let mut root = Position::from_seed(rules, seed);
            for _ in 0..random.below(4) {
                let actions = root.legal_actions();
                if let Some(action) = actions.nth(random.below(actions.len().max(1).into()) as u32)
                {
                    root.play(action).unwrap();
                }
            }
            let mut exact = Exhaustive::new(root, Autoplay::Off, &[], false, usize::MAX);
            let is_lost = exact.resume(u64::MAX, &mut || false).0 == Status::Unsolvable;
            assert_eq!(proves::<Exact>(root), is_lost, "seed {seed}");
            let is_proved_roughly = proves::<Rough>(root);
            assert!(is_lost || !is_proved_roughly, "seed {seed}");
            (won, lost) = (won + u32::from(!is_lost), lost + u32::from(is_lost));
            proved_roughly += u32::from(is_proved_roughly);
        }
        assert!(won > 500 && lost > 500 && proved_roughly > lost / 10 * 9, "{won} {lost}");
    }
}
