//! The engine's errors as Python exceptions.

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

use crate::env::{BatchError, InvalidSettings, PlayoutError, StepError};
use crate::heuristic::InvalidWeights;
use crate::notation::{self, BoardError};
use crate::observe::TooTall;
use crate::solver;
use crate::stored::Unreadable;
use crate::{OutOfRange, Refusal};

pyo3::import_exception!(freecell, IllegalMove);
pyo3::import_exception!(freecell, InvalidBoard);
pyo3::import_exception!(freecell, ParseError);
pyo3::import_exception!(freecell, WrongType);
pyo3::import_exception!(freecell, ResetNeeded);
pyo3::import_exception!(freecell, BudgetExhausted);

macro_rules! raise_as {
    ($exception:ty: $($error:ty),+) => {$(
        impl From<$error> for PyErr {
            fn from(error: $error) -> Self {
                <$exception>::new_err(error.to_string())
            }
        }
    )+};
}

raise_as!(PyValueError: notation::NoPddlProblem, OutOfRange, Unreadable, InvalidWeights, crate::UnknownCpu);
raise_as!(PyValueError: crate::train::EmptyOption);
raise_as!(BudgetExhausted: solver::BudgetExhausted);
raise_as!(IllegalMove: Refusal);
raise_as!(InvalidBoard: crate::InvalidBoard, TooTall);

impl From<notation::ParseError> for PyErr {
    fn from(error: notation::ParseError) -> Self {
        ParseError::new_err((error.message, error.line, error.column))
    }
}

impl From<BoardError> for PyErr {
    fn from(error: BoardError) -> Self {
        match error {
            BoardError::Parse(error) => error.into(),
            invalid => InvalidBoard::new_err(invalid.to_string()),
        }
    }
}

impl From<InvalidSettings> for PyErr {
    fn from(error: InvalidSettings) -> Self {
        match error {
            InvalidSettings::TooTall(error) => error.into(),
            other => PyValueError::new_err(other.to_string()),
        }
    }
}

fn step_error(error: &StepError, message: String) -> PyErr {
    match error {
        StepError::NotStarted | StepError::Ended => ResetNeeded::new_err(message),
        StepError::OutOfRange(_) => PyValueError::new_err(message),
        StepError::Illegal { .. } => IllegalMove::new_err(message),
    }
}

impl From<StepError> for PyErr {
    fn from(error: StepError) -> Self {
        step_error(&error, error.to_string())
    }
}

impl From<PlayoutError> for PyErr {
    fn from(error: PlayoutError) -> Self {
        step_error(&error.1, error.to_string())
    }
}

impl From<BatchError> for PyErr {
    fn from(error: BatchError) -> Self {
        let message = error.to_string();
        match error {
            BatchError::Row { source, .. } => step_error(&source, message),
            BatchError::Settings(error) => error.into(),
            BatchError::Memory(_) => PyMemoryError::new_err(message),
            BatchError::Size(_) | BatchError::Shape(_) => PyValueError::new_err(message),
        }
    }
}

/// Says which item of a list `error` is about, and keeps its class.
pub fn at_item(py: Python, error: PyErr, item: &str) -> PyErr {
    let value = error.value(py);
    let prefixed = || -> PyResult<PyErr> {
        let mut arguments: Vec<Bound<PyAny>> = value.getattr("args")?.extract()?;
        if let Some(message) = arguments.first_mut() {
            *message = format!("{item}: {message}").into_pyobject(py)?.into_any();
        }
        Ok(PyErr::from_value(value.get_type().call1(pyo3::types::PyTuple::new(py, arguments)?)?))
    };
    if error.is_instance_of::<PyValueError>(py) { prefixed().unwrap_or(error) } else { error }
}
