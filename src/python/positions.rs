//! `freecell.Positions`.

use numpy::{PyArrayDyn, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyType};

use super::arguments::{self, Argument, wrong_type};
use super::arrays;
use super::classes::{PyGame, PyPositions};
use super::deal_list::PyDeals;
use super::deals;
use super::errors::{IllegalMove, at_item};
use super::row_arguments::{CardBatch, Rows, action_batch, chosen_rows};
use super::{rules, spare_room};
use crate::heuristic::Feature;
use crate::observe::View;
use crate::stored;
use crate::support::cpu;
use crate::{Action, Autoplay, Game, Identity, Origin, Position, Rules};

/// The default columns of `features`. The list is frozen: later features go after it.
pub const DEFAULT_FEATURES: &[Feature] = Feature::ALL.split_at(32).0;

pub fn feature(name: &Bound<PyAny>) -> PyResult<Feature> {
    let text = name.cast::<PyString>().map_err(|_| wrong_type("a feature name", "a str", name))?;
    Ok(text.to_string_lossy().parse()?)
}

/// Collects `len` positions, or says that they do not fit in memory.
fn gather(len: usize, positions: impl Iterator<Item = Position>) -> PyResult<Vec<Position>> {
    let mut all = spare_room::take(len)?;
    all.extend(positions);
    Ok(all)
}

/// Says why `index` is no legal action.
fn check(position: &Position, index: i64) -> PyResult<()> {
    let checked = position.check(Action::try_from(Action::INDICES.check(index)? as u16)?);
    checked.map_err(|reason| IllegalMove::new_err(format!("action {index} is illegal: {reason}")))
}

impl PyPositions {
    pub fn of(positions: Vec<Position>, autoplay: Autoplay) -> Self {
        Self { positions, features: Vec::new(), autoplay }
    }

    fn from_cards(cards: &Bound<PyAny>, rules: Rules, autoplay: Autoplay) -> PyResult<Self> {
        let batch = CardBatch::new(cards)?;
        let rows = batch.rows()?;
        let mut positions = spare_room::take(rows.len())?;
        let read = cpu::accelerated(
            #[inline(always)]
            || {
                for row in rows {
                    let mut position = Position::from_cards(rules, row)?;
                    position.collect(autoplay);
                    positions.push(position);
                }
                Ok::<_, crate::InvalidBoard>(())
            },
        );
        let at_row = |error| at_item(cards.py(), error, &format!("cards[{}]", positions.len()));
        read.map_err(|error| at_row(error.into()))?;
        Ok(Self::of(positions, autoplay))
    }

    fn with(&self, positions: Vec<Position>) -> Self {
        Self::of(positions, self.autoplay)
    }

    #[inline(always)]
    fn after(&self, mut position: Position, action: Action) -> Position {
        position.step(action, self.autoplay);
        position
    }
}

type Expansion<'py> = (PyPositions, Bound<'py, PyArrayDyn<i64>>, Bound<'py, PyArrayDyn<i64>>);

#[pymethods]
impl PyPositions {
    #[new]
    #[pyo3(
        signature = (*, seeds=None, deals=None, boards=None, games=None, cards=None, rules=None, autoplay=None),
        text_signature = "(*, seeds=None, deals=None, boards=None, games=None, cards=None, rules=None, autoplay='safe')"
    )]
    #[expect(clippy::too_many_arguments)]
    fn new(
        py: Python,
        seeds: Argument,
        deals: Argument,
        boards: Argument,
        games: Argument,
        cards: Argument,
        rules: Argument,
        autoplay: Argument,
    ) -> PyResult<Self> {
        let autoplay = autoplay.map_or(Ok(Autoplay::Safe), arguments::autoplay)?;
        if [seeds, deals, boards, games, cards].iter().flatten().count() != 1 {
            return Err(PyValueError::new_err("give one of seeds, deals, boards, games and cards"));
        }
        if let Some(cards) = cards {
            return Self::from_cards(cards, rules::given(rules)?.unwrap_or_default(), autoplay);
        }
        let mut positions = match (boards.or(games), rules::given(rules)?) {
            (Some(listed), rules) => {
                let name = if games.is_some() { "games" } else { "boards" };
                let positions = deals::boards(name, rules, listed)?;
                if rules.is_some() {
                    rules::shared(name, &positions, rules)?;
                }
                positions
            }
            (None, _) => {
                let deals = PyDeals::new(seeds, deals, None, rules)?;
                py.detach(|| gather(deals.len(), deals.iter().map(|(position, _)| position)))?
            }
        };
        for position in &mut positions {
            position.collect(autoplay);
        }
        Ok(Self::of(positions, autoplay))
    }

    fn __len__(&self) -> usize {
        self.positions.len()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, len) = (index.py(), self.positions.len());
        let at = |index: i64| {
            let row = usize::try_from(if index < 0 { index + len as i64 } else { index }).ok();
            row.and_then(|row| self.positions.get(row)).ok_or_else(|| {
                PyIndexError::new_err(format!("index {index} is out of range for {len} positions"))
            })
        };
        match chosen_rows(index, len)? {
            Rows::One(row) => {
                let game = Game::resumed(*at(row)?, Origin::Board, self.autoplay, 0);
                PyGame::from(game).into_bound_py_any(py)
            }
            Rows::Many(rows) => {
                let rows = rows.as_array();
                rows.iter().try_for_each(|&row| at(row).map(drop))?;
                let chosen = rows.iter().filter_map(|&row| at(row).ok().copied());
                self.with(gather(rows.len(), chosen)?).into_bound_py_any(py)
            }
        }
    }

    /// The positions of several batches with the same autoplay, one after another.
    #[staticmethod]
    fn concat(batches: &Bound<PyAny>) -> PyResult<Self> {
        let batches = deals::items("batches", batches, |batch| {
            batch
                .cast::<Self>()
                .cloned()
                .map_err(|_| wrong_type("each", "a freecell.Positions", batch))
        })?;
        let batches: Vec<&Self> = batches.iter().map(Bound::get).collect();
        let first = batches
            .first()
            .ok_or_else(|| PyValueError::new_err("concat needs at least one batch"))?;
        if batches.iter().any(|batch| batch.autoplay != first.autoplay) {
            return Err(PyValueError::new_err("the batches must have the same autoplay"));
        }
        let len = batches.iter().map(|batch| batch.positions.len()).sum();
        Ok(first.with(gather(len, batches.iter().flat_map(|batch| &batch.positions).copied())?))
    }

    /// An observation of each position: see `Game.observe`.
    #[pyo3(signature = (kind=None), text_signature = "($self, kind='features')")]
    fn observe<'py>(&self, py: Python<'py>, kind: Argument) -> PyResult<Bound<'py, PyAny>> {
        let kind = kind.map_or(Ok(View::Features), arguments::view)?;
        arrays::observe(py, kind, &[self.positions.len()], self.positions.iter())
    }

    /// Board features as float32, a row for each position and a column for each name.
    ///
    /// The names default to `BOARD_FEATURES`, which is frozen: a later feature will go by its name.
    ///
    #[doc = include_str!("../heuristic/board_features.md")]
    #[pyo3(signature = (names=None))]
    fn features<'py>(
        &self,
        py: Python<'py>,
        names: Argument,
    ) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
        let chosen = names
            .map_or(Ok(DEFAULT_FEATURES.to_vec()), |names| deals::items("names", names, feature))?;
        let is_default = chosen == DEFAULT_FEATURES;
        arrays::filled(py, &[self.positions.len(), chosen.len()], |out| {
            py.detach(|| {
                for (row, out) in out.chunks_mut(chosen.len().max(1)).enumerate() {
                    let values = self
                        .features
                        .get(row)
                        .copied()
                        .unwrap_or_else(|| Feature::values(&self.positions[row]));
                    if is_default {
                        out.iter_mut().zip(values).for_each(|(out, value)| *out = value.into());
                    } else {
                        out.iter_mut()
                            .zip(&chosen)
                            .for_each(|(out, &feature)| *out = values[feature as usize].into());
                    }
                }
            });
        })
    }

    /// Whether each of the 260 actions is legal in each position.
    fn action_mask<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        arrays::bool_masks(
            py,
            &[self.positions.len()],
            self.positions.iter().map(Position::legal_actions),
        )
    }

    /// The positions after one action each. An illegal one raises `IllegalMove`, naming its row.
    fn play(&self, actions: &Bound<PyAny>) -> PyResult<Self> {
        let py = actions.py();
        let indices = action_batch(actions, self.positions.len())?.try_readonly()?;
        let indices = indices.as_slice()?;
        let mut children = spare_room::take(self.positions.len())?;
        cpu::accelerated(
            #[inline(always)]
            || {
                for (position, &index) in self.positions.iter().zip(indices) {
                    match u16::try_from(index).ok().and_then(Action::from_index) {
                        Some(action) if position.legal_actions().contains(action) => {
                            children.push(self.after(*position, action));
                        }
                        _ => break,
                    }
                }
            },
        );
        // The loop stops at the first bad action, and only that one is explained.
        let row = children.len();
        if let Some((position, &index)) = self.positions.get(row).zip(indices.get(row)) {
            check(position, index).map_err(|error| at_item(py, error, &format!("row {row}")))?;
        }
        Ok(self.with(children))
    }

    /// Every child of every position, with the index of its parent and the action that made it.
    fn expand<'py>(&self, py: Python<'py>) -> PyResult<Expansion<'py>> {
        let moves = || {
            self.positions.iter().enumerate().flat_map(|(row, position)| {
                position.legal_actions().iter().map(move |action| (row, action))
            })
        };
        let len =
            self.positions.iter().map(|position| position.legal_actions().len() as usize).sum();
        let children = py.detach(|| {
            gather(len, moves().map(|(row, action)| self.after(self.positions[row], action)))
        })?;
        let parents = arrays::column(py, len, moves().map(|(row, _)| row as i64))?;
        let actions = arrays::column(py, len, moves().map(|(_, action)| action.index().into()))?;
        Ok((self.with(children), parents, actions))
    }

    /// Whether each position is won.
    #[getter]
    fn won<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        arrays::column(py, self.positions.len(), self.positions.iter().map(Position::is_won))
    }

    /// Whether each position is not won and has no legal action.
    #[getter]
    fn stuck<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        arrays::column(py, self.positions.len(), self.positions.iter().map(Position::is_stuck))
    }

    /// A byte string for each position, equal exactly for those that differ at most in the order
    /// of their columns and cells.
    fn keys<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        const SIZE: usize = size_of::<Identity>();
        let bytes = arrays::filled(py, &[self.positions.len() * SIZE], |out| {
            for (key, position) in out.as_chunks_mut().0.iter_mut().zip(&self.positions) {
                *key = position.identity();
            }
        })?;
        bytes.call_method1("view", (format!("S{SIZE}"),))
    }

    /// The positions and their autoplay as versioned, checksummed bytes.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let stored = stored::write_positions(&self.positions, self.autoplay);
        PyBytes::new_with(py, py.detach(|| stored.size()), |out| {
            py.detach(|| stored.write_into(out));
            Ok(())
        })
    }

    /// The batch that `to_bytes` stored.
    #[staticmethod]
    fn from_bytes(stored: &Bound<PyAny>) -> PyResult<Self> {
        let py = stored.py();
        // `bytes` copies only what is not bytes already, but would take an integer for a length.
        let bytes = stored.len().and_then(|_| py.get_type::<PyBytes>().call1((stored,)));
        let bytes = bytes.map_err(|error| {
            let is_memory = error.is_instance_of::<PyMemoryError>(py);
            if is_memory { error } else { wrong_type("stored", "bytes", stored) }
        })?;
        let stored: &[u8] = bytes.extract()?;
        py.detach(|| {
            let (autoplay, each) = stored::read_positions(stored)?;
            let mut positions = spare_room::take(each.len())?;
            for position in each {
                positions.push(position?);
            }
            Ok(Self::of(positions, autoplay))
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<super::pickling::Reduced<'py>> {
        let class: Bound<PyType> = py.get_type::<Self>();
        Ok((class.getattr("from_bytes")?, (self.to_bytes(py)?,)))
    }

    fn __repr__(&self) -> String {
        format!("<Positions: {}>", self.positions.len())
    }
}
