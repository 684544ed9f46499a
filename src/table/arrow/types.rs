//! Looks into nested Arrow types, and weighs the rows of a batch.
//!
//! A weight is a sum over the rows, so a table is cut at the same places however it was batched.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch, downcast_dictionary_array};
use arrow_buffer::ArrowNativeType;
use arrow_schema::{DataType, Field, FieldRef};

/// Spark would believe this copy of the input's schema, and miss the added columns.
pub(crate) const SPARK_SCHEMA: &str = "org.apache.spark.sql.parquet.row.metadata";

/// Replaces each type that holds no fields, in the order of Parquet's leaf columns.
pub(crate) fn map_leaves(field: &Field, map: &mut dyn FnMut(&Field) -> DataType) -> FieldRef {
    use DataType::*;
    Arc::new(field.clone().with_data_type(match field.data_type() {
        List(item) => List(map_leaves(item, map)),
        LargeList(item) => LargeList(map_leaves(item, map)),
        ListView(item) => ListView(map_leaves(item, map)),
        LargeListView(item) => LargeListView(map_leaves(item, map)),
        FixedSizeList(item, size) => FixedSizeList(map_leaves(item, map), *size),
        Map(entry, is_sorted) => Map(map_leaves(entry, map), *is_sorted),
        Struct(fields) => Struct(fields.iter().map(|it| map_leaves(it, map)).collect()),
        _ => map(field),
    }))
}

pub(crate) fn leaves(field: &Field) -> Vec<Field> {
    let mut leaves = Vec::new();
    map_leaves(field, &mut |leaf| {
        leaves.push(leaf.clone());
        DataType::Null
    });
    leaves
}

/// Gives categories one type that has room for any number of them.
pub(crate) fn with_wide_keys(field: &Field) -> FieldRef {
    map_leaves(field, &mut |leaf| match leaf.data_type() {
        DataType::Dictionary(_, values) => {
            let values = if values.is_string() { DataType::Utf8 } else { DataType::clone(values) };
            DataType::Dictionary(DataType::Int32.into(), values.into())
        }
        other => other.clone(),
    })
}

/// Whether it has ordered categories, at any depth.
pub(crate) fn is_ordered(field: &Field) -> bool {
    leaves(field).iter().any(|leaf| leaf.dict_is_ordered() == Some(true))
}

/// Whether it holds strings, or categories of them.
pub(crate) fn is_text(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_text(values),
        other => other.is_string(),
    }
}

/// Whether it holds strings or bytes, or categories of them.
pub(crate) fn is_text_or_bytes(data_type: &DataType) -> bool {
    match data_type {
        DataType::Dictionary(_, values) => is_text_or_bytes(values),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView => true,
        other => other.is_string(),
    }
}

/// The memory of an array beside its values.
pub(crate) const ARRAY_BYTES: usize = 300;

/// The most that a chunk of rows may weigh. A wide table's must be larger than `chunk_bytes`, or
/// their arrays would take more memory and time than their values.
pub(crate) fn chunk_limit(columns: usize, chunk_bytes: usize) -> usize {
    chunk_bytes.max(columns * 2 * ARRAY_BYTES)
}

/// Takes rows from `from` on while they fit in `limit`. Returns their number and their size.
pub(crate) fn rows_within(batch: &RecordBatch, from: usize, limit: usize) -> (usize, usize) {
    let (mut to, mut total, mut step) = (from, 0, 2048);
    while step > 0 && to < batch.num_rows() {
        let rows = to..batch.num_rows().min(to + step);
        let more = of_rows(batch, rows.clone());
        if total + more <= limit {
            (to, total) = (rows.end, total + more);
        } else {
            step /= 2;
        }
    }
    (to - from, total)
}

pub(crate) fn of_rows(batch: &RecordBatch, rows: Range<usize>) -> usize {
    batch.columns().iter().map(|array| weight(array, rows.clone())).sum()
}

fn span<O: ArrowNativeType>(offsets: &[O], rows: &Range<usize>) -> Range<usize> {
    offsets[rows.start].as_usize()..offsets[rows.end].as_usize()
}

pub(crate) fn weight(array: &dyn Array, rows: Range<usize>) -> usize {
    const LEAST: usize = 4;
    let lengths = |views: &[u128]| -> usize {
        views[rows.clone()].iter().map(|&view| view as u32 as usize).sum()
    };
    let beyond = match array.data_type() {
        DataType::Utf8 => span(array.as_string::<i32>().offsets(), &rows).len(),
        DataType::LargeUtf8 => span(array.as_string::<i64>().offsets(), &rows).len(),
        DataType::Binary => span(array.as_binary::<i32>().offsets(), &rows).len(),
        DataType::LargeBinary => span(array.as_binary::<i64>().offsets(), &rows).len(),
        DataType::Utf8View => lengths(array.as_string_view().views()),
        DataType::BinaryView => lengths(array.as_binary_view().views()),
        DataType::FixedSizeBinary(size) => *size as usize * rows.len(),
        DataType::List(_)
        | DataType::LargeList(_)
        | DataType::FixedSizeList(..)
        | DataType::Map(..) => {
            items(array, rows.clone()).map_or(0, |(values, items)| weight(values, items))
        }
        DataType::Struct(_) => {
            array.as_struct().columns().iter().map(|field| weight(field, rows.clone())).sum()
        }
        DataType::Dictionary(..) => {
            downcast_dictionary_array! {
                array => {
                    let (values, keys) = (array.values(), rows.clone().filter_map(|row| array.key(row)));
                    match values.as_string_opt::<i32>() {
                        Some(texts) => keys.map(|key| texts.value_length(key) as usize).sum(),
                        None => keys.map(|key| weight(values, key..key + 1)).sum(),
                    }
                }
                _ => 0,
            }
        }
        other => other.primitive_width().unwrap_or(0).saturating_sub(LEAST) * rows.len(),
    };
    LEAST * rows.len() + beyond
}

/// For a list or a map: its items, and those that belong to `rows`.
pub(super) fn items(array: &dyn Array, rows: Range<usize>) -> Option<(&dyn Array, Range<usize>)> {
    match array.data_type() {
        DataType::List(_) => {
            array.as_list_opt::<i32>().map(|it| (&**it.values(), span(it.offsets(), &rows)))
        }
        DataType::LargeList(_) => {
            array.as_list_opt::<i64>().map(|it| (&**it.values(), span(it.offsets(), &rows)))
        }
        DataType::FixedSizeList(_, size) => {
            let [from, to] = [rows.start, rows.end].map(|row| row * *size as usize);
            Some((array.as_fixed_size_list().values(), from..to))
        }
        DataType::Map(..) => {
            array.as_map_opt().map(|it| (it.entries() as _, span(it.offsets(), &rows)))
        }
        _ => None,
    }
}

/// For a dictionary: its values, and which one a row has unless it is null.
pub(super) fn entry(array: &dyn Array, row: usize) -> Option<(&dyn Array, usize)> {
    downcast_dictionary_array! {
        array => Some((array.values().as_ref(), array.key(row)?)),
        _ => None,
    }
}
