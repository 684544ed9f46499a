//! Steps from one row's object to the next, and says what is wrong where it cannot.

use std::ops::Range;

use super::scanner::{JsonError, JsonScanner, JsonValueSpan, MAX_DEPTH, is_space};
use crate::base::error::{Error, Result, excerpt};
use crate::table::csv::split::is_fence;
use crate::table::input::lines::{MAX_ROW_BYTES, end_of_line, is_line_end, line_at, row_too_long};

/// How the objects are laid out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JsonFraming {
    Lines,
    /// One after another, each over several lines, as jq prints them.
    Spread,
    /// In an array, whose brackets and commas are blanked before the scan.
    Array,
}

/// The advice for JSON in any other layout.
pub(super) const ONE_OBJECT_A_ROW: &str =
    "save it with an object for each row (in pandas, orient=\"records\")";

/// The offset of the first byte from `at` that is neither white space nor in a Markdown fence.
#[inline(always)]
pub(super) fn skip_blanks(text: &[u8], mut at: usize) -> usize {
    loop {
        match text.get(at) {
            Some(&byte) if is_space(byte) => at += 1,
            Some(b'`' | b'~') if is_fence(&text[at..end_of_line(text, at)]) => {
                at = end_of_line(text, at);
            }
            _ => return at,
        }
    }
}

/// An error that shows the text from `at`.
#[cold]
pub(super) fn error_at(text: &[u8], at: usize, problem: &str) -> Error {
    let shown = excerpt(&String::from_utf8_lossy(&text[at..end_of_line(text, at)]));
    Error::input(format!("{problem}, at \"{shown}\"")).at_line(line_at(text, at))
}

pub(super) fn not_an_object(text: &[u8], at: usize) -> Error {
    error_at(text, at, "a row is not a JSON object").advising(ONE_OBJECT_A_ROW.into())
}

/// Gives each member of the next object, and returns its place. The scanner is at the start of a
/// chunk, or the end of an object. An error's line counts from the text's first.
#[inline(always)]
pub(super) fn next_object(
    scanner: &mut JsonScanner,
    member: impl FnMut(JsonValueSpan, JsonValueSpan),
) -> Result<Option<Range<usize>>> {
    let (text, from) = (scanner.text, skip_blanks(scanner.text, scanner.at));
    scanner.at = from;
    let outcome = match text.get(from) {
        None => return Ok(None),
        Some(b'{') => scanner.object(0, member),
        Some(_) => return Err(not_an_object(text, from)),
    };
    let at = scanner.at;
    Err(match outcome {
        _ if at - from > MAX_ROW_BYTES => row_too_long().at_line(line_at(text, from)),
        Ok(()) => return Ok(Some(from..at)),
        Err(JsonError::TooDeep) => {
            error_at(text, at, &format!("the JSON is nested past the limit of {MAX_DEPTH} levels"))
        }
        Err(_) if text.get(at).is_none_or(|&it| is_line_end(it) && !scanner.spans_lines) => {
            error_at(text, from, "a JSON object is cut off, or has more lines than the first")
        }
        Err(_) => error_at(text, at, "this is not valid JSON"),
    })
}
