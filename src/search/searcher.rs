//! Runs searches to their ends, under a scorer that answers at once.

use super::any::{Algorithm, AnySearch};
use super::expand::expand;
use super::frontier::POLL_NODES;
use crate::game::position::Key;
use crate::heuristic::scorer::{Node, Scorer};
use crate::{Action, Autoplay, Position, Record, Status};

/// How to search each deal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchOptions {
    /// The search.
    pub method: Algorithm,
    /// What goes home after the deal and after each action.
    pub autoplay: Autoplay,
    /// The most positions to expand for a deal. Running out of memory ends a search likewise.
    pub max_nodes: u64,
}

/// Searches deals one after another, reusing its tables.
///
/// The scorer is a `&`[`Heuristic`](crate::heuristic::Heuristic) or a
/// [`FromScratch`](crate::heuristic::FromScratch).
pub struct Searcher<S: Scorer> {
    scorer: S,
    options: SearchOptions,
    search: AnySearch<S::Memo>,
}

impl<S: Scorer> Searcher<S> {
    /// A searcher with empty tables.
    pub fn new(scorer: S, options: SearchOptions) -> Self {
        Self { scorer, options, search: AnySearch::new(options.method) }
    }

    /// This searcher, with its beam kept out of the positions in `avoided`.
    pub(crate) fn avoiding(mut self, avoided: &[Key]) -> Self {
        if let AnySearch::Beam(beam) = &mut self.search {
            beam.trail.avoided = avoided.into();
        }
        self
    }

    /// Searches from `position`, giving up once `stop` returns true.
    pub fn search(&mut self, position: &Position, stop: &mut dyn FnMut() -> bool) -> Record {
        let status = crate::support::cpu::accelerated(
            #[inline(always)]
            || self.run(position, stop),
        );
        self.search.trail().record(status)
    }

    #[inline(always)]
    fn run(&mut self, position: &Position, stop: &mut dyn FnMut() -> bool) -> Status {
        let SearchOptions { autoplay, max_nodes, .. } = self.options;
        let (Self { scorer, search, .. }, mut next_poll) = (self, POLL_NODES);
        search.start(Node::root(scorer, *position, autoplay), autoplay, max_nodes);
        loop {
            if let Some(status) = search.advance(scorer) {
                return status;
            }
            let frontier = search.frontier();
            for (parent, node) in frontier.nodes.iter().enumerate() {
                let (actions, first) = (frontier.actions(node), frontier.edges.len());
                let cost = scorer.cost_of(if frontier.counts_steps { node.steps + 1 } else { 0 });
                expand(scorer, node, parent, actions, autoplay, frontier.edges);
                for edge in &mut frontier.edges[first..] {
                    *edge = edge.rescored(scorer.add(edge.score(), cost));
                }
                next_poll -= 1;
                if next_poll == 0 {
                    if stop() {
                        return Status::Unknown;
                    }
                    next_poll = POLL_NODES;
                }
            }
        }
    }

    /// The actions that lead to the position which the last search's record describes.
    pub fn path(&self) -> Vec<Action> {
        self.search.trail().path()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;
    use crate::game::spell_out;
    use crate::heuristic::{Feature, FeatureValues, FromScratch, Heuristic};
    use crate::search::Batched;

    #[test]
    fn every_kind_of_scorer_finds_the_same_paths_and_they_replay_to_their_records() {
        let weights =
            [(Feature::CardsLeft, 2.0), (Feature::Blockers, 1.0), (Feature::FreeCells, -9.0)];
        let sum = |values: &FeatureValues| {
            weights
                .iter()
                .map(|&(feature, weight)| f32::from(values[feature as usize]) * weight as f32)
                .sum()
        };
        let heuristic = Heuristic::new(weights, 0.5).unwrap();
        let deals = || (0..12).map(|seed| Position::from_seed(Rules::new(2, 6, 8).unwrap(), seed));
        for method in [
            Algorithm::Greedy,
            Algorithm::BestFirst,
            Algorithm::Diverse,
            Algorithm::Beam(5),
            Algorithm::AStar,
        ] {
            let autoplay = Autoplay::Safe;
            let options = SearchOptions { method, autoplay, max_nodes: 200 };
            let mut batched = Batched::new(deals(), options, 0.5, true);
            loop {
                let mut features = Vec::new();
                batched.gather(&mut Vec::new(), &mut features);
                if features.is_empty() {
                    break;
                }
                batched.supply(&features.iter().map(sum).collect::<Vec<_>>());
            }
            let outcomes = batched.into_outcomes();
            let mut weighed = Searcher::new(&heuristic, options);
            let function = FromScratch::new(|position| sum(&Feature::values(position)), 0.5);
            let mut called = Searcher::new(function, options);
            assert_eq!(outcomes.len(), 12);
            for (deal, (record, path)) in deals().zip(outcomes) {
                assert_eq!(weighed.search(&deal, &mut || false), record);
                assert_eq!(called.search(&deal, &mut || false), record);
                assert_eq!([&weighed.path(), &called.path()], [&path; 2]);
                let (moves, end) = spell_out(&deal, &path, autoplay).unwrap();
                assert_eq!(
                    (moves.len() as u64, end.home().len() as u8),
                    (record.moves, record.cards_home)
                );
            }
        }
    }
}
