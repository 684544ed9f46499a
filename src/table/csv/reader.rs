//! Scans a file's chunks into rows, and remembers how to write each row's cells back out.
//!
//! Most rows are *plain*: their bytes are already what must be written, so only their bounds are
//! kept. Any other row is split into cells and written afresh.

use super::layout::{CsvLayout, RowWarning, Warnings, is_border, is_rule};
use super::plain_row::{PendingPlainRows, PlainRowScanner, ScanDestination, change_delimiter};
use super::sniff::read_layout;
use super::split::{
    BackslashQuote, CellSplitter, UnclosedQuote, ambiguous_backslash, is_blank, unclosed,
};
use super::write::write_cells;
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::text::{GROUP, PaddedStr, TextBuffer};
use crate::table::answer_paths::AnswerPaths;
use crate::table::column_names::InputRowKind;
use crate::table::input::feed::Feed;
use crate::table::input::format::Format;
use crate::table::input::lines::{
    MAX_ROW_BYTES, count_line_ends, is_line_end, line_at, row_too_long,
};
use crate::table::options::{OutputFormat, OutputKind};
use crate::table::reader::{OpenedFile, ReaderSettings};
use crate::table::rows::{
    ANSWER_CELL, FileReader, Findings, JobCells, ReadTotals, RowCallback, RowSpan, RowValues,
    ScannedRows, TOO_MANY_CELLS, ValueEncoding,
};
use crate::table::schema::InputSchema;

pub(crate) struct CsvReader {
    layout: CsvLayout,
    reads: InputRowKind,
    /// Which of the [`JobCells`] the job reads.
    is_read: [bool; 4],
    /// False if the first two of those only stand in for constants.
    has_words: bool,
    /// How to find the answer, unless it is simply one column's text.
    answer_paths: Option<AnswerPaths>,
    /// How the cells are written back.
    format: OutputFormat,
    /// Whether an invalid row is a fault.
    strict: bool,
    /// The table's column for each of the file's.
    places: Vec<usize>,
}

impl CsvReader {
    /// `format` is the one that was given for the file, if any.
    pub(in crate::table) fn open(
        mut feed: Feed,
        format: Option<Format>,
        settings: &ReaderSettings,
    ) -> Result<OpenedFile> {
        let options = settings.options;
        let delimiter = options.delimiter.or((format == Some(Format::Tsv)).then_some(b'\t'));
        let layout = read_layout(&mut feed, delimiter, settings)?;
        let first = usize::from(layout.header.has_row_names);
        let (names, answer) = (&layout.names[first..], layout.columns[ANSWER_CELL] - first);
        let reader = Self {
            reads: options.reads,
            is_read: [true, true, options.reads == InputRowKind::Answers, options.by.is_some()],
            has_words: !options.has_constant_words(names),
            answer_paths: AnswerPaths::new(options, names, answer).filter(AnswerPaths::is_needed),
            // For any other output the rows are made clean CSV, which is easy to split.
            format: match settings.target() {
                OutputKind::Csv(format) => format,
                _ => OutputFormat::default().verbatim(true),
            },
            strict: options.strict,
            places: Vec::new(),
            layout,
        };
        let CsvLayout { ref names, columns, dialect, is_blank, ref notes, .. } = reader.layout;
        // On its own, a file of comments is read for the note that they were skipped.
        let is_blank = is_blank && (settings.are_several || notes.is_empty());
        let form = if dialect.delimiter == b'\t' { Format::Tsv } else { Format::Csv };
        Ok(OpenedFile {
            columns: InputSchema::of_text(names.clone()),
            asked: columns.map(|column| names[column].clone()),
            // One column has no delimiter to show it.
            form: (names.len() > 1 && !is_blank).then_some(form),
            is_blank,
            start: Box::new(move |placement| {
                Ok((feed, Box::new(Self { places: placement.places.to_vec(), ..reader })))
            }),
        })
    }

    /// Splits the row that starts `at`, and returns its end.
    #[inline(never)]
    fn split_row(
        &self,
        row: &mut CellSplitter,
        text: &[u8],
        at: usize,
        warnings: &mut Warnings,
    ) -> Result<usize> {
        let end = match row.split(text, at) {
            Ok(end) if end - at <= MAX_ROW_BYTES => end,
            Ok(_) => return Err(row_too_long().at_line(line_at(text, at))),
            Err(UnclosedQuote::Stray(quote) | UnclosedQuote::Unfinished(quote)) => {
                return Err(unclosed(line_at(text, quote)));
            }
        };
        match row.backslash {
            Some(BackslashQuote::MovesCells(cell)) => {
                return Err(ambiguous_backslash(line_at(text, cell)));
            }
            Some(BackslashQuote::Harmless(cell)) => warnings.see(RowWarning::Backslash, text, cell),
            None => {}
        }
        for &(column, quote) in &row.multiline {
            let [start, end, ..] = self.layout.columns;
            if self.has_words && [start, end].contains(&column) {
                let cell = if start == end { "word's" } else { "start or end" };
                let message = format!("a {cell} cell holds a line break: is a quote left open?");
                return Err(Error::input(message).at_line(line_at(text, quote)));
            }
            warnings.see(RowWarning::MultilineCell, text, quote);
        }
        Ok(end)
    }

    /// Whether the line that starts `at`, and has been split into `row`, is to be answered.
    fn is_row(
        &self,
        row: &CellSplitter,
        text: &[u8],
        at: usize,
        warnings: &mut Warnings,
    ) -> Result<bool> {
        let (header, delimiter) = (&self.layout.header, self.layout.dialect.delimiter);
        let is_like = |rule: &Vec<String>| is_rule(row.texts(), delimiter) || row.texts().eq(rule);
        if row.is_droppable() || is_border(row, delimiter) || header.rule.iter().any(is_like) {
            return Ok(false);
        }
        if !header.is_reordered_by(row) {
            return Ok(true);
        }
        if !header.could_be_row && !header.is_repeated_by(row) {
            let problem = "this is the header in another order, so the rows below would be misread; \
                           if files were joined, give them separately";
            return Err(Error::input(problem).at_line(line_at(text, at)));
        }
        let fate =
            if header.could_be_row { RowWarning::HeaderKept } else { RowWarning::HeaderDropped };
        warnings.see(fate, text, at);
        Ok(header.could_be_row)
    }

    /// Appends a row's cells to `out`. Returns how many were given a `'`, and the job's own.
    #[inline(never)]
    fn rewrite<'a>(
        &self,
        row: &'a CellSplitter,
        answer: &'a mut TextBuffer,
        out: &mut TextBuffer,
    ) -> (u64, JobCells<'a>) {
        let (width, header) = (self.layout.names.len(), &self.layout.header);
        // A separator at each line's end makes no room for a cell too many.
        let named = header.cells.len() + usize::from(header.has_row_names);
        let room = if header.lines > 0 { named } else { width };
        let joined = (row.len() > width && row.filled_len() > room).then(|| {
            let extra = row.cells().skip(width).filter(|&cell| !is_blank(cell));
            let cells = std::iter::once(row.cell(width - 1)).chain(extra).map(PaddedStr::bytes);
            Vec::from_iter(cells).join(&self.layout.dialect.delimiter)
        });
        let own = row.cells().take(width - usize::from(joined.is_some())).map(PaddedStr::bytes);
        let guarded = write_cells(self.format, own.chain(joined.as_deref()), out);
        let mut cells = self.layout.columns.map(|column| row.cell(column));
        if joined.is_some() {
            // A reply that has spilt into later cells would make groups of its words.
            let [.., group] = if self.is_read[ANSWER_CELL] { Default::default() } else { cells };
            cells = [TOO_MANY_CELLS.into(), TOO_MANY_CELLS.into(), PaddedStr::default(), group];
        }
        if let Some(paths) = &self.answer_paths {
            answer.truncate(0);
            let first = usize::from(self.layout.header.has_row_names);
            paths.write_from_columns(|column| row.cell(first + column).bytes(), answer);
            cells[ANSWER_CELL] = PaddedStr::within(answer.as_bytes(), 0..answer.len());
        }
        (guarded, cells)
    }
}

impl FileReader for CsvReader {
    /// Holds back a row that is inside quotes where the text ends.
    fn realign(&self, text: &mut Vec<u8>, held: &mut Vec<u8>) {
        let (mut splitter, mut stays_open) = (CellSplitter::of(self.layout.dialect), false);
        if !held.is_empty() {
            // Only the new text is searched, so that a long cell takes linear time.
            stays_open = splitter.stays_open(text);
            held.append(text);
            // The scan reports a row that is too long.
            if !stays_open || held.len() > MAX_ROW_BYTES {
                *text = std::mem::take(held);
            }
        }
        if !stays_open && let Some(row) = splitter.unfinished_row(text) {
            *held = text.split_off(row);
        }
    }

    fn scan(&self, rows: &mut ScannedRows, accept: RowCallback) {
        let ScannedRows { text, spans, rewritten, short, findings, .. } = rows;
        let plain = PlainRowScanner::new(text, &self.layout, self.is_read, self.format);
        let (text, warnings) = (&text[..], Warnings::default());
        let mut found =
            ScanDestination { spans, rewritten: std::mem::take(rewritten).into(), warnings };
        let mut group =
            PendingPlainRows { cells: [JobCells::default(); GROUP], starts: [0; GROUP], len: 0 };
        let (mut row, mut answer) = (CellSplitter::of(self.layout.dialect), TextBuffer::default());

        let mut at = 0;
        'rows: while at < text.len() {
            let first = found.spans.len();
            at = match self.answer_paths {
                None => plain.fill(at, &mut group, &mut found),
                // A plain row gives only one cell for its answer, so every row is split.
                Some(_) => at + text[at..].iter().take_while(|&&byte| is_line_end(byte)).count(),
            };
            let mut invalid = if group.len > 0 { accept(&group.cells[..group.len]) } else { 0 };
            while invalid != 0 {
                let row = invalid.trailing_zeros() as usize;
                invalid &= invalid - 1;
                found.warnings.invalid_rows += 1;
                if !findings.invalid_row(text, group.starts[row] as usize, self.strict) {
                    found.spans.truncate(first + row);
                    break 'rows;
                }
            }
            if group.len == GROUP || at == text.len() {
                continue;
            }
            let end = self.split_row(&mut row, text, at, &mut found.warnings);
            let line =
                end.and_then(|end| Ok((end, self.is_row(&row, text, at, &mut found.warnings)?)));
            let Ok((end, is_row)) = line.map_err(|fault| findings.fault = Some(fault)) else {
                break;
            };
            if is_row {
                if !row.multiline.is_empty() {
                    found.warnings.line_ends_in_cells += count_line_ends(&text[at..end]);
                }
                let from = (text.len() + found.rewritten.len()) as u32;
                let (guarded, cells) = self.rewrite(&row, &mut answer, &mut found.rewritten);
                findings.totals.guarded += guarded;
                if accept(&[cells]) != 0 {
                    found.warnings.invalid_rows += 1;
                    if !findings.invalid_row(text, at, self.strict) {
                        break;
                    }
                }
                if let lacking @ 1.. = self.layout.names.len().saturating_sub(row.len()) {
                    found.warnings.see(RowWarning::Padded, text, at);
                    short.push((found.spans.len() as u32, lacking as u32));
                }
                found.spans.push(RowSpan { from, to: (text.len() + found.rewritten.len()) as u32 });
            }
            at = end;
        }
        findings.line_ends = count_line_ends(text);
        (findings.warnings, *rewritten) = (found.warnings, found.rewritten.into());
        // A row that stays in the text has its delimiter only between cells.
        rows.delimiter = self.format.delimiter();
        change_delimiter(&mut rows.text, self.layout.dialect.delimiter, rows.delimiter);
        rows.trim();
    }

    fn finish(&self, findings: &mut Findings) {
        let Findings { totals, line_ends, is_in_line, warnings, .. } = findings;
        let ReadTotals { rows, dropped, notes, .. } = totals;
        let used = self.layout.header.lines + *rows + warnings.line_ends_in_cells;
        *dropped = Some((*line_ends + u64::from(*is_in_line)).saturating_sub(used));
        notes.extend(self.layout.notes.iter().cloned().chain(warnings.notes()));
        if 2 * warnings.invalid_rows > *rows {
            let columns = match self.reads {
                InputRowKind::Words => message!(["word"]),
                _ => message!(["start"], ", ", ["end"]),
            };
            let problem = "most rows are invalid; if the file was misread, see ";
            let others = message!(", ", ["header"], ", ", ["escape"], " and ", ["encoding"]);
            notes.push(message!("{problem}", ["delimiter"], ", ").then(columns).then(others));
        }
    }

    /// Splits the row's echo, which is clean CSV whatever the file was like.
    fn split(&self, rows: &ScannedRows, row: usize, values: &mut RowValues) {
        rows.copy_cells(row, &mut values.text);
        let (text, delimiter, mut from) = (values.text.since(0), self.format.delimiter(), 0);
        for &place in &self.places {
            let (end, next) = match text.get(from..).unwrap_or_default() {
                [b'"', ..] => unquote(text, from),
                rest => {
                    let size = rest.iter().take_while(|&&byte| byte != delimiter).count();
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
