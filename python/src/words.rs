//! Reads words out of Arrow columns of any string or dictionary type, in place.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, LargeStringArray, RecordBatch, StringArray, StringViewArray};
use arrow_schema::DataType;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

enum Words {
    Small(StringArray),
    Large(LargeStringArray),
    Views(StringViewArray),
    Coded { array: ArrayRef, codes: Vec<usize>, words: Box<Words> },
    Nulls,
}

impl Words {
    fn new(array: &ArrayRef) -> Option<Self> {
        Some(match array.data_type() {
            DataType::Utf8 => Self::Small(array.as_string().clone()),
            DataType::LargeUtf8 => Self::Large(array.as_string().clone()),
            DataType::Utf8View => Self::Views(array.as_string_view().clone()),
            // A column with no values often has a type that was only guessed.
            _ if array.logical_null_count() == array.len() => Self::Nulls,
            _ => {
                let coded = array.as_any_dictionary_opt()?;
                let words = Box::new(Self::new(coded.values())?);
                Self::Coded { array: Arc::clone(array), codes: coded.normalized_keys(), words }
            }
        })
    }

    /// A null reads as empty, and so as invalid.
    #[inline(always)]
    fn get(&self, row: usize) -> &str {
        match self {
            Self::Small(array) if array.is_valid(row) => array.value(row),
            Self::Large(array) if array.is_valid(row) => array.value(row),
            Self::Views(array) if array.is_valid(row) => array.value(row),
            Self::Coded { array, codes, words } if array.is_valid(row) => {
                words.get_coded(codes[row])
            }
            _ => "",
        }
    }

    /// Ends the recursion, so that the rest can be inlined.
    #[inline(never)]
    fn get_coded(&self, code: usize) -> &str {
        self.get(code)
    }
}

/// An Arrow table of the word columns, or a list of values for each.
#[derive(FromPyObject)]
pub enum Source {
    Arrow(PyTable),
    Lists(Vec<Vec<Option<String>>>),
}

pub struct WordTable<const COLUMNS: usize> {
    /// Each batch's rows among all rows, and its columns.
    batches: Vec<(Range<usize>, [Words; COLUMNS])>,
}

impl<const COLUMNS: usize> WordTable<COLUMNS> {
    /// `names` are for messages.
    pub fn new(source: Source, names: &[String; COLUMNS]) -> PyResult<Self> {
        let batches: Vec<Vec<ArrayRef>> = match source {
            Source::Arrow(table) => {
                table.batches().iter().map(RecordBatch::columns).map(Vec::from).collect()
            }
            Source::Lists(lists) => vec![
                lists.into_iter().map(|list| Arc::new(LargeStringArray::from(list)) as _).collect(),
            ],
        };
        let mut table = Self { batches: Vec::new() };
        for arrays in batches {
            let read = |(array, name): (&ArrayRef, &String)| {
                let kind = array.data_type();
                Words::new(array).ok_or_else(|| {
                    PyTypeError::new_err(format!("column {name:?} holds {kind}, not text"))
                })
            };
            let columns = arrays.iter().zip(names).map(read).collect::<PyResult<Vec<_>>>()?;
            let columns =
                columns.try_into().map_err(|_| PyTypeError::new_err("a column is missing"))?;
            table.batches.push((table.len()..table.len() + arrays[0].len(), columns));
        }
        Ok(table)
    }

    pub fn len(&self) -> usize {
        self.batches.last().map_or(0, |(rows, _)| rows.end)
    }

    pub fn rows(&self, wanted: Range<usize>) -> impl Iterator<Item = [&str; COLUMNS]> {
        let first = self.batches.partition_point(|(rows, _)| rows.end <= wanted.start);
        let batches =
            self.batches[first..].iter().take_while(move |(rows, _)| rows.start < wanted.end);
        batches.flat_map(move |(rows, columns)| {
            let own =
                wanted.start.max(rows.start) - rows.start..wanted.end.min(rows.end) - rows.start;
            own.map(|row| columns.each_ref().map(|column| column.get(row)))
        })
    }
}
