//! How rare each word of a dictionary is, and the counts that say so.

use std::sync::Arc;

use super::{Dictionary, ENGLISH, WordCounts};
use crate::base::error::{Error, Result};
use crate::base::message::message;

/// The rarity of the rarest words, and of those that a list of rarities lacks.
pub(crate) const MAX_RARITY: u8 = 16;
/// The greatest count. Millions of these still add up to a finite number.
const MAX_COUNT: f64 = 1e290;

impl WordCounts {
    /// 0 for a word that the list lacks.
    pub(crate) fn of(&self, word: &str) -> f64 {
        self.words.rank_of(word).map_or(0.0, |rank| self.counts[rank])
    }

    /// The count of each word of `dictionary`, by rank.
    pub(crate) fn of_all(&self, dictionary: &Dictionary) -> Vec<f64> {
        dictionary.look_up(self.all(), 0.0)
    }

    fn all(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        self.words.words().zip(self.counts.iter().copied())
    }
}

impl Dictionary {
    /// How rare a listed word is, from 0 to 16, if this dictionary knows.
    ///
    /// ```
    /// let english = wordladder::Dictionary::built_in("english").unwrap();
    /// assert_eq!(["Cat", "zzz"].map(|word| english.rarity(word)), [Some(1), None]);
    /// ```
    pub fn rarity(&self, word: &str) -> Option<u8> {
        Some(self.rarities()?[self.rank_of(word)?])
    }

    pub(crate) fn need_rarities(&self) -> Result<&[u8]> {
        self.rarities().ok_or_else(|| {
            Error::setting(message!(
                "the dictionary's rarities are not known: give ",
                ["rarity"],
                " a list of counts, or ",
                ["rarity", "english"],
                " if its words are English"
            ))
        })
    }

    /// Gives the [`words`](Self::words), in their order, these rarities from 0 to 16.
    ///
    /// ```
    /// let words = wordladder::Dictionary::from_words(["mat", "cat"])?.with_rarities([1, 5])?;
    /// assert_eq!(words.rarity("mat"), Some(5));
    /// assert!(words.with_rarities([1]).is_err() && words.with_rarities([1, 17]).is_err());
    /// # Ok::<(), wordladder::Error>(())
    /// ```
    pub fn with_rarities(&self, rarities: impl IntoIterator<Item = u8>) -> Result<Self> {
        let rarities: Vec<u8> = rarities.into_iter().take(self.len() + 1).collect();
        if rarities.len() != self.len() || rarities.iter().any(|&rarity| rarity > MAX_RARITY) {
            return Err(Error::setting("each word needs one rarity, from 0 to 16"));
        }
        Ok(self.rated(rarities))
    }

    /// Every word's rarity, in the order of the [`words`](Self::words), if they are known.
    pub fn rarities(&self) -> Option<&[u8]> {
        Some(self.rarities.as_ref()?.get_or_init(|| self.look_up(english_rarities(), MAX_RARITY)))
    }

    /// False for a built-in list that has just been loaded, whose rarities are yet to be looked up.
    pub(crate) fn has_given_rarities(&self) -> bool {
        self.rarities.as_ref().is_some_and(|rarities| rarities.get().is_some())
    }

    /// Takes the rarities and counts of `list`. If it has none, being in it makes a word common.
    pub(crate) fn rated_by(&self, list: &Self) -> Self {
        let rarities = list.rarities().into_iter().flatten().copied().chain(std::iter::repeat(1));
        let rated = self.rated(self.look_up(list.words().zip(rarities), MAX_RARITY));
        Self { counts: list.counts.clone(), ..rated }
    }

    fn rated(&self, rarities: Vec<u8>) -> Self {
        Self { rarities: Some(Arc::new(rarities.into())), ..self.clone() }
    }

    /// Each word of the list of counts that [`Lists::rate`](crate::Lists::rate) read, with its
    /// count, in code point order. These words need not be in the dictionary.
    pub(crate) fn counts(&self) -> Option<impl ExactSizeIterator<Item = (&str, f64)>> {
        self.counts.as_deref().map(WordCounts::all)
    }

    /// Sets the [`counts`](Self::counts) behind [`WordColumn::Frequency`](crate::WordColumn), and
    /// leaves the rarities as they are. The counts of a repeated word are added up.
    pub(crate) fn with_counts(
        &self,
        counts: impl IntoIterator<Item = (impl AsRef<str>, f64)>,
    ) -> Result<Self> {
        let given: Vec<_> = counts.into_iter().collect();
        let words = Self::from_words_in(self.case, given.iter().map(|(word, _)| word))?;
        let mut totals = vec![0.0; words.len()];
        for (word, count) in &given {
            let Some(rank) = words.rank_of(word.as_ref()) else { continue };
            totals[rank] = add_counts(totals[rank], *count)
                .ok_or_else(|| Error::setting("each count must be a finite number from 0"))?;
        }
        Ok(Self { counts: words.keeping_counts(totals).counts, ..self.clone() })
    }

    /// Gives each of these words a count, by rank.
    pub(crate) fn keeping_counts(self, counts: Vec<f64>) -> Self {
        let words = Self { rarities: None, counts: None, ..self.clone() };
        Self { counts: Some(Arc::new(WordCounts { words, counts })), ..self }
    }

    /// The counts, or an error that says that `column` needs them.
    pub(crate) fn need_counts(&self, column: &str) -> Result<&WordCounts> {
        self.counts.as_deref().ok_or_else(|| {
            Error::setting(message!(
                "the column {column} needs counts, not only rarities: give ",
                ["rarity"],
                " a file of words with their counts"
            ))
        })
    }

    /// The name of the list that the counts came from.
    pub(crate) fn counts_name(&self) -> Option<&str> {
        self.counts.as_ref()?.words.name()
    }

    /// The memory that the counts hold.
    pub(crate) fn counts_bytes(&self) -> usize {
        let per_word = size_of::<u32>() + size_of::<f64>();
        self.counts.as_ref().map_or(0, |it| it.words.text().len() + it.words.len() * per_word)
    }

    /// Each word's value in a list that is in the same order.
    fn look_up<'a, T: Copy>(&self, list: impl Iterator<Item = (&'a str, T)>, missing: T) -> Vec<T> {
        let mut list = list.peekable();
        let value = |word| {
            while list.next_if(|(listed, _)| *listed < word).is_some() {}
            list.next_if(|(listed, _)| *listed == word).map_or(missing, |(_, value)| value)
        };
        self.words().map(value).collect()
    }
}

/// The words of `english` in order, with their rarities.
fn english_rarities() -> impl Iterator<Item = (&'static str, u8)> {
    // A letter for each word, from `a` for 0, in lines of any length.
    let letters = include_str!("builtin/english-rarities.txt").bytes();
    let rarities = letters.filter(u8::is_ascii_lowercase).map(|letter| letter - b'a');
    ENGLISH.lines().zip(rarities)
}

/// `None` if `count` is not a count, or the sum is too great.
pub(crate) fn add_counts(total: f64, count: f64) -> Option<f64> {
    let sum = total + count;
    if !(count >= 0.0 && sum <= MAX_COUNT) {
        return None;
    }
    // Round away the error of adding decimals, so that 0.1 + 0.2 is not commoner than 0.3.
    if total == 0.0 || sum.fract() == 0.0 { Some(sum) } else { format!("{sum:.14e}").parse().ok() }
}
