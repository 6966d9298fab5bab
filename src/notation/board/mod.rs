//! Boards as people write them.
//!
//! JSON names its parts, and `json` reads it. Other text goes through three steps:
//!
//! 1. `entries` finds the cards and gaps in each line.
//! 2. `sheet` says what each line is, with `top` for the cells and foundations.
//! 3. `layout` chooses among the `readings` of the lines, on the evidence of `grid` and `shape`.
//!
//! Every card must be found exactly once, so a line that is wrongly passed over ends in an error.
//! Only the arrangement could be misread, and there a doubt is an error too.

mod entries;
mod error;
mod grid;
mod json;
mod layout;
mod readings;
mod shape;
mod sheet;
mod top;
mod write;

pub use error::BoardError;
pub use layout::Layout;

use super::cards::numbered_card;
use super::encoding;
use super::words::{self, Word};
use crate::{Card, CardSet, InvalidBoard::Missing, Position, Rules};
use error::{in_doubt, several, small_deck};
use sheet::Sheet;

/// Reads a board by columns, as [`Position`] displays it; by rows, as on a screen; or as JSON.
/// With the `layout` of the lines, it takes them as they stand.
///
/// ```
/// use freecell::{Rules, notation::read_board};
///
/// let text = "FC: - 2♥\nAS 2c\n2d ah\nAD\n2S AC";
/// let position = read_board(text.as_bytes(), Rules::new(2, 4, 2)?, None)?;
/// assert_eq!(position.free_cells(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_board(
    bytes: &[u8],
    rules: Rules,
    layout: Option<Layout>,
) -> Result<Position, BoardError> {
    let text = encoding::text(bytes)?;
    let read = match json::Board::find(&text) {
        Some(Ok(board)) => board.position(rules),
        // Braces and quotes may also be mere decoration around lines of cards.
        Some(Err(fault)) => read_text(&text, rules, layout).map_err(|_| fault.into()),
        None => read_text(&text, rules, layout),
    };
    read.map_err(|error| encoding::undecoded(&text).map_or(error, BoardError::Parse))
}

/// Ranks that are numbers count from 1, or else from 0: only one of the two makes up the deck.
fn read_text(text: &str, rules: Rules, layout: Option<Layout>) -> Result<Position, BoardError> {
    let read = |lines: &[Vec<Word>]| {
        let sheet = Sheet::read(lines, rules)?;
        let (position, doubt) = layout::read(&sheet, layout).map_err(|it| explain(it, &sheet))?;
        doubt.map_or(Ok(position), |doubt| Err(in_doubt(&doubt)))
    };
    let mut lines: Vec<_> = words::lines(text).into_iter().map(entries::tidy).collect();
    read(&lines).or_else(|from_one| {
        let mut numbers = Vec::new();
        for line in &mut lines {
            let after_label = line.iter().rposition(|word| word.text == ":").unwrap_or(0);
            for word in &mut line[after_label..] {
                let Some((number, suit)) = numbered_card(&word.text) else { continue };
                numbers.push(number);
                let Some(card) = Card::of(number, suit) else { continue };
                word.text = card.to_string();
            }
        }
        // If both fail, the text itself hints at which error is the true one.
        let starts_at_zero = numbers.contains(&0) && numbers.contains(&1) && !numbers.contains(&13);
        read(&lines).map_err(|from_zero| if starts_at_zero { from_zero } else { from_one })
    })
}

/// A fault of the deck spoils the shape too, and is the cause worth naming.
fn explain(error: BoardError, sheet: &Sheet) -> BoardError {
    // A top row accounts for the cards that are home, which only seem to be missing.
    if shape::could_be_screen(sheet) {
        return error;
    }
    let found = sheet.cards().fold(CardSet::EMPTY, |found, (card, _)| found | CardSet::of(card));
    let (missing, decks) = (sheet.rules.deck() - found, sheet.cards().count() as u32 / found.len());
    let typo = || sheet.mistyped_line(missing).map(BoardError::Parse);
    match (small_deck(found, sheet.rules).or_else(typo), error) {
        (Some(cause), _) => cause,
        _ if missing.is_empty() && decks > 1 => several("decks"),
        (_, error @ BoardError::Parse(_)) => error,
        (_, BoardError::Unsettled(_)) if !missing.is_empty() => Missing(missing).into(),
        (_, error) => repeated_card(sheet).unwrap_or(error),
    }
}

fn repeated_card(sheet: &Sheet) -> Option<BoardError> {
    let mut lines = std::collections::HashMap::new();
    sheet.cards().find_map(|(card, &Word { line, .. })| {
        let first = lines.insert(card, line)?;
        Some(BoardError::Unsettled(format!("{card} appears twice, in lines {first} and {line}")))
    })
}
