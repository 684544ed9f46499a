//! What `solve`, `check` and `words` share: the flags about a table, the choice between one output
//! file and a folder, and the summary.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use clap::Args;

use super::options::{OutputArgs, RequireArgs, SpellingArgs, StrategyArgs, one_of};
use super::run::{RowOutput, Run};
use super::terminal::table;
use crate::base::message::message;
use crate::base::numbers::{counted, grouped, with_shares};
use crate::run::settings::BatchSettings;
use crate::table::input::folder::real_path;
use crate::table::storage::create_folders;
use crate::{
    Batch, Error, FolderJob, Format, Input, Orphans, OutputFormat, PartCounts, Prefer, Result,
    Solver, Summary,
};

/// Fewer rows than this are quick under any memory cap, so they get no advice about memory.
const MANY_ROWS: u64 = 20_000;

#[derive(Args)]
pub struct TableArgs {
    /// What the files hold [default: known by content]
    #[arg(long, value_name = "FORMAT", help_heading = "Input")]
    #[arg(value_parser = one_of(Format::ALL, Format::name))]
    input_format: Option<Format>,

    /// The sheet of a workbook, or the member of one JSON object, that holds the rows [default: the first sheet, or the one array of objects]
    #[arg(id = "table_member", long = "table", value_name = "NAME", help_heading = "Input")]
    table: Option<String>,

    /// The first row is a header, whatever its names
    #[arg(long, conflicts_with = "no_header", help_heading = "Input")]
    header: bool,

    /// The first row is not a header, whatever its words
    #[arg(long, help_heading = "Input")]
    no_header: bool,

    /// What separates cells: a sign, `tab` or `space` [default: guessed]
    #[arg(long, value_name = "CHAR", value_parser = parse_delimiter, help_heading = "Input")]
    delimiter: Option<char>,

    /// What stands before a quote inside a quoted cell, such as \ [default: another quote]
    #[arg(long, value_name = "CHAR", help_heading = "Input")]
    escape: Option<char>,

    /// Put this before the name of each added column
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Output")]
    prefix: Option<String>,

    #[command(flatten)]
    spelling: SpellingArgs,

    #[command(flatten)]
    rows_out: OutputArgs,

    /// With -o FOLDER/: do every part afresh, and replace or remove what is in the way
    #[arg(long, help_heading = "Folders")]
    overwrite: bool,

    /// With -o FOLDER/: keep the parts whose input is gone, as when it expires, or remove them
    #[arg(long, value_name = "ACTION", help_heading = "Folders")]
    #[arg(value_parser = one_of(Orphans::ALL, Orphans::name))]
    orphans: Option<Orphans>,

    /// With -o FOLDER/: do only part K and every Nth after it, so that N runs can share the job
    #[arg(long, value_name = "K/N", value_parser = parse_shard, help_heading = "Folders")]
    shard: Option<(usize, usize)>,
}

fn parse_delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" | "spaces" => Ok(' '),
        "comma" => Ok(','),
        "semicolon" => Ok(';'),
        "bar" | "pipe" => Ok('|'),
        _ => text.parse().map_err(|_| "give one sign, or tab or space"),
    }
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
    numbers.ok_or("give K/N, such as 2/8")
}

impl TableArgs {
    /// The settings that these flags give, for a command to add its own to.
    pub fn settings(&self) -> BatchSettings {
        BatchSettings {
            table: self.table.clone(),
            header: (self.header || self.no_header).then_some(self.header),
            delimiter: self.delimiter,
            escape: self.escape,
            prefix: self.prefix.clone().unwrap_or_default(),
            separator: self.spelling.separator.clone(),
            upper: self.spelling.upper,
            ..BatchSettings::default()
        }
    }

    /// Opens the input, the output and the reports, and keeps the last two out of any input folder.
    pub fn open(&self, run: &mut Run, files: &[PathBuf], reports: &[PathBuf]) -> Result<OpenTable> {
        run.will_read(files, &[])?;
        let has_one_table = |file: &PathBuf| {
            matches!(Format::named_by(file), Some(Format::Csv | Format::Tsv | Format::Parquet))
        };
        if Format::named_by(&run.common.dict) == Some(Format::Xlsx)
            && self.table.is_some()
            && files.iter().all(has_one_table)
        {
            run.common.dict_sheet.clone_from(&self.table);
        }
        let input = match files {
            [] => Input::new("the dictionary", io::empty()),
            _ => self.input_format.into_iter().fold(run.open_table(files)?, Input::format),
        };
        reports.iter().try_for_each(|report| input.refuse_output(report))?;
        let table = match run.common.output_path().filter(|path| names_a_folder(path)) {
            Some(folder) => self.open_folder(run, input, folder, reports)?,
            None => self.open_stream(run, input)?,
        };
        run.open_reports(reports).map(|()| table)
    }

    fn open_stream(&self, run: &mut Run, input: Input) -> Result<OpenTable> {
        let given = [self.shard.is_some(), self.overwrite, self.orphans.is_some()];
        if let Some(at) = given.iter().position(|&is_given| is_given) {
            let flag = ["shard", "overwrite", "orphans"][at];
            let problem = message!([flag], " is for a job with input files and -o FOLDER/");
            return Err(Error::setting(problem));
        }
        // The shell may have sent standard output to a new file in an input folder.
        input.refuse_output(run.common.output_path().unwrap_or(Path::new("/dev/stdout")))?;
        let (out, format) = run.open_rows(&self.rows_out)?;
        Ok(OpenTable::Stream(Box::new(input), out, format))
    }

    fn open_folder(
        &self,
        run: &Run,
        input: Input,
        folder: &Path,
        reports: &[PathBuf],
    ) -> Result<OpenTable> {
        let mut job =
            FolderJob::new(input, folder)?.overwrite(self.overwrite).orphans(self.orphans);
        if let Some((number, count)) = self.shard {
            job = job.shard(number, count)?;
        }
        let lists = run.common.list_names().chain(&run.request.claimed).filter(|it| it.is_file());
        job.protected = lists.chain(reports).cloned().collect();
        (job.stage, job.began) = (run.request.stage, Some(run.began));
        job.drafts = Arc::clone(&run.claims.drafts);
        // Reports are opened before the work, and so before the job has made its folder.
        if reports.iter().any(|report| real_path(report).starts_with(real_path(folder))) {
            create_folders(folder).map_err(|cause| Error::write(cause).in_path(folder))?;
        }
        Ok(OpenTable::Folder(job, self.rows_out.for_file(None)?))
    }
}

fn names_a_folder(output: &Path) -> bool {
    output.to_string_lossy().ends_with(std::path::is_separator) || output.is_dir()
}

/// The flags of the commands whose rows are pairs.
#[derive(Args)]
pub struct PairArgs {
    /// The column of start words: a name, a nested name such as task.from, or a number from 1
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    start: Option<String>,

    /// The column of end words: a name, a nested name, or a number from 1
    #[arg(long, value_name = "COLUMN", help_heading = "Input")]
    end: Option<String>,

    /// The start word of every row, in place of a column
    #[arg(long, value_name = "WORD", allow_hyphen_values = true, help_heading = "Input")]
    from: Option<String>,

    /// The end word of every row, in place of a column
    #[arg(long, value_name = "WORD", allow_hyphen_values = true, help_heading = "Input")]
    to: Option<String>,

    #[command(flatten)]
    endpoints: RequireArgs,

    #[command(flatten)]
    search: StrategyArgs,

    #[command(flatten)]
    table: TableArgs,

    /// Also write a report, .html or .json; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Vec<PathBuf>,
}

impl PairArgs {
    pub fn settings(&self) -> BatchSettings {
        BatchSettings {
            start: self.start.clone(),
            end: self.end.clone(),
            from: self.from.clone(),
            to: self.to.clone(),
            ..self.table.settings()
        }
    }

    /// Opens everything that can fail, and only then loads the words.
    pub fn open(
        &self,
        run: &mut Run,
        files: &[PathBuf],
        prefer: Prefer,
    ) -> Result<(OpenTable, Solver)> {
        let table = self.table.open(run, files, &self.report)?;
        let builder = run.common.builder().require(self.endpoints.require).prefer(prefer);
        Ok((table, run.solver(builder.strategy(self.search.strategy), &[])?))
    }
}

/// A table's input and output, ready for the work.
pub enum OpenTable {
    Stream(Box<Input>, RowOutput, OutputFormat),
    Folder(FolderJob, OutputFormat),
}

impl OpenTable {
    /// Runs whichever method of the `batch` suits. A file appears only when the run is committed.
    pub fn work<'s, T>(
        self,
        run: &mut Run,
        batch: Batch<'s>,
        to_stream: impl FnOnce(&Batch<'s>, Input, &mut RowOutput) -> Result<Summary<T>>,
        to_folder: fn(&Batch<'s>, &FolderJob) -> Result<Summary<T>>,
    ) -> Result<Summary<T>> {
        let (mut job, batch) = match self {
            Self::Stream(input, out, format) => {
                let batch = batch.format(format);
                return run.write_rows("rows", out, |out| to_stream(&batch, *input, out));
            }
            Self::Folder(job, format) => (job, batch.format(format)),
        };
        let (failure, failures) = mpsc::channel();
        job.failure = Some(failure);
        let mut summary = run.watch(Some("rows"), || to_folder(&batch, &job))?;
        run.failure = failures.try_recv().ok();
        // Spark's last step finds its tasks' parts done, but they do not count as skipped.
        if let (Some(parts), Some(skipped)) = (&mut summary.parts, run.request.skipped) {
            parts.skipped = parts.skipped.min(skipped);
        }
        Ok(summary)
    }
}

/// The closing lines of a run. `counts` are rows by outcome, best first, and `unit` is what they hold.
pub fn summarise<T>(
    run: &Run,
    solver: &Solver,
    summary: &Summary<T>,
    counts: &[(&str, u64)],
    unit: &str,
) {
    if let Some(bytes) = solver.better_memory().filter(|_| summary.rows >= MANY_ROWS) {
        let advice = format!("--memory {}M would be quicker", bytes >> 20);
        run.say(&format!("note: short of memory to search well; {advice}"));
    }
    let words = counted(solver.dictionary().len() as u64, "word");
    let mut used = format!("{words} of {}", run.common.dict.display());
    if !summary.columns.is_empty() {
        used += &format!("; read the columns {}", summary.columns.join(", "));
    }
    if let Some(lines @ 1..) = summary.dropped_rows {
        used += &format!("; dropped {} without a row", counted(lines, "line"));
    }
    run.say(&used);
    summary.parts.iter().for_each(|parts| run.say(&parts_line(parts)));

    let mut total = counted(summary.rows, "row");
    if let Some(seconds) = summary.seconds(run.began.elapsed()).filter(|&it| it > 0.0) {
        let rate = grouped((summary.rows as f64 / seconds) as u64);
        total += &format!(" in {seconds:.2} s, {rate} {unit}/s");
    }
    run.say(&total);
    let line = |(name, rows, share)| {
        let first = summary.invalid_rows.first().filter(|_| name == "invalid").map(|row| {
            let file = row.file.as_ref().map(|file| format!(" of {file}")).unwrap_or_default();
            format!("the first on line {}{file}", row.line)
        });
        vec![format!("  {name}"), grouped(rows), share, first.unwrap_or_default()]
    };
    let lines = Vec::from_iter(with_shares(counts, summary.rows).map(line));
    table("lrrl", &lines).lines().for_each(|line| run.say(line));
}

fn parts_line(&PartCounts { all, done, skipped, .. }: &PartCounts) -> String {
    let (made, skipped) = (grouped(done - skipped), grouped(skipped));
    let line = format!("{}: {made} made, {skipped} skipped as already done", counted(all, "part"));
    match all - done {
        0 => line,
        left => format!("{line}, {} still to do", grouped(left)),
    }
}
