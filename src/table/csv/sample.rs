//! The first lines of a file, seen under each delimiter that it might use, and which of them is its header.

use std::cmp::Reverse;

use super::layout::is_border;
use super::split::{CellSplitter, Dialect, SPACES, UnclosedQuote, is_fence};
use crate::base::formula::is_unsigned_number;
use crate::base::text::PaddedStr;
use crate::table::column_names::{HeaderSign, ReadOptions};
use crate::table::input::lines::{MAX_ROW_BYTES, SAMPLE_BYTES, end_of_line, is_line_end};
use crate::words::sounds::is_slashed;
use crate::words::spelling::{letter_count, normalise, trim};

/// The header is sought in this many non-blank lines.
const SAMPLE_LINES: usize = 20;

/// Where the first line at or after `at` that is not blank starts.
pub(super) fn next_line(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += text[at..].iter().position(|&byte| !is_line_end(byte))?;
        let end = end_of_line(text, at);
        let line = PaddedStr::within(text, at..end);
        let is_empty = line.text().split([',', ';', '|']).all(|cell| trim(cell).is_empty());
        if !is_empty && !is_fence(line.bytes()) {
            return Some(at);
        }
        at = end;
    }
}

/// The same lines under each delimiter.
pub(super) struct CsvSamples<'a> {
    pub(super) all: Vec<CsvSample>,
    text: &'a [u8],
    options: &'a ReadOptions,
    /// The end of the lines so far, and their number.
    end: usize,
    count: usize,
    /// Whether a cell's quote is open that more text may close.
    pub(super) is_in_quotes: bool,
}

impl<'a> CsvSamples<'a> {
    /// Samples with no lines yet, which are to be taken from `at` on.
    pub(super) fn new(
        text: &'a [u8],
        at: usize,
        delimiters: &[u8],
        options: &'a ReadOptions,
    ) -> Self {
        let (escape, has_sounds) = (options.escape, options.reads_sounds());
        let dialects =
            delimiters.iter().map(|&delimiter| Dialect { delimiter, escape, has_sounds });
        let all = dialects.map(|dialect| CsvSample { dialect, lines: Vec::new() }).collect();
        Self { all, text, options, end: at, count: 0, is_in_quotes: false }
    }

    /// Adds the next line, if there is one and it is wanted. Lines inside a cell that any of the
    /// delimiters shows to be quoted are left out of all. Between spaces, a cell goes on in the
    /// next line only if `spaces_quote_lines`.
    pub(super) fn add_line(&mut self, spaces_quote_lines: bool) -> bool {
        if self.has_all_lines() {
            return false;
        }
        // A long row would be held once for each delimiter.
        if let Some(delimiter) = self.settled_delimiter() {
            self.all.retain(|sample| sample.dialect.delimiter == delimiter);
        }
        let text = self.text;
        let Some(start) = next_line(text, self.end).filter(|&it| it < SAMPLE_BYTES) else {
            self.end = text.len();
            return false;
        };
        let line_end = end_of_line(text, start);
        let row_limit = match text.get(..=start + MAX_ROW_BYTES) {
            Some(within) => memchr::memrchr2(b'\n', b'\r', within).unwrap_or(0).max(line_end),
            None => text.len(),
        };
        (self.end, self.count) = (line_end, self.count + 1);
        for CsvSample { dialect, lines } in &mut self.all {
            let spans_lines = dialect.delimiter != SPACES || spaces_quote_lines;
            let mut cells = CellSplitter::of(*dialect);
            let end = cells.split(&text[..if spans_lines { row_limit } else { line_end }], start);
            match end {
                Ok(end) => self.end = self.end.max(end),
                Err(_) => cells.split_despite_quotes(&text[start..line_end]),
            }
            let may_close = spans_lines && text.len() <= start + MAX_ROW_BYTES;
            self.is_in_quotes |= may_close && matches!(end, Err(UnclosedQuote::Unfinished(_)));
            if end.is_err() || !(cells.is_droppable() || is_border(&cells, dialect.delimiter)) {
                let line = SampleLine::new(cells, dialect.delimiter, self.options);
                let (end, is_broken) = (end.unwrap_or(line_end), end.is_err());
                lines.push(SampleLine { start, end, is_broken, ..line });
            }
        }
        true
    }

    /// Whether more text could not add to the lines.
    pub(super) fn has_all_lines(&self) -> bool {
        self.count == SAMPLE_LINES || self.end >= SAMPLE_BYTES
    }

    /// The sample whose delimiter fits best, for a file whose header does not settle it.
    pub(super) fn likeliest(&self) -> &CsvSample {
        let fit = |sample: &&CsvSample| {
            let split = sample.rows().filter(|line| line.width() > 1);
            let weight = if sample.is_spaced() { 1 } else { 2 };
            let clean_cells: usize = split.clone().map(|line| line.clean).sum();
            Reverse((weight * split.count(), weight, clean_cells))
        };
        self.all.iter().min_by_key(fit).unwrap_or(&self.all[0])
    }

    /// The first line that has the names of the columns to read and only titles above it, and its sample.
    pub(super) fn known_header(&self) -> Option<(&CsvSample, usize)> {
        let lines = self.all.iter().flat_map(|it| (0..it.lines.len()).map(move |at| (it, at)));
        let headers = lines.filter(|&(sample, at)| match sample.lines[at].sign {
            Some(HeaderSign::Pair(pair)) => {
                !self.would_lose_rows(sample, at, pair) && !self.is_prose(sample, at, pair)
            }
            Some(HeaderSign::OneName) => self.can_head_words(sample, at),
            None => false,
        });
        // A comment may describe the columns, or be the header itself.
        headers.min_by_key(|&(sample, at)| {
            let SampleLine { sign, is_comment, start, .. } = sample.lines[at];
            (matches!(sign, Some(HeaderSign::OneName)), sample.is_spaced(), is_comment, start)
        })
    }

    /// That of a header which no later line could outrank.
    fn settled_delimiter(&self) -> Option<u8> {
        let (sample, at) = self.known_header().filter(|(sample, _)| !sample.is_spaced())?;
        let SampleLine { sign, is_comment, .. } = sample.lines[at];
        (matches!(sign, Some(HeaderSign::Pair(_))) && !is_comment)
            .then_some(sample.dialect.delimiter)
    }

    /// Whether a line with one column's name is the header, and not one of the words.
    fn can_head_words(&self, sample: &CsvSample, at: usize) -> bool {
        let (header, likeliest) = (&sample.lines[at], self.likeliest());
        let fits = match sample.dialect.delimiter {
            SPACES => likeliest.is_spaced() && !likeliest.is_mostly_unsplit(),
            delimiter => header.width() > 1 || delimiter == b',' || self.all.len() == 1,
        };
        let is_word =
            |cell: &str| normalise(cell).is_some() || sample.dialect.has_sounds && is_slashed(cell);
        let is_row =
            |line: &SampleLine| line.filled == header.filled && line.cells.texts().any(is_word);
        let is_lone_word = |line: &&SampleLine| line.filled == 1 && line.letters_in(0).is_some();
        fits && sample.above(at).filter(is_lone_word).count() < 2 && !sample.above(at).any(is_row)
    }

    /// Whether the lines above are rows, and this one is merely a pair such as `from,to`.
    fn would_lose_rows(&self, sample: &CsvSample, at: usize, pair: [usize; 2]) -> bool {
        let (header, by_numbers) = (&sample.lines[at], self.options.chooses_by_numbers());
        let alike = || {
            let as_wide = sample.above(at).filter(|line| line.width() == header.width());
            as_wide.filter_map(|line| Some((line, line.lengths(pair)?)))
        };
        let shares_numbers = |line: &SampleLine| {
            line.cells.texts().zip(header.cells.texts()).any(|(a, b)| is_number(a) && is_number(b))
        };
        sample.above(at).any(|line| line.is_pair)
            || alike().any(|(line, _)| by_numbers || shares_numbers(line))
            || alike().filter(|(_, [one, other])| one == other).count() > 1
    }

    /// A title such as "Ladders from cat to dog" has the names too, but not the shape of the rows.
    fn is_prose(&self, sample: &CsvSample, at: usize, [start, end]: [usize; 2]) -> bool {
        if !sample.is_spaced() {
            return false;
        }
        let (header, below) = (&sample.lines[at], &sample.lines[at + 1..]);
        let fits = |line: &&SampleLine| line.width() == header.width() || line.is_numbered(header);
        let fitting = below.iter().filter(fits).count();
        if self.likeliest().is_spaced() {
            return start.abs_diff(end) > 1 && 2 * fitting < below.len();
        }
        let mut all_lines = self.all.iter().flat_map(|other| &other.lines);
        2 * fitting <= below.len() || all_lines.any(|it| it.start < header.start && it.is_pair)
    }
}

pub(super) struct CsvSample {
    pub(super) dialect: Dialect,
    pub(super) lines: Vec<SampleLine>,
}

impl CsvSample {
    pub(super) fn is_spaced(&self) -> bool {
        self.dialect.delimiter == SPACES
    }

    /// The lines that are not comments.
    pub(super) fn rows(&self) -> impl Iterator<Item = &SampleLine> + Clone {
        self.above(self.lines.len())
    }

    /// The same above one line.
    fn above(&self, at: usize) -> impl Iterator<Item = &SampleLine> + Clone {
        self.lines[..at].iter().filter(|line| !line.is_comment)
    }

    /// The commonest number of cells in the lines that split at all. The earliest breaks a tie.
    pub(super) fn usual_width(&self) -> usize {
        let widths = self.rows().map(SampleLine::width).filter(|&width| width > 1);
        let times = |width: &usize| Reverse(widths.clone().filter(|other| other == width).count());
        let fullest = self.rows().map(|line| line.filled).max().unwrap_or(0);
        widths.clone().min_by_key(times).unwrap_or(1).min(fullest.max(2))
    }

    pub(super) fn is_mostly_unsplit(&self) -> bool {
        2 * self.rows().filter(|line| line.filled > 1).count() <= self.rows().count()
    }
}

/// The row that starts on a line.
pub(super) struct SampleLine {
    pub(super) cells: CellSplitter,
    pub(super) start: usize,
    pub(super) end: usize,
    /// The number of cells, less any blank ones at the end.
    pub(super) filled: usize,
    /// How many of them hold no other delimiter.
    pub(super) clean: usize,
    /// Whether a quote is left open, so that the cells are cut at each delimiter instead.
    pub(super) is_broken: bool,
    /// Such a line is never a title.
    pub(super) is_pair: bool,
    pub(super) is_comment: bool,
    pub(super) sign: Option<HeaderSign>,
}

impl SampleLine {
    fn new(cells: CellSplitter, delimiter: u8, options: &ReadOptions) -> Self {
        let (first, filled) = (trim(cells.cell(0).text()), cells.filled_len());
        let is_word = |column| normalise(cells.cell(column).text()).is_some();
        let is_pair = filled == 2 && is_word(0) && is_word(1);
        // A first cell such as `#` or `#12` is a column's name or a row's number.
        let is_cell = match delimiter {
            SPACES => first != "#" && is_pair,
            _ => filled > 1 && is_word(0),
        };
        Self {
            start: 0,
            end: 0,
            filled,
            clean: cells.texts().filter(|cell| !cell.contains(['\t', ',', ';', '|'])).count(),
            is_broken: false,
            is_pair,
            is_comment: first.starts_with('#') && !is_cell,
            sign: options.header_sign(cells.texts()),
            cells,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn cell(&self, column: usize) -> &str {
        trim(self.cells.cell(column).text())
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.cells.texts().map(str::to_owned).collect()
    }

    /// The length of the word in a column, if that holds one.
    pub(super) fn letters_in(&self, column: usize) -> Option<usize> {
        Some(letter_count(&normalise(self.cell(column))?))
    }

    pub(super) fn lengths(&self, [one, other]: [usize; 2]) -> Option<[usize; 2]> {
        Some([self.letters_in(one)?, self.letters_in(other)?])
    }

    /// Whether it has no number, and a name over some column of them.
    pub(super) fn heads_numbers(&self, below: &[Self]) -> bool {
        let is_name = |column| self.cell(column).starts_with(char::is_alphabetic);
        let has_numbers = |column| below.iter().all(|row| is_number(row.cell(column)));
        !below.is_empty()
            && !self.cells.texts().any(is_number)
            && (0..self.width()).any(|column| is_name(column) && has_numbers(column))
    }

    /// Whether it has a number before the header's columns, as R's `write.table` gives it.
    pub(super) fn is_numbered(&self, header: &Self) -> bool {
        // R tells repeated rows apart as `7.1`, but a date is no row's number.
        let first = self.cell(0);
        self.width() == header.width() + 1 && is_number(first) && first.parse::<f64>().is_ok()
    }

    /// Whether it begins with a `#` that no row has a cell for, as NumPy's `savetxt` writes it.
    pub(super) fn has_spare_mark(&self, below: &[Self]) -> bool {
        let widths = below.iter().filter(|row| !row.is_comment).map(|row| row.width() + 1);
        self.cell(0) == "#" && widths.max() == Some(self.width())
    }

    /// An empty last cell is more likely a separator at the line's end. A row that goes on with
    /// another number is as likely one with a cell too many.
    pub(super) fn heads_row_names(&self, below: &[Self]) -> bool {
        let rows = || below.iter().filter(|row| !row.cells.texts().eq(self.cells.texts()));
        let full = rows().filter(|row| row.filled == row.width()).count();
        rows().all(|row| row.is_numbered(self) && !is_number(row.cell(1)))
            && 2 * full > rows().count()
    }
}

fn is_number(cell: &str) -> bool {
    is_unsigned_number(trim(cell).as_bytes())
}
