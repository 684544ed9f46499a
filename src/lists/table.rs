//! Reads a list that is a table: a word on each line, with counts, a definition or the like.

use super::list::{
    Cell, EntrySink, List, headword, is_missing, is_number, is_one_token, lines, offset, start_of,
    tokens, unquoted, without_remark,
};
use crate::base::error::{Result, excerpt};
use crate::base::numbers::counted_as;
use crate::table::csv::split::{CellSplitter, unclosed};
use crate::table::input::lines::{MAX_ROW_BYTES, end_of_line, row_too_long};
use crate::words::spelling::{has_capital, has_small_letter, letter_count, trim};

/// As a separator, a space stands for any run of spaces and tabs.
pub(super) const SPACES: char = ' ';
/// The most columns that are known by name.
pub(super) const MAX_NAMES: usize = 1024;

pub(super) struct Table<'a> {
    /// The text below any titles and header.
    pub(super) rows: &'a str,
    pub(super) separator: char,
    /// The column of the words, from 0.
    pub(super) column: usize,
    /// Empty without a header.
    pub(super) names: Vec<String>,
    pub(super) titles: Vec<&'a str>,
    pub(super) word_end: WordEnd,
    /// Whether most rows have more than a word, so that a line with only one may be a heading.
    pub(super) has_full_rows: bool,
    /// Whether a capital sets a heading apart from the words.
    pub(super) is_lower_case: bool,
    /// Whether most words are in capitals.
    pub(super) is_upper_case: bool,
}

/// What shows where a row's word ends, so that the start of a phrase is never taken for a word.
#[derive(Clone, Copy)]
pub(super) enum WordEnd {
    /// Any separator but spaces does.
    Separator,
    /// This later column holds numbers.
    Numbers(usize),
    /// The word is the last cell.
    LineEnd,
    /// The word is in capitals, and its definition is not, though it may open with one.
    SmallLetters { opens_with_capital: bool },
    /// A cell that passes this test comes next.
    Follower(fn(&str) -> bool),
    /// Nothing does, unless the row has this usual number of cells.
    Width(Option<usize>),
}

impl<'a> Table<'a> {
    /// Returns the name of the form.
    pub(super) fn read(&self, list: &List, sink: &mut EntrySink) -> Result<String> {
        let last = lines(self.rows).filter(|line| tokens(line).next().is_some()).last();
        let total = last.filter(|line| self.is_total(line));
        let rows = total.map_or(self.rows, |line| &self.rows[..offset(self.rows, line)]);
        let mut headings = Vec::new();
        self.each_row(list, rows, |line, cells| {
            if !self.is_heading(cells) {
                return self.read_row(list, line, cells, sink);
            }
            headings.push(line);
            Ok(())
        })?;
        let left_out = self.titles.first().or(headings.first()).copied().or(total);
        if let Some(line) = left_out.filter(|_| list.is_avoided()) {
            return Err(list.unclear(line, "this may be a heading or a word to avoid"));
        }
        let describe = |lines: &[&str], one, many| {
            let first = excerpt(trim(lines.first()?));
            Some(format!("{} (from \"{first}\") and ", counted_as(lines.len() as u64, one, many)))
        };
        let titles = describe(&self.titles, "title line", "title lines").unwrap_or_default();
        let header = if self.names.is_empty() { "" } else { "a header and " };
        let headings = describe(&headings, "heading", "headings").unwrap_or_default();
        let (total, column) = (total.map_or("", |_| "a total and "), self.column + 1);
        Ok(format!("a table with {titles}{header}{headings}{total}its words in column {column}"))
    }

    /// Visits each row's first line, and its cells without quotes.
    fn each_row(
        &self,
        list: &List,
        mut rest: &'a str,
        mut visit: impl FnMut(&'a str, &[&str]) -> Result<()>,
    ) -> Result<()> {
        let most = MAX_NAMES.max(self.column.saturating_add(1));
        let Some(mut splitter) = csv_splitter(self.separator) else {
            return lines(rest).filter(|line| !is_ruling(line)).try_for_each(|line| {
                visit(line, &Vec::from_iter(split(line, self.separator).take(most)))
            });
        };
        while let Some(line) = lines(rest).next() {
            rest = &rest[offset(rest, line)..];
            let row = &rest.as_bytes()[..rest.len().min(MAX_ROW_BYTES + 1)];
            let end = splitter.split(row, 0).map_err(|_| unclosed(list.line_of(line)))?;
            if end > MAX_ROW_BYTES {
                return Err(row_too_long().at_line(list.line_of(line)));
            }
            let cells = splitter.cells().take(most).map(|it| unquoted(without_remark(it.text())));
            visit(line, &Vec::from_iter(cells))?;
            rest = &rest[end_of_line(rest.as_bytes(), end)..];
        }
        Ok(())
    }

    /// Whether this is a spreadsheet's row of totals, which would be read as the commonest word.
    /// Among words in capitals, `TOTAL` is a word.
    fn is_total(&self, line: &str) -> bool {
        let mut texts = tokens(line).map(unquoted).filter(|cell| !is_number(cell));
        let is_label = |cell: &str| match cell.trim_end_matches(':') {
            "Total" | "Totals" => true,
            "TOTAL" | "TOTALS" => !self.is_upper_case || cell.ends_with(':'),
            _ => false,
        };
        !is_one_token(line) && texts.next().is_some_and(is_label) && texts.next().is_none()
    }

    /// Such as the `B` above the words that begin with it. A heading is its row's only filled
    /// cell, and a row with empty cells too is more likely a word's.
    fn is_heading(&self, cells: &[&str]) -> bool {
        let mut filled = cells.iter().filter(|cell| !cell.is_empty());
        let (Some(cell), None) = (filled.next(), filled.next()) else { return false };
        let stands_out = self.is_lower_case && has_capital(cell);
        let is_label = cell.ends_with(':') || cell.starts_with('[');
        self.has_full_rows
            && match cells.len() {
                1 => is_letter(cell) || stands_out || is_label,
                _ => is_letter(cell) && stands_out,
            }
    }

    fn read_row(
        &self,
        list: &List,
        line: &str,
        cells: &[&str],
        sink: &mut EntrySink,
    ) -> Result<()> {
        let word = cells.get(self.column).copied().unwrap_or_default();
        // Such as the bracket that closes code around the table.
        let is_signs =
            (cells.len() < 2 || word.is_empty()) && !line.contains(char::is_alphanumeric);
        if is_signs || self.names.len() > 1 && cells == self.names {
            return Ok(());
        }
        if word.is_empty() || self.is_phrase(list, line, cells)? {
            // The sink counts it among the skipped entries, or refuses it.
            let matters = list.is_avoided() || unquoted(line).contains(char::is_whitespace);
            return if matters { sink(line, &[]) } else { Ok(()) };
        }
        let others = cells.iter().enumerate().filter(|&(column, _)| column != self.column);
        let others = others.map(|(column, text)| {
            let name = self.names.get(column).map_or("", String::as_str);
            Cell { column, name, text, is_json_number: false }
        });
        sink(headword(unquoted(word)), &Vec::from_iter(others))
    }

    /// Whether the row's word runs on into the next cell. A doubt is an error, unless the list is
    /// said to be a table, and then the likelier reading holds.
    fn is_phrase(&self, list: &List, line: &str, cells: &[&str]) -> Result<bool> {
        let Some([word, next, rest @ ..]) = cells.get(self.column..) else { return Ok(false) };
        let is_text = |cell: &&str| !is_number(cell) && !is_missing(cell);
        let is_capitals = |cell: &&str| {
            let is_cased = has_capital(cell) || is_number(cell) || *cell == "&";
            continues_phrase(cell) && is_cased && !has_small_letter(cell)
        };
        let doubt = |likelier: bool| match list.is_said_table() {
            true => Ok(likelier),
            false => Err(list.unclear(line, "this may begin with a word or with a phrase")),
        };
        match self.word_end {
            WordEnd::Numbers(at) if at == self.column + 1 => Ok(is_text(next)),
            WordEnd::Numbers(at) if cells.get(at).is_some_and(is_text) => doubt(true),
            WordEnd::LineEnd => Ok(true),
            WordEnd::SmallLetters { opens_with_capital } if is_capitals(next) => {
                let is_article = *next == "A" && !rest.first().is_some_and(is_capitals);
                if opens_with_capital && is_article { Ok(false) } else { doubt(true) }
            }
            WordEnd::Follower(is_usual) => Ok(!is_usual(next) && continues_phrase(next)),
            WordEnd::Width(usual) if usual != Some(cells.len()) => {
                if continues_phrase(next) && !is_number(word) { doubt(false) } else { Ok(false) }
            }
            _ => Ok(false),
        }
    }
}

/// Only CSV proper has quoted cells. In other tables a quote is just a sign.
fn csv_splitter(separator: char) -> Option<CellSplitter> {
    matches!(separator, ',' | ';').then(|| CellSplitter::new(separator as u8))
}

fn split(line: &str, separator: char) -> impl Iterator<Item = &str> {
    let is_spaces = separator == SPACES;
    let cells = line.split(move |it| it == separator || is_spaces && it == '\t');
    cells.filter(move |cell| !is_spaces || !cell.is_empty()).map(unquoted)
}

/// The first cells of a line, which are enough to judge it by. It may lie inside a quoted cell.
pub(super) fn first_cells(line: &str, separator: char, most: usize) -> Vec<String> {
    let line = start_of(line, 32 * most);
    if let Some(mut splitter) = csv_splitter(separator)
        && splitter.split(line.as_bytes(), 0).is_ok()
    {
        return splitter.cells().take(most).map(|cell| unquoted(cell.text()).into()).collect();
    }
    split(line, separator).take(most).map(Into::into).collect()
}

/// The lines that Markdown, psql and MySQL draw in a table.
pub(super) fn is_ruling(line: &str) -> bool {
    let line = trim(line);
    line.starts_with(['-', '+', '|', ':', '='])
        && (line.contains("--") || line.contains("=="))
        && line.chars().all(|c| "-+|:= \t".contains(c))
}

/// Whether `text` is one letter of an alphabet, with any signs around it.
pub(super) fn is_letter(text: &str) -> bool {
    let letter = text.trim_matches(|it: char| !it.is_alphanumeric());
    letter_count(letter) == 1 && (has_capital(letter) || has_small_letter(letter))
}

/// Whether this token could be the next word of a phrase or a heading, unlike `adj.` or `[eibl]`.
pub(super) fn continues_phrase(token: &str) -> bool {
    token == "&"
        || token.starts_with(char::is_alphanumeric) && !token.contains(['.', '(', '[', '/'])
}
