//! `freecell.Rules`.

use pyo3::prelude::*;
use pyo3::types::PyType;

use super::arguments::{optional_integer, wrong_type};
use super::deals::Argument;
use crate::Rules;

/// The size of the game: 0 to 10 cells, 4 to 10 columns, and 1 to 13 ranks.
///
/// A smaller deck keeps the lowest ranks.
#[pyclass(name = "Rules", module = "freecell", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct PyRules(pub Rules);

/// The `rules=` argument, which defaults to the standard game.
pub fn argument(value: Argument) -> PyResult<Rules> {
    value.map_or(Ok(Rules::STANDARD), |value| {
        let rules =
            value.cast::<PyRules>().map_err(|_| wrong_type("rules", "a freecell.Rules", value))?;
        Ok(rules.get().0)
    })
}

#[pymethods]
impl PyRules {
    #[new]
    #[pyo3(signature = (cells=None, columns=None, ranks=None), text_signature = "(cells=4, columns=8, ranks=13)")]
    fn new(cells: Argument, columns: Argument, ranks: Argument) -> PyResult<Self> {
        let size = |limits, value, default| {
            PyResult::Ok(optional_integer(limits, value)?.map_or(default, |n| n as u8))
        };
        Ok(Self(Rules::new(
            size(Rules::CELLS, cells, Rules::STANDARD.cells())?,
            size(Rules::COLUMNS, columns, Rules::STANDARD.columns())?,
            size(Rules::RANKS, ranks, Rules::STANDARD.ranks())?,
        )?))
    }

    /// The number of cells.
    #[getter]
    fn cells(&self) -> u8 {
        self.0.cells()
    }

    /// The number of columns.
    #[getter]
    fn columns(&self) -> u8 {
        self.0.columns()
    }

    /// The number of ranks in each suit.
    #[getter]
    fn ranks(&self) -> u8 {
        self.0.ranks()
    }

    fn __repr__(&self) -> String {
        format!("Rules(cells={}, columns={}, ranks={})", self.cells(), self.columns(), self.ranks())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (u8, u8, u8)) {
        (py.get_type::<Self>(), (self.cells(), self.columns(), self.ranks()))
    }
}
