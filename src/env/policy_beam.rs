//! Beam search under a policy, on many deals in step.
//!
//! An action costs minus the logarithm of its probability, so a beam keeps the likeliest lines.
//!
//! Every position in a beam is a row, with an episode of its own, so that the policy sees what an
//! environment would show after that line. If row 0 costs 0.1 and has actions that cost 0.2 and
//! 2.0, and row 1 costs 0.9 and has one that costs 0.1, then a beam of two goes on with a child of
//! row 0 at 0.3 and a child of row 1 at 1.0.

use std::collections::TryReserveError;

use super::history::History;
use super::policy_search::{Costs, PolicySearch, Scores, unscored};
use super::{Draws, Episode, GameToPlay, InvalidSettings, Row, Settings};
use crate::heuristic::scorer::{Node, ordered};
use crate::search::beam::Beam;
use crate::search::expand::expand;
use crate::search::frontier::Search;
use crate::support::memory;
use crate::{Action, Record, Status};

/// A beam for each deal.
pub struct PolicyBeam {
    settings: Settings,
    /// Each deal's search, and how it has ended.
    beams: Vec<(Beam<()>, Option<Status>)>,
    draws: Vec<Draws>,
    /// For each row: its episode, the index of its deal, and the cost of its line, less that of
    /// the best in its beam.
    episodes: Vec<Episode>,
    deals: Vec<usize>,
    totals: Vec<f64>,
    /// The number of rows that there were before these.
    earlier_rows: usize,
}

impl PolicyBeam {
    /// Starts every deal. `max_nodes` bounds the rows that one deal has over all its depths.
    pub fn new(
        mut settings: Settings,
        games: impl IntoIterator<Item = GameToPlay>,
        rng_seed: u64,
        width: usize,
        max_nodes: u64,
    ) -> Result<Self, InvalidSettings> {
        settings.max_steps = None;
        let autoplay = settings.autoplay;
        let (mut beams, mut draws, mut episodes, mut deals) = (vec![], vec![], vec![], vec![]);
        for game in games {
            let (episode, own_draws) = game.begin(&settings, rng_seed)?;
            let mut beam = Beam::new(width, false);
            beam.start(Node::root(&unscored(), game.start.0, autoplay), autoplay, max_nodes);
            let status = beam.advance(&unscored());
            if status.is_none() {
                episodes.push(episode);
                deals.push(beams.len());
            }
            beams.push((beam, status));
            draws.push(own_draws);
        }
        let totals = vec![0.0; episodes.len()];
        Ok(Self { settings, beams, draws, episodes, deals, totals, earlier_rows: 0 })
    }
}

impl PolicySearch for PolicyBeam {
    fn rows(&self) -> Box<dyn ExactSizeIterator<Item = Row<'_>> + '_> {
        let rows = self.episodes.iter().zip(&self.deals);
        Box::new(rows.map(|(episode, &deal)| Row::of(episode, deal, self.draws[deal])))
    }

    fn stop(&mut self, deal: usize) {
        if let Some((_, status)) = self.beams.get_mut(deal) {
            status.get_or_insert(Status::Unknown);
        }
    }

    fn branch(
        &mut self,
        scores: &[Scores],
        temperature: f64,
    ) -> Result<Vec<usize>, TryReserveError> {
        let mut costs = Vec::new();
        costs.try_reserve_exact(scores.len())?;
        let rows = scores.iter().zip(&self.episodes);
        costs.extend(rows.map(|(scores, row)| Costs::surprises(scores, row.legal, temperature)));
        // Infinity would turn into NaN when the best total is taken off.
        let total = |row: usize, action| (self.totals[row] + costs[row].of(action)).min(f64::MAX);
        let (mut episodes, mut deals, mut totals, mut parents) = (vec![], vec![], vec![], vec![]);
        for (deal, (beam, status)) in self.beams.iter_mut().enumerate() {
            if status.is_some() {
                continue;
            }
            let first = self.deals.partition_point(|&earlier| earlier < deal);
            let frontier = beam.frontier();
            for (index, node) in frontier.nodes.iter().enumerate() {
                let actions = self.episodes[first + index].legal_actions();
                expand(
                    &mut unscored(),
                    node,
                    index,
                    actions,
                    self.settings.autoplay,
                    frontier.edges,
                );
            }
            for edge in frontier.edges {
                *edge = edge.rescored(ordered(total(first + edge.parent(), edge.action()) as f32));
            }
            *status = beam.advance(&unscored());
            if *status == Some(Status::Unknown) && beam.lacked_memory() {
                return Err(memory::refusal());
            } else if status.is_some() {
                continue;
            }
            let count = beam.frontier().nodes.len();
            episodes.try_reserve(count)?;
            deals.try_reserve(count)?;
            totals.try_reserve(count)?;
            parents.try_reserve(count)?;
            // Cloning a history aborts if there is no memory, so the room for them is checked first.
            memory::ensure(count, size_of::<History>())?;
            let mut best = None;
            for (parent, action) in beam.last_moves() {
                memory::ensure_margin(episodes.len())?;
                let (parent, total) = (first + parent, total(first + parent, action));
                let mut episode = self.episodes[parent].clone();
                episode.step_checked(&self.settings, action.index().into());
                episodes.push(episode);
                deals.push(deal);
                totals.push(total - *best.get_or_insert(total));
                parents.push(self.earlier_rows + parent);
            }
        }
        self.earlier_rows += self.episodes.len();
        (self.episodes, self.deals, self.totals) = (episodes, deals, totals);
        Ok(parents)
    }

    fn outcomes(&self) -> Vec<(Record, Vec<Action>)> {
        let outcome = |(beam, status): &(Beam<()>, Option<Status>)| {
            (beam.trail().record(status.unwrap_or(Status::Unknown)), beam.trail().path())
        };
        self.beams.iter().map(outcome).collect()
    }
}
