//! Bare answers: takes the words out of one as a person or a model would write it, and tells one
//! from a whole reply.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::extract::Pair;
use super::outcome::{AnswerWord, read_word};
use crate::base::formula::without_guard;
use crate::words::spelling::{letter_count, trim};

const OPENERS: &[char] = &[
    '[', '(', '{', '<', '"', '\'', '`', '“', '‘', '«', '*', '„', '‚', '»', '‹', '「', '『', '（',
    '【',
];
const CLOSERS: &[char] = &[
    ']', ')', '}', '>', '"', '\'', '`', '”', '’', '»', '*', '“', '‘', '«', '›', '」', '』', '）',
    '】',
];
/// How many signs on each side may be part of a word that is listed with them.
const SIGNS_KEPT: usize = 3;
/// How many separators a word such as `1,000,000` may hold.
const SEPARATORS_KEPT: usize = 5;

/// What stands between two words. Where there are several things, the last in this order counts.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Separator {
    Space,
    LineBreak,
    Dash,
    Comma,
    Arrow,
}

impl Separator {
    /// The one at the front of the text, and its size. A lone dash is a token of its own.
    #[inline]
    fn read(text: &str) -> Option<(Self, usize)> {
        let first = text.chars().next()?;
        let separator = match first {
            '-' | '=' if text[1..].starts_with('>') => return Some((Self::Arrow, 2)),
            '→' => Self::Arrow,
            ',' => Self::Comma,
            '\n' | '\r' => Self::LineBreak,
            _ => first.is_whitespace().then_some(Self::Space)?,
        };
        Some((separator, first.len_utf8()))
    }
}

#[derive(Clone, Copy)]
pub(super) struct BareWord<'a> {
    /// What stands before it.
    gap: Separator,
    /// With the signs around it.
    token: &'a str,
    pub(super) text: &'a str,
}

impl BareWord<'_> {
    fn has_stop(&self) -> bool {
        self.token.matches('.').count() > self.text.matches('.').count()
    }
}

/// An answer's words, in order.
pub(super) fn bare_words<'a>(
    pair: &'a Pair,
    answer: &'a str,
) -> impl Iterator<Item = BareWord<'a>> + Clone {
    let mut rest = without_guard(answer);
    std::iter::from_fn(move || {
        let mut gap = Separator::Space;
        while !rest.is_empty() {
            if let Some((separator, size)) = Separator::read(rest) {
                (gap, rest) = (gap.max(separator), &rest[size..]);
                continue;
            }
            let token;
            (token, rest) = rest.split_at(token_size(pair, rest));
            match (trim(token), undecorated(pair, trim(token))) {
                ("-", _) => gap = gap.max(Separator::Dash),
                (_, "") => {}
                (token, text) => return Some(BareWord { gap, token, text }),
            }
        }
        None
    })
}

/// The size of the text before the first separator, unless a known word goes on past that.
fn token_size(pair: &Pair, text: &str) -> usize {
    let end_after = |from: usize| {
        let mut places = text[from..].char_indices().map(|(at, _)| from + at);
        places.find(|&at| Separator::read(&text[at..]).is_some()).unwrap_or(text.len())
    };
    let first = end_after(0);
    let ends = std::iter::successors(Some(first), |&end| {
        let is_sign = |it: &(Separator, usize)| pair.has_signs && it.0 >= Separator::Comma;
        Separator::read(&text[end..]).filter(is_sign).map(|(_, size)| end_after(end + size))
    });
    ends.skip(1)
        .take(SEPARATORS_KEPT)
        .filter(|&end| pair.is_known(&text[..end]))
        .last()
        .unwrap_or(first)
}

/// Drops the brackets, quotes and final full stop around a word: as few as make a known word, or
/// else all.
fn undecorated<'a>(pair: &Pair, token: &'a str) -> &'a str {
    let inner = token.trim_start_matches(OPENERS);
    let core = inner.trim_end_matches(CLOSERS);
    let core = core.strip_suffix('.').unwrap_or(core).trim_end_matches(CLOSERS);
    if core.len() == token.len() || !pair.has_signs {
        return core;
    }
    let from = token.len() - inner.len();
    let bounds = |range: RangeInclusive<usize>| range.filter(|&at| token.is_char_boundary(at));
    let ends = || bounds(from + core.len()..=token.len()).take(SIGNS_KEPT + 1);
    let starts = bounds(0..=from).rev().take(SIGNS_KEPT + 1);
    let forms = starts.flat_map(|start| ends().map(move |end| &token[start..end])).chain([token]);
    forms.filter(|form| pair.is_known(form)).min_by_key(|form| Reverse(form.len())).unwrap_or(core)
}

/// An item of a list, which is a faulty word unless it holds exactly one.
pub(super) fn list_item(pair: &Pair, item: &str) -> AnswerWord {
    /// Shown for an item that is empty or null. `null` itself is an English word.
    const NO_WORD: &str = "∅";
    let mut words = bare_words(pair, item);
    match (words.next(), words.next(), trim(item)) {
        (Some(word), None, _) => read_word(pair.index, word.text.into()),
        (.., "") => Err(NO_WORD.to_owned()),
        (.., text) => Err(text.to_owned()),
    }
}

/// Whether the answer is one line of words of the start word's length, or words with one kind of
/// separator that begin with the start word or all have its length. So is a chain of nothing but
/// words that lacks the start word, in which a reader would see a ladder that starts wrongly.
pub(super) fn is_bare(pair: &Pair, answer: &str) -> bool {
    let words = || bare_words(pair, answer);
    let Some(first) = words().next() else { return true };
    let (starts, length) = (pair.is_start(first.text), letter_count(pair.texts[0]));
    let is_as_long = |word: &BareWord| letter_count(word.text) == length;
    let gaps = || words().skip(1).map(|word| word.gap);
    let first_gap = gaps().next();
    let is_one_kind = || gaps().all(|gap| Some(gap) == first_gap);

    let is_even = || {
        let is_one_line = || !trim(answer).contains(['\n', '\r']);
        words().all(|word| is_as_long(&word))
            && (is_one_line() || gaps().all(|gap| gap <= Separator::LineBreak) || is_one_kind())
    };
    let is_chain = || {
        words().all(|word| !is_prose(pair, word.text))
            && is_one_kind()
            && words().skip_while(|word| !word.has_stop()).nth(1).is_none()
    };
    // A sentence may begin with the start word too.
    let is_sentence = || {
        let mut later = trim(answer).split(' ').skip(1);
        let names_puzzle = later.next().is_some_and(|it| it.eq_ignore_ascii_case("to"))
            && later.next().is_some_and(|it| pair.is_end(it));
        let has_odd_words = || 2 * words().filter(is_as_long).count() <= words().count();
        let ends_in_stop = words().last().is_some_and(|word| word.has_stop());
        first_gap == Some(Separator::Space) && (names_puzzle || ends_in_stop && has_odd_words())
    };
    let is_stray = || {
        first_gap >= Some(Separator::Comma)
            && is_chain()
            && words().nth(2).is_some()
            && words().any(|word| is_as_long(&word))
            && !words().any(|word| pair.is_start(word.text))
    };
    // As in `[THINK]`, or `Try:`, which may have the start word's length.
    let is_lead_in = !starts && first.token.starts_with('[') && first.token.contains(']')
        || first.token.ends_with([':', '!']);
    let has_markup = || {
        is_lead_in && !pair.is_known(first.token)
            || words().any(|word| word.token.contains('<') && !pair.is_known(word.token))
    };
    (is_even() || starts && is_chain() && !is_sentence() || is_stray()) && !has_markup()
}

/// Whether what stands in a word's place shows that the answer is more than a chain.
fn is_prose(pair: &Pair, word: &str) -> bool {
    let (start, is_digit) = (pair.texts[0], |it: char| it.is_ascii_digit());
    let is_sign = |it: char| it.is_ascii_punctuation() && !"'-_".contains(it);
    // Such as an arrow that is not among the separators. Most emoji lie past them, and are letters.
    let is_joiner = word.chars().all(|it| !it.is_alphanumeric() && it < '\u{10000}')
        && start.contains(char::is_alphanumeric);
    let is_number = word.chars().all(is_digit) && !start.contains(is_digit);
    (word.contains(is_sign) || is_joiner || is_number) && !pair.is_known(word)
}
