//! Scans a piece of a file into rows, and remembers how to write each row's cells back out.
//!
//! Most rows are *plain*: their bytes are already what must be written, so only their bounds are
//! kept. Any other row is split into cells and written afresh.
//!
//! A piece is scanned on the guess that it starts at a row. If the piece before turns out to end
//! inside quotes, its unfinished row is put in front, and the piece is scanned again.

use std::ops::Range;

use fearless_simd::Level;

use super::cells::{OutputFormat, RowWriter};
use super::layout::Layout;
use super::lines::{count_line_ends, end_of_line, is_line_end, line_at};
use super::marks::Marks;
use super::split::{OpenQuote, SPACES, Splitter, is_blank};
use super::{MAX_ROW_BYTES, row_too_long};
use crate::error::excerpt;
use crate::formula::can_start_formula;
use crate::text::{Field, TextBuffer};
use crate::{Error, Result};

/// How many invalid rows are remembered.
pub(crate) const INVALID_ROWS_KEPT: usize = 10;

/// The start, the end and the answer. All are empty in a row with too many cells.
pub(crate) type Cells<'a> = [Field<'a>; 3];

#[derive(Clone, Copy)]
pub(crate) struct Dialect<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) format: OutputFormat,
    /// Whether an invalid row is a fault.
    pub(crate) strict: bool,
    pub(crate) level: Level,
}

/// Where a row's output bytes are: in the piece itself, or past its end among the rewritten rows.
#[derive(Clone, Copy)]
struct Echo {
    from: u32,
    to: u32,
}

/// What a scan noticed. Lines are counted within the piece.
#[derive(Default)]
pub(crate) struct Noticed {
    /// The line ends before any unfinished row.
    pub(crate) line_ends: u64,
    pub(crate) invalid: Vec<(u64, String)>,
    pub(crate) multiline_cells: u64,
    pub(crate) first_multiline: Option<u64>,
    pub(crate) guarded: u64,
    /// The offset of a last row that is still inside quotes, and the line of the quote.
    pub(crate) unfinished: Option<(usize, u64)>,
    /// Only the rows before it are kept.
    pub(crate) fault: Option<Error>,
}

#[derive(Default)]
pub(crate) struct Rows {
    pub(crate) text: Vec<u8>,
    echoes: Vec<Echo>,
    rewritten: Vec<u8>,
    /// Short rows and the cells they lack, which are added last so that they take no memory.
    short: Vec<(u32, u32)>,
    pub(crate) noticed: Noticed,
}

impl Rows {
    /// Passes each row to `accept`, which says whether it is valid.
    #[inline]
    pub(crate) fn scan(&mut self, dialect: Dialect, mut accept: impl FnMut(Cells) -> bool) {
        let Self { text, echoes, rewritten, short, noticed } = self;
        let (text, layout) = (&text[..], dialect.layout);
        echoes.clear();
        short.clear();
        rewritten.clear();
        *noticed = Noticed::default();
        let tab = if layout.delimiter == SPACES { b'\t' } else { b'\n' };
        let marked = [b'\n', b'\r', b'"', layout.delimiter, dialect.format.delimiter(), tab];
        let marks = Marks::find(dialect.level, text, marked);
        let mut rewriter = None;

        let mut at = 0;
        while at < text.len() {
            if is_line_end(text[at]) {
                at += 1;
                continue;
            }
            let (end, is_valid) = if let Some((end, cells)) = plain_row(text, at, &marks, dialect) {
                echoes.push(Echo { from: at as u32, to: end as u32 });
                (end, accept(cells))
            } else {
                let rewriter = rewriter.get_or_insert_with(|| Rewriter::new(dialect, rewritten));
                let end = match rewriter.split(text, at, noticed) {
                    Ok(Some(end)) => end,
                    Ok(None) => break,
                    Err(fault) => {
                        noticed.fault = Some(fault);
                        break;
                    }
                };
                if rewriter.splitter.is_droppable() {
                    at = end;
                    continue;
                }
                let (place, lacking, cells) = rewriter.rewrite();
                if lacking > 0 {
                    short.push((echoes.len() as u32, lacking as u32));
                }
                let [from, to] = [place.start, place.end].map(|at| (text.len() + at) as u32);
                echoes.push(Echo { from, to });
                (end, accept(cells))
            };
            if !is_valid && !noticed.invalid_row(text, at, dialect.strict) {
                echoes.pop();
                break;
            }
            at = end + 1;
        }

        let finished = noticed.unfinished.map_or(text.len(), |(row, _)| row);
        noticed.line_ends = count_line_ends(&text[..finished]);
        if let Some(Rewriter { writer, .. }) = rewriter {
            noticed.guarded = writer.guarded;
            *rewritten = writer.csv.into_inner().unwrap_or_default();
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.echoes.len()
    }

    /// Appends a row's input cells, with no line end.
    #[inline(always)]
    pub(crate) fn echo(&self, row: usize, dialect: Dialect, out: &mut TextBuffer) {
        let (from, to) = (self.echoes[row].from as usize, self.echoes[row].to as usize);
        let (read, written) = (dialect.layout.delimiter, dialect.format.delimiter());
        if from >= self.text.len() {
            let place = from - self.text.len()..to - self.text.len();
            out.push_field(Field::within(&self.rewritten, place));
            if let Ok(found) = self.short.binary_search_by_key(&(row as u32), |short| short.0) {
                let lacking = self.short[found].1 as usize;
                out.room(lacking).fill(written);
                out.keep(lacking);
            }
            return;
        }
        out.push_field(Field::within(&self.text, from..to));
        if read != written {
            for byte in out.since(out.len() - (to - from)) {
                *byte = if *byte == read { written } else { *byte };
            }
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let lists = self.echoes.capacity() + self.short.capacity();
        self.text.capacity() + self.rewritten.capacity() + lists * size_of::<Echo>()
    }
}

/// The end and the cells of the row at `at`, if its bytes can be written out as they are.
#[inline(always)]
fn plain_row<'a>(
    text: &'a [u8],
    at: usize,
    marks: &Marks,
    Dialect { layout, format, .. }: Dialect,
) -> Option<(usize, Cells<'a>)> {
    const NEEDS_A_LOOK: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 256 {
            table[byte] = can_start_formula(byte as u8);
            byte += 1;
        }
        table
    };
    let (mut from, mut cells) = (at, Cells::default());
    for column in 0..layout.names.len() {
        let mut to = marks.next(from);
        let mut cell = Field::within(text, from..to);
        if from == to && text.get(from) == Some(&b'"') {
            if layout.columns.contains(&column) || layout.delimiter != format.delimiter() {
                return None;
            }
            to = end_of_needed_quotes(text, from, marks, layout.delimiter)?;
            cell = Field::within(text, from + 1..to - 1);
        }
        match cell.bytes().first() {
            Some(&first) if NEEDS_A_LOOK[usize::from(first)] && format.guards(cell.bytes()) => {
                return None;
            }
            None if layout.delimiter == SPACES => return None,
            _ => {}
        }
        for (wanted, slot) in layout.columns.iter().zip(&mut cells) {
            if *wanted == column {
                *slot = cell;
            }
        }
        let after = text.get(to).copied().unwrap_or(b'\n');
        let is_last = column + 1 == layout.names.len();
        if if is_last { !is_line_end(after) } else { after != layout.delimiter } {
            return None;
        }
        from = to + 1;
    }
    // A row that may be blank or a fence takes the slow way. Blanks can be outside ASCII too.
    let could_be_dropped = matches!(cells[0].bytes().first(), None | Some(..=b' ' | b'`' | b'~' | 0xc2 | 0xe1..=0xe3 | 0xef));
    (!could_be_dropped && from - at <= MAX_ROW_BYTES).then_some((from - 1, cells))
}

/// The end of a one-line quoted cell that would be quoted just so if it were written afresh.
#[inline]
fn end_of_needed_quotes(text: &[u8], quote: usize, marks: &Marks, delimiter: u8) -> Option<usize> {
    let (mut at, mut needed) = (quote + 1, false);
    loop {
        at = marks.next(at);
        match text[at..] {
            [b'"', b'"', ..] => at += 2,
            [b'"', ..] => return needed.then_some(at + 1),
            [byte, ..] if byte == delimiter => at += 1,
            _ => return None,
        }
        needed = true;
    }
}

impl Noticed {
    /// Says whether the scan may go on.
    #[cold]
    fn invalid_row(&mut self, text: &[u8], at: usize, strict: bool) -> bool {
        if self.invalid.len() < INVALID_ROWS_KEPT {
            let shown = excerpt(Field::within(text, at..end_of_line(text, at)).text());
            let line = line_at(text, at);
            if strict {
                let message = format!("invalid row, which --strict does not allow: {shown}");
                self.fault = Some(Error::input(message).at_line(line));
            }
            self.invalid.push((line, shown));
        }
        !strict
    }
}

struct Rewriter<'a> {
    layout: &'a Layout,
    splitter: Splitter,
    writer: RowWriter<Vec<u8>>,
}

impl<'a> Rewriter<'a> {
    #[cold]
    fn new(Dialect { layout, format, .. }: Dialect<'a>, buffer: &mut Vec<u8>) -> Self {
        let writer = RowWriter::new(std::mem::take(buffer), format);
        Self { layout, splitter: Splitter::new(layout.delimiter), writer }
    }

    /// Returns the end of the row, or `None` if the text ends first.
    #[inline(never)]
    fn split(&mut self, text: &[u8], at: usize, noticed: &mut Noticed) -> Result<Option<usize>> {
        let end = match self.splitter.split(text, at) {
            Ok(end) if end - at <= MAX_ROW_BYTES => end,
            Ok(_) => return Err(row_too_long().at_line(line_at(text, at))),
            Err(OpenQuote::Stray(quote)) => return Err(open_quote(line_at(text, quote))),
            Err(OpenQuote::Unfinished(quote)) => {
                noticed.unfinished = Some((at, line_at(text, quote)));
                return Ok(None);
            }
        };
        for &(column, quote) in &self.splitter.multiline {
            if self.layout.columns[..2].contains(&column) {
                let message = "a start or end cell holds a line break: is a quote left open?";
                return Err(Error::input(message).at_line(line_at(text, quote)));
            }
            noticed.multiline_cells += 1;
            noticed.first_multiline.get_or_insert_with(|| line_at(text, quote));
        }
        Ok(Some(end))
    }

    /// Writes the row that was last split. Returns its place, the cells it lacks, and its words.
    #[inline(never)]
    fn rewrite(&mut self) -> (Range<usize>, usize, Cells<'_>) {
        let (row, width) = (&self.splitter, self.layout.names.len());
        let joined = (row.len() > width && row.filled_len() > width).then(|| {
            let extra = row.cells().skip(width).filter(|&cell| !is_blank(cell));
            let cells: Vec<_> =
                [row.cell(width - 1)].into_iter().chain(extra).map(Field::bytes).collect();
            cells.join(&self.layout.delimiter)
        });
        let own = row.cells().take(width - usize::from(joined.is_some())).map(Field::bytes);
        let from = self.writer.csv.get_ref().len();
        // Writing to memory cannot fail.
        self.writer.write(own.chain(joined.as_deref())).and_then(|()| self.writer.csv.flush()).ok();
        let place = from..self.writer.csv.get_ref().len() - 1;
        let cells = match joined {
            Some(_) => Cells::default(),
            None => self.layout.columns.map(|column| row.cell(column)),
        };
        (place, width.saturating_sub(row.len()), cells)
    }
}

pub(crate) fn open_quote(line: u64) -> Error {
    let message = "a quote opens here and is not closed, or its row is over the limit of 1 MiB; \
                   a quote inside a quoted cell must be doubled";
    Error::input(message).at_line(line)
}
