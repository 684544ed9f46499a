//! The commands: a file for each, and what they share. `run` starts one in a process of its own,
//! and `embed` starts the same code for Python.

mod allocator;
mod bench;
mod call;
mod check;
mod cleanup;
mod destination;
mod dict;
pub mod embed;
mod generate;
mod help;
mod measurement;
mod options;
mod path;
mod run;
mod solve;
mod staged;
mod system;
mod table;
#[cfg(unix)]
mod task_log;
mod terminal;
mod ulimit;
mod words;

use std::ffi::OsString;
use std::io::{self, Write};
use std::iter;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;

pub use self::allocator::Allocator;
use self::bench::{BenchFlags, Restart};
use self::call::Request;
use self::check::CheckArgs;
use self::destination::{Claims, Destination};
use self::dict::DictArgs;
use self::generate::GenerateArgs;
use self::options::{CommonArgs, Flags};
use self::path::PathArgs;
use self::run::{Ending, Run, is_closed_pipe};
use self::solve::SolveArgs;
pub use self::system::args_os;
use self::terminal::say;
pub use self::ulimit::measure_host;
use self::words::WordsArgs;
use crate::base::message::printable;
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  wordladder path cold warm
  wordladder solve pairs.csv -o ladders.csv --report run.html
  wordladder generate --rows 365 --length 4-5 --hops 4-6 -d english-base
  wordladder check answers.csv -o graded.csv
  wordladder words stimuli.csv --columns neighbours,clustering
  wordladder dict -d words.txt
  wordladder bench

Exit status: 0 done, 1 the answer is no, 2 error.";

/// Shortest word ladders, for one pair or for millions
#[derive(Parser)]
#[command(name = "wordladder", version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Add the shortest ladder to each row of a table of start and end words
    Solve(Flags<SolveArgs>),
    /// Print the shortest ladder between two words
    #[command(mut_arg("dict_sheet", |flag| flag.visible_alias("table")))]
    Path(Flags<PathArgs>),
    /// Grade submitted ladders, adding verdict, at, moves and best to each row
    Check(Flags<CheckArgs>),
    /// Draw distinct pairs for puzzles, uniformly and repeatably
    Generate(Flags<GenerateArgs>),
    /// Measure each word: its neighbours, how far it reaches, or its next step towards one word
    Words(Flags<WordsArgs>),
    /// Describe a dictionary: its words, links, components and longest ladders
    #[command(mut_arg("dict_sheet", |flag| flag.visible_alias("table")))]
    Dict(Flags<DictArgs>),
    /// Time solve on this machine: its speed, what more threads buy, and whether that has changed
    Bench(BenchFlags),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  wordladder completions bash > ~/.local/share/bash-completion/completions/wordladder"
    )]
    Completions {
        /// The shell that will read it
        shell: Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  wordladder man | man -l -")]
    Man,
}

fn command() -> clap::Command {
    help::with_short_help(Cli::command())
}

/// Runs the command that `args` give, without the program's name, and returns its exit status.
///
/// It takes over the process's signals and tunes its allocator, so call it once and then exit.
/// SIGPIPE must be ignored, as Rust and Python both leave it. `--memory` and `ulimit -v` are kept
/// to only if the global allocator is [`Allocator`].
pub fn run(args: impl IntoIterator<Item = OsString>, restart: Restart) -> u8 {
    allocator::prepare();
    let matches = command().try_get_matches_from(iter::once("wordladder".into()).chain(args));
    let status = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => conclude(dispatch(cli.command, restart)),
        Err(help_or_error) => {
            print_usage(&help_or_error);
            if help_or_error.use_stderr() { 2 } else { 0 }
        }
    };
    // A Rust `main` flushes on exit, but Python, which also calls this, does not.
    system::patient(io::stdout()).flush().ok();
    status
}

/// An error quotes the arguments, among which a wildcard may have put any file's name.
fn print_usage(help_or_error: &clap::Error) {
    let quoted = help_or_error.context().filter_map(|(_, value)| match value {
        clap::error::ContextValue::String(text) if printable(text) != *text => Some(text),
        _ => None,
    });
    let styled = help_or_error.render().ansi().to_string();
    let escaped = quoted.fold(styled.clone(), |all, text| all.replace(text, &printable(text)));
    if escaped == styled {
        help_or_error.print().ok();
    } else {
        console::strip_ansi_codes(&escaped).lines().for_each(say);
    }
}

fn dispatch(command: Command, restart: Restart) -> Result<Ending> {
    let cannot_watch = |cause| Error::setting(format!("cannot watch for signals: {cause}"));
    cleanup::watch_signals().map_err(cannot_watch)?;
    match command {
        Command::Solve(flags) => {
            flags.own.refuse_typed_pair()?;
            start(flags, SolveArgs::run)
        }
        Command::Path(flags) => start(flags, PathArgs::run),
        Command::Check(flags) => start(flags, CheckArgs::run),
        Command::Generate(flags) => start(flags, GenerateArgs::run),
        Command::Words(flags) => start(flags, WordsArgs::run),
        Command::Dict(flags) => start(flags, DictArgs::run),
        Command::Bench(BenchFlags(bench, mut common)) => {
            if bench.pairs.is_empty() {
                common.keep_encoding_for_dict();
            }
            start_run(common, |run| bench.run(run, restart))
        }
        Command::Completions { shell } => print(|script| {
            clap_complete::generate(shell, &mut self::command(), "wordladder", script);
            Ok(())
        }),
        Command::Man => print(write_manual),
    }
}

fn start<T: Args>(flags: Flags<T>, command: fn(&T, &mut Run) -> Result<Ending>) -> Result<Ending> {
    start_run(flags.common, |run| command(&flags.own, run))
}

fn start_run(
    mut common: CommonArgs,
    command: impl FnOnce(&mut Run) -> Result<Ending>,
) -> Result<Ending> {
    common.fit_to_ulimit();
    let mut run = Run::new(&common, None, Request::default());
    cleanup::hold_signals().drafts = Some(run.drafts());
    run.perform(command)
}

fn conclude(result: Result<Ending>) -> u8 {
    cleanup::obey_signal();
    match result {
        Ok(Ending::Done) => 0,
        Ok(Ending::No) => 1,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            let message = error.to_string();
            message.lines().for_each(|line| say(&format!("error: {line}")));
            let wants_room = ["--memory", "--threads"].iter().any(|flag| message.contains(flag));
            if let Some(advice) = ulimit::advice().filter(|_| wants_room) {
                say(&format!("note: {advice}"));
            }
            2
        }
    }
}

fn print(render: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<Ending> {
    let (mut out, mut text) = (Destination::open(None, None, &mut Claims::default())?, Vec::new());
    render(&mut text).map_err(|cause| out.failed(cause))?;
    out.put(text)?;
    Destination::commit([out]).map(|()| Ending::Done)
}

/// One page, with a section for each command, as there is only one file to install.
fn write_manual(page: &mut Vec<u8>) -> io::Result<()> {
    let mut cli = command().disable_help_subcommand(true);
    cli.build();
    let manual = clap_mangen::Man::new(cli.clone());
    manual.render_title(page)?;
    manual.render_name_section(page)?;
    manual.render_synopsis_section(page)?;
    write_verbatim(page, "OVERVIEW", &cli.render_help().to_string())?;
    for command in cli.get_subcommands() {
        let help = command.clone().term_width(72).render_long_help().to_string();
        write_verbatim(page, &command.get_name().to_uppercase(), &help)?;
    }
    manual.render_version_section(page)
}

/// A section that is shown as it is.
fn write_verbatim(page: &mut Vec<u8>, heading: &str, text: &str) -> io::Result<()> {
    let escape = |line: &str| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-"));
    writeln!(page, ".SH {heading}\n.nf\n{}.fi", text.lines().map(escape).collect::<String>())
}
