//! A chunk of an input once it is scanned.
//!
//! Rows have two forms: text with a span for each row, and an Arrow batch. Text is *echoed*, which
//! means copied byte for byte, where the output has its format. Every other row is split into
//! [`RowValues`] as it is written, or else hands its arrays to an output that takes those.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};

use super::csv::layout::Warnings;
use super::input::lines::{end_of_line, line_at};
#[cfg(feature = "parquet")]
use super::parquet::file::ParquetFile;
use crate::base::error::{Error, excerpt};
use crate::base::message::{Message, message};
use crate::base::prefetch::prefetch;
use crate::base::text::{GROUP, PaddedStr, TextBuffer};
use crate::engine::memory::{capacity_bytes, trim};

/// How many invalid rows are remembered.
pub(crate) const INVALID_ROWS_KEPT: usize = 10;

/// Lets a short word be loaded at a fixed width.
pub(super) const PADDING: &str = "                ";

const USUAL_ROW: usize = 48;
/// How far ahead to prefetch. The processor's own prefetching stops at the end of a memory page.
const BYTES_AHEAD: usize = 512;

/// The start, the end, the answer and the group.
pub(crate) type JobCells<'a> = [PaddedStr<'a>; 4];
/// Takes a group of at most [`GROUP`] rows, and returns a bit for each invalid one.
pub(crate) type RowCallback<'a> = &'a mut dyn FnMut(&[JobCells]) -> u32;
pub(super) const ANSWER_CELL: usize = 2;
/// The start and the end of a row that has more cells than the header. It is not a word.
pub(crate) const TOO_MANY_CELLS: &str = "\0too many cells";

/// A row whose start or end is not a word, or that has too many cells.
///
/// ```
/// # use wordladder::{Batch, Dictionary, Input, Solver};
/// # let solver = Solver::new(Dictionary::from_words(["mat"])?)?;
/// let pairs = Input::new("pairs", &b"start,end\n\ncat,\n"[..]);
/// let row = &Batch::new(&solver).solve(pairs, std::io::sink())?.invalid_rows[0];
/// assert_eq!((row.line, row.text.as_str()), (3, "cat,"));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct InvalidRow {
    /// Its file, if there were several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its line, from 1, as an editor counts it. In Parquet or Arrow, the number of the row.
    pub line: u64,
    /// The start of that line.
    pub text: String,
}

/// Where a row's output bytes are: in the text itself, or past its end among the rewritten rows.
#[derive(Clone, Copy)]
pub(super) struct RowSpan {
    pub(super) from: u32,
    pub(super) to: u32,
}

/// Where a chunk is among the files of a table.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChunkPlace {
    /// Its file, from 0.
    pub(crate) file: usize,
    /// The rows of that file before it.
    pub(crate) rows_before: u64,
    pub(super) is_last: bool,
}

/// What one format does with a file's chunks. They are taken in order and scanned in parallel.
pub(crate) trait FileReader: Send + Sync {
    /// Makes a chunk's `text` end with a row, by moving text from and to what is `held` between chunks.
    fn realign(&self, _text: &mut Vec<u8>, _held: &mut Vec<u8>) {}

    /// Finds the chunk's rows, and formats their cells as the output needs them.
    fn scan(&self, rows: &mut ScannedRows, accept: RowCallback);

    /// Completes the findings of the whole file, or of its chunks up to a fault.
    fn finish(&self, _: &mut Findings) {}

    /// Takes apart a row that is not echoed. It is done as the row is written, so that a window
    /// holds only the input. `values` starts with a null for each of the table's columns.
    fn split(&self, rows: &ScannedRows, row: usize, values: &mut RowValues);

    /// The memory that was set aside for decoding the file.
    fn reserved_bytes(&self) -> usize {
        0
    }

    /// Where one of the table's columns is in an Arrow batch of these rows.
    fn batch_column(&self, _column: usize) -> Option<usize> {
        None
    }

    /// The columns that the output copies from the file, which a batch need not have.
    fn copied(&self) -> Option<&Arc<CopiedColumns>> {
        None
    }
}

/// How the rows of one file become rows of the table.
#[derive(Default)]
pub(crate) struct RowSource {
    pub(crate) name: String,
    /// `None` for a file with neither rows nor names.
    pub(super) reader: Option<Box<dyn FileReader>>,
    pub(super) is_echoed: bool,
    /// Whether it is CSV, which does not tell text from other values.
    pub(crate) is_csv: bool,
    /// Each of the [`JobCells`] that is the same in every row, and then [`PADDING`].
    pub(super) constant_cells: [Option<String>; 4],
    /// The value of each column that comes from the file's path, after its place in the table.
    pub(super) constants: Vec<(usize, Option<String>)>,
    /// The same values as they follow an echo.
    pub(super) echo_end: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct ScannedRows {
    pub(super) text: Vec<u8>,
    pub(super) spans: Vec<RowSpan>,
    pub(super) rewritten: Vec<u8>,
    /// Short rows and the cells they lack, which are added last so that they take no memory.
    pub(super) short: Vec<(u32, u32)>,
    /// What stands before each cell that a short row lacks.
    pub(super) delimiter: u8,
    pub(super) findings: Findings,
    /// Why the input failed after this chunk. Its line is counted from the chunk's end.
    pub(super) input_fault: Option<Error>,
    pub(crate) source: Arc<RowSource>,
    pub(crate) place: ChunkPlace,
    /// Arrow rows and their size in bytes, in place of text.
    pub(super) batch: Option<(RecordBatch, usize)>,
}

/// The columns that a Parquet output takes straight from the input's file.
#[cfg_attr(not(feature = "parquet"), allow(dead_code))]
pub(crate) struct CopiedColumns {
    /// For each of the table's columns, the file's column if it is copied.
    pub(super) sources: Vec<Option<usize>>,
    #[cfg(feature = "parquet")]
    pub(super) file: Arc<ParquetFile>,
}

impl CopiedColumns {
    pub(super) fn source_of(&self, column: usize) -> Option<usize> {
        self.sources.get(column).copied().flatten()
    }
}

impl ScannedRows {
    /// Finds the rows, and gives `accept` the job's cells of each.
    pub(crate) fn scan(&mut self, accept: RowCallback) {
        self.spans.clear();
        self.short.clear();
        self.rewritten.clear();
        let source = Arc::clone(&self.source);
        let Some(reader) = &source.reader else { return };
        if source.constant_cells.iter().all(Option::is_none) {
            return reader.scan(self, accept);
        }
        let constants = source.constant_cells.each_ref().map(|constant| {
            let padded = constant.as_ref()?;
            Some(PaddedStr::within(padded.as_bytes(), 0..padded.len() - PADDING.len()))
        });
        reader.scan(self, &mut |group| {
            let mut filled = [JobCells::default(); GROUP];
            for (row, own) in filled.iter_mut().zip(group) {
                *row = [0, 1, 2, 3].map(|cell| constants[cell].unwrap_or(own[cell]));
                if own[0].bytes() == TOO_MANY_CELLS.as_bytes() {
                    (row[0], row[1]) = (own[0], own[1]);
                }
            }
            accept(&filled[..group.len()])
        });
    }

    pub(crate) fn len(&self) -> usize {
        self.spans.len()
    }

    /// The size of the chunk before it was scanned.
    pub(crate) fn input_len(&self) -> usize {
        self.text.len() + self.batch_bytes()
    }

    fn batch_bytes(&self) -> usize {
        self.batch.as_ref().map_or(0, |(_, bytes)| *bytes)
    }

    /// Whether [`copy_cells`](Self::copy_cells) gives what a text output needs.
    pub(crate) fn can_copy(&self) -> bool {
        self.source.is_echoed
    }

    /// A row's values in a table of `width` columns, if it cannot be echoed.
    pub(super) fn split(&self, row: usize, width: usize, values: &mut RowValues) {
        values.text.truncate(0);
        values.cells.clear();
        values.cells.resize(width, Default::default());
        self.source.reader.iter().for_each(|reader| reader.split(self, row, values));
        for (column, value) in &self.source.constants {
            value.iter().for_each(|text| values.set(*column, ValueEncoding::Text, text.as_bytes()));
        }
    }

    /// Some `rows` of one of the table's columns, if these are a batch and their file has it.
    pub(super) fn array(&self, column: usize, rows: Range<usize>) -> Option<ArrayRef> {
        if let Some((_, value)) = self.source.constants.iter().find(|it| it.0 == column) {
            return Some(Arc::new(StringArray::from_iter(rows.map(|_| value.as_deref()))));
        }
        let own = self.source.reader.as_ref()?.batch_column(column)?;
        Some(self.batch.as_ref()?.0.column(own).slice(rows.start, rows.len()))
    }

    /// The rows' input cells, if they need no more than copying.
    pub(crate) fn spans(&self) -> Option<ScannedRowBytes<'_>> {
        let Self { text, rewritten, spans: places, short, source, .. } = self;
        let is_simple = source.is_echoed && short.is_empty() && source.echo_end.is_empty();
        is_simple.then_some(ScannedRowBytes { text, rewritten, places })
    }

    /// Appends a row's input cells, with no line end.
    #[inline(always)]
    pub(crate) fn copy_cells(&self, row: usize, out: &mut TextBuffer) {
        self.copy_own_cells(row, out);
        if !self.source.echo_end.is_empty() {
            out.push(&self.source.echo_end);
        }
    }

    #[inline(always)]
    fn copy_own_cells(&self, row: usize, out: &mut TextBuffer) {
        let (from, to) = (self.spans[row].from as usize, self.spans[row].to as usize);
        prefetch(&self.spans, row + BYTES_AHEAD / size_of::<RowSpan>());
        if from >= self.text.len() {
            let place = from - self.text.len()..to - self.text.len();
            out.push_padded::<USUAL_ROW>(PaddedStr::within(&self.rewritten, place));
            if let Ok(found) = self.short.binary_search_by_key(&(row as u32), |short| short.0) {
                let lacking = self.short[found].1 as usize;
                out.room(lacking).fill(self.delimiter);
                out.keep(lacking);
            }
            return;
        }
        prefetch(&self.text, from + BYTES_AHEAD);
        out.push_padded::<USUAL_ROW>(PaddedStr::within(&self.text, from..to));
    }

    /// The memory held.
    pub(crate) fn bytes(&self) -> usize {
        let lists = capacity_bytes(&self.spans) + capacity_bytes(&self.short);
        self.text.capacity() + self.rewritten.capacity() + self.batch_bytes() + lists
    }

    pub(super) fn trim(&mut self) {
        trim(&mut self.text);
        trim(&mut self.spans);
        trim(&mut self.rewritten);
    }
}

pub(crate) struct ScannedRowBytes<'a> {
    text: &'a [u8],
    rewritten: &'a [u8],
    places: &'a [RowSpan],
}

impl ScannedRowBytes<'_> {
    /// Gives a function for each row from `first` on. It copies the row's cells to the start of
    /// some room and returns their size, if they fit.
    #[inline(always)]
    pub(crate) fn copiers(
        &self,
        first: usize,
    ) -> impl Iterator<Item = impl Fn(&mut [u8]) -> Option<usize>> {
        let text = self.text;
        self.places[first..].iter().map(
            #[inline(always)]
            move |span| {
                #[inline(always)]
                move |room: &mut [u8]| {
                    let (from, size) = (span.from as usize, (span.to - span.from) as usize);
                    prefetch(std::slice::from_ref(span), BYTES_AHEAD / size_of::<RowSpan>());
                    prefetch(text, from + BYTES_AHEAD);
                    match text.get(from..from + USUAL_ROW).filter(|_| size <= USUAL_ROW) {
                        Some(padded) => room.get_mut(..USUAL_ROW)?.copy_from_slice(padded),
                        None => self.copy_exactly(from, room.get_mut(..size)?),
                    }
                    Some(size)
                }
            },
        )
    }

    #[inline(never)]
    fn copy_exactly(&self, from: usize, room: &mut [u8]) {
        let rest = match from.checked_sub(self.text.len()) {
            None => &self.text[from..],
            Some(from) => &self.rewritten[from..],
        };
        room.copy_from_slice(&rest[..room.len()]);
    }
}

/// What is known once an input has been read.
#[derive(Clone)]
pub(crate) struct ReadTotals {
    pub(crate) rows: u64,
    /// The lines of a CSV that are neither its header nor a row. Older records do not say.
    pub(crate) dropped: Option<u64>,
    pub(crate) invalid_rows: Vec<InvalidRow>,
    /// The cells that were given a `'`.
    pub(crate) guarded: u64,
    pub(crate) notes: Vec<Message>,
}

impl Default for ReadTotals {
    fn default() -> Self {
        Self { rows: 0, dropped: Some(0), invalid_rows: Vec::new(), guarded: 0, notes: Vec::new() }
    }
}

impl ReadTotals {
    /// Adds all of `next` but its notes. `locate` places its invalid rows in the whole.
    pub(super) fn add(&mut self, next: Self, locate: impl Fn(InvalidRow) -> InvalidRow) {
        self.rows += next.rows;
        self.dropped = self.dropped.zip(next.dropped).map(|(all, next)| all + next);
        self.guarded += next.guarded;
        let room = INVALID_ROWS_KEPT - self.invalid_rows.len();
        self.invalid_rows.extend(next.invalid_rows.into_iter().take(room).map(locate));
    }
}

/// What was noticed in a chunk, or in a file's chunks so far. Lines are counted from its start.
#[derive(Default)]
pub(crate) struct Findings {
    pub(super) totals: ReadTotals,
    /// In a batch, each row counts as a line.
    pub(super) line_ends: u64,
    /// The line ends that came before the chunk and were in none.
    pub(super) skipped_lines: u64,
    /// Whether the text goes on after its last line end.
    pub(super) is_in_line: bool,
    pub(super) warnings: Warnings,
    /// Only the rows before it are kept.
    pub(super) fault: Option<Error>,
}

impl Findings {
    /// Notes the row that begins `at` a place in `text`, and says whether the scan may go on.
    #[cold]
    pub(super) fn invalid_row(&mut self, text: &[u8], at: usize, strict: bool) -> bool {
        if self.totals.invalid_rows.len() < INVALID_ROWS_KEPT {
            let row = PaddedStr::within(text, at..end_of_line(text, at));
            self.add_invalid(line_at(text, at), row.text(), strict);
        }
        !strict
    }

    pub(super) fn add_invalid(&mut self, line: u64, row: &str, strict: bool) {
        let text = excerpt(row);
        if strict {
            let message = message!("invalid row, which ", ["strict"], " does not allow: {text}");
            self.fault = Some(Error::input(message).at_line(line));
        }
        self.totals.invalid_rows.push(InvalidRow { file: None, line, text });
    }

    /// Takes those of the file's next chunk.
    pub(super) fn add(&mut self, rows: &mut ScannedRows) {
        let chunk = std::mem::take(&mut rows.findings);
        let before = self.line_ends + chunk.skipped_lines;
        let input_fault = rows.input_fault.take().map(|it| it.after_lines(chunk.line_ends));
        self.fault = chunk.fault.or(input_fault).map(|fault| fault.after_lines(before));
        self.line_ends = before + chunk.line_ends;
        self.is_in_line = chunk.is_in_line;
        self.warnings.add(&chunk.warnings, before);
        let locate = |row: InvalidRow| InvalidRow { line: before + row.line, ..row };
        self.totals.add(ReadTotals { rows: rows.len() as u64, ..chunk.totals }, locate);
    }
}

/// What a value's bytes are.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum ValueEncoding {
    #[default]
    Null,
    Text,
    /// A number, a boolean, a list or an object, on one line.
    Json,
}

/// One row, in the order of the table's columns.
#[derive(Default)]
pub(crate) struct RowValues {
    pub(super) text: TextBuffer,
    pub(super) cells: Vec<(ValueEncoding, Range<usize>)>,
}

impl RowValues {
    #[inline]
    pub(super) fn set(&mut self, column: usize, encoding: ValueEncoding, value: &[u8]) {
        self.write(column, |out| {
            out.push(value);
            encoding
        });
    }

    #[inline]
    pub(super) fn write(
        &mut self,
        column: usize,
        spell: impl FnOnce(&mut TextBuffer) -> ValueEncoding,
    ) {
        let from = self.text.len();
        self.cells[column] = (spell(&mut self.text), from..self.text.len());
    }

    pub(super) fn values(&self) -> impl Iterator<Item = (ValueEncoding, &[u8])> {
        self.cells.iter().map(|(encoding, place)| (*encoding, &self.text.as_bytes()[place.clone()]))
    }
}
