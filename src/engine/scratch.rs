//! Working space that searches reuse, so that a row allocates nothing, and the memory that it takes.

use std::ops::{Deref, DerefMut};

use crossbeam::queue::SegQueue;

use super::memory::MIB;
use super::terms::{AnswerNeeds, CountMode, Prefer};
use crate::search::band::{BLOCKS_IN_BAND, Band, BandSearch, LANES};
use crate::search::counts::LadderCounter;
use crate::search::graph::Id;
use crate::search::guided::GuidedSearch;
use crate::search::pair::{BreadthFirstSearch, PairSearch};
use crate::search::steps::StepTable;
use crate::search::table::BlockTable;
use crate::search::weighted_block::WeightedBlockSearch;
use crate::search::weighted_pair::WeightedPairSearch;

/// Where ladders enter and leave the dictionary: a listed endpoint itself, or an unlisted one's
/// neighbours. Some seed on one side shares a component with one on the other.
#[derive(Default)]
pub(crate) struct EndpointSeeds {
    pub(crate) starts: Vec<Id>,
    pub(crate) ends: Vec<Id>,
}

/// A pair of listed words whose ladder a row needs, before legs are sorted by block.
#[derive(Clone, Copy, Default)]
pub(crate) struct UnsortedLeg {
    pub(crate) row: u32,
    pub(crate) start: Id,
    pub(crate) end: Id,
}

#[derive(Default)]
pub(crate) struct SearchScratch {
    pub(crate) pair: PairSearch,
    pub(crate) guided: GuidedSearch,
    pub(crate) flood: BreadthFirstSearch,
    pub(crate) weighted_pair: WeightedPairSearch,
    pub(crate) seeds: EndpointSeeds,
    pub(crate) loose_legs: Vec<UnsortedLeg>,
}

/// What the search of a band takes, with room for the tables that are not kept.
#[derive(Default)]
pub(crate) struct BandScratch {
    pub(crate) tables: TableScratch,
    pub(crate) distances: BlockTable,
    pub(crate) steps: StepTable,
    pub(crate) counts: BlockTable<u16>,
}

/// What tables are made with.
#[derive(Default)]
pub(crate) struct TableScratch {
    pub(crate) band: BandSearch,
    pub(crate) weighted: WeightedBlockSearch,
    pub(crate) counter: LadderCounter,
    pub(crate) distances: BlockTable,
    pub(crate) steps: [StepTable; BLOCKS_IN_BAND],
}

/// Grows to one `T` for each thread that is searching at once.
#[derive(Default)]
pub(crate) struct ScratchPool<T>(SegQueue<Box<T>>);

impl<T: Default> ScratchPool<T> {
    pub(crate) fn lend(&self) -> ScratchGuard<'_, T> {
        ScratchGuard { pool: self, scratch: Some(self.0.pop().unwrap_or_default()) }
    }

    pub(crate) fn clear(&self) {
        while self.0.pop().is_some() {}
    }
}

pub(crate) struct ScratchGuard<'a, T = SearchScratch> {
    pool: &'a ScratchPool<T>,
    /// `None` only while the guard is dropped.
    scratch: Option<Box<T>>,
}

impl<T> Deref for ScratchGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.scratch.as_deref().expect("a guard keeps its scratch space until it is dropped")
    }
}

impl<T: Default> DerefMut for ScratchGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.scratch.get_or_insert_default()
    }
}

impl<T> Drop for ScratchGuard<'_, T> {
    fn drop(&mut self) {
        // A search that was cut short may have left its arrays dirty.
        if let Some(scratch) = self.scratch.take().filter(|_| !std::thread::panicking()) {
            self.pool.0.push(scratch);
        }
    }
}

/// A stack, small buffers, and the arrays of the pair searches.
pub(crate) fn thread_bytes(linked_words: usize, prefer: Prefer) -> usize {
    MIB / 2 + linked_words * if prefer == Prefer::Spelling { 24 } else { 56 }
}

/// What a band's weighted tables and counts take beyond [`Band::scratch_bytes`].
pub(crate) fn extra_scratch_bytes(band: &Band, needs: AnswerNeeds) -> usize {
    // Counts need a table of distances, their own of twice that size, and steps beside whole planes.
    let counts = band.span.len() * (LadderCounter::BYTES_PER_WORD + 2 * LANES) + band.steps_bytes;
    let weights = band.span.len() * WeightedBlockSearch::BYTES_PER_WORD;
    usize::from(needs.count == CountMode::Exact) * counts
        + usize::from(needs.prefer != Prefer::Spelling) * weights
}
