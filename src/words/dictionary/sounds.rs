//! A dictionary in which moves work on sounds.
//!
//! A word's *symbols* are what moves work on: its letters, or the codes of its sounds.

use std::borrow::Cow;
use std::sync::Arc;

use super::Dictionary;
use super::builder::WordText;
use super::pronunciations::{Pronunciations, PronunciationsBuilder};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::{Message, message};
use crate::base::numbers::{counted, counted_as};
use crate::search::graph::SpellingRank;
use crate::words::case::Case;
use crate::words::sounds::{SoundNotation, first_pronunciation, is_slashed};
use crate::words::spelling::{MAX_LETTERS, normalise_as};

/// The first line of saved sounds. Users store these, so they never change.
const SAVED_NOTATIONS: [(&str, SoundNotation); 2] =
    [("spaced", SoundNotation::Spaced), ("unspaced", SoundNotation::Unspaced)];

impl Dictionary {
    /// Makes moves work on sounds. Each entry is a word and its pronunciation, as a line of a file
    /// for [`Lists::pronounce`](crate::Lists::pronounce) has them. Listed words that have none are
    /// left out, with a [note](Self::notes), and leaving none is an error.
    ///
    /// ```
    /// use wordladder::{Dictionary, Solver};
    ///
    /// let spoken = [("cat", "K AE1 T"), ("chat", "CH AE1 T"), ("cheat", "CH IY1 T")];
    /// let words = Dictionary::from_words(["chat", "coat"])?.with_sounds(spoken)?;
    /// assert_eq!((words.len(), words.sounds("Cat").as_deref()), (1, Some("K AE T")));
    /// assert_eq!(Solver::new(words)?.solve("cat", "cheat").hops(), Some(2));
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn with_sounds(
        &self,
        entries: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        let mut sounds = PronunciationsBuilder::new(self.case);
        for (word, written) in entries {
            sounds.add(word.as_ref(), written.as_ref(), 0.0)?;
        }
        self.with_noted_sounds(sounds, None, Vec::new())
    }

    /// Whether moves work on sounds, and not on letters.
    #[inline]
    pub(crate) fn has_sounds(&self) -> bool {
        self.pronunciations.is_some()
    }

    /// The sounds of a word, listed or not, with spaces between them.
    pub fn sounds(&self, word: &str) -> Option<String> {
        self.sounds_for(&normalise_as(word, self.case)?)
    }

    /// All the pronunciations, those of unlisted words too, as a text that
    /// [`with_saved_sounds`](Self::with_saved_sounds) reads in this and every later release.
    pub(crate) fn saved_sounds(&self) -> Option<String> {
        let all = self.pronunciations.as_deref()?;
        let mut saved = format!("{}\n", SAVED_NOTATIONS.iter().find(|it| it.1 == all.notation)?.0);
        all.entries()
            .for_each(|(word, coded)| saved.extend([word, "\t", &all.decode(coded), "\n"]));
        Some(saved)
    }

    /// Restores [`saved_sounds`](Self::saved_sounds), and leaves out the words that have none.
    pub(crate) fn with_saved_sounds(&self, saved: &str) -> Result<Self> {
        let mut lines = saved.lines();
        let first = lines.next();
        let notation = SAVED_NOTATIONS.iter().find(|it| Some(it.0) == first);
        let entries: Option<Vec<_>> = lines.map(|line| line.split_once('\t')).collect();
        let entries = entries.filter(|all| all.is_sorted_by(|a, b| a.0 < b.0));
        let (Some(&(_, notation)), Some(entries)) = (notation, entries) else {
            return Err(Error::input("the saved sounds are damaged"));
        };
        Ok(self
            .pronounced_by(&Arc::new(Pronunciations::from_sorted(notation, entries.into_iter())?)))
    }

    /// Adds notes on the sounds to the `notes` on the list called `name`, and all of those to this
    /// dictionary's own.
    pub(crate) fn with_noted_sounds(
        &self,
        sounds: PronunciationsBuilder,
        name: Option<&str>,
        mut notes: Vec<Message>,
    ) -> Result<Self> {
        let all = Arc::new(sounds.finish()?);
        let spoken = self.pronounced_by(&all);
        let by_nearness = |word: &&str| word.len().abs_diff(6);
        let Some(shown) = spoken.words().skip(spoken.len() / 2).take(100).min_by_key(by_nearness)
        else {
            let first = all.entries().next().map(|(word, _)| excerpt(word));
            let example = first.map(|word| format!(": these are for words such as \"{word}\""));
            let example = example.unwrap_or_default();
            return Err(Error::input(format!("no listed word has a pronunciation{example}")));
        };
        let sounds = counted_as(all.sound_count() as u64, "sound", "different sounds");
        let rule = match all.notation {
            SoundNotation::Spaced => "split at spaces",
            SoundNotation::Unspaced => "a letter each unless tied or modified",
        };
        let (word, example) = (excerpt(shown), spoken.sounds_for(shown).unwrap_or_default());
        notes.push(format!("{sounds}, {rule}: {word} is /{}/", excerpt(&example)).into());
        if let Some(first) = self.words().find(|word| all.of(word).is_none()) {
            let words = counted((self.len() - spoken.len()) as u64, "listed word");
            let first = excerpt(first);
            notes.push(message!("left out {words} with no pronunciation, such as \"{first}\""));
        }
        Ok(spoken.with_notes(name, notes))
    }

    /// The words that have a pronunciation, with their sounds for symbols.
    pub(super) fn pronounced_by(&self, all: &Arc<Pronunciations>) -> Self {
        let mut symbols = String::new();
        let is_spoken = |word: &str| all.of(word).map(|it| symbols.extend([it, "\n"])).is_some();
        let spoken = Self { pronunciations: None, ..self.clone() }.only(is_spoken);
        let symbols = Arc::new(WordText::new(symbols));
        Self { symbols, pronunciations: Some(all.clone()), ..spoken }
    }

    /// A listed word's symbols, as a string with one letter for each.
    #[inline]
    pub(crate) fn symbols(&self, rank: SpellingRank) -> &str {
        self.symbols.get(rank)
    }

    /// How symbols are compared.
    #[inline]
    pub(crate) fn symbol_case(&self) -> Case {
        if self.has_sounds() { Case::Keep } else { self.case }
    }

    pub(crate) fn are_symbols_ascii(&self) -> bool {
        self.symbols.text.is_ascii()
    }

    /// The symbols of any normal word or [`non_word`](Self::non_word). `None` if it needs a
    /// pronunciation and has none.
    #[inline]
    pub(crate) fn symbols_for<'a>(&'a self, word: &'a str) -> Option<Cow<'a, str>> {
        let Some(all) = &self.pronunciations else { return Some(word.into()) };
        match sounds_of_non_word(word) {
            Some(sounds) => Some(all.encode(sounds).into()),
            None => all.of(word).map(Cow::from),
        }
    }

    /// [`sounds`](Self::sounds) for a normal word or a [`non_word`](Self::non_word).
    pub(crate) fn sounds_for(&self, word: &str) -> Option<String> {
        let all = self.pronunciations.as_ref()?;
        sounds_of_non_word(word).map(Into::into).or_else(|| Some(all.decode(all.of(word)?)))
    }

    /// The normal form of a pronunciation between slashes, such as `/B L IH K/`. It always holds a
    /// space, so that no word has the same form.
    pub(crate) fn non_word(&self, typed: &str) -> Option<String> {
        let all = self.pronunciations.as_ref().filter(|_| is_slashed(typed))?;
        let sounds = all.notation.split(first_pronunciation(typed));
        match sounds.split_whitespace().count() {
            1 => Some(format!("/{sounds} /")),
            2..=MAX_LETTERS => Some(format!("/{sounds}/")),
            _ => None,
        }
    }

    /// The sounds of a [`non_word`](Self::non_word) that no pronunciation has.
    pub(crate) fn unknown_sounds<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        let sounds = sounds_of_non_word(word).unwrap_or_default().split_whitespace();
        sounds.filter(|sound| self.pronunciations.as_ref().is_some_and(|all| !all.has(sound)))
    }

    /// What the sounds take, beyond the words.
    pub(crate) fn sound_bytes(&self) -> usize {
        self.pronunciations.as_ref().map_or(0, |all| all.bytes() + self.symbols.bytes())
    }
}

fn sounds_of_non_word(word: &str) -> Option<&str> {
    word.strip_prefix('/')?.strip_suffix('/').filter(|it| it.contains(' ')).map(str::trim_end)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_saved_text_never_changes() {
        let words = Dictionary::from_words(["cat"]).unwrap();
        let spoken = words.with_sounds([("cat", "/kæt/"), ("at", "/æt/")]).unwrap();
        assert_eq!(spoken.saved_sounds().unwrap(), "unspaced\nat\tæ t\ncat\tk æ t\n");
    }
}
