//! What differs between one kind of run and another.

use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::TextBuffer;
use crate::bulk::answers::Answer;
use crate::bulk::glances::Glances;
use crate::bulk::sheet::Sheet;
use crate::bulk::sheet_writer::SheetWriter;
#[cfg(feature = "arrow")]
use crate::format::arrow::columns::ColumnRows;
use crate::format::cells::{AddedColumn, CellWriter};
use crate::format::rows::{Cells, Echoes};
use crate::format::text_rows::TextRows;
use crate::solver::Solver;
use crate::solver::terms::Want;

pub(super) trait Job: Sync {
    /// What is kept about a row until its answer is known.
    type Row: Send + Sync;
    /// Figures over some of the rows. They must add up the same however the rows are shared out.
    type Tally: Default + Send;
    type Results;

    fn want(&self) -> Want;

    fn columns(&self) -> Vec<AddedColumn>;

    /// Lets the job spell its commonest cells in advance, for an output that is text.
    fn prepare(&mut self, _sample: TextRows) {}

    /// The memory that it may take for itself.
    fn bytes(&self) -> usize {
        0
    }

    /// Asks for a group of rows, and keeps something about each. Returns a bit for each invalid one.
    fn ask(&self, rows: &[Cells], writer: &mut SheetWriter, kept: &mut Vec<Self::Row>) -> u32;

    /// The progress that [`study`](Self::study) makes for each byte of input. Searching makes one.
    fn study_work(&self) -> u64 {
        0
    }

    /// Sees each sheet's rows together, before any is written, and adds `work` to the progress.
    fn study(&self, _sheet: &Sheet, _kept: &mut [Self::Row], _progress: &Progress, _work: u64) {}

    /// Stops the run before a sheet is written, if one of its rows can have no answer.
    fn admit(&self, _kept: &[Self::Row], _rows_before: u64) -> Result<()> {
        Ok(())
    }

    /// Writes a row's added cells.
    fn write(
        &self,
        row: &Self::Row,
        answer: &Answer,
        out: &mut impl CellWriter,
        tally: &mut Self::Tally,
    );

    /// The same to the end of a row of text, where [`prepare`](Self::prepare) can pay off.
    #[inline(always)]
    fn write_text(
        &self,
        row: &Self::Row,
        answer: &Answer,
        out: &mut TextRows,
        tally: &mut Self::Tally,
    ) {
        self.write(row, answer, out, tally);
        out.end_row();
    }

    /// Writes whole rows of text in a loop of its own, for as long as they are simple enough.
    /// Returns their number.
    fn skim(&self, _: &Echoes, _: Glances, _: &mut TextBuffer, _: &mut Self::Tally) -> usize {
        0
    }

    /// The same for an output in columns.
    #[cfg(feature = "arrow")]
    fn skim_columns(&self, _: Glances, _: &mut ColumnRows, _: &mut Self::Tally) -> usize {
        0
    }

    /// Whether skimming is worth a try.
    fn can_skim(&self) -> bool {
        false
    }

    /// Sees every sheet in order once it is written, for figures that depend on the order.
    fn review(&self, _: &Sheet, _kept: &[Self::Row], _: &mut Self::Tally) -> Result<()> {
        Ok(())
    }

    /// The memory that the rows own, beyond their own size.
    fn heap_bytes(_kept: &[Self::Row]) -> usize {
        0
    }

    fn results(&self, tallies: Vec<Self::Tally>) -> Self::Results;
}

/// What every stage of one run shares.
pub(super) struct Run<'a, J> {
    pub(super) solver: &'a Solver,
    pub(super) job: &'a J,
    pub(super) progress: &'a Progress,
    /// How many chunks are scanned, or formatted, at once.
    pub(super) wave: usize,
    pub(super) chunk_bytes: usize,
}

impl<J> Clone for Run<'_, J> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<J> Copy for Run<'_, J> {}
