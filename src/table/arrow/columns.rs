//! Collects output rows column by column, and makes a batch of them.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, RecordBatch, RecordBatchOptions, new_null_array};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::filter::filter_record_batch;

use super::builder::ValueArrayBuilder;
use super::types::SPARK_SCHEMA;
use super::widen::widen;
use crate::base::cells::{AddedColumn, CellType, CellWriter};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::base::text::TextBuffer;
use crate::table::options::OutputKind;
use crate::table::rows::{CopiedColumns, RowValues, ScannedRows, ValueEncoding};
use crate::table::schema::InputSchema;

/// The types of an output's columns.
pub(crate) struct ColumnLayout {
    pub(crate) schema: SchemaRef,
    /// How many of the columns are the input's.
    pub(crate) own: usize,
    /// Each with the number that stands for its nulls, if any.
    pub(crate) added: Vec<(CellType, Option<i64>)>,
    marks_rows: bool,
}

impl ColumnLayout {
    pub(crate) fn new(
        table: &InputSchema,
        added: &[AddedColumn],
        target: OutputKind,
    ) -> Result<Arc<Self>> {
        let style = if let OutputKind::Arrow(style) = target { style } else { Default::default() };
        let text = if style.views { DataType::Utf8View } else { DataType::Utf8 };
        let table = if style.added_only { &InputSchema::default() } else { table };
        let own_field = |(at, name): (usize, String)| match table.field(at) {
            Some(field) => Field::clone(field).with_name(name),
            None => Field::new(name, text.clone(), true),
        };
        let added_field = |column: &AddedColumn| {
            let data_type = match column.kind {
                CellType::Name(_) | CellType::Numeral | CellType::Text => text.clone(),
                CellType::Integer => DataType::Int64,
                CellType::Decimal => DataType::Float64,
                CellType::Boolean => DataType::Boolean,
                CellType::List => DataType::new_list(text.clone(), true),
            };
            Field::new(&column.name, data_type, true)
        };
        let own = table.distinct_names(added).into_iter().enumerate().map(own_field);
        let fields: Vec<Field> = own.chain(added.iter().map(added_field)).collect();
        let mut metadata = table.metadata.clone();
        metadata.remove(SPARK_SCHEMA);
        let describe = |column: &AddedColumn| Ok((column.kind.clone(), number_for_none(column)?));
        let added = added.iter().map(describe).collect::<Result<_>>()?;
        Ok(Arc::new(Self {
            schema: Arc::new(Schema::new_with_metadata(fields, metadata)),
            own: table.names.len(),
            added,
            marks_rows: style.marks_rows,
        }))
    }

    /// Leaves out the rows at the `dropped` places, or else marks which rows stay.
    pub(crate) fn select(&self, batch: RecordBatch, dropped: &[usize]) -> Result<RecordBatch> {
        if dropped.is_empty() && !self.marks_rows {
            return Ok(batch);
        }
        let mut stays = vec![true; batch.num_rows()];
        dropped.iter().for_each(|&row| stays[row] = false);
        let stays = BooleanArray::from(stays);
        if !self.marks_rows {
            return filter_record_batch(&batch, &stays).map_err(invalid_batch);
        }
        let mark = Arc::new(Field::new("only", DataType::Boolean, true));
        let schema = Schema::new([self.schema.fields(), &[mark][..]].concat());
        let arrays = [batch.columns(), &[Arc::new(stays) as ArrayRef]].concat();
        RecordBatch::try_new(schema.into(), arrays).map_err(invalid_batch)
    }
}

fn number_for_none(AddedColumn { name, none_as, .. }: &AddedColumn) -> Result<Option<i64>> {
    let refuse = |_| {
        Error::setting(message!(
            ["none-as"],
            " must be a whole number, not {none_as:?}, where {name} is a column of numbers"
        ))
    };
    (!none_as.is_empty()).then(|| none_as.trim().parse().map_err(refuse)).transpose()
}

/// Rows for the output.
pub(crate) struct OutputBatch {
    /// It lacks the columns that are copied.
    pub(crate) batch: RecordBatch,
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub(crate) copied: Option<Arc<CopiedColumns>>,
}

pub(crate) type WriteBytes<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// Turns batches into the bytes of a file.
pub(crate) trait BatchWriter: Send {
    fn write(&mut self, rows: OutputBatch, put: WriteBytes) -> Result<()>;

    fn finish(&mut self, put: WriteBytes) -> Result<()>;
}

pub(crate) struct ColumnBuffer {
    pub(crate) layout: Arc<ColumnLayout>,
    /// Empty until text needs them. A batch brings its own arrays.
    own: Vec<ValueArrayBuilder>,
    added: Vec<ValueArrayBuilder>,
    /// The added column that the next cell belongs to.
    column: usize,
    rows: usize,
    /// The places of those among them that the output is not to have.
    dropped: Vec<usize>,
    /// The first of these rows in their chunk.
    first: usize,
    /// The number of rows when their size was last measured.
    measured_rows: usize,
    fault: Option<Error>,
    sealed: Option<Result<OutputBatch>>,
}

impl ColumnBuffer {
    pub(crate) fn new(layout: &Arc<ColumnLayout>) -> Self {
        let added = &layout.schema.fields()[layout.own..];
        let added = added.iter().zip(&layout.added).map(|(field, (kind, _))| match kind {
            CellType::Name(names) => ValueArrayBuilder::of_names(field.data_type(), names),
            _ => ValueArrayBuilder::new(field.data_type()),
        });

        Self {
            added: added.collect(),
            layout: Arc::clone(layout),
            own: Vec::new(),
            column: 0,
            rows: 0,
            dropped: Vec::new(),
            first: 0,
            measured_rows: 0,
            fault: None,
            sealed: None,
        }
    }

    /// Takes a row's own values. A batch's are left for [`seal`](Self::seal) to take whole.
    #[inline(always)]
    pub(crate) fn begin_row(&mut self, input: &ScannedRows, row: usize, record: &mut RowValues) {
        self.first = row - self.rows;
        if input.batch.is_none() && self.layout.own > 0 && self.fault.is_none() {
            self.take_values(input, row, record);
        }
    }

    fn take_values(&mut self, input: &ScannedRows, row: usize, record: &mut RowValues) {
        let fields = self.layout.schema.fields()[self.own.len()..self.layout.own].iter();
        self.own.extend(fields.map(|field| ValueArrayBuilder::new(field.data_type())));
        input.split(row, self.own.len(), record);
        for (column, (encoding, value)) in record.values().enumerate() {
            if self.own[column].value(encoding, value).is_none() {
                self.fault = Some(self.wrong_type(column, input, row, (encoding, value)));
                return;
            }
        }
    }

    #[cold]
    fn wrong_type(
        &self,
        column: usize,
        input: &ScannedRows,
        row: usize,
        value: (ValueEncoding, &[u8]),
    ) -> Error {
        let (field, row) =
            (self.layout.schema.field(column), input.place.rows_before + row as u64 + 1);
        let (name, data_type) = (excerpt(field.name()), field.data_type());
        let what = if value.0 == ValueEncoding::Text { "the text " } else { "" };
        let value = excerpt(&String::from_utf8_lossy(value.1));
        Error::input(message!(
            "row {row} has {what}{value} in the column \"{name}\", which the first rows made \
             {data_type}; ",
            ["format", "jsonl"],
            " can mix types"
        ))
        .in_file(&input.source.name)
    }

    #[inline(always)]
    pub(crate) fn end_row(&mut self) {
        self.column = 0;
        self.rows += 1;
    }

    /// Leaves a row out of the output. It is this far after the last one that was ended.
    pub(crate) fn drop_row(&mut self, ahead: usize) {
        self.dropped.push(self.rows + ahead);
    }

    /// Whether rows of `input` need only their added cells, which can then come a column at a time.
    pub(crate) fn takes_runs_of(&self, input: &ScannedRows) -> bool {
        input.batch.is_some() || self.layout.own == 0
    }

    pub(crate) fn extend_names(&mut self, column: usize, places: &[u8]) {
        self.added[column].extend_names(places);
    }

    #[inline]
    pub(crate) fn extend_integers(
        &mut self,
        column: usize,
        numbers: impl Iterator<Item = Option<i64>> + Clone,
    ) {
        let none_as = self.layout.added[column].1;
        self.added[column].extend_numbers(numbers.map(move |number| number.or(none_as)));
    }

    pub(crate) fn text_of(&mut self, column: usize) -> &mut TextBuffer {
        &mut self.added[column].text
    }

    /// Ends cells of these sizes, which have been appended to the column's [text](Self::text_of).
    pub(crate) fn extend_texts(&mut self, column: usize, sizes: &[u16]) {
        self.added[column].extend_texts(sizes);
    }

    /// Ends a run of the chunk's `rows`.
    pub(crate) fn end_run(&mut self, rows: Range<usize>) {
        (self.first, self.rows) = (rows.start - self.rows, self.rows + rows.len());
    }

    /// Whether it holds `bytes`. It measures only once in a few rows, to save time.
    #[inline(always)]
    pub(crate) fn has_reached(&mut self, bytes: usize) -> bool {
        if self.rows < self.measured_rows + 4 {
            return false;
        }
        self.measured_rows = self.rows;
        self.own.iter().chain(&self.added).map(ValueArrayBuilder::bytes).sum::<usize>() >= bytes
    }

    /// Makes a batch of the rows so far, which came from `input`.
    pub(crate) fn seal(&mut self, input: &ScannedRows) {
        if self.rows > 0 {
            self.sealed = Some(self.batch(input));
            (self.rows, self.measured_rows) = (0, 0);
            self.dropped.clear();
        }
    }

    /// Rows with no input need not have been sealed.
    pub(crate) fn take_batch(&mut self) -> Result<Option<OutputBatch>> {
        self.seal(&ScannedRows::default());
        self.sealed.take().transpose()
    }

    fn batch(&mut self, input: &ScannedRows) -> Result<OutputBatch> {
        self.fault.take().map_or(Ok(()), Err)?;
        let copied = input.source.reader.as_ref().and_then(|it| it.copied()).cloned();
        let mut schema = self.layout.schema.clone();
        let is_kept =
            |&column: &usize| copied.as_ref().is_none_or(|it| it.source_of(column).is_none());
        let kept: Vec<usize> = (0..schema.fields().len()).filter(is_kept).collect();
        let mut arrays = Vec::with_capacity(kept.len());
        for &column in &kept {
            arrays.push(match column.checked_sub(self.layout.own) {
                Some(added) => self.added[added].finish().map_err(invalid_batch)?,
                None if input.batch.is_none() => {
                    self.own[column].finish().map_err(invalid_batch)?
                }
                None => match input.array(column, self.first..self.first + self.rows) {
                    Some(array) => self.conform(column, input, array)?,
                    None => new_null_array(schema.field(column).data_type(), self.rows),
                },
            });
        }
        if copied.is_some() {
            schema = Arc::new(schema.project(&kept).map_err(invalid_batch)?);
        }
        let options = RecordBatchOptions::new().with_row_count(Some(self.rows));
        let batch = RecordBatch::try_new_with_options(schema, arrays, &options);
        Ok(OutputBatch {
            batch: self.layout.select(batch.map_err(invalid_batch)?, &self.dropped)?,
            copied,
        })
    }

    /// Gives a file's column the type that it has in the table.
    fn conform(&self, column: usize, input: &ScannedRows, array: ArrayRef) -> Result<ArrayRef> {
        let field = self.layout.schema.field(column);
        widen(&array, field.data_type()).ok_or_else(|| {
            let (name, given, wanted) =
                (excerpt(field.name()), array.data_type(), field.data_type());
            let problem = format!("the column \"{name}\" is {wanted} in the other files");
            Error::input(format!("{problem}, which cannot hold all its {given} values here"))
                .in_file(&input.source.name)
        })
    }

    #[inline(always)]
    fn next_cell(&mut self) -> &mut ValueArrayBuilder {
        self.column += 1;
        &mut self.added[self.column - 1]
    }
}

fn invalid_batch(cause: ArrowError) -> Error {
    Error::input(format!("the rows do not fit the table's types: {cause}"))
}

impl CellWriter for ColumnBuffer {
    #[inline(always)]
    fn null(&mut self) {
        match self.layout.added[self.column].1 {
            Some(number) => self.next_cell().number(number),
            None => self.next_cell().null(),
        }
    }

    #[inline(always)]
    fn name(&mut self, place: usize) {
        self.next_cell().name(place);
    }

    #[inline(always)]
    fn integer(&mut self, number: u64) {
        let cell = self.next_cell();
        if cell.is_text() {
            cell.text.push_number(number);
            cell.end_text();
        } else {
            cell.number(number as i64);
        }
    }

    fn numeral(&mut self, digits: &str) {
        self.text(digits);
    }

    /// Rounds as the text formats do, so that every format gives the same number.
    fn decimal_with_places(&mut self, number: f64, places: usize) {
        let rounded: f64 = format!("{number:.places$}").parse().unwrap_or(number);
        self.next_cell().number(rounded.to_bits() as i64);
    }

    fn boolean(&mut self, value: bool) {
        self.next_cell().number(value.into());
    }

    #[inline(always)]
    fn open_text(&mut self) -> &mut TextBuffer {
        &mut self.added[self.column].text
    }

    #[inline(always)]
    fn close_text(&mut self, _is_plain: bool) {
        let cell = self.next_cell();
        if cell.has_empty_text() { cell.null() } else { cell.end_text() }
    }

    fn list(&mut self, items: &mut dyn Iterator<Item = &str>) {
        let cell = self.next_cell();
        items.for_each(|item| _ = cell.inner[0].value(ValueEncoding::Text, item.as_bytes()));
        cell.end_list();
    }
}
