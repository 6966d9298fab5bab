//! A checked list of deals with its rules, which can be sliced and sent to other processes.

use numpy::PyArrayDyn;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::{Deserialize, Serialize};

use super::arrays;
use super::deals::{self, Argument};
use super::pickling::{self, Reduced};
use super::rules::{self, PyRules};
use crate::stored::Format;
use crate::{Deals, Integers, Origin, Position, Rules};

const FORMAT: Format = Format { name: "list of deals", tag: *b"FCdl", version: 1 };

#[pyclass(name = "Deals", module = "freecell._core", frozen)]
#[derive(Serialize, Deserialize)]
pub struct PyDeals {
    pub rules: Rules,
    deals: Deals,
    /// The index that the first board had before slicing.
    first_board: u64,
}

impl PyDeals {
    pub fn len(&self) -> usize {
        self.deals.len() as usize
    }

    pub fn get(&self, index: usize) -> (Position, Origin) {
        match self.deals.get(self.rules, index as u64) {
            (position, Origin::BoardIndex(index)) => {
                (position, Origin::BoardIndex(self.first_board + index))
            }
            start => start,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Position, Origin)> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// An empty vector with room for an item for each deal.
    pub fn room<T>(&self) -> PyResult<Vec<T>> {
        let (mut items, len) = (Vec::new(), self.len());
        let name = format!("{}s", self.kind().trim_end_matches("_index"));
        items.try_reserve_exact(len).map_err(|_| {
            PyMemoryError::new_err(format!("there is not enough memory for {len} {name} at once"))
        })?;
        Ok(items)
    }
}

#[pymethods]
impl PyDeals {
    #[new]
    #[pyo3(signature = (*, seeds=None, deals=None, boards=None, rules=None))]
    pub fn new(
        seeds: Argument,
        deals: Argument,
        boards: Argument,
        rules: Argument,
    ) -> PyResult<Self> {
        let rules = rules::argument(rules)?;
        let deals = deals::many(rules, seeds, deals, boards)?
            .ok_or_else(|| PyValueError::new_err("give one of seeds, deals and boards"))?;
        if isize::try_from(deals.len()).is_err() {
            return Err(PyValueError::new_err(format!(
                "there may be at most {} seeds, not {}",
                isize::MAX,
                deals.len()
            )));
        }
        Ok(Self { rules, deals, first_board: 0 })
    }

    fn __len__(&self) -> usize {
        self.len()
    }

    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.rules)
    }

    /// What names one deal: `"seed"`, `"deal"` or `"board_index"`.
    #[getter]
    fn kind(&self) -> &'static str {
        deals::kind(&self.deals)
    }

    fn slice(&self, start: usize, stop: usize) -> Self {
        let stop = stop.min(self.len());
        let start = start.min(stop);
        Self {
            rules: self.rules,
            deals: self.deals.slice(start..stop),
            first_board: self.first_board + start as u64,
        }
    }

    /// The seed, number or index of each deal.
    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<u64>>> {
        arrays::filled(py, &[self.len()], |ids| {
            for (index, id) in (0..).zip(ids) {
                *id = match &self.deals {
                    Deals::Seeds(values) | Deals::Numbers(values) => values.get(index),
                    Deals::Boards(_) => self.first_board + index,
                };
            }
        })
    }

    /// Text that is equal exactly for the same deals in the same order, however they were given.
    fn fingerprint(&self, py: Python) -> PyResult<String> {
        let bytes = match &self.deals {
            Deals::Seeds(values) | Deals::Numbers(values) => match values.as_range() {
                Some(Integers::Range { start, step, len }) => {
                    return Ok(format!("{len} from {start} by {}", step.cast_signed()));
                }
                _ => (0..self.len() as u64)
                    .flat_map(|index| values.get(index).to_le_bytes())
                    .collect(),
            },
            Deals::Boards(boards) => {
                boards.iter().map(Position::to_string).collect::<String>().into_bytes()
            }
        };
        let digest = py.import("hashlib")?.call_method1("sha256", (PyBytes::new(py, &bytes),))?;
        Ok(format!("{} with SHA-256 {}", self.len(), digest.call_method0("hexdigest")?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        pickling::reduce::<Self>(py, FORMAT, self)
    }

    #[staticmethod]
    fn _restore(stored: &[u8]) -> PyResult<Self> {
        Ok(FORMAT.read(stored)?)
    }
}
