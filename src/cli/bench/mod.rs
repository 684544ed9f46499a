//! `wordladder bench`. Each run is a process of its own, timed from start to exit.

mod flags;
mod page;
mod results;
mod runner;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use self::flags::BenchArgs;
pub use self::flags::BenchFlags;
use self::results::{Baseline, BenchResults, Machine, Timing, Workload};
pub use self::runner::Restart;
use self::runner::Runner;
use super::run::{Ending, Run};
use crate::engine::machine::threads_for;
use crate::run::report::facts::rfc_3339;
use crate::table::options::promised_form;
use crate::{Error, Progress, Recipe, Report, Result, Solver};

impl BenchArgs {
    pub fn run(&self, run: &mut Run, restart: Restart) -> Result<Ending> {
        let started = rfc_3339(SystemTime::now());
        run.will_read(&self.pairs, &Vec::from_iter(&self.own.baseline))?;
        let is_pipe = |path: &&PathBuf| {
            *path == Path::new("-") || path.exists() && !path.is_file() && !path.is_dir()
        };
        if let Some(pipe) = self.pairs.iter().chain(run.common.list_names()).find(is_pipe) {
            let problem = "bench must read it many times, so give a file";
            return Err(Error::setting(problem).in_path(pipe));
        }
        let baseline = self.own.baseline.as_deref().map(Baseline::read).transpose()?;
        let named_form = run.common.output_path().and_then(promised_form);
        let is_json = self.own.json || named_form.as_deref() == Some("json");
        let mut out = run.open_text(is_json)?;
        run.open_reports(&self.reports)?;
        let stem = std::env::temp_dir().join("wordladder");
        let folder = run.drafts().make(&stem, |path| std::fs::create_dir(path));
        let ((), folder) = folder.map_err(scratch_failed)?;

        let thread_counts = thread_counts(&self.threads);
        let mut runs = Vec::new();
        for &strategy in &self.strategies {
            runs.extend(thread_counts.iter().map(|&threads| Timing::new(strategy, threads)));
        }
        let solver = run.solver(run.common.builder(), &[])?;
        let (progress, encodings) = (run.progress(), &run.common.encoding);
        let (workload, rows) = run.watch(None, || {
            let (workload, pairs) = self.prepare(solver, folder.path())?;
            baseline.iter().try_for_each(|earlier| earlier.check_fits(&workload, &runs))?;
            let mut arguments = self.solve_flags.clone();
            arguments.extend(encodings.iter().map(|it| format!("--encoding={it}").into()));
            let runner = Runner { restart, arguments, pairs, out: folder.path().join("out") };
            Ok((workload, time_all(&runner, &mut runs, self.own.rounds, &progress)?))
        })?;

        let mut results = BenchResults {
            version: env!("CARGO_PKG_VERSION"),
            started,
            command: self.typed.clone(),
            machine: Machine::this_one(),
            workload,
            rows,
            runs,
            notes: Vec::new(),
        };
        results.complete(baseline.as_ref());
        let report = Report::of(results.clone());
        out.put(if is_json { report.json() } else { results.text() })?;
        run.report(&(), |_| Ok(report))?;
        run.commit_with(out)?;
        run.note(results.notes.clone());
        if is_json || run.common.output_path().is_some() {
            results.headlines().iter().for_each(|line| run.say(line));
        }
        Ok(if results.is_slower() { Ending::No } else { Ending::Done })
    }

    /// Returns the files of pairs too, and writes one into `folder` if none was given.
    fn prepare(&self, solver: Solver, folder: &Path) -> Result<(Workload, Vec<PathBuf>)> {
        let mut pairs = self.pairs.clone();
        if pairs.is_empty() {
            pairs.push(folder.join("pairs.csv"));
            write_pairs(&solver, self.own.rows, self.own.seed, &pairs[0])?;
        }
        let workload = Workload {
            pairs_sha256: sha256(&pairs)?,
            words: solver.dictionary().len(),
            words_sha256: solver.dictionary().sha256(),
            flags: self.workload_flags(),
        };
        Ok((workload, pairs))
    }
}

/// One number stands for the powers of two below it as well, and none or 0 for every core.
fn thread_counts(given: &[usize]) -> Vec<usize> {
    let mut counts = Vec::from_iter(given.iter().copied().map(threads_for));
    if counts.len() < 2 {
        let most = counts.pop().unwrap_or(threads_for(0));
        counts.extend((0..usize::BITS).map(|power| 1 << power).take_while(|&it| it < most));
        counts.push(most);
    }
    counts.sort_unstable();
    counts.dedup();
    counts
}

/// Returns the number of rows. The runs take turns, so that a slow spell of the machine falls on all.
fn time_all(runner: &Runner, runs: &mut [Timing], rounds: u32, progress: &Progress) -> Result<u64> {
    progress.set_work(0, (u64::from(rounds) + 1) * runs.len() as u64);
    let (mut rows, mut expected) = (0, None);
    for round in 0..=rounds {
        for run in &mut *runs {
            let (seconds, child) = runner.solve(&run.strategy, run.threads)?;
            let digest = sha256(std::slice::from_ref(&runner.out))?;
            std::fs::remove_file(&runner.out).map_err(scratch_failed)?;
            if *expected.get_or_insert_with(|| digest.clone()) != digest {
                return Err(Error::input(format!(
                    "the run with --strategy {} --threads {} wrote other bytes than the first; \
                     unless its input has changed, this is a bug",
                    run.strategy, run.threads
                )));
            }
            rows = child.rows;
            // The first round only warms the caches.
            if round > 0 {
                run.add(seconds, &child);
            }
            progress.add_work(1);
        }
    }
    Ok(rows)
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
