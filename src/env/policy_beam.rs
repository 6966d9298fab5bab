//! Beam search under a policy, on many deals in step.
//!
//! An action costs minus the logarithm of its probability, so a beam keeps the likeliest lines.
//!
//! Every position in a beam is a row, with an episode of its own, so that the policy sees what an
//! environment would show after that line. If row 0 costs 0.1 and has actions that cost 0.2 and
//! 2.0, and row 1 costs 0.9 and has one that costs 0.1, then a beam of two goes on with a child of
//! row 0 at 0.3 and a child of row 1 at 1.0.

use std::cell::Cell;
use std::collections::TryReserveError;
use std::convert::Infallible;

use super::history::History;
use super::policy_search::{Costs, PolicySearch, Scores};
use super::{Draws, Episode, GameToPlay, InvalidSettings, Row, Settings};
use crate::heuristic::scorer::{Node, Score, Scorer, ordered};
use crate::search::beam::Beam;
use crate::search::expand::expand;
use crate::search::frontier::Search;
use crate::support::memory;
use crate::{Action, Autoplay, Card, CardSet, Position, Record, Rules, Status};

/// A position's row, and the row and the action that it came from.
#[derive(Clone, Copy)]
struct Link {
    row: usize,
    from: Option<(usize, Action)>,
}

/// Scores a child by the cost of its line, and numbers the rows as the beam makes them.
#[derive(Default)]
struct Lines<'a> {
    /// The cost of each row's line so far, less that of the best in its beam.
    totals: &'a [f64],
    costs: &'a [Costs<'a>],
    next_row: Cell<usize>,
}

impl Lines<'_> {
    fn total(&self, link: Link) -> f64 {
        link.from.map_or(0.0, |(parent, action)| {
            // Infinity would turn into NaN when the best total is taken off.
            (self.totals[parent] + self.costs[parent].of(action)).min(f64::MAX)
        })
    }
}

impl Scorer for Lines<'_> {
    type Memo = Link;
    type Lifted = Infallible;

    fn memo(&self, _: &Position) -> Link {
        Link { row: self.next_row.get(), from: None }
    }

    fn play(&self, node: &mut Node<Link>, action: Action, autoplay: Autoplay) {
        node.step(action, autoplay);
        let row = self.next_row.replace(self.next_row.get() + 1);
        node.memo = Link { row, from: Some((node.memo.row, action)) };
    }

    fn score(&mut self, node: &Node<Link>) -> Score {
        ordered(self.total(node.memo) as f32)
    }

    fn lift(&self, _: &Node<Link>, _: Rules, _: Card, _: CardSet) -> Option<Infallible> {
        None
    }

    fn score_landing(&mut self, _: &Node<Link>, _: Rules, lifted: Infallible, _: Action) -> Score {
        match lifted {}
    }
}

/// A beam for each deal.
pub struct PolicyBeam {
    settings: Settings,
    /// Each deal's search, and how it has ended.
    beams: Vec<(Beam<Link>, Option<Status>)>,
    draws: Vec<Draws>,
    /// For each row: its episode, the index of its deal, and the cost of its line.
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
            let lines = Lines { next_row: episodes.len().into(), ..Lines::default() };
            let mut beam = Beam::new(width, false);
            beam.start(Node::root(&lines, game.start.0, autoplay), autoplay, max_nodes);
            let status = beam.advance(&lines);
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
        let mut lines = Lines { totals: &self.totals, costs: &costs, next_row: Cell::default() };
        let (mut episodes, mut deals, mut totals, mut parents) = (vec![], vec![], vec![], vec![]);
        for (deal, (beam, status)) in self.beams.iter_mut().enumerate() {
            if status.is_some() {
                continue;
            }
            let frontier = beam.frontier();
            for (index, node) in frontier.nodes.iter().enumerate() {
                let actions = self.episodes[node.memo.row].legal_actions();
                expand(&mut lines, node, index, actions, self.settings.autoplay, frontier.edges);
            }
            lines.next_row.set(episodes.len());
            *status = beam.advance(&lines);
            if *status == Some(Status::Unknown) && beam.lacked_memory() {
                return Err(memory::refusal());
            } else if status.is_some() {
                continue;
            }
            let nodes = beam.frontier().nodes;
            episodes.try_reserve(nodes.len())?;
            deals.try_reserve(nodes.len())?;
            totals.try_reserve(nodes.len())?;
            parents.try_reserve(nodes.len())?;
            // Cloning a history aborts if there is no memory, so the room for them is checked first.
            memory::ensure(nodes.len(), size_of::<History>())?;
            let best = lines.total(nodes[0].memo);
            for node in nodes {
                memory::ensure_margin(episodes.len())?;
                let (parent, action) = node.memo.from.expect("only a root has no parent");
                let mut episode = self.episodes[parent].clone();
                episode.step_checked(&self.settings, action.index().into());
                episodes.push(episode);
                deals.push(deal);
                totals.push(lines.total(node.memo) - best);
                parents.push(self.earlier_rows + parent);
            }
        }
        self.earlier_rows += self.episodes.len();
        (self.episodes, self.deals, self.totals) = (episodes, deals, totals);
        Ok(parents)
    }

    fn outcomes(&self) -> Vec<(Record, Vec<Action>)> {
        let outcome = |(beam, status): &(Beam<Link>, Option<Status>)| {
            (beam.trail().record(status.unwrap_or(Status::Unknown)), beam.trail().path())
        };
        self.beams.iter().map(outcome).collect()
    }
}
