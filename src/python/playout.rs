//! Playing deals under a policy, straight through or with a beam.

use std::collections::TryReserveError;

use numpy::{PyArrayDyn, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arguments::{self, MAX_STEPS, flag, integer};
use super::arrays;
use super::classes::PyPositions;
use super::games::{self, Games};
use crate::env::history::History;
use crate::env::{Episode, Playout, PolicyBeam, Settings};
use crate::{Action, Limits};

enum Player {
    Straight(Playout),
    Beam(PolicyBeam),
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
    fn live(&self) -> PyResult<Vec<&Episode>> {
        match &self.player {
            Player::Straight(playout) => arrays::collect(self.__len__(), "games", playout.live()),
            Player::Beam(beam) => arrays::collect(self.__len__(), "positions", beam.live().iter()),
        }
    }

    fn straight(&mut self) -> PyResult<&mut Playout> {
        match &mut self.player {
            Player::Straight(playout) => Ok(playout),
            Player::Beam(_) => Err(PyValueError::new_err("a beam takes costs, not actions")),
        }
    }
}

#[pymethods]
impl PyPlayout {
    /// `beam` is a width and a budget of nodes.
    #[new]
    #[pyo3(signature = (games, *, observation, autoplay, mask_repeats, max_steps, rng_seed, record, beam))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        games: &Games,
        observation: &Bound<PyAny>,
        autoplay: &Bound<PyAny>,
        mask_repeats: &Bound<PyAny>,
        max_steps: &Bound<PyAny>,
        rng_seed: &Bound<PyAny>,
        record: bool,
        beam: Option<(usize, u64)>,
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
        let player = if let Some((width, max_nodes)) = beam {
            Player::Beam(PolicyBeam::new(
                settings.clone(),
                games.iter(),
                rng_seed,
                width,
                max_nodes,
            )?)
        } else {
            let playout = Playout::new(settings.clone(), games.iter(), rng_seed)?;
            Player::Straight(if record { playout.keeping_paths() } else { playout })
        };
        Ok(Self { player, settings, record })
    }

    /// The number of rows: of games still in play, or of the positions in their beams.
    fn __len__(&self) -> usize {
        match &self.player {
            Player::Straight(playout) => playout.live().len(),
            Player::Beam(beam) => beam.live().len(),
        }
    }

    /// The observations and masks of the rows.
    fn observe<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyArrayDyn<bool>>)> {
        let live = self.live()?;
        let (live, rows) = (live.iter().copied(), [live.len()]);
        let positions = live.clone().map(Episode::position);
        let observations = arrays::observe(py, self.settings.view, &rows, positions)?;
        Ok((observations, arrays::bool_masks(py, &rows, live.map(Episode::mask))?))
    }

    fn positions(&self) -> PyResult<PyPositions> {
        let positions = self.live()?.into_iter().map(|episode| *episode.position());
        let positions = arrays::collect(positions.len(), "positions", positions)?;
        Ok(PyPositions::of(positions, self.settings.autoplay))
    }

    /// A number in [0, 1) for each row, from one of its game's independent streams.
    fn draws<'py>(&self, py: Python<'py>, stream: u8) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let (games, draws) = match &self.player {
            Player::Straight(playout) => (playout.live_indices(), playout.draws()),
            Player::Beam(beam) => (beam.live_indices(), beam.draws()),
        };
        let rows = games.iter().zip(self.live()?);
        arrays::column(
            py,
            games.len(),
            rows.map(|(&game, row)| draws[game].at(stream, row.steps())),
        )
    }

    /// For each row, the index of its game.
    fn games<'py>(&self, py: Python<'py>) -> PyResult<Integers<'py>> {
        let games = match &self.player {
            Player::Straight(playout) => playout.live_indices(),
            Player::Beam(beam) => beam.live_indices(),
        };
        arrays::column(py, games.len(), games.iter().map(|&game| game as i64))
    }

    /// Ends a game as it stands. Its row goes at once, but those of a search at the next `branch`.
    fn stop(&mut self, game: usize) {
        match &mut self.player {
            Player::Straight(playout) => playout.stop(game),
            Player::Beam(beam) => beam.stop(game),
        }
    }

    /// Plays an action in each row, and returns the rows that go on.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
    ) -> PyResult<Integers<'py>> {
        let (playout, actions) = (self.straight()?, actions.as_array().to_vec());
        let before = playout.live_indices().to_vec();
        playout.reserve(1).map_err(out_of_memory)?;
        py.detach(|| playout.step(&actions))?;
        let after = playout.live_indices();
        let rows = after.iter().map(|game| before.partition_point(|earlier| earlier < game) as i64);
        arrays::column(py, after.len(), rows)
    }

    /// Deepens the beams under a cost for each row and action, and returns the new rows' parents.
    fn branch<'py>(
        &mut self,
        py: Python<'py>,
        costs: PyReadonlyArray2<f64>,
    ) -> PyResult<Integers<'py>> {
        let costs = costs.as_slice()?.as_chunks::<{ Action::COUNT }>().0;
        let parents = match &mut self.player {
            Player::Beam(beam) if beam.live().len() == costs.len() => {
                py.detach(|| beam.branch(costs)).map_err(out_of_memory)?
            }
            _ => return Err(PyValueError::new_err("a beam takes costs for each of its rows")),
        };
        arrays::column(py, parents.len(), parents.iter().map(|&parent| parent as i64))
    }

    fn play_randomly(&mut self, py: Python) -> PyResult<()> {
        let playout = self.straight()?;
        while let Some(steps) = 1_000_000usize.checked_div(playout.live_indices().len()) {
            let steps = steps.clamp(1, 1024);
            playout.reserve(steps).map_err(out_of_memory)?;
            py.detach(|| playout.step_randomly(steps));
            py.check_signals()?;
        }
        Ok(())
    }

    fn results<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        match &self.player {
            Player::Straight(playout) => {
                games::results(py, &playout.records().collect::<Vec<_>>(), playout.paths())
            }
            Player::Beam(beam) => {
                let (records, paths): (Vec<_>, Vec<_>) = beam.outcomes().unzip();
                games::results(py, &records, self.record.then_some(&paths))
            }
        }
    }
}
