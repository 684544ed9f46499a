//! Builds an array of a given type from values that come one at a time.

use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, Float64Array, Int64Array, LargeStringArray, ListArray,
    StringArray, StringViewArray, StructArray, UInt8Array, new_null_array,
};
use arrow_buffer::{Buffer, NullBufferBuilder, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};

use crate::base::text::TextBuffer;
use crate::table::json::values::Json;
use crate::table::rows::ValueEncoding;

/// Each type uses the fields that it needs. A type that is not named here takes only nulls.
pub(super) struct ValueArrayBuilder {
    data_type: DataType,
    /// If every value is one of a few texts: those texts. `places` holds each row's index.
    names: Option<ArrayRef>,
    places: Vec<u8>,
    /// Integers, booleans, or the bits of floats.
    numbers: Vec<i64>,
    pub(super) text: TextBuffer,
    /// Where each text or list ends.
    ends: Vec<i32>,
    /// A list's items or a struct's fields.
    pub(super) inner: Vec<ValueArrayBuilder>,
    nulls: NullBufferBuilder,
}

impl ValueArrayBuilder {
    pub(super) fn new(data_type: &DataType) -> Self {
        let inner = match data_type {
            DataType::List(item) => vec![Self::new(item.data_type())],
            DataType::Struct(fields) => fields.iter().map(|it| Self::new(it.data_type())).collect(),
            _ => Vec::new(),
        };
        Self {
            data_type: data_type.clone(),
            names: None,
            places: Vec::new(),
            numbers: Vec::new(),
            text: TextBuffer::default(),
            ends: Vec::new(),
            inner,
            nulls: NullBufferBuilder::new(0),
        }
    }

    pub(super) fn of_names(data_type: &DataType, names: &[&str]) -> Self {
        let names: ArrayRef = match data_type {
            DataType::Utf8View => Arc::new(StringViewArray::from_iter_values(names)),
            _ => Arc::new(StringArray::from_iter_values(names)),
        };
        Self { names: Some(names), ..Self::new(data_type) }
    }

    /// Roughly the memory of its values.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.text.len() + 8 * self.nulls.len() + self.inner.iter().map(Self::bytes).sum::<usize>()
    }

    #[inline(always)]
    pub(super) fn name(&mut self, place: usize) {
        self.places.push(place as u8);
        self.nulls.append_non_null();
    }

    #[inline(always)]
    pub(super) fn number(&mut self, number: i64) {
        self.numbers.push(number);
        self.nulls.append_non_null();
    }

    /// Ends the value that has been appended to `text`.
    #[inline(always)]
    pub(super) fn end_text(&mut self) {
        self.ends.push(self.text.len() as i32);
        self.nulls.append_non_null();
    }

    pub(super) fn extend_names(&mut self, places: &[u8]) {
        self.places.extend_from_slice(places);
        self.nulls.append_n_non_nulls(places.len());
    }

    #[inline]
    pub(super) fn extend_numbers(&mut self, numbers: impl Iterator<Item = Option<i64>> + Clone) {
        self.numbers.extend(numbers.clone().map(Option::unwrap_or_default));
        self.extend_nulls(numbers.map(|number| number.is_some()));
    }

    /// Ends values of these sizes, which have been appended to `text`. An empty one is a null.
    pub(super) fn extend_texts(&mut self, sizes: &[u16]) {
        let mut end = self.last_end();
        self.ends.extend(sizes.iter().map(|&size| {
            end = end.wrapping_add(size.into());
            end
        }));
        self.extend_nulls(sizes.iter().map(|&size| size > 0));
    }

    #[inline]
    fn extend_nulls(&mut self, are_valid: impl Iterator<Item = bool> + Clone) {
        match are_valid.clone().fold(true, |all, is_valid| all & is_valid) {
            true => self.nulls.append_n_non_nulls(are_valid.count()),
            false => are_valid.for_each(|is_valid| self.nulls.append(is_valid)),
        }
    }

    pub(super) fn end_list(&mut self) {
        self.ends.push(self.inner[0].nulls.len() as i32);
        self.nulls.append_non_null();
    }

    #[inline(always)]
    pub(super) fn is_text(&self) -> bool {
        match &self.data_type {
            DataType::Dictionary(keys, values) => {
                (&**keys, &**values) == (&DataType::Int32, &DataType::Utf8)
            }
            other => other.is_string(),
        }
    }

    /// Whether nothing has been appended to `text` since the last value.
    #[inline(always)]
    pub(super) fn has_empty_text(&self) -> bool {
        self.text.len() == self.last_end() as usize
    }

    #[inline(always)]
    fn last_end(&self) -> i32 {
        self.ends.last().copied().unwrap_or(0)
    }

    pub(super) fn null(&mut self) {
        match self.data_type {
            _ if self.names.is_some() => self.places.push(0),
            DataType::Int64 | DataType::Float64 | DataType::Boolean => self.numbers.push(0),
            DataType::Struct(_) => self.inner.iter_mut().for_each(Self::null),
            _ => self.ends.push(self.last_end()),
        }
        self.nulls.append_null();
    }

    /// Returns `None` if the type cannot hold the value, and must not be used after that. A text
    /// column takes any value as it is written.
    #[inline]
    pub(super) fn value(&mut self, encoding: ValueEncoding, value: &[u8]) -> Option<()> {
        match encoding {
            ValueEncoding::Null => self.null(),
            _ if self.is_text() => {
                self.text.push(value);
                self.end_text();
            }
            ValueEncoding::Json => return self.json(Json::of(value)),
            ValueEncoding::Text => return None,
        }
        Some(())
    }

    fn json(&mut self, json: Json) -> Option<()> {
        let put = |inner: &mut Self, json: Json| {
            let (encoding, value) = json.read();
            inner.value(encoding, value.as_bytes())
        };
        match &self.data_type {
            DataType::Int64 => self.number(json.0.parse().ok()?),
            DataType::Float64 => self.number(json.float()?.to_bits() as i64),
            DataType::Boolean => self.number(json.0.parse::<bool>().ok()?.into()),
            DataType::List(_) if json.is_array() => {
                json.items().try_for_each(|item| put(&mut self.inner[0], item))?;
                self.end_list();
            }
            DataType::Struct(fields) if json.is_object() => {
                let mut members = vec![None; fields.len()];
                for (name, member) in json.members() {
                    members[fields.find(&name)?.0].replace(member).is_none().then_some(())?;
                }
                let mut members = self.inner.iter_mut().zip(members);
                members.try_for_each(|(inner, member)| put(inner, member.unwrap_or_default()))?;
                self.nulls.append_non_null();
            }
            _ => return None,
        }
        Some(())
    }

    /// Copies the values out, and keeps its buffers, which are in the cache, for the next ones.
    pub(super) fn finish(&mut self) -> Result<ArrayRef, ArrowError> {
        let (rows, nulls) = (self.nulls.len(), self.nulls.finish());
        if i32::try_from(self.text.len()).is_err() {
            return Err(ArrowError::OffsetOverflowError(self.text.len()));
        }
        let inner = self.inner.iter_mut().map(Self::finish).collect::<Result<Vec<_>, _>>()?;
        let (is_text, numbers) = (self.is_text(), self.numbers.drain(..));
        let offsets = || OffsetBuffer::new([&[0], &self.ends[..]].concat().into());
        let text = || Buffer::from_vec(self.text.as_bytes().to_vec());
        let array: ArrayRef = match (&self.data_type, &self.names) {
            (_, Some(names)) => {
                let places = UInt8Array::new(self.places.drain(..).collect(), nulls);
                arrow_select::take::take(names, &places, None)?
            }
            (DataType::Dictionary(..), _) if is_text => {
                let texts = StringArray::try_new(offsets(), text(), nulls)?;
                Arc::new(texts.iter().collect::<DictionaryArray<Int32Type>>())
            }
            (DataType::Int64, _) => {
                Arc::new(Int64Array::new(numbers.as_slice().to_vec().into(), nulls))
            }
            (DataType::Float64, _) => Arc::new(Float64Array::new(
                numbers.map(|bits| f64::from_bits(bits as u64)).collect(),
                nulls,
            )),
            (DataType::Boolean, _) => {
                Arc::new(BooleanArray::new(numbers.map(|it| it != 0).collect(), nulls))
            }
            (DataType::Utf8, _) => Arc::new(StringArray::try_new(offsets(), text(), nulls)?),
            (DataType::Utf8View, _) => {
                Arc::new(StringViewArray::from(&StringArray::try_new(offsets(), text(), nulls)?))
            }
            (DataType::LargeUtf8, _) => {
                let offsets = OffsetBuffer::from_lengths(offsets().lengths());
                Arc::new(LargeStringArray::try_new(offsets, text(), nulls)?)
            }
            (DataType::List(item), _) => {
                Arc::new(ListArray::try_new(item.clone(), offsets(), inner[0].clone(), nulls)?)
            }
            (DataType::Struct(fields), _) => {
                Arc::new(StructArray::try_new_with_length(fields.clone(), inner, nulls, rows)?)
            }
            (other, _) => new_null_array(other, rows),
        };
        self.ends.clear();
        self.text.truncate(0);
        Ok(array)
    }
}
