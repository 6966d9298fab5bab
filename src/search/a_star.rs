//! A*, where a score is an estimate of the moves to go.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::best_first::MAX_CHILDREN;
use super::frontier::{Edge, Frontier, Trail, Tree};
use crate::game::position::{Key, KeyMap};
use crate::heuristic::scorer::{Node, Score, Scorer, ordered};
use crate::{Action, Autoplay, Status};

/// A move to take. The least has the fewest moves in all, then has come furthest, then is newest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Route {
    /// The moves so far, and those to go.
    total: Score,
    /// The moves so far, this one and its autoplay included.
    moves: Reverse<u32>,
    parent: Reverse<u32>,
    action: u16,
}

/// Takes the position with the fewest moves so far plus moves to go. A cheaper route to a position
/// reopens it, and a win waits its turn like any other position. So if no score is above the moves
/// that a win still takes, the first win is a shortest. Running out of moves proves that there is none.
pub(crate) struct AStar<Memo> {
    /// Its edges are those of the newest node.
    tree: Tree<Memo>,
    /// For each position met, the moves of the cheapest route to it.
    cheapest: KeyMap<u32>,
    queue: BinaryHeap<Reverse<Route>>,
}

impl<Memo> Default for AStar<Memo> {
    fn default() -> Self {
        Self { tree: Tree::default(), cheapest: KeyMap::default(), queue: BinaryHeap::new() }
    }
}

impl<Memo: Copy> AStar<Memo> {
    /// The position after `action`, and the moves that lead there.
    #[inline(always)]
    fn after(&self, parent: u32, action: Action) -> (Key, u32) {
        let Node { position, moves, .. } = &self.tree.nodes[parent as usize];
        let bits = position.after(*position.bits(), action, self.tree.autoplay);
        let sent_home = (bits.home - position.bits().home).len();
        (bits.key(), moves + sent_home + u32::from(action != Action::home(action.card)))
    }

    /// Queues each move of the newest node that is the cheapest route yet to where it leads.
    #[inline(always)]
    fn queue_edges(&mut self, scorer: &impl Scorer) {
        let parent = self.tree.nodes.len() as u32 - 1;
        while let Some(edge) = self.tree.edges.pop() {
            let (key, moves) = self.after(parent, edge.action());
            let (cheapest, is_new) = self.cheapest.entry(key);
            if is_new || moves < *cheapest {
                *cheapest = moves;
                let to_go =
                    if edge.score() == Edge::WIN { 0.0 } else { scorer.value(edge.score()) };
                self.queue.push(Reverse(Route {
                    total: ordered(moves as f32 + to_go),
                    moves: Reverse(moves),
                    parent: Reverse(parent),
                    action: edge.action().index(),
                }));
            }
        }
    }

    /// Makes the end of the best route the newest node, or says that no route is left.
    #[inline(always)]
    fn take_best(&mut self, scorer: &impl Scorer<Memo = Memo>) -> bool {
        while let Some(Reverse(Route { parent: Reverse(parent), action, .. })) = self.queue.pop() {
            let action = Action::from_index(action).expect("it came from an action");
            let (key, moves) = self.after(parent, action);
            if self.cheapest.get(key) == Some(moves) {
                self.tree.add(scorer, parent, action);
                return true;
            }
        }
        false
    }

    /// Whether there is memory for one more expansion.
    fn reserve(&mut self) -> bool {
        self.cheapest.reserve(MAX_CHILDREN)
            && self.tree.reserve(1)
            && self.queue.try_reserve(MAX_CHILDREN).is_ok()
    }

    #[inline]
    pub fn start(&mut self, root: Node<Memo>, autoplay: Autoplay, max_nodes: u64) {
        self.tree.start(root, autoplay, max_nodes);
        self.cheapest.clear();
        *self.cheapest.entry(root.position.bits().key()).0 = root.moves;
        self.queue.clear();
    }

    #[inline(always)]
    pub fn advance(&mut self, scorer: &impl Scorer<Memo = Memo>) -> Option<Status> {
        if self.tree.trail.nodes > 0 {
            self.queue_edges(scorer);
            if !self.take_best(scorer) {
                return Some(Status::Unsolvable);
            }
        }
        if let Some(status) = self.tree.ending() {
            Some(status)
        } else if !self.reserve() {
            Some(Status::Unknown)
        } else {
            self.tree.trail.nodes += 1;
            None
        }
    }

    #[inline]
    pub fn frontier(&mut self) -> Frontier<'_, Memo> {
        self.tree.frontier(false)
    }

    pub fn trail(&self) -> &Trail {
        &self.tree.trail
    }
}
