//! Beam search. With a width of 1 it is greedy play that never returns to a position.

use super::best_first::MAX_CHILDREN;
use super::frontier::{Edge, Frontier, Trail};
use crate::heuristic::scorer::{Node, Scorer};
use crate::{Action, Autoplay, Status, Target};

/// Keeps, at each depth, the best positions that it has not seen before.
pub(crate) struct Beam<Memo> {
    width: usize,
    /// Whether a move to a foundation adds no depth. Every win has the same number of those, so
    /// the first win found is then the shortest in the beam.
    free_home_moves: bool,
    level: Level<Memo>,
    next: Level<Memo>,
    /// The index in the trail of the first node of the last frontier.
    first_parent: u32,
    edges: Vec<Edge>,
    pub trail: Trail,
    autoplay: Autoplay,
    max_nodes: u64,
}

struct Level<Memo> {
    nodes: Vec<Node<Memo>>,
    /// The index in the trail of each node.
    indices: Vec<u32>,
}

impl<Memo> Level<Memo> {
    const EMPTY: Self = Self { nodes: Vec::new(), indices: Vec::new() };

    fn truncate(&mut self, len: usize) {
        self.nodes.truncate(len);
        self.indices.truncate(len);
    }
}

impl<Memo: Copy> Beam<Memo> {
    /// A bound on the bytes kept for each unit of width, over a hundred levels.
    pub const BYTES_PER_WIDTH: usize =
        4 * size_of::<Node<Memo>>() + 64 * size_of::<Edge>() + 100 * 64;

    pub fn new(width: usize, free_home_moves: bool) -> Self {
        Self {
            width,
            free_home_moves,
            level: Level::EMPTY,
            next: Level::EMPTY,
            first_parent: 0,
            edges: Vec::new(),
            trail: Trail::default(),
            autoplay: Autoplay::Off,
            max_nodes: 0,
        }
    }

    /// Whether a search that has ended as unknown had budget left, and so lacked memory.
    pub fn lacked_memory(&self) -> bool {
        !self.level.nodes.is_empty()
    }

    /// For each node of the frontier, its parent's place in the frontier before, and the action from
    /// there. This is for a beam without free moves, whose frontiers follow each other in the trail.
    pub fn last_moves(&self) -> impl Iterator<Item = (usize, Action)> {
        let links = self.level.indices.iter().map(|&index| self.trail.links[index as usize - 1]);
        links.map(|(parent, action)| ((parent - self.first_parent) as usize, action))
    }

    /// Plays `action` on the copy of its parent at the end of the next level. Says if that wins.
    #[inline(always)]
    fn finish_child(
        &mut self,
        scorer: &impl Scorer<Memo = Memo>,
        parent: u32,
        action: Action,
    ) -> bool {
        let child = self.next.nodes.last_mut().expect("the parent was just copied");
        scorer.play(child, action, self.autoplay);
        self.next.indices.push(self.trail.enter(child, parent, action));
        child.position.is_won()
    }

    /// Adds what free moves reach from the next level's nodes from `first` on. Says if one wins.
    #[inline(always)]
    fn add_free_moves(&mut self, scorer: &impl Scorer<Memo = Memo>, first: usize) -> bool {
        let mut index = first;
        while self.free_home_moves
            && index < self.next.nodes.len()
            && self.next.nodes.len() < self.width
        {
            for card in self.next.nodes[index].position.bits().ready().iter() {
                let action = Action { card, target: Target::Foundation };
                if self.trail.discover(&self.next.nodes[index].position, action, self.autoplay) {
                    self.next.nodes.extend_from_within(index..=index);
                    if self.finish_child(scorer, self.next.indices[index], action) {
                        return true;
                    }
                }
            }
            index += 1;
        }
        false
    }

    /// Fills the next level from the best edges. Says if one wins.
    #[inline(always)]
    fn select(&mut self, scorer: &impl Scorer<Memo = Memo>) -> bool {
        // Most edges are never needed, so they are sorted a stretch at a time.
        let mut sorted = 0;
        for index in 0..self.edges.len() {
            if self.next.nodes.len() >= self.width {
                break;
            }
            if index == sorted {
                let rest = &mut self.edges[sorted..];
                let stretch = (2 * self.width).min(rest.len());
                rest.select_nth_unstable(stretch - 1).0.sort_unstable();
                sorted += stretch;
            }
            let (parent, action) = (self.edges[index].parent(), self.edges[index].action());
            if self.trail.discover(&self.level.nodes[parent].position, action, self.autoplay) {
                let first = self.next.nodes.len();
                self.next.nodes.push(self.level.nodes[parent]);
                if self.finish_child(scorer, self.level.indices[parent], action)
                    || self.add_free_moves(scorer, first)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Whether there is memory for the next level and its moves.
    fn reserve(&mut self) -> bool {
        // Free moves can pass the width by the four that one position has.
        let more = self.width.min(self.level.nodes.len() * MAX_CHILDREN) + 4;
        self.trail.nodes < u64::from(u32::MAX / 2)
            && self.edges.try_reserve_exact(self.level.nodes.len() * MAX_CHILDREN).is_ok()
            && self.next.nodes.try_reserve(more).is_ok()
            && self.next.indices.try_reserve(more).is_ok()
            && self.trail.reserve(more)
    }

    #[inline(always)]
    pub fn start(&mut self, root: Node<Memo>, autoplay: Autoplay, max_nodes: u64) {
        self.trail.start(&root);
        self.level.truncate(0);
        self.next.truncate(0);
        self.next.nodes.push(root);
        self.next.indices.push(0);
        self.edges.clear();
        (self.autoplay, self.max_nodes) = (autoplay, max_nodes);
    }

    #[inline(always)]
    pub fn advance(&mut self, scorer: &impl Scorer<Memo = Memo>) -> Option<Status> {
        let won = match self.next.nodes.first() {
            Some(root) => root.position.is_won() || self.add_free_moves(scorer, 0),
            None => self.select(scorer),
        };
        if won {
            return Some(Status::Solved);
        }
        self.first_parent = self.level.indices.first().copied().unwrap_or(0);
        std::mem::swap(&mut self.level, &mut self.next);
        self.next.truncate(0);
        self.edges.clear();
        if self.level.nodes.is_empty() {
            return Some(Status::Stuck);
        }
        self.level
            .truncate(usize::try_from(self.max_nodes - self.trail.nodes).unwrap_or(usize::MAX));
        if self.level.nodes.is_empty() || !self.reserve() {
            return Some(Status::Unknown);
        }
        self.trail.nodes += self.level.nodes.len() as u64;
        None
    }

    #[inline(always)]
    pub fn frontier(&mut self) -> Frontier<'_, Memo> {
        Frontier {
            nodes: &self.level.nodes,
            edges: &mut self.edges,
            skip_home: self.free_home_moves,
            counts_steps: false,
        }
    }

    pub fn trail(&self) -> &Trail {
        &self.trail
    }
}
