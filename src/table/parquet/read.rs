//! Decodes a Parquet file a row group at a time, in batches of about a chunk's size.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::sync::Arc;

use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{Compression, Encoding, Type as PhysicalType};
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};

use super::file::{ParquetFile, damaged, require_for_reading};
use super::file_writer::temporary_file_error;
use super::spark::{Calendar, has_old_date, opaque_columns};
use super::types::{ColumnType, FileTypes, StoredTypes, has_variant, is_enum};
use super::{catch_panic, fault};
use crate::base::error::{Error, Result, excerpt};
use crate::base::progress::Progress;
use crate::engine::budget::MemoryBudget;
use crate::engine::memory::MIB;
use crate::table::arrow::reader::{BatchPlan, BatchSource};
use crate::table::arrow::types::{ARRAY_BYTES, chunk_limit, is_ordered, leaves, of_rows};
use crate::table::input::Input;
use crate::table::options::OutputKind;
use crate::table::reader::{Placement, ReaderSettings};
use crate::table::rows::CopiedColumns;
use crate::table::schema::InputSchema;

/// The rows that are measured in a group that does not say how large its strings are.
const SAMPLE_ROWS: usize = 32;
/// A column's types, decoders and their buffers, without its pages.
const DECODER_BYTES: usize = 15 << 10;
const ZSTD_DECODER_BYTES: usize = 96 << 10;
/// A dictionary and a page of data, as most writers size them.
const USUAL_PAGES: usize = 2 * MIB;
/// One is being decoded, two are on their way to the pipeline, and a few are in its windows.
const LIVE_BATCHES: usize = 6;

pub(crate) struct ParquetReader {
    file: Arc<ParquetFile>,
    types: FileTypes,
    decoding: ArrowReaderMetadata,
    budget: MemoryBudget,
    chunk_bytes: usize,
    work_per_row: f64,
    /// Whether the output has every row, as a copy of a column's chunks does.
    can_copy: bool,
    /// The leaf columns that are decoded.
    leaves: Vec<usize>,
    /// Whether the crate makes strings of bytes that it has not checked.
    has_enums: bool,
    /// For each decoded leaf, whether the output would change what its old dates mean.
    changes_calendar: Vec<bool>,
    next_group: usize,
    batches: Option<ParquetRecordBatchReader>,
    rows_left: i64,
}

impl ParquetReader {
    /// `file` is a handle on `input`.
    pub(crate) fn open(file: File, input: Input, settings: &ReaderSettings) -> Result<Self> {
        let (name, size) = (input.name().to_owned(), input.known_size().unwrap_or(0));
        let file = unpack(file, input, settings.progress)?;
        let file = Arc::new(ParquetFile::open(name, file, settings.budget)?);
        let types = FileTypes::of(&file)?;
        Ok(Self {
            decoding: decoding(&file, types.schema.clone())?,
            types,
            work_per_row: size as f64 / file.metadata.file_metadata().num_rows().max(1) as f64,
            file,
            budget: *settings.budget,
            chunk_bytes: settings.chunk_bytes,
            can_copy: !settings.options.drops_rows,
            leaves: Vec::new(),
            has_enums: false,
            changes_calendar: Vec::new(),
            next_group: 0,
            batches: None,
            rows_left: 0,
        })
    }

    /// Whether it has no rows, and no column but the index that pandas may add.
    pub(crate) fn is_blank(&self) -> bool {
        self.file.metadata.file_metadata().num_rows() == 0
            && self.types.schema.fields().iter().all(|it| it.name() == "__index_level_0__")
    }

    /// Decodes those of the `columns` that are stored as dictionaries of text to categories, which
    /// saves a copy of each row's text unless the dictionaries outweigh their rows.
    fn keep_dictionaries(&mut self, columns: impl Iterator<Item = usize>) -> Result<()> {
        let (mut fields, metadata) = (self.types.schema.fields().to_vec(), &self.file.metadata);
        for column in columns.filter(|_| !self.has_enums) {
            let (field, leaf) = (&mut fields[column], self.file.leaves[column].start);
            let mut chunks = metadata.row_groups().iter().map(|group| group.column(leaf));
            let bytes: f64 = chunks.clone().map(|chunk| dictionary_bytes(chunk) as f64).sum();
            let are_small = bytes <= 4.0 * metadata.file_metadata().num_rows() as f64;
            if field.data_type() == &DataType::Utf8 && are_small && chunks.all(is_all_dictionary) {
                let coded = DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into());
                *field = Arc::new(Field::clone(field).with_data_type(coded));
            }
        }
        if fields[..] != self.types.schema.fields()[..] {
            self.decoding = decoding(&self.file, Schema::new(fields))?;
        }
        Ok(())
    }

    fn open_group(&self, group: usize) -> ParquetResult<ParquetRecordBatchReader> {
        let reader = |rows| {
            let (bytes, decoding) = (self.file.bytes.clone(), self.decoding.clone());
            ParquetRecordBatchReaderBuilder::new_with_metadata(bytes, decoding)
                .with_projection(ProjectionMask::leaves(self.file.schema(), self.leaves.clone()))
                .with_row_groups(vec![group])
                .with_batch_size(rows)
                .build()
        };
        // A dictionary can make a small group unpack to any size.
        let is_unknown = |chunk: &ColumnChunkMetaData| {
            chunk.column_type() == PhysicalType::BYTE_ARRAY
                && chunk.unencoded_byte_array_data_bytes().is_none()
        };
        let stated = self.file.metadata.row_group(group);
        let sample = match self.chunks(stated).any(is_unknown) {
            true => reader(SAMPLE_ROWS)?.next().transpose()?,
            false => None,
        };
        let sampled = sample.map_or(0, |it| of_rows(&it, 0..it.num_rows()) / it.num_rows().max(1));
        let row_bytes = sampled.max(self.stated_row_bytes(stated)).max(1);
        // A little under a chunk, so that few batches need to be split.
        reader((chunk_limit(self.leaves.len(), self.chunk_bytes) / 8 * 7 / row_bytes).max(1))
    }

    fn decode(&mut self) -> ParquetResult<Option<RecordBatch>> {
        loop {
            if let Some(batch) = self.batches.as_mut().and_then(Iterator::next).transpose()? {
                self.rows_left -= batch.num_rows() as i64;
                if self.has_enums {
                    batch.columns().iter().try_for_each(|it| it.to_data().validate_full())?;
                }
                if self.rows_left >= 0 {
                    return Ok(Some(batch));
                }
            }
            if self.rows_left != 0 {
                return Err(fault("it does not have the rows that it claims"));
            }
            self.batches = None;
            let Some((group, rows)) = self.file.next_group(self.next_group) else {
                return Ok(None);
            };
            (self.next_group, self.rows_left) = (group + 1, rows as i64);
            self.batches = Some(self.open_group(group)?);
        }
    }

    /// What a column holds, if decoding would misread it. `by_spark` is what Spark says that it holds.
    fn undecodable(&self, column: usize, by_spark: Option<&'static str>) -> Option<&'static str> {
        let is_interval = |leaf: &Field| matches!(leaf.data_type(), DataType::Interval(_));
        // Parquet's intervals have months, days and milliseconds, and the crate drops the months.
        let loses_months = !self.types.has_arrow_schema
            && leaves(self.types.schema.field(column)).iter().any(is_interval);
        let variants = has_variant(&self.types.columns[column].parquet).then_some("variants");
        variants.or(by_spark).or(loses_months.then_some("intervals"))
    }

    fn check_dates(&self, batch: &RecordBatch) -> Result<()> {
        if !self.changes_calendar.contains(&true) {
            return Ok(());
        }
        let mut leaves = self.changes_calendar.iter().copied();
        let column = batch.columns().iter().position(|array| has_old_date(array, &mut leaves));
        let Some(column) = column else { return Ok(()) };
        Err(Error::input(format!(
            "the column \"{}\" has a day before 1582-10-15 or an instant before 1900, and Spark's \
             legacy calendar passes only to Parquet, and only if every file has it; write it again \
             with Spark's datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED",
            excerpt(batch.schema_ref().field(column).name())
        )))
    }
}

impl BatchSource for ParquetReader {
    fn schema(&self) -> SchemaRef {
        Arc::clone(self.decoding.schema())
    }

    fn columns(&self, target: OutputKind) -> InputSchema {
        let mut columns = InputSchema::of_arrow(&self.types.schema);
        columns.void_columns = self.file.void_columns();
        if matches!(target, OutputKind::Parquet) {
            columns.stored = Some(StoredTypes::new(&self.file, &self.types, self.can_copy));
        }
        columns
    }

    fn plan(&mut self, placement: &Placement, asked: &[usize]) -> Result<BatchPlan> {
        let stored = placement.table.stored.as_ref();
        let (descriptor, opaque) = (self.file.schema(), opaque_columns(self.file.pairs()));
        let calendar = Calendar::of(self.file.pairs());
        let output = stored.map(|stored| Calendar::of(&stored.metadata)).unwrap_or_default();
        let output_opaque = stored.map(|it| opaque_columns(&it.metadata)).unwrap_or_default();
        let table_type = |column: usize| stored?.column(placement.places[column]);
        let is_stored_alike = |column: usize| {
            let own = &self.types.columns[column];
            let by_spark = opaque.get(own.parquet.name());
            table_type(column).is_some_and(|table| {
                own.can_copy_to(table)
                    && (by_spark.is_none() || by_spark == output_opaque.get(table.parquet.name()))
            })
        };
        // The encoder keeps the order of categories only where it makes the row groups itself.
        let must_encode_order = |(column, own): (usize, &ColumnType)| {
            let table = placement.table.field(placement.places[column]);
            is_ordered(&own.decoded)
                && table.is_some_and(|it| is_ordered(it))
                && !is_stored_alike(column)
        };
        let can_copy =
            self.can_copy && !self.types.columns.iter().enumerate().any(must_encode_order);
        let (mut sources, mut columns) = (vec![None; placement.table.names.len()], Vec::new());
        for (column, own_leaves) in self.file.leaves.iter().enumerate() {
            let (own, is_asked) = (&self.types.columns[column], asked.contains(&column));
            table_type(column).map_or(Ok(()), |table| own.check_enum(table))?;
            let by_spark = opaque.get(own.parquet.name());
            let is_copied = can_copy && is_stored_alike(column);
            if let Some(holds) = self.undecodable(column, by_spark.copied())
                && (!is_copied || is_asked && holds == "variants")
            {
                return Err(Error::input(format!(
                    "the column \"{}\" holds {holds}, which are only copied from Parquet to \
                     Parquet, and only if every file has them and no row is left out; cast it to text",
                    excerpt(own.parquet.name())
                )));
            }
            let changes = |(leaf, decoded): (usize, &Field)| {
                let is_int96 = descriptor.column(leaf).physical_type() == PhysicalType::INT96;
                calendar.differs(output, decoded.data_type(), is_int96, is_copied)
            };
            let changes =
                Vec::from_iter(own_leaves.clone().zip(&leaves(&own.decoded)).map(changes));
            sources[placement.places[column]] = is_copied.then_some(column);
            if is_asked || !is_copied || changes.contains(&true) {
                columns.push(column);
                self.leaves.extend(own_leaves.clone());
                self.changes_calendar.extend(changes);
            }
        }

        self.has_enums = self.leaves.iter().any(|&leaf| is_enum(&descriptor.column(leaf)));
        let is_only_read = |&column: &usize| sources[placement.places[column]].is_some();
        self.keep_dictionaries(columns.iter().copied().filter(is_only_read))?;

        let held_bytes = self.file.held_bytes.saturating_add(self.decoding_bytes()?);
        let what = format!("decoding its {} columns, with their pages,", self.leaves.len());
        require_for_reading(&self.budget, &what, held_bytes, !placement.target.has_types())?;
        let is_any_copied = sources.iter().any(Option::is_some);
        let copied = Arc::new(CopiedColumns { sources, file: Arc::clone(&self.file) });
        Ok(BatchPlan { columns, held_bytes, copied: is_any_copied.then_some(copied) })
    }

    fn next_batch(&mut self) -> Result<Option<(u64, RecordBatch)>> {
        let batch = catch_panic(|| self.decode());
        let batch = batch.map_err(|cause| self.file.damaged(self.next_group.max(1) - 1, cause))?;
        batch.iter().try_for_each(|batch| self.check_dates(batch))?;
        Ok(batch.map(|batch| ((batch.num_rows() as f64 * self.work_per_row).ceil() as u64, batch)))
    }
}

/// The memory that decoding the chosen columns takes, which is known before any row is read.
impl ParquetReader {
    fn chunks<'a>(
        &self,
        group: &'a RowGroupMetaData,
    ) -> impl Iterator<Item = &'a ColumnChunkMetaData> {
        self.leaves.iter().map(|&leaf| group.column(leaf))
    }

    /// An estimate for the largest row group, since the footer does not give the pages' sizes.
    fn decoding_bytes(&self) -> Result<usize> {
        // The bound keeps a damaged footer from overflowing a sum.
        let size = |chunk: &ColumnChunkMetaData| chunk.uncompressed_size().min(1 << 40) as usize;
        let groups = self.file.metadata.row_groups().iter().enumerate();
        let largest = groups.max_by_key(|(_, group)| self.chunks(group).map(size).sum::<usize>());
        let Some((number, group)) = largest else { return Ok(0) };
        let row_bytes = self.stated_row_bytes(group).min(1 << 40);
        let batch = chunk_limit(self.leaves.len(), self.chunk_bytes).max(row_bytes);
        let mut bytes = LIVE_BATCHES * (batch - self.chunk_bytes);
        for chunk in self.chunks(group) {
            let is_zstd = matches!(chunk.compression(), Compression::ZSTD(_));
            bytes += DECODER_BYTES + LIVE_BATCHES * ARRAY_BYTES;
            bytes += if is_zstd { ZSTD_DECODER_BYTES } else { 0 };
            bytes += match size(chunk) {
                small @ ..=USUAL_PAGES => small,
                large => {
                    let pages = catch_panic(|| self.file.count_pages(chunk));
                    let pages = pages.map_err(|cause| self.file.damaged(number, cause))?;
                    // A page is still held while the next one is read and unpacked.
                    let pages = USUAL_PAGES.max(3 * large / pages.max(1)).min(2 * large);
                    // A dictionary is held packed, unpacked and decoded, and may dwarf the other pages.
                    pages.max(3 * dictionary_bytes(chunk).min(large))
                }
            };
        }
        Ok(bytes)
    }

    /// The mean size of a decoded row, going by the footer.
    fn stated_row_bytes(&self, group: &RowGroupMetaData) -> usize {
        let size = |chunk: &ColumnChunkMetaData| {
            let values = chunk.num_values() as f64;
            match chunk.column_type() {
                PhysicalType::BYTE_ARRAY => {
                    let text = chunk.unencoded_byte_array_data_bytes();
                    text.unwrap_or(chunk.uncompressed_size()) as f64 + 4.0 * values
                }
                PhysicalType::FIXED_LEN_BYTE_ARRAY => {
                    f64::from(chunk.column_descr().type_length().max(12) + 4) * values
                }
                PhysicalType::BOOLEAN | PhysicalType::INT32 | PhysicalType::FLOAT => 4.0 * values,
                _ => 8.0 * values,
            }
        };
        (self.chunks(group).map(size).sum::<f64>() / group.num_rows().max(1) as f64) as usize
    }
}

/// Whether all its rows are places in its dictionary.
fn is_all_dictionary(chunk: &ColumnChunkMetaData) -> bool {
    let codings = [Encoding::RLE_DICTIONARY, Encoding::PLAIN_DICTIONARY];
    let pages = chunk.page_encoding_stats_mask();
    pages.is_some_and(|pages| codings.into_iter().any(|it| pages.is_only(it)))
}

/// An estimate of its dictionary once unpacked, since the footer gives only the packed size.
fn dictionary_bytes(chunk: &ColumnChunkMetaData) -> usize {
    let packed = chunk.data_page_offset() as f64 - chunk.byte_range().0 as f64;
    let (all_packed, all) = (chunk.compressed_size() as f64, chunk.uncompressed_size() as f64);
    (packed / all_packed * all) as usize
}

fn decoding(file: &ParquetFile, schema: Schema) -> Result<ArrowReaderMetadata> {
    let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
    catch_panic(|| ArrowReaderMetadata::try_new(Arc::clone(&file.metadata), options))
        .map_err(damaged)
}

/// Returns `file`, which is a handle on `input`, unless it is compressed as a whole.
/// Parquet is read from its end, so then the whole of it goes to a temporary file.
fn unpack(mut file: File, input: Input, progress: &Progress) -> Result<File> {
    let mut start = Vec::new();
    let size = Read::by_ref(&mut file).take(4).read_to_end(&mut start).map_err(Error::read)?;
    if !matches!(start[..], [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd]) {
        return Ok(file);
    }
    file.seek_relative(-(size as i64)).map_err(Error::read)?;
    let mut bytes = input.into_bytes()?;
    let mut file = tempfile::tempfile().map_err(temporary_file_error)?;
    let mut buffer = vec![0; 256 << 10];
    while let size @ 1.. = bytes.read(&mut buffer)? {
        progress.check()?;
        file.write_all(&buffer[..size]).map_err(temporary_file_error)?;
    }
    Ok(file)
}
