//! From the bytes of a file to characters.

use std::borrow::Cow;

use super::ParseError;

/// The longest board or solution that is read.
const MAX_TEXT_BYTES: usize = 1_000_000;

const NOT_UTF8: &str = "this is not plain text in UTF-8: save it as UTF-8 text or CSV";

/// Decodes UTF-8, or UTF-16 that has a byte-order mark. Any other byte becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The text of a board or a solution. Zeros show a file of another kind, such as a workbook.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, ParseError> {
    if bytes.len() > MAX_TEXT_BYTES {
        return Err(ParseError::at_start("the text is over the limit of 1 MB"));
    }
    Some(decode(bytes)).filter(|text| !text.contains('\0')).ok_or(ParseError::at_start(NOT_UTF8))
}

/// The likely cause of a fault in `text`, if not all of it could be decoded. Where there is no
/// fault, such bytes stood in a title or a comment, and do no harm.
pub fn undecoded(text: &str) -> Option<ParseError> {
    text.lines().zip(1..).find_map(|(text, line)| {
        let column = 1 + text.chars().position(|it| it == char::REPLACEMENT_CHARACTER)?;
        Some(ParseError { message: NOT_UTF8.into(), line, column })
    })
}
