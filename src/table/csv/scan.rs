//! Scans a chunk of a file into rows, and remembers how to write each row's cells back out.
//!
//! Most rows are *plain*: their bytes are already what must be written, so only their bounds are
//! kept. Any other row is split into cells and written afresh.

use fearless_simd::Level;

use super::layout::{ChunkWarnings, CsvLayout, RowWarning};
use super::plain_row::{PendingPlainRows, PlainRowScanner, ScanDestination};
use super::split::{
    BackslashQuote, CellSplitter, UnclosedQuote, ambiguous_backslash, is_blank, unclosed,
};
use super::write::write_cells;
use crate::base::error::{Error, Result};
use crate::base::text::{GROUP, PaddedStr, TextBuffer};
use crate::table::answer_paths::AnswerPaths;
use crate::table::input::lines::{
    MAX_ROW_BYTES, count_line_ends, is_line_end, line_at, row_too_long,
};
use crate::table::options::OutputFormat;
use crate::table::reader::RowCallback;
use crate::table::rows::{ANSWER_CELL, JobCells, RowSpan, ScannedRows, TOO_MANY_CELLS};

/// How one file is read and its cells are written back.
pub(super) struct CsvScanSettings {
    pub(super) layout: CsvLayout,
    /// How to find the answer, unless it is simply one column's text.
    pub(super) answer_paths: Option<AnswerPaths>,
    pub(super) format: OutputFormat,
    /// Whether an invalid row is a fault.
    pub(super) strict: bool,
    pub(super) level: Level,
}

pub(super) fn scan(rows: &mut ScannedRows, settings: &CsvScanSettings, accept: RowCallback) {
    rows.delimiters = [settings.layout.delimiter, settings.format.delimiter()];
    let ScannedRows { text, spans, rewritten, short, findings, .. } = rows;
    let (text, plain) =
        (&text[..], PlainRowScanner::new(text, &settings.layout, settings.format, settings.level));
    let mut found = ScanDestination {
        spans,
        rewritten: std::mem::take(rewritten).into(),
        warnings: ChunkWarnings::default(),
    };
    let mut group =
        PendingPlainRows { cells: [JobCells::default(); GROUP], starts: [0; GROUP], len: 0 };
    let mut rewriter = None;

    let mut at = 0;
    'rows: while at < text.len() {
        let first = found.spans.len();
        at = match settings.answer_paths {
            None => plain.fill(at, &mut group, &mut found),
            // A plain row gives only one cell for its answer, so every row is split.
            Some(_) => at + text[at..].iter().take_while(|&&byte| is_line_end(byte)).count(),
        };
        let mut invalid = if group.len > 0 { accept(&group.cells[..group.len]) } else { 0 };
        while invalid != 0 {
            let row = invalid.trailing_zeros() as usize;
            invalid &= invalid - 1;
            found.warnings.see(RowWarning::Invalid, at);
            if !findings.invalid_row(text, group.starts[row] as usize, settings.strict) {
                found.spans.truncate(first + row);
                break 'rows;
            }
        }
        if group.len == GROUP || at == text.len() {
            continue;
        }
        let rewriter = rewriter.get_or_insert_with(|| RowRewriter::new(settings));
        let end = rewriter.split(text, at, &mut found.warnings);
        let Ok(end) = end.map_err(|fault| findings.fault = Some(fault)) else { break };
        if rewriter.is_row(at, &mut found.warnings) {
            if !rewriter.splitter.multiline.is_empty() {
                found.warnings.line_ends_in_cells += count_line_ends(&text[at..end]);
            }
            let from = (text.len() + found.rewritten.len()) as u32;
            let (lacking, cells) = rewriter.rewrite(&mut found.rewritten);
            if accept(&[cells]) != 0 {
                found.warnings.see(RowWarning::Invalid, at);
                if !findings.invalid_row(text, at, settings.strict) {
                    break;
                }
            }
            if lacking > 0 {
                found.warnings.see(RowWarning::Padded, at);
                short.push((found.spans.len() as u32, lacking as u32));
            }
            found.spans.push(RowSpan { from, to: (text.len() + found.rewritten.len()) as u32 });
        }
        at = end;
    }

    findings.line_ends = count_line_ends(text);
    findings.guarded = rewriter.map_or(0, |rewriter| rewriter.guarded);
    (findings.warnings, *rewritten) = (found.warnings, found.rewritten.into());
    rows.trim();
}

/// The general way through a row: split it into cells, and write them afresh.
struct RowRewriter<'a> {
    layout: &'a CsvLayout,
    answer_paths: Option<&'a AnswerPaths>,
    format: OutputFormat,
    splitter: CellSplitter,
    answer: TextBuffer,
    /// The cells that were given a `'`.
    guarded: u64,
}

impl<'a> RowRewriter<'a> {
    #[cold]
    fn new(CsvScanSettings { layout, format, answer_paths, .. }: &'a CsvScanSettings) -> Self {
        Self {
            layout,
            answer_paths: answer_paths.as_ref(),
            format: *format,
            splitter: layout.splitter(),
            answer: TextBuffer::default(),
            guarded: 0,
        }
    }

    /// Returns the end of the row.
    #[inline(never)]
    fn split(&mut self, text: &[u8], at: usize, warnings: &mut ChunkWarnings) -> Result<usize> {
        let end = match self.splitter.split(text, at) {
            Ok(end) if end - at <= MAX_ROW_BYTES => end,
            Ok(_) => return Err(row_too_long().at_line(line_at(text, at))),
            Err(UnclosedQuote::Stray(quote) | UnclosedQuote::Unfinished(quote)) => {
                return Err(unclosed(line_at(text, quote)));
            }
        };
        match self.splitter.backslash {
            Some(BackslashQuote::MovesCells(cell)) => {
                return Err(ambiguous_backslash(line_at(text, cell)));
            }
            Some(BackslashQuote::Harmless(cell)) => warnings.see(RowWarning::Backslash, cell),
            None => {}
        }
        for &(column, quote) in &self.splitter.multiline {
            if self.layout.has_words && self.layout.columns[..2].contains(&column) {
                let [start, end, ..] = self.layout.columns;
                let cell = if start == end { "word's" } else { "start or end" };
                let message = format!("a {cell} cell holds a line break: is a quote left open?");
                return Err(Error::input(message).at_line(line_at(text, quote)));
            }
            warnings.see(RowWarning::MultilineCell, quote);
        }
        Ok(end)
    }

    /// Whether the line that was last split, at `at`, is to be answered.
    fn is_row(&self, at: usize, warnings: &mut ChunkWarnings) -> bool {
        let (row, non_data) = (&self.splitter, &self.layout.non_data);
        if row.is_droppable() || non_data.is_decoration(row, self.layout.delimiter) {
            return false;
        }
        if !non_data.is_header(row) {
            return true;
        }
        let is_kept = non_data.header_could_be_row;
        warnings.see(if is_kept { RowWarning::HeaderKept } else { RowWarning::HeaderDropped }, at);
        is_kept
    }

    /// Appends the row that was last split. Returns the number of cells that it lacks, and its words.
    #[inline(never)]
    fn rewrite(&mut self, out: &mut TextBuffer) -> (usize, JobCells<'_>) {
        let (row, width) = (&self.splitter, self.layout.names.len());
        let joined = (row.len() > width && row.filled_len() > width).then(|| {
            let mut joined = row.cell(width - 1).bytes().to_vec();
            for extra in row.cells().skip(width).filter(|&cell| !is_blank(cell)) {
                joined.push(self.layout.delimiter);
                joined.extend_from_slice(extra.bytes());
            }
            joined
        });
        let own = row.cells().take(width - usize::from(joined.is_some())).map(PaddedStr::bytes);
        self.guarded += write_cells(self.format, own.chain(joined.as_deref()), out);
        let mut cells = self.layout.columns.map(|column| row.cell(column));
        if joined.is_some() {
            // A reply that has spilt into later cells would make groups of its words.
            let [.., group] =
                if self.layout.is_read[ANSWER_CELL] { Default::default() } else { cells };
            cells = [TOO_MANY_CELLS.into(), TOO_MANY_CELLS.into(), PaddedStr::default(), group];
        }
        if let Some(paths) = self.answer_paths {
            self.answer.truncate(0);
            let first = usize::from(self.layout.has_row_names);
            paths.write_from_columns(|column| row.cell(first + column).bytes(), &mut self.answer);
            cells[ANSWER_CELL] = PaddedStr::within(self.answer.as_bytes(), 0..self.answer.len());
        }
        (width.saturating_sub(row.len()), cells)
    }
}
