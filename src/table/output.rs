//! Where a run's rows go, in the form that was chosen.

use std::io::Write;
use std::ops::DerefMut;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::arrow::columns::{BatchWriter, ColumnBuffer, ColumnLayout};
use super::compress::Compressor;
use super::csv::write::write_cells;
use super::json::write::BETWEEN_ITEMS;
use super::options::{OutputFormat, OutputKind};
#[cfg(feature = "parquet")]
use super::parquet::write::ParquetWriter;
use super::reader::guard_note;
use super::schema::InputSchema;
use super::sink::{Sink, SinkWriter};
use super::text_rows::{TextLayout, TextRowBuffer};
#[cfg(feature = "xlsx")]
use super::workbook::WorkbookWriter;
use crate::base::cells::{AddedColumn, CellWriter};
use crate::base::error::{Error, Result};
use crate::base::message::{Message, message};
use crate::base::text::{SOURCE_OFFSET, TextBuffer};
use crate::engine::solver::Solver;

/// The columns of one output. All its buffers share them.
pub(crate) struct OutputTable {
    /// The input's, which come first.
    pub(crate) columns: InputSchema,
    pub(crate) added: Vec<AddedColumn>,
    pub(crate) target: OutputKind,
    layout: OutputLayout,
}

enum OutputLayout {
    Text(Arc<TextLayout>),
    Columns(Arc<ColumnLayout>),
}

impl OutputTable {
    pub(super) fn new(
        columns: InputSchema,
        added: Vec<AddedColumn>,
        target: OutputKind,
    ) -> Result<Arc<Self>> {
        let text = |names: &[String]| OutputLayout::Text(TextLayout::new(target, names, &added));
        let layout = match target {
            OutputKind::Csv(_) | OutputKind::Workbook => text(&columns.names),
            OutputKind::Json { .. } => text(&columns.distinct_names(&added)),
            _ => OutputLayout::Columns(ColumnLayout::new(&columns, &added, target)?),
        };
        Ok(Arc::new(Self { columns, added, target, layout }))
    }

    pub(crate) fn buffer(&self) -> OutputBuffer {
        match &self.layout {
            OutputLayout::Text(layout) => {
                let mut rows = TextRowBuffer::new(layout);
                rows.text.push(&[0; SOURCE_OFFSET]);
                OutputBuffer::Text(rows)
            }
            OutputLayout::Columns(layout) => {
                OutputBuffer::Columns(Box::new(ColumnBuffer::new(layout)))
            }
        }
    }

    /// Makes an empty buffer of any output one of this. It keeps its memory where it can.
    pub(crate) fn adopt(&self, buffer: &mut OutputBuffer) {
        match (&self.layout, buffer) {
            (OutputLayout::Text(layout), OutputBuffer::Text(rows)) => {
                rows.layout = Arc::clone(layout)
            }
            (OutputLayout::Columns(layout), OutputBuffer::Columns(rows))
                if Arc::ptr_eq(layout, &rows.layout) => {}
            (_, buffer) => *buffer = self.buffer(),
        }
    }
}

/// Rows that one thread fills for an output.
pub(crate) enum OutputBuffer {
    /// Its rows start at [`SOURCE_OFFSET`].
    Text(TextRowBuffer),
    Columns(Box<ColumnBuffer>),
}

impl OutputBuffer {
    /// Adds a row to a table that has no input.
    #[inline]
    pub(crate) fn row(&mut self, write: impl FnOnce(&mut dyn CellWriter)) {
        match self {
            Self::Text(rows) => {
                write(rows);
                rows.end_row();
            }
            Self::Columns(rows) => {
                write(&mut **rows);
                rows.end_row();
            }
        }
    }

    #[inline]
    fn has_reached(&mut self, bytes: usize) -> bool {
        match self {
            Self::Text(rows) => rows.text.len() >= SOURCE_OFFSET + bytes,
            Self::Columns(rows) => rows.has_reached(bytes),
        }
    }
}

/// What an output may use to compress and encode.
#[derive(Clone, Copy)]
pub(crate) struct OutputResources<'a> {
    pub(crate) solver: &'a Solver,
    pub(crate) memory: usize,
}

impl<'a> OutputResources<'a> {
    pub(crate) fn of(solver: &'a Solver) -> Self {
        Self { solver, memory: solver.budget().for_output() }
    }
}

/// Takes buffers of rows in order. Any thread may fill one.
pub(crate) struct Output<S> {
    sink: Compressor<SinkWriter<S>>,
    table: Arc<OutputTable>,
    /// For a file that is made from batches.
    writer: Option<Box<dyn BatchWriter>>,
    #[cfg(feature = "xlsx")]
    workbook: Option<Box<WorkbookWriter>>,
    live: bool,
    has_rows: bool,
    /// The cells that were given a `'`.
    guarded: u64,
}

impl<S: DerefMut<Target: Sink>> Output<S> {
    /// Of the `format`, only the compression is used, since `table` has the rest.
    pub(crate) fn start(
        out: S,
        table: &Arc<OutputTable>,
        format: OutputFormat,
        resources: OutputResources,
    ) -> Result<Self> {
        let OutputResources { solver, memory } = resources;
        let mut output = Self {
            sink: Compressor::new(SinkWriter(out), format.compression)
                .in_parallel(solver, memory / 2),
            table: Arc::clone(table),
            writer: None,
            #[cfg(feature = "xlsx")]
            workbook: None,
            live: format.live,
            has_rows: false,
            guarded: 0,
        };
        let names = table.columns.names.iter().chain(table.added.iter().map(|it| &it.name));
        match (table.target, &table.layout) {
            (OutputKind::Csv(format), _) => {
                let mut header = TextBuffer::default();
                output.guarded = write_cells(format, names.map(String::as_bytes), &mut header);
                header.push(b"\n");
                put(&mut output.sink, header.as_bytes())?;
            }
            (OutputKind::Json { .. } | OutputKind::Workbook, _) if table.added.is_empty() => {
                return Err(Error::setting(message!(
                    ["columns"],
                    " must name a column for JSON or a workbook"
                )));
            }
            #[cfg(feature = "parquet")]
            (OutputKind::Parquet, OutputLayout::Columns(layout)) => {
                let stored = table.columns.stored.as_ref();
                output.writer = Some(Box::new(ParquetWriter::new(layout, stored, solver, memory)?));
            }
            #[cfg(not(feature = "parquet"))]
            (OutputKind::Parquet, _) => {
                return Err(super::input::format::Format::Parquet.left_out());
            }
            #[cfg(feature = "xlsx")]
            (OutputKind::Workbook, _) => {
                output.workbook = Some(Box::new(WorkbookWriter::new(names.cloned().collect())?));
            }
            #[cfg(not(feature = "xlsx"))]
            (OutputKind::Workbook, _) => return Err(super::input::format::Format::Xlsx.left_out()),
            _ => {}
        }
        Ok(output)
    }

    /// Leaves `buffer` empty.
    pub(crate) fn write(&mut self, buffer: &mut OutputBuffer) -> Result<()> {
        let sink = &mut self.sink;
        match buffer {
            OutputBuffer::Text(rows) => {
                let text = &rows.text.as_bytes()[SOURCE_OFFSET..];
                match (self.table.target, text.strip_suffix(BETWEEN_ITEMS)) {
                    (OutputKind::Json { is_array: true }, Some(items)) => {
                        put(sink, if self.has_rows { BETWEEN_ITEMS } else { b"[\n" })?;
                        put(sink, items)?;
                    }
                    #[cfg(feature = "xlsx")]
                    (OutputKind::Workbook, _) => {
                        self.workbook.iter_mut().try_for_each(|book| book.write(text))?;
                    }
                    _ => put(sink, text)?,
                }
                self.has_rows |= !text.is_empty();
                self.guarded += std::mem::take(&mut rows.guarded);
                rows.text.truncate(SOURCE_OFFSET);
                Ok(())
            }
            OutputBuffer::Columns(rows) => {
                let Some(batch) = rows.take_batch()? else { return Ok(()) };
                self.has_rows = true;
                if let Some(writer) = &mut self.writer {
                    return writer.write(batch, &mut |it| put(sink, it));
                }
                sink.get_mut().give(batch.batch).map_err(Error::write)
            }
        }
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        // Emptying the compressor cuts a block short, which changes the bytes.
        let flushed = if self.live { self.sink.flush() } else { self.sink.get_mut().flush() };
        flushed.map_err(Error::write)
    }

    /// Returns the number of cells that were given a `'`.
    pub(crate) fn finish(mut self) -> Result<u64> {
        let sink = &mut self.sink;
        if let Some(writer) = &mut self.writer {
            writer.finish(&mut |it| put(sink, it))?;
        }
        #[cfg(feature = "xlsx")]
        if let Some(book) = &mut self.workbook {
            book.finish(&mut |it| put(sink, it))?;
        }
        match (self.table.target, &self.table.layout) {
            (OutputKind::Json { is_array: true }, _) => {
                put(sink, if self.has_rows { b"\n]\n" } else { b"[]\n" })?
            }
            (OutputKind::Arrow(_), OutputLayout::Columns(layout)) if !self.has_rows => {
                let empty = layout.select(RecordBatch::new_empty(layout.schema.clone()), &[])?;
                sink.get_mut().give(empty).map_err(Error::write)?;
            }
            _ => {}
        }
        self.sink.finish().map(|_| self.guarded).map_err(Error::write)
    }
}

fn put(sink: &mut impl Write, bytes: &[u8]) -> Result<()> {
    sink.write_all(bytes).map_err(Error::write)
}

/// Writes a table that has no input, a row at a time.
pub(crate) struct GeneratedTableWriter<S> {
    output: Output<Box<S>>,
    rows: OutputBuffer,
}

impl<S: Sink> GeneratedTableWriter<S> {
    const BUFFER_BYTES: usize = 256 << 10;

    pub(crate) fn start(
        mut out: S,
        format: OutputFormat,
        columns: &[AddedColumn],
        resources: OutputResources,
    ) -> Result<Self> {
        let target = format.target(out.outlet().arrow_style());
        let table = OutputTable::new(InputSchema::default(), columns.to_vec(), target)?;
        Ok(Self {
            rows: table.buffer(),
            output: Output::start(Box::new(out), &table, format, resources)?,
        })
    }

    pub(crate) fn row(&mut self, write: impl FnOnce(&mut dyn CellWriter)) -> Result<()> {
        self.rows.row(write);
        if self.rows.has_reached(Self::BUFFER_BYTES) {
            self.output.write(&mut self.rows)?;
        }
        Ok(())
    }

    /// Other threads make their buffers from this.
    pub(crate) fn columns(&self) -> Arc<OutputTable> {
        Arc::clone(&self.output.table)
    }

    /// Empties `part`.
    pub(crate) fn append(&mut self, part: &mut OutputBuffer) -> Result<()> {
        self.output.write(&mut self.rows)?;
        self.output.write(part)
    }

    /// For when the next row may be long in coming.
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.output.write(&mut self.rows)?;
        self.output.flush()
    }

    /// Returns the notes.
    pub(crate) fn finish(mut self) -> Result<Vec<Message>> {
        self.output.write(&mut self.rows)?;
        Ok(guard_note(self.output.finish()?).into_iter().collect())
    }
}
