//! Reads values out of JSON that has been checked.
//!
//! They are walked as text. A `serde_json::Value` would take many times a long log's memory, lose
//! the order of members, and refuse the half surrogate pair in which a reply can be cut off.

use std::borrow::Cow;

use super::scanner::JsonScanner;
use crate::table::rows::ValueEncoding;

/// The text of one value. That of a missing one is empty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Json<'a>(pub(crate) &'a str);

impl<'a> Json<'a> {
    /// `None` unless `text` is one value, with nothing but white space around it.
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim_ascii();
        let value = JsonScanner::new(text.as_bytes(), 0, true).value(0).ok()?;
        (value.to == text.len()).then_some(Self(text))
    }

    /// Input is decoded before it is scanned, so the fallback is never used.
    pub(crate) fn of(checked: &'a [u8]) -> Self {
        Self(str::from_utf8(checked).unwrap_or_default())
    }

    /// Python's `NaN` and `Infinity` count too.
    pub(crate) fn is_null(self) -> bool {
        matches!(self.0, "" | "null" | "NaN" | "Infinity" | "-Infinity")
    }

    pub(crate) fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    pub(crate) fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub(crate) fn is_empty_array(self) -> bool {
        self.is_array() && self.0[1..].trim_ascii_start() == "]"
    }

    pub(crate) fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub(crate) fn is_scalar(self) -> bool {
        !self.is_array() && !self.is_object()
    }

    /// A string's content, nothing for a null, and any other value as it is written.
    pub(crate) fn text(self) -> Cow<'a, str> {
        match self.0.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            None if self.is_null() => "".into(),
            None => self.0.into(),
            Some(inside) if !inside.contains('\\') => inside.into(),
            Some(inside) => {
                serde_json::from_str(self.0).unwrap_or_else(|_| unescape(inside)).into()
            }
        }
    }

    /// The value in the terms that all formats share.
    pub(crate) fn read(self) -> (ValueEncoding, Cow<'a, str>) {
        match self.0 {
            "" | "null" => (ValueEncoding::Null, "".into()),
            _ if self.is_string() => (ValueEncoding::Text, self.text()),
            other => (ValueEncoding::Json, other.into()),
        }
    }

    /// A number, unless it is out of range or is a whole number that would be rounded.
    pub(crate) fn float(self) -> Option<f64> {
        let float = self.0.parse::<f64>().ok().filter(|float| float.is_finite())?;
        (float.abs() < 2_f64.powi(53) || self.0.contains(['.', 'e', 'E'])).then_some(float)
    }

    /// Nothing unless it is an array.
    pub(crate) fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.inside('[')
    }

    /// Nothing unless it is an object.
    pub(crate) fn members(self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let mut parts = self.inside('{');
        std::iter::from_fn(move || Some((parts.next()?.text(), parts.next()?)))
    }

    /// The items, or the names and values in turn, if it begins with `bracket`.
    fn inside(self, bracket: char) -> impl Iterator<Item = Self> + Clone {
        let text = self.0.strip_prefix(bracket).unwrap_or_default();
        let mut scanner = JsonScanner::new(text.as_bytes(), 0, true);
        std::iter::from_fn(move || {
            let value = scanner.value(1).ok()?;
            _ = scanner.takes(b',') || scanner.takes(b':');
            Some(Self(&text[value.from..value.to]))
        })
    }

    /// The last member of this name, or the item of this number from 0.
    pub(crate) fn get(self, step: &str) -> Option<Self> {
        let member = self.members().filter(|(name, _)| name == step).last();
        member.map(|it| it.1).or_else(|| self.items().nth(step.parse().ok()?))
    }

    /// The value that `path` leads to, which may be missing.
    pub(super) fn reach(self, path: &[String]) -> Self {
        path.iter().try_fold(self, |outer, step| outer.get(step)).unwrap_or_default()
    }

    /// With `null` in place of each `NaN`, `Infinity` and `-Infinity`.
    pub(super) fn with_nulls(self) -> Cow<'a, str> {
        if self.is_string() || memchr::memchr2(b'N', b'I', self.0.as_bytes()).is_none() {
            return self.0.into();
        }
        let (mut mended, mut rest) = (String::new(), self.0);
        while let Some(at) = rest.find(['"', 'N', 'I'])
            && let Ok(value) = JsonScanner::new(rest.as_bytes(), at, true).value(0)
        {
            match Json(&rest[at..]).is_string() {
                true => mended += &rest[..value.to],
                false => mended.extend([rest[..at].trim_end_matches('-'), "null"]),
            }
            rest = &rest[value.to..];
        }
        (mended + rest).into()
    }
}

/// A string's content with its escapes resolved. One that is not valid stays as it is.
pub(crate) fn unescape(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once('\\') {
        let (character, size) = escaped(after).unwrap_or(('\\', 0));
        plain.push_str(before);
        plain.push(character);
        text = &after[size..];
    }
    plain + text
}

/// The character that follows a backslash, and how many bytes spell it.
fn escaped(text: &str) -> Option<(char, usize)> {
    // Models forget to double the backslash of these LaTeX commands.
    if ["text", "to ", "rightarrow"].iter().any(|command| text.starts_with(command)) {
        return None;
    }
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
    match text.bytes().next()? {
        b'n' => Some(('\n', 1)),
        b'r' => Some(('\r', 1)),
        b't' => Some(('\t', 1)),
        sign @ (b'"' | b'\'' | b'\\' | b'/') => Some((sign.into(), 1)),
        b'u' => {
            let low = unit(7).filter(|_| text.get(5..7) == Some("\\u"));
            let character = char::decode_utf16([unit(1)?].into_iter().chain(low)).next()?.ok()?;
            Some((character, 6 * character.len_utf16() - 1))
        }
        _ => None,
    }
}
