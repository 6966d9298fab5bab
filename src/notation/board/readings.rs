//! The position that the lines give as columns, as rows or as a screen, for `layout` to choose.

use super::error::{BoardError, other_rules};
use super::grid::Grid;
use super::shape::{
    self, are_dealt_columns, are_dealt_rows, could_be_rows, dealt_across, shows_gaps,
};
use super::sheet::Sheet;
use crate::{Card, InvalidBoard, Position};

/// A position, and any doubt about it: why the text may mean another, and how to mend that.
pub type Reading = Result<(Position, Option<String>), BoardError>;

pub const ROWS_ADVICE: &str = "put the numbers 1 2 3 ... above the rows and \"-\" in each gap";
const EMPTY_ADVICE: &str = "write \":\" on a line of its own for each empty column";

/// The grid of all the lines, if a header or a gap shows that they stand in one.
pub fn shown_grid(sheet: &Sheet) -> Option<Grid<'_>> {
    Grid::find(sheet.rows(), sheet, false)
        .filter(|grid| sheet.header.is_some() || grid.has_gap() && grid.columns().is_ok())
}

/// The lines as rows, if a grid, a header or the shape of a deal speaks for that.
pub fn rows(sheet: &Sheet) -> Option<Reading> {
    let rows = sheet.rows();
    let ends_with_gaps = shows_gaps(&rows[rows.len().saturating_sub(3)..]);
    match shown_grid(sheet) {
        Some(grid) => Some(in_grid(sheet, &grid)),
        None if are_dealt_rows(rows, sheet.rules) && !ends_with_gaps => {
            let doubt = Grid::find(rows, sheet, true).and_then(|grid| grid.doubt(sheet));
            Some(reading(sheet, dealt_across(rows, sheet.width()), doubt))
        }
        None => sheet.header.as_ref().map(|_| Err(unaligned(sheet))),
    }
}

/// The lines as the rows that the caller says they are, with a guess where they show no grid.
pub fn known_rows(sheet: &Sheet) -> Reading {
    let guess = || Grid::find(sheet.rows(), sheet, true).ok_or_else(|| unaligned(sheet));
    rows(sheet).filter(Result::is_ok).unwrap_or_else(|| in_grid(sheet, &guess()?))
}

fn in_grid(sheet: &Sheet, grid: &Grid) -> Reading {
    reading(sheet, grid.columns()?, grid.doubt(sheet))
}

fn reading(sheet: &Sheet, columns: Vec<Vec<Card>>, doubt: Option<String>) -> Reading {
    Ok((sheet.top.over(columns, sheet.rules)?, doubt))
}

fn unaligned(sheet: &Sheet) -> BoardError {
    let count = sheet.width();
    let uneven = sheet.rows().iter().find(|row| row.entries.len() != count);
    let line = uneven.and_then(|row| row.entries.first()).map_or(0, |entry| entry.word.line);
    BoardError::Unsettled(format!(
        "the rows from line {line} on are ambiguous, as they do not line up with {count} columns: \
         give each row {count} entries, with \"-\" for a gap"
    ))
}

/// The first line as a top row and the others as rows, if a gap, a header or the caller says so.
pub fn screen(sheet: &Sheet, is_known: bool) -> Option<(Position, Option<String>)> {
    let ((row, rows), rules) = (sheet.top_row()?, sheet.rules);
    let (grid, cells) = (Grid::find(rows, sheet, is_known)?, usize::from(rules.cells()));
    let is_full = row.entries.len() == cells + 4;
    let slots = if is_full { (0..cells + 4).collect() } else { grid.slots_of(&row.entries)? };
    let with = |slots: &[usize]| {
        sheet.top.with_row(&row.entries, slots, rules)?.over(grid.columns().ok()?, rules).ok()
    };
    let position = with(&slots)?;
    let homes_first: Vec<_> = slots.iter().map(|slot| (slot + cells) % (cells + 4)).collect();
    let has_two_orders = with(&homes_first).is_some_and(|other| other != position);
    let is_unsure = has_two_orders || !is_full && grid.rests_on_blanks();
    let doubt = is_unsure.then(|| top_row_doubt(sheet)).or(grid.doubt(sheet));
    let has_gap = grid.has_gap() || slots.last() >= Some(&slots.len()) || row.marks_gap();
    (has_gap || is_known || sheet.header.is_some()).then_some((position, doubt))
}

/// The lines as the screen that the caller says they are. Its top row may be blank or labelled.
pub fn known_screen(sheet: &Sheet) -> Reading {
    match screen(sheet, true) {
        Some(reading) => Ok(reading),
        None if shape::could_be_screen(sheet) => Err(BoardError::Unsettled(top_row_doubt(sheet))),
        None => known_rows(sheet),
    }
}

/// Only for a sheet that has a [`top_row`](Sheet::top_row).
pub fn top_row_doubt(sheet: &Sheet) -> String {
    format!(
        "line {} could be a top row of cells and foundations, in either order or with gaps lost: \
         put those after \"Freecells:\" and \"Foundations:\", even if empty, and {ROWS_ADVICE}",
        sheet.lines[0].entries[0].word.line
    )
}

/// The lines as columns. If they are too few, blank lines that make up the count are the others.
pub fn columns(sheet: &Sheet, is_known: bool) -> Reading {
    let (found, expected) = (sheet.lines.len(), sheet.width());
    let empty = expected.checked_sub(found).ok_or_else(|| miscounted(sheet))?;
    if sheet.lines_with_cards == 0 {
        return reading(sheet, vec![Vec::new(); expected], None);
    }
    let inner = || sheet.lines.iter().skip(1).map(|line| line.blanks_before);
    let between: usize = inner().sum();
    let blanks = sheet.lines[0].blanks_before + between + sheet.blanks_after;
    let counts_outer = blanks == empty;
    let is_double_spaced = blanks + 1 >= found + 2 * empty && inner().all(|run| run % 2 == 1);
    if empty > 0 && !counts_outer && (between != empty || is_double_spaced && !is_known) {
        return Err(miscounted(sheet));
    }
    let (mut columns, mut numbering) = (Vec::with_capacity(expected), None);
    for (index, line) in sheet.lines.iter().enumerate() {
        if empty > 0 && (index > 0 || counts_outer) {
            columns.resize(columns.len() + line.blanks_before, Vec::new());
        }
        if let Some((number, word)) = &line.number {
            let first = number.wrapping_sub(columns.len());
            if *numbering.get_or_insert(first) != first {
                return Err(word.fault("the numbers of the lines skip a column").into());
            }
        }
        columns.push(line.cards().collect());
    }
    columns.resize(expected, Vec::new());
    // PySolFC and KPatience export labels and then a line for each column, so a blank line after
    // the columns is one of them. One before them may as well set them off from the labels.
    let is_export = sheet.top.is_given() && sheet.lines[0].blanks_before == 0;
    let doubt = format!("a blank line may be a column, or mere spacing: {EMPTY_ADVICE}");
    reading(sheet, columns, (empty > 0 && between != empty && !is_export).then_some(doubt))
}

fn miscounted(sheet @ Sheet { lines, rules, .. }: &Sheet) -> BoardError {
    let (lengths, deck) = (shape::lengths(lines), rules.deck_size() as usize);
    let (found, expected) = (lines.len(), sheet.width());
    let fault = InvalidBoard::ColumnCount { found, expected: rules.columns() };
    let other = rules.with_columns(found.min(99) as u8);
    let last = lengths[found - 1];
    // Rows of which the first is short have an empty column, and show it by a gap.
    let are_rows = could_be_rows(lines, *rules) && (lengths[0] == expected || shows_gaps(lines));
    let or_rows = if are_rows { &format!("; if the lines are rows, {ROWS_ADVICE}") } else { "" };
    let may_end_in_cells = sheet.top.cells_at.is_none() && last <= rules.cells().into();
    BoardError::Unsettled(if lengths == [deck] || deck > expected && lengths == vec![1; deck] {
        format!(
            "a flat list of {deck} cards is ambiguous, as it could be in dealing order or in \
             column order: write a line per column, or a line per row of {expected}"
        )
    } else if found < expected && !other.as_ref().is_ok_and(|&it| are_dealt_columns(lines, it)) {
        format!(
            "the board has only {found} of {expected} columns, so it is ambiguous which are \
             empty: {EMPTY_ADVICE}{or_rows}"
        )
    } else if !are_rows && may_end_in_cells && (found == expected + 1 || other.is_err()) {
        format!("{fault}; if the last line holds the cells, put \"Freecells:\" before it")
    } else if !are_rows && other.is_ok() {
        return other_rules(fault, "columns", found);
    } else {
        format!("{fault}{or_rows}")
    })
}
