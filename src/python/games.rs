//! The games of an evaluation: which they are, how they are played, and their results.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::{self, MAX_NODES, SEED, integer};
use super::arrays;
use super::deal_list::PyDeals;
use crate::env::GameToPlay;
use crate::solver::Mode;
use crate::{Action, Autoplay, Limits, Record};

/// The fields of the Python class of this name.
#[derive(FromPyObject)]
pub struct GamesToPlay {
    pub deals: Py<PyDeals>,
    pub count: usize,
    repeats: usize,
    skip: usize,
}

impl GamesToPlay {
    pub fn get(&self, row: usize) -> GameToPlay {
        let (deal, repeat) = ((self.skip + row) / self.repeats, (self.skip + row) % self.repeats);
        GameToPlay { start: self.deals.get().get(deal), repeat: repeat as u64 }
    }

    pub fn iter(&self) -> impl Iterator<Item = GameToPlay> {
        (0..self.count).map(|row| self.get(row))
    }
}

/// The options of the Python class of this name. All are checked, also those that a player ignores.
pub struct Job {
    pub autoplay: Autoplay,
    pub max_nodes: u64,
    pub beam_width: usize,
    pub max_steps: u64,
    pub rng_seed: u64,
    pub threads: usize,
    pub record: bool,
}

impl Job {
    pub fn read(job: &Bound<PyAny>) -> PyResult<Self> {
        let within = |limits: Limits| integer(limits, &job.getattr(limits.name)?);
        Ok(Self {
            autoplay: arguments::autoplay(&job.getattr("autoplay")?)?,
            max_nodes: within(MAX_NODES)?,
            beam_width: within(Mode::BEAM_WIDTH)? as usize,
            max_steps: within(Limits { name: "max_steps", ..MAX_NODES })?,
            rng_seed: within(Limits { name: "rng_seed", ..SEED })?,
            threads: arguments::threads(job.getattr("threads")?.extract::<Option<_>>()?.as_ref())?,
            record: job.getattr("record")?.extract()?,
        })
    }
}

/// An array for each field of the records, and perhaps one with the `"actions"` of all the games.
pub fn results<'py>(
    py: Python<'py>,
    outcomes: &[(Record, Vec<Action>)],
    with_actions: bool,
) -> PyResult<Bound<'py, PyDict>> {
    let (len, records) = (outcomes.len(), outcomes.iter().map(|(record, _)| record));
    let counts = |field: fn(&Record) -> u64| {
        arrays::column(py, len, records.clone().map(|record| field(record) as i64))
    };
    let columns = PyDict::new(py);
    let statuses = records.clone().map(|record| record.status as u8);
    columns.set_item("status", arrays::column(py, len, statuses)?)?;
    columns.set_item("moves", counts(|record| record.moves)?)?;
    columns.set_item("steps", counts(|record| record.steps)?)?;
    columns.set_item("nodes", counts(|record| record.nodes)?)?;
    columns.set_item("cards_home", counts(|record| record.cards_home.into())?)?;
    if with_actions {
        let actions = outcomes.iter().flat_map(|(_, path)| path);
        let actions = actions.map(|action| action.index().cast_signed());
        columns.set_item("actions", arrays::column(py, actions.clone().count(), actions)?)?;
    }
    Ok(columns)
}
