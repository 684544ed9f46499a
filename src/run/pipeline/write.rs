//! The back of the pipeline: formats chunks on many threads, and writes them in order.
//!
//! The chunks go to one output, or else each to its own file's part. Different parts are written at once.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::{Arc, Mutex};

use super::in_order::{self, Buffers, OrderedWork};
use super::job::{Chunk, Job, RunContext, UnwrittenRows};
use crate::base::error::{Error, Result};
use crate::base::lock::lock;
use crate::engine::bulk::answer_reader::AnswerReader;
use crate::table::compress::Compression;
use crate::table::input::Input;
use crate::table::input::format::Format;
use crate::table::options::OutputFormat;
use crate::table::output::{Output, OutputBuffer, OutputResources};
use crate::table::rows::{ReadTotals, RowValues};
use crate::table::sink::Sink;
use crate::table::storage::WritebackFile;

/// The parts that a run is to make, numbered from 0, and where they go.
pub(crate) trait PartStore<J: Job>: Sync {
    fn input(&self, part: usize) -> Result<Input>;

    /// Dropping all of what it returns discards the part.
    fn create(&self, part: usize) -> Result<(Arc<File>, Option<Compression>, Publish<'_, J>)>;

    /// Gives up a part whose input is at fault. Returns any other error, which must end the run.
    fn give_up(&self, part: usize, error: Error) -> Result<()>;

    fn has_given_up(&self, part: usize) -> bool;
}

/// Takes a part, to appear soon, once all of it has been written and the output has let go of its file.
pub(crate) type Publish<'a, J> = Box<dyn FnOnce(&J, WrittenOutput<J>) -> Result<()> + Send + 'a>;

pub(crate) struct WrittenOutput<J: Job> {
    pub(crate) format: Format,
    pub(crate) read: ReadTotals,
    pub(crate) tallies: Vec<J::Totals>,
}

/// A chunk of over this many times the usual size has a long row.
const LONG_IN_CHUNKS: usize = 2;

type BoxedOutput<'a> = Output<Box<dyn Sink + Send + 'a>>;

/// Where a run's rows go.
pub(super) enum Destination<'a, J> {
    One(Box<BoxedOutput<'a>>),
    Parts(&'a dyn PartStore<J>),
}

struct OpenOutput<'a, J: Job> {
    output: BoxedOutput<'a>,
    /// The figures that depend on the order of the rows.
    tally: J::Totals,
    publish: Option<Publish<'a, J>>,
}

struct ChunkFormatter {
    reader: AnswerReader,
    rows: OutputBuffer,
    values: RowValues,
}

/// What the threads that format and write share. Outputs go by their part's number, or else by 0.
struct Outputs<'a, J: Job> {
    run: RunContext<'a, J>,
    format: OutputFormat,
    parts: Option<&'a dyn PartStore<J>>,
    /// Those that are unfinished, and that no thread is writing to.
    open: Mutex<BTreeMap<usize, OpenOutput<'a, J>>>,
    /// The tallies that no thread is adding to.
    tallies: Mutex<BTreeMap<usize, Vec<J::Totals>>>,
}

impl<'a, J: Job> Outputs<'a, J> {
    fn number_of(&self, chunk: &Chunk<J>) -> usize {
        if self.parts.is_some() { chunk.rows.place.file } else { 0 }
    }

    fn task<T>(&self, stage: &str, chunk: &Chunk<J>, work: impl FnOnce() -> T) -> T {
        let (output, row) = (self.number_of(chunk), chunk.rows.place.rows_before);
        self.run.progress.task(&format!("{stage} {output} {row}"), work)
    }

    /// Formats the chunk's next rows, until they end or the buffer is full.
    fn fill(&self, ChunkFormatter { reader, rows, values }: &mut ChunkFormatter, chunk: &Chunk<J>) {
        let (run, number) = (self.run, self.number_of(chunk));
        let spare = lock(&self.tallies).get_mut(&number).and_then(Vec::pop);
        let mut tally = spare.unwrap_or_default();
        run.job.write_rows(UnwrittenRows { run, chunk, reader, values }, rows, &mut tally);
        lock(&self.tallies).entry(number).or_default().push(tally);
    }

    /// Writes one chunk, and begins or publishes its part if it is the first or the last.
    fn write(&self, chunk: &Chunk<J>, formatter: &mut ChunkFormatter) -> Result<()> {
        let (RunContext { job, progress, chunk_bytes, .. }, rows) = (self.run, &chunk.rows);
        let number = self.number_of(chunk);
        let open = lock(&self.open).remove(&number);
        let mut open = open.map_or_else(|| self.begin_part(chunk), Ok)?;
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
        if let Some(read) = chunk.part_totals.clone()
            && let Some(publish) = open.publish.take()
        {
            return publish(job, self.finish(open, number, read)?);
        }
        lock(&self.open).insert(number, open);
        Ok(())
    }

    fn begin_part(&self, chunk: &Chunk<J>) -> Result<OpenOutput<'a, J>> {
        let parts = self.parts.ok_or_else(|| Error::setting("rows came after the output's end"))?;
        let (file, compression, publish) = parts.create(self.number_of(chunk))?;
        let compression =
            compression.filter(|_| !self.format.chosen.is_some_and(Format::is_binary));
        let mut format = self.format.live(false);
        format.compression = compression;
        // Half is for each reader's earliest open part, and half for those that have only their first rows.
        let all = OutputResources::of(self.run.solver);
        let resources = OutputResources { memory: all.memory / 2 / self.run.readers, ..all };
        let sink = Box::new(WritebackFile::new(file));
        let output = Output::start(sink as _, &chunk.output, format, resources)?;
        Ok(OpenOutput { output, tally: J::Totals::default(), publish: Some(publish) })
    }

    fn finish(
        &self,
        open: OpenOutput<J>,
        number: usize,
        mut read: ReadTotals,
    ) -> Result<WrittenOutput<J>> {
        read.guarded += open.output.finish()?;
        let mut tallies = lock(&self.tallies).remove(&number).unwrap_or_default();
        tallies.push(open.tally);
        Ok(WrittenOutput { format: self.format.chosen.unwrap_or(Format::Csv), read, tallies })
    }
}

impl<J: Job> OrderedWork for Outputs<'_, J> {
    type Item = Chunk<J>;
    type Buffer = ChunkFormatter;

    fn sequence(&self, chunk: &Chunk<J>) -> usize {
        self.number_of(chunk)
    }

    /// A long row's output is held whole.
    fn weight(&self, chunk: &Chunk<J>) -> usize {
        chunk.rows.input_len().div_ceil(LONG_IN_CHUNKS * self.run.chunk_bytes)
    }

    fn buffer(&self, chunk: &Chunk<J>) -> ChunkFormatter {
        let (reader, values) = Default::default();
        ChunkFormatter { reader, rows: chunk.output.buffer(), values }
    }

    fn prepare(&self, chunk: &Chunk<J>, formatter: &mut ChunkFormatter) {
        self.task("format", chunk, || {
            chunk.output.adopt(&mut formatter.rows);
            formatter.reader.open(self.run.solver, &chunk.sheet, chunk.rows.len());
            self.fill(formatter, chunk);
        });
    }

    fn complete(&self, chunk: &Chunk<J>, formatter: &mut ChunkFormatter) -> Result<()> {
        let mut write = || self.task("write", chunk, || self.write(chunk, formatter));
        let (number, Some(parts)) = (self.number_of(chunk), self.parts) else { return write() };
        if !parts.has_given_up(number) {
            let Err(error) = write() else { return Ok(()) };
            parts.give_up(number, error)?;
        }
        lock(&self.tallies).remove(&number);
        Ok(())
    }
}

pub(super) struct WriteStage<'a, J: Job> {
    outputs: Outputs<'a, J>,
    formatters: Buffers<ChunkFormatter>,
}

impl<'a, J: Job> WriteStage<'a, J> {
    pub(super) fn new(
        run: RunContext<'a, J>,
        format: OutputFormat,
        destination: Destination<'a, J>,
    ) -> Self {
        let (open, tallies) = (Mutex::default(), Mutex::default());
        let mut outputs = Outputs { run, format, parts: None, open, tallies };
        match destination {
            Destination::One(output) => {
                let only = OpenOutput { output: *output, tally: Default::default(), publish: None };
                lock(&outputs.open).insert(0, only);
            }
            Destination::Parts(parts) => outputs.parts = Some(parts),
        }
        Self { outputs, formatters: Buffers::up_to(run.formatters) }
    }

    /// Writes a searched window. Must run on the solver's pool.
    pub(super) fn write(&mut self, window: &[Chunk<J>]) -> Result<()> {
        if window.is_empty() {
            return Ok(());
        }
        let Self { outputs, formatters } = self;
        let name = format!("output {}", outputs.run.formatters);
        outputs.run.progress.task(&name, || in_order::run(outputs, window, formatters))?;
        lock(&self.outputs.open).values_mut().try_for_each(|open| open.output.flush())
    }

    /// Ends the one output of a table that was `read` to its end.
    pub(super) fn finish(self, read: ReadTotals) -> Result<WrittenOutput<J>> {
        let open = lock(&self.outputs.open).remove(&0);
        self.outputs.finish(open.ok_or_else(|| Error::setting("there is no output"))?, 0, read)
    }
}
