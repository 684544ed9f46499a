//! Recognises the commonest answer, a sound ladder of short ASCII words, without splitting it.
//!
//! Where moves change a letter, all words are as long as the start, and one joiner stands between
//! them, so each word is one 64-bit load at a fixed stride. A move is then an XOR with one byte
//! set. The words of a group of rows are then looked up together, so that the cache misses
//! overlap. This file only ever says "sound": any doubt is left to the general reader.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::prefetch::prefetch;
use crate::base::text::{Field, GROUP};
use crate::index::Index;
use crate::word::case::Case;

const ONES: u64 = u64::MAX / 255;
/// Words are padded with a byte that UTF-8 lacks, so this is no start, and no move from one.
const VACANT: u64 = u64::MAX;
/// Half a MiB of words, which fits a core's second cache.
const BUCKET_BITS: u32 = 15;
/// In a group of rows.
const MOST_WORDS: usize = 24 * GROUP;
const MARK_BITS: u32 = 11;

/// What stands before the first word, between words, and after the last.
type Layout = [&'static str; 3];

const SPACED: [Layout; 5] =
    [["", " -> ", ""], ["", " → ", ""], ["", " => ", ""], ["", " - ", ""], ["", " ", ""]];
/// These touch the words, so a dictionary with signs in it could read them otherwise.
const TIGHT: [Layout; 7] = [
    ["", ", ", ""],
    ["", ",", ""],
    ["", "->", ""],
    ["", "→", ""],
    ["[\"", "\",\"", "\"]"],
    ["[\"", "\", \"", "\"]"],
    ["['", "', '", "']"],
];

pub(super) struct QuickReader<'a> {
    index: &'a Index,
    joiners: Vec<Joiner>,
    /// The bit of each byte that makes a capital small, if capitals are folded as ASCII's are.
    case_bits: u64,
    /// Listed words that have been met, two to a bucket. A word is its own key, so a look-up is
    /// one cache line where the index needs two. Ladders step on few words, and those come early,
    /// so nothing is evicted and the threads soon only read.
    listed: Box<[[AtomicU64; 2]; 1 << BUCKET_BITS]>,
}

struct Joiner {
    opener: Packed,
    between: Packed,
    closer: Packed,
}

/// Up to eight bytes of text.
#[derive(Clone, Copy)]
struct Packed {
    bytes: u64,
    mask: u64,
    len: usize,
}

impl Packed {
    fn new(text: &str) -> Self {
        let mask = u64::MAX.unbounded_shr(64 - 8 * text.len() as u32);
        Self { bytes: Field::from(text).eight_at(0), mask, len: text.len() }
    }

    #[inline(always)]
    fn is_at(self, text: Field, at: usize) -> bool {
        text.eight_at(at) & self.mask == self.bytes
    }
}

/// What is remembered over a group of rows.
struct Trail {
    /// Those of every ladder whose moves are legal.
    words: [u64; MOST_WORDS],
    len: usize,
    marks: [u8; 1 << MARK_BITS],
    /// From 1.
    row: u8,
    /// The joiner that last fitted.
    joiner: usize,
}

#[inline(always)]
fn hash(word: u64, bits: u32) -> usize {
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)) as usize
}

/// `marks` has, by a word's hash, the last row that stepped on it.
#[inline(always)]
fn repeats(words: &[u64], marks: &mut [u8; 1 << MARK_BITS], row: u8) -> bool {
    words.iter().enumerate().any(|(at, word)| {
        std::mem::replace(&mut marks[hash(*word, MARK_BITS)], row) == row && words[..at].contains(word)
    })
}

impl<'a> QuickReader<'a> {
    pub(super) fn new(index: &'a Index, has_signs: bool) -> Option<Self> {
        let joiner = |layout: &Layout| {
            let [opener, between, closer] = layout.map(Packed::new);
            Joiner { opener, between, closer }
        };
        let tight = TIGHT.iter().filter(|_| !has_signs);
        let buckets = (0..1 << BUCKET_BITS).map(|_| [VACANT; 2].map(AtomicU64::new));
        Some(Self {
            index,
            joiners: SPACED.iter().chain(tight).map(joiner).collect(),
            case_bits: if index.dictionary.case() == Case::Lower { ONES * 0x20 } else { 0 },
            listed: buckets.collect::<Box<[_]>>().try_into().ok()?,
        })
    }

    /// For each of up to [`GROUP`] rows, the hops of its ladder if that is certainly sound.
    #[inline(never)]
    pub(super) fn hops<'f>(
        &self,
        rows: impl Iterator<Item = [Field<'f>; 3]>,
    ) -> [Option<u32>; GROUP] {
        let mut trail = Trail { words: [0; _], len: 0, marks: [0; _], row: 0, joiner: 0 };
        let (mut hops, mut ends) = ([None; GROUP], [usize::MAX; GROUP]);
        for ((hops, end), row) in hops.iter_mut().zip(&mut ends).zip(rows) {
            let from = trail.len;
            let walked = self.walk(row, &mut trail).or_else(|| self.walk_again(row, &mut trail));
            (*hops, *end) = (walked.map(|()| (trail.len - from - 1) as u32), trail.len);
        }
        let (words, mut news, mut new_count) = (&trail.words[..trail.len], [0; MOST_WORDS], 0);
        for (at, &word) in (0_u16..).zip(words) {
            let [first, second] = &self.listed[hash(word, BUCKET_BITS)];
            news[new_count] = at;
            new_count += usize::from((first.load(Relaxed) != word) & (second.load(Relaxed) != word));
        }
        for at in news[..new_count].iter().map(|&at| usize::from(at)).filter(|&at| !self.learn(words[at])) {
            hops[ends.partition_point(|&end| end <= at)] = None;
        }
        hops
    }

    /// Tries another joiner, if one fits.
    #[inline(never)]
    fn walk_again(
        &self,
        row @ [start, _, answer]: [Field; 3],
        trail: &mut Trail,
    ) -> Option<()> {
        let fits = |it: &Joiner| {
            it.opener.is_at(answer, 0) && it.between.is_at(answer, it.opener.len + start.len())
        };
        trail.joiner = self.joiners.iter().position(fits).filter(|&it| it != trail.joiner)?;
        self.walk(row, trail)
    }

    /// Adds the answer's words to the trail, and succeeds if they lead from start to end by legal
    /// moves with no repeat.
    #[inline(always)]
    fn walk(&self, [start, end, answer]: [Field; 3], trail: &mut Trail) -> Option<()> {
        let (size, from) = (start.len(), trail.len);
        if !(1..=8).contains(&size) || end.len() != size {
            return None;
        }
        let Joiner { opener, between, closer } = self.joiners[trail.joiner];
        let (padding, stride) = (!(u64::MAX >> (64 - 8 * size)), size + between.len);
        let word_at = |text: Field, at| self.folded(text.eight_at(at)) | padding;
        let last = answer.len().checked_sub(size + closer.len)?;
        let hops = (last.checked_sub(opener.len)? as u32 / stride as u32) as usize;
        let has_ends = opener.len + hops * stride == last
            && opener.is_at(answer, 0)
            && closer.is_at(answer, last + size)
            && word_at(answer, opener.len) == word_at(start, 0)
            && word_at(answer, last) == word_at(end, 0);
        let text = answer.with_next(16).filter(|_| has_ends)?;
        trail.row += 1;
        let words = trail.words.get_mut(from..=from + hops)?;
        words[hops] = word_at(end, 0);
        let follows = self.follow(&text[opener.len..], size, between, words);
        (follows && !repeats(words, &mut trail.marks, trail.row)).then(|| trail.len += hops + 1)
    }

    /// Fills in all of `words` but the last, and says whether each is one change from the next.
    #[inline(always)]
    fn follow(&self, text: &[u8], size: usize, between: Packed, words: &mut [u64]) -> bool {
        let (padding, stride) = (!(u64::MAX >> (64 - 8 * size)), size + between.len);
        let Some((&mut mut next, words)) = words.split_last_mut() else { return false };
        let (mut at, mut faults) = (words.len() * stride, 0);
        for place in words.iter_mut().rev() {
            at -= stride;
            let Some(window) = text.get(at..at + 16) else { return false };
            let eight_at = |at: usize| u64::from_le_bytes(window[at..][..8].try_into().unwrap_or_default());
            *place = self.folded(eight_at(0)) | padding;
            prefetch(&self.listed[..], hash(*place, BUCKET_BITS));
            let changed = *place ^ std::mem::replace(&mut next, *place);
            faults |= changed >> (changed.trailing_zeros() & 56) >> 8;
            faults |= eight_at(size.min(8)) & between.mask ^ between.bytes;
        }
        faults == 0
    }

    /// Lower-cases ASCII. Other bytes come out as anything but ASCII.
    #[inline(always)]
    fn folded(&self, word: u64) -> u64 {
        let from_a = word.wrapping_add(ONES * (0x80 - b'A' as u64));
        let past_z = word.wrapping_add(ONES * (0x7f - b'Z' as u64));
        word | (from_a & !past_z) >> 2 & self.case_bits
    }

    /// Whether the word is listed, and only ASCII letters and digits.
    #[inline(never)]
    fn learn(&self, word: u64) -> bool {
        let bytes = u128::from(word).to_le_bytes();
        let typed = Field::within(&bytes, 0..8 - word.leading_ones() as usize / 8);
        let home = hash(word, BUCKET_BITS);
        // A full bucket spills into the three beside it.
        let line = || (0..4).flat_map(|other| &self.listed[home ^ other]);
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
