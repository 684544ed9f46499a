//! The commands: a file for each, and what they share. `run` starts one in a process of its own,
//! and `embed` starts the same code for Python.

mod allocator;
mod bench;
mod check;
mod cleanup;
mod commands;
mod destination;
mod dict;
pub mod embed;
mod generate;
mod measurement;
mod options;
mod path;
mod run;
mod solve;
mod system;
mod table;
mod terminal;
mod ulimit;
mod words;

use std::ffi::OsString;
use std::io::{self, Write};
use std::iter;
use std::sync::Arc;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use clap_complete::Shell;

pub use self::allocator::Allocator;
use self::bench::{BenchArgs, Restart};
use self::commands::{Command, SHORT_HELP, with_common_flags, with_short_help};
use self::destination::{Claims, Destination};
use self::options::CommonArgs;
use self::run::{Ending, Request, Run, is_closed_pipe};
pub use self::system::args_os;
use self::terminal::say;
pub use self::ulimit::measure_host;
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
enum Cli {
    #[command(flatten)]
    Command(Box<Command>),
    /// Time solve on this machine: its speed, what more threads buy, and whether that has changed
    Bench(BenchArgs),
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

fn parser() -> clap::Command {
    SHORT_HELP.iter().fold(Cli::command(), |cli, &(name, flags)| {
        let complete = if name == "bench" { bench::with_solve_flags } else { with_common_flags };
        cli.mut_subcommand(name, |command| with_short_help(complete(command), flags))
    })
}

/// Runs the command that `args` give, without the program's name, and returns its exit status.
///
/// It takes over the process's signals and tunes its allocator, so call it once and then exit.
/// SIGPIPE must be ignored, as Rust and Python both leave it. `--memory` and `ulimit -v` are kept
/// to only if the global allocator is [`Allocator`].
pub fn run(args: impl IntoIterator<Item = OsString>, restart: Restart) -> u8 {
    allocator::prepare();
    let mut parser = parser();
    let matches = parser.try_get_matches_from_mut(iter::once("wordladder".into()).chain(args));
    let status = match matches {
        Ok(matches) => conclude(dispatch(&parser, &matches, restart)),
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

fn dispatch(cli: &clap::Command, matches: &ArgMatches, restart: Restart) -> Result<Ending> {
    let cannot_watch = |cause| Error::setting(format!("cannot watch for signals: {cause}"));
    cleanup::watch_signals().map_err(cannot_watch)?;
    let refuse = |cause: clap::Error| Error::setting(cause.to_string());
    let start = || {
        let mut common = CommonArgs::of(cli, matches).map_err(refuse)?;
        common.fit_to_ulimit();
        let run = Run::new(common, None, Request::default());
        cleanup::hold_signals().drafts = Some(Arc::clone(&run.claims.drafts));
        Ok(run)
    };
    match Cli::from_arg_matches(matches).map_err(refuse)? {
        Cli::Command(command) => {
            if let Command::Solve(solve) = &*command {
                solve.refuse_typed_pair()?;
            }
            command.run(&mut start()?)
        }
        Cli::Bench(bench) => bench.run(&mut start()?, restart),
        Cli::Completions { shell } => print(|script| {
            clap_complete::generate(shell, &mut parser(), "wordladder", script);
            Ok(())
        }),
        Cli::Man => print(write_manual),
    }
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
    let mut cli = parser().disable_help_subcommand(true);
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

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn short_help_fits_a_screen_and_has_its_flags_in_order() {
        for (name, flags) in SHORT_HELP {
            let cli = parser().mut_subcommand(name, |it| it.term_width(80));
            let help =
                cli.try_get_matches_from(["wordladder", name, "-h"]).unwrap_err().to_string();
            assert!(help.lines().count() <= 40, "{help}");
            assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
            let labels = help.lines().filter_map(|line| line.get(6..)?.strip_prefix("--"));
            let shown = labels.filter_map(|label| label.split([' ', '[']).next());
            assert_eq!(Vec::from_iter(shown).join(" "), format!("{flags} help"));
            let (options, examples) = help.split_once("Examples:").unwrap();
            let mut used = examples.split_whitespace().filter(|word| word.starts_with("--"));
            assert!(
                examples.contains("wordladder") && used.all(|it| options.contains(it)),
                "{help}"
            );
        }
    }
}
