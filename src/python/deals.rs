//! The `seed=`, `deal=` and `board=` arguments, and their plurals.
//!
//! Games and positions bring their rules. Text is read under the rules given, or the standard ones.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyList, PyRange, PyString, PyTuple};

use super::arguments::{self, Argument, SEED, integer, wrong_type};
use super::classes::{PyGame, PyPositions};
use super::errors::{WrongType, at_item};
use super::{arrays, rules};
use crate::notation::read_board;
use crate::{DealNumber, Deals, Integers, Limits, Origin, Position, Rules};

/// The position of a `Game`, under its own rules, or of text.
fn game_or_text(rules: Option<Rules>, value: &Bound<PyAny>) -> PyResult<Position> {
    if let Ok(game) = value.cast::<PyGame>() {
        return Ok(*game.try_borrow()?.position());
    }
    let text = arguments::text("board", value)
        .map_err(|_| wrong_type("board", "a Game, str or bytes", value))?;
    Ok(read_board(&text, rules.unwrap_or_default(), None)?)
}

/// The positions of a `Positions`, of one `Game`, or of an iterable of games and texts. They may
/// mix rules, and `rules` only says how to read text.
pub fn boards(name: &str, rules: Option<Rules>, value: &Bound<PyAny>) -> PyResult<Vec<Position>> {
    if let Ok(positions) = value.cast::<PyPositions>() {
        let positions = &positions.get().positions;
        arrays::collect(positions.len(), "positions", positions.iter().copied())
    } else if value.is_instance_of::<PyGame>() {
        Ok(vec![game_or_text(rules, value)?])
    } else {
        items(name, value, |item| game_or_text(rules, item))
    }
}

/// The `board=` argument: a `Game`, text, or a batch or list of one.
fn board(rules: Option<Rules>, value: &Bound<PyAny>) -> PyResult<Position> {
    let is_listed = value.is_instance_of::<PyPositions>()
        || value.is_instance_of::<PyList>()
        || value.is_instance_of::<PyTuple>();
    let position = match is_listed.then(|| value.len()).transpose()? {
        None => game_or_text(rules, value)?,
        Some(1) => game_or_text(rules, &value.get_item(0)?)?,
        Some(len) => {
            return Err(WrongType::new_err(format!("board must be one position, not {len}")));
        }
    };
    rules.map_or(Ok(()), |rules| rules::check(&position, rules, "those given"))?;
    Ok(position)
}

/// The deal named by at most one of the three arguments. Without `rules`, a game has its own and
/// any other deal the standard ones.
pub fn one(
    rules: impl Into<Option<Rules>>,
    seed: Argument,
    deal: Argument,
    given_board: Argument,
) -> PyResult<Option<(Position, Origin)>> {
    let rules = rules.into();
    Ok(Some(match (seed, deal, given_board) {
        (None, None, None) => return Ok(None),
        (Some(seed), None, None) => {
            let seed = integer(SEED, seed)?;
            (Position::from_seed(rules.unwrap_or_default(), seed), Origin::Seed(seed))
        }
        (None, Some(deal), None) => {
            let number = DealNumber::new(integer(DealNumber::LIMITS, deal)?)?;
            (Position::from_number(rules.unwrap_or_default(), number), Origin::Number(number))
        }
        (None, None, Some(value)) => (board(rules, value)?, Origin::Board),
        _ => return Err(PyValueError::new_err("give only one of seed, deal and board")),
    }))
}

/// The deals named by at most one of the three arguments, and the one `Rules` that they have.
pub fn many(
    rules: Option<Rules>,
    seeds: Argument,
    deals: Argument,
    given_boards: Argument,
) -> PyResult<(Rules, Option<Deals>)> {
    let deals = match (seeds, deals, given_boards) {
        (None, None, None) => None,
        (Some(seeds), None, None) => Some(Deals::Seeds(integers("seeds", SEED, seeds)?)),
        (None, Some(deals), None) => {
            Some(Deals::Numbers(integers("deals", DealNumber::LIMITS, deals)?))
        }
        (None, None, Some(value)) => {
            let boards = boards("boards", rules, value)?;
            return Ok((rules::shared("boards", &boards, rules)?, Some(Deals::Boards(boards))));
        }
        _ => return Err(PyValueError::new_err("give only one of seeds, deals and boards")),
    };
    Ok((rules.unwrap_or_default(), deals))
}

/// The key that names one of these deals, in `info` and in reports.
pub fn kind(deals: &Deals) -> &'static str {
    match deals {
        Deals::Seeds(_) => "seed",
        Deals::Numbers(_) => "deal",
        Deals::Boards(_) => "board_index",
    }
}

/// A `MemoryError`, unless a copy of `len` of these deals will fit.
pub fn ensure_copy(deals: &Deals, len: usize) -> PyResult<()> {
    match deals {
        Deals::Boards(_) => arrays::ensure::<Position>(len, "boards"),
        Deals::Seeds(Integers::List(_)) | Deals::Numbers(Integers::List(_)) => {
            arrays::ensure::<u64>(len, "deals")
        }
        _ => Ok(()),
    }
}

/// Converts each item of an iterable that is not itself text.
pub fn items<'py, T>(
    name: &str,
    values: &Bound<'py, PyAny>,
    convert: impl Fn(&Bound<'py, PyAny>) -> PyResult<T>,
) -> PyResult<Vec<T>> {
    let not_list = || wrong_type(name, "a list or another iterable", values);
    if values.is_instance_of::<PyString>()
        || values.is_instance_of::<PyBytes>()
        || values.is_instance_of::<PyByteArray>()
    {
        return Err(not_list());
    }
    let py = values.py();
    let mut converted = Vec::new();
    for (index, value) in values.try_iter().map_err(|_| not_list())?.enumerate() {
        if index % 4096 == 0 {
            py.check_signals()?;
        }
        converted
            .try_reserve(1)
            .map_err(|_| pyo3::exceptions::PyMemoryError::new_err(format!("{name} is too long")))?;
        converted.push(
            convert(&value?).map_err(|error| at_item(py, error, &format!("{name}[{index}]")))?,
        );
    }
    Ok(converted)
}

fn integers(name: &str, limits: Limits, values: &Bound<PyAny>) -> PyResult<Integers> {
    if values.is_instance_of::<PyRange>() && values.is_truthy()? {
        let end = |index: isize| integer(limits, &values.get_item(index)?);
        let (first, last) = (end(0)?, end(-1)?);
        let step: i128 = if first == last { 1 } else { values.getattr("step")?.extract()? };
        let len = (i128::from(last) - i128::from(first)) / step + 1;
        return Ok(Integers::Range { start: first, step: step as u64, len: len as u128 });
    }
    let quickly =
        array_within::<i64>(limits, values).or_else(|| array_within::<u64>(limits, values));
    quickly
        .unwrap_or_else(|| items(name, values, |value| integer(limits, value)))
        .map(Integers::List)
}

/// The values of a contiguous array of `T`, if it is one and they are all within the limits.
fn array_within<T: numpy::Element + Copy + Into<i128>>(
    limits: Limits,
    values: &Bound<PyAny>,
) -> Option<PyResult<Vec<u64>>> {
    let array = values.cast::<PyArray1<T>>().ok()?.try_readonly().ok()?;
    let checked = array.as_slice().ok()?.iter().map(|&value| limits.check(value).ok());
    let are_within = checked.clone().all(|value| value.is_some());
    are_within
        .then(|| arrays::collect(checked.len(), &format!("{}s", limits.name), checked.flatten()))
}
