//! A sheet holds a few thousand pairs as ids, and later what the searches found for them.
//!
//! A row that needs a search becomes one *leg*: a listed start and a listed end. With an unlisted
//! endpoint it becomes a leg for each pair of seeds, and its answer is the best of them. Legs are
//! sorted by the block of their end word, so that one table serves all of them in turn.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::records::{LadderRecords, MOST_ROWS};
use crate::base::cells::needs_no_escape;
use crate::base::lock::lock;
use crate::base::text::PaddedStr;
use crate::engine::memory::{capacity_bytes, trim};
use crate::engine::scratch::UnsortedLeg;
use crate::engine::terms::{AnswerNeeds, Status};
use crate::index::{Index, Word};
use crate::search::band::LANES;
use crate::search::graph::Id;

/// A listed word's id, or the number of one of the sheet's unlisted words.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Endpoint(pub(super) u32);

impl Endpoint {
    const UNLISTED: u32 = 1 << 31;

    #[inline]
    pub(crate) fn id(self) -> Option<Id> {
        (self.0 < Self::UNLISTED).then_some(self.0)
    }
}

/// A leg in its block's list, which implies all of its end word but the lane.
#[derive(Clone, Copy, Default)]
pub(super) struct Leg {
    pub(super) row: u32,
    start_and_lane: u32,
}

impl Leg {
    #[inline]
    pub(super) fn start(self) -> Id {
        self.start_and_lane / LANES as u32
    }

    #[inline]
    pub(super) fn end(self, block: usize) -> Id {
        (block * LANES) as Id + self.start_and_lane % LANES as u32
    }
}

#[derive(Default)]
pub(crate) struct Sheet {
    pub(super) needs: AnswerNeeds,
    pub(super) pairs: Vec<[Endpoint; 2]>,
    pub(crate) statuses: Vec<Status>,
    unlisted_text: Vec<u8>,
    unlisted_ends: Vec<u32>,
    pub(super) are_unlisted_plain: bool,
    legs: Vec<Leg>,
    rows_with_legs: usize,
    /// Where each block's legs start, and then where they all end.
    block_starts: Vec<u32>,
    records: Mutex<LadderRecords>,
}

impl Sheet {
    pub(super) fn clear(&mut self, needs: AnswerNeeds) {
        self.needs = needs;
        self.pairs.clear();
        self.statuses.clear();
        self.unlisted_text.clear();
        self.unlisted_ends.clear();
        self.records_mut().clear(needs);
    }

    /// A counting sort by block.
    pub(super) fn sort_legs(&mut self, unsorted: &[UnsortedLeg], linked_words: Id) {
        assert!(self.rows() <= MOST_ROWS, "a sheet holds one chunk of an input");
        let blocks = (linked_words as usize).div_ceil(LANES);
        let starts = &mut self.block_starts;
        starts.clear();
        starts.resize(blocks + 2, 0);
        let (sizes, mut last_row, mut rows_with_legs) = (&mut starts[2..], u32::MAX, 0);
        for leg in unsorted {
            sizes[leg.end as usize / LANES] += 1;
            rows_with_legs += usize::from(std::mem::replace(&mut last_row, leg.row) != leg.row);
        }
        for block in 2..starts.len() {
            starts[block] += starts[block - 1];
        }
        self.rows_with_legs = rows_with_legs;
        // Zeroing them in order brings their memory into the cache sooner than scattered writes.
        self.legs.clear();
        self.legs.resize(unsorted.len(), Leg::default());
        let (legs, nexts) = (&mut self.legs[..], &mut starts[1..]);
        for &UnsortedLeg { row, start, end } in unsorted {
            let next = &mut nexts[end as usize / LANES];
            let start_and_lane = start * LANES as u32 + end % LANES as u32;
            legs[*next as usize] = Leg { row, start_and_lane };
            *next += 1;
        }
        self.are_unlisted_plain = needs_no_escape(&self.unlisted_text);
        trim(&mut self.legs);
        trim(&mut self.pairs);
        trim(&mut self.statuses);
        self.records_mut().await_searches(blocks);
    }

    pub(crate) fn rows(&self) -> usize {
        self.pairs.len()
    }

    pub(crate) fn rows_with_legs(&self) -> usize {
        self.rows_with_legs
    }

    pub(super) fn leg_count(&self) -> usize {
        self.legs.len()
    }

    #[inline]
    pub(super) fn leg_range(&self, block: usize) -> Range<usize> {
        self.block_starts[block] as usize..self.block_starts[block + 1] as usize
    }

    #[inline]
    pub(super) fn legs(&self, block: usize) -> &[Leg] {
        &self.legs[self.leg_range(block)]
    }

    pub(super) fn records(&self) -> MutexGuard<'_, LadderRecords> {
        lock(&self.records)
    }

    pub(super) fn records_mut(&mut self) -> &mut LadderRecords {
        self.records.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// The memory held, apart from the records.
    pub(super) fn bytes(&self) -> usize {
        capacity_bytes(&self.pairs)
            + capacity_bytes(&self.statuses)
            + self.unlisted_text.capacity()
            + capacity_bytes(&self.unlisted_ends)
            + capacity_bytes(&self.legs)
            + capacity_bytes(&self.block_starts) / 4 * 5
    }

    #[inline(always)]
    pub(super) fn unlisted(&self, endpoint: Endpoint) -> Option<PaddedStr<'_>> {
        let number = endpoint.0.checked_sub(Endpoint::UNLISTED)? as usize;
        let from = number.checked_sub(1).map_or(0, |previous| self.unlisted_ends[previous]);
        let place = from as usize..self.unlisted_ends[number] as usize;
        Some(PaddedStr::within(&self.unlisted_text, place))
    }

    pub(super) fn has_unlisted(&self) -> bool {
        !self.unlisted_ends.is_empty()
    }

    /// Each unlisted endpoint of the valid rows, in order.
    pub(crate) fn all_unlisted(&self) -> impl Iterator<Item = &str> {
        let numbers = 0..self.unlisted_ends.len() as u32;
        numbers
            .filter_map(|number| self.unlisted(Endpoint(Endpoint::UNLISTED + number)))
            .map(PaddedStr::text)
    }

    /// The start of a valid row.
    pub(crate) fn start(&self, row: usize) -> Option<Word> {
        (self.statuses[row] != Status::Invalid).then(|| self.word(self.pairs[row][0]))
    }

    /// The start and the end of a valid row.
    pub(crate) fn pair<'a>(&'a self, index: &'a Index, row: usize) -> Option<[&'a str; 2]> {
        let endpoints = RowEndpoints { index, sheet: self, pair: self.pairs[row] };
        (self.statuses[row] != Status::Invalid).then(|| endpoints.texts())
    }

    pub(super) fn word(&self, endpoint: Endpoint) -> Word {
        self.unlisted(endpoint)
            .map_or(Word::Listed(endpoint.0), |text| Word::Unlisted(text.text().into()))
    }

    pub(super) fn endpoint(&mut self, word: &Word) -> Endpoint {
        match word {
            Word::Listed(id) => Endpoint(*id),
            Word::Unlisted(text) => self.add_unlisted(text.as_str().into()),
        }
    }

    #[inline(always)]
    pub(super) fn add_unlisted(&mut self, word: PaddedStr) -> Endpoint {
        let end = self.unlisted_text.len() + word.len();
        match word.padded::<16>() {
            Some(padded) => self.unlisted_text.extend(padded),
            None => self.unlisted_text.extend(word.bytes()),
        }
        self.unlisted_text.truncate(end);
        self.unlisted_ends.push(end as u32);
        Endpoint(Endpoint::UNLISTED + self.unlisted_ends.len() as u32 - 1)
    }
}

/// The start and the end of a valid row.
#[derive(Clone, Copy)]
pub(crate) struct RowEndpoints<'a> {
    pub(super) index: &'a Index,
    pub(super) sheet: &'a Sheet,
    pub(super) pair: [Endpoint; 2],
}

impl<'a> RowEndpoints<'a> {
    pub(crate) fn texts(self) -> [&'a str; 2] {
        self.pair.map(|endpoint| match endpoint.id() {
            Some(id) => self.index.spell_from_key(id),
            None => self.sheet.unlisted(endpoint).unwrap_or_default().text(),
        })
    }

    #[inline(always)]
    pub(crate) fn start_length(self) -> usize {
        let start = self.pair[0].id();
        start.map_or_else(
            || self.index.unlisted_length(self.texts()[0]).unwrap_or(0),
            |id| self.index.length(id),
        )
    }
}
