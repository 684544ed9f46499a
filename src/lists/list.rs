//! A list's text, the sample of lines by which its form is judged, and the entries that it gives.

use crate::base::error::{Error, ErrorKind, Result, excerpt};
use crate::base::formula::is_unsigned_number;
use crate::base::message::{Message, message};
use crate::base::named::named_enum;
use crate::base::text::places_where;
use crate::engine::memory::{MIB, PROCESS_BYTES};
use crate::table::csv::split::is_fence;
use crate::table::input::Input;
use crate::table::input::decode::binary;
use crate::table::input::lines::{count_line_ends, end_of_line, line_at};
use crate::words::dictionary::builder::MAX_LIST_BYTES;
use crate::words::spelling::trim;

/// This many lines from the top are all in the sample, so titles and headers are sought there.
pub(super) const HEAD_LINES: usize = 100;
/// The rest of the list is sampled at about this many evenly spaced places.
const SAMPLED_PLACES: usize = 200;

/// Text that publishers wrap a list in: how its opening and closing lines begin, and its name.
const FRAMES: [[&str; 3]; 2] = [
    ["-----BEGIN PGP SIGNED MESSAGE", "-----BEGIN PGP SIGNATURE", "a PGP signature"],
    ["*** START OF TH", "*** END OF TH", "Project Gutenberg's header and licence"],
];
/// A frame's opening line is sought in this many bytes from the start.
const FRAME_SEARCH_BYTES: usize = 16 << 10;

/// Signs that some lists put between a word and the rest, and that others have inside words.
pub(super) const SIGNS: [char; 5] = [':', '=', '/', '\\', '×'];

pub(super) const ONE_WORD_A_LINE: &str =
    "save it with one word a line, and # before any title or remark";

named_enum! {
    /// How a word list is laid out, for when that is not clear.
    ///
    /// ```
    /// use wordladder::{Input, Lists, WordListFormat};
    ///
    /// let list = Input::new("list", &b"cat,feline\ndog,canine\n"[..]);
    /// let words = Lists::default().dict_format(WordListFormat::Table).dictionary(list)?;
    /// assert_eq!(words.words().collect::<Vec<_>>(), ["cat", "dog"]);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub enum WordListFormat {
        /// One entry a line.
        Lines = "lines",
        /// Words separated by commas, semicolons or white space.
        Words = "words",
        /// A table: its `word` column, or else the first that is not numbers.
        Table = "table",
        /// JSON, JSON Lines, or a source file that is one array of quoted words.
        Json = "json",
        /// The stems of a Hunspell `.dic` file.
        Hunspell = "hunspell",
    }
}

/// What a list is for. This decides which settings apply to it, and so which ones errors may name.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    #[default]
    Dictionary,
    Avoided,
    Rarities,
    Sounds,
    /// The list of the setting with this name.
    Other(&'static str),
}

/// A word or a phrase as it was typed, and the other cells of its row.
pub(super) type EntrySink<'a> = dyn FnMut(&str, &[Cell]) -> Result<()> + 'a;

pub(super) struct Cell<'a> {
    /// From 0.
    pub(super) column: usize,
    /// Empty if the column has none.
    pub(super) name: &'a str,
    pub(super) text: &'a str,
    /// The point of such a number never groups thousands.
    pub(super) is_json_number: bool,
}

#[derive(Default)]
pub(super) struct List<'a> {
    pub(super) role: Role,
    pub(super) format: Option<WordListFormat>,
    /// The name or number of the column of words.
    pub(super) column: Option<&'a str>,
    pub(super) name: &'a str,
    pub(super) is_sheet: bool,
    /// Where tabs certainly divide columns, the line that shows more than one to be in use.
    pub(super) second_column: Option<&'a str>,
    /// The text of the Hunspell `.aff` file beside it, or nothing.
    pub(super) affixes: &'a str,
    pub(super) text: &'a str,
    /// The text, less any frame.
    pub(super) body: &'a str,
    pub(super) frame: Option<&'static str>,
    /// The first lines, and then some from all through the rest.
    pub(super) sample: Vec<&'a str>,
}

impl<'a> List<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let framed = FRAMES.iter().find_map(|[open, close, name]| {
            let start = start_of(text, FRAME_SEARCH_BYTES).find(open)?;
            let inside = &text[end_of_line(text.as_bytes(), start)..];
            Some((&inside[..inside.find(close).unwrap_or(inside.len())], *name))
        });
        let (body, frame) = framed.unzip();
        let body = body.unwrap_or(text);
        Self { text, body, frame, sample: sample_lines(body), ..Self::default() }
    }

    /// Every line is looked at, since a note beside the words may be anywhere.
    pub(super) fn find_second_column(&self) -> Option<&'a str> {
        // A spreadsheet pads its rows with empty cells, whatever the file is called.
        let is_padded = self.sample.iter().all(|line| line.contains('\t'))
            && self.sample.iter().any(|line| !trim(line).contains('\t'));
        if !(self.is_sheet || is_padded || self.has_extension(&["tsv"])) {
            return None;
        }
        let mut first = None;
        lines(self.body).find(|line| {
            let mut filled = line.split('\t').enumerate().filter(|(_, it)| !trim(it).is_empty());
            filled.any(|(column, _)| *first.get_or_insert(column) != column)
        })
    }

    /// Refuses a first `word` that is unlike all those `below`, and so may be a column's name.
    /// `format` is the one that would take it for a word.
    pub(super) fn refuse_heading(
        &self,
        line: &str,
        word: &str,
        below: &[&str],
        format: WordListFormat,
    ) -> Result<()> {
        let asks = self.format.is_none() && matches!(self.role, Role::Dictionary | Role::Other(_));
        if !asks
            || below.is_empty()
            || !word.starts_with(char::is_alphabetic)
            || !stands_out(word, below)
        {
            return Ok(());
        }
        let advice =
            message!("give ", ["dict-column"], " that name, or else ", ["dict-format", format]);
        Err(self.refusal(line, "this may be a column's name or a word", advice))
    }

    pub(super) fn head(&self) -> &[&'a str] {
        &self.sample[..self.sample.len().min(HEAD_LINES)]
    }

    /// The body after one of its lines.
    pub(super) fn after(&self, line: &str) -> &'a str {
        &self.body[offset(self.body, line) + line.len()..]
    }

    pub(super) fn is_avoided(&self) -> bool {
        self.role == Role::Avoided
    }

    /// Whether a setting says that this is a table, so that no doubt about that is an error.
    pub(super) fn is_said_table(&self) -> bool {
        self.format.is_some() || self.column.is_some() || self.role == Role::Sounds
    }

    pub(super) fn is_mostly_single_words(&self) -> bool {
        let several = || self.sample.iter().filter(|line| !is_one_token(line));
        let is_series = |line: &&str| line.contains(',') || tokens(line).nth(3).is_some();
        match (2 * several().count()).cmp(&self.sample.len()) {
            std::cmp::Ordering::Equal => !share(10, several(), is_series),
            order => order.is_lt(),
        }
    }

    pub(super) fn has_extension(&self, extensions: &[&str]) -> bool {
        let file = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
        file.split('.').skip(1).any(|part| is_among(extensions, part))
    }

    /// The number of the line on which `span`, a substring of the text, begins.
    pub(super) fn line_of(&self, span: &str) -> u64 {
        line_at(self.text.as_bytes(), offset(self.text, span))
    }

    /// A [`refusal`](Self::refusal) of a list that may be in any form.
    pub(super) fn unclear(&self, span: &str, why: &str) -> Error {
        // JSON is always recognised, so naming that form could not help.
        let forms = " (lines, words, table or hunspell) or ";
        self.refusal(span, why, message!("give ", ["dict-format"], "{forms}", ["dict-column"]))
    }

    /// An error that shows the line on which `span` begins. `advice` is for the dictionary, since
    /// no other list has settings for its form.
    pub(super) fn refusal(&self, span: &str, why: &str, advice: Message) -> Error {
        let advice = match self.role {
            Role::Dictionary => advice,
            Role::Rarities => "save it as a table with the columns word and count".into(),
            Role::Sounds => "save it with a word, a tab and its sounds on each line".into(),
            Role::Avoided | Role::Other(_) => ONE_WORD_A_LINE.into(),
        };
        let shown = excerpt(trim(span.lines().next().unwrap_or_default()));
        Error::input(message!("{why}: \"{shown}\"; ").then(advice)).at_line(self.line_of(span))
    }
}

/// All of `input`, unless it is past the limit or its words would not fit in `memory`.
pub(super) fn read_text(input: Input, role: Role, memory: Option<usize>) -> Result<String> {
    /// No run fits a smaller cap. Reading on lets the solver say just how much it would need.
    const LEAST_CAP: usize = 20 * MIB;

    // For a copy of a usual entry, its place, and the key by which it is sorted.
    let bytes_for_a_line = if role == Role::Sounds { 128 } else { 40 };
    let cap = memory.unwrap_or(usize::MAX);
    let (mut source, mut text) = (input.into_text(64 << 10)?, Vec::new());
    let (mut size, mut needed, mut has_more) = (0, PROCESS_BYTES, true);
    let fits = |needed: usize| needed <= cap.max(LEAST_CAP);
    while has_more {
        let from = text.len();
        let outcome = source.read(&mut text);
        let locate = |error: Error, at: usize| match fits(needed) {
            true if error.kind() != ErrorKind::Read => error.at_line(line_at(&text, at)),
            _ => error,
        };
        has_more = outcome.map_err(|error| locate(error, text.len()))?;
        let added = &text[from..];
        if let Some(at) = memchr::memchr(0, added) {
            return Err(locate(binary(), from + at));
        }
        size += added.len();
        if size > MAX_LIST_BYTES {
            return Err(Error::input("the word list is too large: the limit is 128 MiB"));
        }
        let for_words = bytes_for_a_line * count_line_ends(added) as usize;
        needed = needed.saturating_add(added.len() + for_words);
        // The rest is only measured, so that the error can name a cap that is enough.
        if !fits(needed) {
            text.clear();
        }
    }
    if !fits(needed) {
        let (needed, limit) = (format!("{}M", needed.div_ceil(MIB)), cap / MIB);
        let message = message!(
            "just to be read, this list needs ",
            ["memory", needed],
            " or more, and the limit is {limit}M"
        );
        return Err(Error::new(ErrorKind::Resources, message));
    }
    String::from_utf8(text).map_err(|_| binary())
}

fn sample_lines(text: &str) -> Vec<&str> {
    let end_of_last = |sample: &[&str]| sample.last().map(|line| offset(text, line) + line.len());
    let mut sample: Vec<&str> = lines(text).take(HEAD_LINES).collect();
    let mut at = end_of_last(&sample).unwrap_or(text.len());
    let stride = (text.len() - at) / SAMPLED_PLACES;
    while at < text.len() {
        // A jump usually lands in a long line, so take two lines to sample the short ones too.
        sample.extend(lines(&text[at..]).take(2));
        let Some(taken) = end_of_last(&sample).filter(|&taken| taken > at) else { break };
        at = end_of_line(text.as_bytes(), taken.max(at + stride).min(text.len()));
    }
    sample
}

/// Where `span`, a substring of `text`, begins in it.
pub(super) fn offset(text: &str, span: &str) -> usize {
    span.as_ptr().addr() - text.as_ptr().addr()
}

/// At most this many bytes of `text`.
pub(super) fn start_of(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|size| text.get(..size)).unwrap_or_default()
}

/// The lines that are neither blank nor comments, untrimmed but without their remarks.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    // One search finds the rare `#` as well, so that other lines are not scanned twice.
    let marks = places_where(text.as_bytes(), |byte| matches!(byte, b'\n' | b'\r' | b'#'))
        .chain([text.len()]);
    let (mut from, mut has_hash) = (0, false);
    let all = marks.filter_map(move |at| {
        if text.as_bytes().get(at) == Some(&b'#') {
            has_hash = true;
            return None;
        }
        let line = &text[std::mem::replace(&mut from, at + 1)..at];
        Some(if std::mem::take(&mut has_hash) { without_remark(line) } else { line })
    });
    all.filter(|line| match line.as_bytes() {
        [b's', b'e', b'p', b'=', _] | [b';', b';', b';'] | [b';', b';', b';', b' ', ..] => false,
        [b'a'..=b'z', ..] => true,
        bytes => !(trim(line).is_empty() || trim(line).starts_with('#') || is_fence(bytes)),
    })
}

/// Drops a ` # remark`. A `#` in quotes, before a digit or in a cell between others begins none.
pub(super) fn without_remark(line: &str) -> &str {
    let (last_cell, mut is_quoted) = (line.trim_end().rfind(['\t', '|']).unwrap_or(0), false);
    for (at, window) in line.as_bytes().windows(2).enumerate() {
        is_quoted ^= window[0] == b'"';
        let begins_remark = match (window, line.as_bytes().get(at + 2)) {
            (b" #", next) => !next.is_some_and(u8::is_ascii_digit),
            (b"\t#", next) => next == Some(&b' '),
            _ => false,
        };
        if begins_remark && !is_quoted && at >= last_cell {
            return line[..at].trim_end_matches([' ', '\t']);
        }
    }
    line
}

pub(super) fn tokens(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|word| !word.is_empty())
}

pub(super) fn is_one_token(text: &str) -> bool {
    tokens(text).nth(1).is_none()
}

pub(super) fn unquoted(entry: &str) -> &str {
    let entry = trim(entry);
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
    let inside = |(open, close)| entry.strip_prefix(open)?.strip_suffix(close);
    quotes.into_iter().find_map(inside).unwrap_or(entry)
}

pub(super) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Also takes `3)`, `(3)`, `1 000` and dice such as `1-4-2`.
pub(super) fn is_number(cell: &str) -> bool {
    let cell = unquoted(cell).trim_start_matches(['-', '+', '(']).trim_end_matches([')', ':']);
    let mut groups = cell.split(['-', ' ', '\u{a0}', '\u{202f}', '\'']);
    is_unsigned_number(cell.as_bytes()) || groups.all(|it| is_unsigned_number(it.as_bytes()))
}

/// Whether a cell among numbers says that there is none.
pub(super) fn is_missing(cell: &str) -> bool {
    is_among(&["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"], unquoted(cell))
}

pub(super) fn is_among(names: &[&str], cell: &str) -> bool {
    names.iter().any(|name| cell.eq_ignore_ascii_case(name))
}

/// Whether this is a name that, in a header's place, is hardly ever meant as a word. R writes `x`
/// above a vector, and pandas `0`.
pub(super) fn names_words(cell: &str) -> bool {
    is_among(&["word", "words", "x", "0"], cell)
}

pub(super) fn names_a_count(cell: &str) -> bool {
    is_among(&["count", "counts", "freq", "frequency", "occurrences", "n"], cell)
}

/// Drops the `(2)` of a word's second pronunciation.
pub(super) fn headword(cell: &str) -> &str {
    let numbered = cell.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    numbered.filter(|(word, number)| !word.is_empty() && is_digits(number)).map_or(cell, |it| it.0)
}

/// Whether `test` holds for at least this many tenths of the items, of which there are some.
pub(super) fn share<T>(
    tenths: usize,
    items: impl IntoIterator<Item = T>,
    test: impl Fn(T) -> bool,
) -> bool {
    let count = |(all, passed), item| (all + 1, passed + usize::from(test(item)));
    let (all, passed) = items.into_iter().fold((0, 0), count);
    all > 0 && 10 * passed >= tenths * all
}

/// Whether the words are in order, with or without regard to case.
pub(super) fn are_in_order(words: &[&str]) -> bool {
    fn folded(word: &str) -> impl Iterator<Item = char> {
        word.chars().flat_map(char::to_lowercase)
    }
    words.is_sorted() || words.is_sorted_by(|a, b| folded(a).le(folded(b)))
}

/// Whether many words are in order but for the first, as they are below a heading.
pub(super) fn first_is_out_of_order(words: &[&str]) -> bool {
    words.len() > 10 && are_in_order(&words[1..]) && !are_in_order(words)
}

/// Whether `first` has a kind of character that all of `others` lack, as a heading may.
pub(super) fn stands_out(first: &str, others: &[&str]) -> bool {
    let kinds: [fn(char) -> bool; 4] =
        [char::is_uppercase, char::is_lowercase, char::is_numeric, |c| "_:".contains(c)];
    kinds.iter().any(|&kind| first.contains(kind) && !others.iter().any(|it| it.contains(kind)))
}
