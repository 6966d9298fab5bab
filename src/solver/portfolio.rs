//! The solver: quick best-first searches, then rounds of a beam, a restart and two proofs.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::{Duration, Instant};

use super::proof::{Exhaustive, Refutation};
use super::shortest::Shortest;
use crate::game::position::Key;
use crate::game::spell_out;
use crate::heuristic::builtin::SolverWeights;
use crate::heuristic::{Heuristic, LowerBound, Tracked};
use crate::search::any::AnySearch;
use crate::search::beam::Beam;
use crate::search::best_first::BestFirst;
use crate::search::driver::Driver;
use crate::search::frontier::Search;
use crate::support::random::{Purpose, Random};
use crate::{Action, Autoplay, Limits, Position, Status};

/// The expansions that each tuned heuristic gets in turn. A search that is slow to win has
/// usually taken a wrong turn early, so starting again beats going on.
const OPENING_BUDGETS: [u64; 3] = [250, 300, 400];
/// The weights were tuned for FreeCell. With a switch, only the first has a turn, and then errands
/// get this many expansions, which decide nearly every deal.
const OPENING_ERRANDS: u64 = 20_000;
/// The first round's beam width; it doubles each round. Beams cost more than best-first search
/// on an easy deal, but keep rival plans alive, and so fail far less often on a hard one.
const FIRST_WIDTH: u64 = 12;
/// A beam that has not won at this depth is wandering.
const BEAM_DEPTH: u64 = 80;
/// The expansions of the first round's best-first search; each round adds half as many again.
const FIRST_RESTART: u64 = 400;
/// After a round of the search for a shortest win, a beam gets one of width for this many of the
/// round's nodes, and so takes about as long.
const NODES_PER_WIDTH: u64 = 50;

/// What to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Any win, as soon as possible.
    Fast,
    /// A win in few moves.
    Short {
        /// Within [`Mode::BEAM_WIDTH`]. Time grows in proportion, and solutions get shorter.
        beam_width: usize,
    },
    /// Shorter wins and higher bounds, until the two meet or a budget runs out.
    ///
    /// ```
    /// use freecell::solver::{Mode, SolveOptions, Solver};
    /// use freecell::{Position, Rules};
    ///
    /// let options = SolveOptions { mode: Mode::Optimal { beam_width: 10 }, ..Default::default() };
    /// let found = Solver::default().solve(&Position::from_seed(Rules::new(2, 6, 7)?, 1), &options);
    /// assert_eq!(found.moves, found.lower_bound);
    /// # Ok::<(), freecell::OutOfRange>(())
    /// ```
    Optimal {
        /// That of the short win to start from.
        beam_width: usize,
    },
}

impl Mode {
    /// The widths that a beam may have.
    pub const BEAM_WIDTH: Limits = Limits::new("beam_width", 1, 1_000_000);
}

/// How to solve, and at what cost at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SolveOptions {
    /// What to look for.
    pub mode: Mode,
    /// What goes home before the first action and after each.
    pub autoplay: Autoplay,
    /// The most positions to expand.
    pub max_nodes: u64,
    /// The most bytes to hold in search tables.
    pub max_memory: usize,
    /// The most time to take.
    pub timeout: Option<Duration>,
}

impl Default for SolveOptions {
    fn default() -> Self {
        Self {
            mode: Mode::Fast,
            autoplay: Autoplay::Off,
            max_nodes: 200_000_000,
            max_memory: usize::try_from(1u64 << 32).unwrap_or(usize::MAX),
            timeout: None,
        }
    }
}

/// The solver's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    /// Solved, unsolvable (a proof), or unknown.
    pub status: Status,
    /// The actions that win under the autoplay asked for; empty without a win.
    pub actions: Box<[Action]>,
    /// The moves of that win, autoplayed cards included.
    pub moves: u32,
    /// The positions expanded.
    pub nodes: u64,
    /// No win has fewer moves, so a win with this many is a shortest. 0 if there is no win.
    pub lower_bound: u32,
}

/// Solves positions one after another, reusing its tables. Answers never depend on earlier ones.
#[derive(Default)]
pub struct Solver {
    best_first: AnySearch<Tracked<i32>>,
}

/// The searches that take turns at one position, and the budgets that they share.
struct Portfolio<'a> {
    root: Position,
    /// The positions that no win may pass through.
    avoided: &'a [Key],
    autoplay: Autoplay,
    nodes_left: u64,
    max_memory: usize,
    stop: &'a mut dyn FnMut() -> bool,
}

impl Solver {
    /// Solves `position`.
    pub fn solve(&mut self, position: &Position, options: &SolveOptions) -> Solution {
        self.solve_until(position, options, &mut || false)
    }

    /// Solves `position`, giving up once `stop` returns true. It is called every few milliseconds.
    pub fn solve_until(
        &mut self,
        position: &Position,
        options: &SolveOptions,
        stop: &mut dyn FnMut() -> bool,
    ) -> Solution {
        self.solve_avoiding(position, &[], options, stop)
    }

    /// [`Self::solve_until`], where no win may pass through the positions in `avoided`. The verdict
    /// is about such wins, and the lower bound about any.
    ///
    /// Those positions must differ from `position` only by moves that can be taken back, as those
    /// that `mask_repeats` remembers do. A move home then leaves them all behind, so sending a
    /// needless card home still loses no win.
    pub(crate) fn solve_avoiding(
        &mut self,
        position: &Position,
        avoided: &[Key],
        options: &SolveOptions,
        stop: &mut dyn FnMut() -> bool,
    ) -> Solution {
        let mut solution = self.search(position, avoided, options, stop);
        solution.lower_bound = match (solution.status, options.mode) {
            (Status::Unsolvable, _) | (Status::Solved, Mode::Optimal { .. }) => {
                solution.lower_bound
            }
            (Status::Solved, Mode::Fast) => LowerBound::rough(position),
            _ => LowerBound::default().of(position),
        };
        solution
    }

    /// [`Self::solve_avoiding`], with no lower bound but the one that an optimal search leaves.
    pub(super) fn search(
        &mut self,
        position: &Position,
        avoided: &[Key],
        options: &SolveOptions,
        stop: &mut dyn FnMut() -> bool,
    ) -> Solution {
        let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut stopped = false;
        let mut stop = || {
            stopped =
                stopped || stop() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            stopped
        };
        let autoplay = options.autoplay.or_safe();
        let mut root = *position;
        root.collect(autoplay);
        let mut portfolio = Portfolio {
            root,
            avoided,
            autoplay,
            nodes_left: options.max_nodes,
            max_memory: options.max_memory,
            stop: &mut stop,
        };

        let (status, mut decisions) = portfolio
            .decide(&mut self.best_first)
            .break_value()
            .unwrap_or((Status::Unknown, Vec::new()));
        let mut lower_bound = 0;
        match (status, options.mode) {
            (Status::Solved, Mode::Short { beam_width }) => {
                portfolio.shorten(&mut decisions, beam_width)
            }
            (Status::Solved, Mode::Optimal { beam_width }) => {
                portfolio.shorten(&mut decisions, beam_width);
                lower_bound =
                    position.bits().cards_left() + portfolio.close_in(&mut decisions, beam_width);
            }
            _ => {}
        }
        if self.best_first.trail().nodes > 1 << 15 {
            self.best_first = AnySearch::default();
        }
        let mut solution = Solution {
            status,
            actions: Box::default(),
            moves: 0,
            nodes: options.max_nodes - portfolio.nodes_left,
            lower_bound,
        };
        if status == Status::Solved {
            let (every_move, end) =
                spell_out(position, &decisions, autoplay).expect("a search makes legal moves");
            debug_assert!(end.is_won());
            solution.moves = every_move.len() as u32;
            solution.actions =
                if options.autoplay == Autoplay::Off { every_move } else { decisions }.into();
        }
        solution
    }
}

/// The actions that do not go to a foundation.
fn detours(actions: &[Action]) -> u32 {
    actions.iter().filter(|action| **action != Action::home(action.card)).count() as u32
}

/// Breaks with a win or a proof, and goes on after anything else.
type Verdict = ControlFlow<(Status, Vec<Action>)>;

fn verdict(status: Status, win: impl FnOnce() -> Vec<Action>) -> Verdict {
    match status {
        Status::Solved => Break((status, win())),
        Status::Unsolvable => Break((status, Vec::new())),
        Status::Stuck | Status::Unknown => Continue(()),
    }
}

impl Portfolio<'_> {
    fn search(
        &mut self,
        search: &mut AnySearch<Tracked<i32>>,
        mut heuristic: &Heuristic,
        budget: u64,
        prunes: bool,
    ) -> Verdict {
        let driver =
            Driver { autoplay: self.autoplay, max_nodes: budget.min(self.nodes_left), prunes };
        let status = driver.run(&mut heuristic, search, &self.root, self.stop);
        self.nodes_left -= search.trail().nodes;
        match verdict(status, || search.trail().path()) {
            Break((_, win)) if !self.allows(&win) => Continue(()),
            verdict => verdict,
        }
    }

    /// Whether `win` keeps out of the avoided positions.
    fn allows(&self, win: &[Action]) -> bool {
        let mut bits = *self.root.bits();
        self.avoided.is_empty()
            || win.iter().all(|&action| {
                bits = self.root.after(bits, action, self.autoplay);
                !self.avoided.contains(&bits.key())
            })
    }

    fn beam(&self, width: usize) -> AnySearch<Tracked<i32>> {
        AnySearch::Beam(Beam::new(width, true).avoiding(self.avoided))
    }

    fn exhaust(&mut self, exhaustive: &mut Exhaustive, budget: u64) -> Verdict {
        let expanded = exhaustive.nodes;
        let (status, actions) = exhaustive.resume(budget.min(self.nodes_left), self.stop);
        self.nodes_left -= exhaustive.nodes - expanded;
        verdict(status, || actions)
    }

    fn decide(&mut self, best_first: &mut AnySearch<Tracked<i32>>) -> Verdict {
        let tuned = &SolverWeights::get().fast;
        // Best-first search and the beam get a sixteenth of the memory each.
        let largest_budget =
            (self.max_memory / 16 / BestFirst::<Tracked<i32>>::BYTES_PER_NODE) as u64;
        let widest = (self.max_memory / 16 / Beam::<Tracked<i32>>::BYTES_PER_WIDTH)
            .min(Mode::BEAM_WIDTH.max as usize)
            .max(1) as u64;
        let has_switches = self.root.rules().has_switches();
        let openings = if has_switches { &OPENING_BUDGETS[..1] } else { &OPENING_BUDGETS };
        for (heuristic, &budget) in tuned.iter().zip(openings) {
            self.search(best_first, heuristic, budget.min(largest_budget), true)?;
        }

        let new = if has_switches { Exhaustive::by_errands } else { Exhaustive::new };
        let mut exhaustive =
            new(self.root, self.autoplay, self.max_memory / 2).avoiding(self.avoided);
        if has_switches {
            self.exhaust(&mut exhaustive, OPENING_ERRANDS)?;
        }
        let mut refutation = Refutation::new(self.root, self.max_memory / 8 * 3);
        let mut random = Random::new(0, Purpose::Restarts);
        let (mut width, mut restart) = (FIRST_WIDTH, FIRST_RESTART);
        for (round, heuristic) in (0u64..).zip(tuned.iter().cycle()) {
            // Once neither proof can go on, eight rounds with the widest beam are the last hope.
            let is_spent = exhaustive.is_full && refutation.has_given_up() && width >> 8 > widest;
            if self.nodes_left == 0 || is_spent || (self.stop)() {
                break;
            }
            let nodes_before = self.nodes_left;
            let mut perturbed = || heuristic.scaled(|| 0.5 + random.below(1000) as f64 / 1000.0);
            let mut beam = self.beam(width.min(widest) as usize);
            self.search(&mut beam, &perturbed(), BEAM_DEPTH * width.min(widest), false)?;
            drop(beam);
            self.search(best_first, &perturbed(), restart.min(largest_budget), false)?;

            // The longer a deal resists, the likelier it is lost, and the more the refutation
            // gets. Once that has won, the deal is nearly always hard to win instead, and there
            // the exhaustive search does best; an exact family also costs ten positions' time.
            let spent = nodes_before - self.nodes_left + 1;
            let (refutation_share, exact_share) = if refutation.is_hopeful() {
                let share = spent * round.saturating_sub(1).min(8);
                (share, share / 8)
            } else {
                (spent / 8 + 1, 4 * spent)
            };
            let expanded = refutation.nodes;
            let is_lost = refutation.resume(refutation_share.min(self.nodes_left), self.stop);
            self.nodes_left -= refutation.nodes - expanded;
            if is_lost {
                return Break((Status::Unsolvable, Vec::new()));
            }
            self.exhaust(&mut exhaustive, exact_share)?;
            (width, restart) = (width.saturating_mul(2), restart.saturating_add(restart / 2));
        }
        Continue(())
    }

    /// Replaces `win` by one with fewer moves, if a beam finds one within the budget.
    fn shorten(&mut self, win: &mut Vec<Action>, beam_width: usize) {
        let width = beam_width.min(self.max_memory / Beam::<Tracked<i32>>::BYTES_PER_WIDTH).max(1);
        let budget = u64::from(detours(win)) * (width as u64 + 4);
        let mut beam = self.beam(width);
        match self.search(&mut beam, &SolverWeights::get().short, budget, false) {
            Break((Status::Solved, found)) if detours(&found) < detours(win) => *win = found,
            _ => {}
        }
    }

    /// Shortens `win`, which a beam of `width` has had its turn at, and raises a lower bound on
    /// its detours, until they meet or the budget runs out. Returns that bound.
    ///
    /// Each round takes three or four times as long as the last. A wider beam between them often
    /// finds the win that spares the final round, and improves the answer if that never comes.
    fn close_in(&mut self, win: &mut Vec<Action>, mut width: usize) -> u32 {
        let mut shortest = Shortest::new(self.root, self.autoplay, self.max_memory);
        let widest = (self.max_memory / 4 / Beam::<Tracked<i32>>::BYTES_PER_WIDTH)
            .min(Mode::BEAM_WIDTH.max as usize);
        while shortest.limit < detours(win) {
            let before = shortest.nodes;
            let (status, found) = shortest.round(self.nodes_left, self.stop);
            let spent = shortest.nodes - before;
            self.nodes_left -= spent;
            match status {
                Status::Solved if self.allows(&found) => *win = found,
                Status::Unsolvable => {}
                _ => break,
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
