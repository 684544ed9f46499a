//! Finds the normal form of most typed words without a look at Unicode's tables.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::lookup::PACKED_BYTES;
use crate::base::formula::GUARD;
use crate::base::text::PaddedStr;
use crate::words::case::Case;
use crate::words::spelling::{MAX_LETTERS, has_a_letter_each, trim};

/// True for 1 to 15 lower-case ASCII letters or digits. These are already normal, so a miss means
/// that the word is unlisted.
#[inline]
pub(super) fn is_short_and_normal(typed: PaddedStr) -> bool {
    const ONES: u128 = u128::MAX / 255;
    if !(1..=PACKED_BYTES).contains(&typed.len()) {
        return false;
    }
    let own = ONES << 7 >> (8 * (16 - typed.len()));
    let bytes = u128::from_le_bytes(typed.first_16());
    // A byte's top bit is set once it reaches `least`.
    let reach = |least: u8| (bytes & (ONES * 0x7f)) + ONES * u128::from(0x80 - least);
    let is_normal = reach(b'a') & !reach(b'z' + 1) | reach(b'0') & !reach(b'9' + 1);
    is_normal & !bytes & own == own
}

/// Longer words are left to the general way.
pub(super) const ROOM: usize = 128;
const _: () = assert!(ROOM <= MAX_LETTERS);

/// An entry holds up to three bytes of UTF-8, then their number in two bits, then these flags.
const SIZE_SHIFT: u32 = 24;
const IS_SIGMA: u32 = 1 << 26;
const MAY_JOIN: u32 = 1 << 27;
const NOT_SIMPLE: u32 = 1 << 28;

/// The small form of each character of the Basic Multilingual Plane, found on first use.
///
/// A character is *simple* if neither it nor its small form can compose or be reordered with any
/// other. Text of simple characters is already in NFC, so its normal form is just its small letters.
pub(super) struct SmallLetters {
    case: Case,
    entries: Box<[AtomicU32]>,
}

impl SmallLetters {
    pub(super) fn new(case: Case) -> Self {
        Self { case, entries: (0..=u16::MAX).map(|_| AtomicU32::new(0)).collect() }
    }

    /// Writes what [`normalise_as`](crate::words::spelling::normalise_as) gives for the UTF-8 in `typed`,
    /// and returns its size. `None` if only that function can tell.
    #[inline]
    pub(super) fn normalise(&self, typed: &[u8], out: &mut [u8; ROOM]) -> Option<usize> {
        let mut rest = typed.trim_ascii();
        rest.first().filter(|&&byte| byte != GUARD)?;
        let (mut size, mut flags, mut last) = (0, 0, 0);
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
            last = match self.entries[code].load(Relaxed) {
                0 => self.fill(code),
                entry => entry,
            };
            out.get_mut(size..size + 4)?.copy_from_slice(&last.to_le_bytes());
            (size, flags) = (size + (last >> SIZE_SHIFT & 3) as usize, flags | last);
        }
        // A sigma's form depends on whether it is in the last letter, which may be several characters.
        if flags & NOT_SIMPLE != 0 || flags & (IS_SIGMA | MAY_JOIN) == IS_SIGMA | MAY_JOIN {
            return None;
        }
        if last & IS_SIGMA != 0 {
            'ς'.encode_utf8(&mut out[size - 2..]);
        }
        Some(size)
    }

    #[cold]
    fn fill(&self, code: usize) -> u32 {
        let entry = char::from_u32(code as u32).and_then(|it| entry_for(it, self.case));
        self.entries[code].store(entry.unwrap_or(NOT_SIMPLE), Relaxed);
        entry.unwrap_or(NOT_SIMPLE)
    }
}

fn entry_for(character: char, case: Case) -> Option<u32> {
    let is_inert = |it: char| {
        canonical_combining_class(it) == 0 && is_nfc_quick([it].into_iter()) == IsNormalized::Yes
    };
    let (small, mut bytes) = (case.small(character), [0; 4]);
    let text = &*small.encode_utf8(&mut bytes);
    let is_simple = is_inert(character) && is_inert(small) && text.len() < 4;
    let flags = (text.len() as u32) << SIZE_SHIFT
        | if small == 'σ' && case != Case::Keep { IS_SIGMA } else { 0 }
        | if has_a_letter_each(text) { 0 } else { MAY_JOIN };
    (is_simple && !small.is_control() && !trim(text).is_empty())
        .then(|| u32::from_le_bytes(bytes) | flags)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::words::spelling::normalise_as;

    #[test]
    fn it_agrees_with_the_general_way_wherever_it_answers() {
        for &case in Case::ALL {
            let (letters, mut out) = (SmallLetters::new(case), [0; ROOM]);
            let mut quick = |text: &str| {
                let size = letters.normalise(text.as_bytes(), &mut out)?;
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
}
