//! Reads a CSV file a block at a time, and joins the rows that quotes carry across blocks.

use std::time::Duration;

use fearless_simd::Level;

use super::dialect::Dialect;
use super::layout::Layout;
use super::oddities::{FileOddities, Oddity};
use super::opening::{Opening, Probation};
use super::quotes::unclosed;
use super::scan::scan;
use super::split::{OpenQuote, Splitter};
use crate::base::error::{Error, Result};
use crate::base::progress::Progress;
use crate::format::column_names::Hints;
use crate::format::options::OutputFormat;
use crate::format::reader::{Accept, Joint, Reader, Scanned};
use crate::format::rows::Rows;
use crate::input::feed::Feed;
use crate::input::lines::{MAX_ROW_BYTES, count_line_ends, line_at};

pub(crate) struct CsvReader {
    feed: Feed,
    pub(super) layout: Layout,
    format: OutputFormat,
    strict: bool,
    level: Level,
    line_ends: u64,
    /// A row that is still inside quotes at the end of its block.
    unfinished: Option<Vec<u8>>,
    /// Whether the text taken so far seems to end inside quotes.
    seems_in_quotes: bool,
    oddities: FileOddities,
    /// An error once later lines have shown the layout to be wrong.
    probation: Result<Option<Probation>>,
    fault: Option<Error>,
    scanned: Scanned,
}

impl CsvReader {
    /// Reads up to the first row. Rows will be spelt for `format`.
    pub(crate) fn open(
        mut feed: Feed,
        hints: &Hints,
        format: OutputFormat,
        memory: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let Opening { layout, line_ends, probation } =
            Opening::read(&mut feed, hints, memory, progress)?;
        Ok(Self {
            feed,
            line_ends,
            layout,
            format,
            strict: hints.strict,
            level: Level::new(),
            unfinished: None,
            seems_in_quotes: false,
            oddities: FileOddities::default(),
            probation: Ok(probation),
            fault: None,
            scanned: Scanned::default(),
        })
    }

    /// Makes a block end with a row if it can, so that the next one needs no second scan. Returns
    /// the bytes of input that were added.
    fn end_at_row(&mut self, text: &mut Vec<u8>, patience: &mut Duration) -> u64 {
        let (escape, mut from, mut input_bytes) = (self.layout.escape, 0, 0);
        loop {
            self.seems_in_quotes ^= escape.crosses_quotes(&text[from..]);
            if !self.seems_in_quotes {
                return input_bytes;
            }
            if let Some(end) = escape.last_row_end(&text[from..]) {
                self.feed.put_back(text.split_off(from + end), 0);
                self.seems_in_quotes = false;
                return input_bytes;
            }
            from = text.len();
            match (from <= MAX_ROW_BYTES).then(|| self.feed.take(text, patience)) {
                Some(Some(more)) => input_bytes += more,
                _ => return input_bytes,
            }
        }
    }

    fn splitter(&self) -> Splitter {
        Splitter::with_escape(self.layout.delimiter, self.layout.escape)
    }

    fn hold(&mut self, row: Vec<u8>) {
        if row.len() > MAX_ROW_BYTES {
            self.fault = Some(self.never_closed(&row));
        }
        self.unfinished = Some(row);
    }

    fn never_closed(&self, row: &[u8]) -> Error {
        let quote = match self.splitter().split(row, 0) {
            Err(OpenQuote::Unfinished(quote) | OpenQuote::Stray(quote)) => quote,
            Ok(_) => 0,
        };
        unclosed(self.line_ends + line_at(row, quote))
    }
}

impl Reader for CsvReader {
    fn names(&self) -> &[String] {
        &self.layout.names
    }

    fn is_flowing(&mut self) -> bool {
        self.feed.is_flowing()
    }

    fn is_over(&self) -> bool {
        self.fault.is_some() || self.probation.is_err() || self.feed.has_ended()
    }

    fn take(&mut self, rows: &mut Rows, patience: &mut Duration) -> Option<u64> {
        rows.text.clear();
        let mut input_bytes = self.feed.take(&mut rows.text, patience)?;
        if self.oddities.has(Oddity::MultilineCell) || self.unfinished.is_some() {
            input_bytes += self.end_at_row(&mut rows.text, patience);
        }
        if let Some(probation) = self.probation.as_mut().ok().and_then(Option::take) {
            self.probation = probation.review(&rows.text, &self.layout);
        }
        if self.probation.is_err() {
            *patience = Duration::ZERO;
            return None;
        }
        Some(input_bytes)
    }

    fn is_inside_row(&self) -> bool {
        self.unfinished.is_some()
    }

    fn scan(&self, rows: &mut Rows, accept: Accept) {
        let &Self { format, strict, level, .. } = self;
        scan(rows, Dialect { layout: &self.layout, format, strict, level }, accept);
    }

    fn join(&mut self, rows: &mut Rows) -> Joint {
        if self.fault.is_some() {
            return Joint::Empty;
        }
        let Some(mut unfinished) = self.unfinished.take() else { return Joint::Clean };
        let stays_open = self.splitter().stays_open(&rows.text);
        unfinished.append(&mut rows.text);
        if stays_open {
            self.hold(unfinished);
            return Joint::Empty;
        }
        rows.text = unfinished;
        Joint::Rescan
    }

    fn review(&mut self, rows: &mut Rows) {
        let (noticed, before) = (std::mem::take(&mut rows.noticed), self.line_ends);
        self.line_ends += noticed.line_ends;
        self.scanned.guarded += noticed.guarded;
        self.oddities.add(&noticed.oddities, &rows.text, before);
        self.seems_in_quotes = noticed.unfinished.is_some();
        self.scanned.add_rows(rows.len(), noticed.invalid, before);
        self.fault = noticed.fault.map(|fault| fault.after_lines(before));
        if let Some(row) = noticed.unfinished {
            self.hold(rows.text[row..].to_vec());
        }
    }

    fn finish(mut self: Box<Self>) -> Result<Scanned> {
        let probation = std::mem::replace(&mut self.probation, Ok(None))?;
        if let Some(fault) = self.fault {
            probation.map_or(Ok(()), |it| it.hear_out(&mut self.feed, &self.layout))?;
            return Err(fault);
        }
        let held = self.unfinished.as_ref().map_or(0, |row| count_line_ends(row));
        let ending =
            self.feed.ending().map_err(|error| error.after_lines(self.line_ends + held))?;
        probation.map_or(Ok(()), |probation| probation.finish(&self.layout))?;
        if let Some(row) = &self.unfinished {
            return Err(self.never_closed(row));
        }
        let oddities = self.oddities.notes(self.scanned.rows);
        let notes = self.layout.notes.into_iter().chain(ending.note).chain(oddities).collect();
        Ok(Scanned { notes, reading: ending.busy, ..self.scanned })
    }
}
