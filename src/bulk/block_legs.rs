//! Answers the legs of one block from its tables, and adds the records to their sheets.

use fearless_simd::dispatch;

use super::records::{OverBudget, RecordGroup};
use super::sheet::{Leg, Sheet};
use super::tables::BlockSearch;
use crate::base::prefetch::{Prefetcher, prefetch};
use crate::search::band::{BandSearch, Block};
use crate::search::dag::ShortestLadderDag;
use crate::search::graph::Id;
use crate::search::steps::StepTable;
use crate::search::table::BlockTable;
use crate::search::walk::{StepWalker, WalkPair};
use crate::solver::terms::CountMode;

/// How far ahead a table's rows are prefetched.
const PAIRS_AHEAD: usize = 16;

/// Some of a block's legs on one sheet.
struct SheetLegs<'a> {
    sheet: &'a Sheet,
    legs: &'a [Leg],
    is_last: bool,
}

/// The legs of a block whose end words have a lane in some table.
pub(super) struct BlockLegs<'a, L> {
    pub(super) search: &'a BlockSearch<'a>,
    pub(super) block: &'a Block,
    pub(super) lane_of: L,
    /// Whether the block has no other legs left to answer.
    pub(super) is_last: bool,
}

impl<L: Fn(Id) -> Option<u8>> BlockLegs<'_, L> {
    /// Answers from a table of steps, while the `upcoming` one is fetched.
    pub(super) fn walk(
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
    pub(super) fn measure(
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
    pub(super) fn probe(&self, search: &BandSearch) -> Result<(), OverBudget> {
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
        for &sheet in self.search.sheets {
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
