//! What each line of a board is: cells, foundations, a header, cards, or text around them.

use super::entries::{Entry, entries, is_gap};
use super::error::{BoardError, check_cells, other_rules};
use super::top::{Top, mistyped_foundations};
use crate::notation::ParseError;
use crate::notation::cards::{read_cards, read_foundation};
use crate::notation::words::Word;
use crate::{Card, CardSet, Rules};

const COLUMN_LABELS: &[&str] = &["column", "col", "cascade", "stack", "pile"];

/// What stands before the cards of a line, apart from its number.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    None,
    /// A colon alone. Freecell Solver starts each column with one, but people also start rows so.
    Colon,
    Column,
    Row,
}

/// A column or a row.
pub struct CardLine {
    pub entries: Vec<Entry>,
    pub label: Label,
    /// The number that it starts with.
    pub number: Option<(usize, Word)>,
    pub blanks_before: usize,
}

impl CardLine {
    pub fn cards(&self) -> impl Iterator<Item = Card> {
        self.entries.iter().filter_map(|entry| entry.card)
    }

    pub fn is_empty(&self) -> bool {
        self.cards().next().is_none()
    }

    pub fn is_bare_colon(&self) -> bool {
        self.label == Label::Colon && self.is_empty()
    }

    pub fn marks_gap(&self) -> bool {
        self.entries.iter().any(|entry| entry.card.is_none())
    }
}

/// A board whose lines are read, but not yet arranged.
#[derive(Default)]
pub struct Sheet {
    pub rules: Rules,
    pub top: Top,
    /// Whether the top is drawn as this package or Freecell Solver draws it, always above rows.
    pub is_drawing: bool,
    /// The column numbers above rows, or Freecell Solver's dashes.
    pub header: Option<Vec<Word>>,
    pub lines: Vec<CardLine>,
    pub lines_with_cards: usize,
    pub blanks_after: usize,
    /// Lines taken for a title or a footer.
    passed_over: Vec<Vec<Word>>,
}

impl Sheet {
    pub fn read(mut lines: &[Vec<Word>], rules: Rules) -> Result<Self, BoardError> {
        let mut sheet = Self { rules, ..Self::default() };
        let mut blanks = 0;
        // Text after the cards is a footer, unless more cards follow it. Then it was a mistyped
        // line of cards, so its fault is kept here to be reported.
        let mut footer: Option<ParseError> = None;
        while let Some(words) = lines.first() {
            let taken = sheet.read_above_cards(lines)?;
            lines = &lines[taken.max(1)..];
            if words.iter().all(is_gap) {
                blanks += 1;
                continue;
            }
            if taken == 0 {
                if let Some(line) = card_line(words, blanks)? {
                    footer.take().map_or(Ok(()), Err)?;
                    sheet.lines_with_cards += usize::from(!line.is_empty());
                    sheet.lines.push(line);
                    blanks = 0;
                    continue;
                }
                if sheet.lines_with_cards > 0 {
                    footer = footer.or_else(|| entries(words).err());
                }
                sheet.passed_over.push(words.clone());
            }
            if sheet.lines.is_empty() {
                blanks = 0;
            }
        }
        sheet.blanks_after = blanks;
        sheet.check_numbering()?;
        if sheet.cards().next().is_none() {
            let text = sheet.passed_over.iter().find_map(|words| entries(words).err());
            return Err(text.unwrap_or_else(|| ParseError::at_start("the board is empty")).into());
        }
        check_cells(&sheet.top.cells, false, rules)?;
        straighten(&mut sheet.lines);
        Ok(sheet)
    }

    pub fn width(&self) -> usize {
        self.rules.columns().into()
    }

    /// Every card given, with a word of the line that gives it.
    pub fn cards(&self) -> impl Iterator<Item = (Card, &Word)> {
        let in_lines = self.lines.iter().flat_map(|line| &line.entries);
        self.top.cards().chain(in_lines.filter_map(|entry| Some((entry.card?, &entry.word))))
    }

    /// The lines that could be rows: all but bare colons at the end.
    pub fn rows(&self) -> &[CardLine] {
        let last = self.lines.iter().rposition(|line| !line.is_bare_colon());
        &self.lines[..last.map_or(0, |last| last + 1)]
    }

    pub fn header_below_cards(&self) -> Option<&[Word]> {
        let first = self.lines.iter().find(|line| !line.is_empty())?;
        self.header.as_deref().filter(|header| first.entries[0].word.line < header[0].line)
    }

    /// Splits off the first line if it could be a screen's top row, of cells and foundations.
    pub fn top_row(&self) -> Option<(&CardLine, &[CardLine])> {
        let (row, rows) = self.lines.split_first()?;
        let is_on_top = self.header.is_none() || self.header_below_cards().is_some();
        (is_on_top && row.label == Label::None && !row.is_empty()).then_some((row, rows))
    }

    pub fn has_label(&self, label: Label) -> bool {
        self.lines.iter().any(|line| line.label == label)
    }

    /// Explains why cards are `missing`, if a line that was taken for a title or a footer looks
    /// like mistyped cards or foundations: returns that line's fault.
    pub fn mistyped_line(&self, missing: CardSet) -> Option<ParseError> {
        let top_card = |(suit, count): (_, u8)| Card::of(count.checked_sub(1)?, suit);
        let named = |word: &Word| read_foundation(&word.text).and_then(top_card);
        let is_short = |word: &Word| word.text.chars().count() <= 3 && !word.is_digits();
        self.passed_over.iter().filter(|_| !missing.is_empty()).find_map(|words| {
            let names_missing = words.iter().filter_map(named).any(|card| missing.contains(card));
            let may_be_cards = names_missing || words.iter().all(is_short);
            mistyped_foundations(words).or_else(|| entries(words).err().filter(|_| may_be_cards))
        })
    }

    /// Takes in the cells, foundations or header that `lines` start with, and counts their lines.
    fn read_above_cards(&mut self, lines: &[Vec<Word>]) -> Result<usize, BoardError> {
        let words = &lines[0];
        if self.top.read_labelled(words)? || self.top.read_pile(words)? {
            Ok(1)
        } else if self.top.read_lettered(lines)? {
            check_cells(&self.top.cells, true, self.rules)?;
            self.is_drawing = true;
            Ok(2)
        } else if let Some(index) = self.top.read_solvers(lines)? {
            let (dashes, found) = (&lines[index], lines[index].len());
            if found != self.width() {
                let cause = format!("the board has {found} columns");
                return Err(other_rules(cause, "columns", found));
            }
            (self.is_drawing, self.header) = (true, Some(dashes.clone()));
            Ok(index + 1)
        } else {
            Ok(self.read_header(words)?.into())
        }
    }

    /// Takes in a line that numbers the columns, and says whether it was one.
    fn read_header(&mut self, words: &[Word]) -> Result<bool, ParseError> {
        let is_label = |word: &Word| word.is_one_of(COLUMN_LABELS) || word.is_one_of(&["row", ":"]);
        let words: Vec<_> = words.iter().filter(|word| !is_label(word)).cloned().collect();
        let numbers = words.iter().map(|word| number(word).or(word.numbered(COLUMN_LABELS)));
        let Some(mut numbers) = numbers.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let in_order = numbers.is_sorted();
        numbers.sort_unstable();
        if !numbers.into_iter().eq(1..=self.width()) {
            return Ok(false);
        }
        if !in_order {
            return Err(words[0].fault("the column numbers are out of order"));
        }
        // One line of cards may stand above the header, since it can be the cells and foundations.
        // A header that is repeated below some cards is ignored.
        if self.header.is_none() && self.lines_with_cards > 1 {
            return Err(cards_above(&words));
        } else if self.header.is_none() || self.lines_with_cards == 0 {
            self.header = Some(words);
        }
        Ok(true)
    }

    /// Checks that the lines of cards are all numbered, in rising order, or that none is. Among
    /// lines without numbers, a line that is only a number is dropped.
    fn check_numbering(&mut self) -> Result<(), ParseError> {
        let is_bare_number = |line: &CardLine| line.entries.is_empty() && line.label == Label::None;
        if self.lines.iter().any(|line| line.number.is_none()) {
            self.lines.retain(|line| !is_bare_number(line));
            let numbered = self.lines.iter().find_map(|line| line.number.as_ref());
            return numbered.map_or(Ok(()), |(_, word)| Err(word.is_not("a card")));
        }
        let numbers: Vec<_> = self.lines.iter().filter_map(|line| line.number.as_ref()).collect();
        let Some(pair) = numbers.windows(2).find(|it| it[0].0 >= it[1].0) else { return Ok(()) };
        Err(pair[1].1.fault("the numbers of the lines are out of order"))
    }
}

/// Where a card or a gap takes three characters, each `10` pushes the rest of its row along by one.
/// This pulls the rows back, if that lines all of them up.
fn straighten(lines: &mut [CardLine]) {
    let mut moved = Vec::new();
    for line in lines {
        let mut push = 0;
        for Entry { card, word } in &mut line.entries {
            let start = word.start - push;
            let is_ten = card.is_some_and(|card| card.rank() == 9);
            push += usize::from(is_ten && word.end - word.start == 3);
            moved.push((start, word.end - push, word));
        }
    }
    if moved.windows(2).all(|pair| pair[0].0 % 3 == pair[1].0 % 3) {
        moved.into_iter().for_each(|(start, end, word)| (word.start, word.end) = (start, end));
    }
}

pub fn cards_above(header: &[Word]) -> ParseError {
    header[0].fault(
        "cards stand above the column numbers, and are no top row that lines up with them: \
         put cells after \"Freecells:\", and foundations after \"Foundations:\"",
    )
}

fn number(word: &Word) -> Option<usize> {
    word.text.parse::<u8>().ok().map(usize::from)
}

/// Reads a line as a column or a row. A line with as many other words as cards, or more, is text
/// and gives `None`, unless it starts with a colon.
fn card_line(words: &[Word], blanks_before: usize) -> Result<Option<CardLine>, ParseError> {
    let is_colon = |word: &Word| word.text == ":";
    let (first, second) = (&words[0], words.get(1));
    let is_label = second.is_some_and(|word| is_colon(word) || number(word).is_some());
    // `C3` is a column only before a colon, and otherwise a club.
    let club = first.numbered(&["c"]).filter(|_| second.is_some_and(is_colon));
    let (label, mut rest) = match first.numbered(COLUMN_LABELS).or(club) {
        Some(_) => (Label::Column, words),
        None if is_label && first.is_one_of(COLUMN_LABELS) => (Label::Column, &words[1..]),
        None if is_label && first.is_one_of(&["row"]) => (Label::Row, &words[1..]),
        None if is_colon(first) => (Label::Colon, words),
        None => (Label::None, words),
    };
    let number = number(&rest[0]).or(first.numbered(COLUMN_LABELS)).or(club);
    let number = number.map(|number| (number, rest[0].clone()));
    rest = &rest[usize::from(number.is_some())..];
    rest = &rest[usize::from(rest.first().is_some_and(is_colon))..];

    let cards = rest.iter().filter(|word| read_cards(&word.text).is_some()).count();
    let others = rest.iter().filter(|word| !is_gap(word)).count() - cards;
    if others > 0 && others >= cards && label != Label::Colon {
        return Ok(None);
    }
    Ok(Some(CardLine { entries: entries(rest)?, label, number, blanks_before }))
}
