//! Which actions keep a win, with far fewer solves than actions.
//!
//! A position that leads to a winnable one is winnable, and one that a lost position leads to is
//! lost. Every shortcut here is one of those two facts, shown by playing legal actions with their
//! autoplay, and so holds under any rules. None assumes that a move can be taken back, which capacity or autoplay may prevent.
//!
//! Say that the solver wins a position by putting 5H in a cell. Putting 5H on 6S then wins too,
//! since from there it can go to the cell. Putting 9C on TD wins if the solver's plan still
//! works afterwards: actions name cards, not slots, so it often does. Only an action for which no
//! such line turns up is solved, and its plan then serves its siblings too.

use super::{Finding, Labeller, successors};
use crate::game::position::{Bitboards, KeySet};
use crate::solver::portfolio::HASTY_NODES;
use crate::support::cpu::accelerated;
use crate::{Action, ActionSet, Autoplay, CardSet, Position, Status};

/// The verdict on each legal action of a position. One that is in neither set is proved to lose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Labels {
    /// The actions after which the game can be won.
    pub wins: ActionSet,
    /// The actions for which the budget ran out.
    pub unknown: ActionSet,
}

/// What is proved about the descendants of one position.
struct Knowledge<'a> {
    root: &'a Position,
    autoplay: Autoplay,
    winnable: KeySet,
    lost: KeySet,
    /// The wins that the solver has found.
    plans: Vec<Box<[Action]>>,
}

impl Knowledge<'_> {
    /// The verdict on a descendant. Only if it does not follow from the others is `search` asked.
    fn judge(
        &mut self,
        mut position: Position,
        search: impl FnOnce(&Position) -> Finding,
    ) -> Status {
        position.collect(self.autoplay);
        let mut bits = *position.bits();
        let (status, plan) = if self.lost.contains(bits.key()) {
            (Status::Unsolvable, Box::default())
        } else if accelerated(
            #[inline(always)]
            || self.leads_to_win(bits),
        ) {
            (Status::Solved, Box::default())
        } else {
            search(&position)
        };
        if status == Status::Unsolvable {
            for lost in successors(bits, self.root, self.autoplay).chain([bits]) {
                self.lost.insert(lost.key());
            }
        } else if status == Status::Solved {
            self.winnable.insert(bits.key());
            for &action in &plan {
                bits = self.after(bits, action);
                self.winnable.insert(bits.key());
            }
            if !plan.is_empty() {
                self.plans.push(plan);
            }
        }
        status
    }

    /// Whether a position that is known to be winnable is at most one action away, or is reached
    /// by following a plan: each time, the first of its remaining actions that is legal.
    #[inline(always)]
    fn leads_to_win(&self, start: Bitboards) -> bool {
        let rules = self.root.rules();
        if self.winnable.contains(start.key()) {
            return true;
        }
        for action in start.legal_actions(rules).iter() {
            if self.winnable.contains(self.after(start, action).key()) {
                return true;
            }
        }
        for plan in &self.plans {
            let (mut bits, mut remaining) = (start, plan.to_vec());
            loop {
                let legal = bits.legal_actions(rules);
                let Some(next) = remaining.iter().position(|&action| legal.contains(action)) else {
                    break;
                };
                bits = self.after(bits, remaining.remove(next));
                if self.winnable.contains(bits.key()) {
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn after(&self, bits: Bitboards, action: Action) -> Bitboards {
        self.root.after(bits, action, self.autoplay)
    }
}

impl Labeller {
    /// Labels each legal action of `position`, with `autoplay` after it.
    ///
    /// No card of `position` may be due under `autoplay`.
    pub fn winning_actions(
        &mut self,
        position: &Position,
        autoplay: Autoplay,
        stop: &mut dyn FnMut() -> bool,
    ) -> Labels {
        let autoplay = autoplay.or_safe();
        let (winnable, lost, plans) = Default::default();
        let mut known = Knowledge { root: position, autoplay, winnable, lost, plans };
        let (legal, max_nodes) = (position.legal_actions(), self.max_nodes);
        // A proof here settles every action, and each of theirs would repeat most of it. So it
        // may use their budgets together.
        let pooled = max_nodes.saturating_mul(legal.len().max(1).into());
        let status = known.judge(*position, |root| self.solve(root, autoplay, pooled, stop));
        if status == Status::Unsolvable {
            return Labels::default();
        }
        let mut labels = Labels { wins: ActionSet::default(), unknown: legal };
        // Every action gets a brief try before any gets a hard one, which a sibling may spare it.
        for budget in [HASTY_NODES.min(max_nodes), max_nodes] {
            for action in labels.unknown.iter() {
                let mut child = *position;
                child.apply(action);
                match known.judge(child, |child| self.solve(child, autoplay, budget, stop)) {
                    Status::Solved => {
                        labels.wins.0[action.target as usize] |= CardSet::of(action.card)
                    }
                    Status::Unsolvable => {}
                    _ => continue,
                }
                labels.unknown.remove(action);
            }
        }
        labels
    }
}
