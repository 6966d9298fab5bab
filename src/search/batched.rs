//! One search on each of many deals, under a heuristic that scores batches.

use super::any::AnySearch;
use super::best_first::MAX_CHILDREN;
use super::expand::expand;
use super::frontier::Frontier;
use super::searcher::SearchOptions;
use crate::heuristic::scorer::{Node, ordered};
use crate::heuristic::{Deferred, FeatureValues, Tracked};
use crate::{Action, Autoplay, Position, Record, Status};

type Paused = AnySearch<Tracked<FeatureValues>>;

/// A search that is under way.
struct Active {
    deal: usize,
    search: Paused,
    /// The nodes of its frontier that earlier batches took, if it has any left.
    expanded: usize,
}

impl Active {
    /// The most nodes for one batch: the children of a whole wide beam would fill the memory.
    const MOST_NODES: usize = 4096;

    /// Hands the children of its next nodes to `scorer` and counts those nodes, or ends.
    #[inline(always)]
    fn expand_some(&mut self, scorer: &mut Deferred, autoplay: Autoplay) -> Result<usize, Status> {
        if self.expanded == 0
            && let Some(status) = self.search.advance(scorer)
        {
            return Err(status);
        }
        let (before, frontier) = (scorer.positions.len(), self.search.frontier());
        let parents = self.expanded..frontier.nodes.len().min(self.expanded + Self::MOST_NODES);
        for parent in parents.clone() {
            if scorer.positions.try_reserve(MAX_CHILDREN).is_err()
                || scorer.features.try_reserve(MAX_CHILDREN).is_err()
            {
                scorer.positions.truncate(before);
                scorer.features.truncate(before);
                return Err(Status::Unknown);
            }
            let node = &frontier.nodes[parent];
            expand(scorer, node, parent, frontier.actions(node), autoplay, frontier.edges);
        }
        self.expanded = if parents.end < frontier.nodes.len() { parents.end } else { 0 };
        Ok(parents.len())
    }
}

/// Searches many deals side by side, so that an outside heuristic sees large batches.
///
/// Call [`Self::gather`], score its positions, pass the scores to [`Self::supply`], and repeat
/// until a batch is empty.
pub struct Batched<Deals> {
    deals: Deals,
    options: SearchOptions,
    step_cost: f32,
    active: Vec<Active>,
    /// For each of those, how many moves await a score.
    awaiting: Vec<usize>,
    /// Each deal's record, and its path if those are kept.
    outcomes: Vec<(Record, Vec<Action>)>,
    keeps_paths: bool,
}

impl<Deals: Iterator<Item = Position>> Batched<Deals> {
    /// Expansions in one batch: about 2,000 positions. More would push the searches out of the cache.
    const BATCH_NODES: usize = 128;
    /// Expansions held by all searches together, beyond which no new one starts.
    const HELD_NODES: u64 = 1 << 18;

    /// Searches that have yet to start. `step_cost` is as in
    /// [`Heuristic::new`](crate::heuristic::Heuristic::new).
    pub fn new(deals: Deals, options: SearchOptions, step_cost: f32, keeps_paths: bool) -> Self {
        let (active, awaiting, outcomes) = Default::default();
        Self { deals, options, step_cost, active, awaiting, outcomes, keeps_paths }
    }

    /// Advances every search, and adds the positions that now need a score, with their features.
    pub fn gather(&mut self, positions: &mut Vec<Position>, features: &mut Vec<FeatureValues>) {
        self.awaiting.clear();
        let mut scorer = Deferred { positions, features, step_cost: self.step_cost };
        crate::support::cpu::accelerated(
            #[inline(always)]
            || {
                let (mut slot, mut nodes, mut held) = (0, 0, 0);
                let mut spare = None;
                // Later searches wait while the earlier ones fill the batch or the memory.
                while nodes < Self::BATCH_NODES
                    && (held < Self::HELD_NODES || slot < self.active.len().min(16))
                {
                    if slot == self.active.len() && !self.start_next(&scorer, spare.take()) {
                        break;
                    }
                    let (active, before) = (&mut self.active[slot], scorer.positions.len());
                    match active.expand_some(&mut scorer, self.options.autoplay) {
                        Ok(_) if scorer.positions.len() == before => {}
                        Ok(expanded) => {
                            nodes += expanded;
                            held += active.search.trail().nodes;
                            self.awaiting.push(scorer.positions.len() - before);
                            slot += 1;
                        }
                        Err(status) => {
                            let Active { deal, search, .. } = self.active.remove(slot);
                            let path = self.keeps_paths.then(|| search.trail().path());
                            self.outcomes[deal] =
                                (search.trail().record(status), path.unwrap_or_default());
                            spare = Some(search).filter(|search| search.trail().nodes < 2048);
                        }
                    }
                }
            },
        );
    }

    fn start_next(&mut self, scorer: &Deferred, spare: Option<Paused>) -> bool {
        let Some(position) = self.deals.next() else { return false };
        let SearchOptions { method, autoplay, max_nodes } = self.options;
        let (mut search, root) = (
            spare.unwrap_or_else(|| AnySearch::new(method)),
            Node::root(scorer, position, autoplay),
        );
        search.start(root, autoplay, max_nodes);
        self.active.push(Active { deal: self.outcomes.len(), search, expanded: 0 });
        self.outcomes.push((root.record(), Vec::new()));
        true
    }

    /// Takes a score for each position of the last batch. Lower is better.
    ///
    /// # Panics
    /// If there are too few scores.
    pub fn supply(&mut self, mut scores: &[f32]) {
        for (Active { search, .. }, &count) in self.active.iter_mut().zip(&self.awaiting) {
            let Frontier { nodes, edges, counts_steps, .. } = search.frontier();
            let cost =
                if counts_steps { self.step_cost * (nodes[0].steps + 1) as f32 } else { 0.0 };
            let first = edges.len() - count;
            let own = scores.split_off(..count).expect("a score for each position");
            for (edge, &score) in edges[first..].iter_mut().zip(own) {
                *edge = edge.rescored(ordered(score + cost));
            }
        }
    }

    /// The record of each deal, once a batch has come back empty, and its path if those were kept.
    pub fn into_outcomes(self) -> Vec<(Record, Vec<Action>)> {
        self.outcomes
    }
}
