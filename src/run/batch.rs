//! Solves or grades a whole file: one row out for each row in.

use super::choices::{AnswerKind, GradeColumn};
use super::pipeline::Pipeline;
use super::pipeline::job::Job;
use super::pipeline::summary::Summary;
use super::settings::BatchSettings;
use crate::base::error::Result;
use crate::base::message::Message;
use crate::base::progress::Progress;
use crate::engine::solver::Solver;
use crate::engine::terms::Column;
use crate::table::column_names::{InputRowKind, ReadOptions};
use crate::table::input::Input;
use crate::table::options::OutputFormat;
use crate::table::rows::ReadTotals;
use crate::table::sink::Sink;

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
    pub(crate) solver: &'a Solver,
    pub(crate) settings: BatchSettings,
    pub(crate) progress: Progress,
}

impl<'a> Batch<'a> {
    /// The default settings, to be changed.
    pub fn new(solver: &'a Solver) -> Self {
        Self { solver, settings: BatchSettings::default(), progress: Progress::default() }
    }

    /// Overrides the guess at the input's delimiter. A space stands for any run of white space.
    pub fn delimiter(mut self, delimiter: char) -> Self {
        self.settings.delimiter = Some(delimiter);
        self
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
    pub fn escape(mut self, escape: char) -> Self {
        self.settings.escape = Some(escape);
        self
    }

    /// The member whose array holds the rows, in a file that is one JSON object. It is needed only
    /// where several members are arrays of objects.
    ///
    /// ```
    /// # use wordladder::{Batch, Column, Dictionary, Input, Solver};
    /// # let solver = Solver::new(Dictionary::from_words(["mat"])?)?;
    /// let json = br#"{"easy": [{"from": "cat", "to": "mat"}], "hard": [{"from": "cat", "to": "may"}]}"#;
    /// let (batch, mut out) = (Batch::new(&solver).columns([Column::Hops]), Vec::new());
    /// batch.table("hard").solve(Input::new("puzzles", &json[..]), &mut out)?;
    /// assert!(out.ends_with(b"\"may\",\"hops\":2}\n"));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn table(mut self, member: impl Into<String>) -> Self {
        self.settings.table = Some(member.into());
        self
    }

    /// Says whether the input has a header.
    pub fn header(mut self, header: bool) -> Self {
        self.settings.header = Some(header);
        self
    }

    /// The column of start words: a name, or a number from 1.
    pub fn start(mut self, column: impl Into<String>) -> Self {
        self.settings.start = Some(column.into());
        self
    }

    /// The column of end words: a name, or a number from 1.
    pub fn end(mut self, column: impl Into<String>) -> Self {
        self.settings.end = Some(column.into());
        self
    }

    /// The start word of every row, which then has no column for it.
    pub fn from(mut self, word: impl Into<String>) -> Self {
        self.settings.from = Some(word.into());
        self
    }

    /// The end word of every row, which then has no column for it. For [`words`](Self::words), that
    /// of the ladders behind [`WordColumn::Hops`](crate::WordColumn::Hops) and
    /// [`Next`](crate::WordColumn::Next).
    ///
    /// ```
    /// use wordladder::{Batch, Column, Dictionary, Input, Solver};
    ///
    /// let (solver, mut out) = (Solver::new(Dictionary::from_words(["mat"])?)?, Vec::new());
    /// let starts = Input::new("starts", &b"cat\nmat\n"[..]);
    /// Batch::new(&solver).to("may").columns([Column::Hops]).solve(starts, &mut out)?;
    /// assert_eq!(out, b"start,hops\ncat,2\nmat,1\n");
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn to(mut self, word: impl Into<String>) -> Self {
        self.settings.to = Some(word.into());
        self
    }

    /// The column that [`check`](Self::check) grades: a name, a number from 1, or a path such as
    /// `reply.choices.0`. Given several times, each row's first that it has.
    pub fn answer(mut self, column: impl Into<String>) -> Self {
        self.settings.answer.push(column.into());
        self
    }

    /// Makes [`check`](Self::check) take every answer as a whole reply, for `true`, or as this
    /// [`AnswerKind`].
    pub fn extract(mut self, kind: impl Into<AnswerKind>) -> Self {
        self.settings.extract = kind.into();
        self
    }

    /// Makes [`check`](Self::check) score each value of this column, and [`solve`](Self::solve)
    /// count its rows of each status. It is a name, or a number from 1. More than 10,000 values is an error.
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
        self.settings.by = Some(column.into());
        self
    }

    /// Makes [`solve`](Self::solve) write only the rows with these statuses, and
    /// [`check`](Self::check) those with these verdicts. The summary still covers every row.
    ///
    /// ```
    /// # use wordladder::{Batch, Column, Dictionary, Input, Solver, Status};
    /// # let solver = Solver::new(Dictionary::from_words(["mat", "may"])?)?;
    /// let (rows, mut out) = ("start,end\ncat,may\ncat,\n", Vec::new());
    /// let batch = Batch::new(&solver).only([Status::Invalid]).columns([Column::Reason]);
    /// assert_eq!(batch.solve(Input::new("rows", rows.as_bytes()), &mut out)?.rows, 2);
    /// assert_eq!(out, b"start,end,reason\ncat,,no_end\n");
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn only(mut self, outcomes: impl IntoIterator<Item: ToString>) -> Self {
        self.settings.only = Some(outcomes.into_iter().map(|it| it.to_string()).collect());
        self
    }

    /// The columns that [`check`](Self::check) adds, in order.
    pub fn grade_columns(mut self, columns: impl Into<Vec<GradeColumn>>) -> Self {
        self.settings.grade_columns = Some(columns.into());
        self
    }

    /// How the output is written.
    pub fn format(mut self, format: OutputFormat) -> Self {
        self.settings.format = format;
        self
    }

    /// Text to put before each added column's name. If any still clashes, all get `ladder_`.
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.settings.prefix = prefix.into();
        self
    }

    /// Lets another thread watch or cancel the run.
    pub fn progress(self, progress: &Progress) -> Self {
        Self { progress: progress.clone(), ..self }
    }

    /// The columns that [`solve`](Self::solve) adds, in order.
    pub fn columns(mut self, columns: impl Into<Vec<Column>>) -> Self {
        self.settings.columns = Some(columns.into());
        self
    }

    /// What [`solve`](Self::solve) puts in `hops` and `length` where there is no ladder.
    pub fn none_as(mut self, text: impl Into<String>) -> Self {
        self.settings.none_as = text.into();
        self
    }

    /// Makes ladders be written in capitals.
    pub fn upper(mut self, upper: bool) -> Self {
        self.settings.upper = upper;
        self
    }

    /// What stands between the words of `path` and `read`. The default is a space.
    pub fn separator(mut self, text: impl Into<String>) -> Self {
        self.settings.separator = Some(text.into());
        self
    }

    /// Makes an invalid row an error of [`solve`](Self::solve).
    pub fn strict(mut self, strict: bool) -> Self {
        self.settings.strict = strict;
        self
    }

    /// Makes [`solve`](Self::solve) fill in all of [`Solved`](crate::Solved), and [`check`](Self::check) all of
    /// [`Graded`](crate::Graded).
    pub fn details(mut self, details: bool) -> Self {
        self.settings.details = details;
        self
    }

    pub(crate) fn pipeline<'b>(&'b self, options: &'b ReadOptions) -> Pipeline<'b> {
        let Self { solver, settings, progress } = self;
        let BatchSettings { format, ref prefix, style, .. } = *settings;
        Pipeline { solver, options, format, prefix, style, progress }
    }

    /// The summary of a table that is made without the pipeline.
    pub(crate) fn summary<T>(&self, rows: u64, notes: Vec<Message>, results: T) -> Summary<T> {
        let read = ReadTotals { rows, notes, ..ReadTotals::default() };
        Summary::new(read, self.settings.style, results)
    }

    pub(crate) fn run<J: Job>(
        &self,
        job: J,
        reads: InputRowKind,
        input: Input,
        out: impl Sink + Send,
    ) -> Result<Summary<J::Totals>> {
        let options = self.settings.read_options(self.solver, reads)?;
        let summary = self.pipeline(&options).run(job, input, out)?;
        options.refuse_unseen_paths()?;
        Ok(summary)
    }
}
