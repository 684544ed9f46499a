//! Scans a piece of a file into rows, and remembers how to write each row's cells back out.
//!
//! Most rows are *plain*: their bytes are already what must be written, so only their bounds are
//! kept. Any other row is split into cells and written afresh.
//!
//! A piece is scanned on the guess that it starts at a row. If the piece before turns out to end
//! inside quotes, its unfinished row is put in front, and the piece is scanned again.

use fearless_simd::Level;

use super::cells::OutputFormat;
use super::layout::Layout;
use super::lines::{count_line_ends, end_of_line, is_line_end, line_at};
use super::marks::Marks;
use super::plain_row::plain_row;
use super::rewrite::Rewriter;
use super::split::SPACES;
use crate::Error;
use crate::capacity::trim;
use crate::error::excerpt;
use crate::text::{Field, GROUP, TextBuffer};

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
    /// Passes the rows to `accept` in groups. It returns a bit for each invalid row.
    pub(crate) fn scan(&mut self, dialect: Dialect, mut accept: impl FnMut(&[Cells]) -> u32) {
        let Self { text, echoes, rewritten, short, noticed } = self;
        let (text, layout) = (&text[..], dialect.layout);
        echoes.clear();
        short.clear();
        rewritten.clear();
        *noticed = Noticed::default();
        let tab = if layout.delimiter == SPACES { b'\t' } else { b'\n' };
        let marked = [b'\n', b'\r', b'"', layout.delimiter, dialect.format.delimiter(), tab];
        let marks = Marks::find(dialect.level, text, marked);
        let (mut rewriter, mut group) = (None, [Cells::default(); GROUP]);

        let mut at = 0;
        while at < text.len() && noticed.fault.is_none() && noticed.unfinished.is_none() {
            let first = echoes.len();
            let stopped_early = loop {
                at += text[at..].iter().take_while(|&&byte| is_line_end(byte)).count();
                let Some(cells) = group.get_mut(echoes.len() - first).filter(|_| at < text.len())
                else {
                    break false;
                };
                let Some(end) = plain_row(text, at, &marks, dialect, cells) else { break true };
                echoes.push(Echo { from: at as u32, to: end as u32 });
                at = text.len().min(end + 1);
            };
            let mut invalid =
                if echoes.len() > first { accept(&group[..echoes.len() - first]) } else { 0 };
            while invalid != 0 {
                let row = first + invalid.trailing_zeros() as usize;
                invalid &= invalid - 1;
                if !noticed.invalid_row(text, echoes[row].from as usize, dialect.strict) {
                    echoes.truncate(row);
                    break;
                }
            }
            if !stopped_early || noticed.fault.is_some() {
                continue;
            }
            let rewriter = rewriter.get_or_insert_with(|| Rewriter::new(dialect, rewritten));
            let Some(end) = rewriter.split(text, at, noticed) else { break };
            if !rewriter.splitter.is_droppable() {
                let (place, lacking, cells) = rewriter.rewrite();
                if accept(&[cells]) == 0 || noticed.invalid_row(text, at, dialect.strict) {
                    short.extend((lacking > 0).then_some((echoes.len() as u32, lacking as u32)));
                    let [from, to] = [place.start, place.end].map(|at| (text.len() + at) as u32);
                    echoes.push(Echo { from, to });
                }
            }
            at = end;
        }

        let finished = noticed.unfinished.map_or(text.len(), |(row, _)| row);
        noticed.line_ends = count_line_ends(&text[..finished]);
        if let Some(Rewriter { writer, .. }) = rewriter {
            noticed.guarded = writer.guarded;
            *rewritten = writer.csv.into_inner().unwrap_or_default();
        }
        trim(&mut self.text);
        trim(&mut self.echoes);
        trim(&mut self.rewritten);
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
