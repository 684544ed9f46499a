//! What `bench` measured, how it compares with a baseline, and its table.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

use crate::base::numbers::{counted, grouped};
use crate::cli::measurement::ChildMeasurement;
use crate::cli::terminal::table;
use crate::engine::machine::cores;
use crate::{Error, Input, Result};

/// A median must grow by more than this factor to count as slower.
const TOLERANCE: f64 = 1.1;
const GIB: f64 = (1 << 30) as f64;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Machine {
    pub(super) cpu: String,
    cores: usize,
    /// In bytes.
    memory: u64,
    vector_instructions: String,
}

impl Machine {
    pub(super) fn this_one() -> Self {
        let level = format!("{:?}", fearless_simd::Level::new()).to_uppercase();
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        system.refresh_memory();
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|it| !it.is_empty());
        Self {
            cpu: brand.unwrap_or(std::env::consts::ARCH).into(),
            cores: cores(),
            memory: system.total_memory(),
            vector_instructions: level.split('(').next().unwrap_or_default().replace('_', "."),
        }
    }

    pub(super) fn describe(&self) -> String {
        let (cores, memory) = (counted(self.cores as u64, "core"), self.memory as f64 / GIB);
        format!("{}, {cores}, {memory:.1} GiB, {}", self.cpu, self.vector_instructions)
    }
}

/// Only times of the same workload can be compared.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Workload {
    pub(super) pairs_sha256: String,
    pub(super) words: usize,
    pub(super) words_sha256: String,
    pub(super) flags: Vec<String>,
}

/// The runs of one strategy at one thread count.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Timing {
    pub(super) strategy: String,
    pub(super) threads: usize,
    threads_used: usize,
    samples: Vec<f64>,
    pub(super) seconds: f64,
    pub(super) pairs_per_second: f64,
    pub(super) speedup: f64,
    peak_memory_bytes: Option<usize>,
    pub(super) baseline_seconds: Option<f64>,
    slower_than_baseline: Option<bool>,
}

impl Timing {
    pub(super) fn new(strategy: &str, threads: usize) -> Self {
        Self { strategy: strategy.into(), threads, ..Self::default() }
    }

    pub(super) fn add(&mut self, seconds: f64, child: &ChildMeasurement) {
        self.samples.push(seconds);
        self.threads_used = child.threads;
        self.peak_memory_bytes = self.peak_memory_bytes.max(child.peak_memory_bytes);
    }

    /// The least of the seconds, their median and the most. There must be some.
    fn spread(&self) -> [f64; 3] {
        let (mut sorted, last) = (self.samples.clone(), self.samples.len() - 1);
        sorted.sort_by(f64::total_cmp);
        [sorted[0], sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[last]]
    }

    fn compare(&mut self, earlier: &Self) {
        let ([least, median, _], [_, old_median, old_most]) = (self.spread(), earlier.spread());
        self.baseline_seconds = Some(old_median);
        self.slower_than_baseline = Some(least > old_most && median > TOLERANCE * old_median);
    }

    pub(super) fn name(&self) -> String {
        let threads = counted(self.threads as u64, "thread");
        if self.strategy == "auto" { threads } else { format!("{threads} ({})", self.strategy) }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct BenchResults {
    pub(super) version: String,
    pub(super) started: String,
    /// The arguments, quoted for a shell.
    #[serde(skip)]
    pub(super) command: Vec<String>,
    pub(super) machine: Machine,
    pub(super) workload: Workload,
    pub(super) rows: u64,
    /// By strategy, and then by threads. There is at least one.
    pub(super) runs: Vec<Timing>,
    pub(super) notes: Vec<String>,
}

impl BenchResults {
    /// Reads a baseline.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let failed = |error: Error| error.in_path(path);
        let (mut file, mut text) =
            (Input::open(path)?.into_text(1 << 16).map_err(failed)?, Vec::new());
        while file.read(&mut text).map_err(failed)? {}
        serde_json::from_slice(&text).map_err(|cause| {
            Error::input(format!("this is not what bench --json writes: {cause}")).in_path(path)
        })
    }

    fn like(&self, run: &Timing) -> Option<&Timing> {
        let has_times = |it: &&Timing| it.samples.iter().any(|&seconds| seconds > 0.0);
        let is_alike = |it: &&Timing| (&it.strategy, it.threads) == (&run.strategy, run.threads);
        self.runs.iter().filter(has_times).find(is_alike)
    }

    pub(super) fn check_baseline(&self, baseline: &Self) -> Result<()> {
        let (earlier, workload) = (&baseline.workload, &self.workload);
        let problem = if earlier.words_sha256 != workload.words_sha256 {
            "another workload: give the same words".into()
        } else if earlier.pairs_sha256 != workload.pairs_sha256 {
            "another workload: give the same --rows and --seed, or the same --pairs".into()
        } else if earlier.flags != workload.flags {
            format!("another workload: its flags for solve were {:?}", earlier.flags.join(" "))
        } else if !self.runs.iter().any(|run| baseline.like(run).is_some()) {
            "other runs: give one of its thread counts with -j, and the same --strategy".into()
        } else {
            return Ok(());
        };
        Err(Error::setting(format!("the baseline timed {problem}")))
    }

    /// Works out each run's figures from its samples, and the notes.
    pub(super) fn complete(&mut self, baseline: Option<&Self>) {
        for runs in self.runs.chunk_by_mut(|a, b| a.strategy == b.strategy) {
            let [_, with_fewest, _] = runs[0].spread();
            for run in runs {
                [_, run.seconds, _] = run.spread();
                run.pairs_per_second = self.rows as f64 / run.seconds;
                run.speedup = with_fewest / run.seconds;
                if let Some(earlier) = baseline.and_then(|baseline| baseline.like(run)) {
                    run.compare(earlier);
                }
            }
        }
        if let Some(run) = self.runs.iter().rfind(|run| run.threads_used < run.threads) {
            let (used, asked) = (run.threads_used, run.name());
            self.notes.push(format!("only {used} of {asked} could work; see --memory"));
        }
        if self.runs.iter().any(|run| run.threads > self.machine.cores) {
            let cores = counted(self.machine.cores as u64, "core");
            self.notes.push(format!("this machine has {cores}, so more threads cannot help"));
        }
        let earlier = baseline.map(|earlier| earlier.machine.describe());
        if let Some(machine) = earlier.filter(|earlier| *earlier != self.machine.describe()) {
            self.notes.push(format!("the baseline is from another machine: {machine}"));
        }
    }

    pub(super) fn fastest(&self) -> &Timing {
        self.runs.iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap_or(&self.runs[0])
    }

    pub(super) fn is_slower(&self) -> bool {
        self.runs.iter().any(|run| run.slower_than_baseline == Some(true))
    }

    /// `None` without a baseline.
    pub(super) fn verdict(&self) -> Option<String> {
        self.runs.iter().find_map(|run| run.baseline_seconds)?;
        let slower = self.runs.iter().filter(|run| run.slower_than_baseline == Some(true));
        Some(match &Vec::from_iter(slower.map(Timing::name))[..] {
            [] => "Not clearly slower than the baseline.".into(),
            names => format!("Slower than the baseline with {}.", names.join(", ")),
        })
    }

    pub(super) fn headlines(&self) -> Vec<String> {
        let (rate, threads) = (self.fastest().pairs_per_second, self.fastest().name());
        let speed = format!("{} pairs a second, with {threads}", grouped(rate as u64));
        [speed].into_iter().chain(self.verdict()).collect()
    }

    /// The headings, and then a row for each run.
    pub(super) fn table(&self) -> Vec<Vec<String>> {
        let headings =
            ["threads", "pairs/s", "seconds", "spread", "speed-up", "MiB", "vs baseline"];
        let row = |run: &Timing| {
            let [least, median, most] = run.spread();
            let strategy =
                if self.runs.iter().all(|it| it.strategy == "auto") { "" } else { &run.strategy };
            let change = run.baseline_seconds.map(|earlier| 100.0 * (median / earlier - 1.0));
            vec![
                format!("{strategy} {}", run.threads).trim().into(),
                grouped(run.pairs_per_second as u64),
                format!("{median:.3}"),
                format!("{least:.3}–{most:.3}"),
                format!("{:.2}×", run.speedup),
                run.peak_memory_bytes.map_or("–".into(), |bytes| (bytes >> 20).to_string()),
                change.map_or("–".into(), |change| format!("{change:+.0}% time")),
            ]
        };
        let mut rows = vec![Vec::from(headings.map(String::from))];
        rows.extend(self.runs.iter().map(row));
        if self.verdict().is_none() {
            rows.iter_mut().for_each(|row| row.truncate(headings.len() - 1));
        }
        rows
    }

    /// What was timed, and how to read the table.
    pub(super) fn method(&self) -> [String; 2] {
        let (pairs, words) =
            (counted(self.rows, "pair"), counted(self.workload.words as u64, "word"));
        let runs = counted(self.runs[0].samples.len() as u64, "run");
        [
            format!("{pairs} on {words}. All runs wrote the same bytes."),
            format!("Seconds are from start to exit, the median of {runs}. MiB is peak memory."),
        ]
    }

    pub(super) fn text(&self) -> String {
        let (table, method) = (table("rrrrrrr", &self.table()), self.method().join("\n"));
        format!(
            "{}\n\n{table}\n{method}\n{}\n",
            self.headlines().join("\n"),
            self.machine.describe()
        )
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn slower_means_every_run_and_the_median_by_a_tenth() {
        let timing = |samples: &[f64]| Timing { samples: samples.into(), ..Timing::default() };
        let is_slower = |now: &[f64], earlier: &[f64]| {
            let mut now = timing(now);
            now.compare(&timing(earlier));
            now.slower_than_baseline.unwrap()
        };
        assert!(is_slower(&[1.2, 1.06, 1.11], &[1.05, 1.0, 0.9]));
        assert!(!is_slower(&[1.2, 1.04, 1.11], &[1.05, 1.0, 0.9]));
        assert!(!is_slower(&[1.2, 1.06, 1.09], &[1.05, 1.0, 0.9]));
        assert_eq!(timing(&[4.0, 1.0, 2.0, 3.0]).spread(), [1.0, 2.5, 4.0]);
    }
}
