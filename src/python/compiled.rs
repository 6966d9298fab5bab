//! A heuristic that is a C function, from Numba or any other compiler.

use std::cell::RefCell;
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use numpy::PyArrayDyn;
use pyo3::exceptions::PyValueError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::arrays;
use super::classes::PyPositions;
use super::errors::WrongType;
use crate::observe::View;
use crate::observe::grid::{self, Grid};

type Function = unsafe extern "C" fn(*mut u8, *mut c_void) -> f64;
/// The first thing that went wrong in the function, on any thread.
type Failure = Arc<OnceLock<PyErr>>;

thread_local! {
    /// Where an exception belongs that is reported on this thread.
    static CALLING: RefCell<Option<Failure>> = const { RefCell::new(None) };
}

/// How ctypes, Cython and cffi spell `double f(uint8_t *, void *)`.
fn is_the_signature(name: &str) -> bool {
    let name = name.replace("const", "").replace(' ', "");
    ["ubyte", "uint8", "uint8_t", "unsignedchar"]
        .iter()
        .any(|byte| name == format!("double({byte}*,void*)"))
}

/// The function in a capsule of `scipy.LowLevelCallable`, for one use. The caller keeps its code
/// and its data alive meanwhile.
#[pyclass(name = "CompiledFunction", module = "freecell._core", frozen)]
pub struct PyCompiled {
    function: Function,
    /// An address, which unlike a pointer may be shared among threads.
    user_data: usize,
    /// Whether it may use Python, and may return with an exception set, as Cython's functions do.
    pub needs_gil: bool,
    failure: Failure,
}

/// Takes this thread off [`CALLING`] when it is dropped.
struct Calling;

impl Drop for Calling {
    fn drop(&mut self) {
        CALLING.set(None);
    }
}

/// Gives this thread a Python state, without the GIL, until it is dropped.
///
/// Otherwise each `with gil` block of Cython gets a state of its own, and its exception is freed
/// with that before anything can report it.
struct ThreadState(ffi::PyGILState_STATE, *mut ffi::PyThreadState);

impl ThreadState {
    fn new() -> Self {
        // SAFETY: Python runs, as it waits for this job. The first call takes the GIL that the
        // second gives up.
        unsafe { Self(ffi::PyGILState_Ensure(), ffi::PyEval_SaveThread()) }
    }
}

impl Drop for ThreadState {
    fn drop(&mut self) {
        // SAFETY: this undoes the two calls of `new`. The pointer keeps it on the same thread.
        unsafe {
            ffi::PyEval_RestoreThread(self.1);
            ffi::PyGILState_Release(self.0);
        }
    }
}

impl PyCompiled {
    /// The function, for the present thread. After a failure it gives 0 without being called.
    /// The thread must hold the GIL just if the function needs it.
    pub fn on_this_thread(&self) -> impl FnMut(&mut Grid) -> f32 {
        CALLING.set(Some(self.failure.clone()));
        let guards = (Calling, (!self.needs_gil).then(ThreadState::new));
        move |grid| {
            let _ = &guards;
            if self.failure.get().is_some() {
                return 0.0;
            }
            // SAFETY: the capsule's name gives the function this signature, and `grid` is the
            // whole observation that it is documented to get.
            let score =
                unsafe { (self.function)(grid.as_mut_ptr(), self.user_data as *mut c_void) };
            if self.needs_gil
                && let Some(error) = Python::attach(PyErr::take)
            {
                drop(self.failure.set(error));
                return 0.0;
            }
            if score.is_nan() {
                self.failure.get_or_init(|| PyValueError::new_err("the heuristic returned NaN"));
                return 0.0;
            }
            score as f32
        }
    }

    /// Raises what has gone wrong in the function, if anything has.
    pub fn check(&self) -> PyResult<()> {
        self.failure.get().map_or(Ok(()), |error| Err(Python::attach(|py| error.clone_ref(py))))
    }
}

#[pymethods]
impl PyCompiled {
    #[new]
    fn new(capsule: &Bound<PyCapsule>, needs_gil: bool) -> PyResult<Self> {
        // SAFETY: the name lives as long as the capsule, which nothing renames during this call.
        let name = capsule.name()?.map(|name| unsafe { name.as_cstr() });
        let signature = name.unwrap_or_default().to_string_lossy();
        if !is_the_signature(&signature) {
            return Err(WrongType::new_err(format!(
                "a compiled heuristic must be `double (uint8_t *, void *)`, not `{signature}`; for \
                 Numba that is `float64(CPointer(uint8), voidptr)`"
            )));
        }
        let address = capsule.pointer_checked(name)?.as_ptr();
        // SAFETY: a capsule that is named by a signature holds a function with that signature.
        let function = unsafe { std::mem::transmute::<*mut c_void, Function>(address) };
        let user_data = capsule.context()? as usize;
        Ok(Self { function, user_data, needs_gil, failure: Failure::default() })
    }

    /// Stops the run with `error`, if this thread is calling a compiled function. Says if it is.
    #[staticmethod]
    fn fail(error: Bound<PyAny>) -> bool {
        let Some(failure) = CALLING.with_borrow(Clone::clone) else { return false };
        drop(failure.set(PyErr::from_value(error)));
        true
    }

    fn __call__<'py>(
        &self,
        positions: &Bound<'py, PyPositions>,
    ) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
        let (py, positions) = (positions.py(), &positions.get().positions);
        positions.iter().try_for_each(|position| View::Grid.check(position))?;
        let scores = arrays::filled(py, &[positions.len()], |scores| {
            let mut score_all = || {
                let mut function = self.on_this_thread();
                for (score, position) in scores.iter_mut().zip(positions) {
                    *score = function(&mut grid::of(position));
                }
            };
            if self.needs_gil { score_all() } else { py.detach(score_all) }
        })?;
        self.check().map(|()| scores)
    }
}
