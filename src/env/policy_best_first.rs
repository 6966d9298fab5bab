//! Best-first search over a policy's lines of play, on many deals in step.
//!
//! Each deal has one row at a time: the position at the end of its cheapest line. The row's mask
//! leaves out the actions to positions that the search has reached, as a node or as a node's child.

use std::collections::TryReserveError;

use super::policy_search::{Costs, PolicySearch, Scores, unscored};
use super::{Draws, GameToPlay, InvalidSettings, Row, Settings};
use crate::game::position::KeySet;
use crate::heuristic::scorer::{Node, ordered};
use crate::search::best_first::BestFirst;
use crate::search::expand::expand;
use crate::support::memory;
use crate::{Action, ActionSet, Autoplay, Position, Record, Status};

/// Which line of play is expanded next. Among equals it is the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineOrder {
    /// The one whose actions fell least short of the best scores. So the search starts as the policy
    /// would play, and then goes back to the closest call.
    Regret,
    /// The same, with a cost for each lookalike of its position that has been expanded.
    Diverse,
    /// The one with the least length divided by probability, as in Levin tree search.
    Levin,
}

impl LineOrder {
    /// What is added to the cost of a line's actions. Levin's ratio is compared by its logarithm.
    fn cost_of_length(self, steps: u32) -> f64 {
        if self == Self::Levin { f64::from(steps.max(1)).ln() } else { 0.0 }
    }
}

/// A search that is under way.
struct Active {
    deal: usize,
    search: BestFirst<()>,
    draws: Draws,
    /// The actions of the newest node, whose edges are the last and await their scores.
    actions: ActionSet,
    /// For each node, the number of its row among all rows.
    rows: Vec<usize>,
    /// The positions of the nodes, and of all their children.
    reached: KeySet,
    is_stopped: bool,
}

impl Active {
    /// Goes on to the next node and adds its edges, or returns how the search ended.
    fn advance(&mut self, row: usize, autoplay: Autoplay) -> Option<Status> {
        let ending =
            if self.is_stopped { Some(Status::Unknown) } else { self.search.advance(&unscored()) };
        if ending.is_none() {
            let node = *self.search.newest();
            self.actions = self.reach_children(&node.position, autoplay);
            expand(&mut unscored(), &node, 0, self.actions, autoplay, self.search.frontier().edges);
            self.rows.push(row);
        }
        ending
    }

    /// The actions to positions that have not been reached, which now are.
    fn reach_children(&mut self, parent: &Position, autoplay: Autoplay) -> ActionSet {
        let key = |action| parent.after(*parent.bits(), action, autoplay).key();
        let mut actions = parent.legal_actions();
        self.reached.insert(parent.bits().key());
        for action in actions.iter().filter(|&action| self.reached.contains(key(action))) {
            actions.remove(action);
        }
        // Two actions may lead to one position after autoplay, and the policy may choose either.
        actions.iter().for_each(|action| _ = self.reached.insert(key(action)));
        actions
    }

    /// Gives each edge of the newest node the cost of its line.
    fn supply(&mut self, scores: &Scores, order: LineOrder, temperature: f64) {
        let costs = match order {
            LineOrder::Regret | LineOrder::Diverse => {
                Costs::regrets(scores, self.actions, temperature)
            }
            LineOrder::Levin => Costs::surprises(scores, self.actions, temperature),
        };
        let steps = self.search.newest().steps;
        let own = self.search.newest_score(&unscored());
        let base = f64::from(own) - order.cost_of_length(steps) + order.cost_of_length(steps + 1);
        let edges = self.search.frontier().edges.iter_mut();
        for edge in edges.rev().take(self.actions.len() as usize) {
            *edge = edge.rescored(ordered((base + costs.of(edge.action())) as f32));
        }
    }
}

/// A best-first search for each deal.
pub struct PolicyBestFirst {
    order: LineOrder,
    autoplay: Autoplay,
    max_nodes: u64,
    active: Vec<Active>,
    outcomes: Vec<(Record, Vec<Action>)>,
    /// The number of rows that there have been.
    rows: usize,
}

impl PolicyBestFirst {
    /// Starts every deal. `max_nodes` bounds the rows that one deal has.
    pub fn new(
        settings: &Settings,
        games: impl IntoIterator<Item = GameToPlay>,
        rng_seed: u64,
        order: LineOrder,
        max_nodes: u64,
    ) -> Result<Self, InvalidSettings> {
        let (autoplay, mut active, mut outcomes) = (settings.autoplay, vec![], vec![]);
        for (deal, game) in games.into_iter().enumerate() {
            let draws = game.draws(settings, rng_seed)?;
            let root = Node::root(&unscored(), game.start.0, autoplay);
            let mut search = BestFirst::new(order == LineOrder::Diverse);
            search.start(root, autoplay, max_nodes);
            active.push(Active {
                deal,
                search,
                draws,
                actions: ActionSet::default(),
                rows: vec![],
                reached: KeySet::default(),
                is_stopped: false,
            });
            outcomes.push((root.record(), Vec::new()));
        }
        let mut searches = Self { order, autoplay, max_nodes, active, outcomes, rows: 0 };
        searches.advance();
        Ok(searches)
    }

    /// Advances every search, and drops those that end. Says if one ended for lack of memory.
    fn advance(&mut self) -> bool {
        let mut lacked_memory = false;
        self.active.retain_mut(|active| {
            let Some(status) = active.advance(self.rows, self.autoplay) else {
                self.rows += 1;
                return true;
            };
            let trail = active.search.trail();
            lacked_memory |=
                status == Status::Unknown && !active.is_stopped && trail.nodes < self.max_nodes;
            self.outcomes[active.deal] = (trail.record(status), trail.path());
            false
        });
        lacked_memory
    }
}

impl PolicySearch for PolicyBestFirst {
    fn rows(&self) -> Box<dyn ExactSizeIterator<Item = Row<'_>> + '_> {
        Box::new(self.active.iter().map(|Active { deal, search, draws, actions, .. }| {
            let Node { position, steps, .. } = search.newest();
            Row { position, legal: *actions, steps: (*steps).into(), game: *deal, draws: *draws }
        }))
    }

    fn stop(&mut self, deal: usize) {
        if let Ok(index) = self.active.binary_search_by_key(&deal, |active| active.deal) {
            self.active[index].is_stopped = true;
        }
    }

    fn branch(
        &mut self,
        scores: &[Scores],
        temperature: f64,
    ) -> Result<Vec<usize>, TryReserveError> {
        // A young search grows without asking, so room for its tables to double is found here.
        let held = self.active.first().map_or(0, |active| active.rows.len());
        if held.is_power_of_two() {
            memory::ensure(held * self.active.len(), 2 * BestFirst::<()>::BYTES_PER_NODE)?;
        }
        for (row, active) in self.active.iter_mut().enumerate() {
            active.supply(&scores[row], self.order, temperature);
        }
        if self.advance() {
            return Err(memory::refusal());
        }
        let parent = |active: &Active| Some(active.rows[active.search.newest_parent()?]);
        Ok(self.active.iter().filter_map(parent).collect())
    }

    fn outcomes(&self) -> Vec<(Record, Vec<Action>)> {
        self.outcomes.clone()
    }
}
