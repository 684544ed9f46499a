//! One rayon task of block search: gets a band's tables and answers their legs on every sheet.

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::plan::{BandMethod, BandTask};
use super::records::{OverBudget, RecordBudget, RecordGroup};
use super::sheet::{Leg, Sheet};
use crate::base::prefetch::{Prefetcher, prefetch};
use crate::engine::cache::TableKind;
use crate::engine::scratch::{BandScratch, TableScratch};
use crate::engine::solver::Solver;
use crate::engine::terms::{AnswerNeeds, CountMode, Prefer};
use crate::search::band::{BAND, BLOCKS_IN_BAND, BandSearch, Block, DistanceEncoding, LANES};
use crate::search::dag::ShortestLadderDag;
use crate::search::graph::Id;
use crate::search::steps::{StepTable, fill_band};
use crate::search::table::BlockTable;
use crate::search::walk::{StepWalker, WalkPair};
use crate::search::weighted_block::TooManyHops;
use crate::search::weights::RarityWeights;

/// About so many rows of a table are read for one ladder.
const USUAL_STEPS: usize = 10;
/// A block with more legs than this shares them among threads. They take about half a millisecond.
const LEGS_IN_A_TASK: usize = 16 << 10;

pub(super) struct BlockSearch<'a> {
    pub(super) solver: &'a Solver,
    pub(super) sheets: &'a [&'a Sheet],
    pub(super) needs: AnswerNeeds,
    pub(super) budget: &'a RecordBudget,
    pub(super) keep_tables: bool,
}

/// Makes one band's tables, with a search that is run when the first of them needs it.
struct TableMaker<'a> {
    solver: &'a Solver,
    task: &'a BandTask<'a>,
    code: DistanceEncoding,
    scratch: &'a mut TableScratch,
    is_searched: bool,
    has_steps: bool,
}

impl TableMaker<'_> {
    fn search(&mut self) -> &BandSearch {
        if !std::mem::replace(&mut self.is_searched, true) {
            let graph = &self.solver.index().graph;
            self.scratch.band.run(self.solver.level(), graph, self.task.band, self.code);
        }
        &self.scratch.band
    }

    fn fill_distances(&mut self, block: &Block, table: &mut BlockTable) {
        table.fill_distances(self.solver.level(), self.search(), block);
    }

    /// Leaves the table empty if its ladders are too long for it.
    fn fill_steps(&mut self, prefer: Prefer, block: &Block, steps: &mut StepTable) {
        let (level, graph) = (self.solver.level(), &self.solver.index().graph);
        let Some(weights) = self.solver.weights(prefer) else {
            self.make_steps();
            return steps.take_from(&mut self.scratch.steps[block.number % BLOCKS_IN_BAND]);
        };
        let ends: Vec<Id> = block.ends.clone().collect();
        if let Err(TooManyHops) =
            self.scratch.weighted.fill_steps(level, graph, weights, &ends, steps)
        {
            *steps = StepTable::default();
        }
    }

    /// Makes all the plain tables of steps that the task has legs for, the first time it is called.
    fn make_steps(&mut self) {
        if !std::mem::replace(&mut self.has_steps, true) {
            self.search();
            let (BandTask { band, blocks, .. }, solver) = (self.task, self.solver);
            let has_legs = |block: &Block| blocks.iter().any(|it| it.0.number == block.number);
            let TableScratch { band: search, steps, .. } = self.scratch;
            fill_band(solver.level(), &solver.index().graph, search, band, has_legs, steps);
        }
    }

    fn fill_counts(&mut self, block: &Block, counts: &mut BlockTable<u16>) {
        let (level, graph) = (self.solver.level(), &self.solver.index().graph);
        self.search();
        let TableScratch { band, distances, counter, .. } = self.scratch;
        distances.fill_arrivals(level, band, block);
        counter.fill(level, graph, block, distances, counts);
    }
}

impl BlockSearch<'_> {
    pub(super) fn run(&self, task: &BandTask, scratch: &mut BandScratch) -> Result<(), OverBudget> {
        let (solver, band, cache) = (self.solver, task.band, self.solver.cache());
        let (walk, counts_wanted) =
            (&mut StepWalker::default(), self.needs.count == CountMode::Exact);
        if let Some(weights) = solver.weights(self.needs.prefer)
            && !self.keep_tables
            && !counts_wanted
        {
            return self.run_for_used_ends(task, weights, scratch, walk);
        }
        let BandScratch { tables: scratch, distances: table, steps, counts } = scratch;
        let walks =
            task.kind == TableKind::Steps(Prefer::Spelling) || task.method == BandMethod::Probe;
        let code = if walks && !counts_wanted && !task.keeps_distances {
            DistanceEncoding::ModFour
        } else {
            DistanceEncoding::Whole
        };
        let mut maker =
            TableMaker { solver, task, code, scratch, is_searched: false, has_steps: false };

        for block in band.blocks.iter().filter(|_| task.keeps_distances) {
            cache.distances(block, None, |it| maker.fill_distances(block, it));
        }
        for (done, &(block, leg_count)) in task.blocks.iter().enumerate() {
            let lane_of = |end| Some((end as usize % LANES) as u8);
            let legs =
                BlockLegs { search: self, sheets: self.sheets, block, lane_of, is_last: true };
            if task.method == BandMethod::Probe {
                let search = maker.search();
                legs.share(leg_count, walk, |legs, _| legs.probe(search))?;
                continue;
            }
            let counts = counts_wanted.then(|| {
                cache.counts(block, self.spare(counts), |it| maker.fill_counts(block, it))
            });
            let visits = leg_count * if self.needs.ladder { USUAL_STEPS } else { 1 };
            let TableKind::Steps(prefer) = task.kind else {
                let fill = |table: &mut BlockTable| maker.fill_distances(block, table);
                let distances = cache.distances(block, self.spare(table), fill);
                distances.warm_for(visits);
                legs.share(leg_count, walk, |legs, _| legs.measure(&distances, counts.as_deref()))?;
                continue;
            };
            let fill = |steps: &mut StepTable| maker.fill_steps(prefer, block, steps);
            let steps = cache.steps(block, prefer, self.spare(steps), fill);
            steps.warm_for(visits);
            if !steps.is_empty() {
                let next = task.blocks.get(done + 1).and_then(|it| cache.kept_steps(it.0, prefer));
                let upcoming = || next.as_deref().map(StepTable::prefetcher).unwrap_or_default();
                legs.share(leg_count, walk, |legs, walker| {
                    legs.walk(&steps, counts.as_deref(), walker, upcoming())
                })?;
            }
        }
        Ok(())
    }

    /// A table is made in the thread's `own`, unless it is to be kept.
    fn spare<'t, T>(&self, own: &'t mut T) -> Option<&'t mut T> {
        (!self.keep_tables).then_some(own)
    }

    /// A weighted table takes long to make, however few of its lanes are read. So those that will not
    /// be kept have lanes only for the end words that have legs, from any of the band's blocks.
    fn run_for_used_ends(
        &self,
        task: &BandTask,
        weights: RarityWeights,
        BandScratch { tables, steps, .. }: &mut BandScratch,
        walk: &mut StepWalker,
    ) -> Result<(), OverBudget> {
        let (level, graph) = (self.solver.level(), &self.solver.index().graph);
        let (used, place) = (self.used_ends(task), |end: Id| end as usize % BAND);
        // A block with an end that got no table must stay incomplete, and so go to pair search.
        let mut failed_end = None;
        for (number, ends) in used.chunks(LANES).enumerate() {
            if tables.weighted.fill_steps(level, graph, weights, ends, steps).is_err() {
                failed_end = ends.last();
                continue;
            }
            steps.warm_for(USUAL_STEPS * task.legs() * ends.len() / used.len());
            let mut lanes = [None; BAND];
            (0..).zip(ends).for_each(|(lane, &end)| lanes[place(end)] = Some(lane));
            let (lane_of, next_end) = (|end| lanes[place(end)], used.get((number + 1) * LANES));
            for &(block, leg_count) in &task.blocks {
                let has = |end: &Id| block.ends.contains(end);
                if ends.iter().any(has) && !failed_end.is_some_and(has) {
                    let is_last = !next_end.is_some_and(has);
                    let legs =
                        BlockLegs { search: self, sheets: self.sheets, block, lane_of, is_last };
                    legs.share(leg_count, walk, |legs, walker| {
                        legs.walk(steps, None, walker, Prefetcher::default())
                    })?;
                }
            }
        }
        Ok(())
    }

    fn used_ends(&self, task: &BandTask) -> Vec<Id> {
        let mut is_used = [false; BAND];
        for (block, _) in &task.blocks {
            let legs = self.sheets.iter().flat_map(|sheet| sheet.legs(block.number));
            legs.for_each(|leg| is_used[leg.end(block.number) as usize % BAND] = true);
        }
        task.band.ends.clone().filter(|&end| is_used[end as usize % BAND]).collect()
    }
}

/// How far ahead a table's rows are prefetched.
const PAIRS_AHEAD: usize = 16;

/// Some of a block's legs on one sheet.
struct SheetLegs<'a> {
    sheet: &'a Sheet,
    legs: &'a [Leg],
    is_last: bool,
}

/// The legs of a block on some sheets, whose end words have a lane in some table.
struct BlockLegs<'a, L> {
    search: &'a BlockSearch<'a>,
    sheets: &'a [&'a Sheet],
    block: &'a Block,
    lane_of: L,
    /// Whether the block has no other legs left to answer.
    is_last: bool,
}

impl<L: Fn(Id) -> Option<u8> + Copy + Sync> BlockLegs<'_, L> {
    /// Gives the legs to `answer`: on this thread, or a few sheets at a time if they are many.
    fn share(
        &self,
        legs: usize,
        walker: &mut StepWalker,
        answer: impl Fn(&Self, &mut StepWalker) -> Result<(), OverBudget> + Sync,
    ) -> Result<(), OverBudget> {
        if legs < 2 * LEGS_IN_A_TASK {
            return answer(self, walker);
        }
        let shares = self.sheets.par_chunks(self.sheets.len().div_ceil(legs / LEGS_IN_A_TASK));
        shares.try_for_each_init(StepWalker::default, |walker, sheets| {
            answer(&Self { sheets, ..*self }, walker)
        })
    }

    /// Answers from a table of steps, while the `upcoming` one is fetched.
    fn walk(
        &self,
        steps: &StepTable,
        counts: Option<&BlockTable<u16>>,
        walker: &mut StepWalker,
        mut upcoming: Prefetcher,
    ) -> Result<(), OverBudget> {
        let (solver, mut counted) = (self.search.solver, [0; StepWalker::WIDTH]);
        let mut group = RecordGroup::new(self.search.needs, &self.block.span);
        self.in_groups(|by_sheet| {
            if let Some(counts) = counts {
                let places = counted.iter_mut().zip(self.pairs(by_sheet));
                places.for_each(|(count, pair)| *count = counts.get(pair.start, pair.end));
            }
            dispatch!(solver.level(), simd => {
                walker.run(simd, &solver.index().graph, steps, self.pairs(by_sheet), &mut upcoming);
                group.lay_out(walker.lengths());
                group.write_walk(simd, walker);
            });
            self.record(by_sheet, &mut group, &counted, walker.lengths())
        })
    }

    /// Answers from a table of distances.
    fn measure(
        &self,
        distances: &BlockTable,
        counts: Option<&BlockTable<u16>>,
    ) -> Result<(), OverBudget> {
        let (graph, needs) = (&self.search.solver.index().graph, self.search.needs);
        let expect = |start| distances.prefetch(start);
        self.one_by_one(
            expect,
            #[inline(always)]
            |start, end, words| {
                let dag =
                    ShortestLadderDag { graph, distance: |word| distances.get(word, end).into() };
                if needs.ladder {
                    words.extend(dag.first_ladder(start));
                }
                let count = match (counts, needs.count) {
                    (Some(counts), _) => counts.get(start, end),
                    (None, CountMode::Uniqueness) => 2 - u16::from(dag.has_one_ladder(start)),
                    (None, _) => 0,
                };
                (count, usize::from(distances.get(start, end)) + 1)
            },
        )
    }

    /// Answers from the search itself, where legs are too few for a table to be worth making.
    fn probe(&self, search: &BandSearch) -> Result<(), OverBudget> {
        let graph = &self.search.solver.index().graph;
        self.one_by_one(
            |_| {},
            |start, end, words| {
                let from = words.len();
                let step =
                    |&word: &Id| (word != end).then(|| search.first_step(graph, word, end))?;
                words.extend(std::iter::successors(Some(start), step));
                (0, words.len() - from)
            },
        )
    }

    /// `find` appends a leg's words, if they are wanted, and returns its count and its length.
    /// `expect` sees each start a little before that.
    #[inline(always)]
    fn one_by_one(
        &self,
        expect: impl Fn(Id),
        find: impl Fn(Id, Id, &mut Vec<Id>) -> (u16, usize),
    ) -> Result<(), OverBudget> {
        let (mut counts, mut lengths) = ([0; StepWalker::WIDTH], [0; StepWalker::WIDTH]);
        let (mut pairs, mut words, mut word_ends) = (Vec::new(), Vec::new(), Vec::new());
        let mut group = RecordGroup::new(self.search.needs, &self.block.span);
        self.in_groups(|by_sheet| {
            words.clear();
            word_ends.clear();
            pairs.clear();
            self.pairs(by_sheet).for_each(|pair| pairs.push(pair));
            for (number, pair) in pairs.iter().enumerate() {
                pairs.get(number + PAIRS_AHEAD).inspect(|later| expect(later.start));
                let (count, length) = find(pair.start, pair.end, &mut words);
                (counts[number], lengths[number]) = (count, length as u32);
                word_ends.push(words.len());
            }
            group.lay_out(&lengths[..word_ends.len()]);
            if self.search.needs.ladder {
                let mut from = 0;
                for (number, &end) in word_ends.iter().enumerate() {
                    group.write_words(number, &words[std::mem::replace(&mut from, end)..end]);
                }
            }
            self.record(by_sheet, &mut group, &counts, &lengths)
        })
    }

    /// Passes the block's legs to `answer` in groups, gathered from several sheets. Legs whose ends
    /// have no lane are still among them.
    fn in_groups(
        &self,
        mut answer: impl FnMut(&[SheetLegs]) -> Result<(), OverBudget>,
    ) -> Result<(), OverBudget> {
        let (mut by_sheet, mut gathered) = (Vec::new(), 0);
        // Each band starts at a sheet of its own, so that threads do not queue for the same locks.
        let band = self.block.number / BLOCKS_IN_BAND;
        let (before, after) = self.sheets.split_at(band % self.sheets.len().max(1));
        for &sheet in after.iter().chain(before) {
            let mut rest = sheet.legs(self.block.number);
            if !rest.is_empty() {
                prefetch(rest, 0);
                sheet.records().prefetch_room(rest.len().min(StepWalker::WIDTH));
            }
            while !rest.is_empty() {
                let legs;
                (legs, rest) = rest.split_at(rest.len().min(StepWalker::WIDTH - gathered));
                by_sheet.push(SheetLegs { sheet, legs, is_last: rest.is_empty() });
                gathered += legs.len();
                if gathered == StepWalker::WIDTH {
                    answer(&by_sheet)?;
                    by_sheet.clear();
                    gathered = 0;
                }
            }
        }
        answer(&by_sheet)
    }

    #[inline(always)]
    fn pairs(&self, by_sheet: &[SheetLegs]) -> impl Iterator<Item = WalkPair> {
        by_sheet.iter().flat_map(|it| it.legs).filter_map(|leg| self.pair_of(leg))
    }

    #[inline(always)]
    fn pair_of(&self, leg: &Leg) -> Option<WalkPair> {
        let end = leg.end(self.block.number);
        Some(WalkPair { start: leg.start(), end, lane: (self.lane_of)(end)? })
    }

    /// Adds a group's records to their sheets, once it has their words. The counts and the lengths
    /// go by each pair's number in the group.
    fn record(
        &self,
        by_sheet: &[SheetLegs],
        group: &mut RecordGroup,
        counts: &[u16],
        lengths: &[u32],
    ) -> Result<(), OverBudget> {
        let mut first = 0;
        for &SheetLegs { sheet, legs, is_last } in by_sheet {
            let rows = legs.iter().filter(|leg| self.pair_of(leg).is_some()).map(|leg| leg.row);
            let numbers = first..first + rows.clone().count();
            first = numbers.end;
            group.write_heads(numbers.clone(), rows, counts, lengths);
            let mut records = sheet.records();
            records.append(group, numbers, self.search.budget)?;
            records.complete[self.block.number] = is_last && self.is_last;
        }
        Ok(())
    }
}
