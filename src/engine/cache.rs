//! Tables kept from one window, or one run, to the next.
//!
//! Tables are never evicted one at a time. Every window sweeps the blocks in the same order, so a cache that
//! drops its oldest table would never hit. Either a run's tables all fit, or none are kept.

use std::hash::Hash;
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use dashmap::DashMap;

use super::terms::Prefer;
use crate::search::band::{BAND, Band, Block};
use crate::search::steps::StepTable;
use crate::search::table::BlockTable;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TableKind {
    Distances,
    Steps(Prefer),
}

pub(crate) enum TableRef<'a, T> {
    Cached(Arc<T>),
    Spare(&'a T),
}

impl<T> Deref for TableRef<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Cached(table) => table,
            Self::Spare(table) => table,
        }
    }
}

/// The work that a band's tables would have saved, had they been there.
#[derive(Default)]
struct UncachedWork {
    missed_legs: AtomicUsize,
    needless_legs: AtomicUsize,
}

#[derive(Default)]
pub(crate) struct TableCache {
    steps: DashMap<(usize, Prefer), Arc<StepTable>>,
    distances: DashMap<usize, Arc<BlockTable>>,
    counts: DashMap<usize, Arc<BlockTable<u16>>>,
    bytes: AtomicUsize,
    has_passed_up_tables: AtomicBool,
    /// The bands that were searched and the legs that were answered, in discarded windows too.
    work: [AtomicUsize; 2],
    by_band: Vec<UncachedWork>,
}

impl TableCache {
    pub(crate) fn new(bands: usize) -> Self {
        let by_band = std::iter::repeat_with(UncachedWork::default).take(bands).collect();
        Self { by_band, ..Self::default() }
    }

    pub(crate) fn has(&self, block: &Block, kind: TableKind) -> bool {
        match kind {
            TableKind::Distances => self.distances.contains_key(&block.number),
            TableKind::Steps(prefer) => self.steps.contains_key(&(block.number, prefer)),
        }
    }

    pub(crate) fn has_counts(&self, block: &Block) -> bool {
        self.counts.contains_key(&block.number)
    }

    pub(crate) fn kept_steps(&self, block: &Block, prefer: Prefer) -> Option<Arc<StepTable>> {
        self.steps.get(&(block.number, prefer)).map(|it| Arc::clone(&it))
    }

    /// A table that is not here is made by `fill`: in `spare` if there is one, or else to be kept.
    pub(crate) fn steps<'a>(
        &self,
        block: &Block,
        prefer: Prefer,
        spare: Option<&'a mut StepTable>,
        fill: impl FnOnce(&mut StepTable),
    ) -> TableRef<'a, StepTable> {
        self.get_or_fill(&self.steps, (block.number, prefer), spare, fill, StepTable::bytes)
    }

    pub(crate) fn distances<'a>(
        &self,
        block: &Block,
        spare: Option<&'a mut BlockTable>,
        fill: impl FnOnce(&mut BlockTable),
    ) -> TableRef<'a, BlockTable> {
        self.get_or_fill(&self.distances, block.number, spare, fill, BlockTable::bytes)
    }

    pub(crate) fn counts<'a>(
        &self,
        block: &Block,
        spare: Option<&'a mut BlockTable<u16>>,
        fill: impl FnOnce(&mut BlockTable<u16>),
    ) -> TableRef<'a, BlockTable<u16>> {
        self.get_or_fill(&self.counts, block.number, spare, fill, BlockTable::bytes)
    }

    /// No lock is held while a table is filled.
    fn get_or_fill<'a, K: Eq + Hash, T: Default>(
        &self,
        tables: &DashMap<K, Arc<T>>,
        key: K,
        spare: Option<&'a mut T>,
        fill: impl FnOnce(&mut T),
        bytes: fn(&T) -> usize,
    ) -> TableRef<'a, T> {
        if let Some(table) = tables.get(&key) {
            return TableRef::Cached(Arc::clone(&table));
        }
        if let Some(spare) = spare {
            fill(spare);
            return TableRef::Spare(spare);
        }
        let mut table = T::default();
        fill(&mut table);
        let table = Arc::new(table);
        if tables.insert(key, Arc::clone(&table)).is_none() {
            self.bytes.fetch_add(bytes(&table), Relaxed);
        }
        TableRef::Cached(table)
    }

    /// As far as the last block that has any.
    pub(crate) fn distances_by_block(&self) -> Vec<Option<Arc<BlockTable>>> {
        let mut by_block = Vec::new();
        for entry in &self.distances {
            by_block.resize(by_block.len().max(entry.key() + 1), None);
            by_block[*entry.key()] = Some(Arc::clone(entry.value()));
        }
        by_block
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    pub(crate) fn add_work(&self, bands: usize, legs: usize) {
        self.work[0].fetch_add(bands, Relaxed);
        self.work[1].fetch_add(legs, Relaxed);
    }

    pub(crate) fn work(&self) -> [usize; 2] {
        self.work.each_ref().map(|it| it.load(Relaxed))
    }

    /// Asks to make tables without keeping them. Only the first run that asks may, since a solver
    /// that has had two such runs will probably have more.
    pub(crate) fn may_pass_up_tables(&self) -> bool {
        !self.has_passed_up_tables.swap(true, Relaxed)
    }

    pub(crate) fn clear(&self) {
        self.steps.clear();
        self.distances.clear();
        self.counts.clear();
        self.bytes.store(0, Relaxed);
    }

    /// The legs that were answered without the band's tables.
    pub(crate) fn missed(&self, band: &Band) -> usize {
        self.misses(band).missed_legs.load(Relaxed)
    }

    pub(crate) fn add_missed(&self, band: &Band, legs: usize) {
        self.misses(band).missed_legs.fetch_add(legs, Relaxed);
    }

    /// Counts legs that were longer than another of their row, and returns how many have so far.
    pub(crate) fn add_needless(&self, band: &Band, legs: usize) -> usize {
        self.misses(band).needless_legs.fetch_add(legs, Relaxed) + legs
    }

    fn misses(&self, band: &Band) -> &UncachedWork {
        &self.by_band[band.ends.start as usize / BAND]
    }
}
