//! Encodes some rows of one column.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use super::types::{ColumnType, descriptor};
use crate::table::arrow::types::weight;

/// A column with more distinct text than this in one group gains little from a dictionary.
const DICTIONARY_BYTES: usize = 16 << 10;
/// Snappy looks back no farther, and buffers of this size are reused by the allocator.
const PAGE_BYTES: usize = 64 << 10;
/// The crate is given this much at a time, since it copies what it is given more than once.
const RUN_ROWS: usize = 2048;
const RUN_BYTES: usize = 256 << 10;

/// Pages of one leaf column.
pub(super) struct EncodedChunk {
    pub(super) bytes: Bytes,
    pub(super) metadata: ColumnChunkMetaData,
}

/// Returns a chunk for each leaf. `is_plain` leaves out the dictionary and the statistics.
pub(super) fn encode(
    column: &ColumnType,
    mut arrays: Vec<ArrayRef>,
    codec: Compression,
    is_plain: bool,
) -> Result<Vec<EncodedChunk>> {
    // Joining categories would join their dictionaries, whose keys may be too narrow for that.
    for array in &mut arrays {
        if let Some(coded) = array.as_any_dictionary_opt() {
            *array = arrow_select::take::take(coded.values(), coded.keys(), None)?;
        }
    }
    let properties = WriterProperties::builder()
        .set_compression(codec)
        .set_dictionary_enabled(!is_plain)
        .set_statistics_enabled(if is_plain {
            EnabledStatistics::None
        } else {
            EnabledStatistics::Chunk
        })
        .set_dictionary_page_size_limit(DICTIONARY_BYTES)
        .set_data_page_size_limit(PAGE_BYTES)
        .set_max_row_group_row_count(None)
        .set_write_batch_size(256)
        .set_offset_index_disabled(true);
    let options = ArrowWriterOptions::new()
        .with_properties(properties.build())
        .with_parquet_schema(descriptor(vec![Arc::clone(&column.parquet)])?)
        .with_skip_arrow_metadata(true);
    let data_type = arrays.first().map_or(DataType::Null, |array| array.data_type().clone());
    let schema =
        Arc::new(Schema::new(vec![Field::clone(&column.decoded).with_data_type(data_type)]));
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), schema.clone(), options)?;
    for_each_run(arrays, |run| writer.write(&RecordBatch::try_new(schema.clone(), vec![run])?))?;
    writer.flush()?;
    writer.sync()?;
    let mut file = std::mem::take(writer.inner_mut());
    file.shrink_to_fit();
    let file = Bytes::from(file);
    let cut_out = |chunk: &ColumnChunkMetaData| {
        let (start, size) = chunk.byte_range();
        let bytes = file.slice(start as usize..(start + size) as usize);
        EncodedChunk { bytes, metadata: chunk.clone() }
    };
    Ok(writer.flushed_row_groups().iter().flat_map(|group| group.columns()).map(cut_out).collect())
}

/// Where the crate ends a page depends on the runs that it is given. So they are cut by the rows
/// alone, and not where the arrays end, which depends on the threads and the memory.
fn for_each_run(
    arrays: Vec<ArrayRef>,
    mut write: impl FnMut(ArrayRef) -> Result<()>,
) -> Result<()> {
    let rows: usize = arrays.iter().map(|array| array.len()).sum();
    let bytes: usize = arrays.iter().map(|array| weight(array, 0..array.len())).sum();
    let run_rows = (RUN_BYTES / bytes.div_ceil(rows.max(1)).max(1)).clamp(1, RUN_ROWS);
    let (mut run, mut done) = (Vec::new(), 0);
    for mut array in arrays {
        while !array.is_empty() {
            let taken = array.len().min(run_rows - done % run_rows);
            run.push(array.slice(0, taken));
            (array, done) = (array.slice(taken, array.len() - taken), done + taken);
            if done % run_rows == 0 || done == rows {
                let slices: Vec<&dyn Array> = run.iter().map(AsRef::as_ref).collect();
                write(arrow_select::concat::concat(&slices)?)?;
                run.clear();
            }
        }
    }
    Ok(())
}
