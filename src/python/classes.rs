//! What a `Game` and a `Positions` hold. Arguments are read from these, and their methods in turn
//! read arguments, so those are apart, in `game.rs` and `positions.rs`.

use std::sync::Arc;

use pyo3::prelude::*;

use super::spare_room;
use crate::heuristic::FeatureValues;
use crate::solver::Plan;
use crate::{Autoplay, Game, Position};

/// One game of FreeCell, with undo.
///
/// Give one of `seed` (0 to 2**64 - 1), `deal` (a Microsoft or FreeCell Pro number) and `board`
/// (text, or another game's position). With none, a random seed is drawn and kept in `seed`.
/// `autoplay` applies at once and after every move; by default nothing goes home unasked.
///
/// `layout` says whether the lines of a board's text are `"rows"`, `"columns"` or a `"screen"`.
/// Without it, text that may mean another board raises `InvalidBoard`.
#[pyclass(name = "Game", module = "freecell", eq)]
#[derive(Clone)]
pub struct PyGame {
    pub game: Game,
    /// What `hint` has found, shared with this game's copies.
    pub plan: Arc<Plan>,
}

impl From<Game> for PyGame {
    fn from(game: Game) -> Self {
        Self { game, plan: Arc::default() }
    }
}

impl PartialEq for PyGame {
    fn eq(&self, other: &Self) -> bool {
        self.position() == other.position()
    }
}

impl PyGame {
    pub fn position(&self) -> &Position {
        self.game.position()
    }
}

/// An immutable batch of positions, for writing your own search.
///
/// Give one of `seeds`, `deals`, `boards`, `games` and `cards`, an array of `"cards"`
/// observations of shape `(n, 52, 2)` or `(n, 104)`. Every row is checked, and does not hold its
/// rules. `autoplay` applies at once, and after every action. Indexing with an integer gives a
/// `Game`; with a slice, integers or booleans, another `Positions`. A batch may mix rules.
#[pyclass(name = "Positions", module = "freecell", frozen, sequence)]
pub struct PyPositions {
    pub positions: Vec<Position>,
    /// The features of each position, where a search has them at hand; otherwise empty.
    pub features: Vec<FeatureValues>,
    pub autoplay: Autoplay,
}

impl Drop for PyPositions {
    fn drop(&mut self) {
        spare_room::give(std::mem::take(&mut self.positions));
    }
}
