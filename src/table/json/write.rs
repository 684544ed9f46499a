//! Writes each row as an object on one line.

use serde_json::json;

use super::scanner::end_of_plain_text;
use crate::base::text::TextBuffer;

/// What follows each row of an array, of which the last one's is held back.
pub(crate) const BETWEEN_ITEMS: &[u8] = b",\n";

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
        push_string(&text, out);
        // Drops the quotes around it.
        out.since(from).rotate_left(1);
        out.truncate(out.len() - 2);
    }
}

/// What comes before a member's value.
pub(crate) fn member_name(name: &str) -> Vec<u8> {
    format!("{}:", json!(name)).into()
}

/// The value that stands for a null.
pub(crate) fn null(none_as: &str) -> Vec<u8> {
    match none_as.trim() {
        "" | "null" => b"null".to_vec(),
        number if number.parse::<serde_json::Number>().is_ok() => number.into(),
        _ => json!(none_as).to_string().into(),
    }
}
