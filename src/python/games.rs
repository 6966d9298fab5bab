//! The games of an evaluation: which they are, and their results.

use numpy::PyArrayDyn;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyRange, PyType};

use super::arrays;
use super::deal_list::PyDeals;
use crate::env::GameToPlay;
use crate::{Action, Record};

/// Each deal `repeats` times in a row: `count` of those games, after the first `skip`.
#[pyclass(module = "freecell._core", frozen, get_all)]
pub struct Games {
    pub deals: Py<PyDeals>,
    repeats: usize,
    skip: usize,
    pub count: usize,
}

type Column<'py, T> = Bound<'py, PyArrayDyn<T>>;

impl Games {
    /// The index of a game's deal, and which try at it that game is.
    fn locate(&self, row: usize) -> (usize, usize) {
        ((self.skip + row) / self.repeats, (self.skip + row) % self.repeats)
    }

    pub fn get(&self, row: usize) -> GameToPlay {
        let (deal, repeat) = self.locate(row);
        GameToPlay { start: self.deals.get().get(deal), repeat: repeat as u64 }
    }

    pub fn iter(&self) -> impl Iterator<Item = GameToPlay> {
        (0..self.count).map(|row| self.get(row))
    }
}

#[pymethods]
impl Games {
    #[new]
    #[pyo3(signature = (deals, repeats=1, skip=0, count=None))]
    fn new(
        deals: Py<PyDeals>,
        repeats: usize,
        skip: usize,
        count: Option<usize>,
    ) -> PyResult<Self> {
        let all = deals.get().len().checked_mul(repeats).filter(|_| repeats > 0);
        let left =
            all.filter(|&all| isize::try_from(all).is_ok()).and_then(|all| all.checked_sub(skip));
        match left.filter(|&left| count.is_none_or(|count| count <= left)) {
            Some(left) => Ok(Self { deals, repeats, skip, count: count.unwrap_or(left) }),
            None => Err(PyValueError::new_err("the deals and repeats cannot give so many games")),
        }
    }

    /// Those games, with no more deals than they need.
    fn __getitem__(&self, rows: &Bound<PyRange>) -> PyResult<Self> {
        let end = |name| rows.getattr(name)?.extract().map(|row: usize| row.min(self.count));
        let (start, stop) = (end("start")?, end("stop")?);
        let (first, skip) = self.locate(start);
        let deals = self.deals.get().slice(first, (self.skip + stop).div_ceil(self.repeats))?;
        Self::new(Py::new(rows.py(), deals)?, self.repeats, skip, Some(stop.saturating_sub(start)))
    }

    /// For each game, the seed, number or index of its deal, and which try it is.
    fn ids_and_repeats<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Column<'py, u64>, Column<'py, i64>)> {
        let each = (0..self.count).map(|row| self.locate(row));
        Ok((
            arrays::column(
                py,
                self.count,
                each.clone().map(|(deal, _)| self.deals.get().id(deal)),
            )?,
            arrays::column(py, self.count, each.map(|(_, repeat)| repeat as i64))?,
        ))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> (Bound<'py, PyType>, (Py<PyDeals>, usize, usize, usize)) {
        (py.get_type::<Self>(), (self.deals.clone_ref(py), self.repeats, self.skip, self.count))
    }
}

/// An array for each field of the records, and perhaps one with the `"actions"` of all the games.
pub fn results<'py>(
    py: Python<'py>,
    outcomes: &[(Record, Vec<Action>)],
    with_actions: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let (len, records) = (outcomes.len(), outcomes.iter().map(|(record, _)| record));
    let counts = |field: fn(&Record) -> u64| {
        arrays::column(py, len, records.clone().map(|record| field(record) as i64))
    };
    let columns = PyDict::new(py);
    let statuses = records.clone().map(|record| record.status as u8);
    columns.set_item("status", arrays::column(py, len, statuses)?)?;
    columns.set_item("moves", counts(|record| record.moves)?)?;
    columns.set_item("steps", counts(|record| record.steps)?)?;
    columns.set_item("nodes", counts(|record| record.nodes)?)?;
    columns.set_item("cards_home", counts(|record| record.cards_home.into())?)?;
    if with_actions {
        let actions = outcomes.iter().flat_map(|(_, path)| path);
        let actions = actions.map(|action| action.index().cast_signed());
        columns.set_item("actions", arrays::column(py, actions.clone().count(), actions)?)?;
    }
    Ok(columns)
}
