//! Finds a file's delimiter, header and columns from its first lines.
//!
//! It reads as much as it takes to be certain, however long that is in coming.

use std::time::Duration;

use super::layout::{CsvLayout, NonDataLines, is_rule};
use super::sample::{
    CsvSample, CsvSamples, DELIMITERS, SampleLine, declared_delimiter, has_row_names,
    heads_numbers, is_numbered, marked_header, named_header, next_line,
};
use super::split::{QuoteEscape, SPACES, unclosed};
use crate::base::error::{Error, Result, counted, excerpt};
use crate::base::message::{Message, message};
use crate::base::progress::Progress;
use crate::base::text::PaddedStr;
use crate::table::column_names::{InputRowKind, ReadOptions, is_loosely_equal};
use crate::table::input::decode::binary;
use crate::table::input::lines::{
    MAX_ROW_BYTES, count_line_ends, is_line_end, line_at, row_too_long,
};
use crate::table::input::read_ahead::ReadAhead;
use crate::words::spelling::trim;

pub(super) struct SniffedFile {
    pub(super) layout: CsvLayout,
    /// The line ends before the first row.
    pub(super) line_ends: u64,
    /// Whether a line follows the last of those.
    pub(super) is_in_line: bool,
}

impl SniffedFile {
    /// Reads up to the first row, which is left in `read_ahead`.
    pub(super) fn read(
        read_ahead: &mut ReadAhead,
        options: &ReadOptions,

        progress: &Progress,
    ) -> Result<Self> {
        // The text begins with the first line that is not blank.
        let (mut text, mut input_bytes, mut skipped, mut tried_at) = (Vec::new(), 0, 0, 0);
        let layout = loop {
            read_ahead.wait(progress)?;
            let was_empty = text.is_empty();
            input_bytes += read_ahead.take(&mut text, &mut Duration::default()).unwrap_or(0);
            if was_empty {
                let blank = next_line(&text, 0).unwrap_or(text.len());
                skipped += count_line_ends(&text[..blank]);
                text.drain(..blank);
            }
            // While text flows it must grow by half between two tries, so that the work is linear.
            if text.len() > tried_at / 2 * 3 || !read_ahead.is_flowing() || read_ahead.has_ended() {
                tried_at = text.len();
                if let Some(layout) = decide(&text, read_ahead.has_ended(), options) {
                    break layout;
                }
            }
        };
        if read_ahead.has_failed() && read_ahead.has_ended() && (layout.is_err() || text.is_empty())
        {
            let line_ends = skipped + count_line_ends(&text);
            read_ahead.ending().map_err(|error| error.after_lines(line_ends))?;
        }
        let layout = layout.map_err(|error| error.after_lines(skipped))?;
        read_ahead.put_back(text.split_off(layout.body), input_bytes);
        let is_in_line = text.last().is_some_and(|&byte| !is_line_end(byte));
        Ok(Self { layout, line_ends: skipped + count_line_ends(&text), is_in_line })
    }
}

/// The layout, or `None` if more text could change it. `text` is whole lines, of which the first is
/// not blank.
///
/// The fewest lines that make a layout certain decide it, so it does not depend on how much of the
/// file has arrived.
fn decide(text: &[u8], is_whole: bool, options: &ReadOptions) -> Option<Result<CsvLayout>> {
    let declared = declared_delimiter(text, 0);
    let given = options.delimiter.or(declared.map(|(delimiter, _)| delimiter));
    let delimiters = given.as_ref().map_or(&DELIMITERS[..], std::slice::from_ref);
    let from = declared.map_or(0, |(_, end)| end);
    let mut samples = CsvSamples::new(text, from, delimiters, given.is_some());
    while samples.add_line(options) {
        if samples.is_in_quotes() && !is_whole {
            return None;
        }
        let guesser = LayoutGuesser { text, from, samples: &samples, options };
        if guesser.is_certain() {
            return Some(guesser.find_layout());
        }
    }
    let mut samples = CsvSamples::new(text, from, delimiters, true);
    while samples.add_line(options) {}
    let guesser = LayoutGuesser { text, from, samples: &samples, options };
    (is_whole || samples.is_complete()).then(|| guesser.find_layout())
}

struct LayoutGuesser<'a> {
    text: &'a [u8],
    /// The end of any `sep=` line.
    from: usize,
    samples: &'a CsvSamples<'a>,
    options: &'a ReadOptions,
}

impl LayoutGuesser<'_> {
    /// The line that has the names of the job's columns, and its sample.
    fn known_header(&self) -> Option<(&CsvSample<'_>, usize)> {
        let Self { samples, options, .. } = self;
        if options.header == Some(false) {
            return None;
        }
        named_header(samples, options).or_else(|| marked_header(samples, &options.header_marks()))
    }

    /// Whether each row is to have two words.
    fn expects_pairs(&self) -> bool {
        self.options.word_names().len() == 2 && !self.options.has_constant_words(&[])
    }

    /// Whether the lines so far leave no doubt: a known header and a row, a first line that is
    /// plainly a pair, or one that the user's settings explain.
    fn is_certain(&self) -> bool {
        let (likeliest, is_given) = (self.samples.likeliest(), self.samples.all.len() == 1);
        if let Some((sample, at)) = self.known_header() {
            let [header, row, ..] = &sample.lines[at..] else { return false };
            // A title has spaces too, and may have the names in it.
            let is_no_title = sample.delimiter != SPACES
                || is_given
                || header.is_pair && row.is_pair && likeliest.delimiter == SPACES;
            return is_no_title && !header.is_comment && !is_numbered(row, header);
        }
        let Some(first) = likeliest.rows().next() else { return false };
        let is_split_plainly =
            is_given || likeliest.delimiter != SPACES && first.clean == first.width;
        let is_pair = first.is_pair && first.width == 2;
        let reads_words = !self.expects_pairs();
        is_split_plainly
            && match self.options.header {
                None => is_pair && !reads_words,
                Some(false) => first.width > 1 || reads_words,
                Some(true) => likeliest.rows().nth(1).is_some_and(|row| {
                    (is_pair || is_given && first.width > 1) && !is_numbered(row, first)
                }),
            }
    }

    fn find_layout(&self) -> Result<CsvLayout> {
        let Self { samples, options, .. } = self;
        if let Some((sample, at)) = self.known_header() {
            return self.with_header(sample, at);
        }
        let mut sample = samples.likeliest();
        let is_one_column = !self.expects_pairs() && sample.is_mostly_unsplit();
        if is_one_column {
            // An entry with a space in it is one bad word, not two cells.
            sample = samples.all.iter().find(|it| it.delimiter == b',').unwrap_or(sample);
        }
        let is_row = |line: &SampleLine| !line.is_comment;
        let Some(first) = sample.lines.iter().position(is_row) else {
            return Ok(self.without_rows(sample));
        };
        if sample.lines.iter().any(|line| self.text[line.start..line.end].contains(&0))
            && !sample.lines.iter().any(|line| line.is_pair)
        {
            return Err(binary());
        }
        if options.header.is_none() {
            self.refuse_json_rows(sample)?;
        }
        let fullest = sample.rows().map(|line| line.filled).max().unwrap_or(0);
        let width = if is_one_column { 1 } else { sample.usual_width().min(fullest.max(2)) };
        // Titles have fewer cells than the header.
        let is_header = |line: &SampleLine| is_row(line) && line.width >= width.min(2);
        let header = sample.lines.iter().position(is_header).unwrap_or(first);
        let has_header = options.header.unwrap_or_else(|| {
            options.has_constant_words(&[])
                && heads_numbers(&sample.lines[header], &sample.lines[header + 1..])
        });
        let layout = match has_header {
            true => self.with_header(sample, header),
            false => self.without_header(sample, first, width),
        };
        self.refuse_cut_part(&sample.lines[first], width, &layout).and(layout)
    }

    /// Refuses a later file that has the first one's shape but not its header, unless its `layout`
    /// has the same columns all the same. Their places could otherwise be swapped.
    fn refuse_cut_part(
        &self,
        row: &SampleLine,
        width: usize,
        layout: &Result<CsvLayout>,
    ) -> Result<()> {
        let first = &self.options.first_names;
        let first = &first[..first.iter().rposition(|it| !it.is_empty()).map_or(0, |it| it + 1)];
        let is_name = |cell: &str| !cell.is_empty() && first.iter().any(|it| it == cell);
        let is_cut = || match (layout, self.options.header) {
            (_, Some(false)) => false,
            (Ok(layout), _) if layout.header_lines == 0 => {
                !layout.names.iter().zip(first).all(|(own, first)| is_loosely_equal(own, first))
            }
            _ => !row.cells().texts().any(is_name),
        };
        if first.len() != width || !is_cut() {
            return Ok(());
        }
        let sought = match self.options.word_names() {
            [] => "such names".into(),
            names => names.join(" and "),
        };
        Err(Error::input(message!(
            "the header is missing or is not the first file's: the first row has no {sought}; if \
             the file is a table of its own, rename its columns or run it alone, with ",
            ["header"],
            " if that row is a header; if the files are parts of one, as split cuts them, join \
             them with cat and pipe that in"
        )))
    }

    /// JSON is known by a file's first characters, so with a title above it, it comes here.
    fn refuse_json_rows(&self, sample: &CsvSample) -> Result<()> {
        let is_json = |line: &&SampleLine| {
            let text = self.text[line.start..line.end].trim_ascii();
            text.starts_with(b"{\"") && (text.ends_with(b"}") || text.ends_with(b"},"))
        };
        let mut objects = sample.rows().filter(is_json);
        match objects.next().filter(|first| first.start > self.from) {
            Some(first) if 2 * (objects.count() + 1) >= sample.rows().count() => {
                let problem = "the rows are JSON, which must have no other text above it";
                Err(Error::input(problem).at_line(line_at(self.text, first.start)))
            }
            _ => Ok(()),
        }
    }

    fn with_header(&self, sample: &CsvSample, at: usize) -> Result<CsvLayout> {
        let (header, delimiter) = (&sample.lines[at], sample.delimiter);
        let here = line_at(self.text, header.start);
        if header.is_broken {
            return Err(unclosed(here));
        }
        if header.end - header.start > MAX_ROW_BYTES {
            return Err(row_too_long().at_line(here));
        }

        let cells = header.names();
        let columns = self.options.columns(&cells).map_err(|error| error.at_line(here))?;
        let mut layout = self.layout(sample, cells.clone(), columns, header.end);
        layout.notes = self.skip_note(&sample.lines[..at], "the header");
        let below = &sample.lines[at + 1..];
        layout.non_data = NonDataLines {
            header: cells[..header.filled].to_vec(),
            header_could_be_row: self.could_be_row(header),
            is_ruled: below.first().is_some_and(|line| is_rule(line.cells().texts(), delimiter)),
        };
        if has_row_names(header, below) {
            layout.has_row_names = true;
            layout.names.insert(0, String::new());
            layout.columns = columns.map(|column| column + 1);
            layout
                .notes
                .push("the header is one cell short, so each row's first cell is its name".into());
        }
        layout.header_lines = 1 + count_line_ends(&self.text[header.start..header.end]);
        Ok(layout)
    }

    fn could_be_row(&self, header: &SampleLine) -> bool {
        match header.filled {
            1 => header.starts_with_word,
            _ if self.options.word_names().len() < 2 => false,
            _ => header.is_pair && (self.options.joins_lengths || self.are_of_one_length(header)),
        }
    }

    /// Whether a line's first two words have as many letters, or sounds, as each other.
    fn are_of_one_length(&self, line: &SampleLine) -> bool {
        let Some(words) = self.options.spoken_words() else { return line.is_of_one_length([0, 1]) };
        let length =
            |column| Some(words.sounds(line.cells().cell(column).text())?.split(' ').count());
        length(0).is_some() && length(0) == length(1)
    }

    /// Refuses a first row that is as likely to be a header in names that are not known.
    fn refuse_unknown_header(&self, row: &SampleLine, pair: [usize; 2]) -> Result<()> {
        let (Some(words), Some([one, other])) = (&self.options.words, row.lengths(pair)) else {
            return Ok(());
        };
        let cells = row.cells();
        let [start, end] = pair.map(|column| trim(cells.cell(column).text()));
        let is_odd = one != other || start.contains('_') || end.contains('_');
        let is_listed = words.contains(start) || words.contains(end);
        if pair[0] == pair[1] || row.is_broken || !is_odd || is_listed {
            return Ok(());
        }
        let [start, end] = [start, end].map(excerpt);
        Err(Error::input(message!(
            "\"{start}\" and \"{end}\" may name the columns or be a pair; give ",
            ["header"],
            " or ",
            ["no-header"]
        )))
    }

    /// Where the words are constants, none can show what the first row is.
    fn refuse_rows_without_words(&self, width: usize) -> Result<()> {
        let options = self.options;
        if width == options.word_names().len() && options.chosen() == [None; 2] {
            let problem = "the words could be in the file or in its path; if its first row is a header, give ";
            let advice = message!("{problem}", ["header"], ", or else ");
            return Err(Error::input(advice.then(options.naming_advice())));
        }
        let problem = "the first row may name the columns or be a row; give ";
        let refusal = || Error::input(message!("{problem}", ["header"], " or ", ["no-header"]));
        options.header.map(drop).ok_or_else(refusal)
    }

    fn without_header(&self, sample: &CsvSample, first: usize, width: usize) -> Result<CsvLayout> {
        let (row, options) = (&sample.lines[first], self.options);
        let here = line_at(self.text, row.start);

        if options.has_constant_words(&[]) {
            self.refuse_rows_without_words(width).map_err(|error| error.at_line(here))?;
        }
        let shown = sample.rows().find(|line| line.width >= width).unwrap_or(row).cells();
        let shown: Vec<_> = shown.texts().take(width).map(str::to_owned).collect();
        // No choice matches these names, so only a number can choose a column.
        let columns = options.columns_showing(&vec!["\0".to_owned(); width], &shown);
        let columns = columns
            .map_err(|error| if row.is_broken { unclosed(here) } else { error.at_line(here) })?;
        let mut names = vec!["\0".to_owned(); width];
        let constants = options.constants(&names);
        let words =
            if options.reads == InputRowKind::Words { ["word"; 2] } else { ["start", "end"] };
        for (column, name) in names.iter_mut().enumerate() {
            let side = (0..2).find(|&side| columns[side] == column && constants[side].is_none());
            *name = side.map_or_else(|| format!("column{}", column + 1), |side| words[side].into());
        }
        let mut layout = self.layout(sample, names, columns, row.start);
        let noun = if options.word_names().len() == 1 { "word" } else { "pair" };
        layout.notes = self.skip_note(&sample.lines[..first], &format!("the first {noun}"));
        if options.header.is_none() {
            self.refuse_unknown_header(row, [columns[0], columns[1]])
                .map_err(|error| error.at_line(here))?;
            let note = format!("found no header, so the first row is a {noun}; ");
            layout.notes.push(message!("{note}", ["header"], " says otherwise"));
        }
        Ok(layout)
    }

    /// For a file with nothing but blanks and comments so far.
    fn without_rows(&self, sample: &CsvSample) -> CsvLayout {
        let names = self.options.default_names();
        let columns = [0, 1 % names.len(), 2 % names.len(), 0];
        let body = sample.lines.last().map_or(self.from, |line| line.end);
        CsvLayout {
            delimiter: self.options.delimiter.unwrap_or(b','),
            notes: self.skip_note(&sample.lines, "the first row"),
            ..self.layout(sample, names, columns, body)
        }
    }

    fn layout(
        &self,
        sample: &CsvSample,
        names: Vec<String>,
        columns: [usize; 4],
        body: usize,
    ) -> CsvLayout {
        let (delimiter, escape) = (sample.delimiter, QuoteEscape::new(self.options.escape));

        let is_read =
            [true, true, self.options.reads == InputRowKind::Answers, self.options.by.is_some()];
        let has_sounds = self.options.reads_sounds();
        CsvLayout {
            has_row_names: false,
            has_words: !self.options.has_constant_words(&names),
            delimiter,
            escape,
            has_sounds,
            names,
            columns,
            is_read,
            non_data: NonDataLines::default(),
            notes: Vec::new(),
            header_lines: 0,
            body,
        }
    }

    fn skip_note(&self, skipped: &[SampleLine], above: &str) -> Vec<Message> {
        let note = |first: &SampleLine| {
            let shown = excerpt(PaddedStr::within(self.text, first.start..first.end).text());
            let lines = counted(skipped.len(), "line", "lines");
            message!("skipped {lines} above {above}, from \"{shown}\"")
        };
        skipped.first().map(note).into_iter().collect()
    }
}
