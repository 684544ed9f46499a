//! What is kept about a chunk's rows between reading and writing them.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::groups::GroupTotals;
use super::outcome::{AnswerStore, TextList};
use super::pairs::PairTotals;
use super::terms::Grade;
use super::totals::FailedRow;
use crate::base::error::excerpt;
use crate::base::progress::Progress;
use crate::engine::bulk::answer_reader::AnswerReader;
use crate::engine::bulk::sheet::Sheet;
use crate::engine::solver::Solver;
use crate::index::Index;
use crate::run::pipeline::job::KeptRows;

/// The words that are shown before a fault, and from it on.
const WORDS_AROUND: [usize; 2] = [11, 6];

const NO_LADDER: u32 = u32::MAX;
const UNWRITTEN: u32 = u32::MAX - 1;

/// Each list is by row, and is empty if the run does not need it.
#[derive(Default)]
pub(crate) struct CheckedRows {
    pub(crate) answers: AnswerStore,
    pub(crate) has_types: bool,
    pub(crate) groups: TextList,
    /// The fewest hops, which the thread that writes a row records for the in-order tally.
    best: Vec<AtomicU32>,
    /// Counted once the last row is written.
    group_totals: Mutex<GroupTotals>,
    /// The hops of the follow-up pairs, which `left` needs.
    searched: OnceLock<Vec<Option<u32>>>,
}

impl CheckedRows {
    /// Makes room for [`set_best`](Self::set_best) in every row so far.
    pub(crate) fn expect_best(&mut self) {
        self.best.resize_with(self.answers.outcomes.len(), || UNWRITTEN.into());
    }

    #[inline]
    pub(crate) fn set_best(&self, row: usize, best: Option<u32>) {
        self.best.get(row).inspect(|place| place.store(best.unwrap_or(NO_LADDER), Relaxed));
    }

    pub(crate) fn is_written(&self) -> bool {
        self.best.last().is_some_and(|best| best.load(Relaxed) != UNWRITTEN)
    }

    /// The grade of a row that has been written.
    pub(crate) fn grade(&self, row: usize) -> Grade {
        let best = Some(self.best[row].load(Relaxed)).filter(|&best| best != NO_LADDER);
        self.answers.outcomes[row].grade(best)
    }

    pub(crate) fn count_groups(&self, index: &Index, sheet: &Sheet) {
        let row = |row| (self.groups.get(row), sheet.pair(index, row), self.grade(row));
        self.swap_group_totals(GroupTotals::of((0..self.best.len()).map(row)));
    }

    pub(crate) fn swap_group_totals(&self, totals: GroupTotals) -> GroupTotals {
        std::mem::replace(
            &mut self.group_totals.lock().unwrap_or_else(PoisonError::into_inner),
            totals,
        )
    }

    /// Reads the hops of the follow-up pairs, which come after the chunk's own rows on its sheet.
    pub(crate) fn read_follow_ups(&self, solver: &Solver, sheet: &Sheet, progress: &Progress) {
        self.searched.get_or_init(|| {
            let own_rows = self.answers.outcomes.len();
            let mut hops = vec![None; own_rows];
            let mut asked = (0..own_rows).filter(|&row| self.answers.follow_up(row).is_some());
            let mut reader = AnswerReader::default();
            reader.open(solver, sheet, sheet.rows());
            reader.skip_to(own_rows);
            reader.read(solver, sheet, progress, |_, answer| {
                asked.next().inspect(|&row| hops[row] = answer.hops());
                ControlFlow::Continue(())
            });
            hops
        });
    }

    pub(crate) fn left(&self, row: usize, best: Option<u32>) -> Option<u32> {
        self.answers.left(row, best, |_| self.searched.get()?[row])
    }

    /// A row that has been written, in a chunk that follows `rows_before` others.
    pub(crate) fn failure(
        &self,
        index: &Index,
        pair: [&str; 2],
        rows_before: u64,
        row: usize,
    ) -> FailedRow {
        let (Grade { at, best, .. }, words) = (self.grade(row), self.answers.words(row));
        let fault = at.map_or(0, |at| at as usize - 1);
        let shown = fault.saturating_sub(WORDS_AROUND[0])..words.len().min(fault + WORDS_AROUND[1]);
        let spell = |&word| excerpt(self.answers.spell(index, word));
        FailedRow {
            row: rows_before + row as u64 + 1,
            group: self.groups.get(row).to_owned(),
            start: pair[0].to_owned(),
            end: pair[1].to_owned(),
            at,
            best,
            said: self.answers.said.get(row).to_owned(),
            words_before: shown.start,
            words_after: words.len() - shown.end,
            words: words[shown].iter().map(spell).collect(),
        }
    }
}

impl KeptRows for CheckedRows {
    fn reset(&mut self, has_types: bool) {
        *self = Self { has_types, ..Self::default() };
    }

    fn bytes(&self) -> usize {
        self.answers.bytes() + self.groups.bytes() + self.best.len() * PairTotals::ENTRY_BYTES / 2
    }
}
