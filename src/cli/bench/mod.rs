//! `wordladder bench`. Each run is a process of its own, timed from start to exit.

mod page;
mod results;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process;
use std::time::{Instant, SystemTime};

use clap::{Arg, Args, Command, value_parser};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use self::results::{BenchResults, Machine, Timing, Workload};
use super::cleanup::run_child;
use super::measurement::ChildMeasurement;
use super::options::{CommonArgs, one_of};
use super::run::{Ending, Run};
use super::solve::SolveArgs;
use crate::engine::machine::threads_for;
use crate::run::report::facts::rfc_3339;
use crate::run::report::provenance::flags_of;
use crate::table::options::promised_form;
use crate::{Error, Progress, Provenance, Recipe, Report, Result, Solver, Strategy};

const EXAMPLES: &str = "\
Examples:
  wordladder bench --report bench.html
  wordladder bench --pairs pairs.parquet --format parquet --columns hops
  wordladder bench -o before.json
  wordladder bench --baseline before.json";

/// The flags that are about `bench` itself, or that it works out for each run.
const NOT_PASSED_ON: [&str; 11] = [
    "rows", "seed", "rounds", "baseline", "json", "pairs", "threads", "strategy", "report",
    "output", "encoding",
];
/// These say where the words are, or how much room a run has, and not what its work is.
const NOT_OF_WORKLOAD: [&str; 4] = ["dict", "avoid", "sounds", "memory"];

/// Makes a command that starts this program again, ready for its arguments.
pub type Restart<'a> = &'a dyn Fn() -> io::Result<process::Command>;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct BenchArgs {
    /// The number of pairs to generate
    #[arg(long, value_name = "N", default_value_t = 2_000_000, conflicts_with = "pairs")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    rows: u64,

    /// The seed of the generated pairs
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "pairs")]
    seed: u64,

    /// The timed runs at each thread count, after one to warm up
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,

    /// Compare with the JSON of an earlier bench, and exit 1 if this one is clearly slower
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Write JSON in place of the table
    #[arg(long)]
    json: bool,

    /// Time this file or folder in place of generated pairs
    #[arg(long, value_name = "FILE")]
    pairs: Vec<PathBuf>,

    /// The thread counts; one number means powers of two up to it [default: every core]
    #[arg(short = 'j', long, value_name = "LIST", value_delimiter = ',')]
    threads: Vec<usize>,

    /// The strategies to time
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "auto")]
    #[arg(value_parser = one_of(Strategy::ALL, Strategy::name))]
    strategy: Vec<Strategy>,

    /// Also write a page with a chart (.html), or the JSON
    #[arg(long, value_name = "FILE")]
    report: Vec<PathBuf>,
}

/// Adds each flag of `solve` that `bench` does not have in a form of its own, but those for folders.
pub fn with_solve_flags(bench: Command) -> Command {
    let solve = CommonArgs::augment_args(SolveArgs::augment_args(Command::new("solve")));
    let is_added = |flag: &&Arg| {
        flag.get_help_heading() != Some("Folders")
            && bench.get_arguments().all(|own| own.get_id() != flag.get_id())
    };
    let adapted = |flag: Arg| match flag.get_id().as_str() {
        "output" => flag.help("Write the table here, or JSON if the name ends in .json"),
        "format" => flag.help("The form that each run writes [default: as for solve]"),
        _ if flag.get_help_heading() == Some("Input") => flag.requires("pairs"),
        _ => flag,
    };
    let flags = Vec::from_iter(solve.get_arguments().filter(is_added).cloned().map(adapted));
    bench.args(flags)
}

impl BenchArgs {
    pub fn run(&self, run: &mut Run, restart: Restart) -> Result<Ending> {
        let started = rfc_3339(SystemTime::now());
        if self.pairs.is_empty() {
            run.common.keep_encoding_for_dict();
        }
        run.will_read(&self.pairs, &Vec::from_iter(&self.baseline))?;
        let is_pipe = |path: &&PathBuf| {
            *path == Path::new("-") || path.exists() && !path.is_file() && !path.is_dir()
        };
        if let Some(pipe) = self.pairs.iter().chain(run.common.list_names()).find(is_pipe) {
            let problem = "bench must read it many times, so give a file";
            return Err(Error::setting(problem).in_path(pipe));
        }
        let baseline = self.baseline.as_deref().map(BenchResults::read).transpose()?;
        let named_form = run.common.output_path().and_then(promised_form);
        let is_json = self.json || named_form.as_deref() == Some("json");
        let out = run.open_text(is_json)?;
        run.open_reports(&self.report)?;
        let stem = std::env::temp_dir().join("wordladder");
        let folder = run.claims.drafts.make(&stem, |path| std::fs::create_dir(path));
        let ((), folder) = folder.map_err(scratch_failed)?;

        let mut given = run.common.options.given.clone();
        given.retain(|name, _| !NOT_PASSED_ON.contains(&&**name));
        let mut others = given.clone();
        others.retain(|name, _| run.common.named_lists().all(|(list, _)| list != name));
        let encodings = run.common.encoding.iter().map(|it| format!("--encoding={it}"));
        let mut flags = Vec::from_iter(
            flags_of(&others.into()).into_iter().chain(encodings).map(OsString::from),
        );
        // A file's name need not be text.
        let lists = run.common.named_lists();
        flags.extend(lists.map(|(list, name)| {
            OsString::from_iter([format!("--{list}=").as_ref(), name.as_os_str()])
        }));
        given.retain(|name, _| !NOT_OF_WORKLOAD.contains(&&**name));

        let solver = run.solver(run.common.builder(), &[])?;
        let (pairs_sha256, pairs) = run.watch(None, || {
            self.pairs_in(folder.path(), &solver).and_then(|pairs| Ok((sha256(&pairs)?, pairs)))
        })?;
        let words = solver.dictionary();
        let workload = Workload {
            pairs_sha256,
            words: words.len(),
            words_sha256: words.sha256(),
            flags: flags_of(&given.into()),
        };
        drop(solver);
        let mut results = BenchResults {
            version: env!("CARGO_PKG_VERSION").into(),
            started,
            command: Provenance { inputs: Vec::new(), ..run.provenance() }.command("bench"),
            machine: Machine::this_one(),
            workload,
            rows: 0,
            runs: self.runs(),
            notes: Vec::new(),
        };
        baseline.iter().try_for_each(|baseline| results.check_baseline(baseline))?;
        let runner = Runner { restart, flags, pairs, out: folder.path().join("out") };
        run.watch(None, || runner.time_all(&mut results, self.rounds, run.progress()))?;
        results.complete(baseline.as_ref());

        let report = Report::of(results.clone());
        let text = if is_json { report.json() } else { results.text() };
        run.report(|_| Ok(report))?;
        run.commit_text(out, &text)?;
        run.note(results.notes.clone());
        if is_json || run.common.output_path().is_some() {
            results.headlines().iter().for_each(|line| run.say(line));
        }
        Ok(if results.is_slower() { Ending::No } else { Ending::Done })
    }

    /// Those that were given, or else a file that is generated in `folder`.
    fn pairs_in(&self, folder: &Path, solver: &Solver) -> Result<Vec<PathBuf>> {
        if !self.pairs.is_empty() {
            return Ok(self.pairs.clone());
        }
        let path = folder.join("pairs.csv");
        write_pairs(solver, self.rows, self.seed, &path).map(|()| vec![path])
    }

    /// One number of threads stands for the powers of two below it too, and none or 0 for every core.
    fn runs(&self) -> Vec<Timing> {
        let mut counts = BTreeSet::from_iter(self.threads.iter().copied().map(threads_for));
        if self.threads.len() < 2 {
            let most = counts.first().copied().unwrap_or(threads_for(0));
            counts.extend((0..=most.ilog2()).map(|power| 1 << power).chain([most]));
        }
        let strategies = BTreeSet::from_iter(self.strategy.iter().map(|it| it.name()));
        let runs = |strategy| counts.iter().map(move |&threads| Timing::new(strategy, threads));
        strategies.into_iter().flat_map(runs).collect()
    }
}

/// Starts `solve`, and hears what it measured about itself.
struct Runner<'a> {
    restart: Restart<'a>,
    /// Those that every run gets.
    flags: Vec<OsString>,
    pairs: Vec<PathBuf>,
    out: PathBuf,
}

impl Runner<'_> {
    /// The runs take turns, so that a slow spell of the machine falls on all.
    fn time_all(&self, results: &mut BenchResults, rounds: u32, progress: &Progress) -> Result<()> {
        progress.set_work(0, (u64::from(rounds) + 1) * results.runs.len() as u64);
        let mut expected = None;
        for round in 0..=rounds {
            for run in &mut results.runs {
                let (seconds, child) = self.solve(run)?;
                let digest = sha256(std::slice::from_ref(&self.out))?;
                std::fs::remove_file(&self.out).map_err(scratch_failed)?;
                if *expected.get_or_insert_with(|| digest.clone()) != digest {
                    let remark = "unless its input has changed, this is a bug";
                    let problem = format!("wrote other bytes than the first; {remark}");
                    return Err(Error::input(format!("the run with {} {problem}", run.name())));
                }
                results.rows = child.rows;
                // The first round only warms the caches.
                if round > 0 {
                    run.add(seconds, &child);
                }
                progress.add_work(1);
            }
        }
        Ok(())
    }

    /// Returns the seconds from start to exit too.
    fn solve(&self, Timing { strategy, threads, .. }: &Timing) -> Result<(f64, ChildMeasurement)> {
        let cannot_start = |cause| Error::setting(format!("cannot start a run: {cause}"));
        let mut command = (self.restart)().map_err(cannot_start)?;
        command.env(ChildMeasurement::REQUEST, "1");
        command.args(["solve", "--quiet", "--strategy", strategy, "-j", &threads.to_string()]);
        command.args(&self.flags).arg("-o").arg(&self.out).arg("--").args(&self.pairs);
        let began = Instant::now();
        let (printed, complaint) = run_child(&mut command).map_err(cannot_start)?;
        let seconds = began.elapsed().as_secs_f64();
        let cause = complaint.lines().next().unwrap_or("it was killed");
        let failed =
            |_| Error::input(format!("a run failed: {}", cause.trim_start_matches("error: ")));
        Ok((seconds, serde_json::from_str(&printed).map_err(failed)?))
    }
}

/// Of the bytes of the files, and of those in the folders.
fn sha256(paths: &[PathBuf]) -> Result<String> {
    let (mut digest, mut buffer) = (Sha256::new(), vec![0; 1 << 20]);
    for path in paths {
        let failed = |cause| Error::read(cause).in_path(path);
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = entry.map_err(|cause| failed(cause.into()))?;
            if entry.file_type().is_file() {
                let mut file = File::open(entry.path()).map_err(failed)?;
                while let size @ 1.. = file.read(&mut buffer).map_err(failed)? {
                    digest.update(&buffer[..size]);
                }
            }
        }
    }
    Ok(digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

fn scratch_failed(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::setting(format!("cannot work in {}: {cause}; set TMPDIR", folder.display()))
}

/// Writes `rows` linked pairs. If the dictionary has fewer, some are repeated.
fn write_pairs(solver: &Solver, rows: u64, seed: u64, path: &Path) -> Result<()> {
    let failed = |error: csv::Error| scratch_failed(error.into());
    let mut out = csv::Writer::from_path(path).map_err(failed)?;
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
