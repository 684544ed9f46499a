//! A list's pronunciations, coded so that the engine can treat sounds as it does letters.
//!
//! Each different sound gets one character, its *code*, and a pronunciation is a string of codes.
//! The first sounds get ASCII codes, so in most languages the index takes its ASCII shortcuts.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::builder::{MAX_LIST_BYTES, WordText};
use crate::base::error::{Error, Result, excerpt};
use crate::base::message::message;
use crate::words::case::Case;
use crate::words::sounds::{SoundNotation, first_pronunciation};
use crate::words::spelling::{MAX_LETTERS, has_capital, normalise_as};

/// There are codes for a few more. Languages have hundreds, or thousands of syllables.
const MAX_SOUNDS: usize = 20_000;

#[derive(Default)]
pub(super) struct Pronunciations {
    pub(super) notation: SoundNotation,
    /// In order, each with its codes at the same place in `coded`.
    words: WordText,
    coded: WordText,
    /// In the order of their codes.
    sounds: Vec<String>,
    codes: HashMap<String, char>,
}

impl Pronunciations {
    /// Each word with its codes, in order.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.words.text.lines().zip(self.coded.text.lines())
    }

    /// The codes of a normal word.
    pub(super) fn of(&self, word: &str) -> Option<&str> {
        self.words.find(word).map(|place| self.coded.get(place as u32))
    }

    pub(super) fn sound_count(&self) -> usize {
        self.sounds.len()
    }

    pub(super) fn has(&self, sound: &str) -> bool {
        self.codes.contains_key(sound)
    }

    /// Codes sounds that have spaces between them. One that the list lacks is hashed to one of the
    /// 786,432 characters that no listed sound has.
    pub(super) fn encode(&self, sounds: &str) -> String {
        let spare = |sound: &str| {
            char::from_u32(0x2_0000 + (FixedState::default().hash_one(sound) % 0xc_0000) as u32)
        };
        sounds
            .split(' ')
            .filter_map(|it| self.codes.get(it).copied().or_else(|| spare(it)))
            .collect()
    }

    /// The sounds of one of the list's words, with spaces between them.
    pub(super) fn decode(&self, coded: &str) -> String {
        coded.chars().map(|code| &*self.sounds[number_of(code)]).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn bytes(&self) -> usize {
        let sounds: usize = self.sounds.iter().map(|sound| 2 * sound.len() + 128).sum();
        self.words.bytes() + self.coded.bytes() + sounds
    }

    fn code_of(&mut self, sound: &str) -> Result<char> {
        if let Some(&code) = self.codes.get(sound) {
            return Ok(code);
        }
        let code = code_for(self.sounds.len()).ok_or_else(|| {
            Error::input(message!(
                "there are over {MAX_SOUNDS} different sounds; if these are not pronunciations, \
                 name their column with ",
                ["sounds-column"]
            ))
        })?;
        self.sounds.push(sound.to_owned());
        self.codes.insert(sound.to_owned(), code);
        Ok(code)
    }

    /// From sounds with spaces between them, for words that are normal, distinct and in order.
    pub(super) fn from_sorted<'a>(
        notation: SoundNotation,
        entries: impl Iterator<Item = (&'a str, impl AsRef<str>)>,
    ) -> Result<Self> {
        let mut new = Self { notation, ..Self::default() };
        let (mut words, mut coded) = (String::new(), String::new());
        for (word, sounds) in entries {
            let sounds = sounds.as_ref().split_whitespace();
            if (1..=MAX_LETTERS).contains(&sounds.clone().count()) {
                for sound in sounds {
                    coded.push(new.code_of(sound)?);
                }
                coded.push('\n');
                words.extend([word, "\n"]);
            }
        }
        (new.words, new.coded) = (WordText::new(words), WordText::new(coded));
        Ok(new)
    }
}

/// Codes are the printable ASCII characters and then Chinese ones, each of which is one letter.
const ASCII_CODES: usize = 94;
const FIRST_WIDE_CODE: usize = 0x4e00;

fn code_for(number: usize) -> Option<char> {
    match number {
        ..ASCII_CODES => Some(char::from(b'!' + number as u8)),
        ASCII_CODES..MAX_SOUNDS => char::from_u32((FIRST_WIDE_CODE + number - ASCII_CODES) as u32),
        _ => None,
    }
}

fn number_of(code: char) -> usize {
    match code.is_ascii() {
        true => code as usize - usize::from(b'!'),
        false => code as usize - FIRST_WIDE_CODE + ASCII_CODES,
    }
}

/// A word and then its pronunciation, in a builder's text.
struct WrittenEntry {
    start: u32,
    middle: u32,
    end: u32,
    has_capital: bool,
    count: f64,
}

impl WrittenEntry {
    fn written<'a>(&self, text: &'a str) -> &'a str {
        &text[self.middle as usize..self.end as usize]
    }
}

/// Gathers pronunciations as they are written, since their notation is known only at the end.
#[derive(Default)]
pub(crate) struct PronunciationsBuilder {
    case: Case,
    text: String,
    entries: Vec<WrittenEntry>,
}

impl PronunciationsBuilder {
    pub(crate) fn new(case: Case) -> Self {
        Self { case, ..Self::default() }
    }

    /// A word keeps the entry with the greatest `count`, then one in lower case, then the first.
    pub(crate) fn add(&mut self, typed: &str, cell: &str, count: f64) -> Result<()> {
        if cell.starts_with("[\"") || cell.starts_with("['") && cell.ends_with("']") {
            let why = "is a list, but each pronunciation must be one text, such as K AE1 T";
            return Err(Error::input(format!("{} {why}", excerpt(cell))));
        }
        let written = first_pronunciation(cell);
        let is_missing = matches!(cell, "NA" | "N/A" | "NULL" | "null" | "?" | "-");
        let word = normalise_as(typed, self.case).filter(|_| !written.is_empty() && !is_missing);
        let Some(word) = word else { return Ok(()) };
        let start = self.text.len() as u32;
        self.text.extend([&word, written]);
        if self.text.len() > MAX_LIST_BYTES {
            return Err(Error::input("there are too many pronunciations: the limit is 128 MiB"));
        }
        let (middle, end) = (start + word.len() as u32, self.text.len() as u32);
        self.entries.push(WrittenEntry {
            start,
            middle,
            end,
            has_capital: has_capital(typed),
            count,
        });
        Ok(())
    }

    /// Each pronunciation so far, as it is written.
    pub(crate) fn written(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|it| it.written(&self.text))
    }

    /// Cuts each pronunciation to the `length` in bytes that is given for it.
    pub(crate) fn shorten(&mut self, length: impl Fn(&str) -> usize) {
        for entry in &mut self.entries {
            entry.end = entry.middle + length(entry.written(&self.text)) as u32;
        }
    }

    pub(super) fn finish(mut self) -> Result<Pronunciations> {
        let word = |it: &WrittenEntry| &self.text[it.start as usize..it.middle as usize];
        let written = |it: &WrittenEntry| it.written(&self.text);
        self.entries.sort_unstable_by(|a, b| {
            let by_count = word(a).cmp(word(b)).then(b.count.total_cmp(&a.count));
            by_count.then((a.has_capital, a.start).cmp(&(b.has_capital, b.start)))
        });
        self.entries.dedup_by_key(|it| word(it));
        let spaced = self.entries.iter().filter(|it| written(it).contains(char::is_whitespace));
        let notation = match 2 * spaced.count() > self.entries.len() {
            true => SoundNotation::Spaced,
            false => SoundNotation::Unspaced,
        };
        let entries = self.entries.iter().map(|it| (word(it), notation.split(written(it))));
        Pronunciations::from_sorted(notation, entries)
    }
}
