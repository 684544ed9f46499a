//! Reads values out of JSON that has been checked.

use std::borrow::Cow;

use super::scanner::{JsonScanner, JsonValueSpan, is_space};
use crate::table::rows::ValueEncoding;

/// A string's text, or `None` if it has half a surrogate pair.
pub(crate) fn try_text(string: &[u8]) -> Option<Cow<'_, [u8]>> {
    if !string.contains(&b'\\') {
        return Some(Cow::Borrowed(inside(string)));
    }
    serde_json::from_slice::<String>(string).ok().map(|text| text.into_bytes().into())
}

/// A string's text. One that UTF-8 cannot hold keeps its escapes.
fn text(string: &[u8]) -> Cow<'_, [u8]> {
    try_text(string).unwrap_or(inside(string).into())
}

#[inline(always)]
fn inside(string: &[u8]) -> &[u8] {
    &string[1..string.len() - 1]
}

#[inline(always)]
pub(super) fn name_of(name: JsonValueSpan, json: &[u8]) -> Cow<'_, [u8]> {
    if name.is_escaped { text(name.of(json)) } else { inside(name.of(json)).into() }
}

/// A value in the terms that all formats share.
pub(crate) fn read(value: &[u8]) -> (ValueEncoding, Cow<'_, [u8]>) {
    match value.first() {
        None | Some(b'n') => (ValueEncoding::Null, Cow::default()),
        Some(b'"') => (ValueEncoding::Text, text(value)),
        _ => (ValueEncoding::Json, value.into()),
    }
}

/// Whether `text` is one value and nothing else.
pub(crate) fn is_valid(text: &[u8]) -> bool {
    JsonScanner::new(text, 0, true).value(0).is_ok_and(|value| value.to - value.from == text.len())
}

/// Gives nothing unless `value` is an object.
pub(crate) fn each_member<'a>(value: &'a [u8], mut each: impl FnMut(&[u8], &'a [u8])) {
    if value.starts_with(b"{") {
        let member = |name, member: JsonValueSpan| each(&name_of(name, value), member.of(value));
        JsonScanner::new(value, 0, true).object(0, member).ok();
    }
}

/// Gives nothing unless `value` is an array.
pub(crate) fn each_item<'a>(value: &'a [u8], mut each: impl FnMut(&'a [u8])) {
    if value.starts_with(b"[") {
        JsonScanner::new(value, 0, true).array(0, |item| each(item.of(value))).ok();
    }
}

/// The value that `path` leads to through nested objects and arrays, or nothing.
pub(super) fn reach<'a>(value: &'a [u8], path: &[String]) -> &'a [u8] {
    path.iter().fold(value, |object, step| {
        let mut found = &object[..0];
        each_member(object, |name, member| {
            found = if name == step.as_bytes() { member } else { found }
        });
        if let ([b'[', ..], Ok(wanted)) = (object, step.parse::<usize>()) {
            let mut positions = 0..;
            each_item(object, |item| {
                found = if positions.next() == Some(wanted) { item } else { found }
            });
        }
        found
    })
}

/// Drops the white space outside strings, and returns the size of what is left.
pub(super) fn compact(json: &mut [u8]) -> usize {
    let (mut size, mut in_string, mut is_escaped) = (0, false, false);
    for at in 0..json.len() {
        let byte = json[at];
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        json[size] = byte;
        size += usize::from(in_string || !is_space(byte));
    }
    size
}

/// A number as a float, unless it is out of range or is a whole number that would be rounded.
pub(crate) fn float(number: &str) -> Option<f64> {
    let float = number.parse::<f64>().ok().filter(|float| float.is_finite())?;
    (float.abs() < 2_f64.powi(53) || number.contains(['.', 'e', 'E'])).then_some(float)
}

/// Checked JSON with `null` in place of each `NaN`, `Infinity` and `-Infinity`, which Python writes.
#[inline]
pub(super) fn with_nulls(json: &[u8]) -> Cow<'_, [u8]> {
    match json {
        [b'"', ..] => json.into(),
        _ if memchr::memchr2(b'N', b'I', json).is_none() => json.into(),
        _ => replace(json).into(),
    }
}

fn replace(json: &[u8]) -> Vec<u8> {
    let (mut out, mut scanner) = (Vec::new(), JsonScanner::new(json, 0, true));
    while scanner.at < json.len() {
        let rest = &json[scanner.at..];
        let is_non_finite = matches!(rest, [b'N' | b'I', ..] | [b'-', b'I', ..]);
        let value = (is_non_finite || rest[0] == b'"').then(|| scanner.value(0).ok()).flatten();
        match value {
            Some(_) if is_non_finite => out.extend(b"null"),
            Some(string) => out.extend(string.of(json)),
            None => {
                out.push(rest[0]);
                scanner.at += 1;
            }
        }
    }
    out
}
