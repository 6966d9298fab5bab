//! One search on each of many deals, under a native heuristic or one that scores batches.

use super::beam::Beam;
use super::best_first::BestFirst;
use super::features::FeatureValues;
use super::frontier::{Edge, Frontier, Search, Trail};
use super::heuristic::Heuristic;
use super::native::Native;
use super::node::{Counting, Measure, Node};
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

enum AnySearch<T> {
    BestFirst(BestFirst<T>),
    Beam(Beam<T>),
}

impl<T: Copy + Default> AnySearch<T> {
    fn new(options: SearchOptions) -> Self {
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

/// Searches many deals side by side, so that an outside heuristic sees large batches.
///
/// Call [`Self::gather`], score its positions, pass the scores to [`Self::supply`], and repeat
/// until a batch is empty.
pub struct Batched<Deals> {
    deals: Deals,
    options: SearchOptions,
    /// The searches under way, each with the index of its deal.
    active: Vec<(usize, AnySearch<FeatureValues>)>,
    /// For each of them, how many moves await a score.
    awaiting: Vec<usize>,
    records: Vec<Record>,
}

impl<Deals: Iterator<Item = Position>> Batched<Deals> {
    /// Expansions in one batch: some thousands of positions, which still fit the cache.
    const BATCH_NODES: usize = 256;
    /// Expansions held by all searches together, beyond which no new one starts.
    const HELD_NODES: u64 = 1 << 18;

    /// Searches that have yet to start.
    pub fn new(deals: Deals, options: SearchOptions) -> Self {
        Self { deals, options, active: Vec::new(), awaiting: Vec::new(), records: Vec::new() }
    }

    /// Advances every search, and adds the positions that now need a score, with their features.
    pub fn gather(&mut self, positions: &mut Vec<Position>, features: &mut Vec<FeatureValues>) {
        self.awaiting.clear();
        crate::cpu::accelerated(
            #[inline(always)]
            || {
                let (mut slot, mut nodes, mut held) = (0, 0, 0);
                let mut spare = None;
                // Later searches wait while the earlier ones fill the batch or the memory.
                while nodes < Self::BATCH_NODES
                    && (held < Self::HELD_NODES || slot < self.active.len().min(16))
                {
                    if slot == self.active.len() && !self.start_next(spare.take()) {
                        break;
                    }
                    let (deal, search) = &mut self.active[slot];
                    if let Some(status) = search.advance(&Counting) {
                        self.records[*deal] = search.trail().record(status);
                        spare = Some(self.active.remove(slot).1)
                            .filter(|search| search.trail().nodes < 2048);
                        continue;
                    }
                    let before = positions.len();
                    let expanded =
                        expand(search.frontier(), self.options.autoplay, positions, features);
                    if positions.len() > before {
                        nodes += expanded;
                        held += search.trail().nodes;
                        self.awaiting.push(positions.len() - before);
                        slot += 1;
                    }
                }
            },
        );
    }

    fn start_next(&mut self, spare: Option<AnySearch<FeatureValues>>) -> bool {
        let Some(position) = self.deals.next() else { return false };
        let SearchOptions { autoplay, max_nodes, .. } = self.options;
        let (mut search, root) = (
            spare.unwrap_or_else(|| AnySearch::new(self.options)),
            Node::root(&Counting, position, autoplay),
        );
        search.start(root, autoplay, max_nodes);
        self.active.push((self.records.len(), search));
        self.records.push(root.record());
        true
    }

    /// Takes a score for each position of the last batch. Lower is better. `step_cost` is as in
    /// [`Heuristic::new`].
    ///
    /// # Panics
    /// If there are too few scores.
    pub fn supply(&mut self, mut scores: &[f32], step_cost: f32) {
        for ((_, search), &count) in self.active.iter_mut().zip(&self.awaiting) {
            let Frontier { nodes, edges, counts_steps, .. } = search.frontier();
            let cost = if counts_steps { step_cost * (nodes[0].steps + 1) as f32 } else { 0.0 };
            let first = edges.len() - count;
            let own = scores.split_off(..count).expect("a score for each position");
            for (edge, &score) in edges[first..].iter_mut().zip(own) {
                if edge.score() != Edge::WIN {
                    *edge = Edge::new(ordered(score + cost), edge.parent(), edge.action());
                }
            }
        }
    }

    /// The record of each deal, once a batch has come back empty.
    pub fn into_records(self) -> Vec<Record> {
        self.records
    }
}

/// Builds every child of a frontier, with an edge that awaits its score. Returns the nodes expanded.
#[inline(always)]
fn expand(
    frontier: Frontier<FeatureValues>,
    autoplay: Autoplay,
    positions: &mut Vec<Position>,
    features: &mut Vec<FeatureValues>,
) -> usize {
    for (parent, node) in frontier.nodes.iter().enumerate() {
        for action in frontier.actions(node).iter() {
            let mut child = *node;
            child.play(&Counting, action, autoplay);
            positions.push(child.position);
            features.push(child.features());
            frontier.edges.push(Edge::new(
                if child.position.is_won() { Edge::WIN } else { 0 },
                parent,
                action,
            ));
        }
    }
    frontier.nodes.len()
}

/// An integer that sorts as `score` does, with both zeros equal.
fn ordered(score: f32) -> i32 {
    let magnitude = score.abs().to_bits() as i32;
    if score < 0.0 { -magnitude } else { magnitude }
}
