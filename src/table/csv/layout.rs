//! What is known of a file before its first row, which of its lines are no rows, and what is odd
//! about those that are.

use super::split::{CellSplitter, Dialect, SPACES};
use crate::base::message::{Message, message};
use crate::base::numbers::counted_as;
use crate::table::input::lines::line_at;
use crate::words::spelling::trim;

pub(super) struct CsvLayout {
    pub(super) dialect: Dialect,
    pub(super) names: Vec<String>,
    /// The start, the end, the answer and the group. The start stands in for any that is not read.
    pub(super) columns: [usize; 4],
    pub(super) header: Header,
    pub(super) notes: Vec<Message>,
    /// The offset of the rows, from the file's first line that is not blank.
    pub(super) body: usize,
    /// Whether the whole file has nothing but blank cells and comments.
    pub(super) is_blank: bool,
}

/// The default is for a file that has none.
#[derive(Default)]
pub(super) struct Header {
    /// Its cells as the file has them, less any blank ones at the end.
    pub(super) cells: Vec<String>,
    pub(super) lines: u64,
    /// Whether its names could also be the words of a row.
    pub(super) could_be_row: bool,
    /// The cells of the rule under it. Without one, dashes are words like any others.
    pub(super) rule: Option<Vec<String>>,
    /// Whether a first column holds the rows' names, which it leaves out.
    pub(super) has_row_names: bool,
}

impl Header {
    pub(super) fn is_repeated_by(&self, row: &CellSplitter) -> bool {
        let is_name = |(column, name): (usize, &String)| {
            trim(row.cell(column).text()).eq_ignore_ascii_case(trim(name))
        };
        self.cells.iter().enumerate().all(is_name) && row.filled_len() == self.cells.len()
    }

    /// Whether a row has the same names in any order.
    pub(super) fn is_reordered_by(&self, row: &CellSplitter) -> bool {
        let own = || row.texts().take(row.filled_len()).map(trim);
        let has = |name: &String| own().any(|it| it.eq_ignore_ascii_case(trim(name)));
        self.cells.last().is_some_and(has)
            && sorted_names(own()) == sorted_names(self.cells.iter().map(|name| trim(name)))
    }
}

fn sorted_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names = Vec::from_iter(names.map(str::to_ascii_lowercase));
    names.sort_unstable();
    names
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

/// Right under the header, Markdown needs only one dash a cell. A bare `-|--` may be Morse code.
pub(super) fn is_short_rule(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-| ".contains(byte))
        && (line.contains(&b' ') || matches!(line, [b'|', .., b'|']))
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
}

/// Those of a chunk, or of a file's chunks so far.
#[derive(Default)]
pub(crate) struct Warnings {
    /// For each [`RowWarning`]: how often it was seen, and the line of the first.
    seen: [(usize, u64); 5],
    pub(super) line_ends_in_cells: u64,
    pub(super) invalid_rows: u64,
}

impl Warnings {
    #[inline]
    pub(super) fn see(&mut self, warning: RowWarning, text: &[u8], at: usize) {
        let (count, line) = &mut self.seen[warning as usize];
        if *count == 0 {
            *line = line_at(text, at);
        }
        *count += 1;
    }

    /// Adds those of a chunk that comes after so many `line_ends`.
    pub(crate) fn add(&mut self, chunk: &Self, line_ends: u64) {
        for ((count, line), (more, line_in_chunk)) in self.seen.iter_mut().zip(chunk.seen) {
            if *count == 0 {
                *line = line_ends + line_in_chunk;
            }
            *count += more;
        }
        self.line_ends_in_cells += chunk.line_ends_in_cells;
        self.invalid_rows += chunk.invalid_rows;
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = Message> {
        let note =
            |warning: RowWarning, [one, many]: [&str; 2], say: fn(String, u64) -> Message| {
                let (count, line) = self.seen[warning as usize];
                (count > 0).then(|| say(counted_as(count as u64, one, many), line))
            };
        [
            note(RowWarning::MultilineCell, ["cell spans", "cells span"], |cells, line| {
                message!("{cells} several lines, the first from line {line}")
            }),
            note(RowWarning::Padded, ["short row", "short rows"], |rows, line| {
                message!("padded {rows} with empty cells, the first on line {line}")
            }),
            note(
                RowWarning::HeaderDropped,
                ["repeated header", "repeated headers"],
                |rows, line| message!("dropped {rows}, the first on line {line}"),
            ),
            note(RowWarning::HeaderKept, ["row that repeats", "rows that repeat"], |rows, line| {
                message!(
                    "kept {rows} the header, whose names are words too, the first on line {line}"
                )
            }),
            note(RowWarning::Backslash, ["row has", "rows have"], |rows, line| {
                let seen = format!("{rows} a \\\" in a quoted cell, the first on line {line}");
                message!("{seen}; if it stands for a quote, give ", ["escape"], " as '\\'")
            }),
        ]
        .into_iter()
        .flatten()
    }
}
