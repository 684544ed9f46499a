//! Grades the commonest answer: a plain chain of short ASCII words from the start word.
//!
//! Where moves change a letter, all words are as long as the start, and one joiner stands between
//! them. So each word is one 64-bit load from a known place, and a move is checked on two such
//! numbers. Any answer whose grade is not certain is left to the general way.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::outcome::AnswerOutcome::{self, Faulty, Sound};
use super::terms::Verdict::{self, BadMove, RepeatedWord, UnknownWord, WrongEnd};
use crate::base::text::PaddedStr;
use crate::index::Index;
use crate::words::case::Case;
use crate::words::moves::Moves;

const EACH_BYTE: u64 = u64::MAX / 255;
/// An empty place in the cache. Words are padded with 0xFF, which UTF-8 lacks, so none equals it.
const VACANT: u64 = u64::MAX;
/// A MiB of words. With half as many places, English spills often enough to cost a tenth more.
const BUCKET_BITS: u32 = 16;
const MARKS: usize = 4096;

/// What stands before the first word, between words, and after the last. The first that fits is taken.
const LAYOUTS: [[&str; 3]; 13] = [
    ["", " -> ", ""],
    ["", " → ", ""],
    ["", " => ", ""],
    ["", " - ", ""],
    ["", " ", ""],
    ["", ", ", ""],
    ["", ",", ""],
    ["", "->", ""],
    ["", "→", ""],
    ["", "\n", ""],
    ["[\"", "\",\"", "\"]"],
    ["[\"", "\", \"", "\"]"],
    ["['", "', '", "']"],
];

pub(super) struct PlainChainReader<'a> {
    index: &'a Index,
    layouts: Vec<[PackedText; 3]>,
    /// The bit of each byte that makes a capital small, if case is ignored.
    case_bits: u64,
    /// A cache of listed words as they were typed, two to a bucket. A word is its own key, so a
    /// look-up reads one cache line where the index reads two. Ladders use few different words, so
    /// nothing is evicted and the threads soon only read.
    listed: Box<[[AtomicU64; 2]; 1 << BUCKET_BITS]>,
}

/// Up to eight bytes of text.
#[derive(Clone, Copy)]
struct PackedText {
    bytes: u64,
    mask: u64,
    len: usize,
}

impl PackedText {
    fn new(text: &str) -> Self {
        let mask = u64::MAX.unbounded_shr(64 - 8 * text.len() as u32);
        Self { bytes: PaddedStr::from(text).first_8(), mask, len: text.len() }
    }

    #[inline(always)]
    fn begins(self, eight_bytes: u64) -> bool {
        eight_bytes & self.mask == self.bytes
    }
}

/// By a word's hash, the last row that used it. A stale mark only costs a closer look.
pub(super) struct RowMarks {
    marks: [u8; MARKS],
    row: u8,
}

impl Default for RowMarks {
    fn default() -> Self {
        Self { marks: [0; _], row: 0 }
    }
}

/// Words of ASCII letters and digits, for as long as one joiner stands between them.
#[derive(Clone, Copy)]
pub(super) struct PlainWords<'a> {
    text: PaddedStr<'a>,
    joiner: PackedText,
    /// The size of the first word, and so of most.
    size: usize,
    /// Where the next word begins.
    at: usize,
}

impl PlainWords<'_> {
    /// As many bytes of `text` from `at` on as the first word has, and then 0xFF.
    #[inline(always)]
    fn packed(&self, text: PaddedStr, at: usize) -> u64 {
        text.eight_at(at) | !(u64::MAX >> (64 - 8 * self.size))
    }

    /// Whether the text ends just here, or has a joiner.
    #[inline(always)]
    fn has_break(&self, at: usize) -> bool {
        at == self.text.len() || at < self.text.len() && self.joiner.begins(self.text.eight_at(at))
    }

    fn has_ended(&self) -> bool {
        self.at == self.text.len() + self.joiner.len
    }
}

impl<'a> Iterator for PlainWords<'a> {
    type Item = PaddedStr<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<PaddedStr<'a>> {
        let (from, mut to) = (self.at, self.at + self.size);
        if !(self.has_break(to) && leading_letters(self.text.eight_at(from)) >= self.size) {
            let rest = self.text.bytes().get(from..)?;
            to = from + rest.iter().take_while(|it| it.is_ascii_alphanumeric()).count();
            if to == from || !self.has_break(to) {
                return None;
            }
        }
        self.at = to + self.joiner.len;
        Some(self.text.part(from..to))
    }
}

impl<'a> PlainChainReader<'a> {
    /// `None` unless changing one ASCII letter is always a move. This is the only place in the
    /// grader that reasons from spelling.
    pub(super) fn new(index: &'a Index) -> Option<Self> {
        let case_bits = match index.dictionary.case() {
            Case::Lower if !index.dictionary.has_sounds() => EACH_BYTE * 0x20,
            Case::Keep if !index.dictionary.has_sounds() => 0,
            _ => return None,
        };
        // A sign that is in a listed word might be part of a word in the answer. A hyphen cannot,
        // as it is either alone or beside a `>`.
        let in_words: String =
            ">=→,[]\"'".chars().filter(|&it| index.dictionary.text().contains(it)).collect();
        let is_clear = |layout: &&[&str; 3]| !layout.concat().contains(|it| in_words.contains(it));
        let layouts = LAYOUTS.iter().filter(is_clear).map(|it| it.map(PackedText::new)).collect();
        let buckets = (0..1 << BUCKET_BITS).map(|_| [VACANT; 2].map(AtomicU64::new));
        let listed = buckets.collect::<Box<[_]>>().try_into().ok()?;
        Some(Self { index, layouts, case_bits, listed })
    }

    /// The outcome of a bare answer and its words, if it is a plain chain between listed words.
    #[inline(always)]
    pub(super) fn read<'t>(
        &self,
        [start, end, answer]: [PaddedStr<'t>; 3],
        seen: &mut RowMarks,
    ) -> Option<(AnswerOutcome, PlainWords<'t>)> {
        let fits = (1..=8).contains(&start.len()) && u32::try_from(answer.len()).is_ok();
        let size = Some(start.len()).filter(|&it| fits && it == end.len())?;
        let words = self.words_of(answer, size)?;
        let [first, start, end] = [words.text, start, end].map(|it| words.packed(it, 0));
        if self.small(first) != self.small(start) || !self.is_listed(start) || !self.is_listed(end)
        {
            return None;
        }
        let (at, fault) = self.walk(&words, seen);
        let good = at as u32 / (size + words.joiner.len) as u32;
        let Some(fault) = fault else {
            let has_arrived = self.small(words.packed(words.text, at)) == self.small(end);
            return Some((
                if has_arrived { Sound(good) } else { Faulty(WrongEnd, good + 1) },
                words,
            ));
        };

        // An answer with anything but words after the fault may be a reply, as may `cat to bay`.
        let mut rest = PlainWords { at, ..words };
        let fault = if rest.clone().next()?.len() == size { fault } else { BadMove };
        let is_certain = at > 0
            && !PackedText::new(" to ").begins(words.text.eight_at(size) | (0x20 * EACH_BYTE))
            && (fault != BadMove || self.index.moves == Moves::Change)
            && rest.all(|it| it.bytes()[0].is_ascii_alphabetic())
            && rest.has_ended();
        is_certain.then_some((Faulty(fault, good + 1), words))
    }

    /// Where the first faulty word begins and its likely fault, or else where the last word does.
    /// Inlined, this loop would run short of registers.
    #[inline(never)]
    fn walk(&self, &words: &PlainWords, seen: &mut RowMarks) -> (usize, Option<Verdict>) {
        let PlainWords { text, joiner, size, .. } = words;
        let (last, stride, row) = (text.len() - size, size + joiner.len, seen.row.wrapping_add(1));
        seen.row = row;
        // The first word is no move, so it is compared with a word that differs in one bit.
        let (mut previous, mut at) = (self.small(words.packed(text, 0)) ^ 1, 0);
        loop {
            let word = words.packed(text, at);
            let small = self.small(word);
            if !is_one_byte(previous ^ small) {
                return (at, Some(BadMove));
            } else if !self.is_listed(word) {
                return (at, Some(UnknownWord));
            } else if std::mem::replace(&mut seen.marks[hash(small) % MARKS], row) == row
                && self.is_repeat(&words, at)
            {
                return (at, Some(RepeatedWord));
            } else if at >= last || !joiner.begins(text.eight_at(at + size)) {
                return (at, (at != last).then_some(BadMove));
            }
            (previous, at) = (small, at + stride);
        }
    }

    #[cold]
    fn is_repeat(&self, words: &PlainWords, at: usize) -> bool {
        let small = |at| self.small(words.packed(words.text, at));
        (0..at).step_by(words.size + words.joiner.len).any(|earlier| small(earlier) == small(at))
    }

    /// A word of letters and digits in the case in which it is compared.
    #[inline(always)]
    fn small(&self, word: u64) -> u64 {
        word | self.case_bits
    }

    /// `None` unless a joiner follows the first `size` letters.
    #[inline(always)]
    fn words_of<'t>(&self, answer: PaddedStr<'t>, size: usize) -> Option<PlainWords<'t>> {
        let head = answer.eight_at(0);
        let gap = answer.eight_at(if head as u8 == b'[' { size + 2 } else { size });
        let &[opener, joiner, closer] = self
            .layouts
            .iter()
            .find(|[opener, joiner, _]| joiner.begins(gap) && opener.begins(head))?;
        let last = answer.len().checked_sub(closer.len).filter(|&it| it > opener.len + size)?;
        let text = answer.part(opener.len..last);
        closer.begins(answer.eight_at(last)).then_some(PlainWords { text, joiner, size, at: 0 })
    }

    /// Whether the word is listed, and has only ASCII letters and digits.
    #[inline(always)]
    fn is_listed(&self, word: u64) -> bool {
        let hash = hash(self.small(word));
        let [first, second] = self.listed[hash].each_ref().map(|it| it.load(Relaxed) ^ word);
        // Two comparisons would be two branches, and the first could not be predicted.
        first.min(second) == 0 || self.look_up(word, hash)
    }

    #[cold]
    fn look_up(&self, word: u64, hash: usize) -> bool {
        let bytes = u128::from(word).to_le_bytes();
        let typed = PaddedStr::within(&bytes, 0..8 - word.leading_ones() as usize / 8);
        // A full bucket spills into the three beside it.
        let line = || (0..4).flat_map(|other| &self.listed[hash ^ other]);
        if line().any(|it| it.load(Relaxed) == word) {
            return true;
        }
        let is_listed = typed.bytes().iter().all(u8::is_ascii_alphanumeric)
            && self.index.recognise(typed).is_some();
        if is_listed && let Some(free) = line().find(|it| it.load(Relaxed) == VACANT) {
            free.store(word, Relaxed);
        }
        is_listed
    }
}

#[inline(always)]
fn hash(word: u64) -> usize {
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - BUCKET_BITS)) as usize
}

/// Whether exactly one byte is not zero. All must be below 0x80.
#[inline(always)]
fn is_one_byte(bytes: u64) -> bool {
    let tops = bytes.wrapping_add(0x7f * EACH_BYTE) & (0x80 * EACH_BYTE);
    tops.is_power_of_two()
}

/// How many of these bytes, from the first, are ASCII letters.
#[inline(always)]
fn leading_letters(bytes: u64) -> usize {
    let small = (bytes | (0x20 * EACH_BYTE)) & (0x7f * EACH_BYTE);
    // A byte's top bit is set once it reaches the letter.
    let reaches = |letter: u8| small + u64::from(0x80 - letter) * EACH_BYTE;
    let are_letters = reaches(b'a') & !reaches(b'z' + 1) & !bytes;
    (!are_letters & (0x80 * EACH_BYTE)).trailing_zeros() as usize / 8
}
