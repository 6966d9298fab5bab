//! The native half of `FreeCellEnv`.

use std::sync::Arc;

use numpy::{PyArray1, PyArrayDyn};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::{AUTOPLAYS, Argument, SEED, name_of, optional_integer, wide_integer};
use super::arrays;
use super::classes::PyGame;
use super::deals;
use super::pickling::{self, Reduced};
use super::settings::{self, PySettings};
use crate::env::{Episode, IllegalRuns, Settings, StepError};
use crate::game::position::Key;
use crate::solver::Plan;
use crate::stored;
use crate::{Action, Origin};

#[pyclass(name = "Episode", module = "freecell._core")]
pub struct PyEpisode {
    settings: Settings,
    /// Boxed because Python aligns its objects to 16 bytes only.
    episode: Box<Episode>,
    /// What `hint` has found in this episode.
    plan: Arc<Plan>,
    illegal_runs: IllegalRuns,
}

/// `episode`, once it has been reset.
pub fn started(episode: &Episode) -> PyResult<&Episode> {
    if episode.has_started() { Ok(episode) } else { Err(StepError::NotStarted.into()) }
}

impl PyEpisode {
    fn of((settings, episode): (Settings, Episode)) -> Self {
        let (plan, illegal_runs) = Default::default();
        Self { settings, episode: Box::new(episode), plan, illegal_runs }
    }

    /// The earlier positions that the episode could return to, but for `mask_repeats`.
    pub(crate) fn ruled_out(&self) -> Vec<Key> {
        let now = self.episode.position().bits().key();
        let kept = self.episode.history.iter().flat_map(|history| history.to_keys().1);
        kept.filter(|&key| key != now).collect()
    }

    fn show<'py>(
        &self,
        py: Python<'py>,
        illegal: bool,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyDict>)> {
        let position = self.episode.position();
        let info = PyDict::new(py);
        info.set_item(
            intern!(py, "action_mask"),
            arrays::masks(py, &[], [self.episode.mask()], u8::cast_signed)?,
        )?;
        info.set_item(intern!(py, "is_success"), position.is_won())?;
        info.set_item(intern!(py, "illegal"), illegal)?;
        Ok((arrays::observe(py, self.settings.view, &[], std::iter::once(position))?, info))
    }
}

type Step<'py> = (Bound<'py, PyAny>, f64, bool, bool, Bound<'py, PyDict>);

#[pymethods]
impl PyEpisode {
    #[new]
    fn new(settings: &PySettings) -> PyResult<Self> {
        Ok(Self::of((settings.copy()?, Episode::new(&settings.0, 0))))
    }

    /// Whether there has been a reset.
    #[getter]
    fn started(&self) -> bool {
        self.episode.has_started()
    }

    #[getter]
    fn autoplay(&self) -> &'static str {
        name_of(self.settings.autoplay, &AUTOPLAYS)
    }

    /// Restart the stream of deals.
    fn seed(&mut self, seed: u64) {
        self.episode.seed(seed);
    }

    fn set_pool(&mut self, pool: settings::Pool) -> PyResult<()> {
        settings::set_pool(&mut self.settings, pool)
    }

    /// Start an episode. `stream` seeds the environment; the others name an exact deal.
    #[pyo3(signature = (stream, *, seed=None, deal=None, board=None))]
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        stream: Argument,
        seed: Argument,
        deal: Argument,
        board: Argument,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyDict>)> {
        let stream = optional_integer(SEED, stream)?;
        let start = deals::one(self.settings.rules, seed, deal, board)?;
        if let Some((position, _)) = &start {
            self.settings.check_start(position)?;
        }
        self.episode.reset(&self.settings, stream, start.as_ref());
        self.plan = Arc::default();
        let (observation, info) = self.show(py, false)?;
        match self.episode.origin() {
            Origin::Seed(seed) => {
                info.set_item("seed", PyArray1::from_slice(py, &[seed]).get_item(0)?)?
            }
            Origin::Number(number) => info.set_item("deal", u64::from(number))?,
            Origin::BoardIndex(index) => info.set_item("board_index", index)?,
            Origin::Board => {}
        }
        Ok((observation, info))
    }

    fn step<'py>(&mut self, py: Python<'py>, action: &Bound<PyAny>) -> PyResult<Step<'py>> {
        let index = wide_integer(Action::INDICES, action).or_else(|error| {
            // A network that takes batches gives one action as a batch of one.
            match action.getattr(intern!(py, "shape")).and_then(|shape| shape.extract()) {
                Ok((1usize,)) => wide_integer(Action::INDICES, &action.call_method0("item")?),
                _ => Err(error),
            }
        })?;
        let index = i64::try_from(index).map_err(|_| Action::INDICES.refuse(index))?;
        let outcome = self.episode.step(&self.settings, index)?;
        if self.illegal_runs.note(&self.settings, &[outcome.illegal.into()]) {
            settings::warn_of_illegal_run(py)?;
        }
        let (observation, info) = self.show(py, outcome.illegal)?;
        Ok((observation, outcome.reward, outcome.terminated, outcome.truncated, info))
    }

    fn legal_actions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(arrays::indices(py, started(&self.episode)?.legal_actions().iter()))
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        arrays::bool_masks(py, &[], [started(&self.episode)?.mask()])
    }

    fn game(&self) -> PyResult<PyGame> {
        Ok(PyGame { game: started(&self.episode)?.game(&self.settings), plan: self.plan.clone() })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        pickling::reduce::<Self>(py, &stored::write_env(&self.settings, &self.episode))
    }

    #[staticmethod]
    fn _restore(stored: &[u8]) -> PyResult<Self> {
        Ok(Self::of(pickling::restore(stored::read_env, stored)?))
    }
}
