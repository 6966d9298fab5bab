//! The order in which the searches take turns at a position.
//!
//! A hasty [`MacroSearch`] wins 99% of standard deals. After it come rounds of growing size, in
//! which three searches each have a share:
//!
//! 1. Thorough macro searches, each with weights changed by up to 30%, until one is stuck.
//! 2. The [`Refutation`], which proves most losses but gives no win.
//! 3. The [`Exhaustive`] search, which decides any position in the end.
//!
//! In the hardest positions a beam joins them.

use std::ops::ControlFlow::{self, Break, Continue};

use super::Mode;
use super::macro_search::{MacroSearch, Weights};
use super::proof::{Exhaustive, Refutation};
use super::shortest::Shortest;
use crate::game::position::Key;
use crate::heuristic::{Heuristic, Tracked};
use crate::search::beam::Beam;
use crate::search::{Algorithm, SearchOptions, Searcher};
use crate::support::cpu::accelerated;
use crate::support::random::{Purpose, Random};
use crate::{Action, Autoplay, Build, Position, Status, Target};

/// The hasty search's budget. It is small, since a slow search has usually gone wrong early on.
pub(super) const HASTY_NODES: u64 = 100;
/// The nodes that macro searches get in the first round. The other shares are multiples of theirs.
const FIRST_ROUND: u64 = 3000;
/// Once the exhaustive search has spent this many nodes in vain, a loss is as likely as a win.
const DOUBTFUL_NODES: u64 = 100_000;
/// A beam that has not won at this depth is wandering.
const BEAM_DEPTH: u32 = 80;
/// A beam takes as long for each unit of its width as this many nodes of [`Shortest`] do.
const NODES_PER_WIDTH: u64 = 50;

/// The searches that take turns at one position, and the budgets that they share.
pub(super) struct Portfolio<'a> {
    /// The position to decide. Autoplay has already sent home all that it would.
    pub root: Position,
    /// The positions that no win may pass through.
    pub avoided: &'a [Key],
    pub autoplay: Autoplay,
    pub nodes_left: u64,
    pub max_memory: usize,
    pub stop: &'a mut dyn FnMut() -> bool,
}

/// The actions that do not go to a foundation.
pub(crate) fn detours(actions: &[Action]) -> u32 {
    actions.iter().filter(|action| action.target != Target::Foundation).count() as u32
}

/// `Break` holds a win or a proof of loss, so that `?` ends the turns as soon as a search decides.
type Verdict<Otherwise = ()> = ControlFlow<(Status, Vec<Action>), Otherwise>;

impl Portfolio<'_> {
    /// Finds a win or a proof, unless a budget runs out first.
    pub fn decide(&mut self, macros: &mut MacroSearch) -> Verdict {
        let rules = self.root.rules();
        self.try_macros(macros, Weights::tuned_for(rules, true), true, HASTY_NODES)?;
        if self.nodes_left == 0 {
            return Continue(());
        }

        // In every game with a switch, the exhaustive search is quicker by errands than by moves.
        let (by_errands, memory) = (rules.has_switches(), self.max_memory / 2);
        let mut exhaustive =
            Exhaustive::new(self.root, self.autoplay, self.avoided, by_errands, memory);
        let mut refutation = Refutation::new(self.root, self.max_memory / 8 * 3);
        let tuned = Weights::tuned_for(rules, false);
        let (mut weights, mut random) = (*tuned, Random::new(0, Purpose::Restarts));
        // When building by suit, errands also beat further macro searches, so none is run.
        let (mut has_macros, mut size) = (rules.build() == Build::Alternate, FIRST_ROUND);
        for round in 1.. {
            let end = self.nodes_left.saturating_sub(size);
            while has_macros && self.nodes_left > end && !(self.stop)() {
                has_macros = self.try_macros(macros, &weights, false, self.nodes_left - end)?
                    != Status::Stuck;
                weights = tuned.map(|_, weight| weight * (70 + random.below(61) as i32) / 100);
            }

            // The longer a position resists, the likelier it is lost, and all the more once macro
            // moves are stuck, so the refutation's share grows with each round. Once the refutation
            // has met a possible win, the position is usually just hard, so its share shrinks. Its
            // nodes are families of positions, each as costly as eight exhaustive nodes.
            let (families, positions) = match refutation.is_hopeful() {
                true => (size * (if has_macros { round } else { round + 3 }).min(8), size),
                false if exhaustive.nodes < DOUBTFUL_NODES => (size / 8, 4 * size),
                false => (size, 4 * size),
            };
            self.refute(&mut refutation, families)?;
            self.exhaust(&mut exhaustive, positions)?;
            if !refutation.is_hopeful() && exhaustive.nodes >= DOUBTFUL_NODES {
                // A beam keeps rival plans alive, and wins some positions that fill the other tables.
                let widest = self.max_memory / 16 / Beam::<Tracked<i32>>::BYTES_PER_WIDTH;
                let found = self.beam((size as usize / 64).min(widest), BEAM_DEPTH);
                found.map_or(Continue(()), |win| Break((Status::Solved, win)))?;
            }
            if self.nodes_left == 0
                || (exhaustive.is_full && refutation.has_given_up())
                || (self.stop)()
            {
                break;
            }
            size = (size + size / 2).min(1 << 20);
        }
        Continue(())
    }

    fn try_macros(
        &mut self,
        macros: &mut MacroSearch,
        weights: &Weights,
        is_hasty: bool,
        budget: u64,
    ) -> Verdict<Status> {
        let limits = (budget.min(self.nodes_left), self.max_memory / 16);
        let (status, found) = macros.run(&self.root, self.autoplay, weights, is_hasty, limits);
        self.nodes_left -= macros.expansions;
        if status == Status::Solved {
            self.accept(&found)?;
        }
        Continue(status)
    }

    fn refute(&mut self, refutation: &mut Refutation, budget: u64) -> Verdict {
        let expanded = refutation.nodes;
        let is_lost = refutation.resume(budget.min(self.nodes_left), self.stop);
        self.nodes_left -= refutation.nodes - expanded;
        if is_lost { Break((Status::Unsolvable, Vec::new())) } else { Continue(()) }
    }

    fn exhaust(&mut self, exhaustive: &mut Exhaustive, budget: u64) -> Verdict {
        let expanded = exhaustive.nodes;
        let (status, found) = exhaustive.resume(budget.min(self.nodes_left), self.stop);
        self.nodes_left -= exhaustive.nodes - expanded;
        match status {
            Status::Solved => self.accept(&found),
            Status::Unsolvable => Break((status, found)),
            _ => Continue(()),
        }
    }

    fn accept(&self, found: &[Action]) -> Verdict {
        self.replay(found).map_or(Continue(()), |win| Break((Status::Solved, win)))
    }

    /// Plays what a search has found, and gives the win, unless it passes an avoided position.
    ///
    /// The win leaves out what autoplay does, and any loop: `mask_repeats` forbids one, and a macro
    /// move or an errand may undo part of the one before.
    ///
    /// # Panics
    /// If `found` is no legal win, which would be a fault in the search.
    fn replay(&self, found: &[Action]) -> Option<Vec<Action>> {
        let (rules, mut bits) = (self.root.rules(), *self.root.bits());
        // `keys[n]` is the position after `n` actions. `since` counts the actions up to the last
        // one that cannot be undone, so a loop can only lead back to `keys[since..]`.
        let (mut keys, mut win, mut since) =
            (Vec::with_capacity(found.len() + 1), Vec::with_capacity(found.len()), 0);
        keys.push(bits.key());
        accelerated(
            #[inline(always)]
            || {
                for &action in found {
                    if bits.home.contains(action.card) {
                        continue;
                    }
                    assert!(bits.allows(rules, action), "a search makes legal moves");
                    let stage = bits.stage();
                    bits = self.root.after(bits, action, self.autoplay);
                    win.push(action);
                    if stage != bits.stage() {
                        since = keys.len();
                    } else if let Some(again) =
                        keys[since..].iter().position(|&key| key == bits.key())
                    {
                        keys.truncate(since + again);
                        win.truncate(since + again);
                    }
                    keys.push(bits.key());
                }
            },
        );
        assert!(bits.is_won(), "a search's win ends with every card home");
        (!self.avoided.iter().any(|key| keys.contains(key))).then_some(win)
    }

    /// The win of a beam that goes about `depth` detours deep, if it finds one.
    fn beam(&mut self, width: usize, depth: u32) -> Option<Vec<Action>> {
        let width = width.min(self.max_memory / Beam::<Tracked<i32>>::BYTES_PER_WIDTH).max(1);
        let max_nodes = (u64::from(depth) * (width as u64 + 4)).min(self.nodes_left);
        let (method, autoplay) = (Algorithm::SolverBeam(width), self.autoplay);
        let options = SearchOptions { method, autoplay, max_nodes };
        let mut beam = Searcher::new(Heuristic::for_short_wins(), options).avoiding(self.avoided);
        let record = beam.search(&self.root, self.stop);
        self.nodes_left -= record.nodes;
        (record.status == Status::Solved).then(|| self.replay(&beam.path()))?
    }

    /// Replaces `win` by one with fewer moves, if a beam finds one. Says if the beam won at all.
    pub fn shorten(&mut self, win: &mut Vec<Action>, beam_width: usize) -> bool {
        let Some(found) = self.beam(beam_width, detours(win)) else { return false };
        if detours(&found) < detours(win) {
            *win = found;
        }
        true
    }

    /// Shortens `win` and raises a lower bound on its detours, until they meet or the budget runs
    /// out. Returns that bound. `width` is that of the beam which has already tried.
    ///
    /// Each round takes three or four times as long as the last. A wider beam runs between rounds.
    /// It often finds a shortest win, which saves the last and longest round, and it improves the
    /// answer if the budget runs out first.
    pub fn close_in(&mut self, win: &mut Vec<Action>, mut width: usize) -> u32 {
        let mut shortest = Shortest::new(self.root, self.autoplay, self.max_memory);
        let widest = (self.max_memory / 4 / Beam::<Tracked<i32>>::BYTES_PER_WIDTH)
            .min(Mode::BEAM_WIDTH.max as usize);
        while shortest.limit < detours(win) {
            let before = shortest.nodes;
            let (status, found) = shortest.round(self.nodes_left, self.stop);
            let spent = shortest.nodes - before;
            self.nodes_left -= spent;
            if status == Status::Solved
                && let Some(found) = self.replay(&found)
            {
                *win = found;
            } else if status != Status::Unsolvable {
                break;
            }
            let wider = (spent / NODES_PER_WIDTH).min(widest as u64) as usize;
            if shortest.limit < detours(win) && wider > 2 * width {
                width = wider;
                self.shorten(win, width);
            }
        }
        shortest.limit
    }
}
