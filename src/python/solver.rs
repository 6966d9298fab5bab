//! The native half of `solve`, `solve_many` and `hint`.

use std::collections::HashMap;
use std::time::Duration;

use numpy::{PyArray1, PyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arguments::{self, Argument, MAX_NODES, choice, integer, number};
use super::arrays;
use super::classes::PyGame;
use super::deal_list::PyDeals;
use super::episode::PyEpisode;
use super::interrupt::{interruptible, watcher};
use crate::game::position::Key;
use crate::solver::macro_search::{MacroSearch, Weights};
use crate::solver::portfolio::detours;
use crate::solver::{Mode, Solution, SolveOptions, Solver};
use crate::support::parallel::map_in_order;
use crate::{Action, Autoplay, Limits, Status};

const MAX_MEMORY: Limits = Limits::new("max_memory", 1 << 20, isize::MAX as u64);

#[pyclass(name = "Solver", module = "freecell._core", frozen)]
pub struct PySolver(SolveOptions);

thread_local! {
    /// Reusing the tables makes an easy deal a third faster.
    static TABLES: std::cell::Cell<Option<Solver>> = const { std::cell::Cell::new(None) };
}

fn duration(timeout: &Bound<PyAny>) -> PyResult<Duration> {
    let seconds = number("timeout", timeout)?;
    if seconds >= 0.0 {
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    } else {
        Err(PyValueError::new_err(format!(
            "timeout must be 0 or more seconds, or None, not {seconds}"
        )))
    }
}

/// Takes the episode by value, so that it is not borrowed while the solver runs.
fn ruled_out(episode: Option<PyRef<PyEpisode>>) -> Vec<Key> {
    episode.map(|episode| episode.ruled_out()).unwrap_or_default()
}

/// For `tools/tune.py`: the work that one macro search spends on each deal, and the moves other
/// than to a foundation of its win, or -1.
#[pyfunction]
pub fn macro_searches(
    deals: &PyDeals,
    weights: HashMap<String, i32>,
    is_hasty: bool,
    max_expansions: u64,
) -> Vec<(usize, i64)> {
    let weights = Weights::default().map(|name, _| weights.get(name).copied().unwrap_or_default());
    let (mut search, limits) = (MacroSearch::default(), (max_expansions, usize::MAX));
    let run = |(deal, _)| {
        let (status, win) = search.run(&deal, Autoplay::Safe, &weights, is_hasty, limits);
        (search.work(), if status == Status::Solved { detours(&win).into() } else { -1 })
    };
    deals.iter().map(run).collect()
}

/// Each solution's status, moves, nodes and lower bound, where its actions end, and all the actions.
type Columns<'py> = (
    Bound<'py, PyArrayDyn<u8>>,
    Bound<'py, PyArrayDyn<i64>>,
    Bound<'py, PyArrayDyn<i64>>,
    Bound<'py, PyArrayDyn<i64>>,
    Bound<'py, PyArrayDyn<i64>>,
    Bound<'py, PyArrayDyn<u16>>,
);

/// The status, actions, moves, nodes and lower bound of one solution.
type Row<'py> = (u8, Bound<'py, PyArray1<i64>>, u32, u64, u32);

#[pymethods]
impl PySolver {
    #[new]
    fn new(
        mode: &Bound<PyAny>,
        autoplay: &Bound<PyAny>,
        max_nodes: &Bound<PyAny>,
        timeout: Argument,
        beam_width: &Bound<PyAny>,
        max_memory: &Bound<PyAny>,
    ) -> PyResult<Self> {
        let beam_width = integer(Mode::BEAM_WIDTH, beam_width)? as usize;
        let modes = [
            ("fast", Mode::Fast),
            ("short", Mode::Short { beam_width }),
            ("optimal", Mode::Optimal { beam_width }),
        ];
        Ok(Self(SolveOptions {
            mode: choice("mode", mode, &modes)?,
            autoplay: arguments::autoplay(autoplay)?,
            max_nodes: integer(MAX_NODES, max_nodes)?,
            max_memory: integer(MAX_MEMORY, max_memory)? as usize,
            timeout: timeout.map(duration).transpose()?,
        }))
    }

    /// `episode` is the one that `game` came from, if any.
    fn solve<'py>(
        &self,
        game: &Bound<'py, PyGame>,
        episode: Option<PyRef<PyEpisode>>,
    ) -> PyResult<Row<'py>> {
        let (position, avoided) = (*game.try_borrow()?.position(), ruled_out(episode));
        let solution = interruptible(game.py(), |stop| {
            let mut solver = TABLES.take().unwrap_or_default();
            let found = solver.solve_avoiding(&position, &avoided, &self.0, stop);
            TABLES.set(Some(solver));
            found
        })?;
        let Solution { status, actions, moves, nodes, lower_bound } = solution;
        Ok((status as u8, arrays::indices(game.py(), actions), moves, nodes, lower_bound))
    }

    fn solve_many<'py>(
        &self,
        py: Python<'py>,
        deals: &PyDeals,
        threads: Argument,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Columns<'py>> {
        let threads = arguments::threads(threads)?;
        let mut solutions: Vec<Solution> = deals.room()?;
        py.detach(|| {
            let solve = |solver: &mut Solver, index, stop: &mut dyn FnMut() -> bool| {
                solver.solve_avoiding(&deals.get(index).0, &[], &self.0, stop)
            };
            map_in_order(
                &mut solutions,
                deals.len(),
                threads,
                Solver::default,
                solve,
                watcher(progress),
            )
        })?;
        let (len, each) = (solutions.len(), || solutions.iter());
        let ends = each().scan(0, |end, solution| {
            *end += solution.actions.len() as i64;
            Some(*end)
        });
        let actions = each().flat_map(|solution| &solution.actions).map(|action| action.index());
        Ok((
            arrays::column(py, len, each().map(|solution| solution.status as u8))?,
            arrays::column(py, len, each().map(|solution| solution.moves.into()))?,
            arrays::column(py, len, each().map(|solution| solution.nodes as i64))?,
            arrays::column(py, len, each().map(|solution| solution.lower_bound.into()))?,
            arrays::column(py, len, ends)?,
            arrays::column(py, each().map(|solution| solution.actions.len()).sum(), actions)?,
        ))
    }

    fn hint(
        &self,
        game: &Bound<PyGame>,
        episode: Option<PyRef<PyEpisode>>,
    ) -> PyResult<Option<u16>> {
        let avoided = ruled_out(episode);
        let (position, plan) = {
            let game = game.try_borrow()?;
            (*game.position(), game.plan.clone())
        };
        Ok(interruptible(game.py(), |stop| plan.hint(&position, &avoided, &self.0, stop))??
            .map(Action::index))
    }
}
