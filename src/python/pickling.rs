//! Pickles as a call of `Class._restore` on versioned bytes.

use pyo3::PyTypeInfo;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::stored::Format;

pub type Reduced<'py> = (Bound<'py, PyAny>, (Bound<'py, PyBytes>,));

/// What `__reduce__` returns for a class whose static `_restore` reads `format`.
pub fn reduce<'py, Class: PyTypeInfo>(
    py: Python<'py>,
    format: Format,
    value: &impl serde::Serialize,
) -> PyResult<Reduced<'py>> {
    Ok((py.get_type::<Class>().getattr("_restore")?, (PyBytes::new(py, &format.write(value)),)))
}
