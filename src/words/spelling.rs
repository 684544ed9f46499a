//! What a letter and a word are.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use unicode_normalization::char::{canonical_combining_class, is_combining_mark};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};
use unicode_segmentation::UnicodeSegmentation;

use super::case::Case;
use crate::base::formula::{GUARD, without_guard};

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

/// Longer words are left to the general way.
pub(crate) const ROOM: usize = 128;
const _: () = assert!(ROOM <= MAX_LETTERS);

/// The fast way: writes what [`normalise_as`] gives for the UTF-8 in `typed`, and returns its size.
/// `None` unless its characters are simple, so that its normal form is just its small letters.
#[inline]
pub(crate) fn normalise_simple(typed: &[u8], case: Case, out: &mut [u8; ROOM]) -> Option<usize> {
    let mut rest = typed.trim_ascii();
    rest.first().filter(|&&byte| byte != GUARD)?;
    let (mut size, mut all, mut last) = (0, CharacterTraits(0), CharacterTraits(0));
    while !rest.is_empty() {
        let bits = |byte: u8| usize::from(byte & 0x3f);
        let code;
        (code, rest) = match *rest {
            [a @ ..0x80, ref rest @ ..] => (a.into(), rest),
            [a @ ..0xe0, b, ref rest @ ..] => (bits(a) << 6 | bits(b), rest),
            [a @ ..0xf0, b, c, ref rest @ ..] => {
                (bits(a & 15) << 12 | bits(b) << 6 | bits(c), rest)
            }
            _ => return None,
        };
        last = CharacterTraits::of(code, case);
        out.get_mut(size..size + 4)?.copy_from_slice(&last.0.to_le_bytes());
        (size, all.0) = (size + last.small_size(), all.0 | last.0);
    }
    // A sigma's form depends on whether it is in the last letter, which may be several characters.
    let is_sigma_clear = all.lacks(CharacterTraits::SIGMA) || all.lacks(CharacterTraits::MAY_JOIN);
    if !last.lacks(CharacterTraits::SIGMA) {
        'ς'.encode_utf8(&mut out[size - 2..]);
    }
    (is_sigma_clear && all.lacks(CharacterTraits::NOT_SIMPLE)).then_some(size)
}

/// `Some` if `text` is surely a normal word of small or caseless letters, and true if any is small.
pub(crate) fn plain_word_has_case(text: &str, case: Case) -> Option<bool> {
    let traits = text.chars().map(|it| CharacterTraits::of(it as usize, case));
    let all = traits.reduce(|all, next| CharacterTraits(all.0 | next.0))?;
    let is_plain = all.lacks(CharacterTraits::NOT_PLAIN) && text.len() <= MAX_LETTERS;
    is_plain.then_some(!all.lacks(CharacterTraits::SMALL))
}

/// What Unicode's tables say of a character: up to three bytes of its small form in UTF-8, then their
/// number in two bits, then flags. The tables are slow, so each character is looked up only once.
#[derive(Clone, Copy)]
struct CharacterTraits(u32);

impl CharacterTraits {
    const SIZE_SHIFT: u32 = 24;
    const SIGMA: u32 = 1 << 26;
    const MAY_JOIN: u32 = 1 << 27;
    /// It is no part of a word, or else it or its small form can compose or be reordered.
    const NOT_SIMPLE: u32 = 1 << 28;
    /// It is not a small or caseless letter that is always written as it is.
    const NOT_PLAIN: u32 = 1 << 29;
    const SMALL: u32 = 1 << 30;
    const UNKNOWN: Self = Self(Self::MAY_JOIN | Self::NOT_SIMPLE | Self::NOT_PLAIN);

    /// Only the Basic Multilingual Plane is known.
    #[inline(always)]
    fn of(code: usize, case: Case) -> Self {
        type Plane = [AtomicU32; 1 << u16::BITS];
        static BY_CASE: [Plane; Case::ALL.len()] = [const { [const { AtomicU32::new(0) }; _] }; _];
        let Some(entry) = BY_CASE[case as usize].get(code) else { return Self::UNKNOWN };
        match entry.load(Relaxed) {
            0 => Self::look_up(code, case, entry),
            known => Self(known),
        }
    }

    #[cold]
    fn look_up(code: usize, case: Case, entry: &AtomicU32) -> Self {
        let character = char::from_u32(code as u32).filter(|it| !it.is_control());
        let Some(character) = character else { return Self::UNKNOWN };
        let is_inert = |it: char| {
            canonical_combining_class(it) == 0
                && is_nfc_quick([it].into_iter()) == IsNormalized::Yes
        };
        let (small, mut bytes) = (case.small(character), [0; 4]);
        let text = &*small.encode_utf8(&mut bytes);
        let is_simple =
            is_inert(character) && is_inert(small) && text.len() < 4 && !trim(text).is_empty();
        let is_sigma = small == 'σ' && case != Case::Keep;
        let is_plain = is_simple
            && !is_sigma
            && small == character
            && small.is_alphabetic()
            && !has_capital(text);
        // Every rule that joins characters takes one that would join its like, or an Indic consonant.
        let may_join = String::from_iter([small, small, 'क']).graphemes(true).count() < 3;
        let flags = [
            (Self::SIGMA, is_sigma),
            (Self::MAY_JOIN, may_join),
            (Self::NOT_SIMPLE, !is_simple),
            (Self::NOT_PLAIN, !is_plain),
            (Self::SMALL, has_small_letter(text)),
        ];
        let flags = flags.iter().fold(0, |all, &(flag, holds)| all | if holds { flag } else { 0 });
        let size = (text.len() as u32 % 4) << Self::SIZE_SHIFT;
        let traits = u32::from_le_bytes(bytes) & 0xff_ffff | size | flags;
        entry.store(traits, Relaxed);
        Self(traits)
    }

    #[inline(always)]
    fn lacks(self, flag: u32) -> bool {
        self.0 & flag == 0
    }

    #[inline(always)]
    fn small_size(self) -> usize {
        (self.0 >> Self::SIZE_SHIFT & 3) as usize
    }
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

/// Whether a character forms no letter together with any other for which this is true.
#[inline]
fn joins_nothing(character: char) -> bool {
    CharacterTraits::of(character as usize, Case::Keep).lacks(CharacterTraits::MAY_JOIN)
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
        let others = ['a', 'я', 'ক', 'ก', '가', '각', '☺'];
        assert!(others.into_iter().all(joins_nothing));
        for character in ('\0'..='\u{ffff}').filter(|&it| joins_nothing(it)) {
            let text = String::from_iter(others.into_iter().flat_map(|it| [character, it]));
            assert_eq!(text.graphemes(true).count(), 2 * others.len(), "{character:?}");
        }
    }

    #[test]
    fn the_fast_way_agrees_with_the_general_way_wherever_it_answers() {
        for &case in Case::ALL {
            let mut out = [0; ROOM];
            let mut quick = |text: &str| {
                let size = normalise_simple(text.as_bytes(), case, &mut out)?;
                Some(String::from_utf8(out[..size].to_vec()).unwrap())
            };
            for character in '\0'..='\u{10100}' {
                for [before, after] in
                    [["", ""], ["I", "Σ"], ["Σ", ""], ["\u{1100}", " "], ["", "=a"]]
                {
                    let text = format!("{before}{character}{after}");
                    if let Some(word) = quick(&text) {
                        assert_eq!(Some(word), normalise_as(&text, case), "{text:?}");
                    }
                }
            }
            for text in [" КОТ ", "ΣΟΦΟΣ", "Éİ", "कमल"] {
                assert_eq!(quick(text), Some(normalise_as(text, case).unwrap()));
            }
            assert_eq!(quick(&"я".repeat(ROOM)), None);
        }
    }

    #[test]
    fn a_plain_word_is_its_own_normal_form() {
        for &case in Case::ALL {
            for character in '\0'..='\u{ffff}' {
                for before in ["", "e", "\u{1100}", "\u{ac00}", "\u{9c7}"] {
                    let text = format!("{before}{character}");
                    if let Some(has_case) = plain_word_has_case(&text, case) {
                        assert_eq!(normalise_as(&text, case).as_ref(), Some(&text));
                        assert_eq!(has_case, has_small_letter(&text), "{text}");
                    }
                }
            }
            let found = ["café", "中文", "Café", "é1"].map(|it| plain_word_has_case(it, case));
            assert_eq!(found, [Some(true), Some(false), None, None]);
        }
    }

    #[test]
    fn a_letter_may_be_many_code_points() {
        assert_eq!(letters("aq\u{301}🇫🇷b").collect::<Vec<_>>(), ["a", "q\u{301}", "🇫🇷", "b"]);
        assert_eq!(Case::Lower.capitals("maße σοφος"), "MAßE ΣΟΦΟΣ");
    }
}
