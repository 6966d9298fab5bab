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

use super::{SolveOptions, Solver};
use crate::game::position::Bitboards;
use crate::{Action, Autoplay, Position, Status};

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
