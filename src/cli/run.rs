//! One run of a command, from opening its files to letting them appear. It is the same for the
//! process and for Python, apart from where the solver comes from and where the notes go.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Map, Value};

use super::allocator::Allocator;
use super::destination::{Claims, Destination};
use super::options::{CommonArgs, GivenLists, OutputArgs, is_standard_stream};
use super::{system, terminal};
use crate::base::message::{SettingStyle, message};
use crate::run::folder::FolderStage;
use crate::run::settings::BatchSettings;
use crate::table::compress::Compression;
use crate::table::input::decode::Encodings;
use crate::table::options::promised_form;
use crate::table::sink::SinkTarget;
use crate::table::storage::refuse_url;
use crate::words::spelling::normalise;
use crate::{
    Batch, Dictionary, Error, ErrorKind, Format, Input, Lists, OutputFormat, PartCounts, Progress,
    Provenance, Report, Result, Sink, Solver, SolverBuilder, Summary,
};

/// How a command that ran to its end turned out.
pub enum Ending {
    Done,
    /// No ladder, an answer that is not optimal, or too few puzzles.
    No,
}

/// Whether the reader of the output closed it, as `head` does.
pub fn is_closed_pipe(error: &Error) -> bool {
    let cause = error.io_error().map(io::Error::kind);
    error.kind() == ErrorKind::Write && cause == Some(io::ErrorKind::BrokenPipe)
}

/// Where rows go, unless it is to a folder.
pub enum RowOutput {
    File(Box<Destination>),
    Caller(Box<dyn Sink + Send>),
}

impl Sink for &mut RowOutput {
    fn outlet(&mut self) -> SinkTarget<'_> {
        match self {
            RowOutput::File(file) => file.outlet(),
            RowOutput::Caller(sink) => Sink::outlet(&mut **sink),
        }
    }

    fn own_file(&self) -> Option<&File> {
        match self {
            RowOutput::File(file) => file.staged_file(),
            RowOutput::Caller(_) => None,
        }
    }
}

/// A report's file, and what makes its text.
type ReportFile = (Destination, fn(&Report) -> String);

/// What Python gives a command besides its flags.
#[derive(Default)]
pub struct Request {
    /// Stands in for standard input.
    pub rows: Option<Input>,
    /// Whether those rows are only some of a table's.
    pub is_chunk: bool,
    /// Stands in for standard output.
    pub sink: Option<Box<dyn Sink + Send>>,
    pub lists: GivenLists,
    /// Other files that must not be overwritten.
    pub claimed: Vec<PathBuf>,
    /// Asks for a report, in which these settings take the place of the flags'. Without it, the
    /// reports' files are opened only to see that they can be.
    pub reported: Option<Map<String, Value>>,
    pub progress: Progress,
    /// Spark runs a folder job in several steps.
    pub stage: FolderStage,
    /// For the last of those: the parts that were done before the first.
    pub skipped: Option<u64>,
}

/// What it gets back.
#[derive(Default)]
pub struct Outcome {
    pub rows: u64,
    pub parts: Option<PartCounts>,
    /// The first invalid row's number, from 1, and its words.
    pub invalid: Option<(u64, String)>,
    pub notes: Vec<String>,
    /// As JSON.
    pub report: Option<String>,
}

/// Python's `Solver`, and the flags that it was made with.
#[derive(Clone)]
pub struct Caller {
    pub solver: Solver,
    pub common: Arc<CommonArgs>,
}

pub struct Run {
    pub common: CommonArgs,
    caller: Option<Caller>,
    /// Empty without a caller.
    pub request: Request,
    pub outcome: Outcome,
    pub began: Instant,
    /// An error that ends the run only once its other results and its reports have appeared.
    pub failure: Option<Error>,
    /// The files of rows, for a report.
    inputs: Vec<PathBuf>,
    encodings: Encodings,
    pub claims: Claims,
    is_standard_input_taken: bool,
    /// Whether rows are typed or shown on a terminal.
    has_rows_on_terminal: bool,
    reports: Vec<ReportFile>,
    /// The files that are written, and appear when the run is committed.
    written: Vec<Destination>,
}

impl Run {
    pub fn new(common: CommonArgs, caller: Option<Caller>, request: Request) -> Self {
        Self {
            common,
            caller,
            request,
            outcome: Outcome::default(),
            began: Instant::now(),
            failure: None,
            inputs: Vec::new(),
            encodings: Encodings::default(),
            claims: Claims::default(),
            is_standard_input_taken: false,
            has_rows_on_terminal: false,
            reports: Vec::new(),
            written: Vec::new(),
        }
    }

    /// How notes name a setting.
    pub(super) fn style(&self) -> SettingStyle {
        if self.caller.is_some() { SettingStyle::Keywords } else { SettingStyle::Flags }
    }

    /// A line that only the command prints.
    pub fn say(&self, line: &str) {
        if self.caller.is_none() && !self.common.quiet {
            terminal::say(line);
        }
    }

    /// A line that is a warning in Python.
    pub fn warn(&mut self, line: String) {
        self.say(&line);
        self.outcome.notes.push(line);
    }

    pub fn note(&mut self, notes: impl IntoIterator<Item = String>) {
        for note in notes {
            self.say(&format!("note: {note}"));
            self.outcome.notes.push(note);
        }
    }

    /// Every command begins by naming the files that it reads besides the common lists, so that
    /// none is overwritten, and `--encoding` can be checked.
    pub fn will_read(&mut self, rows: &[PathBuf], others: &[&PathBuf]) -> Result<()> {
        self.encodings = self.common.encodings(rows, others)?;
        self.inputs = rows.to_vec();
        let lists = self.common.list_names().chain(&self.request.claimed);
        let files = rows.iter().chain(others.iter().copied()).filter(|it| !is_standard_stream(it));
        lists.chain(files).for_each(|path| self.claims.add_input(path));
        Ok(())
    }

    /// Opens the files as one table.
    pub fn open_table(&mut self, paths: &[PathBuf]) -> Result<Input> {
        let mut inputs = paths.iter().map(|path| match is_standard_stream(path) {
            true => self.standard_input(),
            false => Input::open_table(path),
        });
        let first = inputs.next().ok_or_else(|| Error::setting("no file was given"))??;
        let table = inputs.try_fold(first, |table, next| next.map(|next| table.then(next)))?;
        Ok(table.encodings(&self.encodings))
    }

    fn standard_input(&mut self) -> Result<Input> {
        if std::mem::replace(&mut self.is_standard_input_taken, true) {
            return Err(Error::setting("standard input (-) can be read only once"));
        }
        if let Some(rows) = self.request.rows.take() {
            return Ok(rows);
        }
        if io::stdin().is_terminal() {
            self.has_rows_on_terminal = true;
            self.say("Reading rows from the terminal. Ctrl-D ends them.");
        }
        match self.claims.add_standard_input() {
            Some(file) => Input::from_file("standard input", file),
            None => Ok(Input::new("standard input", system::patient(io::stdin()))),
        }
    }

    /// Opens `-o` for rows, and says how the library must write to it.
    pub fn open_rows(&mut self, flags: &OutputArgs) -> Result<(RowOutput, OutputFormat)> {
        let path = self.common.output_path();
        let format = flags.for_file(path)?;
        if let Some(sink) = self.request.sink.take() {
            return Ok((RowOutput::Caller(sink), format));
        }
        let out = Destination::open(path, None, &mut self.claims)?;
        self.has_rows_on_terminal |= out.is_terminal;
        if out.is_terminal && flags.format.is_some_and(Format::is_binary) {
            return Err(Error::setting(
                "Parquet and workbooks are not for a terminal: give -o FILE",
            ));
        }
        let format = format.live(out.staged_file().is_none());
        Ok((RowOutput::File(Box::new(out)), format))
    }

    /// Opens `-o` for plain text or JSON, which is compressed if the name says so.
    pub fn open_text(&mut self, is_json: bool) -> Result<Destination> {
        let path = self.common.output_path();
        let (what, end) = if is_json { ("JSON", "json") } else { ("plain text", "txt") };
        if let Some(path) = path
            && let Some(form) = promised_form(path).filter(|form| form != end)
        {
            refuse_url(path)?;
            let problem = format!("this output is {what}, not .{form}; end the name in .{end}");
            return Err(Error::setting(problem).in_path(path));
        }
        Destination::open(path, path.and_then(Compression::for_file), &mut self.claims)
    }

    /// They are opened before the work, so that a bad path fails first.
    pub fn open_reports(&mut self, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
            let text = match ending.to_str() {
                Some("html" | "htm") => Report::html,
                Some("json") => Report::json,
                _ => {
                    let name = path.display();
                    let problem =
                        message!(["report"], " {name}: the name must end in .html or .json");
                    return Err(Error::setting(problem));
                }
            };
            self.reports.push((Destination::open(Some(path), None, &mut self.claims)?, text));
        }
        Ok(())
    }

    fn lists(&self) -> Lists {
        let common = self.caller.as_ref().map_or(&self.common, |caller| &caller.common);
        common.lists().encodings(self.encodings.clone())
    }

    /// The words in force, with a note on each of the typed `endpoints` that is not among them.
    pub fn dictionary(&mut self, endpoints: &[&String]) -> Result<Dictionary> {
        Allocator::keep_under(self.common.memory());
        let lists = self.lists();
        let listed = self.common.listed_words(&lists, &mut self.request.lists)?;
        let mut endpoints = Vec::from_iter(endpoints.iter().map(|it| (it, listed.contains(it))));
        let words = self.common.words_in_force(listed, &lists, &mut self.request.lists)?;
        self.note(words.notes_in(self.style()));
        // The command itself refuses an endpoint that is no word, or has no pronunciation.
        let is_usable = |word: &str| {
            normalise(word).is_some() && (!words.has_sounds() || words.sounds(word).is_some())
        };
        endpoints.retain(|(word, _)| !words.contains(word) && is_usable(word));
        endpoints.dedup();
        let why = if self.common.max_rarity.is_some() { "avoided or too rare" } else { "avoided" };
        for (word, is_listed) in endpoints {
            self.note([match is_listed {
                true => format!("{word} is {why}, so it can only be an endpoint"),
                false => format!("{word} is not listed in {}", self.common.dict.display()),
            }]);
        }
        Ok(words)
    }

    /// The list that another flag, such as `no-shortcut-in`, names.
    pub fn other_list(&mut self, flag: &'static str, name: &Path) -> Result<Dictionary> {
        let words = self.lists().other(flag, self.request.lists.source(flag, name))?;
        self.note(words.notes_in(self.style()));
        Ok(words)
    }

    /// The caller's solver, or else a new one, with notes on the typed `endpoints`.
    pub fn solver(&mut self, builder: SolverBuilder, endpoints: &[&String]) -> Result<Solver> {
        if let Some(caller) = &self.caller {
            return Ok(caller.solver.clone());
        }
        let words = self.dictionary(endpoints)?;
        let solver = self.common.solver_of(words, builder)?;
        self.note(solver.budget().note_on_idle_threads().map(|note| note.spelt(self.style())));
        Ok(solver)
    }

    pub fn progress(&self) -> &Progress {
        &self.request.progress
    }

    /// A batch with these settings, which tells this run of its progress.
    pub fn batch<'s>(&self, solver: &'s Solver, settings: BatchSettings) -> Batch<'s> {
        let (details, style, is_chunk) = (self.wants_report(), self.style(), self.request.is_chunk);
        let settings = BatchSettings { details, style, is_chunk, ..settings };
        Batch { solver, settings, progress: self.progress().clone() }
    }

    /// Does the work, under a bar if one is wanted. `unit` is what its rows are called.
    pub fn watch<T>(&self, unit: Option<&str>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        #[cfg(unix)]
        super::measurement::log_tasks_if_asked(self.progress());
        let has_bar = self.caller.is_none() && self.common.shows_bar(self.has_rows_on_terminal);
        if has_bar { terminal::under_bar(self.progress(), unit, work) } else { work() }
    }

    /// The same for work that writes to `out`.
    pub fn write_rows<T>(
        &mut self,
        unit: &str,
        mut out: RowOutput,
        work: impl FnOnce(&mut RowOutput) -> Result<T>,
    ) -> Result<T> {
        let done = self.watch(Some(unit), || work(&mut out));
        let RowOutput::File(file) = out else { return done };
        let done = done.map_err(|error| match error.kind() {
            ErrorKind::Write => error.or_in_file(&file.name),
            _ => error,
        })?;
        self.written.push(*file);
        Ok(done)
    }

    pub fn wants_report(&self) -> bool {
        self.request.reported.is_some() || self.caller.is_none() && !self.reports.is_empty()
    }

    /// Writes the reports, if any is wanted.
    pub fn report(&mut self, make: impl FnOnce(&Provenance) -> Result<Report>) -> Result<()> {
        if !self.wants_report() {
            return Ok(());
        }
        let report = make(&self.provenance())?;
        for (mut file, text) in self.reports.drain(..).rev() {
            file.put(text(&report))?;
            // The results are committed last, as they are likely to be the largest.
            self.written.insert(0, file);
        }
        self.outcome.report = self.caller.is_some().then(|| report.json());
        Ok(())
    }

    pub fn provenance(&self) -> Provenance {
        let mut options = self.common.options.clone();
        options.given.extend(self.request.reported.clone().unwrap_or_default());
        Provenance {
            inputs: self.inputs.iter().map(|path| path.to_string_lossy().into()).collect(),
            options: options.settings().into(),
            flags: options.given.into(),
            elapsed: self.began.elapsed(),
            style: self.style(),
        }
    }

    /// Lets every file that has been written appear, or none.
    pub fn commit(&mut self) -> Result<()> {
        Destination::commit(self.written.drain(..))
    }

    /// The same with `text` as the results.
    pub fn commit_text(&mut self, mut out: Destination, text: &str) -> Result<()> {
        out.put(text)?;
        self.written.push(out);
        self.commit()
    }

    /// Commits, and passes on what the `summary` has to say.
    pub fn conclude<T>(&mut self, summary: &Summary<T>) -> Result<()> {
        self.commit()?;
        self.note(summary.notes.clone());
        self.outcome.rows = summary.rows;
        self.outcome.parts = summary.parts;
        self.outcome.invalid = summary.invalid_rows.first().map(|row| (row.line, row.text.clone()));
        Ok(())
    }
}
