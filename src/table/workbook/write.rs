//! Puts rows in a workbook's one sheet. They wait in a temporary file until the last has come.

use std::io::{self, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use crate::base::error::{Error, Result, excerpt};
use crate::table::arrow::columns::WriteBytes;
use crate::table::json::values::Json;
use crate::table::rows::ValueEncoding;

const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
/// In characters. It shows a date whole.
const COLUMN_WIDTH: u32 = 12;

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
