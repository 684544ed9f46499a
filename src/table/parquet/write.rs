//! Encodes several segments at once, while those before them are written.

use std::sync::Arc;

use parquet::file::metadata::KeyValue;
use rayon::prelude::*;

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

type EncodedSegment = (Vec<EncodedChunk>, Option<GroupEnd>);

pub(crate) struct ParquetWriter {
    layout: Arc<ColumnLayout>,
    types: Vec<ColumnType>,
    metadata: Vec<KeyValue>,
    solver: Solver,
    /// What the segments may take while they are encoded.
    segment_memory: usize,
    segments_at_once: usize,
    segments_done: usize,
    segmenter: Option<Segmenter>,
    full: Vec<Segment>,
    encoded: Vec<EncodedSegment>,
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
            types,
            solver: solver.clone(),
            segment_memory: share / 2,
            segments_at_once: 1,
            segments_done: 0,
            segmenter: None,
            full: Vec::new(),
            encoded: Vec::new(),
        })
    }

    /// Refuses columns that cannot be encoded faithfully, or too many for the memory.
    fn admit(&mut self, segmenter: Segmenter) -> Result<Segmenter> {
        let mut columns = segmenter.places.iter().map(|&place| &self.types[place]);
        if let Some(column) = columns.find(|it| !it.is_encodable()) {
            let problem = "its type can only be copied, and a file does not have it";
            return Err(cannot_write(column.parquet.name(), fault(problem)));
        }
        // A segment, its pages, and those of the one before.
        let (each, budget) = (3 * segmenter.limit, self.solver.budget());
        let least = each + BYTES_PER_COLUMN * self.types.len();
        if least > LEAST_FOR_PARQUET {
            let what = format!("writing {} columns of Parquet", self.types.len());
            budget.require(&what, least, budget.for_run() / 2)?;
        }
        self.segments_at_once = (self.segment_memory / each).clamp(1, 8 * budget.threads);
        Ok(segmenter)
    }

    /// Writes the segments that are encoded, while the pool encodes those that are full.
    fn advance(&mut self, put: WriteBytes) -> Result<()> {
        let (full, ready) = (std::mem::take(&mut self.full), std::mem::take(&mut self.encoded));
        self.segments_done += full.len();
        let encode = |segment| encode_segment(segment, &self.layout, &self.types);
        let mut encoded = Ok(Vec::new());
        self.solver.pool().in_place_scope(|scope| {
            scope.spawn(|_| encoded = full.into_par_iter().with_max_len(1).map(encode).collect());
            ready.into_iter().try_for_each(|(chunks, end)| self.file.add(chunks, end, put))
        })?;
        self.encoded = encoded?;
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
                self.full.extend(other.map_or(Ok(None), Segmenter::finish)?);
                self.admit(Segmenter::new(copied, self.types.len()))?
            }
        };
        while batch.num_rows() > 0 {
            self.full.extend(segmenter.next_segment(&mut batch));
            if self.full.len() >= worthwhile_workers(self.segments_at_once, self.segments_done) {
                self.advance(put)?;
            }
        }
        self.segmenter = Some(segmenter);
        Ok(())
    }

    fn finish(&mut self, put: WriteBytes) -> Result<()> {
        self.full.extend(self.segmenter.take().map_or(Ok(None), Segmenter::finish)?);
        while !(self.full.is_empty() && self.encoded.is_empty()) {
            self.advance(put)?;
        }
        self.file.finish(std::mem::take(&mut self.metadata), put)
    }
}

fn encode_segment(
    segment: Segment,
    layout: &ColumnLayout,
    types: &[ColumnType],
) -> Result<EncodedSegment> {
    let encode_column = |(at, &place): (usize, &usize)| {
        // Ladders seldom repeat, and nobody filters by their order. And a chunk can have only one
        // dictionary, so segments that share a chunk have none.
        let added = place.checked_sub(layout.own).map(|at| &layout.added[at].0);
        let is_plain = matches!(added, Some(CellType::Text)) || !segment.is_whole_group;
        let arrays = segment.batches.iter().map(|batch| Arc::clone(batch.column(at))).collect();
        catch_panic(|| encode(&types[place], arrays, segment.codec, is_plain))
            .map_err(|cause| cannot_write(types[place].parquet.name(), cause))
    };
    let columns = segment.places.par_iter().enumerate().with_max_len(16).map(encode_column);
    Ok((columns.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect(), segment.end))
}
