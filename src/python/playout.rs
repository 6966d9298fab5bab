//! Playing deals under a policy, straight through or with a search.

use std::collections::TryReserveError;

use numpy::{PyArrayDyn, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::{self, Argument, choice};
use super::arrays;
use super::classes::PyPositions;
use super::games::{self, GamesToPlay, Job};
use crate::env::episode::as_mask;
use crate::env::history::History;
use crate::env::{
    self, Episode, LineOrder, Playout, PolicyBeam, PolicyBestFirst, PolicySearch, Row, Settings,
};
use crate::{Action, ActionSet, CardSet};

const SEARCHES: [(&str, Option<LineOrder>); 4] = [
    ("beam", None),
    ("best-first", Some(LineOrder::Regret)),
    ("diverse", Some(LineOrder::Diverse)),
    ("levin", Some(LineOrder::Levin)),
];

enum Player {
    Straight(Box<Playout>),
    Search(Box<dyn PolicySearch>),
}

#[pyclass(name = "Playout", module = "freecell._core")]
pub struct PyPlayout {
    player: Player,
    settings: Settings,
    record: bool,
}

type Integers<'py> = Bound<'py, PyArrayDyn<i64>>;

fn out_of_memory(_: TryReserveError) -> PyErr {
    PyMemoryError::new_err("there is not enough memory for the games in play")
}

/// The action that a policy takes in each row: see [`env::choose`]. An empty mask gives 0.
#[pyfunction]
pub fn choose<'py>(
    scores: PyReadonlyArray2<'py, f32>,
    masks: PyReadonlyArray2<u8>,
    temperature: f64,
    draws: PyReadonlyArray1<f64>,
) -> PyResult<Integers<'py>> {
    let masks = masks.as_slice()?.as_chunks().0.as_chunks::<5>().0;
    let rows = scores.as_slice()?.as_chunks().0.iter().zip(masks).zip(draws.as_slice()?);
    let actions = rows.map(|((scores, mask), &draw)| {
        let legal = ActionSet(mask.each_ref().map(|cards| CardSet::where_at_least(cards, 1)));
        env::choose(scores, legal, temperature, draw).map_or(0, |action| action.index().into())
    });
    arrays::column(scores.py(), masks.len(), actions)
}

impl PyPlayout {
    fn rows(&self) -> PyResult<Vec<Row<'_>>> {
        match &self.player {
            Player::Straight(playout) => arrays::collect(self.__len__(), "games", playout.rows()),
            Player::Search(search) => arrays::collect(self.__len__(), "positions", search.rows()),
        }
    }

    fn straight(&mut self) -> PyResult<&mut Playout> {
        match &mut self.player {
            Player::Straight(playout) => Ok(playout),
            Player::Search(_) => Err(PyValueError::new_err("a search takes scores, not actions")),
        }
    }
}

#[pymethods]
impl PyPlayout {
    #[new]
    #[pyo3(signature = (games, job, search, *, observation, mask_repeats))]
    fn new(
        games: GamesToPlay,
        job: &Bound<PyAny>,
        search: Argument,
        observation: &Bound<PyAny>,
        mask_repeats: bool,
    ) -> PyResult<Self> {
        let Job { autoplay, max_nodes, beam_width, max_steps, rng_seed, record, .. } =
            Job::read(job)?;
        let (rules, view) = (games.deals.get().rules, arguments::view(observation)?);
        let max_steps = Some(max_steps);
        let settings =
            Settings { rules, view, autoplay, mask_repeats, max_steps, ..Settings::default() };
        // The list of episodes doubles as it grows.
        arrays::ensure::<([Episode; 2], History)>(games.count, "games")?;
        let (games, copy) = (games.iter(), settings.clone());
        let player = match search.map(|it| choice("the search of a Policy", it, &SEARCHES)) {
            None => Player::Straight(Box::new(Playout::new(copy, games, rng_seed, record)?)),
            Some(order) => Player::Search(match order? {
                None => Box::new(PolicyBeam::new(copy, games, rng_seed, beam_width, max_nodes)?),
                Some(order) => {
                    Box::new(PolicyBestFirst::new(&copy, games, rng_seed, order, max_nodes)?)
                }
            }),
        };
        Ok(Self { player, settings, record })
    }

    /// The number of rows: of games still in play, or of the positions that their searches expand.
    fn __len__(&self) -> usize {
        match &self.player {
            Player::Straight(playout) => playout.rows().len(),
            Player::Search(search) => search.rows().len(),
        }
    }

    /// The observations and masks of the rows.
    fn observe<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyArrayDyn<bool>>)> {
        let live = self.rows()?;
        let (positions, rows) = (live.iter().map(|row| row.position), [live.len()]);
        let observations = arrays::observe(py, self.settings.view, &rows, positions)?;
        Ok((
            observations,
            arrays::bool_masks(py, &rows, live.iter().map(|row| as_mask(row.legal)))?,
        ))
    }

    fn positions(&self) -> PyResult<PyPositions> {
        let positions = self.rows()?.into_iter().map(|row| *row.position);
        let positions = arrays::collect(positions.len(), "positions", positions)?;
        Ok(PyPositions::of(positions, self.settings.autoplay))
    }

    /// A number in [0, 1) for each row, from one of its game's independent streams.
    fn draws<'py>(&self, py: Python<'py>, stream: u8) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let draws = self.rows()?.into_iter().map(|row| row.draws.at(stream, row.steps));
        arrays::column(py, draws.len(), draws)
    }

    /// The decisions that led to each row.
    fn steps<'py>(&self, py: Python<'py>) -> PyResult<Integers<'py>> {
        arrays::column(py, self.__len__(), self.rows()?.into_iter().map(|row| row.steps as i64))
    }

    /// For each row, the index of its game.
    fn games<'py>(&self, py: Python<'py>) -> PyResult<Integers<'py>> {
        arrays::column(py, self.__len__(), self.rows()?.into_iter().map(|row| row.game as i64))
    }

    /// Ends a game as it stands. The next `step` or `branch` passes over its rows.
    fn stop(&mut self, game: usize) {
        match &mut self.player {
            Player::Straight(playout) => playout.stop(game),
            Player::Search(search) => search.stop(game),
        }
    }

    /// Plays an action in each row. Returns the parents, as `branch` does.
    fn step<'py>(&mut self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Integers<'py>> {
        let (py, playout, actions) = (actions.py(), self.straight()?, actions.as_array().to_vec());
        playout.reserve(1).map_err(out_of_memory)?;
        let parents = py.detach(|| playout.step(&actions))?;
        arrays::column(py, parents.len(), parents.iter().map(|&parent| parent as i64))
    }

    /// Goes on under a score for each row and action. Returns the parent of each new row, as its
    /// number among all the rows that there have been.
    fn branch<'py>(
        &mut self,
        py: Python<'py>,
        scores: PyReadonlyArray2<f32>,
        temperature: f64,
    ) -> PyResult<Integers<'py>> {
        let (scores, rows) =
            (scores.as_slice()?.as_chunks::<{ Action::COUNT }>().0, self.__len__());
        let parents = match &mut self.player {
            Player::Search(search) if rows == scores.len() => {
                py.detach(|| search.branch(scores, temperature)).map_err(out_of_memory)?
            }
            _ => return Err(PyValueError::new_err("a search takes scores for each of its rows")),
        };
        arrays::column(py, parents.len(), parents.iter().map(|&parent| parent as i64))
    }

    fn play_randomly(&mut self, py: Python) -> PyResult<()> {
        let playout = self.straight()?;
        while playout.rows().len() > 0 {
            let steps = (1_000_000 / playout.rows().len()).clamp(1, 1024);
            playout.reserve(steps).map_err(out_of_memory)?;
            py.detach(|| playout.step_randomly(steps));
            py.check_signals()?;
        }
        Ok(())
    }

    /// The results, which can be taken once.
    fn results<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let outcomes = match &mut self.player {
            Player::Straight(playout) => playout.take_outcomes(),
            Player::Search(search) => search.outcomes(),
        };
        games::results(py, &outcomes, self.record)
    }
}
