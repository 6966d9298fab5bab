//! Boards in Freecell Solver's input format.

use std::fmt;

use super::ParseError;
use crate::card::RANK_LETTERS;
use crate::{Card, CardSet, InvalidBoard, Position, Rules, Setup, Suit};

/// Why text gave no position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BoardError {
    /// The text is not a board.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// It is a board, but not a possible one under the rules.
    #[error(transparent)]
    Invalid(#[from] InvalidBoard),
}

fn foundation_text(suit: Suit, count: u8) -> String {
    let rank = count.checked_sub(1).map_or(b'0', |rank| RANK_LETTERS[usize::from(rank)]);
    format!("{}-{}", suit.letter(), rank as char)
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let setup = Setup::from(*self);
        let foundations =
            Suit::ALL.map(|suit| foundation_text(suit, setup.foundations[suit as usize]));
        let cells: Vec<_> = setup
            .cells
            .iter()
            .map(|cell| cell.map_or("-".into(), |card| card.to_string()))
            .collect();
        writeln!(f, "Foundations: {}\nFreecells: {}", foundations.join(" "), cells.join(" "))?;
        for column in &setup.columns {
            f.write_str(":")?;
            column.iter().try_for_each(|card| write!(f, " {card}"))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

/// Reads a board as [`Position`] displays it.
pub fn read_board(bytes: &[u8], rules: Rules) -> Result<Position, BoardError> {
    let mut setup = Setup { rules, columns: Vec::new(), cells: Vec::new(), foundations: [0; 4] };
    for (line, text) in (1..).zip(String::from_utf8_lossy(bytes).lines()) {
        let fault = |word: &str, expected: &str| ParseError {
            message: format!("{word:?} is not {expected}"),
            line,
            column: text[..word.as_ptr() as usize - text.as_ptr() as usize].chars().count() + 1,
        };
        let card = |word: &str| -> Result<Card, ParseError> {
            CardSet::ALL
                .iter()
                .find(|card| card.to_string() == word)
                .ok_or_else(|| fault(word, "a card"))
        };
        if let Some(rest) = text.strip_prefix("Foundations:") {
            for word in rest.split_whitespace() {
                let mut all =
                    Suit::ALL.into_iter().flat_map(|suit| (0..=13).map(move |count| (suit, count)));
                let found = all.find(|&(suit, count)| foundation_text(suit, count) == word);
                let (suit, count) = found.ok_or_else(|| fault(word, "a foundation"))?;
                setup.foundations[suit as usize] = count;
            }
        } else if let Some(rest) = text.strip_prefix("Freecells:") {
            let cells =
                rest.split_whitespace().map(|word| (word != "-").then(|| card(word)).transpose());
            setup.cells = cells.collect::<Result<_, _>>()?;
        } else if !text.trim().is_empty() {
            let cards = text.strip_prefix(':').unwrap_or(text).split_whitespace().map(card);
            setup.columns.push(cards.collect::<Result<_, _>>()?);
        }
    }
    Ok(setup.try_into()?)
}
