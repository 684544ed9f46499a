//! Working space that searches reuse, so that a row allocates nothing.

use std::ops::{Deref, DerefMut};

use crossbeam::queue::SegQueue;

use super::route::Seeds;
use crate::search::band::{BLOCKS_IN_BAND, BandSearch};
use crate::search::counts::Counter;
use crate::search::graph::Id;
use crate::search::guided::GuidedSearch;
use crate::search::pair::{Flood, PairSearch};
use crate::search::steps::Steps;
use crate::search::table::Table;
use crate::search::walk::Walk;
use crate::search::weighted_block::WeightedBlockSearch;
use crate::search::weighted_pair::WeightedPairSearch;

/// A pair of listed words whose ladder a row needs, before it is filed under its block.
#[derive(Clone, Copy, Default)]
pub(crate) struct LooseLeg {
    pub(crate) row: u32,
    pub(crate) start: Id,
    pub(crate) end: Id,
}

#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) pair: PairSearch,
    pub(crate) guided: GuidedSearch,
    pub(crate) flood: Flood,
    pub(crate) weighted_pair: WeightedPairSearch,
    pub(crate) seeds: Seeds,
    pub(crate) tables: TableScratch,
    pub(crate) table: Table,
    pub(crate) steps: Steps,
    pub(crate) counts: Table<u16>,
    pub(crate) walk: Walk,
    pub(crate) loose_legs: Vec<LooseLeg>,
}

/// What tables are made with.
#[derive(Default)]
pub(crate) struct TableScratch {
    pub(crate) band: BandSearch,
    pub(crate) weighted: WeightedBlockSearch,
    pub(crate) counter: Counter,
    pub(crate) distances: Table,
    pub(crate) steps: [Steps; BLOCKS_IN_BAND],
}

/// Grows to one [`Scratch`] for each thread that is searching at once.
#[derive(Default)]
pub(crate) struct ScratchPool(SegQueue<Box<Scratch>>);

impl ScratchPool {
    pub(crate) fn lend(&self) -> Loan<'_> {
        Loan { pool: self, scratch: Some(self.0.pop().unwrap_or_default()) }
    }
}

pub(crate) struct Loan<'a> {
    pool: &'a ScratchPool,
    /// Taken only when the loan ends.
    scratch: Option<Box<Scratch>>,
}

impl Deref for Loan<'_> {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        self.scratch.as_deref().expect("a loan keeps its scratch space until it is dropped")
    }
}

impl DerefMut for Loan<'_> {
    fn deref_mut(&mut self) -> &mut Scratch {
        self.scratch.get_or_insert_default()
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // A search that was cut short may have left its arrays dirty.
        if let Some(scratch) = self.scratch.take().filter(|_| !std::thread::panicking()) {
            self.pool.0.push(scratch);
        }
    }
}
