//! Works out a table's layout from the list's sample.
//!
//! 1. The separator is the first that gives a header with `word`, or else the first under which
//!    nine rows in ten bear one [`Mark`].
//! 2. The lines above the first such row are titles. The last of them is a header if it is as wide.
//! 3. The words are in the column `word`, or else in the first that is not numbers.
//! 4. A table that may have been misread is refused.

use foldhash::HashSet;

use super::list::{
    List, Role, SIGNS, are_in_order, first_is_out_of_order, headword, is_among, is_digits,
    is_missing, is_number, is_one_token, is_ruling, names_a_count, names_words, share, stands_out,
    tokens,
};
use super::table::{Follower, SPACES, Table, first_cells, is_lead_in, is_phoneme};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::table::column_names::{HeaderNames, column_number, listing};
use crate::words::spelling::{has_capital, has_small_letter, letter_count};

/// The first row is sought in this many lines.
const TOP_LINES: usize = 20;

/// `None` if the list shows no sign of being a table.
pub(super) fn guess<'a>(list: &'a List) -> Result<Option<Table<'a>>> {
    let is_series = |line: &str| tokens(line).nth(2).is_some() && line.split('\t').count() != 2;
    if matches!(list.sample[..], [line] if is_series(line))
        || list.sample.iter().all(|line| tokens(line).all(is_number))
    {
        return Ok(None);
    }
    let grids = Grid::all(list);
    let by_header = grids.iter().find_map(Grid::by_word_header);
    by_header.or_else(|| grids.iter().find_map(Grid::by_marks)).transpose()
}

/// For a list that is said to be a table, whatever it looks like.
pub(super) fn given<'a>(list: &'a List) -> Result<Table<'a>> {
    let mut grids = Grid::all(list);
    grids.retain(|grid| share(5, &grid.rows, |row| row.cells.len() > 1));
    grids.push(Grid::new(list, ','));
    let no_column = |grid: &Grid| {
        let row = grid.rows.iter().find(|row| row.cells.len() > 1).or(grid.rows.first());
        let names = listing(row.map_or(&[][..], |row| &row.cells));
        let choice = excerpt(list.column.unwrap_or_default());
        Error::setting(message!(["dict-column"], " \"{choice}\" is not among the columns: {names}"))
    };
    if let Some(name) = list.column.filter(|choice| column_number(choice).is_none()) {
        let named = grids.iter().find_map(|grid| {
            let (at, column) = grid.rows_naming(name).next()?;
            Some(grid.table(at + 1, true, column))
        });
        return named.unwrap_or_else(|| Err(no_column(&grids[0])));
    }
    let table = guess(list)?.map_or_else(|| grids[0].below_titles(0), Ok)?;
    let grid = Grid::new(list, table.separator);
    match share(10, &grid.rows, |row| row.cells.len() <= table.column) {
        true => Err(no_column(&grid)),
        false => Ok(table),
    }
}

struct Row<'a> {
    line: &'a str,
    cells: Vec<String>,
}

impl Row<'_> {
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

/// What tells a table's row from a phrase, or from words that follow each other.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Tab,
    Number,
    /// `cat,a small pet`. Six rows in ten must have several words after the first.
    Definition,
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
            ',' | ';' | '|' | ':' | '=' => &[Self::Number, Self::Definition],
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
            Self::Capitals => {
                has_capital(first) && !has_small_letter(first) && any_other(has_small_letter)
            }
            Self::LeadIn => rest.first().is_some_and(|next| is_lead_in(first) || is_lead_in(next)),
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
        let separators = ['\t', ',', ';', '|'].into_iter().chain(SIGNS).chain([SPACES]);
        let used = separators.filter(|&it| list.head().iter().any(|line| line.contains(it)));
        used.map(|separator| Self::new(list, separator)).collect()
    }

    fn new(list: &'a List, separator: char) -> Self {
        let mut lines = Vec::from_iter(list.sample.iter().copied().filter(|it| !is_ruling(it)));
        // Files that were joined repeat their header.
        let top = lines.first().copied().unwrap_or_default();
        lines.retain(|line| *line != top || line.as_ptr() == top.as_ptr());
        let row = |line| Row { line, cells: first_cells(line, separator) };
        Self { list, separator, rows: lines.into_iter().map(row).collect() }
    }

    fn chosen(&self) -> Option<usize> {
        self.list.column.and_then(column_number)
    }

    /// The names in row `at`, with an empty one for the row numbers that R leaves out of a header.
    fn names(&self, at: usize) -> Vec<String> {
        let mut names = self.rows[at].cells.clone();
        if let Some([number, second, others @ ..]) = self.rows.get(at + 1).map(|it| &it.cells[..])
            && names.len() == others.len() + 1
            && is_number(number)
            && !others.last().unwrap_or(second).is_empty()
            && !names[0].is_empty()
            && (!names_a_measure(&names[0]) || is_number(second))
        {
            names.insert(0, String::new());
        }
        names
    }

    /// The rows near the top that have this name, each with its column. Spaces divide a title too,
    /// so there the rows that are as wide as the next come first.
    fn rows_naming(&self, name: &str) -> impl Iterator<Item = (usize, usize)> {
        let column = |at| Some((at, HeaderNames::new(&self.names(at)).chosen(name)?));
        let mut found = Vec::from_iter((0..self.rows.len().min(TOP_LINES)).filter_map(column));
        found.sort_by_key(|&(at, _)| self.separator == SPACES && !self.is_as_wide_as_next(at));
        found.into_iter()
    }

    fn is_as_wide_as_next(&self, at: usize) -> bool {
        self.rows.get(at + 1).is_some_and(|next| next.cells.len() == self.names(at).len())
    }

    fn by_word_header(&self) -> Option<Result<Table<'a>>> {
        let (at, column) = self.rows_naming("word").find(|&(at, it)| self.is_header(at, it))?;
        Some(self.table(at + 1, true, self.chosen().unwrap_or(column)))
    }

    /// Whether row `at` is a header, and not a title or a row that has the word `word` in it.
    fn is_header(&self, at: usize, column: usize) -> bool {
        let (names, row, above) = (self.names(at), &self.rows[at], &self.rows[..at]);
        let is_counted_word = row.has_number() && above.last().is_some_and(Row::has_number);
        let is_word = names[column].eq_ignore_ascii_case("word");
        if names.len() < 2 || !is_word || is_counted_word || SIGNS.contains(&self.separator) {
            return false;
        }
        let has_usual_name = names.iter().any(|name| is_usual_name(name));
        let Some(next) = self.rows.get(at + 1) else { return has_usual_name && names.len() == 2 };
        if self.separator == SPACES {
            let has_word = next.cell(column).is_some_and(|cell| !is_number(cell));
            let lines_up = self.is_as_wide_as_next(at) && has_word;
            return at == 0 && names.len() == 2 && (has_usual_name || lines_up)
                || lines_up && (next.has_number() || has_usual_name);
        }
        // As in `ward, word, cord`, which is only the first line of a list.
        let is_series = matches!(self.separator, ',' | ';')
            && names.len() > 2
            && row.line.split(self.separator).skip(1).all(|cell| cell.starts_with(' '));
        let is_likely = has_usual_name || above.iter().all(Row::is_lone);
        let is_full = next.cells.len() > 1 && 4 * next.cells.len() > names.len();
        next.has_number() || is_full && is_likely && !is_series
    }

    fn by_marks(&self) -> Option<Result<Table<'a>>> {
        let first = Mark::of(self.separator).iter().find_map(|&mark| self.first_marked(mark))?;
        Some(self.below_titles(first))
    }

    /// The first row that bears `mark`, if that makes this a table of words.
    fn first_marked(&self, mark: Mark) -> Option<usize> {
        let first = self.rows.iter().take(TOP_LINES).position(|row| mark.is_on(row))?;
        let (above, rows) = self.rows.split_at(first);
        let is_clear = match mark {
            Mark::Number => !self.number_columns(rows).is_empty(),
            Mark::Definition => share(6, rows, Row::has_prose),
            _ => true,
        };
        // A column of entries may have phrases, but not words with numbers or remarks after them.
        let is_entry = |cell: &str| {
            !cell.contains('|') && !tokens(cell).skip(1).any(|it| is_number(it) || is_lead_in(it))
        };
        let has_entries = share(5, self.filled(rows, self.first_with_words(rows)), is_entry);
        // Three or more single words above the first row are a list, not titles.
        let are_titles = above.iter().filter(|row| is_one_token(row.line)).count() <= 2
            && (first == 0 || rows.len() > 1 || !self.list.is_mostly_single_words());
        (are_titles && is_clear && has_entries && share(9, rows, |row| mark.is_on(row)))
            .then_some(first)
    }

    /// `first` is the first row that is not plainly a title.
    fn below_titles(&self, mut first: usize) -> Result<Table<'a>> {
        let rows = &self.rows[first..];
        let numbers = self.number_columns(rows);
        let column = self.chosen().unwrap_or_else(|| self.first_with_words(rows));
        if !numbers.is_empty() {
            let width = self.usual_width(rows, 9);
            let is_row = |row: &Row| {
                let fits = |&at: &usize| row.cell(at).is_none_or(is_number_or_missing);
                // pandas leaves its index without a name.
                let is_unnamed = numbers[0] == 0 && row.cell(0) == Some("");
                numbers.iter().all(fits)
                    && !is_unnamed
                    && width.is_none_or(|it| it == row.cells.len())
            };
            first += rows.iter().take(TOP_LINES).position(is_row).unwrap_or(0);
        }
        let is_short_row = |row: &Row| row.is_lone() && row.cell(0) != Some("");
        let mut has_header =
            first > 0 && self.is_as_wide_as_next(first - 1) && !is_short_row(&self.rows[first - 1]);
        if !has_header && numbers.is_empty() && self.separator != SPACES {
            has_header = begins_with_header(rows, column, self.list.is_said_table());
            first += usize::from(has_header);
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

    /// The table whose entries begin at row `first`.
    fn table(&self, mut first: usize, has_header: bool, column: usize) -> Result<Table<'a>> {
        let rows = &self.rows[first..];
        self.refuse_other_text(rows, column)?;
        // A word alone that looks like the others may be an entry, so it is judged with the rows.
        let words = self.filled(rows, column);
        let is_alike = |row: &Row| is_one_token(row.line) && !stands_out(row.line, &words);
        while !has_header && first > 0 && is_alike(&self.rows[first - 1]) {
            first -= 1;
        }
        let (above, full) = (&self.rows[..first], || rows.iter().filter(|row| !row.is_lone()));
        let usually_follows = |follower: &Follower| {
            share(6, rows, |row| follower.fits(row.cells.get(column..).unwrap_or_default()))
        };
        let table = Table {
            rows: above.last().map_or(self.list.text, |row| self.list.after(row.line)),
            separator: self.separator,
            column,
            names: if has_header { self.names(first - 1) } else { Vec::new() },
            titles: above[..first - usize::from(has_header)].iter().map(|row| row.line).collect(),
            follower: Follower::ALL.into_iter().find(usually_follows),
            width: self.usual_width(rows, 7),
            has_full_rows: 2 * full().count() > rows.len(),
            is_lower_case: share(7, full().filter_map(|it| it.cell(column)), |it| !has_capital(it)),
        };
        let has_sure_header = table.names.get(column).is_none_or(|name| names_words(name));
        if self.list.is_avoided() && !(table.titles.is_empty() && has_sure_header) {
            return Err(self.list.unclear(above[0].line, "this may be a heading or a word"));
        }
        Ok(table)
    }

    /// Refuses a column that holds pronunciations, or nothing but phrases.
    fn refuse_other_text(&self, rows: &[Row], column: usize) -> Result<()> {
        // Spaces cannot show where a later cell ends, unless the rows have one width.
        let may_run_on = self.separator == SPACES && column > self.first_with_words(rows);
        let is_ragged = may_run_on && self.usual_width(rows, 9).is_none();
        let cells = |runs_on: bool| {
            let rests = rows.iter().filter_map(|row| row.cells.get(column..));
            rests.filter_map(move |rest| {
                Some(rest.join(" ")).filter(|_| runs_on).or(rest.first().cloned())
            })
        };
        let (what, advice) = if share(5, cells(may_run_on), |cell| is_pronunciation(&cell)) {
            ("pronunciations", message!("; for moves on sounds, give this file as ", ["sounds"]))
        } else if share(if is_ragged { 5 } else { 10 }, cells(is_ragged), |it| it.contains(' ')) {
            ("phrases", message!(""))
        } else {
            return Ok(());
        };
        let why = format!("column {} holds {what}, not words", column + 1);
        let choose = message!("choose the column of words with ", ["dict-column"]);
        Err(self.list.refusal(rows[0].line, &why, choose.then(advice)))
    }

    /// Where spaces let a phrase shift the cells: the number that so many tenths of the rows have.
    fn usual_width(&self, rows: &[Row], tenths: usize) -> Option<usize> {
        let mut widths = Vec::from_iter(rows.iter().map(|row| row.cells.len()));
        widths.sort_unstable();
        let median = *widths.get(widths.len() / 2)?;
        (self.separator == SPACES && share(tenths, widths, |it| it == median)).then_some(median)
    }

    /// The filled cells of a column, in rows that no phrase has shifted.
    fn filled<'r>(&self, rows: &'r [Row], column: usize) -> Vec<&'r str> {
        let width = self.usual_width(rows, 6);
        let rows = rows.iter().filter(|row| width.is_none_or(|it| it == row.cells.len()));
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
        (0..width(rows)).filter(holds_numbers).collect()
    }

    /// The first column that is not numbers, bullets or blank.
    fn first_with_words(&self, rows: &[Row]) -> usize {
        let numbers = self.number_columns(rows);
        let has_words = |column: &usize| {
            !numbers.contains(column)
                && share(2, self.filled(rows, *column), |it| it.contains(char::is_alphanumeric))
        };
        (0..width(rows)).find(has_words).unwrap_or(0)
    }
}

fn width(rows: &[Row]) -> usize {
    rows.iter().map(|row| row.cells.len()).max().unwrap_or(0)
}

/// Whether the first row names the columns, where no column of numbers can tell.
fn begins_with_header(rows: &[Row], column: usize, is_said_table: bool) -> bool {
    let Some((first, rest)) = rows.split_first() else { return false };
    let cells = |from: usize, at| Vec::from_iter(rows[from..].iter().filter_map(|it| it.cell(at)));
    let (names, words) = (|| first.cells.iter().enumerate(), cells(0, column));
    let is_name = |(at, name): (usize, &String)| match at == column {
        true => is_said_table && name.eq_ignore_ascii_case("word"),
        false => is_usual_name(name),
    };
    let is_defined_too = first.has_prose() && share(6, rest, Row::has_prose);
    let looks_different = rest.len() >= 3
        && !is_defined_too
        && names().all(|(at, name)| stands_out(name, &cells(1, at)));
    let alone_lacks_prose = rest.len() >= 5
        && !first.has_prose()
        && share(10, rest, Row::has_prose)
        && !are_in_order(&words);
    let is_set_apart = looks_different || alone_lacks_prose || first_is_out_of_order(&words);
    names().all(|(_, name)| tokens(name).count() <= 3) && (names().any(is_name) || is_set_apart)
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

/// As in `K AE1 T` or `k æ t`.
fn is_pronunciation(cell: &str) -> bool {
    let is_sound = |it: &str| is_phoneme(it) || letter_count(it) <= 2 && !is_number(it);
    !is_one_token(cell) && tokens(cell).all(is_sound)
}
