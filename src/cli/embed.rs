//! What the Python package needs beyond the public API. Its keywords arrive as flags, so they are
//! parsed, checked and run by the commands' own code.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::Arc;

use clap::error::{ContextKind, ErrorKind as ParseErrorKind};
use clap::{ArgAction, Args, FromArgMatches};
use serde::Serialize;

use super::allocator::Allocator;
use super::call::Caller;
pub use super::call::{GivenList, GivenLists, IN_MEMORY, Outcome, Request};
use super::check::CheckArgs;
use super::dict::DictArgs;
use super::generate::GenerateArgs;
use super::options::{Flags, PreferArgs, RequireArgs, StrategyArgs, settings_of};
use super::run::{Ending, Run};
use super::solve::SolveArgs;
use super::words::WordsArgs;
use crate::base::message::SettingStyle;
pub use crate::check::cell::logged_answer;
pub use crate::run::folder::FolderStage;
use crate::run::settings::BatchSettings;
use crate::table::column_names::InputRowKind;
pub use crate::table::column_names::added_names;
use crate::{Dictionary, Error, ListSource, Lists, Result, Solution, Solver};

/// The flags that belong to Python's `Solver`, besides those that every command takes.
#[derive(Args, Serialize)]
struct SolverArgs {
    #[command(flatten)]
    #[serde(flatten)]
    endpoints: RequireArgs,

    #[command(flatten)]
    #[serde(flatten)]
    preference: PreferArgs,

    #[command(flatten)]
    #[serde(flatten)]
    search: StrategyArgs,
}

/// A dictionary as a pickle holds it.
pub struct SavedWords {
    /// Each word and a line feed.
    pub words: String,
    pub rarities: Option<Vec<u8>>,
    pub counts: Option<Vec<(String, f64)>>,
    pub sounds: Option<String>,
    pub clean_endpoints: bool,
}

/// A solver, and the flags that it was made with.
#[derive(Clone)]
pub struct Engine {
    flags: Arc<Flags<SolverArgs>>,
    solver: Solver,
}

impl Engine {
    pub fn load(flags: &[OsString], mut given: GivenLists) -> Result<Self> {
        let flags: Flags<SolverArgs> = parse(flags)?;
        let common = &flags.common;
        let lists = common.lists().encodings(common.encodings(&[], &[])?);
        let listed = common.listed_words(&lists, &mut given)?;
        let words = common.words_in_force(listed, &lists, &mut given)?;
        Self::new(Arc::new(flags), words)
    }

    /// Reads none of the files that the flags name.
    pub fn restore(flags: &[OsString], saved: SavedWords) -> Result<Self> {
        let flags: Flags<SolverArgs> = parse(flags)?;
        let lists = Lists::default().case(flags.common.case());
        let mut words = lists.dictionary(ListSource::words(saved.words.split('\n')))?;
        if let Some(rarities) = saved.rarities {
            words = words.with_rarities(rarities)?;
        }
        if let Some(counts) = saved.counts {
            words = words.with_counts(counts)?;
        }
        if let Some(sounds) = saved.sounds {
            words = words.with_saved_sounds(&sounds)?;
        }
        if saved.clean_endpoints {
            words = words.with_clean_endpoints();
        }
        Self::new(Arc::new(flags), words)
    }

    pub fn saved_words(&self) -> SavedWords {
        let words = self.solver.dictionary();
        SavedWords {
            words: words.words().flat_map(|word| [word, "\n"]).collect(),
            rarities: words.rarities().map(Vec::from),
            counts: words.counts().map(|counts| counts.map(|(word, n)| (word.into(), n)).collect()),
            sounds: words.saved_sounds(),
            clean_endpoints: words.has_clean_endpoints(),
        }
    }

    /// The same with threads of its own, for a process that has been forked.
    pub fn rebuilt(&self) -> Result<Self> {
        Self::new(Arc::clone(&self.flags), self.solver.dictionary().clone())
    }

    fn new(flags: Arc<Flags<SolverArgs>>, words: Dictionary) -> Result<Self> {
        let Flags { own, common } = &*flags;
        Allocator::keep_under(common.memory());
        let builder = common.builder().require(own.endpoints.require).prefer(own.preference.prefer);
        let solver = builder.strategy(own.search.strategy).build(words)?;
        Ok(Self { flags, solver })
    }

    /// The solver, with the allocator set for its work.
    pub fn solver(&self) -> &Solver {
        Allocator::keep_under(self.flags.common.memory());
        &self.solver
    }

    /// The flags by name, as a report shows them.
    pub fn settings(&self) -> serde_json::Map<String, serde_json::Value> {
        settings_of(&self.flags.common).into_iter().chain(settings_of(&self.flags.own)).collect()
    }

    pub fn notes(&self) -> Vec<String> {
        self.solver.dictionary().notes_in(SettingStyle::Keywords)
    }

    pub fn solve(&self, start: &str, end: &str, upper: bool) -> Result<Solution> {
        self.solver.dictionary().case().check_upper(upper)?;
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
        settings.read_options(&self.solver, reads)?.all_columns(names)
    }

    /// Runs `solve`, `check`, `words`, `generate` or `dict` on this solver.
    pub fn run(&self, command: &str, flags: &[OsString], request: Request) -> Result<Outcome> {
        match command {
            "solve" => self.call(flags, request, SolveArgs::run),
            "check" => self.call(flags, request, CheckArgs::run),
            "words" => self.call(flags, request, WordsArgs::run),
            "generate" => self.call(flags, request, GenerateArgs::run),
            _ => self.call(flags, request, DictArgs::run),
        }
    }

    fn call<T: Args>(
        &self,
        flags: &[OsString],
        request: Request,
        command: fn(&T, &mut Run) -> Result<Ending>,
    ) -> Result<Outcome> {
        let flags: Flags<T> = parse(flags)?;
        let (solver, lists) = (self.solver().clone(), self.flags.common.lists());
        let caller = Caller { solver, lists, settings: self.settings() };
        let mut run = Run::new(&flags.common, Some(&caller), request);
        run.perform(|run| command(&flags.own, run)).map(|_| run.outcome)
    }
}

/// The keywords of a command that [`Engine::run`] takes, or else of the `Solver`, and whether each
/// is a switch.
pub fn keywords(command: &str) -> BTreeMap<String, bool> {
    let parser = match command {
        "solve" => parser::<SolveArgs>(),
        "check" => parser::<CheckArgs>(),
        "words" => parser::<WordsArgs>(),
        "generate" => parser::<GenerateArgs>(),
        "dict" => parser::<DictArgs>(),
        _ => parser::<SolverArgs>(),
    };
    let keyword = |flag: &clap::Arg| {
        Some((flag.get_long()?.replace('-', "_"), matches!(flag.get_action(), ArgAction::SetTrue)))
    };
    parser.get_arguments().filter_map(keyword).collect()
}

/// The error's message, with settings named as keywords.
pub fn message(error: &Error) -> String {
    error.in_style(SettingStyle::Keywords)
}

fn parser<T: Args>() -> clap::Command {
    Flags::<T>::augment_args(clap::Command::new("wordladder").no_binary_name(true))
}

fn parse<T: Args>(flags: &[OsString]) -> Result<Flags<T>> {
    let matches = parser::<T>().try_get_matches_from(flags);
    let parsed = matches.and_then(|mut matches| Flags::from_arg_matches_mut(&mut matches));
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
