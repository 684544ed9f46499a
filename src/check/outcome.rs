//! The rules that a ladder's words are held to, and what is kept of an answer until the fewest hops
//! are known: its outcome, and its words as ids.

use std::ops::Range;

use foldhash::HashSet;

use super::terms::{Grade, Verdict};
use crate::base::message::Message;
use crate::base::text::{GROUP, PaddedStr};
use crate::engine::memory::capacity_bytes;
use crate::engine::solver::Solver;
use crate::index::lookup::NOT_FOUND;
use crate::index::{Index, Word};
use crate::search::graph::Id;

/// One of an answer's words, or the text that stands in a word's place.
pub(super) type AnswerWord = Result<Word, String>;

#[inline(always)]
pub(super) fn read_word(index: &Index, text: PaddedStr) -> AnswerWord {
    index.read(text).ok_or_else(|| text.text().to_owned())
}

/// All that can be said of an answer before the fewest hops are known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum AnswerOutcome {
    Invalid,
    Failed,
    /// It was cut off, or a thought is never closed, and no marked place was closed outside thought.
    Truncated,
    /// It is blank but for thought, or its marked place is.
    Empty,
    ClaimsNone,
    /// It has neither a ladder nor a claim, or the rules do not settle which it means.
    Unreadable,
    /// The first fault, and the position of its word from 1.
    Faulty(Verdict, u32),
    Sound(u32),
}

impl AnswerOutcome {
    pub(super) fn of(
        solver: &Solver,
        pair: &[Word; 2],
        words: impl Iterator<Item = AnswerWord>,
    ) -> Self {
        let ([start, end], index, require) = (pair, solver.index(), solver.require());
        let is_allowed = |word: &Word| {
            word.is_listed()
                || pair.contains(word)
                    && index.has_symbols(word)
                    && !(word == start && require.start() || word == end && require.end())
        };
        let (mut seen, mut previous, mut at) = (HashSet::default(), None, 0);
        for word in words {
            at += 1;
            let word = match (&previous, word) {
                (None, Ok(word)) if word == *start => word,
                (None, _) => return Self::Faulty(Verdict::WrongStart, at),
                (Some(previous), Ok(word)) if index.one_move(previous, &word) => word,
                (Some(_), Ok(word)) if !index.has_symbols(&word) => {
                    return Self::Faulty(Verdict::UnknownWord, at);
                }
                (Some(_), _) => return Self::Faulty(Verdict::BadMove, at),
            };
            if !is_allowed(&word) {
                return Self::Faulty(Verdict::UnknownWord, at);
            }
            // The start is not put in the set, so that an early fault needs no allocation.
            if at > 1 && (word == *start || !seen.insert(word.clone())) {
                return Self::Faulty(Verdict::RepeatedWord, at);
            }
            previous = Some(word);
        }
        match previous {
            None => Self::Empty,
            Some(last) if last == *end => Self::Sound(at - 1),
            Some(_) => Self::Faulty(Verdict::WrongEnd, at),
        }
    }

    #[inline]
    pub(crate) fn grade(self, best: Option<u32>) -> Grade {
        let (verdict, at, moves) = match self {
            Self::Invalid => (Verdict::Invalid, None, None),
            Self::Failed => (Verdict::Failed, None, None),
            Self::Truncated => (Verdict::Truncated, None, None),
            Self::Empty => (Verdict::NoAnswer, None, None),
            Self::Unreadable => (Verdict::Unreadable, None, None),
            Self::ClaimsNone if best.is_some() => (Verdict::GaveUp, None, None),
            Self::ClaimsNone => (Verdict::Optimal, None, None),
            Self::Faulty(verdict, at) => (verdict, Some(at), None),
            Self::Sound(moves) if Some(moves) == best => (Verdict::Optimal, None, Some(moves)),
            Self::Sound(moves) => (Verdict::Longer, None, Some(moves)),
        };
        Grade { verdict, at, moves, best }
    }
}

/// Added to the number of one of the store's texts, which stands for a word that is not listed.
const UNLISTED: Id = 1 << 31;

/// Many short texts in one allocation.
#[derive(Default)]
pub(crate) struct TextList {
    text: String,
    ends: Vec<usize>,
}

impl TextList {
    /// Gives a later number its text. Those that are passed over are empty.
    pub(crate) fn put(&mut self, number: usize, text: &str) {
        self.ends.resize(number, self.text.len());
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    /// Empty past the last one.
    pub(crate) fn get(&self, number: usize) -> &str {
        &self.text[range_of(&self.ends, number)]
    }

    pub(crate) fn bytes(&self) -> usize {
        self.text.capacity() + capacity_bytes(&self.ends)
    }
}

#[inline]
fn range_of(ends: &[usize], number: usize) -> Range<usize> {
    let from = || number.checked_sub(1).map_or(0, |before| ends[before]);
    ends.get(number).map_or(0..0, |&to| from()..to)
}

/// The answers of some rows.
#[derive(Default)]
pub(crate) struct AnswerStore {
    pub(crate) outcomes: Vec<AnswerOutcome>,
    words: Vec<Id>,
    /// Where each row's words end. Empty if no row's words are kept.
    word_ends: Vec<usize>,
    unlisted: TextList,
    /// By row, the end of an answer that is no ladder.
    pub(crate) said: TextList,
    /// The first row that cannot be graded, and why.
    pub(crate) refusal: Option<(usize, Message)>,
}

impl AnswerStore {
    pub(crate) fn bytes(&self) -> usize {
        capacity_bytes(&self.outcomes)
            + capacity_bytes(&self.words)
            + capacity_bytes(&self.word_ends)
            + self.unlisted.bytes()
            + self.said.bytes()
    }

    /// Adds a word to the row that is being read.
    #[inline(always)]
    pub(super) fn push_word(&mut self, word: &AnswerWord) {
        let text: &str = match word {
            Ok(Word::Listed(id)) => return self.words.push(*id),
            Ok(Word::Unlisted(text)) | Err(text) => text,
        };
        let number = self.unlisted.ends.len();
        self.words.push(UNLISTED + number as Id);
        self.unlisted.put(number, text);
    }

    /// Adds words as they were typed. They are looked up in groups, so that the cache misses overlap.
    /// `start` fills a group's spare places.
    #[inline(never)]
    pub(super) fn push_typed<'a>(
        &mut self,
        index: &Index,
        start: PaddedStr<'a>,
        mut words: impl Iterator<Item = PaddedStr<'a>>,
    ) {
        let (mut group, mut count) = ([[start; 2]; GROUP / 2], GROUP);
        while count == GROUP {
            let places = group.as_flattened_mut().iter_mut();
            count = places.zip(&mut words).map(|(place, word)| *place = word).count();
            let ids = index.recognise_all(&group[..count.div_ceil(2)]);
            for (&id, &word) in ids.as_flattened().iter().zip(&group.as_flattened()[..count]) {
                match id {
                    NOT_FOUND => self.push_word(&read_word(index, word)),
                    id => self.words.push(id),
                }
            }
        }
    }

    /// Ends that row's words.
    #[inline]
    pub(super) fn end_words(&mut self) {
        self.word_ends.push(self.words.len());
    }

    /// Keeps the end of that row's answer, after an ellipsis if more came before it.
    pub(super) fn push_said(&mut self, said: &str) {
        const KEPT: usize = 160;
        let said = said.trim_matches(|it: char| it.is_whitespace() || it.is_control());
        let from = (said.len().saturating_sub(KEPT)..).find(|&at| said.is_char_boundary(at));
        let (cut, said) = said.split_at(from.unwrap_or_default());
        self.said.put(self.outcomes.len(), &[if cut.is_empty() { "" } else { "…" }, said].concat());
    }

    /// A row's words, if they were kept.
    #[inline]
    pub(crate) fn words(&self, row: usize) -> &[Id] {
        &self.words[range_of(&self.word_ends, row)]
    }

    /// The faulty word, if there is one and words were kept.
    pub(crate) fn faulty_word(&self, row: usize) -> &[Id] {
        match self.outcomes[row] {
            AnswerOutcome::Faulty(_, at) => self.words(row).get(at as usize - 1..at as usize),
            _ => None,
        }
        .unwrap_or_default()
    }

    #[inline]
    pub(crate) fn are_listed(words: &[Id]) -> bool {
        words.iter().fold(0, |all, word| all | word) < UNLISTED
    }

    pub(crate) fn spell<'a>(&'a self, index: &'a Index, word: Id) -> &'a str {
        word.checked_sub(UNLISTED)
            .map_or_else(|| index.spell(word), |it| self.unlisted.get(it as usize))
    }

    /// A row's words before its first fault, if they were kept.
    #[inline]
    fn good_words(&self, row: usize) -> &[Id] {
        let count = match self.outcomes[row] {
            AnswerOutcome::Faulty(Verdict::WrongEnd, at) => at,
            AnswerOutcome::Faulty(_, at) => at - 1,
            _ => 0,
        };
        self.words(row).get(..count as usize).unwrap_or_default()
    }

    /// The word from which the row's end must be sought, to know its [`left`](Self::left).
    #[inline]
    pub(crate) fn follow_up(&self, row: usize) -> Option<Id> {
        self.good_words(row).get(1..)?.last().copied().filter(|&word| word < UNLISTED)
    }

    /// The fewest hops to the end from the last good word. `search` gives them for a follow-up.
    #[inline]
    pub(crate) fn left(
        &self,
        row: usize,
        best: Option<u32>,
        search: impl FnOnce(Id) -> Option<u32>,
    ) -> Option<u32> {
        match (self.outcomes[row], self.good_words(row)) {
            (AnswerOutcome::Sound(_), _) => Some(0),
            (_, []) => None,
            (_, [_start]) => best,
            // After the start, the only good word that is not listed is the end.
            _ => self.follow_up(row).map_or(Some(0), search),
        }
    }
}
