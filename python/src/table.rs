//! Columns on their way in or out, as Arrow or as lists.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{ArrayRef, LargeStringArray, RecordBatch};
use arrow_schema::{DataType, Schema, SchemaRef};
use arrow_select::filter::filter_record_batch;
use pyo3::prelude::*;
use pyo3::types::PyList;
use pyo3_arrow::PyTable;

use crate::values::{Text, bad_value};

#[pyclass(frozen, from_py_object, module = "wordladder._engine")]
#[derive(Clone)]
pub struct Table {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
}

impl Table {
    pub fn of(batches: Vec<RecordBatch>) -> Self {
        let schema = batches.first().map_or_else(|| Arc::new(Schema::empty()), RecordBatch::schema);
        Self { schema, batches }
    }

    pub fn rows(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }
}

#[pymethods]
impl Table {
    #[new]
    fn new(table: PyTable) -> Self {
        let (batches, schema) = table.into_inner();
        Self { schema, batches }
    }

    #[staticmethod]
    fn from_lists(columns: Vec<(String, Vec<Option<Text>>)>) -> PyResult<Self> {
        let array = |(name, cells): (String, Vec<Option<Text>>)| {
            let texts: LargeStringArray = cells.into_iter().map(|cell| Some(cell?.0)).collect();
            (name, Arc::new(texts) as ArrayRef, true)
        };
        let batch = RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(array));
        Ok(Self::of(vec![batch.map_err(bad_value)?]))
    }

    /// The rows of tables that have the same columns.
    #[staticmethod]
    fn concat(tables: Vec<Self>) -> Self {
        Self::of(tables.into_iter().flat_map(|table| table.batches).collect())
    }

    fn names(&self) -> Vec<String> {
        self.schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    /// Arrow's name for each column's type, such as `Utf8`.
    fn types(&self) -> Vec<String> {
        self.schema.fields().iter().map(|field| field.data_type().to_string()).collect()
    }

    fn select(&self, columns: Vec<usize>) -> PyResult<Self> {
        let batches = self.batches.iter().map(|batch| batch.project(&columns));
        Ok(Self {
            schema: Arc::new(self.schema.project(&columns).map_err(bad_value)?),
            batches: batches.collect::<Result<_, _>>().map_err(bad_value)?,
        })
    }

    /// These columns and then those of `added`, whose batches each lie within one of these.
    fn beside(&self, added: &Self, names: Vec<String>) -> PyResult<Self> {
        let renamed = added.schema.fields().iter().zip(names);
        let renamed = renamed.map(|(field, name)| Arc::new(field.as_ref().clone().with_name(name)));
        let fields: Vec<_> = self.schema.fields().iter().cloned().chain(renamed).collect();
        let schema = Arc::new(Schema::new_with_metadata(fields, self.schema.metadata().clone()));
        let mut added_batches = added.batches.iter().filter(|batch| batch.num_rows() > 0);
        let mut batches = Vec::new();
        for own in &self.batches {
            let mut from = 0;
            while from < own.num_rows() {
                let more = added_batches.next().filter(|it| from + it.num_rows() <= own.num_rows());
                let more = more.ok_or_else(|| bad_value("the added rows do not line up"))?;
                let columns = [own.slice(from, more.num_rows()).columns(), more.columns()].concat();
                batches.push(RecordBatch::try_new(schema.clone(), columns).map_err(bad_value)?);
                from += more.num_rows();
            }
        }
        Ok(Self { schema, batches })
    }

    /// The rows in which the last column is true, without that column.
    fn kept(&self) -> PyResult<Self> {
        let last = self.schema.fields().len() - 1;
        let keep = |it: &RecordBatch| filter_record_batch(it, it.column(last).as_boolean());
        let batches = self.batches.iter().map(keep).collect::<Result<_, _>>().map_err(bad_value)?;
        Self { schema: self.schema.clone(), batches }.select((0..last).collect())
    }

    /// A list for each column that the library has added.
    fn to_lists<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyList>>> {
        let list = |column| {
            let cells = PyList::empty(py);
            for batch in &self.batches {
                py.check_signals()?;
                append(&cells, batch.column(column))?;
            }
            Ok(cells)
        };
        (0..self.schema.fields().len()).map(list).collect()
    }

    fn __len__(&self) -> usize {
        self.rows()
    }

    fn bytes(&self) -> usize {
        self.batches.iter().map(RecordBatch::get_array_memory_size).sum()
    }

    /// The same rows, for any library that reads Arrow.
    fn export(&self) -> PyResult<PyTable> {
        PyTable::try_new(self.batches.clone(), self.schema.clone())
    }
}

fn append(cells: &Bound<'_, PyList>, array: &ArrayRef) -> PyResult<()> {
    fn each<'py>(
        cells: &Bound<'py, PyList>,
        values: impl IntoIterator<Item: IntoPyObject<'py>>,
    ) -> PyResult<()> {
        values.into_iter().try_for_each(|value| cells.append(value))
    }
    let words = |words: ArrayRef| {
        words.as_string::<i32>().iter().flatten().map(str::to_owned).collect::<Vec<_>>()
    };
    match array.data_type() {
        DataType::Int64 => each(cells, array.as_primitive::<Int64Type>()),
        DataType::Float64 => each(cells, array.as_primitive::<Float64Type>()),
        DataType::Boolean => each(cells, array.as_boolean()),
        DataType::Utf8 => each(cells, array.as_string::<i32>()),
        DataType::List(item) if *item.data_type() == DataType::Utf8 => {
            each(cells, array.as_list::<i32>().iter().map(|list| list.map(words)))
        }
        other => Err(bad_value(format!("a column of {other} cannot be made a list"))),
    }
}
