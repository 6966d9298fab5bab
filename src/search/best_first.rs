//! Greedy best-first search. A position is built only when its move comes off the queue.
//!
//! Positions are **lookalikes** if they have the same cards home, and the same cards still lying
//! where they do not fit. They differ only by moves that can be taken back, and score about the
//! same, so a plain search can spend its whole budget among the lookalikes of one dead end. A
//! *diverse* search charges a position for each of its lookalikes that it has expanded.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::frontier::{Edge, Frontier, POLL_NODES, Trail, Tree};
use crate::game::position::KeyMap;
use crate::heuristic::scorer::{Node, Score, Scorer};
use crate::{Autoplay, Status};

/// More than the legal actions of any position.
pub(crate) const MAX_CHILDREN: usize = 128;

/// A lookalike costs as much as three steps, which did best on the validation seeds.
fn cost_of_lookalikes(scorer: &impl Scorer, count: usize) -> Score {
    scorer.cost_of(3 * count as u32)
}

/// Takes the lowest score first, and among equals the newest position. Running out of moves
/// proves that there is no win.
pub(crate) struct BestFirst<Memo> {
    tree: Tree<Memo>,
    /// For each scored node, its moves not yet taken, as a span of the edges with the best last.
    spans: Vec<(usize, usize)>,
    /// The best remaining move of each node, as its score and the node's index: most moves
    /// are never looked at again, so they never enter the heap.
    queue: BinaryHeap<Reverse<i64>>,
    /// In a diverse search, the number of positions expanded for each stage.
    lookalikes: Option<KeyMap<u16>>,
}

impl<Memo: Copy> BestFirst<Memo> {
    /// A bound on the bytes that an expansion keeps, with typical moves and spare capacity.
    pub const BYTES_PER_NODE: usize = 2 * (size_of::<Node<Memo>>() + 16 * size_of::<Edge>() + 64);

    pub fn new(is_diverse: bool) -> Self {
        let (tree, spans, queue) = Default::default();
        Self { tree, spans, queue, lookalikes: is_diverse.then(KeyMap::default) }
    }

    /// The node that is being expanded.
    pub fn newest(&self) -> &Node<Memo> {
        self.tree.nodes.last().expect("the search has started")
    }

    /// The index of the newest node's parent, unless it is the root.
    pub fn newest_parent(&self) -> Option<usize> {
        Some(self.tree.trail.links.last()?.0 as usize)
    }

    /// The score that the move to the newest node was given, or 0 for the root.
    pub fn newest_score(&self, scorer: &impl Scorer) -> f32 {
        self.newest_parent().map_or(0.0, |parent| {
            let edge = self.tree.edges[self.spans[parent].1];
            scorer.value(edge.score()) - scorer.value(cost_of_lookalikes(scorer, edge.parent()))
        })
    }

    /// Adds to the score of a node's best move the cost of the lookalikes that have been expanded
    /// since it was last priced. Says if there were any.
    #[inline(always)]
    fn reprice(&mut self, scorer: &impl Scorer, node: usize) -> bool {
        let Some(expanded) = &self.lookalikes else { return false };
        let (edge, position) =
            (&mut self.tree.edges[self.spans[node].1 - 1], &self.tree.nodes[node].position);
        let child = position.after(*position.bits(), edge.action(), self.tree.autoplay);
        let count = expanded.get(child.stage()).map_or(0, usize::from);
        let new = count - edge.parent();
        if new > 0 {
            let score = scorer.add(edge.score(), cost_of_lookalikes(scorer, new));
            *edge = Edge::new(score, count, edge.action());
        }
        new > 0
    }

    /// Moves a node's best remaining edge to the end of its span, and returns its queue entry.
    #[inline(always)]
    fn best_remaining(&mut self, node: u32) -> Option<Reverse<i64>> {
        let (start, end) = self.spans[node as usize];
        let edges = &mut self.tree.edges[start..end];
        let (mut best, mut best_index) = (*edges.first()?, 0);
        for (index, &edge) in edges.iter().enumerate().skip(1) {
            (best, best_index) =
                std::hint::select_unpredictable(edge < best, (edge, index), (best, best_index));
        }
        edges.swap(best_index, edges.len() - 1);
        Some(Reverse(i64::from(best.score()) << 32 | i64::from(!node)))
    }

    /// Whether there is memory for the next [`POLL_NODES`] expansions.
    #[cold]
    fn reserve(&mut self) -> bool {
        let more = POLL_NODES as usize;
        self.tree.reserve(more)
            && self.tree.edges.try_reserve(more * MAX_CHILDREN).is_ok()
            && self.spans.try_reserve(more).is_ok()
            && self.queue.try_reserve(more).is_ok()
            && self.lookalikes.as_mut().is_none_or(|counts| counts.reserve(more))
    }

    #[inline(always)]
    fn begin_expansion(&mut self) -> Option<Status> {
        if let Some(status) = self.tree.ending() {
            Some(status)
        } else if self.tree.trail.nodes % POLL_NODES == POLL_NODES - 1 && !self.reserve() {
            Some(Status::Unknown)
        } else {
            self.tree.trail.nodes += 1;
            if let Some((counts, node)) = self.lookalikes.as_mut().zip(self.tree.nodes.last()) {
                let count = counts.entry(node.position.bits().stage()).0;
                *count = count.saturating_add(1);
            }
            self.spans.push((self.tree.edges.len(), self.tree.edges.len()));
            None
        }
    }

    #[inline]
    pub fn start(&mut self, root: Node<Memo>, autoplay: Autoplay, max_nodes: u64) {
        self.tree.start(root, autoplay, max_nodes);
        self.spans.clear();
        self.queue.clear();
        self.lookalikes.iter_mut().for_each(KeyMap::clear);
    }

    #[inline(always)]
    pub fn advance(&mut self, scorer: &impl Scorer<Memo = Memo>) -> Option<Status> {
        let Some(newest) = self.spans.last_mut() else {
            return self.begin_expansion();
        };
        newest.1 = self.tree.edges.len();
        let mut offered = self.best_remaining(self.spans.len() as u32 - 1);
        loop {
            // An entry that beats the whole queue never needs to enter it.
            let Reverse(entry) = match offered {
                Some(offered) => match self.queue.peek_mut() {
                    Some(mut best) if *best > offered => std::mem::replace(&mut *best, offered),
                    _ => offered,
                },
                None => match self.queue.pop() {
                    Some(entry) => entry,
                    None => return Some(Status::Unsolvable),
                },
            };
            let parent = !(entry as u32);
            if self.reprice(scorer, parent as usize) {
                offered = self.best_remaining(parent);
                continue;
            }
            let span = &mut self.spans[parent as usize];
            span.1 -= 1;
            let action = self.tree.edges[span.1].action();
            offered = self.best_remaining(parent);

            let Tree { nodes, trail, autoplay, .. } = &mut self.tree;
            if trail.discover(&nodes[parent as usize].position, action, *autoplay) {
                if let Some(offered) = offered {
                    self.queue.push(offered);
                }
                self.tree.add(scorer, parent, action);
                return self.begin_expansion();
            }
        }
    }

    #[inline]
    pub fn frontier(&mut self) -> Frontier<'_, Memo> {
        self.tree.frontier(true)
    }

    pub fn trail(&self) -> &Trail {
        &self.tree.trail
    }
}
