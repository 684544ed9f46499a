//! An open Parquet file whose footer has been checked.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::PageReader;
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::{
    ColumnChunkMetaData, KeyValue, ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData,
};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::SchemaDescriptor;

use super::{catch_panic, fault};
use crate::base::error::{Error, Result};
use crate::base::lock::lock;
use crate::engine::budget::MemoryBudget;
use crate::engine::memory::MIB;
use crate::table::input::folder::UnchangedFile;

pub(super) const MAGIC: &[u8] = b"PAR1";
/// How many times its size a footer takes once it is decoded.
const FOOTER_GROWTH: usize = 10;
const COPY_BYTES: u64 = 256 << 10;

/// A place in a file that several threads read. Reading fails once the file has changed.
#[derive(Clone)]
pub(super) struct FileCursor {
    file: Arc<Mutex<UnchangedFile>>,
    len: u64,
    position: u64,
}

impl Read for FileCursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut reader = lock(&self.file);
        reader.file.seek(SeekFrom::Start(self.position))?;
        reader.read(buffer).inspect(|&size| self.position += size as u64)
    }
}

impl Length for FileCursor {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for FileCursor {
    type T = BufReader<Self>;

    /// Only pages' headers are read this way, and they are short.
    fn get_read(&self, position: u64) -> ParquetResult<Self::T> {
        Ok(BufReader::with_capacity(256, Self { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, size: usize) -> ParquetResult<Bytes> {
        if position.saturating_add(size as u64) > self.len {
            return Err(fault("it points past the end of the file"));
        }
        let mut bytes = vec![0; size];
        Self { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub(crate) struct ParquetFile {
    name: String,
    pub(super) bytes: FileCursor,
    pub(super) metadata: Arc<ParquetMetaData>,
    /// The leaves of each of its columns.
    pub(super) leaves: Vec<Range<usize>>,
    /// The memory that its footer takes.
    pub(super) held_bytes: usize,
}

/// Refuses to take more than three quarters of the memory for a run's windows, or half if the
/// output needs some too.
pub(super) fn require_for_reading(
    budget: &MemoryBudget,
    what: &str,
    bytes: usize,
    is_output_text: bool,
) -> Result<()> {
    /// Pages of the usual size are always allowed.
    const ALWAYS_ALLOWED: usize = 8 * MIB;
    let share = budget.for_stream().windows / 4 * if is_output_text { 3 } else { 2 };
    if bytes <= ALWAYS_ALLOWED { Ok(()) } else { budget.require(what, bytes, share) }
}

pub(super) fn damaged(cause: ParquetError) -> Error {
    Error::input(format!("the Parquet file is damaged or cut off: {cause}"))
}

impl ParquetFile {
    pub(super) fn open(name: String, file: File, budget: &MemoryBudget) -> Result<Self> {
        let file = UnchangedFile::new(file).map_err(Error::read)?;
        let bytes = FileCursor { len: file.opened.len(), file: Arc::new(file.into()), position: 0 };
        let held_bytes = footer_size(&bytes).map_err(damaged)?.saturating_mul(FOOTER_GROWTH);
        require_for_reading(budget, "its footer", held_bytes, false)?;
        let metadata = Arc::new(catch_panic(|| read_footer(&bytes)).map_err(damaged)?);
        let leaves = leaf_ranges(metadata.file_metadata().schema_descr());
        Ok(Self { name, bytes, metadata, leaves, held_bytes })
    }

    /// The error for a row group, from 0, that cannot be read.
    pub(super) fn damaged(&self, group: usize, cause: ParquetError) -> Error {
        let error = match self.bytes.clone().read(&mut []) {
            Ok(_) => {
                Error::input(format!("row group {} is damaged or cut off: {cause}", group + 1))
            }
            Err(change) => Error::read(change),
        };
        error.in_file(&self.name)
    }

    /// The first row group from `group` on that has rows, and their number.
    pub(super) fn next_group(&self, group: usize) -> Option<(usize, usize)> {
        let rows = |at| (at, self.metadata.row_group(at).num_rows() as usize);
        (group..self.metadata.num_row_groups()).map(rows).find(|&(_, rows)| rows > 0)
    }

    pub(super) fn schema(&self) -> &SchemaDescriptor {
        self.metadata.file_metadata().schema_descr()
    }

    /// The plain columns that have only nulls, by their statistics.
    pub(super) fn void_columns(&self) -> Vec<usize> {
        let is_void = |leaf: usize| {
            self.metadata.row_groups().iter().all(|group| {
                let nulls = group.column(leaf).statistics().and_then(|it| it.null_count_opt());
                nulls.unwrap_or(0) == group.num_rows() as u64
            })
        };
        let columns = self.schema().root_schema().get_fields().iter().zip(&self.leaves).enumerate();
        let void =
            columns.filter(|(_, (column, leaves))| column.is_primitive() && is_void(leaves.start));
        void.map(|(at, _)| at).collect()
    }

    /// The footer's keys and values.
    pub(super) fn pairs(&self) -> &[KeyValue] {
        self.metadata.file_metadata().key_value_metadata().map_or(&[], Vec::as_slice)
    }

    /// A chunk's pages as they are stored. Reading one verifies its checksum.
    fn packed_pages(&self, chunk: &ColumnChunkMetaData) -> ParquetResult<impl PageReader> {
        let packed = chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED);
        SerializedPageReader::new(Arc::new(self.bytes.clone()), &packed.build()?, 0, None)
    }

    pub(super) fn count_pages(&self, chunk: &ColumnChunkMetaData) -> ParquetResult<usize> {
        let (mut pages, mut count) = (self.packed_pages(chunk)?, 0);
        while pages.peek_next_page()?.is_some() {
            pages.skip_next_page()?;
            count += 1;
        }
        Ok(count)
    }

    /// Verifies a chunk without decoding it, and gives its bytes a few at a time.
    pub(super) fn copy(
        &self,
        chunk: &ColumnChunkMetaData,
    ) -> ParquetResult<impl Iterator<Item = ParquetResult<Bytes>>> {
        let mut values = 0;
        for page in self.packed_pages(chunk)? {
            values +=
                page.map(|it| if it.is_data_page() { i64::from(it.num_values()) } else { 0 })?;
        }
        if values != chunk.num_values() {
            return Err(fault("a column does not have the values that it claims"));
        }
        let (start, size) = chunk.byte_range();
        let read = move |at| self.bytes.get_bytes(start + at, COPY_BYTES.min(size - at) as usize);
        Ok((0..size).step_by(COPY_BYTES as usize).map(read))
    }
}

fn footer_size(file: &FileCursor) -> ParquetResult<usize> {
    let end = file.get_bytes(file.len.saturating_sub(8), 8)?;
    let size = end.split_first_chunk().filter(|(_, magic)| *magic == MAGIC);
    let size = size.map(|(size, _)| u32::from_le_bytes(*size)).filter(|&it| file.len > it.into());
    Ok(size.ok_or_else(|| fault("it does not end as Parquet does"))? as usize)
}

fn read_footer(file: &FileCursor) -> ParquetResult<ParquetMetaData> {
    let footer = ParquetMetaDataReader::new().parse_and_finish(file)?;
    let stated = footer.file_metadata().num_rows();
    let found: i128 = footer.row_groups().iter().map(|it| i128::from(it.num_rows())).sum();
    if found != i128::from(stated) {
        return Err(fault(format!(
            "it says that it has {stated} rows, and its row groups {found}"
        )));
    }
    let mut footer = footer.into_builder();
    let mut groups = footer.take_row_groups();
    groups.iter_mut().try_for_each(check_group)?;
    refuse_joined_files(file, &groups)?;
    Ok(footer.set_row_groups(groups).build())
}

/// Where files were joined, the last one's footer may fit the first one's pages, and hide the rest.
fn refuse_joined_files(file: &FileCursor, groups: &[RowGroupMetaData]) -> ParquetResult<()> {
    const SEAM: &[u8] = b"PAR1PAR1\x15";
    let chunks = groups.iter().flat_map(RowGroupMetaData::columns).map(|it| it.byte_range());
    let pages_end = chunks.map(|(start, size)| start + size).max().unwrap_or(0);
    for at in (pages_end..file.len).step_by(COPY_BYTES as usize) {
        let size = (COPY_BYTES + SEAM.len() as u64).min(file.len - at);
        if memchr::memmem::find(&file.get_bytes(at, size as usize)?, SEAM).is_some() {
            return Err(fault("it is several files joined; give them separately"));
        }
    }
    Ok(())
}

fn check_group(group: &mut RowGroupMetaData) -> ParquetResult<()> {
    let rows = group.num_rows();
    for chunk in group.columns_mut() {
        // A null or an empty list counts as a value too.
        let (values, is_list) = (chunk.num_values(), chunk.column_descr().max_rep_level() > 0);
        if rows < 0 || values != rows && !(is_list && rows > 0 && values > rows) {
            return Err(fault(format!(
                "a row group has {rows} rows, and a column {values} values"
            )));
        }
        // Some writers give an offset of 0 where there is no dictionary.
        if chunk.dictionary_page_offset().is_some_and(|offset| offset <= 0) {
            *chunk = chunk.clone().into_builder().set_dictionary_page_offset(None).build()?;
        }
        if chunk.data_page_offset().min(chunk.compressed_size()).min(chunk.uncompressed_size()) < 0
        {
            return Err(fault("a column has a negative size or place"));
        }
    }
    Ok(())
}

/// The leaves of each top-level column.
pub(super) fn leaf_ranges(schema: &SchemaDescriptor) -> Vec<Range<usize>> {
    let mut ranges = vec![0..0; schema.root_schema().get_fields().len()];
    for leaf in 0..schema.num_columns() {
        let range = &mut ranges[schema.get_column_root_idx(leaf)];
        *range = leaf - range.len()..leaf + 1;
    }
    ranges
}
