//! How a written pronunciation divides into sounds.

use unicode_normalization::UnicodeNormalization;

use super::spelling::{letters, trim};

/// Stress, liaison and syllable breaks, which are not sounds.
const PROSODY: [char; 5] = ['ˈ', 'ˌ', '\'', '‿', '.'];
/// The two tie bars and the zero-width joiner.
const TIES: [char; 3] = ['\u{361}', '\u{35c}', '\u{200d}'];

/// How a list writes its pronunciations.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum SoundNotation {
    /// Spaces separate the sounds, as in `K AE1 T`.
    #[default]
    Spaced,
    /// Each letter and its modifiers is a sound, as in `kʰæt`.
    Unspaced,
}

impl SoundNotation {
    /// The sounds of a [`first_pronunciation`], with a space between them.
    pub(crate) fn split(self, pronunciation: &str) -> String {
        // `²` marks the pitch accent of Swedish, unless it ends the word or has other tones beside it.
        let has_tones =
            pronunciation.ends_with('²') || pronunciation.contains(['¹', '³', '⁴', '⁵']);
        let is_kept = |&it: &char| match it {
            '²' => has_tones,
            _ => !PROSODY.contains(&it) && (self == Self::Spaced || !it.is_whitespace()),
        };
        let kept = pronunciation.chars().filter(is_kept);
        let text: String =
            if pronunciation.is_ascii() { kept.collect() } else { kept.nfc().collect() };
        let mut sounds = String::with_capacity(2 * text.len());
        match self {
            Self::Spaced => {
                text.split_whitespace().for_each(|it| sounds.extend([" ", without_stress(it)]));
            }
            Self::Unspaced => {
                let mut previous = "";
                for letter in letters(&text) {
                    let is_joined = !previous.is_empty() && continues(previous, letter);
                    sounds.extend([if is_joined { "" } else { " " }, letter]);
                    previous = letter;
                }
            }
        }
        sounds.drain(..sounds.len().min(1));
        sounds
    }
}

/// A cell less any remark, later alternatives, and the slashes or brackets around it.
pub(crate) fn first_pronunciation(cell: &str) -> &str {
    let starts_remark =
        |&(at, _): &(usize, _)| at == 0 || cell[..at].ends_with(char::is_whitespace);
    let cell = cell.match_indices('#').find(starts_remark).map_or(cell, |(at, _)| &cell[..at]);
    let cell = trim(cell.split(',').next().unwrap_or(cell));
    let inside = |(open, close)| cell.strip_prefix(open)?.split(close).next();
    // Round brackets also mark an optional sound, which may come first.
    let in_round = || inside(('(', ')')).filter(|inside| inside.len() + 2 == cell.len());
    trim([('/', '/'), ('[', ']')].into_iter().find_map(inside).or_else(in_round).unwrap_or(cell))
}

/// Whether `text` is a pronunciation between slashes.
pub(crate) fn is_slashed(text: &str) -> bool {
    trim(text).strip_prefix('/').is_some_and(|rest| rest.ends_with('/'))
}

/// Drops the digit with which ARPAbet marks a vowel's stress.
fn without_stress(sound: &str) -> &str {
    let is_capitals = |it: &&str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_uppercase());
    sound.strip_suffix(['0', '1', '2']).filter(is_capitals).unwrap_or(sound)
}

/// Whether `letter` belongs to the same sound as the one before it.
fn continues(previous: &str, letter: &str) -> bool {
    previous.contains(TIES)
        || letter.starts_with(is_modifier)
        || letter.starts_with(is_tone) && previous.starts_with(is_tone)
}

/// A colon, which often stands for `ː`, or one of Unicode's phonetic modifier letters.
fn is_modifier(character: char) -> bool {
    matches!(character,
        ':' | '\u{2b0}'..='\u{2e4}' | '\u{2ec}'..='\u{2ff}' | '\u{1d2c}'..='\u{1d6a}' | '\u{1d78}'
        | '\u{1d9b}'..='\u{1dbf}' | '\u{2071}' | '\u{207f}' | '\u{2090}'..='\u{209c}'
        | '\u{a717}'..='\u{a71f}' | '\u{a770}' | '\u{a788}'..='\u{a78a}' | '\u{a7f8}'..='\u{a7f9}'
        | '\u{ab5b}'..='\u{ab5f}' | '\u{10780}'..='\u{107ba}')
}

fn is_tone(character: char) -> bool {
    matches!(character, '\u{2e5}'..='\u{2eb}' | '\u{a708}'..='\u{a716}')
}

#[cfg(test)]
mod tests {

    use super::*;

    fn split(notation: SoundNotation, cell: &str) -> String {
        notation.split(first_pronunciation(cell))
    }

    #[test]
    fn spaces_separate_sounds_and_stress_is_dropped() {
        let cases = [
            (" K AE1  T # pet, small", "K AE T"),
            ("/d 2 . a1 AE3/", "d 2 a1 AE3"),
            ("l e z ‿ ˈa m iː", "l e z a m iː"),
            ("# unknown", ""),
        ];
        for (cell, sounds) in cases {
            assert_eq!(split(SoundNotation::Spaced, cell), sounds);
        }
    }

    #[test]
    fn a_letter_keeps_its_modifiers_and_ties() {
        let cases = [
            ("/ˈbiːt/, /bɪt/", "b iː t"),
            ("[ˈpʰeɪ.ɹ ɜ˞]", "pʰ e ɪ ɹ ɜ˞"),
            ("/t͡ʃɑ̃tʃ/ ~ /x/", "t͡ʃ ɑ̃ t ʃ"),
            ("d\u{200d}ʒ'i:E", "d\u{200d}ʒ i: E"),
            ("ma˨˩˦ma˥", "m a ˨˩˦ m a ˥"),
            ("(ⁿda\u{303})", "ⁿ d ã"),
            ("(h)a", "( h ) a"),
            ("b§Z2R", "b § Z 2 R"),
        ];
        for (cell, sounds) in cases {
            assert_eq!(split(SoundNotation::Unspaced, cell), sounds);
        }
    }
}
