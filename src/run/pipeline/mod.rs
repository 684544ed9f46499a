//! Streams a table through a job, in order and in bounded memory.
//!
//! The reader's thread sends chunks of text. On the pool they are scanned, a window of them is
//! searched, and their rows are formatted and written. While one window is written the next is
//! scanned and searched. Writing is a task on the pool too, so it needs no core of its own and
//! sends bytes that are still in the cache.
//!
//! The chunks of many files go through one loop, so small files share windows, whether their rows go
//! to one output or to a part each.

mod in_order;
pub(crate) mod job;
pub(crate) mod summary;
pub(crate) mod write;

use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;

use self::job::{Chunk, Job, RunContext};
use self::summary::Summary;
use self::write::{Destination, PartStore, WriteStage, WrittenOutput};
use crate::base::error::{Error, Result};
use crate::base::message::SettingStyle;
use crate::base::progress::Progress;
use crate::engine::budget::{LEAST_FOR_PARQUET, StreamBudget};
use crate::engine::bulk::window::WindowSearch;
use crate::engine::solver::Solver;
use crate::table::column_names::ReadOptions;
use crate::table::files::{TableReader, TableUse};
use crate::table::input::Input;
use crate::table::input::disk_files::DiskFiles;
use crate::table::options::{OutputFormat, OutputKind};
use crate::table::output::{Output, OutputResources};
use crate::table::reader::ReaderSettings;
use crate::table::sink::{ArrowStyle, Sink};

/// The longest that a window waits, in all, for slow input.
const PATIENCE: Duration = Duration::from_millis(250);

pub(crate) struct Pipeline<'a> {
    pub(crate) solver: &'a Solver,
    pub(crate) options: &'a ReadOptions,
    pub(crate) format: OutputFormat,
    pub(crate) prefix: &'a str,
    pub(crate) style: SettingStyle,
    pub(crate) progress: &'a Progress,
}

impl<'a> Pipeline<'a> {
    pub(crate) fn run<J: Job>(
        &self,
        job: J,
        input: Input,
        mut out: impl Sink + Send,
    ) -> Result<Summary<J::Totals>> {
        let size = input.known_size();
        self.expect_work(&job, size);
        let mut reader = self.open(&job, input, out.outlet().arrow_style(), false)?;
        reader.begin()?;
        let (columns, resources) = (reader.columns_read(), OutputResources::of(self.solver));
        let output = Output::start(Box::new(out) as _, reader.output(), self.format, resources)?;
        let writing = self.stream(&job, &mut reader, size, Destination::One(output.into()))?;
        let WrittenOutput { read, tallies, .. } = writing.finish(reader.finish()?)?;
        let mut summary = Summary::new(read, self.style, job.sum(tallies));
        summary.columns = columns;
        job.finish(&mut summary);
        Ok(summary)
    }

    /// Makes every part of `store`, whose inputs have these `sizes` and are among the files of `table`.
    /// After an error, the parts before it have been published.
    pub(crate) fn run_parts<J: Job>(
        &self,
        make_job: impl Fn() -> Result<J>,
        table: &DiskFiles,
        sizes: &[u64],
        store: &dyn PartStore<J>,
    ) -> Result<()> {
        let (mut first, mut size_left) = (0, sizes.iter().sum());
        // A job prepares its cells for one form of output, so each change of form needs a new one.
        while first < sizes.len() {
            let job = make_job()?;
            if first == 0 {
                self.expect_work(&job, Some(size_left));
            }
            let (form, only_form) = match self.format.chosen() {
                Some(form) => (form, None),
                None => {
                    let form =
                        self.open_parts(&job, table.input())?.form_of(store.input(first)?)?;
                    (form, Some(form))
                }
            };
            let pipeline = Self { format: self.format.format(form), ..*self };
            let mut reader = pipeline.open_parts(&job, table.input())?;
            reader.begin_parts(first, (first..sizes.len()).map(|it| store.input(it)), only_form);
            pipeline.stream(&job, &mut reader, Some(size_left), Destination::Parts(store))?;
            let next = reader.files_read();
            reader.finish()?;
            if next == first {
                let error = Error::input("changed while it was being read");
                return Err(error.in_file(&store.name(first, false)));
            }
            size_left -= sizes[first..next].iter().sum::<u64>();
            first = next;
        }
        Ok(())
    }

    /// Each byte of input is worth one unit when it is searched and one when it is written.
    fn expect_work(&self, job: &impl Job, size: Option<u64>) {
        self.progress.set_work(0, size.unwrap_or(0).saturating_mul(2 + job.precompute_work()));
    }

    pub(crate) fn reader_settings(&self) -> ReaderSettings<'a> {
        ReaderSettings::new(self.solver, self.options, self.progress)
    }

    /// Reads up to the first row of a table whose files get a part each.
    pub(crate) fn open_parts(&self, job: &impl Job, input: Input) -> Result<TableReader<'a>> {
        self.open(job, input, None, true)
    }

    fn open(
        &self,
        job: &impl Job,
        input: Input,
        arrow: Option<ArrowStyle>,
        has_parts: bool,
    ) -> Result<TableReader<'a>> {
        let usage = TableUse {
            format: self.format,
            arrow,
            added: job.columns(),
            prefix: self.prefix,
            has_parts,
        };
        TableReader::open(input, self.reader_settings(), usage)
    }

    /// The memory for an output that compresses or encodes. Any part may turn out to need it.
    fn output_bytes(&self, target: OutputKind, has_parts: bool) -> usize {
        let share = self.solver.budget().for_output();
        match target {
            OutputKind::Parquet => share.max(LEAST_FOR_PARQUET * if has_parts { 2 } else { 1 }),
            _ if has_parts || self.format.is_compressed() => share,
            _ => 0,
        }
    }

    /// Takes every row of `reader` to `destination`. `size` is that of the input, if it is known.
    fn stream<'b, J: Job>(
        &'b self,
        job: &'b J,
        reader: &mut TableReader,
        size: Option<u64>,
        destination: Destination<'b, J>,
    ) -> Result<WriteStage<'b, J>> {
        let &Self { solver, progress, .. } = self;
        let StreamBudget { formatters, chunk_bytes, .. } = solver.budget().for_stream();
        let run = RunContext { solver, job, progress, formatters, chunk_bytes };
        let has_parts = matches!(destination, Destination::Parts(_));
        let (memory, for_input) = reader.memory();
        let taken = for_input + job.bytes() + self.output_bytes(reader.output().target, has_parts);
        let mut windows = WindowSearch::new(
            solver,
            job.needs(),
            progress,
            memory.saturating_sub(taken).max(memory / 4),
        );
        windows.expect(size);
        let mut writing = WriteStage::new(run, reader.output(), self.format, destination);
        let mut reading = ScanStage { run, reader, spare: Vec::new() };

        // A written window's chunks become the spare ones, whose buffers are used again.
        let (pool, mut searched) = (solver.pool(), Vec::new());
        while !reading.reader.is_over() || windows.has_waiting_chunks() {
            let is_idle = !windows.has_waiting_chunks() && !reading.reader.is_flowing();
            if is_idle || windows.is_full() {
                pool.install(|| writing.write(&searched))?;
                if !searched.is_empty() {
                    reading.spare = std::mem::take(&mut searched);
                }
            }
            if is_idle {
                reading.reader.wait()?;
            }
            let mut patience = PATIENCE;
            let scan_wave = |chunks: &mut _, most| {
                // Writing cannot be shared, so the formatting that it waits for goes first.
                rayon::yield_now();
                progress.task("wave", || reading.scan_wave(chunks, most, &mut patience))
            };
            let (written, next) = pool.join(
                || writing.write(&searched),
                || progress.task("window", || windows.next(scan_wave)),
            );
            written?;
            reading.spare = std::mem::replace(&mut searched, next?);
        }
        // Giving memory back takes a while, and the last writes leave a thread free.
        pool.join(|| writing.write(&searched), || reading.spare.clear()).0?;
        Ok(writing)
    }
}

/// The front of the pipeline: scans chunks in parallel, then joins them up in order.
struct ScanStage<'a, 'r, J: Job> {
    run: RunContext<'a, J>,
    reader: &'a mut TableReader<'r>,
    spare: Vec<Chunk<J>>,
}

impl<J: Job> ScanStage<'_, '_, J> {
    /// Adds at `most` so many chunks to `window`, and says whether more can be had without a pause.
    fn scan_wave(
        &mut self,
        window: &mut Vec<Chunk<J>>,
        most: usize,
        patience: &mut Duration,
    ) -> bool {
        let (run, reader, mut wave, mut bytes) = (self.run, &mut *self.reader, Vec::new(), 0);
        let mut is_flowing = !reader.is_over();
        while is_flowing && bytes < most * run.chunk_bytes {
            let mut chunk = self.spare.pop().unwrap_or_else(|| Chunk::new(reader.output()));
            let taken = reader.take(&mut chunk.rows, patience);
            is_flowing = !patience.is_zero();
            let Some(input_bytes) = taken else {
                self.spare.push(chunk);
                break;
            };
            bytes += chunk.rows.input_len().max(run.chunk_bytes);
            wave.push(Chunk {
                input_bytes,
                output: Arc::clone(reader.output_of(&chunk.rows)),
                ..chunk
            });
        }
        let scan = |chunk: &mut Chunk<J>| run.progress.task("scan", || chunk.scan(run, reader));
        wave.par_iter_mut().with_max_len(1).for_each(scan);
        for mut chunk in wave {
            if reader.has_failed() {
                break;
            }
            chunk.part_totals = reader.review(&mut chunk.rows);
            let work = chunk.input_bytes * run.job.precompute_work();
            run.job.precompute(&chunk.sheet, &mut chunk.kept, run.progress, work);
            window.push(chunk);
        }
        is_flowing && !reader.is_over() && !run.progress.is_cancelled()
    }
}
