//! What the searches share. Each is a machine that pauses whenever it needs moves scored, so the
//! same search serves a scorer that answers at once and one that is called on batches.

use crate::game::position::{Key, KeySet};
use crate::heuristic::scorer::{Node, Score, Scorer};
use crate::{Action, ActionSet, Autoplay, Card, Position, Record, Status, Target};

/// How many expansions pass between two calls of a search's `stop`.
pub(crate) const POLL_NODES: u64 = 1 << 12;

/// A scored move, ordered by score, then by parent, then by action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge(i64);

impl Edge {
    /// The score of a move that wins, whatever the heuristic says.
    pub const WIN: Score = Score::MIN;

    /// `parent` is an index into [`Frontier::nodes`], below 2^23. A best-first search has one
    /// node there, and keeps a count of lookalikes in its place.
    #[inline(always)]
    pub fn new(score: Score, parent: usize, action: Action) -> Self {
        Self(
            i64::from(score) << 32
                | (parent as i64) << 9
                | (action.target as i64) << 6
                | i64::from(action.card.0),
        )
    }

    #[inline]
    pub fn score(self) -> Score {
        (self.0 >> 32) as i32
    }

    /// This edge with another score, unless it wins.
    #[inline]
    pub fn rescored(self, score: Score) -> Self {
        let score = if self.score() == Self::WIN { Self::WIN } else { score };
        Self(i64::from(score) << 32 | i64::from(self.0 as u32))
    }

    #[inline]
    pub fn parent(self) -> usize {
        (self.0 as u32 >> 9) as usize
    }

    #[inline]
    pub fn action(self) -> Action {
        Action { card: Card(self.0 as u8 & 63), target: Target::ALL[self.0 as usize >> 6 & 7] }
    }
}

/// The positions whose moves a search wants scored, and the list to add those moves to.
pub(crate) struct Frontier<'a, Memo> {
    pub nodes: &'a [Node<Memo>],
    pub edges: &'a mut Vec<Edge>,
    /// Whether moves to the foundations need no score.
    pub skip_home: bool,
    /// Whether scores include the cost of the steps so far. That matters only across depths.
    pub counts_steps: bool,
}

impl<Memo> Frontier<'_, Memo> {
    #[inline(always)]
    pub fn actions(&self, node: &Node<Memo>) -> ActionSet {
        let mut actions = node.position.legal_actions();
        actions.0[Target::Foundation as usize] =
            actions.cards(Target::Foundation).when(!self.skip_home);
        actions
    }
}

/// What a search keeps if it expands one position at a time, and may go back to any.
pub(super) struct Tree<Memo> {
    /// Indexed like the trail.
    pub nodes: Vec<Node<Memo>>,
    pub edges: Vec<Edge>,
    pub trail: Trail,
    pub autoplay: Autoplay,
    pub max_nodes: u64,
}

impl<Memo> Default for Tree<Memo> {
    fn default() -> Self {
        let (nodes, edges, trail) = Default::default();
        Self { nodes, edges, trail, autoplay: Autoplay::Off, max_nodes: 0 }
    }
}

impl<Memo: Copy> Tree<Memo> {
    #[inline(always)]
    pub fn start(&mut self, root: Node<Memo>, autoplay: Autoplay, max_nodes: u64) {
        self.trail.start(&root);
        self.nodes.clear();
        self.nodes.push(root);
        self.edges.clear();
        (self.autoplay, self.max_nodes) = (autoplay, max_nodes);
    }

    /// Adds the position after `action` as the newest node.
    #[inline(always)]
    pub fn add(&mut self, scorer: &impl Scorer<Memo = Memo>, parent: u32, action: Action) {
        self.nodes.push(self.nodes[parent as usize]);
        let child = self.nodes.last_mut().expect("one was just added");
        scorer.play(child, action, self.autoplay);
        self.trail.enter(child, parent, action);
    }

    /// How the search ends at the newest node, if that is won or the budget is spent.
    #[inline(always)]
    pub fn ending(&self) -> Option<Status> {
        if self.nodes.last().is_some_and(|node| node.position.is_won()) {
            Some(Status::Solved)
        } else {
            (self.trail.nodes >= self.max_nodes).then_some(Status::Unknown)
        }
    }

    /// Makes room for `more` nodes, or says that there is no memory for them.
    pub fn reserve(&mut self, more: usize) -> bool {
        self.nodes.len() < u32::MAX as usize - more
            && self.nodes.try_reserve(more).is_ok()
            && self.trail.reserve(more)
    }

    /// The newest node.
    #[inline]
    pub fn frontier(&mut self, counts_steps: bool) -> Frontier<'_, Memo> {
        let nodes = &self.nodes[self.nodes.len() - 1..];
        Frontier { nodes, edges: &mut self.edges, skip_home: false, counts_steps }
    }
}

/// The positions that a search has entered, and how it got there.
#[derive(Default)]
pub(crate) struct Trail {
    seen: KeySet,
    /// The positions that count as seen from the start.
    pub avoided: Vec<Key>,
    /// For each position after the first: the index of its parent, and the action from there.
    pub(super) links: Vec<(u32, Action)>,
    /// The latest position with the most cards home, and its index.
    furthest: Option<(Record, u32)>,
    /// The positions expanded.
    pub nodes: u64,
}

impl Trail {
    /// Begins at `root`, which gets index 0.
    #[inline(always)]
    pub fn start<Memo: Copy>(&mut self, root: &Node<Memo>) {
        self.seen.clear();
        for &key in self.avoided.iter().chain([&root.position.bits().key()]) {
            self.seen.insert(key);
        }
        self.links.clear();
        self.furthest = Some((root.record(), 0));
        self.nodes = 0;
    }

    /// Marks the position after `action` as seen, and says whether it is new.
    #[inline(always)]
    pub fn discover(&mut self, parent: &Position, action: Action, autoplay: Autoplay) -> bool {
        self.seen.insert(parent.after(*parent.bits(), action, autoplay).key())
    }

    /// Records a new position, and returns its index.
    #[inline(always)]
    pub fn enter<Memo: Copy>(&mut self, node: &Node<Memo>, parent: u32, action: Action) -> u32 {
        self.links.push((parent, action));
        let (record, index) = (node.record(), self.links.len() as u32);
        if self.furthest.is_none_or(|(furthest, _)| record.cards_home >= furthest.cards_home) {
            self.furthest = Some((record, index));
        }
        index
    }

    /// Makes room for `more` positions, or says that there is no memory for them.
    pub fn reserve(&mut self, more: usize) -> bool {
        self.seen.reserve(more) && self.links.try_reserve(more).is_ok()
    }

    pub fn record(&self, status: Status) -> Record {
        let (furthest, _) = self.furthest.expect("the search has started");
        Record { status, nodes: self.nodes, ..furthest }
    }

    /// The actions that lead to the position of [`Self::record`].
    pub fn path(&self) -> Vec<Action> {
        path_to(&self.links, self.furthest.map_or(0, |(_, index)| index))
    }
}

/// The actions from position 0 to position `index`, where `links[i - 1]` leads to position `i`.
pub(crate) fn path_to(links: &[(u32, Action)], mut index: u32) -> Vec<Action> {
    let mut path = Vec::with_capacity(128);
    while let Some(link) = index.checked_sub(1) {
        let (parent, action) = links[link as usize];
        path.push(action);
        index = parent;
    }
    path.reverse();
    path
}
