//! Boards as people write them.
//!
//! Every card must be found exactly once, so a line that is wrongly passed over ends in an error.
//! Only the arrangement could be misread, and `layout` refuses where that is in doubt.

mod grid;
mod layout;
mod sheet;
mod slots;
mod write;

use super::{ParseError, encoding, words};
use crate::{Card, CardSet, InvalidBoard, Position, Rules, Setup};
use sheet::Sheet;

/// Why text gave no position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// The text is not a board.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// It is a board, but not a possible one under the rules.
    #[error(transparent)]
    Invalid(#[from] InvalidBoard),
    /// The same, and the fault lies on these lines of the text.
    #[error("{fault} ({})", name_lines(lines))]
    #[allow(missing_docs)]
    InvalidAt { fault: InvalidBoard, lines: Vec<usize> },
    /// The text does not settle which card is in which column. This says how to write it.
    #[error("{0}")]
    Ambiguous(String),
}

fn name_lines(lines: &[usize]) -> String {
    let numbers: Vec<_> = lines.iter().map(usize::to_string).collect();
    format!("line{} {}", if lines.len() > 1 { "s" } else { "" }, numbers.join(" and "))
}

/// Reads a board by columns, as [`Position`] displays it, or by rows, as a screen shows it.
///
/// ```
/// use freecell::{Rules, notation::read_board};
///
/// let position = read_board("FC: - 2♥\nAS 2c\n2d ah\nAD\n2S AC".as_bytes(), Rules::new(2, 4, 2)?)?;
/// assert_eq!(position.free_cells(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_board(bytes: &[u8], rules: Rules) -> Result<Position, BoardError> {
    let sheet = Sheet::read(words::lines(&encoding::decode(bytes)?), rules)?;
    let found = sheet.cards().fold(CardSet::EMPTY, |found, (card, _)| found | CardSet::of(card));
    let missing = rules.deck() - found;
    if let Some(fault) = sheet.mistyped_line(missing) {
        return Err(fault.into());
    }
    let columns = layout::columns(&sheet, rules).map_err(|error| match error {
        // A card too few spoils the shape, and is the cause worth naming.
        BoardError::Ambiguous(_) if !missing.is_empty() => InvalidBoard::Missing(missing).into(),
        BoardError::Ambiguous(_) => repeated_card(&sheet).map_or(error, BoardError::Parse),
        _ => error,
    })?;
    let cells = sheet.cells.as_ref().map(|cells| cells.value.clone()).unwrap_or_default();
    let foundations = sheet.foundations.as_ref().map_or([0; 4], |homes| homes.value);
    Setup { rules, columns, cells, foundations }.try_into().map_err(|fault| locate(fault, &sheet))
}

fn lines_with(card: Card, sheet: &Sheet) -> Vec<usize> {
    let places = sheet.cards().filter(|&(other, _)| other == card);
    let mut lines: Vec<_> = places.map(|(_, word)| word.line).take(2).collect();
    lines.dedup();
    lines
}

fn repeated_card(sheet: &Sheet) -> Option<ParseError> {
    let mut seen = CardSet::EMPTY;
    sheet.cards().find_map(|(card, word)| {
        let again = seen.contains(card);
        seen |= CardSet::of(card);
        again.then(|| {
            word.fault(format!("{card} appears twice ({})", name_lines(&lines_with(card, sheet))))
        })
    })
}

fn locate(fault: InvalidBoard, sheet: &Sheet) -> BoardError {
    let lines = match fault {
        InvalidBoard::Twice { card, .. } | InvalidBoard::NotInDeck { card, .. } => {
            lines_with(card, sheet)
        }
        InvalidBoard::CellCount { .. } => {
            sheet.cells.iter().map(|cells| cells.label.line).collect()
        }
        InvalidBoard::FoundationTooHigh { .. } => {
            sheet.foundations.iter().map(|homes| homes.label.line).collect()
        }
        _ => return fault.into(),
    };
    BoardError::InvalidAt { fault, lines }
}
