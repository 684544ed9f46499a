//! The types of a Parquet output's columns, and what its footer tells other programs about them.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, add_encoded_arrow_schema_to_metadata};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use serde_json::{Value, json};

use super::types::{ColumnType, StoredTypes};
use crate::base::error::{Error, Result, excerpt};
use crate::table::arrow::columns::ColumnLayout;
use crate::table::arrow::types::{SPARK_SCHEMA, is_text_or_bytes};

pub(super) fn cannot_write(name: &str, cause: ParquetError) -> Error {
    Error::input(format!("the column \"{}\" cannot be written as Parquet: {cause}", excerpt(name)))
}

pub(super) fn column_types(
    layout: &ColumnLayout,
    stored: Option<&StoredTypes>,
) -> Result<Vec<ColumnType>> {
    let column = |(at, field): (usize, &FieldRef)| {
        match stored.and_then(|stored| stored.columns.get(at)).filter(|_| at < layout.own) {
            Some(column) => column.renamed(field.name()),
            None => new_column(field),
        }
        .map_err(|cause| cannot_write(field.name(), cause))
    };
    layout.schema.fields().iter().enumerate().map(column).collect()
}

fn new_column(field: &FieldRef) -> ParquetResult<ColumnType> {
    let declared = match field.data_type() {
        DataType::Dictionary(_, values) if !is_text_or_bytes(values) => {
            Arc::new(Field::clone(field).with_data_type(DataType::clone(values)))
        }
        _ => Arc::clone(field),
    };
    Ok(ColumnType { decoded: Arc::clone(field), ..ColumnType::of_field(&declared)? })
}

/// The footer's keys and values: the input's own, with any schemas among them brought up to date.
pub(super) fn metadata(
    layout: &ColumnLayout,
    columns: &[ColumnType],
    stored: Option<&StoredTypes>,
) -> Vec<KeyValue> {
    let update = |pair: &KeyValue| match pair.key.as_str() {
        ARROW_SCHEMA_META_KEY => None,
        SPARK_SCHEMA => {
            Some(KeyValue::new(pair.key.clone(), spark_schema(pair.value.as_ref()?, columns)?))
        }
        _ => Some(pair.clone()),
    };
    let pairs: Vec<KeyValue> =
        stored.iter().flat_map(|it| &it.metadata).filter_map(update).collect();
    // With a schema that the input lacked, pyarrow might see other types than it did there.
    if stored.is_some_and(|stored| !stored.has_arrow_schema) {
        return pairs;
    }
    let metadata = layout.schema.metadata().clone();
    let fields: Vec<FieldRef> = columns.iter().map(|it| Arc::clone(&it.declared)).collect();
    let mut properties = WriterProperties::builder().set_key_value_metadata(Some(pairs)).build();
    add_encoded_arrow_schema_to_metadata(
        &Schema::new_with_metadata(fields, metadata),
        &mut properties,
    );
    properties.key_value_metadata().cloned().unwrap_or_default()
}

/// Spark takes its types from this JSON, and some of them, such as intervals, are nowhere else.
fn spark_schema(input: &str, columns: &[ColumnType]) -> Option<String> {
    fn spark_type(data_type: &DataType) -> Option<Value> {
        Some(match data_type {
            DataType::Utf8 => "string".into(),
            DataType::Int64 => "long".into(),
            DataType::Float64 => "double".into(),
            DataType::Boolean => "boolean".into(),
            DataType::List(item) => {
                let item = spark_type(item.data_type())?;
                json!({"type": "array", "elementType": item, "containsNull": true})
            }
            _ => return None,
        })
    }
    let mut schema: Value = serde_json::from_str(input).ok()?;
    let fields = schema.get_mut("fields")?.as_array_mut()?;
    for (at, ColumnType { declared, .. }) in columns.iter().enumerate() {
        match fields.get(at) {
            Some(field) if field["name"] == **declared.name() && field["type"] != "void" => {}
            Some(_) if declared.data_type().is_null() => {}
            Some(_) => return None,
            None => {
                let (name, kind) = (declared.name(), spark_type(declared.data_type())?);
                fields.push(json!({"name": name, "type": kind, "nullable": true, "metadata": {}}));
            }
        }
    }
    Some(schema.to_string())
}
