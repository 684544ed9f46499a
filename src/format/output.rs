//! Where a run's rows go, in the form that was chosen.

use std::io::{self, Write};
use std::ops::DerefMut;

use rayon::ThreadPool;

#[cfg(feature = "arrow")]
use super::arrow::layout::ColumnLayout;
use super::buffer::{Buffer, Layout};
use super::cells::{AddedColumn, CellWriter};
use super::compress::Packer;
use super::csv::write::RowWriter;
use super::json::write::{BETWEEN_ITEMS, JsonSyntax};
use super::options::{OutputFormat, Target};
#[cfg(feature = "parquet")]
use super::parquet::write::ParquetWriter;
use super::sink::{Outlet, Sink};
use super::table::Table;
use super::text_rows::TextLayout;
use crate::base::error::{Error, Result, counted};
use crate::base::message::{Message, message};
use crate::input::format::Format;

/// What an output may use to compress and encode.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    pub(crate) pool: &'a ThreadPool,
    pub(crate) memory: usize,
    /// The cap on the whole process.
    #[cfg_attr(not(feature = "parquet"), expect(dead_code))]
    pub(crate) cap: usize,
}

/// The last stretch of the way: through compression, to the sink.
struct Tail<'a, S> {
    out: S,
    pool: &'a ThreadPool,
    packer: Packer,
}

impl<S: DerefMut<Target: Sink>> Tail<'_, S> {
    /// Does nothing for a sink that takes no bytes.
    fn with_bytes(
        &mut self,
        act: impl FnOnce(&mut Packer, &mut dyn Write, Option<&ThreadPool>) -> io::Result<()>,
    ) -> Result<()> {
        match self.out.outlet() {
            Outlet::Bytes(out) => act(&mut self.packer, out, Some(self.pool)).map_err(Error::write),
            #[cfg(feature = "arrow")]
            Outlet::Batches(..) => Ok(()),
        }
    }

    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.with_bytes(|packer, out, pool| packer.write(bytes, out, pool))
    }

    #[cfg(feature = "arrow")]
    fn give(&mut self, batch: arrow_array::RecordBatch) -> Result<()> {
        match self.out.outlet() {
            Outlet::Batches(each, _) => each(batch).map_err(Error::write),
            Outlet::Bytes(_) => Ok(()),
        }
    }
}

/// What must be done with rows besides passing them on.
enum Envelope {
    None,
    JsonArray,
    #[cfg(feature = "parquet")]
    Parquet(Box<ParquetWriter>),
}

/// Takes buffers of rows in order. Any thread may fill one.
pub(crate) struct Output<'a, S> {
    tail: Tail<'a, S>,
    live: bool,
    layout: Layout,
    envelope: Envelope,
    has_rows: bool,
    /// The cells that were given a `'`.
    pub(crate) guarded: u64,
}

impl<'a, S: DerefMut<Target: Sink>> Output<'a, S> {
    /// Begins a table of the input's own columns and then the `added` ones.
    pub(crate) fn start(
        mut out: S,
        format: OutputFormat,
        table: &Table,
        added: &[AddedColumn],
        resources: Resources<'a>,
    ) -> Result<Self> {
        let Resources { pool, memory, .. } = resources;
        let (threads, mut header) =
            (pool.current_num_threads(), RowWriter::new(Vec::new(), format));
        let (layout, envelope) = match (out.outlet(), format.target()) {
            #[cfg(feature = "arrow")]
            (Outlet::Batches(_, style), _) => {
                (Layout::Columns(ColumnLayout::new(table, added, style)?), Envelope::None)
            }
            (_, Target::Csv(_)) => {
                let names = table.names.iter().chain(added.iter().map(|column| &column.name));
                let written = header.write(names.map(String::as_bytes));
                written.and_then(|()| header.csv.flush()).map_err(Error::write)?;
                (
                    Layout::Text(TextLayout::new(Box::new(format), &table.names, added)),
                    Envelope::None,
                )
            }
            (_, Target::Json) if added.is_empty() => {
                return Err(Error::setting(message!(["columns"], " must name a column for JSON")));
            }
            (_, Target::Json) => {
                let is_array = format.format == Some(Format::Json);
                let layout = TextLayout::new(
                    Box::new(JsonSyntax { is_array }),
                    &table.distinct_names(),
                    added,
                );
                (Layout::Text(layout), if is_array { Envelope::JsonArray } else { Envelope::None })
            }
            #[cfg(feature = "parquet")]
            (_, Target::Columns) => {
                let layout = ColumnLayout::new(table, added, Default::default())?;
                let writer = Box::new(ParquetWriter::new(&layout, threads, memory, resources.cap)?);
                (Layout::Columns(layout), Envelope::Parquet(writer))
            }
            #[cfg(not(feature = "parquet"))]
            (_, Target::Columns) => return Err(super::options::without_parquet()),
        };
        let packer = Packer::new(format.compression, threads, memory / 2).map_err(Error::write)?;
        let mut tail = Tail { out, pool, packer };
        tail.put(header.csv.get_ref())?;
        Ok(Self {
            tail,
            live: format.live,
            layout,
            envelope,
            has_rows: false,
            guarded: header.guarded,
        })
    }

    /// The memory that it will hold.
    pub(crate) fn bytes(&self) -> usize {
        match &self.envelope {
            #[cfg(feature = "parquet")]
            Envelope::Parquet(writer) => self.tail.packer.bytes() + writer.bytes(),
            _ => self.tail.packer.bytes(),
        }
    }

    pub(crate) fn buffer(&self) -> Buffer {
        self.layout.buffer()
    }

    /// Leaves `buffer` empty.
    pub(crate) fn write(&mut self, buffer: &mut Buffer) -> Result<()> {
        let Self { tail, envelope, .. } = self;
        match buffer {
            Buffer::Text(rows) => {
                let text = rows.text.as_bytes();
                match (envelope, text.strip_suffix(BETWEEN_ITEMS)) {
                    (Envelope::JsonArray, Some(items)) => {
                        tail.put(if self.has_rows { BETWEEN_ITEMS } else { b"[\n" })?;
                        tail.put(items)?;
                    }
                    _ => tail.put(text)?,
                }
                self.has_rows |= !text.is_empty();
                self.guarded += std::mem::take(&mut rows.guarded);
                rows.text.truncate(0);
            }
            #[cfg(feature = "arrow")]
            Buffer::Columns(rows) => {
                let Some(batch) = rows.take_batch()? else { return Ok(()) };
                self.has_rows = true;
                match envelope {
                    #[cfg(feature = "parquet")]
                    Envelope::Parquet(writer) => {
                        writer.write(batch, tail.pool, &mut |it| tail.put(it))?
                    }
                    _ => tail.give(batch)?,
                }
            }
        }
        Ok(())
    }

    pub(crate) fn flush(&mut self) -> Result<()> {
        self.tail.with_bytes(|packer, out, pool| {
            if self.live {
                packer.drain(out, pool)?;
            }
            out.flush()
        })
    }

    /// Returns the notes.
    pub(crate) fn finish(mut self) -> Result<Vec<Message>> {
        let tail = &mut self.tail;
        match (self.envelope, self.layout) {
            (Envelope::JsonArray, _) => tail.put(if self.has_rows { b"\n]\n" } else { b"[]\n" })?,
            #[cfg(feature = "parquet")]
            (Envelope::Parquet(mut writer), _) => {
                writer.finish(tail.pool, &mut |it| tail.put(it))?
            }
            #[cfg(feature = "arrow")]
            (_, Layout::Columns(layout)) if !self.has_rows => {
                tail.give(arrow_array::RecordBatch::new_empty(layout.schema.clone()))?;
            }
            _ => {}
        }
        tail.with_bytes(Packer::finish)?;
        let cells = counted(self.guarded as usize, "cell", "cells");
        let note = message!(
            "put ' before {cells} that a spreadsheet would run; ",
            ["verbatim"],
            " turns this off"
        );
        Ok((self.guarded > 0).then_some(note).into_iter().collect())
    }
}

/// Writes a table that has no input, a row at a time.
pub(crate) struct TableWriter<'a, S> {
    output: Output<'a, Box<S>>,
    rows: Buffer,
}

impl<'a, S: Sink> TableWriter<'a, S> {
    const BUFFER_BYTES: usize = 256 << 10;

    pub(crate) fn start(
        out: S,
        format: OutputFormat,
        columns: &[AddedColumn],
        resources: Resources<'a>,
    ) -> Result<Self> {
        let output = Output::start(Box::new(out), format, &Table::default(), columns, resources)?;
        Ok(Self { rows: output.buffer(), output })
    }

    pub(crate) fn row(&mut self, write: impl FnOnce(&mut dyn CellWriter)) -> Result<()> {
        self.rows.row(write);
        if self.rows.has_reached(Self::BUFFER_BYTES) {
            self.output.write(&mut self.rows)?;
        }
        Ok(())
    }

    /// Makes empty parts of the table, for other threads to fill.
    pub(crate) fn part_maker(&self) -> impl Fn() -> Buffer + Sync + use<S> {
        let layout = self.output.layout.clone();
        move || layout.buffer()
    }

    pub(crate) fn append(&mut self, mut part: Buffer) -> Result<()> {
        self.output.write(&mut self.rows)?;
        self.output.write(&mut part)
    }

    /// For when the next row may be long in coming.
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.output.write(&mut self.rows)?;
        self.output.flush()
    }

    /// Returns the notes.
    pub(crate) fn finish(mut self) -> Result<Vec<Message>> {
        self.output.write(&mut self.rows)?;
        self.output.finish()
    }
}
