//! Turns a list's entries into sorted, distinct, normal words.

use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::base::numbers::counted_as;
use crate::base::text::{PaddedStr, TextBuffer, places_where};
use crate::words::case::Case;
use crate::words::spelling::{
    bare, has_capital, has_small_letter, is_alphabetic, normalise_as, plain_word_has_case,
};

pub(crate) const MAX_LIST_BYTES: usize = 128 << 20;

/// A word's number must fit in 24 bits.
const MAX_ENTRIES: usize = 16_000_000;

const EXAMPLES_OF_A_KIND: usize = 3;

#[derive(Default)]
pub(super) struct WordText {
    /// Each word and a line feed.
    pub(super) text: String,
    /// Where each word starts, and then where the text ends.
    pub(super) offsets: Vec<u32>,
}

impl WordText {
    pub(super) fn new(text: String) -> Self {
        let ends = places_where(text.as_bytes(), |byte| byte == b'\n').map(|at| at as u32 + 1);
        Self { offsets: std::iter::once(0).chain(ends).collect(), text }
    }

    pub(super) fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.offsets[..])
    }

    /// The place of `word`, where the words are in order.
    pub(super) fn find(&self, word: &str) -> Option<usize> {
        let bytes_at = |at: u32| self.text[at as usize..].bytes().take_while(|&it| it != b'\n');
        self.offsets[..self.len()].binary_search_by(|&at| bytes_at(at).cmp(word.bytes())).ok()
    }

    #[inline]
    pub(super) fn get(&self, place: u32) -> &str {
        &self.text[self.range(place)]
    }

    #[inline]
    pub(super) fn padded(&self, place: u32) -> PaddedStr<'_> {
        PaddedStr::within(self.text.as_bytes(), self.range(place))
    }

    #[inline]
    fn range(&self, place: u32) -> std::ops::Range<usize> {
        self.offsets[place as usize] as usize..self.offsets[place as usize + 1] as usize - 1
    }

    /// A word's first sixteen bytes, which settle most comparisons.
    #[inline]
    fn prefix(&self, place: u32) -> u128 {
        let word = self.padded(place);
        u128::from_be_bytes(word.first_16()) & !u128::MAX.unbounded_shr(8 * word.len() as u32)
    }

    fn is_ascending(&self) -> bool {
        let places = (0..self.len() as u32).map(|place| (self.prefix(place), place));
        places.is_sorted_by(|a, b| a.0 < b.0 || self.get(a.1) < self.get(b.1))
    }

    /// The distinct words at these `places`, in order.
    fn sorted(&self, places: impl Iterator<Item = u32>) -> Self {
        let mut keyed = Vec::from_iter(places.map(|it| ((self.prefix(it) >> 64) as u64, it)));
        keyed.sort_unstable_by_key(|entry| entry.0);
        for alike in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            alike.sort_unstable_by_key(|entry| self.get(entry.1));
        }
        keyed.dedup_by(|a, b| a.0 == b.0 && self.get(a.1) == self.get(b.1));
        self.pick(keyed.into_iter().map(|entry| entry.1))
    }

    pub(super) fn pick(&self, places: impl Iterator<Item = u32>) -> Self {
        Self::new(places.flat_map(|place| [self.get(place), "\n"]).collect())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum EntryKind {
    Plain,
    Capitals,
    MixedCase,
    Signs,
}

#[derive(Default)]
pub(crate) struct WordsBuilder {
    pub(super) case: Case,
    /// `None` if that setting does not apply to this list.
    plain_words: Option<bool>,
    /// Each normal word and a line feed.
    text: TextBuffer,
    /// By entry: where the next starts in the text, and its kind.
    ends: Vec<u32>,
    kinds: Vec<EntryKind>,
    any_small_letter: bool,
    in_capitals: usize,
    /// The first few entries of each kind but plain, as they were typed.
    examples: Vec<(EntryKind, String)>,
    skipped: usize,
    first_skipped: Option<String>,
}

impl WordsBuilder {
    pub(crate) fn new(case: Case, plain_words: Option<bool>) -> Self {
        Self { case, plain_words, ..Self::default() }
    }

    /// Fails only past the limits on a list's size.
    #[inline]
    pub(crate) fn add(&mut self, typed: &str) -> Result<()> {
        if copy_small_letters(typed.as_bytes(), &mut self.text).is_none() {
            return self.add_any(typed);
        }
        self.any_small_letter = true;
        self.end_entry(EntryKind::Plain)
    }

    fn add_any(&mut self, typed: &str) -> Result<()> {
        if !typed.is_ascii()
            && let Some(has_case) = plain_word_has_case(typed, self.case)
        {
            self.any_small_letter |= has_case;
            return self.push(typed, EntryKind::Plain);
        }
        let typed = bare(typed);
        let Some(word) = normalise_as(typed, self.case) else {
            if !typed.is_empty() {
                self.first_skipped.get_or_insert_with(|| excerpt(typed));
                self.skipped += 1;
            }
            return Ok(());
        };
        let (has_capital, has_small_letter) = (has_capital(typed), has_small_letter(typed));
        self.any_small_letter |= has_small_letter;
        self.in_capitals += usize::from(has_capital && !has_small_letter);
        let kind = match is_alphabetic(&word) {
            false => EntryKind::Signs,
            true if has_capital && has_small_letter => EntryKind::MixedCase,
            true if has_capital => EntryKind::Capitals,
            true => EntryKind::Plain,
        };
        let shown = self.examples.iter().filter(|it| it.0 == kind).count();
        if kind != EntryKind::Plain && shown < EXAMPLES_OF_A_KIND {
            self.examples.push((kind, excerpt(typed)));
        }
        self.push(&word, kind)
    }

    fn push(&mut self, word: &str, kind: EntryKind) -> Result<()> {
        self.text.push(word.as_bytes());
        self.end_entry(kind)
    }

    #[inline]
    fn end_entry(&mut self, kind: EntryKind) -> Result<()> {
        // Normal words may be longer than they were typed.
        if self.kinds.len() == MAX_ENTRIES || self.text.len() > 2 * MAX_LIST_BYTES {
            let limits = "the limit is 16 million entries and 128 MiB";
            return Err(Error::input(format!("the dictionary is too large: {limits}")));
        }
        self.kinds.push(kind);
        self.text.push(b"\n");
        self.ends.push(self.text.len() as u32);
        Ok(())
    }

    /// The words in order. Adds notes on what was skipped or kept.
    pub(super) fn finish(self, notes: &mut Vec<Message>) -> WordText {
        if let Some(first) = &self.first_skipped {
            let skipped = counted_as(self.skipped as u64, "entry that is", "entries that are");
            notes.push(message!(
                "skipped {skipped} not one word of up to 255 letters, such as \"{first}\""
            ));
        }
        let listed = self.kinds.len();
        let capitals_are_usual = !self.any_small_letter || 2 * self.in_capitals > listed;
        let is_plain = |kind: EntryKind| match kind {
            EntryKind::Plain => true,
            EntryKind::Capitals => capitals_are_usual,
            EntryKind::MixedCase | EntryKind::Signs => false,
        };
        let others = self.kinds.iter().filter(|&&kind| !is_plain(kind)).count();
        if self.plain_words == Some(false) && 0 < others && others < listed {
            let others = counted_as(others as u64, "entry", "entries");
            let examples = self.examples.iter().filter(|(kind, _)| !is_plain(*kind));
            let examples = examples.map(|it| &*it.1).collect::<Vec<_>>().join("\", \"");
            notes.push(message!(
                "kept {others} with capitals, digits or punctuation, such as \"{examples}\"; ",
                ["plain-words"],
                " drops such entries"
            ));
        }

        let text = String::from_utf8(self.text.into()).expect("only whole words were added");
        let mut words = WordText { text, offsets: self.ends };
        words.offsets.insert(0, 0);
        let keeps_all = self.plain_words != Some(true);
        if (keeps_all || others == 0) && words.is_ascending() {
            return words;
        }
        let kept = (0..).zip(self.kinds).filter(|&(_, kind)| keeps_all || is_plain(kind));
        words.sorted(kept.map(|(place, _)| place))
    }
}

/// Appends `word` if it is only letters from a to z, as most entries are.
#[inline]
fn copy_small_letters(word: &[u8], out: &mut TextBuffer) -> Option<()> {
    let Some(last @ ..=12) = word.len().checked_sub(4) else {
        let is_plain = (1..=64).contains(&word.len()) && word.iter().all(u8::is_ascii_lowercase);
        return is_plain.then(|| out.push(word));
    };
    // Four overlapping pieces cover any such length, so no branch depends on it.
    let (room, mut letters) = (out.room(16), [0; 16]);
    for (at, piece) in
        [0, 4, 8, 12].map(|at| last.min(at)).into_iter().zip(letters.as_chunks_mut().0)
    {
        *piece = *word[at..].first_chunk::<4>()?;
        room[at..at + 4].copy_from_slice(piece);
    }
    letters.iter().fold(true, |all, it| all & it.is_ascii_lowercase()).then(|| out.keep(word.len()))
}
