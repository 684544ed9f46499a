//! Splits one row of any shape into cells.
//!
//! The csv parser will not do: it takes an open quote to the end of the file in silence, and
//! misreads a quote after a space.

use memchr::{memchr2, memrchr, memrchr_iter};

use crate::base::error::Error;
use crate::base::message::message;
use crate::base::text::PaddedStr;
use crate::table::input::lines::{has_line_end, is_line_end};

/// As a delimiter, a space stands for any run of spaces and tabs.
pub(crate) const SPACES: u8 = b' ';

/// Where files were joined, one may stand before a quoted cell.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A quote, at this offset, that does not close properly.
#[derive(Clone, Copy)]
pub(crate) enum UnclosedQuote {
    /// The text ends first. More text may close it.
    Unfinished(usize),
    /// It runs over lines to a quote that does not end a cell, so it would merge rows.
    Stray(usize),
}

/// A cell with a `\"` that may have been meant as a quote. Each has the offset of the cell.
#[derive(Clone, Copy)]
pub(super) enum BackslashQuote {
    /// Nothing on its line shows that the cell would then end elsewhere.
    Harmless(usize),
    MovesCells(usize),
}

/// How a file's rows are divided into cells.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub(super) delimiter: u8,
    /// What makes text of a quote, or of itself, in a quoted cell. A doubled quote always is text.
    /// Unless the user has chosen, a `\"` may have been meant as a quote.
    pub(super) escape: Option<u8>,
    /// Whether spaces between slashes are part of a cell, as in the pronunciation `/K AE T/`.
    pub(super) has_sounds: bool,
}

pub(crate) struct CellSplitter {
    dialect: Dialect,
    /// The cells, end to end.
    text: Vec<u8>,
    ends: Vec<u32>,
    /// Each cell that holds a line end, and the offset of its quote.
    pub(crate) multiline: Vec<(usize, usize)>,
    /// The worst in the row.
    pub(super) backslash: Option<BackslashQuote>,
}

impl CellSplitter {
    pub(crate) fn new(delimiter: u8) -> Self {
        Self::of(Dialect { delimiter, escape: Some(b'"'), has_sounds: false })
    }

    pub(super) fn of(dialect: Dialect) -> Self {
        Self { dialect, text: Vec::new(), ends: Vec::new(), multiline: Vec::new(), backslash: None }
    }

    /// Reads the row that starts at `at`, and returns where it ends: at a line end or the text's.
    pub(crate) fn split(&mut self, text: &[u8], mut at: usize) -> Result<usize, UnclosedQuote> {
        self.text.clear();
        self.ends.clear();
        self.multiline.clear();
        self.backslash = None;
        let ends_row = |at: usize| text.get(at).is_none_or(|&byte| is_line_end(byte));
        loop {
            let content = self.after_padding(text, at);
            if self.dialect.delimiter == SPACES {
                at = content;
                if ends_row(at) {
                    return Ok(at);
                }
            }
            let mut quote = content;
            while text[quote..].starts_with(BYTE_ORDER_MARK) {
                quote += BYTE_ORDER_MARK.len();
            }
            if text.get(quote) == Some(&b'"') {
                at = self.read_quoted(text, quote)?;
            } else {
                let end =
                    self.end_of_sounds(text, at).unwrap_or_else(|| self.end_of_cell(text, at));
                self.text.extend_from_slice(&text[at..end]);
                at = end;
            }
            self.ends.push(self.text.len() as u32);
            if ends_row(at) {
                return Ok(at);
            }
            at += 1;
        }
    }

    /// Cuts a line at each delimiter.
    pub(super) fn split_despite_quotes(&mut self, line: &[u8]) {
        *self = Self::of(self.dialect);
        for cell in line.split(|&byte| byte == self.dialect.delimiter) {
            self.text.extend_from_slice(cell);
            self.ends.push(self.text.len() as u32);
        }
    }

    /// The start of a row that is inside quotes where `text` ends. `text` begins with a row.
    pub(super) fn unfinished_row(&mut self, text: &[u8]) -> Option<usize> {
        let last_quote = memrchr(b'"', text)?;
        // A quote between a letter and a cell's end closes that cell or is plain text. No quote is
        // open after it either way, so most chunks need only be followed from near their end.
        let ends_text = |&quote: &usize| {
            quote > 0
                && (text[quote - 1].is_ascii_alphanumeric() || !text[quote - 1].is_ascii())
                && !text[..quote].ends_with(BYTE_ORDER_MARK)
                && text.get(quote + 1).is_none_or(|&byte| self.ends_cell(byte))
        };
        let outside = memrchr_iter(b'"', text).find(ends_text).map_or(0, |quote| quote + 1);
        let mut follow = |mut at: usize| {
            while at <= last_quote {
                match self.split(text, at) {
                    Ok(end) => at = end + 1,
                    Err(UnclosedQuote::Unfinished(_)) => return Some(at),
                    Err(UnclosedQuote::Stray(_)) => break,
                }
            }
            None
        };
        follow(outside).and_then(|row| if row > outside { Some(row) } else { follow(0) })
    }

    /// Whether a row that is inside quotes where `text` starts is so again where it ends.
    pub(super) fn stays_open(&mut self, text: &[u8]) -> bool {
        let Some(close) = closing_quote(text, 0, self.dialect.escape, |_| {}) else { return true };
        self.end_after_quote(text, close)
            .is_some_and(|end| matches!(self.split(text, end), Err(UnclosedQuote::Unfinished(_))))
    }

    fn after_padding(&self, text: &[u8], at: usize) -> usize {
        let is_padding =
            |byte: u8| byte == b' ' || byte == b'\t' && self.dialect.delimiter != b'\t';
        at + text[at..].iter().take_while(|&&byte| is_padding(byte)).count()
    }

    fn ends_cell(&self, byte: u8) -> bool {
        byte == self.dialect.delimiter
            || is_line_end(byte)
            || self.dialect.delimiter == SPACES && byte == b'\t'
    }

    fn end_of_cell(&self, text: &[u8], at: usize) -> usize {
        at + text[at..].iter().take_while(|&&byte| !self.ends_cell(byte)).count()
    }

    /// The end of a cell between slashes that spaces would otherwise split.
    fn end_of_sounds(&self, text: &[u8], at: usize) -> Option<usize> {
        let rest = text[at..]
            .strip_prefix(b"/")
            .filter(|_| self.dialect.has_sounds && self.dialect.delimiter == SPACES)?;
        let close = at + 1 + memchr::memchr3(b'/', b'\n', b'\r', rest)?;
        (text[close] == b'/').then(|| self.end_of_cell(text, close))
    }

    /// The end of the cell, unless text follows its closing quote.
    fn end_after_quote(&self, text: &[u8], close: usize) -> Option<usize> {
        let end = if self.dialect.delimiter == SPACES {
            close + 1
        } else {
            self.after_padding(text, close + 1)
        };
        text.get(end).is_none_or(|&byte| self.ends_cell(byte)).then_some(end)
    }

    /// Returns the offset of the delimiter or line end after the cell.
    fn read_quoted(&mut self, text: &[u8], quote: usize) -> Result<usize, UnclosedQuote> {
        let from = self.text.len();
        let keep = |part: &[u8]| self.text.extend_from_slice(part);
        let close = closing_quote(text, quote + 1, self.dialect.escape, keep);
        let close = close.ok_or(UnclosedQuote::Unfinished(quote))?;
        let proper_end = self.end_after_quote(text, close);
        let end = proper_end.unwrap_or_else(|| self.end_of_cell(text, close));
        match (proper_end, has_line_end(&text[quote..close])) {
            (Some(_), false) => {}
            (Some(_), true) => self.multiline.push((self.ends.len(), quote)),
            (None, true) => return Err(UnclosedQuote::Stray(quote)),
            // Text that merely starts with a quote, as in: "Yes" she said
            (None, false) => {
                self.text.truncate(from);
                self.text.extend_from_slice(&text[quote..end]);
            }
        }
        let is_suspect = text[close - 1] == b'\\'
            || proper_end.is_none() && text[quote..close].windows(2).any(|it| it == b"\\\"");
        if is_suspect && self.dialect.escape.is_none() {
            self.check_backslash(text, quote, end, proper_end.is_some());
        }
        Ok(end)
    }

    /// Reads the cell again as if `\` were an escape, as far as the line on which it ended.
    #[cold]
    fn check_backslash(&mut self, text: &[u8], quote: usize, end: usize, is_proper: bool) {
        let close = closing_quote(text, quote + 1, Some(b'\\'), |_| {});
        let close = close.filter(|&close| !has_line_end(&text[end.min(close)..close]));
        let moves_cells = match close.and_then(|close| self.end_after_quote(text, close)) {
            Some(other_end) => other_end != end,
            None => !is_proper,
        };
        if moves_cells {
            self.backslash = Some(BackslashQuote::MovesCells(quote));
        }
        self.backslash.get_or_insert(BackslashQuote::Harmless(quote));
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Empty past the end of the row.
    pub(crate) fn cell(&self, column: usize) -> PaddedStr<'_> {
        let Some(&end) = self.ends.get(column) else { return PaddedStr::default() };
        let start = column.checked_sub(1).map_or(0, |before| self.ends[before]);
        PaddedStr::within(&self.text, start as usize..end as usize)
    }

    pub(crate) fn cells(
        &self,
    ) -> impl DoubleEndedIterator<Item = PaddedStr<'_>> + ExactSizeIterator {
        (0..self.len()).map(|column| self.cell(column))
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|column| self.cell(column).text())
    }

    /// The number of cells, less any blank ones at the end.
    pub(crate) fn filled_len(&self) -> usize {
        self.cells().rposition(|cell| !is_blank(cell)).map_or(0, |last| last + 1)
    }

    /// Whether this is a row of blank cells or a Markdown fence.
    pub(crate) fn is_droppable(&self) -> bool {
        match self.filled_len() {
            0 => true,
            1 => self.multiline.is_empty() && is_fence(self.cell(0).bytes()),
            _ => false,
        }
    }
}

pub(crate) fn is_blank(cell: PaddedStr) -> bool {
    !cell.bytes().iter().any(u8::is_ascii_graphic)
        && crate::words::spelling::trim(cell.text()).is_empty()
}

pub(crate) fn is_fence(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    match line.strip_prefix(b"```") {
        Some(language) => language.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'`'),
        None => {
            matches!(line, b"~~~" | b"~~~csv" | b"~~~tsv" | b"~~~text" | b"~~~json" | b"~~~jsonl")
        }
    }
}

/// The quote that closes a cell which is open at `at`. `keep` gets the cell's text bit by bit.
fn closing_quote(
    text: &[u8],
    mut at: usize,
    escape: Option<u8>,
    mut keep: impl FnMut(&[u8]),
) -> Option<usize> {
    let mut from = at;
    loop {
        at += memchr2(b'"', escape.unwrap_or(b'"'), &text[at..])?;
        if text.get(at + 1).is_some_and(|&next| next == b'"' || next == text[at]) {
            keep(&text[from..at]);
            (from, at) = (at + 1, at + 2);
        } else if text[at] == b'"' {
            keep(&text[from..at]);
            return Some(at);
        } else {
            at += 1;
        }
    }
}

pub(crate) fn unclosed(line: u64) -> Error {
    let message = message!(
        "a quote opens here and is not closed, or its row is over the limit of 16 MiB; a quote \
         inside a quoted cell must be doubled, or else needs ",
        ["escape"]
    );
    Error::input(message).at_line(line)
}

pub(super) fn ambiguous_backslash(line: u64) -> Error {
    let message = message!(
        "a \\\" here may or may not end its cell; give ",
        ["escape"],
        " as '\\' if it stands for a quote, or as '\"' if it does not"
    );
    Error::input(message).at_line(line)
}

pub(crate) fn can_delimit(byte: u8) -> bool {
    byte.is_ascii() && !byte.is_ascii_alphanumeric() && !matches!(byte, b'"' | b'\n' | b'\r' | 0)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn only_a_row_that_is_inside_quotes_is_unfinished() {
        let unfinished = |text: &str| CellSplitter::new(b',').unfinished_row(text.as_bytes());
        assert_eq!(unfinished("a,\"b\nc\"\r\n\r\nd,\"e\n\"\"f\"\"\ng"), Some(11));
        assert_eq!(unfinished("a\n\"b\nc\",\"d"), Some(2));
        assert_eq!(unfinished("5\" nail,\"\"\nb"), None);
    }
}
