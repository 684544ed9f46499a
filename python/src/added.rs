//! Builds the added columns as Arrow arrays.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray, StringViewArray};
use arrow_buffer::{BooleanBuffer, NullBufferBuilder, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3_arrow::PyTable;
use wordladder::{Answer, Column, Grade, Status, Verdict};

/// How the caller wants its columns.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Arrow,
    /// With string views, which Polars takes without copying.
    Views,
    Lists,
}

impl Form {
    pub fn named(name: &str) -> Self {
        match name {
            "views" => Self::Views,
            "lists" => Self::Lists,
            _ => Self::Arrow,
        }
    }

    /// A column in which each row is one of a few `names`, chosen by its place among them.
    fn named_values(self, names: &[&str], places: impl Iterator<Item = usize>) -> ArrayRef {
        if self != Self::Views {
            return Arc::new(StringArray::from(
                places.map(|place| names[place]).collect::<Vec<_>>(),
            ));
        }
        let (views, buffers, _) = StringViewArray::from_iter_values(names).into_parts();
        let chosen: Vec<u128> = places.map(|place| views[place]).collect();
        #[allow(unsafe_code)]
        // SAFETY: each view is a copy of one that is valid for these buffers. Checking them again
        // is a few per cent of the whole run.
        Arc::new(unsafe { StringViewArray::new_unchecked(chosen.into(), buffers, None) })
    }
}

struct Texts {
    bytes: Vec<u8>,
    offsets: Vec<i32>,
    nulls: NullBufferBuilder,
}

impl Default for Texts {
    fn default() -> Self {
        Self { bytes: Vec::new(), offsets: vec![0], nulls: NullBufferBuilder::new(0) }
    }
}

impl Texts {
    /// Ends the value that has been appended to `bytes`.
    #[inline]
    fn end_value(&mut self, is_valid: bool) {
        self.offsets.push(self.bytes.len() as i32);
        self.nulls.append(is_valid);
    }

    fn finish(mut self, form: Form) -> Result<ArrayRef, ArrowError> {
        if i32::try_from(self.bytes.len()).is_err() {
            return Err(ArrowError::OffsetOverflowError(self.bytes.len()));
        }
        self.bytes.shrink_to_fit();
        let offsets = OffsetBuffer::new(self.offsets.into());
        // SAFETY: each value is whole UTF-8 from the library, and ends at its offset.
        #[allow(unsafe_code)]
        let array =
            unsafe { StringArray::new_unchecked(offsets, self.bytes.into(), self.nulls.finish()) };
        Ok(if form == Form::Views {
            Arc::new(StringViewArray::from(&array))
        } else {
            Arc::new(array)
        })
    }
}

pub struct Request {
    pub columns: Vec<Column>,
    pub upper: bool,
    pub none_as: Option<i64>,
    pub form: Form,
    /// More than any part's paths have taken so far, so that the next part's need not move.
    pub path_bytes: AtomicUsize,
}

/// The answers to one run of rows.
#[derive(Default)]
pub struct Part {
    pub statuses: Vec<Status>,
    hops: Vec<u32>,
    counts: Texts,
    paths: Texts,
}

impl Part {
    #[inline]
    pub fn push(&mut self, answer: &Answer, request: &Request) {
        if self.statuses.is_empty() {
            self.paths.bytes.reserve(request.path_bytes.load(Relaxed));
        }
        self.statuses.push(answer.status());
        self.hops.push(answer.hops().unwrap_or(0));
        if let Some(count) = answer.count() {
            write!(self.counts.bytes, "{count}").ok();
            self.counts.end_value(true);
        }
        answer.write_path(request.upper, &mut self.paths.bytes);
        self.paths.end_value(answer.status() == Status::Found);
        if self.paths.bytes.len() > request.path_bytes.load(Relaxed) {
            request.path_bytes.fetch_max(self.paths.bytes.len() / 8 * 9, Relaxed);
        }
    }

    pub fn finish(mut self, request: &Request) -> Result<Vec<ArrayRef>, ArrowError> {
        let numbers = |plus: i64| -> ArrayRef {
            let is_found = |row: usize| self.statuses[row] == Status::Found;
            let number = |(row, &hops)| {
                if is_found(row) { i64::from(hops) + plus } else { request.none_as.unwrap_or(0) }
            };
            let nulls = request
                .none_as
                .is_none()
                .then(|| BooleanBuffer::collect_bool(self.hops.len(), is_found).into());
            Arc::new(Int64Array::new(self.hops.iter().enumerate().map(number).collect(), nulls))
        };
        let array = |column: &Column| match column {
            Column::Status => {
                let names: Vec<_> = Status::ALL.iter().map(|status| status.name()).collect();
                Ok(request
                    .form
                    .named_values(&names, self.statuses.iter().map(|&status| status as usize)))
            }
            Column::Hops => Ok(numbers(0)),
            Column::Length => Ok(numbers(1)),
            Column::Count => std::mem::take(&mut self.counts).finish(request.form),
            _ => std::mem::take(&mut self.paths).finish(request.form),
        };
        request.columns.iter().map(array).collect()
    }
}

pub fn of_grades(grades: &[Grade], form: Form) -> Vec<ArrayRef> {
    let numbers = |of: fn(&Grade) -> Option<u32>| -> ArrayRef {
        Arc::new(grades.iter().map(|grade| of(grade).map(i64::from)).collect::<Int64Array>())
    };
    let names: Vec<_> = Verdict::ALL.iter().map(|verdict| verdict.name()).collect();
    let verdicts = form.named_values(&names, grades.iter().map(|grade| grade.verdict as usize));
    vec![verdicts, numbers(|it| it.at), numbers(|it| it.moves), numbers(|it| it.best)]
}

/// There must be at least one batch.
pub fn to_python(
    py: Python<'_>,
    names: &[String],
    batches: Vec<Vec<ArrayRef>>,
    form: Form,
) -> PyResult<Py<PyAny>> {
    if form == Form::Lists {
        let list = |column: usize| {
            let arrays = batches.iter().map(move |batch| &batch[column]);
            match batches[0][column].data_type() {
                DataType::Int64 => arrays
                    .flat_map(|it| it.as_primitive::<Int64Type>())
                    .collect::<Vec<_>>()
                    .into_py_any(py),
                _ => {
                    arrays.flat_map(|it| it.as_string::<i32>()).collect::<Vec<_>>().into_py_any(py)
                }
            }
        };
        return (0..names.len()).map(list).collect::<PyResult<Vec<_>>>()?.into_py_any(py);
    }
    let fields = names
        .iter()
        .zip(&batches[0])
        .map(|(name, array)| Field::new(name, array.data_type().clone(), true));
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let batches =
        batches.into_iter().map(|arrays| RecordBatch::try_new(Arc::clone(&schema), arrays));
    PyTable::try_new(batches.collect::<Result<_, _>>().map_err(arrow_failed)?, schema)?
        .into_py_any(py)
}

pub fn arrow_failed(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("the results do not fit an Arrow array: {error}"))
}
