//! The native half of `FreeCellVectorEnv`.

use numpy::{PyArray1, PyArrayDyn, PyReadonlyArray1, PyReadwriteArray1, PyReadwriteArrayDyn};
use pyo3::prelude::*;

use super::arguments::{self, Argument, SEED, THREADS, integer};
use super::arrays;
use super::classes::{PyGame, PyPositions};
use super::deals;
use super::episode::started;
use super::errors::at_item;
use super::pickling::{self, Reduced};
use super::rules;
use super::settings::{self, PySettings};
use crate::env::history::History;
use crate::env::{Batch, BatchError, Episode, IllegalRuns, Outputs, Reset, Task};
use crate::observe::{Canvas, View};
use crate::stored;
use crate::support::memory;
use crate::support::parallel::usable_threads;
use crate::{Limits, Origin};

#[pyclass(name = "Batch", module = "freecell._core")]
pub struct PyBatch {
    batch: Batch,
    /// The threads asked for; `None` is all the cores of whichever machine unpickles this.
    threads: Option<usize>,
    illegal_runs: IllegalRuns,
}

/// Observations, masks as bytes, rewards, five rows of flags as bytes, and origins.
#[derive(FromPyObject)]
struct Arrays<'py>(
    Bound<'py, PyAny>,
    PyReadwriteArrayDyn<'py, u8>,
    PyReadwriteArray1<'py, f64>,
    PyReadwriteArrayDyn<'py, u8>,
    PyReadwriteArray1<'py, u64>,
);

impl PyBatch {
    fn with_threads(mut batch: Batch, threads: Option<usize>) -> Self {
        batch.set_threads(usable_threads(threads));
        Self { batch, threads, illegal_runs: IllegalRuns::default() }
    }

    fn size(&self) -> usize {
        self.batch.episodes().len()
    }

    fn row(&self, index: &Bound<PyAny>) -> PyResult<&Episode> {
        let row = integer(Limits::new("index", 0, self.size() as u64 - 1), index)?;
        started(&self.batch.episodes()[row as usize])
    }

    /// Runs `task` into the arrays, with the GIL released.
    fn run(
        &mut self,
        Arrays(observations, mut masks, mut rewards, mut flags, mut origins): Arrays,
        task: Task,
    ) -> PyResult<()> {
        let (py, size, view) = (observations.py(), self.size(), self.batch.settings.view);
        let (mut floats, mut bytes): (PyReadwriteArrayDyn<f32>, PyReadwriteArrayDyn<u8>);
        let observations = if view == View::Features {
            floats = observations.extract()?;
            Canvas::floats(floats.as_slice_mut()?)
        } else {
            bytes = observations.extract()?;
            Canvas::bytes(view, bytes.as_slice_mut()?)
        };
        let mut rows = flags.as_slice_mut()?.chunks_mut(size);
        let [terminated, truncated, won, illegal, started] =
            std::array::from_fn(|_| rows.next().unwrap_or_default());
        let outputs = Outputs {
            observations,
            masks: masks.as_slice_mut()?.as_chunks_mut().0,
            rewards: rewards.as_slice_mut()?,
            origins: origins.as_slice_mut()?,
            terminated,
            truncated,
            won,
            illegal: &mut *illegal,
            started,
        };
        let batch = &mut self.batch;
        py.detach(|| batch.run(task, outputs))?;
        if matches!(task, Task::Step(_)) && self.illegal_runs.note(&batch.settings, illegal) {
            settings::warn_of_illegal_run(py)?;
        }
        Ok(())
    }
}

/// Entry `row` of a list, unless the list or the entry is `None`.
fn entry<'py>(values: Argument<'_, 'py>, row: usize) -> PyResult<Option<Bound<'py, PyAny>>> {
    Ok(values.map(|values| values.get_item(row)).transpose()?.filter(|value| !value.is_none()))
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(
        settings: &PySettings,
        num_envs: &Bound<PyAny>,
        autoreset: bool,
        threads: Argument,
    ) -> PyResult<Self> {
        let size = integer(Batch::SIZE, num_envs)? as usize;
        let threads =
            arguments::optional_integer(THREADS, threads)?.map(|threads| threads as usize);
        let batch = Batch::new(settings.copy()?, size, autoreset, 0)?;
        Ok(Self::with_threads(batch, threads))
    }

    fn __len__(&self) -> usize {
        self.size()
    }

    /// Whether there has been a reset.
    #[getter]
    fn started(&self) -> bool {
        self.batch.episodes()[0].has_started()
    }

    /// Switch `mask_repeats` off, before the first reset.
    fn allow_repeats(&mut self) {
        self.batch.settings.mask_repeats = false;
    }

    /// Reset the chosen rows. `streams` seeds them; the others name exact deals. Each has an entry a row.
    #[pyo3(signature = (arrays, chosen, streams, *, seed=None, deal=None, board=None))]
    fn reset(
        &mut self,
        arrays: Arrays,
        chosen: PyReadonlyArray1<u8>,
        streams: Argument,
        seed: Argument,
        deal: Argument,
        board: Argument,
    ) -> PyResult<()> {
        let settings = &self.batch.settings;
        let rules = settings.rules;
        let positions = board.and_then(|board| board.cast::<PyPositions>().ok());
        let request = |row: usize| {
            let start = match positions.and_then(|positions| positions.get().positions.get(row)) {
                Some(position) => {
                    rules::check(position, rules, "those given")?;
                    Some((*position, Origin::Board))
                }
                None => {
                    let (seed, deal) = (entry(seed, row)?, entry(deal, row)?);
                    deals::one(rules, seed.as_ref(), deal.as_ref(), entry(board, row)?.as_ref())?
                }
            };
            if let Some((position, _)) = &start {
                settings.check_start(position)?;
            }
            let seed = arguments::optional_integer(SEED, entry(streams, row)?.as_ref())?;
            Ok(Reset { seed, start: start.map(Box::new) })
        };
        let (mut requests, no_room) = (Vec::new(), |_| BatchError::Memory(self.size()));
        requests.try_reserve_exact(self.size()).map_err(no_room)?;
        let has_starts = seed.or(deal).or(board).is_some();
        for (row, &is_chosen) in chosen.as_slice()?.iter().enumerate() {
            if has_starts {
                memory::ensure_margin(row).map_err(no_room)?;
            }
            let request = (is_chosen != 0).then(|| request(row)).transpose();
            requests
                .push(request.map_err(|error| at_item(chosen.py(), error, &format!("row {row}")))?);
        }
        if settings.mask_repeats && !self.started() {
            memory::ensure(self.size(), size_of::<History>()).map_err(no_room)?;
        }
        self.run(arrays, Task::Reset(&requests))
    }

    fn seed(&mut self, seeds: PyReadonlyArray1<u64>) -> PyResult<()> {
        self.batch.seed(seeds.as_slice()?);
        Ok(())
    }

    fn set_pool(&mut self, pool: settings::Pool) -> PyResult<()> {
        settings::set_pool(&mut self.batch.settings, pool)
    }

    /// The key of `info` that names a deal which a row drew itself.
    #[getter]
    fn origin_key(&self) -> &'static str {
        self.batch.settings.pool.as_ref().map_or("seed", deals::kind)
    }

    fn positions(&self) -> PyResult<PyPositions> {
        started(&self.batch.episodes()[0])?;
        let positions = self.batch.episodes().iter().map(|episode| *episode.position());
        let positions = arrays::collect(self.size(), "positions", positions)?;
        Ok(PyPositions::of(positions, self.batch.settings.autoplay))
    }

    fn step(&mut self, arrays: Arrays, actions: PyReadonlyArray1<i64>) -> PyResult<()> {
        self.run(arrays, Task::Step(actions.as_slice()?))
    }

    fn restart_ended(&mut self, arrays: Arrays) -> PyResult<()> {
        self.run(arrays, Task::RestartEnded)
    }

    fn sample_actions<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<i64>>> {
        started(&self.batch.episodes()[0])?;
        let (size, batch) = (self.size(), &mut self.batch);
        arrays::filled(py, &[size], |actions| {
            py.detach(|| batch.sample_actions(actions))
                .expect("the array has a row for each environment");
        })
    }

    fn action_masks<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        started(&self.batch.episodes()[0])?;
        arrays::bool_masks(py, &[self.size()], self.batch.episodes().iter().map(Episode::mask))
    }

    fn legal_actions<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(arrays::indices(index.py(), self.row(index)?.legal_actions().iter()))
    }

    fn game(&self, index: &Bound<PyAny>) -> PyResult<PyGame> {
        Ok(self.row(index)?.game(&self.batch.settings).into())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        pickling::reduce::<Self>(py, &stored::write_vector_env(&self.batch, self.threads))
    }

    #[staticmethod]
    fn _restore(stored: &[u8]) -> PyResult<Self> {
        let (batch, threads) = pickling::restore(stored::read_vector_env, stored)?;
        Ok(Self::with_threads(batch, threads))
    }
}
