//! One of a file's first lines, as one delimiter would split it.

use super::quotes::Escape;
use super::split::{SPACES, Splitter};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::message;
use crate::input::lines::line_at;
use crate::word::spelling::{letter_count, normalise, trim};

/// A longer line is abridged, since twenty of them under five delimiters could pass a small cap.
const LONGEST_WHOLE: usize = 4 << 10;
const CELLS_KEPT: usize = 256;
const LETTERS_KEPT: usize = 64;

/// What the names of a table take for each column, with their copies and their plain forms.
const BYTES_PER_COLUMN: usize = 128;

/// The row that starts on the line.
#[derive(Clone)]
pub(super) struct Line {
    pub(super) start: usize,
    pub(super) end: usize,
    /// Of an abridged line, only the front of its first cells.
    pub(super) cells: Vec<String>,
    /// The number of cells.
    pub(super) width: usize,
    /// The same, less any blank ones at the end.
    pub(super) filled: usize,
    /// Whether a quote is left open, so that the cells were cut at each delimiter instead.
    pub(super) is_broken: bool,
}

impl Line {
    pub(super) fn of(row: &Splitter, start: usize, end: usize) -> Self {
        let cells = kept(row.cells().map(|cell| cell.text()), end - start);
        Self { start, end, cells, width: row.len(), filled: row.filled_len(), is_broken: false }
    }

    pub(super) fn broken(text: &str, start: usize, delimiter: u8) -> Self {
        let cells = text.split(delimiter as char);
        let (width, cells) = (cells.clone().count(), kept(cells, text.len()));
        Self { start, end: start + text.len(), cells, width, filled: width, is_broken: true }
    }

    pub(super) fn is_abridged(&self) -> bool {
        self.end - self.start > LONGEST_WHOLE
    }

    /// Such a line is never a title.
    pub(super) fn is_pair(&self) -> bool {
        self.filled == 2 && self.cells[..2].iter().all(|cell| normalise(cell).is_some())
    }

    /// A first cell such as `#` or `#12` is a column's name or a row's number.
    pub(super) fn is_comment(&self, delimiter: u8) -> bool {
        let first = trim(&self.cells[0]);
        let is_cell = match delimiter {
            SPACES => first != "#" && self.is_pair(),
            _ => self.filled > 1 && normalise(first).is_some(),
        };
        first.starts_with('#') && !is_cell
    }

    /// Whether the lines are the same, as far as both were kept.
    pub(super) fn repeats(&self, other: &Self) -> bool {
        let are_alike = |(one, other): (&str, &str)| {
            one.chars().take(LETTERS_KEPT).eq(other.chars().take(LETTERS_KEPT))
        };
        self.width == other.width && self.texts().zip(other.texts()).all(are_alike)
    }

    /// The length of a cell's word, if it holds one and was kept.
    pub(super) fn letters_in(&self, column: usize) -> Option<usize> {
        Some(letter_count(&normalise(self.cells.get(column)?)?))
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(String::as_str)
    }
}

fn kept<'a>(cells: impl Iterator<Item = &'a str>, line_bytes: usize) -> Vec<String> {
    if line_bytes <= LONGEST_WHOLE {
        return cells.map(str::to_owned).collect();
    }
    let front = |cell: &str| match cell.char_indices().nth(LETTERS_KEPT) {
        // The space keeps the front of a long text from passing for a word.
        Some((cut, _)) => format!("{} …", &cell[..cut]),
        None => cell.to_owned(),
    };
    cells.take(CELLS_KEPT).map(front).collect()
}

/// The text that lines were read from, and the memory that a table's names may take.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) text: &'a [u8],
    pub(super) escape: Escape,
    pub(super) memory: usize,
}

impl Source<'_> {
    /// The line with all its cells.
    pub(super) fn whole(&self, line: &Line, delimiter: u8) -> Result<Line> {
        self.check_width(line.width, line)?;
        let mut row = Splitter::with_escape(delimiter, self.escape);
        Ok(match row.split(&self.text[..line.end], line.start) {
            Ok(_) => {
                let cells = row.cells().map(|cell| cell.text().to_owned()).collect();
                Line { cells, ..*line }
            }
            Err(_) => line.clone(),
        })
    }

    /// Refuses a table that begins at `line`, if its columns do not fit.
    pub(super) fn check_width(&self, columns: usize, line: &Line) -> Result<()> {
        if columns * BYTES_PER_COLUMN <= self.memory {
            return Ok(());
        }
        let message = message!("a table of {columns} columns needs a larger ", ["memory"]);
        Err(Error::new(ErrorKind::Resources, message).at_line(line_at(self.text, line.start)))
    }
}
