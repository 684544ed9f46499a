//! What a command does with each row. The pipeline is the same for all of them.

use std::ops::ControlFlow;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::summary::Summary;
use crate::base::cells::{AddedColumn, CellWriter};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::text::{SOURCE_OFFSET, TextBuffer};
use crate::engine::budget::BUFFER_IN_CHUNKS;
use crate::engine::bulk::answer_reader::{AnswerReader, ShortAnswers};
use crate::engine::bulk::answers::Answer;
use crate::engine::bulk::sheet::Sheet;
use crate::engine::bulk::sheet_writer::SheetWriter;
use crate::engine::bulk::window::HasSheet;
use crate::engine::memory::capacity_bytes;
use crate::engine::solver::Solver;
use crate::engine::terms::AnswerNeeds;
use crate::table::arrow::columns::ColumnBuffer;
use crate::table::output::{OutputBuffer, OutputTable};
use crate::table::rows::{JobCells, ReadTotals, RowValues, ScannedRowBytes, ScannedRows};
use crate::table::text_rows::TextRowBuffer;

/// What a job keeps about one chunk's rows. It is used again for later chunks.
pub(crate) trait KeptRows: Default + Send + Sync {
    /// Forgets the rows. `has_types` says whether the next chunk's format tells text from other
    /// values, which CSV does not.
    fn reset(&mut self, has_types: bool);

    /// The memory held.
    fn bytes(&self) -> usize;
}

impl<T: Send + Sync> KeptRows for Vec<T> {
    fn reset(&mut self, _: bool) {
        self.clear();
    }

    fn bytes(&self) -> usize {
        capacity_bytes(self)
    }
}

/// Adds columns to each row of a table. The pipeline does the reading, searching and writing.
pub(crate) trait Job: Sized + Sync {
    /// What is kept about a chunk's rows until their answers are known.
    type Kept: KeptRows;
    /// Figures over some of the rows, which must add up the same however those are shared out. They
    /// are also a part's record, so they are keyed by spelling and by name, never by id, and every
    /// later release must be able to read them.
    type Totals: Default + Send + Serialize + DeserializeOwned;

    fn needs(&self) -> AnswerNeeds;

    fn columns(&self) -> Vec<AddedColumn>;

    /// The memory that it may take for itself.
    fn bytes(&self) -> usize {
        0
    }

    /// Whether it adds the words of each ladder, which are then most of the output.
    fn writes_ladders(&self) -> bool {
        false
    }

    /// Puts a group of rows on the sheet, and keeps something about each. Returns a bit for each
    /// invalid one.
    fn ask(&self, rows: &[JobCells], writer: &mut SheetWriter, kept: &mut Self::Kept) -> u32;

    /// Asks for further pairs once a chunk is scanned. They follow the chunk's own rows on its
    /// sheet, so they share its tables, and they are not written.
    fn ask_follow_ups(&self, _: &mut SheetWriter, _kept: &mut Self::Kept) {}

    /// The units of progress that [`precompute`](Self::precompute) makes for each byte of input.
    /// Searching makes one.
    fn precompute_work(&self) -> u64 {
        0
    }

    /// Sees each sheet's rows together, before any is written, and adds `work` to the progress.
    fn precompute(&self, _sheet: &Sheet, _kept: &mut Self::Kept, _progress: &Progress, _work: u64) {
    }

    /// Stops the run before a sheet is written, if one of its rows can have no answer.
    fn validate(&self, _kept: &Self::Kept, _rows_before: u64) -> Result<()> {
        Ok(())
    }

    /// Writes a row's added cells.
    fn write(
        &self,
        kept: &Self::Kept,
        row: usize,
        answer: &Answer,
        out: &mut impl CellWriter,
        tally: &mut Self::Totals,
    );

    /// Whether a row that has been written and counted stays in the output.
    #[inline]
    fn keeps(&self, _kept: &Self::Kept, _row: usize, _: &Answer) -> bool {
        true
    }

    /// Writes a chunk's next rows. A job that has a faster way than [`write`](Self::write) for its
    /// commonest rows overrides this.
    fn write_rows(
        &self,
        rows: UnwrittenRows<Self>,
        out: &mut OutputBuffer,
        tally: &mut Self::Totals,
    ) {
        rows.write_each(out, tally);
    }

    /// Sees every sheet in order once it is written, for figures that depend on the order.
    fn tally_in_order(&self, _: &Sheet, _kept: &Self::Kept, _: &mut Self::Totals) -> Result<()> {
        Ok(())
    }

    /// The totals of one output, from the tallies that its rows were counted in.
    fn sum(&self, tallies: Vec<Self::Totals>) -> Self::Totals;

    /// Makes one part's totals small enough for its record.
    fn shrink_for_record(&self, _: &mut Self::Totals) {}

    /// Adds the totals of the part that follows those in `all`.
    fn merge(&self, all: &mut Self::Totals, next: Self::Totals) -> Result<()>;

    /// Works out what follows from the totals of all the rows, and adds any notes about them.
    fn finish(&self, _: &mut Summary<Self::Totals>) {}
}

/// What every stage of one run shares.
pub(super) struct RunContext<'a, J> {
    pub(super) solver: &'a Solver,
    pub(super) job: &'a J,
    pub(super) progress: &'a Progress,
    /// How many chunks may be formatted and not yet written.
    pub(super) formatters: usize,
    pub(super) chunk_bytes: usize,
    /// How many files are read at once.
    pub(super) readers: usize,
}

impl<J> Clone for RunContext<'_, J> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<J> Copy for RunContext<'_, J> {}

/// Some of the input, with all that the stages have worked out about it.
pub(super) struct Chunk<J: Job> {
    pub(super) rows: ScannedRows,
    pub(super) sheet: Sheet,
    pub(super) kept: J::Kept,
    /// The bytes of the file that it came from, before decompression.
    pub(super) input_bytes: u64,
    /// The columns of the output that it goes to.
    pub(super) output: Arc<OutputTable>,
    /// The totals of its file, if it ends a part.
    pub(super) part_totals: Option<ReadTotals>,
}

impl<J: Job> Chunk<J> {
    pub(super) fn new(output: &Arc<OutputTable>) -> Self {
        Self {
            rows: ScannedRows::default(),
            sheet: Sheet::default(),
            kept: J::Kept::default(),
            input_bytes: 0,
            output: Arc::clone(output),
            part_totals: None,
        }
    }

    /// The size of its rows as text once they are answered. Too low a guess costs less than too high.
    pub(super) fn likely_output(&self, job: &J) -> u64 {
        const LADDER_BYTES: usize = 56;
        let ladders = if job.writes_ladders() { self.sheet.rows_with_legs() } else { 0 };
        (self.rows.input_len() + ladders * LADDER_BYTES) as u64
    }

    /// Splits the text into rows, looks their words up, and puts the pairs on the sheet.
    pub(super) fn scan(&mut self, RunContext { solver, job, .. }: RunContext<J>) {
        self.kept.reset(!self.rows.source.is_csv);
        self.sheet.fill(solver, job.needs(), |writer| {
            self.rows.scan(&mut |rows| job.ask(rows, writer, &mut self.kept));
            job.ask_follow_ups(writer, &mut self.kept);
        });
    }
}

impl<J: Job> HasSheet for Chunk<J> {
    fn sheet(&mut self) -> &mut Sheet {
        &mut self.sheet
    }

    fn other_bytes(&self) -> usize {
        self.rows.bytes() + self.kept.bytes()
    }

    fn input_size(&self) -> u64 {
        self.input_bytes
    }

    fn search_work(&self) -> u64 {
        self.input_bytes
    }
}

/// The rows of a searched chunk that have yet to be written.
pub(crate) struct UnwrittenRows<'a, J: Job> {
    pub(super) run: RunContext<'a, J>,
    pub(super) chunk: &'a Chunk<J>,
    pub(super) reader: &'a mut AnswerReader,
    pub(super) values: &'a mut RowValues,
}

type WriteRun<T> = fn(&ScannedRowBytes, ShortAnswers, &mut TextBuffer, &mut T) -> usize;

impl<'a, J: Job> UnwrittenRows<'a, J> {
    pub(crate) fn kept(&self) -> &'a J::Kept {
        &self.chunk.kept
    }

    pub(crate) fn sheet(&self) -> &'a Sheet {
        &self.chunk.sheet
    }

    pub(crate) fn progress(&self) -> &'a Progress {
        self.run.progress
    }

    /// Whether these are all of the chunk's rows.
    pub(crate) fn are_all(&self) -> bool {
        self.reader.is_at_start()
    }

    /// Gives every row to [`Job::write`].
    pub(crate) fn write_each(self, out: &mut OutputBuffer, tally: &mut J::Totals) {
        match out {
            OutputBuffer::Text(out) => self.write_text(out, tally, None::<WriteRun<_>>),
            OutputBuffer::Columns(out) => {
                self.write_columns(out, tally, None::<fn(ShortAnswers, &mut _, &mut _) -> usize>);
            }
        }
    }

    /// `write_run` writes whole rows for as long as it can, and returns their number.
    /// [`Job::write`] takes each of the others.
    #[inline]
    pub(crate) fn write_text(
        self,
        out: &mut TextRowBuffer,
        tally: &mut J::Totals,
        write_run: Option<
            impl Fn(&ScannedRowBytes, ShortAnswers, &mut TextBuffer, &mut J::Totals) -> usize,
        >,
    ) {
        let Self { run, chunk, reader, values } = self;
        let (full, can_copy) =
            (SOURCE_OFFSET + BUFFER_IN_CHUNKS * run.chunk_bytes, chunk.rows.can_copy());
        let write_run = chunk.rows.spans().zip(write_run).map(|(spans, write_run)| {
            move |(out, tally): &mut (&mut TextRowBuffer, &mut J::Totals), answers: ShortAnswers| {
                write_run(&spans, answers, &mut out.text, tally)
            }
        });
        reader.read_in_runs(
            run.solver,
            &chunk.sheet,
            run.progress,
            &mut (out, tally),
            write_run,
            #[inline(always)]
            |(out, tally), row, answer| {
                let (from, guarded) = (out.text.len(), out.guarded);
                if can_copy {
                    chunk.rows.copy_cells(row, &mut out.text);
                } else {
                    out.respell(&chunk.rows, row, values);
                }
                run.job.write(&chunk.kept, row, answer, &mut **out, tally);
                out.end_row();
                if !run.job.keeps(&chunk.kept, row, answer) {
                    out.text.truncate(from);
                    out.guarded = guarded;
                }
                stop_if(out.text.len() >= full)
            },
        );
    }

    /// The same for an output in columns.
    #[inline]
    pub(crate) fn write_columns(
        self,
        out: &mut ColumnBuffer,
        tally: &mut J::Totals,
        write_run: Option<impl Fn(ShortAnswers, &mut ColumnBuffer, &mut J::Totals) -> usize>,
    ) {
        let Self { run, chunk, reader, values } = self;
        // The finished batch is a second copy of the rows.
        let full = BUFFER_IN_CHUNKS * run.chunk_bytes / 2;
        let write_run = write_run.filter(|_| out.takes_runs_of(&chunk.rows)).map(|write_run| {
            move |(out, tally): &mut (&mut ColumnBuffer, &mut J::Totals), answers: ShortAnswers| {
                write_run(answers, out, tally)
            }
        });
        reader.read_in_runs(
            run.solver,
            &chunk.sheet,
            run.progress,
            &mut (&mut *out, tally),
            write_run,
            #[inline(always)]
            |(out, tally), row, answer| {
                out.begin_row(&chunk.rows, row, values);
                run.job.write(&chunk.kept, row, answer, &mut **out, tally);
                if !run.job.keeps(&chunk.kept, row, answer) {
                    out.drop_row(0);
                }
                out.end_row();
                stop_if(out.has_reached(full))
            },
        );
        out.seal(&chunk.rows);
    }
}

#[inline(always)]
fn stop_if(is_full: bool) -> ControlFlow<()> {
    if is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
