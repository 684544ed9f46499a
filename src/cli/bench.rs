//! `wordladder bench`. Each run is a process of its own, timed from start to exit.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use clap::Args;
use csv::{ByteRecord, ReaderBuilder, Writer, WriterBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cleanup::run_child;
use super::options::settings_of;
use super::run::{Ending, Run};
use super::terminal::table;
use super::ulimit;
use crate::run::report::numbers::{counted, grouped};
use crate::run::report::provenance::flags_of;
use crate::table::options::promised_form;
use crate::{Error, Recipe, Result, Solver, Strategy, Summary};

const ROUNDS: usize = 3;
/// Pair search shares no work between rows, so it gets only the first rows.
const PAIR_SEARCH_ROWS: usize = 20_000;
const BUFFER_BYTES: usize = 1 << 20;

const EXAMPLES: &str = "\
Examples:
  wordladder bench
  wordladder bench --rows 10000000 -d words.txt --json
  wordladder bench --pairs pairs.csv";

/// Makes a command that starts this program again, ready for its arguments.
pub type Restart<'a> = &'a dyn Fn() -> io::Result<Command>;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BenchArgs {
    /// The size of the generated workload
    #[arg(long, value_name = "N", default_value_t = 2_000_000, conflicts_with = "pairs")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    rows: u64,

    /// The seed of the generated workload
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "pairs")]
    seed: u64,

    /// Measure this file in place of a generated workload
    #[arg(long, value_name = "FILE")]
    pub pairs: Option<PathBuf>,

    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
}

impl BenchArgs {
    pub fn run(&self, run: &mut Run, restart: Restart) -> Result<Ending> {
        run.will_read(self.pairs.as_slice(), &[])?;
        let is_pipe = |path: &&PathBuf| path.exists() && !path.is_file() && !path.is_dir();
        if let Some(pipe) = self.pairs.iter().chain([&run.common.dict]).find(is_pipe) {
            return Err(
                Error::setting("bench must read it many times, so give a file").in_path(pipe)
            );
        }
        let named_form = run.common.output_path().and_then(promised_form);
        let is_json = self.json || named_form.as_deref() == Some("json");
        let mut out = run.open_text(is_json)?;
        let stem = std::env::temp_dir().join("wordladder");
        let folder = run.drafts().make(&stem, |path| std::fs::create_dir(path));
        let ((), folder) = folder.map_err(scratch_failed)?;
        let file = |name: &str| folder.path().join(name);

        let solver = run.solver(run.common.builder(), &[])?;
        let (words, most_threads) = (solver.dictionary().len(), solver.threads());
        let pairs = self.pairs.clone().unwrap_or_else(|| file("pairs.csv"));
        if self.pairs.is_none() {
            write_workload(&solver, self.rows, self.seed, &pairs)?;
        }
        drop(solver);
        let options = Value::Object(settings_of(run.common));
        let runner = BenchRunner { flags: flags_of(&options), restart };

        let all = Workload { pairs, expected: file("expected.csv") };
        let few = Workload { pairs: file("few.csv"), expected: file("few-expected.csv") };
        let rows =
            runner.solve(&all.pairs, &all.expected, Strategy::Auto, most_threads)?.child.rows;
        first_pairs(&all.expected, PAIR_SEARCH_ROWS, &few.pairs).map_err(scratch_failed)?;
        runner.solve(&few.pairs, &few.expected, Strategy::Block, most_threads)?;

        let mut runs = Vec::new();
        for &strategy in Strategy::ALL {
            let workload = if strategy == Strategy::Pair { &few } else { &all };
            for threads in thread_counts(most_threads) {
                if run.common.shows_bar(false) {
                    run.say(&format!("measuring --strategy {strategy} --threads {threads}"));
                }
                runs.push(runner.best_run(workload, &file("out.csv"), strategy, threads)?);
            }
        }
        let mut copy_seconds = f64::INFINITY;
        for _ in 0..ROUNDS {
            let seconds = time_copy(&all.expected, &file("out.csv")).map_err(scratch_failed)?;
            copy_seconds = copy_seconds.min(seconds);
        }
        for run in runs.iter_mut().filter(|run| run.child.rows == rows) {
            run.times_copy = Some(run.seconds / copy_seconds);
        }
        let version = env!("CARGO_PKG_VERSION");
        let results = BenchResults { version, options, words, rows, copy_seconds, runs };
        // Structs of numbers and text always serialise.
        let json = || serde_json::to_string_pretty(&results).unwrap_or_default() + "\n";
        out.put(if is_json { json() } else { results.table() })?;
        run.commit_with(out).map(|()| Ending::Done)
    }
}

/// Powers of two, and then `most`.
fn thread_counts(most: usize) -> impl Iterator<Item = usize> {
    (0..).map(|power| 1 << power).take_while(move |&threads| threads < most).chain([most])
}

fn scratch_failed(cause: io::Error) -> Error {
    Error::setting(format!(
        "cannot work in {}: {cause}; set TMPDIR",
        std::env::temp_dir().display()
    ))
}

/// A file of pairs, and the result that every run on it must give.
struct Workload {
    pairs: PathBuf,
    expected: PathBuf,
}

struct BenchRunner<'a> {
    flags: Vec<String>,
    restart: Restart<'a>,
}

impl BenchRunner<'_> {
    fn best_run(
        &self,
        workload: &Workload,
        out: &Path,
        strategy: Strategy,
        threads: usize,
    ) -> Result<BenchRun> {
        let mut runs = Vec::new();
        for _ in 0..ROUNDS {
            runs.push(self.solve(&workload.pairs, out, strategy, threads)?);
            if !same_bytes(out, &workload.expected).map_err(scratch_failed)? {
                let run = format!("the run with --strategy {strategy} --threads {threads}");
                return Err(Error::input(format!(
                    "{run} disagrees with the others, which is a bug"
                )));
            }
            std::fs::remove_file(out).map_err(scratch_failed)?;
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Ok(runs.swap_remove(0))
    }

    fn solve(
        &self,
        pairs: &Path,
        out: &Path,
        strategy: Strategy,
        threads: usize,
    ) -> Result<BenchRun> {
        let cannot_start = |cause| Error::setting(format!("cannot start a run: {cause}"));
        let mut command = (self.restart)().map_err(cannot_start)?;
        command.env(ChildMeasurement::REQUEST, "1");
        command.args(["solve", "--quiet", "--strategy", strategy.name()]);
        command.args(&self.flags).arg(format!("--threads={threads}"));
        command.arg("-o").arg(out).arg("--").arg(pairs);
        let began = Instant::now();
        let (printed, complaint) = run_child(&mut command).map_err(cannot_start)?;
        let seconds = began.elapsed().as_secs_f64();
        let Ok(child) = serde_json::from_str::<ChildMeasurement>(&printed) else {
            let cause = complaint.trim().trim_start_matches("error: ");
            return Err(Error::input(format!("a run failed: {cause}")));
        };
        let bytes = out.metadata().map_err(scratch_failed)?.len();
        Ok(BenchRun {
            strategy,
            threads,
            seconds,
            pairs_per_second: child.rows as f64 / seconds,
            megabytes_per_second: bytes as f64 / 1e6 / seconds,
            times_copy: None,
            child,
        })
    }
}

/// The figures that a child process measures about itself.
#[derive(Serialize, Deserialize)]
pub struct ChildMeasurement {
    rows: u64,
    /// `None` where the system does not say.
    peak_memory_bytes: Option<usize>,
}

impl ChildMeasurement {
    /// Set in the environment of the runs that `bench` starts. It is no flag, so that it stays out
    /// of completions and of what users rely on.
    const REQUEST: &str = "WORDLADDER_INTERNAL_MEASUREMENT";

    pub fn print_if_asked<T>(summary: &Summary<T>) {
        if std::env::var_os(Self::REQUEST).is_none() {
            return;
        }
        let peak_memory_bytes = ulimit::status("VmHWM");
        let measurement = Self { rows: summary.rows, peak_memory_bytes };
        write!(io::stdout(), "{}", json!(measurement)).ok();
    }
}

#[derive(Serialize)]
struct BenchRun {
    strategy: Strategy,
    threads: usize,
    seconds: f64,
    pairs_per_second: f64,
    /// Of output.
    megabytes_per_second: f64,
    /// `None` for a run on only the first rows.
    times_copy: Option<f64>,
    #[serde(flatten)]
    child: ChildMeasurement,
}

impl BenchRun {
    fn totals(&self) -> Vec<String> {
        vec![
            grouped(self.child.rows),
            format!("{:.2}", self.seconds),
            grouped(self.pairs_per_second as u64),
            format!("{:.0}", self.megabytes_per_second),
            self.times_copy.map_or("–".into(), |ratio| format!("{ratio:.2}")),
            self.child.peak_memory_bytes.map_or("–".into(), |bytes| (bytes >> 20).to_string()),
        ]
    }
}

#[derive(Serialize)]
struct BenchResults {
    version: &'static str,
    options: Value,
    words: usize,
    rows: u64,
    copy_seconds: f64,
    runs: Vec<BenchRun>,
}

impl BenchResults {
    fn table(&self) -> String {
        format!(
            "{} on {}, best of {} runs from start to exit\n\n{}\n\
             All runs wrote the same bytes. MB/s is of output, and MiB is peak memory.\n\
             The csv crate copies the result file in {:.2} s.\n",
            counted(self.rows, "pair"),
            counted(self.words as u64, "word"),
            ROUNDS,
            self.by_run(&["rows", "seconds", "pairs/s", "MB/s", "× copy", "MiB"], BenchRun::totals),
            self.copy_seconds,
        )
    }

    fn by_run(&self, names: &[&str], figures: fn(&BenchRun) -> Vec<String>) -> String {
        let header = ["strategy", "threads"].iter().chain(names).map(|&name| name.to_owned());
        let row = |run: &BenchRun| {
            [vec![run.strategy.to_string(), run.threads.to_string()], figures(run)].concat()
        };
        let rows: Vec<_> =
            [header.collect()].into_iter().chain(self.runs.iter().map(row)).collect();
        table(&format!("lr{}", "r".repeat(names.len())), &rows)
    }
}

/// Writes `rows` linked pairs. If the dictionary has fewer, some are repeated.
fn write_workload(solver: &Solver, rows: u64, seed: u64, path: &Path) -> Result<()> {
    let failed = |error: csv::Error| scratch_failed(error.into());
    let mut out = Writer::from_path(path).map_err(failed)?;
    out.write_record(["start", "end"]).map_err(failed)?;
    let mut left = rows;
    while left > 0 {
        let mut puzzles =
            solver.generate(&Recipe::new(left).seed(seed.wrapping_add(rows - left)))?;
        puzzles
            .try_for_each(|puzzle| out.write_record([puzzle.start, puzzle.end]))
            .map_err(failed)?;
        if puzzles.made() == 0 {
            return Err(Error::setting("no two words of the dictionary are linked; give --pairs"));
        }
        left -= puzzles.made();
    }
    out.flush().map_err(scratch_failed)
}

/// Copies the first rows of a result file, less the three columns that were added.
fn first_pairs(results: &Path, rows: usize, path: &Path) -> io::Result<()> {
    let mut out = Writer::from_path(path)?;
    for record in
        ReaderBuilder::new().has_headers(false).from_path(results)?.byte_records().take(1 + rows)
    {
        let record = record?;
        out.write_record(record.iter().take(record.len().saturating_sub(3)))?;
    }
    out.flush()
}

/// The seconds that the csv crate takes to read and write a file, on one thread.
fn time_copy(from: &Path, to: &Path) -> io::Result<f64> {
    let began = Instant::now();
    let mut reader =
        ReaderBuilder::new().has_headers(false).buffer_capacity(BUFFER_BYTES).from_path(from)?;
    let mut writer = WriterBuilder::new().buffer_capacity(BUFFER_BYTES).from_path(to)?;
    let mut record = ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        writer.write_byte_record(&record)?;
    }
    writer.flush()?;
    let seconds = began.elapsed().as_secs_f64();
    std::fs::remove_file(to).map(|()| seconds)
}

fn same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let (mut files, mut buffers) = ([File::open(a)?, File::open(b)?], [Vec::new(), Vec::new()]);
    loop {
        for (file, buffer) in files.iter_mut().zip(&mut buffers) {
            buffer.clear();
            file.take(BUFFER_BYTES as u64).read_to_end(buffer)?;
        }
        if buffers[0] != buffers[1] || buffers[0].is_empty() {
            return Ok(buffers[0] == buffers[1]);
        }
    }
}
