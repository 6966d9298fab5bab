//! Hints that follow a plan. Solving afresh for each hint can go round in circles.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{SolveOptions, Solver};
use crate::game::position::Key;
use crate::game::{Mover, replay};
use crate::{Action, Autoplay, Identity, Position, Status};

/// The solver gave up before it found a win or a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no win and no proof was found within the budget, after {0} nodes")]
pub struct BudgetExhausted(u64);

/// The wins found so far for one game, which its copies may share.
///
/// An entry always leads to a later entry of its own win or into another win, and from there never
/// back, so following entries cannot return to a position.
#[derive(Debug, Default)]
pub struct Plan {
    /// The action for each position, and for whether autoplay takes all that it can.
    actions: Mutex<FxHashMap<(Identity, bool), Action>>,
}

impl Plan {
    /// An action on the way to a win, or `None` if `position` is won or proved lost.
    ///
    /// No card of `position` may be due under the options' autoplay. The solver runs only when
    /// the position is off the plan, and gives up once `stop` returns true.
    /// The win keeps out of the positions in `avoided`, as in [`Solver::solve_avoiding`].
    pub(crate) fn hint(
        &self,
        position: &Position,
        avoided: &[Key],
        options: &SolveOptions,
        stop: &mut dyn FnMut() -> bool,
    ) -> Result<Option<Action>, BudgetExhausted> {
        // A win without autoplay sends the safe cards home first, so it serves safe autoplay too.
        let takes_all = options.autoplay == Autoplay::All;
        let autoplay = if takes_all { Autoplay::All } else { Autoplay::Off };
        let actions = || self.actions.lock().unwrap_or_else(PoisonError::into_inner);
        let planned =
            |position: &Position| actions().get(&(position.identity(), takes_all)).copied();

        // The avoided positions have as many cards home as this one, so only that far can the plan
        // meet them.
        let mut ahead = *position;
        while let Some(action) = planned(&ahead).filter(|_| !avoided.contains(&ahead.bits().key()))
        {
            ahead.step(action, autoplay);
            if avoided.is_empty() || ahead.home() != position.home() {
                return Ok(planned(position));
            }
        }

        let options = SolveOptions { autoplay, ..*options };
        let solution = Solver::default().search(position, avoided, &options, stop);
        if solution.status == Status::Unknown {
            return Err(BudgetExhausted(solution.nodes));
        }
        // Where the win meets an older one, that takes over, unless it may pass an avoided position.
        let (mut known, mut is_new) = (actions(), true);
        let note = |ahead: &Position, action, mover| {
            let place = (ahead.identity(), takes_all);
            is_new &= !(avoided.is_empty() && known.contains_key(&place));
            if mover == Mover::Player && is_new {
                known.insert(place, action);
            }
        };
        replay(position, &solution.actions, autoplay, note).expect("a solution is legal");
        Ok(solution.actions.first().and(known.get(&(position.identity(), takes_all))).copied())
    }
}
