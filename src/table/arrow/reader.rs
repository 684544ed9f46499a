//! Reads a stream of batches, a chunk's worth of rows at a time.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{DataType, SchemaRef};

use super::cells::{AnswerColumns, ColumnPath, TextColumn};
use super::to_text::{BytesAs, has_text_form, write_value};
use super::types::{ARRAY_BYTES, chunk_limit, leaves, of_rows, rows_within};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::base::text::{GROUP, TextBuffer};
use crate::table::input::feed::{Chunk, Feed, SendChunk};
use crate::table::input::format::Format;
use crate::table::options::OutputKind;
use crate::table::reader::{OpenedFile, Placement, ReaderSettings};
use crate::table::rows::{
    ANSWER_CELL, CopiedColumns, FileReader, Findings, INVALID_ROWS_KEPT, JobCells, RowCallback,
    RowSpan, RowValues, ScannedRows,
};
use crate::table::schema::InputSchema;

/// What a source's batches will hold.
pub(crate) struct BatchPlan {
    pub(crate) schema: SchemaRef,
    /// Which of the source's columns those are, in ascending order.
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
        let schema = self.schema();
        let columns = (0..schema.fields().len()).collect();
        Ok(BatchPlan { schema, columns, held_bytes: 0, copied: None })
    }

    /// The next batch, after its share of the input's size.
    fn next_batch(&mut self) -> Result<Option<(u64, RecordBatch)>>;
}

impl BatchSource for Box<dyn RecordBatchReader + Send> {
    fn schema(&self) -> SchemaRef {
        RecordBatchReader::schema(self)
    }

    fn next_batch(&mut self) -> Result<Option<(u64, RecordBatch)>> {
        let batch = self.next().transpose().map_err(|it| Error::read(std::io::Error::other(it)))?;
        Ok(batch.map(|batch| (batch.num_rows() as u64, batch)))
    }
}

pub(crate) struct BatchReader {
    /// Until the columns have been chosen, these are places in the source's schema, and then in the batches.
    asked: [ColumnPath; 4],
    /// Which of those only stand in for a constant, and so may have any type.
    is_constant: [bool; 4],
    answers: Option<AnswerColumns>,
    strict: bool,
    chunk_bytes: usize,
    read_ahead: usize,
    held_bytes: usize,
    /// Where each of the table's columns is in a batch.
    columns: Vec<Option<usize>>,
    /// The batch's columns whose bytes are known to be text.
    words: Vec<usize>,
    copied: Option<Arc<CopiedColumns>>,
}

impl BatchReader {
    /// No batch is read yet.
    pub(in crate::table) fn open(
        source: Box<dyn BatchSource>,
        settings: &ReaderSettings,
        target: OutputKind,
    ) -> Result<OpenedFile> {
        let (schema, options) = (source.schema(), settings.options);
        let asked = ColumnPath::find(schema.fields(), options)?;
        let names = schema.fields().iter().map(|field| field.name().clone());
        let nested = asked.iter().filter(|it| it.path.len() > 1).map(|it| it.name.clone());
        let is_constant =
            options.constants(&Vec::from_iter(names.chain(nested))).map(|it| it.is_some());
        let mut reader = Self {
            answers: AnswerColumns::new(schema.fields(), options, asked[ANSWER_CELL].path[0]),
            asked,
            is_constant,
            strict: options.strict,
            chunk_bytes: settings.chunk_bytes,
            read_ahead: settings.read_ahead,
            held_bytes: 0,
            columns: Vec::new(),
            words: Vec::new(),
            copied: None,
        };
        Ok(OpenedFile {
            columns: source.columns(target),
            asked: reader.asked.each_ref().map(|asked| asked.name.clone()),
            form: Some(Format::Parquet),
            is_blank: false,
            start: Box::new(|placement| Ok((reader.fit(source, placement)?, Box::new(reader)))),
        })
    }

    fn start(&self, mut source: Box<dyn BatchSource>, expected: SchemaRef) -> Result<Feed> {
        let limit = chunk_limit(expected.fields().len(), self.chunk_bytes);
        let ahead = (self.read_ahead * self.chunk_bytes / limit).max(1);
        let (asked, answers, is_constant) =
            (self.asked.clone(), self.answers.clone(), self.is_constant);
        let mut next_batch = move || {
            let Some((work, batch)) = source.next_batch()? else { return Ok(None) };
            let given = batch.columns().iter().map(|array| array.data_type());
            if !given.eq(expected.fields().iter().map(|field| field.data_type())) {
                return Err(Error::input("a batch does not have the stream's columns"));
            }
            asked.iter().enumerate().try_for_each(|(cell, it)| match &answers {
                _ if is_constant[cell] => Ok(()),
                Some(answers) if cell == ANSWER_CELL => answers.check(&batch),
                _ => it.check(cell, &batch),
            })?;
            Ok(Some((work, batch)))
        };
        Feed::start(Some(ahead), move |send| send_chunks(&mut next_batch, limit, send))
    }
}

fn send_chunks(
    next_batch: &mut dyn FnMut() -> Result<Option<(u64, RecordBatch)>>,
    chunk_bytes: usize,
    send: SendChunk,
) -> Result<()> {
    while let Some((work, batch)) = next_batch()? {
        let (mut from, all) = (0, batch.num_rows());
        let work_before = |row: usize| (u128::from(work) * row as u128 / all as u128) as u64;
        while from < all {
            let (rows, weight) = match rows_within(&batch, from, chunk_bytes) {
                (0, _) => (1, of_rows(&batch, from..from + 1)),
                some => some,
            };
            let work = work_before(from + rows) - work_before(from);
            let weight = weight + ARRAY_BYTES * batch.num_columns();
            let batch = Some((batch.slice(from, rows), weight));
            if !send(Chunk { text: Vec::new(), batch, input_bytes: work }) {
                return Ok(());
            }
            from += rows;
        }
    }
    Ok(())
}

impl BatchReader {
    fn fit(&mut self, mut source: Box<dyn BatchSource>, placement: &Placement) -> Result<Feed> {
        let for_answers = self.answers.iter_mut().flat_map(AnswerColumns::places);
        let read: Vec<_> = self.asked.iter_mut().chain(for_answers).collect();
        let asked = &read.iter().map(|it| it.path[0]).collect::<Vec<_>>();
        let (plan, schema) = (source.plan(placement, asked)?, source.schema());
        let without_text = schema.fields().iter().find(|it| !has_text_form(it.data_type()));
        if let Some(field) = without_text.filter(|_| !placement.target.has_types()) {
            let (name, data_type) = (excerpt(field.name()), field.data_type());
            return Err(Error::input(message!(
                "the column \"{name}\" holds {data_type}, which needs ",
                ["format", "parquet"]
            )));
        }
        let mut columns = vec![None; placement.table.names.len()];
        for (at, &column) in plan.columns.iter().enumerate() {
            let (place, field) = (placement.places[column], schema.field(column));
            columns[place] = Some(at);
            // The encoder keeps the order of a column of text, if it makes the row groups itself.
            let is_text =
                matches!(field.data_type(), DataType::Dictionary(_, it) if it.is_string());
            let loses_order =
                plan.copied.as_ref().map_or(!is_text, |it| it.source_of(place).is_none());
            if matches!(placement.target, OutputKind::Parquet)
                && loses_order
                && leaves(field).iter().any(|leaf| leaf.dict_is_ordered() == Some(true))
            {
                return Err(Error::input(format!(
                    "the column \"{}\" has ordered categories, which would lose their order in \
                     Parquet; cast it to text",
                    excerpt(field.name())
                )));
            }
        }
        for asked in read {
            asked.path[0] = plan.columns.partition_point(|&column| column < asked.path[0]);
        }
        let words = (0..=ANSWER_CELL).filter(|&cell| !self.is_constant[cell]);
        self.words = words.map(|cell| self.asked[cell].path[0]).collect();
        (self.held_bytes, self.columns, self.copied) = (plan.held_bytes, columns, plan.copied);
        self.start(source, plan.schema)
    }
}

impl FileReader for BatchReader {
    fn reserved_bytes(&self) -> usize {
        self.held_bytes
    }

    fn scan(&self, rows: &mut ScannedRows, accept: RowCallback) {
        let Some((batch, _)) = &rows.batch else { return };
        let is_own = |&cell: &usize| {
            cell == 0
                || self.asked[cell] != self.asked[0]
                || cell == ANSWER_CELL && self.answers.is_some()
                || cell >= ANSWER_CELL && self.is_constant[0] && !self.is_constant[cell]
        };
        let (own, stand_ins): (Vec<usize>, Vec<usize>) = (0..4).partition(is_own);
        // The reading thread has checked the whole batch, so nothing fails here.
        let reach = |&cell: &usize| match &self.answers {
            Some(answers) if cell == ANSWER_CELL => Some((answers.read(batch), cell)),
            _ => Some((self.asked[cell].reach(batch).ok()?, cell)),
        };
        let values: Vec<_> = own.iter().filter_map(reach).collect();
        let words: Vec<_> = values.iter().map(|(it, cell)| TextColumn::new(it, *cell)).collect();
        let (mut group, mut count) = ([JobCells::default(); GROUP], batch.num_rows());
        'groups: for first in (0..count).step_by(GROUP) {
            let group = &mut group[..GROUP.min(count - first)];
            words.iter().for_each(|words| words.fill(first, group));
            stand_ins
                .iter()
                .for_each(|&cell| group.iter_mut().for_each(|cells| cells[cell] = cells[0]));
            let mut invalid = accept(group);
            while invalid != 0 && rows.findings.invalid.len() < INVALID_ROWS_KEPT {
                let at = invalid.trailing_zeros() as usize;
                invalid &= invalid - 1;
                let mut shown = TextBuffer::default();
                for &cell in &own {
                    shown.push(&b","[..usize::from(cell > 0)]);
                    shown.push(group[at][cell].bytes());
                }
                let shown = String::from_utf8_lossy(shown.as_bytes());
                rows.findings.add_invalid((first + at + 1) as u64, &shown, self.strict);
                if self.strict {
                    count = first + at;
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
        if let Some(row) = findings.invalid.first().filter(|_| self.strict) {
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
            let is_word = self.words.contains(column) && !array.data_type().is_nested();
            let bytes = if is_word { BytesAs::Text } else { BytesAs::Hexadecimal };
            values.write(place, |out| write_value(array, row, bytes, out));
        }
    }

    fn batch_column(&self, column: usize) -> Option<usize> {
        self.columns.get(column).copied().flatten()
    }

    fn copied(&self) -> Option<&Arc<CopiedColumns>> {
        self.copied.as_ref()
    }
}
