//! The native half of `winning_actions`, `fewest_cells` and `Report.mistakes`.

use numpy::PyArrayDyn;
use pyo3::prelude::*;

use super::arguments::{self, MAX_NODES, integer};
use super::arrays;
use super::classes::PyPositions;
use super::deal_list::PyDeals;
use super::interrupt::watcher;
use super::recorded::Recorded;
use crate::Action;
use crate::game::replay;
use crate::solver::labels::{FewestCells, Labeller, Labels, Verdict};
use crate::support::parallel::map_in_order;

type Array<'py, T> = Bound<'py, PyArrayDyn<T>>;

/// The budget of each solve, the threads, and a function that hears how many rows are done.
#[derive(FromPyObject)]
pub struct Effort<'py>(Bound<'py, PyAny>, Option<Bound<'py, PyAny>>, Option<Py<PyAny>>);

impl Effort<'_> {
    /// The answer of `label` for each row below `len`.
    fn label_rows<T: Send>(
        self,
        len: usize,
        label: impl Fn(&mut Labeller, usize, &mut dyn FnMut() -> bool) -> T + Send + Sync,
    ) -> PyResult<Vec<T>> {
        let Self(max_nodes, threads, progress) = self;
        let (py, max_nodes) = (max_nodes.py(), integer(MAX_NODES, &max_nodes)?);
        let threads = arguments::threads(threads.as_ref())?;
        let (mut answers, labeller) = (arrays::room(len, "labels")?, || Labeller::new(max_nodes));
        py.detach(|| map_in_order(&mut answers, len, threads, labeller, label, watcher(progress)))?;
        Ok(answers)
    }
}

/// The masks of the actions that win, and of those without a verdict.
#[pyfunction]
pub fn winning_actions<'py>(
    py: Python<'py>,
    positions: &PyPositions,
    effort: Effort,
) -> PyResult<(Array<'py, bool>, Array<'py, bool>)> {
    let (rows, autoplay) = (&positions.positions, positions.autoplay);
    // The masks are six times the size of the labels, and would be refused only after all the work.
    arrays::ensure::<(Labels, [[bool; Action::COUNT]; 2])>(rows.len(), "labels")?;
    let labels = effort.label_rows(rows.len(), |labeller, row, stop| {
        labeller.winning_actions(&rows[row], autoplay, stop)
    })?;
    Ok((
        arrays::bool_masks(py, &[rows.len()], labels.iter().map(|labels| labels.wins))?,
        arrays::bool_masks(py, &[rows.len()], labels.iter().map(|labels| labels.unknown))?,
    ))
}

/// The fewest cells for each deal: -1 if none win, and -2 if the budget ran out.
#[pyfunction]
pub fn fewest_cells<'py>(
    py: Python<'py>,
    deals: &PyDeals,
    autoplay: &Bound<'py, PyAny>,
    effort: Effort,
) -> PyResult<Array<'py, i64>> {
    let autoplay = arguments::autoplay(autoplay)?;
    let counts = effort.label_rows(deals.len(), |labeller, row, stop| {
        match labeller.fewest_cells(&deals.get(row).0, autoplay, stop) {
            FewestCells::Exactly(cells) => cells.into(),
            FewestCells::Impossible => -1,
            FewestCells::Unknown => -2,
        }
    })?;
    arrays::column(py, counts.len(), counts.into_iter())
}

/// Each game's verdict, numbered in the order of [`Verdict`], and the step that threw it away.
#[pyfunction]
pub fn mistakes<'py>(
    recorded: Recorded,
    autoplay: &Bound<'py, PyAny>,
    effort: Effort,
) -> PyResult<(Array<'py, u8>, Array<'py, i64>)> {
    let (py, autoplay) = (autoplay.py(), arguments::autoplay(autoplay)?);
    let (mut games, mut played) = (recorded.room()?, arrays::room(recorded.steps()?, "steps")?);
    recorded.each(|start, actions| {
        games.push((*start, played.len()..played.len() + actions.len()));
        played.extend_from_slice(actions);
        replay(start, actions, autoplay, |_, _, _| {}).map(drop)
    })?;
    let verdicts = effort.label_rows(games.len(), |labeller, row, stop| {
        let (start, actions) = (&games[row].0, &played[games[row].1.clone()]);
        match labeller.mistake(start, actions, autoplay, stop).expect("they were checked above") {
            Verdict::Thrown(step) => (0, step as i64),
            Verdict::LostDeal => (1, -1),
            Verdict::StillWinnable => (2, -1),
            Verdict::Unknown => (3, -1),
        }
    })?;
    Ok((
        arrays::column(py, verdicts.len(), verdicts.iter().map(|verdict| verdict.0))?,
        arrays::column(py, verdicts.len(), verdicts.iter().map(|verdict| verdict.1))?,
    ))
}
