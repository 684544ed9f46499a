//! Narrows a reply to the part that holds its answer: first to what a reader would see, without
//! thought and a model's control tokens, and then to its last marked place.
//!
//! A mark of thought is a name in brackets, of which one part is a word for thought. The other
//! parts, and the kind of bracket, are whatever a model's makers chose.

use std::cell::LazyCell;
use std::ops::Range;

use memchr::{memchr_iter, memchr2_iter, memchr3_iter, memrchr3_iter};

use super::lexer::HtmlTag;
use super::tokens::{WordSet, is_answer_key, words};
use crate::words::spelling::trim;

const THOUGHT: &WordSet =
    words!("think thinking thought thoughts reason reasoning analysis scratchpad reflection");
const BRACKETS: [[&str; 2]; 7] =
    [["<", ">"], ["[", "]"], ["◁", "▷"], ["⟨", "⟩"], ["⟦", "⟧"], ["【", "】"], ["《", "》"]];
/// What chat programs put around the thought that they show before a reply. Its first line names it.
const FRAMES: [[&str; 2]; 3] =
    [["```", "```"], ["<details", "</details>"], ["Thinking...", "...done thinking."]];
/// How far a mark may reach, so that unclosed brackets cost little.
const LONGEST: usize = 80;

#[derive(Clone, Copy, PartialEq)]
enum Mark<'a> {
    /// Holds the stem of its word for thought, which the closing mark repeats.
    Opens(&'a [u8]),
    Closes(&'a [u8]),
    FinalChannel,
    Control,
}

/// What is left of a reply, and whether it ends inside a thought.
pub(super) fn visible<'a>(reply: &'a str, buffer: &'a mut String) -> (&'a str, bool) {
    let (mut from, mut open) = (0, None::<&[u8]>);
    let last_closer = LazyCell::new(|| reply.rfind("[/").unwrap_or(0));
    // As in `[Analysis]`. A mark in square brackets is in capitals, or is closed.
    let is_heading = |at: usize| {
        matches!(reply.as_bytes()[at..], [b'[', b'A'..=b'Z', b'a'..=b'z', ..]) && *last_closer <= at
    };
    for at in brackets(reply.as_bytes()) {
        let Some((mark, size)) = Mark::read(&reply.as_bytes()[at..]) else { continue };
        let opens = matches!(mark, Mark::Opens(_));
        if at < from || opens && (is_word(reply, at..at + size) || is_heading(at)) {
            continue;
        }
        if open.is_none() {
            buffer.extend([&reply[from..at], if mark == Mark::Control { " " } else { "\n" }]);
        }
        match (mark, open) {
            // Some chat templates put the opening mark in the prompt, so the reply only closes it.
            (Mark::FinalChannel, _) | (Mark::Closes(_), None) => {
                buffer.clear();
                open = None;
            }
            (Mark::Opens(stem), None) => open = Some(stem),
            (Mark::Closes(stem), Some(it)) if it.eq_ignore_ascii_case(stem) => open = None,
            _ => {}
        }
        from = at + size;
    }
    let mut text = if open.is_some() { "" } else { &reply[from..] };
    if !buffer.trim_ascii().is_empty() {
        buffer.push_str(text);
        text = buffer;
    }
    let (text, is_cut) = final_channel(after_frame(trim(text)).unwrap_or(text));
    (trim(text), is_cut || open.is_some())
}

fn after_frame(reply: &str) -> Option<&str> {
    let [open, close] = FRAMES.iter().find(|it| reply.starts_with(it[0]))?;
    let label = reply.lines().next()?.as_bytes().split(|it| !it.is_ascii_alphanumeric());
    let is_thought = label.take(8).any(|word| THOUGHT.contains(word));
    Some(reply[open.len()..].split_once(close).filter(|_| is_thought)?.1)
}

/// The final channel of a reply that was stripped of its control tokens, so that the channels'
/// names run into the text, and whether it ends in an analysis channel.
fn final_channel(text: &str) -> (&str, bool) {
    // `contains` is several times faster than `split`, and nearly always says no.
    let has_channels = text.contains("assistant");
    let last = has_channels.then(|| text.rsplit_once("assistantfinal")).flatten();
    let first = text.trim_start().strip_prefix("analysis");
    if last.is_none() && first.is_some_and(|rest| rest.starts_with(char::is_alphanumeric)) {
        return ("", true);
    }
    let text = last.map_or(text, |it| it.1);
    let analysis = has_channels.then(|| text.split_once("assistantanalysis")).flatten();
    analysis.map_or((text, false), |it| (it.0, true))
}

/// Where one of [`BRACKETS`] may open. In UTF-8 the wide ones begin with E2 or E3.
fn brackets(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut wide = memchr_iter(0xe3, text).peekable();
    let mut others = memchr3_iter(b'<', b'[', 0xe2, text).peekable();
    std::iter::from_fn(move || {
        wide.next_if(|at| others.peek().is_none_or(|it| at < it)).or_else(|| others.next())
    })
}

/// Whether what looks like a mark is quoted as code, or is a word in a chain: `[think] → [thank]`.
fn is_word(reply: &str, mark: Range<usize>) -> bool {
    let (before, after) = (&reply[..mark.start], &reply[mark.end..]);
    let (front, back) = (before.trim_end_matches(' '), after.trim_start_matches(' '));
    before.ends_with('`') && after.starts_with('`')
        || ["→", "->"].iter().any(|arrow| front.ends_with(arrow) || back.starts_with(arrow))
        || back.starts_with(',')
}

impl<'a> Mark<'a> {
    /// The mark at the front of the text, and its size. One that opens a channel or a turn
    /// includes the name that follows it.
    fn read(text: &'a [u8]) -> Option<(Self, usize)> {
        let [open, close] = BRACKETS.iter().find(|it| text.starts_with(it[0].as_bytes()))?;
        let inside = &text[open.len()..text.len().min(LONGEST)];
        let size = inside.windows(close.len()).position(|it| it == close.as_bytes())?;
        let name = str::from_utf8(inside[..size].trim_ascii()).ok()?;
        // A tag may have attributes.
        let name = if name.contains('=') { name.split(' ').next()? } else { name };
        let size = open.len() + size + close.len();
        let parts = name.as_bytes().split(|it| !it.is_ascii_alphanumeric());
        let part = |words: &WordSet| parts.clone().find(|it| words.contains(it));
        let stem = part(THOUGHT).filter(|_| part(words!("no")).is_none()).map(|it| &it[..5]);
        let (has_bar, has_last_bar) = (name.starts_with(['|', '｜']), name.ends_with(['|', '｜']));
        let is_control = *open == "<"
            && (has_bar
                || has_last_bar
                || name.contains('_')
                || matches!(name, "/s" | "bos" | "eos"));
        let is_name = |it: char| it.is_alphanumeric() || "_-:/|｜▁ ".contains(it);
        if stem.is_none() && !is_control || !(has_bar && has_last_bar || name.chars().all(is_name))
        {
            return None;
        }
        let (starts, ends) = (part(words!("start begin")), part(words!("end stop")));
        let closes = ends.is_some() || name.contains('/') || has_last_bar && !has_bar;
        let follows = |name: &[u8]| text[size..].starts_with(name).then_some(size + name.len());
        let final_end = follows(b"final");
        Some(match (stem, part(words!("channel"))) {
            // As in `[I think so]`.
            _ if !has_bar && name.contains(' ') && starts.or(ends).is_none() => return None,
            (Some(stem), _) | (_, Some(stem)) if closes => (Self::Closes(stem), size),
            (None, Some(_)) if final_end.is_some() => (Self::FinalChannel, final_end?),
            (Some(stem), _) | (_, Some(stem)) => (Self::Opens(stem), size),
            (None, None) => {
                let model = follows(b"model").filter(|_| name.contains("turn"));
                (Self::Control, starts.and(follows(b"assistant").or(model)).unwrap_or(size))
            }
        })
    }
}

/// Where the answer is, if the reply's only markup is one `<answer>` element and nothing else in
/// it could change what is read. This is the commonest reply, and it needs no tokens.
#[inline]
pub(crate) fn only_marked_place(reply: &[u8]) -> Option<Range<usize>> {
    let before = reply.trim_ascii_end().strip_suffix(b"</answer>")?;
    let open = memchr::memchr(b'<', before)?;
    let place = before[open..].strip_prefix(b"<answer>")?.trim_ascii_start();
    // A mark or an analysis channel would hide the element. Its inside is left to its reader.
    let may_hide =
        |at: usize| before[at..].starts_with(b"ysis") || Mark::read(&reply[at..]).is_some();
    let prose = &before[..open];
    let from = before.len() - place.len();
    let is_plain = !memchr_iter(b'y', prose).any(may_hide) && !brackets(prose).any(may_hide);
    is_plain.then(|| from..from + place.trim_ascii_end().len())
}

/// The content of the last `<answer>` element, `\boxed{}` or JSON member that holds more than a
/// count or null, and whether that is JSON. An empty one counts only if all are empty. `is_ladder`
/// knows the one word that is a whole ladder, as `ten` is from `ten` to `ten`.
pub(super) fn last_marked(text: &str, is_ladder: impl Fn(&str) -> bool) -> Option<(&str, bool)> {
    let mut groups = text.as_bytes();
    let (mut closing_tag, mut are_empty) = (None, None);
    let mut place_at = |at: usize| match text.as_bytes()[at] {
        b'<' => {
            let tag =
                HtmlTag::read(&text[at..]).filter(|tag| words!("answer").contains(tag.name))?;
            let end = std::mem::replace(&mut closing_tag, tag.closes.then_some(at));
            Some((at + tag.size..end.filter(|_| !tag.closes)?, false))
        }
        b'\\' => {
            let group = text[at..].strip_prefix("\\boxed")?.trim_ascii_start();
            let open = group.starts_with('{').then_some(text.len() - group.len())?;
            Some((open + 1..close(&mut groups, open, b'{', b'}')?, false))
        }
        _ if is_answer_key(text, at) => {
            let value = text[at + 1..].trim_ascii_start();
            let open = text.len() - value.len();
            match value.bytes().next()? {
                b'[' => Some((open..close(&mut groups, open, b'[', b']')? + 1, true)),
                b'{' => Some((open..close(&mut groups, open, b'{', b'}')? + 1, true)),
                b'"' | b'\'' => Some((open + 1..open + closing_quote(value)?, true)),
                _ => None,
            }
        }
        _ => None,
    };
    let last = memrchr3_iter(b'<', b'\\', b':', text.as_bytes()).find_map(|at| {
        let (place, is_json) = place_at(at).map(|it| (trim(&text[it.0]), it.1))?;
        // As in `I put it in <answer>...</answer> tags`.
        let is_empty = matches!(place, "" | "..." | "…");
        *are_empty.get_or_insert(true) &= is_empty;
        let word = || place.trim_matches(|it: char| !it.is_alphanumeric());
        let is_count = place.len() < 64 && is_count_or_null(place) && !is_ladder(word());
        (!is_empty && !is_count).then_some((place, is_json))
    });
    last.or((are_empty == Some(true)).then_some(("", false)))
}

/// Where the string that opens the text is closed.
fn closing_quote(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        at += memchr::memchr2(*bytes.first()?, b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at);
        }
        at += 2;
    }
}

/// Where a group closes. Groups are visited from the last to the first.
fn close(text: &mut &[u8], open: usize, opener: u8, closer: u8) -> Option<usize> {
    let (rest, mut depth) = (text.get(open..)?, 0_usize);
    let size = memchr2_iter(opener, closer, rest).find(|&at| {
        depth = if rest[at] == opener { depth + 1 } else { depth - 1 };
        depth == 0
    });
    if size.is_none() {
        // No group around this one is closed either, so this text is never scanned again.
        *text = &text[..open];
    }
    size.map(|size| open + size)
}

/// Whether the text is `null` or a count such as `4` or `4 moves (5 words)`, in whatever markup.
pub(crate) fn is_count_or_null(text: &str) -> bool {
    const NUMBERS: &WordSet = words!("null one two three four five six seven eight nine ten");
    const UNITS: &WordSet = words!("move moves step steps hop hops word words length");
    let pieces = text.split(|it: char| !it.is_alphanumeric() && !matches!(it, '\\' | '.'));
    // What follows a backslash is a LaTeX command.
    let pieces = pieces.filter_map(|it| it.split('\\').next()).map(|it| it.trim_matches('.'));
    let words = pieces.filter(|it| !it.is_empty()).map(str::as_bytes);
    let is_digits = |word: &[u8]| word.iter().all(|it| matches!(it, b'0'..=b'9' | b'.'));
    let is_number = |word: &&[u8]| is_digits(word) || NUMBERS.contains(word);
    let units = words.clone().filter(|it| !is_number(it));
    // Several numbers with no units are a ladder of lock codes.
    units.clone().all(|it| UNITS.contains(it))
        && (1..=units.count().max(1)).contains(&words.filter(is_number).count())
}
