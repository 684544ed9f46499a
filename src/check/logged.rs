//! Finds the answer in a cell that may hold JSON, as chat services and evaluation harnesses log it.
//!
//! Every format comes through here: JSON and Arrow hand over a nested value as JSON, Python dumps
//! its objects, and a CSV cell may hold JSON. A shape that is not understood is refused, because
//! read as text it would give credit for a ladder in the prompt or in the reasoning.

use super::extract::is_count_or_null;
use crate::base::error::{Error, excerpt};
use crate::base::message::{Message, message};
use crate::base::text::JSON_MARK;
use crate::run::choices::AnswerKind;
use crate::table::json::values::Json;
use crate::table::log_marks::{CallEnding, LogMarks, MOST_LEVELS};

/// The `type`s of the model's own messages and of their text.
const TEXT_TYPES: [&str; 7] =
    ["text", "output_text", "message", "model_output", "ai", "assistant", "model"];
/// A `type` that contains one of these is reasoning, a tool's traffic, a medium or another's turn.
const NOT_TEXT: [&str; 17] = [
    "think",
    "thought",
    "reason",
    "summary",
    "compaction",
    "tool",
    "function",
    "call",
    "refusal",
    "image",
    "audio",
    "file",
    "input",
    "human",
    "user",
    "system",
    "developer",
];
/// Members that show an object to be part of a log, though it has no text.
const WITHOUT_TEXT: [&str; 16] = [
    "thought",
    "thinking",
    "reasoning_content",
    "reasoningContent",
    "tool_calls",
    "functionCall",
    "function_call",
    "toolUse",
    "refusal",
    "index",
    "promptFeedback",
    "prompt_feedback",
    "usageMetadata",
    "usage_metadata",
    "safetyRatings",
    "safety_ratings",
];
/// Members that often lead to the reply. Those that no service uses are read only if they are named.
const REPLY_NAMES: [&str; 11] = [
    "choices",
    "candidates",
    "output",
    "messages",
    "body",
    "response",
    "completion",
    "generated_text",
    "delta",
    "final",
    "reply",
];
/// A member whose name contains one of these never holds the reply.
const NOT_REPLY: [&str; 13] = [
    "prompt",
    "input",
    "request",
    "question",
    "instruction",
    "system",
    "think",
    "thought",
    "reason",
    "refusal",
    "role",
    "finish",
    "error",
];

pub(super) enum LoggedAnswer {
    /// Text with no log around it.
    Text(String),
    /// The model's text in a log. Empty if nothing is left to grade.
    Reply(String),
    /// The text of a member `ladder`, `path` or `answer`, which is a marked place.
    Marked(String),
    /// An array of scalars, each of which should be one word, and whether it is such a member.
    Words(String, bool),
    Claim,
    /// The call failed, with this message.
    Failed(String),
    /// Text that looks like a log, but cannot be read as one.
    Broken(String),
}

impl LoggedAnswer {
    /// What a report quotes.
    pub(super) fn text(&self) -> &str {
        match self {
            Self::Text(text) | Self::Reply(text) | Self::Marked(text) | Self::Words(text, _) => {
                text
            }
            Self::Failed(text) | Self::Broken(text) => text,
            Self::Claim => "[]",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ShapeError {
    SeveralChoices,
    Unknown,
}

type Found = Result<LoggedAnswer, ShapeError>;

const NOTHING: LoggedAnswer = LoggedAnswer::Reply(String::new());

#[inline(always)]
pub(super) fn may_be_json(cell: &[u8]) -> bool {
    matches!(cell.trim_ascii_start(), [JSON_MARK | b'[' | b'{', ..])
}

/// The answer in a cell and how the log in it says that it ended, or else why it cannot be graded, to
/// follow the words "the answer". Unless the input `has_types`, text that is valid JSON counts as
/// a nested value. `column` is the cell's name.
pub(super) fn read_cell(
    cell: &str,
    has_types: bool,
    kind: AnswerKind,
    column: &str,
) -> Result<(LoggedAnswer, CallEnding), Message> {
    let nested = cell.strip_prefix(char::from(JSON_MARK));
    let text = nested.unwrap_or(cell);
    // CSV cannot tell an empty list from the text `[]`, which is a claim.
    let is_json = nested.is_some()
        || !has_types && may_be_json(text.as_bytes()) && !Json(text.trim_ascii()).is_empty_array();
    match is_json.then(|| Json::parse(text)).flatten() {
        Some(json) => match answer_in(json, kind) {
            Ok((LoggedAnswer::Text(text), _)) => Ok(read_string(text, kind)),
            Ok(found) => Ok(found),
            Err(error) => {
                let (problem, path) = error.explain(json, kind);
                let as_text = match has_types {
                    true => "",
                    false => "to grade it as text, save the rows as JSON Lines; otherwise ",
                };
                Err(message!(
                    "{problem}; {as_text}name the part that is meant with ",
                    ["answer"],
                    ", such as {column}{path}"
                ))
            }
        },
        None if is_json && looks_like_log(text) => Err(message!(
            "looks like a log but is not valid JSON; write it with a JSON library, or save the rows \
             as JSON Lines, where a string is graded as text"
        )),
        None => Ok(read_string(text.into(), kind)),
    }
}

/// A string is the model's text, unless it is a log that was saved as one. Nothing that a model may
/// have written stops a run.
fn read_string(text: String, kind: AnswerKind) -> (LoggedAnswer, CallEnding) {
    if !looks_like_log(&text) {
        return (LoggedAnswer::Text(text), CallEnding::Whole);
    }
    let found = Json::parse(&text).and_then(|json| answer_in(json, kind).ok());
    found.unwrap_or((LoggedAnswer::Broken(text), CallEnding::Whole))
}

/// Turns a logged value, given as JSON, into an answer for [`assess`](crate::Solver::assess) and its
/// kin. Several choices, and an object of an unknown shape, are an error.
pub fn logged_answer(json: &str, kind: AnswerKind) -> Result<String, Error> {
    let json = Json::parse(json).ok_or_else(|| Error::input("the answer is not valid JSON"))?;
    let Err(error) = answer_in(json, kind) else {
        return Ok(format!("{}{}", char::from(JSON_MARK), json.0));
    };
    let (problem, path) = error.explain(json, kind);
    Err(Error::input(format!(
        "the answer {problem}; give the part that is meant, such as answer{path}"
    )))
}

/// The members of an object that tell what it is. Arrow gives a struct every field that any row
/// has, so a null member counts as absent, apart from showing that the shape is known.
#[derive(Default)]
struct LogObject<'a> {
    /// In lower case.
    role: Option<String>,
    kind: Option<String>,
    content: Option<Json<'a>>,
    text: Option<Json<'a>>,
    /// A list of alternative replies.
    choices: Option<Json<'a>>,
    /// What a response or a line of a batch is wrapped around.
    inner: Option<Json<'a>>,
    /// The last member `ladder`, `path` or `answer` of those that say the most.
    answer: Option<Json<'a>>,
    marks: LogMarks<'a>,
    is_reasoning: bool,
    has_index: bool,
    /// Whether a member, even a null one, shows that it is part of a log.
    is_known: bool,
    has_values: bool,
    /// Whether a member that is not read may hold the reply.
    has_unread_reply: bool,
}

impl<'a> LogObject<'a> {
    fn new(object: Json<'a>) -> Self {
        let (mut it, mut completion, mut steps, mut has_status) =
            (Self::default(), None, None, false);
        for (name, value) in object.members() {
            it.marks.add(&name, value);
            it.is_known |= WITHOUT_TEXT.contains(&&*name);
            if is_answer_name(&name) && it.answer.is_none_or(|it| worth(value) >= worth(it)) {
                it.answer = Some(value);
            }
            if value.is_null() {
                it.is_known |= ["content", "parts", "text", "message", "choices", "candidates"]
                    .contains(&&*name);
                continue;
            }
            it.has_values = true;
            let holds_objects = value.is_array() && value.items().take(1).all(Json::is_object);
            let has_ended = |item: Json| LogMarks::of(item).has_ended;
            match &*name {
                "role" => it.role = Some(value.text().to_lowercase()),
                "type" => it.kind = Some(value.text().to_lowercase()),
                "content" | "parts" => it.content = Some(value),
                "text" | "outputText" if value.is_string() => it.text = Some(value),
                "choices" if value.is_array() => it.choices = Some(value),
                "candidates" if holds_objects => it.choices = Some(value),
                // Bedrock passes on each maker's own shape.
                "results" | "outputs" | "generations" if value.items().take(1).any(has_ended) => {
                    it.choices = Some(value);
                }
                "message" | "output" | "response" | "body" | "result" | "modelOutput"
                | "citationsContent"
                    if value.is_object() =>
                {
                    it.inner = Some(value);
                }
                "output" if holds_objects => it.inner = Some(value),
                "steps" | "outputs" if holds_objects => steps = Some(value),
                "response" | "generation" | "completion" if value.is_string() => {
                    completion = Some(value);
                }
                "status" => has_status = true,
                "thought" => it.is_reasoning |= value.0 == "true",
                "channel" => it.is_reasoning |= value.0 == "\"analysis\"",
                "phase" => it.is_reasoning |= value.0 == "\"commentary\"",
                "index" => it.has_index = true,
                name if is_answer_name(name) => {}
                name => {
                    let is_prose =
                        value.is_string() && value.text().trim().contains(char::is_whitespace);
                    it.has_unread_reply |=
                        is_prose && may_be_reply(name) || REPLY_NAMES.contains(&name);
                }
            }
        }
        // Anyone may use these names, so they are read only beside a service's own marks.
        it.text = it.text.or(completion.filter(|_| it.marks.has_ended));
        it.inner = it.inner.or(steps.filter(|_| has_status));
        it.has_unread_reply |= completion.or(steps).is_some();
        it
    }

    /// Reasoning, a summary, a tool's traffic, a medium, or another speaker's turn.
    fn is_never_read(&self) -> bool {
        self.is_reasoning
            || self.kind.as_ref().is_some_and(|kind| NOT_TEXT.iter().any(|it| kind.contains(it)))
            || self.role.as_deref().is_some_and(|role| !matches!(role, "assistant" | "model"))
    }

    /// Services keep adding types of part, and none of the new ones is the model's text.
    fn has_other_type(&self) -> bool {
        self.role.is_none() && self.kind.as_deref().is_some_and(|it| !TEXT_TYPES.contains(&it))
    }

    /// Whether it is one whole reply, so that several of them are alternatives.
    fn is_choice(&self) -> bool {
        let wraps = self.inner.is_some_and(|it| it.members().all(|(name, _)| name != "citations"));
        self.role.is_none()
            && (self.kind.is_none() && (self.marks.has_ended || self.has_index || wraps)
                || self.choices.is_some()
                || self.content.is_some_and(Json::is_object)
                || self.content.is_none() && self.answer.is_some_and(|it| !it.is_null()))
    }
}

/// Walks down through a log, and remembers how the objects on the way say that the reply ended.
struct LogReader {
    kind: AnswerKind,
    ending: CallEnding,
}

/// The answer that `value` holds, and how the log says that it ended.
fn answer_in(value: Json, kind: AnswerKind) -> Result<(LoggedAnswer, CallEnding), ShapeError> {
    let mut reader = LogReader { kind, ending: CallEnding::Whole };
    let answer = match value.is_empty_array() && kind == AnswerKind::Auto {
        true => LoggedAnswer::Claim,
        false => reader.value(value, 0)?,
    };
    Ok((answer, reader.ending))
}

impl LogReader {
    fn value(&mut self, value: Json, level: usize) -> Found {
        if level > MOST_LEVELS {
            return Err(ShapeError::Unknown);
        } else if value.is_scalar() {
            return Ok(LoggedAnswer::Text(value.text().into()));
        } else if value.is_object() {
            return self.object(&LogObject::new(value), level);
        }
        let mut items = value.items();
        match (items.next(), items.next()) {
            (None, _) => Ok(NOTHING),
            (Some(only), None) if !only.is_null() => self.value(only, level + 1),
            _ if !value.items().all(Json::is_scalar) => self.among(value, false, level + 1),
            _ if self.kind != AnswerKind::Auto && are_texts(value) => {
                Err(ShapeError::SeveralChoices)
            }
            _ => Ok(LoggedAnswer::Words(value.0.into(), false)),
        }
    }

    fn object(&mut self, object: &LogObject, level: usize) -> Found {
        if level > MOST_LEVELS {
            return Err(ShapeError::Unknown);
        } else if object.marks.ending == CallEnding::Failed {
            return Ok(LoggedAnswer::Failed(object.marks.error_message()));
        } else if object.is_never_read() {
            return Ok(NOTHING);
        }
        self.ending = self.ending.max(object.marks.ending);
        let member = object.answer.filter(|it| !it.is_null() && object.role.is_none());
        let found = match (member, self.reply(object, level + 1)) {
            // The member beside a logged reply may well be the answer key.
            (Some(_), Some(Ok(LoggedAnswer::Reply(_) | LoggedAnswer::Failed(_))))
                if object.inner.or(object.choices).is_some() =>
            {
                return Err(ShapeError::Unknown);
            }
            (None, Some(found)) => found?,
            _ => return self.without_reply(object, level + 1),
        };
        Ok(match found {
            LoggedAnswer::Text(text) => LoggedAnswer::Reply(text),
            other => other,
        })
    }

    /// `None` if the object has none of the members in which services keep a reply.
    fn reply(&mut self, object: &LogObject, level: usize) -> Option<Found> {
        let found = if let Some(content) = object.content {
            let is_words = content.items().all(Json::is_scalar) && !are_texts(content);
            match content.is_array() && !is_words {
                true => self.among(content, true, level),
                false => self.value(content, level),
            }
        } else if let Some(choices) = object.choices {
            match choices.items().nth(1) {
                Some(_) => Err(ShapeError::SeveralChoices),
                None => self.value(choices, level),
            }
        } else if let Some(inner) = object.inner {
            match inner.is_array() {
                true => self.among(inner, false, level),
                false => self.value(inner, level),
            }
        } else {
            Ok(LoggedAnswer::Reply(object.text?.text().into()))
        };
        let holds_text = object.content.or(object.text).is_some();
        Some(if holds_text && object.has_other_type() { Err(ShapeError::Unknown) } else { found })
    }

    /// The answer of an object that has a member for it, or that is a log with no text.
    fn without_reply(&mut self, object: &LogObject, level: usize) -> Found {
        let is_log = object.is_known || object.role.is_some() || object.marks.has_ended;
        match object.answer {
            Some(member) if member.is_empty_array() => Ok(LoggedAnswer::Claim),
            Some(member) if !member.is_null() => Ok(match self.value(member, level)? {
                LoggedAnswer::Text(text) => LoggedAnswer::Marked(text),
                LoggedAnswer::Words(list, _) => LoggedAnswer::Words(list, true),
                other => other,
            }),
            Some(_) if !is_log && self.ending == CallEnding::Whole => Ok(LoggedAnswer::Claim),
            _ if object.has_unread_reply => Err(ShapeError::Unknown),
            _ if is_log || !object.has_values || self.ending != CallEnding::Whole => Ok(NOTHING),
            _ => Err(ShapeError::Unknown),
        }
    }

    /// The answer of a conversation, or of a list of parts. In a message's content, an item that is
    /// not understood is a part that holds no text.
    fn among(&mut self, array: Json, is_content: bool, level: usize) -> Found {
        let (mut last_message, mut is_conversation) = (None, false);
        let (mut text, mut is_known) = (String::new(), is_content || array.is_empty_array());
        for item in array.items() {
            let object = LogObject::new(item);
            is_conversation |= object.role.is_some();
            if object.is_never_read() {
                is_known = true;
            } else if object.kind.as_deref() == Some("error") {
                last_message = Some(object);
            } else if item.is_array() || object.is_choice() {
                let is_alone = array.items().nth(1).is_none();
                return if is_alone {
                    self.value(item, level)
                } else {
                    Err(ShapeError::SeveralChoices)
                };
            } else if object.has_other_type() {
                is_known |= object.content.or(object.text).is_none();
            } else if object.role.is_some() || object.content.is_some() {
                last_message = Some(object);
            } else if let Some(part) = object.text.or(Some(item)).filter(|it| it.is_string()) {
                is_known |= item.is_object();
                text += &part.text();
            } else if let Some(cited) = object.inner {
                if let LoggedAnswer::Reply(part) = self.value(cited, level + 1)? {
                    text += &part;
                }
            } else if object.kind.is_some() && !object.is_known {
                return Err(ShapeError::Unknown);
            } else {
                is_known |= object.is_known;
            }
        }
        match last_message {
            Some(message) => self.object(&message, level),
            None if is_conversation && text.is_empty() => Ok(NOTHING),
            None if is_known && !is_conversation => Ok(LoggedAnswer::Reply(text)),
            None => Err(ShapeError::Unknown),
        }
    }
}

fn may_be_reply(name: &str) -> bool {
    let name = name.to_lowercase();
    !NOT_REPLY.iter().any(|it| name.contains(it))
}

fn is_answer_name(name: &str) -> bool {
    ["ladder", "path", "answer"].iter().any(|it| name.eq_ignore_ascii_case(it))
}

/// Orders the members that could hold the answer: null, a count or a boolean, empty, and any other.
fn worth(member: Json) -> u8 {
    match member.text().trim() {
        _ if member.is_null() => 0,
        _ if member.is_array() => 3,
        "" => 2,
        text if matches!(text, "true" | "false") || is_count_or_null(text) => 1,
        _ => 3,
    }
}

/// Whether text that begins with a bracket is a log, even if it is cut off or is written as
/// Python prints it. Other JSON is the model's own.
fn looks_like_log(text: &str) -> bool {
    const NAMES: [&str; 13] = [
        "role",
        "choices",
        "finishReason",
        "finish_reason",
        "stop_reason",
        "stopReason",
        "done_reason",
        "incomplete_details",
        "usageMetadata",
        "promptFeedback",
        "prompt_feedback",
        "custom_id",
        "recordId",
    ];
    let text = text.trim_ascii_start();
    let inside = text.trim_start_matches(|it: char| it == '[' || it.is_ascii_whitespace());
    let is_log_member = |colon: usize| {
        let before = text[..colon].strip_suffix(['"', '\'']).unwrap_or_default();
        let is = |name: &str| before.strip_suffix(name).is_some_and(|it| it.ends_with(['"', '\'']));
        NAMES.into_iter().any(is)
            || is("text") && text.starts_with('[')
            || is("error") && text[colon + 1..].trim_ascii_start().starts_with('{')
    };
    inside.starts_with('{') && memchr::memchr_iter(b':', text.as_bytes()).any(is_log_member)
}

/// Whether text is a JSON array of several scalars, and not of moves or other phrases.
pub(super) fn is_word_list(text: &str) -> bool {
    text.trim_ascii_start().starts_with('[')
        && Json::parse(text).is_some_and(|list| {
            list.items().nth(1).is_some() && list.items().all(Json::is_scalar) && !are_texts(list)
        })
}

/// Whether every item holds white space between other characters.
fn are_texts(array: Json) -> bool {
    array.items().all(|item| item.text().trim().contains(char::is_whitespace))
}

impl ShapeError {
    /// Says what is wrong with `value`, and gives a path such as `.choices.0` to a part of it that
    /// could be graded.
    fn explain(self, mut value: Json, kind: AnswerKind) -> (String, String) {
        let names: Vec<_> = value.members().take(8).map(|(name, _)| excerpt(&name)).collect();
        let problem = match self {
            Self::SeveralChoices => "holds several choices".into(),
            Self::Unknown if names.is_empty() => "has a shape that is not known".into(),
            Self::Unknown => format!("is an object of an unknown shape, with {}", names.join(", ")),
        };
        let mut path = String::new();
        for _ in 0..MOST_LEVELS {
            let step = match value.is_array() {
                true => value.items().next().map(|item| ("0".into(), item)),
                false => {
                    let members = value.members().filter(|(name, _)| may_be_reply(name));
                    members.max_by_key(|(name, it)| (REPLY_NAMES.contains(&&**name), it.0.len()))
                }
            };
            let Some((name, inner)) = step else { break };
            (path, value) = (format!("{path}.{}", excerpt(&name)), inner);
            if answer_in(value, kind).is_ok() {
                break;
            }
        }
        (problem, if path.is_empty() { ".MEMBER".into() } else { path })
    }
}
