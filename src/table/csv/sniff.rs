//! Finds a file's delimiter, header and columns from its first lines.
//!
//! It reads as much as it takes to be certain, however long that is in coming.

use super::layout::{CsvLayout, Header, is_rule, is_short_rule};
use super::sample::{CsvSample, CsvSamples, SampleLine, next_line};
use super::split::{SPACES, can_delimit, unclosed};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::base::numbers::counted;
use crate::base::text::PaddedStr;
use crate::table::column_names::{HeaderSign, InputRowKind, ReadOptions, is_loosely_equal};
use crate::table::input::decode::binary;
use crate::table::input::feed::Feed;
use crate::table::input::format::Format;
use crate::table::input::lines::{
    MAX_ROW_BYTES, count_line_ends, end_of_line, line_at, row_too_long,
};
use crate::table::reader::ReaderSettings;

/// In order of preference. Spaces come last, as any prose has them.
const DELIMITERS: [u8; 5] = [b'\t', b',', b';', b'|', SPACES];

/// Reads up to the first row, which is left in the `feed`. `delimiter` overrides the guess.
pub(super) fn read_layout(
    feed: &mut Feed,
    delimiter: Option<u8>,
    settings: &ReaderSettings,
) -> Result<CsvLayout> {
    let mut tried = 0;
    let layout = loop {
        if tried == 0 {
            feed.skip(next_line(feed.peeked(), 0).unwrap_or(feed.peeked().len()));
        }
        tried = feed.peeked().len();
        if let Some(layout) = decide(feed.peeked(), feed.has_all(), delimiter, settings) {
            break layout;
        }
        feed.peek_more(settings.progress)?;
        // While text flows it must grow by half between two tries, so that the work is linear.
        while feed.peeked().len() < tried / 2 * 3 && feed.peek_unless_paused() {}
    };
    if layout.as_ref().ok().is_none_or(|it| it.is_blank) {
        feed.check()?;
    }
    let layout = layout.map_err(|error| error.after_lines(feed.skipped_lines))?;
    feed.skip(layout.body);
    Ok(layout)
}

/// The layout, or `None` if more text could change it. `text` is whole lines, of which the first is
/// not blank.
///
/// The fewest lines that make a layout certain decide it, so it does not depend on how much of the
/// file has arrived.
fn decide(
    text: &[u8],
    is_whole: bool,
    delimiter: Option<u8>,
    settings: &ReaderSettings,
) -> Option<Result<CsvLayout>> {
    let (declared, from) = declared_delimiter(text).unzip();
    let (given, from, options) = (delimiter.or(declared), from.unwrap_or(0), settings.options);
    let delimiters = given.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref);
    let first = settings.first.filter(|first| first.form.is_none_or(Format::is_delimited));
    let first_names = first.map_or(&[][..], |first| &first.names);
    let samples = || CsvSamples::new(text, from, delimiters, options);
    let mut guesser = LayoutGuesser { text, from, samples: samples(), options, first_names };
    // In most files a quote between spaces is only text, and waiting for it to close would hold
    // their rows back.
    while guesser.samples.add_line(given.is_some()) {
        if guesser.samples.is_in_quotes && !is_whole {
            return None;
        }
        if guesser.is_certain() {
            return Some(guesser.find_layout());
        }
    }
    guesser.samples = samples();
    while guesser.samples.add_line(true) {}
    let is_complete = guesser.samples.has_all_lines() && !guesser.samples.is_in_quotes;
    (is_whole || is_complete).then(|| guesser.find_layout())
}

/// Reads Excel's `sep=;` line, and returns the delimiter and the line's end.
fn declared_delimiter(text: &[u8]) -> Option<(u8, usize)> {
    let end = end_of_line(text, 0);
    let line = &text[..end];
    let (word, rest) = line.strip_prefix(b"\"").unwrap_or(line).split_at_checked(4)?;
    let (&delimiter, padding) = rest.split_first()?;
    let is_declaration = word.eq_ignore_ascii_case(b"sep=")
        && can_delimit(delimiter)
        && padding.iter().all(|byte| [delimiter, b'"', b' '].contains(byte));
    is_declaration.then_some((delimiter, end))
}

struct LayoutGuesser<'a> {
    text: &'a [u8],
    /// The end of any `sep=` line.
    from: usize,
    samples: CsvSamples<'a>,
    options: &'a ReadOptions,
    /// The names of the table's first file, if this is a later one and that is CSV.
    first_names: &'a [String],
}

impl LayoutGuesser<'_> {
    /// Whether each row is to have two words.
    fn expects_pairs(&self) -> bool {
        self.options.word_names().len() == 2 && !self.options.has_constant_words(&[])
    }

    /// Whether the lines so far leave no doubt: a known header and a row, a first line that is
    /// plainly a pair, or one that the user's settings explain.
    fn is_certain(&self) -> bool {
        let (likeliest, is_given) = (self.samples.likeliest(), self.samples.all.len() == 1);
        if let Some((sample, at)) = self.samples.known_header() {
            let [header, row, ..] = &sample.lines[at..] else { return false };
            // A title has spaces too, and may have the names in it.
            let is_no_title = !sample.is_spaced()
                || is_given
                || header.is_pair && row.is_pair && likeliest.is_spaced();
            return is_no_title && !header.is_comment && !row.is_numbered(header);
        }
        let Some(first) = likeliest.rows().next() else { return false };
        let is_split_plainly = is_given || !likeliest.is_spaced() && first.clean == first.width();
        let is_pair = first.is_pair && first.width() == 2;
        is_split_plainly
            && match self.options.header {
                None => is_pair && self.expects_pairs(),
                Some(false) => first.width() > 1 || !self.expects_pairs(),
                Some(true) => likeliest.rows().nth(1).is_some_and(|row| {
                    (is_pair || is_given && first.filled > 1) && !row.is_numbered(first)
                }),
            }
    }

    fn find_layout(&self) -> Result<CsvLayout> {
        let Self { samples, options, .. } = self;
        if let Some((sample, at)) = samples.known_header() {
            self.refuse_pair_with_one_name(&sample.lines[at])?;
            return self.with_header(sample, at);
        }
        let mut sample = samples.likeliest();
        let mut width = sample.usual_width();
        if !self.expects_pairs() && sample.is_mostly_unsplit() {
            // An entry with a space in it is one bad word, not two cells.
            let by_commas = samples.all.iter().find(|it| it.dialect.delimiter == b',');
            (sample, width) = (by_commas.unwrap_or(sample), 1);
        }
        let Some(first) = sample.lines.iter().position(|line| !line.is_comment) else {
            if let Some(last) = sample.lines.last().filter(|_| samples.has_all_lines()) {
                let problem = "the header is sought only this far, and every line is a # comment; \
                               remove some";
                return Err(self.at(last, Error::input(problem)));
            }
            return Ok(self.without_rows(sample));
        };
        self.refuse_other_text(sample)?;
        // Titles have fewer cells than the header, though a spreadsheet pads them.
        let is_header = |line: &SampleLine| !line.is_comment && line.filled >= width.min(2);
        let header = sample.lines.iter().position(is_header).unwrap_or(first);
        let has_header = options.header.unwrap_or_else(|| {
            options.has_constant_words(&[])
                && sample.lines[header].heads_numbers(&sample.lines[header + 1..])
        });
        let is_padded = |line: &&SampleLine| has_header && !line.is_comment && line.width() > 1;
        if let Some(line) = sample.lines[..header].iter().find(is_padded) {
            let problem = "this line may be a title or the header; remove it, or name its columns";
            return Err(self.at(line, Error::input(problem)));
        }
        let row = &sample.lines[first];
        let layout = match has_header {
            true => self.with_header(sample, header),
            false => self.without_header(sample, first, width).map_err(|error| self.at(row, error)),
        };
        self.refuse_cut_part(row, width, &layout).and(layout)
    }

    fn bytes_of(&self, line: &SampleLine) -> &[u8] {
        &self.text[line.start..line.end]
    }

    fn at(&self, line: &SampleLine, error: Error) -> Error {
        error.at_line(line_at(self.text, line.start))
    }

    /// Refuses a binary file, and JSON under a title, since JSON is known by a file's first characters.
    fn refuse_other_text(&self, sample: &CsvSample) -> Result<()> {
        let has_nul = sample.lines.iter().any(|line| self.bytes_of(line).contains(&0));
        if has_nul && !sample.lines.iter().any(|line| line.is_pair) {
            return Err(binary());
        }
        let is_json = |line: &&SampleLine| {
            let text = self.bytes_of(line).trim_ascii();
            text.starts_with(b"{\"") && (text.ends_with(b"}") || text.ends_with(b"},"))
        };
        let is_mostly_json = 2 * sample.rows().filter(is_json).count() >= sample.rows().count();
        match sample.rows().find(is_json).filter(|_| self.options.header.is_none()) {
            Some(first) if is_mostly_json && first.start > self.from => {
                let problem = "the rows are JSON, which must have no other text above it";
                Err(self.at(first, Error::input(problem)))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a later file that has the first one's shape but not its header, unless its `layout`
    /// has the same columns all the same. Their places could otherwise be swapped.
    fn refuse_cut_part(
        &self,
        row: &SampleLine,
        width: usize,
        layout: &Result<CsvLayout>,
    ) -> Result<()> {
        let first = self.first_names;
        let first = &first[..first.iter().rposition(|it| !it.is_empty()).map_or(0, |it| it + 1)];
        let is_name = |cell: &str| !cell.is_empty() && first.iter().any(|it| it == cell);
        let is_cut = || match layout {
            Ok(layout) if layout.header.lines == 0 => {
                !layout.names.iter().zip(first).all(|(own, first)| is_loosely_equal(own, first))
            }
            _ => !row.cells.texts().any(is_name),
        };
        if first.len() != width || self.options.header == Some(false) || !is_cut() {
            return Ok(());
        }
        Err(Error::input(message!(
            "the header is missing or is not the first file's; if the file is a table of its own, \
             rename its columns or run it alone, with ",
            ["header"],
            " if its first row is a header; if the files are parts of one, as split cuts them, join \
             them with cat and pipe that in"
        )))
    }

    fn with_header(&self, sample: &CsvSample, at: usize) -> Result<CsvLayout> {
        let (line, below, dialect) = (&sample.lines[at], &sample.lines[at + 1..], sample.dialect);
        if line.is_broken {
            return Err(unclosed(line_at(self.text, line.start)));
        }
        if line.end - line.start > MAX_ROW_BYTES {
            return Err(self.at(line, row_too_long()));
        }
        let mut names = line.names();
        let marks = usize::from(sample.is_spaced() && line.has_spare_mark(below));
        names.drain(..marks);
        let mut columns = self.options.columns(&names, &names).map_err(|it| self.at(line, it))?;
        let mut notes = self.skip_note(&sample.lines[..at], "the header");
        let underlines = |next: &&SampleLine| {
            is_rule(next.cells.texts(), dialect.delimiter)
                || dialect.delimiter == b'|'
                    && count_line_ends(&self.text[line.end..next.start]) == 1
                    && is_short_rule(self.bytes_of(next))
        };
        let header = Header {
            cells: names[..line.filled - marks].to_vec(),
            lines: 1 + count_line_ends(self.bytes_of(line)),
            could_be_row: self.could_be_row(line),
            rule: below.first().filter(underlines).map(SampleLine::names),
            has_row_names: line.heads_row_names(below),
        };
        if header.has_row_names {
            names.insert(0, String::new());
            columns = columns.map(|column| column + 1);
            notes.push("the header is one cell short, so each row's first cell is its name".into());
        }
        Ok(CsvLayout { dialect, names, columns, header, notes, body: line.end, is_blank: false })
    }

    /// Whether a header is one word, or two whose lengths in letters or sounds the moves can join.
    fn could_be_row(&self, header: &SampleLine) -> bool {
        let length = |column| match self.options.spoken_words() {
            Some(words) => Some(words.sounds(header.cell(column))?.split(' ').count()),
            None => header.letters_in(column),
        };
        let can_join =
            || self.options.joins_lengths || length(0).is_some() && length(0) == length(1);
        match header.filled {
            1 => header.letters_in(0).is_some(),
            _ => self.options.word_names().len() == 2 && header.is_pair && can_join(),
        }
    }

    fn without_header(&self, sample: &CsvSample, first: usize, width: usize) -> Result<CsvLayout> {
        let (row, options) = (&sample.lines[first], self.options);
        if options.has_constant_words(&[]) {
            self.refuse_rows_without_words(width)?;
        }
        let shown = sample.rows().find(|line| line.width() >= width).unwrap_or(row).cells.texts();
        // No choice matches these names, so only a number can choose a column.
        let mut names = vec!["\0".to_owned(); width];
        let columns = options.columns(&names, &Vec::from_iter(shown.take(width).map(Into::into)));
        let columns = columns.map_err(|error| if row.is_broken { unclosed(0) } else { error })?;
        let constants = options.constants(&names);
        let words =
            if options.reads == InputRowKind::Words { ["word"; 2] } else { ["start", "end"] };
        for (column, name) in names.iter_mut().enumerate() {
            let side = (0..2).find(|&side| columns[side] == column && constants[side].is_none());
            *name = side.map_or_else(|| format!("column{}", column + 1), |side| words[side].into());
        }
        let noun = if options.word_names().len() == 1 { "word" } else { "pair" };
        let mut notes = self.skip_note(&sample.lines[..first], &format!("the first {noun}"));
        if options.header.is_none() {
            // The lines above it may be titles.
            let split = sample.rows().find(|line| line.filled > 1).unwrap_or(row);
            self.refuse_unknown_header(split, [columns[0], columns[1]])?;
            let note = format!("found no header, so the first row is a {noun}; ");
            notes.push(message!("{note}", ["header"], " says otherwise"));
        }
        let (dialect, header) = (sample.dialect, Header::default());
        Ok(CsvLayout { dialect, names, columns, header, notes, body: row.start, is_blank: false })
    }

    /// Refuses a first row that is as likely to be a header in names that are not known.
    fn refuse_unknown_header(&self, row: &SampleLine, pair: [usize; 2]) -> Result<()> {
        let (Some(words), Some([one, other])) = (&self.options.words, row.lengths(pair)) else {
            return Ok(());
        };
        let [start, end] = pair.map(|column| row.cell(column));
        let is_odd = one != other || start.contains('_') || end.contains('_');
        let is_listed = words.contains(start) || words.contains(end);
        if pair[0] == pair[1] || row.is_broken || !is_odd || is_listed {
            return Ok(());
        }
        Err(may_be_header_or_pair([start, end]))
    }

    /// Under a folder `start=cat`, the line `end,dog` may be the header or the first of the file's own pairs.
    fn refuse_pair_with_one_name(&self, line: &SampleLine) -> Result<()> {
        let options = self.options;
        let has_one_name = matches!(line.sign, Some(HeaderSign::OneName));
        let is_left_open = options.header.is_none() && options.chosen() == [None; 2];
        let could_be_pair = options.reads == InputRowKind::Pairs && line.is_pair;
        if has_one_name && is_left_open && could_be_pair && self.could_be_row(line) {
            return Err(self.at(line, may_be_header_or_pair([line.cell(0), line.cell(1)])));
        }
        Ok(())
    }

    /// Where the words are constants, none can show what the first row is.
    fn refuse_rows_without_words(&self, width: usize) -> Result<()> {
        let options = self.options;
        if width == options.word_names().len() && options.chosen() == [None; 2] {
            let problem = "the words could be in the file or in its path; if its first row is a header, give ";
            let advice = message!("{problem}", ["header"], ", or else ");
            return Err(Error::input(advice.then(options.naming_advice())));
        }
        let problem = "the first row may name the columns or be a row";
        options.header.map(drop).ok_or_else(|| ask_for_header(problem.into()))
    }

    /// For a file with nothing but blanks and comments.
    fn without_rows(&self, sample: &CsvSample) -> CsvLayout {
        let (names, mut dialect) = (self.options.default_names(), sample.dialect);
        if self.samples.all.len() > 1 {
            dialect.delimiter = b',';
        }
        CsvLayout {
            dialect,
            columns: [0, 1 % names.len(), 2 % names.len(), 0],
            names,
            header: Header::default(),
            notes: self.skip_note(&sample.lines, "the first row"),
            body: sample.lines.last().map_or(self.from, |line| line.end),
            is_blank: !self.samples.has_all_lines(),
        }
    }

    fn skip_note(&self, skipped: &[SampleLine], above: &str) -> Vec<Message> {
        let note = |first: &SampleLine| {
            let shown = excerpt(PaddedStr::within(self.text, first.start..first.end).text());
            let lines = counted(skipped.len() as u64, "line");
            message!("skipped {lines} above {above}, from \"{shown}\"")
        };
        skipped.first().map(note).into_iter().collect()
    }
}

fn may_be_header_or_pair(cells: [&str; 2]) -> Error {
    let [start, end] = cells.map(excerpt);
    ask_for_header(format!("\"{start}\" and \"{end}\" may name the columns or be a pair"))
}

fn ask_for_header(problem: String) -> Error {
    Error::input(message!("{problem}; give ", ["header"], " or ", ["no-header"]))
}
