//! Writes each row as an object on one line.

use std::io;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::scanner::end_of_plain_text;
use crate::base::cells::AddedColumn;
use crate::base::text::TextBuffer;
use crate::table::text_rows::{CellPosition, TextSyntax};

/// What follows each row of an array, of which the last one's is held back.
pub(crate) const BETWEEN_ITEMS: &[u8] = b",\n";

pub(crate) struct JsonSyntax {
    pub(crate) is_array: bool,
}

pub(crate) fn push_string(text: &str, out: &mut TextBuffer) {
    // Writing text to memory cannot fail.
    serde_json::to_writer(out, text).ok();
}

/// Whether it can stand between quotes as it is.
#[inline]
pub(crate) fn is_plain(text: &[u8]) -> bool {
    end_of_plain_text(text, 0) == text.len()
}

/// Makes the text at the end of `out` fit to stand between quotes.
pub(crate) fn escape(out: &mut TextBuffer, from: usize) {
    let from = end_of_plain_text(out.as_bytes(), from);
    if from < out.len() {
        // Only the plain text is copied, since the escaped text may be six times as long.
        let text = String::from_utf8_lossy(out.since(from)).into_owned();
        out.truncate(from);
        text.serialize(&mut Serializer::with_formatter(out, WithoutQuotes)).ok();
    }
}

struct WithoutQuotes;

impl Formatter for WithoutQuotes {
    fn begin_string<W: io::Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        Ok(())
    }

    fn end_string<W: io::Write + ?Sized>(&mut self, _: &mut W) -> io::Result<()> {
        Ok(())
    }
}

fn string(text: &str) -> Vec<u8> {
    let mut out = TextBuffer::default();
    push_string(text, &mut out);
    out.into()
}

impl TextSyntax for JsonSyntax {
    fn label(&self, name: &str, position: CellPosition) -> Vec<u8> {
        let before: &[u8] = match position {
            CellPosition::First => b"{",
            CellPosition::AfterInput => b"",
            CellPosition::Later => b",",
        };
        [before, &string(name), b":"].concat()
    }

    fn input_end(&self) -> &'static [u8] {
        b","
    }

    fn null(&self, column: &AddedColumn) -> Vec<u8> {
        match column.none_as.trim() {
            "" | "null" => b"null".to_vec(),
            number if number.parse::<serde_json::Number>().is_ok() => number.into(),
            _ => string(&column.none_as),
        }
    }

    fn quote(&self) -> &'static [u8] {
        b"\""
    }

    fn escape(&self, out: &mut TextBuffer, from: usize) -> bool {
        escape(out, from);
        false
    }

    fn embed_json(&self, _: &mut TextBuffer, _: usize) {}

    fn row_end(&self) -> &'static [u8] {
        if self.is_array { b"},\n" } else { b"}\n" }
    }
}
