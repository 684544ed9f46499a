//! Takes the rows out of a file that is one object, such as `{"version": 2, "puzzles": [...]}`.
//!
//! The object may have any size, so its members are passed one at a time as they arrive. All but
//! the array of rows is overwritten with spaces, so that the reader sees a file that is an array,
//! with the same line numbers. Other arrays and objects get no check beyond their brackets.

use super::objects::{
    BracketCounter, ONE_OBJECT_A_ROW, cut_despite_long_row, error_at, open_array, skip_blanks,
};
use super::scanner::JsonScanner;
use super::values::Json;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::table::column_names::{ReadOptions, listing};
use crate::table::input::lines::{MAX_ROW_BYTES, is_line_end, line_at, row_too_long};

/// How many of the object's names are remembered, for messages and to tell it from a long row.
const NAMES_KEPT: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// At the brace or comma before a member, or at the last brace.
    BeforeMember,
    InOtherMember,
    InTable,
    AfterObject,
}

pub(super) struct TableExtractor {
    options: ReadOptions,
    position: Position,
    brackets: BracketCounter,
    names: Vec<String>,
    table: Option<String>,
}

pub(super) fn is_array_of_objects(value: &[u8]) -> bool {
    value.strip_prefix(b"[").is_some_and(|items| items.trim_ascii_start().starts_with(b"{"))
}

impl TableExtractor {
    /// `from` is the offset of the object's brace.
    pub(super) fn new(from: usize, options: &ReadOptions) -> Self {
        Self {
            options: options.for_words_alone(),
            position: Position::BeforeMember,
            brackets: BracketCounter::starting_at(from),
            names: Vec::new(),
            table: None,
        }
    }

    /// Returns how much of `text` is ready for the reader.
    pub(super) fn cut(&mut self, text: &mut [u8], is_last: bool) -> Result<usize> {
        let mut ready = 0;
        loop {
            let is_rows = self.position == Position::InTable;
            let has_passed = match self.position {
                Position::BeforeMember => self.begin_member(text, is_last)?,
                Position::InOtherMember | Position::InTable => self.pass_value(text),
                Position::AfterObject => self.check_end(text, is_last).map(|()| false)?,
            };
            if is_rows && !has_passed {
                // The reader reports an array that is cut off, after the rows before the cut.
                ready = cut_despite_long_row(text, ready);
                break;
            }
            let passed = self.brackets.at.min(text.len());
            if !is_rows {
                text[ready..passed]
                    .iter_mut()
                    .filter(|it| !is_line_end(**it))
                    .for_each(|it| *it = b' ');
            }
            ready = passed;
            if has_passed {
                continue;
            }
            if is_last && self.position != Position::AfterObject {
                let problem = "the JSON object is cut off: its last brace is missing";
                return Err(Error::input(problem).at_line(line_at(text, text.len())));
            }
            // The last returns may be the start of one line end with a feed that is still to come.
            ready -= text[..ready].iter().rev().take(2).take_while(|&&it| it == b'\r').count();
            break;
        }
        self.brackets.at -= ready;
        Ok(ready)
    }

    /// Passes a row, or the end of a member. Returns false if that has not all arrived.
    fn pass_value(&mut self, text: &[u8]) -> bool {
        let has_passed = self.brackets.pass_value(text);
        if has_passed && (self.position == Position::InOtherMember || self.brackets.depth < 0) {
            self.position = Position::BeforeMember;
        }
        has_passed
    }

    /// Passes a member's name and any simple value, or the object's end. Returns false if that has
    /// not all arrived.
    fn begin_member(&mut self, text: &mut [u8], is_last: bool) -> Result<bool> {
        let mut scanner = JsonScanner::new(text, self.brackets.at, true);
        let has_separator = scanner.takes(if self.names.is_empty() { b'{' } else { b',' });
        if has_separator == self.names.is_empty() && scanner.takes(b'}') {
            (self.brackets.at, self.position) = (scanner.at, Position::AfterObject);
            return Ok(true);
        }
        let name = has_separator.then(|| member_head(&mut scanner)).flatten();
        let at = scanner.at;
        let Some(name) = name else {
            let is_too_long = text.len() - self.brackets.at > MAX_ROW_BYTES;
            return match is_too_long || is_last && at < text.len() {
                true => Err(error_at(text, at, "this is not valid JSON, or is over 16 MiB")),
                false => Ok(false),
            };
        };
        self.brackets = BracketCounter::starting_at(at);
        let is_table = match &self.options.table {
            Some(chosen) => *chosen == name && text[at] == b'[',
            None => is_array_of_objects(&text[at..]),
        };
        if is_table {
            self.choose(excerpt(&name))?;
            open_array(&mut text[at..]);
            self.position = Position::InTable;
        } else if matches!(text[at], b'[' | b'{') {
            self.position = Position::InOtherMember;
        }
        if self.names.len() < NAMES_KEPT {
            self.names.push(excerpt(&name));
            if self.options.table.is_none() && self.options.named_columns(&self.names).is_ok() {
                return Err(self.no_table());
            }
        }
        Ok(true)
    }

    fn choose(&mut self, name: String) -> Result<()> {
        let Some(first) = self.table.replace(name.clone()) else { return Ok(()) };
        Err(Error::input(message!(
            "this JSON object has several arrays of objects, \"{first}\", \"{name}\"; choose the \
             rows with ",
            ["table"]
        )))
    }

    fn check_end(&self, text: &[u8], is_last: bool) -> Result<()> {
        let at = skip_blanks(text, self.brackets.at);
        let is_too_long = text.len() - self.brackets.at > MAX_ROW_BYTES;
        let may_be_fence = !is_last && matches!(text.get(at), Some(b'`' | b'~'));
        match self.table {
            None => Err(self.no_table()),
            Some(_) if !is_too_long && (at == text.len() || may_be_fence) => Ok(()),
            Some(_) => Err(error_at(text, at, "text follows the JSON object that holds the rows")),
        }
    }

    /// Unless a table was asked for, only an object that is too long for a row gets here.
    fn no_table(&self) -> Error {
        let Some(chosen) = &self.options.table else {
            let advice = format!("if this JSON is laid out by column, {ONE_OBJECT_A_ROW}");
            return row_too_long().advising(advice.into());
        };
        let names = listing(&self.names);
        Error::input(message!(["table"], " {chosen:?} is not an array among the members {names}"))
    }
}

/// Reads up to the bracket of a member's value or past a simple value, and returns its name.
fn member_head(scanner: &mut JsonScanner) -> Option<String> {
    let name = Json::of(scanner.member_name().ok()?.of(scanner.text));
    let is_known = if matches!(scanner.peek_token(), b'[' | b'{') {
        // An array's first item shows whether it could hold rows.
        !scanner.text[scanner.at + 1..].trim_ascii_start().is_empty()
    } else {
        // A number may go on in the text that is still to come.
        scanner.value(1).is_ok() && matches!(scanner.peek_token(), b',' | b'}')
    };
    is_known.then(|| name.text().into_owned())
}
