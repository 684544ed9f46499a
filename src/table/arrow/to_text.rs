//! Any Arrow value as text or as JSON.

use std::io::Write;
use std::ops::Range;

use DataType::*;
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, GenericStringArray, OffsetSizeTrait, PrimitiveArray, downcast_integer_array,
    downcast_temporal_array,
};
use arrow_schema::{DataType, TimeUnit};

use super::types::{entry, is_text, items};
use crate::base::text::{PaddedStr, TextBuffer};
use crate::table::json::write::{escape, is_plain, push_string};
use crate::table::rows::ValueEncoding;

/// Whether [`write_value`] knows this type and all inside it.
pub(super) fn has_text_form(data_type: &DataType) -> bool {
    match data_type {
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => {
            has_text_form(item.data_type())
        }
        Struct(fields) => fields.iter().all(|field| has_text_form(field.data_type())),
        Dictionary(_, values) => has_text_form(values),
        Union(..) | RunEndEncoded(..) | ListView(_) | LargeListView(_) | Interval(_) => false,
        _ => true,
    }
}

/// How values that are stored as bytes are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BytesAs {
    Hexadecimal,
    /// As text where they are UTF-8, as words and answers are.
    Text,
}

pub(super) fn write_value(
    array: &dyn Array,
    row: usize,
    bytes: BytesAs,
    out: &mut TextBuffer,
) -> ValueEncoding {
    if let Some(value) = bytes_at(array, row) {
        match is_text(array.data_type()) || bytes == BytesAs::Text && str::from_utf8(value).is_ok()
        {
            true => out.push(value),
            false => value.iter().for_each(|byte| _ = write!(out, "{byte:02x}")),
        }
        return ValueEncoding::Text;
    }
    match array.data_type() {
        _ if array.is_null(row) => return ValueEncoding::Null,
        Duration(unit) => duration(array, *unit, row, out),
        Float16 => return float(array.as_primitive::<Float16Type>().value(row).to_f32(), out),
        Float32 => return float(array.as_primitive::<Float32Type>().value(row), out),
        Float64 => return float(array.as_primitive::<Float64Type>().value(row), out),
        Dictionary(..) => {
            return entry(array, row)
                .map_or(ValueEncoding::Null, |(values, key)| write_value(values, key, bytes, out));
        }
        _ => {
            downcast_temporal_array!(array => date_or_time(array, row, out), _ => return json(array, row, bytes, out))
        }
    }
    ValueEncoding::Text
}

/// A value that is stored as a string or as bytes. `None` for a null, or for any other type.
pub(super) fn bytes_at(array: &dyn Array, row: usize) -> Option<&[u8]> {
    Some(match array.data_type() {
        _ if array.is_null(row) => return None,
        Utf8 => array.as_string::<i32>().value(row).as_bytes(),
        LargeUtf8 => array.as_string::<i64>().value(row).as_bytes(),
        Utf8View => array.as_string_view().value(row).as_bytes(),
        Binary => array.as_binary::<i32>().value(row),
        LargeBinary => array.as_binary::<i64>().value(row),
        BinaryView => array.as_binary_view().value(row),
        FixedSizeBinary(_) => array.as_fixed_size_binary().value(row),
        Dictionary(..) => return entry(array, row).and_then(|(values, key)| bytes_at(values, key)),
        _ => return None,
    })
}

/// For the types that JSON has too.
fn json(array: &dyn Array, row: usize, bytes: BytesAs, out: &mut TextBuffer) -> ValueEncoding {
    fn decimal<T: DecimalType>(array: &dyn Array, row: usize, out: &mut TextBuffer) {
        out.push(array.as_primitive::<T>().value_as_string(row).as_bytes());
    }
    match (array.data_type(), items(array, row..row + 1)) {
        (DataType::Map(..), Some((entries, rows))) => {
            let entries = entries.as_struct();
            between(b"{}", rows, out, |entry, out| {
                let from = out.len();
                write_value(entries.column(0), entry, bytes, out);
                quote(out, from);
                out.push(b":");
                nested(entries.column(1), entry, bytes, out);
            });
        }
        (_, Some((values, rows))) => {
            if plain_strings(values, rows.clone(), out).is_none() {
                between(b"[]", rows, out, |item, out| nested(values, item, bytes, out));
            }
        }
        (DataType::Struct(fields), _) => between(b"{}", 0..fields.len(), out, |field, out| {
            push_string(fields[field].name(), out);
            out.push(b":");
            nested(array.as_struct().column(field), row, bytes, out);
        }),
        (DataType::Boolean, _) => _ = write!(out, "{}", array.as_boolean().value(row)),
        (DataType::Decimal32(..), _) => decimal::<Decimal32Type>(array, row, out),
        (DataType::Decimal64(..), _) => decimal::<Decimal64Type>(array, row, out),
        (DataType::Decimal128(..), _) => decimal::<Decimal128Type>(array, row, out),
        (DataType::Decimal256(..), _) => decimal::<Decimal256Type>(array, row, out),
        _ => {
            downcast_integer_array!(array => out.push_number(array.value(row)), _ => return ValueEncoding::Null)
        }
    }
    ValueEncoding::Json
}

/// Quickly writes a list of strings, such as a ladder's words. Writes nothing and returns `None`
/// if it is empty, or has a null or anything to escape.
fn plain_strings(values: &dyn Array, rows: Range<usize>, out: &mut TextBuffer) -> Option<()> {
    fn write<O: OffsetSizeTrait>(
        values: &GenericStringArray<O>,
        rows: Range<usize>,
        out: &mut TextBuffer,
    ) -> Option<()> {
        let (text, ends) = (values.value_data(), &values.value_offsets()[rows.start..=rows.end]);
        let all = &text[ends[0].as_usize()..ends[rows.len()].as_usize()];
        if rows.is_empty() || !is_plain(all) {
            return None;
        }
        let (room, mut at) = (out.room(all.len() + 3 * rows.len() + 18), 2);
        room[..at].copy_from_slice(b"[\"");
        for item in ends.windows(2) {
            let item = PaddedStr::within(text, item[0].as_usize()..item[1].as_usize());
            match item.padded::<16>() {
                Some(padded) => room[at..at + 16].copy_from_slice(padded),
                None => room[at..at + item.len()].copy_from_slice(item.bytes()),
            }
            at += item.len() + 3;
            room[at - 3..at].copy_from_slice(b"\",\"");
        }
        room[at - 2] = b']';
        out.keep(at - 1);
        Some(())
    }
    if values.nulls().is_some_and(|nulls| rows.clone().any(|row| nulls.is_null(row))) {
        return None;
    }
    match values.as_string_opt::<i32>() {
        Some(values) => write(values, rows, out),
        None => write(values.as_string_opt::<i64>()?, rows, out),
    }
}

fn between(
    [open, close]: &[u8; 2],
    parts: Range<usize>,
    out: &mut TextBuffer,
    push: impl Fn(usize, &mut TextBuffer),
) {
    out.push(&[*open]);
    for part in parts.clone() {
        out.push(&b","[..usize::from(part > parts.start)]);
        push(part, out);
    }
    out.push(&[*close]);
}

/// Makes a JSON string of the text at the end of `out`.
fn quote(out: &mut TextBuffer, from: usize) {
    out.push(b"\"");
    out.since(from).rotate_right(1);
    escape(out, from + 1);
    out.push(b"\"");
}

fn nested(array: &dyn Array, row: usize, bytes: BytesAs, out: &mut TextBuffer) {
    let from = out.len();
    match write_value(array, row, bytes, out) {
        ValueEncoding::Null => out.push(b"null"),
        ValueEncoding::Json => {}
        ValueEncoding::Text => quote(out, from),
    }
}

/// JSON has no number for NaN or infinity, so they are text.
fn float<F: Into<f64> + std::fmt::Debug + Copy>(number: F, out: &mut TextBuffer) -> ValueEncoding {
    write!(out, "{number:?}").ok();
    if number.into().is_finite() { ValueEncoding::Json } else { ValueEncoding::Text }
}

/// In ISO 8601, with an instant in UTC. Past the year 262,000, the number as it is stored.
fn date_or_time<T: ArrowTemporalType>(array: &PrimitiveArray<T>, row: usize, out: &mut TextBuffer)
where
    i64: From<T::Native>,
{
    let stored = i64::from(array.value(row));
    let written = match array.data_type() {
        DataType::Timestamp(_, zone) => {
            let zone = if zone.is_some() { "Z" } else { "" };
            array.value_as_datetime(row).map(|it| write!(out, "{it:?}{zone}"))
        }
        DataType::Date32 | DataType::Date64 => {
            array.value_as_date(row).map(|it| write!(out, "{it:?}"))
        }
        _ => array.value_as_time(row).map(|it| write!(out, "{it:?}")),
    };
    if written.is_none() {
        // DuckDB and PostgreSQL take the ends of a type's range for infinity.
        match stored.unsigned_abs() >= u64::MAX >> (65 - 8 * size_of::<T::Native>()) {
            true => out.push(if stored < 0 { b"-infinity" } else { b"infinity" }),
            false => out.push_number(stored),
        }
    }
}

fn duration(array: &dyn Array, unit: TimeUnit, row: usize, out: &mut TextBuffer) {
    let (count, unit) = match unit {
        TimeUnit::Second => (array.as_primitive::<DurationSecondType>().value(row), "s"),
        TimeUnit::Millisecond => (array.as_primitive::<DurationMillisecondType>().value(row), "ms"),
        TimeUnit::Microsecond => (array.as_primitive::<DurationMicrosecondType>().value(row), "us"),
        TimeUnit::Nanosecond => (array.as_primitive::<DurationNanosecondType>().value(row), "ns"),
    };
    write!(out, "{count}{unit}").ok();
}
