//! Bare answers: takes the words out of one as a person or a model would write it, and tells one
//! from a whole reply.

use super::outcome::{AnswerWord, read_word};
use crate::base::formula::without_guard;
use crate::base::text::PaddedStr;
use crate::index::{Index, Word};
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

/// An answer's words, in order.
#[derive(Clone)]
pub(super) struct AnswerWords<'a> {
    index: &'a Index,
    pair: &'a [Word; 2],
    answer: PaddedStr<'a>,
    at: usize,
    /// Whether a comma always ends a word, since no word that counts has one.
    splits_at_commas: bool,
    /// What is left of a run of text that is being cut at its separators.
    rest: &'a str,
}

impl<'a> AnswerWords<'a> {
    /// `has_commas` says whether a listed word may hold a comma.
    #[inline]
    pub(super) fn new(
        index: &'a Index,
        pair: &'a [Word; 2],
        answer: PaddedStr<'a>,
        has_commas: bool,
    ) -> Self {
        let has_comma = |word: &Word| matches!(word, Word::Unlisted(text) if text.contains(','));
        let splits_at_commas = !has_commas && !pair.iter().any(has_comma);
        let is_guarded =
            answer.bytes().starts_with(b"'") && without_guard(answer.text()).len() < answer.len();
        Self { index, pair, answer, at: usize::from(is_guarded), splits_at_commas, rest: "" }
    }

    /// A word that is listed, or is one of the pair, exactly as it is written.
    fn known(&self, text: &str) -> Option<Word> {
        self.index.read(text.into()).filter(|word| word.is_listed() || self.pair.contains(word))
    }

    /// The next word in `rest`, if any.
    fn next_in_rest(&mut self) -> Option<AnswerWord> {
        while !self.rest.is_empty() {
            let token;
            (token, self.rest) = split_at_separator(self.rest);
            let token = trim(token);
            if !matches!(token, "" | "-")
                && let Some(word) = self.undecorated(token)
            {
                return Some(word);
            }
        }
        None
    }

    /// Drops as few signs as make a known word, or else all. `None` if nothing is left.
    fn undecorated(&self, token: &'a str) -> Option<AnswerWord> {
        if let Some(id) = self.index.recognise(token.into()) {
            return Some(Ok(Word::Listed(id)));
        }
        let inner = token.trim_start_matches(OPENERS);
        let core = without_closers(inner);
        let (from, to) = (token.len() - inner.len(), token.len() - inner.len() + core.len());
        let bounds =
            |range: std::ops::RangeInclusive<usize>| range.filter(|&at| token.is_char_boundary(at));
        let starts = bounds(0..=from).rev().take(SIGNS_KEPT + 1);
        let mut forms: Vec<&str> = starts
            .flat_map(|start| {
                bounds(to..=token.len()).take(SIGNS_KEPT + 1).map(move |end| &token[start..end])
            })
            .chain([token])
            .collect();
        forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
        match forms.iter().find_map(|form| self.known(form)) {
            Some(word) => Some(Ok(word)),
            None => (!core.is_empty()).then(|| read_word(self.index, core.into())),
        }
    }
}

impl<'a> Iterator for AnswerWords<'a> {
    type Item = AnswerWord;

    #[inline]
    fn next(&mut self) -> Option<AnswerWord> {
        loop {
            if !self.rest.is_empty()
                && let Some(word) = self.next_in_rest()
            {
                return Some(word);
            }
            let bytes = self.answer.bytes().get(self.at..).filter(|bytes| !bytes.is_empty())?;
            let ends_word =
                |it: &u8| it.is_ascii_whitespace() || *it == b',' && self.splits_at_commas;
            let size = bytes.iter().position(ends_word).unwrap_or(bytes.len());
            let run = self.answer.part(self.at..self.at + size);
            self.at += size + 1;
            if matches!(run.bytes(), b"" | b"-" | b"," | b"->" | b"=>") {
                continue;
            }
            if let Some(id) = self.index.recognise(run) {
                return Some(Ok(Word::Listed(id)));
            }
            // A word such as `1,000` holds a separator, so it is tried whole first.
            if let Some(word) = self.known(run.text()) {
                return Some(Ok(word));
            }
            self.rest = run.text();
        }
    }
}

/// An item of a list, which is a faulty word unless it holds exactly one.
pub(super) fn list_item(index: &Index, pair: &[Word; 2], item: &str) -> AnswerWord {
    /// Shown for an item that is empty or null. `null` itself is an English word.
    const NO_WORD: &str = "∅";
    let mut words = AnswerWords::new(index, pair, item.into(), true);
    match (words.next(), words.next(), trim(item)) {
        (Some(word), None, _) => word,
        (.., "") => Err(NO_WORD.to_owned()),
        (.., text) => Err(text.to_owned()),
    }
}

fn split_at_separator(text: &str) -> (&str, &str) {
    for (at, character) in text.char_indices() {
        let size = match character {
            '-' | '=' if text[at + 1..].starts_with('>') => 2,
            _ if matches!(character, ',' | '→') || character.is_whitespace() => {
                character.len_utf8()
            }
            _ => continue,
        };
        return (&text[..at], &text[at + size..]);
    }
    (text, "")
}

/// A word without the brackets, quotes and final full stop around it.
fn without_signs(token: &str) -> &str {
    without_closers(token.trim_start_matches(OPENERS))
}

fn without_closers(text: &str) -> &str {
    let text = text.trim_end_matches(CLOSERS);
    text.strip_suffix('.').unwrap_or(text).trim_end_matches(CLOSERS)
}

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
    fn of(text: &str) -> Self {
        match text {
            "\n" | "\r" => Self::LineBreak,
            "," => Self::Comma,
            "->" | "=>" | "→" => Self::Arrow,
            _ => Self::Space,
        }
    }
}

/// Whether the answer is one line of words of the start word's length, or words with one kind of
/// separator that begin with the start word or all have its length. So is a chain of nothing but
/// words that lacks the start word, in which a reader would see a ladder that starts wrongly.
pub(super) fn is_bare(index: &Index, pair: &[Word; 2], answer: &str) -> bool {
    let start = index.text(&pair[0]);
    let (length, has_letters) = (letter_count(start), start.contains(char::is_alphanumeric));
    let has_digits = start.contains(|it: char| it.is_ascii_digit());
    let read = |text: &str| index.read(text.into());
    let is_known = |text: &str| read(text).is_some_and(|it| it.is_listed() || pair.contains(&it));
    let is_prose = |word: &str| {
        let is_sign = |it: char| it.is_ascii_punctuation() && !"'-_".contains(it);
        // Such as an arrow that is not among the separators. Most emoji lie past them, and are letters.
        let is_joiner =
            has_letters && word.chars().all(|it| !it.is_alphanumeric() && it < '\u{10000}');
        let is_number = !has_digits && word.chars().all(|it| it.is_ascii_digit());
        word.contains(is_sign) || is_joiner || is_number
    };
    let (mut words, mut as_long, mut follows_start, mut has_stop) = (0, 0, false, false);
    let (mut gap, mut first_gap) = (Separator::Space, None);
    let (mut is_one_kind, mut is_one_line, mut is_spaced) = (true, true, true);
    let (mut are_as_long, mut is_stray_chain) = (true, true);
    let mut rest = trim(answer);
    while !rest.is_empty() {
        let (mut token, mut after) = split_at_separator(rest);
        // A word such as `1,000` holds a separator.
        if rest[token.len()..].starts_with(',') {
            let (more, after_more) = split_at_separator(after);
            let whole = &rest[..token.len() + 1 + more.len()];
            if !more.is_empty() && is_known(whole) {
                (token, after) = (whole, after_more);
            }
        }
        let separator = Separator::of(&rest[token.len()..rest.len() - after.len()]);
        let word = if is_known(token) { token } else { without_signs(trim(token)) };
        if token == "-" {
            gap = gap.max(Separator::Dash);
        } else if !word.is_empty() {
            if words == 0 {
                follows_start = read(word).as_ref() == Some(&pair[0]);
            } else {
                is_one_kind &= *first_gap.get_or_insert(gap) == gap;
                is_spaced &= gap <= Separator::LineBreak;
            }
            let is_tag = token.contains('<')
                || words == 0 && !follows_start && token.starts_with('[') && token.contains(']');
            // As in `Try:`, which may have the start word's length.
            let is_lead_in = words == 0 && token.ends_with([':', '!']);
            if (is_tag || is_lead_in) && !is_known(token) {
                return false;
            }
            let is_plain = !has_stop && (!is_prose(word) || is_known(word));
            follows_start &= is_plain;
            is_stray_chain &= is_plain
                && (words == 0 || gap >= Separator::Comma)
                && read(word).as_ref() != Some(&pair[0]);
            has_stop = word != token && token.contains('.');
            (words, as_long) = (words + 1, as_long + usize::from(letter_count(word) == length));
            gap = Separator::Space;
        }
        is_one_line &= separator != Separator::LineBreak;
        (gap, rest) = (gap.max(separator), after);
        are_as_long = as_long == words && (is_one_line || is_spaced || is_one_kind);
        if !(are_as_long || is_one_kind && (follows_start || is_stray_chain)) {
            return false;
        }
    }
    // A sentence may begin with the start word too.
    let mut after_start = trim(answer).split(' ').skip(1);
    let names_puzzle = after_start.next().is_some_and(|it| it.eq_ignore_ascii_case("to"))
        && after_start.next().and_then(read).as_ref() == Some(&pair[1]);
    let has_odd_words = has_stop && 2 * as_long <= words;
    let is_sentence = first_gap == Some(Separator::Space) && (has_odd_words || names_puzzle);
    are_as_long || follows_start && !is_sentence || is_stray_chain && words > 2 && as_long > 0
}
