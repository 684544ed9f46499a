//! Reads a searched sheet's answers in row order. Rows that no table served get a pair search here.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};

use rayon::prelude::*;

use super::answers::Answer;
use super::records::{LadderRecord, LadderRecords};
use super::sheet::{RowEndpoints, Sheet};
use crate::base::progress::Progress;
use crate::engine::route::SearchDecision;
use crate::engine::scratch::{ScratchGuard, SearchScratch};
use crate::engine::solver::Solver;
use crate::engine::terms::{AnswerNeeds, Count, CountMode, Status};
use crate::index::Index;
use crate::search::counts::SATURATED;
use crate::search::graph::Id;
use crate::search::ids::{IdSlice, ShortLadder};

/// A cursor over one sheet's rows.
#[derive(Default)]
pub(crate) struct AnswerReader {
    next_row: usize,
    rows: usize,
    /// By row: its best record, and the ladders of that length in all its records.
    best: Vec<u32>,
    counts: Vec<u32>,
    ladder: Vec<Id>,
    /// The ladders and counts of the next few rows that have no record.
    searched: VecDeque<(Vec<Id>, Count)>,
}

impl AnswerReader {
    /// Moves to the top of `sheet`, whose first `rows` will be read, and picks their best records.
    pub(crate) fn open(&mut self, solver: &Solver, sheet: &Sheet, rows: usize) {
        let (needs, records) = (sheet.needs, sheet.records());
        (self.next_row, self.rows) = (0, rows);
        self.searched.clear();
        self.best.clear();
        self.best.resize(sheet.rows() + ROWS_AHEAD, NO_RECORD);
        self.counts.clear();
        self.counts.resize(if needs.count == CountMode::No { 0 } else { sheet.rows() }, 0);

        let (best, counts) = (&mut self.best[..], &mut self.counts[..]);
        let has_unlisted = sheet.has_unlisted();
        for (offset, record) in records.iter() {
            let count = counts.get_mut(record.row);
            // Only a row with an unlisted endpoint has several records.
            match if has_unlisted { best[record.row] } else { NO_RECORD } {
                NO_RECORD => count.into_iter().for_each(|count| *count = known_count(record)),
                other if is_better_record(solver, needs, &records, [offset, other], count) => {}
                _ => continue,
            }
            best[record.row] = offset;
        }

        // A row with an unanswered leg, or too many ladders for a table, starts again as a pair search.
        for (block, _) in records.complete.iter().enumerate().filter(|(_, complete)| !**complete) {
            sheet.legs(block).iter().for_each(|leg| self.best[leg.row as usize] = NO_RECORD);
        }
        for (best, _) in self.best.iter_mut().zip(&self.counts).filter(|(_, n)| **n == u32::MAX) {
            *best = NO_RECORD;
        }
    }

    pub(crate) fn is_at_start(&self) -> bool {
        self.next_row == 0
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.next_row == self.rows
    }

    /// Opens `sheet` and visits its rows from `first_row` on, unless the run is cancelled.
    #[inline]
    pub(crate) fn read(
        &mut self,
        solver: &Solver,
        sheet: &Sheet,
        first_row: usize,
        progress: &Progress,
        mut visit: impl FnMut(usize, &Answer),
    ) {
        self.open(solver, sheet, sheet.rows());
        self.next_row = first_row;
        let no_runs = None::<fn(&mut (), ShortAnswers) -> usize>;
        self.read_in_runs(
            solver,
            sheet,
            progress,
            &mut (),
            no_runs,
            #[inline(always)]
            |(), row, it| {
                visit(row, it);
                ControlFlow::Continue(())
            },
        );
    }

    /// Visits the open sheet's next rows, until it ends, `visit` breaks or the run is cancelled. Each
    /// run of rows is first offered to `take_run`, which says how many it took.
    #[inline]
    pub(crate) fn read_in_runs<T>(
        &mut self,
        solver: &Solver,
        sheet: &Sheet,
        progress: &Progress,
        state: &mut T,
        mut take_run: Option<impl FnMut(&mut T, ShortAnswers) -> usize>,
        mut visit: impl FnMut(&mut T, usize, &Answer) -> ControlFlow<()>,
    ) {
        let (index, records) = (solver.index(), &*sheet.records());
        let mut count = Count::small(0);
        while !self.is_done() {
            let (row, best) = (self.next_row, &self.best[..]);
            if take_run.is_some() && sheet.pairs[row].iter().all(|it| it.id().is_some()) {
                let answers = ShortAnswers { sheet, records, best, rows: row..self.rows };
                self.next_row += take_run.as_mut().map_or(0, |take| take(state, answers));
                if self.is_done() {
                    return;
                }
            }
            let (row, offset) = (self.next_row, best[self.next_row]);
            records.prefetch(best[row + ROWS_AHEAD]);
            let (status, endpoints) = (sheet.statuses[row], sheet.pairs[row]);
            let (mut length, mut listed) = (0, IdSlice::NONE);
            if let Some(&known) = self.counts.get(row) {
                count = Count::small(known.into());
            }
            if offset != NO_RECORD {
                let record = records.get(offset);
                (length, listed) = (record.length, records.words(record, &mut self.ladder));
            } else if status == Status::Found {
                let Some(found) = self.next_searched(solver, sheet, progress) else { return };
                (self.ladder, count) = found;
                length = self.ladder.len();
                listed =
                    if sheet.needs.ladder { IdSlice::wide(&self.ladder) } else { IdSlice::NONE };
            }
            self.next_row += 1;
            let (length, count) = (length as u32, &count);
            let answer = Answer { index, sheet, status, endpoints, length, listed, count };
            if visit(state, row, &answer).is_break() {
                return;
            }
        }
    }

    /// Pair searches run ahead in parallel, but never so far that their ladders take much memory.
    #[inline(never)]
    fn next_searched(
        &mut self,
        solver: &Solver,
        sheet: &Sheet,
        progress: &Progress,
    ) -> Option<(Vec<Id>, Count)> {
        if self.searched.is_empty() && !progress.is_cancelled() {
            let longest = solver.bands().iter().map(|band| band.hops_bound as usize).max();
            let ahead = (100_000 / longest.unwrap_or(1)).clamp(1, 1024);
            let is_open =
                |&row: &usize| self.best[row] == NO_RECORD && sheet.statuses[row] == Status::Found;
            let rows: Vec<usize> = (self.next_row..self.rows).filter(is_open).take(ahead).collect();
            let search =
                |guard: &mut ScratchGuard, &row: &usize| search_row(solver, guard, sheet, row);
            let searched = rows.par_iter().map_init(|| solver.scratch(), search);
            self.searched = searched.collect::<Vec<_>>().into();
        }
        self.searched.pop_front()
    }
}

/// Says whether a record beats its row's best so far, and adds its ladders to the row's `count`.
#[inline(never)]
fn is_better_record(
    solver: &Solver,
    needs: AnswerNeeds,
    records: &LadderRecords,
    offsets: [u32; 2],
    count: Option<&mut u32>,
) -> bool {
    let ([own, other], weights) = (offsets.map(|it| records.get(it)), solver.weights(needs.prefer));
    if let Some(count) = count.filter(|_| own.length <= other.length) {
        *count =
            known_count(own).saturating_add(if own.length == other.length { *count } else { 0 });
    }
    if own.length != other.length && weights.is_none_or(|weights| weights.hops_first) {
        return own.length < other.length;
    }
    let [mut a, mut b] = Default::default();
    let (words, other_words) = (records.words(own, &mut a), records.words(other, &mut b));
    let weigh = |words: IdSlice| weights.map(|weights| weights.of_all(words.iter()));
    let rank = |word| solver.index().graph.rank(word);
    let by_cost = (weigh(words), own.length).cmp(&(weigh(other_words), other.length));
    let first_difference = || words.iter().zip(other_words.iter()).find(|(a, b)| a != b);
    by_cost.is_lt() || by_cost.is_eq() && first_difference().is_some_and(|(a, b)| rank(a) < rank(b))
}

/// `u32::MAX` means that the count passed what a table can hold.
fn known_count(record: LadderRecord) -> u32 {
    if record.count == SATURATED { u32::MAX } else { record.count.into() }
}

fn search_row(
    solver: &Solver,
    scratch: &mut SearchScratch,
    sheet: &Sheet,
    row: usize,
) -> (Vec<Id>, Count) {
    let ([start, end], needs) =
        (sheet.pairs[row].map(|endpoint| sheet.word(endpoint)), sheet.needs);
    let SearchScratch { pair, guided, weighted_pair, seeds, .. } = scratch;
    match solver.route(&start, &end, seeds) {
        SearchDecision::Refused(_) => {
            unreachable!("the row was found to have a ladder when it was asked")
        }
        SearchDecision::Direct(listed) => return (listed, Count::small(1)),
        SearchDecision::Search => {}
    }
    let weights = solver.weights(needs.prefer);
    let ladder = match weights {
        Some(weights) => Some(solver.search_weighted(weighted_pair, weights, seeds)),
        None if needs.count == CountMode::No => solver.search_guided(guided, &end, seeds),
        None => None,
    };
    let lightest = match ladder {
        Some(ladder) if needs.count == CountMode::No => return (ladder, Count::small(0)),
        other => other,
    };
    let (dag, starts) = solver.search_pair(pair, seeds);
    let count = match needs.count {
        CountMode::No => Count::small(0),
        CountMode::Uniqueness if starts.len() > 1 => Count::small(2),
        CountMode::Uniqueness => Count::small(2 - u64::from(dag.has_one_ladder(starts[0]))),
        CountMode::Exact => Count::new(&dag.count(&starts)),
    };
    (lightest.unwrap_or_else(|| dag.first_ladder(starts[0]).collect()), count)
}

pub(super) const NO_RECORD: u32 = u32::MAX;
/// Records lie in the order of their end words, so each is fetched this many rows ahead.
pub(super) const ROWS_AHEAD: usize = 12;

#[derive(Clone, Copy)]
pub(crate) enum ShortAnswer<'a> {
    /// One between listed endpoints.
    Ladder(ShortLadder<'a>),
    NoLadder(Status),
}

impl ShortAnswer<'_> {
    #[inline(always)]
    pub(crate) fn status(self) -> Status {
        if let Self::NoLadder(status) = self { status } else { Status::Found }
    }

    #[inline(always)]
    pub(crate) fn hops(self) -> Option<u32> {
        if let Self::Ladder(ladder) = self { Some(ladder.len() as u32 - 1) } else { None }
    }
}

/// Some rows of a sheet that wants ladders and no counts.
pub(crate) struct ShortAnswers<'a> {
    pub(super) sheet: &'a Sheet,
    pub(super) records: &'a LadderRecords,
    /// By row, and for [`ROWS_AHEAD`] more: its record.
    pub(super) best: &'a [u32],
    pub(crate) rows: Range<usize>,
}

impl<'a> ShortAnswers<'a> {
    /// Those of the row at this place in the run.
    #[inline(always)]
    pub(crate) fn endpoints(&self, index: &'a Index, place: usize) -> RowEndpoints<'a> {
        RowEndpoints { index, sheet: self.sheet, pair: self.sheet.pairs[self.rows.start + place] }
    }

    /// `None` for a row that must be read as a full [`Answer`](super::answers::Answer).
    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Option<ShortAnswer<'a>>> {
        let (records, rows) = (self.records, self.rows.clone());
        let (pairs, statuses) =
            (&self.sheet.pairs[rows.clone()], &self.sheet.statuses[rows.clone()]);
        let has_unlisted = self.sheet.has_unlisted();
        let ahead = &self.best[rows.start + ROWS_AHEAD..];
        self.best[rows].iter().zip(ahead).zip(pairs).zip(statuses).map(
            #[inline(always)]
            move |(((&offset, &later), pair), status)| {
                records.prefetch(later);
                match offset {
                    NO_RECORD => {
                        (*status != Status::Found).then_some(ShortAnswer::NoLadder(*status))
                    }
                    _ if has_unlisted && pair.iter().any(|it| it.id().is_none()) => None,
                    _ => records.short_ladder(offset).map(ShortAnswer::Ladder),
                }
            },
        )
    }
}
