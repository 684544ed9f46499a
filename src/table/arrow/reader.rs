//! Reads a stream of batches, a chunk's worth of rows at a time.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, RecordBatchReader};
use arrow_schema::{DataType, Field, SchemaRef};

use super::cells::JobColumns;
use super::to_text::{BytesAs, has_text_form, write_value};
use super::types::{ARRAY_BYTES, chunk_limit, is_ordered, of_rows, rows_within, weight};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::base::text::{GROUP, set_bits};
use crate::table::input::feed::{Chunk, Feed, SendChunk};
use crate::table::input::format::Format;
use crate::table::options::OutputKind;
use crate::table::reader::{OpenedFile, Placement, ReaderSettings};
use crate::table::rows::{
    CopiedColumns, FileReader, Findings, INVALID_ROWS_KEPT, JobCells, RowCallback, RowSpan,
    RowValues, ScannedRows,
};
use crate::table::schema::InputSchema;

/// What a source's batches will hold.
pub(crate) struct BatchPlan {
    /// Which of the source's columns are decoded, in ascending order.
    pub(crate) columns: Vec<usize>,
    /// The memory that the source holds beside its batches.
    pub(crate) held_bytes: usize,
    pub(crate) copied: Option<Arc<CopiedColumns>>,
}

/// Where batches come from: a caller's stream, or a Parquet file.
pub(in crate::table) trait BatchSource: Send {
    /// All its columns.
    fn schema(&self) -> SchemaRef;

    /// The same, with all that `target` needs to know of their types.
    fn columns(&self, _target: OutputKind) -> InputSchema {
        InputSchema::of_arrow(&self.schema())
    }

    /// Chooses the columns, before the first batch. The job reads those that are `asked`.
    fn plan(&mut self, _: &Placement, _asked: &[usize]) -> Result<BatchPlan> {
        let columns = (0..self.schema().fields().len()).collect();
        Ok(BatchPlan { columns, held_bytes: 0, copied: None })
    }

    /// The next batch, after its share of the input's size.
    fn next_batch(&mut self) -> Result<Option<(u64, RecordBatch)>>;
}

/// A caller's stream.
pub(in crate::table) struct GivenBatches {
    pub(in crate::table) batches: Box<dyn RecordBatchReader + Send>,
    /// Whether the output has none of its columns.
    pub(in crate::table) is_only_read: bool,
}

impl BatchSource for GivenBatches {
    fn schema(&self) -> SchemaRef {
        self.batches.schema()
    }

    fn next_batch(&mut self) -> Result<Option<(u64, RecordBatch)>> {
        let Some(batch) = self.batches.next() else { return Ok(None) };
        let batch = batch.map_err(|it| Error::read(std::io::Error::other(it)))?;
        // pandas guesses each chunk's types afresh. As labels, 1 and 1.0 would be two groups.
        let fits = |(at, first): (usize, &Arc<Field>)| {
            let (own, nulls) = (batch.schema_ref().field(at), batch.column(at).null_count());
            let has_numbers = own.data_type().is_numeric() && nulls < batch.num_rows();
            own.data_type() == first.data_type()
                || self.is_only_read && own.name() == first.name() && !has_numbers
        };
        let fields = self.schema().fields().clone();
        if batch.num_columns() != fields.len() || !fields.iter().enumerate().all(fits) {
            return Err(Error::input("a batch does not have the stream's columns"));
        }
        Ok(Some((batch.num_rows() as u64, batch)))
    }
}

pub(crate) struct BatchReader {
    cells: JobColumns,
    plan: BatchPlan,
    /// Where each of the table's columns is in a batch.
    columns: Vec<Option<usize>>,
    strict: bool,
}

impl BatchReader {
    /// No batch is read yet.
    pub(in crate::table) fn open(
        mut source: Box<dyn BatchSource>,
        settings: &ReaderSettings,
    ) -> Result<OpenedFile> {
        let ReaderSettings { options, chunk_bytes, read_ahead, .. } = *settings;
        let (schema, strict) = (source.schema(), options.strict);
        let cells = JobColumns::find(schema.fields(), options)?;
        Ok(OpenedFile {
            columns: source.columns(settings.target()),
            asked: cells.asked.each_ref().map(|path| path.join(".")),
            form: Some(Format::Parquet),
            is_blank: false,
            start: Box::new(move |placement| {
                let plan = source.plan(placement, &cells.needed())?;
                let mut columns = vec![None; placement.table.names.len()];
                for (at, &column) in plan.columns.iter().enumerate() {
                    let place = placement.places[column];
                    check_type(schema.field(column), place, &plan, placement)?;
                    columns[place] = Some(at);
                }
                let limit = chunk_limit(plan.columns.len(), chunk_bytes);
                let ahead = (read_ahead * chunk_bytes / limit).max(1);
                let feed = Feed::start(Some(ahead), move |send| send_chunks(source, limit, send))?;
                Ok((feed, Box::new(Self { cells, plan, columns, strict })))
            }),
        })
    }
}

/// Refuses a decoded column that the output cannot hold at this `place`.
fn check_type(field: &Field, place: usize, plan: &BatchPlan, output: &Placement) -> Result<()> {
    let (name, data_type, target) = (excerpt(field.name()), field.data_type(), output.target);
    if !target.has_types() && !has_text_form(data_type) {
        let problem = format!("the column \"{name}\" holds {data_type}");
        return Err(Error::input(message!("{problem}, which needs ", ["format", "parquet"])));
    }
    // The encoder keeps the order of a column of text, if it makes the row groups itself.
    let is_text = matches!(data_type, DataType::Dictionary(_, it) if it.is_string());
    let loses_order = plan.copied.as_ref().map_or(!is_text, |it| it.source_of(place).is_none());
    let has_order = is_ordered(field) && output.table.field(place).is_some_and(|it| is_ordered(it));
    if matches!(target, OutputKind::Parquet) && loses_order && has_order {
        return Err(Error::input(format!(
            "the column \"{name}\" has ordered categories, which would lose their order in Parquet; \
             cast it to text"
        )));
    }
    Ok(())
}

fn send_chunks(
    mut source: Box<dyn BatchSource>,
    chunk_bytes: usize,
    send: SendChunk,
) -> Result<()> {
    let mut categories = Vec::new();
    while let Some((work, batch)) = source.next_batch()? {
        let (mut from, all) = (0, batch.num_rows());
        let mut shared = new_categories(&batch, &mut categories);
        let work_before = |row: usize| (u128::from(work) * row as u128 / all as u128) as u64;
        while from < all {
            let (rows, weight) = match rows_within(&batch, from, chunk_bytes) {
                (0, _) => (1, of_rows(&batch, from..from + 1)),
                some => some,
            };
            let work = work_before(from + rows) - work_before(from);
            let weight = weight + ARRAY_BYTES * batch.num_columns() + std::mem::take(&mut shared);
            let batch = Some((batch.slice(from, rows), weight));
            if !send(Chunk { text: Vec::new(), batch, input_bytes: work }) {
                return Ok(());
            }
            from += rows;
        }
    }
    Ok(())
}

/// The bytes of a batch's lists of categories, if they are not the `last` batch's. Rows keep their whole
/// list alive, and each row group of Parquet has its own.
fn new_categories(batch: &RecordBatch, last: &mut Vec<ArrayRef>) -> usize {
    let coded = batch.columns().iter().filter_map(|array| array.as_any_dictionary_opt());
    let before = std::mem::replace(last, coded.map(|it| Arc::clone(it.values())).collect());
    let is_new = |&(at, list): &(usize, &ArrayRef)| {
        !before.get(at).is_some_and(|it| it.to_data().ptr_eq(&list.to_data()))
    };
    last.iter().enumerate().filter(is_new).map(|(_, list)| weight(list, 0..list.len())).sum()
}

impl FileReader for BatchReader {
    fn reserved_bytes(&self) -> usize {
        self.plan.held_bytes
    }

    fn scan(&self, rows: &mut ScannedRows, accept: RowCallback) {
        let Some((batch, _)) = &rows.batch else { return };
        let array =
            |column| Arc::clone(batch.column(self.plan.columns.partition_point(|&it| it < column)));
        let texts =
            match (0..4).map(|cell| self.cells.read(cell, array)).collect::<Result<Vec<_>>>() {
                Ok(texts) => texts,
                Err(fault) => return rows.findings.fault = Some(fault),
            };
        let (mut group, mut count) = ([JobCells::default(); GROUP], batch.num_rows());
        'groups: for first in (0..count).step_by(GROUP) {
            let group = &mut group[..GROUP.min(count - first)];
            for (cell, texts) in texts.iter().enumerate() {
                match texts {
                    Some(texts) => {
                        (first..).zip(&mut *group).for_each(|(row, it)| it[cell] = texts.get(row))
                    }
                    None => group.iter_mut().for_each(|cells| cells[cell] = cells[0]),
                }
            }
            let room = INVALID_ROWS_KEPT - rows.findings.totals.invalid_rows.len();
            for row in set_bits(accept(group).into()).take(room).map(|at| first + at) {
                let shown = Vec::from_iter(texts.iter().flatten().map(|it| it.get(row).text()));
                rows.findings.add_invalid(row as u64 + 1, &shown.join(","), self.strict);
                if self.strict {
                    count = row;
                    break 'groups;
                }
            }
        }
        rows.spans.resize(count, RowSpan { from: 0, to: 0 });
        rows.findings.line_ends = count as u64;
        rows.trim();
    }

    /// A batch has rows where text has lines.
    fn finish(&self, findings: &mut Findings) {
        if let Some(row) = findings.totals.invalid_rows.first().filter(|_| self.strict) {
            let (row, shown) = (row.line, &row.text);
            let message =
                message!("row {row} is invalid, which ", ["strict"], " does not allow: {shown}");
            findings.fault = Some(Error::input(message));
        }
    }

    fn split(&self, rows: &ScannedRows, row: usize, values: &mut RowValues) {
        let Some((batch, _)) = &rows.batch else { return };
        for (place, column) in self.columns.iter().enumerate() {
            let Some(column) = column else { continue };
            let array = batch.column(*column);
            let is_word = self.cells.holds_words(self.plan.columns[*column])
                && !array.data_type().is_nested();
            let bytes = if is_word { BytesAs::Text } else { BytesAs::Hexadecimal };
            values.write(place, |out| write_value(array, row, bytes, out));
        }
    }

    fn batch_column(&self, column: usize) -> Option<usize> {
        self.columns.get(column).copied().flatten()
    }

    fn copied(&self) -> Option<&Arc<CopiedColumns>> {
        self.plan.copied.as_ref()
    }
}
