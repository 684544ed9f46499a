//! Writes ladders as text, at one fixed-width copy for each word.
//!
//! Whether a word needs an escape, and its capitals, are worked out once for each word and not for
//! each row.

use std::ops::Range;

use super::{Index, MOST_TEXT_BYTES, WordTexts};
use crate::base::cells::needs_no_escape;
use crate::base::formula::can_start_formula;
use crate::base::text::{PaddedStr, TextBuffer};
use crate::search::graph::{Graph, Id};
use crate::search::ids::IdSlice;
use crate::words::case::Case;

/// Words are copied this many bytes at a time.
const STEP: usize = 16;
/// The room that one word of the table and its separator can need.
const WORD_ROOM: usize = 256 + STEP;

/// What stands between two words, if it is short enough to be written in one store.
#[derive(Clone, Copy)]
pub(super) struct ShortSeparator {
    bytes: [u8; Self::MOST],
    len: usize,
}

impl ShortSeparator {
    pub(super) const MOST: usize = 8;

    #[inline]
    pub(super) fn new(text: &[u8]) -> Option<Self> {
        let bytes = PaddedStr::within(text, 0..text.len()).first_8().to_le_bytes();
        (text.len() <= bytes.len()).then_some(Self { bytes, len: text.len() })
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.len
    }
}

/// A dictionary's words, as they are or in capitals.
#[derive(Clone, Copy)]
pub(crate) struct LadderWriter<'a> {
    index: &'a Index,
    upper: bool,
    text: &'a [u8],
    entries: &'a [u32],
}

impl Index {
    #[inline]
    pub(crate) fn ladder_writer(&self, upper: bool) -> LadderWriter<'_> {
        let texts = self.word_texts[usize::from(upper)].get_or_init(|| self.gather_texts(upper));
        LadderWriter { index: self, upper, text: &texts.text, entries: &texts.entries }
    }

    fn gather_texts(&self, upper: bool) -> WordTexts {
        let writer = LadderWriter { index: self, upper, text: &[], entries: &[] };
        let mut text = TextBuffer::default();
        let entry = |word: Id| {
            let from = text.len();
            let is_plain =
                writer.write_listed(word, &mut text) && !can_start_formula(text.as_bytes()[from]);
            match u8::try_from(text.len() - from) {
                Ok(size) if is_plain && from < MOST_TEXT_BYTES => {
                    (from as u32) << 8 | u32::from(size)
                }
                _ => {
                    text.truncate(from);
                    0
                }
            }
        };
        let entries = (0..self.graph.linked_words()).map(entry).collect();
        text.push(&[0; 2 * STEP]);
        let mut text = Vec::from(text);
        text.shrink_to_fit();
        WordTexts { text, entries }
    }
}

impl LadderWriter<'_> {
    pub(super) fn graph(&self) -> &Graph {
        &self.index.graph
    }

    pub(super) fn text_bytes(self) -> usize {
        self.text.len()
    }

    /// The size of each of some linked words, if they have one size and are in the table.
    pub(super) fn size_of_each(self, words: Range<Id>) -> Option<usize> {
        let mut sizes = words.map(|word| self.entries[word as usize] as u8);
        let first = sizes.next().filter(|&size| size > 0)?;
        sizes.all(|size| size == first).then_some(first.into())
    }

    /// Writes each word and `separator` into `room` from `at`, and returns where they end. `None`
    /// if a word is not in the table or the room runs out.
    #[inline(always)]
    pub(super) fn copy_words(
        self,
        words: impl Iterator<Item = Id>,
        separator: ShortSeparator,
        room: &mut [u8],
        mut at: usize,
    ) -> Option<usize> {
        for word in words {
            let entry = *self.entries.get(word as usize)?;
            let (from, size) = ((entry >> 8) as usize, usize::from(entry as u8));
            let place: &mut [u8; WORD_ROOM] = room.get_mut(at..at + WORD_ROOM)?.try_into().ok()?;
            place[..STEP].copy_from_slice(self.text.get(from..from + STEP)?);
            if !(1..=STEP).contains(&size) {
                place[STEP..2 * STEP].copy_from_slice(self.rest(from, size)?);
                if size > 2 * STEP {
                    place[..size].copy_from_slice(self.text.get(from..from + size)?);
                }
            }
            place[size..size + 8].copy_from_slice(&separator.bytes);
            at += size + separator.len;
        }
        Some(at)
    }

    /// The second step of a long word. `None` for a word that is left out.
    #[inline(always)]
    fn rest(&self, from: usize, size: usize) -> Option<&[u8]> {
        self.text.get(from + STEP..from + 2 * STEP).filter(|_| size > 0)
    }

    /// Appends each word and `separator`. Says whether the words need no escape.
    #[inline(always)]
    pub(crate) fn write_words(
        &self,
        words: IdSlice,
        separator: &[u8],
        out: &mut TextBuffer,
    ) -> bool {
        let room = out.room(WORD_ROOM + 2 * STEP * words.len());
        let used = ShortSeparator::new(separator).and_then(|separator| match words.wide {
            [] => self.copy_words(words.narrow.iter().map(|&it| it.into()), separator, room, 0),
            wide => self.copy_words(wide.iter().copied(), separator, room, 0),
        });
        match used {
            Some(used) => out.keep(used),
            None => return self.write_each(words, separator, out),
        }
        true
    }

    #[inline(never)]
    fn write_each(&self, words: IdSlice, separator: &[u8], out: &mut TextBuffer) -> bool {
        words.iter().fold(true, |are_plain, word| {
            let is_plain = self.write_listed(word, out);
            out.push(separator);
            are_plain & is_plain
        })
    }

    /// Appends one word, and says whether it needs no escape.
    pub(crate) fn write_listed(&self, word: Id, out: &mut TextBuffer) -> bool {
        let word = self.index.lookup.text(word);
        self.write_text(word, out);
        needs_no_escape(word.bytes())
    }

    /// Appends any normal word.
    #[inline(always)]
    pub(crate) fn write_text(&self, word: PaddedStr, out: &mut TextBuffer) {
        if self.upper {
            self.write_capitals(word.text(), out)
        } else {
            out.push_padded::<STEP>(word)
        }
    }

    fn write_capitals(&self, word: &str, out: &mut TextBuffer) {
        let (from, case) = (out.len(), self.index.dictionary.case());
        if case != Case::Lower || !word.is_ascii() {
            return out.push(case.capitals(word).as_bytes());
        }
        out.push(word.as_bytes());
        out.since(from).make_ascii_uppercase();
    }
}
