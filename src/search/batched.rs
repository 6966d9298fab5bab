//! One search on each of many deals, under a heuristic that scores batches.

use super::evaluate::{AnySearch, SearchOptions};
use super::features::FeatureValues;
use super::frontier::{Edge, Frontier, Search};
use super::node::{Counting, Node};
use crate::{Action, Autoplay, Position, Record, Target};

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
    /// Expansions in one batch: about 2,000 positions. More would push the searches out of the cache.
    const BATCH_NODES: usize = 128;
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
    /// [`Heuristic::new`](super::Heuristic::new).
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
        let mut played = frontier.actions(node);
        let [_, cell, column, low, high] = played.0;
        let eager = node.position.bits().eligible(autoplay);
        // Where nothing goes home, the cards are lifted once for all the places that they can go.
        for head in (cell | column | low | high).iter() {
            let Some((origin, lifted)) = node.lift(&Counting, head, eager) else { continue };
            for &target in &Target::ALL[1..] {
                let action = Action { card: head, target };
                if !played.contains(action) {
                    continue;
                }
                played.remove(action);
                let mut totals = lifted;
                node.tally(&Counting, &mut totals, 1, node.landing(origin, action.target));
                positions.push(node.position);
                let child = positions.last_mut().expect("one was just added");
                child.apply(action);
                features.push(totals.placed);
                totals.complete(child, features.last_mut().expect("one was just added"));
                frontier.edges.push(Edge::new(0, parent, action));
            }
        }
        for action in played.iter() {
            let mut child = *node;
            child.play(&Counting, action, autoplay);
            features.push(child.features());
            positions.push(child.position);
            let score = if child.position.is_won() { Edge::WIN } else { 0 };
            frontier.edges.push(Edge::new(score, parent, action));
        }
    }
    frontier.nodes.len()
}

/// An integer that sorts as `score` does, with both zeros equal.
fn ordered(score: f32) -> i32 {
    let magnitude = score.abs().to_bits() as i32;
    if score < 0.0 { -magnitude } else { magnitude }
}
