//! The step at which a game was thrown away.
//!
//! A lost game stays lost, so bisection finds that step. A step that the very next action could
//! take back is not it, so only the other steps are suspects. That action is really played, so
//! this holds under any rules.

use super::{Labeller, successors};
use crate::game::{Mover, replay};
use crate::{Action, Autoplay, IllegalAction, Position, Status};

/// What became of the chance to win a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Before the action at this index the game could be won, and after it it is proved lost.
    Thrown(usize),
    /// It is proved lost from the start.
    LostDeal,
    /// It is won, or can still be won, after the last action.
    StillWinnable,
    /// The budget ran out.
    Unknown,
}

impl Labeller {
    /// Judges `actions`, played from `start` with `autoplay` before the first and after each.
    ///
    /// # Errors
    ///
    /// The first action that is illegal.
    pub fn mistake(
        &mut self,
        start: &Position,
        actions: &[Action],
        autoplay: Autoplay,
        stop: &mut dyn FnMut() -> bool,
    ) -> Result<Verdict, IllegalAction> {
        let searched = autoplay.or_safe();
        let (mut suspects, mut steps) = (Vec::new(), 0);
        replay(start, actions, autoplay, |position, action, mover| {
            if mover == Mover::Player {
                let mut before = *position;
                before.collect(searched);
                let after = position.after(*position.bits(), action, searched);
                let mut within_reach = successors(after, position, searched).chain([after]);
                if !within_reach.any(|bits| bits == *before.bits()) {
                    suspects.push(steps);
                }
                steps += 1;
            }
        })?;

        // The verdict after this many suspects. It holds until the next one is played.
        let mut status_after = |played: usize| {
            let steps = suspects.get(played).map_or(actions.len(), |&step| step);
            let position = replay(start, &actions[..steps], autoplay, |_, _, _| {});
            self.solve(
                &position.expect("these were replayed above"),
                searched,
                self.max_nodes,
                stop,
            )
            .0
        };
        match status_after(suspects.len()) {
            Status::Unsolvable => {}
            Status::Solved => return Ok(Verdict::StillWinnable),
            _ => return Ok(Verdict::Unknown),
        }
        // The fewest suspects after which the game is lost lie in this range, both ends included.
        let (mut least, mut most) = (0, suspects.len());
        while least < most {
            let middle = least.midpoint(most);
            match status_after(middle) {
                Status::Unsolvable => most = middle,
                Status::Solved => least = middle + 1,
                _ => return Ok(Verdict::Unknown),
            }
        }
        Ok(most.checked_sub(1).map_or(Verdict::LostDeal, |last| Verdict::Thrown(suspects[last])))
    }
}
