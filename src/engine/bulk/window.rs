//! Chooses how many rows to search at once, and searches them within the memory allowed.
//!
//! While a run's tables fit in the cache, windows are short and two are alive at once. When they
//! do not, every window must rebuild them, so the memory goes to one *long* window instead.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use super::plan::{BandTask, TableReuse, WindowPlan, WindowPlanner};
use super::records::{LadderRecords, OverBudget, RecordBudget};
use super::sheet::Sheet;
use super::tables::BlockSearch;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::engine::budget::{WindowBudget, WindowKind, worthwhile_workers};
use crate::engine::scratch::{BandScratch, extra_scratch_bytes};
use crate::engine::solver::Solver;
use crate::engine::terms::AnswerNeeds;

/// Pair searches that take no noticeable time.
const FEW_LEGS: usize = 2000;

/// A sheet, and whatever its run keeps beside it.
pub(crate) trait HasSheet: Send {
    fn sheet(&mut self) -> &mut Sheet;

    /// The memory held beside the sheet.
    fn other_bytes(&self) -> usize {
        0
    }

    /// Its share of the run's input, in any unit.
    fn input_size(&self) -> u64;

    /// The progress that searching this chunk stands for.
    fn search_work(&self) -> u64 {
        0
    }
}

pub(crate) struct WindowSearch<'a, P> {
    solver: &'a Solver,
    needs: AnswerNeeds,
    progress: &'a Progress,
    budget: WindowBudget,
    /// The size at which the next window stops taking chunks.
    target: usize,
    kind: WindowKind,
    /// The chunks of the windows so far.
    chunks_done: usize,
    /// Whether the last window passed its limit, as long rows do under a small cap.
    is_overfull: bool,
    /// The [`HasSheet::input_size`] that has yet to be searched, if that is known.
    input_left: Option<u64>,
    /// The size of a leg's record, as last seen.
    bytes_per_leg: f64,
    /// The same for a chunk, with its records.
    bytes_per_chunk: Option<usize>,
    /// Chunks that were read but did not fit in the last window.
    waiting: Vec<P>,
}

impl<'a, P: HasSheet> WindowSearch<'a, P> {
    pub(crate) fn new(
        solver: &'a Solver,
        needs: AnswerNeeds,
        progress: &'a Progress,
        memory: usize,
        input_size: Option<u64>,
    ) -> Self {
        let largest_span = solver.bands().first().map_or(0..0, |band| band.span.clone());
        let bytes_per_leg = LadderRecords::usual_bytes(needs, &largest_span) as f64;
        let extra_sizes = solver.bands().iter().map(|band| extra_scratch_bytes(band, needs));
        let budget = solver.budget().for_windows(memory, extra_sizes);
        if solver.cache().bytes() > budget.cache() {
            solver.cache().clear();
        }
        Self {
            solver,
            needs,
            progress,
            budget,
            target: budget.target_beside(0, 0),
            kind: WindowKind::Short,
            chunks_done: 0,
            is_overfull: false,
            input_left: input_size,
            bytes_per_leg,
            bytes_per_chunk: None,
            waiting: Default::default(),
        }
    }

    /// Whether the last window must be dropped before the next is made.
    pub(crate) fn is_full(&self) -> bool {
        self.is_long() || self.is_overfull
    }

    fn is_long(&self) -> bool {
        self.kind != WindowKind::Short
    }

    pub(crate) fn has_waiting_chunks(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Makes and searches the next window. Must run on the solver's pool.
    ///
    /// `read_more` adds up to so many chunks, and says whether there are more to be had at once.
    pub(crate) fn next(
        &mut self,
        mut read_more: impl FnMut(&mut Vec<P>, usize) -> bool,
    ) -> Result<Vec<P>> {
        let mut chunks = std::mem::take(&mut self.waiting);
        let mut has_more = self.fill(&mut chunks, &mut read_more);
        let mut plan = self.plan(&mut chunks);
        while self.widen(&mut chunks, &plan, has_more) {
            has_more = has_more && self.fill(&mut chunks, &mut read_more);
            plan = self.plan(&mut chunks);
        }
        if !self.is_long() {
            let cached = self.solver.cache().bytes() + plan.new_bytes();
            plan.keep_distances(
                self.solver,
                self.needs,
                self.budget.cache().saturating_sub(cached),
            );
        }
        // If the records pass their budget, try half the chunks. A single chunk keeps the records
        // that fitted, and pair search answers its other rows.
        while self.search(&mut chunks, &plan).is_err() && chunks.len() > 1 {
            chunks.iter_mut().for_each(|chunk| chunk.sheet().records_mut().forget_searches());
            self.waiting.splice(..0, chunks.split_off(chunks.len() / 2));
            plan = self.plan(&mut chunks);
        }
        self.progress.check()?;
        self.input_left = self.input_left.map(|left| left.saturating_sub(input_size(&chunks)));
        // After the last search, the output's buffers can have that memory.
        if self.is_long() && self.input_left == Some(0) {
            self.solver.free_band_scratch();
        }
        self.chunks_done += chunks.len();
        let cached = self.solver.cache().bytes();
        (self.kind, self.target) = match self.is_long() {
            true => (WindowKind::Long, self.budget.target(WindowKind::Long)),
            false => (self.kind, self.budget.target_beside(cached, self.chunks_done)),
        };
        Ok(chunks)
    }

    /// Reads chunks up to the target, and says whether there are more to be had at once.
    fn fill(
        &mut self,
        chunks: &mut Vec<P>,
        mut read_more: impl FnMut(&mut Vec<P>, usize) -> bool,
    ) -> bool {
        let (mut counted, mut bytes) = (0, 0);
        loop {
            bytes += self.expected_bytes(&mut chunks[counted..]);
            counted = chunks.len();
            // A long window takes the last few rows too, or every band would be searched again.
            let limit = self.budget.limit(self.kind) as f64;
            let fits_whole =
                self.windows_left(chunks).is_some_and(|it| it * (bytes as f64) < limit);
            if bytes >= self.target && !(self.is_long() && fits_whole) {
                return true;
            }
            // A wave that overshot the window would be searched, thrown away and searched again.
            self.bytes_per_chunk = bytes.checked_div(counted).or(self.bytes_per_chunk);
            let room =
                if self.is_long() && fits_whole { limit as usize } else { self.target } - bytes;
            let first_wave = worthwhile_workers(self.solver.threads(), 0);
            let fitting = self.bytes_per_chunk.map_or(first_wave, |it| room / it.max(1) + 1);
            if !read_more(chunks, fitting.min(self.solver.budget().scan_wave())) {
                return false;
            }
        }
    }

    /// Raises the target, or makes the window a long one, if its `plan` calls for that.
    fn widen(&mut self, chunks: &mut [P], plan: &WindowPlan, has_more: bool) -> bool {
        // Many pair searches suggest that the window is too short to repay its tables.
        let is_too_short = plan.without_tables().map(BandTask::legs).sum::<usize>() > FEW_LEGS;
        let can_grow = has_more && self.target < self.budget.target(self.kind);
        let grows_beside_cache = is_too_short && can_grow;
        if !grows_beside_cache {
            let passed_over = plan.passed_over.iter().filter(|_| is_too_short);
            let new_bytes = plan.new_bytes() + passed_over.map(|it| it.new_bytes).sum::<usize>();
            if self.is_long() || self.can_keep(chunks, new_bytes) {
                return false;
            }
            self.solver.cache().clear();
            self.kind =
                if self.chunks_done == 0 { WindowKind::Long } else { WindowKind::LongBesideShort };
        }
        self.target = self.budget.target(self.kind);
        true
    }

    /// Whether so many bytes of new tables fit in the cache, and are worth keeping there. Most solvers
    /// make only one run, and if its rows take less memory than their tables, one long window is quicker.
    fn can_keep(&self, chunks: &mut [P], new_bytes: usize) -> bool {
        let (cache, windows) = (self.solver.cache(), self.windows_left(chunks));
        let all_rows = windows.map(|it| it * self.expected_bytes(chunks) as f64);
        let has_few_rows =
            self.chunks_done == 0 && all_rows.is_some_and(|it| it < new_bytes as f64);
        cache.bytes() + new_bytes <= self.budget.cache()
            && !(has_few_rows && cache.may_pass_up_tables())
    }

    fn plan(&self, chunks: &mut [P]) -> WindowPlan<'a> {
        let reuse = self.reuse(chunks);
        WindowPlanner::new(self.solver, &sheets_of(chunks), self.needs, self.budget, reuse).plan()
    }

    /// How many windows like this one the rest of the run holds, if that is known.
    fn windows_left(&self, chunks: &[P]) -> Option<f64> {
        self.input_left.map(|left| (left as f64 / input_size(chunks).max(1) as f64).max(1.0))
    }

    fn reuse(&self, chunks: &[P]) -> TableReuse {
        match self.is_long() {
            true => TableReuse::Discarded,
            false => TableReuse::Kept { windows: self.windows_left(chunks).unwrap_or(1.0) },
        }
    }

    fn expected_bytes(&self, chunks: &mut [P]) -> usize {
        let of_chunk = |chunk: &mut P| {
            let records = record_bytes_at(self.bytes_per_leg, chunk.sheet()) / 16 * 17;
            held_bytes(chunk) + records.saturating_sub(record_bytes(chunk))
        };
        chunks.iter_mut().map(of_chunk).sum()
    }

    fn search(
        &mut self,
        chunks: &mut [P],
        plan: &WindowPlan,
    ) -> std::result::Result<(), OverBudget> {
        let held: usize = chunks.iter_mut().chain(&mut self.waiting).map(held_bytes).sum();
        let limit = self.budget.limit(self.kind);
        self.is_overfull = held > limit;
        // However much the waiting chunks hold, one chunk must be able to go on.
        let budget = RecordBudget::new(limit.saturating_sub(held).max(limit / 8));
        let work: u64 = chunks.iter().map(HasSheet::search_work).sum();
        let legs: usize = plan.tasks.iter().map(|task| task.legs()).sum();
        if legs == 0 {
            self.progress.add_work(work);
        } else {
            let bytes_per_leg = self.bytes_per_leg;
            chunks.par_iter_mut().map(HasSheet::sheet).for_each(|sheet| {
                let expected = record_bytes_at(bytes_per_leg, sheet);
                sheet.records_mut().expect(expected, &budget);
            });
        }

        let (solver, progress, sheets) = (self.solver, self.progress, sheets_of(chunks));
        let keep_tables = !self.is_long();
        let search = BlockSearch {
            solver,
            sheets: &sheets,
            needs: self.needs,
            budget: &budget,
            keep_tables,
        };
        let is_over_budget = AtomicBool::new(false);
        let run = |name: &str, task: &BandTask, scratch: &mut BandScratch| {
            if progress.is_cancelled() || is_over_budget.load(Relaxed) {
                return;
            }
            match progress.task(name, || search.run(task, scratch)) {
                Ok(()) => progress.add_work(work * task.legs() as u64 / legs as u64),
                Err(OverBudget) => is_over_budget.store(true, Relaxed),
            }
        };
        // A band whose tables are in the cache takes no scratch space, so any thread may have it.
        let (new, cached): (Vec<_>, Vec<_>) = plan.tasks.iter().partition(|it| it.needs_search());
        let cached = cached.into_par_iter().with_max_len(1);
        let workers = solver.budget().band_workers(new.iter().map(|task| task.band.span.len()));
        let name = format!("search {workers}");
        rayon::join(
            || solver.map_with_band_scratch(&new, workers, |task, space| run(&name, task, space)),
            || cached.for_each(|task| run("search", task, &mut BandScratch::default())),
        );
        solver.cache().add_work(new.len(), legs);
        if keep_tables && plan.without_tables().map(BandTask::legs).sum::<usize>() <= FEW_LEGS {
            solver.free_band_scratch();
        }
        if is_over_budget.into_inner() {
            return Err(OverBudget);
        }

        plan.without_tables().for_each(|task| solver.cache().add_missed(task.band, task.legs()));
        if legs > FEW_LEGS {
            let bytes: usize = sheets.iter().map(|sheet| sheet.records().bytes_used()).sum();
            self.bytes_per_leg =
                bytes as f64 / sheets.iter().map(|s| s.leg_count()).sum::<usize>() as f64;
        }
        Ok(())
    }
}

fn record_bytes_at(bytes_per_leg: f64, sheet: &Sheet) -> usize {
    (sheet.leg_count() as f64 * bytes_per_leg) as usize
}

fn input_size<P: HasSheet>(chunks: &[P]) -> u64 {
    chunks.iter().map(HasSheet::input_size).sum()
}

fn sheets_of<P: HasSheet>(chunks: &mut [P]) -> Vec<&Sheet> {
    chunks.iter_mut().map(|chunk| &*chunk.sheet()).collect()
}

fn record_bytes(chunk: &mut impl HasSheet) -> usize {
    chunk.sheet().records_mut().bytes_held()
}

fn held_bytes(chunk: &mut impl HasSheet) -> usize {
    chunk.other_bytes() + chunk.sheet().bytes() + record_bytes(chunk)
}
