//! Lists in JSON, and source files in JavaScript, Python and the like that are one array of words.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::list::{
    Cell, EntrySink, List, Role, is_digits, is_number, is_one_token, lines, names_a_count, offset,
    share,
};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::table::column_names::{self, column_number};
use crate::table::input::lines::end_of_line;
use crate::words::spelling::trim;

/// An object with more members than this is not a record with named fields.
const FEW_MEMBERS: usize = 64;
/// The code around an array may quote a few things, such as a module's name.
const OTHER_STRINGS: usize = 8;

/// The body without the comments and fences around it, if it opens as JSON does.
pub(super) fn text<'a>(list: &List<'a>) -> Option<&'a str> {
    let first = list.sample.iter().find(|line| !line.starts_with("// "))?;
    // Quoted words, one a line, are JSON Lines only if that would change how they are read.
    let has_escapes = || [r"\u", r"\\", r"\/", r#"\""#].iter().any(|it| list.body.contains(it));
    let opens = trim(first).starts_with(['[', '{'])
        || trim(first).starts_with('"') && (list.format.is_some() || has_escapes());
    let rest = opens.then(|| &list.body[offset(list.body, first)..])?;
    let last = offset(rest, lines(rest).last()?);
    Some(trim(&rest[..end_of_line(rest.as_bytes(), last)]))
}

/// Returns the name of the form, or adds nothing if the list is neither JSON nor code.
pub(super) fn read(list: &List, sink: &mut EntrySink) -> Result<Option<&'static str>> {
    let Some(text) = text(list) else { return read_code(list, sink) };
    let values = || Deserializer::from_str(text).into_iter::<&RawValue>();
    let count = match values().try_fold(0, |count, value| value.map(|_| count + 1)) {
        Ok(count) => count,
        Err(cause) => {
            let inside = text.strip_prefix(['[', '{']).unwrap_or_default().trim_start();
            return match read_code(list, sink)? {
                None if inside.starts_with(['"', '{', '[']) => {
                    Err(list.unclear(text, &format!("this looks like JSON, but {cause}")))
                }
                form => Ok(form),
            };
        }
    };
    let is_one_line =
        text.starts_with('"') || text.starts_with('{') && list.has_extension(&["jsonl", "ndjson"]);
    if count == 1 && !is_one_line {
        return read_value(list, text, list.column, sink).map(Some);
    }
    values().flatten().try_for_each(|value| read_item(list, value.get(), list.column, sink))?;
    Ok(Some("JSON Lines"))
}

/// An array, an object that holds one, or an object's keys. `column` names a member, a path such
/// as `data.words`, or else a member of the items.
fn read_value(
    list: &List,
    value: &str,
    column: Option<&str>,
    sink: &mut EntrySink,
) -> Result<&'static str> {
    if value.starts_with('[') {
        children(value).try_for_each(|(_, item)| read_item(list, item, column, sink))?;
        return Ok("a JSON array");
    }
    let chosen = |column: &str| {
        let nested = children(value).filter(|(_, child)| is_nested(child));
        let on_path = nested.filter_map(|(name, child)| match column.strip_prefix(&*name)? {
            "" => Some((child, None)),
            rest => Some((child, Some(rest.strip_prefix('.')?.to_owned()))),
        });
        on_path.min_by_key(|(_, rest)| rest.is_some())
    };
    let array = only(children(value).map(|it| it.1).filter(|child| child.starts_with('[')));
    let inner = column.and_then(chosen).or_else(|| Some((array?, column.map(Into::into))));
    if let Some((inner, column)) = inner {
        let form = read_value(list, inner, column.as_deref(), sink)?;
        return Ok(if inner.starts_with('[') { "the array in a JSON object" } else { form });
    }
    let members = first_children(value);
    if let Some(column) = column {
        return Err(no_member(column, &members));
    }
    let has_columns = members.len() <= FEW_MEMBERS && members.iter().any(|it| numbers_words(it.1));
    if list.format.is_none() && (has_columns || numbers_words(value)) {
        let advice = message!(
            "save the words as an array, or if they are the keys, give ",
            ["dict-format", "json"]
        );
        return Err(list.refusal(value, "the keys may only number the words", advice));
    }
    if list.format.is_none() && names_lists(&members) {
        let why = format!("the words may be in any of {}", listing(&members));
        let advice = message!(
            "choose one with ",
            ["dict-column"],
            " (if ",
            ["dict-format"],
            " forces JSON, the words are just those names)"
        );
        return Err(list.refusal(value, &why, advice));
    }
    for (key, child) in children(value) {
        let is_list =
            || child.starts_with('[') && share(10, children(child), |it| !is_number(it.1));
        match is_nested(child) {
            true if list.role == Role::Sounds && is_list() => {
                let why = "a pronunciation must be one text, and this is a list";
                return Err(list.unclear(child, why));
            }
            true => pass_on(&key, &first_children(child), None, sink)?,
            false => pass_on(&key, &[("".into(), ""), ("".into(), child)], Some(0), sink)?,
        }
    }
    Ok("the keys of a JSON object")
}

fn read_item(list: &List, item: &str, column: Option<&str>, sink: &mut EntrySink) -> Result<()> {
    if !is_nested(item) {
        return sink(&scalar(item), &[]);
    }
    let members = first_children(item);
    let refuse =
        |why| list.refusal(item, why, message!("choose the member with ", ["dict-column"]));
    let named = |name| members.iter().position(|member| member.0.eq_ignore_ascii_case(name));
    let at = match column {
        Some(column) => named(column)
            .or_else(|| column_number(column).filter(|&at| at < members.len()))
            .ok_or_else(|| no_member(column, &members).at_line(list.line_of(item)))?,
        None => named("word")
            .or_else(|| only((0..members.len()).filter(|&at| !is_number(members[at].1))))
            .ok_or_else(|| refuse("this item has no \"word\""))?,
    };
    match members[at].1 {
        word if is_nested(word) => Err(refuse("this item is not one word")),
        word => pass_on(&scalar(word), &members, Some(at), sink),
    }
}

/// Gives `sink` a word and the members beside it. `at` is the word's own place among them.
fn pass_on(word: &str, members: &[Member], at: Option<usize>, sink: &mut EntrySink) -> Result<()> {
    let texts = Vec::from_iter(members.iter().map(|member| scalar(member.1)));
    let cells = (0..members.len()).filter(|&column| Some(column) != at).map(|column| {
        let (name, value) = &members[column];
        let is_json_number = value.starts_with(|it: char| it.is_ascii_digit());
        Cell { column, name, text: &texts[column], is_json_number }
    });
    sink(word, &Vec::from_iter(cells))
}

/// As in `{"0": "cat"}`, which is how pandas writes a column. Longer numbers may be lock codes.
fn numbers_words(value: &str) -> bool {
    let is_word = |it: &str| it.starts_with('"') && is_one_token(it) && !is_number(it);
    // JavaScript writes the keys that are numbers first, so the first few do not settle it.
    children(value).all(|(key, it)| is_digits(&key) && is_word(it))
        && children(value).any(|(key, _)| key.len() < 3)
}

/// Whether an object's keys are the names of lists, as in `{"answers": […], "guesses": […]}`.
fn names_lists(members: &[Member]) -> bool {
    let is_key = |word: &str| members.iter().any(|(key, _)| key == word);
    let is_list = |value: &str| {
        let first = children(value).next().map_or("", |child| child.1);
        let has_words = first.starts_with('"') && is_one_token(first) && !is_key(&scalar(first));
        let has_records = children(first).any(|(name, _)| name == "word");
        children(value).nth(FEW_MEMBERS).is_some()
            || value.starts_with('[') && (has_words || has_records)
    };
    let wraps_list = |value| members.len() <= 2 && children(value).any(|it| is_list(it.1));
    // Where every member is an object, `words` may be one entry among others.
    let is_record = members.len() == 1 || members.iter().any(|(_, it)| !it.starts_with('{'));
    let is_named = |name: &str, value: &str| {
        is_record && (name == "words" || names_a_count(name)) && value.starts_with('{')
    };
    members.len() <= FEW_MEMBERS
        && members.iter().any(|(name, it)| is_list(it) || wraps_list(it) || is_named(name, it))
}

fn listing(members: &[Member]) -> String {
    column_names::listing(&Vec::from_iter(members.iter().map(|member| member.0.to_string())))
}

fn no_member(column: &str, members: &[Member]) -> Error {
    let (column, names) = (excerpt(column), listing(members));
    let problem = message!(["dict-column"], " \"{column}\" holds no words here; there are {names}");
    Error::setting(problem)
}

/// A name, which is empty for an array's item, and the text of a value.
type Member<'a> = (Cow<'a, str>, &'a str);

/// The members or items of a value that is known to be JSON. They are parsed one at a time, so
/// that a long list is never held twice and a number keeps its spelling.
fn children(value: &str) -> impl Iterator<Item = Member<'_>> {
    let mut rest = value.strip_prefix(['[', '{']).unwrap_or_default();
    let mut next_value = move || {
        rest = rest.trim_start().trim_start_matches([',', ':']).trim_start();
        let next = <&RawValue>::deserialize(&mut Deserializer::from_str(rest)).ok()?.get();
        rest = &rest[next.len()..];
        Some(next)
    };
    std::iter::from_fn(move || {
        let name = if value.starts_with('{') { scalar(next_value()?) } else { "".into() };
        Some((name, next_value()?))
    })
}

fn first_children(value: &str) -> Vec<Member<'_>> {
    children(value).take(FEW_MEMBERS + 1).collect()
}

fn is_nested(value: &str) -> bool {
    value.starts_with(['[', '{'])
}

/// Null is no entry.
fn scalar(value: &str) -> Cow<'_, str> {
    match value {
        "null" => "".into(),
        _ if value.starts_with('"') => unescaped(value),
        _ => value.into(),
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Returns the name of the form, or adds nothing if the list is not code with an array in it.
fn read_code(list: &List, sink: &mut EntrySink) -> Result<Option<&'static str>> {
    let has = |signs: &[char]| list.head().iter().any(|line| line.contains(signs));
    if !has(&['[', '{', '(']) || !has(&['"', '\'']) {
        return Ok(None);
    }
    let code = list.body;
    let mut arrays = arrays(code);
    let Some(array) = arrays.next() else { return Ok(None) };
    let before = &code[..offset(code, array)];
    let is_declared = || {
        let declares = |token| matches!(token, "=" | "export" | "return");
        (before.contains("<-") || code_tokens(before).any(declares))
            && code_tokens(before).count() < 200
    };
    let is_alone = code_tokens(before).next().is_none()
        && code_tokens(&code[before.len() + array.len()..]).all(|token| token == ";");
    if !is_alone && !is_declared() {
        return Ok(None);
    }
    let strings = |code| code_tokens(code).filter(|token| is_quoted(token));
    let other = arrays.next();
    let is_one = other.is_none() && strings(code).count() <= strings(array).count() + OTHER_STRINGS;
    let chosen = list.column.and_then(|choice| chosen_array(code, choice));
    let Some(array) = chosen.or(is_one.then_some(array)) else {
        let why = "this code is more than one array of words";
        let advice = message!("choose one by its name or number with ", ["dict-column"]);
        return Err(list.refusal(other.unwrap_or(array), why, advice));
    };
    strings(array).try_for_each(|string| sink(&unescaped(string), &[]))?;
    Ok(Some("an array of quoted words"))
}

/// The array with this number from 1, or the first one after this name.
fn chosen_array<'a>(code: &'a str, choice: &str) -> Option<&'a str> {
    if let Some(number) = column_number(choice) {
        return arrays(code).nth(number);
    }
    let name = code_tokens(code).find(|token| *token == choice)?;
    arrays(code).find(|array| offset(code, array) > offset(code, name))
}

/// Brackets with only strings and commas between them. A call such as `f("x")` is not one.
fn arrays(code: &str) -> impl Iterator<Item = &str> {
    let (mut open, mut strings, mut previous) = (None, 0, "");
    code_tokens(code).filter_map(move |token| {
        let (at, before) = (offset(code, token), std::mem::replace(&mut previous, token));
        match token {
            "[" | "{" | "(" => (open, strings) = (Some((at, matches!(before, "" | "="))), 0),
            "]" | "}" | ")" => {
                let (start, is_value) = open.take()?;
                return (strings > usize::from(!is_value)).then(|| &code[start..=at]);
            }
            "," => {}
            _ if is_quoted(token) => strings += 1,
            _ => open = None,
        }
        None
    })
}

/// Strings, names and single signs, without comments and white space.
fn code_tokens(mut code: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            code = code.trim_start();
            let past =
                |close: &str| code[2..].find(close).map_or(code.len(), |at| at + 2 + close.len());
            let (size, is_comment) = match code.as_bytes() {
                [] => return None,
                [b'#', ..] | [b'/', b'/', ..] | [b'-', b'-', ..] => {
                    (end_of_line(code.as_bytes(), 0), true)
                }
                [b'/', b'*', ..] => (past("*/"), true),
                [b'"', b'"', b'"', ..] => (past("\"\"\""), true),
                [b'"' | b'\'', ..] => (string_size(code.as_bytes()), false),
                _ => {
                    let name =
                        code.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(code.len());
                    (name.max(code.chars().next()?.len_utf8()), false)
                }
            };
            let token;
            (token, code) = code.split_at(size);
            if !is_comment {
                return Some(token);
            }
        }
    })
}

/// Up to the closing quote, or else the end of the line.
fn string_size(code: &[u8]) -> usize {
    let mut is_escaped = false;
    for (at, &byte) in code.iter().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return at,
            _ if byte == code[0] && !is_escaped => return at + 1,
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    code.len()
}

fn is_quoted(token: &str) -> bool {
    matches!(token.as_bytes(), [b'"', .., b'"'] | [b'\'', .., b'\''])
}

/// The text of a quoted string. One with a bad escape becomes a phrase, so that it is skipped with
/// a note.
fn unescaped(string: &str) -> Cow<'_, str> {
    let inside = &string[1..string.len() - 1];
    if !inside.contains('\\') {
        return inside.into();
    }
    // JSON has the same escapes as these languages, apart from `\'` and `\x`.
    let (mut json, mut characters) = (String::from('"'), inside.chars());
    while let Some(character) = characters.next() {
        match (character, (character == '\\').then(|| characters.next()).flatten()) {
            (_, Some('\'')) => json.push('\''),
            (_, Some('x')) => json.push_str("\\u00"),
            (_, Some(escaped)) | (escaped @ '"', None) => json.extend(['\\', escaped]),
            (_, None) => json.push(character),
        }
    }
    json.push('"');
    serde_json::from_str(&json).unwrap_or_else(|_| format!("{inside} (a bad escape)")).into()
}
