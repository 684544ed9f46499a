//! Reads words as they were typed: listed ones become ids, and others get their normal form.

use super::lookup::{NOT_FOUND, PACKED_BYTES};
use super::{Index, Word};
use crate::base::text::{GROUP, PaddedStr};
use crate::search::graph::Id;
use crate::words::spelling::{ROOM, normalise_as, normalise_simple};

impl Index {
    /// The look-up that allocates nothing. `None` does not always mean unlisted: ask
    /// [`read_unrecognised`](Self::read_unrecognised) next.
    #[inline(always)]
    pub(crate) fn recognise(&self, typed: PaddedStr) -> Option<Id> {
        self.lookup.find_packed(typed).or_else(|| self.recognise_unpacked(typed))
    }

    /// [`recognise`](Self::recognise) for the first two cells of up to [`GROUP`] rows. Gives
    /// [`NOT_FOUND`] in place of `None`.
    #[inline(always)]
    pub(crate) fn recognise_all<const CELLS: usize>(
        &self,
        rows: &[[PaddedStr; CELLS]],
    ) -> [[Id; 2]; GROUP] {
        let mut found = [[0; 2]; GROUP];
        self.lookup.find_all_packed(rows, &mut found);
        if found.as_flattened().iter().fold(false, |any, &id| any | (id == NOT_FOUND)) {
            self.lookup.find_all_long(rows, &mut found);
            for (row, ids) in rows.iter().zip(&mut found) {
                for (&typed, id) in row.iter().zip(ids).filter(|(_, id)| **id == NOT_FOUND) {
                    *id = self.recognise_unpacked(typed).unwrap_or(NOT_FOUND);
                }
            }
        }
        found
    }

    /// Finds a word that is too long for a key, or is typed in capitals or with spaces around it.
    #[inline(always)]
    fn recognise_unpacked(&self, typed: PaddedStr) -> Option<Id> {
        if is_short_and_normal(typed) { None } else { self.find_as_typed_or_small(typed) }
    }

    #[inline(never)]
    fn find_as_typed_or_small(&self, typed: PaddedStr) -> Option<Id> {
        // A normal word is its own normal form, so one that matches as typed is the right one.
        if typed.len() > PACKED_BYTES
            && let Some(id) = self.lookup.find(typed)
        {
            return Some(id);
        }
        let mut small = [0; ROOM];
        let size = normalise_simple(typed.bytes(), self.dictionary.case(), &mut small)?;
        self.lookup.find(PaddedStr::within(&small, 0..size))
    }

    /// `None` if `typed` is not a word.
    #[inline]
    pub(crate) fn read(&self, typed: PaddedStr) -> Option<Word> {
        self.recognise(typed).map(Word::Listed).or_else(|| self.read_unrecognised(typed))
    }

    /// The same for a word that [`recognise`](Self::recognise) did not find.
    #[inline]
    pub(crate) fn read_unrecognised(&self, typed: PaddedStr) -> Option<Word> {
        if is_short_and_normal(typed) {
            return Some(Word::Unlisted(typed.text().to_owned()));
        }
        let mut small = [0; ROOM];
        let word = match normalise_simple(typed.bytes(), self.dictionary.case(), &mut small) {
            Some(size) => PaddedStr::within(&small, 0..size).text().to_owned(),
            None => normalise_as(typed.text(), self.dictionary.case())?,
        };
        Some(self.find(&word).map_or(Word::Unlisted(word), Word::Listed))
    }

    pub(crate) fn find(&self, normal: &str) -> Option<Id> {
        self.lookup.find(normal.into())
    }
}

/// True for 1 to 15 lower-case ASCII letters or digits. These are already normal, so a miss means
/// that the word is unlisted.
#[inline]
pub(super) fn is_short_and_normal(typed: PaddedStr) -> bool {
    const ONES: u128 = u128::MAX / 255;
    if !(1..=PACKED_BYTES).contains(&typed.len()) {
        return false;
    }
    let own = ONES << 7 >> (8 * (16 - typed.len()));
    let bytes = u128::from_le_bytes(typed.first_16());
    // A byte's top bit is set once it reaches `least`.
    let reach = |least: u8| (bytes & (ONES * 0x7f)) + ONES * u128::from(0x80 - least);
    let is_normal = reach(b'a') & !reach(b'z' + 1) | reach(b'0') & !reach(b'9' + 1);
    is_normal & !bytes & own == own
}
