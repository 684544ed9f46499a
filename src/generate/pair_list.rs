//! Pairs that the user supplies: puzzles already published, a draft, or candidates for new ones.

use std::borrow::Cow;

use chrono::NaiveDate;

use super::dates::{is_date, read_dates};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, MessagePart};
use crate::base::progress::Progress;
use crate::engine::solver::Solver;
use crate::run::batch::Batch;
use crate::table::column_names::InputRowKind;
use crate::table::files::read_rows;
use crate::table::input::Input;
use crate::table::rows::InvalidRow;
use crate::words::spelling::{bare, trim};

const REMEDY: &str = "save it as plain CSV with the header start,end";

/// Starts and ends, in order, for [`Recipe::after`](crate::Recipe::after),
/// [`Recipe::keep`](crate::Recipe::keep) and [`Recipe::pairs`](crate::Recipe::pairs).
/// Collect them, or [`read`](Self::read) them from files.
///
/// ```
/// use wordladder::{Dictionary, PairList, Recipe, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["aa", "ab", "bb"])?)?;
/// let published = PairList::from_iter([("AA", "AB"), ("bb", "ab")]);
/// let new: Vec<_> = solver.generate(&Recipe::new(9).after(published))?.collect();
/// assert_eq!((new.len(), new[0].hops), (1, 2));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PairList {
    pub(super) tables: Vec<PairTable>,
    /// What the readers had to say about the files.
    pub(super) notes: Vec<Message>,
}

impl PairList {
    /// Adds the pairs of a table in any form that [`Batch::solve`] reads. Each call may read a table
    /// with other columns. Guesses about it become [notes](crate::Puzzles::write_csv) of the puzzles.
    ///
    /// ```
    /// use wordladder::{Dictionary, Input, PairList, Progress, Recipe, Solver};
    ///
    /// let solver = Solver::new(Dictionary::from_words(["cat", "cot", "dot"])?)?;
    /// let (file, mut themes) = (&b"From;To\ncat;dog\nDOT;CAT\n"[..], PairList::default());
    /// themes.read(&solver, Input::new("themes.csv", file), &Progress::default())?;
    /// assert_eq!(solver.generate(&Recipe::new(1).pairs(themes))?.next().unwrap().start, "dot");
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn read(&mut self, solver: &Solver, input: Input, progress: &Progress) -> Result<()> {
        self.read_sheet(solver, input, None, progress)
    }

    /// The same for one `sheet` of a workbook, or one member of a JSON object.
    pub(crate) fn read_sheet(
        &mut self,
        solver: &Solver,
        input: Input,
        sheet: Option<&str>,
        progress: &Progress,
    ) -> Result<()> {
        let mut table = PairTable { file: Some(input.name().to_owned()), ..PairTable::default() };
        let keep = |pair: [&str; 2], cells: &[(Cow<str>, Cow<str>)]| {
            if table.text.is_empty() {
                let dated = cells.iter().find(|(_, cell)| is_date(cell));
                table.dated_column = dated.map(|(name, _)| name.to_string());
            }
            let [date, hops] = ["date", "hops"].map(|wanted| {
                let mut named = cells.iter().filter(|it| bare(&it.0).eq_ignore_ascii_case(wanted));
                named.find(|(_, cell)| !cell.is_empty()).map_or("", |(_, cell)| cell)
            });
            table.push(PairRow { pair, date, hops });
        };
        let is_valid =
            |pair: [&str; 2]| pair.iter().all(|&word| solver.index().read(word.into()).is_some());
        let batch = Batch::new(solver).progress(progress);
        let mut options = batch.settings.read_options(solver, InputRowKind::Pairs)?;
        options.table = sheet.map(Into::into);
        let settings = batch.pipeline(&options).reader_settings();
        let totals = solver.pool().install(|| read_rows(input, settings, is_valid, keep));
        let totals = totals.map_err(|error| error.reworded(|it| replace_advice(it, REMEDY)))?;
        let remedy = format!("if that is wrong, {REMEDY}");
        self.notes.extend(totals.notes.into_iter().map(|it| replace_advice(it, &remedy)));
        table.first_invalid_row = totals.invalid_rows.into_iter().next();
        self.tables.push(table);
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        self.tables.iter().map(|table| table.text.len()).sum()
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = PairRow<'_>> {
        self.tables.iter().flat_map(PairTable::rows)
    }
}

impl<S: AsRef<str>> Extend<(S, S)> for PairList {
    fn extend<I: IntoIterator<Item = (S, S)>>(&mut self, pairs: I) {
        let mut table = self.tables.pop_if(|last| last.file.is_none()).unwrap_or_default();
        for (start, end) in pairs {
            table.push(PairRow { pair: [start.as_ref(), end.as_ref()], date: "", hops: "" });
        }
        self.tables.push(table);
    }
}

impl<S: AsRef<str>> FromIterator<(S, S)> for PairList {
    fn from_iter<I: IntoIterator<Item = (S, S)>>(pairs: I) -> Self {
        let mut list = Self::default();
        list.extend(pairs);
        list
    }
}

/// The rows of one file or folder, or pairs that were collected.
#[derive(Clone, Debug, Default)]
pub(super) struct PairTable {
    file: Option<String>,
    /// The first row that is not two words.
    first_invalid_row: Option<InvalidRow>,
    /// A column, of any name, whose first cell is a date.
    dated_column: Option<String>,
    /// The cells of each row, with a line feed after each cell.
    text: String,
}

/// A row's cells as they were typed. One that it lacks is empty.
pub(super) struct PairRow<'a> {
    pub(super) pair: [&'a str; 2],
    date: &'a str,
    pub(super) hops: &'a str,
}

impl PairTable {
    fn push(&mut self, PairRow { pair: [start, end], date, hops }: PairRow) {
        for cell in [start, end, date, hops].map(trim) {
            // Text with a line feed inside is not a word, and neither is empty text.
            self.text.extend([if cell.contains('\n') { "" } else { cell }, "\n"]);
        }
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = PairRow<'_>> + Clone {
        let mut cells = self.text.split_terminator('\n');
        std::iter::from_fn(move || {
            let pair = [cells.next()?, cells.next()?];
            Some(PairRow { pair, date: cells.next()?, hops: cells.next()? })
        })
    }

    /// Each row's date, or none if it has no dates. They are taken to be no later than `latest_year`
    /// where that settles the order of their fields.
    pub(super) fn dates(&self, latest_year: i32) -> Result<Vec<NaiveDate>> {
        let cells = self.rows().map(|row| row.date);
        if cells.clone().any(|cell| !cell.is_empty()) {
            return read_dates(cells, latest_year).map_err(|error| self.locate(error));
        }
        let Some(name) = self.dated_column.as_deref().map(excerpt) else { return Ok(Vec::new()) };
        Err(self.error(format!(
            "the column \"{name}\" holds dates; call it date if those are the puzzles' days, or \
             else remove it"
        )))
    }

    pub(super) fn error(&self, problem: impl Into<Message>) -> Error {
        self.locate(Error::input(problem))
    }

    /// An error at the first row that is not two words. In a folder, it names that row's own file.
    pub(super) fn invalid_row_error(&self, problem: Message) -> Error {
        let error = self.error(problem);
        match &self.first_invalid_row {
            Some(InvalidRow { file: Some(file), line, .. }) => error.in_file(file).at_line(*line),
            Some(row) => error.at_line(row.line),
            None => error,
        }
    }

    fn locate(&self, error: Error) -> Error {
        self.file.iter().fold(error, |error, file| error.in_file(file))
    }
}

/// The readers advise settings that `generate` lacks, such as `delimiter`, or that mean something
/// else to it, such as `start`. This puts `remedy` in place of the clause that gives such advice.
fn replace_advice(Message(mut parts): Message, remedy: &str) -> Message {
    const SHARED: [&str; 4] = ["encoding", "memory", "threads", "table"];
    let is_missing = |part: &MessagePart| match part {
        MessagePart::Setting(name, _) => !SHARED.contains(&&**name),
        _ => false,
    };
    let Some(first) = parts.iter().position(is_missing) else { return Message(parts) };
    let is_table =
        |part: &MessagePart| matches!(part, MessagePart::Setting(name, _) if &**name == "table");
    let sheets = parts[first..].iter().position(is_table).map(|at| parts.split_off(first + at));
    parts.truncate(first);
    for (place, part) in parts.iter_mut().enumerate().rev() {
        if let MessagePart::Text(text) = part
            && let Some(clause) = text.rfind("; ").or_else(|| text.rfind(", which"))
        {
            text.truncate(clause);
            parts.truncate(place + 1);
            break;
        }
    }
    let message = Message(parts).then(format!("; {remedy}"));
    sheets.into_iter().fold(message, |message, advice| message.then("; ").then(Message(advice)))
}
