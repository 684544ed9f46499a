//! Solves or grades a whole file: one row out for each row in.

mod check;
mod chunk;
mod details;
mod intake;
mod job;
mod outlet;
mod pipeline;
mod solve;
mod summary;

use std::io::Write;

pub use self::summary::{Graded, InvalidRow, Solved, Stages, Summary};
use crate::files::header::can_delimit;
use crate::files::layout::Hints;
use crate::spelling::bare;
use crate::{Column, Error, Input, OutputFormat, Progress, Result, Solver};

/// Streams a CSV of pairs through a [`Solver`], in order and in bounded memory.
///
/// ```
/// use wordladder::{Batch, Dictionary, Input, Solver};
///
/// let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
/// let (pairs, mut out) = (Input::new("pairs", &b"id;from;to\n7;cat;bay\n"[..]), Vec::new());
/// Batch::new(&solver).solve(pairs, &mut out)?;
/// assert_eq!(out, b"id,from,to,status,hops,path\n7,cat,bay,found,3,cat mat may bay\n");
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Batch<'a> {
    solver: &'a Solver,
    delimiter: Option<char>,
    hints: Hints,
    format: OutputFormat,
    prefix: String,
    progress: Progress,
    columns: Vec<Column>,
    none_as: String,
    upper: bool,
    strict: bool,
    details: bool,
}

impl<'a> Batch<'a> {
    /// The default settings, to be changed.
    pub fn new(solver: &'a Solver) -> Self {
        Self {
            solver,
            delimiter: None,
            hints: Hints::default(),
            format: OutputFormat::default(),
            prefix: String::new(),
            progress: Progress::default(),
            columns: vec![Column::Status, Column::Hops, Column::Path],
            none_as: String::new(),
            upper: false,
            strict: false,
            details: false,
        }
    }

    /// Overrides the guess at the input's delimiter. A space stands for any run of white space.
    pub fn delimiter(self, delimiter: char) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// Says whether the input has a header.
    pub fn header(mut self, header: bool) -> Self {
        self.hints.header = Some(header);
        self
    }

    /// The column of start words: a name, or a number from 1.
    pub fn start(mut self, column: impl Into<String>) -> Self {
        self.hints.pair[0] = Some(column.into());
        self
    }

    /// The column of end words: a name, or a number from 1.
    pub fn end(mut self, column: impl Into<String>) -> Self {
        self.hints.pair[1] = Some(column.into());
        self
    }

    /// The column that [`check`](Self::check) grades: a name, or a number from 1.
    pub fn answer(mut self, column: impl Into<String>) -> Self {
        self.hints.answer = Some(column.into());
        self
    }

    /// How the output is written.
    pub fn format(self, format: OutputFormat) -> Self {
        Self { format, ..self }
    }

    /// Text to put before each added column's name. See [`added_names`].
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// Lets another thread watch or cancel the run.
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// The columns that [`solve`](Self::solve) adds, in order.
    pub fn columns(self, columns: impl Into<Vec<Column>>) -> Self {
        Self { columns: columns.into(), ..self }
    }

    /// What [`solve`](Self::solve) puts in `hops` and `length` where there is no ladder.
    pub fn none_as(self, text: impl Into<String>) -> Self {
        Self { none_as: text.into(), ..self }
    }

    /// Makes [`solve`](Self::solve) write ladders in capitals.
    pub fn upper(self, upper: bool) -> Self {
        Self { upper, ..self }
    }

    /// Makes an invalid row an error of [`solve`](Self::solve).
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Makes [`solve`](Self::solve) fill in all of [`Solved`].
    pub fn details(self, details: bool) -> Self {
        Self { details, ..self }
    }

    /// Writes each row of `pairs` with its answer added. On an error in the input, the rows before
    /// it have been written.
    pub fn solve(&self, pairs: Input, out: impl Write + Send) -> Result<Summary<Solved>> {
        let batch = self.validated()?;
        pipeline::run(&batch, &solve::Solve::new(&batch), pairs, out, self.strict)
    }

    /// Writes each row of `answers` with `verdict`, `at`, `moves` and `best` added.
    pub fn check(&self, answers: Input, out: impl Write + Send) -> Result<Summary<Graded>> {
        let batch = self.validated()?;
        pipeline::run(&batch, &check::Check::new(&batch), answers, out, false)
    }

    fn validated(&self) -> Result<Self> {
        let columns = &self.columns;
        if let Some(at) = (0..columns.len()).find(|&at| columns[..at].contains(&columns[at])) {
            return Err(Error::setting(format!("--columns names {} twice", columns[at])));
        }
        let mut batch = self.clone();
        if let Some(delimiter) = self.delimiter {
            let byte = u8::try_from(delimiter).ok().filter(|&byte| can_delimit(byte));
            let refusal =
                format!("--delimiter must be an ASCII sign, a tab or a space, not {delimiter:?}");
            batch.hints.delimiter = Some(byte.ok_or_else(|| Error::setting(refusal))?);
        }
        Ok(batch)
    }
}

/// Names for columns that are added to a table, each with `prefix` before it. If any would clash
/// with one of the table's own, all get `ladder_` as well, or else `ladder2_`, and so on.
///
/// ```
/// let names = wordladder::added_names(&["start", "end", "hops"], &["status", "hops"], "");
/// assert_eq!(names, ["ladder_status", "ladder_hops"]);
/// ```
pub fn added_names(own: &[impl AsRef<str>], added: &[&str], prefix: &str) -> Vec<String> {
    let own: foldhash::HashSet<&str> = own.iter().map(|name| bare(name.as_ref())).collect();
    let attempt = |number: usize| -> Vec<String> {
        let extra = match number {
            0 => String::new(),
            1 => "ladder_".to_owned(),
            _ => format!("ladder{number}_"),
        };
        added.iter().map(|name| format!("{extra}{prefix}{name}")).collect()
    };
    let is_free = |names: &Vec<String>| !names.iter().any(|name| own.contains(name.as_str()));
    (0..).map(attempt).find(is_free).unwrap_or_default()
}
