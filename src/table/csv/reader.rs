//! Reads a CSV file in chunks that end with a row.

use std::time::Duration;

use fearless_simd::Level;

use super::layout::FileWarnings;
use super::scan::{CsvScanSettings, scan};
use super::sniff::SniffedFile;
use super::split::{UnclosedQuote, unclosed};
use crate::base::error::Result;
use crate::table::answer_paths::AnswerPaths;
use crate::table::column_names::{InputRowKind, ReadOptions};
use crate::table::input::format::Format;
use crate::table::input::lines::{MAX_ROW_BYTES, count_line_ends, is_line_end, line_at};
use crate::table::input::read_ahead::ReadAhead;
use crate::table::options::{OutputFormat, OutputKind};
use crate::table::reader::{
    FileReader, FileState, OpenedFile, Placement, ReaderSettings, RowCallback,
};
use crate::table::rows::{ANSWER_CELL, RowSplitter, RowValues, ScannedRows, ValueEncoding};
use crate::table::schema::InputSchema;

pub(crate) struct CsvReader {
    read_ahead: ReadAhead,
    settings: CsvScanSettings,
    reads: InputRowKind,
    /// Whether the text so far goes on after its last line end.
    is_in_line: bool,
    /// The lines that the rows so far take.
    row_lines: u64,
    /// A row that is inside quotes where the text so far ends, or nothing.
    unfinished: Vec<u8>,
    warnings: FileWarnings,
}

impl CsvReader {
    /// `format` is the one that was given for the file, if any.
    pub(in crate::table) fn open(
        mut read_ahead: ReadAhead,
        format: Option<Format>,
        is_blank: bool,
        settings: &ReaderSettings,
        target: OutputKind,
    ) -> Result<OpenedFile> {
        let delimiter =
            settings.options.delimiter.or((format == Some(Format::Tsv)).then_some(b'\t'));
        let options = &ReadOptions { delimiter, ..settings.options.clone() };
        let SniffedFile { layout, line_ends, is_in_line } =
            SniffedFile::read(&mut read_ahead, options, settings.progress)?;
        let first = usize::from(layout.has_row_names);
        let (names, answer) = (&layout.names[first..], layout.columns[ANSWER_CELL] - first);
        let answer_paths = AnswerPaths::new(options, names, answer).filter(AnswerPaths::is_needed);
        // For any other output the rows are made clean CSV, which is easy to split.
        let format = match target {
            OutputKind::Csv(format) => format,
            _ => OutputFormat::default().verbatim(true),
        };
        let form = if layout.delimiter == b'\t' { Format::Tsv } else { Format::Csv };
        Ok(OpenedFile {
            columns: InputSchema::of_text(layout.names.clone()),
            asked: layout.columns.map(|column| layout.names[column].clone()),
            // One column has no delimiter to show it.
            form: (layout.names.len() > 1 && !is_blank).then_some(form),
            is_blank,
            state: FileState { line_ends, ..FileState::default() },
            reader: Box::new(Self {
                read_ahead,
                settings: CsvScanSettings {
                    layout,
                    answer_paths,
                    format,
                    strict: options.strict,
                    level: Level::new(),
                },
                reads: options.reads,
                is_in_line,
                row_lines: 0,
                unfinished: Vec::new(),
                warnings: FileWarnings::default(),
            }),
        })
    }
}

impl FileReader for CsvReader {
    fn fit(&mut self, placement: &Placement) -> Result<Box<dyn RowSplitter>> {
        let (places, delimiter) = (placement.places.to_vec(), self.settings.format.delimiter());
        Ok(Box::new(CsvRowSplitter { places, delimiter }))
    }

    fn is_flowing(&mut self) -> bool {
        self.read_ahead.is_flowing()
    }

    fn has_ended(&self) -> bool {
        self.read_ahead.has_ended()
    }

    fn take(&mut self, rows: &mut ScannedRows, patience: &mut Duration) -> Option<u64> {
        let (text, mut splitter) = (&mut rows.text, self.settings.layout.splitter());
        let input_bytes = self.read_ahead.take(text, patience)?;
        let mut stays_open = false;
        if !self.unfinished.is_empty() {
            // Only the new text is searched, so that a long cell takes linear time.
            stays_open = splitter.stays_open(text);
            self.unfinished.append(text);
            // The scan reports a row that is too long.
            if !stays_open || self.unfinished.len() > MAX_ROW_BYTES {
                *text = std::mem::take(&mut self.unfinished);
            }
        }
        if !stays_open && let Some(row) = splitter.unfinished_row(text) {
            self.unfinished = text.split_off(row);
        }
        Some(input_bytes)
    }

    fn scan(&self, rows: &mut ScannedRows, accept: RowCallback) {
        scan(rows, &self.settings, accept);
    }

    fn review(&mut self, rows: &mut ScannedRows, state: &mut FileState) {
        let warnings = &rows.findings.warnings;
        self.is_in_line = rows.text.last().map_or(self.is_in_line, |&byte| !is_line_end(byte));
        self.row_lines += rows.len() as u64 + warnings.line_ends_in_cells;
        self.warnings.add(warnings, &rows.text, state.line_ends);
        state.add(rows);
    }

    fn finish(&mut self, FileState { line_ends, totals, .. }: &mut FileState) -> Result<()> {
        let held = count_line_ends(&self.unfinished);
        self.read_ahead.ending().map_err(|error| error.after_lines(*line_ends + held))?;
        if let Err(UnclosedQuote::Unfinished(quote) | UnclosedQuote::Stray(quote)) =
            self.settings.layout.splitter().split(&self.unfinished, 0)
        {
            return Err(unclosed(*line_ends + line_at(&self.unfinished, quote)));
        }
        let (layout, lines) = (&mut self.settings.layout, *line_ends + u64::from(self.is_in_line));
        totals
            .notes
            .extend(layout.notes.drain(..).chain(self.warnings.notes(totals.rows, self.reads)));
        totals.dropped = Some(lines.saturating_sub(layout.header_lines + self.row_lines));
        Ok(())
    }
}

/// Splits a row's echo, which is clean CSV whatever the file was like.
struct CsvRowSplitter {
    places: Vec<usize>,
    delimiter: u8,
}

impl RowSplitter for CsvRowSplitter {
    fn split(&self, rows: &ScannedRows, row: usize, values: &mut RowValues) {
        rows.copy_cells(row, &mut values.text);
        let (text, mut from) = (values.text.since(0), 0);
        for &place in &self.places {
            let (end, next) = match text.get(from..).unwrap_or_default() {
                [b'"', ..] => unquote(text, from),
                rest => {
                    let size = rest.iter().take_while(|&&byte| byte != self.delimiter).count();
                    (from + size, from + size)
                }
            };
            values.cells[place] = (ValueEncoding::Text, from..end);
            from = text.len().min(next + 1);
        }
    }
}

/// Moves a quoted cell's content down to `from`. Returns where that ends, and where the cell did.
fn unquote(text: &mut [u8], from: usize) -> (usize, usize) {
    let (mut end, mut at) = (from, from + 1);
    while let Some(size) = memchr::memchr(b'"', &text[at..]) {
        let is_doubled = text.get(at + size + 1) == Some(&b'"');
        let kept = size + usize::from(is_doubled);
        text.copy_within(at..at + kept, end);
        (end, at) = (end + kept, at + kept + 1);
        if !is_doubled {
            break;
        }
    }
    (end, at)
}
