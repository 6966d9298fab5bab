//! Hints that follow a plan. Solving afresh for each hint can go round in circles.

use std::collections::hash_map::Entry;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{SolveOptions, Solver};
use crate::game::{Mover, replay};
use crate::{Action, Autoplay, Identity, Position, Status};

/// The solver gave up before it found a win or a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no win and no proof was found within the budget, after {0} nodes")]
pub struct BudgetExhausted(u64);

/// The wins found so far for one game, which its copies may share.
///
/// An entry never changes and always leads to a later entry of its own win or into an older
/// win, so following entries cannot return to a position.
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
    pub fn hint(
        &self,
        position: &Position,
        options: &SolveOptions,
        stop: &mut dyn FnMut() -> bool,
    ) -> Result<Option<Action>, BudgetExhausted> {
        // A win without autoplay sends the safe cards home first, so it serves safe autoplay too.
        let takes_all = options.autoplay == Autoplay::All;
        let autoplay = if takes_all { Autoplay::All } else { Autoplay::Off };
        let actions = || self.actions.lock().unwrap_or_else(PoisonError::into_inner);
        let planned = || actions().get(&(position.identity(), takes_all)).copied();
        if let Some(action) = planned() {
            return Ok(Some(action));
        }
        let solution =
            Solver::default().search(position, &SolveOptions { autoplay, ..*options }, stop);
        if solution.status == Status::Unknown {
            return Err(BudgetExhausted(solution.nodes));
        }
        // Only the part of the win before it meets an older one is new.
        let (mut known, mut is_new) = (actions(), true);
        let note = |ahead: &Position, action, mover| {
            if mover == Mover::Player && is_new {
                match known.entry((ahead.identity(), takes_all)) {
                    Entry::Vacant(entry) => _ = entry.insert(action),
                    Entry::Occupied(_) => is_new = false,
                }
            }
        };
        replay(position, &solution.actions, autoplay, note).expect("a solution is legal");
        drop(known);
        Ok(planned())
    }
}
