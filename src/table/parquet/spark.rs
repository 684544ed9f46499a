//! What Spark says only in a footer's keys and values: some columns' types, and their calendar.
//!
//! Before version 3, and on request since, Spark counted old days in the Julian calendar, and old
//! instants by Java's time zones of the day. Every other reader takes those numbers for other dates.

use std::fs::File;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, make_array};
use arrow_schema::{DataType, FieldRef, TimeUnit};
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader};
use serde_json::{Value, json};

use crate::table::arrow::types::SPARK_SCHEMA;

/// 1582-10-15 and 1900-01-01, from which the calendars agree about days and about instants.
const FIRST_COMMON_DAY: i64 = -141_427;
const FIRST_COMMON_SECOND: i64 = -2_208_988_800;

pub(super) fn value_of<'a>(footer: &'a [KeyValue], key: &str) -> Option<&'a str> {
    let pair = footer.iter().find(|pair| pair.key == key)?;
    Some(pair.value.as_deref().unwrap_or_default())
}

/// The columns that Parquet takes for mere bytes or numbers, and what Spark says that they hold.
pub(super) fn opaque_columns(footer: &[KeyValue]) -> foldhash::HashMap<String, &'static str> {
    // The name of each member that holds a type, at any depth, ends in `type` or `Type`.
    const SIGNS: [(&str, &str); 2] =
        [(r#"ype":"variant""#, "variants"), (r#"ype":"interval"#, "intervals")];
    let schema = value_of(footer, SPARK_SCHEMA).and_then(|it| it.parse::<Value>().ok());
    let opaque = |field: &Value| {
        let (_, holds) = SIGNS.iter().find(|(sign, _)| field.to_string().contains(sign))?;
        Some((field["name"].as_str()?.to_owned(), *holds))
    };
    schema.iter().filter_map(|it| it["fields"].as_array()).flatten().filter_map(opaque).collect()
}

/// Spark takes its types from this JSON, and some of them, such as intervals, are nowhere else.
pub(super) fn updated_schema(input: &str, columns: &[FieldRef]) -> Option<String> {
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
    for (at, declared) in columns.iter().enumerate() {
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

/// How a file counts old dates. Each part is the writer's time zone where the count is Julian.
#[derive(Clone, Copy, Default)]
pub(super) struct Calendar<'a> {
    usual: Option<&'a str>,
    int96: Option<&'a str>,
}

impl<'a> Calendar<'a> {
    pub(super) fn of(footer: &'a [KeyValue]) -> Self {
        let value = |key: &str| value_of(footer, &format!("org.apache.spark.{key}"));
        // Spark has stated its version since 2.4.6, and compares it as text.
        let version = value("version").or(value_of(footer, SPARK_SCHEMA).map(|_| "2"));
        let zone = |mended_in: &str, mark: &str| {
            let is_julian = version.is_some_and(|it| it < mended_in) || value(mark).is_some();
            is_julian.then(|| value("timeZone").unwrap_or_default())
        };
        Self { usual: zone("3.0.0", "legacyDateTime"), int96: zone("3.1.0", "legacyINT96") }
    }

    /// Whether a leaf's old values would mean other dates in the calendar of an `output`.
    pub(super) fn differs(
        self,
        output: Self,
        decoded: &DataType,
        is_int96: bool,
        is_copied: bool,
    ) -> bool {
        match decoded {
            _ if is_int96 => self.int96 != if is_copied { output.int96 } else { output.usual },
            DataType::Date32 | DataType::Date64 => self.usual.is_some() != output.usual.is_some(),
            DataType::Timestamp(_, Some(_)) => self.usual != output.usual,
            _ => false,
        }
    }
}

/// Whether `path` is a Parquet file whose old dates, if it has any, are in the legacy calendar.
pub(crate) fn has_legacy_calendar(path: &Path) -> bool {
    let read = || ParquetMetaDataReader::new().parse_and_finish(&File::open(path)?);
    super::catch_panic(read).is_ok_and(|footer| {
        let pairs = footer.file_metadata().key_value_metadata();
        let calendar = Calendar::of(pairs.map_or(&[], Vec::as_slice));
        calendar.usual.or(calendar.int96).is_some()
    })
}

/// Whether any of the leaves that `are_checked`, in order, has a date on which the calendars differ.
pub(super) fn has_old_date(array: &ArrayRef, are_checked: &mut dyn Iterator<Item = bool>) -> bool {
    let data = array.to_data();
    if array.as_any_dictionary_opt().is_none() && !data.child_data().is_empty() {
        let mut children = data.child_data().iter().cloned().map(make_array);
        return children.any(|child| has_old_date(&child, are_checked));
    }
    let least = match array.data_type() {
        _ if are_checked.next() != Some(true) => return false,
        DataType::Date32 => FIRST_COMMON_DAY,
        DataType::Date64 => FIRST_COMMON_DAY * 86_400_000,
        DataType::Timestamp(TimeUnit::Second, _) => FIRST_COMMON_SECOND,
        DataType::Timestamp(TimeUnit::Millisecond, _) => FIRST_COMMON_SECOND * 1_000,
        DataType::Timestamp(TimeUnit::Microsecond, _) => FIRST_COMMON_SECOND * 1_000_000,
        DataType::Timestamp(TimeUnit::Nanosecond, _) => FIRST_COMMON_SECOND * 1_000_000_000,
        _ => return false,
    };
    let value = |row: usize| match array.data_type() {
        DataType::Date32 => data.buffer::<i32>(0)[row].into(),
        _ => data.buffer::<i64>(0)[row],
    };
    (0..data.len()).any(|row| data.is_valid(row) && value(row) < least)
}
