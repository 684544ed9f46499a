//! Text to ids and back, at the speed of one 16-byte load.
//!
//! A word of up to 15 bytes is packed into a [`Key`], which is both what a look-up compares and
//! what a ladder's text is copied from. Longer words take a slower road through the dictionary.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::graph::Id;
use crate::text::Field;

const PACKED_BYTES: usize = 15;
const EMPTY: Id = Id::MAX;

/// A short word's bytes, then zeros, then its size in the last byte. All zeros for a long word.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Key(u128);

impl Key {
    #[inline]
    fn of(field: Field) -> Option<Self> {
        const MASKS: [u128; PACKED_BYTES + 1] = {
            let (mut masks, mut size) = ([0; PACKED_BYTES + 1], 0);
            while size <= PACKED_BYTES {
                masks[size] = (1 << (8 * size)) - 1;
                size += 1;
            }
            masks
        };
        let mask = MASKS.get(field.len())?;
        Some(Self(u128::from_le_bytes(field.first_16()) & mask | (field.len() as u128) << 120))
    }

    /// Lower-cases all bytes at once, if all are ASCII.
    #[inline]
    fn folded(self) -> Self {
        const ONES: u64 = u64::MAX / 255;
        let fold = |half: u64| {
            let from_a = half + ONES * (0x80 - b'A' as u64);
            let past_z = half + ONES * (0x7f - b'Z' as u64);
            half | (from_a & !past_z & (ONES * 0x80)) >> 2
        };
        let (low, high) = (self.0 as u64, (self.0 >> 64) as u64);
        if (low | high) & (ONES * 0x80) != 0 {
            return self;
        }
        Self(u128::from(fold(high)) << 64 | u128::from(fold(low)))
    }

    #[inline]
    fn hash(self) -> u32 {
        let (low, high) = (self.0 as u64, (self.0 >> 64) as u64);
        let product =
            u128::from(low ^ 0x243f_6a88_85a3_08d3) * u128::from(high ^ 0x9e37_79b9_7f4a_7c15);
        ((product >> 64) as u64 ^ product as u64) as u32
    }

    #[inline]
    pub(crate) fn bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }

    /// Zero for a word too long to pack.
    #[inline]
    pub(crate) fn len(self) -> usize {
        (self.0 >> 120) as usize
    }
}

/// The slots for words of one size. A run that uses few sizes then touches little memory.
#[derive(Clone, Copy, Default)]
struct Shelf {
    first: u32,
    slots: u32,
}

impl Shelf {
    /// The slots in which a word with this hash may lie, nearest first. At least one is empty.
    #[inline]
    fn probe(self, hash: u32) -> impl Iterator<Item = usize> {
        let home = ((u64::from(hash) * u64::from(self.slots)) >> 32) as u32;
        let next = move |&at: &u32| Some(if at + 1 == self.slots { 0 } else { at + 1 });
        std::iter::successors(Some(home), next).map(move |at| (self.first + at) as usize)
    }
}

pub(super) struct Lexicon {
    keys: Vec<Key>,
    /// By size in bytes. Long words are on shelf 0.
    shelves: [Shelf; PACKED_BYTES + 1],
    slots: Vec<Id>,
}

impl Lexicon {
    /// Low ids, those of large components, are placed first and so are found at the first probe.
    pub(super) fn new<'a>(words: usize, word: impl Fn(Id) -> Field<'a>) -> Self {
        let keys: Vec<Key> =
            (0..words as Id).map(|id| Key::of(word(id)).unwrap_or_default()).collect();
        let mut shelves = [Shelf { first: 0, slots: 1 }; PACKED_BYTES + 1];
        keys.iter().for_each(|key| shelves[key.len()].slots += 3);
        let mut total = 0;
        for shelf in &mut shelves {
            shelf.first = total;
            total += shelf.slots;
        }
        let mut slots = vec![EMPTY; total as usize];
        for (id, key) in (0..).zip(&keys) {
            let hash = if key.len() == 0 { long_hash(word(id).bytes()) } else { key.hash() };
            if let Some(free) = shelves[key.len()].probe(hash).find(|&at| slots[at] == EMPTY) {
                slots[free] = id;
            }
        }
        Self { keys, shelves, slots }
    }

    #[inline]
    pub(super) fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// Finds a short word typed in its normal form or in ASCII capitals.
    #[inline]
    pub(super) fn find_packed(&self, field: Field) -> Option<Id> {
        let key = Key::of(field).filter(|_| field.len() > 0)?.folded();
        self.search(field.len(), key.hash(), |id| self.keys[id as usize] == key)
    }

    /// Finds a normal word of any size.
    pub(super) fn find<'a>(&self, sought: &str, word: impl Fn(Id) -> &'a str) -> Option<Id> {
        match sought.len() {
            ..=PACKED_BYTES => self.find_packed(sought.into()),
            _ => self.search(0, long_hash(sought.as_bytes()), |id| word(id) == sought),
        }
    }

    #[inline]
    fn search(&self, shelf: usize, hash: u32, is_sought: impl Fn(Id) -> bool) -> Option<Id> {
        let candidates = self.shelves[shelf].probe(hash).map(|at| self.slots[at]);
        candidates.take_while(|&id| id != EMPTY).find(|&id| is_sought(id))
    }
}

fn long_hash(word: &[u8]) -> u32 {
    FixedState::default().hash_one(word) as u32
}
