//! Decides what the lines of cards are: columns, rows, or a screen, which is rows under an
//! unlabelled top row of cells and foundations. The wrong choice would still be a valid board, so
//! nothing later would catch it.
//!
//! Take deal 617 after the move `1a`:
//!
//! ```text
//! JD
//! 7D AD 5C 3S 5S 8C 2D AH
//! ...five more rows of eight...
//!    KS KC 4H
//! ```
//!
//! Nothing in this text states its layout, so [`infer`] tries all three:
//!
//! - As rows, AD would hang below a gap. That is no board.
//! - As eight columns it is a board, but no game could have reached it. A deal puts seven cards in
//!   the second column, and play cannot have added AH, which does not fit on 2D.
//! - As a screen, with JD in a cell, it is a board that a game could have reached.
//!
//! That leaves the screen, but with a *doubt*: only blanks say that JD is in the first cell. So the
//! text is refused, as it is wherever a game could have reached two of its readings.
//! A *gap* is an empty place in a row. It is *lost* if pasting squeezed out its blanks.

use super::error::in_doubt;
use super::grid::Grid;
use super::readings::{self, ROWS_ADVICE, Reading, top_row_doubt};
use super::shape::{self, are_dealt_columns, are_dealt_rows, shows_gaps};
use super::sheet::{CardLine, Label, Sheet, cards_above};

/// What the lines of cards in a board's text are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Each line runs across the table.
    Rows,
    /// Each line is a column, exposed card last.
    Columns,
    /// Rows, under a top row of the cells and then the foundations, without labels.
    Screen,
}

/// Reads the lines in the layout that the caller gives, or the text states, or the cards imply.
/// A layout that is given leaves no doubt.
pub fn read(sheet: &Sheet, given: Option<Layout>) -> Reading {
    let (position, doubt) = match (given, sheet.header_below_cards()) {
        _ if sheet.lines_with_cards == 0 => readings::columns(sheet, false)?,
        (Some(Layout::Columns), _) => readings::columns(sheet, true)?,
        (Some(Layout::Rows), _) => readings::known_rows(sheet)?,
        (Some(Layout::Screen), _) => readings::known_screen(sheet)?,
        (None, Some(header)) => readings::screen(sheet, false).ok_or(cards_above(header))?,
        (None, None) if states_columns(sheet) => readings::columns(sheet, false)?,
        (None, None) => infer(sheet)?,
    };
    // What has the very shape of a fresh deal is one, unless it has the labels of a game in
    // progress and could be such a game that lost an indent.
    let is_filled = |cell| position.top_of(crate::Slot::Cell(cell)).is_some();
    let is_deal = shape::is_fresh(&position)
        && (0..sheet.rules.filled_cells()).all(is_filled)
        && !(sheet.top.is_given() && shape::could_be_indented(sheet.rows(), sheet.rules));
    Ok((position, doubt.filter(|_| given.is_none() && !is_deal)))
}

/// Whether the lines can only be columns, or have the form in which a position displays itself.
fn states_columns(sheet: &Sheet) -> bool {
    let Sheet { top, header, lines, rules, .. } = sheet;
    let is_plain = |line: &CardLine| line.label == Label::Colon && !line.marks_gap();
    let is_as_displayed = (top.cells_at.is_some() && top.homes_at.is_some() && header.is_none())
        && (lines.len() == sheet.width() && lines.iter().all(is_plain) && !shows_gaps(lines));
    // An error about too few columns may have led someone to add a bare colon to a deal's rows.
    let has_empty_column =
        lines.iter().any(CardLine::is_bare_colon) && !are_dealt_rows(sheet.rows(), *rules);
    sheet.has_label(Label::Column) || has_empty_column || is_as_displayed
}

fn infer(sheet: &Sheet) -> Reading {
    // 1. Try each layout that the text has evidence for. Of rows and columns, the likelier comes
    // first: it is taken if both are fresh deals, and gives the error if neither is a board.
    let screen = readings::screen(sheet, false);
    let rows = readings::rows(sheet);
    let no_grid = rows.is_none() && screen.is_none();
    let columns = allows_columns(sheet, screen.is_some()).then(|| readings::columns(sheet, false));
    let columns_first = sheet.has_label(Label::Colon)
        || sheet.header.is_none() && are_dealt_columns(&sheet.lines, sheet.rules);
    let tried = if columns_first { [columns, rows] } else { [rows, columns] };
    let mut boards: Vec<_> = tried.iter().flatten().flatten().chain(&screen).cloned().collect();
    boards.dedup_by_key(|&mut (position, _)| position);

    // 2. A board that no game could have reached loses to one that a game could have.
    let is_reached = boards.iter().any(|(position, _)| shape::could_be_reached(position));
    boards.retain(|(position, _)| !is_reached || shape::could_be_reached(position));
    let is_fresh = !boards.is_empty() && boards.iter().all(|board| shape::is_fresh(&board.0));
    let has_screen = boards.iter().any(|board| screen.as_ref().is_some_and(|it| it.0 == board.0));

    // 3. Refuse if a screen is one of two boards, or would be but for its lost gaps or the order of
    // its top row, unless the board is a fresh deal.
    if has_screen && boards.len() > 1 || !has_screen && !is_fresh && shape::could_be_screen(sheet) {
        return Err(in_doubt(&top_row_doubt(sheet)));
    }

    // 4. Refuse if rows and columns are rivals, again counting rows whose gaps are lost. Otherwise
    // take the board that is left, or give the first error.
    let has_rival = boards.len() > 1 && !is_fresh || no_grid && may_hide_rows(sheet, is_reached);
    let first = boards.into_iter().next().map(Ok).or(tried.into_iter().flatten().next());
    let advice = format!("{ROWS_ADVICE}, or start the columns with \"Column 1:\" and so on");
    let rivals = in_doubt(&format!("its lines could be columns or rows: {advice}"));
    first.filter(|_| !has_rival).ok_or(rivals)?
}

/// A row's label rules out columns. So does a header or an inner gap, but for a deal's heights.
fn allows_columns(sheet: &Sheet, is_screen: bool) -> bool {
    let under_top_row = || Grid::find(sheet.top_row().filter(|_| is_screen)?.1, sheet, false);
    let grid = readings::shown_grid(sheet).or_else(under_top_row);
    let is_deal = are_dealt_columns(&sheet.lines, sheet.rules);
    if sheet.has_label(Label::Row) {
        false
    } else if sheet.header.is_some() && !sheet.has_label(Label::Colon) {
        // A spreadsheet may number the places in a deal's columns just as it would number columns.
        is_deal && !sheet.is_drawing && !grid.as_ref().is_some_and(Grid::has_gap)
    } else {
        is_deal || !grid.as_ref().is_some_and(Grid::has_inner_gap)
    }
}

/// Whether the lines could be a game's rows that lost their gaps, or look like any other rows.
fn may_hide_rows(sheet: &Sheet, is_reached: bool) -> bool {
    let (rows, rules) = (sheet.rows(), sheet.rules);
    let are_full = shape::lengths(rows).starts_with(&[sheet.width(); 3]);
    let is_marked = sheet.has_label(Label::Colon) || are_dealt_columns(rows, rules);
    let look_like_rows = !is_marked && (shows_gaps(rows) || are_full && !is_reached);
    shape::could_be_played_rows(rows, rules) || shape::could_be_rows(rows, rules) && look_like_rows
}
