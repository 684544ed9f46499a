//! Streams a file through a job, in order and in bounded memory.
//!
//! The reader's thread sends blocks of text. On the pool they are scanned into chunks, a window of
//! chunks is searched, and the chunks are formatted and written. While one window is written the
//! next is scanned and searched. Writing is a task like the others, so it needs no core of its own
//! and sends bytes that are still in the cache.

use std::sync::Arc;
use std::time::Duration;

use super::chunk::Chunk;
use super::job::{Job, Run};
use super::reading::Reading;
use super::summary::{Stages, Summary};
use super::writing::{BUFFER_IN_CHUNKS, Writing};
use crate::base::error::Result;
use crate::base::message::{Message, SettingStyle, spell_all};
use crate::base::progress::Progress;
use crate::bulk::window::Windows;
use crate::format::buffer::Buffer;
use crate::format::cells::AddedColumn;
use crate::format::column_names::{Hints, added_names};
use crate::format::files::Files;
use crate::format::options::OutputFormat;
use crate::format::output::Output;
use crate::format::reader::{Opener, Reader};
use crate::format::sink::{Outlet, Sink};
use crate::input::Input;
use crate::solver::Solver;

/// The longest that a window waits, in all, for slow input.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct Pipeline<'a> {
    pub(super) solver: &'a Solver,
    pub(super) hints: &'a Hints,
    pub(super) format: OutputFormat,
    pub(super) prefix: &'a str,
    pub(super) progress: &'a Progress,
}

impl Pipeline<'_> {
    pub(super) fn run<J: Job>(
        &self,
        mut job: J,
        input: Input,
        mut out: impl Sink + Send,
    ) -> Result<Summary<J::Results>> {
        let &Self { solver, hints, progress, .. } = self;
        // Each byte of input is worth one unit when it is searched and one when it is written.
        let size = input.known_size();
        progress.set_work(0, size.unwrap_or(0).saturating_mul(2 + job.study_work()));
        let mut budget = solver.budget().for_stream(BUFFER_IN_CHUNKS);
        let allowance = Arc::new(solver.budget().allowance(BUFFER_IN_CHUNKS));
        let (more_files, input) = (input.has_more_files(), input.within(&allowance));

        let (wave, chunk_bytes, read_ahead) = (budget.wave, budget.chunk_bytes, budget.read_ahead);
        let opener =
            Opener { hints, progress, chunk_bytes, read_ahead, memory: budget.windows / 2 };
        let to_arrow = !matches!(out.outlet(), Outlet::Bytes(_));
        let mut files = Files::open(input, opener, self.format, to_arrow)?;
        budget.windows = allowance.settle(more_files);
        let added = self.name_columns(job.columns(), files.names());
        files.begin(added.iter().map(|column| column.name.clone()).collect())?;
        let out: &mut (dyn Sink + Send) = &mut out;
        let output =
            Output::start(out, files.format, &files.table, &added, solver.output_resources())?;
        let taken = files.bytes() + job.bytes() + output.bytes();
        let window_bytes = budget.windows.saturating_sub(taken).max(budget.windows / 4);
        #[cfg_attr(not(feature = "arrow"), expect(irrefutable_let_patterns))]
        if let Buffer::Text(sample) = output.buffer() {
            job.prepare(sample);
        }

        let run = Run { solver, job: &job, progress, wave, chunk_bytes };
        let mut reading = Reading::new(run, Box::new(files));
        let mut writing = Writing::new(run, output);
        let mut windows = Windows::new(solver, job.want(), progress, window_bytes);
        windows.expect(size);
        stream(run, &mut reading, &mut windows, &mut writing)?;

        let scanned = reading.reader.finish()?;
        let written = writing.finish(scanned.guarded)?;
        let messages: Vec<Message> = scanned.notes.into_iter().chain(written.notes).collect();
        let stages = Stages {
            read: scanned.reading,
            parse: reading.parsing,
            search: windows.searching() + written.searching,
            format: written.formatting,
            write: written.writing,
        };
        Ok(Summary {
            rows: scanned.rows,
            invalid_rows: scanned.invalid_rows,
            notes: spell_all(&messages, SettingStyle::Flags),
            messages,
            stages,
            results: job.results(written.tallies),
        })
    }

    fn name_columns(&self, mut added: Vec<AddedColumn>, own: &[String]) -> Vec<AddedColumn> {
        let names: Vec<&str> = added.iter().map(|column| column.name.as_str()).collect();
        let names = added_names(own, &names, self.prefix);
        added.iter_mut().zip(names).for_each(|(column, name)| column.name = name);
        added
    }
}

fn stream<J: Job>(
    Run { solver, progress, .. }: Run<J>,
    reading: &mut Reading<J>,
    windows: &mut Windows<Chunk<J>>,
    writing: &mut Writing<J>,
) -> Result<()> {
    let mut searched: Vec<Chunk<J>> = Vec::new();
    while !reading.reader.is_over() || windows.has_waiting_pages() {
        if windows.is_full() || !(windows.has_waiting_pages() || reading.reader.is_flowing()) {
            solver.pool().install(|| writing.write(&searched))?;
            if !searched.is_empty() {
                reading.recycle(&mut searched);
            }
            if !windows.has_waiting_pages() {
                reading.reader.wait(progress)?;
            }
        }
        let mut patience = PATIENCE;
        let search = || windows.next(|chunks| reading.scan_wave(chunks, &mut patience));
        let (written, next) = solver.pool().join(|| writing.write(&searched), search);
        written?;
        reading.recycle(&mut searched);
        searched = next?;
    }
    // Giving memory back takes a while, and the last writes leave a thread free.
    solver.pool().join(|| writing.write(&searched), || reading.recycle(&mut Vec::new())).0
}
