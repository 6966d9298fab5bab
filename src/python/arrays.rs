//! Observations, masks and actions as new NumPy arrays.

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::observe::{Canvas, View, write_mask};
use crate::support::memory;
use crate::{Action, ActionSet, Position};

/// Arrays up to this many values are made without the cost of a Python call.
const SMALL: usize = 1 << 12;
const MEBIBYTE: usize = 1 << 20;

/// An empty vector with room for `len` of the `things`, or a `MemoryError`.
pub fn room<T>(len: usize, things: &str) -> PyResult<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| no_room(len, things))?;
    // A large block must leave room for the small ones that follow it, which cannot be refused.
    if len * size_of::<T>() >= MEBIBYTE {
        memory::ensure(2, MEBIBYTE).map_err(|_| no_room(len, things))?;
    }
    Ok(items)
}

/// Collects up to `len` of the `things`, or gives a `MemoryError`.
pub fn collect<T>(len: usize, things: &str, items: impl Iterator<Item = T>) -> PyResult<Vec<T>> {
    let mut all = room(len, things)?;
    all.extend(items);
    Ok(all)
}

/// A `MemoryError`, unless the engine will find room for `len` of the `things`, which are `T`s.
pub fn ensure<T>(len: usize, things: &str) -> PyResult<()> {
    memory::ensure(len, size_of::<T>()).map_err(|_| no_room(len, things))
}

pub fn no_room(len: usize, things: &str) -> PyErr {
    PyMemoryError::new_err(format!("there is not enough memory for {len} {things} at once"))
}

/// `value` as an array of `dtype` that can be read as a slice: contiguous and aligned.
pub fn sliceable<'py>(value: &Bound<'py, PyAny>, dtype: &str) -> PyResult<Bound<'py, PyAny>> {
    value.py().import("numpy")?.call_method1("require", (value, dtype, ["C", "A"]))
}

/// A new array that `fill` writes. Running out of memory for a large one is a `MemoryError`.
pub fn filled<'py, T: Element>(
    py: Python<'py>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T]),
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    static ZEROS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let array = if shape.iter().product::<usize>() <= SMALL {
        PyArrayDyn::<T>::zeros(py, shape, false)
    } else {
        ZEROS.import(py, "numpy", "zeros")?.call1((shape, T::get_dtype(py)))?.cast_into()?
    };
    // SAFETY: the array is new, so nothing else refers to it. Skipping NumPy's borrow tracking
    // saves a tenth of a single environment's step.
    fill(unsafe { array.as_slice_mut() }?);
    Ok(array)
}

/// The observations of `positions`, under the leading dimensions `rows`.
pub fn observe<'py, 'a>(
    py: Python<'py>,
    view: View,
    rows: &[usize],
    positions: impl Iterator<Item = &'a Position> + Clone,
) -> PyResult<Bound<'py, PyAny>> {
    positions.clone().try_for_each(|position| view.check(position))?;
    let shape = [rows, &view.shape()].concat();
    Ok(match view {
        View::Features => {
            filled(py, &shape, |out| Canvas::floats(out).write(positions))?.into_any()
        }
        _ => filled(py, &shape, |out| Canvas::bytes(view, out).write(positions))?.into_any(),
    })
}

/// Masks of `bool` or `i8`, under the leading dimensions `rows`.
pub fn masks<'py, T: Element>(
    py: Python<'py>,
    rows: &[usize],
    sets: impl IntoIterator<Item = ActionSet>,
    entry: impl Fn(u8) -> T,
) -> PyResult<Bound<'py, PyArrayDyn<T>>> {
    filled(py, &[rows, &[Action::COUNT]].concat(), |out| {
        let mut bytes = [0; Action::COUNT];
        for (row, set) in out.as_chunks_mut::<{ Action::COUNT }>().0.iter_mut().zip(sets) {
            write_mask(&set, &mut bytes);
            row.iter_mut().zip(bytes).for_each(|(value, byte)| *value = entry(byte));
        }
    })
}

pub fn bool_masks<'py>(
    py: Python<'py>,
    rows: &[usize],
    sets: impl IntoIterator<Item = ActionSet>,
) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
    masks(py, rows, sets, |byte| byte != 0)
}

pub fn indices(
    py: Python<'_>,
    actions: impl IntoIterator<Item = Action>,
) -> Bound<'_, PyArray1<i64>> {
    let indices: Vec<i64> = actions.into_iter().map(|action| action.index().into()).collect();
    PyArray1::from_slice(py, &indices)
}

/// The first `len` of `values`.
pub fn column<T: Element>(
    py: Python<'_>,
    len: usize,
    values: impl Iterator<Item = T>,
) -> PyResult<Bound<'_, PyArrayDyn<T>>> {
    filled(py, &[len], |out| out.iter_mut().zip(values).for_each(|(out, value)| *out = value))
}
