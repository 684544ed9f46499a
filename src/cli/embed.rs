//! What the Python package needs beyond the public API. Its keywords arrive as flags, so they are
//! parsed, checked and run by the commands' own code.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use clap::error::{ContextKind, ErrorKind as ParseErrorKind};
use clap::{ArgAction, ArgMatches, Args, FromArgMatches, Subcommand};

use super::allocator::Allocator;
use super::commands::{Command, with_common_flags};
use super::options::{CommonArgs, PreferArgs, RequireArgs, StrategyArgs};
pub use super::options::{GivenList, GivenLists, IN_MEMORY};
use super::run::{Caller, Run};
pub use super::run::{Outcome, Request};
use crate::base::message::SettingStyle;
pub use crate::check::logged::logged_answer;
pub use crate::run::folder::FolderStage;
use crate::run::settings::BatchSettings;
use crate::table::column_names::InputRowKind;
pub use crate::table::schema::added_names;
use crate::{Dictionary, Error, ListSource, Lists, Result, Solution, Solver, SolverBuilder};

/// The flags that belong to Python's `Solver`, besides those that every command takes.
#[derive(Args)]
struct SolverArgs {
    #[command(flatten)]
    endpoints: RequireArgs,

    #[command(flatten)]
    preference: PreferArgs,

    #[command(flatten)]
    search: StrategyArgs,
}

/// The name that stands for a command's where the flags are the `Solver`'s.
const SOLVER: &str = "Solver";

/// A dictionary as a pickle holds it: each word and a line feed, the rarities, the counts, the
/// sounds, and whether offensive endpoints are left out of puzzles.
pub type SavedWords = (String, Option<Vec<u8>>, Option<Vec<(String, f64)>>, Option<String>, bool);

/// A solver, and all that is needed to make it again.
#[derive(Clone)]
pub struct Engine {
    caller: Caller,
    builder: SolverBuilder,
}

impl Engine {
    pub fn load(flags: &[OsString], mut given: GivenLists) -> Result<Self> {
        Self::new(flags, |common| {
            let lists = common.lists().encodings(common.encodings(&[], &[])?);
            common.words_in_force(common.listed_words(&lists, &mut given)?, &lists, &mut given)
        })
    }

    /// Reads none of the files that the flags name.
    pub fn restore(flags: &[OsString], saved: SavedWords) -> Result<Self> {
        let (words, rarities, counts, sounds, has_clean_endpoints) = saved;
        Self::new(flags, |common| {
            let lists = Lists::default().case(common.case());
            let mut words = lists.dictionary(ListSource::words(words.split('\n')))?;
            words = rarities.into_iter().try_fold(words, |words, it| words.with_rarities(it))?;
            words = counts.into_iter().try_fold(words, |words, it| words.with_counts(it))?;
            words = sounds.iter().try_fold(words, |words, it| words.with_saved_sounds(it))?;
            Ok(if has_clean_endpoints { words.with_clean_endpoints() } else { words })
        })
    }

    pub fn saved_words(&self) -> SavedWords {
        let words = self.caller.solver.dictionary();
        let text = words.words().flat_map(|word| [word, "\n"]).collect();
        let counts = words.counts().map(|all| all.map(|(word, n)| (word.into(), n)).collect());
        let rarities = words.rarities().map(Vec::from);
        (text, rarities, counts, words.saved_sounds(), words.has_clean_endpoints())
    }

    /// The same with threads of its own, for a process that has been forked.
    pub fn rebuilt(&self) -> Result<Self> {
        let solver = self.builder.build(self.solver().dictionary().clone())?;
        Ok(Self { caller: Caller { solver, ..self.caller.clone() }, ..self.clone() })
    }

    fn new(
        flags: &[OsString],
        read: impl FnOnce(&CommonArgs) -> Result<Dictionary>,
    ) -> Result<Self> {
        let (own, mut common) = parse(SOLVER, flags, |matches| {
            SolverArgs::from_arg_matches(matches.subcommand_matches(SOLVER).unwrap_or(matches))
        })?;
        // The default is read from the machine, which is too slow for each call.
        common.memory = Some(common.memory());
        let words = read(&common)?;
        Allocator::keep_under(common.memory());
        let builder = common.builder().require(own.endpoints.require).prefer(own.preference.prefer);
        let builder = builder.strategy(own.search.strategy);
        let solver = builder.build(words)?;
        Ok(Self { caller: Caller { solver, common: Arc::new(common) }, builder })
    }

    /// The solver, with the allocator set for its work.
    pub fn solver(&self) -> &Solver {
        Allocator::keep_under(self.caller.common.memory());
        &self.caller.solver
    }

    /// The flags by name, as a report shows them.
    pub fn settings(&self) -> serde_json::Value {
        self.caller.common.options.settings().into()
    }

    pub fn notes(&self) -> Vec<String> {
        self.caller.solver.dictionary().notes_in(SettingStyle::Keywords)
    }

    pub fn solve(&self, start: &str, end: &str, upper: bool) -> Result<Solution> {
        self.caller.solver.dictionary().case().check_upper(upper)?;
        Ok(self.solver().solve(start, end).upper(upper))
    }

    /// Where `command` would find the start (or the word), the end, the answer and the group among
    /// `names`, and then any other columns that it reads for the answer. `chosen` has the columns
    /// that keywords name, and any word that every row has.
    pub fn find_columns(
        &self,
        command: &str,
        names: &[String],
        mut chosen: BTreeMap<String, String>,
        answer: Vec<String>,
    ) -> Result<Vec<usize>> {
        let [start, end, from, to, word, by] =
            ["start", "end", "from", "to", "word", "by"].map(|it| chosen.remove(it));
        let settings =
            BatchSettings { start, end, from, to, word, by, answer, ..BatchSettings::default() };
        let reads = match command {
            "words" => InputRowKind::Words,
            "check" => InputRowKind::Answers,
            _ => InputRowKind::Pairs,
        };
        settings.read_options(&self.caller.solver, reads)?.all_columns(names)
    }

    /// Runs a command on this solver.
    pub fn run(&self, command: &str, flags: &[OsString], request: Request) -> Result<Outcome> {
        let (command, mut common) = parse(command, flags, Command::from_arg_matches)?;
        common.memory = self.caller.common.memory;
        common.options.inherit(&self.caller.common.options.given);
        Allocator::keep_under(common.memory());
        let mut run = Run::new(common, Some(self.caller.clone()), request);
        command.run(&mut run).map(|_| run.outcome)
    }
}

/// The keywords of a command or of the `Solver`, and whether each is a switch.
pub fn keywords(command: &str) -> BTreeMap<String, bool> {
    let keyword = |flag: &clap::Arg| {
        Some((flag.get_long()?.replace('-', "_"), matches!(flag.get_action(), ArgAction::SetTrue)))
    };
    let parser = parser(command);
    let flags = parser.find_subcommand(command).into_iter().flat_map(|it| it.get_arguments());
    flags.filter_map(keyword).collect()
}

/// The error's message, with settings named as keywords.
pub fn message(error: &Error) -> String {
    error.in_style(SettingStyle::Keywords)
}

fn parser(command: &str) -> clap::Command {
    let parser =
        Command::augment_subcommands(clap::Command::new("wordladder").no_binary_name(true));
    let parser = parser.subcommand(SolverArgs::augment_args(clap::Command::new(SOLVER)));
    parser.mut_subcommand(command, with_common_flags)
}

fn parse<T>(
    command: &str,
    flags: &[OsString],
    own: fn(&ArgMatches) -> Result<T, clap::Error>,
) -> Result<(T, CommonArgs)> {
    let mut parser = parser(command);
    let matches = parser.try_get_matches_from_mut([command.into()].iter().chain(flags));
    let parsed = matches.and_then(|it| Ok((own(&it)?, CommonArgs::of(&parser, &it)?)));
    parsed.map_err(|error| Error::setting(in_keywords(&error)))
}

/// clap's own message speaks of flags and of `--help`.
fn in_keywords(error: &clap::Error) -> String {
    let part = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let keyword = |kind| {
        let usage = part(kind);
        let name = usage.trim_start_matches('-').split([' ', '[']).next();
        name.unwrap_or_default().replace('-', "_")
    };
    let (name, value) = (keyword(ContextKind::InvalidArg), part(ContextKind::InvalidValue));
    match (error.kind(), std::error::Error::source(error)) {
        (_, Some(cause)) => format!("{name}={value:?}: {cause}"),
        (ParseErrorKind::InvalidValue, _) => match part(ContextKind::ValidValue) {
            choices if choices.is_empty() => format!("{name} must not be empty"),
            choices => format!("{name}: {value:?} is not one of: {choices}"),
        },
        (ParseErrorKind::ArgumentConflict, _) => match keyword(ContextKind::PriorArg) {
            other if other == name => format!("{name} takes one value"),
            other => format!("give {name} or {other}, not both"),
        },
        (ParseErrorKind::MissingRequiredArgument, _) => format!("another keyword needs {name}"),
        (kind, _) => kind.to_string(),
    }
}
