//! Finds the form of a word list, and takes out its entries.

use encoding_rs::Encoding;

use super::decode::{Decoder, binary};
use super::input::Input;
use super::json_list;
use super::lines::line_at;
use super::split::is_fence;
use crate::formula::is_unsigned_number;
use crate::named::named_enum;
use crate::spelling::trim;
use crate::{Error, Result};

pub(crate) const MAX_LIST_BYTES: usize = 128 << 20;

named_enum! {
    /// How a word list is laid out, for when the guess is wrong.
    ///
    /// ```
    /// use wordladder::{DictionaryReader, Input, WordListFormat};
    ///
    /// let list = Input::new("list", &b"cat,feline\ndog,canine\n"[..]);
    /// let words = DictionaryReader::default().dict_format(WordListFormat::Table).read(list)?;
    /// assert_eq!(words.words().collect::<Vec<_>>(), ["cat", "dog"]);
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub enum WordListFormat {
        /// One entry a line.
        Lines = "lines",
        /// Words separated by commas, semicolons or white space.
        Words = "words",
        /// A table: its `word` column, or else its first.
        Table = "table",
    }
}

type Add<'a> = &'a mut dyn FnMut(&str);

/// Passes each entry to `add`, and returns the notes.
pub(crate) fn read(input: Input, format: Option<WordListFormat>, add: Add) -> Result<Vec<String>> {
    let is_dic = input.name().split('.').skip(1).any(|part| part.eq_ignore_ascii_case("dic"));
    let (text, encoding_note) = read_text(input)?;
    let form = match format {
        Some(WordListFormat::Lines) => read_lines(&text, add),
        Some(WordListFormat::Words) => read_words(&text, add),
        Some(WordListFormat::Table) => {
            let table = Table::guess(&text).unwrap_or_else(|| Table::first_column(&text));
            table.read(&text, add)?
        }
        None => read_any(&text, is_dic, add)?,
    };
    let form = form.filter(|_| format.is_none());
    let form_note = form.map(|form| format!("read as {form}; --dict-format overrides this"));
    Ok(encoding_note.into_iter().chain(form_note).collect())
}

fn read_text(input: Input) -> Result<(String, Option<String>)> {
    let expected = input.known_size().map_or(0, |size| size.min(MAX_LIST_BYTES as u64) as usize);
    let (mut source, given, _) = input.into_bytes()?;
    let head = source.peek()?.to_vec();
    let mut decoder = Decoder::new(&head, given)?;
    let (mut bytes, mut buffer) = (Vec::with_capacity(expected), vec![0; 1 << 16]);
    while let size @ 1.. = source.read(&mut buffer)? {
        if bytes.len() + size > MAX_LIST_BYTES {
            return Err(Error::input("the word list is too large: the limit is 128 MiB"));
        }
        bytes.extend_from_slice(&buffer[..size]);
        if buffer[..size].windows(4).step_by(1024).any(|run| run == [0; 4]) {
            return Err(binary());
        }
    }
    if Encoding::for_bom(&head).is_none() && !bytes.contains(&0) {
        bytes = match String::from_utf8(bytes) {
            Ok(text) => return Ok((text, None)),
            Err(other) => other.into_bytes(),
        };
    }
    let mut text = Vec::new();
    decoder.decode(&bytes, true, &mut text).map_err(|e| e.at_line(line_at(&text, text.len())))?;
    if let Some(at) = memchr::memchr(0, &text) {
        return Err(binary().at_line(line_at(&text, at)));
    }
    Ok((String::from_utf8(text).map_err(|_| binary())?, decoder.note()))
}

/// Returns the name of the form, unless it is one word a line.
fn read_any(text: &str, is_dic: bool, add: Add) -> Result<Option<String>> {
    let has_structure = |byte: u8| b" \t,;|/[{".contains(&byte);
    let is_simple = |run: &[u8]| !run.iter().fold(false, |any, &byte| any | has_structure(byte));
    let starts_with_count = lines(text).next().is_some_and(is_count);
    if !starts_with_count && text.as_bytes().chunks(4096).all(is_simple) {
        return Ok(read_lines(text, add));
    }
    if let Some(bracketed) = trim(text).strip_prefix(['[', '{']) {
        match json_list::read(trim(text), add) {
            Ok(form) => return Ok(Some(form.into())),
            Err(cause) if bracketed.trim_start().starts_with(['"', '{', '[']) => {
                let message = format!("this looks like JSON, but {cause}; or give --dict-format");
                return Err(Error::input(message));
            }
            // As Python prints a list or a set.
            Err(_) if bracketed.trim_start().starts_with('\'') => {
                return Ok(read_words(bracketed.trim_end_matches([']', '}']), add));
            }
            Err(_) => {}
        }
    }
    if starts_with_count && is_hunspell(text, is_dic) {
        return Ok(read_hunspell(text, add));
    }
    if let Some(table) = Table::guess(text) {
        return table.read(text, add);
    }
    // In a list of one entry a line, phrases are the exception.
    let (mut all, mut several, mut listed) = (0, 0, 0);
    for line in lines(text) {
        let words = words_in(line).take(4).count();
        all += 1;
        several += usize::from(words > 1);
        listed += usize::from(words > 3 || words > 1 && line.contains(','));
    }
    let is_words = 2 * several > all || listed > 0 && 2 * listed >= all;
    Ok(if is_words { read_words(text, add) } else { read_lines(text, add) })
}

/// The lines that are neither blank nor comments, untrimmed.
fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let all = ends.scan(0, |from, end| Some(&text[std::mem::replace(from, end + 1)..end]));
    all.filter(|line| match line.as_bytes() {
        [b'a'..=b'z', ..] => true,
        bytes => !(trim(line).is_empty() || trim(line).starts_with('#') || is_fence(bytes)),
    })
}

fn words_in(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|word| !word.is_empty())
}

fn unquoted(entry: &str) -> &str {
    let entry = trim(entry);
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
    let inside = |(open, close)| entry.strip_prefix(open)?.strip_suffix(close);
    quotes.into_iter().find_map(inside).unwrap_or(entry)
}

fn is_count(text: &str) -> bool {
    !trim(text).is_empty() && trim(text).bytes().all(|byte| byte.is_ascii_digit())
}

fn is_number(text: &str) -> bool {
    is_unsigned_number(unquoted(text).trim_start_matches('-').as_bytes())
}

fn read_lines(text: &str, add: Add) -> Option<String> {
    for line in lines(text) {
        match line.as_bytes() {
            [b'a'..=b'z', .., b'a'..=b'z'] => add(line),
            // A spreadsheet pads its one column with separators.
            _ => add(unquoted(trim(line).trim_end_matches([',', ';']))),
        }
    }
    None
}

fn read_words(text: &str, add: Add) -> Option<String> {
    for line in lines(text) {
        // Every second part is inside quotes, and so is one entry even if it is a phrase.
        let is_balanced = line.matches('"').count() % 2 == 0;
        for (part, is_quoted) in
            line.split(|c| is_balanced && c == '"').zip([false, true].into_iter().cycle())
        {
            match is_quoted {
                true => add(part),
                false => words_in(part).for_each(|word| add(unquoted(word))),
            }
        }
    }
    Some("words separated by commas or spaces".into())
}

/// Whether the number on the first line is the count of the stems below it.
fn is_hunspell(text: &str, is_dic: bool) -> bool {
    let stems = lines(text).skip(1);
    let count = lines(text).next().and_then(|first| trim(first).parse().ok());
    !stems.clone().all(|stem| words_in(stem).all(is_number))
        && (is_dic || stems.clone().any(|stem| stem.contains('/')) || count == Some(stems.count()))
}

fn read_hunspell(text: &str, add: Add) -> Option<String> {
    for line in lines(text).skip(1).filter(|line| !line.starts_with([' ', '\t'])) {
        // Flags follow a slash that is not escaped, and fields such as `po:noun` a space or a tab.
        let bytes = line.as_bytes();
        let ends_stem = |&at: &usize| match bytes[at] {
            b'/' => at > 0 && bytes[at - 1] != b'\\',
            b' ' => bytes.get(at + 3) == Some(&b':'),
            byte => byte == b'\t',
        };
        let end = (0..bytes.len()).find(ends_stem).unwrap_or(bytes.len());
        add(&line[..end].replace("\\/", "/"));
    }
    Some("a Hunspell dictionary, stems only".into())
}

struct Table {
    delimiter: char,
    column: usize,
    has_header: bool,
}

impl Table {
    const DELIMITERS: [char; 5] = ['\t', ',', ';', '|', ' '];

    fn guess(text: &str) -> Option<Self> {
        let (first, rest) = (lines(text).next()?, lines(text).skip(1));
        if lines(text).all(|line| words_in(line).all(is_number)) {
            return None;
        }
        let by_header = Self::DELIMITERS.into_iter().find_map(|delimiter| {
            let column = cells(first, delimiter).position(is_word_header)?;
            let splits = |line| cells(line, delimiter).nth(1).is_some();
            (splits(first) && splits(rest.clone().next()?)).then_some(Self {
                delimiter,
                column,
                has_header: true,
            })
        });
        let by_counts = || {
            Self::DELIMITERS.into_iter().find_map(|delimiter| {
                let has_count = |line| cells(line, delimiter).skip(1).last().is_some_and(is_number);
                let has_header = !has_count(first);
                let header_fits = first.contains(delimiter) && rest.clone().next().is_some();
                (rest.clone().all(has_count) && (!has_header || header_fits)).then_some(Self {
                    delimiter,
                    column: 0,
                    has_header,
                })
            })
        };
        let by_tabs = || {
            let is_one_row_of_words =
                rest.clone().next().is_none() && first.split('\t').count() > 2;
            (lines(text).all(|line| line.trim_start().contains('\t')) && !is_one_row_of_words)
                .then_some(Self { delimiter: '\t', column: 0, has_header: false })
        };
        by_header.or_else(by_counts).or_else(by_tabs)
    }

    fn first_column(text: &str) -> Self {
        let first = lines(text).next().unwrap_or_default();
        let delimiter = Self::DELIMITERS.into_iter().find(|&it| first.contains(it)).unwrap_or(',');
        let column = cells(first, delimiter).position(is_word_header);
        Self { delimiter, column: column.unwrap_or(0), has_header: column.is_some() }
    }

    fn read(&self, text: &str, add: Add) -> Result<Option<String>> {
        let skipped = usize::from(self.has_header);
        // Only CSV proper has quoted cells. In other tables a quote is just a sign.
        if matches!(self.delimiter, ',' | ';') {
            self.read_csv(text, add)?;
        } else {
            let word = |line| cells(line, self.delimiter).nth(self.column);
            lines(text).skip(skipped).filter_map(word).for_each(|word| add(unquoted(word)));
        }
        Ok(Some(format!("a table with its words in column {}", self.column + 1)))
    }

    fn read_csv(&self, text: &str, add: Add) -> Result<()> {
        let mut splitter = super::split::Splitter::new(self.delimiter as u8);
        let (bytes, mut at, mut in_header) = (text.as_bytes(), 0, self.has_header);
        while at < bytes.len() {
            let line_end = super::lines::end_of_line(bytes, at);
            if lines(&text[at..line_end]).next().is_none() {
                at = line_end + 1;
                continue;
            }
            let end = splitter.split(bytes, at);
            at = 1 + end.map_err(|_| super::open_quote(line_at(bytes, at)))?;
            if !std::mem::take(&mut in_header) {
                add(unquoted(splitter.cell(self.column).text()));
            }
        }
        Ok(())
    }
}

fn cells(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    line.split(delimiter).filter(move |cell| delimiter != ' ' || !cell.is_empty())
}

fn is_word_header(cell: &str) -> bool {
    unquoted(cell).eq_ignore_ascii_case("word")
}
