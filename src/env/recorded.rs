//! Games that have been played already: how they ended, and what an environment showed.

use super::{Episode, Outcome, Settings};
use crate::game::replay;
use crate::{Action, Autoplay, IllegalAction, Origin, Position, Record, Refusal};

/// Plays `actions` in an environment, until they end or it truncates the episode. `show` gets the
/// episode after its reset, with an empty outcome, and after each step.
pub fn step_through(
    settings: &Settings,
    start: &Position,
    actions: &[Action],
    mut show: impl FnMut(&Episode, Outcome),
) -> Result<(), IllegalAction> {
    let mut episode = Episode::new(settings, 0);
    episode.reset(settings, None, Some(&(*start, Origin::Board)));
    show(&episode, Outcome::default());
    for (number, &action) in (1..).zip(actions) {
        if !episode.legal_actions().contains(action) {
            let reason = episode.position().check(action).err().unwrap_or(Refusal::Repeats);
            return Err(IllegalAction { number, action, reason });
        }
        let outcome = episode.step_checked(settings, action.index().into());
        show(&episode, outcome);
        if outcome.truncated {
            break;
        }
    }
    Ok(())
}

/// How a game that was played elsewhere ends.
pub fn judge(
    start: &Position,
    actions: &[Action],
    autoplay: Autoplay,
) -> Result<Record, IllegalAction> {
    let mut moves = 0;
    let end = replay(start, actions, autoplay, |_, _, _| moves += 1)?;
    Ok(Record::of_play(&end, end.is_stuck(), moves, actions.len() as u64))
}
