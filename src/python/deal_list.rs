//! A checked list of deals with its rules, which can be sliced and sent to other processes.

use numpy::PyArrayDyn;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use super::arguments::{self, Argument};
use super::arrays;
use super::classes::PyGame;
use super::deals;
use super::pickling::{self, Reduced};
use super::rules::{self, PyRules};
use crate::game::DealsWithRules;
use crate::stored;
use crate::{Deals, Game, Integers};

#[pyclass(name = "Deals", module = "freecell._core", frozen)]
pub struct PyDeals(DealsWithRules);

impl std::ops::Deref for PyDeals {
    type Target = DealsWithRules;

    fn deref(&self) -> &DealsWithRules {
        &self.0
    }
}

impl PyDeals {
    /// An empty vector with room for an item for each deal.
    pub fn room<T>(&self) -> PyResult<Vec<T>> {
        arrays::room(self.len(), &format!("{}s", self.kind().trim_end_matches("_index")))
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
        let (rules, deals) = deals::many(rules::given(rules)?, seeds, deals, boards)?;
        let deals =
            deals.ok_or_else(|| PyValueError::new_err("give one of seeds, deals and boards"))?;
        if isize::try_from(deals.len()).is_err() {
            return Err(PyValueError::new_err(format!(
                "there may be at most {} seeds, not {}",
                isize::MAX,
                deals.len()
            )));
        }
        Ok(Self(DealsWithRules { rules, deals, first_board: 0 }))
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

    fn slice(&self, start: usize, stop: usize) -> PyResult<Self> {
        deals::ensure_copy(&self.deals, stop.min(self.len()).saturating_sub(start))?;
        Ok(Self(self.0.slice(start..stop)))
    }

    /// The deal at `index`, as a game with `autoplay`.
    fn game(&self, index: usize, autoplay: &Bound<PyAny>) -> PyResult<PyGame> {
        if index >= self.len() {
            return Err(PyIndexError::new_err(format!("there is no deal at index {index}")));
        }
        let (start, origin) = self.get(index);
        Ok(Game::new(start, origin, arguments::autoplay(autoplay)?).into())
    }

    /// The seed, number or index of each deal.
    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<u64>>> {
        arrays::column(py, self.len(), (0..self.len()).map(|index| self.id(index)))
    }

    /// Text that is equal exactly for the same deals in the same order, however they were given.
    fn fingerprint(&self, py: Python) -> PyResult<String> {
        const PIECE: usize = 1 << 10;
        if let Deals::Seeds(values) | Deals::Numbers(values) = &self.deals
            && let Some(Integers::Range { start, step, len }) = values.as_range()
        {
            return Ok(format!("{len} from {start} by {}", step.cast_signed()));
        }
        let digest = py.import("hashlib")?.call_method0("sha256")?;
        for start in (0..self.len()).step_by(PIECE) {
            let piece = start..self.len().min(start + PIECE);
            let bytes: Vec<u8> = match &self.deals {
                Deals::Boards(boards) => {
                    boards[piece].iter().map(ToString::to_string).collect::<String>().into()
                }
                _ => piece.flat_map(|index| self.id(index).to_le_bytes()).collect(),
            };
            digest.call_method1("update", (PyBytes::new(py, &bytes),))?;
            py.check_signals()?;
        }
        Ok(format!("{} with SHA-256 {}", self.len(), digest.call_method0("hexdigest")?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        pickling::reduce::<Self>(py, &stored::write_deals(self))
    }

    #[staticmethod]
    fn _restore(stored: &[u8]) -> PyResult<Self> {
        Ok(Self(pickling::restore(stored::read_deals, stored)?))
    }
}
