//! A run of ids, in whichever width they were stored.

use std::ops::Range;

use super::graph::Id;

/// One of the two is empty. An enum would be passed through memory, which stalls on every row.
#[derive(Clone, Copy)]
pub(crate) struct IdSlice<'a> {
    pub(crate) narrow: &'a [u16],
    pub(crate) wide: &'a [Id],
}

impl<'a> IdSlice<'a> {
    pub(crate) const NONE: Self = Self { narrow: &[], wide: &[] };

    #[inline(always)]
    pub(crate) fn narrow(narrow: &'a [u16]) -> Self {
        Self { narrow, wide: &[] }
    }

    #[inline(always)]
    pub(crate) fn wide(wide: &'a [Id]) -> Self {
        Self { narrow: &[], wide }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    /// Empty if the range runs backwards.
    #[inline]
    pub(crate) fn part(self, range: Range<usize>) -> Self {
        let narrow = self.narrow.get(range.clone()).unwrap_or_default();
        Self { narrow, wide: self.wide.get(range).unwrap_or_default() }
    }

    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = Id> + use<'a> {
        self.narrow.iter().map(|&id| id.into()).chain(self.wide.iter().copied())
    }
}

/// A ladder as 16-bit numbers, straight from its record.
#[derive(Clone, Copy)]
pub(crate) struct ShortLadder<'a> {
    /// What its words are counted from.
    pub(crate) base: Id,
    /// The first `length` are the ladder, and the rest mean nothing.
    pub(crate) units: &'a [u16; ShortLadder::MOST_WORDS],
    pub(crate) length: usize,
}

impl ShortLadder<'_> {
    pub(crate) const MOST_WORDS: usize = 64;

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.length
    }

    /// The words between its ends.
    #[inline(always)]
    pub(crate) fn steps(self) -> impl Iterator<Item = Id> {
        let units = self.units.get(1..self.length.saturating_sub(1)).unwrap_or_default();
        units.iter().map(move |&word| self.base + Id::from(word))
    }
}
