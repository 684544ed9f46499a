//! Reads an answer's cell, which holds text, a nested value, or text that is the JSON of one.

use super::json::{JsonValue, validated};
use super::logged::{LoggedAnswer, answer_in, error_message, looks_like_log};
use crate::base::error::Error;
use crate::base::message::{Message, message};
use crate::base::text::JSON_MARK;
use crate::run::choices::AnswerKind;
use crate::table::answer_paths::PathFinding;
use crate::table::log_marks::CallEnding;

#[inline(always)]
pub(super) fn may_be_json(cell: &[u8]) -> bool {
    matches!(cell.trim_ascii_start(), [JSON_MARK | b'[' | b'{', ..])
}

/// The answer in a cell and how the log says that it ended, or else why it cannot be graded, to
/// follow the words "the answer". Unless the input `has_types`, text that is valid JSON counts as
/// a nested value. `column` is the cell's name.
pub(super) fn read_cell(
    cell: &str,
    has_types: bool,
    kind: AnswerKind,
    column: &str,
) -> Result<(LoggedAnswer, CallEnding), Message> {
    let (finding, cell) = PathFinding::split(cell);
    let (text, is_nested) =
        cell.strip_prefix(char::from(JSON_MARK)).map_or((cell, false), |it| (it, true));
    let outer = match finding {
        Some(PathFinding::Failed) => {
            return Ok((LoggedAnswer::Failed(error_message(text)), CallEnding::Failed));
        }
        Some(PathFinding::Cut) => CallEnding::Cut,
        Some(PathFinding::Filtered) => CallEnding::Filtered,
        Some(PathFinding::Missed) | None => CallEnding::Whole,
    };
    // CSV cannot tell an empty list from the text `[]`, which is a claim.
    let is_json = is_nested
        || !has_types
            && may_be_json(text.as_bytes())
            && !JsonValue(text.trim_ascii()).is_empty_array();
    let (answer, inner) = match is_json.then(|| validated(text)).flatten() {
        Some(json) => match answer_in(JsonValue(&json), kind) {
            Ok((LoggedAnswer::Text(text), _)) => read_string(text, kind),
            Ok(found) => found,
            Err(error) => {
                let (problem, path) = error.explain(JsonValue(&json), kind);
                let as_text = match has_types {
                    true => "",
                    false => "to grade it as text, save the rows as JSON Lines; otherwise ",
                };
                return Err(message!(
                    "{problem}; {as_text}name the part that is meant with ",
                    ["answer"],
                    ", such as {column}{path}"
                ));
            }
        },
        None if is_json && looks_like_log(text) => {
            return Err(message!(
                "looks like a log but is not valid JSON; write it with a JSON library, or save the \
                 rows as JSON Lines, where a string is graded as text"
            ));
        }
        None => read_string(text.into(), kind),
    };
    Ok((answer, outer.max(inner)))
}

/// A string is the model's text, unless it is a log that was saved as one. Nothing that a model may
/// have written stops a run.
fn read_string(text: String, kind: AnswerKind) -> (LoggedAnswer, CallEnding) {
    if !looks_like_log(&text) {
        return (LoggedAnswer::Text(text), CallEnding::Whole);
    }
    let found = validated(&text).and_then(|json| answer_in(JsonValue(&json), kind).ok());
    found.unwrap_or((LoggedAnswer::Broken(text), CallEnding::Whole))
}

/// Turns a logged value, given as JSON, into an answer for [`assess`](crate::Solver::assess) and its
/// kin. The value may be text, a list of words, a list of parts, a message, a conversation or a
/// service's whole response. The result is meant only for grading.
///
/// Several choices, and an object of any other shape, are an error.
///
/// ```
/// use wordladder::cli::embed::logged_answer;
/// use wordladder::{AnswerKind, Dictionary, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let chat = r#"[{"role": "user", "content": "cat, mat, may"}, {"role": "assistant", "content": "Hm."}]"#;
/// let answer = logged_answer(chat, AnswerKind::Reply)?;
/// assert_eq!(solver.assess("cat", "may", &answer, AnswerKind::Reply).score(), Some(0.0));
/// assert!(logged_answer(r#"{"tries": ["cat", "mat"]}"#, AnswerKind::Reply).is_err());
/// # Ok::<(), wordladder::Error>(())
/// ```
pub fn logged_answer(json: &str, kind: AnswerKind) -> Result<String, Error> {
    let json = validated(json).ok_or_else(|| Error::input("the answer is not valid JSON"))?;
    let Err(error) = answer_in(JsonValue(&json), kind) else {
        return Ok(format!("{}{json}", char::from(JSON_MARK)));
    };
    let (problem, path) = error.explain(JsonValue(&json), kind);
    Err(Error::input(format!(
        "the answer {problem}; give the part that is meant, such as answer{path}"
    )))
}
