//! Detects JSON by its first characters, and decides where its text is cut into chunks.
//!
//! A file that starts with an object is held back until that object has ended or is too long to be
//! a row. Only then is it known whether rows end at line ends, or are inside the object.

use std::sync::{Arc, OnceLock};

use super::members::collect_names;
use super::objects::{BracketCounter, JsonFraming, ONE_OBJECT_A_ROW, skip_blanks};
use super::scanner::{JsonScanner, is_space};
use super::values::Json;
use super::wrapper::{TableExtractor, is_array_of_objects};
use crate::base::error::{Error, Result};
use crate::table::column_names::ReadOptions;
use crate::table::input::lines::{MAX_ROW_BYTES, has_line_end, line_at};
use crate::table::nested_names::NestedNames;

/// Text that starts with this much white space is not JSON.
const SNIFFED_BYTES: usize = 64 << 10;
/// A first object this short is parsed after every read, so that damage in it is reported at once.
const SHORT_OBJECT_BYTES: usize = 4 << 10;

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
