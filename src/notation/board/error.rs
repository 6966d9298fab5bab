//! Why text gave no position, and the advice that several errors share.

use std::fmt::Display;

use crate::notation::ParseError;
use crate::{Card, CardSet, InvalidBoard, Rules};

/// Why text gave no position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BoardError {
    /// The text is not a board.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// It is a board, but not a possible one under the rules.
    #[error(transparent)]
    Invalid(#[from] InvalidBoard),
    /// The text settles no board under the rules. This says why, and what to write or to give.
    #[error("{0}")]
    Unsettled(String),
}

/// The error for text that may mean another board. The `doubt` ends with how to mend the text.
pub fn in_doubt(doubt: &str) -> BoardError {
    let way_out = "give layout= or --layout (rows, columns or screen) to take it as it stands";
    BoardError::Unsettled(format!("the board is ambiguous, as {doubt}; or {way_out}"))
}

pub fn several(things: &str) -> BoardError {
    BoardError::Unsettled(format!("the text holds several {things}: give one board at a time"))
}

/// The advice for a board whose cards are a whole deck of fewer ranks.
pub fn small_deck(found: CardSet, rules: Rules) -> Option<BoardError> {
    let ranks = (1..rules.ranks()).find(|&ranks| found == CardSet::below_rank(ranks))?;
    let cause = format!("missing from the board: every card past a deck of {ranks} ranks");
    Some(other_rules(cause, "ranks", ranks))
}

/// Refuses more cells than the rules have, and fewer if the text shows that those are all.
pub fn check_cells(cells: &[Option<Card>], are_all: bool, rules: Rules) -> Result<(), BoardError> {
    let (found, expected) = (cells.len(), rules.cells().into());
    if found > expected || found < expected && (are_all || cells.last() == Some(&None)) {
        let cause = format!("the rules have {expected} cells, but the board marks {found}");
        return Err(other_rules(cause, "cells", found));
    }
    Ok(())
}

/// The error for a board that would fit if the rules' argument `name` had this `value`.
pub fn other_rules(cause: impl Display, name: &str, value: impl Display) -> BoardError {
    let option = format!("--{name} {value}").replace('_', "-").replace('"', "");
    let advice =
        format!("name it with --game or rules=, or give {option}, or Rules({name}={value})");
    BoardError::Unsettled(format!("{cause}; if it is of another game, {advice}"))
}
