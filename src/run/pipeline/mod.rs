//! Streams a table through a job, in order and in bounded memory.
//!
//! The reader's thread sends chunks of text. On the pool they are scanned, a window of them is
//! searched, and their rows are formatted and written. While one window is written the next is
//! scanned and searched. Writing is a task on the pool too, so it needs no core of its own and
//! sends bytes that are still in the cache.
//!
//! The chunks of many files go through one loop, so small files share windows, whether their rows go
//! to one output or to a part each. Parts are also divided among several readers, so that however
//! large they are, several are opened, decoded and written at once.

pub(crate) mod in_order;
pub(crate) mod job;
mod scan;
pub(crate) mod summary;
pub(crate) mod write;

use std::ops::Range;
use std::{iter, slice};

use self::job::{Job, RunContext};
use self::scan::ScanStage;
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
use crate::table::input::disk_files::DiskFile;
use crate::table::options::{OutputFormat, OutputKind};
use crate::table::output::{Output, OutputResources};
use crate::table::preallocate::Preallocator;
use crate::table::reader::ReaderSettings;
use crate::table::sink::{ArrowStyle, Sink};

/// The run's memory for each reader of parts, which has its own buffers, decoder and encoder.
const READER_BYTES: usize = 96 << 20;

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
        let room = out.own_file().filter(|_| self.gains_by_room(reader.output().target));
        let room = room.and_then(Preallocator::of);
        let output = Output::start(Box::new(out) as _, reader.output(), self.format, resources)?;
        let (readers, output) = (slice::from_mut(&mut reader), Destination::One(output.into()));
        let writing = self.stream(&job, readers, size, output, room)?;
        let WrittenOutput { read, tallies, .. } = writing.finish(reader.finish()?)?;
        let mut summary = Summary::new(read, self.style, job.sum(tallies));
        summary.columns = columns;
        job.finish(&mut summary);
        Ok(summary)
    }

    /// Makes or gives up every part of `store`, whose inputs have these `sizes`. The job's `first`
    /// file says which columns are read.
    pub(crate) fn run_parts<J: Job>(
        &self,
        make_job: impl Fn() -> Result<J>,
        first: DiskFile,
        sizes: &[u64],
        store: &dyn PartStore<J>,
    ) -> Result<()> {
        let (budget, mut size_left) = (self.solver.budget(), sizes.iter().sum());
        // Reading and writing one file are together up to half of the work on it.
        let most_readers = (budget.threads / 2).min(budget.for_run() / READER_BYTES).max(1);
        let mut job = make_job()?;
        self.expect_work(&job, Some(size_left));
        // A reader stops at a damaged file, or at one of another form. The rest wait here.
        let mut pending = Vec::from_iter(iter::once(0..sizes.len()));
        while let Some(parts) = pending.pop() {
            if parts.is_empty() {
                continue;
            }
            self.progress.check()?;
            let probe = self.open_parts(&job, first.input())?;
            let own_form = match store.input(parts.start).and_then(|it| probe.form_of(it)) {
                Ok(form) => form,
                Err(error) => {
                    store.give_up(parts.start, error)?;
                    pending.push(parts.start + 1..parts.end);
                    continue;
                }
            };
            drop(probe);
            let only_form = self.format.chosen.is_none().then_some(own_form);
            let format = only_form.map_or(self.format, |form| self.format.format(form));
            let pipeline = Self { format, ..*self };
            let (shares, mut readers) = (divide(parts.clone(), sizes, most_readers), Vec::new());
            for share in &shares {
                let mut reader = pipeline.open_parts(&job, first.input())?;
                reader.begin_parts(share.start, share.clone().map(|it| store.input(it)), only_form);
                readers.push(reader);
            }
            let destination = Destination::Parts(store);
            pipeline.stream(&job, &mut readers, Some(size_left), destination, None)?;
            for (share, reader) in shares.into_iter().zip(readers) {
                let mut next = reader.files_read();
                let has_changed = || Error::input("changed while it was being read");
                if let Some(error) =
                    reader.finish().err().or((next == parts.start).then(has_changed))
                {
                    store.give_up(next, error)?;
                    next += 1;
                }
                size_left -= sizes[share.start..next].iter().sum::<u64>();
                pending.push(next..share.end);
            }
            // A job prepares its cells for one form of output.
            if pending.iter().any(|parts| !parts.is_empty()) {
                job = make_job()?;
            }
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
    fn output_bytes(&self, target: OutputKind, has_parts: bool, readers: usize) -> usize {
        let share = self.solver.budget().for_output();
        match target {
            OutputKind::Parquet => {
                share.max(LEAST_FOR_PARQUET * (readers + usize::from(has_parts)))
            }
            _ if has_parts || self.format.compression.is_some() => share,
            _ => 0,
        }
    }

    /// Whether the output's size can be foreseen, and a second thread could set room aside for it.
    fn gains_by_room(&self, target: OutputKind) -> bool {
        matches!(target, OutputKind::Csv(_) | OutputKind::Json { .. })
            && self.format.compression.is_none()
            && !self.options.drops_rows
            && self.solver.threads() > 1
    }

    /// Takes every row of the `readers` to `destination`. `size` is that of the input, if it is known.
    fn stream<'b, J: Job>(
        &'b self,
        job: &'b J,
        readers: &mut [TableReader],
        size: Option<u64>,
        destination: Destination<'b, J>,
        room: Option<Preallocator>,
    ) -> Result<WriteStage<'b, J>> {
        let &Self { solver, progress, .. } = self;
        let StreamBudget { formatters, chunk_bytes, .. } = solver.budget().for_stream();
        let run =
            RunContext { solver, job, progress, formatters, chunk_bytes, readers: readers.len() };
        let has_parts = matches!(destination, Destination::Parts(_));
        let ((memory, for_input), table) = (readers[0].memory(), readers[0].output());
        let taken =
            for_input + job.bytes() + self.output_bytes(table.target, has_parts, run.readers);
        let memory = memory.saturating_sub(taken).max(memory / 4);
        let mut windows = WindowSearch::new(solver, job.needs(), progress, memory, size);
        let mut writing = WriteStage::new(run, self.format, destination);
        let mut reading = ScanStage { run, readers, spare: Vec::new() };

        // A written window's chunks become the spare ones, whose buffers are used again.
        let (pool, mut searched) = (solver.pool(), Vec::new());
        while !reading.is_over() || windows.has_waiting_chunks() {
            let is_idle = !windows.has_waiting_chunks() && !reading.is_flowing();
            if is_idle || windows.is_full() {
                pool.install(|| writing.write(&searched))?;
                if !searched.is_empty() {
                    reading.spare = std::mem::take(&mut searched);
                }
            }
            if is_idle {
                reading.wait()?;
            }
            let is_writing = !searched.is_empty();
            let next_window = || reading.next_window(&mut windows, room.as_ref(), is_writing);
            let (written, next) =
                pool.join(|| writing.write(&searched), || progress.task("window", next_window));
            written?;
            reading.spare = std::mem::replace(&mut searched, next?);
        }
        // Giving memory back takes a while, and the last writes leave a thread free.
        pool.join(|| writing.write(&searched), || reading.spare.clear()).0?;
        Ok(writing)
    }
}

/// Cuts `parts` into at most `count` ranges of about the same size in bytes.
fn divide(parts: Range<usize>, sizes: &[u64], count: usize) -> Vec<Range<usize>> {
    // Even an empty file is some work.
    let weight = |part: usize| sizes[part] + 4096;
    let share = parts.clone().map(weight).sum::<u64>().div_ceil(count as u64);
    let (mut shares, mut start, mut sum) = (Vec::new(), parts.start, 0);
    for part in parts.clone() {
        sum += weight(part);
        if sum >= share * (shares.len() as u64 + 1) || part + 1 == parts.end {
            shares.push(start..part + 1);
            start = part + 1;
        }
    }
    shares
}
