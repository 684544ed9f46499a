//! Streams a file through a job, in order and in bounded memory.
//!
//! The reader's thread sends pieces of text. On the pool they are scanned into chunks, a window of
//! chunks is searched, and the chunks are formatted and written. While one window is written the
//! next is scanned and searched. Writing is a task like the others, so it needs no core of its own
//! and sends bytes that are still in the cache.

use std::io::Write;
use std::time::Duration;

use super::chunk::Chunk;
use super::intake::Intake;
use super::job::{Job, Run};
use super::outlet::Outlet;
use super::summary::{Stages, Summary};
use super::{Batch, added_names};
use crate::files::cells::{RowWriter, guard_note};
use crate::files::feed::Feed;
use crate::files::layout::Layout;
use crate::files::rows::Dialect;
use crate::solver::window::Windows;
use crate::{Error, Input, Result};

/// Larger chunks fall out of the processor's cache, and smaller ones scatter a block's legs.
const CHUNK_BYTES: usize = 256 << 10;
/// The longest that a window waits, in all, for slow input.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) fn run<J: Job>(
    batch: &Batch,
    job: &J,
    input: Input,
    mut out: impl Write + Send,
    strict: bool,
) -> Result<Summary<J::Results>> {
    let (solver, progress, name) = (batch.solver, &batch.progress, input.name().to_owned());
    // Each byte of input is worth one unit when it is searched and one when it is written.
    let size = input.known_size();
    progress.set_work(0, size.unwrap_or(0).saturating_mul(2));
    let wave = 2 * solver.threads();
    let buffers = 2 * wave * Outlet::<J>::BUFFER_IN_CHUNKS + 2 * wave;
    let chunk_bytes = (solver.free_memory() / 5 / buffers).clamp(4 << 10, CHUNK_BYTES);
    let memory =
        solver.free_memory().saturating_sub(buffers * chunk_bytes).max(solver.free_memory() / 2);

    let read_ahead = wave.min(1 + (solver.free_memory() >> 24));
    let mut feed = Feed::start(input, chunk_bytes, read_ahead)?;
    let layout = Layout::read(&mut feed, &batch.hints, J::READS_ANSWERS, progress)
        .map_err(|error| error.in_file(&name))?;
    let mut header = RowWriter::new(&mut out, batch.format);
    let added = added_names(&layout.names, &job.column_names(), &batch.prefix);
    let names = layout.names.iter().chain(&added).map(String::as_bytes);
    header.write(names).and_then(|()| header.csv.flush()).map_err(Error::write)?;
    let guarded_names = header.guarded;
    drop(header);

    let dialect = Dialect { layout: &layout, format: batch.format, strict, level: solver.level() };
    let run = Run { solver, job, dialect, progress, wave, chunk_bytes };
    let mut intake = Intake::new(run, feed);
    let mut outlet = Outlet::new(run, &mut out);
    let mut windows = Windows::new(solver, job.want(), progress, memory);
    windows.expect(size);
    let mut searched: Vec<Chunk<J>> = Vec::new();
    while !intake.is_over() || windows.has_waiting_pages() {
        if windows.is_long() || !(windows.has_waiting_pages() || intake.feed.is_flowing()) {
            solver.pool().install(|| outlet.write(&searched))?;
            if !searched.is_empty() {
                intake.recycle(&mut searched);
            }
            if !windows.has_waiting_pages() {
                intake.feed.wait(progress)?;
            }
        }
        let mut patience = PATIENCE;
        let search = || windows.next(|chunks| intake.scan_wave(chunks, &mut patience));
        let (written, next) = solver.pool().join(|| outlet.write(&searched), search);
        written?;
        intake.recycle(&mut searched);
        searched = next?;
    }
    solver.pool().install(|| outlet.write(&searched))?;

    let scanned = intake.finish().map_err(|error| error.in_file(&name))?;
    let written = outlet.finish();
    let about_input =
        layout.notes.iter().chain(&scanned.notes).map(|note| format!("{name}: {note}"));
    let guarded = guard_note(guarded_names + scanned.guarded + written.guarded);
    let stages = Stages {
        read: scanned.reading,
        parse: scanned.parsing,
        search: windows.searching() + written.searching,
        format: written.formatting,
        write: written.writing,
    };
    Ok(Summary {
        rows: scanned.rows,
        invalid_rows: scanned.invalid_rows,
        notes: about_input.chain(guarded).collect(),
        stages,
        results: job.results(written.tallies),
    })
}
