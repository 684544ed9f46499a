//! Normal words to ids, at the speed of one 16-byte load.
//!
//! A word of up to 15 bytes is packed into a [`WordKey`], which is what a look-up compares. A longer
//! word's key says where its text is in the dictionary.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u32x4};
use foldhash::fast::FixedState;
use rayon::prelude::*;

use crate::base::prefetch::prefetch;
use crate::base::text::{GROUP, PaddedStr, set_bits};
use crate::search::graph::{Id, SpellingRank};
use crate::words::case::Case;
use crate::words::dictionary::Dictionary;

pub(super) const PACKED_BYTES: usize = 15;
pub(crate) const NOT_FOUND: Id = Id::MAX;
/// A slot holds an id above eight bits of its word's hash. This one's id is never a word's.
const EMPTY: u32 = u32::MAX;
/// Nearly every word lies within this many slots of its home, and they are checked without a branch.
const NEAR: usize = 4;
const SECTIONS: usize = PACKED_BYTES + 2;

/// A short word's bytes, then zeros, then one more than their number in the last byte. A long word's
/// key holds its offset and size, and ends in zero.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
#[repr(align(16))]
pub(crate) struct WordKey([u8; 16]);

/// By size: the bytes of a key to keep, and those to add.
static FRAMES: [[WordKey; 2]; PACKED_BYTES + 1] = {
    let (mut frames, mut size) = ([[WordKey([0; 16]); 2]; PACKED_BYTES + 1], 0);
    while size <= PACKED_BYTES {
        let keep: u128 = (1 << (8 * size)) - 1;
        let add = (size as u128 + 1) << 120;
        frames[size] = [WordKey(keep.to_le_bytes()), WordKey(add.to_le_bytes())];
        size += 1;
    }
    frames
};

impl WordKey {
    #[inline(always)]
    pub(super) fn of(field: PaddedStr) -> Option<Self> {
        let [keep, add] = FRAMES.get(field.len())?.map(Self::number);
        Some(Self((u128::from_le_bytes(field.first_16()) & keep | add).to_le_bytes()))
    }

    fn locating(word: PaddedStr, dictionary: &Dictionary) -> Self {
        let offset = word.bytes().as_ptr().addr() - dictionary.text().as_ptr().addr();
        Self(((word.len() as u128) << 64 | offset as u128).to_le_bytes())
    }

    /// The text of a long word.
    #[inline]
    fn located(self, dictionary: &Dictionary) -> &[u8] {
        let [offset, size] = [0, 64].map(|shift| (self.number() >> shift) as u64 as usize);
        &dictionary.text().as_bytes()[offset..offset + size]
    }

    #[inline(always)]
    fn number(self) -> u128 {
        u128::from_le_bytes(self.0)
    }

    /// Lower-cases all bytes at once, if all are ASCII.
    #[inline]
    fn folded(self, case_bits: u64) -> Self {
        const ONES: u64 = u64::MAX / 255;
        let fold = |half: u64| {
            let from_a = half + ONES * (0x80 - b'A' as u64);
            let past_z = half + ONES * (0x7f - b'Z' as u64);
            half | (from_a & !past_z) >> 2 & case_bits
        };
        let (low, high) = (self.number() as u64, (self.number() >> 64) as u64);
        if (low | high) & (ONES * 0x80) != 0 {
            return self;
        }
        Self((u128::from(fold(high)) << 64 | u128::from(fold(low))).to_le_bytes())
    }

    /// Ignores the bit that tells ASCII capitals from small letters, so folding can come later.
    #[inline]
    fn hash(self, case_bits: u64) -> u32 {
        let [low, high] = [0, 64].map(|shift| (self.number() >> shift) as u64 | case_bits);
        let product =
            u128::from(low ^ 0x243f_6a88_85a3_08d3) * u128::from(high ^ 0x9e37_79b9_7f4a_7c15);
        ((product >> 64) as u64 ^ product as u64) as u32
    }

    /// One more than the size. Zero for a word too long to pack.
    #[inline]
    fn len(&self) -> usize {
        self.0[15].into()
    }
}

/// The slots for words of one size. A run that uses few sizes then touches little memory.
#[derive(Clone, Copy, Default)]
struct SlotRange {
    first: u32,
    slots: u32,
}

impl SlotRange {
    fn new(first: usize, words: usize) -> Self {
        Self { first: first as u32, slots: 2 * words as u32 + 1 }
    }

    #[inline]
    fn home(self, hash: u32) -> usize {
        self.first as usize + ((u64::from(hash) * u64::from(self.slots)) >> 32) as usize
    }
}

/// One section's slots, and enough empty ones after them that no search runs on into the next.
fn fill_slots(ids: &[Id], hash: impl Fn(Id) -> u32) -> Vec<u32> {
    let section = SlotRange::new(0, ids.len());
    let mut slots = vec![EMPTY; section.slots as usize + NEAR];
    for &id in ids {
        let hash = hash(id);
        let home = section.home(hash);
        let free = home + slots[home..].iter().take_while(|&&slot| slot != EMPTY).count();
        slots.resize(slots.len().max(free + 2), EMPTY);
        slots[free] = id << 8 | hash & 0xff;
    }
    slots
}

pub(super) struct WordLookup {
    dictionary: Dictionary,
    keys: Vec<WordKey>,
    /// By [`WordKey::len`]. Long words are in section 0.
    sections: [SlotRange; SECTIONS],
    slots: Vec<u32>,
    /// The bit of each byte that makes an ASCII capital small. Zero if the case has other rules.
    case_bits: u64,
    level: Level,
}

impl WordLookup {
    /// Low ids, those of large components, are placed first and so are found at the first probe.
    pub(super) fn new(dictionary: &Dictionary, ranks: &[SpellingRank]) -> Self {
        let case_bits = if dictionary.case() == Case::Lower { 0x2020_2020_2020_2020 } else { 0 };
        let word = |id: Id| dictionary.field(ranks[id as usize]);
        let key = |id: Id| {
            WordKey::of(word(id)).unwrap_or_else(|| WordKey::locating(word(id), dictionary))
        };
        let keys: Vec<WordKey> =
            (0..ranks.len() as Id).into_par_iter().with_min_len(4096).map(key).collect();
        let mut by_section = vec![Vec::new(); SECTIONS];
        (0..).zip(&keys).for_each(|(id, key)| by_section[key.len()].push(id));
        let hash = |id: Id| match keys[id as usize] {
            key if key.len() == 0 => long_hash(word(id).bytes()),
            key => key.hash(case_bits),
        };
        let tables = by_section.par_iter().with_max_len(1).map(|ids| fill_slots(ids, hash));
        let (tables, mut sections) = (tables.collect::<Vec<_>>(), [SlotRange::default(); SECTIONS]);
        let mut first = 0;
        for ((section, table), ids) in sections.iter_mut().zip(&tables).zip(&by_section) {
            *section = SlotRange::new(first, ids.len());
            first += table.len();
        }
        let slots = tables.concat();
        Self {
            dictionary: dictionary.clone(),
            keys,
            sections,
            slots,
            case_bits,
            level: Level::new(),
        }
    }

    /// A word's text, from its key. That is in the processor's cache if the word was just found.
    #[inline]
    pub(super) fn text(&self, word: Id) -> PaddedStr<'_> {
        let key = &self.keys[word as usize];
        let Some(size) = key.len().checked_sub(1) else {
            let bytes = key.located(&self.dictionary);
            return PaddedStr::within(bytes, 0..bytes.len());
        };
        PaddedStr::within(&key.0, 0..size)
    }

    /// Finds a short word typed in its normal form or, in the default case, in ASCII capitals.
    #[inline(always)]
    pub(super) fn find_packed(&self, field: PaddedStr) -> Option<Id> {
        self.find_key(WordKey::of(field)?.folded(self.case_bits))
    }

    /// [`find_packed`](Self::find_packed) for the first two cells of up to [`GROUP`] rows. Gives
    /// [`NOT_FOUND`] in place of `None`.
    #[inline(always)]
    pub(super) fn find_all_packed<const CELLS: usize>(
        &self,
        rows: &[[PaddedStr; CELLS]],
        found: &mut [[Id; 2]; GROUP],
    ) {
        dispatch!(self.level, simd => self.find_all(simd, rows, found));
    }

    /// Each pass fetches what the next will read, so that the cache misses overlap.
    #[inline(always)]
    fn find_all<S: Simd, const CELLS: usize>(
        &self,
        simd: S,
        rows: &[[PaddedStr; CELLS]],
        found: &mut [[Id; 2]; GROUP],
    ) {
        let (slots, known, case_bits) = (&self.slots[..], &self.keys[..], self.case_bits);
        let load = |key: &WordKey| u8x16::load_array_ref(simd, &key.0);
        let (mut keys, mut hashes) = ([[WordKey::default(); 2]; GROUP], [[0; 2]; GROUP]);
        for (((row, keys), hashes), homes) in
            rows.iter().zip(&mut keys).zip(&mut hashes).zip(&mut *found)
        {
            for side in 0..2 {
                let (field, key) = (row[side], &mut keys[side]);
                // Any other word is sought under a key that no word has.
                let size = if field.len() <= PACKED_BYTES { field.len() } else { 0 };
                let [keep, add] = &FRAMES[size];
                (field.first_vector(simd) & load(keep) | load(add)).store_array(&mut key.0);
                hashes[side] = key.hash(case_bits);
                homes[side] = self.sections[size + 1].home(hashes[side]) as u32;
                prefetch(slots, homes[side] as usize);
            }
        }
        let found = found[..rows.len()].as_flattened_mut();
        for (home_then_id, &hash) in found.iter_mut().zip(hashes.as_flattened()) {
            let near = &slots[*home_then_id as usize..][..NEAR];
            let slots = u32x4::from_slice(simd, near);
            let fits = (slots << 24).simd_eq(hash << 24).to_bitmask();
            let is_absent = (fits == 0) & slots.simd_eq(EMPTY).any_true();
            let likely = near[fits.trailing_zeros() as usize % NEAR] >> 8;
            *home_then_id = select_unpredictable(is_absent, NOT_FOUND, likely);
            prefetch(known, *home_then_id as usize);
        }
        let is_at = |id: Id, key: &WordKey| {
            known.get(id as usize).is_some_and(|it| load(it).simd_eq(load(key)).all_true())
        };
        for (id, key) in found.iter_mut().zip(keys.as_flattened()) {
            if !is_at(*id, key) && *id != NOT_FOUND {
                let folded = key.folded(case_bits);
                if !is_at(*id, &folded) {
                    *id = self.find_key(folded).unwrap_or(NOT_FOUND);
                }
            }
        }
    }

    #[inline(always)]
    fn find_key(&self, key: WordKey) -> Option<Id> {
        self.search(key.len(), key.hash(self.case_bits), |id| self.keys[id as usize] == key)
    }

    /// Finds a normal word of any size.
    #[inline]
    pub(super) fn find(&self, sought: PaddedStr) -> Option<Id> {
        if sought.len() <= PACKED_BYTES {
            return self.find_packed(sought);
        }
        let is_sought = |id: Id| self.keys[id as usize].located(&self.dictionary) == sought.bytes();
        self.search(0, long_hash(sought.bytes()), is_sought)
    }

    /// Goes on from [`find_all_packed`](Self::find_all_packed) to the long words that were typed in
    /// their normal form, in the same way. It may miss a few.
    #[inline(never)]
    pub(super) fn find_all_long<const CELLS: usize>(
        &self,
        rows: &[[PaddedStr; CELLS]],
        found: &mut [[Id; 2]; GROUP],
    ) {
        let (typed, found) = (|at: usize| rows[at / 2][at % 2].bytes(), found.as_flattened_mut());
        let is_long = |at: usize| u64::from(typed(at).len() > PACKED_BYTES);
        let long = set_bits((0..2 * rows.len()).fold(0, |bits, at| bits | is_long(at) << at));
        let mut hashes = [0; 2 * GROUP];
        for at in long.clone() {
            hashes[at] = long_hash(typed(at));
            prefetch(&self.slots, self.sections[0].home(hashes[at]));
        }
        for at in long.clone() {
            found[at] = self.search(0, hashes[at], |_| true).unwrap_or(NOT_FOUND);
            prefetch(&self.keys, found[at] as usize);
        }
        let text = |id: Id| self.keys.get(id as usize).map(|key| key.located(&self.dictionary));
        long.clone().filter_map(|at| text(found[at])).for_each(|text| prefetch(text, 0));
        for at in long {
            if text(found[at]) != Some(typed(at)) {
                found[at] = NOT_FOUND;
            }
        }
    }

    #[inline(always)]
    fn search(&self, section: usize, hash: u32, is_sought: impl Fn(Id) -> bool) -> Option<Id> {
        let candidates = self.slots[self.sections[section].home(hash)..].iter().copied();
        let fitting =
            candidates.take_while(|&slot| slot != EMPTY).filter(|&slot| slot as u8 == hash as u8);
        fitting.map(|slot| slot >> 8).find(|&id| is_sought(id))
    }
}

fn long_hash(word: &[u8]) -> u32 {
    FixedState::default().hash_one(word) as u32
}
