//! Encodes several segments at once, while those before them are written.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crossbeam::channel::{Receiver, bounded};
use parquet::file::metadata::KeyValue;
use rayon::Yield;

use super::encode::{EncodedChunk, encode};
use super::file_writer::{ParquetFileWriter, failed};
use super::segments::{GroupEnd, Segment, Segmenter};
use super::types::{ColumnType, StoredTypes, cannot_write, column_types, descriptor, metadata};
use super::{catch_panic, fault};
use crate::base::cells::CellType;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::engine::budget::{LEAST_FOR_PARQUET, worthwhile_workers};
use crate::engine::memory::MIB;
use crate::engine::solver::Solver;
use crate::table::arrow::columns::{BatchWriter, ColumnLayout, OutputBatch, WriteBytes};

/// A smaller cap has no room to encode one column beside the program and its rows.
const LEAST_CAP: usize = 48 * MIB;
/// A column's types, and its description in the row group that is being written.
const BYTES_PER_COLUMN: usize = 3 << 10;
const COLUMNS_IN_A_TASK: usize = 16;

/// A segment that has been given to the pool.
struct PendingSegment {
    /// The result of each task, in the order of their columns.
    tasks: Vec<Receiver<Result<Vec<EncodedChunk>>>>,
    end: Option<GroupEnd>,
}

pub(crate) struct ParquetWriter {
    layout: Arc<ColumnLayout>,
    types: Arc<[ColumnType]>,
    metadata: Vec<KeyValue>,
    solver: Solver,
    /// What the segments may take while they are encoded.
    segment_memory: usize,
    segments_at_once: usize,
    segments_done: usize,
    segmenter: Option<Segmenter>,
    pending: VecDeque<PendingSegment>,
    file: ParquetFileWriter,
}

impl ParquetWriter {
    /// Half of its `share` of the memory is for pages that wait for the end of their row group.
    pub(crate) fn new(
        layout: &Arc<ColumnLayout>,
        stored: Option<&StoredTypes>,
        solver: &Solver,
        share: usize,
    ) -> Result<Self> {
        if solver.budget().memory < LEAST_CAP {
            let least = format!("{}M", LEAST_CAP / MIB);
            let message = message!("writing Parquet needs ", ["memory", least], " or more");
            return Err(Error::new(ErrorKind::Resources, message));
        }
        let types = column_types(&layout.schema, stored)?;
        let schema = descriptor(types.iter().map(|it| Arc::clone(&it.parquet)).collect());
        Ok(Self {
            layout: Arc::clone(layout),
            metadata: metadata(&layout.schema, &types, stored),
            file: ParquetFileWriter::new(Arc::new(schema.map_err(failed)?), share / 2),
            types: types.into(),
            solver: solver.clone(),
            segment_memory: share / 2,
            segments_at_once: 1,
            segments_done: 0,
            segmenter: None,
            pending: VecDeque::new(),
        })
    }

    /// Refuses columns that cannot be encoded faithfully, or too many for the memory.
    fn admit(&mut self, segmenter: Segmenter) -> Result<Segmenter> {
        let mut columns = segmenter.places.iter().map(|&place| &self.types[place]);
        if let Some(column) = columns.find(|it| !it.is_encodable()) {
            let problem = "its type can only be copied, and a file does not have it";
            return Err(cannot_write(column.parquet.name(), fault(problem)));
        }
        // A segment, its pages, and the encoder's buffers.
        let (each, budget) = (3 * segmenter.limit, self.solver.budget());
        let least = each + BYTES_PER_COLUMN * self.types.len();
        if least > LEAST_FOR_PARQUET {
            let what = format!("writing {} columns of Parquet", self.types.len());
            budget.require(&what, least, budget.for_run() / 2)?;
        }
        // Enough to keep the other threads busy while a row group is written.
        self.segments_at_once = (self.segment_memory / each).clamp(1, 8 * budget.threads);
        Ok(segmenter)
    }

    /// Has the pool encode `segment`, once an earlier one has been written if there are too many.
    fn submit(&mut self, segment: Option<Segment>, put: WriteBytes) -> Result<()> {
        let Some(mut segment) = segment else { return Ok(()) };
        self.write_until(worthwhile_workers(self.segments_at_once, self.segments_done) - 1, put)?;
        let (end, width, segment) = (segment.end.take(), segment.places.len(), Arc::new(segment));
        let spawn = |first: usize| {
            let (segment, layout, types) =
                (Arc::clone(&segment), Arc::clone(&self.layout), Arc::clone(&self.types));
            let (columns, (sender, result)) =
                (first..width.min(first + COLUMNS_IN_A_TASK), bounded(1));
            let task = move || _ = sender.send(encode_columns(segment, columns, &layout, &types));
            self.solver.pool().spawn_fifo(task);
            result
        };
        let tasks = (0..width).step_by(COLUMNS_IN_A_TASK).map(spawn).collect();
        self.pending.push_back(PendingSegment { tasks, end });
        Ok(())
    }

    /// Writes the oldest segments until only so many are `left`.
    fn write_until(&mut self, left: usize, put: WriteBytes) -> Result<()> {
        for PendingSegment { tasks, end } in
            self.pending.drain(..self.pending.len().saturating_sub(left))
        {
            let mut chunks = Vec::new();
            for task in tasks {
                // With no work left to take, the task is running, and it never waits for another.
                while task.is_empty() && self.solver.pool().yield_now() == Some(Yield::Executed) {}
                chunks.extend(task.recv().map_err(|_| failed(fault("an encoder stopped")))??);
            }
            self.file.add(chunks, end, put)?;
            self.segments_done += 1;
        }
        Ok(())
    }
}

impl BatchWriter for ParquetWriter {
    fn write(&mut self, rows: OutputBatch, put: WriteBytes) -> Result<()> {
        let OutputBatch { mut batch, copied } = rows;
        let source = copied.as_ref().map(Arc::as_ptr);
        let mut segmenter = match self.segmenter.take() {
            Some(same) if same.copied.as_ref().map(Arc::as_ptr) == source => same,
            other => {
                self.submit(other.map_or(Ok(None), Segmenter::finish)?, put)?;
                self.admit(Segmenter::new(copied, self.types.len()))?
            }
        };
        while batch.num_rows() > 0 {
            self.submit(segmenter.next_segment(&mut batch), put)?;
        }
        self.segmenter = Some(segmenter);
        Ok(())
    }

    fn finish(&mut self, put: WriteBytes) -> Result<()> {
        let last = self.segmenter.take().map_or(Ok(None), Segmenter::finish)?;
        self.submit(last, put)?;
        self.write_until(0, put)?;
        self.file.finish(std::mem::take(&mut self.metadata), put)
    }
}

/// It must not use the pool: a thread that stole the writer's work meanwhile would wait on itself.
fn encode_columns(
    segment: Arc<Segment>,
    columns: Range<usize>,
    layout: &ColumnLayout,
    types: &[ColumnType],
) -> Result<Vec<EncodedChunk>> {
    let encode_column = |at: usize| {
        let place = segment.places[at];
        // Ladders seldom repeat, and nobody filters by their order. And a chunk can have only one
        // dictionary, so segments that share a chunk have none.
        let added = place.checked_sub(layout.own).map(|at| &layout.added[at].0);
        let is_plain = matches!(added, Some(CellType::Text)) || !segment.is_whole_group;
        let arrays = segment.batches.iter().map(|batch| Arc::clone(batch.column(at))).collect();
        catch_panic(|| encode(&types[place], arrays, segment.codec, is_plain))
            .map_err(|cause| cannot_write(types[place].parquet.name(), cause))
    };
    Ok(columns.map(encode_column).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}
