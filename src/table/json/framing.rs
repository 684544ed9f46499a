//! Finds where the rows of JSON lie as its text arrives, so that it can be cut into chunks between them.
//!
//! A file that starts with an object is held back until that object has ended or is too long to be
//! a row. Only then is it known whether rows end at line ends, or are inside the object.

use std::sync::{Arc, OnceLock};

use super::members::collect_names;
use super::objects::{JsonFraming, ONE_OBJECT_A_ROW, error_at, not_an_object, skip_blanks};
use super::scanner::{JsonScanner, end_of_plain_text, is_space};
use super::values::Json;
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::table::column_names::{ReadOptions, listing};
use crate::table::input::lines::{MAX_ROW_BYTES, has_line_end, is_line_end, line_at, row_too_long};
use crate::table::nested_names::NestedNames;

/// Text that starts with this much white space is not JSON.
const SNIFFED_BYTES: usize = 64 << 10;
/// A first object this short is parsed after every read, so that damage in it is reported at once.
const SHORT_OBJECT_BYTES: usize = 4 << 10;
/// So many names of an object around the rows are kept, for messages and to tell it from a long row.
const NAMES_KEPT: usize = 1000;

#[derive(Clone, Copy)]
pub(crate) enum TextKind {
    Json(JsonFraming),
    Other,
}

enum FramerState {
    Sniffing,
    /// With the offset of the object's brace.
    InFirstObject(usize, BracketCounter),
    AtLineEnds,
    BetweenObjects(BracketCounter),
    Wrapped(Box<TableExtractor>),
}

pub(crate) struct TextFramer {
    state: FramerState,
    /// Overrides the guess.
    is_json: Option<bool>,
    options: ReadOptions,
    /// It is set before the first chunk is sent, unless the text is blank.
    pub(crate) kind: Arc<OnceLock<TextKind>>,
}

impl TextFramer {
    pub(crate) fn new(is_json: Option<bool>, options: ReadOptions) -> Self {
        Self { state: FramerState::Sniffing, is_json, options, kind: Arc::default() }
    }

    /// Takes the text not yet sent, and says how much of it to send. `None` leaves that to its
    /// line ends.
    pub(crate) fn cut(&mut self, text: &mut [u8], is_last: bool) -> Result<Option<usize>> {
        loop {
            let next = match &mut self.state {
                FramerState::Sniffing => self.sniff(text, is_last)?,
                FramerState::InFirstObject(from, brackets) => {
                    let from = *from;
                    let has_ended =
                        brackets.at > from && brackets.depth <= 0 || brackets.pass_value(text);
                    let is_due = has_ended
                        || is_last
                        || !(SHORT_OBJECT_BYTES..=MAX_ROW_BYTES).contains(&(text.len() - from));
                    is_due.then(|| self.after_first_object(text, from, is_last)).flatten()
                }
                FramerState::AtLineEnds => return Ok(None),
                FramerState::BetweenObjects(brackets) => {
                    return Ok(Some(last_object_end(brackets, text)));
                }
                FramerState::Wrapped(table) => return table.cut(text, is_last).map(Some),
            };
            let Some(next) = next else { return Ok(Some(0)) };
            self.state = next;
        }
    }

    /// Returns `None` while more text could change the answer.
    fn sniff(&self, text: &[u8], is_last: bool) -> Result<Option<FramerState>> {
        let head = &text[..text.len().min(SNIFFED_BYTES)];
        let (from, is_all) = (skip_blanks(head, 0), is_last || head.len() == SNIFFED_BYTES);
        let mut tokens = head[from..].iter().copied().filter(|&byte| !is_space(byte));
        let (first, second) = (tokens.next(), tokens.next());
        let fits = |seconds: &[u8]| {
            self.is_json.unwrap_or(second.is_none_or(|second| seconds.contains(&second)))
        };
        // An incomplete line may still turn out to be a fence.
        let may_be_fence = matches!(first, Some(b'`' | b'~')) && !has_line_end(&head[from..]);
        let is_open = matches!((first, second), (None | Some(b'[' | b'{'), None));
        Ok(Some(match (first, second) {
            _ if !is_all && (may_be_fence || is_open) => return Ok(None),
            (None, _) if text.len() < SNIFFED_BYTES => FramerState::AtLineEnds,
            (Some(b'['), Some(b'"' | b'[')) if self.is_json != Some(false) => {
                let problem = format!("this JSON's items are not objects; {ONE_OBJECT_A_ROW}");
                return Err(Error::input(problem).at_line(line_at(text, from)));
            }
            (Some(b'['), _) if fits(b"{]") => self.wrapped(text, from),
            (Some(b'{'), _) if fits(b"\"}") => match self.options.table {
                Some(_) => self.wrapped(text, from),
                None => FramerState::InFirstObject(from, BracketCounter::starting_at(from)),
            },
            _ => self.settle(TextKind::Other),
        }))
    }

    /// Returns `None` while more text could change the answer.
    fn after_first_object(&self, text: &[u8], from: usize, is_last: bool) -> Option<FramerState> {
        const LONGEST_TOKEN: usize = "-Infinity".len();
        let mut scanner = JsonScanner::new(text, from, true);
        let is_whole = scanner.object(0, |_, _| {}).is_ok();
        let (object, rest) = text[from..].split_at(scanner.at - from);
        let is_unfinished = !is_whole && rest.len() < LONGEST_TOKEN && !has_line_end(rest);
        let is_too_long = text.len() - from > MAX_ROW_BYTES;
        if object.len() > MAX_ROW_BYTES || is_unfinished && is_too_long {
            return Some(self.wrapped(text, from));
        }
        if is_unfinished && !is_last {
            return None;
        }
        if is_whole
            && self.may_hold_rows(Json::of(object))
            && rest.get(skip_blanks(rest, 0)) != Some(&b'{')
        {
            return (is_last || rest.len() > SNIFFED_BYTES).then(|| self.wrapped(text, from));
        }
        // A first line that is cut off between two tokens fails to parse only in the next line.
        let is_spread = has_line_end(object.trim_ascii_end())
            || has_line_end(object) && !matches!(rest, [] | [b'{', ..]);
        let framing = if is_spread { JsonFraming::Spread } else { JsonFraming::Lines };
        Some(self.settle(TextKind::Json(framing)))
    }

    /// Whether `object` has an array of objects, and is not itself a row.
    fn may_hold_rows(&self, object: Json) -> bool {
        object.members().any(|(_, value)| is_array_of_objects(value.0.as_bytes())) && {
            let mut names = NestedNames::default();
            collect_names(object, &self.options, &mut names);
            !self.options.finds_words(&names.joined())
        }
    }

    fn settle(&self, kind: TextKind) -> FramerState {
        match self.kind.get_or_init(|| kind) {
            TextKind::Other | TextKind::Json(JsonFraming::Lines) => FramerState::AtLineEnds,
            TextKind::Json(_) => FramerState::BetweenObjects(BracketCounter::default()),
        }
    }

    fn wrapped(&self, text: &[u8], from: usize) -> FramerState {
        self.settle(TextKind::Json(JsonFraming::Array));
        FramerState::Wrapped(Box::new(TableExtractor::new(text, from, &self.options)))
    }
}

/// The next call's `text` must start there. A row that is already too long is cut too, for the scan
/// to report.
fn last_object_end(brackets: &mut BracketCounter, text: &[u8]) -> usize {
    let mut end = 0;
    while brackets.pass_value(text) {
        end = brackets.at;
    }
    end = if text.len() - end > MAX_ROW_BYTES { text.len() } else { end };
    brackets.at -= end;
    end
}

#[derive(Clone, Copy, PartialEq)]
enum Position {
    /// At the brace or comma before a member, or at the last brace.
    BeforeMember,
    InOtherMember,
    BeforeFirstRow,
    InRow,
    AfterRow,
    AfterComma,
    AfterAll,
}

/// Takes the rows out of an array, or of one object such as `{"version": 2, "puzzles": [...]}`.
///
/// That may have any size, so its parts are passed one at a time as they arrive. All but the rows is
/// overwritten with spaces, so that the reader sees one object after another, with the same line
/// numbers. The object's other arrays and objects get no check beyond their brackets.
struct TableExtractor {
    options: ReadOptions,
    position: Position,
    brackets: BracketCounter,
    /// Those of the object's members so far. An array on its own has none.
    names: Vec<String>,
    table: Option<String>,
}

fn is_array_of_objects(value: &[u8]) -> bool {
    value.strip_prefix(b"[").is_some_and(|items| items.trim_ascii_start().starts_with(b"{"))
}

impl TableExtractor {
    /// `from` is the offset of the first bracket or brace.
    fn new(text: &[u8], from: usize, options: &ReadOptions) -> Self {
        let is_array = text[from] == b'[';
        Self {
            options: options.clone(),
            position: if is_array { Position::BeforeFirstRow } else { Position::BeforeMember },
            brackets: BracketCounter::starting_at(from + usize::from(is_array)),
            names: Vec::new(),
            table: is_array.then(String::new),
        }
    }

    /// Returns how much of `text` is ready for the reader.
    fn cut(&mut self, text: &mut [u8], is_last: bool) -> Result<usize> {
        let mut ready = 0;
        loop {
            // The rows before any damage are sent first. It is met again in the next call.
            let (position, can_wait) = (self.position, ready > 0 && !is_last);
            let later = |error| if can_wait { Ok(false) } else { Err(error) };
            let has_passed = match position {
                Position::BeforeMember => self.begin_member(text, is_last)?,
                Position::BeforeFirstRow | Position::AfterRow | Position::AfterComma => {
                    self.begin_row(text).or_else(later)?
                }
                Position::InOtherMember | Position::InRow => self.pass_value(text),
                Position::AfterAll => {
                    self.check_end(text, is_last).map(|()| false).or_else(later)?
                }
            };
            let passed = self.brackets.at.min(text.len());
            if position != Position::InRow {
                text[ready..passed]
                    .iter_mut()
                    .filter(|it| !is_line_end(**it))
                    .for_each(|it| *it = b' ');
            }
            // The scan reports a row that is too long, or the syntax error that made it seem so.
            if position != Position::InRow || has_passed || passed - ready > MAX_ROW_BYTES {
                ready = passed;
            }
            if !has_passed {
                break;
            }
        }
        // It reports a row that is cut off too.
        if is_last && !matches!(self.position, Position::AfterAll | Position::InRow) {
            let problem = "the JSON is cut off: its last bracket or brace is missing";
            return Err(Error::input(problem).at_line(line_at(text, text.len())));
        }
        // The last returns may be the start of one line end with a feed that is still to come.
        ready -= text[..ready].iter().rev().take(2).take_while(|&&it| it == b'\r').count();
        self.brackets.at -= ready;
        Ok(ready)
    }

    /// Passes a row, or the end of a member. Like those below, it returns false if that has not all
    /// arrived.
    fn pass_value(&mut self, text: &[u8]) -> bool {
        let has_passed = self.brackets.pass_value(text);
        match self.position {
            _ if !has_passed => {}
            Position::InRow => self.position = Position::AfterRow,
            _ => self.position = Position::BeforeMember,
        }
        has_passed
    }

    /// Passes the space before a row, the comma after one, or the end of their array.
    fn begin_row(&mut self, text: &[u8]) -> Result<bool> {
        let at = &mut self.brackets.at;
        *at += text[*at..].iter().take_while(|&&it| is_space(it)).count();
        self.position = match (self.position, text.get(*at)) {
            (_, None) => return Ok(false),
            (Position::AfterRow, Some(b',')) => Position::AfterComma,
            (Position::AfterRow, Some(b'{')) => {
                return Err(error_at(text, *at, "a comma is missing between the array's objects"));
            }
            (Position::AfterComma, Some(b']')) | (_, Some(b',')) => {
                return Err(error_at(text, *at, "the array has a spare comma"));
            }
            (_, Some(b'{')) => Position::InRow,
            (_, Some(b']')) if self.names.is_empty() => Position::AfterAll,
            (_, Some(b']')) => Position::BeforeMember,
            _ => return Err(not_an_object(text, *at)),
        };
        *at += usize::from(self.position != Position::InRow);
        Ok(true)
    }

    /// Passes a member's name and any simple value, or the object's end.
    fn begin_member(&mut self, text: &[u8], is_last: bool) -> Result<bool> {
        let mut scanner = JsonScanner::new(text, self.brackets.at, true);
        let has_separator = scanner.takes(if self.names.is_empty() { b'{' } else { b',' });
        if has_separator == self.names.is_empty() && scanner.takes(b'}') {
            (self.brackets.at, self.position) = (scanner.at, Position::AfterAll);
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
        let is_table = match &self.options.table {
            Some(chosen) => *chosen == name && text[at] == b'[',
            None => is_array_of_objects(&text[at..]),
        };
        let name = excerpt(&name);
        self.brackets = BracketCounter::starting_at(at + usize::from(is_table));
        if is_table && let Some(first) = self.table.replace(name.clone()) {
            return Err(Error::input(message!(
                "this JSON object has several arrays of objects, \"{first}\", \"{name}\"; choose \
                 the rows with ",
                ["table"]
            )));
        }
        if matches!(text[at], b'[' | b'{') {
            self.position =
                if is_table { Position::BeforeFirstRow } else { Position::InOtherMember };
        }
        if self.names.len() < NAMES_KEPT {
            self.names.push(name);
            if self.options.table.is_none() && self.options.finds_words(&self.names) {
                return Err(self.no_table());
            }
        }
        Ok(true)
    }

    fn check_end(&self, text: &[u8], is_last: bool) -> Result<()> {
        let at = skip_blanks(text, self.brackets.at);
        let is_too_long = text.len() - self.brackets.at > MAX_ROW_BYTES;
        let may_be_fence = !is_last && matches!(text.get(at), Some(b'`' | b'~'));
        match self.table {
            None => Err(self.no_table()),
            Some(_) if !is_too_long && (at == text.len() || may_be_fence) => Ok(()),
            Some(_) => Err(error_at(text, at, "text follows the JSON that holds the rows")),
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

/// Finds where objects and arrays end without parsing them, in text that is still arriving.
#[derive(Default)]
struct BracketCounter {
    /// The brackets that are open.
    depth: isize,
    in_string: bool,
    /// How much of the text has been counted.
    at: usize,
}

impl BracketCounter {
    fn starting_at(at: usize) -> Self {
        Self { at, ..Self::default() }
    }

    /// Goes past the next bracket that leaves none open, and says whether `text` had one.
    fn pass_value(&mut self, text: &[u8]) -> bool {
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
}
