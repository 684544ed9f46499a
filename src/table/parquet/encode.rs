//! Encodes some rows of one column.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, UInt32Array};
use arrow_schema::{DataType, Field, Schema};
use arrow_select::{concat::concat, take::take};
use bytes::Bytes;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::Compression;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};

use super::fault;
use super::types::{ColumnType, descriptor};
use crate::table::arrow::types::weight;

/// A column with more distinct text than this in one group gains little from a dictionary.
const DICTIONARY_BYTES: usize = 16 << 10;
/// Each page's buffer grows from nothing, so small pages are slow. Larger ones leave the cache.
const PAGE_BYTES: usize = 200 << 10;
/// The crate is given this much at a time, since it copies what it is given more than once.
const RUN_ROWS: usize = 8192;
const RUN_BYTES: usize = 512 << 10;
/// More categories than this, if they have no order, are only a way to save space.
const MOST_CATEGORIES: usize = 4096;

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
    let categories = if is_plain { None } else { categories_of(column, &arrays)? };
    // Joining categories would join their dictionaries, whose keys may be too narrow for that.
    for array in &mut arrays {
        if let Some(coded) = array.as_any_dictionary_opt() {
            *array = take(coded.values(), coded.keys(), None)?;
        }
    }
    let has_statistics = !is_plain && categories.is_none();
    let statistics =
        if has_statistics { EnabledStatistics::Chunk } else { EnabledStatistics::None };
    let properties = WriterProperties::builder()
        .set_compression(codec)
        .set_dictionary_enabled(!is_plain)
        .set_statistics_enabled(statistics)
        .set_dictionary_page_size_limit(DICTIONARY_BYTES)
        .set_data_page_size_limit(PAGE_BYTES)
        .set_max_row_group_row_count(None)
        .set_write_batch_size(512)
        .set_offset_index_disabled(true);
    match categories {
        Some(categories) => {
            encode_categories(column, categories, arrays, properties).map(|it| vec![it])
        }
        None => write_chunks(column, None, arrays, properties),
    }
}

/// The categories of a column of text, in order, and repeated to fill whole runs.
fn categories_of(column: &ColumnType, arrays: &[ArrayRef]) -> Result<Option<ArrayRef>> {
    let coded = arrays.iter().filter_map(|array| array.as_any_dictionary_opt());
    let mut lists = Vec::from_iter(coded.map(|coded| coded.values().as_ref()));
    lists.dedup_by(|a, b| a.to_data().ptr_eq(&b.to_data()));
    let are_few = lists.iter().all(|list| list.len() <= MOST_CATEGORIES);
    let is_wanted = are_few || column.declared.dict_is_ordered() == Some(true);
    if !is_wanted || !lists.first().is_some_and(|list| list.data_type().is_string()) {
        return Ok(None);
    }
    let all = concat(&lists)?;
    let places = Vec::from_iter((0..all.len() as u32).filter(|&at| all.is_valid(at as usize)));
    let rows = places.len().next_multiple_of(MOST_CATEGORIES);
    let places = UInt32Array::from_iter_values(places.into_iter().cycle().take(rows));
    Ok((rows > 0).then(|| take(&all, &places, None)).transpose()?)
}

/// The crate lists values as they first appear, and readers take that for the categories' order. So
/// the categories are written as a first page, which is then cut out.
fn encode_categories(
    column: &ColumnType,
    categories: ArrayRef,
    arrays: Vec<ArrayRef>,
    properties: WriterPropertiesBuilder,
) -> Result<EncodedChunk> {
    let properties = (properties.set_data_page_row_count_limit(categories.len()))
        .set_dictionary_page_size_limit(usize::MAX)
        .set_data_page_size_limit(usize::MAX);
    let write = |rows| write_chunks(column, Some(&categories), rows, properties.clone());
    let (Some(lead), Some(all)) = (write(Vec::new())?.pop(), write(arrays)?.pop()) else {
        return Err(fault("its categories could not be written"));
    };
    let rows = all.bytes.strip_prefix(&lead.bytes[..]);
    let rows = rows.ok_or_else(|| fault("its categories would lose their order"))?;
    let dictionary = lead.metadata.data_page_offset() as u64 - lead.metadata.byte_range().0;
    let bytes = [&lead.bytes[..dictionary as usize], rows].concat();
    let metadata = (all.metadata.clone().into_builder())
        .set_num_values(all.metadata.num_values() - lead.metadata.num_values())
        .set_total_compressed_size(bytes.len() as i64)
        .set_unencoded_byte_array_data_bytes(None);
    Ok(EncodedChunk { bytes: bytes.into(), metadata: metadata.build()? })
}

/// `lead` is given to the crate in one piece, before the `arrays`.
fn write_chunks(
    column: &ColumnType,
    lead: Option<&ArrayRef>,
    arrays: Vec<ArrayRef>,
    properties: WriterPropertiesBuilder,
) -> Result<Vec<EncodedChunk>> {
    let options = ArrowWriterOptions::new()
        .with_properties(properties.build())
        .with_parquet_schema(descriptor(vec![Arc::clone(&column.parquet)])?)
        .with_skip_arrow_metadata(true);
    let data_type =
        lead.or(arrays.first()).map_or(DataType::Null, |array| array.data_type().clone());
    let schema =
        Arc::new(Schema::new(vec![Field::clone(&column.decoded).with_data_type(data_type)]));
    let room = Vec::with_capacity(bytes_of(&arrays));
    let mut writer = ArrowWriter::try_new_with_options(room, schema.clone(), options)?;
    let mut write = |run| writer.write(&RecordBatch::try_new(schema.clone(), vec![run])?);
    lead.cloned().map_or(Ok(()), &mut write)?;
    for_each_run(arrays, write)?;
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
    let run_rows = (RUN_BYTES / bytes_of(&arrays).div_ceil(rows.max(1)).max(1)).clamp(1, RUN_ROWS);
    let (mut run, mut done) = (Vec::new(), 0);
    for mut array in arrays {
        while !array.is_empty() {
            let taken = array.len().min(run_rows - done % run_rows);
            run.push(array.slice(0, taken));
            (array, done) = (array.slice(taken, array.len() - taken), done + taken);
            if done % run_rows == 0 || done == rows {
                let slices: Vec<&dyn Array> = run.iter().map(AsRef::as_ref).collect();
                write(concat(&slices)?)?;
                run.clear();
            }
        }
    }
    Ok(())
}

fn bytes_of(arrays: &[ArrayRef]) -> usize {
    arrays.iter().map(|array| weight(array, 0..array.len())).sum()
}
