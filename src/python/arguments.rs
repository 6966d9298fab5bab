//! Scalar arguments, with errors that name the argument.

use pyo3::exceptions::{PyOSError, PyOverflowError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyString};
use rand::TryRng;

use super::errors::WrongType;
use crate::observe::View;
use crate::support::parallel::usable_threads;
use crate::{Autoplay, Limits};

/// An argument that may be left out.
pub type Argument<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

pub const SEED: Limits = Limits::new("seed", 0, u64::MAX);
pub const THREADS: Limits = Limits::new("threads", 1, 1024);
pub const MAX_NODES: Limits = Limits::new("max_nodes", 1, i64::MAX as u64);
pub const AUTOPLAYS: [(&str, Autoplay); 3] =
    [("safe", Autoplay::Safe), ("off", Autoplay::Off), ("all", Autoplay::All)];

pub fn wrong_type(name: &str, expected: &str, value: &Bound<PyAny>) -> PyErr {
    let found = value.get_type().name().map_or_else(|_| "this".into(), |name| name.to_string());
    WrongType::new_err(format!("{name} must be {expected}, not {found}"))
}

/// Any integer type, NumPy's too, but not `bool`.
pub fn wide_integer(limits: Limits, value: &Bound<PyAny>) -> PyResult<i128> {
    let not_integer = || wrong_type(limits.name, "an integer", value);
    if value.is_instance_of::<PyBool>() {
        return Err(not_integer());
    }
    match value.extract::<i64>() {
        Ok(small) => Ok(small.into()),
        Err(error) if error.is_instance_of::<PyOverflowError>(value.py()) => {
            let large = value.call_method0("__index__")?.extract();
            large.map_err(|_| limits.refuse("a number of 39 digits or more").into())
        }
        Err(_) => Err(not_integer()),
    }
}

pub fn integer(limits: Limits, value: &Bound<PyAny>) -> PyResult<u64> {
    Ok(limits.check(wide_integer(limits, value)?)?)
}

pub fn optional_integer(limits: Limits, value: Option<&Bound<PyAny>>) -> PyResult<Option<u64>> {
    value.map(|value| integer(limits, value)).transpose()
}

pub fn number(name: &str, value: &Bound<PyAny>) -> PyResult<f64> {
    value.extract().map_err(|_| wrong_type(name, "a number", value))
}

pub fn flag(name: &str, value: &Bound<PyAny>) -> PyResult<bool> {
    value.extract().map_err(|_| wrong_type(name, "True or False", value))
}

pub fn threads(value: Option<&Bound<PyAny>>) -> PyResult<usize> {
    Ok(usable_threads(optional_integer(THREADS, value)?.map(|threads| threads as usize)))
}

/// One of some named options.
pub fn choice<T: Copy>(name: &str, value: &Bound<PyAny>, options: &[(&str, T)]) -> PyResult<T> {
    let text = value.cast::<PyString>().ok().and_then(|text| text.to_str().ok());
    match options.iter().find(|option| Some(option.0) == text) {
        Some(option) => Ok(option.1),
        None => {
            let names: Vec<_> = options.iter().map(|option| format!("'{}'", option.0)).collect();
            let message =
                format!("{name} must be one of {}, not {}", names.join(", "), value.repr()?);
            Err(PyValueError::new_err(message))
        }
    }
}

/// The name of one of some named options.
pub fn name_of<T: PartialEq>(value: T, options: &[(&'static str, T)]) -> &'static str {
    options.iter().find(|option| option.1 == value).expect("every option has a name").0
}

pub fn autoplay(value: &Bound<PyAny>) -> PyResult<Autoplay> {
    choice("autoplay", value, &AUTOPLAYS)
}

pub fn view(value: &Bound<PyAny>) -> PyResult<View> {
    choice("observation", value, View::NAMED)
}

/// The bytes of a `bytes`, or of a `str` in UTF-8.
pub fn text(name: &str, value: &Bound<PyAny>) -> PyResult<Vec<u8>> {
    if let Ok(text) = value.cast::<PyString>() {
        Ok(text.to_string_lossy().into_owned().into_bytes())
    } else if let Ok(bytes) = value.cast::<PyBytes>() {
        Ok(bytes.as_bytes().to_vec())
    } else if let Ok(bytes) = value.cast::<PyByteArray>() {
        Ok(bytes.to_vec())
    } else {
        Err(wrong_type(name, "str or bytes", value))
    }
}

/// Fresh bits from the operating system: a generator kept in memory would repeat after a fork.
pub fn entropy() -> PyResult<u64> {
    rand::rngs::SysRng.try_next_u64().map_err(|error| PyOSError::new_err(error.to_string()))
}
