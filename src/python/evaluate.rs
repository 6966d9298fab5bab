//! Searching many deals under a heuristic.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use super::arguments::{self, Argument, choice, number};
use super::arrays;
use super::classes::PyPositions;
use super::compiled::PyCompiled;
use super::games::{self, GamesToPlay, Job};
use super::interrupt::watcher;
use super::positions;
use super::train::PyValueNetwork;
use crate::heuristic::scorer::Scorer;
use crate::heuristic::{Feature, FromScratch, Heuristic, LowerBound, OnGrid, ValueNetwork};
use crate::observe::View;
use crate::search::{Algorithm, Batched, SearchOptions, Searcher};
use crate::support::parallel::map_in_order;
use crate::{Action, Position, Record};

/// The built-in heuristics that have no weights.
const FUNCTIONS: [&str; 2] = ["learned", "admissible"];

/// The network in `value`, or that of a built-in's name. `"admissible"` has none.
fn network<'a>(value: &'a Bound<PyAny>) -> PyResult<Option<&'a ValueNetwork>> {
    match value.cast::<PyValueNetwork>() {
        Ok(network) => Ok(Some(&network.get().0)),
        Err(_) => Ok(value.eq("learned")?.then(ValueNetwork::learned)),
    }
}

/// One thread's scorer for what [`network`] gave.
fn scorer_of(network: Option<&ValueNetwork>) -> Box<dyn FnMut(&Position) -> f32 + '_> {
    network.map(ValueNetwork::boxed_scorer).unwrap_or_else(|| {
        let mut bound = LowerBound::default();
        Box::new(move |position| bound.of(position) as f32)
    })
}

fn heuristic(weights: &Bound<PyDict>, step_cost: f64) -> PyResult<Heuristic> {
    let weighted = |(name, weight): (Bound<PyAny>, Bound<PyAny>)| -> PyResult<(Feature, f64)> {
        let feature = positions::feature(&name)?;
        Ok((feature, number(&format!("the weight of {:?}", feature.name()), &weight)?))
    };
    Ok(Heuristic::new(
        weights.copy()?.iter().map(weighted).collect::<PyResult<Vec<_>>>()?,
        step_cost,
    )?)
}

#[pyfunction]
pub fn check_weights(weights: &Bound<PyDict>) -> PyResult<()> {
    heuristic(weights, 0.0).map(drop)
}

/// The weights of a built-in heuristic, with its `"step_cost"`. A function has only that.
#[pyfunction]
pub fn builtin_weights<'py>(name: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
    let names: Vec<_> =
        Heuristic::BUILTIN.into_iter().chain(FUNCTIONS).map(|it| (it, it)).collect();
    let known = choice("a built-in heuristic", name, &names)?;
    let weights = PyDict::new(name.py());
    let (weighted, step_cost) = Heuristic::builtin_weights(known).unwrap_or_default();
    weights.set_item(
        "step_cost",
        if known == "learned" { ValueNetwork::STEP_COST } else { step_cost },
    )?;
    for (feature, weight) in weighted {
        weights.set_item(feature.name(), weight)?;
    }
    Ok(weights)
}

/// The score of each position under a network or a built-in function.
#[pyfunction]
#[pyo3(signature = (function, positions, threads=None))]
pub fn builtin_scores<'py>(
    function: &Bound<'py, PyAny>,
    positions: &PyPositions,
    threads: Argument,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    const WORTH_A_THREAD: usize = 256;
    let (py, network, positions) = (function.py(), network(function)?, &positions.positions);
    let threads = arguments::threads(threads)?.min(positions.len().div_ceil(WORTH_A_THREAD));
    let mut scores = arrays::room(positions.len(), "scores")?;
    py.detach(|| {
        map_in_order(
            &mut scores,
            positions.len(),
            threads,
            || scorer_of(network),
            |score, row, _| score(&positions[row]),
            watcher(None),
        )
    })?;
    Ok(PyArray1::from_vec(py, scores))
}

/// Search each deal under a dict of weights, a network, a built-in function's name, a compiled
/// function, or a callable from `Positions` to float32 scores. `as_solver` is for `tools/tune.py`.
#[pyfunction]
#[pyo3(signature = (scorer, games, job, step_cost, as_solver=false))]
pub fn search_deals<'py>(
    scorer: &Bound<'py, PyAny>,
    games: GamesToPlay,
    job: &Bound<'py, PyAny>,
    step_cost: f64,
    as_solver: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let Job { autoplay, max_nodes, beam_width, max_steps, threads, record, .. } = Job::read(job)?;
    let beam = if as_solver { Algorithm::SolverBeam } else { Algorithm::Beam };
    let methods = [
        ("best-first", Algorithm::BestFirst),
        ("diverse", Algorithm::Diverse),
        ("greedy", Algorithm::Greedy),
        ("beam", beam(beam_width)),
        ("a-star", Algorithm::AStar),
    ];
    let (py, method) = (job.py(), choice("search", &job.getattr("search")?, &methods)?);
    let max_nodes = if method == Algorithm::Greedy { max_steps } else { max_nodes };
    // Weights are rounded on a scale that includes the step cost, so an unused one must not count.
    let step_cost =
        if matches!(method, Algorithm::BestFirst | Algorithm::Diverse) { step_cost } else { 0.0 };
    let run =
        Run { games, options: SearchOptions { method, autoplay, max_nodes }, threads, record };
    let found = if let Ok(weights) = scorer.cast::<PyDict>() {
        let heuristic = heuristic(weights, step_cost)?;
        run.in_threads(py, || &heuristic, || Ok(()))?
    } else if scorer.is_instance_of::<PyString>() || scorer.is_instance_of::<PyValueNetwork>() {
        let network = network(scorer)?;
        let new_scorer = || FromScratch::new(scorer_of(network), step_cost as f32);
        run.in_threads(py, new_scorer, || Ok(()))?
    } else if let Ok(compiled) = scorer.cast::<PyCompiled>().map(Bound::get)
        && !compiled.needs_gil
    {
        run.games.deals.get().iter().try_for_each(|(position, _)| View::Grid.check(&position))?;
        let new_scorer = || OnGrid::new(compiled.on_this_thread(), step_cost as f32);
        run.in_threads(py, new_scorer, || compiled.check())?
    } else {
        run.in_batches(scorer, step_cost as f32)?
    };
    games::results(py, &found, record)
}

/// A record for each game, and its path if `record` is set.
type Found = Vec<(Record, Vec<Action>)>;

struct Run {
    games: GamesToPlay,
    options: SearchOptions,
    threads: usize,
    record: bool,
}

impl Run {
    /// Each thread gets a `new_scorer()`. An error from `check`, asked now and then, ends the run.
    fn in_threads<S: Scorer>(
        &self,
        py: Python,
        new_scorer: impl Fn() -> S + Sync,
        check: impl Fn() -> PyResult<()> + Sync,
    ) -> PyResult<Found> {
        let (mut found, mut watch) = (arrays::room(self.games.count, "games")?, watcher(None));
        py.detach(|| {
            map_in_order(
                &mut found,
                self.games.count,
                self.threads,
                || Searcher::new(new_scorer(), self.options),
                |searcher, row, stop| {
                    let record = searcher.search(&self.games.get(row).start.0, stop);
                    (record, if self.record { searcher.path() } else { Vec::new() })
                },
                |done| watch(done).and_then(|()| check()),
            )
        })?;
        check().map(|()| found)
    }

    fn in_batches(&self, scorer: &Bound<PyAny>, step_cost: f32) -> PyResult<Found> {
        let (py, autoplay) = (scorer.py(), self.options.autoplay);
        let deals = self.games.iter().map(|game| game.start.0);
        let mut searches = Batched::new(deals, self.options, step_cost, self.record);
        let (mut positions, mut features) = (Vec::new(), Vec::new());
        loop {
            py.detach(|| searches.gather(&mut positions, &mut features));
            let count = positions.len();
            if count == 0 {
                return Ok(searches.into_outcomes());
            }
            let batch = Bound::new(py, PyPositions { positions, features, autoplay })?;
            let scores: PyReadonlyArray1<f32> = scorer.call1((&batch,))?.extract()?;
            if scores.as_slice()?.len() != count {
                return Err(PyValueError::new_err(format!(
                    "the heuristic must give {count} scores"
                )));
            }
            searches.supply(scores.as_slice()?);
            py.check_signals()?;
            // This only saves growing them: a search that finds no room ends as unknown.
            positions = arrays::room(count + count / 4, "positions").unwrap_or_default();
            features = arrays::room(count + count / 4, "positions").unwrap_or_default();
        }
    }
}
