//! One rayon task of block search: gets a band's tables and answers their legs on every sheet.

use fearless_simd::dispatch;

use super::plan::{BandMethod, BandTask};
use super::records::{LadderRecords, OverBudget, RecordBudget};
use super::sheet::{Leg, Sheet};
use crate::base::prefetch::prefetch;
use crate::search::band::{BLOCKS_IN_BAND, BandSearch, Block, DistanceEncoding};
use crate::search::dag::ShortestLadderDag;
use crate::search::graph::Id;
use crate::search::steps::{StepTable, fill_band};
use crate::search::table::BlockTable;
use crate::search::walk::StepWalker;
use crate::search::weighted_block::TooManyHops;
use crate::solver::Solver;
use crate::solver::cache::TableKind;
use crate::solver::scratch::{SearchScratch, TableScratch};
use crate::solver::terms::{AnswerNeeds, CountMode, Prefer};

type BudgetResult = std::result::Result<(), OverBudget>;

/// Some of a block's legs on one sheet.
struct SheetLegs<'a> {
    sheet: &'a Sheet,
    legs: &'a [Leg],
    is_last: bool,
}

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
    fn search(&mut self) -> &mut BandSearch {
        if !std::mem::replace(&mut self.is_searched, true) {
            let graph = &self.solver.index().graph;
            self.scratch.band.run(self.solver.level(), graph, self.task.band, self.code);
        }
        &mut self.scratch.band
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
        if let Err(TooManyHops) =
            self.scratch.weighted.fill_steps(level, graph, weights, block, steps)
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
    pub(super) fn run(&self, task: &BandTask) -> BudgetResult {
        let (solver, band, cache) = (self.solver, task.band, self.solver.cache());
        let mut guard = solver.scratch();
        let SearchScratch { tables: scratch, table, steps, counts, walk, .. } = &mut *guard;
        let counts_wanted = self.needs.count == CountMode::Exact;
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
        for &(block, legs) in &task.blocks {
            if task.method == BandMethod::Probe {
                self.probe(block, maker.search())?;
                continue;
            }
            let counts = counts_wanted.then(|| {
                cache.counts(block, self.spare(counts), |it| maker.fill_counts(block, it))
            });
            // A ladder visits about ten rows.
            let visits = legs * if self.needs.ladder { 10 } else { 1 };
            let TableKind::Steps(prefer) = task.kind else {
                let fill = |table: &mut BlockTable| maker.fill_distances(block, table);
                let distances = cache.distances(block, self.spare(table), fill);
                distances.warm_for(visits);
                self.measure(block, &distances, counts.as_deref())?;
                continue;
            };
            let fill = |steps: &mut StepTable| maker.fill_steps(prefer, block, steps);
            let steps = cache.steps(block, prefer, self.spare(steps), fill);
            steps.warm_for(visits);
            if !steps.is_empty() {
                self.walk(block, &steps, counts.as_deref(), walk)?;
            }
        }
        Ok(())
    }

    /// A table is made in the thread's `own`, unless it is to be kept.
    fn spare<'t, T>(&self, own: &'t mut T) -> Option<&'t mut T> {
        (!self.keep_tables).then_some(own)
    }

    /// Passes the block's legs to `answer` in full groups, gathered from several sheets.
    fn in_groups(
        &self,
        block: &Block,
        mut answer: impl FnMut(&[SheetLegs]) -> BudgetResult,
    ) -> BudgetResult {
        let (mut by_sheet, mut gathered) = (Vec::new(), 0);
        for &sheet in self.sheets {
            let mut rest = sheet.legs(block.number);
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

    /// Adds a group's records to their sheets. The counts, the lengths and the words go by each
    /// leg's number in the group.
    #[inline(always)]
    fn record<'w>(
        &self,
        block: &Block,
        by_sheet: &[SheetLegs],
        counts: &[u16],
        lengths: &[u32],
        words: impl Fn(usize) -> &'w [Id],
    ) -> BudgetResult {
        let mut first = 0;
        for &SheetLegs { sheet, legs, is_last } in by_sheet {
            let numbers = first..first + legs.len();
            first = numbers.end;
            let (counts, lengths) = (&counts[numbers.clone()], &lengths[numbers.clone()]);
            let records: &mut LadderRecords = &mut sheet.records();
            let all_words = lengths.iter().sum::<u32>() as usize;
            records.reserve([legs.len(), all_words], &block.span, self.budget)?;
            let mut writer = records.writer(&block.span);
            for (((leg, &count), &length), number) in
                legs.iter().zip(counts).zip(lengths).zip(numbers)
            {
                writer.push(leg.row as usize, count, length as usize, words(number));
            }
            drop(writer);
            records.complete[block.number] = is_last;
        }
        Ok(())
    }

    /// Answers from a table of steps.
    fn walk(
        &self,
        block: &Block,
        steps: &StepTable,
        counts: Option<&BlockTable<u16>>,
        walk: &mut StepWalker,
    ) -> BudgetResult {
        let mut counted = [0; StepWalker::WIDTH];
        self.in_groups(block, |by_sheet| {
            if let Some(counts) = counts {
                let places = counted.iter_mut().zip(pairs(block, by_sheet));
                places.for_each(|(count, (start, end))| *count = counts.get(start, end));
            }
            dispatch!(self.solver.level(), simd => {
                walk.run(simd, &self.solver.index().graph, steps, pairs(block, by_sheet));
                let (ladders, lengths) = walk.ladders();
                self.record(block, by_sheet, &counted, lengths, #[inline(always)] |number| &ladders[number])
            })
        })
    }

    /// Answers from a table of distances.
    fn measure(
        &self,
        block: &Block,
        distances: &BlockTable,
        counts: Option<&BlockTable<u16>>,
    ) -> BudgetResult {
        let graph = &self.solver.index().graph;
        let expect = |start| distances.prefetch(start);
        self.one_by_one(block, expect, |start, end, words| {
            let dag = ShortestLadderDag { graph, distance: |word| distances.get(word, end).into() };
            if self.needs.ladder {
                words.extend(dag.first_ladder(start));
            }
            let count = match (counts, self.needs.count) {
                (Some(counts), _) => counts.get(start, end),
                (None, CountMode::Uniqueness) => 2 - u16::from(dag.has_one_ladder(start)),
                (None, _) => 0,
            };
            (count, usize::from(distances.get(start, end)) + 1)
        })
    }

    /// Answers from the search itself, where legs are too few for a table to be worth making.
    fn probe(&self, block: &Block, search: &BandSearch) -> BudgetResult {
        let graph = &self.solver.index().graph;
        self.one_by_one(
            block,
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
        block: &Block,
        expect: impl Fn(Id),
        find: impl Fn(Id, Id, &mut Vec<Id>) -> (u16, usize),
    ) -> BudgetResult {
        let (mut counts, mut lengths, mut froms) =
            ([0; StepWalker::WIDTH], [0; StepWalker::WIDTH], [0; StepWalker::WIDTH]);
        let mut words = Vec::new();
        self.in_groups(block, |by_sheet| {
            words.clear();
            pairs(block, by_sheet).for_each(|(start, _)| expect(start));
            pairs(block, by_sheet).enumerate().for_each(|(number, (start, end))| {
                froms[number] = words.len();
                let (count, length) = find(start, end, &mut words);
                (counts[number], lengths[number]) = (count, length as u32);
            });
            self.record(block, by_sheet, &counts, &lengths, |number| &words[froms[number]..])
        })
    }
}

#[inline(always)]
fn pairs(block: &Block, by_sheet: &[SheetLegs]) -> impl Iterator<Item = (Id, Id)> {
    let legs = by_sheet.iter().flat_map(|slice| slice.legs);
    legs.map(|leg| (leg.start(), leg.end(block.number)))
}
