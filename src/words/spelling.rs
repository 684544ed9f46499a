//! What a letter and a word are.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_segmentation::UnicodeSegmentation;

use super::case::Case;
use crate::base::formula::without_guard;

pub(crate) const MAX_LETTERS: usize = 255;

/// Drops white space, zero-width spaces and byte order marks from both ends.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'))
}

/// Trims `text` and drops formula guards, which may stand on either side of its padding.
pub(crate) fn bare(mut text: &str) -> &str {
    loop {
        let shorter = trim(without_guard(text));
        if shorter.len() == text.len() {
            return text;
        }
        text = shorter;
    }
}

/// [`normalise_as`] in the default case. Whether text is a word does not depend on the case.
pub(crate) fn normalise(text: &str) -> Option<String> {
    normalise_as(text, Case::Lower)
}

/// The form in which words are compared and written, or `None` if `text` is not a word.
pub(crate) fn normalise_as(text: &str, case: Case) -> Option<String> {
    let text = bare(text);
    if text.is_ascii() && case == Case::Lower {
        let is_word = text.bytes().all(|byte| byte.is_ascii_graphic());
        return (is_word && (1..=MAX_LETTERS).contains(&text.len()))
            .then(|| text.to_ascii_lowercase());
    }
    if text.is_empty() || text.chars().any(|c| c.is_whitespace() || c.is_control()) {
        return None;
    }
    // Composing first turns I + dot into İ, which lower-cases to one letter.
    let mut word: String = text.nfc().map(|it| case.small(it)).nfc().collect();
    let (count, last) = letters(&word).fold((0, ""), |(count, _), letter| (count + 1, letter));
    if case != Case::Keep && last.contains('σ') {
        let (at, written) = (word.len() - last.len(), last.replace('σ', "ς"));
        word.replace_range(at.., &written);
    }
    (count <= MAX_LETTERS).then_some(word)
}

/// The user-perceived characters of a word.
pub(crate) fn letters(word: &str) -> impl Iterator<Item = &str> + Clone {
    let mut rest = word;
    std::iter::from_fn(move || {
        let size = match rest.as_bytes() {
            [] => return None,
            [_] | [0..0x80, 0..0x80, ..] => 1,
            _ if rest.chars().take(2).all(joins_nothing) => rest.chars().next()?.len_utf8(),
            _ => rest.graphemes(true).next()?.len(),
        };
        let letter;
        (letter, rest) = rest.split_at(size);
        Some(letter)
    })
}

/// Whether a character forms no letter together with any other for which this is true, as with
/// most in any script. Unicode's tables are slow, so each character's answer is remembered.
#[inline]
fn joins_nothing(character: char) -> bool {
    const UNKNOWN: u8 = 0;
    const JOINS: u8 = 1;
    const ALONE: u8 = 2;
    static ANSWERS: [AtomicU8; 1 << u16::BITS] = [const { AtomicU8::new(UNKNOWN) }; _];
    let Some(answer) = ANSWERS.get(character as usize) else { return false };
    if answer.load(Relaxed) == UNKNOWN {
        answer.store(if joins_itself(character) { JOINS } else { ALONE }, Relaxed);
    }
    answer.load(Relaxed) == ALONE
}

/// Every rule that joins two characters takes one that would join its like too, apart from CR LF.
#[cold]
fn joins_itself(character: char) -> bool {
    character.is_control() || String::from_iter([character; 2]).graphemes(true).count() == 1
}

pub(crate) fn letter_count(word: &str) -> usize {
    match word.is_ascii() {
        true => word.len(),
        false if has_a_letter_each(word) => word.chars().count(),
        false => letters(word).count(),
    }
}

/// Whether each of the word's characters is certainly one letter.
#[inline]
pub(crate) fn has_a_letter_each(word: &str) -> bool {
    word.chars().all(joins_nothing)
}

/// Whether `word` has no digits or signs.
pub(crate) fn is_alphabetic(word: &str) -> bool {
    // Joiners are part of ordinary Persian and Indic spelling.
    word.chars()
        .all(|c| c.is_alphabetic() || is_combining_mark(c) || matches!(c, '\u{200c}' | '\u{200d}'))
}

pub(crate) fn has_capital(text: &str) -> bool {
    text.chars().any(|character| character.to_lowercase().next() != Some(character))
}

/// Whether writing `text` in capitals would change it.
pub(crate) fn has_small_letter(text: &str) -> bool {
    match text.is_ascii() {
        true => text.bytes().any(|byte| byte.is_ascii_lowercase()),
        false => Case::Lower.capitals(text) != text,
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn spellings_of_one_word_meet() {
        let cases = [
            (" \u{feff}CAT\u{200b}\u{a0}", "cat"),
            ("Cafe\u{301}", "café"),
            ("MAẞE", "maße"),
            ("İz", "iz"),
            ("I\u{307}z", "iz"),
            ("ΣΟΦΟΣ", "σοφος"),
            ("ςοφοσ", "σοφος"),
            ("'=AT", "=at"),
            ("'\tcat", "cat"),
        ];
        for (typed, word) in cases {
            assert_eq!(normalise(typed).as_deref(), Some(word));
        }
    }

    #[test]
    fn other_cases_pair_letters_their_own_way() {
        let typed = "IİI\u{307}iE\u{301}σ";
        assert_eq!(normalise_as(typed, Case::Turkish).unwrap(), "ıiiiéς");
        assert_eq!(normalise_as(typed, Case::Keep).unwrap(), "IİİiÉσ");
        assert_eq!(Case::Turkish.capitals("ıi"), "Iİ");
        assert_eq!(normalise_as(" ", Case::Keep), None);
    }

    #[test]
    fn some_text_is_not_a_word() {
        for text in ["", " ", "a b", "a\u{a0}b", "a\0", "é\u{85}é", &"a".repeat(256)] {
            assert_eq!(normalise(text), None, "{text:?}");
        }
        assert!(normalise(&"é".repeat(255)).is_some() && normalise(&"é".repeat(256)).is_none());
    }

    /// The index relies on this when it looks a cell up before normalising it.
    #[test]
    fn a_normal_word_is_its_own_normal_form() {
        for character in '\0'..='\u{1ffff}' {
            for text in [format!("{character}"), format!("{character}\u{301}a")] {
                if let Some(word) = normalise(&text) {
                    assert_eq!(normalise(&word).as_ref(), Some(&word), "{text:?}");
                }
            }
        }
    }

    #[test]
    fn the_shortcut_between_characters_agrees_with_unicode() {
        let others = ['a', 'я', 'क', 'ก', '가', '각', '☺'];
        assert!(others.into_iter().all(joins_nothing));
        for character in ('\0'..='\u{ffff}').filter(|&it| joins_nothing(it)) {
            let text = String::from_iter(others.into_iter().flat_map(|it| [character, it]));
            assert_eq!(text.graphemes(true).count(), 2 * others.len(), "{character:?}");
        }
    }

    #[test]
    fn a_letter_may_be_many_code_points() {
        assert_eq!(letters("aq\u{301}🇫🇷b").collect::<Vec<_>>(), ["a", "q\u{301}", "🇫🇷", "b"]);
        assert_eq!(Case::Lower.capitals("maße σοφος"), "MAßE ΣΟΦΟΣ");
    }
}
