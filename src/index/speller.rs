//! Writes ladders as text, at one 16-byte copy for each word.

use std::num::NonZero;

use super::Index;
use super::lexicon::Key;
use crate::base::prefetch::prefetch;
use crate::base::text::{Field, TextBuffer};
use crate::search::graph::Id;
use crate::search::ids::Ids;
use crate::word::case::Case;

/// Sixteen packed words start at offsets that fit a byte, and so need no check against this room.
const RUN_ROOM: usize = 256 + 16;

/// A dictionary's words, as they are or in capitals.
pub(crate) struct Speller<'a> {
    index: &'a Index,
    upper: bool,
    /// By id.
    keys: &'a [Key],
}

impl Index {
    #[inline]
    pub(crate) fn speller(&self, upper: bool) -> Speller<'_> {
        let keys = if upper {
            self.capitals.get_or_init(|| self.pack_capitals())
        } else {
            self.lexicon.keys()
        };
        Speller { index: self, upper, keys }
    }

    /// The speller that is probably in use: that of capitals, if any have been written.
    #[inline]
    pub(crate) fn likely_spellings(&self) -> Speller<'_> {
        self.speller(self.capitals.get().is_some())
    }

    fn pack_capitals(&self) -> Vec<Key> {
        let (speller, mut text) =
            (Speller { index: self, upper: true, keys: &[] }, TextBuffer::default());
        let key = |word: Id| {
            text.truncate(0);
            speller.write_listed(word, &mut text);
            Key::of(Field::within(text.as_bytes(), 0..text.len())).unwrap_or_default()
        };
        (0..self.graph.linked_words()).map(key).collect()
    }
}

impl Speller<'_> {
    /// Starts to fetch some words' spellings. Any numbers will do.
    #[inline(always)]
    pub(crate) fn expect<const WORDS: usize>(&self, words: &[u16; WORDS]) {
        for &word in words {
            prefetch(self.keys, word.into());
        }
    }

    /// Appends each word and a space.
    #[inline(always)]
    pub(crate) fn write_words(&self, words: Ids, out: &mut TextBuffer) {
        let room = out.room(16 * words.len() + RUN_ROOM);
        let used = match words.wide {
            [] => write_packed(self.keys, words.narrow, room),
            wide => write_packed(self.keys, wide, room),
        };
        match used {
            Some(used) => out.keep(used),
            None => self.write_unpacked(words, out),
        }
    }

    #[inline(never)]
    fn write_unpacked(&self, words: Ids, out: &mut TextBuffer) {
        for word in words.iter() {
            self.write_listed(word, out);
            out.push(b" ");
        }
    }

    pub(crate) fn write_listed(&self, word: Id, out: &mut TextBuffer) {
        self.write_text(self.index.dictionary.field(self.index.graph.rank(word)), out);
    }

    /// Appends any normal word.
    #[inline(always)]
    pub(crate) fn write_text(&self, word: Field, out: &mut TextBuffer) {
        if self.upper { self.write_capitals(word.text(), out) } else { out.push_field(word) }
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

/// Returns the bytes used, unless a word is too long to have been packed.
#[inline(always)]
fn write_packed<W: Copy + Into<Id>>(keys: &[Key], words: &[W], room: &mut [u8]) -> Option<usize> {
    let mut used = 0;
    for run in words.chunks(16) {
        let (room, mut at) = (room[used..].first_chunk_mut::<RUN_ROOM>()?, 0_u8);
        for &word in run {
            let key = keys.get(word.into() as usize)?;
            let size = NonZero::new(key.len() as u8)?;
            room[usize::from(at)..][..16].copy_from_slice(key.bytes());
            at = at.wrapping_add(size.get());
        }
        used += usize::from(at);
    }
    Some(used)
}
