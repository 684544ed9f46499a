//! Reads JSON: valid values, and the fragments that a reply may hold.
//!
//! Values are walked as text. A `serde_json::Value` would take many times a long log's memory, lose
//! the order of members, and refuse the half surrogate pair in which a reply can be cut off.
//! Fragments are surrounded by prose and often invalid, so no parser can read them.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

/// The text of one valid JSON value.
#[derive(Clone, Copy)]
pub(super) struct JsonValue<'a>(pub(super) &'a str);

/// The JSON without the space around it, if it is valid. `NaN` and `Infinity`, which Python
/// writes, become null.
pub(super) fn validated(json: &str) -> Option<Cow<'_, str>> {
    let is_valid = |json: &str| serde_json::from_str::<&RawValue>(json).is_ok();
    let mut rest = json.trim_ascii();
    if is_valid(rest) {
        return Some(rest.into());
    }
    if !rest.contains("NaN") && !rest.contains("Infinity") {
        return None;
    }
    let mut mended = String::with_capacity(rest.len());
    while !rest.is_empty() {
        let (outside, quoted) = rest.split_at(rest.find('"').unwrap_or(rest.len()));
        let size = if quoted.is_empty() { 0 } else { closing_quote(quoted)? + 1 };
        mended +=
            &outside.replace("-Infinity", "NaN").replace("Infinity", "NaN").replace("NaN", "null");
        mended += &quoted[..size];
        rest = &quoted[size..];
    }
    is_valid(&mended).then_some(mended.into())
}

impl<'a> JsonValue<'a> {
    pub(super) fn is_null(self) -> bool {
        self.0 == "null"
    }

    pub(super) fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub(super) fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub(super) fn is_empty_array(self) -> bool {
        self.is_array() && self.0[1..].trim_ascii_start().starts_with(']')
    }

    pub(super) fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub(super) fn is_scalar(self) -> bool {
        !self.is_array() && !self.is_object()
    }

    /// A string's content, nothing for a null, and any other value as it is written.
    pub(super) fn text(self) -> Cow<'a, str> {
        let Some(inside) = self.0.strip_prefix('"').and_then(|it| it.strip_suffix('"')) else {
            return if self.is_null() { "" } else { self.0 }.into();
        };
        if !inside.contains('\\') {
            return inside.into();
        }
        // A reply that was cut off can end in half a surrogate pair, which serde refuses.
        let leniently = |_| unescape(inside, &mut String::new()).to_owned();
        serde_json::from_str(self.0).unwrap_or_else(leniently).into()
    }

    /// An array's items, or an object's names and values in turn.
    pub(super) fn items(self) -> impl Iterator<Item = Self> + Clone {
        let mut rest = if self.is_scalar() { "" } else { &self.0[1..] };
        std::iter::from_fn(move || {
            rest = rest.trim_ascii_start();
            rest = rest.strip_prefix([',', ':']).unwrap_or(rest).trim_ascii_start();
            let size = match rest.bytes().next()? {
                b']' | b'}' => return None,
                b'"' => closing_quote(rest)? + 1,
                _ => {
                    let mut parser = serde_json::Deserializer::from_str(rest);
                    <&RawValue>::deserialize(&mut parser).ok()?.get().len()
                }
            };
            let item;
            (item, rest) = rest.split_at(size);
            Some(Self(item))
        })
    }

    /// Nothing unless it is an object.
    pub(super) fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut items = if self.is_object() { self } else { Self("") }.items();
        std::iter::from_fn(move || Some((items.next()?.text(), items.next()?)))
    }
}

/// Whether text is a JSON array of several scalars, and not of moves or other phrases.
pub(super) fn is_word_list(text: &str) -> bool {
    let list = JsonValue(text.trim_ascii());
    list.is_array()
        && serde_json::from_str::<serde::de::IgnoredAny>(list.0).is_ok()
        && list.items().nth(1).is_some()
        && list.items().all(JsonValue::is_scalar)
        && !are_texts(list)
}

/// Whether every item holds white space between other characters.
pub(super) fn are_texts(array: JsonValue) -> bool {
    array.items().all(|item| item.text().trim().contains(char::is_whitespace))
}

/// The size of the member's name, with its quotes, that begins at `at`.
#[inline]
pub(super) fn key_at(text: &str, at: usize) -> Option<usize> {
    const LONGEST: usize = 48;
    let (before, rest) = text.as_bytes().split_at(at);
    let quote = rest.first().filter(|it| matches!(it, b'"' | b'\''))?;
    let size = 2 + rest[1..].iter().take(LONGEST).position(|it| it == quote)?;
    let is_member = matches!(before.trim_ascii_end().last(), None | Some(b'{' | b','));
    (is_member && rest[size..].trim_ascii_start().starts_with(b":")).then_some(size)
}

/// Whether the colon follows the name of a member that holds the answer.
pub(super) fn is_answer_key(text: &str, colon: usize) -> bool {
    let before = text.as_bytes()[..colon].trim_ascii_end();
    ["ladder", "path", "answer"].iter().any(|name| {
        let Some(at) = before.len().checked_sub(name.len() + 2) else { return false };
        before[at + 1..before.len() - 1].eq_ignore_ascii_case(name.as_bytes())
            && key_at(text, at) == Some(name.len() + 2)
    })
}

/// Where the string that opens the text is closed.
pub(super) fn closing_quote(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        at += memchr::memchr2(*bytes.first()?, b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at);
        }
        at += 2;
    }
}

/// The text with its escapes resolved. One that JSON lacks stays as it is.
pub(super) fn unescape<'a>(mut text: &str, buffer: &'a mut String) -> &'a str {
    while let Some((before, after)) = text.split_once('\\') {
        let (character, size) = escape(after).unwrap_or(('\\', 0));
        buffer.push_str(before);
        buffer.push(character);
        text = &after[size..];
    }
    buffer.push_str(text);
    buffer
}

/// The character that follows a backslash, and how many bytes spell it.
fn escape(text: &str) -> Option<(char, usize)> {
    // Models forget to double the backslash of these LaTeX commands.
    if ["text", "to ", "rightarrow"].iter().any(|command| text.starts_with(command)) {
        return None;
    }
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
    match text.bytes().next()? {
        b'n' => Some(('\n', 1)),
        b'r' | b't' => Some((' ', 1)),
        sign @ (b'"' | b'\'' | b'\\' | b'/') => Some((sign.into(), 1)),
        b'u' => {
            let low = unit(7).filter(|_| text.get(5..7) == Some("\\u"));
            let character = char::decode_utf16([unit(1)?].into_iter().chain(low)).next()?.ok()?;
            Some((character, 6 * character.len_utf16() - 1))
        }
        _ => None,
    }
}
