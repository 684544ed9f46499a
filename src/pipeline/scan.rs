//! The front of the pipeline: scans chunks in parallel, then joins them up in order.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::chunk::Chunk;
use super::job::{Job, RunContext};
use crate::format::long_rows::RowLimit;
use crate::format::reader::{ChunkReader, JoinOutcome};

pub(super) struct ScanStage<'a, J: Job> {
    run: RunContext<'a, J>,
    pub(super) reader: Box<dyn ChunkReader + 'a>,
    row_limit: RowLimit,
    spare: Vec<Chunk<J>>,
    pub(super) parsing: Duration,
}

impl<'a, J: Job> ScanStage<'a, J> {
    pub(super) fn new(
        run: RunContext<'a, J>,
        reader: Box<dyn ChunkReader + 'a>,
        row_limit: RowLimit,
    ) -> Self {
        Self { run, reader, row_limit, spare: Vec::new(), parsing: Duration::ZERO }
    }

    /// Keeps a written window's chunks, to reuse their buffers. Older spares are dropped.
    pub(super) fn recycle(&mut self, chunks: &mut Vec<Chunk<J>>) {
        self.spare = std::mem::take(chunks);
    }

    /// Adds a few chunks to `window`, and says whether more can be had without a pause.
    pub(super) fn scan_wave(
        &mut self,
        window: &mut Vec<Chunk<J>>,
        patience: &mut Duration,
    ) -> bool {
        let (run, reader, mut wave, mut bytes) = (self.run, &mut *self.reader, Vec::new(), 0);
        let mut is_flowing = !reader.is_over();
        while is_flowing && bytes < run.solver.budget().scan_wave() * run.chunk_bytes {
            let mut chunk = self.spare.pop().unwrap_or_default();
            let taken = reader.take(&mut chunk.rows, patience);
            is_flowing = !patience.is_zero();
            let Some(input_bytes) = taken else {
                self.spare.push(chunk);
                break;
            };
            bytes += chunk.rows.input_len().max(run.chunk_bytes);
            wave.push(Chunk { input_bytes, ..chunk });
        }
        let scan = |chunk: &mut Chunk<J>| {
            let began = Instant::now();
            chunk.scan(run, reader);
            began.elapsed()
        };
        let unready = usize::from(reader.is_inside_row());
        self.parsing += wave.par_iter_mut().skip(unready).with_max_len(1).map(scan).sum();
        for mut chunk in wave {
            match reader.join(&mut chunk.rows) {
                JoinOutcome::Clean => {}
                JoinOutcome::Rescan => chunk.scan(run, reader),
                JoinOutcome::Empty => continue,
            }
            self.row_limit.apply(&mut chunk.rows);
            reader.review(&mut chunk.rows);
            let work = chunk.input_bytes * run.job.precompute_work();
            run.job.precompute(&chunk.sheet, &mut chunk.kept, run.progress, work);
            window.push(chunk);
        }
        is_flowing && !reader.is_over() && !run.progress.is_cancelled()
    }
}
