//! The type that holds a column of two files, and the conversion of an array to it. No value changes.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type};
use arrow_array::{
    Array, ArrayRef, DictionaryArray, Float64Array, Int32Array, LargeBinaryArray, ListArray,
    StructArray, make_array, new_null_array,
};
use arrow_buffer::{OffsetBuffer, i256};
use arrow_schema::{DataType, Field, FieldRef, TimeUnit};

use super::builder::ValueArrayBuilder;
use super::to_text::bytes_at;
use super::types::{is_text, is_text_or_bytes, items};
use crate::table::rows::ValueEncoding;

/// `None` if they do not agree. Where either would do, the first stands.
pub(crate) fn wider(first: &DataType, later: &DataType) -> Option<DataType> {
    use DataType::*;
    let is_plain_number = |it: &DataType| it.is_integer() || it.is_floating();
    let finer = || if ticks(later) > ticks(first) { later } else { first }.clone();
    Some(match (first, later) {
        _ if first == later => first.clone(),
        (Null, other) | (other, Null) => other.clone(),
        _ if is_text_or_bytes(first) && is_text_or_bytes(later) => {
            [first, later].into_iter().find(|it| is_text(it)).unwrap_or(&LargeBinary).clone()
        }
        _ if first.is_integer() && later.is_integer() => wider_integer(first, later),
        _ if is_plain_number(first) && is_plain_number(later) => Float64,
        // An instant is the same in every zone, but a time on a wall clock is no instant.
        (Timestamp(unit, zone), Timestamp(other, other_zone))
            if zone.is_some() == other_zone.is_some() =>
        {
            Timestamp(*unit.max(other), zone.clone())
        }
        (Date32 | Date64, Date32 | Date64)
        | (Time32(_) | Time64(_), Time32(_) | Time64(_))
        | (Duration(_), Duration(_)) => finer(),
        (
            List(item) | LargeList(item) | FixedSizeList(item, _),
            List(other) | LargeList(other) | FixedSizeList(other, _),
        ) => List(wider_field(item, other)?),
        (Struct(fields), Struct(others)) => {
            let optional = |field: &FieldRef| Arc::new(Field::clone(field).with_nullable(true));
            let known = fields.iter().map(|field| match others.find(field.name()) {
                Some((_, other)) => wider_field(field, other),
                None => Some(optional(field)),
            });
            let new = others.iter().filter(|it| fields.find(it.name()).is_none()).map(optional);
            Struct(known.chain(new.map(Some)).collect::<Option<_>>()?)
        }
        _ => wider_decimal(first, later)?,
    })
}

fn wider_field(first: &FieldRef, later: &FieldRef) -> Option<FieldRef> {
    let field = Field::clone(first).with_data_type(wider(first.data_type(), later.data_type())?);
    Some(Arc::new(field.with_nullable(first.is_nullable() || later.is_nullable())))
}

/// None holds both `UInt64` and negative numbers, so there a value may turn out not to fit.
fn wider_integer(first: &DataType, later: &DataType) -> DataType {
    let key = |it: &&DataType| (it.primitive_width(), it.is_unsigned_integer());
    let widest = std::cmp::max_by_key(first, later, key);
    let needs_sign = first.is_signed_integer() || later.is_signed_integer();
    if needs_sign && widest.is_unsigned_integer() { DataType::Int64 } else { widest.clone() }
}

fn wider_decimal(first: &DataType, later: &DataType) -> Option<DataType> {
    let (first, later) = (digits(first)?, digits(later)?);
    let places = first[1].max(later[1]);
    match first[0].max(later[0]) + places {
        precision @ ..=38 => Some(DataType::Decimal128(precision, places as i8)),
        precision @ ..=76 => Some(DataType::Decimal256(precision, places as i8)),
        _ => None,
    }
}

/// The most that a decimal or an integer has before its point, and after it.
fn digits(data_type: &DataType) -> Option<[u8; 2]> {
    use DataType::*;
    match *data_type {
        Decimal32(all, places)
        | Decimal64(all, places)
        | Decimal128(all, places)
        | Decimal256(all, places) => {
            let places = u8::try_from(places).ok()?;
            Some([all.checked_sub(places)?, places])
        }
        Int8 | UInt8 => Some([3, 0]),
        Int16 | UInt16 => Some([5, 0]),
        Int32 | UInt32 => Some([10, 0]),
        Int64 | UInt64 => Some([20, 0]),
        _ => None,
    }
}

/// For a type that is stored as an integer: how many of those make one, a second or a day.
fn ticks(data_type: &DataType) -> Option<i256> {
    use DataType::*;
    let places = match data_type {
        Timestamp(unit, _) | Duration(unit) | Time32(unit) | Time64(unit) => match unit {
            TimeUnit::Second => 0,
            TimeUnit::Millisecond => 3,
            TimeUnit::Microsecond => 6,
            TimeUnit::Nanosecond => 9,
        },
        Date32 => 0,
        Date64 => return Some(i256::from(86_400_000)),
        number => digits(number)?[1],
    };
    i256::from(10).checked_pow(places.into())
}

/// `None` unless the `wanted` type holds every value.
pub(super) fn widen(array: &ArrayRef, wanted: &DataType) -> Option<ArrayRef> {
    let (given, rows, nulls) = (array.data_type(), 0..array.len(), array.logical_nulls());
    if given == wanted {
        return Some(Arc::clone(array));
    }
    if array.logical_null_count() == array.len() {
        return Some(new_null_array(wanted, array.len()));
    }
    if let (Some(coded), DataType::Dictionary(keys, values)) =
        (array.as_any_dictionary_opt(), wanted)
        && **keys == DataType::Int32
    {
        // The categories are converted, and not the rows, so that they keep their order.
        let keys = coded.normalized_keys().into_iter().map(|key| key as i32).collect();
        let (keys, values) = (Int32Array::new(keys, nulls), widen(coded.values(), values)?);
        return Some(Arc::new(DictionaryArray::try_new(keys, values).ok()?));
    }
    wider(wanted, given)?;
    let is_valid = |row: usize| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
    let bytes = rows.clone().map(|row| bytes_at(array, row).filter(|_| is_valid(row)));
    Some(match wanted {
        DataType::LargeBinary => Arc::new(bytes.collect::<LargeBinaryArray>()),
        _ if is_text(wanted) => {
            let mut texts = ValueArrayBuilder::new(wanted);
            for text in bytes {
                let encoding = text.map_or(ValueEncoding::Null, |_| ValueEncoding::Text);
                texts.value(encoding, text.unwrap_or_default())?;
            }
            texts.finish().ok()?
        }
        DataType::Float64 => Arc::new(Float64Array::new(floats(array)?.into(), nulls)),
        DataType::List(item) => {
            let (values, all) = items(array, rows.clone())?;
            let values = widen(&values.slice(all.start, all.len()), item.data_type())?;
            let lengths = rows.map(|row| items(array, row..row + 1).map_or(0, |it| it.1.len()));
            let offsets = OffsetBuffer::from_lengths(lengths);
            Arc::new(ListArray::try_new(item.clone(), offsets, values, nulls).ok()?)
        }
        DataType::Struct(fields) => {
            let own = array.as_struct();
            own.fields().iter().try_for_each(|field| fields.find(field.name()).map(drop))?;
            let column = |field: &FieldRef| match own.column_by_name(field.name()) {
                Some(column) => widen(column, field.data_type()),
                None => Some(new_null_array(field.data_type(), array.len())),
            };
            let columns = fields.iter().map(column).collect::<Option<_>>()?;
            Arc::new(StructArray::try_new(fields.clone(), columns, nulls).ok()?)
        }
        _ => rescale(array, wanted)?,
    })
}

fn floats(array: &ArrayRef) -> Option<Vec<f64>> {
    if let Some(floats) = array.as_primitive_opt::<Float32Type>() {
        return Some(floats.values().iter().map(|&it| it.into()).collect());
    }
    if let Some(floats) = array.as_primitive_opt::<Float16Type>() {
        return Some(floats.values().iter().map(|it| it.to_f64()).collect());
    }
    let exact = |it: i256| it.to_i128().filter(|&it| it as f64 as i128 == it).map(|it| it as f64);
    integers(array)?.into_iter().map(exact).collect()
}

/// The values of a type that has [`ticks`], with zero for a null.
fn integers(array: &ArrayRef) -> Option<Vec<i256>> {
    let (data_type, data) = (array.data_type(), array.to_data());
    let width = ticks(data_type).and(data_type.primitive_width())?;
    let values = data.buffers()[0][data.offset() * width..].chunks_exact(width).take(data.len());
    let value =
        |(row, bytes)| if data.is_null(row) { i256::ZERO } else { integer(bytes, data_type) };
    Some(values.enumerate().map(value).collect())
}

fn integer(bytes: &[u8], data_type: &DataType) -> i256 {
    let is_negative = !data_type.is_unsigned_integer() && bytes[bytes.len() - 1] >= 0x80;
    let mut all = [if is_negative { 0xff } else { 0 }; 32];
    all[..bytes.len()].copy_from_slice(bytes);
    i256::from_le_bytes(all)
}

fn rescale(array: &ArrayRef, wanted: &DataType) -> Option<ArrayRef> {
    let factor = ticks(wanted)?.checked_div(ticks(array.data_type())?)?;
    let width = wanted.primitive_width().filter(|_| factor != i256::ZERO)?;
    let limit = digits(wanted).and_then(|it| i256::from(10).checked_pow((it[0] + it[1]).into()));
    let mut values = arrow_buffer::MutableBuffer::new(width * array.len());
    for value in integers(array)? {
        let value = value.checked_mul(factor)?;
        let bytes = &value.to_le_bytes()[..width];
        if integer(bytes, wanted) != value || limit.is_some_and(|it| value.wrapping_abs() >= it) {
            return None;
        }
        values.extend_from_slice(bytes);
    }
    let data = array.to_data().into_builder().data_type(wanted.clone()).offset(0);
    Some(make_array(data.buffers(vec![values.into()]).build().ok()?))
}
