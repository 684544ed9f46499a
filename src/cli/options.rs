//! The flags that several commands share.
//!
//! A flag is a field of a struct here or in its command's file. From that one declaration clap makes
//! the flag and its help, and from those come Python's keyword and the entry in a report's `options`.

use std::ffi::OsStr;
use std::io::{Cursor, IsTerminal};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use serde_json::{Map, Value};

use super::ulimit::{self, parse_size};
use crate::engine::machine::default_memory;
use crate::table::input::decode::Encodings;
use crate::{
    Case, DecimalMark, Dictionary, Error, Format, Input, ListSource, Lists, Moves, OutputFormat,
    Prefer, Require, Result, Solver, SolverBuilder, Strategy, WordListFormat,
};

#[derive(Args)]
pub struct CommonArgs {
    /// A word list, or a built-in one: english-clean, english, english-common or english-base
    #[arg(short, long, value_name = "FILE|NAME", help_heading = "Words")]
    #[arg(default_value = "english-clean")]
    pub dict: PathBuf,

    /// How the word list is laid out [default: guessed]
    #[arg(long, value_name = "FORMAT", help_heading = "Words")]
    #[arg(value_parser = one_of(WordListFormat::ALL, WordListFormat::name))]
    dict_format: Option<WordListFormat>,

    /// The column of the word list that holds the words: a name, or a number from 1
    #[arg(long, value_name = "COLUMN", help_heading = "Words")]
    dict_column: Option<String>,

    /// The sheet that holds the words, if the list is a workbook [default: the first]
    #[arg(long, value_name = "SHEET", hide_short_help = true, help_heading = "Words")]
    pub dict_sheet: Option<String>,

    /// Keep only entries made of lower-case or caseless letters
    #[arg(long, help_heading = "Words")]
    plain_words: bool,

    /// How capitals are read: as small letters, as other letters, or with Turkish dotless i [default: lower]
    #[arg(long, help_heading = "Words")]
    #[arg(value_parser = one_of(Case::ALL, Case::name))]
    case: Option<Case>,

    /// Take a list's words, such as the built-in `offensive`, out of the dictionary; they can still be endpoints
    #[arg(long, value_name = "FILE|NAME", help_heading = "Words")]
    avoid: Vec<PathBuf>,

    /// Take each word's rarity from this list of counts or rarities, or from the built-in `english`
    #[arg(long, value_name = "FILE|NAME", help_heading = "Words")]
    rarity: Option<PathBuf>,

    /// The column of --rarity that holds the counts: a name, or a number from 1
    #[arg(long, value_name = "COLUMN", requires = "rarity", help_heading = "Words")]
    rarity_column: Option<String>,

    /// The decimal mark in the counts of --rarity, where none of them shows it
    #[arg(long, value_name = "MARK", requires = "rarity", help_heading = "Words")]
    #[arg(value_parser = one_of(DecimalMark::ALL, DecimalMark::name))]
    decimal: Option<DecimalMark>,

    /// Take the words that are rarer than this, from 0 to 16, out of the dictionary, as --avoid would
    #[arg(long, value_name = "N", help_heading = "Words")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=16))]
    pub max_rarity: Option<u8>,

    /// Move by sounds instead of letters, with the pronunciations in this file, such as CMUdict
    #[arg(long, value_name = "FILE", help_heading = "Words")]
    sounds: Option<PathBuf>,

    /// The column of --sounds that holds the pronunciations: a name, or a number from 1 [default: 2]
    #[arg(long, value_name = "COLUMN", requires = "sounds", help_heading = "Words")]
    sounds_column: Option<String>,

    /// Whether a move only changes a letter, or may instead insert or delete one (edit) or reorder them (anagram)
    #[arg(long, default_value = "change", help_heading = "Words")]
    #[arg(value_parser = one_of(Moves::ALL, Moves::name))]
    pub moves: Moves,

    /// The encoding of FILE, or else of the rows that are read (with none, of -d); may be repeated [default: UTF-8]
    #[arg(long, value_name = "[FILE=]LABEL", allow_hyphen_values = true, help_heading = "Words")]
    pub encoding: Vec<String>,

    /// Write the results here, whole or not at all; for rows, the name chooses the form, and .gz or .zst compresses
    #[arg(short, long, value_name = "FILE", help_heading = "Running")]
    pub output: Option<PathBuf>,

    /// A cap on peak memory, such as 256M [default: 1G and 64M for each thread past eight, within 3/4 of the machine's]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Running")]
    pub memory: Option<usize>,

    /// The number of threads [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", help_heading = "Running")]
    threads: Option<usize>,

    /// When to show a progress bar; auto is only on a terminal
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Running")]
    progress: ShowProgress,

    /// Print nothing on standard error but errors
    #[arg(short, long, help_heading = "Running")]
    pub quiet: bool,

    #[arg(skip)]
    pub options: Options,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ShowProgress {
    Auto,
    Always,
    Never,
}

impl CommonArgs {
    /// Those of the subcommand that `parser` has found.
    pub fn of(parser: &Command, matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (name, matches) = matches.subcommand().unwrap_or(("", matches));
        let options = Options::of(parser.find_subcommand(name).unwrap_or(parser), matches);
        Ok(Self { options, ..Self::from_arg_matches(matches)? })
    }

    pub fn fit_to_ulimit(&mut self) {
        self.threads = Some(ulimit::fit_threads(self.threads.unwrap_or(0)));
        self.memory = Some(ulimit::fit_memory(self.memory()));
    }

    pub fn memory(&self) -> usize {
        self.memory.unwrap_or_else(|| default_memory(self.threads.unwrap_or(0)))
    }

    pub fn case(&self) -> Case {
        self.case.unwrap_or_default()
    }

    /// A bar would garble rows that are typed or shown on the same terminal.
    pub fn shows_bar(&self, among_rows: bool) -> bool {
        match self.progress {
            _ if self.quiet => false,
            ShowProgress::Auto => std::io::stderr().is_terminal() && !among_rows,
            ShowProgress::Always => true,
            ShowProgress::Never => false,
        }
    }

    /// `None` for standard output.
    pub fn output_path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| !is_standard_stream(path))
    }

    /// Each list's name, after that of its flag.
    pub fn named_lists(&self) -> impl Iterator<Item = (&str, &PathBuf)> {
        let (rarity, sounds) = (self.rarity.as_slice(), self.sounds.as_slice());
        let lists = [("avoid", &self.avoid[..]), ("rarity", rarity), ("sounds", sounds)];
        let others = lists.into_iter().flat_map(|(flag, all)| all.iter().map(move |it| (flag, it)));
        others.chain([("dict", &self.dict)])
    }

    pub fn list_names(&self) -> impl Iterator<Item = &PathBuf> {
        self.named_lists().map(|(_, name)| name)
    }

    fn dict_file(&self) -> Option<&PathBuf> {
        Some(&self.dict).filter(|path| path.exists() && !path.is_dir())
    }

    /// What `--encoding` means for a command that reads these files besides the common lists. A
    /// label alone is for its `rows`, or with none for the dictionary.
    pub fn encodings(&self, rows: &[PathBuf], others: &[&PathBuf]) -> Result<Encodings> {
        let own =
            if rows.is_empty() { Vec::from_iter(self.dict_file().cloned()) } else { rows.into() };
        let read = Vec::from_iter(self.list_names().chain(rows).chain(others.iter().copied()));
        Encodings::parse(&self.encoding, &own, &read)
    }

    /// Makes a label alone name the dictionary, for a run that is given rows of another origin.
    pub fn keep_encoding_for_dict(&mut self) {
        let dict = self.dict_file().map(|it| it.display().to_string());
        let named = |setting: &String| match setting.contains('=') {
            true => Some(setting.clone()),
            false => dict.as_ref().map(|dict| format!("{dict}={setting}")),
        };
        self.encoding = self.encoding.iter().filter_map(named).collect();
    }

    pub fn lists(&self) -> Lists {
        Lists::default()
            .case(self.case())
            .plain_words(self.plain_words)
            .dict_format(self.dict_format)
            .dict_column(self.dict_column.as_deref())
            .dict_sheet(self.dict_sheet.as_deref())
            .rarity_column(self.rarity_column.as_deref())
            .sounds_column(self.sounds_column.as_deref())
            .decimal(self.decimal)
            .memory(self.memory().saturating_sub(ulimit::host_bytes()))
    }

    /// The words of `--dict`.
    pub fn listed_words(&self, lists: &Lists, given: &mut GivenLists) -> Result<Dictionary> {
        // A file of pronunciations is a table, even where its lines alone do not show that.
        let is_table = self.dict_format.is_none()
            && self.dict_file().is_some_and(|file| self.sounds.as_ref() == Some(file));
        lists.dictionary(given.source("dict", &self.dict)).or_else(|error| match is_table {
            true => lists.clone().dict_format(WordListFormat::Table).dictionary(&self.dict),
            false => Err(error),
        })
    }

    /// What the other flags make of those `words`.
    pub fn words_in_force(
        &self,
        mut words: Dictionary,
        lists: &Lists,
        given: &mut GivenLists,
    ) -> Result<Dictionary> {
        for list in &self.avoid {
            words = lists.avoid(&words, given.source("avoid", list))?;
        }
        if let Some(list) = &self.rarity {
            words = lists.rate(&words, given.source("rarity", list))?;
        }
        if let Some(most) = self.max_rarity {
            words = lists.max_rarity(&words, most)?;
        }
        let Some(list) = &self.sounds else { return Ok(words) };
        match given.take("sounds", list) {
            Some(GivenList::Sounds(entries)) => words.with_sounds(entries),
            _ => lists.pronounce(&words, list),
        }
    }

    pub fn builder(&self) -> SolverBuilder {
        let builder = Solver::builder().moves(self.moves).threads(self.threads.unwrap_or(0));
        builder.memory(self.memory()).host_bytes(ulimit::host_bytes())
    }

    pub fn solver_of(&self, words: Dictionary, builder: SolverBuilder) -> Result<Solver> {
        builder.build(words).map_err(|error| error.or_in_file(&self.dict.to_string_lossy()))
    }
}

/// The name by which a flag refers to a list in memory.
pub const IN_MEMORY: &str = "(in memory)";

/// What Python has in place of a file.
pub enum GivenList {
    Words(Vec<String>),
    /// Each after its word.
    Sounds(Vec<(String, String)>),
    /// What the file would hold.
    Content(Vec<u8>),
}

/// Each list after the name of its flag, in the order of the flags.
#[derive(Default)]
pub struct GivenLists(pub Vec<(String, GivenList)>);

impl GivenLists {
    /// The list that `name` stands for as a value of `flag`, unless it is a path or a built-in name.
    pub(super) fn take(&mut self, flag: &str, name: &Path) -> Option<GivenList> {
        let place = self.0.iter().position(|(it, _)| it == flag && name == Path::new(IN_MEMORY))?;
        Some(self.0.remove(place).1)
    }

    pub(super) fn source(&mut self, flag: &str, name: &Path) -> ListSource {
        match self.take(flag, name) {
            Some(GivenList::Words(words)) => ListSource::words(words),
            Some(GivenList::Content(bytes)) => Input::new(flag, Cursor::new(bytes)).into(),
            Some(GivenList::Sounds(_)) | None => name.into(),
        }
    }
}

#[derive(Args)]
pub struct PreferArgs {
    /// Which ladder: the first shortest by spelling, the shortest in the commonest words, or the
    /// one in the commonest words however long
    #[arg(long, default_value = "spelling", help_heading = "Words")]
    #[arg(value_parser = one_of(Prefer::ALL, Prefer::name))]
    pub prefer: Prefer,
}

#[derive(Args)]
pub struct RequireArgs {
    /// Which endpoints must be in the dictionary
    #[arg(long, default_value = "none", help_heading = "Words")]
    #[arg(value_parser = one_of(Require::ALL, Require::name))]
    pub require: Require,
}

#[derive(Args)]
pub struct StrategyArgs {
    /// For measuring: one search for each pair, or for each block of end words
    #[arg(long, default_value = "auto", help_heading = "Running")]
    #[arg(value_parser = one_of(Strategy::ALL, Strategy::name))]
    pub strategy: Strategy,
}

#[derive(Args)]
pub struct SpellingArgs {
    /// What stands between the words in one cell, such as a ladder's [default: a space]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = "Output")]
    pub separator: Option<String>,

    /// Write words in capitals, apart from the input's own
    #[arg(long, help_heading = "Output")]
    pub upper: bool,
}

#[derive(Args)]
pub struct OutputArgs {
    /// The form of the results [default: by the name of -o, else csv, or jsonl if rows came as JSON]
    #[arg(long, value_name = "FORMAT", help_heading = "Output")]
    #[arg(value_parser = one_of(Format::ALL, Format::name))]
    pub format: Option<Format>,

    /// Do not put ' before cells that a spreadsheet would run as formulas
    #[arg(long, help_heading = "Output")]
    verbatim: bool,
}

impl OutputArgs {
    pub fn for_file(&self, path: Option<&Path>) -> Result<OutputFormat> {
        let format = OutputFormat::for_file(path.unwrap_or(Path::new("-")), self.format)?;
        Ok(format.verbatim(self.verbatim))
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Parses one of the library's named enums, and lists its names in help and completions.
pub fn one_of<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Copy + Send + Sync,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|name| name.parse::<T>())
}

/// A command's flags by name, with `_` for `-`, as a report shows them.
#[derive(Clone, Default)]
pub struct Options {
    /// Every flag's default.
    pub usual: Map<String, Value>,
    /// The flags that differ from that.
    pub given: Map<String, Value>,
}

impl Options {
    fn of(command: &Command, matches: &ArgMatches) -> Self {
        let mut options = Self::default();
        for flag in command.get_arguments() {
            let name = flag.get_long().unwrap_or_default().replace('-', "_");
            if ["", "help", "overwrite", "progress", "quiet"].contains(&&*name) {
                continue;
            }
            let defaults = Vec::from_iter(flag.get_default_values().iter().map(AsRef::as_ref));
            let usual = value_of(flag, Some(defaults).filter(|it| !it.is_empty()));
            let given = value_of(flag, matches.get_raw(flag.get_id().as_str()).map(Vec::from_iter));
            options.given.extend((given != usual).then(|| (name.clone(), given)));
            options.usual.insert(name, usual);
        }
        options
    }

    /// Takes those of the `settings` that this command has, and has not been given.
    pub fn inherit(&mut self, settings: &Map<String, Value>) {
        for (name, value) in settings.iter().filter(|it| self.usual.contains_key(it.0)) {
            self.given.entry(name).or_insert_with(|| value.clone());
        }
    }

    /// Every flag but those that say where the results go and who works on them.
    pub fn settings(&self) -> Map<String, Value> {
        let all = self.usual.clone().into_iter().chain(self.given.clone());
        all.filter(|(name, _)| !["output", "report", "shard", "threads"].contains(&&**name))
            .collect()
    }
}

/// A list if the flag may be repeated, a number for an `N`, true for a switch, and otherwise text.
fn value_of(flag: &Arg, values: Option<Vec<&OsStr>>) -> Value {
    let texts = Vec::from_iter(values.iter().flatten().map(|value| value.to_string_lossy()));
    let takes_number =
        matches!(flag.get_value_names(), Some([name]) if name == "N" || name == "N|all");
    match (flag.get_action(), &texts[..]) {
        (ArgAction::SetTrue, _) => (texts == ["true"]).into(),
        (ArgAction::Append, _) if flag.get_value_delimiter().is_none() => texts.into(),
        (_, []) => values.map(|_| true).into(),
        (_, [text]) if takes_number => text.parse::<u64>().map_or(text.clone().into(), Value::from),
        _ => texts.join(",").into(),
    }
}
