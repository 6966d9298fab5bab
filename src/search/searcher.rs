//! The choice of a search, and running it on many deals under a scorer that answers at once.

use super::a_star::AStar;
use super::any::AnySearch;
use super::beam::Beam;
use super::best_first::BestFirst;
use super::driver::Driver;
use super::frontier::Search;
use crate::heuristic::scorer::Scorer;
use crate::{Action, Autoplay, Position, Record};

/// A way to use a heuristic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    /// Always take the best move to a new position. Each step is one node.
    Greedy,
    /// Always expand the best position found so far.
    BestFirst,
    /// Best-first search that also charges steps for the positions expanded that look like this one.
    Diverse,
    /// Keep the best new positions at each depth.
    Beam {
        /// How many: within [`Mode::BEAM_WIDTH`](crate::solver::Mode::BEAM_WIDTH).
        width: usize,
    },
    /// Take scores as the moves to go, and expand the position where they and the moves so far are
    /// fewest. The win is a shortest if no score is too high. A step cost plays no part.
    AStar,
}

/// How to search each deal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SearchOptions {
    /// The search.
    pub method: Algorithm,
    /// What goes home after the deal and after each action.
    pub autoplay: Autoplay,
    /// The most positions to expand for a deal. Running out of memory ends a search likewise.
    pub max_nodes: u64,
    /// Whether a beam follows moves to the foundations unscored, as the solver's does, for tuning it.
    pub solver_shortcuts: bool,
}

impl<Memo: Copy> AnySearch<Memo> {
    pub fn new(options: SearchOptions) -> Self {
        match options.method {
            Algorithm::BestFirst => Self::BestFirst(BestFirst::new(false)),
            Algorithm::Diverse => Self::BestFirst(BestFirst::new(true)),
            Algorithm::Greedy => Self::Beam(Beam::new(1, false)),
            Algorithm::Beam { width } => Self::Beam(Beam::new(width, options.solver_shortcuts)),
            Algorithm::AStar => Self::AStar(AStar::default()),
        }
    }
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
        Self { scorer, options, search: AnySearch::new(options) }
    }

    /// Searches from `position`, giving up once `stop` returns true.
    pub fn search(&mut self, position: &Position, stop: &mut dyn FnMut() -> bool) -> Record {
        let driver = Driver { autoplay: self.options.autoplay, max_nodes: self.options.max_nodes };
        let status = driver.run(&mut self.scorer, &mut self.search, position, stop);
        self.search.trail().record(status)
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
            Algorithm::Beam { width: 5 },
            Algorithm::AStar,
        ] {
            let autoplay = Autoplay::Safe;
            let options =
                SearchOptions { method, autoplay, max_nodes: 200, solver_shortcuts: false };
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
