//! Works out a table's layout from the list's sample.
//!
//! 1. The separator is the first that gives a header with `word`, or else the first under which
//!    nine rows in ten bear one [`Mark`].
//! 2. The lines above the first such row are titles. The last of them is a header if it is as wide.
//! 3. The words are in the column `word`, or else in the first that is not numbers.
//! 4. A table that may have been misread is refused.

use foldhash::{HashMap, HashSet};

use super::list::{
    HEAD_LINES, List, Role, SIGNS, WordListFormat, are_in_order, first_is_out_of_order, headword,
    is_among, is_digits, is_missing, is_number, is_one_token, names_a_count, names_words, share,
    stands_out, tokens,
};
use super::table::{
    MAX_NAMES, SPACES, Table, WordEnd, continues_phrase, first_cells, is_letter, is_ruling,
};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::table::column_names::{HeaderNames, column_number, listing};
use crate::words::spelling::{has_capital, has_small_letter, letter_count};

const JUDGED_COLUMNS: usize = 64;
/// A header is sought by its names in this many lines.
const HEADER_LINES: usize = 20;

/// `None` if the list shows no sign of being a table.
pub(super) fn guess<'a>(list: &'a List) -> Result<Option<Table<'a>>> {
    let are_numbers = |line: &&str| tokens(line).take(JUDGED_COLUMNS).all(is_number);
    let is_series = |line: &str| tokens(line).nth(2).is_some() && line.split('\t').count() != 2;
    if matches!(list.sample[..], [line] if is_series(line)) || list.sample.iter().all(are_numbers) {
        return Ok(None);
    }
    let grids = Grid::all(list);
    let by_header = grids.iter().find_map(Grid::by_word_header);
    by_header.or_else(|| grids.iter().find_map(Grid::by_marks)).transpose()
}

/// For a list that is said to be a table, whatever it looks like.
pub(super) fn given<'a>(list: &'a List) -> Result<Table<'a>> {
    let (grids, commas) = (Grid::all(list), Grid::new(list, ','));
    let splitting = || grids.iter().filter(|grid| share(5, &grid.rows, |row| row.width() > 1));
    let likeliest = splitting().chain(&grids).next().unwrap_or(&commas);
    let no_column = |row: Option<&Row>| {
        let choice = excerpt(list.column.unwrap_or_default());
        let names = listing(row.map_or(&[], |row| &row.cells));
        Error::setting(message!(["dict-column"], " \"{choice}\" is not among the columns: {names}"))
    };
    let rows = &likeliest.rows;
    if let Some(name) = list.column.filter(|choice| column_number(choice).is_none()) {
        let named = splitting().chain([likeliest]).find_map(|grid| grid.by_name(name));
        let header = rows.iter().find(|row| row.width() > 1).or(rows.first());
        return named.unwrap_or_else(|| Err(no_column(header)));
    }
    let headed = || likeliest.by_name("word")?.ok().filter(|table| table.titles.is_empty());
    let table = guess(list)?.or_else(headed).map_or_else(|| likeliest.below_titles(0), Ok)?;
    let rows = Grid::new(list, table.separator).rows;
    match likeliest.chosen() {
        Some(column) if share(10, &rows, |row| row.width() <= column) => {
            Err(no_column(rows.get(table.titles.len())))
        }
        _ => Ok(table),
    }
}

struct Row<'a> {
    line: &'a str,
    cells: Vec<String>,
}

impl Row<'_> {
    fn width(&self) -> usize {
        self.cells.len()
    }

    fn cell(&self, column: usize) -> Option<&str> {
        self.cells.get(column).map(String::as_str)
    }

    /// Whether just one cell is filled.
    fn is_lone(&self) -> bool {
        self.cells.iter().filter(|cell| !cell.is_empty()).count() == 1
    }

    fn has_number(&self) -> bool {
        match &self.cells[..] {
            [] | [_] => false,
            [_, count] if is_missing(count) => true,
            cells => cells.iter().any(|cell| is_number(cell)),
        }
    }

    fn has_prose(&self) -> bool {
        self.cells.iter().skip(1).any(|cell| !is_one_token(cell))
    }
}

fn cells<'r>(rows: &'r [Row], column: usize) -> Vec<&'r str> {
    rows.iter().filter_map(|row| row.cell(column)).collect()
}

/// What tells a table's row from a phrase, or from words that follow each other.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Tab,
    Number,
    /// `cat,a small pet`. Six rows in ten must have several words after the first.
    Definition,
    /// `| cat | pet |`
    Frame,
    /// `AAH to exclaim [v]`, as in Scrabble lists.
    Capitals,
    /// `- cat`, `cat - a pet` or `cat [kat]`
    LeadIn,
    /// `cat K AE1 T`, as in the CMU Pronouncing Dictionary.
    Phonemes,
}

impl Mark {
    fn of(separator: char) -> &'static [Self] {
        match separator {
            '\t' => &[Self::Tab],
            ',' | ';' | '|' => &[Self::Number, Self::Definition, Self::Frame],
            ':' | '=' => &[Self::Number, Self::Definition],
            SPACES => &[Self::Number, Self::Capitals, Self::LeadIn, Self::Phonemes],
            _ => &[],
        }
    }

    fn is_on(self, row: &Row) -> bool {
        let [first, rest @ ..] = &row.cells[..] else { return false };
        let any_other = |test: fn(&str) -> bool| rest.iter().any(|cell| test(cell));
        match self {
            Self::Tab => row.cells.iter().skip_while(|cell| cell.is_empty()).count() > 1,
            Self::Number => row.has_number(),
            Self::Definition => is_one_token(first) && any_other(|cell| !cell.is_empty()),
            Self::Frame => first.is_empty() && matches!(rest, [_, .., last] if last.is_empty()),
            Self::Capitals => {
                has_capital(first) && !has_small_letter(first) && any_other(has_small_letter)
            }
            Self::LeadIn => rest.first().is_some_and(|next| is_dash(first) || is_lead_in(next)),
            Self::Phonemes => any_other(|cell| cell.len() == 3 && is_phoneme(cell)),
        }
    }
}

/// The sample as one separator divides it.
struct Grid<'a> {
    list: &'a List<'a>,
    separator: char,
    rows: Vec<Row<'a>>,
}

impl<'a> Grid<'a> {
    /// In order of precedence.
    fn all(list: &'a List) -> Vec<Self> {
        if list.second_column.is_some() {
            return vec![Self::new(list, '\t')];
        }
        let separators = ['\t', ',', ';', '|'].into_iter().chain(SIGNS).chain([SPACES]);
        let used = separators.filter(|&it| list.head().iter().any(|line| line.contains(it)));
        used.map(|separator| Self::new(list, separator)).collect()
    }

    fn new(list: &'a List, separator: char) -> Self {
        let mut lines = Vec::from_iter(list.sample.iter().copied().filter(|it| !is_ruling(it)));
        // Files that were joined repeat their header.
        let top = lines.first().copied().unwrap_or_default();
        lines.retain(|line| *line != top || line.as_ptr() == top.as_ptr());
        // Letters that head the sections of a short list would outweigh the marks of a table.
        if share(5, &lines, |line| line.contains(separator)) {
            lines.retain(|line| line.contains(separator) || !is_letter(line));
        }
        let row = |line| Row { line, cells: first_cells(line, separator, JUDGED_COLUMNS) };
        Self { list, separator, rows: lines.into_iter().map(row).collect() }
    }

    fn chosen(&self) -> Option<usize> {
        self.list.column.and_then(column_number)
    }

    /// The names in row `at`, with an empty one for the row numbers that R leaves out of a header.
    fn names(&self, at: usize) -> Vec<String> {
        let mut names = first_cells(self.rows[at].line, self.separator, MAX_NAMES);
        if let Some([number, second, others @ ..]) = self.rows.get(at + 1).map(|it| &it.cells[..])
            && names.len() == others.len() + 1
            && is_number(number)
            && !others.last().unwrap_or(second).is_empty()
        {
            let is_named = names[0].is_empty() || names_a_measure(&names[0]) && !is_number(second);
            if !is_named {
                names.insert(0, String::new());
            }
        }
        names
    }

    /// The rows near the top that have this name, each with its column.
    fn rows_naming(&self, name: &str) -> impl Iterator<Item = (usize, usize)> {
        let column = move |at| Some((at, HeaderNames::new(&self.names(at)).chosen(name)?));
        (0..self.rows.len().min(HEADER_LINES)).filter_map(column)
    }

    fn by_name(&self, name: &str) -> Option<Result<Table<'a>>> {
        // Spaces divide a title too, and it may hold the name.
        let may_be_title = |at: usize| match &self.rows[at..] {
            [row, next, _, ..] => self.separator == SPACES && row.width() != next.width(),
            _ => false,
        };
        let (at, column) = self.rows_naming(name).min_by_key(|&(at, _)| may_be_title(at))?;
        Some(self.table(at + 1, true, column))
    }

    fn by_word_header(&self) -> Option<Result<Table<'a>>> {
        let (at, column) = self.rows_naming("word").find(|&(at, it)| self.is_header(at, it))?;
        Some(self.table(at + 1, true, self.chosen().unwrap_or(column)))
    }

    /// Whether row `at` is a header, and not a title or a row that has the word `word` in it.
    fn is_header(&self, at: usize, column: usize) -> bool {
        let (names, row, above) = (self.names(at), &self.rows[at], &self.rows[..at]);
        let is_counted_word = row.has_number() && above.last().is_some_and(Row::has_number);
        let is_word = column < JUDGED_COLUMNS && names[column].eq_ignore_ascii_case("word");
        if names.len() < 2 || !is_word || is_counted_word || SIGNS.contains(&self.separator) {
            return false;
        }
        let has_usual_name = names.iter().any(|name| is_usual_name(name));
        let is_usual_pair = names.len() == 2 && has_usual_name;
        let Some(next) = self.rows.get(at + 1) else { return at == 0 && is_usual_pair };
        if self.separator == SPACES {
            let has_word = next.cell(column).is_some_and(|cell| !is_number(cell))
                || next.cells.iter().all(|cell| is_number(cell));
            let lines_up = next.width() == names.len() && has_word
                || next.width() > 1 && column == 0 && is_usual_pair;
            let is_plain_top = at == 0 && (names.len() == 2 || has_usual_name);
            return lines_up && (next.has_number() || is_plain_top);
        }
        // As in `ward, word, cord`, which is only the first line of a list.
        let is_series = matches!(self.separator, ',' | ';')
            && names.len() > 2
            && row.line.split(self.separator).skip(1).all(|cell| cell.starts_with(' '));
        let is_likely = has_usual_name || above.iter().all(Row::is_lone);
        next.has_number() || next.width() > 1 && is_likely && !is_series
    }

    fn by_marks(&self) -> Option<Result<Table<'a>>> {
        let first = Mark::of(self.separator).iter().find_map(|&mark| self.first_marked(mark))?;
        Some(self.below_titles(first))
    }

    /// The first row that bears `mark`, if that makes this a table of words.
    fn first_marked(&self, mark: Mark) -> Option<usize> {
        let first = self.rows.iter().take(HEAD_LINES).position(|row| mark.is_on(row))?;
        let (above, rows) = self.rows.split_at(first);
        // Three or more single words above the first row are a list, not titles.
        let are_titles = above.len() <= rows.len() + 1
            && above.iter().filter(|row| is_one_token(row.line)).count() <= 2
            && (first == 0 || rows.len() > 1 || !self.list.is_mostly_single_words());
        if !are_titles || !share(9, rows, |row| mark.is_on(row)) {
            return None;
        }
        let has_sure_cells = mark == Mark::Tab || !self.number_columns(rows).is_empty();
        let has_stray_numbers = !has_sure_cells && share(9, rows, Row::has_number);
        let lacks_prose = mark == Mark::Definition && !share(6, rows, Row::has_prose);
        let has_entries = |column| {
            let is_word = |cell: &str| is_one_token(cell) && !cell.contains('|');
            // Passing over a table of phrases would leave spaces to cut them short.
            share(if mark == Mark::Tab { 1 } else { 5 }, cells(rows, column), is_word)
                || has_sure_cells && share(5, cells(rows, column), is_phrase)
        };
        let mut columns = self.chosen().into_iter().chain([self.first_with_words(rows)]);
        (!has_stray_numbers && !lacks_prose && columns.any(has_entries)).then_some(first)
    }

    /// `first` is the first row that is not plainly a title.
    fn below_titles(&self, first: usize) -> Result<Table<'a>> {
        let mut first = self.first_entry(first)?;
        let rows = &self.rows[first..];
        let numbers = self.number_columns(rows);
        let column = self.chosen().unwrap_or_else(|| self.first_with_words(rows));
        let is_as_wide =
            |at: usize| self.names(at).len().min(JUDGED_COLUMNS) == self.rows[at + 1].width();
        if !numbers.is_empty() {
            let width = self.usual_width(rows, 9);
            let is_row = |row: &Row| {
                let fits = |&at: &usize| row.cell(at).is_none_or(is_number_or_missing);
                // pandas leaves its index without a name, and numbers the columns that have none.
                let is_unnamed = numbers[0] == 0 && row.cell(0) == Some("")
                    || row.cells == ["0", "1"] && stands_out("0", &cells(&rows[1..], column));
                numbers.iter().all(fits) && !is_unnamed && width.is_none_or(|it| it == row.width())
            };
            first +=
                rows.iter().take(HEAD_LINES.saturating_sub(first)).position(is_row).unwrap_or(0);
        }
        let mut has_header = first > 0 && first < self.rows.len() && is_as_wide(first - 1);
        if !has_header && numbers.is_empty() && self.separator != SPACES {
            has_header = begins_with_header(rows, column);
            first += usize::from(has_header);
        }
        if !has_header && self.separator != SPACES {
            self.refuse_header(&self.rows[first..], column)?;
        }
        if self.chosen().is_some() {
            return self.table(first, has_header, column);
        }
        let names = if has_header { self.names(first - 1) } else { Vec::new() };
        let named = HeaderNames::new(&names).chosen("word").filter(|at| !numbers.contains(at));
        // In a list of rarities, the only column of numbers is the counts.
        let may_have_codes = self.list.role != Role::Rarities || numbers.len() > 1;
        let is_measure =
            |at| names.get(at).is_some_and(|it: &String| it.is_empty() || names_a_measure(it));
        let filled = |at| self.filled(&self.rows[first..], at);
        let codes =
            (0..column).find(|&at| may_have_codes && !is_measure(at) && are_codes(&filled(at)));
        let column = named.or(codes).unwrap_or(column);
        match doubt_about_column(&filled(column), column, codes.is_some()) {
            Some(why) if self.list.format.is_none() => {
                Err(self.list.unclear(self.rows[first].line, why))
            }
            _ => self.table(first, has_header, column),
        }
    }

    /// Refuses a first row that stands out, unless a number or a definition shows it to be an entry.
    fn refuse_header(&self, rows: &[Row], column: usize) -> Result<()> {
        let Some((first, rest)) = rows.split_first() else { return Ok(()) };
        let word = first.cell(column).unwrap_or_default();
        let is_defined =
            !has_small_letter(word) && first.has_prose() && share(6, rest, Row::has_prose);
        if is_defined || first.cells.iter().any(|cell| is_number(cell)) {
            return Ok(());
        }
        self.list.refuse_heading(first.line, word, &cells(rest, column), WordListFormat::Table)
    }

    /// Sorts the rows near `first` that have only one filled cell into titles and words.
    fn first_entry(&self, mut first: usize) -> Result<usize> {
        // A spreadsheet pads a title with empty cells, so that it is as wide as a row.
        let padded = self.rows[first..].iter().take(2).take_while(|row| row.is_lone()).count();
        let below = &self.rows[first + padded..];
        if below.len() > 2 * padded && !below.iter().any(Row::is_lone) {
            first += padded;
        }
        let (above, rows) = self.rows.split_at(first);
        let column = self.chosen().unwrap_or_else(|| self.first_with_words(rows));
        let words = cells(rows, column);
        let is_alike = |it: &str| !it.is_empty() && is_one_token(it) && !stands_out(it, &words);
        let is_word = |row: &&Row| row.is_lone() && row.cell(column).is_some_and(is_alike);
        first -= above.iter().rev().take_while(is_word).count();
        // Only empty cells beside it would show that it is a row.
        let asks = self.list.role == Role::Dictionary && !self.list.is_said_table();
        match self.rows.get(first).filter(|row| asks && row.width() == 1) {
            Some(row) => Err(self.list.unclear(row.line, "this may be a title or a word")),
            None => Ok(first),
        }
    }

    /// The table whose entries begin at row `first`.
    fn table(&self, first: usize, has_header: bool, column: usize) -> Result<Table<'a>> {
        let (above, rows) = self.rows.split_at(first);
        let full = || rows.iter().filter(|row| !row.is_lone());
        let words = full().filter_map(|row| row.cell(column)).filter(|cell| is_one_token(cell));
        let table = Table {
            rows: above.last().map_or(self.list.body, |row| self.list.after(row.line)),
            separator: self.separator,
            column,
            names: if has_header { self.names(first - 1) } else { Vec::new() },
            titles: above[..first - usize::from(has_header)].iter().map(|row| row.line).collect(),
            word_end: self.word_end(rows, column),
            has_full_rows: 2 * full().count() > rows.len(),
            is_lower_case: share(9, words.clone(), |word| !has_capital(word)),
            is_upper_case: share(6, words, |word| has_capital(word) && !has_small_letter(word)),
        };
        self.refuse_other_text(rows, &table)?;
        match self.misreading(first, &table).filter(|_| !self.list.is_said_table()) {
            Some((row, why)) => Err(self.list.unclear(row.line, why)),
            None => Ok(table),
        }
    }

    fn word_end(&self, rows: &[Row], column: usize) -> WordEnd {
        if self.separator != SPACES || rows.is_empty() {
            return WordEnd::Separator;
        }
        let next = column.saturating_add(1);
        let is_usual_next = |is_kind: &fn(&str) -> bool| share(6, cells(rows, next), is_kind);
        if let Some(at) = self.number_columns(rows).into_iter().find(|&at| at > column) {
            WordEnd::Numbers(at)
        } else if column > 0 && self.usual_width(rows, 6) == Some(next) {
            WordEnd::LineEnd
        } else if column == 0 && share(6, rows, |row| Mark::Capitals.is_on(row)) {
            let is_capitalised = |cell: &str| cell.starts_with(char::is_uppercase);
            WordEnd::SmallLetters {
                opens_with_capital: share(6, cells(rows, next), is_capitalised),
            }
        } else {
            let follower = [is_lead_in, is_phoneme].into_iter().find(is_usual_next);
            follower.map_or(WordEnd::Width(self.usual_width(rows, 9)), WordEnd::Follower)
        }
    }

    /// Refuses `table` if its column of words holds pronunciations, or nothing but phrases.
    fn refuse_other_text(&self, rows: &[Row], table: &Table) -> Result<()> {
        // Spaces cannot show where a later cell ends, unless a header or rows of one width do.
        let may_run_on = self.separator == SPACES
            && table.column > self.first_with_words(rows)
            && !matches!(table.word_end, WordEnd::Numbers(_));
        let is_ragged = table.names.is_empty() && self.usual_width(rows, 9).is_none();
        let whole_cell = |row: &Row| {
            let (cell, rest) = row.cells.get(table.column..)?.split_first()?;
            let run = rest.iter().take_while(|it| may_run_on && continues_phrase(it));
            let joined = run.fold(cell.clone(), |joined, it| joined + " " + it);
            Some(if is_ragged || is_pronunciation(&joined) { joined } else { cell.clone() })
        };
        let cells = || rows.iter().filter_map(whole_cell);
        let (what, advice) = if share(5, cells(), |cell| is_pronunciation(&cell)) {
            ("pronunciations", message!("; for moves on sounds, give this file as ", ["sounds"]))
        } else if share(if may_run_on { 5 } else { 10 }, cells(), |cell| cell.contains(' ')) {
            ("phrases", message!(""))
        } else {
            return Ok(());
        };
        let example = rows.iter().find(|row| whole_cell(row).is_some_and(|it| it.contains(' ')));
        let why = format!("column {} holds {what}, not words", table.column + 1);
        let choose = message!("choose the column of words with ", ["dict-column"]);
        Err(self.list.refusal(example.unwrap_or(&rows[0]).line, &why, choose.then(advice)))
    }

    /// A row of which `table` may be the wrong reading, and why.
    fn misreading(&self, first: usize, table: &Table) -> Option<(&Row<'a>, &'static str)> {
        let (rows, column) = (&self.rows[first..], table.column);
        let ends_in_sign = |word: &str| word.ends_with([':', ',', ';']);
        if self.separator == SPACES && share(5, cells(rows, column), ends_in_sign) {
            return Some((&rows[0], "it is not clear what separates the cells"));
        }
        let opens_tuple = |word: &str| word.starts_with(['(', '[']) && !word.ends_with([')', ']']);
        if share(5, cells(rows, column), opens_tuple) {
            return Some((&rows[0], "this may be code"));
        }
        if !self.list.is_avoided() {
            return None;
        }
        if !table.names.is_empty() {
            let is_sure = table.names.get(column).is_some_and(|name| names_words(name))
                || table.names.iter().any(|name| is_usual_name(name));
            let why = "this may be a header or words to avoid";
            return (!is_sure).then_some((&self.rows[first - 1], why));
        }
        // Text beside a word may be more words to avoid, unless a separator sets it off as prose.
        let is_explained = match self.separator {
            SPACES => matches!(table.word_end, WordEnd::Numbers(_) | WordEnd::LineEnd),
            _ => share(6, rows, |row| row.has_prose() || row.has_number()),
        };
        let is_text = |cell: &String| cell.contains(char::is_alphabetic) && !is_number(cell);
        let row = rows.iter().find(|row| row.cells.iter().skip(column + 1).any(is_text))?;
        (!is_explained).then_some((row, "this is neither a word nor a plain phrase"))
    }

    /// Where spaces let a phrase shift the cells: the number that so many tenths of the rows have.
    fn usual_width(&self, rows: &[Row], tenths: usize) -> Option<usize> {
        let mut widths = HashMap::<usize, usize>::default();
        rows.iter().for_each(|row| *widths.entry(row.width()).or_default() += 1);
        let usual = widths.into_iter().find(|&(_, count)| 10 * count >= tenths * rows.len());
        usual.map(|(width, _)| width).filter(|_| self.separator == SPACES)
    }

    /// The filled cells of a column, in rows that no phrase has shifted.
    fn filled<'r>(&self, rows: &'r [Row], column: usize) -> Vec<&'r str> {
        let width = self.usual_width(rows, 6);
        let rows = rows.iter().filter(|row| width.is_none_or(|it| it == row.width()));
        rows.filter_map(|row| row.cell(column)).filter(|cell| !cell.is_empty()).collect()
    }

    fn number_columns(&self, rows: &[Row]) -> Vec<usize> {
        // The first row may be a header, so it counts only if it is alone.
        let rows = if rows.len() > 1 { &rows[1..] } else { rows };
        let holds_numbers = |&column: &usize| {
            let cells = self.filled(rows, column);
            2 * cells.len() >= rows.len()
                && cells.iter().any(|cell| is_number(cell))
                && share(9, cells, is_number_or_missing)
        };
        (0..rows.iter().map(Row::width).max().unwrap_or(0)).filter(holds_numbers).collect()
    }

    /// The first column that is not numbers, bullets or blank.
    fn first_with_words(&self, rows: &[Row]) -> usize {
        let numbers = self.number_columns(rows);
        let has_words = |column: &usize| {
            !numbers.contains(column)
                && share(2, self.filled(rows, *column), |it| it.contains(char::is_alphanumeric))
        };
        (0..JUDGED_COLUMNS).find(has_words).unwrap_or(0)
    }
}

/// Whether the first row names the columns, where no column of numbers can tell.
fn begins_with_header(rows: &[Row], column: usize) -> bool {
    let Some((first, rest)) = rows.split_first() else { return false };
    let (names, words) = (|| first.cells.iter().enumerate(), cells(rows, column));
    let has_usual_name = names().any(|(at, name)| at != column && is_usual_name(name));
    let is_defined_too = first.has_prose() && share(6, rest, Row::has_prose);
    let looks_different = !rest.is_empty()
        && !is_defined_too
        && names().all(|(at, name)| stands_out(name, &cells(rest, at)));
    let alone_lacks_prose = rest.len() >= 5
        && !first.has_prose()
        && share(10, rest, Row::has_prose)
        && !are_in_order(&words);
    names().all(|(_, name)| tokens(name).count() <= 3)
        && (has_usual_name || looks_different || alone_lacks_prose || first_is_out_of_order(&words))
}

/// Numbers of one width that do not ascend, as dice numbers and ranks would.
fn are_codes(cells: &[&str]) -> bool {
    cells.iter().all(|cell| is_digits(cell) && cell.len() == cells[0].len()) && !cells.is_sorted()
}

/// The reason, if any, not to take these cells for the words.
fn doubt_about_column(cells: &[&str], column: usize, are_codes: bool) -> Option<&'static str> {
    let kinds = cells.iter().map(|cell| headword(cell)).collect::<HashSet<_>>().len();
    let fall_or_repeat = cells.iter().rev().is_sorted() || 2 * kinds <= cells.len();
    if are_codes && cells.len() >= 5 && fall_or_repeat {
        return Some("these numbers may be counts or lock codes");
    }
    ((column > 0 || kinds == 1) && 10 * kinds < cells.len())
        .then_some("the first column of text has few different words")
}

/// Whether this is a usual name for a column of numbers that are not words.
fn names_a_measure(cell: &str) -> bool {
    names_a_count(cell) || is_among(&["rank", "score", "weight", "rarity", "id", "index"], cell)
}

/// Whether this is a usual name for a column beside the words.
fn is_usual_name(cell: &str) -> bool {
    let meanings = ["definition", "definitions", "meaning", "description", "gloss", "translation"];
    let sounds = ["pronunciation", "phonemes", "ipa"];
    let kinds = ["pos", "lemma", "headword", "category", "label"];
    // `n` is also a part of speech and a sound.
    cell.len() > 1 && names_a_measure(cell)
        || [&meanings[..], &sounds, &kinds].iter().any(|names| is_among(names, cell))
}

fn is_number_or_missing(cell: &str) -> bool {
    is_number(cell) || is_missing(cell)
}

/// Whether `cell` could be one entry, and not a word with a number or a remark after it.
fn is_phrase(cell: &str) -> bool {
    !is_one_token(cell) && !tokens(cell).any(|it| is_number(it) || is_lead_in(it))
}

fn is_dash(cell: &str) -> bool {
    matches!(cell, "-" | "--" | "–" | "—" | "*" | "•" | "->")
}

fn is_lead_in(cell: &str) -> bool {
    is_dash(cell) || cell.starts_with(['/', '[', '(', '<'])
}

/// A sound in the CMU Pronouncing Dictionary's alphabet.
fn is_phoneme(cell: &str) -> bool {
    let name = cell.strip_suffix(['0', '1', '2']).unwrap_or(cell);
    matches!(name.as_bytes(), [b'A'..=b'Z'] | [b'A'..=b'Z', b'A'..=b'Z'])
}

/// As in `K AE1 T` or `k æ t`.
fn is_pronunciation(cell: &str) -> bool {
    let is_sound = |it: &str| is_phoneme(it) || letter_count(it) <= 2 && !is_number(it);
    !is_one_token(cell) && tokens(cell).all(is_sound)
}
