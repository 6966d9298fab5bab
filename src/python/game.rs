//! `freecell.Game`.

use numpy::{PyArray1, PyArrayDyn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};

use super::arguments::{self, AUTOPLAYS, Argument, integer, wrong_type};
use super::arrays;
use super::classes::PyGame;
use super::deals;
use super::errors::IllegalMove;
use super::pickling::{self, Reduced};
use super::rules::{self, PyRules};
use crate::notation::{Layout, read_board, read_move, write_action};
use crate::observe::View;
use crate::stored;
use crate::{Action, Autoplay, Game, Move, Origin, Position, Refusal, Setup};

pub fn action(value: &Bound<PyAny>) -> PyResult<Action> {
    Ok(Action::try_from(integer(Action::INDICES, value)? as u16)?)
}

const UNDO_STEPS: &str = "steps that can be undone";

const LAYOUTS: [(&str, Layout); 3] =
    [("rows", Layout::Rows), ("columns", Layout::Columns), ("screen", Layout::Screen)];

/// An action index, or a move in standard notation.
#[derive(Clone, Copy)]
enum Play {
    Indexed(Action),
    Written(Move),
}

impl Play {
    fn new(value: &Bound<PyAny>) -> PyResult<Self> {
        match value.cast::<PyString>() {
            Ok(text) => Ok(Self::Written(read_move(&text.to_string_lossy())?)),
            Err(_) => action(value).map(Self::Indexed),
        }
    }

    fn check(self, position: &Position) -> Result<(), Refusal> {
        match self {
            Self::Indexed(action) => position.check(action),
            Self::Written(written) => position.resolve(written).map(drop),
        }
    }

    fn describe(self, position: &Position) -> String {
        match self {
            Self::Indexed(action) => position.describe(action),
            Self::Written(written) => position.describe_move(written),
        }
    }
}

impl PyGame {
    fn reserve_step(&mut self) -> PyResult<()> {
        let history = &mut self.game.history;
        history.try_reserve(1).map_err(|_| arrays::no_room(history.len() + 1, UNDO_STEPS))
    }

    fn refused(&self, play: Play, reason: Refusal) -> PyErr {
        IllegalMove::new_err(format!("cannot {}: {reason}", play.describe(self.position())))
    }
}

#[pymethods]
impl PyGame {
    #[new]
    #[pyo3(
        signature = (*, seed=None, deal=None, board=None, rules=None, autoplay=None, layout=None),
        text_signature = "(*, seed=None, deal=None, board=None, rules=None, autoplay='off', layout=None)"
    )]
    fn new(
        seed: Argument,
        deal: Argument,
        board: Argument,
        rules: Argument,
        autoplay: Argument,
        layout: Argument,
    ) -> PyResult<Self> {
        let rules = rules::given(rules)?;
        let autoplay = autoplay.map_or(Ok(Autoplay::Off), arguments::autoplay)?;
        let layout = layout.map(|name| arguments::choice("layout", name, &LAYOUTS)).transpose()?;
        let start = match (seed.or(deal), board.map(|board| arguments::text("board", board))) {
            (None, Some(Ok(text))) => {
                Some((read_board(&text, rules.unwrap_or_default(), layout)?, Origin::Board))
            }
            _ if layout.is_none() => deals::one(rules, seed, deal, board)?,
            _ => return Err(PyValueError::new_err("give layout only with a board that is text")),
        };
        let (position, origin) = match start {
            Some(start) => start,
            None => {
                let seed = crate::env::stream_seed(arguments::entropy()?);
                (Position::from_seed(rules.unwrap_or_default(), seed), Origin::Seed(seed))
            }
        };
        Ok(Game::new(position, origin, autoplay).into())
    }

    /// The indices of the legal actions, ascending.
    fn legal_actions<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        arrays::indices(py, self.position().legal_actions().iter())
    }

    /// Whether each of the 260 actions is legal.
    fn action_mask<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        arrays::bool_masks(py, &[], [self.position().legal_actions()])
    }

    /// Play an action index, or one move in standard notation such as `"3a"`.
    ///
    /// A written move is its source and then its destination: columns `1` to `10`, cells `a` to `g`
    /// and `k` to `m`, and `h` for the foundation. It uses the very slot that it names, so it may
    /// also go from cell to cell. To an empty column it takes the longest run that the capacity
    /// allows, or the hexadecimal count after `v`, as in `38v3`.
    ///
    /// An illegal move raises `IllegalMove` and changes nothing.
    fn play(&mut self, action: &Bound<PyAny>) -> PyResult<()> {
        let play = Play::new(action)?;
        self.reserve_step()?;
        let played = match play {
            Play::Indexed(action) => self.game.play(action),
            Play::Written(written) => self.game.play_move(written),
        };
        played.map_err(|reason| self.refused(play, reason))
    }

    /// `None` if the action or written move is legal, and otherwise the reason in words.
    fn why_not(&self, action: &Bound<PyAny>) -> PyResult<Option<String>> {
        Ok(Play::new(action)?.check(self.position()).err().map(|reason| reason.to_string()))
    }

    /// The action or written move in words.
    fn describe(&self, action: &Bound<PyAny>) -> PyResult<String> {
        Ok(Play::new(action)?.describe(self.position()))
    }

    /// The shortest written move that `play` takes for exactly this legal action.
    fn write_move(&self, action: &Bound<PyAny>) -> PyResult<String> {
        let action = self::action(action)?;
        write_action(self.position(), action)
            .map_err(|reason| self.refused(Play::Indexed(action), reason))
    }

    /// The legal action that a written move stands for: the inverse of `write_move`.
    ///
    /// A move that is illegal, or that only changes slots, raises `IllegalMove`.
    fn read_move(&self, text: &Bound<PyAny>) -> PyResult<u16> {
        let text = text.cast::<PyString>().map_err(|_| wrong_type("text", "a str", text))?;
        let written = read_move(&text.to_string_lossy())?;
        let action = self.position().action_of(written);
        Ok(action.map_err(|reason| self.refused(Play::Written(written), reason))?.index())
    }

    /// The most cards that one move can carry onto a card, or to an empty column (0 if none is).
    #[pyo3(signature = (to_empty=false))]
    fn capacity(&self, to_empty: bool) -> u32 {
        self.position().capacity(to_empty)
    }

    /// Send home every card that can go, or only those that cannot lose a win, and return how many.
    ///
    /// Each card counts as a move, and the whole collect as one undo step.
    #[pyo3(signature = (safe=false))]
    fn collect(&mut self, safe: bool) -> PyResult<u32> {
        self.reserve_step()?;
        Ok(self.game.collect(if safe { Autoplay::Safe } else { Autoplay::All }))
    }

    /// Take back one play with its autoplay, or one whole collect.
    ///
    /// At the deal this raises `IllegalMove`.
    fn undo(&mut self) -> PyResult<()> {
        Ok(self.game.undo()?)
    }

    #[doc = include_str!("../observe/columns.md")]
    #[pyo3(signature = (kind=None), text_signature = "($self, kind='features')")]
    fn observe<'py>(&self, py: Python<'py>, kind: Argument) -> PyResult<Bound<'py, PyAny>> {
        let kind = kind.map_or(Ok(View::Features), arguments::view)?;
        arrays::observe(py, kind, &[], std::iter::once(self.position()))
    }

    /// An independent game with the same position and history.
    fn copy(&self) -> PyResult<Self> {
        arrays::ensure::<(Position, u64)>(self.game.history.len(), UNDO_STEPS)?;
        Ok(self.clone())
    }

    /// Each column's cards, bottom first.
    #[getter]
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let columns = Setup::from(*self.position()).columns.into_iter();
        let columns = columns.map(|cards| PyTuple::new(py, cards.into_iter().map(u8::from)));
        PyTuple::new(py, columns.collect::<PyResult<Vec<_>>>()?)
    }

    /// Each cell's card, or `None`.
    #[getter]
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(
            py,
            Setup::from(*self.position()).cells.into_iter().map(|cell| cell.map(u8::from)),
        )
    }

    /// The number of cards home in clubs, diamonds, hearts and spades.
    #[getter]
    fn foundations(&self) -> (u8, u8, u8, u8) {
        self.position().foundations().into()
    }

    /// Whether every card is home.
    #[getter]
    fn won(&self) -> bool {
        self.position().is_won()
    }

    /// Whether the game is not won and no action is legal.
    #[getter]
    fn stuck(&self) -> bool {
        self.position().is_stuck()
    }

    /// The moves made: one for a supermove, and one for each card collected.
    #[getter]
    fn moves(&self) -> u64 {
        self.game.moves()
    }

    /// The rules in force.
    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.position().rules())
    }

    /// What goes home after each move: `"off"`, `"safe"` or `"all"`.
    #[getter]
    fn autoplay(&self) -> &'static str {
        arguments::name_of(self.game.autoplay(), &AUTOPLAYS)
    }

    /// The seed that dealt this game, if one did.
    #[getter]
    fn seed(&self) -> Option<u64> {
        self.game.origin().value().filter(|_| matches!(self.game.origin(), Origin::Seed(_)))
    }

    /// The number of this deal, if it has one.
    #[getter]
    fn deal(&self) -> Option<u64> {
        self.game.origin().value().filter(|_| matches!(self.game.origin(), Origin::Number(_)))
    }

    fn __str__(&self) -> String {
        self.position().to_string()
    }

    fn __repr__(&self) -> String {
        let origin = self.game.origin();
        let (home, deck) = (self.position().home().len(), self.position().rules().deck_size());
        format!("<Game of {origin}, move {}, {home} of {deck} cards home>", self.moves())
    }

    fn __copy__(&self) -> PyResult<Self> {
        self.copy()
    }

    fn __deepcopy__(&self, _memo: &Bound<PyAny>) -> PyResult<Self> {
        self.copy()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Reduced<'py>> {
        pickling::reduce::<Self>(py, &stored::write_game(&self.game))
    }

    #[staticmethod]
    fn _restore(stored: &[u8]) -> PyResult<Self> {
        Ok(pickling::restore(stored::read_game, stored)?.into())
    }
}
