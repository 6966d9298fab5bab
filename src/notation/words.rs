//! From characters to lines of words, without what editors, spreadsheets and web pages add.

use super::{ParseError, quoted};

/// Characters between separators. A colon is a word of its own.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub line: usize,
    /// The character of the line at which it starts, from 1.
    pub column: usize,
    /// Where it starts and ends on a screen, from 0.
    pub start: usize,
    pub end: usize,
    /// How many commas, semicolons, tabs and bars come before it.
    pub field: usize,
}

impl Word {
    pub fn fault(&self, message: impl Into<String>) -> ParseError {
        ParseError { message: message.into(), line: self.line, column: self.column }
    }

    pub fn is_not(&self, expected: &str) -> ParseError {
        self.fault(format!("{} is not {expected}", quoted(&self.text)))
    }

    pub fn is_one_of(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.text.eq_ignore_ascii_case(name))
    }

    /// Whether this is letters, and too many for a card or a move.
    pub fn is_prose(&self) -> bool {
        self.text.len() > 2 && self.text.chars().all(char::is_alphabetic)
    }

    /// Whether a tab has carried it further across the screen than its characters would.
    pub fn follows_tab(&self) -> bool {
        self.start >= self.column
    }

    pub fn is_digits(&self) -> bool {
        self.text.bytes().all(|digit| digit.is_ascii_digit())
    }

    /// The number that follows one of `names`, as in `col3` or `col_3`.
    pub fn numbered(&self, names: &[&str]) -> Option<usize> {
        let name = self.text.trim_end_matches(|digit: char| digit.is_ascii_digit());
        names.iter().find(|known| name.trim_end_matches(['_', '-']).eq_ignore_ascii_case(known))?;
        self.text[name.len()..].parse::<u8>().ok().map(usize::from)
    }
}

/// The words of each line. Blank lines are kept; comments, ruled lines and a fence's name are not.
pub fn lines(text: &str) -> Vec<Vec<Word>> {
    let mut lines = Vec::new();
    let mut rest = text;
    for number in 1.. {
        let (line, after) = rest.split_at(rest.find(ends_line).unwrap_or(rest.len()));
        let (words, commented) = split(line, number);
        let is_fence =
            line.contains("```") && matches!(&words[..], [language] if language.is_prose());
        // What follows the last line end is no blank line.
        let is_nothing = words.is_empty() && (commented || after.is_empty());
        if !(is_fence || is_nothing || is_ruled(&words)) {
            lines.push(words);
        }
        // Python's csv module doubles the carriage return on Windows.
        match ["\r\r\n", "\r\n"].iter().find_map(|end| after.strip_prefix(end)) {
            Some(next) => rest = next,
            None if after.is_empty() => break,
            None => rest = after.strip_prefix(ends_line).unwrap_or_default(),
        }
    }
    lines
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\x0b' | '\x0c' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\x1a' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
    )
}

fn is_padding(character: char) -> bool {
    character.is_whitespace()
        || is_invisible(character)
        || "\"'`“”„‘’«»()[]{}>•".contains(character)
}

fn is_ruled(words: &[Word]) -> bool {
    let draws = |word: &Word| word.text.chars().all(|stroke| "-=_+*~:".contains(stroke));
    let colons = words.iter().filter(|word| word.text == ":").count();
    words.iter().all(draws) && (colons > 1 || words.iter().any(|word| word.text.len() > 2))
}

/// The words of a line, and whether a comment ends it.
fn split(line: &str, number: usize) -> (Vec<Word>, bool) {
    let mut words: Vec<Word> = Vec::new();
    let (mut rest, mut column, mut offset, mut field) = (line, 1, 0usize, 0);
    while let Some((shown, length)) = next_character(rest) {
        let (source, after) = rest.split_at(length);
        let mut end = offset + 1;
        match shown {
            None => end = offset,
            Some('#') => return (words, true),
            Some('\t') => (field, end) = (field + 1, end.next_multiple_of(8)),
            Some(',' | ';' | '|') => field += 1,
            Some(character) if is_padding(character) => {}
            Some(character) => {
                if source.starts_with('[') {
                    end = offset + source.chars().count();
                }
                match words.last_mut() {
                    Some(word) if word.end == offset && character != ':' && word.text != ":" => {
                        word.text.push(character);
                        word.end = end;
                    }
                    _ => {
                        let text = character.into();
                        words.push(Word { text, line: number, column, start: offset, end, field });
                    }
                }
            }
        }
        (rest, column, offset) = (after, column + source.chars().count(), end);
    }
    (words, false)
}

/// What a reader sees at the start of `text`, in its plainest form, and how many bytes make it.
fn next_character(text: &str) -> Option<(Option<char>, usize)> {
    let first = text.chars().next()?;
    let markup = match first {
        '\x1b' => colour_code(text).map(|length| (None, length)),
        '<' => inline_tag(text).map(|length| (None, length)),
        '&' => entity(text).map(|(character, length)| (plain(character), length)),
        '[' => empty_brackets(text).map(|length| (Some('-'), length)),
        // Spreadsheets write ="7D" to keep a value as text.
        '=' if text.starts_with("=\"") => Some((None, 1)),
        _ => None,
    };
    Some(markup.unwrap_or((plain(first), first.len_utf8())))
}

fn plain(character: char) -> Option<char> {
    match character {
        _ if is_invisible(character) => None,
        '│' | '┃' | '║' => Some('|'),
        '‐'..='―' | '−' | '─'..='╿' => Some('-'),
        '！'..='～' => char::from_u32(character as u32 - '！' as u32 + '!' as u32),
        _ => Some(character),
    }
}

/// The length of the text up to and with the first `last` byte, if that comes soon.
fn length_through(text: &str, skip: usize, last: impl Fn(u8) -> bool) -> Option<usize> {
    text.bytes().skip(skip).take(80).position(last).map(|index| skip + index + 1)
}

fn colour_code(text: &str) -> Option<usize> {
    text.starts_with("\x1b[").then(|| length_through(text, 2, |byte| byte.is_ascii_alphabetic()))?
}

/// Tags of tables are left as they are: dropping an empty cell would shift the others.
fn inline_tag(text: &str) -> Option<usize> {
    const NAMES: [&str; 13] =
        ["b", "br", "code", "div", "em", "font", "i", "p", "pre", "span", "strong", "tt", "u"];
    let length = length_through(text, 1, |byte| byte == b'>')?;
    let name = text[1..length - 1].trim_matches('/').split(' ').next()?;
    NAMES.iter().any(|known| name.eq_ignore_ascii_case(known)).then_some(length)
}

fn entity(text: &str) -> Option<(char, usize)> {
    let length = length_through(text, 1, |byte| byte == b';')?;
    Some((html_escape::decode_html_entities(&text[..length]).parse().ok()?, length))
}

fn empty_brackets(text: &str) -> Option<usize> {
    text[1..].trim_start().strip_prefix(']').map(|rest| text.len() - rest.len())
}
