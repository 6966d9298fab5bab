//! How hard a deal is, as the fewest cells that win it.

use super::Labeller;
use crate::{Autoplay, Position, Rules, Setup, Status};

/// The answer of [`Labeller::fewest_cells`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FewestCells {
    /// This many win, and fewer are proved not to.
    Exactly(u8),
    /// Not even the most cells that the rules allow win.
    Impossible,
    /// The budget ran out.
    Unknown,
}

impl Labeller {
    /// The fewest cells that win `position` under `autoplay`, whatever its rules have. Those that
    /// it or its deal fills count.
    pub fn fewest_cells(
        &mut self,
        position: &Position,
        autoplay: Autoplay,
        stop: &mut dyn FnMut() -> bool,
    ) -> FewestCells {
        let mut setup = Setup::from(*position);
        setup.cells.retain(Option::is_some);
        let fewest = setup.rules.filled_cells().max(setup.cells.len() as u8);
        // Under no rules does a cell hurt, so a proof for some number of cells covers all smaller numbers.
        let mut fewer_lose = true;
        for cells in fewest..=Rules::CELLS.max as u8 {
            let rules = setup.rules.with_cells(cells).expect("these are within the limits");
            let position = Position::try_from(Setup { rules, ..setup.clone() });
            match self
                .solve(
                    &position.expect("the cards still fit"),
                    autoplay.or_safe(),
                    self.max_nodes,
                    stop,
                )
                .0
            {
                Status::Solved if fewer_lose => return FewestCells::Exactly(cells),
                Status::Solved => return FewestCells::Unknown,
                status => fewer_lose = status == Status::Unsolvable,
            }
        }
        if fewer_lose { FewestCells::Impossible } else { FewestCells::Unknown }
    }
}
