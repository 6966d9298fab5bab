//! What each line of a board is: cells, foundations, a header, cards, or text around them.

use super::slots::{self, Entry, is_gap};
use crate::notation::ParseError;
use crate::notation::cards::{read_cards, read_foundation};
use crate::notation::words::Word;
use crate::{Card, CardSet, Rules, Slot, Suit};

const CELL_LABELS: &[&str] = &["freecells", "freecell", "fc", "cells"];
const FOUNDATION_LABELS: &[&str] =
    &["foundations", "foundation", "founds", "found", "decks", "deck"];
const COLUMN_LABELS: &[&str] = &["column", "col", "cascade", "stack", "pile"];

/// The content of a line that starts with a label.
pub struct Labelled<T> {
    pub label: Word,
    pub value: T,
}

/// A column or a row.
pub struct CardLine {
    pub entries: Vec<Entry>,
    /// Whether a colon or a label says that it is a column.
    pub is_column: bool,
    /// The number that it starts with.
    pub number: Option<(usize, Word)>,
    pub blanks_before: usize,
}

impl CardLine {
    pub fn cards(&self) -> impl Iterator<Item = Card> {
        self.entries.iter().filter_map(|entry| entry.card)
    }
}

/// A board whose lines are read, but not yet arranged.
#[derive(Default)]
pub struct Sheet {
    pub cells: Option<Labelled<Vec<Option<Card>>>>,
    pub foundations: Option<Labelled<[u8; 4]>>,
    /// The column numbers above rows.
    pub header: Option<Vec<Word>>,
    pub lines: Vec<CardLine>,
    /// Whether any of `lines` has a card.
    pub has_cards: bool,
    pub blanks_after: usize,
    /// Lines taken for a title or a footer.
    passed_over: Vec<Vec<Word>>,
}

impl Sheet {
    pub fn read(lines: Vec<Vec<Word>>, rules: Rules) -> Result<Self, ParseError> {
        let mut sheet = Self::default();
        let mut blanks = 0;
        let mut footer: Option<ParseError> = None;
        let mut lines = lines.into_iter().map(slots::tidy);
        while let Some(words) = lines.next() {
            if words.iter().all(is_gap) {
                blanks += 1;
                continue;
            }
            if let Some(cells) = cell_letters(&words) {
                sheet.read_top_row(&words[0], cells, &lines.next().unwrap_or_default())?;
            } else if !sheet.read_labelled(&words)? && !sheet.read_header(&words, rules)? {
                match card_line(&words, blanks)? {
                    Some(line) => {
                        footer.take().map_or(Ok(()), Err)?;
                        sheet.has_cards |= line.cards().next().is_some();
                        sheet.lines.push(line);
                        blanks = 0;
                        continue;
                    }
                    None if sheet.has_cards => {
                        footer = footer.or_else(|| slots::entries(&words).err());
                        sheet.passed_over.push(words);
                    }
                    None => sheet.passed_over.push(words),
                }
            }
            if sheet.lines.is_empty() {
                blanks = 0;
            }
        }
        sheet.blanks_after = blanks;
        sheet.check_numbering()?;
        if sheet.cards().next().is_none() {
            let text = sheet.passed_over.iter().find_map(|words| slots::entries(words).err());
            return Err(text.unwrap_or_else(|| ParseError::at_start("the board is empty")));
        }
        Ok(sheet)
    }

    /// Every card given, with a word of the line that gives it.
    pub fn cards(&self) -> impl Iterator<Item = (Card, &Word)> {
        let home = self.foundations.iter().flat_map(|homes| {
            let cards = Suit::ALL.into_iter().zip(homes.value).flat_map(|(suit, count)| {
                (CardSet::of_suit(suit) & CardSet::below_rank(count)).iter()
            });
            cards.map(|card| (card, &homes.label))
        });
        let in_cells = self
            .cells
            .iter()
            .flat_map(|cells| cells.value.iter().flatten().map(|&card| (card, &cells.label)));
        let in_lines = self.lines.iter().flat_map(|line| &line.entries);
        home.chain(in_cells).chain(in_lines.filter_map(|entry| Some((entry.card?, &entry.word))))
    }

    /// The fault in a line that was passed over, but may be where the `missing` cards belong.
    pub fn mistyped_line(&self, missing: CardSet) -> Option<ParseError> {
        let is_missing = |word: &Word| {
            let named = read_foundation(&word.text);
            named
                .and_then(|(suit, count)| Card::of(count.checked_sub(1)?, suit))
                .is_some_and(|card| missing.contains(card))
        };
        let is_short = |word: &Word| word.text.chars().count() <= 3 && !is_digits(word);
        self.passed_over.iter().filter(|_| !missing.is_empty()).find_map(|words| match &words[..] {
            [label, colon, rest @ ..]
                if colon.text == ":" && label.is_one_of(FOUNDATION_LABELS) =>
            {
                slots::foundations(rest).err()
            }
            _ if words.iter().any(is_missing) || words.iter().all(is_short) => {
                slots::entries(words).err()
            }
            _ => None,
        })
    }

    /// Takes in a line of cells or foundations, and says whether it was one.
    fn read_labelled(&mut self, words: &[Word]) -> Result<bool, ParseError> {
        let words = match words {
            [free, rest @ ..] if free.is_one_of(&["free"]) && !rest.is_empty() => rest,
            _ => words,
        };
        let (label, last, rest) = match words {
            [label, colon, rest @ ..] if colon.text == ":" => (label, colon, rest),
            [label, rest @ ..] => (label, label, rest),
            [] => return Ok(false),
        };
        let names_card = |word: &Word| word.text.len() > 1 && read_foundation(&word.text).is_some();
        let is_prose = |word: &Word| !is_gap(word) && (word.text.len() > 3 || is_digits(word));
        // "FreeCell", "FreeCell Pro" and "FreeCell: game 617" are titles.
        let is_label = if last.text == ":" {
            rest.iter().any(names_card) || !rest.iter().any(is_prose)
        } else {
            rest.iter().find(|word| !is_gap(word)).is_some_and(names_card)
        };
        if !is_label {
            return Ok(false);
        }
        if label.is_one_of(CELL_LABELS) {
            set_once(&mut self.cells, label, slots::cells(last, rest)?)?;
        } else if label.is_one_of(FOUNDATION_LABELS) {
            set_once(&mut self.foundations, label, slots::foundations(rest)?)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Takes in the cells and foundations as the text rendering shows them, side by side.
    fn read_top_row(&mut self, label: &Word, cells: usize, row: &[Word]) -> Result<(), ParseError> {
        if row.len() != cells + 4 {
            let expected = format!("{cells} cells and 4 foundations must follow this line");
            return Err(label.fault(expected));
        }
        let cards = slots::entries(&row[..cells])?.into_iter().map(|entry| entry.card);
        set_once(&mut self.cells, &row[0], cards.collect())?;
        set_once(&mut self.foundations, &row[cells], slots::foundations(&row[cells..])?)
    }

    /// Takes in a line that numbers the columns, and says whether it was one.
    fn read_header(&mut self, words: &[Word], rules: Rules) -> Result<bool, ParseError> {
        let is_label = |word: &Word| word.is_one_of(COLUMN_LABELS) || word.is_one_of(&["row", ":"]);
        let words: Vec<_> = words.iter().filter(|word| !is_label(word)).cloned().collect();
        let numbers = words.iter().map(|word| number(word).or_else(|| column_number(word)));
        let Some(mut numbers) = numbers.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let in_order = numbers.is_sorted();
        numbers.sort_unstable();
        if !numbers.into_iter().eq(1..=rules.columns().into()) {
            return Ok(false);
        }
        if !in_order {
            return Err(words[0].fault("the column numbers are out of order"));
        }
        if self.header.is_none() && self.has_cards {
            return Err(words[0].fault(
                "cards stand above the column numbers: put cells after \"Freecells:\", \
                 and foundations after \"Foundations:\"",
            ));
        }
        self.header = Some(words);
        Ok(true)
    }

    /// Lines of cards are all numbered, in rising order, or none is.
    fn check_numbering(&mut self) -> Result<(), ParseError> {
        let is_bare_number = |line: &CardLine| line.entries.is_empty() && !line.is_column;
        if self.lines.iter().any(|line| line.number.is_none()) {
            self.lines.retain(|line| !is_bare_number(line));
            let numbered = self.lines.iter().find_map(|line| line.number.as_ref());
            return numbered.map_or(Ok(()), |(_, word)| Err(word.is_not("a card")));
        }
        let numbers: Vec<_> = self.lines.iter().filter_map(|line| line.number.as_ref()).collect();
        match numbers.windows(2).find(|pair| pair[0].0 >= pair[1].0) {
            Some(pair) => Err(pair[1].1.fault("the numbers of the lines are out of order")),
            None => Ok(()),
        }
    }
}

fn set_once<T>(slot: &mut Option<Labelled<T>>, label: &Word, value: T) -> Result<(), ParseError> {
    match slot.replace(Labelled { label: label.clone(), value }) {
        Some(first) => Err(label.fault(format!(
            "this repeats the label of line {}: give one board, with one such line",
            first.label.line
        ))),
        None => Ok(()),
    }
}

fn is_digits(word: &Word) -> bool {
    word.text.bytes().all(|digit| digit.is_ascii_digit())
}

fn number(word: &Word) -> Option<usize> {
    word.text.parse::<u8>().ok().map(usize::from)
}

/// The number in a word such as `col3`.
fn column_number(word: &Word) -> Option<usize> {
    let name = word.text.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let label = name.trim_end_matches(['_', '-']);
    COLUMN_LABELS.iter().find(|known| label.eq_ignore_ascii_case(known))?;
    word.text[name.len()..].parse::<u8>().ok().map(usize::from)
}

/// The number of cells, if the line is `a b c d h h h h` or the like.
fn cell_letters(words: &[Word]) -> Option<usize> {
    let cells = words.len().checked_sub(4)?;
    let letters = Slot::CELL_LETTERS.get(..cells)?.chars().chain("hhhh".chars());
    words.iter().zip(letters).all(|(word, letter)| word.text.chars().eq([letter])).then_some(cells)
}

/// The line as a column or a row, unless it is more text than cards.
fn card_line(words: &[Word], blanks_before: usize) -> Result<Option<CardLine>, ParseError> {
    let (mut is_column, mut rest) = (words[0].is_one_of(COLUMN_LABELS), words);
    let after_label = words.get(1).is_some_and(|word| number(word).is_some());
    if (is_column || words[0].is_one_of(&["row"])) && after_label {
        rest = &words[1..];
    }
    is_column |= column_number(&rest[0]).is_some();
    let number = number(&rest[0]).or_else(|| column_number(&rest[0]));
    let number = number.map(|number| (number, rest[0].clone()));
    rest = &rest[usize::from(number.is_some())..];
    let has_colon = rest.first().is_some_and(|word| word.text == ":");
    rest = &rest[usize::from(has_colon)..];

    let cards = rest.iter().filter(|word| read_cards(&word.text).is_some()).count();
    let others = rest.iter().filter(|word| !is_gap(word)).count() - cards;
    let starts_with_colon = has_colon && number.is_none();
    if others > 0 && others >= cards && !starts_with_colon {
        return Ok(None);
    }
    let entries = slots::entries(rest)?;
    Ok(Some(CardLine { entries, is_column: is_column || starts_with_colon, number, blanks_before }))
}
