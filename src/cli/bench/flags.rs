//! The flags of `bench`: its own, and those of `solve`, most of which are passed on to each run.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use crate::Strategy;
use crate::cli::options::{CommonArgs, Flags};
use crate::cli::solve::SolveArgs;
use crate::run::report::provenance::shell_quoted;

const EXAMPLES: &str = "\
Examples:
  wordladder bench --report bench.html
  wordladder bench --pairs pairs.parquet --format parquet --columns hops
  wordladder bench -o before.json
  wordladder bench --baseline before.json";

/// The flags that are about `bench` itself, or that it works out for each run.
const NOT_PASSED_ON: [&str; 13] = [
    "rows", "seed", "rounds", "baseline", "json", "pairs", "threads", "strategy", "report",
    "output", "quiet", "progress", "encoding",
];
/// These say where the words are, or how much room a run has, and not what its work is.
const NOT_OF_WORKLOAD: [&str; 4] = ["--dict=", "--avoid=", "--sounds=", "--memory="];

#[derive(Args)]
pub(super) struct OwnArgs {
    /// The number of pairs to generate
    #[arg(long, value_name = "N", default_value_t = 2_000_000, conflicts_with = "pairs")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    pub(super) rows: u64,

    /// The seed of the generated pairs
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "pairs")]
    pub(super) seed: u64,

    /// The timed runs at each thread count, after one to warm up
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    pub(super) rounds: u32,

    /// Compare with the JSON of an earlier bench, and exit 1 if this one is clearly slower
    #[arg(long, value_name = "FILE")]
    pub(super) baseline: Option<PathBuf>,

    /// Write JSON in place of the table
    #[arg(long)]
    pub(super) json: bool,
}

/// Flags that clap cannot derive, since some of `solve`'s take a list here.
pub struct BenchFlags(pub BenchArgs, pub CommonArgs);

pub struct BenchArgs {
    pub(super) own: OwnArgs,
    pub pairs: Vec<PathBuf>,
    pub(super) threads: Vec<usize>,
    pub(super) strategies: Vec<Strategy>,
    pub(super) reports: Vec<PathBuf>,
    pub(super) solve_flags: Vec<OsString>,
    /// The command with the flags that were typed, quoted for a shell.
    pub(super) typed: Vec<String>,
}

impl BenchArgs {
    /// The flags that make one workload differ from another on the same pairs and words.
    pub(super) fn workload_flags(&self) -> Vec<String> {
        let flags = self.solve_flags.iter().map(|flag| flag.to_string_lossy().into_owned());
        let mut flags: Vec<_> =
            flags.filter(|flag| !NOT_OF_WORKLOAD.iter().any(|it| flag.starts_with(it))).collect();
        flags.sort();
        flags
    }
}

impl Args for BenchFlags {
    fn augment_args(command: Command) -> Command {
        let command = Flags::<SolveArgs>::augment_args(OwnArgs::augment_args(command));
        let list = |arg: Arg| arg.value_name("LIST").value_delimiter(',');
        command.after_help(EXAMPLES).mut_args(|arg| match arg.get_id().as_str() {
            "pairs" => Arg::new("pairs")
                .long("pairs")
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .action(ArgAction::Append)
                .help("Time this file or folder in place of generated pairs"),
            "threads" => list(arg).help(
                "The thread counts; one number means powers of two up to it [default: every core]",
            ),
            "strategy" => list(arg).help("The strategies to time"),
            "output" => arg.help("Write the table here, or JSON if the name ends in .json"),
            "format" => arg.help("The form that each run writes [default: as for solve]"),
            "report" => arg.help("Also write a page with a chart (.html), or the JSON"),
            _ if arg.get_help_heading() == Some("Input") => arg.requires("pairs"),
            _ if arg.get_help_heading() == Some("Folders") => arg.hide(true),
            _ => arg,
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for BenchFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut strategies: Vec<Strategy> = values(matches, "strategy");
        strategies.sort_by_key(|it| it.name());
        strategies.dedup();
        let command = Self::augment_args(Command::new("bench"));
        let (mut solve_flags, mut typed) = (Vec::new(), vec!["bench".to_owned()]);
        for arg in command.get_arguments() {
            let Some(flags) = typed_flags(arg, matches) else { continue };
            if arg.get_help_heading() == Some("Folders") {
                let problem =
                    format!("bench writes no folder, so it has no {}\n", flags[0].display());
                return Err(clap::Error::raw(ErrorKind::UnknownArgument, problem));
            }
            typed.extend(flags.iter().map(|flag| shell_quoted(flag.to_string_lossy().into())));
            if !NOT_PASSED_ON.contains(&arg.get_id().as_str()) {
                solve_flags.extend(flags);
            }
        }
        let own = BenchArgs {
            own: OwnArgs::from_arg_matches(matches)?,
            pairs: values(matches, "pairs"),
            threads: values(matches, "threads"),
            strategies,
            reports: values(matches, "report"),
            solve_flags,
            typed,
        };
        Ok(Self(own, CommonArgs::from_arg_matches(matches)?))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

fn values<T: Clone + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Vec<T> {
    matches.get_many(id).into_iter().flatten().cloned().collect()
}

/// `None` unless the flag was typed.
fn typed_flags(arg: &Arg, matches: &ArgMatches) -> Option<Vec<OsString>> {
    let id = arg.get_id().as_str();
    matches.value_source(id).filter(|&source| source == ValueSource::CommandLine)?;
    let flag = |values: Vec<&OsStr>| {
        let mut flag = OsString::from(format!("--{}", arg.get_long().unwrap_or(id)));
        if arg.get_action().takes_values() {
            flag.push("=");
            flag.push(values.join(OsStr::new(",")));
        }
        flag
    };
    Some(matches.get_raw_occurrences(id)?.map(|values| flag(values.collect())).collect())
}
