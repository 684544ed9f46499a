//! The solver's resources, an index, a thread pool and a table cache, and the answer to one pair.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fearless_simd::Level;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::budget::{self, IndexFootprint, MemoryBudget, MemoryInUse};
use super::cache::TableCache;
use super::machine::{cores, default_memory, threads_for};
use super::scratch::{BandScratch, ScratchGuard, ScratchPool, SearchScratch, thread_bytes};
use super::terms::{AnswerNeeds, Column, Prefer, Require, Strategy};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::index::{Index, IndexPlan};
use crate::search::band::Band;
use crate::search::weights::RarityWeights;
use crate::words::dictionary::{self, Dictionary};
use crate::words::moves::Moves;

/// Finds shortest ladders in one dictionary. Clones share it, and any thread may use it.
///
/// ```
/// use wordladder::{Dictionary, Solver};
///
/// let solver = Solver::new(Dictionary::built_in("english-clean").unwrap())?;
/// assert_eq!(solver.solve("cold", "warm").hops(), Some(4));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone)]
pub struct Solver {
    shared: Arc<SolverState>,
    settings: SolverBuilder,
}

struct SolverState {
    index: Arc<Index>,
    bands: Vec<Band>,
    budget: MemoryBudget,
    pool: ThreadPool,
    cache: TableCache,
    scratch_pool: ScratchPool<SearchScratch>,
    band_scratch_pool: ScratchPool<BandScratch>,
    level: Level,
}

impl Solver {
    /// A solver with the default settings.
    pub fn new(dictionary: Dictionary) -> Result<Self> {
        Self::builder().build(dictionary)
    }

    /// The default settings, to be changed.
    pub fn builder() -> SolverBuilder {
        SolverBuilder::default()
    }

    /// The words in force.
    pub fn dictionary(&self) -> &Dictionary {
        &self.shared.index.dictionary
    }

    /// The threads in use: fewer than were asked for if their scratch space would not fit.
    pub fn threads(&self) -> usize {
        self.shared.pool.current_num_threads()
    }

    #[inline]
    pub(crate) fn index(&self) -> &Index {
        &self.shared.index
    }

    pub(super) fn shared_index(&self) -> Arc<Index> {
        Arc::clone(&self.shared.index)
    }

    pub(crate) fn require(&self) -> Require {
        self.settings.require
    }

    /// The same solver, for which no endpoint need be listed.
    #[cfg(feature = "cli")]
    pub(crate) fn with_any_endpoints(self) -> Self {
        Self { settings: self.settings.require(Require::None), ..self }
    }

    /// A memory cap, at most twice this one, under which many pairs would be solved much sooner.
    pub(crate) fn better_memory(&self) -> Option<usize> {
        self.shared.budget.better_memory()
    }

    /// Which ladder is the answer.
    pub fn prefer(&self) -> Prefer {
        self.settings.prefer
    }

    /// What a run must find out for these columns. Fails if they need rarities that are not known.
    pub(crate) fn needs(&self, columns: &[Column]) -> Result<AnswerNeeds> {
        if columns.contains(&Column::Rarity) {
            self.dictionary().need_rarities()?;
        }
        Ok(AnswerNeeds::new(columns, self.prefer()))
    }

    /// `None` if rarities do not matter.
    pub(crate) fn weights(&self, prefer: Prefer) -> Option<RarityWeights<'_>> {
        let rarities = (prefer != Prefer::Spelling).then(|| self.index().rarities())??;
        Some(RarityWeights { rarities, hops_first: prefer == Prefer::Common })
    }

    pub(crate) fn bands(&self) -> &[Band] {
        &self.shared.bands
    }

    pub(crate) fn level(&self) -> Level {
        self.shared.level
    }

    pub(crate) fn pool(&self) -> &ThreadPool {
        &self.shared.pool
    }

    pub(crate) fn budget(&self) -> &MemoryBudget {
        &self.shared.budget
    }

    pub(crate) fn cache(&self) -> &TableCache {
        &self.shared.cache
    }

    pub(crate) fn strategy(&self) -> Strategy {
        self.settings.strategy
    }

    pub(crate) fn scratch(&self) -> ScratchGuard<'_> {
        self.shared.scratch_pool.lend()
    }

    /// Maps `tasks` in order, on up to so many [`workers`](MemoryBudget::band_workers). Must run on the pool.
    pub(crate) fn map_with_band_scratch<T: Sync, R: Send>(
        &self,
        tasks: &[T],
        workers: usize,
        run: impl Fn(&T, &mut BandScratch) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut scratch = self.shared.band_scratch_pool.lend();
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            Vec::from_iter(numbers.map_while(|at| Some((at, run(tasks.get(at)?, &mut scratch)))))
        };
        let workers = (0..workers.min(tasks.len())).into_par_iter();
        let mut results: Vec<_> = workers.with_max_len(1).flat_map_iter(work).collect();
        results.sort_unstable_by_key(|&(at, _)| at);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Lets other buffers have its memory, which has been faulted in already.
    pub(crate) fn free_band_scratch(&self) {
        self.shared.band_scratch_pool.clear();
    }

    /// Whether block search works here and fits in memory.
    pub(crate) fn can_tabulate(&self, band: &Band) -> bool {
        band.fits_distances() && band.scratch_bytes() <= self.shared.budget.band_bytes
    }

    /// A second solver, for other words, that must fit in the memory which this one leaves unused.
    /// `setting` is the one that asked for those words, and is named if they do not fit.
    pub(crate) fn companion(&self, dictionary: Dictionary, setting: &'static str) -> Result<Self> {
        let MemoryBudget { memory, unused, threads, .. } = self.shared.budget;
        let settings = self.settings.threads(threads).memory(memory).prefer(Prefer::Spelling);
        settings.build_beside(dictionary, Some((memory - unused, setting)))
    }
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Solver");
        fields.field("dictionary", self.dictionary()).field("settings", &self.settings);
        let [bands, legs] = self.cache().work();
        fields.field("bands_searched", &bands).field("legs_answered", &legs);
        fields.field("table_bytes", &self.cache().bytes()).finish()
    }
}

/// The settings of a [`Solver`].
///
/// ```
/// use wordladder::{Dictionary, Moves, Solver};
///
/// let words = Dictionary::built_in("english-common").unwrap();
/// let solver = Solver::builder().moves(Moves::Edit).memory(256 << 20).threads(1).build(words)?;
/// assert_eq!(solver.solve("at", "plant").hops(), Some(3));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct SolverBuilder {
    moves: Moves,
    require: Require,
    prefer: Prefer,
    strategy: Strategy,
    memory: Option<usize>,
    /// The part of `memory` that the program around the library holds.
    host_bytes: usize,
    threads: usize,
}

impl Default for SolverBuilder {
    fn default() -> Self {
        let (moves, require, prefer, strategy) = Default::default();
        Self { moves, require, prefer, strategy, memory: None, host_bytes: 0, threads: 0 }
    }
}

impl SolverBuilder {
    /// What one move is.
    pub fn moves(self, moves: Moves) -> Self {
        Self { moves, ..self }
    }

    /// Which endpoints must be listed.
    pub fn require(self, require: Require) -> Self {
        Self { require, ..self }
    }

    /// Which ladder is the answer. Any but the default needs a dictionary with rarities. Counts,
    /// grades and the choice of puzzles are always about the shortest ladders.
    pub fn prefer(self, prefer: Prefer) -> Self {
        Self { prefer, ..self }
    }

    /// How pairs in bulk are searched.
    pub fn strategy(self, strategy: Strategy) -> Self {
        Self { strategy, ..self }
    }

    /// The most bytes that the solver and one run on it may hold. The default is 1 GiB and 64 MiB
    /// for each thread past eight, but at most three quarters of the machine's or container's memory.
    pub fn memory(self, memory: usize) -> Self {
        Self { memory: Some(memory), ..self }
    }

    /// Counts what an interpreter already holds towards the [`memory`](Self::memory).
    pub(crate) fn host_bytes(self, host_bytes: usize) -> Self {
        Self { host_bytes, ..self }
    }

    /// The size of the solver's thread pool. The default, 0, is one thread for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Indexes `dictionary`. Fails if it has no words or its index cannot fit the memory.
    pub fn build(self, dictionary: Dictionary) -> Result<Solver> {
        self.build_beside(dictionary, None)
    }

    fn build_beside(self, dictionary: Dictionary, taken: MemoryInUse) -> Result<Solver> {
        if dictionary.is_empty() {
            return Err(dictionary::no_words());
        }
        if self.prefer != Prefer::Spelling {
            dictionary.need_rarities()?;
        }
        let threads = threads_for(self.threads);
        let memory = self.memory.unwrap_or_else(|| default_memory(threads));
        let mut pool = start_pool(threads.min(cores()))?;
        let plan = pool.install(|| IndexPlan::new(dictionary, self.moves));
        let footprint = IndexFootprint {
            index_bytes: plan.bytes() + plan.dictionary().counts_bytes() as u64,
            thread_bytes: thread_bytes(plan.dictionary().len(), self.prefer),
        };
        plan.check_link_count()?;
        let left = budget::left_by(&footprint, memory, self.host_bytes, taken);
        let left = left.map_err(|error| plan.blame_anagrams(error))?;
        let index = pool.install(|| plan.build());
        let bands = Band::all_of(&index.graph);
        let basic = thread_bytes(index.graph.linked_words() as usize, self.prefer);
        let usable = bands.iter().filter(|band| band.fits_distances());
        let band_sizes: Vec<usize> = usable.map(Band::scratch_bytes).collect();
        let budget = MemoryBudget::divide(memory, left, threads, basic, &band_sizes);
        if budget.threads != pool.current_num_threads() {
            pool = start_pool(budget.threads)?;
        }
        let state = SolverState {
            index: Arc::new(index),
            cache: TableCache::new(bands.len()),
            bands,
            budget,
            pool,
            scratch_pool: ScratchPool::default(),
            band_scratch_pool: ScratchPool::default(),
            level: Level::new(),
        };
        Ok(Solver { shared: Arc::new(state), settings: self })
    }
}

fn start_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads);
    pool.thread_name(|number| format!("wordladder-{number}")).build().map_err(|cause| {
        let message =
            message!("cannot start {threads} threads ({cause}); try fewer with ", ["threads"]);
        Error::new(ErrorKind::Resources, message)
    })
}
