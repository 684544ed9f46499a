//! The first lines of a file, seen under each delimiter that it might use, and which of them is its header.

use std::cmp::Reverse;

use super::layout::is_border;
use super::split::{CellSplitter, QuoteEscape, SPACES, UnclosedQuote, can_delimit, is_fence};
use crate::base::formula::is_unsigned_number;
use crate::base::text::PaddedStr;
use crate::table::column_names::{HeaderNames, InputRowKind, ReadOptions, column_number, is_mark};
use crate::table::input::lines::{MAX_ROW_BYTES, SAMPLE_BYTES, end_of_line, is_line_end};
use crate::words::sounds::is_slashed;
use crate::words::spelling::{letter_count, normalise, trim};

/// The header is sought in this many non-blank lines.
const SAMPLE_LINES: usize = 20;
/// In order of preference. Spaces come last, as any prose has them.
pub(super) const DELIMITERS: [u8; 5] = [b'\t', b',', b';', b'|', SPACES];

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
    pub(super) all: Vec<CsvSample<'a>>,
    text: &'a [u8],
    /// The end of the lines so far, and their number.
    end: usize,
    count: usize,
    /// Whether a cell between spaces can go on in the next line. In most files such a quote is
    /// only text, and waiting for it to close would hold their rows back.
    spaces_quote_lines: bool,
    /// Whether a cell's quote is open that more text may close.
    is_in_quotes: bool,
}

impl<'a> CsvSamples<'a> {
    /// Samples with no lines yet, which are to be taken from `at` on.
    pub(super) fn new(
        text: &'a [u8],
        at: usize,
        delimiters: &[u8],
        spaces_quote_lines: bool,
    ) -> Self {
        let sample = |&delimiter: &u8| CsvSample { delimiter, lines: Vec::new() };
        let all = delimiters.iter().map(sample).collect();
        Self { all, text, end: at, count: 0, spaces_quote_lines, is_in_quotes: false }
    }

    /// Adds the next line, if there is one and it is wanted. Lines inside a cell that any of the
    /// delimiters shows to be quoted are left out of all.
    pub(super) fn add_line(&mut self, options: &ReadOptions) -> bool {
        if self.has_all_lines() {
            return false;
        }
        let text = self.text;
        let Some(start) = next_line(text, self.end).filter(|&it| it < SAMPLE_BYTES) else {
            self.end = text.len();
            return false;
        };
        let line_end = end_of_line(text, start);
        let row_limit = line_end.max(line_end_before(text, start + MAX_ROW_BYTES));
        (self.end, self.count) = (line_end, self.count + 1);
        for sample in &mut self.all {
            let spans_lines = sample.delimiter != SPACES || self.spaces_quote_lines;
            let reach = &text[..if spans_lines { row_limit } else { line_end }];
            match sample.add_line(reach, start, options) {
                Ok(end) => self.end = self.end.max(end),
                Err(UnclosedQuote::Stray(_)) => {}
                Err(UnclosedQuote::Unfinished(_)) => {
                    self.is_in_quotes |= spans_lines && text.len() <= start + MAX_ROW_BYTES;
                }
            }
        }
        true
    }

    fn has_all_lines(&self) -> bool {
        self.count == SAMPLE_LINES || self.end >= SAMPLE_BYTES
    }

    /// Whether more text could change the lines so far.
    pub(super) fn is_in_quotes(&self) -> bool {
        self.is_in_quotes
    }

    /// Whether more text could neither change the lines nor add to them.
    pub(super) fn is_complete(&self) -> bool {
        self.has_all_lines() && !self.is_in_quotes
    }

    /// The sample whose delimiter fits best, for a file whose header does not settle it.
    pub(super) fn likeliest(&self) -> &CsvSample<'a> {
        let fit = |sample: &&CsvSample| {
            let split = sample.rows().filter(|line| line.width > 1);
            let weight = if sample.delimiter == SPACES { 1 } else { 2 };
            let clean_cells: usize = split.clone().map(|line| line.clean).sum();
            Reverse((weight * split.count(), weight, clean_cells))
        };
        self.all.iter().min_by_key(fit).unwrap_or(&self.all[0])
    }
}

/// The last place up to `limit` at which a line or the text ends.
fn line_end_before(text: &[u8], limit: usize) -> usize {
    match text.get(..=limit) {
        Some(within) => memchr::memrchr2(b'\n', b'\r', within).unwrap_or(0),
        None => text.len(),
    }
}

pub(super) struct CsvSample<'a> {
    pub(super) delimiter: u8,
    pub(super) lines: Vec<SampleLine<'a>>,
}

impl<'a> CsvSample<'a> {
    /// Returns where the row ends.
    fn add_line(
        &mut self,
        text: &'a [u8],
        start: usize,
        options: &ReadOptions,
    ) -> Result<usize, UnclosedQuote> {
        let (escape, has_sounds) = (QuoteEscape::new(options.escape), options.reads_sounds());
        let source = DelimitedText { text, delimiter: self.delimiter, escape, has_sounds };
        let mut row = source.splitter();
        let outcome = row.split(text, start);
        self.lines.push(match outcome {
            Ok(_) if row.is_droppable() || is_border(&row, self.delimiter) => return outcome,
            Ok(end) => SampleLine::new(source, &row, start, end),
            Err(_) => SampleLine::broken(source, start, end_of_line(text, start)),
        });
        outcome
    }

    /// The lines that are not comments.
    pub(super) fn rows(&self) -> impl Iterator<Item = &SampleLine<'a>> + Clone {
        self.lines.iter().filter(|line| !line.is_comment)
    }

    /// The commonest number of cells in the lines that split at all. The earliest breaks a tie.
    pub(super) fn usual_width(&self) -> usize {
        let widths = self.rows().map(|line| line.width).filter(|&width| width > 1);
        let times = |width: &usize| Reverse(widths.clone().filter(|other| other == width).count());
        widths.clone().min_by_key(times).unwrap_or(1)
    }

    pub(super) fn is_mostly_unsplit(&self) -> bool {
        2 * self.rows().filter(|line| line.filled > 1).count() <= self.rows().count()
    }
}

/// A text and a way to read it.
#[derive(Clone, Copy)]
pub(super) struct DelimitedText<'a> {
    pub(super) text: &'a [u8],
    pub(super) delimiter: u8,
    pub(super) escape: QuoteEscape,
    pub(super) has_sounds: bool,
}

impl DelimitedText<'_> {
    pub(super) fn splitter(self) -> CellSplitter {
        CellSplitter::with_escape(self.delimiter, self.escape).with_sounds(self.has_sounds)
    }
}

/// The row that starts on the line. It keeps no cells, since those of twenty long lines under five
/// delimiters could pass a small cap.
pub(super) struct SampleLine<'a> {
    source: DelimitedText<'a>,
    pub(super) start: usize,
    pub(super) end: usize,
    /// The number of cells.
    pub(super) width: usize,
    /// The same, less any blank ones at the end.
    pub(super) filled: usize,
    /// How many of them hold no other delimiter.
    pub(super) clean: usize,
    /// Whether a quote is left open, so that the cells are cut at each delimiter instead.
    pub(super) is_broken: bool,
    /// Such a line is never a title.
    pub(super) is_pair: bool,
    pub(super) is_comment: bool,
    pub(super) starts_with_word: bool,
    pub(super) starts_with_number: bool,
}

impl<'a> SampleLine<'a> {
    pub(super) fn new(
        source: DelimitedText<'a>,
        row: &CellSplitter,
        start: usize,
        end: usize,
    ) -> Self {
        let (first, filled) = (trim(row.cell(0).text()), row.filled_len());
        let starts_with_word = normalise(first).is_some();
        let is_pair = filled == 2 && starts_with_word && letters_in(row, 1).is_some();
        // A first cell such as `#` or `#12` is a column's name or a row's number.
        let is_cell = match source.delimiter {
            SPACES => first != "#" && is_pair,
            _ => filled > 1 && starts_with_word,
        };
        Self {
            source,
            start,
            end,
            width: row.len(),
            filled,
            clean: row.texts().filter(|cell| !cell.contains(['\t', ',', ';', '|'])).count(),
            is_broken: false,
            is_pair,
            is_comment: first.starts_with('#') && !is_cell,
            starts_with_word,
            // R tells repeated rows apart as `7.1`, but a date is no row's number.
            starts_with_number: is_number(first) && first.parse::<f64>().is_ok(),
        }
    }

    pub(super) fn broken(source: DelimitedText<'a>, start: usize, end: usize) -> Self {
        let mut row = source.splitter();
        row.split_despite_quotes(&source.text[start..end]);
        Self { is_broken: true, ..Self::new(source, &row, start, end) }
    }

    /// Splits the line again.
    pub(super) fn cells(&self) -> CellSplitter {
        let (mut row, text) = (self.source.splitter(), &self.source.text[self.start..self.end]);
        if self.is_broken || row.split(text, 0).is_err() {
            row.split_despite_quotes(text);
        }
        row
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.cells().texts().map(str::to_owned).collect()
    }

    pub(super) fn has_word(&self) -> bool {
        self.cells()
            .texts()
            .any(|cell| normalise(cell).is_some() || self.source.has_sounds && is_slashed(cell))
    }

    /// The lengths of the words in two columns, if both hold one.
    pub(super) fn lengths(&self, [one, other]: [usize; 2]) -> Option<[usize; 2]> {
        let row = self.cells();
        Some([letters_in(&row, one)?, letters_in(&row, other)?])
    }

    pub(super) fn is_of_one_length(&self, columns: [usize; 2]) -> bool {
        self.lengths(columns).is_some_and(|[one, other]| one == other)
    }

    pub(super) fn repeats(&self, other: &Self) -> bool {
        self.width == other.width && self.cells().texts().eq(other.cells().texts())
    }

    /// Whether both have a number in the same column.
    pub(super) fn shares_numbers(&self, other: &Self) -> bool {
        self.cells().texts().zip(other.cells().texts()).any(|(a, b)| is_number(a) && is_number(b))
    }
}

fn letters_in(row: &CellSplitter, column: usize) -> Option<usize> {
    Some(letter_count(&normalise(row.cell(column).text())?))
}

fn is_number(cell: &str) -> bool {
    is_unsigned_number(trim(cell).as_bytes())
}

/// The first line that has the names of the columns to read, and only titles above it.
pub(super) fn named_header<'s>(
    samples: &'s CsvSamples,
    options: &ReadOptions,
) -> Option<(&'s CsvSample<'s>, usize)> {
    // A column number says nothing about which line is the header.
    let is_name = |choice: &&str| column_number(choice).is_none();
    let named = options.chosen().map(|choice| choice.filter(is_name));
    let columns_of = |line: &SampleLine| {
        let row = line.cells();
        let names = HeaderNames::sought(row.texts(), options);
        if named == [None; 2] {
            let answers = Some(&options.answers).filter(|it| it.iter().any(|it| is_name(&&**it)));
            let by_number =
                || names.answer(answers?).and(names.words(options.reads, options.chosen()));
            return names.words(options.reads, named).or_else(by_number);
        }
        let mut columns = named.iter().flatten().map(|name| names.chosen(name));
        let first = columns.next()??;
        Some([first, columns.next().unwrap_or(Some(first))?])
    };
    let by_numbers = named == [None; 2] && !options.chosen().contains(&None);
    let is_header = |sample: &CsvSample, at: usize| {
        columns_of(&sample.lines[at]).is_some_and(|pair| match options.reads {
            InputRowKind::Words => can_head_words(samples, sample, at),
            _ => {
                !would_lose_rows(sample, at, pair, by_numbers)
                    && !is_prose(samples, sample, at, pair)
            }
        })
    };
    likeliest_header(samples, is_header)
}

/// The same for a file that has one endpoint or neither, so that any one of the `marks` will do.
pub(super) fn marked_header<'s>(
    samples: &'s CsvSamples,
    marks: &[String],
) -> Option<(&'s CsvSample<'s>, usize)> {
    likeliest_header(samples, |sample, at| {
        !marks.is_empty()
            && sample.lines[at].cells().texts().any(|cell| is_mark(cell, marks))
            && can_head_words(samples, sample, at)
    })
}

fn likeliest_header<'s>(
    samples: &'s CsvSamples,
    is_header: impl Fn(&CsvSample, usize) -> bool,
) -> Option<(&'s CsvSample<'s>, usize)> {
    let candidate = |sample: &'s CsvSample<'s>| {
        let mut headers = (0..sample.lines.len()).filter(|&at| is_header(sample, at));
        // A comment may describe the columns, or be the header itself.
        let first = headers.next()?;
        let is_comment = |&at: &usize| sample.lines[at].is_comment;
        let real = is_comment(&first).then(|| headers.find(|at| !is_comment(at))).flatten();
        Some((sample, real.unwrap_or(first)))
    };
    let rank = |&(sample, at): &(&CsvSample, usize)| {
        let line = &sample.lines[at];
        (sample.delimiter == SPACES, line.is_comment, line.start)
    };
    samples.all.iter().filter_map(candidate).min_by_key(rank)
}

/// Whether `line` has a name over some column of numbers.
pub(super) fn heads_numbers(line: &SampleLine, below: &[SampleLine]) -> bool {
    let rows = Vec::from_iter(below.iter().map(SampleLine::cells));
    let has_numbers = |column| rows.iter().all(|row| is_number(row.cell(column).text()));
    let is_name = |cell: &str| trim(cell).starts_with(char::is_alphabetic);
    !rows.is_empty()
        && line.cells().texts().enumerate().any(|it| is_name(it.1) && has_numbers(it.0))
}

/// Whether a row has a number before the header's columns, as R's `write.table` gives it.
pub(super) fn is_numbered(row: &SampleLine, header: &SampleLine) -> bool {
    row.width == header.width + 1 && row.starts_with_number
}

/// An empty last cell is more likely a separator at the line's end. A row that goes on with another
/// number is as likely one with a cell too many.
pub(super) fn has_row_names(header: &SampleLine, below: &[SampleLine]) -> bool {
    let rows = || below.iter().filter(|row| !row.repeats(header));
    let is_named = |row| is_numbered(row, header) && !is_number(row.cells().cell(1).text());
    let full = rows().filter(|row| row.filled == row.width).count();
    rows().all(is_named) && 2 * full > rows().count()
}

/// Whether a line with the word column's name is the header, and not one of the words.
fn can_head_words(samples: &CsvSamples, sample: &CsvSample, at: usize) -> bool {
    let (header, likeliest) = (&sample.lines[at], samples.likeliest());
    let mut above = sample.lines[..at].iter().filter(|line| !line.is_comment);
    let is_row = |line: &SampleLine| line.filled == header.filled && line.has_word();
    let fits = match sample.delimiter {
        SPACES => likeliest.delimiter == SPACES && !likeliest.is_mostly_unsplit(),
        delimiter => header.width > 1 || delimiter == b',' || samples.all.len() == 1,
    };
    let is_lone_word = |line: &&SampleLine| line.filled == 1 && line.starts_with_word;
    fits && above.clone().filter(is_lone_word).count() < 2 && !above.any(is_row)
}

/// Whether the lines above are rows, and this one is merely a pair such as `from,to`.
fn would_lose_rows(sample: &CsvSample, at: usize, pair: [usize; 2], by_numbers: bool) -> bool {
    let header = &sample.lines[at];
    let mut above = sample.lines[..at].iter().filter(|line| !line.is_comment);
    let alike =
        above.clone().filter(|line| line.width == header.width && line.lengths(pair).is_some());
    above.any(|line| line.is_pair)
        || alike.clone().any(|line| by_numbers || line.shares_numbers(header))
        || alike.filter(|line| line.is_of_one_length(pair)).count() > 1
}

/// A title such as "Ladders from cat to dog" has the names too, but not the shape of the rows.
fn is_prose(samples: &CsvSamples, sample: &CsvSample, at: usize, [start, end]: [usize; 2]) -> bool {
    if sample.delimiter != SPACES {
        return false;
    }
    let (header, below) = (&sample.lines[at], &sample.lines[at + 1..]);
    let fits = |line: &&SampleLine| line.width == header.width || is_numbered(line, header);
    let fitting = below.iter().filter(fits).count();
    if samples.likeliest().delimiter == SPACES {
        return start.abs_diff(end) > 1 && 2 * fitting < below.len();
    }
    let mut all_lines = samples.all.iter().flat_map(|other| &other.lines);
    2 * fitting <= below.len() || all_lines.any(|line| line.start < header.start && line.is_pair)
}

/// Reads Excel's `sep=;` line, and returns the delimiter and the line's end.
pub(super) fn declared_delimiter(text: &[u8], at: usize) -> Option<(u8, usize)> {
    let end = end_of_line(text, at);
    let line = &text[at..end];
    let (word, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(4)?;
    let (&delimiter, padding) = rest.split_first()?;
    let is_declaration = word.eq_ignore_ascii_case(b"sep=")
        && can_delimit(delimiter)
        && padding.iter().all(|byte| [delimiter, b'"', b' '].contains(byte));
    is_declaration.then_some((delimiter, end))
}
