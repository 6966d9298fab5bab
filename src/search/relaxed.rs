//! Proofs from an easier game, that of [`Blurred`] positions.
//!
//! Most positions of a large lost deal differ only in which parent some cards lie on. Merging
//! those shrinks the search ten to a thousand times, at the risk of a win that is not real.
//! After a win the search starts again, with more ranks told apart.

use super::agenda::Agenda;
use super::best_first::MAX_CHILDREN;
use super::blurred::{Blurred, Lens, Parents};
use super::frontier::POLL_NODES;
use crate::position::KeyMap;
use crate::{Position, Status};

/// The lowest rank whose parents are told apart, in each search in turn.
const SHARP_RANKS: [u8; 3] = [13, 6, 3];

#[derive(Clone, Copy, Default)]
struct Entry {
    /// Those of every position that has been reached with this key.
    parents: Parents,
    is_queued: bool,
}

/// One search through one lens.
struct Pass {
    lens: Lens,
    seen: KeyMap<Entry>,
    agenda: Agenda<Blurred>,
    max_bytes: usize,
}

impl Pass {
    fn new(root: &Position, lowest_sharp_rank: u8, max_bytes: usize) -> Self {
        let (lens, root) = (Lens::new(root, lowest_sharp_rank), Blurred::of(root));
        let mut seen = KeyMap::default();
        *seen.entry(root.key(&lens)).0 = Entry { parents: root.parents, is_queued: true };
        Self { lens, seen, agenda: Agenda::of(root), max_bytes }
    }

    /// Expands positions until `nodes` reaches `end`, or returns how the search ended. A position
    /// is expanded again whenever it has gained parents.
    #[inline(always)]
    fn expand(
        &mut self,
        nodes: &mut u64,
        end: u64,
        stop: &mut dyn FnMut() -> bool,
    ) -> Option<Status> {
        let mut children = Vec::with_capacity(MAX_CHILDREN);
        while *nodes < end {
            while self.seen.spare() <= MAX_CHILDREN {
                let fits = 3 * self.seen.bytes() + self.agenda.bytes() <= self.max_bytes;
                if !(fits && self.seen.try_grow(stop)) {
                    return Some(Status::Unknown);
                }
            }
            let Some(mut position) = self.agenda.pop() else { return Some(Status::Unsolvable) };
            *nodes += 1;
            let (entry, _) = self.seen.entry(position.key(&self.lens));
            (position.parents, entry.is_queued) = (entry.parents, false);
            position.add_children(&self.lens, &mut children);
            children.iter().for_each(|child| self.seen.prefetch(child.key(&self.lens)));
            let room = self.max_bytes.saturating_sub(self.seen.bytes());
            for child in children.drain(..) {
                if child.is_won() {
                    return Some(Status::Solved);
                }
                let (entry, is_new) = self.seen.entry(child.key(&self.lens));
                let joined = [0, 1].map(|side| entry.parents[side] | child.parents[side]);
                let is_due = (is_new || joined != entry.parents) && !entry.is_queued;
                *entry = Entry { parents: joined, is_queued: entry.is_queued || is_due };
                if is_due && !self.agenda.try_push(child.priority(), child, room) {
                    return Some(Status::Unknown);
                }
            }
        }
        None
    }
}

pub(super) struct Relaxed {
    root: Position,
    sharp_ranks: &'static [u8],
    pass: Option<Pass>,
    max_bytes: usize,
    /// The positions expanded.
    pub nodes: u64,
}

impl Relaxed {
    /// A search from `root`, which is not won.
    pub fn new(root: Position, max_bytes: usize) -> Self {
        Self { root, sharp_ranks: &SHARP_RANKS, pass: None, max_bytes, nodes: 0 }
    }

    /// Whether it has found no win yet. Nearly every lost deal is proved without one.
    pub fn is_hopeful(&self) -> bool {
        self.sharp_ranks.len() == SHARP_RANKS.len()
    }

    /// Whether it has run out of lenses or memory.
    pub fn has_given_up(&self) -> bool {
        self.sharp_ranks.is_empty()
    }

    /// Expands up to `nodes` more positions. Says if that proves that no autoplay leaves a win.
    pub fn resume(&mut self, nodes: u64, stop: &mut dyn FnMut() -> bool) -> bool {
        let end = self.nodes.saturating_add(nodes);
        while let [rank, sharper @ ..] = self.sharp_ranks
            && self.nodes < end
            && !stop()
        {
            let pass =
                self.pass.get_or_insert_with(|| Pass::new(&self.root, *rank, self.max_bytes));
            let pause = end.min(self.nodes + POLL_NODES);
            let ended = crate::cpu::accelerated(
                #[inline(always)]
                || pass.expand(&mut self.nodes, pause, stop),
            );
            match ended {
                Some(Status::Unsolvable) => return true,
                Some(Status::Solved) => (self.pass, self.sharp_ranks) = (None, sharper),
                Some(_) => (self.pass, self.sharp_ranks) = (None, &[]),
                None => {}
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::super::exhaustive::Exhaustive;
    use super::*;
    use crate::deal::random::{Purpose, Random};
    use crate::{Autoplay, Rules};

    fn proves(root: Position, sharp_ranks: &'static [u8]) -> bool {
        Relaxed { sharp_ranks, ..Relaxed::new(root, usize::MAX) }.resume(u64::MAX, &mut || false)
    }

    #[test]
    fn proves_only_what_is_lost_and_all_of_that_with_every_rank_sharp() {
        let mut random = Random::new(0, Purpose::Actions);
        let (mut won, mut lost, mut proved_blurred) = (0, 0, 0);
        for seed in 0..4000 {
            let (cells, columns, ranks) =
                [(0, 6, 7), (1, 4, 6), (1, 5, 8), (2, 4, 8)][seed as usize % 4];
            let mut root = Position::from_seed(Rules::new(cells, columns, ranks).unwrap(), seed);
            for _ in 0..random.below(4) {
                let actions = root.legal_actions();
                if let Some(action) = actions.nth(random.below(actions.len().max(1).into()) as u32)
                {
                    root.play(action).unwrap();
                }
            }
            let mut exact = Exhaustive::new(root, Autoplay::Off, usize::MAX);
            let is_lost = exact.resume(u64::MAX, &mut || false).0 == Status::Unsolvable;
            assert_eq!(proves(root, &[0]), is_lost, "seed {seed}");
            let blurred = [&[13], &[3]].map(|ranks| proves(root, ranks));
            assert!(is_lost || blurred == [false; 2], "seed {seed}");
            (won, lost) = (won + u32::from(!is_lost), lost + u32::from(is_lost));
            proved_blurred += u32::from(blurred[0]);
        }
        assert!(won > 1000 && lost > 1000 && proved_blurred > lost / 10 * 9, "{won} {lost}");
    }
}
