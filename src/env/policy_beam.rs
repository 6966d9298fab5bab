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
use crate::search::frontier::Frontier;
use crate::support::memory;
use crate::{Action, Record, Status};

/// A row: the end of one line of play.
#[derive(Clone)]
struct Line {
    episode: Episode,
    deal: usize,
    draws: Draws,
    /// Its cost, less that of the best in its beam.
    total: f64,
}

/// A beam for each deal.
pub struct PolicyBeam {
    settings: Settings,
    /// Each deal's search, and how it has ended.
    beams: Vec<(Beam<()>, Option<Status>)>,
    lines: Vec<Line>,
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
        let (autoplay, mut beams, mut lines) = (settings.autoplay, vec![], vec![]);
        for (deal, game) in games.into_iter().enumerate() {
            let (episode, draws) = game.begin(&settings, rng_seed)?;
            let mut beam = Beam::new(width, false);
            beam.start(Node::root(&unscored(), game.start.0, autoplay), autoplay, max_nodes);
            let status = beam.advance(&unscored());
            lines.extend(status.is_none().then_some(Line { episode, deal, draws, total: 0.0 }));
            beams.push((beam, status));
        }
        Ok(Self { settings, beams, lines, earlier_rows: 0 })
    }
}

impl PolicySearch for PolicyBeam {
    fn rows(&self) -> Box<dyn ExactSizeIterator<Item = Row<'_>> + '_> {
        Box::new(self.lines.iter().map(|line| Row::of(&line.episode, line.deal, line.draws)))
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
        let (mut costs, mut lines, mut parents) = (vec![], vec![], vec![]);
        costs.try_reserve_exact(scores.len())?;
        for (scores, line) in scores.iter().zip(&self.lines) {
            costs.push(Costs::surprises(scores, line.episode.legal, temperature));
        }
        // Infinity would turn into NaN when the best total is taken off.
        let total =
            |row: usize, action| (self.lines[row].total + costs[row].of(action)).min(f64::MAX);
        for (deal, (beam, status)) in self.beams.iter_mut().enumerate() {
            if status.is_some() {
                continue;
            }
            let first = self.lines.partition_point(|line| line.deal < deal);
            let Frontier { nodes, edges, .. } = beam.frontier();
            for (index, node) in nodes.iter().enumerate() {
                let actions = self.lines[first + index].episode.legal;
                expand(&mut unscored(), node, index, actions, self.settings.autoplay, edges);
            }
            for edge in edges {
                *edge = edge.rescored(ordered(total(first + edge.parent(), edge.action()) as f32));
            }
            *status = beam.advance(&unscored());
            if *status == Some(Status::Unknown) && beam.lacked_memory() {
                return Err(memory::refusal());
            } else if status.is_some() {
                continue;
            }
            let count = beam.frontier().nodes.len();
            lines.try_reserve(count)?;
            parents.try_reserve(count)?;
            // Cloning a history aborts if there is no memory, so the room for them is checked first.
            memory::ensure(count, size_of::<History>())?;
            let mut best = None;
            for (parent, action) in beam.last_moves() {
                memory::ensure_margin(lines.len())?;
                let (parent, total) = (first + parent, total(first + parent, action));
                let mut line = self.lines[parent].clone();
                line.episode.step_checked(&self.settings, action.index().into());
                lines.push(Line { total: total - *best.get_or_insert(total), ..line });
                parents.push(self.earlier_rows + parent);
            }
        }
        self.earlier_rows += std::mem::replace(&mut self.lines, lines).len();
        Ok(parents)
    }

    fn outcomes(&self) -> Vec<(Record, Vec<Action>)> {
        let outcome = |(beam, status): &(Beam<()>, Option<Status>)| {
            (beam.trail().record(status.unwrap_or(Status::Unknown)), beam.trail().path())
        };
        self.beams.iter().map(outcome).collect()
    }
}
