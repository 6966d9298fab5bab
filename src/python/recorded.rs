//! Recorded games, checked or stepped through again.

use numpy::{PyArrayDyn, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::classes::PyPositions;
use super::deal_list::PyDeals;
use super::errors::IllegalMove;
use super::settings::PySettings;
use super::{arguments, arrays};
use crate::{Action, Autoplay, IllegalAction, Position, env};

/// For each game its row in a report, its deal and its length; then the actions of all games.
#[derive(FromPyObject)]
pub struct Recorded<'py>(
    PyReadonlyArray1<'py, i64>,
    Bound<'py, PyDeals>,
    PyReadonlyArray1<'py, i64>,
    PyReadonlyArray1<'py, i16>,
);

impl Recorded<'_> {
    /// An empty vector with room for an item for each game.
    pub fn room<T>(&self) -> PyResult<Vec<T>> {
        self.1.get().room()
    }

    /// The number of actions in all the games.
    pub fn steps(&self) -> PyResult<usize> {
        self.3.len()
    }

    /// Gives `play` each game's start and actions. An illegal action is raised with its place.
    pub fn each(
        &self,
        mut play: impl FnMut(&Position, &[Action]) -> Result<(), IllegalAction>,
    ) -> PyResult<()> {
        let Self(rows, deals, lengths, indices) = self;
        let mut rest = indices.as_slice()?;
        for ((row, (start, _)), &length) in
            rows.as_slice()?.iter().zip(deals.get().iter()).zip(lengths.as_slice()?)
        {
            deals.py().check_signals()?;
            let own = rest.split_off(..length as usize);
            let own = own.ok_or_else(|| PyValueError::new_err("there are too few actions"))?;
            let mut actions = arrays::room(own.len(), "steps")?;
            for &index in own {
                actions.push(index.cast_unsigned().try_into()?);
            }
            play(&start, &actions).map_err(|IllegalAction { number, action, reason }| {
                let (step, index) = (number - 1, action.index());
                IllegalMove::new_err(format!(
                    "row {row}, step {step}: action {index} is illegal: {reason}"
                ))
            })?;
        }
        Ok(())
    }
}

/// The deals as they are before any autoplay.
#[pyfunction]
pub fn starting_positions(deals: &PyDeals) -> PyResult<PyPositions> {
    let mut positions = deals.room()?;
    positions.extend(deals.iter().map(|(position, _)| position));
    Ok(PyPositions::of(positions, Autoplay::Off))
}

/// The results of games that were played elsewhere.
#[pyfunction]
pub fn check_games<'py>(
    games: Recorded,
    autoplay: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, autoplay, mut records) =
        (autoplay.py(), arguments::autoplay(autoplay)?, games.room()?);
    games.each(|start, actions| {
        env::judge(start, actions, autoplay).map(|record| records.push((record, Vec::new())))
    })?;
    super::games::results(py, &records, false)
}

type Array<'py, T> = Bound<'py, PyArrayDyn<T>>;
type Episodes<'py> = (
    Array<'py, i64>,
    PyPositions,
    Array<'py, bool>,
    Array<'py, i64>,
    Array<'py, f64>,
    Array<'py, bool>,
    Array<'py, bool>,
);

/// The row of each game's reset; then, for each reset and step, the position, the mask, the next
/// action, the reward, and whether the episode terminated and was truncated.
#[pyfunction]
pub fn step_through<'py>(
    py: Python<'py>,
    settings: &PySettings,
    games: Recorded,
) -> PyResult<Episodes<'py>> {
    let (settings, deals) = (&settings.0, games.1.get());
    let most = deals.len() + games.steps()?;
    let mut starts = deals.room()?;
    let (mut positions, mut steps) = (arrays::room(most, "steps")?, arrays::room(most, "steps")?);
    games.each(|start, actions| {
        starts.push(positions.len() as i64);
        let mut next = actions.iter().map(|action| i64::from(action.index()));
        env::step_through(settings, start, actions, |episode, outcome| {
            positions.push(*episode.position());
            steps.push((episode.mask(), next.next().unwrap_or(0), outcome));
        })
    })?;
    let (len, outcomes) = (steps.len(), steps.iter().map(|step| step.2));
    Ok((
        arrays::column(py, starts.len(), starts.into_iter())?,
        PyPositions::of(positions, settings.autoplay),
        arrays::bool_masks(py, &[len], steps.iter().map(|step| step.0))?,
        arrays::column(py, len, steps.iter().map(|step| step.1))?,
        arrays::column(py, len, outcomes.clone().map(|outcome| outcome.reward))?,
        arrays::column(py, len, outcomes.clone().map(|outcome| outcome.terminated))?,
        arrays::column(py, len, outcomes.map(|outcome| outcome.truncated))?,
    ))
}
