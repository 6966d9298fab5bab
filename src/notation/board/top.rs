//! The top of the table, its cells and foundations, in each of the ways in which it is written.

use super::entries::{Entry, entries, is_gap};
use crate::notation::ParseError;
use crate::notation::cards::read_foundation;
use crate::notation::words::Word;
use crate::{Card, InvalidBoard, Position, Rules, Setup, Slot, Suit};

const CELL_LABELS: &[&str] = &["freecells", "freecell", "fc", "cells"];
const FOUNDATION_LABELS: &[&str] =
    &["foundations", "foundation", "founds", "found", "decks", "deck"];
/// Freecell Solver right-aligns each cell in this many characters.
const PADDED: usize = 4;

#[derive(Clone, Default)]
pub struct Top {
    pub cells: Vec<Option<Card>>,
    foundations: [u8; 4],
    /// The word at which the text starts to give each of the two, if it does.
    pub cells_at: Option<Word>,
    pub homes_at: Option<Word>,
}

impl Top {
    pub fn over(&self, columns: Vec<Vec<Card>>, rules: Rules) -> Result<Position, InvalidBoard> {
        let Self { cells, foundations, .. } = self.clone();
        Setup { rules, columns, cells, foundations }.try_into()
    }

    /// Whether the text gives the cells or the foundations apart from the lines of cards.
    pub fn is_given(&self) -> bool {
        self.cells_at.is_some() || self.homes_at.is_some()
    }

    /// Every card given, with a word of the line that gives it.
    pub fn cards(&self) -> impl Iterator<Item = (Card, &Word)> {
        let is_home = |card: &Card| card.rank() < self.foundations[card.suit() as usize];
        let home = (0..).map_while(Card::new).filter(is_home).zip(self.homes_at.iter().cycle());
        home.chain(self.cells.iter().flatten().copied().zip(self.cells_at.iter().cycle()))
    }

    /// Takes in a line such as `Freecells: - 6S` or `Foundations: H-5`, and says if it was one.
    pub fn read_labelled(&mut self, words: &[Word]) -> Result<bool, ParseError> {
        let is_two_words = words.len() > 1 && words[0].is_one_of(&["free"]);
        let (label, last, rest) = match &words[usize::from(is_two_words)..] {
            [label, colon, rest @ ..] if colon.text == ":" => (label, colon, rest),
            [label, rest @ ..] => (label, label, rest),
            [] => return Ok(false),
        };
        let names_card = |word: &Word| word.text.len() > 1 && read_foundation(&word.text).is_some();
        let is_text = |word: &Word| !is_gap(word) && (word.text.len() > 3 || word.is_digits());
        // "FreeCell", "FreeCell Pro" and "FreeCell: game 617" are titles.
        let is_label = if last.text == ":" {
            rest.iter().any(names_card) || !rest.iter().any(is_text)
        } else {
            rest.iter().find(|word| !is_gap(word)).is_some_and(names_card)
        };
        if is_label && label.is_one_of(CELL_LABELS) {
            self.cells = once(&mut self.cells_at, label, cells(last, rest)?)?;
        } else if is_label && label.is_one_of(FOUNDATION_LABELS) {
            self.foundations = once(&mut self.homes_at, label, foundations(rest)?)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Takes in a foundation, `F1: AH 2H`, or an open cell, `O3: KS`, and says if it was one.
    pub fn read_pile(&mut self, words: &[Word]) -> Result<bool, ParseError> {
        let [label, colon, rest @ ..] = words else { return Ok(false) };
        match (label.numbered(&["f"]), label.numbered(&["o"]), entries(rest)) {
            (Some(1..=4), _, Ok(pile)) if colon.text == ":" => {
                top_of_foundation(&pile)?.map_or(Ok(()), |card| self.put_home(card, label))?;
            }
            (_, Some(number @ 1..), Ok(cell)) if colon.text == ":" && cell.len() < 2 => {
                self.put_in_cell(number - 1, cell.first().and_then(|entry| entry.card), label);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Takes in `a b c d h h h h` and the line under it, as the text rendering shows them, and says
    /// whether `lines` start so.
    pub fn read_lettered(&mut self, lines: &[Vec<Word>]) -> Result<bool, ParseError> {
        let (letters, row) = (&lines[0], lines.get(1).map_or(&[][..], Vec::as_slice));
        let count = letters.len().saturating_sub(4);
        let expected = Slot::CELL_LETTERS.chars().take(count).chain("hhhh".chars());
        if !letters.iter().map(|word| word.text.parse().ok()).eq(expected.map(Some)) {
            return Ok(false);
        }
        if row.len() != count + 4 {
            let expected = format!("{count} cells and 4 foundations must follow this line");
            return Err(letters[0].fault(expected));
        }
        let cards = entries(&row[..count])?.into_iter().map(|entry| entry.card);
        self.cells = once(&mut self.cells_at, &row[0], cards.collect())?;
        self.foundations = once(&mut self.homes_at, &row[count], foundations(&row[count..])?)?;
        Ok(true)
    }

    /// Takes in what Freecell Solver prints without `-p`, if `lines` start with it, and gives the
    /// index of the dashes that head the columns. Cells past the fourth are on further lines.
    ///
    /// ```text
    ///  JH      2C             H-0 C-A D-0 S-0
    /// --- --- --- ---
    ///
    ///  --  --  --  --  --  --  --  --
    /// ```
    pub fn read_solvers(&mut self, lines: &[Vec<Word>]) -> Result<Option<usize>, ParseError> {
        let is_dashes = |words: &Vec<Word>| {
            let in_place = |at: usize| words[at].end == words[0].end + at * PADDED;
            words.len() >= 4 && (0..words.len()).all(|at| words[at].text == "--" && in_place(at))
        };
        let top = lines[0].split_last_chunk::<4>().filter(|top| top.1[0].text.starts_with("H-"));
        let dashes = lines.iter().take(6).position(is_dashes);
        let Some(((cells, homes), dashes)) = top.zip(dashes) else { return Ok(None) };
        self.foundations = once(&mut self.homes_at, &homes[0], foundations(homes)?)?;
        // A paste often loses the indent of its first line, so these are counted from the right.
        for Entry { card, word } in entries(cells)? {
            let index = 5usize.saturating_sub((homes[0].start - word.end) / PADDED);
            self.put_in_cell(index, card, &word);
        }
        for (row, words) in lines.iter().enumerate().take(dashes).skip(1) {
            for Entry { card, word } in entries(words)? {
                let index = word.end.saturating_sub(lines[dashes][0].end) / PADDED;
                self.put_in_cell(4 * row + index, card, &word);
            }
        }
        Ok(Some(dashes))
    }

    /// This top with a screen's unlabelled row, whose entries stand in `slots`: the cells come
    /// first, and then the foundations' top cards. The row cannot add to what a label gave.
    pub fn with_row(&self, row: &[Entry], slots: &[usize], rules: Rules) -> Option<Self> {
        let mut top = self.clone();
        for (Entry { card, word }, &slot) in row.iter().zip(slots) {
            match (*card, slot < rules.cells().into()) {
                (None, _) => {}
                (card, true) if self.cells_at.is_none() => top.put_in_cell(slot, card, word),
                (Some(home), false) if self.homes_at.is_none() => top.put_home(home, word).ok()?,
                _ => return None,
            }
        }
        Some(top)
    }

    fn put_in_cell(&mut self, index: usize, card: Option<Card>, word: &Word) {
        self.cells_at.get_or_insert_with(|| word.clone());
        self.cells.resize(self.cells.len().max(index + 1), None);
        self.cells[index] = card;
    }

    fn put_home(&mut self, card: Card, word: &Word) -> Result<(), ParseError> {
        self.homes_at.get_or_insert_with(|| word.clone());
        let before =
            std::mem::replace(&mut self.foundations[card.suit() as usize], card.rank() + 1);
        if before == 0 { Ok(()) } else { Err(given_twice(card.suit(), word)) }
    }
}

/// The `value` that follows `label`, unless an earlier label gave that part of the top.
fn once<T>(given_at: &mut Option<Word>, label: &Word, value: T) -> Result<T, ParseError> {
    let Some(Word { line, .. }) = given_at.replace(label.clone()) else { return Ok(value) };
    let advice = "give one board, with one such line";
    Err(label.fault(format!("this repeats the label of line {line}: {advice}")))
}

fn given_twice(suit: Suit, word: &Word) -> ParseError {
    word.fault(format!("the {} foundation is given twice", suit.letter()))
}

/// The fault in a line that has the label of the foundations, but was taken for a title.
pub fn mistyped_foundations(words: &[Word]) -> Option<ParseError> {
    let [label, colon, rest @ ..] = words else { return None };
    foundations(rest).err().filter(|_| colon.text == ":" && label.is_one_of(FOUNDATION_LABELS))
}

/// The top card of a foundation that is written as that card, or as all its cards from the ace.
pub fn top_of_foundation(pile: &[Entry]) -> Result<Option<Card>, ParseError> {
    let cards: Vec<_> = pile.iter().filter_map(|entry| entry.card).collect();
    let is_next = |(&card, rank): (&Card, u8)| Card::of(rank, cards[0].suit()) == Some(card);
    if cards.len() > 1 && !cards.iter().zip(0..).all(is_next) {
        return Err(pile[0].word.fault("a foundation runs up from the ace of one suit"));
    }
    Ok(cards.last().copied())
}

/// The cells that follow `label`, the label's last word. Blanks and empty fields are free cells.
fn cells(label: &Word, words: &[Word]) -> Result<Vec<Option<Card>>, ParseError> {
    // A lone "none" or "empty" speaks of all the cells, and marks no slot.
    let speaks_of_all = matches!(words, [word] if word.is_prose() && is_gap(word));
    let entries = entries(if speaks_of_all { &[] } else { words })?;
    let in_own_fields = entries.is_sorted_by(|left, right| left.word.field < right.word.field)
        && entries.last().is_some_and(|last| last.word.field > label.field);
    let is_blank = entries.iter().all(|entry| entry.card.is_some());
    // `7 of Spades` may end in step with the padding too, but does not fit in it.
    let fits = |w: &Word| w.end - w.start < PADDED && (w.end - label.end).is_multiple_of(PADDED);
    let is_padded = is_blank && entries.iter().all(|entry| fits(&entry.word));
    let mut cells = Vec::new();
    for Entry { card, word } in &entries {
        if is_blank && in_own_fields {
            cells.resize(word.field - entries[0].word.field.min(label.field + 1), None);
        } else if is_padded {
            cells.resize((word.end - label.end) / PADDED - 1, None);
        }
        cells.push(*card);
    }
    Ok(cells)
}

fn foundations(words: &[Word]) -> Result<[u8; 4], ParseError> {
    let mut counts = [None; 4];
    for word in words.iter().filter(|word| !is_gap(word)) {
        let (suit, count) =
            read_foundation(&word.text).ok_or_else(|| word.is_not("a foundation such as H-5"))?;
        if counts[suit as usize].replace(count).is_some() {
            return Err(given_twice(suit, word));
        }
    }
    Ok(counts.map(Option::unwrap_or_default))
}
