//! What the solver is asked, and what it answers: a verdict, a win as short as wished, and a bound.

use std::time::{Duration, Instant};

use super::macro_search::MacroSearch;
use super::portfolio::{Portfolio, detours};
use crate::game::position::Key;
use crate::game::spell_out;
use crate::heuristic::LowerBound;
use crate::{Action, Autoplay, Limits, Position, Status};

/// With few cells, a beam up to this width often finds no win. Then one twice as wide has a try.
const NARROW_BEAM: usize = 100;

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
    macro_search: MacroSearch,
}

impl Solver {
    /// Solves `position`.
    pub fn solve(&mut self, position: &Position, options: &SolveOptions) -> Solution {
        self.solve_avoiding(position, &[], options, &mut || false)
    }

    /// [`Self::solve`], where no win may pass through the positions in `avoided`. The verdict is
    /// about such wins, and the lower bound about any. It gives up once `stop` returns true, which
    /// is called every few milliseconds.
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

        let (status, mut win) = portfolio
            .decide(&mut self.macro_search)
            .break_value()
            .unwrap_or((Status::Unknown, Vec::new()));
        let (cards_left, mut moves, mut lower_bound) = (position.bits().cards_left(), 0, 0);
        if status == Status::Solved {
            if let Mode::Short { beam_width } | Mode::Optimal { beam_width } = options.mode
                && !portfolio.shorten(&mut win, beam_width)
                && beam_width <= NARROW_BEAM
            {
                portfolio.shorten(&mut win, 2 * beam_width);
            }
            if let Mode::Optimal { beam_width } = options.mode {
                lower_bound = cards_left + portfolio.close_in(&mut win, beam_width);
            }
            moves = cards_left + detours(&win);
            if options.autoplay == Autoplay::Off {
                win = spell_out(position, &win, autoplay).expect("the win has been replayed").0;
            }
        }
        let nodes = options.max_nodes - portfolio.nodes_left;
        Solution { status, actions: win.into(), moves, nodes, lower_bound }
    }
}
