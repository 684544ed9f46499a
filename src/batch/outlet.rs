//! The back of the pipeline: formats one wave of chunks while the wave before is written.

use std::io::Write;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::chunk::Chunk;
use super::job::{Job, Run};
use crate::solver::answers::AnswerReader;
use crate::text::TextBuffer;
use crate::{Error, Result};

pub(super) struct Written<T> {
    pub(super) tallies: Vec<T>,
    pub(super) guarded: u64,
    pub(super) searching: Duration,
    pub(super) formatting: Duration,
    pub(super) writing: Duration,
}

/// Where one chunk at a time is formatted.
struct Desk<J: Job> {
    reader: AnswerReader,
    text: TextBuffer,
    tally: J::Tally,
    guarded: u64,
    busy: Duration,
}

impl<J: Job> Desk<J> {
    fn new() -> Self {
        let (reader, text, tally, guarded, busy) = Default::default();
        Self { reader, text, tally, guarded, busy }
    }

    fn start(&mut self, run: Run<J>, chunk: &Chunk<J>) {
        let began = Instant::now();
        self.reader.open(run.solver, &chunk.sheet, chunk.rows.len());
        self.busy += began.elapsed();
        self.fill(run, chunk);
    }

    /// Formats the chunk's next rows, until they end or the buffer is full.
    fn fill(
        &mut self,
        Run { solver, job, dialect, progress, chunk_bytes, .. }: Run<J>,
        chunk: &Chunk<J>,
    ) {
        let (began, full) = (Instant::now(), Outlet::<J>::BUFFER_IN_CHUNKS * chunk_bytes);
        let Self { reader, text, tally, guarded, .. } = self;
        text.truncate(0);
        reader.read(
            solver,
            &chunk.sheet,
            progress,
            #[inline(always)]
            |row, answer| {
                chunk.rows.echo(row, dialect, text);
                *guarded += u64::from(job.write(&chunk.kept[row], answer, text, tally));
                text.push(b"\n");
                if text.len() < full { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        self.busy += began.elapsed();
    }
}

struct Sink<'a, J: Job> {
    out: &'a mut (dyn Write + Send),
    tally: J::Tally,
    busy: Duration,
}

impl<J: Job> Sink<'_, J> {
    fn write(&mut self, run: Run<J>, chunks: &[Chunk<J>], desks: &mut [Desk<J>]) -> Result<()> {
        for (chunk, desk) in chunks.iter().zip(desks) {
            loop {
                run.progress.check()?;
                let began = Instant::now();
                self.out.write_all(desk.text.as_bytes()).map_err(Error::write)?;
                self.busy += began.elapsed();
                if desk.reader.is_done() {
                    break;
                }
                desk.fill(run, chunk);
            }
            run.job.review(&chunk.sheet, &mut self.tally);
            run.progress.add_rows(chunk.rows.len());
            run.progress.add_work(chunk.input_bytes);
        }
        Ok(())
    }
}

pub(super) struct Outlet<'a, J: Job> {
    run: Run<'a, J>,
    sink: Sink<'a, J>,
    desks: [Vec<Desk<J>>; 2],
}

impl<'a, J: Job> Outlet<'a, J> {
    /// Output is usually about seven times the input. What does not fit is formatted in turns.
    pub(super) const BUFFER_IN_CHUNKS: usize = 14;

    pub(super) fn new(run: Run<'a, J>, out: &'a mut (dyn Write + Send)) -> Self {
        let desks = [(); 2].map(|()| std::iter::repeat_with(Desk::new).take(run.wave).collect());
        Self { run, sink: Sink { out, tally: J::Tally::default(), busy: Duration::ZERO }, desks }
    }

    /// Writes a searched window. Must run on the solver's pool.
    pub(super) fn write(&mut self, window: &[Chunk<J>]) -> Result<()> {
        if window.is_empty() {
            return Ok(());
        }
        let Self { run, sink, desks: [ready, free] } = self;
        let mut formatted = &window[..0];
        for wave in window.chunks(run.wave).chain([formatted]) {
            let format = || {
                let desks = free.par_iter_mut().zip(wave).with_max_len(1);
                desks.for_each(|(desk, chunk)| desk.start(*run, chunk));
            };
            rayon::join(|| sink.write(*run, formatted, ready), format).0?;
            std::mem::swap(ready, free);
            formatted = wave;
        }
        sink.out.flush().map_err(Error::write)
    }

    pub(super) fn finish(self) -> Written<J::Tally> {
        let desks = || self.desks.iter().flatten();
        let searching = desks().map(|desk| desk.reader.searching).sum();
        Written {
            guarded: desks().map(|desk| desk.guarded).sum(),
            searching,
            formatting: desks().map(|desk| desk.busy).sum::<Duration>() - searching,
            writing: self.sink.busy,
            tallies: self
                .desks
                .into_iter()
                .flatten()
                .map(|d| d.tally)
                .chain([self.sink.tally])
                .collect(),
        }
    }
}
