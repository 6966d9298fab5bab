//! A search of every reachable position, in little memory: the solver's source of proofs.
//!
//! It works on bitboards alone and compares whole keys. It prunes nothing but positions that it
//! has seen, and positions that the caller's autoplay passes through.

use std::collections::VecDeque;

use super::best_first::MAX_CHILDREN;
use super::frontier::{POLL_NODES, path_to};
use crate::position::{Bitboards, KeySet};
use crate::{Action, Autoplay, CardSet, Position, Status};

/// One more than the highest [`priority`].
const PRIORITIES: usize = 128;
const ROUND_CHILDREN: usize = 32;

/// Lower for positions with fewer cards out of order and more room, so that wins come early.
#[inline(always)]
fn priority(bits: &Bitboards) -> usize {
    let unsorted = CardSet::ALL - (bits.home | bits.well_placed());
    let taking_room = bits.in_cell | bits.bottom;
    let left = CardSet::ALL - bits.home;
    (unsorted.len() + taking_room.len() + left.len() / 2) as usize
}

pub(super) struct Exhaustive {
    root: Position,
    autoplay: Autoplay,
    seen: KeySet,
    links: Vec<(u32, Action)>,
    /// The positions to expand, with their indices, by priority and then oldest first.
    open: Vec<VecDeque<(Bitboards, u32)>>,
    /// Bit `i` is set when `open[i]` has positions.
    occupied: u128,
    max_bytes: usize,
    /// The positions expanded.
    pub nodes: u64,
    /// Whether the tables could not grow, so that the search can go no further.
    pub is_full: bool,
}

impl Exhaustive {
    /// A search from `root`, which is not won and has no card due under `autoplay`.
    pub fn new(root: Position, autoplay: Autoplay, max_bytes: usize) -> Self {
        let mut open = vec![VecDeque::new(); PRIORITIES];
        open[0].push_back((*root.bits(), 0));
        let seen = KeySet::from(vec![root.bits().key()]);
        Self {
            root,
            autoplay,
            seen,
            links: Vec::new(),
            open,
            occupied: 1,
            max_bytes,
            nodes: 0,
            is_full: false,
        }
    }

    /// Expands up to `nodes` more positions. Returns the verdict, and the actions if that is a win.
    pub fn resume(&mut self, nodes: u64, stop: &mut dyn FnMut() -> bool) -> (Status, Vec<Action>) {
        let end = self.nodes.saturating_add(nodes);
        while self.nodes < end && !self.is_full && !stop() {
            let stretch = (end - self.nodes).min(POLL_NODES);
            let ended = crate::cpu::accelerated(
                #[inline(always)]
                || self.expand(stretch, stop),
            );
            match ended {
                Some(Status::Solved) => {
                    return (Status::Solved, path_to(&self.links, self.links.len() as u32));
                }
                Some(Status::Unsolvable) => return (Status::Unsolvable, Vec::new()),
                Some(_) => self.is_full = true,
                None => {}
            }
        }
        (Status::Unknown, Vec::new())
    }

    /// Works in rounds of a few positions: first all their children are made and their slots
    /// prefetched, then they are looked up.
    #[inline(always)]
    fn expand(&mut self, mut nodes: u64, stop: &mut dyn FnMut() -> bool) -> Option<Status> {
        let (rules, ancestor) = (self.root.rules(), *self.root.supports());
        let mut children = Vec::with_capacity(ROUND_CHILDREN + MAX_CHILDREN);
        while nodes > 0 && self.occupied != 0 {
            while self.seen.spare().min(self.links.capacity() - self.links.len())
                < children.capacity()
            {
                if !self.grow_tables(stop) {
                    return Some(Status::Unknown);
                }
            }
            while nodes > 0 && self.occupied != 0 && children.len() < ROUND_CHILDREN {
                let lowest = self.occupied.trailing_zeros() as usize;
                let (bits, index) = self.open[lowest].pop_front().expect("its bit is set");
                self.occupied ^= u128::from(self.open[lowest].is_empty()) << lowest;
                (self.nodes, nodes) = (self.nodes + 1, nodes - 1);
                for action in bits.legal_actions(rules).iter() {
                    let child = bits.after(action, self.autoplay, &ancestor);
                    self.seen.prefetch(child.key());
                    children.push((child, index, action));
                }
            }
            for (child, parent, action) in children.drain(..) {
                if self.seen.insert(child.key()) {
                    self.links.push((parent, action));
                    if let Some(ended) = self.enqueue(child) {
                        return Some(ended);
                    }
                }
            }
        }
        (self.occupied == 0).then_some(Status::Unsolvable)
    }

    /// Queues the position that was linked last, unless that ends the search.
    #[inline(always)]
    fn enqueue(&mut self, bits: Bitboards) -> Option<Status> {
        if bits.is_won() {
            return Some(Status::Solved);
        }
        let priority = priority(&bits);
        if self.open[priority].len() == self.open[priority].capacity() && !self.grow_queue(priority)
        {
            return Some(Status::Unknown);
        }
        self.open[priority].push_back((bits, self.links.len() as u32));
        self.occupied |= 1 << priority;
        None
    }

    fn has_room_for(&self, more: usize) -> bool {
        let queued: usize = self.open.iter().map(VecDeque::capacity).sum();
        let held = self.seen.bytes()
            + self.links.capacity() * size_of::<(u32, Action)>()
            + queued * size_of::<(Bitboards, u32)>();
        held + more <= self.max_bytes
    }

    /// Doubles the table and the links, unless the old and the new together would pass the cap.
    #[cold]
    fn grow_tables(&mut self, stop: &mut dyn FnMut() -> bool) -> bool {
        self.seen.len() < u32::MAX as usize / 4
            && self.has_room_for(2 * self.seen.bytes())
            && self.seen.try_grow(stop)
            && self.links.try_reserve_exact(self.seen.spare()).is_ok()
    }

    #[cold]
    fn grow_queue(&mut self, priority: usize) -> bool {
        let more = self.open[priority].len().max(16);
        self.has_room_for(more * size_of::<(Bitboards, u32)>())
            && self.open[priority].try_reserve_exact(more).is_ok()
    }
}
