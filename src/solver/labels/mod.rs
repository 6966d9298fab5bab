//! Ground truth from the solver: which actions win, where a game was lost, and how hard a deal is.
//!
//! ```
//! use freecell::solver::labels::Labeller;
//! use freecell::{Autoplay, DealNumber, Position, Rules};
//!
//! let deal = Position::from_number(Rules::STANDARD, DealNumber::new(11_982)?);
//! let labels = Labeller::new(1_000_000).winning_actions(&deal, Autoplay::Off, &mut || false);
//! assert!(labels.wins.is_empty() && labels.unknown.is_empty());
//! # Ok::<(), freecell::OutOfRange>(())
//! ```

mod actions;
mod cells;
mod mistake;

pub use actions::Labels;
pub use cells::FewestCells;
pub use mistake::Verdict;

use super::proof::Exhaustive;
use super::{SolveOptions, Solver};
use crate::game::position::Bitboards;
use crate::{Action, Autoplay, Position, Status};

/// Enough for the solver's first search, which wins most positions that can be won.
const BRIEF_NODES: u64 = 250;
/// Enough for errands to decide nine in ten of the others.
const ERRAND_NODES: u64 = 10_000;
const ERRAND_BYTES: usize = 1 << 23;

/// A verdict, and with a win its decisions.
type Finding = (Status, Box<[Action]>);

/// Answers questions that take several solves, reusing its tables. Answers never depend on
/// earlier ones. Each method gives up once its `stop` returns true.
pub struct Labeller {
    solver: Solver,
    max_nodes: u64,
}

impl Labeller {
    /// A labeller that gives the solver `max_nodes` for each position that it must decide.
    pub fn new(max_nodes: u64) -> Self {
        Self { solver: Solver::default(), max_nodes }
    }

    fn decide(
        &mut self,
        position: &Position,
        autoplay: Autoplay,
        max_nodes: u64,
        stop: &mut dyn FnMut() -> bool,
    ) -> Finding {
        match self.solve(position, autoplay, BRIEF_NODES.min(max_nodes), stop) {
            (Status::Unknown, _) => self.try_hard(position, autoplay, max_nodes, stop),
            found => found,
        }
    }

    /// Decides all that the solver does with `max_nodes`, but tries a short complete search first.
    ///
    /// The solver expects a win, and expands some 10,000 positions before it works on a proof.
    /// A position that play has lost is cramped, and far fewer prove that.
    fn try_hard(
        &mut self,
        position: &Position,
        autoplay: Autoplay,
        max_nodes: u64,
        stop: &mut dyn FnMut() -> bool,
    ) -> Finding {
        let mut root = *position;
        root.collect(autoplay);
        let mut search = Exhaustive::by_errands(root, autoplay, ERRAND_BYTES);
        match search.resume(ERRAND_NODES.min(max_nodes / 2), stop) {
            (Status::Unknown, _) => self.solve(position, autoplay, max_nodes, stop),
            (status, win) => (status, win.into()),
        }
    }

    fn solve(
        &mut self,
        position: &Position,
        autoplay: Autoplay,
        max_nodes: u64,
        stop: &mut dyn FnMut() -> bool,
    ) -> Finding {
        let options = SolveOptions { autoplay, max_nodes, ..SolveOptions::default() };
        let solution = self.solver.search(position, &[], &options, stop);
        (solution.status, solution.actions)
    }
}

/// The positions one action and its autoplay after `bits`, which descends from `ancestor`.
fn successors(
    bits: Bitboards,
    ancestor: &Position,
    autoplay: Autoplay,
) -> impl Iterator<Item = Bitboards> {
    let actions = bits.legal_actions(ancestor.rules()).iter();
    actions.map(move |action| ancestor.after(bits, action, autoplay))
}
