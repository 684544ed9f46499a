//! Reads a list that is a table: a word on each line, with counts, a definition or the like.

use super::list::{
    Cell, EntrySink, List, headword, is_missing, is_number, is_ruling, lines, offset, tokens,
    unquoted, without_remark,
};
use crate::base::error::{Result, counted, excerpt};
use crate::table::csv::split::{CellSplitter, unclosed};
use crate::table::input::lines::end_of_line;
use crate::words::spelling::{has_capital, has_small_letter, letter_count, trim};

/// As a separator, a space stands for any run of spaces and tabs.
pub(super) const SPACES: char = ' ';
/// Later cells of a row are not read.
const MAX_COLUMNS: usize = 256;

pub(super) struct Table<'a> {
    /// The text below any titles and header.
    pub(super) rows: &'a str,
    pub(super) separator: char,
    /// The column of the words, from 0.
    pub(super) column: usize,
    /// Empty without a header.
    pub(super) names: Vec<String>,
    pub(super) titles: Vec<&'a str>,
    /// What follows most words, and how many cells most rows have. Between spaces, only these show
    /// that a word is not the start of a phrase.
    pub(super) follower: Option<Follower>,
    pub(super) width: Option<usize>,
    /// Whether most rows have more than a word, so that a line with only one may be a heading.
    pub(super) has_full_rows: bool,
    /// Whether a capital sets a heading apart from the words.
    pub(super) is_lower_case: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Follower {
    Nothing,
    Number,
    LeadIn,
    Phoneme,
    /// `CAT a pet`
    Definition,
    /// `CAT A pet`
    Sentence,
}

impl Follower {
    pub(super) const ALL: [Self; 6] = [
        Self::Nothing,
        Self::Number,
        Self::LeadIn,
        Self::Phoneme,
        Self::Definition,
        Self::Sentence,
    ];

    /// Whether it comes after the word that `cells` begin with.
    pub(super) fn fits(self, cells: &[impl AsRef<str>]) -> bool {
        let cell = |at: usize| cells.get(at).map_or("", AsRef::as_ref);
        let is_prose = |at| !has_small_letter(cell(0)) && has_small_letter(cell(at));
        match self {
            Self::Nothing => cells.len() < 2,
            Self::Number => is_number(cell(1)) || is_missing(cell(1)),
            Self::LeadIn => is_lead_in(cell(1)),
            Self::Phoneme => is_phoneme(cell(1)),
            Self::Definition => is_prose(1),
            Self::Sentence => is_prose(1) || cell(1) == "A" && is_prose(2),
        }
    }
}

impl<'a> Table<'a> {
    /// Returns the name of the form.
    pub(super) fn read(&self, list: &List, sink: &mut EntrySink) -> Result<String> {
        let (mut skipped, mut is_first) = (self.titles.clone(), self.names.is_empty());
        // A spreadsheet's row of totals would be read as the commonest word.
        let total = lines(self.rows).last().filter(|it| tokens(it).next() == Some("Total"));
        self.each_row(list, |line, cells| {
            let is_heading = self.is_heading(cells) || total == Some(line);
            let is_doubtful = is_heading || std::mem::take(&mut is_first) && self.is_lone(cells);
            if is_doubtful && !list.is_said_table() {
                return Err(list.unclear(line, "this may be a heading, a total or a word"));
            }
            if !is_heading {
                return self.read_row(list, line, cells, sink);
            }
            skipped.push(line);
            Ok(())
        })?;
        let titles = skipped.first().map_or(String::new(), |first| {
            let titles = counted(skipped.len(), "title line", "title lines");
            format!("{titles} (from \"{}\") and ", excerpt(trim(first)))
        });
        let header = if self.names.is_empty() { "" } else { "a header and " };
        Ok(format!("a table with {titles}{header}its words in column {}", self.column + 1))
    }

    /// Visits each row's first line, and its cells without quotes.
    fn each_row(
        &self,
        list: &List,
        mut visit: impl FnMut(&'a str, &[&str]) -> Result<()>,
    ) -> Result<()> {
        let mut rest = self.rows;
        let Some(mut splitter) = csv_splitter(self.separator) else {
            let mut rows = lines(rest).filter(|line| !is_ruling(line));
            return rows.try_for_each(|line| visit(line, &split(line, self.separator)));
        };
        while let Some(line) = lines(rest).next() {
            rest = &rest[offset(rest, line)..];
            let end =
                splitter.split(rest.as_bytes(), 0).map_err(|_| unclosed(list.line_of(line)))?;
            let cells = splitter.texts().take(MAX_COLUMNS).map(|it| unquoted(without_remark(it)));
            visit(line, &Vec::from_iter(cells))?;
            rest = &rest[end_of_line(rest.as_bytes(), end)..];
        }
        Ok(())
    }

    /// Whether the row has a word alone, unlike most.
    fn is_lone(&self, cells: &[&str]) -> bool {
        let mut filled = cells.iter().filter(|cell| !cell.is_empty());
        self.has_full_rows
            && filled.next().is_some_and(|cell| cell.contains(char::is_alphabetic))
            && filled.next().is_none()
    }

    /// Such as the `B` above the words that begin with it.
    fn is_heading(&self, cells: &[&str]) -> bool {
        let [first, rest @ ..] = cells else { return false };
        let stands_out = self.is_lower_case && has_capital(first);
        let is_label = letter_count(first) == 1 || first.ends_with(':') || first.starts_with('[');
        self.is_lone(cells) && (stands_out || is_label && rest.is_empty())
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
        let may_be_veto = |cell: &&str| cell.contains(char::is_alphabetic) && !cell.contains(' ');
        let hides_veto = list.is_avoided()
            && self.names.is_empty()
            && cells.iter().skip(self.column + 1).any(may_be_veto);
        if hides_veto || self.separator == SPACES && word.ends_with(':') && !list.is_said_table() {
            return Err(list.unclear(line, "it is not clear what separates the cells"));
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
        let rest @ [word, next, ..] = &cells[self.column..] else { return Ok(false) };
        // Unlike `adj.` or `[eibl]`.
        let could_run_on = *next == "&"
            || next.starts_with(char::is_alphanumeric) && !next.contains(['.', '(', '[', '/']);
        if self.separator != SPACES || !could_run_on || is_number(word) {
            return Ok(false);
        }
        let is_likely = match (self.follower, self.width) {
            (Some(follower), _) if follower.fits(rest) => return Ok(false),
            (Some(Follower::Definition | Follower::Sentence), _) => true,
            (Some(_), _) => return Ok(true),
            (None, Some(width)) if cells.len() <= width => return Ok(false),
            (None, width) => width.is_some(),
        };
        match list.is_said_table() {
            true => Ok(is_likely),
            false => Err(list.unclear(line, "this may begin with a word or with a phrase")),
        }
    }
}

/// Only CSV proper has quoted cells. In other tables a quote is just a sign.
fn csv_splitter(separator: char) -> Option<CellSplitter> {
    matches!(separator, ',' | ';').then(|| CellSplitter::new(separator as u8))
}

fn split(line: &str, separator: char) -> Vec<&str> {
    let is_spaces = separator == SPACES;
    let cells = line.split(|it| it == separator || is_spaces && it == '\t');
    cells.filter(|cell| !is_spaces || !cell.is_empty()).take(MAX_COLUMNS).map(unquoted).collect()
}

/// The cells of a line of the sample, which may lie inside a quoted cell.
pub(super) fn first_cells(line: &str, separator: char) -> Vec<String> {
    if let Some(mut splitter) = csv_splitter(separator)
        && splitter.split(line.as_bytes(), 0).is_ok()
    {
        return splitter.texts().take(MAX_COLUMNS).map(|cell| unquoted(cell).into()).collect();
    }
    split(line, separator).into_iter().map(Into::into).collect()
}

/// A dash, a bullet or an opening bracket.
pub(super) fn is_lead_in(cell: &str) -> bool {
    matches!(cell, "-" | "--" | "–" | "—" | "*" | "•" | "->")
        || cell.starts_with(['/', '[', '(', '<'])
}

/// A sound in the CMU Pronouncing Dictionary's alphabet, which has no `A`.
pub(super) fn is_phoneme(cell: &str) -> bool {
    let name = cell.strip_suffix(['0', '1', '2']).unwrap_or(cell);
    matches!(name.as_bytes(), [b'B'..=b'Z'] | [b'A'..=b'Z', b'A'..=b'Z'])
}
