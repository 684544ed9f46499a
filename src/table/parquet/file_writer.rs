//! Lays column chunks out in a file, and writes its footer.
//!
//! The crate's own writer cannot join the pages of several threads into one chunk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use bytes::Bytes;
use parquet::basic::{ColumnOrder, Type as PhysicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    ColumnChunkMetaData, FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter,
    RowGroupMetaData,
};
use parquet::file::properties::DEFAULT_CREATED_BY;
use parquet::schema::types::SchemaDescPtr;

use super::encode::EncodedChunk;
use super::file::{MAGIC, ParquetFile, leaf_ranges};
use super::segments::GroupEnd;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::table::arrow::columns::WriteBytes;

/// The one column order that all readers know, in Thrift. The crate gives floats a newer one, and
/// Polars 1.30 cannot open a file that has it.
const TYPE_DEFINED_ORDER: &[u8] = &[0x1c, 0, 0];
/// What follows a footer's column orders: the end of its struct, its size and the magic number.
const AFTER_ORDERS: usize = 1 + 4 + MAGIC.len();

pub(super) fn failed(cause: ParquetError) -> Error {
    Error::write(io::Error::other(cause))
}

pub(super) struct ParquetFileWriter {
    schema: SchemaDescPtr,
    /// The bytes so far. The magic number counts from the start, and goes out with the first write.
    position: u64,
    groups: Vec<RowGroupMetaData>,
    /// The chunks that have been written of the row group that is not yet whole.
    chunks: Vec<ColumnChunkMetaData>,
    /// Its segments, which wait for its end, since a chunk's pages must lie together.
    segments: Vec<std::vec::IntoIter<(Spooled, ColumnChunkMetaData)>>,
    spool: Spool,
}

impl ParquetFileWriter {
    /// The pages that wait take up to `memory` bytes.
    pub(super) fn new(schema: SchemaDescPtr, memory: usize) -> Self {
        Self {
            schema,
            position: MAGIC.len() as u64,
            groups: Vec::new(),
            chunks: Vec::new(),
            segments: Vec::new(),
            spool: Spool { memory, size: 0, file: None },
        }
    }

    fn write(&mut self, bytes: &[u8], put: WriteBytes) -> Result<()> {
        if self.position == MAGIC.len() as u64 {
            put(MAGIC)?;
        }
        self.position += bytes.len() as u64;
        put(bytes)
    }

    /// Takes a segment's chunk of each leaf that is encoded.
    pub(super) fn add(
        &mut self,
        chunks: Vec<EncodedChunk>,
        end: Option<GroupEnd>,
        put: WriteBytes,
    ) -> Result<()> {
        let keep = |EncodedChunk { bytes, metadata }| match end {
            Some(_) => Ok((Spooled::Memory(bytes), metadata)),
            None => Ok((self.spool.keep(bytes).map_err(temporary_file_error)?, metadata)),
        };
        let kept = chunks.into_iter().map(keep).collect::<Result<Vec<_>>>()?;
        self.segments.push(kept.into_iter());
        end.map_or(Ok(()), |end| self.write_group(end, put))
    }

    fn write_group(&mut self, end: GroupEnd, put: WriteBytes) -> Result<()> {
        let start = self.position;
        for (place, mut leaves) in leaf_ranges(&self.schema).into_iter().enumerate() {
            match end.copied.as_ref().and_then(|it| Some((&it.file, it.source_of(place)?))) {
                Some((file, column)) => (file.leaves[column].clone())
                    .try_for_each(|leaf| self.copy_chunk(file, end.number, leaf, put))?,
                None => leaves.try_for_each(|_| self.write_chunk(put))?,
            }
        }
        self.segments.clear();
        self.spool.clear();
        let unpacked = self.chunks.iter().map(ColumnChunkMetaData::uncompressed_size);
        let group = RowGroupMetaData::builder(self.schema.clone())
            .set_num_rows(end.rows as i64)
            .set_file_offset(start as i64)
            .set_total_byte_size(unpacked.fold(0, i64::saturating_add))
            .set_column_metadata(self.chunks.drain(..).collect());
        self.groups.push(group.build().map_err(failed)?);
        Ok(())
    }

    fn copy_chunk(
        &mut self,
        file: &ParquetFile,
        group: usize,
        leaf: usize,
        put: WriteBytes,
    ) -> Result<()> {
        let chunk = file.metadata.row_group(group).column(leaf);
        // The output declares that its statistics are in the order that each type defines.
        let order = file.metadata.file_metadata().column_orders().and_then(|all| all.get(leaf));
        let is_ordered_alike = matches!(order, Some(ColumnOrder::TYPE_DEFINED_ORDER(_)))
            && chunk.column_type() != PhysicalType::INT96;
        self.describe_chunk(std::slice::from_ref(chunk), is_ordered_alike)?;
        let damaged = |cause| file.damaged(group, cause);
        file.copy(chunk).map_err(damaged)?.try_for_each(|it| self.write(&it.map_err(damaged)?, put))
    }

    /// Joins each segment's pages of the next encoded leaf.
    fn write_chunk(&mut self, put: WriteBytes) -> Result<()> {
        let (pages, parts): (Vec<_>, Vec<_>) =
            self.segments.iter_mut().filter_map(Iterator::next).unzip();
        self.describe_chunk(&parts, true)?;
        for pages in pages {
            let bytes = self.spool.take(pages).map_err(temporary_file_error)?;
            self.write(&bytes, put)?;
        }
        Ok(())
    }

    /// Describes the next leaf's chunk, whose `parts` follow. Of several, none has a dictionary or
    /// statistics. Page indexes and Bloom filters lie outside a chunk, and are left out.
    fn describe_chunk(
        &mut self,
        parts: &[ColumnChunkMetaData],
        with_statistics: bool,
    ) -> Result<()> {
        let first = &parts[0];
        let shift = (self.position as i64).wrapping_sub(first.byte_range().0 as i64);
        let sum = |of: fn(&ColumnChunkMetaData) -> i64| parts.iter().map(of).sum();
        let text = parts.iter().map(ColumnChunkMetaData::unencoded_byte_array_data_bytes).sum();
        let mut builder = ColumnChunkMetaData::builder(self.schema.column(self.chunks.len()))
            .set_compression_codec(first.compression_codec())
            .set_encodings_mask(*first.encodings_mask())
            .set_num_values(sum(ColumnChunkMetaData::num_values))
            .set_total_compressed_size(sum(ColumnChunkMetaData::compressed_size))
            .set_total_uncompressed_size(sum(ColumnChunkMetaData::uncompressed_size))
            .set_unencoded_byte_array_data_bytes(text)
            .set_dictionary_page_offset(
                first.dictionary_page_offset().map(|_| self.position as i64),
            )
            .set_data_page_offset(first.data_page_offset().wrapping_add(shift));
        if let Some(statistics) = first.statistics().filter(|_| with_statistics) {
            builder = builder.set_statistics(statistics.clone());
        }
        self.chunks.push(builder.build().map_err(failed)?);
        Ok(())
    }

    pub(super) fn finish(&mut self, pairs: Vec<KeyValue>, put: WriteBytes) -> Result<()> {
        let (by, pairs) = (DEFAULT_CREATED_BY.into(), Some(pairs).filter(|it| !it.is_empty()));
        let file = FileMetaData::new(1, 0, Some(by), pairs, self.schema.clone(), None);
        let metadata = ParquetMetaData::new(file, std::mem::take(&mut self.groups));
        let mut footer = Vec::new();
        ParquetMetaDataWriter::new(&mut footer, &metadata).finish().map_err(failed)?;
        let orders = TYPE_DEFINED_ORDER.repeat(self.schema.num_columns());
        let end = footer.len() - AFTER_ORDERS;
        footer[end - orders.len()..end].copy_from_slice(&orders);
        self.write(&footer, put)
    }
}

enum Spooled {
    Memory(Bytes),
    Disk(Range<u64>),
}

/// Holds bytes in `memory`, and beyond that in a temporary file.
struct Spool {
    memory: usize,
    size: usize,
    /// It has no name, so nothing is left behind however the process ends.
    file: Option<File>,
}

pub(super) fn temporary_file_error(cause: io::Error) -> Error {
    let folder = std::env::temp_dir().display().to_string();
    let message = message!(
        "cannot use a temporary file in {folder} ({cause}): set TMPDIR to another folder, or give more ",
        ["memory"]
    );
    Error::new(ErrorKind::Resources, message)
}

impl Spool {
    fn file(&mut self) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(tempfile::tempfile, Ok)?;
        Ok(self.file.insert(file))
    }

    fn keep(&mut self, bytes: Bytes) -> io::Result<Spooled> {
        self.size += bytes.len();
        if self.size <= self.memory {
            return Ok(Spooled::Memory(bytes));
        }
        let start = self.file()?.stream_position()?;
        self.file()?.write_all(&bytes)?;
        Ok(Spooled::Disk(start..start + bytes.len() as u64))
    }

    /// Nothing more is kept until it is cleared.
    fn take(&mut self, kept: Spooled) -> io::Result<Bytes> {
        match kept {
            Spooled::Memory(bytes) => Ok(bytes),
            Spooled::Disk(range) => {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                self.file()?.seek(SeekFrom::Start(range.start))?;
                self.file()?.read_exact(&mut bytes).map(|()| bytes.into())
            }
        }
    }

    fn clear(&mut self) {
        (self.size, self.file) = (0, None);
    }
}
