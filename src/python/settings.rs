//! The options of both environments, checked once.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::{PyMemoryError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::{self, Argument, choice, flag, number, wide_integer, wrong_type};
use super::deals;
use super::{arrays, rules};
use crate::Limits;
use crate::env::{IllegalRuns, OnIllegal, Reward, Settings};

#[pyclass(name = "Settings", module = "freecell._core", frozen)]
pub struct PySettings(pub Settings);

impl PySettings {
    /// A copy for one more environment, or a `MemoryError` if the pool is too large for that.
    pub fn copy(&self) -> PyResult<Settings> {
        if let Some(pool) = &self.0.pool {
            deals::ensure_copy(pool, pool.len() as usize)?;
        }
        Ok(self.0.clone())
    }
}

/// The arguments of `set_pool`: `seeds`, `deals`, `boards` and `weights`.
pub type Pool<'py> = [Option<Bound<'py, PyAny>>; 4];

pub fn set_pool(settings: &mut Settings, pool: Pool) -> PyResult<()> {
    let [seeds, deals, boards, weights] = pool.each_ref().map(Option::as_ref);
    let (_, pool) = deals::many(Some(settings.rules), seeds, deals, boards)?;
    let weights = weights.map(weights_of).transpose()?;
    Ok(settings.set_pool(pool, weights)?)
}

fn weights_of(value: &Bound<PyAny>) -> PyResult<Vec<f64>> {
    let py = value.py();
    let array = match arrays::sliceable(value, "float64") {
        Err(error) if error.is_instance_of::<PyMemoryError>(py) => return Err(error),
        array => array.ok().and_then(|array| array.extract::<PyReadonlyArray1<f64>>().ok()),
    };
    let array =
        array.ok_or_else(|| wrong_type("weights", "a flat list or array of numbers", value))?;
    let weights = array.as_slice()?;
    arrays::collect(weights.len(), "weights", weights.iter().copied())
}

/// The warning for a long run of [`IllegalRuns`].
pub fn warn_of_illegal_run(py: Python) -> PyResult<()> {
    let message = format!(
        "{} actions in a row were illegal, and changed nothing. Choose among those in \
         info[\"action_mask\"]; with MaskablePPO, pass action_masks to predict, and use \
         sb3_contrib's evaluate_policy. on_illegal=\"raise\" says why an action is illegal.",
        IllegalRuns::LONG
    );
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &std::ffi::CString::new(message)?, 2)
}

fn step_limit(value: Argument) -> PyResult<Option<u64>> {
    const STEPS: Limits = Limits::new("max_episode_steps", 1, i64::MAX as u64);
    match value.map(|value| wide_integer(STEPS, value)).transpose()? {
        None | Some(-1) => Ok(None),
        Some(steps) => STEPS
            .check(steps)
            .map(Some)
            .map_err(|error| PyValueError::new_err(format!("{error} (-1 is no limit)"))),
    }
}

#[pymethods]
impl PySettings {
    /// Takes its options from an environment's arguments. One that may be `None` may be left out.
    #[new]
    #[pyo3(signature = (**options))]
    fn new<'py>(py: Python<'py>, options: Option<Bound<'py, PyDict>>) -> PyResult<Self> {
        let options = options.unwrap_or_else(|| PyDict::new(py)).into_any();
        let get = |name| options.get_item(name);
        let optional = ["rules", "seeds", "deals", "boards", "max_episode_steps"];
        let optional = optional.map(|name| get(name).ok().filter(|value| !value.is_none()));
        let [rules, seeds, deals, boards, max_episode_steps] =
            optional.each_ref().map(Option::as_ref);
        let (rules, pool) = deals::many(rules::given(rules)?, seeds, deals, boards)?;
        let rewards = [("progress", Reward::Progress), ("win", Reward::Win)];
        let reactions = [
            ("noop", OnIllegal::Noop),
            ("raise", OnIllegal::Raise),
            ("terminate", OnIllegal::Terminate),
        ];
        let settings = Settings {
            rules,
            view: arguments::view(&get("observation")?)?,
            autoplay: arguments::autoplay(&get("autoplay")?)?,
            reward: choice("reward", &get("reward")?, &rewards)?,
            step_penalty: number("step_penalty", &get("step_penalty")?)?,
            loss_penalty: number("loss_penalty", &get("loss_penalty")?)?,
            on_illegal: choice("on_illegal", &get("on_illegal")?, &reactions)?,
            mask_repeats: flag("mask_repeats", &get("mask_repeats")?)?,
            max_steps: step_limit(max_episode_steps)?,
            pool,
            weights: None,
        };
        settings.check()?;
        Ok(Self(settings))
    }

    /// The shape of one observation.
    #[getter]
    fn observation_shape(&self) -> (usize, usize) {
        self.0.view.shape().into()
    }
}
