//! Value networks, and training them.

use std::time::{Duration, Instant};

use pyo3::prelude::*;

use super::arguments::{self, Argument, SEED, integer};
use super::deals;
use super::rules;
use crate::heuristic::ValueNetwork;
use crate::train::{TrainOptions, train};
use crate::{Deals, Limits};

/// The weights of a value network, from the bytes of its file.
#[pyclass(name = "ValueNetwork", module = "freecell._core", frozen, eq)]
#[derive(PartialEq)]
pub struct PyValueNetwork(pub ValueNetwork);

#[pymethods]
impl PyValueNetwork {
    #[new]
    fn new(stored: &[u8]) -> PyResult<Self> {
        Ok(Self(ValueNetwork::read(stored)?))
    }

    #[staticmethod]
    fn learned() -> Self {
        Self(ValueNetwork::learned().clone())
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }
}

/// Train a network. `progress` gets the steps done, and `point` each point of the curve.
#[pyfunction]
#[pyo3(signature = (*, steps, rules, seeds, rng_seed, start, threads, progress, point))]
#[expect(clippy::too_many_arguments)]
pub fn train_value(
    py: Python,
    steps: u64,
    rules: Argument,
    seeds: Argument,
    rng_seed: &Bound<PyAny>,
    start: Option<&PyValueNetwork>,
    threads: Argument,
    progress: Py<PyAny>,
    point: Py<PyAny>,
) -> PyResult<PyValueNetwork> {
    let one = |item: &Bound<PyAny>| Ok(rules::given(Some(item))?.unwrap_or_default());
    let options = TrainOptions {
        steps,
        rules: rules.map(|rules| deals::items("rules", rules, one)).transpose()?,
        seeds: match deals::many(None, seeds, None, None)?.1 {
            Some(Deals::Seeds(seeds)) => Some(seeds),
            _ => None,
        },
        rng_seed: integer(Limits { name: "rng_seed", ..SEED }, rng_seed)?,
        start: start.map(|start| start.0.clone()),
        threads: Some(arguments::threads(threads)?),
    };
    let (began, mut last_shown) = (Instant::now(), Instant::now());
    let progress = |steps| {
        // Waiting for the GIL after every round would slow training beside a busy thread.
        if last_shown.elapsed() < Duration::from_millis(50) {
            return Ok(());
        }
        Python::attach(|py| {
            last_shown = Instant::now();
            py.check_signals()?;
            progress.call1(py, (steps,)).map(drop)
        })
    };
    let point = |steps, network: &ValueNetwork, win_rate| {
        let (seconds, network) = (began.elapsed().as_secs_f64(), PyValueNetwork(network.clone()));
        Python::attach(|py| point.call1(py, (steps, seconds, win_rate, network)).map(drop))
    };
    py.detach(|| train(&options, progress, point)).map(PyValueNetwork)
}
