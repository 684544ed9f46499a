//! The words in force.

pub(crate) mod builder;
pub(crate) mod pronunciations;
pub(crate) mod rarity;
mod sounds;

use std::fmt;
use std::sync::{Arc, OnceLock};

use memchr::memmem;
use sha2::{Digest, Sha256};

use self::builder::{WordText, WordsBuilder};
use self::pronunciations::Pronunciations;
use super::case::Case;
use super::spelling::normalise_as;
use crate::base::error::{Error, Result};
use crate::base::message::{Message, SettingStyle, spell_all};
use crate::base::text::PaddedStr;
use crate::search::graph::SpellingRank;

/// The names of the built-in dictionaries. They have rarities, since `english` has all their words.
pub(crate) const DICTIONARY_NAMES: &str = "english-clean, english, english-common, english-base";

// Each holds its words in order, each followed by a line feed.
const ENGLISH: &str = include_str!("builtin/english.txt");
const NOT_CLEAN: &str = include_str!("builtin/english-not-clean.txt");
const OFFENSIVE: &str = include_str!("builtin/offensive.txt");

/// A set of normalised words in code point order. Clones share their memory.
///
/// ```
/// use wordladder::Dictionary;
///
/// let words = Dictionary::from_words(["Mat", "may", "rat", "mat"])?;
/// let polite = words.without(&Dictionary::from_words(["rat"])?);
/// assert_eq!(polite.words().collect::<Vec<_>>(), ["mat", "may"]);
/// assert!(Dictionary::built_in("english-clean").unwrap().contains("Ladder"));
/// # Ok::<(), wordladder::Error>(())
/// ```
#[derive(Clone)]
pub struct Dictionary {
    words: Arc<WordText>,
    /// What moves work on. Without pronunciations these are the `words` themselves.
    symbols: Arc<WordText>,
    pronunciations: Option<Arc<Pronunciations>>,
    case: Case,
    /// By rank. A built-in list's are looked up on first use, and are unset until then.
    rarities: Option<Arc<OnceLock<Vec<u8>>>>,
    counts: Option<Arc<WordCounts>>,
    has_clean_endpoints: bool,
    /// Of the file or the built-in list.
    name: Option<Arc<str>>,
    messages: Arc<[Message]>,
    notes: Arc<[String]>,
}

/// A whole list of counts, because a word that is measured need not be in the dictionary.
pub(crate) struct WordCounts {
    words: Dictionary,
    /// By rank among those words.
    counts: Vec<f64>,
}

impl Dictionary {
    /// Normalises `words`. Entries that are not words are skipped, with a [note](Self::notes).
    pub fn from_words(words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        Self::from_words_in(Case::default(), words)
    }

    fn from_words_in(case: Case, words: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut builder = WordsBuilder::new(case, Some(false));
        words.into_iter().try_for_each(|word| builder.add(word.as_ref()))?;
        Ok(Self::from_builder(builder, None, Vec::new()))
    }

    /// `notes` say how the list called `name` was read.
    pub(crate) fn from_builder(
        words: WordsBuilder,
        name: Option<&str>,
        mut notes: Vec<Message>,
    ) -> Self {
        let (case, words) = (words.case, words.finish(&mut notes));
        Self::from_sorted(words, case, name).with_notes(name, notes)
    }

    fn from_sorted(words: WordText, case: Case, name: Option<&str>) -> Self {
        let words = Arc::new(words);
        Self {
            has_clean_endpoints: is_english_clean(&words.text),
            symbols: words.clone(),
            words,
            pronunciations: None,
            case,
            rarities: None,
            counts: None,
            name: name.map(Into::into),
            messages: Arc::default(),
            notes: Arc::default(),
        }
    }

    /// `english-clean`, `english`, `english-common`, `english-base` or `offensive`. Their words
    /// never change, nor do the [`rarities`](Self::rarities) of the first four.
    pub fn built_in(name: &str) -> Option<Self> {
        let text = match name {
            "english-clean" => english_clean(),
            "english" => ENGLISH.into(),
            "english-common" => include_str!("builtin/english-common.txt").into(),
            "english-base" => include_str!("builtin/english-base.txt").into(),
            "offensive" => OFFENSIVE.into(),
            _ => return None,
        };
        let words = Self::from_sorted(WordText::new(text), Case::Lower, Some(name));
        Some(Self { rarities: (name != "offensive").then(Arc::default), ..words })
    }

    /// Whether [`generate`](crate::Solver::generate) draws no start or end that is on the
    /// `offensive` list. That is so for the words of `english-clean`, wherever they were read from,
    /// and for what is left when some of them are taken out.
    pub(crate) fn has_clean_endpoints(&self) -> bool {
        self.has_clean_endpoints
    }

    /// Gives any words [clean endpoints](Self::has_clean_endpoints).
    #[must_use]
    pub(crate) fn with_clean_endpoints(&self) -> Self {
        Self { has_clean_endpoints: true, ..self.clone() }
    }

    /// The words that are never drawn as a puzzle's start or end.
    pub(crate) fn barred_endpoints(&self) -> impl Iterator<Item = &'static str> {
        if self.has_clean_endpoints { OFFENSIVE } else { "" }.lines()
    }

    pub(crate) fn in_case(self, case: Case) -> Self {
        Self { case, ..self }
    }

    /// These words less those of `avoided`.
    #[must_use]
    pub fn without(&self, avoided: &Self) -> Self {
        let mut others = avoided.words().peekable();
        self.only(|word| {
            while others.next_if(|other| *other < word).is_some() {}
            others.peek() != Some(&word)
        })
    }

    /// The words for which `keep` holds, with their case, rarities, counts and sounds.
    ///
    /// ```
    /// let short = wordladder::Dictionary::built_in("english-clean").unwrap().only(|it| it.len() == 3);
    /// assert_eq!(["cat", "cart"].map(|word| short.rarity(word)), [Some(1), None]);
    /// ```
    #[must_use]
    pub fn only(&self, mut keep: impl FnMut(&str) -> bool) -> Self {
        let ranks =
            Vec::from_iter((0..self.len() as SpellingRank).filter(|&it| keep(self.word(it))));
        let pick = |all: &WordText| Arc::new(all.pick(ranks.iter().copied()));
        let pick_rarities = |all: &OnceLock<Vec<u8>>| match all.get() {
            Some(all) => Vec::from_iter(ranks.iter().map(|&rank| all[rank as usize])).into(),
            None => OnceLock::new(),
        };
        let words = pick(&self.words);
        Self {
            symbols: if self.has_sounds() { pick(&self.symbols) } else { words.clone() },
            rarities: self.rarities.as_deref().map(pick_rarities).map(Arc::new),
            has_clean_endpoints: self.has_clean_endpoints || is_english_clean(&words.text),
            words,
            ..self.clone()
        }
    }

    /// Keeps this dictionary's sounds, and so leaves out the other words that have none.
    pub(crate) fn union(&self, other: &Self) -> Result<Self> {
        let both = Self::from_words_in(self.case, self.words().chain(other.words()))?;
        Ok(self.pronunciations.iter().fold(both, |both, all| both.pronounced_by(all)))
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether there are no words.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The words, in code point order.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len() as SpellingRank).map(|rank| self.word(rank))
    }

    /// Whether `word` is listed, once it is normalised.
    pub fn contains(&self, word: &str) -> bool {
        self.rank_of(word).is_some()
    }

    /// How capitals are read and written, in these words and in those that are asked about.
    #[inline]
    pub fn case(&self) -> Case {
        self.case
    }

    pub(crate) fn rank_of(&self, word: &str) -> Option<usize> {
        self.words.find(&normalise_as(word, self.case)?)
    }

    /// The SHA-256 of the words in order, each followed by a line feed, in hexadecimal.
    /// If they have [`sounds`](Self::sounds), a tab and those come before each line feed.
    pub fn sha256(&self) -> String {
        let mut digest = Sha256::new();
        match self.has_sounds() {
            true => self.words().for_each(|word| {
                digest.update(format!("{word}\t{}\n", self.sounds_for(word).unwrap_or_default()));
            }),
            false => digest.update(self.text()),
        }
        digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// What a person should know about how the list was read: guesses and skipped entries.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The [`notes`](Self::notes), with their settings named in `style`.
    pub(crate) fn notes_in(&self, style: SettingStyle) -> Vec<String> {
        spell_all(&self.messages, style)
    }

    /// Adds the notes of a list that went into these words, unless it is the same file again.
    pub(crate) fn with_notes_of(self, list: &Self) -> Self {
        self.with_notes(None, list.messages.to_vec())
    }

    fn with_notes(self, about: Option<&str>, notes: Vec<Message>) -> Self {
        let notes = notes.into_iter().map(|note| about.into_iter().fold(note, Message::about));
        let added = notes.filter(|note| !self.messages.contains(note));
        let messages: Arc<[Message]> = self.messages.iter().cloned().chain(added).collect();
        Self { notes: spell_all(&messages, SettingStyle::Flags).into(), messages, ..self }
    }

    /// The name of the file or the built-in list.
    pub(crate) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// An error about the list that these words came from.
    pub(crate) fn error(&self, message: Message) -> Error {
        self.name.iter().fold(Error::input(message), |error, name| error.in_file(name))
    }

    pub(crate) fn text(&self) -> &str {
        &self.words.text
    }

    #[inline]
    pub(crate) fn word(&self, rank: SpellingRank) -> &str {
        self.words.get(rank)
    }

    #[inline]
    pub(crate) fn field(&self, rank: SpellingRank) -> PaddedStr<'_> {
        self.words.padded(rank)
    }
}

impl fmt::Debug for Dictionary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dictionary").field("words", &self.len()).finish_non_exhaustive()
    }
}

pub(crate) fn no_words() -> Error {
    Error::input("the dictionary has no words")
}

fn english_clean() -> String {
    let (mut clean, mut rest) = (String::with_capacity(ENGLISH.len()), ENGLISH);
    for word in NOT_CLEAN.lines() {
        if let Some(at) = memmem::find(rest.as_bytes(), format!("\n{word}\n").as_bytes()) {
            clean.push_str(&rest[..at]);
            rest = &rest[at + 1 + word.len()..];
        }
    }
    clean + rest
}

fn is_english_clean(text: &str) -> bool {
    text.len() == ENGLISH.len() - NOT_CLEAN.len() && text == english_clean()
}
