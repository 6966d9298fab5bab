//! The scorer for a compiled function, which reads the `"grid"` observation.

use super::scorer::{Node, Score, Scorer, ordered};
use crate::observe::grid::{self, Grid};
use crate::{Action, Autoplay, Card, CardSet, Position, Rules};

/// Scores each position with a function of its grid, which never gives NaN. Lower is better.
///
/// Each node keeps its grid, so a child's is a copy with one run moved. The function may write on
/// that copy. The start of a search must pass [`View::check`](crate::observe::View::check).
#[derive(Clone, Copy, Debug)]
pub struct OnGrid<Function> {
    function: Function,
    step_cost: f32,
}

impl<Function: FnMut(&mut Grid) -> f32> OnGrid<Function> {
    /// `step_cost` is as in [`Heuristic::new`](super::Heuristic::new).
    pub fn new(function: Function, step_cost: f32) -> Self {
        Self { function, step_cost }
    }
}

impl<Function: FnMut(&mut Grid) -> f32> Scorer for OnGrid<Function> {
    type Memo = Grid;
    type Lifted = ();

    #[inline]
    fn memo(&self, position: &Position) -> Grid {
        grid::of(position)
    }

    #[inline(always)]
    fn play(&self, node: &mut Node<Grid>, action: Action, autoplay: Autoplay) {
        node.step(action, autoplay);
        node.memo = grid::of(&node.position);
    }

    #[inline(always)]
    fn score(&mut self, node: &Node<Grid>) -> Score {
        ordered((self.function)(&mut { node.memo }))
    }

    #[inline]
    fn step_cost(&self) -> f32 {
        self.step_cost
    }

    #[inline(always)]
    fn lift(&self, node: &Node<Grid>, _: Rules, head: Card, due_when_bare: CardSet) -> Option<()> {
        let uncovered = CardSet::of_index(node.position.supports()[head.index()]);
        (uncovered & due_when_bare).is_empty().then_some(())
    }

    #[inline(always)]
    fn score_landing(&mut self, node: &Node<Grid>, _: Rules, (): (), action: Action) -> Score {
        let mut child = node.memo;
        grid::move_run(&node.position, action, &mut child);
        ordered((self.function)(&mut child))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heuristic::FromScratch;
    use crate::search::{Algorithm, SearchOptions, Searcher};

    #[test]
    fn a_patched_grid_is_the_grid_of_the_child() {
        let hash = |grid: &Grid| {
            let mixed = grid.iter().fold(0u32, |sum, &code| sum.wrapping_mul(31) ^ u32::from(code));
            (mixed >> 10) as f32
        };
        for autoplay in [Autoplay::Off, Autoplay::Safe, Autoplay::All] {
            let method = Algorithm::BestFirst;
            let options = SearchOptions { method, autoplay, max_nodes: 150 };
            let mut patched = Searcher::new(OnGrid::new(|grid| hash(grid), 9.0), options);
            let function = FromScratch::new(|position| hash(&grid::of(position)), 9.0);
            let mut drawn = Searcher::new(function, options);
            for seed in 0..21 {
                let rules = Rules::new(seed % 11, 4 + seed % 7, 4 + seed % 10).unwrap();
                let deal = Position::from_seed(rules, seed.into());
                let records =
                    [patched.search(&deal, &mut || false), drawn.search(&deal, &mut || false)];
                assert_eq!((records[0], patched.path()), (records[1], drawn.path()));
            }
        }
    }
}
