//! Detects JSON by its first characters, and decides where its text is cut into chunks.
//!
//! A file that starts with an object is held back until that object has ended or is too long to be
//! a row. Only then is it known whether rows end at line ends, or are inside the object.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::members::collect_names;
use super::objects::{BracketCounter, JsonFraming, ONE_OBJECT_A_ROW, open_array, skip_blanks};
use super::scanner::{JsonScanner, is_space};
use super::values::each_member;
use super::wrapper::{TableExtractor, is_array_of_objects};
use crate::base::error::{Error, Result};
use crate::table::column_names::{NestedNames, ReadOptions};
use crate::table::input::lines::{MAX_ROW_BYTES, has_line_end, line_at};

/// Text that starts with this much white space is not JSON.
const SNIFFED_BYTES: usize = 64 << 10;
/// A first object this short is parsed after every read, so that damage in it is reported at once.
const SHORT_OBJECT_BYTES: usize = 4 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum TextKind {
    #[default]
    Blank,
    Json,
    Other,
}

/// What a text's start shows. It is complete before the first chunk is sent.
#[derive(Clone, Default)]
pub(crate) struct TextStart {
    pub(crate) kind: TextKind,
    pub(super) framing: JsonFraming,
}

/// Passes a [`TextStart`] from the thread that reads to the one that opens the reader.
#[derive(Clone, Default)]
pub(crate) struct SharedTextStart(Arc<Mutex<TextStart>>);

impl SharedTextStart {
    pub(crate) fn lock(&self) -> MutexGuard<'_, TextStart> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

enum FramerState {
    Sniffing,
    /// With the offset of the object's brace.
    InFirstObject(usize, BracketCounter),
    AtLineEnds,
    BetweenObjects(BracketCounter),
    InsideObject(Box<TableExtractor>),
}

pub(crate) struct TextFramer {
    state: FramerState,
    /// Overrides the guess.
    is_json: Option<bool>,
    options: ReadOptions,
    start: SharedTextStart,
}

impl TextFramer {
    pub(crate) fn new(is_json: Option<bool>, options: ReadOptions, start: SharedTextStart) -> Self {
        Self { state: FramerState::Sniffing, is_json, options, start }
    }

    /// Takes the text not yet sent, and says how much of it to send. `None` leaves that to its
    /// line ends.
    pub(crate) fn cut(&mut self, text: &mut [u8], is_last: bool) -> Result<Option<usize>> {
        loop {
            let next = match &mut self.state {
                FramerState::Sniffing => self.sniff(text, is_last)?,
                FramerState::InFirstObject(from, brackets) => {
                    let (from, size) = (*from, text.len() - *from);
                    let has_ended =
                        brackets.at > from && brackets.depth <= 0 || brackets.pass_value(text);
                    let is_due = has_ended
                        || is_last
                        || !(SHORT_OBJECT_BYTES..=MAX_ROW_BYTES).contains(&size);
                    is_due.then(|| self.after_first_object(text, from, is_last)).flatten()
                }
                FramerState::AtLineEnds => return Ok(None),
                FramerState::BetweenObjects(brackets) => return Ok(Some(brackets.cut(text))),
                FramerState::InsideObject(table) => return table.cut(text, is_last).map(Some),
            };
            let Some(next) = next else { return Ok(Some(0)) };
            self.state = next;
        }
    }

    /// Returns `None` while more text could change the answer.
    fn sniff(&self, text: &mut [u8], is_last: bool) -> Result<Option<FramerState>> {
        let head = &text[..text.len().min(SNIFFED_BYTES)];
        let (from, is_all) = (skip_blanks(head, 0), is_last || head.len() == SNIFFED_BYTES);
        let mut tokens = head[from..].iter().copied().filter(|&byte| !is_space(byte));
        let (first, second) = (tokens.next(), tokens.next());
        let fits = |seconds: &[u8]| {
            self.is_json.unwrap_or(second.is_none_or(|second| seconds.contains(&second)))
        };
        let kind = match first {
            None if text.len() < SNIFFED_BYTES => TextKind::Blank,
            Some(b'[') if fits(b"{\"[]") => TextKind::Json,
            Some(b'{') if fits(b"\"}") => TextKind::Json,
            _ => TextKind::Other,
        };
        self.start.lock().kind = kind;
        // An incomplete line may still turn out to be a fence.
        let may_be_fence = matches!(first, Some(b'`' | b'~')) && !has_line_end(&head[from..]);
        let is_certain = if kind == TextKind::Json { second.is_some() } else { first.is_some() };
        Ok(Some(match (kind, first, second) {
            _ if !is_all && (may_be_fence || !is_certain) => return Ok(None),
            (TextKind::Json, Some(b'['), Some(b'"' | b'[')) => {
                let problem = format!("this JSON's items are not objects; {ONE_OBJECT_A_ROW}");
                return Err(Error::input(problem).at_line(line_at(text, from)));
            }
            (TextKind::Json, Some(b'['), _) => {
                open_array(&mut text[from..]);
                self.framed(JsonFraming::Array)
            }
            (TextKind::Json, ..) if self.options.table.is_some() => self.inside_object(from),
            (TextKind::Json, ..) => {
                FramerState::InFirstObject(from, BracketCounter::starting_at(from))
            }
            _ => FramerState::AtLineEnds,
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
            return Some(self.inside_object(from));
        }
        if is_unfinished && !is_last {
            return None;
        }
        if is_whole && self.may_hold_rows(object) && rest.get(skip_blanks(rest, 0)) != Some(&b'{') {
            return (is_last || rest.len() > SNIFFED_BYTES).then(|| self.inside_object(from));
        }
        // A first line that is cut off between two tokens fails to parse only in the next line.
        let is_spread = has_line_end(object.trim_ascii_end())
            || has_line_end(object) && !matches!(rest, [] | [b'{', ..]);
        Some(self.framed(if is_spread { JsonFraming::Spread } else { JsonFraming::Lines }))
    }

    /// Whether `object` has an array of objects, and is not itself a row.
    fn may_hold_rows(&self, object: &[u8]) -> bool {
        let mut has_table = false;
        each_member(object, |_, value| has_table |= is_array_of_objects(value));
        has_table && {
            let (mut names, options) = (NestedNames::default(), self.options.for_words_alone());
            collect_names(object, &options, &mut names);
            names.find(&options).is_err()
        }
    }

    fn framed(&self, framing: JsonFraming) -> FramerState {
        self.start.lock().framing = framing;
        match framing {
            JsonFraming::Lines => FramerState::AtLineEnds,
            _ => FramerState::BetweenObjects(BracketCounter::default()),
        }
    }

    fn inside_object(&self, from: usize) -> FramerState {
        self.start.lock().framing = JsonFraming::Array;
        FramerState::InsideObject(Box::new(TableExtractor::new(from, &self.options)))
    }
}
