//! Playing deals under a policy, straight through or with a search.

use std::collections::TryReserveError;

use numpy::{PyArrayDyn, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::{self, MAX_STEPS, choice, flag, integer};
use super::arrays;
use super::classes::PyPositions;
use super::games::{self, GamesToPlay};
use crate::env::episode::as_mask;
use crate::env::history::History;
use crate::env::{
    Episode, LineOrder, Playout, PolicyBeam, PolicyBestFirst, PolicySearch, Row, Settings,
};
use crate::{Action, Limits};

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
    /// `search` is a name, a budget of nodes and the width for a beam.
    #[new]
    #[pyo3(signature = (games, *, observation, autoplay, mask_repeats, max_steps, rng_seed, record, search))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        games: GamesToPlay,
        observation: &Bound<PyAny>,
        autoplay: &Bound<PyAny>,
        mask_repeats: &Bound<PyAny>,
        max_steps: &Bound<PyAny>,
        rng_seed: &Bound<PyAny>,
        record: bool,
        search: Option<(Bound<PyAny>, u64, usize)>,
    ) -> PyResult<Self> {
        let settings = Settings {
            rules: games.deals.get().rules,
            view: arguments::view(observation)?,
            autoplay: arguments::autoplay(autoplay)?,
            mask_repeats: flag("mask_repeats", mask_repeats)?,
            max_steps: Some(integer(MAX_STEPS, max_steps)?),
            ..Settings::default()
        };
        let rng_seed = integer(Limits::new("rng_seed", 0, u64::MAX), rng_seed)?;
        // The list of episodes doubles as it grows.
        arrays::ensure::<([Episode; 2], History)>(games.count, "games")?;
        let player = if let Some((name, max_nodes, width)) = search {
            let orders = [
                ("beam", None),
                ("best-first", Some(LineOrder::Regret)),
                ("diverse", Some(LineOrder::Diverse)),
                ("levin", Some(LineOrder::Levin)),
            ];
            let games = games.iter();
            Player::Search(match choice("the search of a Policy", &name, &orders)? {
                Some(order) => {
                    Box::new(PolicyBestFirst::new(&settings, games, rng_seed, order, max_nodes)?)
                }
                None => {
                    Box::new(PolicyBeam::new(settings.clone(), games, rng_seed, width, max_nodes)?)
                }
            })
        } else {
            Player::Straight(Box::new(Playout::new(
                settings.clone(),
                games.iter(),
                rng_seed,
                record,
            )?))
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

    /// Ends a game as it stands. Its row goes at once, but those of a search at the next `branch`.
    fn stop(&mut self, game: usize) {
        match &mut self.player {
            Player::Straight(playout) => playout.stop(game),
            Player::Search(search) => search.stop(game),
        }
    }

    /// Plays an action in each row.
    fn step(&mut self, py: Python, actions: PyReadonlyArray1<i64>) -> PyResult<()> {
        let (playout, actions) = (self.straight()?, actions.as_array().to_vec());
        playout.reserve(1).map_err(out_of_memory)?;
        Ok(py.detach(|| playout.step(&actions))?)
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
