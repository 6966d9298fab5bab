//! The words of one line as cards and gaps, cells or foundations.

use crate::Card;
use crate::notation::ParseError;
use crate::notation::cards::{read_cards, read_foundation, take_rank, take_suit};
use crate::notation::words::Word;

/// A card, or a mark that stands where there is none.
#[derive(Clone, Debug)]
pub struct Entry {
    pub card: Option<Card>,
    pub word: Word,
}

pub fn is_gap(word: &Word) -> bool {
    word.is_one_of(&["empty", "none", "nan", "null"])
        || word.text.chars().all(|mark| "-*_.·".contains(mark))
}

/// Drops Markdown's emphasis and full stops, and joins a rank to a suit symbol one space away.
pub fn tidy(words: Vec<Word>) -> Vec<Word> {
    let is_rank = |word: &Word| take_rank(&word.text).is_some_and(|(_, rest)| rest.is_empty());
    let is_symbol = |word: &Word| {
        !word.text.is_ascii() && take_suit(&word.text).is_some_and(|(_, rest)| rest.is_empty())
    };
    let mut tidied: Vec<Word> = Vec::with_capacity(words.len());
    for mut word in words {
        if !is_gap(&word) {
            word.text = word.text.trim_matches(['*', '_']).trim_end_matches('.').into();
        }
        match tidied.last_mut() {
            Some(last)
                if (last.end + 1, last.field) == (word.start, word.field)
                    && (is_rank(last) && is_symbol(&word) || is_symbol(last) && is_rank(&word)) =>
            {
                last.text.push_str(&word.text);
                last.end = word.end;
            }
            // The end of a bold label, as in `**Freecells:**`.
            Some(last) if last.text == ":" && last.end == word.start && word.text == "**" => {}
            _ => tidied.push(word),
        }
    }
    tidied
}

pub fn entries(words: &[Word]) -> Result<Vec<Entry>, ParseError> {
    let mut entries = Vec::with_capacity(words.len());
    for word in words {
        if is_gap(word) {
            entries.push(Entry { card: None, word: word.clone() });
            continue;
        }
        let cards = read_cards(&word.text).ok_or_else(|| word.is_not("a card"))?;
        let width = (word.end - word.start) / cards.len();
        entries.extend(cards.iter().enumerate().map(|(index, &card)| {
            let (start, column) = (word.start + index * width, word.column + index * width);
            let word = Word { text: card.to_string(), column, start, end: start + width, ..*word };
            Entry { card: Some(card), word }
        }));
    }
    Ok(entries)
}

/// The cells that follow `label`, the label's last word. Blanks and empty fields are free cells.
pub fn cells(label: &Word, words: &[Word]) -> Result<Vec<Option<Card>>, ParseError> {
    /// Freecell Solver right-aligns each cell in this many characters.
    const PADDED: usize = 4;
    let entries = entries(words)?;
    let in_own_fields = entries.is_sorted_by(|left, right| left.word.field < right.word.field)
        && entries.last().is_some_and(|last| last.word.field > label.field);
    let padded = entries.iter().all(|entry| (entry.word.end - label.end).is_multiple_of(PADDED));
    let indices: Vec<_> = if entries.iter().any(|entry| entry.card.is_none()) {
        (0..entries.len()).collect()
    } else if in_own_fields {
        let first_field = entries[0].word.field.min(label.field + 1);
        entries.iter().map(|entry| entry.word.field - first_field).collect()
    } else if padded {
        entries.iter().map(|entry| (entry.word.end - label.end) / PADDED - 1).collect()
    } else {
        (0..entries.len()).collect()
    };
    let mut cells = vec![None; indices.last().map_or(0, |last| last + 1)];
    for (index, entry) in indices.into_iter().zip(entries) {
        cells[index] = entry.card;
    }
    Ok(cells)
}

pub fn foundations(words: &[Word]) -> Result<[u8; 4], ParseError> {
    let mut counts = [None; 4];
    for word in words.iter().filter(|word| !is_gap(word)) {
        let (suit, count) =
            read_foundation(&word.text).ok_or_else(|| word.is_not("a foundation such as H-5"))?;
        if counts[suit as usize].replace(count).is_some() {
            return Err(word.fault(format!("the {} foundation is given twice", suit.letter())));
        }
    }
    Ok(counts.map(Option::unwrap_or_default))
}
