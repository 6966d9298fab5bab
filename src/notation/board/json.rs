//! Boards as JSON objects, such as `freecell deal --json` writes.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde::Deserialize;
use serde_json::Value;

use super::entries::{Entry, entries, tidy};
use super::error::{BoardError, check_cells, other_rules, several, small_deck};
use super::top::top_of_foundation;
use crate::notation::cards::{read_foundation, take_suit};
use crate::notation::{ParseError, quoted, words};
use crate::{Card, InvalidBoard::Missing, Position, Rules, Setup, Suit};

#[derive(Deserialize)]
pub struct Board {
    #[serde(alias = "cascades", alias = "tableau", alias = "tableau piles")]
    columns: Vec<Pile>,
    #[serde(default, alias = "freecells", alias = "free_cells")]
    cells: Vec<Cell>,
    #[serde(default)]
    foundations: Foundations,
    #[serde(default)]
    rules: BTreeMap<String, Value>,
    /// Whether another object follows this one.
    #[serde(skip)]
    is_followed: bool,
}

impl Board {
    /// The first object in the text, which may stand after a title or in a code fence.
    pub fn find(text: &str) -> Option<Result<Self, ParseError>> {
        let (before, json) = text.split_at(text.find('{')?);
        json[1..].trim_start().strip_prefix('"')?;
        let mut objects = serde_json::Deserializer::from_str(json).into_iter::<Self>();
        let board = objects.next()?.map_err(|error| fault(&error, text, before.len()));
        let is_followed = board.is_ok() && json[objects.byte_offset()..].contains('{');
        Some(board.map(|board| Self { is_followed, ..board }))
    }

    pub fn position(self, rules: Rules) -> Result<Position, BoardError> {
        if self.is_followed {
            return Err(several("JSON objects"));
        }
        for (name, given) in arguments(rules) {
            let found = match self.rules.get(name) {
                None | Some(Value::Null) => continue,
                Some(Value::String(size)) if size.parse::<u8>().is_ok() => size.clone(),
                Some(Value::String(word)) => quoted(&word.trim().to_lowercase()),
                Some(size) => size.as_f64().unwrap_or(f64::NAN).to_string(),
            };
            if found != given {
                let cause = format!("the board has {name}={found}, but the rules have {given}");
                return Err(other_rules(cause, name, found));
            }
        }
        let columns = self.columns.into_iter().map(|pile| pile.0).collect();
        let cells = self.cells.into_iter().map(|cell| cell.0).collect();
        let setup = Setup { rules, columns, cells, foundations: self.foundations.0 };
        check_cells(&setup.cells, false, rules)?;
        setup.try_into().map_err(|fault| match fault {
            Missing(cards) => small_deck(rules.deck() - cards, rules).unwrap_or(fault.into()),
            _ => fault.into(),
        })
    }
}

/// Each size and switch, as JSON writes it.
fn arguments(rules: Rules) -> [(&'static str, String); 7] {
    let word = |switch: &dyn Debug| quoted(&format!("{switch:?}").to_lowercase());
    [
        ("cells", rules.cells().to_string()),
        ("columns", rules.columns().to_string()),
        ("ranks", rules.ranks().to_string()),
        ("build", word(&rules.build())),
        ("empty_column", word(&rules.empty_column())),
        ("supermoves", word(&rules.supermoves())),
        ("filled_cells", rules.filled_cells().to_string()),
    ]
}

/// The error in the JSON that begins at byte `start` of `text`.
fn fault(error: &serde_json::Error, text: &str, start: usize) -> ParseError {
    // The error's own text ends with its place, and may quote any amount of the input.
    let said = error.to_string();
    let cause = said.rsplit_once(" at line ").map_or(&*said, |(cause, _)| cause);
    let above = text[start..].split_inclusive('\n').take(error.line().saturating_sub(1));
    let end = start + above.map(str::len).sum::<usize>() + error.column();
    let read = String::from_utf8_lossy(&text.as_bytes()[..end.min(text.len())]);
    let column = read.chars().rev().take_while(|&last| last != '\n').count().max(1);
    let message = format!("the JSON is no board: {cause:.100}");
    ParseError { message, line: read.split('\n').count(), column }
}

/// The cards of a string or a list. To the reader of lines, JSON's punctuation is mere padding.
fn cards_in(value: &Value) -> Result<Vec<Entry>, String> {
    entries(&tidy(words::lines(&value.to_string()).concat())).map_err(|error| error.message)
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Pile(Vec<Card>);

impl TryFrom<Value> for Pile {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let entries = cards_in(&value)?;
        if !entries.is_sorted_by_key(|entry| entry.card.is_none()) {
            return Err("a column has a gap before a card".into());
        }
        Ok(Self(entries.iter().filter_map(|entry| entry.card).collect()))
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Pile")]
struct Cell(Option<Card>);

impl TryFrom<Pile> for Cell {
    type Error = &'static str;

    fn try_from(Pile(cards): Pile) -> Result<Self, Self::Error> {
        (cards.len() < 2).then(|| Self(cards.first().copied())).ok_or("a cell holds one card")
    }
}

/// An object by suit, or a list in the order of the suits, of counts, ranks, top cards or piles.
#[derive(Default, Deserialize)]
#[serde(try_from = "Value")]
struct Foundations([u8; 4]);

impl TryFrom<Value> for Foundations {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let by_key = |(key, pile): (&String, _)| (take_suit(key).map(|named| named.0), pile);
        let piles: Vec<(Option<Suit>, &Value)> = match &value {
            Value::Object(piles) => piles.iter().map(by_key).collect(),
            Value::Array(piles) => (0..).map(|at| Suit::ALL.get(at).copied()).zip(piles).collect(),
            _ => return Err("the foundations must be an object or a list".into()),
        };
        let mut counts = [0; 4];
        for (suit, pile) in piles {
            let number = pile.as_f64().map(|count| count.to_string());
            let text = pile.as_str().map(String::from).or(number).unwrap_or(pile.to_string());
            let counted = suit.and_then(|it| read_foundation(&format!("{}-{text}", it.letter())));
            let top = || top_of_foundation(&cards_in(pile).ok()?).ok();
            let (suit, count) = match (counted.or_else(|| read_foundation(&text)), top()) {
                (Some(counted), _) => counted,
                (_, Some(Some(card))) => (card.suit(), card.rank() + 1),
                (_, Some(None)) => continue,
                _ => return Err(format!("{} is not a foundation", quoted(&text))),
            };
            counts[suit as usize] = count.max(counts[suit as usize]);
        }
        Ok(Self(counts))
    }
}
