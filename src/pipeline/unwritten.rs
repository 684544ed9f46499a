//! The loops that write a chunk's rows into a buffer, until they end or the buffer is full.

use std::ops::ControlFlow;

use super::chunk::Chunk;
use super::job::{Job, RunContext};
use super::write::BUFFER_IN_CHUNKS;
use crate::base::progress::Progress;
use crate::base::text::{SOURCE_OFFSET, TextBuffer};
use crate::bulk::answer_reader::AnswerReader;
use crate::bulk::answers::Answer;
use crate::bulk::sheet::Sheet;
use crate::bulk::short_answers::ShortAnswers;
#[cfg(feature = "arrow")]
use crate::format::arrow::columns::ColumnBuffer;
use crate::format::buffer::OutputBuffer;
use crate::format::row_values::RowValues;
use crate::format::rows::ScannedRowBytes;
use crate::format::text_rows::TextRowBuffer;

/// The rows of a searched chunk that have yet to be written.
pub(crate) struct UnwrittenRows<'a, J: Job> {
    pub(super) run: RunContext<'a, J>,
    pub(super) chunk: &'a Chunk<J>,
    pub(super) reader: &'a mut AnswerReader,
    pub(super) values: &'a mut RowValues,
}

type WriteRun<T> = fn(&ScannedRowBytes, ShortAnswers, &mut TextBuffer, &mut T) -> usize;

/// For a job that writes no rows in runs.
pub(crate) fn no_runs<T>() -> Option<WriteRun<T>> {
    None
}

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

    /// Gives every row to [`Job::write`].
    pub(crate) fn write_each(self, out: &mut OutputBuffer, tally: &mut J::Tally) {
        let (job, kept) = (self.run.job, self.kept());
        match out {
            OutputBuffer::Text(out) => {
                self.write_text(out, tally, no_runs(), |row, answer, out, tally| {
                    job.write(kept, row, answer, out, tally);
                    out.end_row();
                })
            }
            #[cfg(feature = "arrow")]
            OutputBuffer::Columns(out) => {
                self.write_columns(out, tally, None::<fn(ShortAnswers, &mut _, &mut _) -> usize>);
            }
        }
    }

    /// `write_run` writes whole rows for as long as it can, and returns their number. `write_row`
    /// takes each of the others, from its first added cell to its end.
    #[inline]
    pub(crate) fn write_text(
        self,
        out: &mut TextRowBuffer,
        tally: &mut J::Tally,
        write_run: Option<
            impl Fn(&ScannedRowBytes, ShortAnswers, &mut TextBuffer, &mut J::Tally) -> usize,
        >,
        write_row: impl Fn(usize, &Answer, &mut TextRowBuffer, &mut J::Tally),
    ) {
        let Self { run, chunk, reader, values } = self;
        let (full, can_copy) =
            (SOURCE_OFFSET + BUFFER_IN_CHUNKS * run.chunk_bytes, chunk.rows.can_copy());
        let write_run = chunk.rows.spans().zip(write_run).map(|(spans, write_run)| {
            move |(out, tally): &mut (&mut TextRowBuffer, &mut J::Tally), answers: ShortAnswers| {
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
                if can_copy {
                    chunk.rows.copy_cells(row, &mut out.text);
                } else {
                    out.respell(&chunk.rows, row, values);
                }
                write_row(row, answer, out, tally);
                stop_if(out.text.len() >= full)
            },
        );
    }

    /// The same for an output in columns, where [`Job::write`] takes the other rows.
    #[cfg(feature = "arrow")]
    #[inline]
    pub(crate) fn write_columns(
        self,
        out: &mut ColumnBuffer,
        tally: &mut J::Tally,
        write_run: Option<impl Fn(ShortAnswers, &mut ColumnBuffer, &mut J::Tally) -> usize>,
    ) {
        let Self { run, chunk, reader, values } = self;
        // The finished batch is a second copy of the rows.
        let full = BUFFER_IN_CHUNKS * run.chunk_bytes / 2;
        let write_run = write_run.filter(|_| out.takes_runs_of(&chunk.rows)).map(|write_run| {
            move |(out, tally): &mut (&mut ColumnBuffer, &mut J::Tally), answers: ShortAnswers| {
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
