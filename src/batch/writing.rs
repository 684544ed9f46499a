//! The back of the pipeline: formats one wave of chunks while the wave before is written.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::chunk::Chunk;
use super::job::{Job, Run};
use crate::base::error::Result;
use crate::base::message::Message;
use crate::bulk::answer_reader::AnswerReader;
use crate::bulk::glances::Glances;
use crate::format::buffer::Buffer;
use crate::format::output::Output;
use crate::format::record::Record;
use crate::format::sink::Sink;
use crate::format::text_rows::TextRows;

/// Output is usually about seven times the input. What does not fit is formatted in turns.
pub(super) const BUFFER_IN_CHUNKS: usize = 14;

pub(super) struct Written<T> {
    pub(super) tallies: Vec<T>,
    pub(super) notes: Vec<Message>,
    pub(super) searching: Duration,
    pub(super) formatting: Duration,
    pub(super) writing: Duration,
}

struct ChunkFormatter<J: Job> {
    reader: AnswerReader,
    rows: Buffer,
    record: Record,
    tally: J::Tally,
    busy: Duration,
}

impl<J: Job> ChunkFormatter<J> {
    fn new(rows: Buffer) -> Self {
        let (reader, record, tally, busy) = Default::default();
        Self { reader, rows, record, tally, busy }
    }

    fn start(&mut self, run: Run<J>, chunk: &Chunk<J>) {
        let began = Instant::now();
        self.reader.open(run.solver, &chunk.sheet, chunk.rows.len());
        self.busy += began.elapsed();
        self.fill(run, chunk);
    }

    /// A long row may have stretched its buffers past their share.
    fn shrink(&mut self, run: Run<J>) {
        self.rows.shrink_to((BUFFER_IN_CHUNKS + 1) * run.chunk_bytes);
        self.record.shrink_to(run.chunk_bytes);
    }

    /// Formats the chunk's next rows, until they end or the buffer is full.
    fn fill(&mut self, Run { solver, job, progress, chunk_bytes, .. }: Run<J>, chunk: &Chunk<J>) {
        let (began, full) = (Instant::now(), BUFFER_IN_CHUNKS * chunk_bytes);
        let (Self { reader, rows, record, tally, .. }, can_echo) =
            (&mut *self, chunk.rows.can_echo());
        let unless =
            |is_full| if is_full { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        match rows {
            Buffer::Text(rows) => reader.skim_and_read(
                solver,
                &chunk.sheet,
                progress,
                &mut (rows, tally),
                chunk.rows.echoes().filter(|_| job.can_skim()).map(|echoes| {
                    move |(rows, tally): &mut (&mut TextRows, &mut J::Tally), glances: Glances| {
                        job.skim(&echoes, glances, &mut rows.text, tally)
                    }
                }),
                #[inline(always)]
                |(rows, tally), row, answer| {
                    if can_echo {
                        chunk.rows.echo(row, &mut rows.text);
                    } else {
                        rows.respell(&chunk.rows, row, record);
                    }
                    job.write_text(&chunk.kept[row], answer, rows, tally);
                    unless(rows.text.len() >= full)
                },
            ),
            #[cfg(feature = "arrow")]
            Buffer::Columns(rows) => {
                let can_skim = job.can_skim() && rows.takes_runs_of(&chunk.rows);
                reader.skim_and_read(
                    solver,
                    &chunk.sheet,
                    progress,
                    &mut (&mut **rows, tally),
                    can_skim.then_some(|(rows, tally): &mut (&mut _, &mut _), glances: Glances| {
                        job.skim_columns(glances, rows, tally)
                    }),
                    #[inline(always)]
                    |(rows, tally), row, answer| {
                        rows.begin_row(&chunk.rows, row, record);
                        job.write(&chunk.kept[row], answer, &mut **rows, tally);
                        rows.end_row();
                        // The batch is a second copy.
                        unless(rows.has_reached(full / 2))
                    },
                );
                rows.seal(&chunk.rows);
            }
        }
        self.busy += began.elapsed();
    }
}

struct Drain<'a, J: Job> {
    output: Output<'a, &'a mut (dyn Sink + Send)>,
    tally: J::Tally,
    rows: u64,
    busy: Duration,
}

impl<J: Job> Drain<'_, J> {
    fn write(
        &mut self,
        run: Run<J>,
        chunks: &[Chunk<J>],
        formatters: &mut [ChunkFormatter<J>],
    ) -> Result<()> {
        for (chunk, formatter) in chunks.iter().zip(formatters) {
            run.job.admit(&chunk.kept, self.rows)?;
            self.rows += chunk.rows.len() as u64;
            loop {
                run.progress.check()?;
                let began = Instant::now();
                self.output.write(&mut formatter.rows)?;
                self.busy += began.elapsed();
                if formatter.reader.is_done() {
                    break;
                }
                formatter.fill(run, chunk);
            }
            formatter.shrink(run);
            run.job.review(&chunk.sheet, &chunk.kept, &mut self.tally)?;
            run.progress.add_rows(chunk.rows.len());
            run.progress.add_work(chunk.input_bytes);
        }
        Ok(())
    }
}

pub(super) struct Writing<'a, J: Job> {
    run: Run<'a, J>,
    sink: Drain<'a, J>,
    /// Those whose rows are being written, and those that are formatting the next.
    formatters: [Vec<ChunkFormatter<J>>; 2],
}

impl<'a, J: Job> Writing<'a, J> {
    pub(super) fn new(run: Run<'a, J>, output: Output<'a, &'a mut (dyn Sink + Send)>) -> Self {
        let wave = |()| (0..run.wave).map(|_| ChunkFormatter::new(output.buffer())).collect();
        let formatters = [(); 2].map(wave);
        let sink = Drain { output, tally: J::Tally::default(), rows: 0, busy: Duration::ZERO };
        Self { run, sink, formatters }
    }

    /// Writes a searched window. Must run on the solver's pool.
    pub(super) fn write(&mut self, window: &[Chunk<J>]) -> Result<()> {
        if window.is_empty() {
            return Ok(());
        }
        let Self { run, sink, formatters: [ready, free] } = self;
        let mut formatted = &window[..0];
        for wave in window.chunks(run.wave).chain([formatted]) {
            let format = || {
                let formatters = free.par_iter_mut().zip(wave).with_max_len(1);
                formatters.for_each(|(formatter, chunk)| formatter.start(*run, chunk));
            };
            rayon::join(|| sink.write(*run, formatted, ready), format).0?;
            std::mem::swap(ready, free);
            formatted = wave;
        }
        sink.output.flush()
    }

    /// `guarded` counts the input's own cells that were given a `'`.
    pub(super) fn finish(self, guarded: u64) -> Result<Written<J::Tally>> {
        let Self { sink: Drain { mut output, tally, busy, .. }, formatters, .. } = self;
        let all = || formatters.iter().flatten();
        let searching = all().map(|formatter| formatter.reader.searching).sum();
        output.guarded += guarded;
        Ok(Written {
            notes: output.finish()?,
            searching,
            formatting: all().map(|formatter| formatter.busy).sum::<Duration>() - searching,
            writing: busy,
            tallies: formatters.into_iter().flatten().map(|it| it.tally).chain([tally]).collect(),
        })
    }
}
