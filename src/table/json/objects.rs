//! Steps from one row's object to the next, and says what is wrong where it cannot.

use std::ops::Range;

use super::scanner::{
    JsonError, JsonScanner, JsonValueSpan, MAX_DEPTH, end_of_plain_text, is_space,
};
use crate::base::error::{Error, Result, excerpt};
use crate::table::csv::split::is_fence;
use crate::table::input::lines::{MAX_ROW_BYTES, end_of_line, is_line_end, line_at, row_too_long};

/// How the objects are laid out.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JsonFraming {
    Lines,
    /// One after another, each over several lines, as jq prints them.
    Spread,
    Array,
}

pub(super) struct ObjectCursor<'a> {
    pub(super) scanner: JsonScanner<'a>,
    framing: JsonFraming,
    /// Whether an array's last bracket has been passed.
    pub(super) is_closed: bool,
}

/// The advice for JSON in any other layout.
pub(super) const ONE_OBJECT_A_ROW: &str =
    "save it with an object for each row (in pandas, orient=\"records\")";

/// Replaces the bracket that `array` starts with by a comma, so that the first chunk begins as the
/// others do.
pub(super) fn open_array(array: &mut [u8]) {
    array[0] = if array[1..].trim_ascii_start().starts_with(b"]") { b' ' } else { b',' };
}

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

pub(super) fn array_cut_off() -> Error {
    Error::input("the JSON array is cut off: its last bracket is missing")
}

impl<'a> ObjectCursor<'a> {
    /// `at` is the start of a chunk, or the end of an object.
    pub(super) fn new(text: &'a [u8], at: usize, framing: JsonFraming) -> Self {
        Self {
            scanner: JsonScanner::new(text, at, framing != JsonFraming::Lines),
            framing,
            is_closed: false,
        }
    }

    /// Gives each member of the next object, and returns its place. Lines count from the text's.
    #[inline(always)]
    pub(super) fn next(
        &mut self,
        member: impl FnMut(JsonValueSpan, JsonValueSpan),
    ) -> Result<Option<Range<usize>>> {
        let is_due = self.framing == JsonFraming::Array && self.pass_comma()?;
        self.pass_spaces();
        let from = self.scanner.at;
        let outcome = match self.scanner.peek() {
            b'{' => self.scanner.object(0, member).map_err(Some),
            _ if from == self.scanner.text.len() && !is_due => Ok(()),
            _ => Err(None),
        };
        match outcome {
            _ if self.scanner.at - from > MAX_ROW_BYTES => {
                Err(row_too_long().at_line(line_at(self.scanner.text, from)))
            }
            Ok(()) => Ok((self.scanner.at > from).then_some(from..self.scanner.at)),
            Err(cause) => Err(self.explain(cause, from)),
        }
    }

    #[inline(always)]
    fn pass_spaces(&mut self) {
        self.scanner.at = skip_blanks(self.scanner.text, self.scanner.at);
    }

    /// Says whether there was one.
    fn pass_comma(&mut self) -> Result<bool> {
        self.pass_spaces();
        let sign = self.scanner.peek();
        if matches!(sign, b',' | b']') {
            self.scanner.at += 1;
            self.is_closed = sign == b']';
            self.pass_spaces();
        }
        let problem = match sign {
            b',' => return Ok(true),
            _ if self.scanner.at == self.scanner.text.len() => return Ok(false),
            b']' => "text follows the JSON array",
            _ => "a comma is missing between the array's objects",
        };
        Err(error_at(self.scanner.text, self.scanner.at, problem))
    }

    #[cold]
    fn explain(&self, cause: Option<JsonError>, from: usize) -> Error {
        let JsonScanner { text, at, .. } = self.scanner;
        let is_at_end = text
            .get(at)
            .is_none_or(|&byte| is_line_end(byte) && self.framing == JsonFraming::Lines);
        match cause {
            None if is_at_end => array_cut_off().at_line(line_at(text, at)),
            None => {
                error_at(text, from, "a row is not a JSON object").advising(ONE_OBJECT_A_ROW.into())
            }
            Some(JsonError::TooDeep) => {
                let problem = format!("the JSON is nested past the limit of {MAX_DEPTH} levels");
                Error::input(problem).at_line(line_at(text, at))
            }
            Some(JsonError::Syntax) if is_at_end => {
                error_at(text, from, "a JSON object is cut off, or has more lines than the first")
            }
            Some(JsonError::Syntax) => error_at(text, at, "this is not valid JSON"),
        }
    }
}

/// Finds where objects and arrays end without parsing them, in text that is still arriving.
#[derive(Default)]
pub(super) struct BracketCounter {
    /// The brackets that are open. It is negative past the end of the array that holds the rows.
    pub(super) depth: isize,
    in_string: bool,
    /// How much of the text has been counted.
    pub(super) at: usize,
}

impl BracketCounter {
    pub(super) fn starting_at(at: usize) -> Self {
        Self { at, ..Self::default() }
    }

    /// Goes past the next bracket that leaves none open, and says whether `text` had one.
    pub(super) fn pass_value(&mut self, text: &[u8]) -> bool {
        while self.at < text.len() {
            if self.in_string {
                self.at = end_of_plain_text(text, self.at);
            }
            let Some(&byte) = text.get(self.at) else { break };
            self.at += 1;
            match (byte, self.in_string) {
                (b'"', _) => self.in_string = !self.in_string,
                (b'\\', true) => self.at += 1,
                (b'{' | b'[', false) => self.depth += 1,
                (b'}' | b']', false) => {
                    self.depth -= 1;
                    if self.depth <= 0 {
                        return true;
                    }
                }
                _ => {}
            }
        }
        false
    }

    /// The end of the last whole row. The next call's `text` must start there.
    pub(super) fn cut(&mut self, text: &[u8]) -> usize {
        let mut cut = 0;
        while self.pass_value(text) {
            cut = if self.depth == 0 { self.at } else { cut };
        }
        cut = cut_despite_long_row(text, cut);
        self.at -= cut;
        cut
    }
}

/// Cuts all of `text` if the row after `cut` is already too long. The scan then reports the row
/// with its line, or the syntax error that made it seem so long.
pub(super) fn cut_despite_long_row(text: &[u8], cut: usize) -> usize {
    if text.len() - cut > MAX_ROW_BYTES { text.len() } else { cut }
}
