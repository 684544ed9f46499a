//! The general way through a row: split it into cells, and write them afresh.

use super::dialect::Dialect;
use super::layout::Layout;
use super::oddities::{Oddities, Oddity};
use super::quotes::{ambiguous_backslash, unclosed};
use super::split::{Backslash, OpenQuote, Splitter, is_blank};
use super::write::RowWriter;
use crate::base::error::{Error, Result};
use crate::base::text::Field;
use crate::format::rows::{Cells, Noticed};
use crate::input::lines::{MAX_ROW_BYTES, line_at, row_too_long};

pub(super) struct Rewriter<'a> {
    layout: &'a Layout,
    splitter: Splitter,
    pub(super) writer: RowWriter<Vec<u8>>,
}

impl<'a> Rewriter<'a> {
    #[cold]
    pub(super) fn new(Dialect { layout, format, .. }: Dialect<'a>) -> Self {
        let writer = RowWriter::new(Vec::new(), format);
        Self { layout, splitter: Splitter::with_escape(layout.delimiter, layout.escape), writer }
    }

    /// Returns the end of the row, or else tells `noticed` why the scan must stop.
    #[inline(never)]
    pub(super) fn split(
        &mut self,
        text: &[u8],
        at: usize,
        noticed: &mut Noticed,
        oddities: &mut Oddities,
    ) -> Option<usize> {
        self.try_split(text, at, noticed, oddities).unwrap_or_else(|fault| {
            noticed.fault = Some(fault);
            None
        })
    }

    fn try_split(
        &mut self,
        text: &[u8],
        at: usize,
        noticed: &mut Noticed,
        oddities: &mut Oddities,
    ) -> Result<Option<usize>> {
        let end = match self.splitter.split(text, at) {
            Ok(end) if end - at <= MAX_ROW_BYTES => end,
            Ok(_) => return Err(row_too_long().at_line(line_at(text, at))),
            Err(OpenQuote::Stray(quote)) => return Err(unclosed(line_at(text, quote))),
            Err(OpenQuote::Unfinished(_)) => {
                noticed.unfinished = Some(at);
                return Ok(None);
            }
        };
        match self.splitter.backslash {
            Some(Backslash::MovesCells(cell)) => {
                return Err(ambiguous_backslash(line_at(text, cell)));
            }
            Some(Backslash::Harmless(cell)) => oddities.see(Oddity::Backslash, cell),
            None => {}
        }
        for &(column, quote) in &self.splitter.multiline {
            if self.layout.columns[..2].contains(&column) {
                let message = "a start or end cell holds a line break: is a quote left open?";
                return Err(Error::input(message).at_line(line_at(text, quote)));
            }
            oddities.see(Oddity::MultilineCell, quote);
        }
        Ok(Some(end))
    }

    /// Whether the line that was last split, at `at`, is to be answered.
    pub(super) fn is_row(&self, at: usize, oddities: &mut Oddities) -> bool {
        let (row, furniture) = (&self.splitter, &self.layout.furniture);
        if row.is_droppable() || furniture.is_decoration(row, self.layout.delimiter) {
            return false;
        }
        if !furniture.is_header(row) {
            return true;
        }
        let is_kept = furniture.header_could_be_row;
        oddities.see(if is_kept { Oddity::HeaderKept } else { Oddity::HeaderDropped }, at);
        is_kept
    }

    /// Writes the row that was last split. Returns its text, the cells it lacks, and its words.
    #[inline(never)]
    pub(super) fn rewrite(&mut self) -> (&[u8], usize, Cells<'_>) {
        let (row, width) = (&self.splitter, self.layout.names.len());
        let joined = (row.len() > width && row.filled_len() > width).then(|| {
            let mut joined = row.cell(width - 1).bytes().to_vec();
            for extra in row.cells().skip(width).filter(|&cell| !is_blank(cell)) {
                joined.push(self.layout.delimiter);
                joined.extend_from_slice(extra.bytes());
            }
            joined
        });
        let own = row.cells().take(width - usize::from(joined.is_some())).map(Field::bytes);
        let from = self.writer.csv.get_ref().len();
        // Writing to memory cannot fail.
        self.writer.write(own.chain(joined.as_deref())).and_then(|()| self.writer.csv.flush()).ok();
        let written = self.writer.csv.get_ref();
        let cells = match joined {
            Some(_) => Cells::default(),
            None => self.layout.columns.map(|column| row.cell(column)),
        };
        (&written[from..written.len() - 1], width.saturating_sub(row.len()), cells)
    }
}
