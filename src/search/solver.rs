//! The solver: quick best-first searches, then an exhaustive one between restarts.

use std::time::{Duration, Instant};

use super::beam::Beam;
use super::best_first::BestFirst;
use super::builtin::Portfolio;
use super::exhaustive::Exhaustive;
use super::frontier::{Search, run};
use super::heuristic::Heuristic;
use crate::deal::random::{Purpose, Random};
use crate::{Action, Autoplay, Limits, Position, Status};

/// The expansions that each tuned heuristic gets in turn. A search that is slow to win has
/// usually taken a wrong turn early, so starting again beats going on.
const OPENING_BUDGETS: [u64; 3] = [200, 300, 600];
/// The expansions of the first restart with perturbed weights; each later one gets an eighth more.
const RESTART_BUDGET: u64 = 500;
/// After the first few restarts, the exhaustive search gets this many expansions for each of theirs.
const EXHAUSTIVE_SHARE: u64 = 6;
const EARLY_RESTARTS: u64 = 6;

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
            max_nodes: 50_000_000,
            max_memory: 1 << 30,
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
}

/// Solves positions one after another, reusing its tables. Answers never depend on earlier ones.
#[derive(Default)]
pub struct Solver {
    best_first: BestFirst<i32>,
}

/// One call of [`Solver::solve_until`].
struct Attempt<'a> {
    root: Position,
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
        let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let mut stopped = false;
        let mut stop = || {
            stopped =
                stopped || stop() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
            stopped
        };
        // Safe autoplay never loses a win or lengthens one, so a search without autoplay uses it.
        let autoplay =
            if options.autoplay == Autoplay::Off { Autoplay::Safe } else { options.autoplay };
        let mut root = *position;
        root.collect(autoplay);
        let mut attempt = Attempt {
            root,
            autoplay,
            nodes_left: options.max_nodes,
            max_memory: options.max_memory,
            stop: &mut stop,
        };

        let (status, mut decisions) = attempt.decide(&mut self.best_first);
        if let (Status::Solved, Mode::Short { beam_width }) = (status, options.mode) {
            decisions = attempt.shorten(decisions, beam_width);
        }
        if self.best_first.trail().nodes > 1 << 15 {
            self.best_first = BestFirst::default();
        }
        let mut solution = Solution {
            status,
            actions: Box::default(),
            moves: 0,
            nodes: options.max_nodes - attempt.nodes_left,
        };
        if status == Status::Solved {
            let every_move = spell_out(position, &decisions, autoplay);
            solution.moves = every_move.len() as u32;
            solution.actions =
                if options.autoplay == Autoplay::Off { every_move } else { decisions }.into();
        }
        solution
    }
}

impl Attempt<'_> {
    fn search(
        &mut self,
        search: &mut impl Search<i32>,
        heuristic: &Heuristic,
        budget: u64,
    ) -> (Status, Vec<Action>) {
        let status = run(
            search,
            heuristic,
            &self.root,
            self.autoplay,
            budget.min(self.nodes_left),
            self.stop,
        );
        self.nodes_left -= search.trail().nodes;
        (status, if status == Status::Solved { search.trail().path() } else { Vec::new() })
    }

    fn decide(&mut self, best_first: &mut BestFirst<i32>) -> (Status, Vec<Action>) {
        let tuned = &Portfolio::get().fast;
        // An eighth of the memory is for best-first search, and the rest for the exhaustive one.
        let largest_budget = (self.max_memory / 8 / BestFirst::<i32>::BYTES_PER_NODE) as u64;
        for (heuristic, budget) in tuned.iter().zip(OPENING_BUDGETS) {
            let answer = self.search(best_first, heuristic, budget.min(largest_budget));
            if answer.0 != Status::Unknown {
                return answer;
            }
        }

        let mut exhaustive = Exhaustive::new(self.root, self.autoplay, self.max_memory / 8 * 7);
        let mut random = Random::new(0, Purpose::Restarts);
        let mut budget = RESTART_BUDGET;
        for (round, heuristic) in (0..).zip(tuned.iter().cycle()) {
            if self.nodes_left == 0 || exhaustive.is_full || (self.stop)() {
                break;
            }
            let perturbed = heuristic.scaled(|| 0.4 + random.below(1200) as f64 / 1000.0);
            let mut answer = self.search(best_first, &perturbed, budget.min(largest_budget));
            if answer.0 == Status::Unknown {
                let share = if round < EARLY_RESTARTS { 1 } else { EXHAUSTIVE_SHARE };
                let before = exhaustive.nodes;
                answer = exhaustive.resume((share * budget).min(self.nodes_left), self.stop);
                self.nodes_left -= exhaustive.nodes - before;
            }
            if answer.0 != Status::Unknown {
                return answer;
            }
            budget += budget / 8;
        }
        (Status::Unknown, Vec::new())
    }

    /// A win with fewer moves than `known`, if a beam finds one within the budget.
    fn shorten(&mut self, known: Vec<Action>, beam_width: usize) -> Vec<Action> {
        let cost = |actions: &[Action]| {
            actions.iter().filter(|action| **action != Action::home(action.card)).count()
        };
        let width = beam_width.min(self.max_memory / Beam::<i32>::BYTES_PER_WIDTH).max(1);
        let budget = (cost(&known) * (width + 4)) as u64;
        match self.search(&mut Beam::new(width, true), &Portfolio::get().short, budget) {
            (Status::Solved, found) if cost(&found) < cost(&known) => found,
            _ => known,
        }
    }
}

/// `decisions` with every move that `autoplay` makes around them.
fn spell_out(position: &Position, decisions: &[Action], autoplay: Autoplay) -> Vec<Action> {
    let (mut bits, ancestor) = (*position.bits(), position.supports());
    let mut decisions = decisions.iter().copied();
    let mut moves = Vec::with_capacity(decisions.len() + 52);
    while let Some(action) =
        bits.due(autoplay).first().map(Action::home).or_else(|| decisions.next())
    {
        bits = bits.after(action, Autoplay::Off, ancestor);
        moves.push(action);
    }
    debug_assert!(bits.is_won());
    moves
}
