//! Solutions and positions as text.

use std::borrow::Cow;

use numpy::PyArray1;
use pyo3::prelude::*;

use super::arguments::{self, Argument};
use super::arrays;
use super::classes::PyGame;
use super::deals::items;
use super::errors::IllegalMove;
use super::game;
use crate::Position;
use crate::notation::{self, Dialect, PDDL_DOMAIN, SolutionError, WrittenSolution, write_move};

fn position(value: &Bound<PyAny>) -> PyResult<Position> {
    let game =
        value.cast::<PyGame>().map_err(|_| arguments::wrong_type("game", "a Game", value))?;
    Ok(*game.try_borrow()?.position())
}

fn named_dialect(value: &Bound<PyAny>) -> PyResult<Dialect> {
    arguments::choice("dialect", value, &Dialect::ALL.map(|dialect| (dialect.name(), dialect)))
}

/// The actions of a written solution, from the position of `game`, which is left as it is.
///
/// Every move to a foundation is spelled out, so the actions are played without autoplay.
/// `dialect` is `"standard"`, `"supermove"` or `"fc-solve"`; by default it is the first in which
/// the text wins, or else the one in which it gets furthest. A win may then also count on safe
/// autoplay before its first move, as a puzzle's does. Legal text that does not win gives its
/// actions too. An illegal move raises `IllegalMove` with its number and the reason.
#[pyfunction]
#[pyo3(signature = (game, text, dialect=None))]
pub fn read_solution<'py>(
    game: &Bound<'py, PyAny>,
    text: &Bound<PyAny>,
    dialect: Argument,
) -> PyResult<Bound<'py, PyArray1<i64>>> {
    Ok(arrays::indices(game.py(), written_solution(game, text, dialect)?.actions))
}

fn written_solution(
    game: &Bound<PyAny>,
    text: &Bound<PyAny>,
    dialect: Argument,
) -> PyResult<WrittenSolution> {
    let (start, text) = (position(game)?, arguments::text("text", text)?);
    let dialect = dialect.map(named_dialect).transpose()?;
    let read = game.py().detach(|| notation::read_solution(&start, &text, dialect));
    read.map_err(|error| match error {
        SolutionError::Parse(error) => error.into(),
        illegal => IllegalMove::new_err(illegal.to_string()),
    })
}

/// The dialect in which a solution is read, and each of its moves with the number of actions before.
#[pyfunction]
pub fn written_moves(
    game: &Bound<PyAny>,
    text: &Bound<PyAny>,
    dialect: Argument,
) -> PyResult<(&'static str, Vec<(String, usize)>)> {
    let WrittenSolution { moves, dialect, .. } = written_solution(game, text, dialect)?;
    Ok((dialect.name(), moves.into_iter().map(|(it, before)| (write_move(it), before)).collect()))
}

/// The text of a file, as the readers of boards and solutions decode it.
#[pyfunction]
pub fn decode(data: &[u8]) -> Cow<'_, str> {
    notation::decode(data)
}

/// The text of `actions` from the position of `game`, which wins in `dialect` if they win.
///
/// `dialect` is `"standard"`, `"supermove"` or `"fc-solve"`; only the last keeps the moves one for
/// one. Actions that leave cards to autoplay, as those of an environment do, are recognised.
/// An illegal action raises `IllegalMove` with its number and the reason.
#[pyfunction]
#[pyo3(signature = (game, actions, dialect=None))]
#[pyo3(text_signature = "(game, actions, dialect='standard')")]
pub fn write_solution(
    game: &Bound<PyAny>,
    actions: &Bound<PyAny>,
    dialect: Argument,
) -> PyResult<String> {
    let (start, actions) = (position(game)?, items("actions", actions, game::action)?);
    let dialect = dialect.map_or(Ok(Dialect::Standard), named_dialect)?;
    let written = game.py().detach(|| notation::write_solution(&start, &actions, dialect));
    written.map_err(|error| IllegalMove::new_err(error.to_string()))
}

/// The position of `game` for a classical planner: a PDDL domain and a problem, in typed STRIPS.
///
/// A plan moves one card at a time, and exists exactly when the position can be won. Unlimited
/// supermoves, which such moves cannot imitate, raise `ValueError`.
#[pyfunction]
pub fn to_pddl(game: &Bound<PyAny>) -> PyResult<(&'static str, String)> {
    Ok((PDDL_DOMAIN, notation::pddl_problem(&position(game)?)?))
}
