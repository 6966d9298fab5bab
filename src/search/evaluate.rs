//! The choice of a search, and running it on many deals under a native heuristic.

use super::beam::Beam;
use super::best_first::BestFirst;
use super::frontier::{Frontier, Search, Trail};
use super::heuristic::Heuristic;
use super::native::Native;
use super::node::{Measure, Node};
use crate::{Autoplay, Position, Record, Status};

/// A way to use a heuristic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Always take the best move to a new position. Each step is one node.
    Greedy,
    /// Always expand the best position found so far.
    BestFirst,
    /// Keep the best new positions at each depth.
    Beam {
        /// How many: within [`Mode::BEAM_WIDTH`](super::Mode::BEAM_WIDTH).
        width: usize,
    },
}

/// How to search each deal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchOptions {
    /// The search.
    pub method: Method,
    /// What goes home after the deal and after each action.
    pub autoplay: Autoplay,
    /// The most positions to expand for a deal. Running out of memory ends a search likewise.
    pub max_nodes: u64,
    /// Whether to search as the solver does, for tuning it: a beam follows moves to the
    /// foundations unscored, and native best-first search skips moves that look needless.
    pub solver_shortcuts: bool,
}

pub(super) enum AnySearch<T> {
    BestFirst(BestFirst<T>),
    Beam(Beam<T>),
}

impl<T: Copy + Default> AnySearch<T> {
    pub fn new(options: SearchOptions) -> Self {
        match options.method {
            Method::BestFirst => Self::BestFirst(BestFirst::default()),
            Method::Greedy => Self::Beam(Beam::new(1, false)),
            Method::Beam { width } => Self::Beam(Beam::new(width, options.solver_shortcuts)),
        }
    }
}

macro_rules! on_either {
    ($any:expr, $search:ident => $call:expr) => {
        match $any {
            AnySearch::BestFirst($search) => $call,
            AnySearch::Beam($search) => $call,
        }
    };
}

impl<T: Copy + Default> Search<T> for AnySearch<T> {
    #[inline(always)]
    fn start(&mut self, root: Node<T>, autoplay: Autoplay, max_nodes: u64) {
        on_either!(self, search => search.start(root, autoplay, max_nodes));
    }

    #[inline(always)]
    fn advance(&mut self, measure: &impl Measure<Total = T>) -> Option<Status> {
        on_either!(self, search => search.advance(measure))
    }

    #[inline(always)]
    fn frontier(&mut self) -> Frontier<'_, T> {
        on_either!(self, search => search.frontier())
    }

    fn trail(&self) -> &Trail {
        on_either!(self, search => search.trail())
    }
}

/// Searches deals one after another under a native heuristic, reusing its tables.
pub struct Evaluator<'a> {
    heuristic: &'a Heuristic,
    options: SearchOptions,
    search: AnySearch<i32>,
}

impl<'a> Evaluator<'a> {
    /// An evaluator with empty tables.
    pub fn new(heuristic: &'a Heuristic, options: SearchOptions) -> Self {
        Self { heuristic, options, search: AnySearch::new(options) }
    }

    /// Searches from `position`, giving up once `stop` returns true.
    pub fn search(&mut self, position: &Position, stop: &mut dyn FnMut() -> bool) -> Record {
        let SearchOptions { autoplay, max_nodes, method, solver_shortcuts } = self.options;
        let native = Native {
            heuristic: self.heuristic,
            autoplay,
            hasty: solver_shortcuts && method == Method::BestFirst,
        };
        let status =
            on_either!(&mut self.search, search => native.run(search, position, max_nodes, stop));
        self.search.trail().record(status)
    }
}
