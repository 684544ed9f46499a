//! Loads each list that a run is given, with the settings that apply to its role.

mod counts;
mod forms;
mod hunspell;
mod json;
mod layout;
mod list;
mod sounds;
mod table;

use std::io::ErrorKind::NotFound;
use std::path::{Path, PathBuf};

use self::counts::Columns;
pub use self::counts::DecimalMark;
pub use self::list::WordListFormat;
use self::list::{List, ONE_WORD_A_LINE, Role, is_digits, is_number};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::table::input::Input;
use crate::table::input::decode::Encodings;
use crate::words::case::Case;
use crate::words::dictionary::builder::WordsBuilder;
use crate::words::dictionary::pronunciations::PronunciationsBuilder;
use crate::words::dictionary::rarity::MAX_RARITY;
use crate::words::dictionary::{DICTIONARY_NAMES, Dictionary};
use crate::words::spelling::{bare, is_alphabetic, normalise_as};

/// Where a list comes from: a path or a built-in name, an [`Input`], or words in memory.
/// A file wins over a built-in list of the same name.
///
/// ```
/// use wordladder::{ListSource, Lists};
///
/// assert_eq!(Lists::default().dictionary(ListSource::words(["cat", "Cat"]))?.len(), 1);
/// assert!(Lists::default().dictionary("english-base")?.contains("cat"));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Debug)]
pub struct ListSource(SourceKind);

#[derive(Debug)]
enum SourceKind {
    Named(PathBuf),
    Input(Input),
    Words(Vec<String>),
}

impl ListSource {
    /// Takes each item as one entry.
    pub fn words(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(SourceKind::Words(words.into_iter().map(Into::into).collect()))
    }
}

impl<P: AsRef<Path>> From<P> for ListSource {
    fn from(name: P) -> Self {
        Self(SourceKind::Named(name.as_ref().into()))
    }
}

impl From<Input> for ListSource {
    fn from(input: Input) -> Self {
        Self(SourceKind::Input(input))
    }
}

/// Loads a dictionary and the lists that go with it. Each list gets only the settings that apply
/// to it, and its [notes](Dictionary::notes) and errors advise no others.
///
/// ```
/// use wordladder::{Input, Lists};
///
/// let lists = Lists::default().dict_column("noun");
/// let words = lists.dictionary(Input::new("pets", &b"verb,noun\nmew,cat\nbark,dog\nhiss,asp"[..]))?;
/// let words = lists.avoid(&words, Input::new("bad", &b"asp\n"[..]))?;
/// let words = lists.rate(&words, Input::new("counts", &b"dog 80\ncat 20\n"[..]))?;
/// assert_eq!(words.words().collect::<Vec<_>>(), ["cat", "dog"]);
/// assert_eq!(words.rarities(), Some(&[3, 1][..]));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Lists {
    case: Case,
    plain_words: bool,
    dict_format: Option<WordListFormat>,
    dict_column: Option<String>,
    dict_sheet: Option<String>,
    rarity_column: Option<String>,
    sounds_column: Option<String>,
    decimal: Option<DecimalMark>,
    encodings: Encodings,
    memory: Option<usize>,
}

impl Lists {
    /// How capitals are read and written, in every list.
    pub fn case(self, case: Case) -> Self {
        Self { case, ..self }
    }

    /// Keeps only the dictionary's entries that are made of lower-case or caseless letters.
    /// Where most entries are in capitals, those count as lower case.
    pub fn plain_words(self, plain_words: bool) -> Self {
        Self { plain_words, ..self }
    }

    /// Says how the dictionary is laid out.
    pub fn dict_format(self, format: impl Into<Option<WordListFormat>>) -> Self {
        Self { dict_format: format.into(), ..self }
    }

    /// The column or JSON member that holds the dictionary's words: a name, or a number from 1.
    pub fn dict_column<'a>(self, column: impl Into<Option<&'a str>>) -> Self {
        Self { dict_column: column.into().map(Into::into), ..self }
    }

    /// The sheet that holds the dictionary, if that is a workbook. The default is its first.
    pub fn dict_sheet<'a>(self, sheet: impl Into<Option<&'a str>>) -> Self {
        Self { dict_sheet: sheet.into().map(Into::into), ..self }
    }

    /// The column from which [`rate`](Self::rate) takes counts: a name, or a number from 1.
    pub fn rarity_column<'a>(self, column: impl Into<Option<&'a str>>) -> Self {
        Self { rarity_column: column.into().map(Into::into), ..self }
    }

    /// The column from which [`pronounce`](Self::pronounce) takes sounds: a name, or a number
    /// from 1. The default is the second.
    pub fn sounds_column<'a>(self, column: impl Into<Option<&'a str>>) -> Self {
        Self { sounds_column: column.into().map(Into::into), ..self }
    }

    /// The decimal mark of the counts, for a list in which no cell shows it.
    pub fn decimal(self, mark: impl Into<Option<DecimalMark>>) -> Self {
        Self { decimal: mark.into(), ..self }
    }

    /// The encodings of files that are not UTF-8, for each list that is given by its path.
    pub(crate) fn encodings(self, encodings: Encodings) -> Self {
        Self { encodings, ..self }
    }

    /// Refuses a list whose reading would take the process past this many bytes.
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// The words that ladders are made of. Having none is an error.
    pub fn dictionary(&self, list: impl Into<ListSource>) -> Result<Dictionary> {
        self.not_empty(self.load(list.into(), Role::Dictionary, None)?, "dictionary")
    }

    /// `words` less those of `list`, with its notes after their own. Leaving none is an error,
    /// and so is an entry that could hide a word, such as `pope (religion)`.
    pub fn avoid(&self, words: &Dictionary, list: impl Into<ListSource>) -> Result<Dictionary> {
        let avoided = self.load(list.into(), Role::Avoided, None)?;
        if let Some(hidden) = hidden_veto(&avoided, words) {
            return Err(avoided.error(hidden));
        }
        let left = words.without(&avoided).with_notes_of(&avoided);
        match left.is_empty() {
            true => Err(left.error(message!("the dictionary has no words left after ", ["avoid"]))),
            false => Ok(left),
        }
    }

    /// `words` with the rarities that `list` gives or implies, and its notes after their own.
    /// A word that it lacks gets 16. If it is the dictionary's own file, it is read the same way.
    pub fn rate(&self, words: &Dictionary, list: impl Into<ListSource>) -> Result<Dictionary> {
        let rated = self.load(list.into(), Role::Rarities, words.name())?;
        let rated = self.not_empty(rated, "list of rarities")?;
        if !rated.has_given_rarities() && self.rarity_column.is_some() {
            return Err(rated.error(message!("there is no table here for ", ["rarity-column"])));
        }
        Ok(words.rated_by(&rated).with_notes_of(&rated))
    }

    /// `words` less those that are rarer than `most`, from 0 to 16. Having no rarities is an error,
    /// and so is leaving no words.
    ///
    /// ```
    /// let lists = wordladder::Lists::default();
    /// let everyday = lists.max_rarity(&lists.dictionary("english")?, 3)?;
    /// assert!(everyday.words().eq(lists.dictionary("english-common")?.words()));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn max_rarity(&self, words: &Dictionary, most: u8) -> Result<Dictionary> {
        if most > MAX_RARITY {
            return Err(Error::setting(message!(
                ["max-rarity"],
                " must be from 0 to {MAX_RARITY}"
            )));
        }
        let mut rarities = words.need_rarities()?.iter();
        let left = words.only(|_| rarities.next().is_some_and(|&rarity| rarity <= most));
        let no_words = message!("the dictionary has no words left after ", ["max-rarity"]);
        if left.is_empty() { Err(left.error(no_words)) } else { Ok(left) }
    }

    /// `words` [with the sounds](Dictionary::with_sounds) that a file of pronunciations gives, and
    /// its notes after their own. If it is the dictionary's own file, it is read the same way.
    /// If it gave `words` their [counts](Self::rate), a word's row with the greatest count is used.
    ///
    /// ```
    /// use wordladder::{Input, Lists};
    ///
    /// let (lists, file) = (Lists::default(), "cheap\t/ˈt͡ʃiːp/\n".as_bytes());
    /// let words = lists.pronounce(&lists.dictionary("english")?, Input::new("ipa", file))?;
    /// assert_eq!((words.len(), words.sounds("cheap").as_deref()), (1, Some("t͡ʃ iː p")));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn pronounce(&self, words: &Dictionary, list: impl Into<ListSource>) -> Result<Dictionary> {
        let input = match list.into().0 {
            SourceKind::Words(_) => return Err(Error::setting(takes(Role::Sounds))),
            SourceKind::Input(input) => input,
            SourceKind::Named(name) => self.open(&name, Role::Sounds)?,
        };
        let has_counts = is_named(&input, words.counts_name());
        let (name, mut sounds) =
            (input.name().to_owned(), PronunciationsBuilder::new(words.case()));
        let notes = self.read(input, Role::Sounds, words.name(), |list| {
            let counts = match has_counts {
                true => Columns::of(list)?.choose(self.rarity_column.as_deref(), self.decimal)?,
                false => None,
            };
            sounds::read(list, &mut sounds, self.sounds_column.as_deref(), counts.as_ref())
        })?;
        words.with_noted_sounds(sounds, Some(&name), notes).map_err(|error| error.in_file(&name))
    }

    /// The list for another setting, whose name is given as a flag has it, such as
    /// `no-shortcut-in`. Having no words is an error.
    pub(crate) fn other(
        &self,
        setting: &'static str,
        list: impl Into<ListSource>,
    ) -> Result<Dictionary> {
        self.not_empty(self.load(list.into(), Role::Other(setting), None)?, "list")
    }

    fn not_empty(&self, words: Dictionary, what: &str) -> Result<Dictionary> {
        let no_words = message!("the {what} has no words");
        match (words.is_empty(), self.plain_words) {
            (false, _) => Ok(words),
            (true, false) => Err(words.error(no_words)),
            (true, true) => {
                Err(words.error(no_words.then(message!(" that ", ["plain-words"], " keeps"))))
            }
        }
    }

    /// `dictionary` is the name under which the dictionary was read, if this may be the same file.
    fn load(&self, list: ListSource, role: Role, dictionary: Option<&str>) -> Result<Dictionary> {
        let is_filtered = matches!(role, Role::Dictionary | Role::Other(_));
        let mut words = WordsBuilder::new(self.case, is_filtered.then_some(self.plain_words));
        let is_unclear = |entry: &str| role == Role::Avoided && !is_clear_veto(entry);
        let input = match list.0 {
            SourceKind::Words(entries) => {
                if let Some(entry) = entries.iter().find(|entry| is_unclear(entry)) {
                    return Err(unclear_veto(entry));
                }
                entries.iter().try_for_each(|entry| words.add(entry))?;
                return Ok(Dictionary::from_builder(words, None, Vec::new()));
            }
            SourceKind::Input(input) => input,
            SourceKind::Named(name) => match self.built_in(&name) {
                Some(_) if role == Role::Dictionary && self.dict_sheet.is_some() => {
                    return Err(no_workbook());
                }
                Some(words) => return Ok(words),
                None => self.open(&name, role)?,
            },
        };
        if role == Role::Rarities {
            let choice = self.rarity_column.as_deref();
            let read = |list: &List| counts::read(list, words, choice, self.decimal);
            return self.read(input, role, dictionary, read);
        }
        let name = input.name().to_owned();
        let notes = self.read(input, role, dictionary, |list| {
            forms::read(list, &mut |entry, _| {
                if !is_unclear(entry) {
                    return words.add(entry);
                }
                let line = list.text.find(entry).map(|at| list.line_of(&list.text[at..]));
                Err(line.into_iter().fold(unclear_veto(entry), Error::at_line))
            })
        })?;
        Ok(Dictionary::from_builder(words, Some(&name), notes))
    }

    /// Lends the text of `input` to `read`, and names the file in any error.
    fn read<T>(
        &self,
        mut input: Input,
        role: Role,
        dictionary: Option<&str>,
        read: impl FnOnce(&List) -> Result<T>,
    ) -> Result<T> {
        let is_dictionary = role == Role::Dictionary || is_named(&input, dictionary);
        let format = self.dict_format.filter(|_| is_dictionary);
        let column = self.dict_column.as_deref().filter(|_| is_dictionary);
        let sheet = self.dict_sheet.as_deref().filter(|_| is_dictionary);
        let name = &input.name().to_owned();
        let read_all = || {
            let (affixes, encoding) = hunspell::affix_file(&input)?.unzip();
            if let Some(encoding) = encoding {
                input = input.encoding(encoding.name())?;
            }
            let others = input.open_sheet(sheet, b'\t', self.memory.unwrap_or(usize::MAX))?;
            if others.is_none() && sheet.is_some() {
                return Err(no_workbook());
            }
            let text = list::read_text(input, role, self.memory)?;
            let affixes = affixes.as_deref().unwrap_or_default();
            let is_sheet = others.is_some();
            let others = others.filter(|_| is_dictionary).unwrap_or_default();
            let list = List { role, format, column, name, affixes, is_sheet, ..List::new(&text) };
            read(&List { second_column: list.find_second_column(), ..list })
                .map_err(|error| error.advising_sheets("dict-sheet", &others))
        };
        read_all().map_err(|error| error.in_file(name))
    }

    fn built_in(&self, name: &Path) -> Option<Dictionary> {
        let is_file = name.exists() && !name.is_dir();
        Some(Dictionary::built_in(name.to_str().filter(|_| !is_file)?)?.in_case(self.case))
    }

    /// If there is no such file, says what the setting takes, since a word or a mistyped name is
    /// the usual reason.
    fn open(&self, name: &Path, role: Role) -> Result<Input> {
        match Input::open(name) {
            Ok(input) => Ok(input.encodings(&self.encodings)),
            Err(error) if error.io_error().is_some_and(|it| it.kind() == NotFound) => {
                Err(error.advising(takes(role)))
            }
            Err(error) => Err(error),
        }
    }
}

impl Dictionary {
    /// Reads a word list in any supported form, which may be empty. [`Lists`] has the options.
    pub fn read(input: Input) -> Result<Self> {
        Lists::default().load(input.into(), Role::Dictionary, None)
    }
}

/// Whether `input` is the list that was read under `name`, however their paths are spelt.
fn is_named(input: &Input, name: Option<&str>) -> bool {
    let Some(name) = name else { return false };
    let real = input.path().and_then(|path| path.canonicalize().ok());
    name == input.name() || real.is_some() && real == Path::new(name).canonicalize().ok()
}

fn no_workbook() -> Error {
    Error::setting("a sheet was named, and that needs a dictionary that is a workbook")
}

fn takes(role: Role) -> Message {
    let (setting, file) = match role {
        Role::Dictionary => ("dict", "a file of words"),
        Role::Avoided => ("avoid", "a file of words, one a line,"),
        Role::Rarities => ("rarity", "a file of words with their counts"),
        Role::Sounds => {
            return message!(["sounds"], " takes a file of words with their sounds");
        }
        Role::Other(setting) => (setting, "a file of words"),
    };
    let unrated = if role == Role::Rarities { "" } else { ", offensive" };
    message!([setting], " takes {file} or a built-in list: {DICTIONARY_NAMES}{unrated}")
}

/// Whether an entry of a list to avoid is a word or a plain phrase. Any other would be skipped, and
/// the word in it published.
fn is_clear_veto(entry: &str) -> bool {
    let entry = bare(entry);
    entry.is_empty() || normalise_as(entry, Case::Lower).is_some() || is_plain_phrase(entry)
}

fn unclear_veto(entry: &str) -> Error {
    let entry = excerpt(bare(entry));
    Error::input(format!("\"{entry}\" is neither a word nor a plain phrase; {ONE_WORD_A_LINE}"))
}

/// Two or more words, and no sign that one of them is the entry and the rest a remark.
fn is_plain_phrase(entry: &str) -> bool {
    let is_word = |token: &str| {
        let mut parts = token.split(['-', '\'', '’']).filter(|it| !it.is_empty()).peekable();
        parts.peek().is_some()
            && parts.all(|it| is_alphabetic(it) || it.chars().all(char::is_alphanumeric))
    };
    let tokens = entry.split([' ', '\u{a0}']).filter(|it| !it.is_empty() && *it != "&");
    tokens.clone().all(is_word) && tokens.filter(|it| !is_number(it)).count() > 1
}

/// Signs are letters, so `mat,ram` and `*mat*` are words, but they would not take `mat` out.
fn hidden_veto(avoided: &Dictionary, words: &Dictionary) -> Option<Message> {
    /// Signs that stand between words, or between a word and a remark.
    const SEPARATORS: &str = ",;:=|/\\#()[]{}<>–—";
    /// Signs that stand around a word.
    const WRAPPERS: &str = "\"“”„‘«»`*_-•.!?";

    avoided.words().find_map(|entry| {
        let numbered = entry.split_once('.').filter(|it| is_digits(it.0));
        let parts = numbered.map_or(entry, |it| it.1).split(|it| SEPARATORS.contains(it));
        let mut parts = parts.map(|part| part.trim_matches(|it| WRAPPERS.contains(it)));
        let is_hidden =
            |part: &&str| *part != entry && words.contains(part) && !avoided.contains(part);
        let word = excerpt(parts.find(is_hidden).filter(|_| !words.contains(entry))?);
        let entry = excerpt(entry);
        Some(message!("\"{entry}\" would not take out \"{word}\"; {ONE_WORD_A_LINE}"))
    })
}
