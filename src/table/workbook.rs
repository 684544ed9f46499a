//! Excel's `.xlsx` workbooks, which are converted at the edge.
//!
//! A sheet is read as the text that a spreadsheet would save, a line for each row, so that the usual
//! readers find its header and its words. It is written from rows of JSON.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use rust_xlsxwriter::utility::row_col_to_cell;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use zip::ZipArchive;

use super::arrow::columns::WriteBytes;
use super::json::values::Json;
use super::rows::ValueEncoding;
use crate::base::error::{Error, ErrorKind, Result, excerpt};
use crate::base::message::message;
use crate::engine::memory::MIB;

/// A range may have this many empty cells, and this many more for each filled one.
const EMPTY_CELLS: u64 = 10_000_000;
const EMPTY_PER_FILLED: u64 = 100;
const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

/// The filled cells of a sheet, in order.
#[derive(Default)]
struct Cells {
    text: Vec<u8>,
    /// The row and the column of each, from 0, and where its text ends.
    places: Vec<((u32, u32), usize)>,
}

/// The sheet of this `name`, or else the first that is shown. With a comma for its `delimiter` it
/// is CSV. With a tab it has no quotes, as lists have none, and a cell's line breaks become U+2028.
/// Where none was named, the names of the other sheets that are shown come with it: beside an empty
/// sheet, only those that hold something.
pub(super) fn sheet_text(
    file: &File,
    name: Option<&str>,
    delimiter: u8,
    memory: usize,
) -> Result<(Vec<u8>, Vec<String>)> {
    let read = || {
        check_archive(file, memory)?;
        let mut book = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
        let (chosen, mut others) = choose_sheet(&book, name)?;
        let cells = read_cells(&mut book, &chosen, memory)?;
        if cells.text.is_empty() {
            others
                .retain(|it| !read_cells(&mut book, it, memory).is_ok_and(|it| it.text.is_empty()));
        }
        Ok((cells.lay_out(delimiter)?, others))
    };
    catch_unwind(read).unwrap_or_else(|_| Err(damaged("it cannot be processed")))
}

fn damaged(cause: impl Display) -> Error {
    Error::input(format!("this is not a sound .xlsx workbook: {cause}"))
}

/// A small file can unpack to any size, and only the command has a guard. It names no size that
/// would do, since `bytes` is only what is known so far.
fn require(bytes: u64, memory: usize) -> Result<()> {
    if bytes <= memory as u64 {
        return Ok(());
    }
    let (problem, limit) = ("unpacked, this workbook needs a larger ", memory / MIB);
    let message = message!("{problem}", ["memory"], " than {limit}M; CSV needs far less");
    Err(Error::new(ErrorKind::Resources, message))
}

/// Also verifies the checksums, since calamine stops reading before it comes to them.
fn check_archive(file: &File, memory: usize) -> Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    let has = |name| archive.index_for_name(name).is_some();
    if !has("[Content_Types].xml") || has("xl/workbook.bin") {
        return Err(Error::input(
            "this is a zip archive or a workbook such as .ods or .xlsb, which is not read: unpack \
             it, or save it as .xlsx or CSV",
        ));
    }
    let mut size = 0_u64;
    for at in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(at).map_err(damaged)?.size());
    }
    require(size, memory)?;
    (0..archive.len()).try_for_each(|at| {
        let mut entry = archive.by_index(at).map_err(damaged)?;
        io::copy(&mut entry, &mut io::sink()).map(drop).map_err(damaged)
    })?;
    // Of joined archives only one is read. Another has an entry before it, or after its directory.
    let (offset, directory) = (archive.offset(), archive.central_directory_start());
    let (mut reader, mut rest) = (archive.into_inner(), Vec::new());
    reader.seek(SeekFrom::Start(directory)).map_err(Error::read)?;
    reader.take(MIB as u64).read_to_end(&mut rest).map_err(Error::read)?;
    if offset > 0 || memchr::memmem::find(&rest, b"PK\x03\x04").is_some() {
        return Err(damaged("it is several files joined; give them separately"));
    }
    Ok(())
}

fn choose_sheet(
    book: &Xlsx<BufReader<&File>>,
    name: Option<&str>,
) -> Result<(String, Vec<String>)> {
    let sheets = || book.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet);
    let Some(name) = name else {
        let mut shown = sheets().filter(|it| it.visible == SheetVisible::Visible);
        let first = shown.next().or(sheets().next()).ok_or_else(|| damaged("it has no sheet"))?;
        return Ok((first.name.clone(), shown.map(|it| it.name.clone()).collect()));
    };
    // Excel lets no two names differ only in case.
    let found = sheets().find(|it| it.name.to_lowercase() == name.to_lowercase());
    found.map(|it| (it.name.clone(), Vec::new())).ok_or_else(|| {
        let names = Vec::from_iter(sheets().map(|it| excerpt(&it.name))).join(", ");
        let name = excerpt(name);
        Error::setting(message!(["table"], " \"{name}\" is not among the sheets: {names}"))
    })
}

fn read_cells(book: &mut Xlsx<BufReader<&File>>, name: &str, memory: usize) -> Result<Cells> {
    let (mut reader, mut cells) =
        (book.worksheet_cells_reader(name).map_err(damaged)?, Cells::default());
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(damaged)? {
        if cell.value == DataRef::Empty && cell.formula.is_some() {
            let place = cell_name(cell.pos);
            return Err(Error::input(format!(
                "the formula in {place} has no stored result: open the workbook in a spreadsheet \
                 and save it"
            )));
        }
        let before = cells.text.len();
        write_value(&cell.value, &mut cells.text).map_err(damaged)?;
        if cells.text.len() == before {
            continue;
        }
        if cells.places.last().is_some_and(|&(last, _)| last >= cell.pos) {
            return Err(damaged("its cells are out of order"));
        }
        cells.places.push((cell.pos, cells.text.len()));
        // Any number of cells may share one long text, and it is copied once more.
        require(2 * cells.text.len() as u64, memory)?;
    }
    Ok(cells)
}

fn cell_name((row, column): (u32, u32)) -> String {
    row_col_to_cell(row.min(u32::MAX - 1), column.min(u32::from(u16::MAX - 1)) as u16)
}

fn write_value(value: &DataRef, out: &mut Vec<u8>) -> io::Result<()> {
    match value {
        DataRef::Empty => Ok(()),
        DataRef::SharedString(text) => out.write_all(text.as_bytes()),
        DataRef::String(text) | DataRef::DurationIso(text) => out.write_all(text.as_bytes()),
        DataRef::DateTimeIso(text) => out.write_all(text.trim_end_matches("T00:00:00").as_bytes()),
        DataRef::Int(number) => write!(out, "{number}"),
        DataRef::Float(number) => write!(out, "{number}"),
        DataRef::Bool(truth) => write!(out, "{truth}"),
        DataRef::Error(error) => write!(out, "{error}"),
        DataRef::DateTime(moment) => write_moment(moment, out),
    }
}

/// In ISO 8601: a date, a time, or both. A duration is a time with any number of hours.
fn write_moment(moment: &calamine::ExcelDateTime, out: &mut Vec<u8>) -> io::Result<()> {
    let days = moment.as_f64();
    let time = (days.abs() * MILLISECONDS_A_DAY).round() as u64;
    if moment.is_datetime() && !(0.0..1.0).contains(&days) {
        let Some(moment) = moment.as_datetime() else { return write!(out, "{days}") };
        return out.write_all(format!("{moment:?}").trim_end_matches("T00:00:00").as_bytes());
    }
    out.extend((days < 0.0).then_some(b'-'));
    write!(out, "{:02}:{:02}:{:02}", time / 3_600_000, time / 60_000 % 60, time / 1000 % 60)?;
    if time.is_multiple_of(1000) { Ok(()) } else { write!(out, ".{:03}", time % 1000) }
}

impl Cells {
    /// Every filled row has a cell for each column from the first that is used to the last.
    fn lay_out(&self, delimiter: u8) -> Result<Vec<u8>> {
        let columns = || self.places.iter().map(|((_, column), _)| *column);
        let (first, last) = (columns().min().unwrap_or(0), columns().max().unwrap_or(0));
        let last_row = self.places.last().map_or(0, |((row, _), _)| *row);
        let range = (u64::from(last_row) + 1).saturating_mul(u64::from(last - first) + 1);
        if range > EMPTY_CELLS + EMPTY_PER_FILLED * self.places.len() as u64 {
            let corner = cell_name((last_row, last));
            return Err(Error::input(format!(
                "the sheet reaches to {corner}, and is nearly all empty: delete its stray cells"
            )));
        }
        // The mark overrides any encoding that was given.
        let (mut out, mut line, mut from) = ("\u{feff}".as_bytes().to_vec(), 0, 0);
        for cells in self.places.chunk_by(|one, next| one.0.0 == next.0.0) {
            let (row, mut at) = (cells[0].0.0, first);
            out.resize(out.len() + (row - line) as usize, b'\n');
            for &((_, column), end) in cells {
                out.resize(out.len() + (column - at) as usize, delimiter);
                push_cell(&self.text[from..end], delimiter, &mut out);
                (at, from) = (column, end);
            }
            out.resize(out.len() + (last - at) as usize, delimiter);
            line = row;
        }
        out.push(b'\n');
        Ok(out)
    }
}

fn push_cell(text: &[u8], delimiter: u8, out: &mut Vec<u8>) {
    if delimiter == b'\t' {
        // A space would make a plain phrase of two words, which a list to avoid would skip.
        let pieces = Vec::from_iter(text.split(|byte| b"\t\n\r".contains(byte)));
        out.extend(pieces.join("\u{2028}".as_bytes()));
    } else if text.iter().any(|byte| b",\"\n\r".contains(byte)) {
        let pieces = Vec::from_iter(text.split(|&byte| byte == b'"'));
        out.extend([b"\"", &pieces.join(&b"\"\""[..])[..], b"\""].concat());
    } else {
        out.extend(text);
    }
}

const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
/// In characters. It shows a date whole.
const COLUMN_WIDTH: u32 = 12;

/// Puts rows in one sheet. They wait in a temporary file until the last has come.
pub(crate) struct WorkbookWriter {
    book: Workbook,
    names: Vec<String>,
    /// The header counts.
    rows: u32,
}

/// The crate panics if its temporary file cannot be written.
fn attempt<T>(work: impl FnOnce() -> Result<T, XlsxError>) -> Result<T> {
    let problem = match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(outcome)) => return Ok(outcome),
        Ok(Err(cause)) => cause.to_string(),
        Err(_) => format!("no room for a temporary file in {}", std::env::temp_dir().display()),
    };
    Err(Error::write(io::Error::other(problem)))
}

fn does_not_fit(what: String) -> Error {
    Error::input(format!("{what}; write CSV or Parquet instead"))
}

impl WorkbookWriter {
    pub(crate) fn new(names: Vec<String>) -> Result<Self> {
        if names.len() > MAX_COLUMNS {
            return Err(does_not_fit("a workbook's sheet holds only 16,384 columns".into()));
        }
        let mut book = Workbook::new();
        attempt(|| {
            // The time of writing would make each run's bytes differ.
            let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
            book.set_properties(&DocProperties::new().set_creation_datetime(&created));
            let (sheet, bold) =
                (book.add_worksheet_with_constant_memory()?, Format::new().set_bold());
            for (column, name) in (0..).zip(&names) {
                sheet.set_column_width(column, COLUMN_WIDTH)?;
                sheet.write_string_with_format(0, column, name, &bold)?;
            }
            sheet.set_freeze_panes(1, 0).map(drop)
        })?;
        Ok(Self { book, names, rows: 1 })
    }

    /// Takes whole lines of JSON, each an object with a member for every column.
    pub(crate) fn write(&mut self, lines: &[u8]) -> Result<()> {
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            if self.rows == MAX_ROWS {
                return Err(does_not_fit("a workbook's sheet holds only 1,048,575 rows".into()));
            }
            let (row, values) =
                (self.rows, Vec::from_iter(Json::of(line).members().map(|it| it.1)));
            let too_long = attempt(|| write_row(self.book.worksheet_from_index(0)?, row, &values))?;
            if let Some(column) = too_long {
                let name = excerpt(&self.names[column]);
                return Err(does_not_fit(format!(
                    "\"{name}\" in row {row} has more than the 32,767 characters that a workbook's \
                     cell holds"
                )));
            }
            self.rows += 1;
        }
        Ok(())
    }

    pub(crate) fn finish(&mut self, put: WriteBytes) -> Result<()> {
        // The crate wants a writer that can go to another thread, which a caller's may not.
        let mut file = tempfile::tempfile().map_err(Error::write)?;
        attempt(|| self.book.save_to_writer(&mut file))?;
        file.rewind().map_err(Error::write)?;
        let mut buffer = vec![0; 256 << 10];
        while let size @ 1.. = file.read(&mut buffer).map_err(Error::write)? {
            put(&buffer[..size])?;
        }
        Ok(())
    }
}

/// Returns the column of a text that is too long, if there is one.
fn write_row(sheet: &mut Worksheet, row: u32, values: &[Json]) -> Result<Option<usize>, XlsxError> {
    for (column, value) in (0..).zip(values) {
        let (encoding, text) = value.read();
        let written = match encoding {
            ValueEncoding::Null => continue,
            ValueEncoding::Text => sheet.write_string(row, column, text),
            ValueEncoding::Json => match (text.parse(), number(&text)) {
                (Ok(truth), _) => sheet.write_boolean(row, column, truth),
                (_, Some(number)) => sheet.write_number(row, column, number),
                _ => sheet.write_string(row, column, text),
            },
        };
        match written {
            Err(XlsxError::MaxStringLengthExceeded) => return Ok(Some(column.into())),
            other => other?,
        };
    }
    Ok(None)
}

/// `None` unless a spreadsheet keeps all its digits: 15 of a whole number, and those of any float.
fn number(text: &str) -> Option<f64> {
    let digits = text.split(['e', 'E']).next()?.trim_start_matches(['-', '0', '.']);
    let most = if text.contains(['.', 'e', 'E']) { 17 } else { 15 };
    Json(text).float().filter(|_| digits.bytes().filter(u8::is_ascii_digit).count() <= most)
}
