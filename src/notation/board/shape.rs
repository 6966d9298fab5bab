//! The shapes that a deal has, and that play can make of it.

use super::entries::Entry;
use super::sheet::{CardLine, Sheet};
use crate::{Card, Position, Rules, Setup};

fn dealt_heights(rules: Rules) -> impl Iterator<Item = usize> {
    let cards = rules.deck_size() as usize - usize::from(rules.filled_cells());
    let count = usize::from(rules.columns());
    (0..count).map(move |column| cards.saturating_sub(column).div_ceil(count))
}

pub fn lengths(lines: &[CardLine]) -> Vec<usize> {
    lines.iter().map(|line| line.cards().count()).collect()
}

pub fn is_fresh(position: &Position) -> bool {
    Setup::from(*position).columns.iter().map(Vec::len).eq(dealt_heights(position.rules()))
}

/// Whether some deal leads to the position: past its dealt height, each column builds down, and
/// one that was dealt no card starts with a card that may start it.
///
/// That is also enough. Played backwards, such cards, and those in cells or at home, can be put on
/// any column that is short.
pub fn could_be_reached(position: &Position) -> bool {
    let Setup { columns, rules, .. } = Setup::from(*position);
    columns.iter().zip(dealt_heights(rules)).all(|(cards, height)| {
        let mut added = cards.windows(2).skip(height.saturating_sub(1));
        added.all(|pair| rules.build().fits(pair[1], pair[0]))
            && cards.first().is_none_or(|&first| height > 0 || rules.starters().contains(first))
    })
}

pub fn are_dealt_columns(lines: &[CardLine], rules: Rules) -> bool {
    lengths(lines).into_iter().eq(dealt_heights(rules))
}

pub fn are_dealt_rows(lines: &[CardLine], rules: Rules) -> bool {
    let width = |depth| dealt_heights(rules).filter(|&height| height > depth).count();
    lengths(lines).into_iter().eq((0..).map(width).take_while(|&width| width > 0))
}

/// Whether no line is longer than the one above it, or than the table is wide.
pub fn could_be_rows(lines: &[CardLine], rules: Rules) -> bool {
    let lengths = lengths(lines);
    lengths.first() <= Some(&rules.columns().into()) && lengths.iter().rev().is_sorted()
}

/// Whether gaps could be put in the lines to make the rows of a position that could be reached.
///
/// The tallest columns of a deal are on the left, so each card may as well take the first place
/// that it can.
pub fn could_be_played_rows(lines: &[CardLine], rules: Rules) -> bool {
    // Two blank lines between too few lines are empty columns: nobody spaces rows so.
    let is_spread = lines.iter().skip(1).any(|line| line.blanks_before > 1);
    could_be_rows(lines, rules)
        && !(is_spread && lines.len() < rules.columns().into())
        && !lines.iter().any(CardLine::is_empty)
        && lines.windows(2).zip(1..).all(|(pair, depth)| {
            let mut places = pair[0].cards().zip(dealt_heights(rules));
            pair[1].cards().all(|card| {
                places.any(|(above, height)| depth < height || rules.build().fits(card, above))
            })
        })
}

/// Whether, with gaps in the right places, the lines would be the screen of a game, with its cells
/// or its foundations first.
pub fn could_be_screen(sheet @ &Sheet { rules, .. }: &Sheet) -> bool {
    let Some((row, rows)) = sheet.top_row() else { return false };
    let cells = usize::from(rules.cells());
    let cards: Vec<_> = row.entries.iter().filter(|at| at.card.is_some()).cloned().collect();
    let makes_up_deck = |cards: &[Entry], in_cells: usize| {
        let slots: Vec<_> = (0..in_cells).chain(cells..cells + 4).collect();
        let top = sheet.top.with_row(cards, &slots, rules).filter(|_| cards.len() <= slots.len());
        top.is_some_and(|top| top.over(dealt_across(rows, sheet.width()), rules).is_ok())
    };
    let orders = [cards.iter().rev().cloned().collect(), cards];
    could_be_played_rows(rows, rules)
        && orders.iter().any(|cards| (0..=cells).any(|count| makes_up_deck(cards, count)))
}

/// Whether a game could have reached the rows of a deal with the last one set further right.
pub fn could_be_indented(rows: &[CardLine], rules: Rules) -> bool {
    let [.., above, last] = rows else { return false };
    let (width, length) = (above.cards().count(), last.cards().count());
    (1..=width.saturating_sub(length)).any(|indent| {
        let pairs = last.cards().zip(above.cards().skip(indent));
        pairs.skip(length.saturating_sub(indent)).all(|(card, on)| rules.build().fits(card, on))
    })
}

pub fn dealt_across(rows: &[CardLine], count: usize) -> Vec<Vec<Card>> {
    let cards = || rows.iter().flat_map(CardLine::cards);
    (0..count).map(|column| cards().skip(column).step_by(count).collect()).collect()
}

/// Whether a line leaves room for a card, between two of its own or by a deeper indent.
pub fn shows_gaps(lines: &[CardLine]) -> bool {
    let pairs = || lines.iter().flat_map(|line| line.entries.windows(2));
    let is_delimited = pairs().all(|pair| pair[0].word.field < pair[1].word.field);
    let place = |entry: &Entry| if is_delimited { entry.word.field } else { entry.word.end };
    let steps = || pairs().map(|pair| place(&pair[1]) - place(&pair[0]));
    // A paste often loses the indent of its first line.
    let indents = || lines.iter().skip(1).filter_map(|line| line.entries.first()).map(place);
    let indent = indents().max().zip(indents().min()).map_or(0, |(most, least)| most - least);
    steps().min().is_some_and(|least| indent >= least || steps().any(|step| step >= 2 * least))
}
