//! The choice of a search, and any of them as one type.

use super::a_star::AStar;
use super::beam::Beam;
use super::best_first::BestFirst;
use super::frontier::{Frontier, Trail};
use crate::heuristic::scorer::{Node, Scorer};
use crate::{Autoplay, Status};

/// A way to use a heuristic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Always take the best move to a new position. Each step is one node.
    Greedy,
    /// Always expand the best position found so far.
    BestFirst,
    /// Best-first search that also charges steps for the positions expanded that look like this one.
    Diverse,
    /// Keep this many of the best new positions at each depth.
    Beam(usize),
    /// The solver's beam, in which moves to the foundations are unscored and add no depth.
    SolverBeam(usize),
    /// Take scores as the moves to go, and expand the position where they and the moves so far are
    /// fewest. The win is a shortest if no score is too high. A step cost plays no part.
    AStar,
}

/// With one type for all, the loop around a search is compiled only once for each scorer.
pub(crate) enum AnySearch<Memo> {
    BestFirst(BestFirst<Memo>),
    Beam(Beam<Memo>),
    AStar(AStar<Memo>),
}

macro_rules! on_any {
    ($any:expr, $search:ident => $call:expr) => {
        match $any {
            AnySearch::BestFirst($search) => $call,
            AnySearch::Beam($search) => $call,
            AnySearch::AStar($search) => $call,
        }
    };
}

impl<Memo: Copy> AnySearch<Memo> {
    pub fn new(method: Algorithm) -> Self {
        match method {
            Algorithm::BestFirst => Self::BestFirst(BestFirst::new(false)),
            Algorithm::Diverse => Self::BestFirst(BestFirst::new(true)),
            Algorithm::Greedy => Self::Beam(Beam::new(1, false)),
            Algorithm::Beam(width) => Self::Beam(Beam::new(width, false)),
            Algorithm::SolverBeam(width) => Self::Beam(Beam::new(width, true)),
            Algorithm::AStar => Self::AStar(AStar::default()),
        }
    }

    /// Forgets the last search, keeping its memory, and begins at `root`.
    #[inline(always)]
    pub fn start(&mut self, root: Node<Memo>, autoplay: Autoplay, max_nodes: u64) {
        on_any!(self, search => search.start(root, autoplay, max_nodes));
    }

    /// Goes on until the frontier needs scoring, or returns how the search ended.
    #[inline(always)]
    pub fn advance(&mut self, scorer: &impl Scorer<Memo = Memo>) -> Option<Status> {
        on_any!(self, search => search.advance(scorer))
    }

    #[inline(always)]
    pub fn frontier(&mut self) -> Frontier<'_, Memo> {
        on_any!(self, search => search.frontier())
    }

    pub fn trail(&self) -> &Trail {
        on_any!(self, search => search.trail())
    }
}
