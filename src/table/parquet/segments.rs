//! Cuts an output's rows into segments, which are what is encoded at once.
//!
//! A segment is a whole row group, unless the output keeps the input's row groups, which may be of
//! any size. Segments are cut by the rows alone, so the bytes do not depend on the threads or the memory.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_select::concat::concat_batches;
use parquet::basic::Compression;

use crate::base::error::{Error, Result};
use crate::engine::memory::MIB;
use crate::table::arrow::types::{ARRAY_BYTES, of_rows, rows_within};
use crate::table::rows::CopiedColumns;

pub(super) struct Segment {
    /// The place in the output of each of the batches' columns.
    pub(super) places: Arc<[usize]>,
    pub(super) batches: Vec<RecordBatch>,
    pub(super) codec: Compression,
    pub(super) is_whole_group: bool,
    pub(super) end: Option<GroupEnd>,
}

/// A row group whose last segment this is.
pub(super) struct GroupEnd {
    pub(super) rows: usize,
    /// Where the other columns are, and the number of their row group there.
    pub(super) copied: Option<Arc<CopiedColumns>>,
    pub(super) number: usize,
}

/// Takes batches that all have the same columns, and the same file to copy the others from.
pub(super) struct Segmenter {
    pub(super) copied: Option<Arc<CopiedColumns>>,
    pub(super) places: Arc<[usize]>,
    /// The most that a segment of several rows weighs.
    pub(super) limit: usize,
    codec: Compression,
    batches: Vec<RecordBatch>,
    weight: usize,
    /// The input's row group and its size, where one is kept.
    group: Option<(usize, usize)>,
    /// The rows of the row group so far, and those that were in earlier segments.
    rows: usize,
    earlier_rows: usize,
}

impl Segmenter {
    /// `width` counts all the output's columns.
    pub(super) fn new(copied: Option<Arc<CopiedColumns>>, width: usize) -> Self {
        let is_encoded = |&at: &usize| copied.as_ref().is_none_or(|it| it.source_of(at).is_none());
        let places: Arc<[usize]> = (0..width).filter(is_encoded).collect();
        let group = copied.as_ref().and_then(|it| it.file.next_group(0));
        let first_chunk = (copied.as_ref().zip(group))
            .and_then(|(it, (group, _))| it.file.metadata.row_group(group).columns().first());
        let codec = match first_chunk.map_or(Compression::SNAPPY, |chunk| chunk.compression()) {
            // The crate cannot write LZO, and its LZ4 is framed in a way that few readers know.
            Compression::LZO | Compression::LZ4 => Compression::LZ4_RAW,
            codec => codec,
        };
        // Small segments share out evenly among threads. But each column of a row group adds to
        // the footer, so those are larger, and more so in a wide table.
        let least = if copied.is_some() { MIB } else { 4 * MIB };
        let limit = (places.len() * (4 << 10)).clamp(least, 64 * MIB);
        let batches = Vec::new();
        Self { copied, places, limit, codec, batches, weight: 0, group, rows: 0, earlier_rows: 0 }
    }

    /// Takes rows off the front of `rest` until they complete a segment, or none is left.
    pub(super) fn next_segment(&mut self, rest: &mut RecordBatch) -> Option<Segment> {
        let left = self.group.map_or(usize::MAX, |(_, size)| size - self.rows);
        let offered = rest.slice(0, left.min(rest.num_rows()));
        let (rows, weight) = match rows_within(&offered, 0, self.limit - self.weight) {
            // Only a segment of one row is ever too large.
            (0, _) if self.batches.is_empty() && offered.num_rows() > 0 => (1, self.limit),
            fitting => fitting,
        };
        if rows > 0 {
            self.push(offered.slice(0, rows), weight);
        }
        *rest = rest.slice(rows, rest.num_rows() - rows);
        let ends_group = rows == left || self.copied.is_none();
        (rows == left || rest.num_rows() > 0).then(|| self.close(ends_group))
    }

    fn push(&mut self, batch: RecordBatch, weight: usize) {
        (self.rows, self.weight) = (self.rows + batch.num_rows(), self.weight + weight);
        // A wide table comes a few rows at a time, in arrays that cost more than their values.
        let small = 4 * ARRAY_BYTES * self.places.len();
        if let Some(last) = self.batches.last_mut()
            && weight < small
            && of_rows(last, 0..last.num_rows()) < small
            && share_categories(last, &batch)
            && let Ok(joined) = concat_batches(batch.schema_ref(), [&*last, &batch])
        {
            *last = joined;
        } else {
            self.batches.push(batch);
        }
    }

    /// The rows that have been taken since the last segment, if any.
    pub(super) fn finish(mut self) -> Result<Option<Segment>> {
        if self.copied.is_some() && (self.group.is_some() || self.rows > 0) {
            return Err(Error::setting("the rows do not match the columns that are copied"));
        }
        Ok((self.rows > 0).then(|| self.close(true)))
    }

    fn close(&mut self, ends_group: bool) -> Segment {
        let number = self.group.map_or(0, |(number, _)| number);
        let segment = Segment {
            places: Arc::clone(&self.places),
            batches: std::mem::take(&mut self.batches),
            codec: self.codec,
            is_whole_group: ends_group && self.earlier_rows == 0,
            end: ends_group.then(|| GroupEnd {
                rows: self.rows,
                copied: self.copied.clone(),
                number,
            }),
        };
        if ends_group {
            self.rows = 0;
            self.group = self.copied.as_ref().and_then(|it| it.file.next_group(number + 1));
        }
        (self.weight, self.earlier_rows) = (0, self.rows);
        segment
    }
}

/// Joining two lists of categories would drop those that no row has, and put the rest in the rows' order.
fn share_categories(one: &RecordBatch, other: &RecordBatch) -> bool {
    one.columns().iter().zip(other.columns()).all(|(one, other)| {
        let coded = one.as_any_dictionary_opt().zip(other.as_any_dictionary_opt());
        coded.is_none_or(|(one, other)| one.values().to_data().ptr_eq(&other.values().to_data()))
    })
}
