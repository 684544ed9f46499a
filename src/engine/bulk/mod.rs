//! Many pairs at once.
//!
//! Pairs are written on [`sheet`]s. A [`window`] of sheets is searched band by band, as [`plan`]
//! decides, and the [`answers`] are then read off each sheet in order. This file does so for rows
//! that are already in memory.

pub(crate) mod answer_reader;
pub(crate) mod answers;
pub(crate) mod columns;
mod plan;
mod records;
pub(crate) mod sheet;
pub(crate) mod sheet_writer;
mod tables;
pub(crate) mod window;

use std::ops::Range;

use rayon::prelude::*;

use self::answer_reader::AnswerReader;
use self::answers::Answer;
use self::sheet::Sheet;
use self::sheet_writer::SheetWriter;
use self::window::{HasSheet, WindowSearch};
use super::solver::Solver;
use super::terms::{AnswerNeeds, Column};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::{GROUP, PaddedStr};

/// A sheet, and the number of its first row.
impl HasSheet for (Sheet, usize) {
    fn sheet(&mut self) -> &mut Sheet {
        &mut self.0
    }

    fn input_size(&self) -> u64 {
        self.0.rows() as u64
    }
}

/// A run over rows numbered from zero.
pub(crate) struct InMemoryRun<'a> {
    pub(crate) solver: &'a Solver,
    pub(crate) needs: AnswerNeeds,
    pub(crate) progress: &'a Progress,
    pub(crate) memory: usize,
}

impl InMemoryRun<'_> {
    /// Lets `ask` add each range of rows, and folds each range's answers into one `T`.
    pub(crate) fn run<T: Default + Send>(
        &self,
        rows: usize,
        ask: impl Fn(Range<usize>, &mut SheetWriter) + Sync,
        fold: impl Fn(&mut T, &Answer) + Sync,
    ) -> Result<Vec<T>> {
        let (Self { solver, progress, .. }, mut parts) = (self, Vec::new());
        let read = |reader: &mut AnswerReader, (sheet, _): &(Sheet, usize)| {
            let mut part = T::default();
            reader.read(solver, sheet, 0, progress, |_, answer| fold(&mut part, answer));
            part
        };
        self.each_window(rows, ask, |window| {
            let of_window = window.par_iter().map_init(Default::default, read);
            solver.pool().install(|| parts.par_extend(of_window));
            progress.check()
        })?;
        Ok(parts)
    }

    /// Gives `take` the searched sheets of each window in turn, on the calling thread.
    pub(crate) fn each_window(
        &self,
        rows: usize,
        ask: impl Fn(Range<usize>, &mut SheetWriter) + Sync,
        mut take: impl FnMut(&[(Sheet, usize)]) -> Result<()>,
    ) -> Result<()> {
        let Self { solver, needs, progress, memory } = *self;
        let sheets = 2 * solver.threads();
        let sheet_rows = (memory / sheets / 4096).min(rows.div_ceil(sheets)).clamp(256, 20_000);
        let sheet_count = rows.div_ceil(sheet_rows);
        let mut windows = WindowSearch::new(solver, needs, progress, memory, Some(rows as u64));
        let (mut spare, mut filled, mut taken) = (Vec::new(), 0, 0);
        while taken < sheet_count {
            let fill_wave = |sheets: &mut Vec<(Sheet, usize)>, most: usize| {
                let (from, count) = (sheets.len(), most.min(sheet_count - filled));
                sheets.resize_with(from + count, || spare.pop().unwrap_or_default());
                sheets[from..].par_iter_mut().enumerate().for_each(|(number, (sheet, first))| {
                    *first = (filled + number) * sheet_rows;
                    let range = *first..rows.min(*first + sheet_rows);
                    sheet.fill(solver, needs, |writer| ask(range, writer));
                });
                filled += count;
                filled < sheet_count && !progress.is_cancelled()
            };
            let window = solver.pool().install(|| windows.next(fill_wave))?;
            take(&window)?;
            taken += window.len();
            spare = window;
        }
        Ok(())
    }
}

impl Solver {
    /// Solves `rows` pairs on the pool, finding what `columns` need.
    ///
    /// The rows are cut into parts. `pairs` gives the starts and ends of one part's range; if it
    /// gives too few, the rest are invalid. `fold` then sees that part's answers in order. The
    /// parts are returned in order. See [`Answer`] for an example.
    pub fn solve_all<'p, T, I>(
        &self,
        rows: usize,
        columns: &[Column],
        progress: &Progress,
        pairs: impl Fn(Range<usize>) -> I + Sync,
        fold: impl Fn(&mut T, &Answer) + Sync,
    ) -> Result<Vec<T>>
    where
        T: Default + Send,
        I: IntoIterator<Item = (&'p str, &'p str)>,
    {
        let ask = |range: Range<usize>, writer: &mut SheetWriter| {
            let mut pairs = pairs(range.clone()).into_iter().fuse();
            let mut group = [[PaddedStr::default(); 2]; GROUP];
            for first in range.clone().step_by(GROUP) {
                let group = &mut group[..GROUP.min(range.end - first)];
                group.fill_with(|| {
                    <[&str; 2]>::from(pairs.next().unwrap_or_default()).map(PaddedStr::from)
                });
                writer.ask(group);
            }
        };
        let (needs, memory) = (self.needs(columns)?, self.budget().for_run());
        let parts = InMemoryRun { solver: self, needs, progress, memory }.run(rows, ask, fold)?;
        progress.add_rows(rows);
        Ok(parts)
    }
}
