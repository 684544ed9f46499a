//! One run of a command, from opening its files to letting them appear. It is the same for the
//! process and for Python, apart from where the solver comes from and where the notes go.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::allocator::Allocator;
use super::call::{Caller, Outcome, Request};
use super::destination::{Claims, Destination};
use super::options::{CommonArgs, OutputArgs, is_standard_stream, settings_of};
use super::{system, terminal};
use crate::base::message::{SettingStyle, message};
use crate::run::drafts::Drafts;
use crate::table::options::promised_form;
use crate::table::sink::SinkTarget;
use crate::table::storage::refuse_url;
use crate::{
    Compression, Dictionary, Encodings, Error, ErrorKind, Format, Input, Lists, OutputFormat,
    Progress, Provenance, Report, Result, Sink, Solver, SolverBuilder, Summary,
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
}

/// A report's file, and what makes its text.
type ReportFile = (Destination, fn(&Report) -> String);

pub struct Run<'a> {
    pub common: &'a CommonArgs,
    caller: Option<&'a Caller>,
    /// Empty without a caller.
    pub request: Request,
    pub outcome: Outcome,
    /// Whether someone is to type the rows.
    pub is_typed: bool,
    /// The sheet of the dictionary, where `--table` can mean nothing else.
    pub dict_sheet: Option<String>,
    /// From the start to the end of the work, once that is done.
    pub elapsed: Duration,
    /// The flags that say where results go, for the command that a page shows.
    pub destinations: serde_json::Value,
    pub began: Instant,
    /// An error that ends the run only once its other results and its reports have appeared.
    pub failure: Option<Error>,
    /// The files of rows, for a report.
    inputs: Vec<PathBuf>,
    encodings: Encodings,
    claims: Claims,
    is_standard_input_taken: bool,
    /// Whether the results go to a terminal.
    is_shown: bool,
    reports: Vec<ReportFile>,
    /// The files that are written, and appear when the run is committed.
    written: Vec<Destination>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        common: &'a CommonArgs,
        caller: Option<&'a Caller>,
        request: Request,
    ) -> Self {
        Self {
            common,
            caller,
            request,
            outcome: Outcome::default(),
            is_typed: false,
            dict_sheet: None,
            elapsed: Duration::ZERO,
            destinations: serde_json::Value::Null,
            began: Instant::now(),
            failure: None,
            inputs: Vec::new(),
            encodings: Encodings::default(),
            claims: Claims::default(),
            is_standard_input_taken: false,
            is_shown: false,
            reports: Vec::new(),
            written: Vec::new(),
        }
    }

    pub(super) fn perform(
        &mut self,
        command: impl FnOnce(&mut Self) -> Result<Ending>,
    ) -> Result<Ending> {
        let ending = command(self);
        match self.failure.take() {
            Some(failure) => Err(failure.and(ending.err())),
            None => ending,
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

    pub fn note(&mut self, notes: Vec<String>) {
        notes.iter().for_each(|note| self.say(&format!("note: {note}")));
        self.outcome.notes.extend(notes);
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
        self.is_typed = io::stdin().is_terminal();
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
        self.is_shown = out.is_terminal;
        if out.is_terminal && flags.format.is_some_and(Format::is_binary) {
            return Err(Error::setting(
                "Parquet and workbooks are not for a terminal: give -o FILE",
            ));
        }
        let format = format.live(!out.is_staged());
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

    /// The run's temporary files.
    pub(super) fn drafts(&self) -> Arc<Drafts> {
        Arc::clone(&self.claims.drafts)
    }

    fn lists(&self) -> Lists {
        let lists = self.caller.map_or_else(|| self.common.lists(), |it| it.lists.clone());
        let lists = self.dict_sheet.iter().fold(lists, |lists, sheet| lists.dict_sheet(&**sheet));
        lists.encodings(self.encodings.clone())
    }

    /// The words in force, and a note on each of the typed `endpoints` that is not among them.
    pub fn dictionary(&mut self, endpoints: &[&String]) -> Result<(Dictionary, Vec<String>)> {
        let (common, lists) = (self.common, self.lists());
        Allocator::keep_under(common.memory());
        let listed = common.listed_words(&lists, &mut self.request.lists)?;
        let mut endpoints = Vec::from_iter(endpoints.iter().map(|it| (it, listed.contains(it))));
        let words = common.words_in_force(listed, &lists, &mut self.request.lists)?;
        self.note(words.notes_in(self.style()));
        // A word with no pronunciation cannot be an endpoint at all, which the command says itself.
        let is_usable = |word: &str| !words.has_sounds() || words.sounds(word).is_some();
        endpoints.retain(|(word, _)| !words.contains(word) && is_usable(word));
        endpoints.dedup();
        let note = |(word, is_listed): (&&String, bool)| common.note_on_endpoint(word, is_listed);
        Ok((words, endpoints.into_iter().map(note).collect()))
    }

    /// The list that another flag, such as `no-shortcut-in`, names.
    pub fn other_list(&mut self, flag: &'static str, name: &Path) -> Result<Dictionary> {
        let words = self.lists().other(flag, self.request.lists.source(flag, name))?;
        self.note(words.notes_in(self.style()));
        Ok(words)
    }

    /// The caller's solver, or else a new one, with notes on the typed `endpoints`.
    pub fn solver(&mut self, builder: SolverBuilder, endpoints: &[&String]) -> Result<Solver> {
        if let Some(caller) = self.caller {
            return Ok(caller.solver.clone());
        }
        let (words, notes) = self.dictionary(endpoints)?;
        let solver = self.common.solver_of(words, builder)?;
        self.note(notes);
        let idle = solver.budget().note_on_idle_threads();
        self.note(Vec::from_iter(idle.map(|note| note.spelt(self.style()))));
        Ok(solver)
    }

    pub fn progress(&self) -> Progress {
        self.request.progress.clone()
    }

    /// Does the work, under a bar if one is wanted. `unit` is what its rows are called.
    pub fn watch<T>(&mut self, unit: Option<&str>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        #[cfg(unix)]
        super::task_log::start_if_wanted(&self.progress());
        let has_bar =
            self.caller.is_none() && self.common.shows_bar(self.is_typed || self.is_shown);
        let done = if has_bar { terminal::under_bar(&self.progress(), unit, work) } else { work() };
        self.elapsed = self.began.elapsed();
        done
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
        if self.caller.is_some() {
            self.request.reported.is_some()
        } else {
            !self.reports.is_empty()
        }
    }

    /// Writes the reports, if any is wanted. `flags` are the command's own.
    pub fn report(
        &mut self,
        flags: &impl Serialize,
        make: impl FnOnce(&Provenance) -> Result<Report>,
    ) -> Result<()> {
        if !self.wants_report() {
            return Ok(());
        }
        let report = make(&self.provenance(flags))?;
        for (mut file, text) in self.reports.drain(..).rev() {
            file.put(text(&report))?;
            // The results are committed last, as they are likely to be the largest.
            self.written.insert(0, file);
        }
        self.outcome.report = self.caller.map(|_| report.json());
        Ok(())
    }

    fn provenance(&self, flags: &impl Serialize) -> Provenance {
        let mut options = settings_of(self.common);
        options.extend(settings_of(flags));
        let of_solver = self.caller.into_iter().flat_map(|caller| &caller.settings);
        for (name, value) in of_solver.chain(self.request.reported.iter().flatten()) {
            // A solver has settings that some commands lack.
            options.entry(name).and_modify(|shown| *shown = value.clone());
        }
        let provenance =
            Provenance { destinations: self.destinations.clone(), ..Provenance::default() };
        let provenance = provenance.options(options).elapsed(self.elapsed);
        let names = self.inputs.iter().map(|path| path.to_string_lossy());
        names.fold(provenance.style(self.style()), Provenance::input)
    }

    /// Lets every file that has been written appear, or none.
    pub fn commit(&mut self) -> Result<()> {
        Destination::commit(self.written.drain(..))
    }

    pub fn commit_with(&mut self, out: Destination) -> Result<()> {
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
