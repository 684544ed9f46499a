//! The front of the pipeline: scans chunks in parallel, then reviews each reader's in order.

use std::sync::Mutex;
use std::time::Duration;

use rayon::prelude::*;

use super::job::{Chunk, Job, RunContext};
use crate::base::error::Result;
use crate::base::lock::lock;
use crate::engine::bulk::window::WindowSearch;
use crate::table::files::TableReader;
use crate::table::preallocate::Preallocator;

/// The longest that a window waits, in all, for slow input.
const PATIENCE: Duration = Duration::from_millis(250);

pub(super) struct ScanStage<'a, 'r, J: Job> {
    pub(super) run: RunContext<'a, J>,
    /// Only parts have more than one, since they need no order among themselves.
    pub(super) readers: &'a mut [TableReader<'r>],
    /// Chunks whose buffers can be used again.
    pub(super) spare: Vec<Chunk<J>>,
}

impl<J: Job> ScanStage<'_, '_, J> {
    pub(super) fn is_over(&self) -> bool {
        self.readers.iter().all(TableReader::is_over)
    }

    /// Whether a chunk or the end arrives before a pause.
    pub(super) fn is_flowing(&mut self) -> bool {
        self.readers.iter_mut().find(|it| !it.is_over()).is_none_or(TableReader::is_flowing)
    }

    pub(super) fn wait(&mut self) -> Result<()> {
        self.readers.iter_mut().find(|it| !it.is_over()).map_or(Ok(()), TableReader::wait)
    }

    /// Scans and searches the next window, and sets `room` aside for its output meanwhile.
    pub(super) fn next_window(
        &mut self,
        windows: &mut WindowSearch<Chunk<J>>,
        room: Option<&Preallocator>,
        is_writing: bool,
    ) -> Result<Vec<Chunk<J>>> {
        let (RunContext { job, progress, .. }, mut patience) = (self.run, PATIENCE);
        let room = room.filter(|room| room.is_instant || !is_writing);
        rayon::in_place_scope(|scope| {
            windows.next(|chunks, most| {
                // Writing cannot be shared, so the formatting that it waits for goes first.
                if is_writing {
                    rayon::yield_now();
                }
                let from = chunks.len();
                let has_more =
                    progress.task("wave", || self.scan_wave(chunks, most, &mut patience));
                if let Some(room) = room {
                    let bytes = chunks[from..].iter().map(|it| it.likely_output(job)).sum();
                    scope.spawn(move |_| room.reserve(bytes));
                }
                has_more
            })
        })
    }

    /// Adds about `most` chunks to `window`, and says whether more can be had without a pause.
    fn scan_wave(
        &mut self,
        window: &mut Vec<Chunk<J>>,
        most: usize,
        patience: &mut Duration,
    ) -> bool {
        let (run, spare, before) = (self.run, Mutex::new(&mut self.spare), *patience);
        let readers = Vec::from_iter(self.readers.iter_mut().filter(|it| !it.is_over()));
        let share = (most / readers.len().max(1)).max(1);
        let take_spare = || lock(&spare).pop();
        let scan = |reader: &mut TableReader| {
            let mut left = before;
            let take = || take_some(run, reader, share, &mut left, take_spare);
            let mut chunks = run.progress.task("take", take);
            scan_and_review(run, reader, &mut chunks);
            (chunks, left)
        };
        let mut wave = Vec::new();
        for (chunks, left) in readers.into_par_iter().with_max_len(1).map(scan).collect::<Vec<_>>()
        {
            *patience = left.min(*patience);
            wave.extend(chunks.into_iter().enumerate());
        }
        // The readers take turns, so that the chunks that are written together go to different files.
        wave.sort_by_key(|(turn, _)| *turn);
        for (_, mut chunk) in wave {
            let work = chunk.input_bytes * run.job.precompute_work();
            run.job.precompute(&chunk.sheet, &mut chunk.kept, run.progress, work);
            window.push(chunk);
        }
        !patience.is_zero() && !self.is_over() && !run.progress.is_cancelled()
    }
}

/// Takes about `count` of a reader's chunks, opening its files as they come.
fn take_some<J: Job>(
    run: RunContext<J>,
    reader: &mut TableReader,
    count: usize,
    patience: &mut Duration,
    take_spare: impl Fn() -> Option<Chunk<J>>,
) -> Vec<Chunk<J>> {
    let (mut chunks, mut bytes) = (Vec::new(), 0);
    while bytes < count * run.chunk_bytes && !reader.is_over() {
        let mut chunk = take_spare().unwrap_or_else(|| Chunk::new(reader.output()));
        let Some((input_bytes, output)) = reader.take(&mut chunk.rows, patience) else { break };
        bytes += chunk.rows.input_len().max(run.chunk_bytes);
        chunks.push(Chunk { input_bytes, output, ..chunk });
        if patience.is_zero() {
            break;
        }
    }
    chunks
}

/// Drops the chunks that follow a fault.
fn scan_and_review<J: Job>(
    run: RunContext<J>,
    reader: &mut TableReader,
    chunks: &mut Vec<Chunk<J>>,
) {
    let scan = |chunk: &mut Chunk<J>| run.progress.task("scan", || chunk.scan(run));
    chunks.par_iter_mut().with_max_len(1).for_each(scan);
    chunks.retain_mut(|chunk| {
        if reader.has_failed() {
            return false;
        }
        chunk.part_totals = reader.review(&mut chunk.rows);
        true
    });
}
