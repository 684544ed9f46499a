//! The commands that both the process and Python run, and what `-h` shows of each.

use clap::{Arg, Args, Subcommand};

use super::check::CheckArgs;
use super::dict::DictArgs;
use super::generate::GenerateArgs;
use super::options::CommonArgs;
use super::path::PathArgs;
use super::run::{Ending, Run};
use super::solve::SolveArgs;
use super::words::WordsArgs;
use crate::Result;

#[derive(Subcommand)]
pub enum Command {
    /// Add the shortest ladder to each row of a table of start and end words
    Solve(SolveArgs),
    /// Print the shortest ladder between two words
    Path(PathArgs),
    /// Grade submitted ladders, adding verdict, at, moves and best to each row
    Check(CheckArgs),
    /// Draw distinct pairs for puzzles, uniformly and repeatably
    Generate(GenerateArgs),
    /// Measure each word: its neighbours, how far it reaches, or its next step towards one word
    Words(WordsArgs),
    /// Describe a dictionary: its words, links, components and longest ladders
    Dict(DictArgs),
}

impl Command {
    pub fn run(&self, run: &mut Run) -> Result<Ending> {
        let ending = match self {
            Self::Solve(flags) => flags.run(run),
            Self::Path(flags) => flags.run(run),
            Self::Check(flags) => flags.run(run),
            Self::Generate(flags) => flags.run(run),
            Self::Words(flags) => flags.run(run),
            Self::Dict(flags) => flags.run(run),
        };
        match run.failure.take() {
            Some(failure) => Err(failure.and(ending.err())),
            None => ending,
        }
    }
}

/// Adds the flags that every command takes.
pub fn with_common_flags(command: clap::Command) -> clap::Command {
    let command = CommonArgs::augment_args(command);
    match command.get_name() {
        // These read no rows, so the only table is the dictionary.
        "path" | "dict" => command.mut_arg("dict_sheet", |flag| flag.visible_alias("table")),
        _ => command,
    }
}

/// For each command, the flags that most people need, the commonest first.
pub const SHORT_HELP: [(&str, &str); 7] = [
    ("solve", "output dict start end to columns only by report moves threads"),
    ("path", "dict all count moves prefer avoid max-rarity require"),
    ("check", "output dict answer by report columns extract strict"),
    ("generate", "rows output length hops dict seed unique avoid dates columns report"),
    ("words", "output dict columns word to rarity moves"),
    ("dict", "dict words links output report avoid plain-words moves"),
    ("bench", "threads rows pairs rounds output report baseline json dict format columns"),
];

/// Leaves all but these `flags` and the first two examples to `--help`.
pub fn with_short_help(command: clap::Command, flags: &str) -> clap::Command {
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let few = Vec::from_iter(examples.lines().take(3)).join("\n");
    let place = |arg: Arg| match flags.split(' ').position(|flag| arg.get_long() == Some(flag)) {
        Some(place) => arg.help_heading(None).display_order(place),
        None if arg.is_positional() => arg,
        None if arg.get_help_heading().is_some() => arg.hide_short_help(true),
        None => arg.hide_short_help(true).help_heading("More options"),
    };
    command.after_help(few).after_long_help(examples).mut_args(place)
}
