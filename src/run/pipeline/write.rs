//! The back of the pipeline: formats one wave of chunks while the wave before is written.
//!
//! The chunks go to one output, or else the output changes file where a part ends.

use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::job::{Chunk, Job, RunContext, UnwrittenRows};
use crate::base::error::{Error, ErrorKind, Result};
use crate::engine::bulk::answer_reader::AnswerReader;
use crate::table::compress::Compression;
use crate::table::input::Input;
use crate::table::input::format::Format;
use crate::table::options::OutputFormat;
use crate::table::output::{Output, OutputBuffer, OutputResources, OutputTable};
use crate::table::reader::ReadTotals;
use crate::table::rows::RowValues;
use crate::table::sink::Sink;
use crate::table::storage::WritebackFile;

/// The parts that a run is to make, numbered from 0, and where they go.
pub(crate) trait PartStore<J: Job>: Sync {
    fn input(&self, part: usize) -> Result<Input>;

    /// Dropping all of what it returns discards the part.
    fn create(&self, part: usize) -> Result<(Arc<File>, Option<Compression>, Publish<'_, J>)>;

    /// The name for an error: that of the part's result if `is_result`, else of its input.
    fn name(&self, part: usize, is_result: bool) -> String;
}

/// Takes a part, to appear soon, once all of it has been written and the output has let go of its file.
pub(crate) type Publish<'a, J> = Box<dyn FnOnce(&J, WrittenOutput<J>) -> Result<()> + Send + 'a>;

pub(crate) struct WrittenOutput<J: Job> {
    pub(crate) format: Format,
    pub(crate) read: ReadTotals,
    pub(crate) tallies: Vec<J::Totals>,
}

pub(super) type BoxedOutput<'a> = Output<Box<dyn Sink + Send + 'a>>;

struct OpenOutput<'a, J: Job> {
    output: BoxedOutput<'a>,
    /// The figures that depend on the order of the rows.
    tally: J::Totals,
    publish: Option<Publish<'a, J>>,
}

/// What the threads that format and write share.
struct Outputs<'a, J: Job> {
    run: RunContext<'a, J>,
    format: OutputFormat,
    parts: Option<&'a dyn PartStore<J>>,
    /// The tallies that are not in use, each after the number of its output.
    tallies: Mutex<Vec<(usize, J::Totals)>>,
}

impl<'a, J: Job> Outputs<'a, J> {
    fn number_of(&self, chunk: &Chunk<J>) -> usize {
        if self.parts.is_some() { chunk.rows.place.file } else { 0 }
    }

    fn tallies(&self) -> MutexGuard<'_, Vec<(usize, J::Totals)>> {
        self.tallies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Formats the chunk's next rows, until they end or the buffer is full.
    fn fill(&self, formatter: &mut ChunkFormatter, chunk: &Chunk<J>) {
        let (number, mut spare) = (self.number_of(chunk), self.tallies());
        let found = spare.iter().rposition(|it| it.0 == number).map(|at| spare.swap_remove(at).1);
        drop(spare);
        let (ChunkFormatter { reader, rows, values }, mut tally) =
            (&mut *formatter, found.unwrap_or_default());
        self.run.job.write_rows(
            UnwrittenRows { run: self.run, chunk, reader, values },
            rows,
            &mut tally,
        );
        self.tallies().push((number, tally));
    }

    fn start(&self, formatter: &mut ChunkFormatter, chunk: &Chunk<J>) {
        chunk.output.adopt(&mut formatter.rows);
        formatter.reader.open(self.run.solver, &chunk.sheet, chunk.rows.len());
        self.fill(formatter, chunk);
    }

    /// Writes a chunk whose first rows are in `formatter`.
    fn write_chunk(
        &self,
        open: &mut OpenOutput<J>,
        formatter: &mut ChunkFormatter,
        chunk: &Chunk<J>,
    ) -> Result<()> {
        let (RunContext { job, progress, chunk_bytes, .. }, rows) = (self.run, &chunk.rows);
        job.validate(&chunk.kept, rows.place.rows_before)
            .map_err(|it| it.in_file(&rows.source.name))?;
        loop {
            progress.check()?;
            open.output.write(&mut formatter.rows)?;
            if formatter.reader.is_done() {
                break;
            }
            self.fill(formatter, chunk);
        }
        // A long row has stretched the buffers past their share.
        if rows.input_len() > LONG_IN_CHUNKS * chunk_bytes {
            (formatter.rows, formatter.values) = (chunk.output.buffer(), RowValues::default());
        }
        job.tally_in_order(&chunk.sheet, &chunk.kept, &mut open.tally)?;
        progress.add_rows(rows.len());
        progress.add_work(chunk.input_bytes);
        Ok(())
    }

    /// Writes some chunks that go to one output, and returns it unless they end it.
    fn write(
        &self,
        open: Option<OpenOutput<'a, J>>,
        chunks: &[Chunk<J>],
        formatters: &mut [ChunkFormatter],
    ) -> Result<Option<OpenOutput<'a, J>>> {
        let last = &chunks[chunks.len() - 1];
        let mut open = open.map_or_else(|| self.begin_part(last), Ok)?;
        for (chunk, formatter) in chunks.iter().zip(&mut *formatters) {
            self.write_chunk(&mut open, formatter, chunk)?;
        }
        let Some(read) = last.part_totals.clone() else { return Ok(Some(open)) };
        let publish = open.publish.take();
        let written = self.finish(open, self.number_of(last), read)?;
        publish.map_or(Ok(()), |publish| publish(self.run.job, written))?;
        Ok(None)
    }

    fn begin_part(&self, chunk: &Chunk<J>) -> Result<OpenOutput<'a, J>> {
        let parts = self.parts.ok_or_else(|| Error::setting("rows came after the output's end"))?;
        let (file, compression, publish) = parts.create(self.number_of(chunk))?;
        // Parquet compresses its own pages.
        let format =
            self.format.with_compression(compression.filter(|_| !chunk.output.target.has_types()));
        // Half is for the part that goes on from wave to wave, and half for those inside one.
        let all = OutputResources::of(self.run.solver);
        let resources = OutputResources { memory: all.memory / 2, ..all };
        let output = Output::start(
            Box::new(WritebackFile::new(file)) as _,
            &chunk.output,
            format.live(false),
            resources,
        )?;
        Ok(OpenOutput { output, tally: J::Totals::default(), publish: Some(publish) })
    }

    fn finish(
        &self,
        open: OpenOutput<J>,
        number: usize,
        mut read: ReadTotals,
    ) -> Result<WrittenOutput<J>> {
        read.guarded += open.output.finish()?;
        let mut spare = self.tallies();
        let tallies = spare.extract_if(.., |it| it.0 == number).map(|it| it.1).chain([open.tally]);
        Ok(WrittenOutput {
            format: self.format.chosen().unwrap_or(Format::Csv),
            read,
            tallies: tallies.collect(),
        })
    }

    /// Gives an error the name of its part.
    fn named(&self, error: Error, chunk: &Chunk<J>) -> Error {
        match (self.parts, error.kind()) {
            (None, _) | (_, ErrorKind::Cancelled) => error,
            (Some(parts), kind) => {
                error.or_in_file(&parts.name(self.number_of(chunk), kind == ErrorKind::Write))
            }
        }
    }
}

/// A chunk of over this many times the usual size has a long row.
const LONG_IN_CHUNKS: usize = 2;

struct ChunkFormatter {
    reader: AnswerReader,
    rows: OutputBuffer,
    values: RowValues,
}

pub(super) struct WriteStage<'a, J: Job> {
    outputs: Outputs<'a, J>,
    /// The output that the last wave left unfinished.
    open: Option<OpenOutput<'a, J>>,
    /// Those whose rows are being written, and those that are formatting the next.
    formatters: [Vec<ChunkFormatter>; 2],
}

/// Where a run's rows go.
pub(super) enum Destination<'a, J> {
    One(Box<BoxedOutput<'a>>),
    Parts(&'a dyn PartStore<J>),
}

impl<'a, J: Job> WriteStage<'a, J> {
    pub(super) fn new(
        run: RunContext<'a, J>,
        table: &OutputTable,
        format: OutputFormat,
        destination: Destination<'a, J>,
    ) -> Self {
        let (open, parts) = match destination {
            Destination::One(output) => (
                Some(OpenOutput { output: *output, tally: J::Totals::default(), publish: None }),
                None,
            ),
            Destination::Parts(parts) => (None, Some(parts)),
        };
        let formatter = |_| ChunkFormatter {
            reader: AnswerReader::default(),
            rows: table.buffer(),
            values: RowValues::default(),
        };
        Self {
            outputs: Outputs { run, format, parts, tallies: Mutex::default() },
            open,
            formatters: [(); 2].map(|()| (0..run.wave).map(formatter).collect()),
        }
    }

    /// Writes a searched window. Must run on the solver's pool.
    pub(super) fn write(&mut self, window: &[Chunk<J>]) -> Result<()> {
        if window.is_empty() {
            return Ok(());
        }
        let Self { outputs, open, formatters: [ready, free] } = self;
        let (outputs, mut formatted) = (&*outputs, &window[..0]);
        for wave in waves(window, outputs.run).chain([formatted]) {
            let format = || {
                let formatters = free.par_iter_mut().zip(wave).with_max_len(1);
                formatters.for_each(|(formatter, chunk)| outputs.start(formatter, chunk));
            };
            rayon::join(|| write_wave(outputs, open, formatted, ready), format).0?;
            std::mem::swap(ready, free);
            formatted = wave;
        }
        open.as_mut().map_or(Ok(()), |open| open.output.flush())
    }

    /// Ends the one output of a table that was `read` to its end.
    pub(super) fn finish(self, read: ReadTotals) -> Result<WrittenOutput<J>> {
        let open = self.open.ok_or_else(|| Error::setting("the output has ended already"))?;
        self.outputs.finish(open, 0, read)
    }
}

/// Writes the parts of a wave in parallel. Each goes on even if another fails.
fn write_wave<'a, J: Job>(
    outputs: &Outputs<'a, J>,
    open: &mut Option<OpenOutput<'a, J>>,
    wave: &[Chunk<J>],
    mut formatters: &mut [ChunkFormatter],
) -> Result<()> {
    let mut tasks = Vec::new();
    for chunks in wave.chunk_by(|a, b| outputs.number_of(a) == outputs.number_of(b)) {
        let own;
        (own, formatters) = formatters.split_at_mut(chunks.len());
        tasks.push((open.take(), chunks, own));
    }
    let write = |(open, chunks, own): (_, &[Chunk<J>], _)| {
        outputs.write(open, chunks, own).map_err(|error| outputs.named(error, &chunks[0]))
    };
    for outcome in tasks.into_par_iter().with_max_len(1).map(write).collect::<Vec<_>>() {
        *open = outcome?;
    }
    Ok(())
}

/// Divides a window into the chunks that are formatted at once. A chunk with a long row counts for
/// several, because its output is held whole.
fn waves<'w, J: Job>(
    mut window: &'w [Chunk<J>],
    RunContext { wave, chunk_bytes, .. }: RunContext<J>,
) -> impl Iterator<Item = &'w [Chunk<J>]> + use<'w, J> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |chunk: &&Chunk<J>| {
            bytes += chunk.rows.input_len();
            bytes <= LONG_IN_CHUNKS * wave * chunk_bytes
        };
        let count = window.iter().take(wave).take_while(fits).count();
        window.split_off(..count.max(1))
    })
}
