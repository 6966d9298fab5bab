//! A search of every reachable position, in little memory.
//!
//! It works on bitboards alone and compares whole keys. It prunes nothing but positions that it
//! has seen, and the choice of keeping a needless card on the table. Both hold under any rules.
//! It can also go by [`Errands`], which leave far fewer positions to visit.

use super::agenda::Agenda;
use super::errands::Errands;
use super::lookalikes::Lookalikes;
use crate::game::position::{Bitboards, Key, KeySet};
use crate::search::frontier::{POLL_NODES, path_to};
use crate::{Action, ActionSet, Autoplay, CardSet, Position, Rules, Status, Target};

const ROUND_CHILDREN: usize = 32;

/// Lower for positions with fewer cards out of order and more room, so that wins come early.
#[inline]
pub(super) fn priority(bits: &Bitboards) -> usize {
    let unsorted = CardSet::ALL - (bits.home | bits.well_placed());
    let taking_room = bits.in_cell | bits.bottom;
    let left = CardSet::ALL - bits.home;
    (unsorted.len() + taking_room.len() + left.len() / 2) as usize
}

/// The legal actions, or just one that sends a needless card home. Without autoplay, always all.
#[inline(always)]
fn worthwhile(bits: &Bitboards, rules: Rules, autoplay: Autoplay) -> ActionSet {
    let mut only = ActionSet::default();
    match (bits.needless(rules.build()) & bits.ready())
        .first()
        .filter(|_| autoplay != Autoplay::Off)
    {
        Some(card) => only.0[Target::Foundation as usize] = CardSet::of(card),
        None => return bits.legal_actions(rules),
    }
    only
}

pub struct Exhaustive {
    root: Position,
    autoplay: Autoplay,
    goes_by_errands: bool,
    seen: KeySet,
    links: Vec<(u32, Action)>,
    lookalikes: Lookalikes,
    /// The positions to expand, with their indices.
    agenda: Agenda<(Bitboards, u32)>,
    max_bytes: usize,
    /// The positions expanded.
    pub nodes: u64,
    /// Whether the tables could not grow, so that the search can go no further.
    pub is_full: bool,
}

impl Exhaustive {
    /// A search from `root`, which is not won and has no card due under `autoplay`. It keeps out of
    /// the positions in `avoided`.
    ///
    /// With `by_errands` it goes by errands wherever they miss no win, and its wins are longer.
    /// Errands put a win's moves in another order, so they do not serve if any position is avoided.
    pub fn new(
        root: Position,
        autoplay: Autoplay,
        avoided: &[Key],
        by_errands: bool,
        max_bytes: usize,
    ) -> Self {
        let mut seen = KeySet::default();
        for &key in avoided.iter().chain([&root.bits().key()]) {
            seen.insert(key);
        }
        Self {
            root,
            autoplay,
            goes_by_errands: by_errands && avoided.is_empty() && Errands::serve(&root, autoplay),
            seen,
            links: Vec::new(),
            lookalikes: Lookalikes::new(max_bytes / 64),
            agenda: Agenda::of((*root.bits(), 0)),
            max_bytes: max_bytes - max_bytes / 64,
            nodes: 0,
            is_full: false,
        }
    }

    /// Expands up to `nodes` more positions. Returns the verdict, and the actions if that is a win.
    pub fn resume(&mut self, nodes: u64, stop: &mut dyn FnMut() -> bool) -> (Status, Vec<Action>) {
        let end = self.nodes.saturating_add(nodes);
        while self.nodes < end && !self.is_full && !stop() {
            let stretch = (end - self.nodes).min(POLL_NODES);
            let ended = crate::support::cpu::accelerated(
                #[inline(always)]
                || self.expand(stretch, stop),
            );
            match ended {
                Some(Status::Solved) => return (Status::Solved, self.win()),
                Some(Status::Unsolvable) => return (Status::Unsolvable, Vec::new()),
                Some(_) => self.is_full = true,
                None => {}
            }
        }
        (Status::Unknown, Vec::new())
    }

    /// The actions that lead to the last position found.
    fn win(&self) -> Vec<Action> {
        let path = path_to(&self.links, self.links.len() as u32);
        if self.goes_by_errands { Errands::moves(&self.root, &path, self.autoplay) } else { path }
    }

    /// Works in rounds of a few positions: first all their children are made and their slots
    /// prefetched, then they are looked up.
    #[inline(always)]
    fn expand(&mut self, mut nodes: u64, stop: &mut dyn FnMut() -> bool) -> Option<Status> {
        let rules = self.root.rules();
        let mut children = Vec::with_capacity(ROUND_CHILDREN + Action::COUNT);
        while nodes > 0 && !self.agenda.is_empty() {
            while self.seen.spare().min(self.links.capacity() - self.links.len())
                < children.capacity()
            {
                if !self.grow_tables(stop) {
                    return Some(Status::Unknown);
                }
            }
            while nodes > 0
                && children.len() < ROUND_CHILDREN
                && let Some((bits, index)) = self.agenda.pop()
            {
                (self.nodes, nodes) = (self.nodes + 1, nodes - 1);
                let mut add = |child: Bitboards, action| {
                    self.seen.prefetch(child.key());
                    children.push((child, index, action));
                };
                if self.goes_by_errands {
                    let errands = Errands::of(&self.root, bits);
                    for action in errands.actions.iter() {
                        add(errands.run(action, self.autoplay, drop), action);
                    }
                } else {
                    for action in worthwhile(&bits, rules, self.autoplay).iter() {
                        add(self.root.after(bits, action, self.autoplay), action);
                    }
                }
            }
            let room = self.max_bytes.saturating_sub(self.table_bytes());
            for (child, parent, action) in children.drain(..) {
                if self.seen.insert(child.key()) {
                    self.links.push((parent, action));
                    if child.is_won() {
                        return Some(Status::Solved);
                    }
                    let priority = priority(&child) + self.lookalikes.enter(&child);
                    if !self.agenda.try_push(priority, (child, self.links.len() as u32), room) {
                        return Some(Status::Unknown);
                    }
                }
            }
        }
        self.agenda.is_empty().then_some(Status::Unsolvable)
    }

    #[inline]
    fn table_bytes(&self) -> usize {
        self.seen.bytes() + self.links.capacity() * size_of::<(u32, Action)>()
    }

    /// Doubles the table and the links, unless the old and the new together would pass the cap.
    #[cold]
    fn grow_tables(&mut self, stop: &mut dyn FnMut() -> bool) -> bool {
        self.lookalikes.reserve(self.seen.len() + self.seen.spare());
        self.seen.len() < u32::MAX as usize / 4
            && self.table_bytes() + self.agenda.bytes() + 2 * self.seen.bytes() <= self.max_bytes
            && self.seen.try_grow(stop)
            && self.links.try_reserve_exact(self.seen.spare()).is_ok()
    }
}
