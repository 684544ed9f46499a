//! What is known of a file before its first row, which of its lines are no rows, and what is odd
//! about those that are.

use super::split::{CellSplitter, QuoteEscape, SPACES};
use crate::base::error::counted;
use crate::base::message::{Message, message};
use crate::table::column_names::InputRowKind;
use crate::table::input::lines::line_at;
use crate::words::spelling::trim;

pub(super) struct CsvLayout {
    pub(super) delimiter: u8,
    pub(super) escape: QuoteEscape,
    /// Whether a cell may be a pronunciation between slashes.
    pub(super) has_sounds: bool,
    pub(super) names: Vec<String>,
    /// Whether a first column holds the rows' names, which the header leaves out.
    pub(super) has_row_names: bool,
    /// The start, the end, the answer and the group. The start stands in for any that is not read.
    pub(super) columns: [usize; 4],
    /// False if the first two only stand in for constants.
    pub(super) has_words: bool,
    /// Which of those four the job reads.
    pub(super) is_read: [bool; 4],
    pub(super) non_data: NonDataLines,
    pub(super) notes: Vec<Message>,
    /// The lines that the header takes, if there is one.
    pub(super) header_lines: u64,
    /// The offset of the rows, from the file's first line that is not blank.
    pub(super) body: usize,
}

impl CsvLayout {
    pub(super) fn splitter(&self) -> CellSplitter {
        CellSplitter::with_escape(self.delimiter, self.escape).with_sounds(self.has_sounds)
    }
}

#[derive(Default)]
pub(super) struct NonDataLines {
    /// The header's cells as the file has them, less any blank ones at the end. Empty without one.
    pub(super) header: Vec<String>,
    /// Whether the header's names could also be the words of a row.
    pub(super) header_could_be_row: bool,
    /// Whether the header has a rule under it. If not, dashes are words like any others.
    pub(super) is_ruled: bool,
}

impl NonDataLines {
    pub(super) fn is_decoration(&self, row: &CellSplitter, delimiter: u8) -> bool {
        is_border(row, delimiter) || self.is_ruled && is_rule(row.texts(), delimiter)
    }

    pub(super) fn is_header(&self, row: &CellSplitter) -> bool {
        // Where files were joined, a byte order mark hides the first quote.
        let is_name = |(column, name): (usize, &String)| {
            trim(row.cell(column).text()).trim_matches('"').eq_ignore_ascii_case(trim(name))
        };
        self.header.iter().enumerate().all(is_name) && row.filled_len() == self.header.len()
    }
}

/// The dashes under the header of a Markdown or PowerShell table.
pub(super) fn is_rule<'a>(mut cells: impl Iterator<Item = &'a str> + Clone, delimiter: u8) -> bool {
    let made_of = |signs: &str| cells.clone().all(|cell| cell.chars().all(|it| signs.contains(it)));
    match delimiter {
        b'|' if made_of("-: ") => {
            let is_framed = cells.clone().next() == Some("");
            cells
                .any(|cell| cell.contains("---") || cell.contains(':') || is_framed && cell == "--")
        }
        SPACES => made_of("-") && cells.any(|cell| cell.len() > 2),
        _ => false,
    }
}

/// A line of psql's or MySQL's that has no bar in it: `+---+---+`, `(2 rows)` or `2 rows in set`.
pub(super) fn is_border(row: &CellSplitter, delimiter: u8) -> bool {
    if delimiter != b'|' || row.len() != 1 {
        return false;
    }
    let line = trim(row.cell(0).text());
    let after_count = line.trim_start_matches(|it: char| it == '(' || it.is_ascii_digit());
    line.contains("-+") && line.chars().all(|it| matches!(it, '-' | '+'))
        || [" row)", " rows)"].contains(&after_count)
        || [" row in set", " rows in set"].iter().any(|words| after_count.starts_with(words))
}

#[derive(Clone, Copy)]
pub(super) enum RowWarning {
    MultilineCell,
    Padded,
    HeaderDropped,
    HeaderKept,
    Backslash,
    Invalid,
}

const ALL: [RowWarning; 6] = {
    use RowWarning::*;
    [MultilineCell, Padded, HeaderDropped, HeaderKept, Backslash, Invalid]
};

#[derive(Clone, Copy, Default)]
struct WarningCount {
    count: u64,
    /// The first one's offset in a chunk, or its line in a file.
    first: u64,
}

/// Those of one chunk.
#[derive(Default)]
pub(crate) struct ChunkWarnings {
    counts: [WarningCount; ALL.len()],
    pub(super) line_ends_in_cells: u64,
}

impl ChunkWarnings {
    #[inline]
    pub(super) fn see(&mut self, warning: RowWarning, offset: usize) {
        let seen = &mut self.counts[warning as usize];
        if seen.count == 0 {
            seen.first = offset as u64;
        }
        seen.count += 1;
    }
}

/// Those of a file so far.
#[derive(Default)]
pub(super) struct FileWarnings([WarningCount; ALL.len()]);

impl FileWarnings {
    /// Adds those of the chunk `text`, which comes after `line_ends`.
    pub(super) fn add(&mut self, chunk: &ChunkWarnings, text: &[u8], line_ends: u64) {
        for (all, more) in self.0.iter_mut().zip(chunk.counts) {
            if all.count == 0 && more.count > 0 {
                all.first = line_ends + line_at(text, more.first as usize);
            }
            all.count += more.count;
        }
    }

    pub(super) fn notes(&self, rows: u64, reads: InputRowKind) -> impl Iterator<Item = Message> {
        let seen = ALL.into_iter().zip(self.0).filter(|(_, seen)| seen.count > 0);
        seen.filter_map(move |(warning, seen)| note(warning, seen, rows, reads))
    }
}

fn note(
    warning: RowWarning,
    WarningCount { count, first }: WarningCount,
    rows: u64,
    reads: InputRowKind,
) -> Option<Message> {
    let some = |one, many| counted(count as usize, one, many);
    Some(match warning {
        RowWarning::MultilineCell => {
            let cells = some("cell spans", "cells span");
            message!("{cells} several lines, the first from line {first}")
        }
        RowWarning::Padded => {
            let rows = some("short row", "short rows");
            message!("padded {rows} with empty cells, the first on line {first}")
        }
        RowWarning::HeaderDropped => {
            let headers = some("repeated header", "repeated headers");
            message!("dropped {headers}, the first on line {first}")
        }
        RowWarning::HeaderKept => {
            let rows = some("row that repeats", "rows that repeat");
            message!("kept {rows} the header, whose names are words too, the first on line {first}")
        }
        RowWarning::Backslash => {
            let rows = some("row has", "rows have");
            message!(
                "{rows} a \\\" in a quoted cell, the first on line {first}; if it stands for a \
                 quote, give ",
                ["escape"],
                " as '\\'"
            )
        }
        RowWarning::Invalid if 2 * count <= rows => return None,
        RowWarning::Invalid => {
            let columns = match reads {
                InputRowKind::Words => message!(["word"]),
                _ => message!(["start"], ", ", ["end"]),
            };
            message!("most rows are invalid; if the file was misread, see ", ["delimiter"], ", ")
                .then(columns)
                .then(message!(", ", ["header"], ", ", ["escape"], " and ", ["encoding"]))
        }
    })
}
