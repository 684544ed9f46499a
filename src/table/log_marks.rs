//! How a log says that a call to a model failed, or that its reply was cut off.
//!
//! Services spell the same marks in snake case and in camel case, so names are compared without
//! case and underscores.

use super::json::values::Json;
use crate::base::text::JSON_MARK;

/// No log nests a reply deeper. The limit bounds the stack and the time.
pub(crate) const MOST_LEVELS: usize = 16;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum CallEnding {
    #[default]
    Whole,
    /// The path to the reply leads nowhere.
    Missed,
    /// A filter stopped the reply, which is cut off if it had begun.
    Filtered,
    Cut,
    Failed,
}

impl CallEnding {
    /// What stands for it before an answer's cell, after [`JSON_MARK`]. Each is a noncharacter,
    /// which Unicode keeps out of text for such uses.
    pub(super) fn sign(self) -> &'static str {
        ["", "\u{fdd0}", "\u{fdd1}", "\u{fdd2}", "\u{fdd3}"][self as usize]
    }

    /// What was seen on the way to an answer, and the answer's own cell. For a failed call that is
    /// the cause, and for a missed reply the last object on the path.
    pub(crate) fn split(cell: &str) -> (Self, &str) {
        let marked = cell.strip_prefix(char::from(JSON_MARK)).unwrap_or_default();
        let mut all = [Self::Missed, Self::Filtered, Self::Cut, Self::Failed].into_iter();
        all.find_map(|it| Some((it, marked.strip_prefix(it.sign())?)))
            .unwrap_or((Self::Whole, cell))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum MarkName {
    Error,
    Status,
    HttpStatus,
    Type,
    StopReason,
    /// The same, but Google's libraries may write it as a number.
    FinishReason,
    IncompleteDetails,
    Done,
    Metadata,
    ProcessedTime,
}

impl MarkName {
    fn of(name: &str) -> Option<Self> {
        let (mut plain, mut size) = ([0; 20], 0);
        for byte in name.bytes().filter(|&byte| byte != b'_') {
            *plain.get_mut(size)? = byte.to_ascii_lowercase();
            size += 1;
        }
        Some(match &plain[..size] {
            b"error" | b"errorcode" | b"errormessage" => Self::Error,
            b"status" => Self::Status,
            b"statuscode" | b"httpstatuscode" | b"code" => Self::HttpStatus,
            b"type" | b"object" => Self::Type,
            b"finishreason" => Self::FinishReason,
            b"stopreason" | b"stoptype" | b"donereason" | b"completionreason" => Self::StopReason,
            b"incompletedetails" => Self::IncompleteDetails,
            b"done" => Self::Done,
            b"responsemetadata" | b"metainfo" | b"generationinfo" | b"details" => Self::Metadata,
            b"processedtime" => Self::ProcessedTime,
            _ => return None,
        })
    }
}

/// Whether a table's column of this name may hold a mark. Names such as `type`, `code` and `done`
/// are marks only inside a log, since a table may use them for anything.
pub(super) fn is_mark_column(name: &str) -> bool {
    use MarkName::*;
    matches!(
        MarkName::of(name),
        Some(Error | Status | StopReason | FinishReason | IncompleteDetails | ProcessedTime)
    )
}

/// The marks of one object.
#[derive(Clone, Copy, Default)]
pub(crate) struct LogMarks<'a> {
    pub(crate) ending: CallEnding,
    /// The member that says why the call failed.
    cause: Json<'a>,
    /// Whether it says how a reply ended, as only a service's own objects do.
    pub(crate) has_ended: bool,
    /// A line of a Vertex batch has a status only if it failed.
    status: Option<Json<'a>>,
    is_vertex_line: bool,
}

impl<'a> LogMarks<'a> {
    pub(crate) fn of(object: Json<'a>) -> Self {
        let mut marks = Self::default();
        object.members().for_each(|(name, value)| marks.add(&name, value));
        marks
    }

    /// `value` may also be the text of a table's cell.
    pub(crate) fn add(&mut self, name: &str, value: Json<'a>) {
        use {CallEnding::*, MarkName::*};
        let Some(name) = MarkName::of(name).filter(|_| !value.is_null()) else { return };
        self.has_ended |= matches!(name, StopReason | FinishReason | Done);
        let ending = match (name, &*keyword(value)) {
            (Error, _) if says_something(value) => Failed,
            (IncompleteDetails, _) if says_something(value) => Cut,
            (HttpStatus, code) if matches!(code.parse(), Ok(400..600_u16)) => Failed,
            (Type | Status | StopReason | FinishReason, word) if is_failure(word) => Failed,
            (Done, "false") | (FinishReason, "2") => Cut,
            (FinishReason, number) if matches!(number.parse(), Ok(3..=9_u8)) => Filtered,
            (StopReason | FinishReason, reason) => ending_of(reason),
            (Status, "incomplete" | "budget_exceeded" | "requires_continuation") => Cut,
            (Status, _) => {
                self.status = Some(value).filter(|&it| says_something(it));
                // Google's status is an object, which has a message only for an error.
                if value.get("message").is_some_and(says_something) { Failed } else { Whole }
            }
            (Metadata, _) => {
                let mut inner = Self::default();
                let members = value.members().filter(|it| MarkName::of(&it.0) != Some(Metadata));
                members.for_each(|(name, it)| inner.add(&name, it));
                inner.ending
            }
            _ => Whole,
        };
        self.is_vertex_line |= name == ProcessedTime;
        if ending == Failed && (self.ending != Failed || name == Error) {
            self.cause = value;
        }
        self.ending = self.ending.max(ending);
        if let Some(status) = self.status.filter(|_| self.is_vertex_line) {
            (self.ending, self.cause) = (Failed, status);
        }
    }

    /// The message in the cause of a failure, or else the cause as it is written.
    pub(crate) fn error_message(&self) -> String {
        let is_message = |name: &str| name == "error" || name.to_lowercase().ends_with("message");
        let steps = std::iter::successors(Some(self.cause), |value| {
            Some(value.members().find(|(name, it)| is_message(name) && !it.is_null())?.1)
        });
        steps.take(MOST_LEVELS).last().unwrap_or_default().text().into()
    }

    /// The marks that say the worse of the call.
    pub(super) fn or_worse(self, other: Self) -> Self {
        if other.ending > self.ending { other } else { self }
    }
}

/// A short value in lower case, or else nothing.
fn keyword(Json(value): Json) -> String {
    const LONGEST: usize = 64;
    let value = if value.len() > LONGEST { "" } else { value.trim_ascii() }.to_ascii_lowercase();
    // Python prints a member of an enum after the enum's name.
    value.trim_matches('"').trim_start_matches("finishreason.").to_owned()
}

/// Whether it is more than a way of writing nothing, such as a struct of nulls.
fn says_something(value: Json) -> bool {
    const NOTHING: [&str; 9] = ["", "null", "none", "nan", "na", "false", "0", "[]", "{}"];
    let is_nothing = |value: Json| value.0.len() < 8 && NOTHING.contains(&&*keyword(value));
    // Text that only looks like JSON, as Python prints a dict, has no members to go by.
    match value.is_object() && !value.0.starts_with("{'") {
        true => value.members().any(|(_, member)| !is_nothing(member)),
        false => !is_nothing(value),
    }
}

fn is_failure(word: &str) -> bool {
    const STATES: [&str; 10] = [
        "failed",
        "errored",
        "expired",
        "canceled",
        "cancelled",
        "abort",
        "aborted",
        "timeout",
        "queued",
        "in_progress",
    ];
    STATES.contains(&word) || word.ends_with("error") || word.ends_with("exception")
}

fn ending_of(stop_reason: &str) -> CallEnding {
    const CUT: [&str; 8] = [
        "length",
        "limit",
        "max_",
        "context_window",
        "timeout",
        "pause_turn",
        "continuation",
        "compaction",
    ];
    const FILTERED: [&str; 12] = [
        "filter",
        "guardrail",
        "refusal",
        "safety",
        "recitation",
        "blocklist",
        "prohibited",
        "spii",
        "armor",
        "language",
        "malformed",
        "other",
    ];
    let has = |part: &&str| stop_reason.contains(part);
    if CUT.iter().any(has) {
        CallEnding::Cut
    } else if FILTERED.iter().any(has) {
        CallEnding::Filtered
    } else {
        CallEnding::Whole
    }
}
