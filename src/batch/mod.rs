//! Solves or grades a whole file: one row out for each row in.

mod check;
mod chunk;
#[cfg(feature = "arrow")]
mod column_skimmer;
mod counting;
mod details;
mod job;
mod listed;
mod marking;
mod pipeline;
mod reading;
mod skimmer;
mod solve;
pub(crate) mod summary;
mod words;
mod writing;

use self::check::{Check, Grading};
use self::pipeline::Pipeline;
use self::summary::{Graded, Solved, Summary};
use crate::base::error::{Error, Result, counted};
use crate::base::message::message;
use crate::base::progress::Progress;
use crate::bulk::columns::{ColumnChoice, Renderer};
use crate::format::column_names::{Hints, Reads};
use crate::format::csv::header::can_delimit;
use crate::format::options::OutputFormat;
use crate::format::sink::Sink;
use crate::grade::terms::{AnswerKind, GradeColumn};
use crate::input::Input;
use crate::solver::Solver;
use crate::solver::terms::Column;
use crate::survey::measures::WordChoice;
use crate::word::moves::Moves;

/// Streams a table through a [`Solver`], in order and in bounded memory: CSV, JSON, Parquet or Arrow
/// in, and any of them out.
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
    escape: Option<char>,
    hints: Hints,
    format: OutputFormat,
    prefix: String,
    progress: Progress,
    choice: ColumnChoice,
    grading: Grading,
    strict: bool,
    details: bool,
    measures: WordChoice,
}

impl<'a> Batch<'a> {
    /// The default settings, to be changed.
    pub fn new(solver: &'a Solver) -> Self {
        Self {
            solver,
            delimiter: None,
            escape: None,
            hints: Hints::default(),
            format: OutputFormat::default(),
            prefix: String::new(),
            progress: Progress::default(),
            choice: ColumnChoice::new(&[Column::Status, Column::Hops, Column::Path]),
            grading: Grading::default(),
            strict: false,
            details: false,
            measures: WordChoice::default(),
        }
    }

    /// Overrides the guess at the input's delimiter. A space stands for any run of white space.
    pub fn delimiter(self, delimiter: char) -> Self {
        Self { delimiter: Some(delimiter), ..self }
    }

    /// The sign that stands before a quote inside a quoted cell, such as the `\` that Spark writes.
    /// A `"` says that quotes are doubled, so that a `\"` is never in doubt.
    ///
    /// ```
    /// # use wordladder::{Batch, Column, Dictionary, Input, Solver};
    /// # let solver = Solver::new(Dictionary::from_words(["mat"])?)?;
    /// let (pairs, mut out) = (&b"start,end,note\ncat,mat,\"5\\\", wide\"\n"[..], Vec::new());
    /// let batch = Batch::new(&solver).escape('\\').columns([Column::Hops]);
    /// batch.solve(Input::new("pairs", pairs), &mut out)?;
    /// assert!(out.ends_with(b"cat,mat,\"5\"\", wide\",1\n"));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn escape(self, escape: char) -> Self {
        Self { escape: Some(escape), ..self }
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

    /// Makes [`check`](Self::check) take each answer as a whole reply, and grade its final answer.
    pub fn extract(mut self, extract: bool) -> Self {
        self.grading.kind = if extract { AnswerKind::Reply } else { AnswerKind::Bare };
        self
    }

    /// Makes [`check`](Self::check) score each value of this column: a name, or a number from 1.
    /// More than 10,000 values is an error.
    ///
    /// ```
    /// # use wordladder::{Batch, Dictionary, Input, Solver};
    /// # let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
    /// let rows = "who,start,end,answer\nann,cat,may,none\nbo,cat,may,cat mat may\n";
    /// let batch = Batch::new(&solver).by("who");
    /// let graded = batch.check(Input::new("rows", rows.as_bytes()), std::io::sink())?.results;
    /// let (winner, score) = &graded.by[0];
    /// assert_eq!((winner.as_str(), score.optimal, score.optimal_interval()[1]), ("bo", 1, 1.0));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn by(mut self, column: impl Into<String>) -> Self {
        self.hints.by = Some(column.into());
        self
    }

    /// The columns that [`check`](Self::check) adds, in order.
    pub fn grade_columns(mut self, columns: impl Into<Vec<GradeColumn>>) -> Self {
        self.grading.columns = columns.into();
        self
    }

    /// How the output is written.
    pub fn format(self, format: OutputFormat) -> Self {
        Self { format, ..self }
    }

    /// Text to put before each added column's name. See [`added_names`](crate::added_names).
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        Self { prefix: prefix.into(), ..self }
    }

    /// Lets another thread watch or cancel the run.
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// The columns that [`solve`](Self::solve) adds, in order.
    pub fn columns(mut self, columns: impl Into<Vec<Column>>) -> Self {
        self.choice.columns = columns.into();
        self
    }

    /// What [`solve`](Self::solve) puts in `hops` and `length` where there is no ladder.
    pub fn none_as(mut self, text: impl Into<String>) -> Self {
        self.choice.none_as = text.into();
        self
    }

    /// Makes ladders be written in capitals.
    pub fn upper(mut self, upper: bool) -> Self {
        self.choice.upper = upper;
        self
    }

    /// What stands between the words of `path` and `read`. The default is a space.
    pub fn separator(mut self, text: impl Into<String>) -> Self {
        self.choice.separator = text.into();
        self
    }

    /// Makes an invalid row an error of [`solve`](Self::solve).
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Makes [`solve`](Self::solve) fill in all of [`Solved`], and [`check`](Self::check) all of
    /// [`Graded`].
    pub fn details(self, details: bool) -> Self {
        Self { details, ..self }
    }

    /// Writes each row of `pairs` with its answer added. On an error in the input, the rows before
    /// it have been written.
    pub fn solve(&self, pairs: Input, out: impl Sink + Send) -> Result<Summary<Solved>> {
        let renderer = Renderer::new(self.solver, &self.choice)?;
        let job = solve::Solve::new(self.solver, renderer, self.details);
        let hints = Hints { strict: self.strict, ..self.hints()? };
        self.pipeline(&hints).run(job, pairs, out)
    }

    /// Writes each row of `answers` with its grade added: `verdict`, `at`, `moves` and `best`,
    /// unless other columns were chosen.
    ///
    /// ```
    /// # use wordladder::{Batch, Dictionary, GradeColumn, Input, Solver};
    /// # let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
    /// let (rows, mut out) = ("start,end,answer\ncat,may,Try CAT → CAY → MAY!\n", Vec::new());
    /// let batch = Batch::new(&solver).extract(true).grade_columns([GradeColumn::Word]);
    /// batch.check(Input::new("rows", rows.as_bytes()), &mut out)?;
    /// assert!(out.ends_with(b"MAY!,cay\n"));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn check(&self, answers: Input, out: impl Sink + Send) -> Result<Summary<Graded>> {
        let are_replies = matches!(self.grading.kind, AnswerKind::Reply);
        let hints = Hints { reads: Reads::Answers, are_replies, ..self.hints()? };
        let has_groups = hints.by.is_some();
        let job = Check::new(self.solver, &self.grading, &self.choice, has_groups, self.details)?;
        let mut summary = self.pipeline(&hints).run(job, answers, out)?;
        if let replies @ 1.. = summary.results.replies as usize {
            let some = counted(replies, "failed answer looks", "failed answers look");
            summary.note(message!(
                "{some} like more than a ladder; ",
                ["extract"],
                " grades a whole reply by its final answer"
            ));
        }
        Ok(summary)
    }

    /// Where a run would find the start, end, answer and group among `names`, so that the Python
    /// package need hand over no other column. `cells` is how many of the first three are read.
    #[cfg(feature = "embed")]
    #[doc(hidden)]
    pub fn find_columns(&self, names: &[String], cells: usize) -> Result<[usize; 4]> {
        let reads = match cells {
            1 => Reads::Words,
            2 => Reads::Pairs,
            _ => Reads::Answers,
        };
        Hints { reads, ..self.hints()? }.named_columns(names)
    }

    fn pipeline<'p>(&'p self, hints: &'p Hints) -> Pipeline<'p> {
        let Self { solver, format, prefix, progress, .. } = self;
        Pipeline { solver, hints, format: *format, prefix, progress }
    }

    fn hints(&self) -> Result<Hints> {
        let as_byte = |delimiter: char| {
            let rule = "must be an ASCII sign, a tab or a space";
            let refusal = || Error::setting(message!(["delimiter"], " {rule}, not {delimiter:?}"));
            u8::try_from(delimiter).ok().filter(|&byte| can_delimit(byte)).ok_or_else(refusal)
        };
        let as_sign = |escape: char| {
            let refusal =
                || Error::setting(message!(["escape"], " must be an ASCII sign, not {escape:?}"));
            u8::try_from(escape).ok().filter(u8::is_ascii_punctuation).ok_or_else(refusal)
        };
        Ok(Hints {
            delimiter: self.delimiter.map(as_byte).transpose()?,
            escape: self.escape.map(as_sign).transpose()?,
            joins_lengths: self.solver.index().moves == Moves::Edit,
            ..self.hints.clone()
        })
    }
}
